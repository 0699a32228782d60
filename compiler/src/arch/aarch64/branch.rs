//! Comparisons and conditional branches.

use rcc_isa::aarch64::{Cond as Flag, Gpr};

use super::Emitter;
use super::arithmetic::SUM_MASK;
use super::machine::{SPARE, fpr, gpr, precision, size};
use crate::codegen::load_store::Source;
use crate::ir::{Cond, Label, PhysReg, Raises, Type};

/// The reach of `b.cond` and `cbz`.
const BRANCH_REACH: u32 = 1 << 20;
/// The reach of `tbz`.
const BIT_TEST_REACH: u32 = 1 << 15;

/// The flag for `cond` after comparing values of type `ty`. Unordered floats set carry and overflow.
pub(super) fn flag(cond: Cond, ty: Type) -> Flag {
    let (of_integers, of_floats) = match cond {
        Cond::Eq => (Flag::Eq, Flag::Eq),
        Cond::Ne => (Flag::Ne, Flag::Ne),
        Cond::Lt => (Flag::Lt, Flag::Mi),
        Cond::Le => (Flag::Le, Flag::Ls),
        Cond::Gt => (Flag::Gt, Flag::Gt),
        Cond::Ge => (Flag::Ge, Flag::Ge),
        Cond::ULt => (Flag::Lo, Flag::Lt),
        Cond::ULe => (Flag::Ls, Flag::Le),
        Cond::UGt => (Flag::Hi, Flag::Hi),
        Cond::UGe => (Flag::Hs, Flag::Pl),
        quiet => return flag(quiet.split().0, ty),
    };
    if ty.is_integer() { of_integers } else { of_floats }
}

impl Emitter<'_> {
    pub(super) fn set_flags(&mut self, cond: Cond, ty: Type, lhs: PhysReg, rhs: Source) {
        match rhs {
            Source::Reg(rhs) if ty.is_integer() => self.asm.cmp(size(ty), gpr(lhs), gpr(rhs)),
            Source::Reg(rhs) => match cond.split().1 {
                Raises::ForAnyNan => self.asm.fcmpe(precision(ty), fpr(lhs), fpr(rhs)),
                Raises::ForSignalingNan => self.asm.fcmp(precision(ty), fpr(lhs), fpr(rhs)),
            },
            Source::Constant(rhs @ 0..=SUM_MASK) => self.asm.cmp_imm(size(ty), gpr(lhs), rhs),
            Source::Constant(rhs) if (-SUM_MASK..0).contains(&rhs) => {
                self.asm.cmn_imm(size(ty), gpr(lhs), -rhs);
            }
            Source::Constant(rhs) => {
                self.integer_constant(ty, gpr(SPARE), rhs);
                self.asm.cmp(size(ty), gpr(lhs), gpr(SPARE));
            }
        }
    }

    pub(super) fn test_and_branch(
        &mut self,
        cond: Cond,
        ty: Type,
        lhs: PhysReg,
        rhs: Source,
        to: Label,
    ) {
        match (cond, rhs) {
            (Cond::Eq | Cond::Ne, Source::Constant(0)) => {
                self.branch_within(BRANCH_REACH, to, |asm, sense, to| {
                    match sense.apply(cond, ty) {
                        Cond::Eq => asm.cbz(size(ty), gpr(lhs), to),
                        _ => asm.cbnz(size(ty), gpr(lhs), to),
                    }
                });
            }
            (Cond::Lt, Source::Constant(0)) => {
                self.branch_on_bit(Cond::Ne, gpr(lhs), ty.bits() - 1, to)
            }
            (Cond::Ge, Source::Constant(0)) => {
                self.branch_on_bit(Cond::Eq, gpr(lhs), ty.bits() - 1, to)
            }
            _ => {
                self.set_flags(cond, ty, lhs, rhs);
                self.branch_on_flags(cond, ty, to);
            }
        }
    }

    pub(super) fn branch_on_flags(&mut self, cond: Cond, ty: Type, to: Label) {
        self.branch_within(BRANCH_REACH, to, |asm, sense, to| {
            asm.b_if(flag(sense.apply(cond, ty), ty), to);
        });
    }

    /// Branches if the bit compares so with zero.
    pub(super) fn branch_on_bit(&mut self, cond: Cond, value: Gpr, bit: u32, to: Label) {
        self.branch_within(BIT_TEST_REACH, to, |asm, sense, to| {
            match sense.apply(cond, Type::I64) {
                Cond::Eq => asm.tbz(value, bit.into(), to),
                _ => asm.tbnz(value, bit.into(), to),
            }
        });
    }
}
