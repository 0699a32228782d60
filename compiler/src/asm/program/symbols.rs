//! The symbols that expressions refer to.
//!
//! Most are `.L` labels that never reach the object, so the object gets a symbol only when one is
//! given an attribute, is relocated against, or turns out to be defined under a lasting name.

use std::hash::BuildHasher;
use std::ops::Range;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use super::{Expr, Mark, Program};
use crate::asm::fault::{Parsed, quoted};
use crate::object::{self, Binding, Definition, Identity, STANDING_SECTIONS, SymbolKind};
use crate::source::Loc;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::asm) struct Symbol(u32);

#[derive(Clone, Copy)]
pub(super) enum Meaning {
    /// Nothing yet, or whatever the object says.
    Outside,
    Label(Mark),
    Equated(Expr, Loc),
}

pub(super) struct Entry {
    name: Range<u32>,
    pub(super) meaning: Meaning,
    pub(super) listed: Option<object::SymbolId>,
    /// Whether an expression names it.
    pub(super) is_used: bool,
    /// Whether it is only a way to spell another symbol, by `.weakref`.
    pub(super) is_weak_reference: bool,
}

#[derive(Default)]
pub(super) struct Symbols {
    entries: Vec<Entry>,
    names: Vec<u8>,
    by_name: HashTable<Symbol>,
    pub(super) sizes: Vec<(Symbol, Expr, Loc)>,
    /// Symbols, each with a name that has a version.
    pub(super) versions: Vec<(Symbol, Box<[u8]>)>,
    /// The targets of `.weakref`.
    pub(super) weak_targets: Vec<Symbol>,
}

impl std::ops::Index<Symbol> for Symbols {
    type Output = Entry;

    #[inline]
    fn index(&self, symbol: Symbol) -> &Entry {
        &self.entries[symbol.0 as usize]
    }
}

impl std::ops::IndexMut<Symbol> for Symbols {
    #[inline]
    fn index_mut(&mut self, symbol: Symbol) -> &mut Entry {
        &mut self.entries[symbol.0 as usize]
    }
}

impl Symbols {
    pub(super) fn all(&self) -> impl Iterator<Item = Symbol> + use<> {
        (0..self.entries.len() as u32).map(Symbol)
    }

    #[inline]
    pub(super) fn name(&self, symbol: Symbol) -> &[u8] {
        let Range { start, end } = self[symbol].name;
        &self.names[start as usize..end as usize]
    }

    #[inline]
    fn find(&self, name: &[u8]) -> Option<Symbol> {
        self.by_name.find(FxBuildHasher.hash_one(name), |&it| self.name(it) == name).copied()
    }

    fn add(&mut self, name: &[u8]) -> Symbol {
        let start = self.names.len() as u32;
        self.names.extend_from_slice(name);
        let name = start..self.names.len() as u32;
        self.entries.push(Entry {
            name,
            meaning: Meaning::Outside,
            listed: None,
            is_used: false,
            is_weak_reference: false,
        });
        Symbol(self.entries.len() as u32 - 1)
    }

    /// Gives `name` to a new symbol. Expressions that were read earlier keep the old one.
    fn renew(&mut self, name: &[u8]) -> Symbol {
        let symbol = self.add(name);
        let Self { entries, names, by_name, .. } = self;
        let name_of = |it: &Symbol| {
            let Range { start, end } = entries[it.0 as usize].name;
            &names[start as usize..end as usize]
        };
        let hash = |it: &Symbol| FxBuildHasher.hash_one(name_of(it));
        by_name.entry(hash(&symbol), |it| name_of(it) == name, hash).insert(symbol);
        symbol
    }
}

/// Whether a symbol of this name is left out of the object.
pub(super) fn is_temporary(name: &[u8]) -> bool {
    matches!(name, [] | [b'.', b'L', ..])
}

impl Program {
    #[inline]
    pub(in crate::asm) fn symbol(&mut self, name: &[u8]) -> Symbol {
        self.symbols.find(name).unwrap_or_else(|| self.new_symbol(name))
    }

    /// A symbol that takes `name` over from any earlier one.
    pub(in crate::asm) fn new_symbol(&mut self, name: &[u8]) -> Symbol {
        let symbol = self.symbols.renew(name);
        if !is_temporary(name) {
            self.symbols[symbol].listed = self.object.find_symbol(name);
        }
        symbol
    }

    pub(in crate::asm) fn symbol_count(&self) -> usize {
        self.symbols.entries.len()
    }

    /// Frees the names of the symbols from number `first` on, apart from those with a value.
    pub(in crate::asm) fn forget_labels(&mut self, first: usize) {
        for symbol in (first..self.symbol_count()).map(|it| Symbol(it as u32)) {
            let hash = FxBuildHasher.hash_one(self.symbols.name(symbol));
            if !matches!(self.symbols[symbol].meaning, Meaning::Equated(..))
                && let Ok(entry) = self.symbols.by_name.find_entry(hash, |&it| it == symbol)
            {
                entry.remove();
            }
        }
    }

    /// A symbol that no name leads to.
    pub(in crate::asm) fn anonymous_symbol(&mut self) -> Symbol {
        self.symbols.add(b"")
    }

    /// Makes `name` stand for a symbol of the object from here on.
    pub(in crate::asm) fn bind(&mut self, name: &[u8], listed: object::SymbolId) {
        let symbol = self.new_symbol(name);
        self.symbols[symbol].listed = Some(listed);
    }

    /// A section's name stands for its start, unless a symbol has that name.
    pub(super) fn bind_section_names(&mut self) {
        for (name, kind) in STANDING_SECTIONS {
            if self.symbols.find(name).is_some() {
                self.object.section(name, kind);
            }
        }
        for section in self.object.section_ids() {
            if let Some(symbol) = self.symbols.find(self.object.section_name(section))
                && let entry @ Entry { meaning: Meaning::Outside, listed: None, .. } =
                    &mut self.symbols[symbol]
            {
                entry.listed = Some(self.object[section].start());
            }
        }
    }

    pub(in crate::asm) fn is_defined(&self, name: &[u8]) -> bool {
        let is_defined = |entry: &Entry| {
            !matches!(entry.meaning, Meaning::Outside)
                || entry.listed.is_some_and(|it| {
                    matches!(self.object[it].definition, Definition::Common { .. })
                })
        };
        self.symbols.find(name).is_some_and(|it| is_defined(&self.symbols[it]))
            || self.object.find_section(name, Identity::default()).is_some()
            || STANDING_SECTIONS.iter().any(|it| it.0 == name)
    }

    /// The object's record of `symbol`, which holds its attributes.
    pub(in crate::asm) fn attributes(&mut self, symbol: Symbol) -> &mut object::Symbol {
        let listed = self.listed(symbol);
        &mut self.object[listed]
    }

    /// Like [`Self::attributes`]. The object then lists the symbol, even if nothing refers to it.
    pub(in crate::asm) fn declare(&mut self, symbol: Symbol) -> &mut object::Symbol {
        let is_lasting = !is_temporary(self.symbols.name(symbol));
        let record = self.attributes(symbol);
        record.is_required |= is_lasting;
        record
    }

    pub(in crate::asm) fn listed(&mut self, symbol: Symbol) -> object::SymbolId {
        if let Some(listed) = self.symbols[symbol].listed {
            return listed;
        }
        let listed = match self.symbols.name(symbol) {
            b"" => self.object.anonymous_symbol(),
            name => self.object.symbol(name),
        };
        *self.symbols[symbol].listed.insert(listed)
    }

    /// Whether the linker may put another definition in the place of this one.
    #[inline]
    pub(super) fn is_replaceable(&self, symbol: Symbol) -> bool {
        self.symbols[symbol].listed.map(|listed| &self.object[listed]).is_some_and(|listed| {
            listed.binding != Binding::Local || listed.kind == SymbolKind::IndirectFunction
        })
    }

    pub(super) fn is_indirect(&self, symbol: Symbol) -> bool {
        self.symbols[symbol]
            .listed
            .is_some_and(|it| self.object[it].kind == SymbolKind::IndirectFunction)
    }

    pub(in crate::asm) fn require_undefined(&self, symbol: Symbol) -> Parsed<()> {
        let entry = &self.symbols[symbol];
        let is_undefined = matches!(entry.meaning, Meaning::Outside)
            && entry.listed.is_none_or(|it| self.object[it].definition == Definition::Undefined);
        if is_undefined {
            return Ok(());
        }
        Err(format!("{} is already defined", quoted(self.symbols.name(symbol))).into())
    }

    /// Makes `symbol` a label for the current position.
    pub(in crate::asm) fn define(&mut self, symbol: Symbol) -> Parsed<()> {
        self.require_undefined(symbol)?;
        self.symbols[symbol].meaning = Meaning::Label(self.here());
        Ok(())
    }

    /// An expression for a place.
    pub(in crate::asm) fn label_at(&mut self, mark: Mark) -> Expr {
        let symbol = self.anonymous_symbol();
        self.symbols[symbol].meaning = Meaning::Label(mark);
        symbol.into()
    }

    /// An expression for an address that is to be left to the linker, though it is a number.
    pub(in crate::asm) fn absolute(&mut self, address: i64) -> Expr {
        let zero = self.anonymous_symbol();
        self.attributes(zero).definition = Definition::Absolute(0);
        Expr::from(zero).plus(address)
    }

    /// Gives `name` a value, which a later call may replace.
    pub(in crate::asm) fn equate(&mut self, name: &[u8], value: Expr) -> Parsed<()> {
        let mut symbol = self.symbol(name);
        match self.symbols[symbol] {
            Entry { meaning: Meaning::Equated(..), is_used: false, .. } => {}
            Entry { meaning: Meaning::Equated(..), .. } => symbol = self.new_symbol(name),
            _ => self.require_undefined(symbol)?,
        }
        self.symbols[symbol].meaning = Meaning::Equated(value, self.loc);
        Ok(())
    }

    /// The expression for a mention of `symbol`.
    #[inline]
    pub(in crate::asm) fn refer_to(&mut self, symbol: Symbol) -> Expr {
        let entry = &mut self.symbols[symbol];
        entry.is_used = true;
        match entry.meaning {
            Meaning::Equated(value, _) if let Some(number) = value.constant() => {
                Expr::unsigned(number.cast_unsigned())
            }
            _ => symbol.into(),
        }
    }

    pub(in crate::asm) fn set_size(&mut self, symbol: Symbol, size: Expr) {
        self.declare(symbol);
        self.symbols.sizes.push((symbol, size, self.loc));
    }

    /// Gives `symbol` a second name, of the form `name@version`.
    pub(in crate::asm) fn add_version(&mut self, symbol: Symbol, name: &[u8]) {
        self.symbols.versions.push((symbol, name.into()));
    }

    /// Makes `name` stand for `target`, which is weak unless it is also used by its own name.
    pub(in crate::asm) fn refer_weakly(&mut self, name: &[u8], target: Symbol) -> Parsed<()> {
        self.symbols.weak_targets.push(target);
        self.equate(name, target.into())?;
        let symbol = self.symbol(name);
        self.symbols[symbol].is_weak_reference = true;
        Ok(())
    }
}
