//! Division. That by a constant becomes a multiplication by its reciprocal in fixed point.
//!
//! With `m = ⌈2^k / d⌉`, `⌊n·m / 2^k⌋` equals `⌊n / d⌋` as long as `n · (m·d − 2^k) < 2^k`, since
//! the error then stays below the `1/d` that separates `n / d` from the next integer.

use crate::ir::BinaryOp::{
    self, Add, And, Div, Mul, MulHigh, Rem, Sar, Shr, Sub, UDiv, UMulHigh, URem,
};
use crate::ir::{Conversion, Type, UnaryOp, fold};
use crate::ssa::{Builder, Stage, Value};
use crate::target::Optimize;

impl Builder<'_> {
    pub(super) fn fold_division(
        &mut self,
        op: BinaryOp,
        ty: Type,
        lhs: Value,
        rhs: Value,
    ) -> Option<Value> {
        let (left, right, is_signed) = (self.facts(lhs), self.facts(rhs), matches!(op, Div | Rem));
        let (is_natural, is_quotient) = (left.min >= 0 && right.min >= 0, matches!(op, Div | UDiv));
        if is_signed && is_natural {
            return Some(self.binary(if is_quotient { UDiv } else { URem }, lhs, rhs));
        }
        if is_natural && left.max < right.min {
            return Some(if is_quotient { self.constant(ty, 0) } else { lhs });
        }
        if let Some(count) = self.power_of_two(rhs).filter(|_| !is_signed) {
            let mask = (!is_quotient).then(|| self.by(Add, rhs, -1));
            return Some(self.binary(
                if is_quotient { Shr } else { And },
                lhs,
                mask.unwrap_or(count),
            ));
        }
        // At `-O1` there is no later sweep.
        let is_quick = self.shell.settings.optimize == Optimize::Quick;
        if self.stage < if is_quick { Stage::Settled } else { Stage::Late } {
            return None;
        }
        let Some(divisor) = self.bits(rhs) else {
            let is_short =
                ty == Type::I64 && is_natural && left.max.max(right.max) <= u32::MAX.into();
            return is_short.then(|| {
                let [lhs, rhs] = [lhs, rhs].map(|it| self.resize(Type::I32, it));
                let narrow = self.binary(op, lhs, rhs);
                self.resize(ty, narrow)
            });
        };
        let is_wanted = self.shell.settings.optimize != Optimize::Size || divisor.count_ones() == 1;
        let quotient = match divisor {
            _ if !is_wanted => return None,
            2.. if is_signed => self.signed_quotient(ty, lhs, divisor),
            2.. => self.unsigned_quotient(ty, lhs, divisor),
            -0x7fff_ffff..=-2 if is_signed => {
                let opposite = self.signed_quotient(ty, lhs, -divisor);
                self.unary(UnaryOp::Neg, opposite)
            }
            _ => return None,
        };
        let product = (!is_quotient).then(|| self.binary(Mul, quotient, rhs));
        Some(product.map_or(quotient, |product| self.binary(Sub, lhs, product)))
    }

    /// The upper half of a product, shifted right. A register that holds the whole product needs one shift.
    fn high_product(&mut self, op: BinaryOp, value: Value, multiplier: i64, shift: i64) -> Value {
        let (extension, shifts) = match op {
            MulHigh => (Conversion::SignExtend32, Sar),
            _ => (Conversion::ZeroExtend32, Shr),
        };
        if self[value].ty == self.word {
            let high = self.by(op, value, multiplier);
            return self.by(shifts, high, shift);
        }
        let wide = self.convert(extension, self.word, value);
        let product = self.by(Mul, wide, multiplier);
        let high = self.by(shifts, product, 32 + shift);
        self.resize(Type::I32, high)
    }

    fn unsigned_quotient(&mut self, ty: Type, dividend: Value, divisor: i64) -> Value {
        let magnitude = ty.bits() - u32::from(self.facts(dividend).min >= 0);
        let (multiplier, shift) = reciprocal(divisor, ty.bits(), magnitude);
        if multiplier >> ty.bits() == 0 {
            return self.high_product(UMulHigh, dividend, multiplier as i64, shift);
        }
        // The multiplier's top bit did not fit, so the dividend is added, halved against overflow.
        let high =
            self.high_product(UMulHigh, dividend, fold::unsigned(ty, multiplier as i64) as i64, 0);
        let difference = self.binary(Sub, dividend, high);
        let half = self.by(Shr, difference, 1);
        let mean = self.binary(Add, half, high);
        self.by(Shr, mean, shift - 1)
    }

    fn signed_quotient(&mut self, ty: Type, dividend: Value, divisor: i64) -> Value {
        let sign = self.by(Sar, dividend, (ty.bits() - 1).into());
        if divisor.count_ones() == 1 {
            // A shift rounds down, so a negative dividend first gets `divisor - 1` added.
            let bias = self.by(Shr, sign, (ty.bits() - divisor.ilog2()).into());
            let biased = self.binary(Add, bias, dividend);
            return self.by(Sar, biased, divisor.ilog2().into());
        }
        let (multiplier, shift) = reciprocal(divisor, ty.bits(), ty.bits() - 1);
        let multiplier = fold::wrap(ty, multiplier as i64);
        let floor = if multiplier < 0 {
            let high = self.high_product(MulHigh, dividend, multiplier, 0);
            let high = self.binary(Add, high, dividend);
            self.by(Sar, high, shift)
        } else {
            self.high_product(MulHigh, dividend, multiplier, shift)
        };
        self.binary(Sub, floor, sign)
    }
}

/// The multiplier `⌈2^(width + shift) / divisor⌉` with the least shift that is exact for every
/// dividend up to `2^magnitude`.
fn reciprocal(divisor: i64, width: u32, magnitude: u32) -> (u128, i64) {
    let divisor = divisor as u128;
    let mut shift = 0;
    loop {
        let scale = 1_u128 << (width + shift);
        let multiplier = scale.div_ceil(divisor);
        if multiplier * divisor - scale <= scale >> magnitude {
            return (multiplier, shift.into());
        }
        shift += 1;
    }
}
