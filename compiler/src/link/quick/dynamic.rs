//! The tables from which the dynamic loader fills in the addresses of a library's symbols.

use ::object::write::elf::{Rel, Sym, Vernaux, Verneed};

use super::WORD;
use super::image::{Image, encoder};
use super::library::Export;
use crate::object::elf;

#[derive(Default)]
pub(super) struct Imports<'a> {
    symbols: Vec<Export<'a>>,
    relocations: Vec<u8>,
}

/// A table of terminated strings, of which the first is empty.
struct Strings(Vec<u8>);

impl Strings {
    fn add(&mut self, text: &[u8]) -> u32 {
        let offset = self.0.len() as u32;
        self.0.extend(text.iter().chain(b"\0"));
        offset
    }
}

/// Each symbol has an entry of its own for its version. The first two numbers are reserved.
fn version_index(position: usize) -> elf::VersionIndex {
    elf::VersionIndex(position as u16 + 2)
}

impl<'a> Imports<'a> {
    /// Returns the symbol's number.
    pub(super) fn add(&mut self, export: Export<'a>) -> u32 {
        self.symbols.push(export);
        self.symbols.len() as u32
    }

    /// Has the address of a symbol stored at `place` before the program starts.
    pub(super) fn store(&mut self, place: u64, number: u32, addend: i64) {
        let relocation =
            Rel { r_offset: place, r_sym: number, r_type: elf::R_X86_64_64, r_addend: addend };
        encoder().relocation(&mut self.relocations, true, &relocation);
    }

    /// Appends the tables, and then the dynamic section, which starts with `entries`.
    pub(super) fn write(
        &self,
        image: &mut Image,
        mut entries: Vec<(elf::DynamicTag, u64)>,
    ) -> Option<()> {
        let (encoder, mut strings) = (encoder(), Strings(vec![0]));
        let (symbols, versions) = self.symbol_table(&mut strings);
        let (needs, libraries) = self.needed_versions(&mut strings);
        entries.extend(libraries.iter().map(|&name| (elf::DT_NEEDED, name.into())));
        entries.extend([
            (elf::DT_SYMTAB, image.append(&symbols, WORD)),
            (elf::DT_SYMENT, encoder.sym_size()),
            (elf::DT_VERSYM, image.append(&versions, WORD)),
            (elf::DT_VERNEED, image.append(&needs, WORD)),
            (elf::DT_VERNEEDNUM, libraries.len() as u64),
            (elf::DT_STRTAB, image.append(&strings.0, 1)),
            (elf::DT_STRSZ, strings.0.len() as u64),
            (elf::DT_RELA, image.append(&self.relocations, WORD)),
            (elf::DT_RELASZ, self.relocations.len() as u64),
            (elf::DT_RELAENT, encoder.rel_size(true)),
            (elf::DT_DEBUG, 0),
            (elf::DT_NULL, 0),
        ]);
        let mut section = Vec::new();
        for (tag, value) in entries {
            encoder.dynamic(&mut section, tag, value).ok()?;
        }
        image.append_announced(elf::PT_DYNAMIC, &section);
        Some(())
    }

    /// The symbols, and the number of each one's version.
    fn symbol_table(&self, strings: &mut Strings) -> (Vec<u8>, Vec<u8>) {
        let (encoder, mut symbols, mut versions) = (encoder(), Vec::new(), Vec::new());
        encoder.null_symbol(&mut symbols);
        encoder.gnu_versym(&mut versions, elf::VER_NDX_LOCAL.into());
        for (position, export) in self.symbols.iter().enumerate() {
            let st_info = elf::SymbolInfo::new(elf::STB_GLOBAL, elf::STT_NOTYPE);
            encoder.symbol(
                &mut symbols,
                &Sym {
                    st_name: strings.add(export.name),
                    st_info,
                    section: None,
                    st_other: elf::SymbolOther(0),
                    st_shndx: elf::SHN_UNDEF,
                    st_value: 0,
                    st_size: 0,
                },
            );
            encoder.gnu_versym(&mut versions, version_index(position).into());
        }
        (symbols, versions)
    }

    /// The versions that are needed of each library, and the libraries' names among `strings`.
    fn needed_versions(&self, strings: &mut Strings) -> (Vec<u8>, Vec<u32>) {
        let mut sorted = Vec::from_iter(self.symbols.iter().enumerate());
        sorted.sort_by_key(|(_, export)| export.library);
        let groups = Vec::from_iter(sorted.chunk_by(|(_, a), (_, b)| a.library == b.library));
        let (mut table, mut libraries) = (Vec::new(), Vec::new());
        for group in &groups {
            let file = strings.add(group[0].1.library.as_bytes());
            libraries.push(file);
            let need =
                Verneed { version: elf::VER_NEED_CURRENT, aux_count: group.len() as u16, file };
            encoder().gnu_verneed(&mut table, libraries.len() < groups.len(), &need);
            for (count, &(position, export)) in (1..).zip(*group) {
                let (name, hash) = (strings.add(export.version), elf::hash(export.version));
                let version = Vernaux {
                    flags: elf::VersionFlags(0),
                    index: version_index(position),
                    name,
                    hash,
                };
                encoder().gnu_vernaux(&mut table, count < group.len(), &version);
            }
        }
        (table, libraries)
    }
}
