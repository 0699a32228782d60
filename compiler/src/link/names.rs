//! Keeps the names of scratch files out of what the user sees.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::output;

/// A file in the scratch directory, and the name by which the user knows it.
pub(super) struct Alias {
    pub(super) temporary: PathBuf,
    pub(super) known: PathBuf,
}

/// The files that a link has in its scratch directory.
pub(super) struct ScratchNames {
    pub(super) product: Alias,
    pub(super) objects: Vec<Alias>,
}

impl Alias {
    fn restore_in(&self, text: &str) -> String {
        text.replace(&*self.temporary.to_string_lossy(), &self.known.to_string_lossy())
    }
}

impl ScratchNames {
    pub(super) fn restore_in(&self, message: String) -> String {
        self.objects
            .iter()
            .chain([&self.product])
            .fold(message, |text, alias| alias.restore_in(&text))
    }

    /// If the linker wrote a rule for Make, gives it the real target and drops the scratch objects.
    pub(super) fn correct_dependency_file(&self, arguments: &[OsString]) -> io::Result<()> {
        let Some(path) = dependency_file(arguments) else { return Ok(()) };
        let mut rule = std::fs::read_to_string(path)?;
        for object in &self.objects {
            let name = object.temporary.to_string_lossy();
            rule = rule.replace(&format!("\n{name}:\n"), "").replace(&*name, "");
        }
        output::write_file(path, |file| file.write_all(self.product.restore_in(&rule).as_bytes()))
    }
}

fn dependency_file(arguments: &[OsString]) -> Option<&Path> {
    const OPTION: &str = "--dependency-file";
    arguments.windows(2).rev().find_map(|pair| match pair[0].to_str()?.strip_prefix(OPTION)? {
        "" => Some(pair[1].as_ref()),
        joined => joined.strip_prefix('=').map(Path::new),
    })
}
