//! Functions and objects with static or thread storage: what their declarations have said so far.
//!
//! Most are prototypes from a header that nothing uses, so a [`Symbol`] is small, what few of them
//! have lies apart in [`Details`], and the object file's symbol is made on first use.

use std::hash::BuildHasher;
use std::ops::{Index, IndexMut};

use bitflags::bitflags;
use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use super::builtins::Conduct;
use super::types::Type;
use crate::ir;
use crate::source::{Loc, Name, Names};
use crate::target::Features;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct SymbolId(u32);

/// C11 6.2.2.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Linkage {
    /// A block's static object, or a static compound literal.
    None,
    Internal,
    External,
}

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct SymbolFlags: u32 {
        /// It has a body, an initializer or an `alias` attribute.
        const DEFINED = 1;
        const TENTATIVE = 1 << 1;
        /// An expression names it.
        const USED = 1 << 2;
        const THREAD_LOCAL = 1 << 3;
        /// Some declaration says `inline`.
        const INLINE = 1 << 4;
        /// Some declaration at file scope lacks `inline`.
        const DECLARED_PLAIN = 1 << 5;
        const DECLARED_EXTERN_INLINE = 1 << 6;
        /// Some declaration says `inline` without `extern`.
        const DECLARED_BARE_INLINE = 1 << 7;
        /// Its body, if it has one here, serves only for inlining.
        const INLINE_ONLY = 1 << 8;
        /// The tokens of its body wait for a first use.
        const DEFERRED = 1 << 9;
        /// A call declared it.
        const IMPLICIT = 1 << 10;
        const CONSTEXPR = 1 << 11;

        const ALWAYS_INLINE = 1 << 12;
        const NOINLINE = 1 << 13;
        const GNU_INLINE = 1 << 14;
        const NORETURN = 1 << 15;
        const RETURNS_TWICE = 1 << 16;
        const WEAK = 1 << 17;
        /// The `used` attribute.
        const KEEP = 1 << 18;
        const MAYBE_UNUSED = 1 << 19;
        const DEPRECATED = 1 << 20;
        const WARN_UNUSED_RESULT = 1 << 21;
        const COMMON = 1 << 22;
        const NO_COMMON = 1 << 23;
        const NO_STACK_PROTECTOR = 1 << 24;
        /// The `weakref` attribute: [`Details::link_name`] is the symbol that it weakly refers to.
        const WEAK_REFERENCE = 1 << 25;
        /// It declares a function that is built in, such as `alloca`.
        const INTRINSIC = 1 << 26;
        /// The `unavailable` attribute.
        const UNAVAILABLE = 1 << 27;
        /// It is an intrinsic that the instruction tables name.
        const INSTRUCTION = 1 << 28;
        /// An inline function that may compile only where it is inlined.
        const NEEDS_CALLER = 1 << 29;
        /// A `tls_model` attribute asks for access without a call.
        const STATIC_TLS = 1 << 30;
        /// The `force_align_arg_pointer` attribute.
        const REALIGNS_STACK = 1 << 31;
    }
}

bitflags! {
    /// The flags that few symbols have.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct Marks: u16 {
        const NO_PLT = 1;
        const STACK_PROTECT = 1 << 1;
        const EXTERNALLY_VISIBLE = 1 << 2;
        /// A block's static object that stays in the object though nothing uses it.
        const LASTING = 1 << 3;
        /// Its address comes from the global offset table, so that the linker makes no copy of it.
        const NO_DIRECT_ACCESS = 1 << 4;
        /// A block's static object that becomes `LASTING` if its function gets code.
        const LASTS_WITH_FUNCTION = 1 << 5;
        /// The attribute `flatten`.
        const FLATTENS = 1 << 6;
        /// The attribute `noipa`: callers learn nothing from its body.
        const OPAQUE = 1 << 7;
        /// It stands for a function of the C library that was called by its `__builtin_` name.
        const SPELLED_BUILTIN = 1 << 8;
        /// The unit defines it, so it is not the C library's, whatever its name.
        const OWN = 1 << 9;
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Symbol {
    /// [`Name::EMPTY`] for a compound literal.
    pub(crate) name: Name,
    /// The composite of all declarations so far.
    pub(crate) ty: Type,
    /// Its definition, or else its first declaration.
    pub(crate) loc: Loc,
    pub(crate) flags: SymbolFlags,
    pub(crate) linkage: Linkage,
    /// What an attribute or pragma asks for.
    pub(crate) visibility: Option<ir::Visibility>,
    pub(crate) nonnull: Nonnull,
    /// What its attributes promise.
    pub(crate) promises: ir::Promises,
    /// One more than the index of its [`Details`], or 0.
    details: u32,
}

impl Symbol {
    pub(crate) fn new(name: Name, ty: Type, loc: Loc, linkage: Linkage) -> Self {
        let (flags, nonnull) = (SymbolFlags::empty(), Nonnull::default());
        let promises = ir::Promises::empty();
        Self { name, ty, loc, flags, linkage, visibility: None, nonnull, promises, details: 0 }
    }

    pub(crate) fn is(&self, flags: SymbolFlags) -> bool {
        self.flags.intersects(flags)
    }
}

/// The arguments that `nonnull` attributes name: a bit for each of the first 15, and bit 0 for all.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Nonnull(pub(crate) u16);

impl Nonnull {
    pub(crate) fn is_any(self) -> bool {
        self.0 != 0
    }

    /// `position` counts from 1.
    pub(crate) fn covers(self, position: usize) -> bool {
        self.0 & 1 != 0 || (position < 16 && self.0 >> position & 1 != 0)
    }
}

/// Which arguments of a function are a `printf` or `scanf` format and its values, counted from 1.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Format {
    pub(crate) style: FormatStyle,
    pub(crate) string: u16,
    /// 0 if the values come as a `va_list`.
    pub(crate) first_value: u16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FormatStyle {
    Printf,
    Scanf,
    /// The function returns a format like the one that it is given, as `gettext` does.
    Translation,
}

/// What only some symbols have. Strings are interned as names.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Details {
    /// Its name in the object file, from an `asm` label.
    pub(crate) link_name: Option<Name>,
    pub(crate) section: Option<Name>,
    /// The alignment that `aligned` or `_Alignas` asks for, or 0.
    pub(crate) align: u32,
    pub(crate) format: Option<Format>,
    /// What a `target` attribute or pragma has made of the processor's features.
    pub(crate) features: Option<Features>,
    pub(crate) marks: Marks,
    /// The arguments, counted from 1, whose product is the size of the block that it returns; or 0.
    pub(crate) size_arguments: [u16; 2],
    /// From `access`: parameters that are pointers, each with the one that counts its elements; or 0.
    pub(crate) accesses: [[u8; 2]; 4],
    /// Its number, from 1, among the objects in the order of their first definitions, tentative or not.
    pub(crate) position: u32,
    /// The text of an `error` attribute, for a call that remains in the code.
    pub(crate) call_error: Option<Name>,
    /// The same for a `warning` attribute.
    pub(crate) call_warning: Option<Name>,
    /// The `ifunc` attribute.
    pub(crate) is_indirect: bool,
    /// How many arguments follow the null pointer that a `sentinel` attribute asks for.
    pub(crate) sentinel: Option<u16>,
    /// The prototype that a definition without one amounts to.
    pub(crate) old_style: Option<Type>,
    /// For a function of the C library that optimised code uses: what it does, and which it is.
    pub(crate) conduct: Option<Conduct>,
    pub(crate) library: Option<ir::Library>,
    /// Its symbol in the object file, once something needs one.
    pub(crate) object: Option<ir::SymbolId>,
}

impl Details {
    /// Every field that holds a name.
    pub(super) fn texts_mut(&mut self) -> [&mut Option<Name>; 4] {
        [&mut self.link_name, &mut self.section, &mut self.call_error, &mut self.call_warning]
    }
}

/// A string literal that is in the unit.
struct Literal {
    start: usize,
    len: usize,
    align: u32,
    symbol: ir::SymbolId,
}

/// Every symbol of the translation unit.
#[derive(Default)]
pub(crate) struct Symbols {
    symbols: Vec<Symbol>,
    details: Vec<Details>,
    literals: HashTable<Literal>,
    literal_bytes: Vec<u8>,
    unlinked_count: u32,
    /// The global register variables, each by the symbol that stands in for it.
    pub(super) registers: Vec<(ir::SymbolId, ir::PhysReg)>,
    /// The symbols that have entered the object file, for whoever waits to give them code.
    pub(super) newly_referenced: Vec<SymbolId>,
    /// The calls of functions with an `error` or `warning` attribute.
    pub(super) watched_calls: Vec<(SymbolId, Loc)>,
}

impl Symbols {
    pub(crate) fn add(&mut self, symbol: Symbol) -> SymbolId {
        self.symbols.push(symbol);
        SymbolId(self.symbols.len() as u32 - 1)
    }

    pub(super) fn reserved_registers(&self) -> ir::RegSet {
        self.registers.iter().fold(ir::RegSet::EMPTY, |set, it| set.with(it.1))
    }

    pub(crate) fn ids(&self) -> impl Iterator<Item = SymbolId> + use<> {
        (0..self.symbols.len() as u32).map(SymbolId)
    }

    pub(crate) fn details(&self, id: SymbolId) -> Details {
        self.details.get((self[id].details as usize).wrapping_sub(1)).copied().unwrap_or_default()
    }

    pub(crate) fn details_mut(&mut self, id: SymbolId) -> &mut Details {
        if self[id].details == 0 {
            self.details.push(Details::default());
            self[id].details = self.details.len() as u32;
        }
        let index = self[id].details as usize - 1;
        &mut self.details[index]
    }

    /// Whether something has defined `id` in the unit or referred to it there.
    pub(crate) fn has_object_symbol(&self, id: SymbolId) -> bool {
        self[id].details != 0 && self.details(id).object.is_some()
    }

    /// The object file's symbol for `id`. Its binding and visibility are settled when the unit ends.
    pub(crate) fn object_symbol(
        &mut self,
        id: SymbolId,
        names: &Names,
        unit: &mut ir::Unit,
    ) -> ir::SymbolId {
        let details = self.details(id);
        if let Some(symbol) = details.object {
            return symbol;
        }
        let Symbol { name, linkage, .. } = self[id];
        let symbol = match (details.link_name, linkage) {
            (Some(link_name), _) => unit.named_symbol(names.text(link_name).as_bytes()),
            (None, Linkage::None) if name == Name::EMPTY => unit.anonymous_symbol(),
            (None, Linkage::None) => {
                self.unlinked_count += 1;
                unit.named_symbol(
                    format!("{}.{}", names.text(name), self.unlinked_count - 1).as_bytes(),
                )
            }
            (None, _) => unit.named_symbol(names.text(name).as_bytes()),
        };
        self.details_mut(id).object = Some(symbol);
        self.newly_referenced.push(id);
        symbol
    }

    /// The symbol of a string literal whose characters have `align` bytes. Equal literals share one.
    pub(crate) fn string_symbol(
        &mut self,
        bytes: &[u8],
        align: u32,
        unit: &mut ir::Unit,
    ) -> ir::SymbolId {
        let stored = &mut self.literal_bytes;
        let entry = self.literals.entry(
            FxBuildHasher.hash_one(bytes),
            |literal| literal.align == align && stored[literal.start..][..literal.len] == *bytes,
            |literal| FxBuildHasher.hash_one(&stored[literal.start..][..literal.len]),
        );
        let literal = entry.or_insert_with(|| {
            let start = stored.len();
            stored.extend_from_slice(bytes);
            Literal { start, len: bytes.len(), align, symbol: define_string(bytes, align, unit) }
        });
        literal.get().symbol
    }

    /// Gives each literal that is a line without conversions its [`ir::Symbol::without_newline`].
    pub(super) fn add_literals_without_newlines(&mut self, unit: &mut ir::Unit) {
        let line = |literal: &Literal| {
            let text = self.literal_bytes[literal.start..][..literal.len].strip_suffix(b"\n\0")?;
            let is_plain = literal.align == 1 && memchr::memchr2(0, b'%', text).is_none();
            is_plain.then(|| (literal.symbol, [text, b"\0"].concat()))
        };
        let mut lines = Vec::from_iter(self.literals.iter().filter_map(line));
        lines.sort_unstable();
        for (literal, text) in lines {
            unit.symbol_mut(literal).without_newline = Some(self.string_symbol(&text, 1, unit));
        }
    }
}

fn define_string(bytes: &[u8], align: u32, unit: &mut ir::Unit) -> ir::SymbolId {
    let is_mergeable =
        align == 1 && memchr::memchr(0, bytes).is_some_and(|end| end + 1 == bytes.len());
    let data = ir::Data {
        kind: if is_mergeable { ir::DataKind::String } else { ir::DataKind::ReadOnly },
        size: bytes.len() as u64,
        chunks: vec![(0, bytes.to_vec())],
        references: Vec::new(),
        is_settled: true,
    };
    let symbol = unit.anonymous_symbol();
    unit.symbol_mut(symbol).size = Some(data.size);
    unit.add(ir::Item::Data {
        symbol,
        placement: ir::Placement { align, ..Default::default() },
        data,
    });
    symbol
}

impl Index<SymbolId> for Symbols {
    type Output = Symbol;

    #[inline]
    fn index(&self, id: SymbolId) -> &Symbol {
        &self.symbols[id.0 as usize]
    }
}

impl IndexMut<SymbolId> for Symbols {
    #[inline]
    fn index_mut(&mut self, id: SymbolId) -> &mut Symbol {
        &mut self.symbols[id.0 as usize]
    }
}
