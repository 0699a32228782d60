//! Floating-point constants in each of the targets' formats, computed in software.

use std::cmp::Ordering;

use rustc_apfloat::ieee::{Double, Quad, Single, X87DoubleExtended};
use rustc_apfloat::ppc::DoubleDouble;
use rustc_apfloat::{Float, FloatConvert, Round, Status};

use super::{Bits, Folded, Outcome};
use crate::front::ast::BinaryOp;
use crate::front::types::{FloatFormat, Integer};

/// Evaluates `body` with `F` standing for the software type of `format`.
macro_rules! in_format {
    ($format:expr, $F:ident => $body:expr) => {
        match $format {
            FloatFormat::Single => in_format!(@as Single, $F, $body),
            FloatFormat::Double => in_format!(@as Double, $F, $body),
            FloatFormat::X87 => in_format!(@as X87DoubleExtended, $F, $body),
            FloatFormat::Quad => in_format!(@as Quad, $F, $body),
            FloatFormat::DoubleDouble => in_format!(@as DoubleDouble, $F, $body),
        }
    };
    (@as $software:ty, $F:ident, $body:expr) => {{
        type $F = $software;
        $body
    }};
}

/// What `fpclassify` tells apart, in the order of `__builtin_fpclassify`'s arguments.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::front) enum Class {
    Nan,
    Infinite,
    Normal,
    Subnormal,
    Zero,
}

/// Reads a decimal or hexadecimal floating constant without suffix, rounding to nearest.
pub(in crate::front) fn parse(format: FloatFormat, text: &str) -> Option<Bits> {
    let is_decimal = !text.contains(['x', 'X']);
    match format {
        // The standard library is as exact, and much faster.
        FloatFormat::Single if is_decimal => Some(text.parse::<f32>().ok()?.to_bits().into()),
        FloatFormat::Double if is_decimal => Some(text.parse::<f64>().ok()?.to_bits().into()),
        _ => {
            in_format!(format, F => Some(F::from_str_r(text, Round::NearestTiesToEven).ok()?.value.to_bits()))
        }
    }
}

pub(in crate::front) fn infinity(format: FloatFormat) -> Bits {
    in_format!(format, F => F::INFINITY.to_bits())
}

pub(in crate::front) fn quiet_nan(format: FloatFormat, payload: Option<u128>) -> Bits {
    in_format!(format, F => F::qnan(payload).to_bits())
}

pub(in crate::front) fn signaling_nan(format: FloatFormat, payload: Option<u128>) -> Bits {
    in_format!(format, F => F::snan(payload).to_bits())
}

pub(in crate::front) fn classify(format: FloatFormat, bits: Bits) -> Class {
    in_format!(format, F => match F::from_bits(bits) {
        value if value.is_nan() => Class::Nan,
        value if value.is_infinite() => Class::Infinite,
        value if value.is_zero() => Class::Zero,
        value if value.is_denormal() => Class::Subnormal,
        _ => Class::Normal,
    })
}

pub(super) fn is_zero(format: FloatFormat, bits: Bits) -> bool {
    classify(format, bits) == Class::Zero
}

pub(super) fn is_negative(format: FloatFormat, bits: Bits) -> bool {
    in_format!(format, F => F::from_bits(bits).is_negative())
}

pub(super) fn is_signaling(format: FloatFormat, bits: Bits) -> bool {
    match format {
        FloatFormat::DoubleDouble => is_signaling(FloatFormat::Double, (bits as u64).into()),
        _ => in_format!(format, F => F::from_bits(bits).is_signaling()),
    }
}

/// Whether `format` has the value that `bits` is in the format `from`.
pub(super) fn holds(format: FloatFormat, from: FloatFormat, bits: Bits) -> bool {
    let value = widen(from, bits);
    value.is_nan() || widen(format, narrow(format, value)) == value
}

pub(super) fn holds_integer(format: FloatFormat, bits: Bits, range: Integer) -> bool {
    let magnitude = if range.signed { (bits as i128).unsigned_abs() } else { bits };
    in_format!(format, F => F::from_u128(magnitude).status == Status::OK)
}

pub(super) fn negate(format: FloatFormat, bits: Bits) -> Bits {
    in_format!(format, F => (-F::from_bits(bits)).to_bits())
}

pub(super) fn compare(format: FloatFormat, left: Bits, right: Bits) -> Option<Ordering> {
    in_format!(format, F => F::from_bits(left).partial_cmp(&F::from_bits(right)))
}

pub(super) fn binary(format: FloatFormat, op: BinaryOp, left: Bits, right: Bits) -> Option<Folded> {
    let raised = Status::INVALID_OP | Status::DIV_BY_ZERO | Status::OVERFLOW;
    let [left_high, right_high] = [left, right].map(|bits| Double::from_bits((bits as u64).into()));
    let has_special_result = match op {
        BinaryOp::Multiply | BinaryOp::Divide => left_high.is_zero() || right_high.is_zero(),
        _ => left_high.is_zero() && right_high.is_zero(),
    } || !(left_high.is_finite() && right_high.is_finite());
    match format {
        // Zeros, infinities and NaNs have no smaller part, and the software type gets their signs wrong.
        FloatFormat::DoubleDouble if has_special_result => {
            arithmetic(op, left_high, right_high, raised)
        }
        // The last digits depend on the method, so gcc leaves them to its library too.
        FloatFormat::DoubleDouble => {
            let [left, right] = [left, right].map(DoubleDouble::from_bits);
            arithmetic(op, left, right, raised | Status::INEXACT)
        }
        _ => {
            in_format!(format, F => arithmetic(op, F::from_bits(left), F::from_bits(right), raised))
        }
    }
}

/// A status among `postponed` leaves the operation for run time.
fn arithmetic<F: Float>(op: BinaryOp, left: F, right: F, postponed: Status) -> Option<Folded> {
    let result = match op {
        BinaryOp::Add => left + right,
        BinaryOp::Subtract => left - right,
        BinaryOp::Multiply => left * right,
        BinaryOp::Divide => left / right,
        _ => return None,
    };
    let raises = result.status.intersects(postponed);
    Some(Folded {
        bits: result.value.to_bits(),
        outcome: if raises { Outcome::Exceptional } else { Outcome::Ordinary },
    })
}

pub(in crate::front) fn to_integral(format: FloatFormat, bits: Bits, direction: Round) -> Bits {
    in_format!(format, F => F::from_bits(bits).round_to_integral(direction).value.to_bits())
}

/// `bits` times a power of two, unless that leaves the normal range and so sets `errno`.
pub(in crate::front) fn scaled(format: FloatFormat, bits: Bits, exponent: i32) -> Option<Bits> {
    in_format!(format, F => Some(F::from_bits(bits).scalbn(exponent)).filter(|value| value.is_normal()).map(F::to_bits))
}

/// IEEE 754 makes the root of a `float` or `double` the same on every machine.
pub(in crate::front) fn square_root(format: FloatFormat, bits: Bits) -> Option<Bits> {
    match format {
        _ if is_negative(format, bits) || classify(format, bits) == Class::Nan => None,
        FloatFormat::Single => Some(f32::from_bits(bits as u32).sqrt().to_bits().into()),
        FloatFormat::Double => Some(f64::from_bits(bits as u64).sqrt().to_bits().into()),
        _ => None,
    }
}

/// Whether `root` times itself is exactly `square`.
pub(in crate::front) fn is_square(format: FloatFormat, square: Bits, root: Bits) -> bool {
    let root = widen(format, root);
    (root * root).value == widen(format, square)
}

pub(super) fn from_integer(format: FloatFormat, bits: Bits, range: Integer) -> Bits {
    in_format!(format, F => if range.signed { F::from_i128(bits as i128) } else { F::from_u128(bits) }.value.to_bits())
}

/// Truncates towards zero. What is out of range saturates and a NaN gives 0, as when gcc folds.
pub(super) fn to_integer(format: FloatFormat, bits: Bits, range: Integer) -> Bits {
    let (value, width) = (widen(format, bits), range.bits.into());
    if range.signed { value.to_i128(width).value as Bits } else { value.to_u128(width).value }
}

pub(super) fn convert(from: FloatFormat, to: FloatFormat, bits: Bits) -> Bits {
    if from == to { bits } else { narrow(to, widen(from, bits)) }
}

fn rounded<From: FloatConvert<To>, To: Float>(value: From) -> To {
    value.convert(&mut false).value
}

/// Binary128 holds every value of the other formats, but for a double-double whose parts lie far apart.
fn widen(format: FloatFormat, bits: Bits) -> Quad {
    match format {
        FloatFormat::Single => rounded(Single::from_bits(bits)),
        FloatFormat::Double => rounded(Double::from_bits(bits)),
        FloatFormat::X87 => rounded(X87DoubleExtended::from_bits(bits)),
        FloatFormat::Quad => Quad::from_bits(bits),
        FloatFormat::DoubleDouble => {
            let [high, low] = [bits as u64, (bits >> 64) as u64]
                .map(|part| widen(FloatFormat::Double, part.into()));
            if low.is_zero() { high } else { (high + low).value }
        }
    }
}

fn narrow(format: FloatFormat, value: Quad) -> Bits {
    match format {
        FloatFormat::Single => rounded::<_, Single>(value).to_bits(),
        FloatFormat::Double => rounded::<_, Double>(value).to_bits(),
        FloatFormat::X87 => rounded::<_, X87DoubleExtended>(value).to_bits(),
        FloatFormat::Quad => value.to_bits(),
        FloatFormat::DoubleDouble => {
            let high: Double = rounded(value);
            let low = if high.is_finite_non_zero() {
                rounded((value - rounded(high)).value)
            } else {
                Double::ZERO
            };
            high.to_bits() | low.to_bits() << 64
        }
    }
}
