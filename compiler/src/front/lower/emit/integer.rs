//! Arithmetic on integers and conversions between them.
//!
//! A value always fills its registers with its sign or with zeros, so an operation in a type that is
//! narrower than its registers ends by extending the result again.

use super::{Emitter, Pair, Test, Typed, Value, pair};
use crate::front::ast::{BinaryOp, CompareOp, UnaryOp};
use crate::front::lower::runtime::Library;
use crate::front::types::Integer;
use crate::ir::{self, BinaryOp as Op, Builder, Cond, Conversion, Operand, Stored};

/// The register type of an integer of at most a word.
#[inline]
pub(super) fn container(integer: Integer) -> ir::Type {
    if integer.bits <= 32 { ir::Type::I32 } else { ir::Type::I64 }
}

#[inline]
pub(super) fn stored(integer: Integer) -> Stored {
    match (integer.bits, integer.signed) {
        (..=8, true) => Stored::S8,
        (..=8, false) => Stored::U8,
        (..=16, true) => Stored::S16,
        (..=16, false) => Stored::U16,
        _ => container(integer).into(),
    }
}

pub(super) fn unsigned_of_size(bytes: u64) -> Integer {
    Integer { bits: bytes as u8 * 8, signed: false }
}

#[inline]
pub(super) fn condition(op: CompareOp, integer: Integer) -> Cond {
    let (signed, unsigned) = match op {
        CompareOp::Equal => (Cond::Eq, Cond::Eq),
        CompareOp::NotEqual => (Cond::Ne, Cond::Ne),
        CompareOp::Less => (Cond::Lt, Cond::ULt),
        CompareOp::LessEqual => (Cond::Le, Cond::ULe),
        CompareOp::Greater => (Cond::Gt, Cond::UGt),
        CompareOp::GreaterEqual => (Cond::Ge, Cond::UGe),
    };
    if integer.signed { signed } else { unsigned }
}

/// Whether `outer` has every value of `inner`.
#[inline]
pub(super) fn includes(outer: Integer, inner: Integer) -> bool {
    if outer.signed == inner.signed {
        inner.bits <= outer.bits
    } else {
        outer.signed && inner.bits < outer.bits
    }
}

/// Extends the low `integer.bits` of a register of type `ty` over the rest of it.
#[inline]
pub(super) fn extend(
    ir: &mut Builder,
    ty: ir::Type,
    integer: Integer,
    operand: Operand,
) -> Operand {
    let spare = i64::from(ty.bits()) - i64::from(integer.bits);
    let conversion = match (integer.bits, integer.signed) {
        _ if spare == 0 => return operand,
        (8, true) => Conversion::SignExtend8,
        (8, false) => Conversion::ZeroExtend8,
        (16, true) => Conversion::SignExtend16,
        (16, false) => Conversion::ZeroExtend16,
        (32, true) => Conversion::SignExtend32,
        (32, false) => Conversion::ZeroExtend32,
        (bits, false) => return ir.binary_constant(Op::And, ty, operand, !(-1 << bits)),
        (_, true) => {
            let raised = ir.binary_constant(Op::Shl, ty, operand, spare);
            return ir.binary_constant(Op::Sar, ty, raised, spare);
        }
    };
    ir.convert(conversion, ir::Type::I32, ty, operand)
}

/// Gives an integer the register type `to`, which keeps its value if `to` is wide enough.
#[inline]
pub(super) fn widen(ir: &mut Builder, integer: Integer, to: ir::Type, operand: Operand) -> Operand {
    if container(integer) == ir::Type::I32 {
        extend(ir, to, Integer { bits: 32, ..integer }, operand)
    } else {
        operand
    }
}

impl Emitter<'_, '_> {
    /// Reduces the contents of an integer's registers to its range.
    #[inline]
    pub(super) fn wrap(&mut self, integer: Integer, value: Value) -> Value {
        match value {
            Value::Pair(Pair { low, high }) => {
                let upper = Integer { bits: integer.bits - self.unsigned_word().bits, ..integer };
                let high = extend(self.ir, self.word, upper, high);
                pair::join(self.ir, low, high)
            }
            _ => extend(self.ir, container(integer), integer, value.scalar()).into(),
        }
    }

    #[inline]
    pub(super) fn convert_integer(&mut self, value: Value, from: Integer, to: Integer) -> Value {
        let resized = match value {
            _ if to.bits <= self.unsigned_word().bits => {
                widen(self.ir, from, container(to), value.low()).into()
            }
            Value::Pair(_) => value,
            _ => {
                let low = widen(self.ir, from, self.word, value.scalar());
                let high = if from.signed { pair::sign_of(self.ir, low) } else { Operand::ZERO };
                pair::join(self.ir, low, high)
            }
        };
        if includes(to, from) { resized } else { self.wrap(to, resized) }
    }

    pub(super) fn integer_unary(&mut self, op: UnaryOp, integer: Integer, value: Value) -> Value {
        let result = match (op, value) {
            (UnaryOp::Negate, Value::Pair(operand)) => {
                pair::subtract(self.ir, Pair::ZERO, operand).into()
            }
            (UnaryOp::Complement, Value::Pair(operand)) => {
                let ones = pair::constant(self.ir, -1);
                pair::bitwise(self.ir, Op::Xor, operand, ones).into()
            }
            (UnaryOp::Negate, _) => {
                self.ir.unary(ir::UnaryOp::Neg, container(integer), value.scalar()).into()
            }
            (UnaryOp::Complement, _) => {
                self.ir.unary(ir::UnaryOp::Not, container(integer), value.scalar()).into()
            }
        };
        self.wrap(integer, result)
    }

    /// `left op right` for integers of any width.
    pub(super) fn integer_binary(
        &mut self,
        op: BinaryOp,
        integer: Integer,
        left: Value,
        right: Value,
    ) -> Value {
        match left {
            Value::Pair(_) => self.wide_binary(op, integer, left, right),
            _ => self.word_binary(op, integer, left.scalar(), right.low()).into(),
        }
    }

    pub(super) fn integer_compare(
        &mut self,
        op: CompareOp,
        integer: Integer,
        left: Value,
        right: Value,
    ) -> Test {
        match left {
            Value::Pair(left) => pair::compare(self.ir, condition(op, integer), left, right.pair()),
            _ => {
                Test::new(condition(op, integer), container(integer), left.scalar(), right.scalar())
            }
        }
    }

    /// Whether the most significant bit of an integer's registers is set.
    pub(super) fn top_bit(&mut self, integer: Integer, value: Value) -> Test {
        match value {
            Value::Pair(pair) => Test::new(Cond::Lt, self.word, pair.high, Operand::ZERO),
            _ => Test::new(Cond::Lt, container(integer), value.scalar(), Operand::ZERO),
        }
    }

    #[inline]
    pub(super) fn word_binary(
        &mut self,
        op: BinaryOp,
        integer: Integer,
        left: Operand,
        right: Operand,
    ) -> Operand {
        let ty = container(integer);
        let result = self.ir.binary(instruction(op, integer), ty, left, right);
        extend(self.ir, ty, integer, result)
    }

    pub(super) fn wide_binary(
        &mut self,
        op: BinaryOp,
        integer: Integer,
        left: Value,
        right: Value,
    ) -> Value {
        let result = match instruction(op, integer) {
            Op::Add => pair::add(self.ir, left.pair(), right.pair()),
            Op::Sub => pair::subtract(self.ir, left.pair(), right.pair()),
            Op::Mul => pair::multiply(self.ir, left.pair(), right.pair()),
            op if op.is_shift() => pair::shift(self.ir, op, left.pair(), right.low()),
            op if op.is_division() => self.wide_divide(op, integer, left, right),
            op => pair::bitwise(self.ir, op, left.pair(), right.pair()),
        };
        self.wrap(integer, result.into())
    }

    fn wide_divide(&mut self, op: Op, integer: Integer, left: Value, right: Value) -> Pair {
        let name = match op {
            Op::Div => "divide",
            Op::UDiv => "divide_unsigned",
            Op::Rem => "remainder",
            _ => "remainder_unsigned",
        };
        let ty = self.wide_type(integer);
        self.call_runtime(Library::Wide, name, &[left.typed(ty), right.typed(ty)], ty).pair()
    }

    /// `(left - right) / scale`, where the division is exact.
    pub(crate) fn distance(&mut self, left: Operand, right: Operand, scale: u32) -> Operand {
        let bytes = self.ir.binary(Op::Sub, self.word, left, right);
        let shift = scale.max(1).trailing_zeros();
        let reduced = self.ir.binary_constant(Op::Sar, self.word, bytes, shift.into());
        // An exact quotient is the product with the odd divisor's inverse, which Newton's method
        // finds: the divisor is its own inverse in three bits, and each step doubles that.
        let odd = i64::from(scale.max(1) >> shift);
        let inverse =
            (0..5).fold(odd, |x, _| x.wrapping_mul(2_i64.wrapping_sub(odd.wrapping_mul(x))));
        self.ir.binary_constant(Op::Mul, self.word, reduced, inverse)
    }

    pub(crate) fn integer_abs(&mut self, operand: Typed) -> Value {
        let integer = self.integer(operand.ty);
        let top = self.ir.constant(ir::Type::I32, i64::from(integer.bits) - 1);
        let sign = self.integer_binary(BinaryOp::ShiftRight, integer, operand.value, top.into());
        let flipped = self.integer_binary(BinaryOp::Xor, integer, operand.value, sign);
        self.integer_binary(BinaryOp::Subtract, integer, flipped, sign)
    }
}

#[inline]
fn instruction(op: BinaryOp, integer: Integer) -> Op {
    match (op, integer.signed) {
        (BinaryOp::Add, _) => Op::Add,
        (BinaryOp::Subtract, _) => Op::Sub,
        (BinaryOp::Multiply, _) => Op::Mul,
        (BinaryOp::Divide, true) => Op::Div,
        (BinaryOp::Divide, false) => Op::UDiv,
        (BinaryOp::Remainder, true) => Op::Rem,
        (BinaryOp::Remainder, false) => Op::URem,
        (BinaryOp::And, _) => Op::And,
        (BinaryOp::Or, _) => Op::Or,
        (BinaryOp::Xor, _) => Op::Xor,
        (BinaryOp::ShiftLeft, _) => Op::Shl,
        (BinaryOp::ShiftRight, true) => Op::Sar,
        (BinaryOp::ShiftRight, false) => Op::Shr,
    }
}
