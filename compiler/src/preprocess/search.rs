//! The directories in which headers are looked for, in gcc's order.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::Options;
use crate::source::{FileKind, Loc};
use crate::target::Target;

/// How the name of a header is written, which decides where the search starts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Delimiter {
    Angles,
    /// The includer's directory comes first.
    Quotes,
    /// The working directory comes first.
    CommandLine,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Search {
    FromStart,
    /// `#include_next`.
    AfterCurrent,
}

pub(super) struct HeaderName {
    pub(super) name: Vec<u8>,
    pub(super) delimiter: Delimiter,
    pub(super) loc: Loc,
}

impl HeaderName {
    pub(super) fn path(&self) -> &Path {
        Path::new(OsStr::from_bytes(&self.name))
    }
}

#[derive(PartialEq, Eq)]
pub(super) enum Directory {
    OnDisk(PathBuf, FileKind),
    /// rcc's own headers, which lie in the executable.
    Embedded,
}

pub(super) struct SearchPath {
    pub(super) directories: Vec<Directory>,
    /// The directories before this one serve only names in quotes.
    pub(super) first_angled: usize,
}

impl SearchPath {
    pub(super) fn new(options: &Options, target: Target) -> Self {
        let on_disk = |paths: &[PathBuf], kind| -> Vec<_> {
            paths.iter().map(|path| Directory::OnDisk(path.clone(), kind)).collect()
        };
        let mut system = on_disk(&options.system_dirs, FileKind::System);
        if !options.no_standard_dirs {
            system.push(Directory::Embedded);
            system.extend(on_disk(&standard_directories(options, target), FileKind::System));
        }
        system.extend(on_disk(&options.after_dirs, FileKind::System));

        // A system directory keeps its place and kind even if `-I` names it too.
        let mut angled = on_disk(&options.include_dirs, FileKind::User);
        angled.retain(|user| !system.iter().any(|directory| directory.path() == user.path()));
        let mut directories = on_disk(&options.quote_dirs, FileKind::User);
        let first_angled = directories.len();
        for directory in angled.into_iter().chain(system) {
            if !directories[first_angled..].contains(&directory) {
                directories.push(directory);
            }
        }
        Self { directories, first_angled }
    }
}

impl Directory {
    pub(super) fn path(&self) -> Option<&Path> {
        match self {
            Self::OnDisk(path, _) => Some(path),
            Self::Embedded => None,
        }
    }
}

/// The directories on disk that serve only names in quotes, and those that serve all names.
pub(crate) fn search_directories(options: &Options, target: Target) -> [Vec<PathBuf>; 2] {
    let SearchPath { directories, first_angled } = SearchPath::new(options, target);
    let parts: [&[Directory]; 2] = directories.split_at(first_angled).into();
    parts.map(|part| part.iter().filter_map(Directory::path).map(Path::to_owned).collect())
}

/// Where the system keeps the headers for `target`.
fn standard_directories(options: &Options, target: Target) -> Vec<PathBuf> {
    let usr = options.sysroot.as_deref().unwrap_or(Path::new("/")).join("usr");
    if target.is_musl() && options.sysroot.is_none() {
        // The other directories hold glibc's headers.
        return vec![usr.join("include").join(target.triple)];
    }
    let is_native = target.triple.starts_with(std::env::consts::ARCH);
    let first =
        if is_native { usr.join("local/include") } else { usr.join(target.triple).join("include") };
    vec![first, usr.join("include").join(target.triple), usr.join("include")]
}
