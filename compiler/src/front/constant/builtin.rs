//! The values of built-in functions whose arguments are constants.

use std::cmp::Ordering;

use super::Bits;
use super::float::{self, Class};
use crate::front::builtins::{Arithmetic, BitQuery, Builtin, FloatClass, Relation};
use crate::front::types::{FloatFormat, Integer, Type, Types};

/// The result of `builtin`, if it is a pure function of these arguments.
pub(in crate::front) fn fold(
    types: &Types,
    builtin: Builtin,
    arguments: &[(Bits, Type)],
) -> Option<Bits> {
    Some(match (builtin, arguments) {
        (Builtin::Expect, &[(value, _), ..]) => value,
        (Builtin::Bits(query), &[(value, ty)]) => {
            count_bits(query, value, types.integer(ty)?.bits.into()).into()
        }
        (Builtin::ByteSwap, &[(value, ty)]) => {
            value.swap_bytes() >> (128 - types.integer(ty)?.bits)
        }
        (Builtin::IntegerAbs, &[(value, ty)]) => {
            types.integer(ty)?.wrap((value as i128).wrapping_abs()) as Bits
        }
        (Builtin::OverflowP(op), &[(left, left_ty), (right, right_ty), (_, ty)]) => {
            let left = exact(left, types.integer(left_ty)?)?;
            overflows(op, left, exact(right, types.integer(right_ty)?)?, types.integer(ty)?)?.into()
        }
        (Builtin::FloatAbs, &[(value, ty)]) => copy_sign(types.float_format(ty)?, value, 0),
        (Builtin::CopySign, &[(value, ty), (sign, _)]) => {
            copy_sign(types.float_format(ty)?, value, sign)
        }
        (Builtin::Classify(test), &[(value, ty)]) => {
            classify(test, types.float_format(ty)?, value) as Bits
        }
        (Builtin::FpClassify, &[.., (value, ty)]) => {
            arguments[float::classify(types.float_format(ty)?, value) as usize].0
        }
        (Builtin::QuietCompare(relation), &[(left, ty), (right, _)]) => {
            relates(relation, float::compare(types.float_format(ty)?, left, right)).into()
        }
        _ => return None,
    })
}

fn count_bits(query: BitQuery, value: Bits, width: u32) -> u32 {
    let spare = 128 - width;
    let unsigned = value << spare >> spare;
    match query {
        BitQuery::LeadingZeros => unsigned.leading_zeros() - spare,
        BitQuery::TrailingZeros => unsigned.trailing_zeros().min(width),
        BitQuery::RedundantSigns => value.leading_zeros().max(value.leading_ones()) - spare - 1,
        BitQuery::FirstSet if unsigned == 0 => 0,
        BitQuery::FirstSet => unsigned.trailing_zeros() + 1,
        BitQuery::PopCount => unsigned.count_ones(),
        BitQuery::Parity => unsigned.count_ones() % 2,
    }
}

/// The number that an integer constant stands for, if an `i128` holds it.
fn exact(bits: Bits, range: Integer) -> Option<i128> {
    (range.signed || bits as i128 >= 0).then_some(bits as i128)
}

fn overflows(op: Arithmetic, left: i128, right: i128, range: Integer) -> Option<bool> {
    let result = match op {
        Arithmetic::Add => left.checked_add(right),
        Arithmetic::Sub => left.checked_sub(right),
        Arithmetic::Mul => left.checked_mul(right),
    };
    match result {
        Some(result) => Some(!range.holds(result)),
        None => (range.signed || range.bits < 128).then_some(true),
    }
}

fn copy_sign(format: FloatFormat, value: Bits, sign: Bits) -> Bits {
    if float::is_negative(format, value) == float::is_negative(format, sign) {
        value
    } else {
        float::negate(format, value)
    }
}

fn classify(test: FloatClass, format: FloatFormat, value: Bits) -> i128 {
    let (class, is_negative) = (float::classify(format, value), float::is_negative(format, value));
    match test {
        FloatClass::Nan => (class == Class::Nan).into(),
        FloatClass::InfiniteSign if is_negative => -i128::from(class == Class::Infinite),
        FloatClass::Infinite | FloatClass::InfiniteSign => (class == Class::Infinite).into(),
        FloatClass::Finite => (!matches!(class, Class::Nan | Class::Infinite)).into(),
        FloatClass::Normal => (class == Class::Normal).into(),
        FloatClass::SignBit => is_negative.into(),
    }
}

fn relates(relation: Relation, order: Option<Ordering>) -> bool {
    match relation {
        Relation::Greater => order.is_some_and(Ordering::is_gt),
        Relation::GreaterEqual => order.is_some_and(Ordering::is_ge),
        Relation::Less => order.is_some_and(Ordering::is_lt),
        Relation::LessEqual => order.is_some_and(Ordering::is_le),
        Relation::LessGreater => order.is_some_and(Ordering::is_ne),
        Relation::Unordered => order.is_none(),
    }
}
