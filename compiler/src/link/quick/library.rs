//! Looks symbols up in glibc's shared libraries.

use std::cell::OnceCell;

use crate::link::System;
use crate::link::shared_library::SharedLibrary;

/// A symbol that a library defines, with the version that a new program gets.
#[derive(Clone, Copy)]
pub(super) struct Export<'a> {
    pub(super) name: &'a [u8],
    pub(super) library: &'static str,
    pub(super) version: &'static [u8],
}

pub(super) struct Libraries<'a> {
    system: &'a System,
    libc: Library,
    libm: OnceCell<Option<Library>>,
}

impl<'a> Libraries<'a> {
    pub(super) fn open(system: &'a System) -> Option<Self> {
        Some(Self { system, libc: Library::open(system, "libc.so.6")?, libm: OnceCell::new() })
    }

    pub(super) fn in_libc<'name>(&self, name: &'name [u8]) -> Option<Export<'name>> {
        self.libc.find(name)
    }

    pub(super) fn find<'name>(&self, name: &'name [u8]) -> Option<Export<'name>> {
        let libm = || self.libm.get_or_init(|| Library::open(self.system, "libm.so.6")).as_ref();
        self.in_libc(name).or_else(|| libm()?.find(name))
    }

    /// The function that calls `main`. Its first version leaves constructors to the start files.
    pub(super) fn starter(&self) -> Option<Export<'static>> {
        self.in_libc(b"__libc_start_main").filter(|export| export.version != b"GLIBC_2.2.5")
    }
}

struct Library {
    name: &'static str,
    file: SharedLibrary,
}

impl Library {
    fn open(system: &System, name: &'static str) -> Option<Self> {
        Some(Self { name, file: SharedLibrary::open(&system.file(name)?)? })
    }

    fn find<'name>(&self, name: &'name [u8]) -> Option<Export<'name>> {
        Some(Export { name, library: self.name, version: self.file.default_version(name)? })
    }
}
