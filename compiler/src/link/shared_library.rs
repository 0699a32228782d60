//! Reads what a shared library defines and needs, for the targets of the embedded linker.

use ::object::SymbolIndex;
use ::object::read::elf::{FileHeader, GnuHashTable, SectionHeader, SectionTable, Sym as _};
use ::object::read::elf::{SymbolTable, Version, VersionTable};
use rustc_hash::FxHashMap;

use super::elf_file::{Header, LE, Segment, Sym};
use crate::object::elf;

pub(super) struct SharedLibrary {
    pub(super) data: &'static [u8],
    sections: SectionTable<'static, Header>,
    segments: &'static [Segment],
    symbols: SymbolTable<'static, Header>,
    versions: VersionTable<'static, Header>,
    index: Index,
}

enum Index {
    Gnu(GnuHashTable<'static, Header>),
    /// Made for a library without that table.
    Own(FxHashMap<&'static [u8], Vec<SymbolIndex>>),
}

/// A symbol that a library needs.
pub(super) struct Need<'a> {
    pub(super) name: &'static [u8],
    pub(super) symbol: &'static Sym,
    pub(super) version: Option<&'a Version<'static>>,
}

impl SharedLibrary {
    /// `None` for a file that is damaged or of another kind.
    pub(super) fn parse(data: &'static [u8]) -> Option<Self> {
        let header = Header::parse(data).ok()?;
        let sections = header.sections(LE, data).ok()?;
        let symbols = sections.symbols(LE, data, elf::SHT_DYNSYM).ok()?;
        let index = match sections.gnu_hash(LE, data).ok()? {
            Some((table, _)) => Index::Gnu(table),
            None => {
                let mut table: FxHashMap<_, Vec<_>> = FxHashMap::default();
                for (index, symbol) in symbols.enumerate() {
                    table.entry(symbols.symbol_name(LE, symbol).ok()?).or_default().push(index);
                }
                Index::Own(table)
            }
        };
        let versions = sections.versions(LE, data).ok()?.unwrap_or_default();
        let segments = header.program_headers(LE, data).ok()?;
        (!symbols.is_empty()).then_some(Self { data, sections, segments, symbols, versions, index })
    }

    /// The definition that a new program gets.
    pub(super) fn definition(&self, name: &[u8]) -> Option<&'static Sym> {
        self.symbols.symbol(self.find(name, None)?).ok()
    }

    /// The definition of a name such as `memcpy@GLIBC_2.2.5`.
    pub(super) fn versioned(&self, name: &[u8], version: &[u8]) -> Option<&'static Sym> {
        let mut symbols = self.symbols.enumerate();
        let found = symbols.find(|&(index, symbol)| {
            !symbol.is_undefined(LE)
                && self.symbols.symbol_name(LE, symbol) == Ok(name)
                && self.version_of(index).is_some_and(|it| it.name() == version)
        });
        found.map(|(_, symbol)| symbol)
    }

    pub(super) fn meets(&self, need: &Need) -> bool {
        self.find(need.name, need.version).is_some()
    }

    /// The version of a symbol that a new program gets.
    pub(super) fn default_version(&self, name: &[u8]) -> Option<&'static [u8]> {
        Some(self.version_of(self.find(name, None)?)?.name())
    }

    pub(super) fn needs(&self) -> impl Iterator<Item = Need<'_>> {
        // Definitions have a place in the hash table, and come after all other symbols.
        let unhashed = match &self.index {
            Index::Gnu(table) if table.symbol_base() > 1 => table.symbol_base() as usize,
            _ => self.symbols.len(),
        };
        let symbols = self.symbols.enumerate().take(unhashed);
        let undefined = symbols.filter(|(_, symbol)| symbol.is_undefined(LE) && !symbol.is_local());
        undefined.filter_map(|(index, symbol)| {
            let name = self.symbols.symbol_name(LE, symbol).ok()?;
            Some(Need { name, symbol, version: self.version_of(index) })
        })
    }

    /// The values of the dynamic entries of one kind, such as `DT_NEEDED`.
    pub(super) fn names(&self, tag: elf::DynamicTag) -> Vec<&'static [u8]> {
        let Ok(table) = self.sections.dynamic_table(LE, self.data) else { return Vec::new() };
        let entries = table.iter().filter(|entry| entry.tag == tag);
        entries.filter_map(|entry| table.string(entry).ok()).collect()
    }

    /// Whether it is in truth a position-independent program.
    pub(super) fn is_program(&self) -> bool {
        self.sections.dynamic_table(LE, self.data).is_ok_and(|table| {
            table.iter().any(|it| it.tag == elf::DT_FLAGS_1 && it.val & elf::DF_1_PIE.0 != 0)
        })
    }

    /// The definitions that start where this one does, and itself.
    pub(super) fn aliases(&self, variable: &Sym) -> impl Iterator<Item = &'static Sym> {
        let address = variable.st_value;
        self.symbols.iter().filter(move |it| it.st_value == address && !it.is_undefined(LE))
    }

    /// Whether a variable stays writable after the library has been loaded.
    pub(super) fn is_writable(&self, variable: &Sym) -> bool {
        let holds = |segment: &&Segment| {
            matches!(segment.p_type.get(LE), elf::PT_LOAD | elf::PT_GNU_RELRO)
                && variable.st_value(LE).wrapping_sub(segment.p_vaddr.get(LE))
                    < segment.p_memsz.get(LE)
        };
        self.segments.iter().filter(holds).all(|it| it.p_flags.get(LE).contains(elf::PF_W))
    }

    /// The symbols for whose use it has a warning, and the text of each.
    pub(super) fn warnings(&self) -> impl Iterator<Item = (&'static [u8], &'static [u8])> {
        let unloaded = self.sections.iter().filter(|it| !it.sh_flags(LE).contains(elf::SHF_ALLOC));
        unloaded.filter_map(|section| {
            let name =
                self.sections.section_name(LE, section).ok()?.strip_prefix(b".gnu.warning.")?;
            Some((name, section.data(LE, self.data).ok()?))
        })
    }

    fn find(&self, name: &[u8], version: Option<&Version>) -> Option<SymbolIndex> {
        let Self { symbols, versions, .. } = self;
        let index = match &self.index {
            Index::Gnu(table) => {
                table.find(LE, name, elf::gnu_hash(name), version, symbols, versions)?.0
            }
            Index::Own(table) => {
                *table.get(name)?.iter().find(|&&index| versions.matches(LE, index, version))?
            }
        };
        let symbol = symbols.symbol(index).ok()?;
        (!symbol.is_undefined(LE) && !symbol.is_local()).then_some(index)
    }

    fn version_of(&self, index: SymbolIndex) -> Option<&Version<'static>> {
        self.versions.version(self.versions.version_index(LE, index).index()).ok()?
    }
}
