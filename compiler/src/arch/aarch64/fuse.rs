//! Runs of IR instructions that one machine instruction can do.
//!
//! A value that passes from one instruction of a run to the next must have no other reader.

use rcc_isa::aarch64::{Access, GprOrZero, Shift, is_bitmask};

use super::Emitter;
use super::arithmetic::{logic, shift};
use super::branch::flag;
use super::machine::{gpr, size};
use crate::codegen::load_store::Scratch::{First, Second};
use crate::ir::{BinaryOp, Cond, Conversion, Inst, Label, Operand, Reg, Stored, Type, fold};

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
            [Inst::CopyIf { cond, ty, dst, lhs, rhs, src }, ..] => {
                let (cond, lhs, rhs) = self.comparands(cond, ty, lhs, rhs);
                self.set_flags(cond, ty, lhs, rhs);
                let chosen = self.function.regs[dst.index()];
                let (old, new) =
                    (self.input(chosen, dst.into(), First), self.input(chosen, src, Second));
                self.define(dst, |it, dst| {
                    it.asm.csel(size(chosen), gpr(dst), gpr(new), gpr(old), flag(cond, ty));
                });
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
            _ => None,
        }
    }

    fn fuse_step(&mut self, step: Step, next: &Inst) -> Option<()> {
        match *next {
            Inst::Branch { cond, ty, lhs, rhs: Operand::ZERO, target }
                if (step.op, step.ty, step.result) == (BinaryOp::And, ty, lhs)
                    && cond.is_equality() =>
            {
                self.test_bits(step, cond, target)
            }
            Inst::Binary { op, ty, dst, lhs, rhs } if ty == step.ty => {
                let other = match step.result {
                    result if result == rhs => lhs,
                    result if result == lhs && op.commutes() => rhs,
                    _ => return None,
                };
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

    fn test_bits(
        &mut self,
        Step { ty, lhs, rhs, .. }: Step,
        cond: Cond,
        target: Label,
    ) -> Option<()> {
        let mask =
            self.function.constant_value(ty, rhs).filter(|&mask| is_bitmask(size(ty), mask))?;
        let (value, bits) = (gpr(self.input(ty, lhs, First)), fold::unsigned(ty, mask));
        if bits.is_power_of_two() {
            self.branch_on_bit(cond, value, bits.ilog2(), target);
        } else {
            self.asm.ands_imm(size(ty), GprOrZero::ZERO, value, mask);
            self.branch_on_flags(cond, ty, target);
        }
        Some(())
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
