//! What a debugger is told about a function: its scopes, and the variables in them.
//!
//! Nothing of this is an instruction or an operand, so `-g` cannot change the code. Each line names its
//! scope, so the passes may move and copy code freely: a scope covers whatever its lines do in the end.

use rustc_hash::FxHashMap;

use super::{Conversion, Reg, SlotId, SymbolId};
use crate::source::Loc;

/// A function or variable of the source, as the front end numbers them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct SubjectId(pub(crate) u32);

/// The place that some code comes from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Site {
    pub(crate) loc: Loc,
    /// An index into [`Outline::scopes`].
    pub(crate) scope: u32,
    /// The code does not run when its statement does, so a debugger is not to stop there.
    pub(crate) is_displaced: bool,
}

impl Site {
    pub(crate) fn displaced(self) -> Self {
        Self { is_displaced: true, ..self }
    }
}

/// Something that holds from some instruction on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Note {
    Line(Site),
    /// A part of a variable gets a value, or one that no longer exists.
    Bind(Part, Option<Term<Holder>>),
    /// The same, but only if the branch that comes next is taken.
    BindIfTaken(Part, Option<Term<Holder>>),
}

/// Some bytes of a variable. If that has a slot, a binding says that the slot lacks their value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Part {
    /// An index into [`Outline::variables`].
    pub(crate) variable: u32,
    pub(crate) offset: u16,
    pub(crate) size: u16,
}

impl Part {
    pub(crate) fn end(self) -> u32 {
        u32::from(self.offset) + u32::from(self.size)
    }

    pub(crate) fn overlaps(self, other: Self) -> bool {
        self.variable == other.variable
            && u32::from(self.offset.max(other.offset)) < self.end().min(other.end())
    }

    pub(crate) fn covers(self, other: Self) -> bool {
        self.variable == other.variable && self.offset <= other.offset && other.end() <= self.end()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Holder {
    /// What the register holds now.
    Current(Reg),
    /// What its only instruction will write there.
    Awaited(Reg),
}

/// A value that a debugger can work out: a base, perhaps extended, plus a constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Term<V> {
    pub(crate) base: Base<V>,
    pub(crate) extension: Option<Conversion>,
    pub(crate) addend: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Base<V> {
    Value(V),
    Zero,
    /// An address, like the next.
    Slot(SlotId),
    Symbol(SymbolId),
    /// What the variable's own slot holds.
    Memory,
}

impl<V: Copy> Term<V> {
    pub(crate) fn of(value: V) -> Self {
        Self { base: Base::Value(value), extension: None, addend: 0 }
    }

    pub(crate) fn constant(bits: i64) -> Self {
        Self { base: Base::Zero, extension: None, addend: bits }
    }

    pub(crate) fn in_memory() -> Self {
        Self { base: Base::Memory, extension: None, addend: 0 }
    }

    pub(crate) fn value(&self) -> Option<V> {
        if let Base::Value(value) = self.base { Some(value) } else { None }
    }

    /// The same term of another value, if there is one.
    pub(crate) fn and_then<W>(self, other: impl FnOnce(V) -> Option<W>) -> Option<Term<W>> {
        let base = match self.base {
            Base::Value(value) => Base::Value(other(value)?),
            Base::Zero => Base::Zero,
            Base::Memory => Base::Memory,
            Base::Slot(slot) => Base::Slot(slot),
            Base::Symbol(symbol) => Base::Symbol(symbol),
        };
        Some(Term { base, extension: self.extension, addend: self.addend })
    }

    /// How many of the base's low bytes decide `part`.
    pub(crate) fn bytes_for(&self, part: Part) -> u32 {
        let bits = self.extension.and_then(Conversion::extended_bits);
        bits.map_or(part.size.into(), |bits| bits / 8)
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Outline {
    /// The function's own comes first, and each comes after the one that encloses it.
    pub(crate) scopes: Vec<Scope>,
    pub(crate) variables: Vec<Variable>,
    /// In unoptimised code, the closing brace, where a debugger stops on every way out.
    pub(crate) exit: Option<Site>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Scope {
    /// Where it is entered from: for an inlined function, the call.
    pub(crate) from: Site,
    /// The function whose outermost scope this is.
    pub(crate) function: Option<SubjectId>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Variable {
    pub(crate) subject: SubjectId,
    pub(crate) scope: u32,
    pub(crate) storage: VariableStorage,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum VariableStorage {
    /// It is static, or nowhere.
    Elsewhere,
    Slot(SlotId),
    /// The slot holds its address.
    BehindSlot(SlotId),
    /// It is whatever is bound to its [`Part`]s.
    Parts,
    /// Its address is.
    BehindPart,
    /// It always has these bits.
    Constant(i64),
}

impl Outline {
    /// Takes in the outline of a function that is inlined at `call`, given the `copy` of each of its
    /// slots. Its scopes and variables come after those that are there.
    pub(crate) fn inline(
        &mut self,
        callee: &Self,
        call: Site,
        copy: impl Fn(SlotId) -> Option<SlotId>,
    ) {
        let first = self.scopes.len() as u32;
        self.scopes.extend(callee.scopes.iter().enumerate().map(|(index, scope)| {
            let from = if index == 0 {
                call
            } else {
                Site { scope: first + scope.from.scope, ..scope.from }
            };
            Scope { from, ..*scope }
        }));
        self.variables.extend(callee.variables.iter().map(|variable| {
            Variable {
                scope: first + variable.scope,
                storage: match variable.storage {
                    VariableStorage::Slot(slot) => copy(slot).map(VariableStorage::Slot),
                    VariableStorage::BehindSlot(slot) => {
                        copy(slot).map(VariableStorage::BehindSlot)
                    }
                    other => Some(other),
                }
                .unwrap_or(VariableStorage::Elsewhere),
                ..*variable
            }
        }));
    }

    /// Notes that the slots for which `moves` holds become values. Returns the variable of each such slot.
    pub(crate) fn vacate(&mut self, moves: impl Fn(SlotId) -> bool) -> FxHashMap<SlotId, u32> {
        let mut vacated = FxHashMap::default();
        for (index, variable) in (0..).zip(&mut self.variables) {
            let (slot, storage) = match variable.storage {
                VariableStorage::Slot(slot) if moves(slot) => (slot, VariableStorage::Parts),
                VariableStorage::BehindSlot(slot) if moves(slot) => {
                    (slot, VariableStorage::BehindPart)
                }
                _ => continue,
            };
            variable.storage = storage;
            vacated.insert(slot, index);
        }
        vacated
    }
}
