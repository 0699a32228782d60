//! Floats. No rule changes a result, and none drops an exception other than "inexact", or what
//! a comparison raises for a NaN.

use super::found;
use crate::ir::BinaryOp::{self, Add, Div, Mul, PairSingles, Sub};
use crate::ir::Conversion::{self, Bitcast, FloatToFloat, HighSingle, LowSingle};
use crate::ir::Conversion::{FloatToSigned, FloatToUnsigned, SignedToFloat, UnsignedToFloat};
use crate::ir::{Cond, Type, UnaryOp, fold};
use crate::ssa::{Builder, Op, Test, Value};

/// Whether a float is as ordinary as the operands and the result of a folded operation must be.
fn is_plain(number: f64, ty: Type) -> bool {
    number == 0.0 || if ty == Type::F32 { (number as f32).is_normal() } else { number.is_normal() }
}

impl Builder<'_> {
    fn number_of(&self, value: Value) -> Option<f64> {
        let (bits, ty) = (self.bits(value)?, self[value].ty);
        let number = match ty {
            Type::F32 => f32::from_bits(bits as u32).into(),
            Type::F64 => f64::from_bits(bits as u64),
            _ => return None,
        };
        is_plain(number, ty).then_some(number)
    }

    /// The constant nearest to `number`, if that needs no rounding or the mode is the usual one.
    fn float(&mut self, ty: Type, number: f64) -> Option<Value> {
        let bits = match ty {
            _ if !is_plain(number, ty) => return None,
            Type::F32
                if !self.shell.settings.rounding_math || f64::from(number as f32) == number =>
            {
                (number as f32).to_bits().into()
            }
            Type::F64 => number.to_bits() as i64,
            _ => return None,
        };
        Some(self.constant(ty, bits))
    }

    /// The `F32` that equals the `F64` with these bits.
    pub(super) fn as_single(&mut self, bits: i64) -> Option<Value> {
        let number = f64::from_bits(bits as u64);
        (f64::from(number as f32) == number).then(|| self.float(Type::F32, number))?
    }

    pub(super) fn fold_floats(
        &mut self,
        op: BinaryOp,
        ty: Type,
        lhs: Value,
        rhs: Value,
    ) -> Option<Value> {
        if op == PairSingles {
            return self.fold_pair(lhs, rhs);
        }
        let settings = self.shell.settings;
        if settings.rounding_math {
            return None;
        }
        let negated = self.operand_of(Op::Unary(UnaryOp::Neg), rhs);
        match (op, self.number_of(lhs), self.number_of(rhs)) {
            // A `double` has more than twice the digits, so a `float` result is not rounded twice.
            (_, Some(left), Some(right)) => {
                let result = match op {
                    Add => left + right,
                    Sub => left - right,
                    Mul => left * right,
                    Div => left / right,
                    _ => return None,
                };
                let underflows =
                    result == 0.0 && matches!(op, Mul | Div) && left != 0.0 && right != 0.0;
                self.float(ty, result).filter(|_| !underflows)
            }
            (Add | Mul, Some(_), None) => Some(self.binary(op, rhs, lhs)),
            (Mul | Div, _, Some(1.0)) if !settings.signaling_nans => found(lhs),
            (Sub, ..) if self.bits(rhs) == Some(0) && !settings.signaling_nans => found(lhs),
            (Mul, _, Some(2.0)) => Some(self.binary(Add, lhs, lhs)),
            (Div, _, Some(right)) if right != 0.0 && right.to_bits() << 12 == 0 => {
                let reciprocal = self.float(ty, right.recip())?;
                Some(self.binary(Mul, lhs, reciprocal))
            }
            (Add, ..) => negated.map(|it| self.binary(Sub, lhs, it)),
            (Sub, ..) => negated.map(|it| self.binary(Add, lhs, it)),
            _ => None,
        }
    }

    pub(super) fn fold_root(&mut self, ty: Type, value: Value) -> Option<Value> {
        let number = self.number_of(value).filter(|_| !self.shell.settings.rounding_math)?;
        self.float(ty, number.sqrt())
    }

    /// The outcome of asking whether a float lies beyond an infinity, or a magnitude below zero.
    pub(super) fn compare_with_limit(&self, test: Test) -> Option<bool> {
        let settings = self.shell.settings;
        let is_impossible = |test: Test| {
            let limit = self.bits(test.rhs).map(|bits| match test.ty {
                Type::F32 => f32::from_bits(bits as u32).into(),
                _ => f64::from_bits(bits as u64),
            });
            match (test.cond.split().0, limit) {
                (Cond::Gt, Some(f64::INFINITY)) | (Cond::Lt, Some(f64::NEG_INFINITY)) => true,
                (Cond::Lt, Some(0.0)) => self[test.lhs].op == Op::Unary(UnaryOp::Abs),
                _ => false,
            }
        };
        match test {
            _ if settings.rounding_math || settings.signaling_nans => None,
            _ if is_impossible(test) => found(false),
            _ if is_impossible(test.negated()) => found(true),
            _ => None,
        }
    }

    fn fold_pair(&mut self, low: Value, high: Value) -> Option<Value> {
        if let (Some(low), Some(high)) = (self.bits(low), self.bits(high)) {
            return Some(self.constant(Type::F64, i64::from(low as u32) | high << 32));
        }
        let whole = self.operand_of(Op::Convert(LowSingle), low)?;
        (self.operand_of(Op::Convert(HighSingle), high) == Some(whole)).then_some(whole)
    }

    pub(super) fn fold_float_conversion(
        &mut self,
        op: Conversion,
        to: Type,
        value: Value,
    ) -> Option<Value> {
        let (from, [first, second, _], settings) =
            (self[value].ty, self[value].args, self.shell.settings);
        match (op, self[value].op) {
            (LowSingle, Op::Constant) => Some(self.constant(to, first.0.into())),
            (HighSingle, Op::Constant) => Some(self.constant(to, second.0.into())),
            (LowSingle, Op::Binary(PairSingles)) | (Bitcast, Op::Convert(Bitcast)) => found(first),
            (HighSingle, Op::Binary(PairSingles)) => found(second),
            (LowSingle | HighSingle | Bitcast, Op::Undefined) => Some(self.undefined(to)),
            (FloatToFloat, Op::Constant) => self.float(to, self.number_of(value)?),
            (FloatToFloat, Op::Convert(FloatToFloat)) if !settings.signaling_nans => {
                (self[first].ty == to && to.size() < from.size()).then_some(first)
            }
            (FloatToFloat, Op::Binary(op @ (Add | Sub | Mul | Div)))
                if (from, to) == (Type::F64, Type::F32) =>
            {
                let (left, right) = (self.single_of(first)?, self.single_of(second)?);
                (!settings.rounding_math).then(|| self.binary(op, left, right))
            }
            (FloatToFloat, Op::Unary(op @ (UnaryOp::Neg | UnaryOp::Abs)))
                if to == Type::F32 && !settings.signaling_nans =>
            {
                let single = self.single_of(first)?;
                Some(self.unary(op, single))
            }
            (SignedToFloat | UnsignedToFloat, Op::Constant) => {
                let bits = self.bits(value)?;
                let integer = if op == SignedToFloat {
                    bits.into()
                } else {
                    i128::from(fold::unsigned(from, bits))
                };
                (integer as f64 as i128 == integer).then(|| self.float(to, integer as f64))?
            }
            (UnsignedToFloat, _) if self.facts(value).min >= 0 => {
                Some(self.convert(SignedToFloat, to, value))
            }
            (FloatToSigned | FloatToUnsigned, Op::Constant) => {
                let number = self.number_of(value)?;
                let (whole, count) = (number as i128, 1 << to.bits());
                let least = if op == FloatToSigned { -count / 2 } else { 0 };
                (least..least + count).contains(&whole).then(|| self.constant(to, whole as i64))
            }
            _ => None,
        }
    }

    /// The `F32` that an `F64` was made from, or equals.
    fn single_of(&mut self, value: Value) -> Option<Value> {
        match self.bits(value) {
            Some(bits) => self.as_single(bits),
            None => self
                .operand_of(Op::Convert(FloatToFloat), value)
                .filter(|&it| self[it].ty == Type::F32),
        }
    }
}
