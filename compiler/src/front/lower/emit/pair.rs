//! Arithmetic on pairs of words: `__int128` on a 64-bit target, `long long` on a 32-bit one.
//!
//! Each half is computed by instructions of its own and without branches, so a half that nothing
//! uses is dead code, and a half that is known to be zero folds away.

use super::{Pair, Test, Value, integer};
use crate::front::types::Integer;
use crate::ir::BinaryOp::{self, *};
use crate::ir::{Builder, Cond, Operand, Type};

impl Pair {
    pub(super) const ZERO: Self = Self { low: Operand::ZERO, high: Operand::ZERO };
}

/// The value with these halves, which the allocator is to keep together.
pub(super) fn join(ir: &mut Builder, low: Operand, high: Operand) -> Value {
    ir.pair_up(high, low);
    Pair { low, high }.into()
}

pub(super) fn constant(ir: &mut Builder, value: i128) -> Pair {
    let word = ir.word();
    Pair {
        low: ir.constant(word, value as i64),
        high: ir.constant(word, (value >> word.bits()) as i64),
    }
}

/// A word full of the sign bit of `operand`.
pub(super) fn sign_of(ir: &mut Builder, operand: Operand) -> Operand {
    ir.binary_constant(Sar, ir.word(), operand, i64::from(ir.word().bits()) - 1)
}

/// A word that is 1 if `left < right` as unsigned numbers, else 0.
fn is_below(ir: &mut Builder, left: Operand, right: Operand) -> Operand {
    if right == Operand::ZERO || left == right {
        return Operand::ZERO;
    }
    let flag = ir.compare(Cond::ULt, ir.word(), left, right);
    integer::widen(ir, Integer { bits: 1, signed: false }, ir.word(), flag)
}

pub(super) fn bitwise(ir: &mut Builder, op: BinaryOp, left: Pair, right: Pair) -> Pair {
    let word = ir.word();
    Pair {
        low: ir.binary(op, word, left.low, right.low),
        high: ir.binary(op, word, left.high, right.high),
    }
}

pub(super) fn add(ir: &mut Builder, left: Pair, right: Pair) -> Pair {
    let Pair { low, high } = bitwise(ir, Add, left, right);
    let carry = is_below(ir, low, right.low);
    Pair { low, high: ir.binary(Add, ir.word(), high, carry) }
}

pub(super) fn subtract(ir: &mut Builder, left: Pair, right: Pair) -> Pair {
    let Pair { low, high } = bitwise(ir, Sub, left, right);
    let borrow = is_below(ir, left.low, right.low);
    Pair { low, high: ir.binary(Sub, ir.word(), high, borrow) }
}

pub(super) fn multiply(ir: &mut Builder, left: Pair, right: Pair) -> Pair {
    let word = ir.word();
    let mut high = ir.binary(UMulHigh, word, left.low, right.low);
    for (a, b) in [(left.low, right.high), (left.high, right.low)] {
        let cross = ir.binary(Mul, word, a, b);
        high = ir.binary(Add, word, high, cross);
    }
    Pair { low: ir.binary(Mul, word, left.low, right.low), high }
}

/// Shifts by `count` modulo the width of the pair.
pub(super) fn shift(ir: &mut Builder, op: BinaryOp, value: Pair, count: Operand) -> Pair {
    let word = ir.word();
    let bits = i64::from(word.bits());
    // Bits move out of `source` and into `sink`.
    let (source, sink) = if op == Shl { (value.low, value.high) } else { (value.high, value.low) };
    let (forward, backward) = if op == Shl { (Shl, Shr) } else { (Shr, Shl) };
    let within = ir.binary_constant(And, Type::I32, count, bits - 1);
    let crosses = ir.binary_constant(And, Type::I32, count, bits);
    let crosses = Test::nonzero(Type::I32, crosses);
    let shifted = ir.binary(op, word, source, within);
    let known = ir.constant_value(Type::I32, count).map(|count| count & (2 * bits - 1));
    let joined = match known {
        Some(count) if count == 0 || count >= bits => sink,
        _ => {
            let carried = match known {
                Some(count) => ir.binary_constant(backward, word, source, bits - count),
                // Two steps, since the whole width is not a valid count.
                None => {
                    let first = ir.binary_constant(backward, word, source, 1);
                    let rest = ir.binary_constant(Xor, Type::I32, within, bits - 1);
                    ir.binary(backward, word, first, rest)
                }
            };
            let kept = ir.binary(forward, word, sink, within);
            ir.binary(Or, word, kept, carried)
        }
    };
    let fill = if op == Sar { sign_of(ir, source) } else { Operand::ZERO };
    let (source, sink) =
        (crosses.select(ir, word, fill, shifted), crosses.select(ir, word, shifted, joined));
    if op == Shl { Pair { low: source, high: sink } } else { Pair { low: sink, high: source } }
}

pub(super) fn compare(ir: &mut Builder, cond: Cond, left: Pair, right: Pair) -> Test {
    let word = ir.word();
    if cond.is_equality() {
        let Pair { low, high } = bitwise(ir, Xor, left, right);
        return Test::new(cond, word, ir.binary(Or, word, low, high), Operand::ZERO);
    }
    let low_cond = match cond {
        Cond::Lt => Cond::ULt,
        Cond::Le => Cond::ULe,
        Cond::Gt => Cond::UGt,
        Cond::Ge => Cond::UGe,
        unsigned => unsigned,
    };
    let by_high = ir.compare(cond, word, left.high, right.high);
    if right.low == Operand::ZERO && matches!(low_cond, Cond::ULt | Cond::UGe) {
        return Test::nonzero(Type::I32, by_high);
    }
    let by_low = ir.compare(low_cond, word, left.low, right.low);
    Test::nonzero(
        Type::I32,
        Test::new(Cond::Eq, word, left.high, right.high).select(ir, Type::I32, by_low, by_high),
    )
}
