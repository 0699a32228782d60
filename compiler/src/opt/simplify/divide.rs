//! Division by a constant, as a multiplication by its reciprocal in fixed point.
//!
//! With `m = ⌈2^k / d⌉`, `⌊n·m / 2^k⌋` equals `⌊n / d⌋` as long as `n · (m·d − 2^k) < 2^k`, since
//! the error then stays below the `1/d` that separates `n / d` from the next integer.

use super::Simplifier;
use crate::ir::{BinaryOp, Inst, Operand, Reg, Type, fold};

impl Simplifier<'_> {
    /// The last instruction of a cheaper sequence, after emitting the others.
    pub(super) fn divide(
        &mut self,
        op: BinaryOp,
        ty: Type,
        dst: Reg,
        dividend: Operand,
        divisor: i64,
    ) -> Option<Inst> {
        if divisor < 2 {
            return None;
        }
        let is_signed = matches!(op, BinaryOp::Div | BinaryOp::Rem);
        if is_signed && ty == Type::I32 && *self.range(dividend).start() >= 0 {
            let op = if op == BinaryOp::Div { BinaryOp::UDiv } else { BinaryOp::URem };
            return Some(self.with_constant(op, ty, dst, dividend, divisor));
        }
        let quotient = if is_signed {
            self.signed_quotient(ty, dividend, divisor)
        } else {
            self.unsigned_quotient(ty, dividend, divisor)
        };
        if matches!(op, BinaryOp::Div | BinaryOp::UDiv) {
            return Some(Inst::Copy { ty, dst, src: quotient });
        }
        let product = self.by_constant(BinaryOp::Mul, ty, quotient, divisor);
        Some(Inst::Binary { op: BinaryOp::Sub, ty, dst, lhs: dividend, rhs: product })
    }

    fn unsigned_quotient(&mut self, ty: Type, dividend: Operand, divisor: i64) -> Operand {
        let (multiplier, shift) = reciprocal(divisor, ty.bits(), ty.bits());
        let high = self.by_constant(BinaryOp::UMulHigh, ty, dividend, multiplier as i64);
        if multiplier >> ty.bits() == 0 {
            return self.by_constant(BinaryOp::Shr, ty, high, shift.into());
        }
        // The multiplier's top bit did not fit, so the dividend is added, halved against overflow.
        let difference = self.compute(BinaryOp::Sub, ty, dividend, high);
        let half = self.by_constant(BinaryOp::Shr, ty, difference, 1);
        let mean = self.compute(BinaryOp::Add, ty, half, high);
        self.by_constant(BinaryOp::Shr, ty, mean, i64::from(shift) - 1)
    }

    fn signed_quotient(&mut self, ty: Type, dividend: Operand, divisor: i64) -> Operand {
        let sign = self.by_constant(BinaryOp::Sar, ty, dividend, (ty.bits() - 1).into());
        if divisor.count_ones() == 1 {
            // A shift rounds down, so a negative dividend first gets `divisor - 1` added.
            let bias =
                self.by_constant(BinaryOp::Shr, ty, sign, (ty.bits() - divisor.ilog2()).into());
            let biased = self.compute(BinaryOp::Add, ty, bias, dividend);
            return self.by_constant(BinaryOp::Sar, ty, biased, divisor.ilog2().into());
        }
        let (multiplier, shift) = reciprocal(divisor, ty.bits(), ty.bits() - 1);
        let mut high = self.by_constant(BinaryOp::MulHigh, ty, dividend, multiplier as i64);
        if fold::wrap(ty, multiplier as i64) < 0 {
            high = self.compute(BinaryOp::Add, ty, high, dividend);
        }
        let floor = self.by_constant(BinaryOp::Sar, ty, high, shift.into());
        self.compute(BinaryOp::Sub, ty, floor, sign)
    }

    fn compute(&mut self, op: BinaryOp, ty: Type, lhs: Operand, rhs: Operand) -> Operand {
        self.temporary(ty, |dst| Inst::Binary { op, ty, dst, lhs, rhs })
    }

    fn by_constant(&mut self, op: BinaryOp, ty: Type, lhs: Operand, rhs: i64) -> Operand {
        let rhs = self.function.constant(ty, rhs);
        self.compute(op, ty, lhs, rhs)
    }
}

/// The multiplier `⌈2^(width + shift) / divisor⌉` with the least shift that is exact for every
/// dividend up to `2^magnitude`.
fn reciprocal(divisor: i64, width: u32, magnitude: u32) -> (u128, u32) {
    let divisor = divisor as u128;
    let mut shift = 0;
    loop {
        let scale = 1_u128 << (width + shift);
        let multiplier = scale.div_ceil(divisor);
        if multiplier * divisor - scale <= scale >> magnitude {
            return (multiplier, shift);
        }
        shift += 1;
    }
}
