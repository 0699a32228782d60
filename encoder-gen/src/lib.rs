//! Generates typed machine-code encoders from instruction tables.
//!
//! A build script calls [`generate`] for an encoder of its own x86-64 instructions, which then mix
//! with those of `rcc-isa`. [`Tables::load`] only checks tables.
//!
//! ```no_run
//! fn main() -> Result<(), rcc_encoder_gen::Errors> {
//!     rcc_encoder_gen::generate("tables")
//! }
//! ```
//!
//! `tables/x86_64-extra.ron` may then be:
//!
//! ```text
//! X86_64(
//!     schema: 1,
//!     features: {"movdiri": "Direct stores"},
//!     rows: [(name: "movdiri", sizes: [32, 64], args: "w:m, r", enc: "0F38 F9 /r", needs: "movdiri", att: "movdiri")],
//! )
//! ```
//!
//! | Cargo feature | Adds |
//! |---|---|
//! | `command`, the default | the program `encoder-gen`, which a build script does without |
//! | `cross-check` | what the generated comparison with llvm-mc needs |

#[cfg(feature = "command")]
mod buildable;
#[doc(hidden)]
pub mod fixed;
mod fold;
#[cfg(feature = "cross-check")]
#[doc(hidden)]
pub mod llvm_mc;
mod schema;
mod source;
#[doc(hidden)]
pub mod x86_64;

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use proc_macro2::TokenStream;
use quote::quote;
pub use source::Errors;
#[doc(hidden)]
pub use source::Location;
use source::Sources;

/// A set of tables, read, unfolded and validated.
pub struct Tables {
    #[doc(hidden)]
    pub x86_64: x86_64::Table,
    #[doc(hidden)]
    pub fixed: Vec<fixed::Table>,
    /// A hash of their text, which tells whether something was generated from these very tables.
    #[doc(hidden)]
    pub fingerprint: u64,
}

impl Tables {
    /// Reads the given files, and the `.ron` files that lie directly in the given folders.
    ///
    /// # Errors
    ///
    /// Every mistake found, each with its file, line and column.
    pub fn load(paths: &[impl AsRef<Path>]) -> Result<Self, Errors> {
        let sources = Sources::read(paths)?;
        let mut x86_64 = Vec::new();
        let mut fixed = Vec::new();
        for file in schema::parse(&sources)? {
            match file {
                schema::File::X86_64(file) => x86_64.push(file),
                schema::File::FixedWidth(file) => fixed.push(file),
            }
        }
        Ok(Self {
            x86_64: x86_64::Table::build(&sources, &x86_64)?,
            fixed: fixed::Table::build_all(&sources, &fixed)?,
            fingerprint: sources.fingerprint(),
        })
    }

    /// The forms of all architectures.
    #[doc(hidden)]
    pub fn describe(&self) -> Vec<Description> {
        self.x86_64.describe().chain(self.fixed.iter().flat_map(fixed::Table::describe)).collect()
    }
}

/// One form, as `encoder-gen list` shows it.
#[doc(hidden)]
pub struct Description {
    /// All its mnemonics.
    pub names: Vec<String>,
    /// Its operands, its encoding, its features or architecture, and the place of its row.
    pub columns: [String; 4],
}

/// Checks an encoder against llvm-mc and counts the encodings; see [`generate`].
#[cfg(feature = "cross-check")]
#[doc(hidden)]
pub fn cross_check(path: &str, driver: x86_64::check::Driver) -> Result<usize, String> {
    let tables = Tables::load(&[path]).map_err(|errors| errors.to_string())?;
    x86_64::check::check_all(&tables.x86_64, driver)
}

/// For a build script: generates an encoder from the table, or the folder of tables, at `path`.
///
/// Two files named for the last part of `path` appear in `OUT_DIR`. From `tables/` or
/// `tables.ron` they are:
///
/// - `tables.rs`, which defines `Encoder`, a wrapper of `rcc_isa::x86_64::Assembler` with a
///   method for each mnemonic;
/// - `tables_check.rs`, to be included after it in tests, which defines
///   `cross_check() -> Result<usize, String>`. That compares every form with llvm-mc, and needs
///   this crate as a dev-dependency with the feature `cross-check`.
///
/// # Errors
///
/// The mistakes in the tables, or a failure to write the files.
pub fn generate(path: impl AsRef<Path>) -> Result<(), Errors> {
    let path = path.as_ref();
    let in_tables = |error| Errors::in_file(path, &error);
    println!("cargo::rerun-if-changed={}", path.display());
    let table = Tables::load(&[path])?.x86_64;
    let absolute = path.canonicalize().map_err(in_tables)?;
    let out = env::var_os("OUT_DIR").ok_or(io::Error::other("OUT_DIR is not set"));
    let out = PathBuf::from(out.map_err(in_tables)?);
    let stem = absolute.file_stem().unwrap_or_default().to_string_lossy();
    let encoder = x86_64::emit_encoder(&table, x86_64::Tier::ALL, x86_64::Home::Outside);
    let mut check = x86_64::emit_driver(&table, x86_64::Home::Outside);
    let tables = absolute.to_string_lossy();
    check.push(quote! {
        /// Compares every form with llvm-mc, and gives the number of encodings or the mismatches.
        pub fn cross_check() -> Result<usize, String> {
            rcc_encoder_gen::cross_check(#tables, drive)
        }
    });
    for (name, items) in [(format!("{stem}.rs"), encoder), (format!("{stem}_check.rs"), check)] {
        let file = out.join(name);
        fs::write(&file, lines(&items)).map_err(|error| Errors::in_file(&file, &error))?;
    }
    Ok(())
}

/// Generated items as source text, one to a line, so that a message of rustc's quotes only one.
#[doc(hidden)]
pub fn lines(items: &[TokenStream]) -> String {
    let lines = items.iter().map(|item| format!("{item}\n"));
    lines.collect()
}
