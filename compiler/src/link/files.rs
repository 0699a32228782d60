//! Finds the files that a linker's command line names.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

/// The options whose value is a file that the linker reads.
const READERS: [&str; 6] = [
    "T",
    "script",
    "version-script",
    "dynamic-list",
    "export-dynamic-symbol-list",
    "retain-symbols-file",
];

/// The objects, archives and scripts among `words`, and each file in `directories` that a `-l` among
/// them may stand for. Any other word, such as a soname, is no file even if one has its name.
pub(crate) fn named_files(words: &[&OsString], directories: &[PathBuf]) -> Vec<PathBuf> {
    let is_reader = |option: &[u8]| {
        let name = option.strip_prefix(b"--").or(option.strip_prefix(b"-"));
        READERS.iter().any(|reader| name == Some(reader.as_bytes()))
    };
    let path = |bytes: &[u8]| PathBuf::from(OsStr::from_bytes(bytes));
    let mut files = Vec::new();
    let mut words = words.iter().map(|word| word.as_bytes());
    while let Some(word) = words.next() {
        match (word, memchr::memchr(b'=', word)) {
            _ if is_reader(word) => files.extend(words.next().map(path)),
            (_, Some(split)) if is_reader(&word[..split]) => files.push(path(&word[split + 1..])),
            ([b'-', b'l', name @ ..], _) => files.extend(libraries(name, directories)),
            _ if word.ends_with(b".o") || word.ends_with(b".a") => files.push(path(word)),
            _ => {}
        }
    }
    files
}

/// The file that the last `--dependency-file` among `words` asks for.
pub(crate) fn dependency_file<'a>(words: impl Iterator<Item = &'a OsString>) -> Option<&'a Path> {
    const OPTION: &[u8] = b"-dependency-file";
    let mut words = words.map(|word| word.as_bytes());
    let mut file = None;
    while let Some(word) = words.next() {
        match word.strip_prefix(OPTION).or_else(|| word.get(1..)?.strip_prefix(OPTION)) {
            Some([]) => file = words.next(),
            Some([b'=', joined @ ..]) => file = Some(joined),
            _ => {}
        }
    }
    file.map(super::path_from)
}

/// The files that `-lNAME` may stand for, in the order of the search.
pub(super) fn libraries(name: &[u8], directories: &[PathBuf]) -> Vec<PathBuf> {
    let names = match name {
        [b':', exact @ ..] => vec![exact.to_vec()],
        _ => vec![[b"lib", name, b".so"].concat(), [b"lib", name, b".a"].concat()],
    };
    let in_directory =
        |dir: &Path| Vec::from_iter(names.iter().map(|name| dir.join(OsStr::from_bytes(name))));
    directories.iter().flat_map(|dir| in_directory(dir)).collect()
}
