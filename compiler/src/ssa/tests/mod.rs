//! Property tests of the builder's rules, and of the facts that they rest on.

mod bytes;
mod evaluate;
mod facts;
mod folding;
mod generate;
mod shape;
pub(super) mod sites;

use fastrand::Rng;

use crate::ir::Type;

/// A generator for each of `count` cases, and for fifty times as many with `tests/run --full`.
fn seeds(count: u64) -> impl Iterator<Item = (u64, Rng)> {
    let factor = if std::env::var_os("RCC_LONG").is_some() { 50 } else { 1 };
    (0..count * factor).map(|seed| (seed, Rng::with_seed(seed)))
}

fn pick<T: Copy>(rng: &mut Rng, all: &[T]) -> T {
    all[rng.usize(..all.len())]
}

fn one_in(rng: &mut Rng, count: u32) -> bool {
    rng.u32(..count) == 0
}

/// The low bits of `number` that `ty` has room for, sign-extended.
fn cut(ty: Type, number: i128) -> i64 {
    (number << (128 - ty.bits()) >> (128 - ty.bits())) as i64
}

/// The bits of a value, which is likely to lie at some limit.
fn limit_value(rng: &mut Rng, ty: Type) -> i64 {
    if !ty.is_integer() {
        return limit_float(rng, ty);
    }
    let places = [7, 8, 15, 16, 31, 32, ty.bits() - 1, rng.u32(..ty.bits()), rng.u32(..ty.bits())];
    let power = 1_i128 << pick(rng, &places);
    let magnitude = match rng.u32(..8) {
        0 | 1 => rng.i128(0..3),
        2 => rng.i128(0..70),
        3 => power,
        4 => power - 1,
        5 => power + rng.i128(-2..3),
        6 => rng.i128(0..power),
        _ => rng.i128(..),
    };
    cut(ty, if one_in(rng, 4) { magnitude.wrapping_neg() } else { magnitude })
}

fn limit_float(rng: &mut Rng, ty: Type) -> i64 {
    let (digits, bias) = if ty == Type::F32 { (23, 127) } else { (52, 1023) };
    let scales = [0, 1, -1, 24, 31, 32, 53, 63, 64, 127, -126, -127, bias, 1 - bias];
    let exponent = match rng.u32(..8) {
        0 => 0,
        1 => 2 * bias + 1,
        2..5 => bias + pick(rng, &scales),
        _ => bias + rng.i128(-1..4),
    };
    let fraction = match rng.u32(..8) {
        0..4 => 0,
        4 => 1 << (digits - 1),
        5 => pick(rng, &[1, (1 << digits) - 1]),
        6 => rng.i128(0..1 << 23) << (digits - 23),
        _ => rng.i128(0..1 << digits),
    };
    cut(ty, i128::from(one_in(rng, 3)) << (ty.bits() - 1) | exponent << digits | fraction)
}
