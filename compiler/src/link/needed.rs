//! Keeps the shared libraries that only other shared libraries need.
//!
//! In `-lgsl -lgslcblas`, the first library calls the second without naming it as a dependency. Under
//! `--as-needed`, GNU ld then keeps the second, whereas the embedded linker would drop it.

use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::files;
use super::shared_library::SharedLibrary;
use crate::object::elf;

/// What a library on the command line asks of those after it.
struct Needs {
    /// The symbols that no library so far has defined.
    imports: Vec<&'static [u8]>,
    dependencies: Vec<&'static [u8]>,
}

/// The user's `words`, with each such library exempted from `--as-needed`.
pub(super) fn keep_indirect(words: Vec<OsString>, directories: &[PathBuf]) -> Vec<OsString> {
    let paths = Vec::from_iter(words.iter().map(|word| library_path(word, directories)));
    if paths.iter().flatten().count() < 2 {
        return words;
    }
    let mut earlier: Vec<Needs> = Vec::new();
    let mut result = Vec::new();
    for (word, path) in words.into_iter().zip(paths) {
        let Some((library, path)) = path.and_then(|path| Some((SharedLibrary::open(&path)?, path)))
        else {
            result.push(word);
            continue;
        };
        let file_name = path.file_name().unwrap_or_default().as_bytes();
        let name = library.names(elf::DT_SONAME).pop().unwrap_or(file_name);
        let mut is_needed = false;
        for Needs { imports, dependencies } in &mut earlier {
            let count = imports.len();
            imports.retain(|import| !library.defines(import));
            is_needed |= imports.len() < count && !dependencies.contains(&name);
        }
        if is_needed {
            result.extend([
                "--push-state".into(),
                "--no-as-needed".into(),
                word,
                "--pop-state".into(),
            ]);
        } else {
            result.push(word);
        }
        let imports = library.unversioned_imports().collect();
        earlier.push(Needs { imports, dependencies: library.names(elf::DT_NEEDED) });
    }
    result
}

/// The file that a word names, if that may be a shared library.
fn library_path(word: &OsString, directories: &[PathBuf]) -> Option<PathBuf> {
    let path = match word.as_bytes() {
        [b'-', b'l', name @ ..] => {
            files::libraries(name, directories).into_iter().find(|path| path.exists())?
        }
        [b'-', ..] => return None,
        _ => word.into(),
    };
    let is_shared = |path: &Path| {
        memchr::memmem::find(path.file_name().unwrap_or_default().as_bytes(), b".so").is_some()
    };
    is_shared(&path).then_some(path)
}
