//! Looks symbols up in glibc's shared libraries, through their own hash tables.

use std::cell::OnceCell;
use std::fs::File;

use ::object::LittleEndian;
use ::object::read::elf::{FileHeader, GnuHashTable, SymbolTable, VersionTable};
use memmap2::Mmap;

use crate::link::System;
use crate::object::elf;

type Elf = elf::FileHeader64<LittleEndian>;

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
    symbols: SymbolTable<'static, Elf>,
    versions: VersionTable<'static, Elf>,
    hashes: GnuHashTable<'static, Elf>,
}

impl Library {
    /// The file stays mapped until the program takes this process's place.
    fn open(system: &System, name: &'static str) -> Option<Self> {
        let file = File::open(system.file(name)?).ok()?;
        // SAFETY: an installed library is replaced, never changed, since running programs map it too.
        let data: &'static [u8] = Box::leak(Box::new(unsafe { Mmap::map(&file) }.ok()?));
        let sections = Elf::parse(data).ok()?.sections(LittleEndian, data).ok()?;
        Some(Self {
            name,
            symbols: sections.symbols(LittleEndian, data, elf::SHT_DYNSYM).ok()?,
            versions: sections.versions(LittleEndian, data).ok()??,
            hashes: sections.gnu_hash(LittleEndian, data).ok()??.0,
        })
    }

    fn find<'name>(&self, name: &'name [u8]) -> Option<Export<'name>> {
        let Self { symbols, versions, hashes, .. } = self;
        let (index, _) =
            hashes.find(LittleEndian, name, elf::gnu_hash(name), None, symbols, versions)?;
        let version =
            versions.version(versions.version_index(LittleEndian, index).index()).ok()??;
        Some(Export { name, library: self.name, version: version.name() })
    }
}
