//! Integer operations on constants, as the machine would compute them.
//!
//! A constant is held in an `i64`, sign-extended from its type's width.

use super::{BinaryOp, Cond, Conversion, Type, UnaryOp};

/// Cuts `value` to the width of `ty`.
#[inline]
pub(crate) fn wrap(ty: Type, value: i64) -> i64 {
    match ty {
        Type::I32 | Type::F32 => (value as i32).into(),
        _ => value,
    }
}

/// The bits of a constant as an unsigned number.
#[inline]
pub(crate) fn unsigned(ty: Type, value: i64) -> u64 {
    match ty {
        Type::I32 | Type::F32 => (value as u32).into(),
        _ => value as u64,
    }
}

/// `None` where the result is undefined, which is left for run time.
pub(crate) fn binary(op: BinaryOp, ty: Type, lhs: i64, rhs: i64) -> Option<i64> {
    let (left, right) = (unsigned(ty, lhs), unsigned(ty, rhs));
    let count = rhs as u32 % ty.bits();
    let result = match op {
        BinaryOp::Add => lhs.wrapping_add(rhs),
        BinaryOp::Sub => lhs.wrapping_sub(rhs),
        BinaryOp::Mul => lhs.wrapping_mul(rhs),
        BinaryOp::Div => lhs.checked_div(rhs)?,
        BinaryOp::Rem => lhs.checked_rem(rhs)?,
        BinaryOp::UDiv => left.checked_div(right)? as i64,
        BinaryOp::URem => left.checked_rem(right)? as i64,
        BinaryOp::MulHigh => ((i128::from(lhs) * i128::from(rhs)) >> ty.bits()) as i64,
        BinaryOp::UMulHigh => ((u128::from(left) * u128::from(right)) >> ty.bits()) as i64,
        BinaryOp::And => lhs & rhs,
        BinaryOp::Or => lhs | rhs,
        BinaryOp::Xor => lhs ^ rhs,
        BinaryOp::Shl => lhs << count,
        BinaryOp::Shr => (left >> count) as i64,
        BinaryOp::Sar => lhs >> count,
        BinaryOp::RotateRight => (left >> count | left << ((ty.bits() - count) % ty.bits())) as i64,
        BinaryOp::Min | BinaryOp::Max | BinaryOp::PairSingles => return None,
    };
    Some(wrap(ty, result))
}

/// What an operation comes to when its right operand is a constant.
pub(crate) enum Reduced {
    Lhs,
    Zero,
    Cheaper(BinaryOp, i64),
}

#[inline]
pub(crate) fn reduce(op: BinaryOp, rhs: i64) -> Option<Reduced> {
    use BinaryOp::*;
    Some(match (op, rhs) {
        (Add | Sub | Or | Xor | Shl | Shr | Sar, 0) | (Mul | Div | UDiv, 1) | (And, -1) => {
            Reduced::Lhs
        }
        (Mul | And | MulHigh | UMulHigh, 0) => Reduced::Zero,
        (Mul, 2..) if rhs.count_ones() == 1 => Reduced::Cheaper(Shl, rhs.ilog2().into()),
        (UDiv, 2..) if rhs.count_ones() == 1 => Reduced::Cheaper(Shr, rhs.ilog2().into()),
        (URem, 1..) if rhs.count_ones() == 1 => Reduced::Cheaper(And, rhs - 1),
        _ => return None,
    })
}

/// `None` where the result is undefined. Floats are folded where only their sign changes.
pub(crate) fn unary(op: UnaryOp, ty: Type, value: i64) -> Option<i64> {
    let bits = unsigned(ty, value);
    let unused = 64_u32.checked_sub(ty.bits())?;
    let sign = 1 << (ty.bits() - 1);
    let result = match op {
        UnaryOp::Neg if ty.is_integer() => value.wrapping_neg(),
        UnaryOp::Neg => value ^ sign,
        UnaryOp::Abs => value & !sign,
        UnaryOp::Not => !value,
        UnaryOp::ByteSwap => (bits.swap_bytes() >> unused) as i64,
        UnaryOp::LeadingZeros if bits != 0 => (bits.leading_zeros() - unused).into(),
        UnaryOp::TrailingZeros if bits != 0 => bits.trailing_zeros().into(),
        UnaryOp::PopCount => bits.count_ones().into(),
        UnaryOp::LeadingZeros | UnaryOp::TrailingZeros | UnaryOp::Sqrt => return None,
    };
    Some(wrap(ty, result))
}

/// `None` for a conversion that may round or raise an exception.
pub(crate) fn convert(op: Conversion, to: Type, value: i64) -> Option<i64> {
    let is_exact = value.unsigned_abs() < 1 << f32::MANTISSA_DIGITS;
    Some(match (op, to) {
        (Conversion::SignExtend8, _) => (value as i8).into(),
        (Conversion::ZeroExtend8, _) => (value as u8).into(),
        (Conversion::SignExtend16, _) => (value as i16).into(),
        (Conversion::ZeroExtend16, _) => (value as u16).into(),
        (Conversion::SignExtend32, _) => (value as i32).into(),
        (Conversion::ZeroExtend32, _) => (value as u32).into(),
        (Conversion::Bitcast, _) => value,
        (Conversion::SignedToFloat, Type::F32) if is_exact => (value as f32).to_bits().into(),
        (Conversion::SignedToFloat, Type::F64) if is_exact => (value as f64).to_bits() as i64,
        _ => return None,
    })
}

pub(crate) fn compare(cond: Cond, lhs: i64, rhs: i64) -> bool {
    // Sign extension keeps the unsigned order too.
    let (left, right) = (lhs as u64, rhs as u64);
    match cond {
        Cond::Eq => lhs == rhs,
        Cond::Ne => lhs != rhs,
        Cond::Lt => lhs < rhs,
        Cond::Le => lhs <= rhs,
        Cond::Gt => lhs > rhs,
        Cond::Ge => lhs >= rhs,
        Cond::ULt => left < right,
        Cond::ULe => left <= right,
        Cond::UGt => left > right,
        Cond::UGe => left >= right,
        _ => unreachable!("integers have no {cond:?}"),
    }
}

/// The outcome of comparing floats, if both are known or one is known to be a quiet NaN.
/// As with gcc, an ordering then raises nothing.
pub(crate) fn compare_floats(cond: Cond, ty: Type, operands: [Option<i64>; 2]) -> Option<bool> {
    let (cond, _) = cond.split();
    let [lhs, rhs] = operands.map(|bits| match ty {
        Type::F32 => Some(f32::from_bits(bits? as u32).into()),
        Type::F64 => Some(f64::from_bits(bits? as u64)),
        _ => None,
    });
    if [lhs, rhs].into_iter().flatten().any(f64::is_nan) {
        let quiet_bit = if ty == Type::F32 { 1 << 22 } else { 1 << 51 };
        let is_quiet = |(value, bits): (Option<f64>, Option<i64>)| {
            !value.is_some_and(f64::is_nan) || bits.is_some_and(|bits| bits & quiet_bit != 0)
        };
        let is_silent = [lhs, rhs].into_iter().zip(operands).all(is_quiet);
        return is_silent.then_some(cond == Cond::Ne || cond.is_unsigned());
    }
    let order = lhs?.partial_cmp(&rhs?)? as i64;
    Some(compare(cond.as_unsigned(), order + 1, 1))
}
