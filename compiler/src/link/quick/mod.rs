//! Makes one x86-64 object into a program, in a fraction of the linker's time, for `-run`.
//!
//! The program has a fixed address and no sections, and takes its undefined symbols from glibc's
//! `libc` and `libm`. An object qualifies only if it then behaves as it would after a real link.
//! Anything else, mistakes included, is left to the linker: thread-local data, for example, or a
//! definition that would replace the library's.

mod dynamic;
mod image;
mod library;
mod stubs;

use dynamic::Imports;
use image::Image;
use library::Libraries;

use super::System;
use crate::object::{
    Binding, Definition, Object, Relocation, SectionId, SectionKind, SymbolId, SymbolKind,
    Visibility, elf,
};
use crate::target::Target;

const WORD: u64 = 8;

/// The program's file, if the object qualifies.
pub(crate) fn link(object: &Object, system: &System) -> Option<Vec<u8>> {
    let is_plain = object.target().triple == Target::X86_64.triple
        && object.section_ids().all(|id| is_plain(object, id))
        && std::env::var_os("LD_RUN_PATH").is_none();
    let libraries = Libraries::open(system).filter(|_| is_plain)?;
    let (sections, symbols) = (object.section_ids().count(), object.symbol_ids().count());
    let mut linker = Linker {
        object,
        image: Image::new(system.dynamic_loader()),
        imports: Imports::default(),
        sections: vec![0; sections],
        words: 0,
        targets: Vec::with_capacity(symbols),
    };
    linker.place_sections(symbols as u64 + stubs::WORDS);
    let entry = linker.bind_symbols(&libraries)?;
    linker.relocate_sections()?;
    linker.finish(entry)
}

/// Whether a linker would do no more with the section than place it.
fn is_plain(object: &Object, id: SectionId) -> bool {
    const FAMILIES: [&[u8]; 5] = [b".text", b".rodata", b".data", b".bss", b".note"];
    let name = object.section_name(id);
    let is_only =
        || object.section_ids().all(|other| other == id || object.section_name(other) != name);
    let is_known = FAMILIES.iter().any(|family| name.starts_with(family))
        || matches!(name, b".eh_frame" | b".init_array" | b".fini_array") && is_only();
    let section = &object[id];
    // That leaves out an executable stack, and code that may be written to.
    let is_code = section.kind.has(elf::SHF_ALLOC) && !section.kind.has(elf::SHF_WRITE);
    is_known
        && (is_code || !section.kind.has(elf::SHF_EXECINSTR))
        && (section.kind.is_zero_filled() || section.size() == section.bytes.len() as u64)
        && section.align <= image::PAGE
        && section.size() <= u32::MAX.into()
}

/// Whether a section is written to only while the program is loaded.
fn is_constant(name: &[u8]) -> bool {
    matches!(name, b".init_array" | b".fini_array")
        || matches!(name.strip_prefix(b".data.rel.ro"), Some([] | [b'.', ..]))
}

/// What a reference to a symbol reaches.
#[derive(Clone, Copy)]
enum Referent {
    At(u64),
    /// The dynamic symbol of this number. A call goes through the stub.
    Imported {
        number: u32,
        stub: u64,
    },
}

struct Linker<'a> {
    object: &'a Object,
    image: Image,
    imports: Imports<'a>,
    /// The address of each section.
    sections: Vec<u64>,
    /// The address of a table with a word for each symbol's address, and then the stubs' own words.
    words: u64,
    targets: Vec<Referent>,
}

impl<'a> Linker<'a> {
    /// Leaves the segment of code open.
    fn place_sections(&mut self, words: u64) {
        self.place(|kind, _| !kind.has(elf::SHF_WRITE) && !kind.has(elf::SHF_EXECINSTR));
        if let Some((table, _)) = self.extent_of(b".eh_frame") {
            self.image.announce_unwind_table(table);
        }
        self.image.end_segment(elf::PF_R);
        self.place(|kind, name| kind.has(elf::SHF_WRITE) && is_constant(name));
        self.words = self.image.append(&vec![0; (words * WORD) as usize], WORD);
        self.image.protect_after_loading();
        self.place(|kind, name| kind.has(elf::SHF_WRITE) && !is_constant(name));
        self.image.end_segment(elf::PF_R | elf::PF_W);
        self.place(|kind, _| kind.has(elf::SHF_EXECINSTR));
    }

    fn place(&mut self, is_wanted: fn(SectionKind, &[u8]) -> bool) {
        for id in self
            .object
            .section_ids()
            .filter(|&id| is_wanted(self.object[id].kind, self.object.section_name(id)))
        {
            let section = &self.object[id];
            self.sections[id.index()] = if section.kind.is_zero_filled() {
                self.image.reserve_zeros(section.size(), section.align)
            } else {
                self.image.append(&section.bytes, section.align)
            };
            // The unwind table must end with a zero word.
            self.image.append(&[0; WORD as usize], 1);
        }
    }

    /// The address and the size of a section.
    fn extent_of(&self, name: &[u8]) -> Option<(u64, u64)> {
        let id = self.object.section_ids().find(|&id| self.object.section_name(id) == name)?;
        Some((self.sections[id.index()], self.object[id].size()))
    }

    fn word_of(&self, index: usize) -> u64 {
        self.words + index as u64 * WORD
    }

    /// Finds every symbol, and returns the address at which the program starts.
    fn bind_symbols(&mut self, libraries: &'a Libraries) -> Option<u64> {
        for id in self.object.symbol_ids() {
            let target = self.bind(id, libraries)?;
            self.store_address(self.word_of(id.index()), target, 0);
            self.targets.push(target);
        }
        if self.object.symbol_ids().any(|id| self.replaces_another(id, libraries)) {
            return None;
        }
        let main = self
            .object
            .find_symbol(b"main")
            .filter(|&id| self.object[id].binding != Binding::Local)?;
        let Referent::At(main) = self.targets[main.index()] else { return None };
        let starter = self.word_of(self.targets.len() + stubs::START_MAIN);
        let number = self.imports.add(libraries.starter()?);
        self.imports.store(starter, number, 0);
        let entry = self.image.append(&stubs::start(main, starter)?, 1);
        self.image.end_segment(elf::PF_R | elf::PF_X);
        Some(entry)
    }

    /// Whether a definition may clash with one in a start file, or be used by a library.
    fn replaces_another(&self, id: SymbolId, libraries: &Libraries) -> bool {
        let (symbol, name) = (self.object[id], self.object.symbol_name(id));
        symbol.binding != Binding::Local
            && !matches!(symbol.definition, Definition::Undefined)
            && (name.starts_with(b"_") || libraries.is_in_use(name))
    }

    fn bind(&mut self, id: SymbolId, libraries: &'a Libraries) -> Option<Referent> {
        let (symbol, name) = (self.object[id], self.object.symbol_name(id));
        match symbol.definition {
            _ if matches!(symbol.kind, SymbolKind::ThreadLocal | SymbolKind::IndirectFunction) => {
                None
            }
            Definition::Common { .. } => None,
            Definition::Absolute(value) => Some(Referent::At(value)),
            Definition::InSection { section, offset } => {
                Some(Referent::At(self.sections[section.index()] + offset))
            }
            Definition::Undefined
                if symbol.binding == Binding::Weak || symbol.visibility != Visibility::Default =>
            {
                None
            }
            // glibc has this one only in the part of it that is linked statically.
            Definition::Undefined if name == b"atexit" => {
                let word = self.word_of(self.object.symbol_ids().count() + stubs::CXA_ATEXIT);
                let number = self.imports.add(libraries.in_libc(b"__cxa_atexit")?);
                self.imports.store(word, number, 0);
                Some(Referent::At(self.image.append(&stubs::atexit(word)?, 1)))
            }
            Definition::Undefined => {
                let number = self.imports.add(libraries.find(name)?);
                let stub = self.image.append(&stubs::jump_through(self.word_of(id.index()))?, 1);
                Some(Referent::Imported { number, stub })
            }
        }
    }

    fn store_address(&mut self, place: u64, target: Referent, addend: i64) {
        match target {
            Referent::At(address) => {
                self.image.patch(place, &address.wrapping_add_signed(addend).to_le_bytes())
            }
            Referent::Imported { number, .. } => self.imports.store(place, number, addend),
        }
    }

    fn relocate_sections(&mut self) -> Option<()> {
        for id in self.object.section_ids() {
            for relocation in &self.object[id].relocations {
                self.relocate(id, relocation)?;
            }
        }
        Some(())
    }

    fn relocate(
        &mut self,
        section: SectionId,
        &Relocation { offset, symbol, kind, addend }: &Relocation,
    ) -> Option<()> {
        let place = self.sections[section.index()] + offset;
        let address = match (kind, self.targets[symbol.index()]) {
            (elf::R_X86_64_64, target)
                if self.object[section].kind == SectionKind::DATA
                    || matches!(target, Referent::At(_)) =>
            {
                self.store_address(place, target, addend);
                return Some(());
            }
            (elf::R_X86_64_PLT32, Referent::Imported { stub, .. }) => stub,
            (elf::R_X86_64_PLT32 | elf::R_X86_64_PC32, Referent::At(address)) => address,
            (elf::R_X86_64_GOTPCREL | elf::R_X86_64_GOTPCRELX | elf::R_X86_64_REX_GOTPCRELX, _) => {
                self.word_of(symbol.index())
            }
            _ => return None,
        };
        let distance = (address.wrapping_sub(place) as i64).wrapping_add(addend);
        self.image.patch(place, &i32::try_from(distance).ok()?.to_le_bytes());
        Some(())
    }

    fn finish(mut self, entry: u64) -> Option<Vec<u8>> {
        let mut entries = Vec::new();
        for (name, address_tag, size_tag) in [
            (b".init_array", elf::DT_INIT_ARRAY, elf::DT_INIT_ARRAYSZ),
            (b".fini_array", elf::DT_FINI_ARRAY, elf::DT_FINI_ARRAYSZ),
        ] {
            if let Some((address, size)) = self.extent_of(name) {
                entries.extend([(address_tag, address), (size_tag, size)]);
            }
        }
        self.imports.write(&mut self.image, entries)?;
        self.image.end_segment(elf::PF_R | elf::PF_W);
        self.image.finish(entry)
    }
}
