//! A relocatable ELF object in memory, as the code generator and the assembler build it.
//!
//! An [`Object`] is sections and symbols, reached by indexing it with their ids. Flags, types and
//! relocation kinds are ELF's own, from [`elf`]. [`Object::write`] turns it into a file.

mod conventions;
pub(crate) mod dwarf;
mod packaging;
mod section;
mod symbol;
mod symbol_table;
mod unwind;
mod write;

#[cfg(test)]
mod tests;

use std::hash::BuildHasher;
use std::ops::{Index, IndexMut};

pub(crate) use ::object::elf;
pub(crate) use conventions::{FLAG_LETTERS, STANDING_SECTIONS, TYPE_NAMES, is_named};
use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHashMap};
pub(crate) use section::{Identity, Relocation, Section, SectionId, SectionKind};
pub(crate) use symbol::{Binding, Definition, Symbol, SymbolId, SymbolKind, Visibility};
pub(crate) use unwind::{CfaOp, DwarfRegister, EncodedPointer, FrameStyle, FrameTable};

use crate::target::Target;

/// The contents of one object file.
pub(crate) struct Object {
    target: Target,
    sections: Vec<Section>,
    symbols: Vec<Symbol>,
    /// The names of all sections and symbols, one after another.
    names: Vec<u8>,
    sections_by_name: HashTable<SectionId>,
    symbols_by_name: HashTable<SymbolId>,
    unwind_table: Option<unwind::UnwindTable>,
    /// Where the common entries of `.debug_frame` lie.
    debugger_frames: FxHashMap<FrameStyle, usize>,
}

/// A range of [`Object::names`].
#[derive(Clone, Copy, Debug, Default)]
struct Name {
    start: u32,
    len: u32,
}

impl Name {
    fn append(names: &mut Vec<u8>, text: &[u8]) -> Self {
        let start = names.len() as u32;
        names.extend_from_slice(text);
        Self { start, len: text.len() as u32 }
    }

    fn text(self, names: &[u8]) -> &[u8] {
        &names[self.start as usize..][..self.len as usize]
    }
}

impl Object {
    pub(crate) fn new(target: Target) -> Self {
        Self {
            target,
            sections: Vec::new(),
            symbols: Vec::new(),
            names: Vec::new(),
            sections_by_name: HashTable::new(),
            symbols_by_name: HashTable::new(),
            unwind_table: None,
            debugger_frames: FxHashMap::default(),
        }
    }

    pub(crate) fn target(&self) -> &Target {
        &self.target
    }

    /// Finds the section called `name` outside any group, or makes it with the given kind.
    pub(crate) fn section(&mut self, name: &[u8], kind: SectionKind) -> SectionId {
        let identity =
            Identity { is_retained: kind.has(elf::SHF_GNU_RETAIN), ..Identity::default() };
        self.distinct_section(name, kind, identity)
    }

    /// Like [`Object::section`], for one of several sections that share a name.
    pub(crate) fn distinct_section(
        &mut self,
        name: &[u8],
        kind: SectionKind,
        identity: Identity,
    ) -> SectionId {
        if let Some(id) = self.find_section(name, identity) {
            return id;
        }
        let id = SectionId(self.sections.len() as u32);
        let start = self.label(id, 0);
        self.sections.push(Section::new(
            Name::append(&mut self.names, name),
            kind,
            identity,
            start,
        ));
        self.sections_by_name.insert_unique(
            FxBuildHasher.hash_one((name, identity)),
            id,
            |other| {
                let section = &self.sections[other.index()];
                FxBuildHasher.hash_one((section.name.text(&self.names), section.identity))
            },
        );
        id
    }

    pub(crate) fn find_section(&self, name: &[u8], identity: Identity) -> Option<SectionId> {
        let is_it =
            |&id: &SectionId| self.section_name(id) == name && self[id].identity == identity;
        self.sections_by_name.find(FxBuildHasher.hash_one((name, identity)), is_it).copied()
    }

    pub(crate) fn section_name(&self, id: SectionId) -> &[u8] {
        self[id].name.text(&self.names)
    }

    /// All sections, in the order they were made.
    pub(crate) fn section_ids(&self) -> impl Iterator<Item = SectionId> + use<> {
        (0..self.sections.len() as u32).map(SectionId)
    }

    /// Finds the symbol called `name`, or makes it local and undefined.
    pub(crate) fn symbol(&mut self, name: &[u8]) -> SymbolId {
        if let Some(id) = self.find_symbol(name) {
            return id;
        }
        let id = self.unlisted_symbol(name);
        self.symbols_by_name.insert_unique(FxBuildHasher.hash_one(name), id, |other| {
            FxBuildHasher.hash_one(self.symbols[other.index()].name.text(&self.names))
        });
        id
    }

    pub(crate) fn find_symbol(&self, name: &[u8]) -> Option<SymbolId> {
        let hash = FxBuildHasher.hash_one(name);
        self.symbols_by_name.find(hash, |&id| self.symbol_name(id) == name).copied()
    }

    /// Makes a symbol that cannot be found by its name, which other symbols may share.
    pub(crate) fn unlisted_symbol(&mut self, name: &[u8]) -> SymbolId {
        let id = SymbolId(self.symbols.len() as u32);
        self.symbols.push(Symbol::new(Name::append(&mut self.names, name)));
        id
    }

    /// Makes an undefined symbol without a name.
    pub(crate) fn anonymous_symbol(&mut self) -> SymbolId {
        self.unlisted_symbol(b"")
    }

    /// Makes an anonymous symbol for a place in a section.
    pub(crate) fn label(&mut self, section: SectionId, offset: u64) -> SymbolId {
        let id = self.anonymous_symbol();
        self[id].definition = Definition::InSection { section, offset };
        id
    }

    /// The symbol's name, which is empty for an anonymous one.
    pub(crate) fn symbol_name(&self, id: SymbolId) -> &[u8] {
        self[id].name.text(&self.names)
    }

    /// All symbols, in the order they were made.
    pub(crate) fn symbol_ids(&self) -> impl Iterator<Item = SymbolId> + use<> {
        (0..self.symbols.len() as u32).map(SymbolId)
    }

    /// Records the source file's name, which linkers and debuggers show beside local symbols.
    pub(crate) fn add_file_symbol(&mut self, name: &[u8]) {
        let id = self.unlisted_symbol(name);
        self[id].kind = SymbolKind::File;
        self[id].definition = Definition::Absolute(0);
    }
}

impl Index<SectionId> for Object {
    type Output = Section;

    fn index(&self, id: SectionId) -> &Section {
        &self.sections[id.index()]
    }
}

impl IndexMut<SectionId> for Object {
    fn index_mut(&mut self, id: SectionId) -> &mut Section {
        &mut self.sections[id.index()]
    }
}

impl Index<SymbolId> for Object {
    type Output = Symbol;

    fn index(&self, id: SymbolId) -> &Symbol {
        &self.symbols[id.index()]
    }
}

impl IndexMut<SymbolId> for Object {
    fn index_mut(&mut self, id: SymbolId) -> &mut Symbol {
        &mut self.symbols[id.index()]
    }
}
