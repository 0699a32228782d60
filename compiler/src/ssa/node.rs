//! Values and the operations that compute them.

use crate::ir::{Access, AsmId, AtomicOp, BinaryOp, CallId, Cond, Conversion, MachineOp, Ordering};
use crate::ir::{Extent, Reach, SlotId, Special, Stored, SymbolId, Type, UnaryOp};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Value(pub(crate) u32);

impl Value {
    /// The `I32` zero, which every body has.
    pub(crate) const ZERO: Self = Self(0);
    pub(crate) const NONE: Self = Self(u32::MAX);

    #[inline]
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

/// What a value is. Its arguments have exactly the types that it reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Op {
    Constant,
    /// What a variable holds before it is set: zero, unless a phi is better off with something else.
    Undefined,
    Slot(SlotId),
    Symbol(SymbolId),

    /// Has been replaced by its argument.
    Forward,
    Removed,
    /// Has an argument for each predecessor.
    Phi,
    /// The function's parameter with this index.
    Parameter(u32),
    /// A result of the call or `asm` that is its argument. Only other results lie between the two.
    Result(u32),

    Unary(UnaryOp),
    Binary(BinaryOp),
    /// Narrow integers are only ever sign-extended, and to `I32`.
    Convert(Conversion),
    /// The low half of an `I64`.
    Truncate,
    Compare(Cond),
    /// The second argument unless the first is zero, else the third.
    Select,
    Machine(MachineOp, u8),
    SymbolAddress(Reach, SymbolId),
    /// The address of the label with this number.
    LabelAddress(u32),
    IsConstant,
    ObjectSize {
        mode: u8,
        is_dynamic: bool,
    },
    /// Its first argument, where something starts that has the size of the second.
    Extent(Extent),

    /// Reads at its argument plus the offset.
    Load(Stored, Access, i32),
    /// Writes its second argument at the first plus the offset.
    Store(Stored, Access, i32),
    /// Copies this many bytes to its first argument from its second.
    Copy(u32),
    Fill(u32),
    Atomic(AtomicOp, Stored),
    Fence(Ordering),
    Prefetch,
    Alloca(u32),
    Special(Special),
    SetStack,
    KeepFrame,
    RecoverFrame,
    /// The place of the label with this number, whose address is taken.
    Label(u32),
    /// Its first argument is the callee. Copies of it share the description, whose operands are stale.
    Call(CallId),
    Asm(AsmId),
    /// Like the next two, it ends its block. The results' places start at this transfer.
    Return(u32),
    LongJump,
    Trap,
}

impl Op {
    #[inline]
    pub(crate) fn is_leaf(self) -> bool {
        matches!(self, Self::Constant | Self::Undefined | Self::Slot(_) | Self::Symbol(_))
    }

    /// Whether the result depends on the arguments alone, and is all that the operation gives.
    #[inline]
    pub(crate) fn is_pure(self) -> bool {
        match self {
            Self::Unary(_)
            | Self::Binary(_)
            | Self::Convert(_)
            | Self::Truncate
            | Self::Compare(_)
            | Self::Select
            | Self::SymbolAddress(..)
            | Self::LabelAddress(_)
            | Self::IsConstant
            | Self::Extent(_)
            | Self::ObjectSize { .. } => true,
            Self::Machine(op, _) => op.is_pure(),
            _ => false,
        }
    }

    /// Whether the operation matters even if nothing reads its result. A call may turn out not to.
    #[inline]
    pub(crate) fn has_effects(self) -> bool {
        match self {
            Self::Load(_, access, _) => access == Access::Volatile,
            Self::Phi | Self::Parameter(_) | Self::Result(_) | Self::Special(_) => false,
            Self::Forward | Self::Removed => false,
            other => !other.is_pure(),
        }
    }
}

/// An operation with its arguments. One that gives nothing has the type `I32`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Node {
    pub(crate) op: Op,
    pub(crate) ty: Type,
    /// The number of `args`, or [`Self::LISTED`].
    pub(super) count: u8,
    /// A constant has its bits here, and a list its start, length and room.
    pub(crate) args: [Value; 3],
}

const _: () = assert!(size_of::<Node>() == 24);

impl Node {
    /// The arguments are in the body's pool.
    pub(super) const LISTED: u8 = u8::MAX;

    #[inline]
    pub(crate) fn new(op: Op, ty: Type, given: &[Value]) -> Self {
        let args = std::array::from_fn(|index| given.get(index).copied().unwrap_or(Value::NONE));
        Self { op, ty, count: given.len() as u8, args }
    }

    pub(super) fn constant(ty: Type, bits: i64) -> Self {
        let args = [Value(bits as u32), Value((bits >> 32) as u32), Value::NONE];
        Self { op: Op::Constant, ty, count: 0, args }
    }

    /// A constant's bits, sign-extended from its width.
    #[inline]
    pub(crate) fn bits(&self) -> Option<i64> {
        let [low, high, _] = self.args;
        (matches!(self.op, Op::Constant)).then_some(i64::from(low.0) | i64::from(high.0) << 32)
    }

    /// The arguments of anything but a phi, a call, an `asm` or a return.
    #[inline]
    pub(crate) fn operands(&self) -> &[Value] {
        &self.args[..usize::from(self.count)]
    }
}

impl std::hash::Hash for Node {
    #[inline]
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        let [first, second, third] = self.args.map(|arg| u64::from(arg.0));
        self.op.hash(state);
        state.write_u64(first ^ second << 32 ^ third << 16 ^ (self.ty as u64) << 60);
    }
}

/// A comparison.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Test {
    pub(crate) cond: Cond,
    pub(crate) ty: Type,
    pub(crate) lhs: Value,
    pub(crate) rhs: Value,
}

impl Test {
    pub(crate) fn negated(self) -> Self {
        Self { cond: self.cond.negated(self.ty), ..self }
    }

    pub(crate) fn swapped(self) -> Self {
        Self { cond: self.cond.swapped(), lhs: self.rhs, rhs: self.lhs, ..self }
    }

    /// The same test with `value` on the left, if that is one of its operands.
    pub(crate) fn about(self, value: Value) -> Option<Self> {
        [self, self.swapped()].into_iter().find(|test| test.lhs == value)
    }
}
