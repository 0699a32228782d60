//! What is done with the outcome of a test, once that is in the flags.

use rcc_isa::aarch64::{Cond as Flag, GprOrZero, Size};

use super::Emitter;
use super::branch::flag;
use super::machine::{fpr, gpr, precision, size};
use crate::codegen::load_store::Scratch::{First, Second};
use crate::ir::{Cond, Inst, Operand, Reg, Type};

impl Emitter<'_> {
    /// Completes a branch, a boolean or a conditional move.
    pub(super) fn act_on_flags(&mut self, cond: Cond, ty: Type, inst: &Inst) {
        match *inst {
            Inst::Branch { target, .. } => self.branch_on_flags(cond, ty, target),
            Inst::Compare { dst, .. } => {
                self.define(dst, |it, dst| it.asm.cset(Size::W, gpr(dst), flag(cond, ty)));
            }
            Inst::CopyIf { dst, src, .. } => self.keep_if(flag(cond.negated(ty), ty), dst, src),
            other => unreachable!("{other:?} tests nothing"),
        }
    }

    /// Copies `src` to `dst`, unless the flag holds.
    fn keep_if(&mut self, keeps: Flag, dst: Reg, src: Operand) {
        let ty = self.function.regs[dst.index()];
        let (old, zero) = (self.input(ty, dst.into(), First), GprOrZero::ZERO);
        let constant = self.function.constant_value(ty, src).filter(|_| ty.is_integer());
        self.define(dst, |it, dst| match constant {
            Some(0) => it.asm.csel(size(ty), gpr(dst), gpr(old), zero, keeps),
            Some(1) => it.asm.csinc(size(ty), gpr(dst), gpr(old), zero, keeps),
            Some(-1) => it.asm.csinv(size(ty), gpr(dst), gpr(old), zero, keeps),
            _ => match it.input(ty, src, Second) {
                new if ty.is_integer() => {
                    it.asm.csel(size(ty), gpr(dst), gpr(old), gpr(new), keeps)
                }
                new => it.asm.fcsel(precision(ty), fpr(dst), fpr(old), fpr(new), keeps),
            },
        });
    }
}
