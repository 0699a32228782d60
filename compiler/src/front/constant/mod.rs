//! Arithmetic on constants, exactly as the target would do it.
//!
//! The checker folds each operation whose operands are constants with the functions here. Where C
//! demands a constant, [`evaluate`] goes further: to addresses, complex numbers and constant objects.

pub(super) mod builtin;
pub(super) mod complex;
pub(super) mod evaluate;
pub(super) mod float;
pub(super) mod vector;

use std::cmp::Ordering;

use super::ast::{BinaryOp, CompareOp, UnaryOp};
use super::types::{Integer, Type, Types};

/// A scalar: an integer or pointer extended by its sign, or the representation of a float.
pub(super) type Bits = u128;

/// The result of an operation.
#[derive(Clone, Copy)]
pub(super) struct Folded {
    pub(super) bits: Bits,
    pub(super) outcome: Outcome,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Outcome {
    Ordinary,
    /// A signed result wrapped around.
    Overflow,
    /// The processor would raise a floating exception, or might round otherwise, so the operation is
    /// folded only where a constant is required.
    Exceptional,
}

/// Whether a scalar constant is true as a condition.
pub(super) fn truth(types: &Types, bits: Bits, ty: Type) -> bool {
    match types.float_format(ty) {
        Some(format) => !float::is_zero(format, bits),
        None => bits != 0,
    }
}

/// Converts between integers, pointers and real floating types.
#[inline]
pub(super) fn convert(types: &Types, bits: Bits, from: Type, to: Type) -> Option<Bits> {
    Some(match (types.integer_or_address(from), types.integer_or_address(to)) {
        (_, Some(Integer { bits: 1, .. })) if types.is_bool(to) => truth(types, bits, from).into(),
        (Some(range), Some(to)) if to.bits > range.bits && types.pointee(from).is_some() => {
            to.wrap(Integer { signed: true, ..range }.wrap(bits as i128)) as Bits
        }
        (Some(_), Some(to)) => to.wrap(bits as i128) as Bits,
        (Some(from), None) => float::from_integer(types.float_format(to)?, bits, from),
        (None, Some(to)) => float::to_integer(types.float_format(from)?, bits, to),
        (None, None) => float::convert(types.float_format(from)?, types.float_format(to)?, bits),
    })
}

/// Whether a conversion gives the same in every rounding mode.
pub(super) fn is_exact(types: &Types, bits: Bits, from: Type, to: Type) -> bool {
    match (types.float_format(from), types.integer_or_address(from), types.float_format(to)) {
        (Some(from), _, Some(to)) => float::holds(to, from, bits),
        (_, Some(range), Some(to)) => float::holds_integer(to, bits, range),
        _ => true,
    }
}

pub(super) fn is_signaling(types: &Types, bits: Bits, ty: Type) -> bool {
    types.float_format(ty).is_some_and(|format| float::is_signaling(format, bits))
}

pub(super) fn unary(types: &Types, op: UnaryOp, ty: Type, bits: Bits) -> Option<Bits> {
    Some(match (op, types.integer(ty)) {
        (UnaryOp::Negate, Some(range)) => range.wrap(bits.wrapping_neg() as i128) as Bits,
        (UnaryOp::Complement, Some(range)) => range.wrap(!bits as i128) as Bits,
        (UnaryOp::Negate, None) => float::negate(types.float_format(ty)?, bits),
        (UnaryOp::Complement, None) => return None,
    })
}

/// An operation in the real type `ty`; nothing for an integer division by zero.
pub(super) fn binary(
    types: &Types,
    op: BinaryOp,
    ty: Type,
    left: Bits,
    right: Bits,
) -> Option<Folded> {
    match types.integer(ty) {
        Some(range) => integer_binary(op, range, left, right),
        None => float::binary(types.float_format(ty)?, op, left, right),
    }
}

fn integer_binary(op: BinaryOp, range: Integer, left: Bits, right: Bits) -> Option<Folded> {
    let (a, b) = (left as i128, right as i128);
    let exact = match op {
        BinaryOp::Add => a.wrapping_add(b),
        BinaryOp::Subtract => a.wrapping_sub(b),
        BinaryOp::Multiply => a.wrapping_mul(b),
        BinaryOp::Divide | BinaryOp::Remainder if right == 0 => return None,
        BinaryOp::Divide if range.signed => a.wrapping_div(b),
        BinaryOp::Divide => (left / right) as i128,
        BinaryOp::Remainder if range.signed => a.wrapping_rem(b),
        BinaryOp::Remainder => (left % right) as i128,
        BinaryOp::And => a & b,
        BinaryOp::Or => a | b,
        BinaryOp::Xor => a ^ b,
        BinaryOp::ShiftLeft | BinaryOp::ShiftRight => return Some(shift(op, range, left, right)),
    };
    let wrapped = range.wrap(exact);
    let outcome =
        if range.signed && wrapped != exact { Outcome::Overflow } else { Outcome::Ordinary };
    Some(Folded { bits: wrapped as Bits, outcome })
}

/// A count beyond the width shifts every bit out, as in gcc.
fn shift(op: BinaryOp, range: Integer, value: Bits, count: Bits) -> Folded {
    let count = u32::try_from(count).unwrap_or(u32::MAX);
    let shifted = match op {
        BinaryOp::ShiftLeft => value.unbounded_shl(count) as i128,
        _ if range.signed => (value as i128).unbounded_shr(count),
        _ => value.unbounded_shr(count) as i128,
    };
    Folded { bits: range.wrap(shifted) as Bits, outcome: Outcome::Ordinary }
}

/// Compares two constants of the real or pointer type `ty`.
pub(super) fn compare(types: &Types, op: CompareOp, ty: Type, left: Bits, right: Bits) -> bool {
    let order = match types.float_format(ty) {
        Some(format) => float::compare(format, left, right),
        None if types.integer(ty).is_some_and(|range| range.signed) => {
            Some((left as i128).cmp(&(right as i128)))
        }
        None => Some(left.cmp(&right)),
    };
    match op {
        CompareOp::Equal => order.is_some_and(Ordering::is_eq),
        CompareOp::NotEqual => !order.is_some_and(Ordering::is_eq),
        CompareOp::Less => order.is_some_and(Ordering::is_lt),
        CompareOp::LessEqual => order.is_some_and(Ordering::is_le),
        CompareOp::Greater => order.is_some_and(Ordering::is_gt),
        CompareOp::GreaterEqual => order.is_some_and(Ordering::is_ge),
    }
}
