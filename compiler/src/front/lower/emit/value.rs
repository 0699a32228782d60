//! How a value of a C type is held while an expression is evaluated.

use super::integer;
use crate::front::types::{FloatFormat, Integer, Type};
use crate::ir::{self, Address, Builder, Cond, Inst, Operand};

/// The kind of machine value behind a C type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Repr {
    Void,
    /// An integer or pointer of at most a word, extended by its sign to an `I32` or `I64`.
    Integer(Integer),
    /// An integer that takes a [`Pair`] of words, extended by its sign.
    Wide(Integer),
    /// In a register, except that a double-double is in memory.
    Float(FloatFormat),
    /// In memory: two parts of this type.
    Complex(Type),
    /// In a register of this type, or else in memory.
    Vector(Option<ir::Type>),
    /// In memory.
    Aggregate,
}

impl Repr {
    /// The type of the register that holds the value, if a single one does.
    #[inline]
    pub(crate) fn register(self) -> Option<ir::Type> {
        match self {
            Self::Integer(integer) => Some(integer::container(integer)),
            Self::Float(FloatFormat::Single) => Some(ir::Type::F32),
            Self::Float(FloatFormat::Double) => Some(ir::Type::F64),
            Self::Float(FloatFormat::X87) => Some(ir::Type::F80),
            Self::Float(FloatFormat::Quad) => Some(ir::Type::V128),
            Self::Vector(register) => register,
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Value {
    Void,
    Scalar(Operand),
    Pair(Pair),
    /// The value is what lies at this address, which may be the object that it was read from.
    Memory(Address),
}

/// The two words of a wide integer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Pair {
    pub(crate) low: Operand,
    pub(crate) high: Operand,
}

impl Value {
    #[inline]
    pub(crate) fn scalar(self) -> Operand {
        let Self::Scalar(operand) = self else { unreachable!("{self:?} is not in one register") };
        operand
    }

    pub(crate) fn pair(self) -> Pair {
        let Self::Pair(pair) = self else { unreachable!("{self:?} is not a wide integer") };
        pair
    }

    pub(crate) fn address(self) -> Address {
        let Self::Memory(address) = self else { unreachable!("{self:?} is not in memory") };
        address
    }

    /// The least significant word of an integer.
    #[inline]
    pub(crate) fn low(self) -> Operand {
        match self {
            Self::Pair(pair) => pair.low,
            _ => self.scalar(),
        }
    }

    #[inline]
    pub(crate) fn typed(self, ty: Type) -> Typed {
        Typed { ty, value: self }
    }
}

impl From<Operand> for Value {
    fn from(operand: Operand) -> Self {
        Self::Scalar(operand)
    }
}

impl From<Pair> for Value {
    fn from(pair: Pair) -> Self {
        Self::Pair(pair)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Typed {
    pub(crate) ty: Type,
    pub(crate) value: Value,
}

impl Typed {
    pub(crate) fn scalar(ty: Type, operand: Operand) -> Self {
        Value::Scalar(operand).typed(ty)
    }
}

/// A comparison that is yet to become a branch or a number.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Test {
    pub(crate) cond: Cond,
    pub(crate) ty: ir::Type,
    pub(crate) lhs: Operand,
    pub(crate) rhs: Operand,
}

impl Test {
    pub(crate) fn new(cond: Cond, ty: ir::Type, lhs: Operand, rhs: Operand) -> Self {
        Self { cond, ty, lhs, rhs }
    }

    pub(crate) fn nonzero(ty: ir::Type, operand: Operand) -> Self {
        Self::new(Cond::Ne, ty, operand, Operand::ZERO)
    }

    pub(crate) fn negated(self) -> Self {
        Self { cond: self.cond.negated(self.ty), ..self }
    }

    pub(super) fn materialize(self, ir: &mut Builder) -> Operand {
        ir.compare(self.cond, self.ty, self.lhs, self.rhs)
    }

    pub(super) fn and(self, ir: &mut Builder, other: Self) -> Self {
        self.combine(ir, ir::BinaryOp::And, other)
    }

    pub(super) fn or(self, ir: &mut Builder, other: Self) -> Self {
        self.combine(ir, ir::BinaryOp::Or, other)
    }

    fn combine(self, ir: &mut Builder, op: ir::BinaryOp, other: Self) -> Self {
        let (left, right) = (self.materialize(ir), other.materialize(ir));
        Self::nonzero(ir::Type::I32, ir.binary(op, ir::Type::I32, left, right))
    }

    /// `test ? then : otherwise` without a branch, for integers of type `ty`.
    pub(crate) fn select(
        self,
        ir: &mut Builder,
        ty: ir::Type,
        then: Operand,
        otherwise: Operand,
    ) -> Operand {
        let is_known = self.lhs.is_constant() && self.rhs.is_constant();
        let Self { cond, ty: tested, lhs, rhs } = if self.ty.is_integer() && !is_known {
            self
        } else {
            Self::nonzero(ir::Type::I32, self.materialize(ir))
        };
        if lhs.is_constant() && rhs.is_constant() {
            return if lhs == Operand::ZERO { otherwise } else { then };
        }
        let dst = ir.new_reg(ty);
        ir.copy(dst, otherwise);
        ir.push(Inst::CopyIf { cond, ty: tested, dst, lhs, rhs, src: then });
        dst.into()
    }
}
