//! Algebraic rewrites of integer operations, conversions and comparisons.

use std::ops::RangeInclusive;

use super::Simplifier;
use crate::ir::fold::{self, Reduced};
use crate::ir::{Access, Address, BinaryOp, Cond, Conversion, Index, Inst, Operand, Reg, Type};

/// A comparison's operands.
type Test = (Cond, Type, Operand, Operand);

impl Simplifier<'_> {
    /// An instruction that does the same and is simpler. Any that it needs first are emitted.
    #[inline]
    pub(super) fn rewrite(&mut self, inst: Inst) -> Option<Inst> {
        match inst {
            Inst::Binary { op, ty, dst, lhs, rhs } if ty.is_integer() => {
                self.binary(op, ty, dst, lhs, rhs)
            }
            Inst::Load { stored, access: Access::Plain, dst, address } => {
                let bits = self.constants.read(stored, address, self.endian)?;
                Some(self.assign(stored.ty(), dst, bits))
            }
            Inst::Unary { op, ty, dst, src } => {
                let value = fold::unary(op, ty, self.constant(ty, src)?)?;
                Some(self.assign(ty, dst, value))
            }
            Inst::Convert { op, from, to, dst, src } => self.convert(op, (from, to), dst, src),
            Inst::Compare { cond, ty, dst, lhs, rhs } => match self.test((cond, ty, lhs, rhs)) {
                Ok(holds) => Some(self.assign(Type::I32, dst, holds.into())),
                Err((Cond::Ne, Type::I32, src, Operand::ZERO))
                    if is_within(self.range(src), 0..=1) =>
                {
                    Some(Inst::Copy { ty: Type::I32, dst, src })
                }
                Err((cond, ty, lhs, rhs)) => {
                    Some(Inst::Compare { cond, ty, dst, lhs, rhs }).filter(|it| *it != inst)
                }
            },
            Inst::AddressOf { dst, address: Address { base, index: None, offset }, .. } => {
                let (op, ty, rhs) =
                    (BinaryOp::Add, self.word, self.function.constant(self.word, offset.into()));
                (offset == 0 || base.reg().is_some() || base.is_constant())
                    .then_some(Inst::Binary { op, ty, dst, lhs: base, rhs })
            }
            _ => None,
        }
    }

    fn assign(&mut self, ty: Type, dst: Reg, value: i64) -> Inst {
        Inst::Copy { ty, dst, src: self.function.constant(ty, value) }
    }

    pub(super) fn with_constant(
        &mut self,
        op: BinaryOp,
        ty: Type,
        dst: Reg,
        lhs: Operand,
        rhs: i64,
    ) -> Inst {
        Inst::Binary { op, ty, dst, lhs, rhs: self.function.constant(ty, rhs) }
    }

    fn binary(
        &mut self,
        op: BinaryOp,
        ty: Type,
        dst: Reg,
        lhs: Operand,
        rhs: Operand,
    ) -> Option<Inst> {
        match (self.constant(ty, lhs), self.constant(ty, rhs)) {
            (Some(left), Some(right)) => {
                Some(self.assign(ty, dst, fold::binary(op, ty, left, right)?))
            }
            (Some(_), None) if op.commutes() => {
                Some(Inst::Binary { op, ty, dst, lhs: rhs, rhs: lhs })
            }
            (Some(left), None)
                if matches!(
                    (op, left),
                    (BinaryOp::Shl | BinaryOp::Shr, 0) | (BinaryOp::Sar, -1 | 0)
                ) =>
            {
                Some(self.assign(ty, dst, left))
            }
            (None, Some(right)) => self.binary_with_constant(op, ty, dst, lhs, right),
            _ => match op {
                BinaryOp::Or | BinaryOp::Xor
                    if let Some((lhs, rhs)) = self.rotation(op, ty, lhs, rhs) =>
                {
                    Some(Inst::Binary { op: BinaryOp::RotateRight, ty, dst, lhs, rhs })
                }
                BinaryOp::Add if ty == self.word => {
                    let scaled = self.scaled_sum(lhs, rhs).or_else(|| self.scaled_sum(rhs, lhs));
                    scaled.map(|address| Inst::AddressOf { ty, dst, address })
                }
                _ => None,
            },
        }
    }

    fn binary_with_constant(
        &mut self,
        op: BinaryOp,
        ty: Type,
        dst: Reg,
        lhs: Operand,
        rhs: i64,
    ) -> Option<Inst> {
        use BinaryOp::*;
        match fold::reduce(op, rhs) {
            Some(Reduced::Lhs) => return Some(Inst::Copy { ty, dst, src: lhs }),
            Some(Reduced::Zero) => return Some(self.assign(ty, dst, 0)),
            Some(Reduced::Cheaper(op, rhs)) => {
                return Some(self.with_constant(op, ty, dst, lhs, rhs));
            }
            None => {}
        }
        match op {
            Sub => return Some(self.with_constant(Add, ty, dst, lhs, rhs.wrapping_neg())),
            Add if ty == self.word
                && lhs.reg().is_none()
                && rhs.unsigned_abs() < Address::MAX_OFFSET =>
            {
                return Some(Inst::AddressOf { ty, dst, address: Address::at(lhs, rhs as i32) });
            }
            And if ty == Type::I32
                && rhs > 0
                && rhs & (rhs + 1) == 0
                && is_within(self.range(lhs), 0..=rhs) =>
            {
                return Some(Inst::Copy { ty, dst, src: lhs });
            }
            _ if op.is_division() => return self.divide(op, ty, dst, lhs, rhs),
            _ => {}
        }
        let Inst::Binary { op: inner, ty: inner_ty, lhs, rhs: first, .. } =
            self.sole_producer(lhs)?
        else {
            return None;
        };
        let first = self.constant(ty, first).filter(|_| (inner, inner_ty) == (op, ty))?;
        let combined = match op {
            Add | Mul | And | Or | Xor => fold::binary(op, ty, first, rhs)?,
            Shl | Shr | Sar if first >= 0 && rhs >= 0 => {
                first.checked_add(rhs).filter(|&sum| sum < ty.bits().into())?
            }
            _ => return None,
        };
        Some(self.with_constant(op, ty, dst, lhs, combined))
    }

    /// `base + (index << shift)` as an address.
    fn scaled_sum(&self, base: Operand, scaled: Operand) -> Option<Address> {
        let Inst::Binary { op: BinaryOp::Shl, ty, lhs, rhs, .. } = self.sole_producer(scaled)?
        else {
            return None;
        };
        let shift =
            u32::try_from(self.constant(ty, rhs)?).ok().filter(|&it| it <= Index::MAX_SHIFT)?;
        (ty == self.word).then_some(Address {
            base,
            index: Some(Index::new(lhs.reg()?, shift)),
            offset: 0,
        })
    }

    /// The value and the count, if the operands are opposite shifts of it that make a rotation.
    fn rotation(
        &self,
        op: BinaryOp,
        ty: Type,
        a: Operand,
        b: Operand,
    ) -> Option<(Operand, Operand)> {
        let shift = |operand, wanted| match self.producer(operand)? {
            Inst::Binary { op, ty: shifted, lhs, rhs, .. } if (op, shifted) == (wanted, ty) => {
                Some((lhs, rhs))
            }
            _ => None,
        };
        let pair = |left, right| shift(left, BinaryOp::Shl).zip(shift(right, BinaryOp::Shr));
        let ((value, left), (same, right)) = pair(a, b).or_else(|| pair(b, a))?;
        let width = i64::from(ty.bits());
        let is_rest_of = |count: Operand, other: Operand| {
            matches!(self.producer(count), Some(Inst::Binary { op: BinaryOp::Sub, ty, lhs, rhs, .. })
                if rhs == other && self.constant(ty, lhs) == Some(width))
        };
        let fill_the_width =
            match self.constant(Type::I32, left).zip(self.constant(Type::I32, right)) {
                Some((left, right)) => left > 0 && right > 0 && left + right == width,
                None => op == BinaryOp::Or && (is_rest_of(left, right) || is_rest_of(right, left)),
            };
        (value == same && fill_the_width).then_some((value, right))
    }

    fn convert(
        &mut self,
        op: Conversion,
        (from, to): (Type, Type),
        dst: Reg,
        src: Operand,
    ) -> Option<Inst> {
        if let Some(value) = self.constant(from, src) {
            return Some(self.assign(to, dst, fold::convert(op, to, value)?));
        }
        let Some(bits) = op.extended_bits() else {
            return match (op, self.producer(src)?) {
                (
                    Conversion::Bitcast,
                    Inst::Convert { op: Conversion::Bitcast, from: original, src, .. },
                ) if original == to => Some(Inst::Copy { ty: to, dst, src }),
                _ => None,
            };
        };
        if to == Type::I32 && is_within(self.range(src), range_of(op)) {
            return Some(Inst::Copy { ty: to, dst, src });
        }
        if bits < 32 {
            return self.low_bits(src, bits).map(|src| Inst::Convert { op, from, to, dst, src });
        }
        match self.sole_producer(src) {
            Some(Inst::Convert { op: inner, src, .. })
                if inner.extended_bits().is_some_and(|bits| bits < 32)
                    && (op == Conversion::SignExtend32 || *range_of(inner).start() == 0) =>
            {
                Some(Inst::Convert { op: inner, from, to, dst, src })
            }
            // Of the two extensions of a number that is not negative, this one can be free.
            _ if op == Conversion::SignExtend32 && *self.range(src).start() >= 0 => {
                Some(Inst::Convert { op: Conversion::ZeroExtend32, from, to, dst, src })
            }
            _ => None,
        }
    }

    /// Bounds on `operand`, read as a signed `I32`.
    pub(super) fn range(&self, operand: Operand) -> RangeInclusive<i64> {
        let definition = operand.reg().and_then(|reg| self.history.definition(reg));
        let known = definition.and_then(|index| match self.function.insts[index] {
            Inst::Compare { .. } => Some(0..=1),
            Inst::Load { stored, .. } => stored.extension().map(range_of),
            Inst::Convert { op, .. } => {
                op.extended_bits().filter(|&bits| bits < 32).map(|_| range_of(op))
            }
            Inst::Binary { op, ty, rhs, .. } => match (op, ty, self.constant(Type::I32, rhs)?) {
                (BinaryOp::And, _, mask @ 0..) => Some(0..=mask),
                (BinaryOp::Shr, Type::I32, count @ 1..32) => Some(0..=i64::from(u32::MAX >> count)),
                _ => None,
            },
            _ => None,
        });
        known.unwrap_or(range_of(Conversion::SignExtend32))
    }

    /// The test's outcome if that is known, or else its simplest form.
    fn test(&self, (cond, ty, lhs, rhs): Test) -> Result<bool, Test> {
        if !ty.is_integer() {
            let operands = [lhs, rhs].map(|operand| self.constant(ty, operand));
            return fold::compare_floats(cond, ty, operands).ok_or((cond, ty, lhs, rhs));
        }
        match (self.constant(ty, lhs), self.constant(ty, rhs)) {
            (Some(left), Some(right)) => Ok(fold::compare(cond, left, right)),
            _ if lhs == rhs => Ok(fold::compare(cond, 0, 0)),
            (Some(_), None) => self.test((cond.swapped(), ty, rhs, lhs)),
            (None, Some(0)) if cond.is_equality() => match self.producer(lhs) {
                Some(Inst::Compare { cond: inner, ty, lhs, rhs, .. }) => {
                    Err((if cond == Cond::Ne { inner } else { inner.negated(ty) }, ty, lhs, rhs))
                }
                Some(Inst::Convert { op, src, .. }) if op.extended_bits() == Some(32) => {
                    self.test((cond, Type::I32, src, Operand::ZERO))
                }
                _ if lhs.slot().is_some() && ty == self.word => Ok(cond == Cond::Ne),
                _ => Err((cond, ty, lhs, rhs)),
            },
            _ => Err((cond, ty, lhs, rhs)),
        }
    }

    /// Emits a branch or a switch, or a jump or nothing if its outcome is known.
    pub(super) fn branch(&mut self, inst: Inst) {
        let taken = match inst {
            Inst::Branch { cond, ty, lhs, rhs, target } => match self.test((cond, ty, lhs, rhs)) {
                Ok(holds) => holds.then_some(target),
                Err((cond, ty, lhs, rhs)) => {
                    return self.push(Inst::Branch { cond, ty, lhs, rhs, target });
                }
            },
            Inst::Switch { ty, value, switch } if let Some(value) = self.constant(ty, value) => {
                Some(self.function.switch(switch).target_for(value))
            }
            _ => return self.push(inst),
        };
        self.history.skip(self.function, &inst);
        if let Some(target) = taken {
            self.history.expect_jump(target);
            self.push(Inst::Jump(target));
        }
    }
}

/// The values that an extension can give.
fn range_of(extension: Conversion) -> RangeInclusive<i64> {
    let bits = extension.extended_bits().unwrap_or(32);
    match extension {
        Conversion::ZeroExtend8 | Conversion::ZeroExtend16 | Conversion::ZeroExtend32 => {
            0..=(1 << bits) - 1
        }
        _ => -1 << (bits - 1)..=(1 << (bits - 1)) - 1,
    }
}

fn is_within(inner: RangeInclusive<i64>, outer: RangeInclusive<i64>) -> bool {
    outer.start() <= inner.start() && inner.end() <= outer.end()
}
