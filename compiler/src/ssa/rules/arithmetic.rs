//! Sums, differences and products of integers.

use super::found;
use crate::ir::BinaryOp::{Add, Mul, MulHigh, Sar, Shl, Sub, UMulHigh};
use crate::ir::{Type, UnaryOp};
use crate::ssa::{Builder, Op, Value};

const NEG: Op = Op::Unary(UnaryOp::Neg);

impl Builder<'_> {
    pub(super) fn fold_sum(&mut self, ty: Type, lhs: Value, rhs: Value) -> Option<Value> {
        if let Some(right) = self.bits(rhs) {
            let [first, second, _] = self[lhs].args;
            return match self[lhs].op {
                Op::Binary(Add) => {
                    Some(self.by(Add, first, self.bits(second)?.wrapping_add(right)))
                }
                Op::Binary(Sub) => {
                    let left = self.bits(first)?.wrapping_add(right);
                    let left = self.constant(ty, left);
                    Some(self.binary(Sub, left, second))
                }
                Op::Unary(UnaryOp::Not) if right == 1 => Some(self.unary(UnaryOp::Neg, first)),
                NEG => Some(self.binary(Sub, rhs, first)),
                _ => None,
            };
        }
        for (a, b) in [(lhs, rhs), (rhs, lhs)] {
            let [first, second, _] = self[b].args;
            let op = self[b].op;
            match op {
                NEG => return Some(self.binary(Sub, a, first)),
                Op::Binary(Sub) if second == a => return found(first),
                Op::Binary(Mul) if let Some(high) = self.signed_high(a, b) => return found(high),
                _ => {}
            }
        }
        if lhs == rhs {
            return Some(self.by(Shl, lhs, 1));
        }
        self.rotation(Add, ty, lhs, rhs)
    }

    /// The upper half of a signed product is the unsigned one, plus each factor times the other's sign.
    fn signed_high(&mut self, rest: Value, last: Value) -> Option<Value> {
        let (high, earlier) = match self.as_binary(Add, rest) {
            Some((a, b) | (b, a)) if self[a].op == Op::Binary(UMulHigh) => (a, Some(b)),
            _ => (rest, None),
        };
        let (x, y) = self.as_binary(UMulHigh, high)?;
        let top = i64::from(self[x].ty.bits()) - 1;
        let is_sign_of = |sign, value| self.with_constant(Sar, sign) == Some((value, top));
        let corrects = |term, signed, factor| matches!(self.as_binary(Mul, term), Some((a, b) | (b, a)) if a == factor && is_sign_of(b, signed));
        let is_whole = |(x, y)| {
            corrects(last, x, y)
                && earlier.map_or(self.facts(y).min >= 0, |term| corrects(term, y, x))
        };
        [(x, y), (y, x)].into_iter().any(is_whole).then(|| self.binary(MulHigh, x, y))
    }

    pub(super) fn fold_difference(&mut self, ty: Type, lhs: Value, rhs: Value) -> Option<Value> {
        if let Some(right) = self.bits(rhs) {
            return Some(self.by(Add, lhs, right.wrapping_neg()));
        }
        let ((left, left_offset), (right, right_offset)) =
            (self.base_and_offset(lhs), self.base_and_offset(rhs));
        let offset = left_offset.wrapping_sub(right_offset);
        let rest = match (self.bits(lhs), self.as_binary(Add, left), self.as_binary(Add, right)) {
            _ if left == right => return Some(self.constant(ty, offset)),
            (Some(0), ..) => return Some(self.unary(UnaryOp::Neg, rhs)),
            (Some(-1), ..) => return Some(self.unary(UnaryOp::Not, rhs)),
            (Some(bits), ..) if right_offset != 0 => {
                let left = self.constant(ty, bits.wrapping_add(offset));
                return Some(self.binary(Sub, left, right));
            }
            (_, Some((a, b) | (b, a)), _) if a == right => b,
            (.., Some((a, b) | (b, a))) if a == left => self.unary(UnaryOp::Neg, b),
            (_, Some((a, b) | (b, a)), Some((c, d) | (d, c))) if a == c => self.binary(Sub, b, d),
            _ if let Some((_, rest)) = self.as_binary(Sub, right).filter(|it| it.0 == left) => rest,
            _ => return self.operand_of(NEG, rhs).map(|negated| self.binary(Add, lhs, negated)),
        };
        Some(self.by(Add, rest, offset))
    }

    pub(super) fn fold_product(&mut self, lhs: Value, rhs: Value) -> Option<Value> {
        let Some(right) = self.bits(rhs) else {
            let mut ways = [(lhs, rhs), (rhs, lhs)].into_iter();
            let (value, count) = ways.find_map(|(a, b)| Some((a, self.power_of_two(b)?)))?;
            return Some(self.binary(Shl, value, count));
        };
        let [first, second, _] = self[lhs].args;
        match self[lhs].op {
            _ if right == -1 => Some(self.unary(UnaryOp::Neg, lhs)),
            Op::Binary(Mul) => Some(self.by(Mul, first, self.bits(second)?.wrapping_mul(right))),
            Op::Binary(Shl) => Some(self.by(Mul, first, right << self.count(lhs)?)),
            NEG => Some(self.by(Mul, first, right.wrapping_neg())),
            _ => None,
        }
    }

    /// The `n` of `1 << n`.
    pub(super) fn power_of_two(&self, value: Value) -> Option<Value> {
        let (one, count) = self.as_binary(Shl, value)?;
        (self.bits(one) == Some(1)).then_some(count)
    }
}
