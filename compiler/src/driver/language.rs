//! Tells what an input holds, from its suffix or from `-x`.

use std::ffi::OsStr;
use std::path::Path;

use super::Failure;
use crate::output::STANDARD_STREAM;

/// What a source file is written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Language {
    C,
    Header,
    PreprocessedC,
    Assembly,
    AssemblyWithDirectives,
    GoAssembly,
}

/// Each language with its name for `-x` and its suffixes.
const LANGUAGES: [(Language, &str, &[&str]); 6] = [
    (Language::C, "c", &["c"]),
    (Language::Header, "c-header", &["h"]),
    (Language::PreprocessedC, "cpp-output", &["i"]),
    (Language::Assembly, "assembler", &["s"]),
    (Language::AssemblyWithDirectives, "assembler-with-cpp", &["S", "sx"]),
    (Language::GoAssembly, "go-asm", &[]),
];

/// The suffixes that gcc hands to its other compilers.
const FOREIGN_SUFFIXES: [&str; 15] =
    ["cc", "cp", "cpp", "cxx", "c++", "C", "CPP", "ii", "hh", "hpp", "m", "mm", "f", "F", "f90"];

impl Language {
    pub(super) fn is_assembly(self) -> bool {
        matches!(self, Self::Assembly | Self::AssemblyWithDirectives | Self::GoAssembly)
    }

    /// Reads the value of `-x`, where `none` goes back to suffixes.
    pub(super) fn named(name: &OsStr) -> Result<Option<Self>, Failure> {
        match LANGUAGES.iter().find(|(_, known, _)| name == *known) {
            Some(&(language, ..)) => Ok(Some(language)),
            None if name == "none" => Ok(None),
            None => {
                let known = LANGUAGES.map(|(_, name, _)| name).join(", ");
                Err(format!("rcc does not compile '{}'; -x takes {known} or none", name.display())
                    .into())
            }
        }
    }

    /// The language of a file by its name, or `None` for a file that goes to the linker.
    pub(super) fn of(path: &Path) -> Result<Option<Self>, Failure> {
        if path == STANDARD_STREAM {
            return Ok(Some(Self::C));
        }
        let suffix = path.extension().and_then(OsStr::to_str).unwrap_or_default();
        if FOREIGN_SUFFIXES.contains(&suffix) {
            return Err(format!(
                "'{}' is not C, going by its suffix; if it is, put -x c before it",
                path.display()
            )
            .into());
        }
        let known = LANGUAGES.iter().find(|(.., suffixes)| suffixes.contains(&suffix));
        Ok(known.map(|&(language, ..)| language))
    }
}
