//! Generates typed machine-code encoders from instruction tables.

mod fold;
mod schema;
mod source;
#[doc(hidden)]
pub mod x86_64;

use std::path::Path;

use proc_macro2::TokenStream;
pub use source::Errors;
use source::Sources;

/// A set of tables, read, unfolded and validated.
pub struct Tables {
    #[doc(hidden)]
    pub x86_64: x86_64::Table,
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
        for file in schema::parse(&sources)? {
            match file {
                schema::File::X86_64(file) => x86_64.push(file),
            }
        }
        Ok(Self {
            x86_64: x86_64::Table::build(&sources, &x86_64)?,
        })
    }
}

/// Generated items as source text, one to a line, so that a message of rustc's quotes only one.
#[doc(hidden)]
pub fn lines(items: &[TokenStream]) -> String {
    let lines = items.iter().map(|item| format!("{item}\n"));
    lines.collect()
}
