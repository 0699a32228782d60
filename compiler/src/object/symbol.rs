//! Symbols: names for places in this object or another.

use super::{Name, SectionId};

/// A symbol of an [`Object`](super::Object).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct SymbolId(pub(super) u32);

impl SymbolId {
    /// The symbol's position among its object's symbols.
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

/// Which other objects see a symbol. An undefined or common one is global unless it is weak.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Binding {
    Local,
    Global,
    Weak,
}

/// Which other shared libraries see a global symbol. The values are ELF's `STV_` constants.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Visibility {
    #[default]
    Default = 0,
    Internal = 1,
    Hidden = 2,
    Protected = 3,
}

/// What a symbol names. One in a thread-local section is written as thread-local in any case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SymbolKind {
    Unknown,
    Function,
    Data,
    ThreadLocal,
    /// A function that returns the address of the real one when the program is loaded.
    IndirectFunction,
    File,
}

/// Where a symbol's value comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Definition {
    Undefined,
    InSection {
        section: SectionId,
        offset: u64,
    },
    Absolute(u64),
    /// Zeroed storage of the symbol's size, which the linker shares among objects.
    Common {
        align: u32,
    },
}

/// One symbol's properties.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Symbol {
    pub(super) name: Name,
    pub(crate) binding: Binding,
    pub(crate) visibility: Visibility,
    pub(crate) kind: SymbolKind,
    pub(crate) size: u64,
    pub(crate) definition: Definition,
    /// Whether the linker is to look for it even if nothing refers to it.
    pub(crate) is_required: bool,
}

impl Symbol {
    pub(super) fn new(name: Name) -> Self {
        Self {
            name,
            binding: Binding::Local,
            visibility: Visibility::Default,
            kind: SymbolKind::Unknown,
            size: 0,
            definition: Definition::Undefined,
            is_required: false,
        }
    }
}
