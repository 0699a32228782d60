//! A translation unit: symbols, and the functions and data that define them.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use super::{Function, Library, SymbolId};
use crate::source::Loc;

/// What the linker is told about a symbol. It may change until the unit is finished.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Symbol {
    pub(crate) binding: Binding,
    pub(crate) visibility: Visibility,
    /// Matters for a symbol that stays undefined.
    pub(crate) is_thread_local: bool,
    pub(crate) retention: Retention,
    /// The size of an object, if its declaration settles that.
    pub(crate) size: Option<u64>,
    /// For a literal that ends a line and may be given to `printf`, one that `puts` prints the same for.
    pub(crate) without_newline: Option<SymbolId>,
    /// It is one of [`Library::SUBSTITUTES`], and optimised code may call it unasked. One that no
    /// symbol stands for must not be called so.
    pub(crate) substitute: Option<Library>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Binding {
    Local,
    #[default]
    Global,
    Weak,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Visibility {
    #[default]
    Default,
    Protected,
    Hidden,
    Internal,
}

/// When a symbol's definition goes into the object.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Retention {
    #[default]
    Always,
    /// Only if something that is kept refers to it.
    IfReferenced,
    /// Never: the body serves for inlining, and the symbol is defined elsewhere.
    Never,
}

/// A definition, or something else that goes into the object.
#[derive(Debug)]
pub(crate) enum Item {
    Function {
        symbol: SymbolId,
        placement: Placement,
        body: Box<Function>,
    },
    Data {
        symbol: SymbolId,
        placement: Placement,
        data: Data,
    },
    /// A tentative definition that the linker merges with others (`-fcommon`).
    Common {
        symbol: SymbolId,
        size: u64,
        align: u32,
    },
    /// Another name for `target`, which the unit defines.
    Alias {
        symbol: SymbolId,
        target: SymbolId,
    },
    /// A function that the dynamic linker chooses by calling `resolver`.
    Indirect {
        symbol: SymbolId,
        resolver: SymbolId,
    },
    /// Runs `function` before `main`.
    Constructor {
        function: SymbolId,
        priority: Option<u16>,
    },
    /// Runs `function` at exit.
    Destructor {
        function: SymbolId,
        priority: Option<u16>,
    },
    /// A file-scope `asm`.
    Assembly {
        text: Box<[u8]>,
        loc: Loc,
        /// If it keeps its place among the definitions, the [`Placement::position`] of the object before it.
        position: Option<u32>,
    },
}

/// Where a definition goes.
#[derive(Clone, Debug, Default)]
pub(crate) struct Placement {
    /// The section that the source asks for.
    pub(crate) section: Option<Box<[u8]>>,
    /// The least alignment; 0 leaves a function's to the target.
    pub(crate) align: u32,
    /// The objects of a section lie in this order, which is that of the source; 0 for literals.
    pub(crate) position: u32,
}

/// The contents of a static object: zeros, overlaid with `chunks` and then `references`.
#[derive(Clone, Debug, Default)]
pub(crate) struct Data {
    pub(crate) kind: DataKind,
    pub(crate) size: u64,
    /// Bytes in the target's order, each run with its offset. Like the references, they ascend.
    pub(crate) chunks: Vec<(u64, Vec<u8>)>,
    pub(crate) references: Vec<Reference>,
    /// Neither the program nor the linker can change it.
    pub(crate) is_settled: bool,
}

impl Data {
    /// The first reference that ends after `offset`.
    pub(crate) fn next_reference(&self, offset: u64) -> Option<&Reference> {
        let is_before = |it: &Reference| it.offset + u64::from(it.size) <= offset;
        self.references.get(self.references.partition_point(is_before))
    }

    pub(crate) fn reference_at(&self, offset: i64) -> Option<&Reference> {
        self.next_reference(offset as u64).filter(|it| it.offset as i64 == offset)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum DataKind {
    #[default]
    Writable,
    ReadOnly,
    /// A narrow string literal, which the linker may merge with equal ones.
    String,
    ThreadLocal,
}

/// An address within static data: `symbol + addend`, less `minus` if there is one.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reference {
    pub(crate) offset: u64,
    /// The bytes that it fills: a word, unless it is a difference.
    pub(crate) size: u8,
    pub(crate) symbol: SymbolId,
    pub(crate) addend: i64,
    /// A label of the function that `symbol` is a label of too.
    pub(crate) minus: Option<SymbolId>,
}

/// The names of consecutive symbols. An anonymous symbol's is empty.
#[derive(Clone, Debug, Default)]
pub(crate) struct SymbolNames {
    text: Vec<u8>,
    ends: Vec<u32>,
}

impl SymbolNames {
    pub(crate) fn len(&self) -> usize {
        self.ends.len()
    }

    pub(crate) fn get(&self, symbol: SymbolId) -> &[u8] {
        let start = symbol.index().checked_sub(1).map_or(0, |previous| self.ends[previous]);
        &self.text[start as usize..self.ends[symbol.index()] as usize]
    }

    fn push(&mut self, name: &[u8]) -> SymbolId {
        self.text.extend_from_slice(name);
        self.ends.push(self.text.len() as u32);
        SymbolId(self.ends.len() as u32 - 1)
    }

    /// Appends the names of `other` from the one with index `first` on.
    pub(crate) fn extend_from(&mut self, other: &Self, first: usize) {
        for index in first..other.len() {
            self.push(other.get(SymbolId(index as u32)));
        }
    }
}

/// A run of items, with the names of the symbols made since the batch before.
#[derive(Debug, Default)]
pub(crate) struct Batch {
    pub(crate) names: SymbolNames,
    pub(crate) items: Vec<Item>,
}

/// The front end's view of the unit that it is building.
pub(crate) struct Unit<'a> {
    names: SymbolNames,
    by_name: HashTable<SymbolId>,
    symbols: Vec<Symbol>,
    /// The number of names that earlier batches carried.
    names_sent: usize,
    pending: Vec<Item>,
    pending_insts: usize,
    batch_insts: usize,
    consume: &'a mut dyn FnMut(Batch),
}

impl<'a> Unit<'a> {
    /// Enough instructions to be worth waking another thread for.
    const FIRST_BATCH_INSTS: usize = 2000;
    /// Batches grow to this: a large unit loses more by waking the thread than by waiting for it.
    const MAX_BATCH_INSTS: usize = 10_000;

    /// A unit that gives each full batch to `consume`.
    pub(crate) fn new(consume: &'a mut dyn FnMut(Batch)) -> Self {
        Self {
            names: SymbolNames::default(),
            by_name: HashTable::new(),
            symbols: Vec::new(),
            names_sent: 0,
            pending: Vec::new(),
            pending_insts: 0,
            batch_insts: Self::FIRST_BATCH_INSTS,
            consume,
        }
    }

    /// The symbol with this name in the object file; a new one is global and undefined.
    pub(crate) fn named_symbol(&mut self, name: &[u8]) -> SymbolId {
        let names = &mut self.names;
        let entry = self.by_name.entry(
            FxBuildHasher.hash_one(name),
            |&symbol| names.get(symbol) == name,
            |&symbol| FxBuildHasher.hash_one(names.get(symbol)),
        );
        let entry = entry.or_insert_with(|| {
            self.symbols.push(Symbol::default());
            names.push(name)
        });
        *entry.get()
    }

    /// A local symbol without a name, which is kept if it is referenced.
    pub(crate) fn anonymous_symbol(&mut self) -> SymbolId {
        self.symbols.push(Symbol {
            binding: Binding::Local,
            retention: Retention::IfReferenced,
            ..Symbol::default()
        });
        self.names.push(b"")
    }

    pub(crate) fn symbol_ids(&self) -> impl Iterator<Item = SymbolId> + use<> {
        (0..self.symbols.len() as u32).map(SymbolId)
    }

    pub(crate) fn name(&self, symbol: SymbolId) -> &[u8] {
        self.names.get(symbol)
    }

    pub(crate) fn symbol_mut(&mut self, symbol: SymbolId) -> &mut Symbol {
        &mut self.symbols[symbol.index()]
    }

    /// Adds an item. Of two definitions of one symbol, the later counts.
    pub(crate) fn add(&mut self, item: Item) {
        if let Item::Function { body, .. } = &item {
            self.pending_insts += body.insts.len();
        }
        self.pending.push(item);
        if self.pending_insts >= self.batch_insts {
            self.batch_insts = Self::MAX_BATCH_INSTS.min(self.batch_insts * 9 / 8);
            let batch = self.take_batch();
            (self.consume)(batch);
        }
    }

    fn take_batch(&mut self) -> Batch {
        let mut names = SymbolNames::default();
        names.extend_from(&self.names, self.names_sent);
        self.names_sent = self.names.len();
        self.pending_insts = 0;
        Batch { names, items: std::mem::take(&mut self.pending) }
    }

    /// The last batch, and the final state of every symbol.
    pub(crate) fn finish(mut self) -> (Batch, Vec<Symbol>) {
        (self.take_batch(), self.symbols)
    }
}
