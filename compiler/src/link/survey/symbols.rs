//! The link's table of global symbols.

use std::ops::{Index, IndexMut};

use ::object::read::elf::Sym as _;
use rustc_hash::FxHashMap;

use super::Library;
use crate::link::elf_file::{LE, Sym};
use crate::object::elf;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(in crate::link) struct SymbolId(u32);

/// From the widest to the narrowest. A symbol has the narrowest that any object gives it.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Visibility {
    #[default]
    Default,
    Protected,
    Hidden,
}

/// Of several definitions in objects, the first of the greatest strength counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Strength {
    Weak,
    Common { size: u64 },
    Strong,
}

/// An entry in the symbol table of the object or library with this number.
#[derive(Clone, Copy)]
pub(super) struct Definition {
    pub(super) file: usize,
    pub(super) entry: &'static Sym,
}

/// How much some files want a symbol that they do not define.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Demand {
    #[default]
    None,
    Weak,
    Strong,
}

#[derive(Default)]
pub(in crate::link) struct Symbol {
    pub(super) name: &'static [u8],
    pub(super) definition: Option<Definition>,
    /// The definition in the first of the needed libraries that has one.
    pub(super) import: Option<Definition>,
    /// How many of them have been searched for that.
    searched: usize,
    pub(super) from_objects: Demand,
    pub(super) from_libraries: Demand,
    /// Whether an option asks for it.
    pub(super) is_root: bool,
    /// Whether the linker defines it.
    pub(super) is_provided: bool,
    pub(super) visibility: Visibility,
    /// The greatest alignment of its common definitions.
    pub(super) common_align: u64,
    /// Whether a relocation of a loaded section refers to it.
    pub(super) is_used: bool,
    /// Whether a call of it goes through the procedure linkage table.
    pub(super) has_stub: bool,
    /// Whether it must be found at the start, as when code takes its address from a table.
    pub(super) has_slot: bool,
}

#[derive(Default)]
pub(in crate::link) struct Symbols {
    ids: FxHashMap<&'static [u8], SymbolId>,
    symbols: Vec<Symbol>,
}

/// A definition of `name@@VERSION` is also one of `name`.
pub(super) fn without_default_version(name: &[u8]) -> &[u8] {
    match memchr::memchr(b'@', name) {
        Some(split) if name[split..].starts_with(b"@@") => &name[..split],
        _ => name,
    }
}

impl Visibility {
    pub(super) fn of(entry: &Sym) -> Self {
        match entry.st_visibility() {
            elf::STV_DEFAULT => Self::Default,
            elf::STV_PROTECTED => Self::Protected,
            _ => Self::Hidden,
        }
    }
}

impl Strength {
    pub(super) fn of(entry: &Sym) -> Self {
        match entry.is_weak() {
            _ if entry.is_common(LE) => Self::Common { size: entry.st_size(LE) },
            true => Self::Weak,
            false => Self::Strong,
        }
    }
}

impl Demand {
    pub(super) fn of(entry: &Sym) -> Self {
        if entry.is_weak() { Self::Weak } else { Self::Strong }
    }
}

impl Symbol {
    /// Looks for [`Symbol::import`] in the libraries that have been added since the last time.
    pub(super) fn search(&mut self, libraries: &[Library]) {
        while self.import.is_none() && self.searched < libraries.len() {
            let entry = self.definition_in(&libraries[self.searched]);
            self.import = entry.map(|entry| Definition { file: self.searched, entry });
            self.searched += 1;
        }
    }

    pub(super) fn definition_in(&self, library: &Library) -> Option<&'static Sym> {
        match memchr::memchr(b'@', self.name) {
            Some(split) => library.file.versioned(&self.name[..split], &self.name[split + 1..]),
            None => library.file.definition(self.name),
        }
    }

    /// Only a reference of default visibility can be met by a shared library.
    pub(in crate::link) fn is_undefined(&self) -> bool {
        self.definition.is_none()
            && (self.import.is_none() || self.visibility != Visibility::Default)
    }

    /// Whether it has been a reason to search archives.
    pub(super) fn is_wanted(&self) -> bool {
        self.from_objects.max(self.from_libraries) == Demand::Strong
            || self.is_root
            || self.is_common()
    }

    pub(super) fn is_common(&self) -> bool {
        self.definition.is_some_and(|definition| definition.entry.is_common(LE))
    }

    /// Whether it is common, and GNU ld may take this definition in a shared library instead.
    pub(super) fn yields_to(&self, entry: &Sym) -> bool {
        let is_variable = entry.st_type() == elf::STT_OBJECT;
        self.is_common() && self.visibility == Visibility::Default && is_variable
    }

    /// Its name, if it is a common variable that nothing uses.
    pub(in crate::link) fn idle_common(&self) -> Option<&'static [u8]> {
        let entry = self.definition?.entry;
        (entry.is_common(LE) && entry.st_type() != elf::STT_TLS && !self.is_used)
            .then_some(self.name)
    }

    pub(in crate::link) fn is_weakly_needed(&self) -> bool {
        self.from_objects == Demand::Weak
    }

    /// Whether the dynamic loader may wait with finding it until it is called.
    pub(in crate::link) fn is_only_called(&self) -> bool {
        self.has_stub && !self.has_slot
    }
}

impl Symbols {
    pub(super) fn intern(&mut self, name: &'static [u8]) -> SymbolId {
        *self.ids.entry(name).or_insert_with(|| {
            self.symbols.push(Symbol { name, ..Symbol::default() });
            SymbolId(self.symbols.len() as u32 - 1)
        })
    }

    pub(super) fn id_of(&self, name: &[u8]) -> Option<SymbolId> {
        self.ids.get(name).copied()
    }

    pub(in crate::link) fn find(&self, name: &[u8]) -> Option<&Symbol> {
        Some(&self[self.id_of(name)?])
    }

    pub(in crate::link) fn iter(&self) -> impl Iterator<Item = &Symbol> {
        self.symbols.iter()
    }

    pub(super) fn iter_mut(&mut self) -> impl Iterator<Item = &mut Symbol> {
        self.symbols.iter_mut()
    }
}

impl Index<SymbolId> for Symbols {
    type Output = Symbol;

    fn index(&self, id: SymbolId) -> &Symbol {
        &self.symbols[id.0 as usize]
    }
}

impl IndexMut<SymbolId> for Symbols {
    fn index_mut(&mut self, id: SymbolId) -> &mut Symbol {
        &mut self.symbols[id.0 as usize]
    }
}
