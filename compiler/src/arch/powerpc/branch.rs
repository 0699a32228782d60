//! Comparisons, and the branches and truth values made from them. All use the field `cr0`.

use rcc_isa::powerpc::Cond as Flag;

use super::Emitter;
use super::machine::{CR0, R0, fpr, gpr, is_short};
use crate::codegen::load_store::{Sense, Source};
use crate::ir::{BinaryOp, Cond, Label, PhysReg, Raises, Type};

const BRANCH_REACH: u32 = 1 << 15;

/// A bit of `cr0`, by its number. Unordered floats set none of these.
#[derive(Clone, Copy)]
enum Bit {
    Less,
    Greater,
    Equal,
}

/// How `cr0` says that a comparison holds.
#[derive(Clone, Copy)]
pub(super) struct Outcome {
    bit: Bit,
    is_set: bool,
}

impl Outcome {
    /// For one of the first ten conditions, after comparing integers.
    pub(super) fn of(cond: Cond) -> Self {
        let (bit, is_set) = match cond {
            Cond::Eq => (Bit::Equal, true),
            Cond::Ne => (Bit::Equal, false),
            Cond::Lt | Cond::ULt => (Bit::Less, true),
            Cond::Ge | Cond::UGe => (Bit::Less, false),
            Cond::Gt | Cond::UGt => (Bit::Greater, true),
            Cond::Le | Cond::ULe => (Bit::Greater, false),
            _ => unreachable!("integers have no {cond:?}"),
        };
        Self { bit, is_set }
    }

    fn flag(self) -> Flag {
        match (self.bit, self.is_set) {
            (Bit::Less, true) => Flag::Lt,
            (Bit::Less, false) => Flag::Ge,
            (Bit::Greater, true) => Flag::Gt,
            (Bit::Greater, false) => Flag::Le,
            (Bit::Equal, true) => Flag::Eq,
            (Bit::Equal, false) => Flag::Ne,
        }
    }
}

impl Emitter<'_> {
    #[inline]
    pub(super) fn test(&mut self, cond: Cond, ty: Type, lhs: PhysReg, rhs: Source) -> Outcome {
        let (cond, raises) = if ty.is_integer() { (cond, Raises::ForAnyNan) } else { cond.split() };
        let Outcome { bit, is_set } = Outcome::of(cond);
        let (false, Source::Reg(rhs)) = (ty.is_integer(), rhs) else {
            self.compare_integers(cond, lhs, rhs);
            return Outcome { bit, is_set };
        };
        match raises {
            Raises::ForAnyNan => self.asm.fcmpo(CR0, fpr(lhs), fpr(rhs)),
            Raises::ForSignalingNan => self.asm.fcmpu(CR0, fpr(lhs), fpr(rhs)),
        }
        // Where a NaN would give the one bit the wrong meaning, the two others are joined instead.
        let other = match cond {
            Cond::Le | Cond::UGt => Bit::Less,
            Cond::Ge | Cond::ULt => Bit::Greater,
            _ => return Outcome { bit, is_set },
        };
        self.asm.cror(Bit::Equal as i64, other as i64, Bit::Equal as i64);
        Outcome { bit: Bit::Equal, is_set: !is_set }
    }

    fn compare_integers(&mut self, cond: Cond, lhs: PhysReg, rhs: Source) {
        let rhs = match rhs {
            Source::Constant(rhs) if is_short(rhs) && !cond.is_unsigned() => {
                return self.asm.cmpwi(CR0, gpr(lhs), rhs);
            }
            Source::Constant(rhs @ 0..=0xffff) if cond.is_unsigned() || cond.is_equality() => {
                return self.asm.cmplwi(CR0, gpr(lhs), rhs);
            }
            _ => self.in_register(rhs),
        };
        if cond.is_unsigned() {
            self.asm.cmplw(CR0, gpr(lhs), gpr(rhs));
        } else {
            self.asm.cmpw(CR0, gpr(lhs), gpr(rhs));
        }
    }

    /// A constant goes to `r0`.
    pub(super) fn in_register(&mut self, source: Source) -> PhysReg {
        match source {
            Source::Reg(reg) => reg,
            Source::Constant(value) => {
                self.integer_constant(R0, value);
                R0
            }
        }
    }

    #[inline]
    pub(super) fn branch_if(&mut self, outcome: Outcome, target: Label) {
        self.branch_within(BRANCH_REACH, target, |asm, sense, to| {
            let is_set = outcome.is_set == (sense == Sense::IfTrue);
            asm.b_if(Outcome { is_set, ..outcome }.flag(), CR0, to);
        });
    }

    /// Reading the condition register is slow, so the commonest tests are computed without it.
    pub(super) fn truth_value(
        &mut self,
        cond: Cond,
        ty: Type,
        dst: PhysReg,
        lhs: PhysReg,
        rhs: Source,
    ) {
        const ZERO: Source = Source::Constant(0);
        let (r0, result, value) = (gpr(R0), gpr(dst), gpr(lhs));
        match (cond, ty, rhs) {
            (Cond::Eq, Type::I32, ZERO) => {
                self.asm.cntlzw(result, value);
                self.asm.srwi(result, result, u32::BITS.ilog2().into());
            }
            (Cond::Ne, Type::I32, ZERO) => {
                self.asm.addic(r0, value, -1);
                self.asm.subfe(result, r0, value);
            }
            (Cond::Lt, Type::I32, ZERO) => self.asm.srwi(result, value, 31),
            (Cond::Eq | Cond::Ne, Type::I32, _) => {
                let rhs = self.in_register(rhs);
                self.with_register(BinaryOp::Xor, dst, lhs, rhs);
                self.truth_value(cond, ty, dst, dst, ZERO);
            }
            (Cond::ULt, Type::I32, _) => {
                let rhs = self.in_register(rhs);
                self.asm.subfc(r0, gpr(rhs), value);
                self.asm.subfe(r0, r0, r0);
                self.asm.neg(result, r0);
            }
            _ => {
                let Outcome { bit, is_set } = self.test(cond, ty, lhs, rhs);
                self.asm.mfcr(r0);
                self.asm.rlwinm(result, r0, bit as i64 + 1, 31, 31);
                if !is_set {
                    self.asm.xori(result, result, 1);
                }
            }
        }
    }
}
