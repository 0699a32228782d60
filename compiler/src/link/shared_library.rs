//! Reads what a shared library defines and needs, for the targets of the embedded linker.

use std::fs::File;
use std::path::Path;

use ::object::read::elf::{FileHeader, GnuHashTable, SectionTable, Sym, SymbolTable, VersionTable};
use ::object::{LittleEndian, SymbolIndex};
use memmap2::Mmap;

use crate::object::elf;

type Elf = elf::FileHeader64<LittleEndian>;

pub(super) struct SharedLibrary {
    data: &'static [u8],
    sections: SectionTable<'static, Elf>,
    symbols: SymbolTable<'static, Elf>,
    versions: VersionTable<'static, Elf>,
    hashes: GnuHashTable<'static, Elf>,
}

impl SharedLibrary {
    /// `None` for any other kind of file. The file stays mapped for as long as rcc runs.
    pub(super) fn open(path: &Path) -> Option<Self> {
        let file = File::open(path).ok()?;
        // SAFETY: as for the linker itself, the inputs do not change during a link.
        let data: &'static [u8] = Box::leak(Box::new(unsafe { Mmap::map(&file) }.ok()?));
        let sections = Elf::parse(data).ok()?.sections(LittleEndian, data).ok()?;
        Some(Self {
            data,
            sections,
            symbols: sections.symbols(LittleEndian, data, elf::SHT_DYNSYM).ok()?,
            versions: sections.versions(LittleEndian, data).ok()?.unwrap_or_default(),
            hashes: sections.gnu_hash(LittleEndian, data).ok()??.0,
        })
    }

    pub(super) fn defines(&self, name: &[u8]) -> bool {
        self.find(name).is_some()
    }

    /// The version of a symbol that a new program gets.
    pub(super) fn default_version(&self, name: &[u8]) -> Option<&'static [u8]> {
        self.version_of(self.find(name)?)
    }

    /// The symbols that it needs without saying from which library.
    pub(super) fn unversioned_imports(&self) -> impl Iterator<Item = &'static [u8]> {
        let imports = self.symbols.enumerate().filter(|&(index, symbol)| {
            symbol.is_undefined(LittleEndian)
                && symbol.st_bind() == elf::STB_GLOBAL
                && self.version_of(index).is_none()
        });
        imports.filter_map(|(_, symbol)| self.symbols.symbol_name(LittleEndian, symbol).ok())
    }

    /// The values of the dynamic entries of one kind, such as `DT_NEEDED`.
    pub(super) fn names(&self, tag: elf::DynamicTag) -> Vec<&'static [u8]> {
        let Ok(table) = self.sections.dynamic_table(LittleEndian, self.data) else {
            return Vec::new();
        };
        table
            .iter()
            .filter(|entry| entry.tag == tag)
            .filter_map(|entry| table.string(entry).ok())
            .collect()
    }

    fn find(&self, name: &[u8]) -> Option<SymbolIndex> {
        let Self { symbols, versions, hashes, .. } = self;
        let (index, symbol) =
            hashes.find(LittleEndian, name, elf::gnu_hash(name), None, symbols, versions)?;
        (!symbol.is_undefined(LittleEndian)).then_some(index)
    }

    fn version_of(&self, index: SymbolIndex) -> Option<&'static [u8]> {
        let number = self.versions.version_index(LittleEndian, index).index();
        Some(self.versions.version(number).ok()??.name())
    }
}
