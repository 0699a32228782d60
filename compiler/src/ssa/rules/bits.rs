//! Logic, shifts and rotations.

use super::found;
use crate::ir::BinaryOp::{self, Add, And, Mul, Or, RotateRight, Sar, Shl, Shr, Sub, Xor};
use crate::ir::fold::{self, unsigned, wrap};
use crate::ir::{Conversion, Type, UnaryOp};
use crate::ssa::{Builder, Op, Value};

impl Builder<'_> {
    /// An earlier value that agrees with `value` on the bits of `mask`.
    pub(super) fn strip(&self, mut value: Value, mask: i64) -> Value {
        const DEPTH: usize = 8;
        let below_top = (u64::MAX >> (mask | 1).leading_zeros()) as i64;
        for _ in 0..DEPTH {
            let [first, second, _] = self[value].args;
            let is_clear = |value, mask: i64| mask & !self.facts(value).zeros == 0;
            let earlier = match self[value].op {
                Op::Binary(And) if is_clear(first, mask & !self.facts(second).ones) => found(first),
                Op::Binary(Or | Xor) if is_clear(second, mask) => found(first),
                Op::Binary(Or | Xor) if is_clear(first, mask) => found(second),
                Op::Binary(Add) if is_clear(second, below_top) => found(first),
                Op::Convert(Conversion::SignExtend8) if mask >> 8 == 0 => found(first),
                Op::Convert(Conversion::SignExtend16) if mask >> 16 == 0 => found(first),
                _ => None,
            };
            let Some(earlier) = earlier else { break };
            value = earlier;
        }
        value
    }

    /// The constant count of a shift.
    pub(super) fn count(&self, shift: Value) -> Option<i64> {
        Some(self.bits(self[shift].args[1])? & i64::from(self[shift].ty.bits() - 1))
    }

    fn are_complements(&self, a: Value, b: Value) -> bool {
        let inverts = |a, b| self.operand_of(Op::Unary(UnaryOp::Not), a) == Some(b);
        inverts(a, b) || inverts(b, a)
    }

    pub(super) fn fold_and(&mut self, ty: Type, lhs: Value, rhs: Value) -> Option<Value> {
        let (left, right) = (self.facts(lhs), self.facts(rhs));
        if lhs == rhs || !left.zeros & !right.ones == 0 {
            return found(lhs);
        }
        if self.are_complements(lhs, rhs) {
            return Some(self.constant(ty, 0));
        }
        let mask = self.bits(rhs)?;
        let (stripped, [first, second, _]) = (self.strip(lhs, mask), self[lhs].args);
        match self[lhs].op {
            _ if stripped != lhs => Some(self.binary(And, stripped, rhs)),
            Op::Binary(And) => Some(self.by(And, first, self.bits(second)? & mask)),
            Op::Binary(Sar)
                if unsigned(ty, mask) & !(unsigned(ty, -1) >> self.count(lhs)?) == 0 =>
            {
                let shifted = self.binary(Shr, first, second);
                Some(self.binary(And, shifted, rhs))
            }
            Op::Convert(Conversion::SignExtend32 | Conversion::ZeroExtend32) if mask >> 32 == 0 => {
                let narrow = self.by(And, first, mask);
                Some(self.resize(ty, narrow))
            }
            _ => None,
        }
    }

    pub(super) fn fold_or(
        &mut self,
        op: BinaryOp,
        ty: Type,
        lhs: Value,
        rhs: Value,
    ) -> Option<Value> {
        if lhs == rhs {
            return Some(if op == Or { lhs } else { self.constant(ty, 0) });
        }
        if self.are_complements(lhs, rhs) {
            return Some(self.constant(ty, -1));
        }
        let Some(right) = self.bits(rhs) else {
            return match [(lhs, rhs), (rhs, lhs)].map(|(a, b)| (self.as_binary(op, a), b)) {
                [(Some((a, b) | (b, a)), c), _] | [_, (Some((a, b) | (b, a)), c)] if a == c => {
                    Some(if op == Xor { b } else { self.binary(Or, a, b) })
                }
                _ => self.rotation(op, ty, lhs, rhs).or_else(|| self.blend(op, lhs, rhs)),
            };
        };
        let [first, second, _] = self[lhs].args;
        match (op, self[lhs].op) {
            (Xor, _) if right == -1 => Some(self.unary(UnaryOp::Not, lhs)),
            (Xor, Op::Compare(_)) if right == 1 => Some(self.compare(self.test(lhs).negated())),
            (_, Op::Binary(inner))
                if inner == op
                    && let Some(left) = self.bits(second) =>
            {
                Some(self.by(op, first, fold::binary(op, ty, left, right)?))
            }
            (Or, _) if right & !self.facts(lhs).ones == 0 => found(lhs),
            (Or, _) => Some(self.strip(lhs, !right))
                .filter(|&it| it != lhs)
                .map(|it| self.binary(Or, it, rhs)),
            _ => None,
        }
    }

    /// Two masked values: `a & m | b & m`, or `a & m | b & ~m`.
    fn blend(&mut self, op: BinaryOp, lhs: Value, rhs: Value) -> Option<Value> {
        let (left, right) = (self.as_binary(And, lhs)?, self.as_binary(And, rhs)?);
        let inverts = |a, b| self.operand_of(Op::Unary(UnaryOp::Not), a) == Some(b);
        match (left, right) {
            ((a, m) | (m, a), (b, n) | (n, b)) if m == n => {
                let both = self.binary(op, a, b);
                Some(self.binary(And, both, m))
            }
            ((a, m) | (m, a), (b, n) | (n, b)) | ((b, n) | (n, b), (a, m) | (m, a))
                if inverts(n, m) =>
            {
                let differing = self.binary(Xor, a, b);
                let chosen = self.binary(And, differing, m);
                Some(self.binary(Xor, chosen, b))
            }
            _ => None,
        }
    }

    /// `x << n op x >> (width - n)`, in any of the ways that C has for it.
    pub(super) fn rotation(
        &mut self,
        op: BinaryOp,
        ty: Type,
        lhs: Value,
        rhs: Value,
    ) -> Option<Value> {
        let shifts = |(a, b)| Some((self.as_binary(Shl, a)?, self.as_binary(Shr, b)?));
        let ((value, left), (same, right)) =
            [(lhs, rhs), (rhs, lhs)].into_iter().find_map(shifts)?;
        let width = i64::from(ty.bits());
        if let (Some(left), Some(right)) = (self.bits(left), self.bits(right)) {
            let is_whole = value == same && left + right == width && (1..width).contains(&left);
            return is_whole.then(|| self.by(RotateRight, value, right));
        }
        let plain = |count| {
            let count = self.strip(count, width - 1);
            self.operand_of(Op::Truncate, count).map_or(count, |wide| self.strip(wide, width - 1))
        };
        let negates = |a: Value, b| match (self[a].op, self[a].args) {
            (Op::Unary(UnaryOp::Neg), [n, ..]) => plain(n) == b,
            (Op::Binary(Sub), [whole, n, _]) => self.bits(whole) == Some(width) && plain(n) == b,
            _ => false,
        };
        let (up, down) = (plain(left), plain(right));
        // With a count of zero both halves are the value, which only `Or` leaves as it is.
        let is_whole = value == same && op == Or && (negates(up, down) || negates(down, up));
        is_whole.then(|| self.binary(RotateRight, value, right))
    }

    pub(super) fn fold_shift(
        &mut self,
        op: BinaryOp,
        ty: Type,
        lhs: Value,
        rhs: Value,
    ) -> Option<Value> {
        let (width, all) = (i64::from(ty.bits()), unsigned(ty, -1));
        if self.bits(lhs) == Some(0) {
            return found(lhs);
        }
        if op == Sar && self.facts(lhs).min >= 0 {
            return Some(self.binary(Shr, lhs, rhs));
        }
        let Some(count) = self.bits(rhs) else {
            let plain = self.strip(rhs, width - 1);
            return (op == RotateRight && plain != rhs).then(|| self.binary(op, lhs, plain));
        };
        if !(1..width).contains(&count) {
            return Some(if count % width == 0 {
                lhs
            } else {
                self.by(op, lhs, count & (width - 1))
            });
        }
        let kept = match op {
            Shl => (all >> count) as i64,
            RotateRight => -1,
            _ => wrap(ty, (all << count) as i64),
        };
        let (stripped, [first, second, _]) = (self.strip(lhs, kept), self[lhs].args);
        let Op::Binary(inner) = self[lhs].op else { return None };
        if stripped != lhs {
            return Some(self.binary(op, stripped, rhs));
        }
        if (op, inner) == (Shl, Mul) {
            return Some(self.by(Mul, first, self.bits(second)? << count));
        }
        let before = inner.is_shift().then(|| self.count(lhs))??;
        match (inner, op) {
            (Shl, Shl) | (Shr, Shr) if before + count >= width => Some(self.constant(ty, 0)),
            (Sar, Sar) => Some(self.by(Sar, first, (before + count).min(width - 1))),
            _ if inner == op => Some(self.by(op, first, before + count)),
            (Shl, Shr) if before == count => Some(self.by(And, first, (all >> count) as i64)),
            (Shr | Sar, Shl) if before == count => Some(self.by(And, first, -1 << count)),
            (Sar, Shr) if count == width - 1 => Some(self.binary(Shr, first, rhs)),
            (Shl, Sar) if before == count => self.sign_extension(ty, first, width - count),
            _ => None,
        }
    }

    fn sign_extension(&mut self, ty: Type, value: Value, bits: i64) -> Option<Value> {
        match (ty, bits) {
            _ if self.facts(value).lies_within(-1 << (bits - 1), !(-1 << (bits - 1))) => {
                found(value)
            }
            (Type::I32, 8) => Some(self.convert(Conversion::SignExtend8, ty, value)),
            (Type::I32, 16) => Some(self.convert(Conversion::SignExtend16, ty, value)),
            (Type::I64, 32) => {
                let low = self.resize(Type::I32, value);
                Some(self.convert(Conversion::SignExtend32, ty, low))
            }
            _ => None,
        }
    }
}
