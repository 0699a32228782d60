//! Runs of IR instructions that one machine instruction can do.
//!
//! A value that passes from one instruction of a run to the next must have no other reader.

use rcc_isa::aarch64::{Access, Extend, GprOrZero, Shift, Size, is_bitmask};

use super::Emitter;
use super::arithmetic::{logic, shift};
use super::machine::{SPARE, gpr, size};
use crate::codegen::load_store::Scratch::{First, Second};
use crate::ir::{
    Address, BinaryOp, Cond, Conversion, Inst, Operand, Reg, Stored, Type, UnaryOp, fold,
};

/// An integer operation whose result has one reader.
#[derive(Clone, Copy)]
struct Step {
    op: BinaryOp,
    ty: Type,
    result: Operand,
    lhs: Operand,
    rhs: Operand,
}

impl Emitter<'_> {
    #[inline]
    pub(super) fn fuse_run(&mut self, insts: &[Inst]) -> Option<usize> {
        match *insts {
            [ref inst @ Inst::CopyIf { cond, ty, dst, lhs, rhs, .. }, ..]
                if !self.function.regs[dst.index()].is_vector() =>
            {
                let (cond, lhs, rhs) = self.comparands(cond, ty, lhs, rhs);
                self.set_flags(cond, ty, lhs, rhs);
                self.act_on_flags(cond, ty, inst);
                Some(1)
            }
            [
                Inst::Load { stored, dst: loaded, address, .. },
                Inst::Convert { op, to: Type::I64, dst, src, .. },
                ..,
            ] if src == loaded.into() && self.allocation.is_used_once(loaded) => {
                let (access, memory) = (widening_load(stored, op)?, self.address(address));
                self.define(dst, |it, dst| it.general_access(access, stored.size(), dst, memory));
                Some(2)
            }
            [Inst::Binary { op, ty, dst, lhs, rhs }, ref next, ..]
                if ty.is_integer() && self.allocation.is_used_once(dst) =>
            {
                self.fuse_step(Step { op, ty, result: dst.into(), lhs, rhs }, next).map(|()| 2)
            }
            _ if !self.function.settings.optimizes() => None,
            [ref first @ (Inst::Load { .. } | Inst::Store { .. }), ref second, ..] => {
                self.access_pair(first, second).map(|()| 2)
            }
            [Inst::Convert { op, to, dst, src, .. }, ref next, ..]
                if self.allocation.is_used_once(dst) =>
            {
                self.with_extended((extension(op)?, to), dst, src, next).map(|()| 2)
            }
            [
                Inst::Unary { op: UnaryOp::Not, ty, dst: inverted, src },
                Inst::Binary { op: BinaryOp::And, ty: next, dst, lhs, rhs },
                ..,
            ] if ty == next && self.allocation.is_used_once(inverted) => {
                let other = partner(BinaryOp::And, inverted.into(), lhs, rhs)?;
                let (other, src) = (self.input(ty, other, First), self.input(ty, src, Second));
                self.define(dst, |it, dst| {
                    it.asm.bic(size(ty), gpr(dst), gpr(other), gpr(src), Shift::Lsl, 0);
                });
                Some(2)
            }
            _ => None,
        }
    }

    /// A sum or an address with `src`, extended to `between`, as its second part.
    fn with_extended(
        &mut self,
        (how, to): (Extend, Type),
        between: Reg,
        src: Operand,
        next: &Inst,
    ) -> Option<()> {
        let (op, ty, dst, other, shift) = match *next {
            Inst::Binary { op: op @ (BinaryOp::Add | BinaryOp::Sub), ty, dst, lhs, rhs } => {
                (op, ty, dst, partner(op, between.into(), lhs, rhs)?, 0)
            }
            Inst::AddressOf {
                ty,
                dst,
                address: Address { base, index: Some(index), offset: 0 },
            } if index.reg() == between => (BinaryOp::Add, ty, dst, base, index.shift().into()),
            Inst::Binary { op, ty: Type::I64, dst, lhs, rhs } if lhs == between.into() => {
                return self.scale_extended(how, op, dst, [src, rhs]);
            }
            _ => return self.access_extended(how, between, src, next),
        };
        if ty != to || other.is_constant() {
            return None;
        }
        let (other, src) =
            (gpr(self.input(ty, other, First)), gpr(self.input(Type::I32, src, Second)));
        self.define(dst, |it, dst| match op {
            BinaryOp::Add => it.asm.add_extended(size(ty), gpr(dst), other, src, how, shift),
            _ => it.asm.sub_extended(size(ty), gpr(dst), other, src, how, shift),
        });
        Some(())
    }

    /// Shifts or multiplies by a constant the 32 bits of `src`, as if they were extended first.
    fn scale_extended(
        &mut self,
        how: Extend,
        op: BinaryOp,
        dst: Reg,
        [src, by]: [Operand; 2],
    ) -> Option<()> {
        let by = self.function.constant_value(Type::I64, by)?;
        let fits = match op {
            BinaryOp::Shl => (1..=32).contains(&by),
            BinaryOp::Mul => (0..=i32::MAX.into()).contains(&by),
            _ => false,
        };
        if !fits || !matches!(how, Extend::Sxtw | Extend::Uxtw) {
            return None;
        }
        let src = gpr(self.input(Type::I32, src, First));
        if op == BinaryOp::Mul {
            self.integer_constant(Type::I32, gpr(SPARE), by);
        }
        self.define(dst, |it, dst| match (op, how) {
            (BinaryOp::Mul, Extend::Sxtw) => it.asm.smull(gpr(dst), src, gpr(SPARE)),
            (BinaryOp::Mul, _) => it.asm.umull(gpr(dst), src, gpr(SPARE)),
            (_, Extend::Sxtw) => it.asm.sbfm(Size::X, gpr(dst), src, 64 - by, 31),
            _ => it.asm.ubfm(Size::X, gpr(dst), src, 64 - by, 31),
        });
        Some(())
    }

    /// A shift and a mask, or two shifts, that move a field to or from the low end.
    fn move_field(&mut self, step: Step, op: BinaryOp, dst: Reg, second: i64) -> Option<()> {
        let (ty, bits) = (step.ty, i64::from(step.ty.bits()));
        let first = self.function.constant_value(ty, step.rhs)?;
        let width = |mask: i64| {
            (mask > 0 && mask & mask.wrapping_add(1) == 0).then(|| i64::from(mask.count_ones()))
        };
        let is_count = |count: i64| (1..bits).contains(&count);
        // The instructions take a rotation to the right, and the field's highest bit.
        let (rotation, top) = match (step.op, op) {
            (BinaryOp::Shr | BinaryOp::Sar, BinaryOp::And) if is_count(first) => {
                (first, Some(first + width(second)? - 1).filter(|&top| top < bits)?)
            }
            (BinaryOp::And, BinaryOp::Shl) if is_count(second) => {
                (bits - second, width(first)?.min(bits - second) - 1)
            }
            (BinaryOp::Shl, BinaryOp::Shr | BinaryOp::Sar)
                if is_count(first) && is_count(second) =>
            {
                ((second - first).rem_euclid(bits), bits - 1 - first)
            }
            _ => return None,
        };
        let src = gpr(self.input(ty, step.lhs, First));
        self.define(dst, |it, dst| match op {
            BinaryOp::Sar => it.asm.sbfm(size(ty), gpr(dst), src, rotation, top),
            _ => it.asm.ubfm(size(ty), gpr(dst), src, rotation, top),
        });
        Some(())
    }

    fn fuse_step(&mut self, step: Step, next: &Inst) -> Option<()> {
        match *next {
            _ if let Some((cond, ty, [lhs, Operand::ZERO])) = next.comparison() => {
                let is_vector = |dst: Reg| self.function.regs[dst.index()].is_vector();
                let fits = (step.op, step.ty, step.result) == (BinaryOp::And, ty, lhs)
                    && cond.is_equality()
                    && !next.dst().is_some_and(is_vector);
                fits.then(|| self.test_bits(step, cond, next))
            }
            Inst::Binary { op, ty, dst, lhs, rhs } if ty == step.ty => {
                if let Some(constant) = self.function.constant_value(ty, rhs) {
                    return self.move_field(
                        Some(step).filter(|it| it.result == lhs)?,
                        op,
                        dst,
                        constant,
                    );
                }
                let other = partner(op, step.result, lhs, rhs)?;
                if other.is_constant() {
                    None
                } else if step.op == BinaryOp::Mul {
                    self.accumulate(step, op, dst, other)
                } else {
                    self.with_shifted(step, op, dst, other)
                }
            }
            _ => None,
        }
    }

    fn test_bits(&mut self, Step { ty, lhs, rhs, .. }: Step, cond: Cond, next: &Inst) {
        let value = gpr(self.input(ty, lhs, First));
        let mask = self.function.constant_value(ty, rhs).filter(|&mask| is_bitmask(size(ty), mask));
        match (mask, *next) {
            (Some(mask), Inst::Branch { target, .. })
                if fold::unsigned(ty, mask).is_power_of_two() =>
            {
                return self.branch_on_bit(cond, value, mask.trailing_zeros(), target);
            }
            (Some(mask), _) => self.asm.ands_imm(size(ty), GprOrZero::ZERO, value, mask),
            (None, _) => {
                let mask = gpr(self.input(ty, rhs, Second));
                self.asm.ands(size(ty), GprOrZero::ZERO, value, mask, Shift::Lsl, 0);
            }
        }
        self.act_on_flags(cond, ty, next);
    }

    /// `dst = other op product`.
    fn accumulate(&mut self, product: Step, op: BinaryOp, dst: Reg, other: Operand) -> Option<()> {
        let (ty, other) = (product.ty, gpr(self.allocation.register_of(other)?));
        if !matches!(op, BinaryOp::Add | BinaryOp::Sub) {
            return None;
        }
        let lhs = gpr(self.input(ty, product.lhs, First));
        let rhs = gpr(self.input(ty, product.rhs, Second));
        self.define(dst, |it, dst| match op {
            BinaryOp::Add => it.asm.madd(size(ty), gpr(dst), lhs, rhs, other),
            _ => it.asm.msub(size(ty), gpr(dst), lhs, rhs, other),
        });
        Some(())
    }

    /// `dst = other op shifted`.
    fn with_shifted(
        &mut self,
        shifted: Step,
        op: BinaryOp,
        dst: Reg,
        other: Operand,
    ) -> Option<()> {
        let (ty, how) = (shifted.ty, shift(shifted.op)?);
        let count =
            self.function.constant_value(Type::I32, shifted.rhs)? & i64::from(ty.bits() - 1);
        let is_sum = matches!(op, BinaryOp::Add | BinaryOp::Sub) && how != Shift::Ror;
        if !is_sum && logic(op).is_none() {
            return None;
        }
        let lhs = gpr(self.input(ty, other, First));
        let rhs = gpr(self.input(ty, shifted.lhs, Second));
        self.define(dst, |it, dst| match (op, logic(op)) {
            (_, Some(logic)) => {
                it.asm.logic_shifted(size(ty), logic, gpr(dst), lhs, rhs, how, count)
            }
            (BinaryOp::Add, _) => it.asm.add_shifted(size(ty), gpr(dst), lhs, rhs, how, count),
            _ => it.asm.sub_shifted(size(ty), gpr(dst), lhs, rhs, how, count),
        });
        Some(())
    }
}

/// The other operand of `op`, if `second` is or can become its second one.
fn partner(op: BinaryOp, second: Operand, lhs: Operand, rhs: Operand) -> Option<Operand> {
    if rhs == second { Some(lhs) } else { (lhs == second && op.commutes()).then_some(rhs) }
}

fn extension(op: Conversion) -> Option<Extend> {
    Some(match op {
        Conversion::SignExtend8 => Extend::Sxtb,
        Conversion::ZeroExtend8 => Extend::Uxtb,
        Conversion::SignExtend16 => Extend::Sxth,
        Conversion::ZeroExtend16 => Extend::Uxth,
        Conversion::SignExtend32 => Extend::Sxtw,
        Conversion::ZeroExtend32 => Extend::Uxtw,
        _ => return None,
    })
}

/// The load that also does the conversion from `I32` to `I64`.
fn widening_load(stored: Stored, op: Conversion) -> Option<Access> {
    use Conversion::{SignExtend32, ZeroExtend32};
    Some(match (stored, op) {
        (Stored::S8, SignExtend32) => Access::LdrsbX,
        (Stored::S16, SignExtend32) => Access::LdrshX,
        (Stored::Whole(Type::I32), SignExtend32) => Access::Ldrsw,
        (Stored::U8, SignExtend32 | ZeroExtend32) => Access::Ldrb,
        (Stored::U16, SignExtend32 | ZeroExtend32) => Access::Ldrh,
        (Stored::Whole(Type::I32), ZeroExtend32) => Access::LdrW,
        _ => return None,
    })
}
