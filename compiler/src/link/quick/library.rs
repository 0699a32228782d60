//! Looks symbols up in glibc's shared libraries.

use std::cell::OnceCell;

use crate::link::shared_library::SharedLibrary;
use crate::link::{System, elf_file};
use crate::object::elf;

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

    /// Whether a library that the program needs so far defines the name.
    pub(super) fn is_in_use(&self, name: &[u8]) -> bool {
        let mut libraries =
            [Some(&self.libc), self.libm.get().and_then(Option::as_ref)].into_iter();
        libraries.any(|library| library.is_some_and(|it| it.file.definition(name).is_some()))
    }

    /// The function that calls `main`. Its first version leaves constructors to the start files.
    pub(super) fn starter(&self) -> Option<Export<'static>> {
        self.in_libc(b"__libc_start_main").filter(|export| export.version != b"GLIBC_2.2.5")
    }
}

struct Library {
    name: &'static str,
    file: SharedLibrary,
    /// The symbols for whose use a linker has a warning.
    deprecated: Vec<&'static [u8]>,
}

impl Library {
    fn open(system: &System, name: &'static str) -> Option<Self> {
        let file = SharedLibrary::parse(elf_file::contents(&system.file(name)?).ok()?)?;
        let deprecated = file.warnings().map(|(name, _)| name).collect();
        Some(Self { name, file, deprecated })
    }

    fn find<'name>(&self, name: &'name [u8]) -> Option<Export<'name>> {
        let is_plain = self.file.definition(name)?.st_type() != elf::STT_TLS
            && !self.deprecated.contains(&name);
        is_plain.then_some(Export {
            name,
            library: self.name,
            version: self.file.default_version(name)?,
        })
    }
}
