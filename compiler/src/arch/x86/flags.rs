//! Remembers what the flags say, so that a comparison which they already answer needs no code.

use rcc_isa::x86_64::{AluOp, Cond as Flag};

use super::Emitter;
use super::condition::flag;
use crate::ir::{Cond, Inst, Operand, Reg, Type};

/// The operation that last set the flags.
#[derive(Clone, Copy)]
pub(super) struct Setter {
    pub(super) op: AluOp,
    pub(super) ty: Type,
    pub(super) result: Option<Reg>,
    pub(super) operands: [Operand; 2],
}

#[derive(Clone, Copy)]
pub(super) struct KnownFlags {
    setter: Setter,
    /// The run of instructions at hand has set or read them, and changed none since.
    is_fresh: bool,
}

impl Setter {
    fn involves(&self, reg: Reg) -> bool {
        self.result == Some(reg) || self.operands.contains(&reg.into())
    }

    fn answer(&self, cond: Cond, lhs: Operand, rhs: Operand) -> Option<Flag> {
        let is_result = |it: Operand| self.result.is_some() && it.reg() == self.result;
        let is_logical = matches!(self.op, AluOp::And | AluOp::Or | AluOp::Xor);
        match (self.op, cond) {
            _ if is_result(rhs) => None,
            // A logical operation clears the overflow and the carry, as a comparison with zero does.
            _ if is_result(lhs) && rhs == Operand::ZERO => match cond {
                _ if is_logical || cond.is_equality() => Some(flag(cond)),
                Cond::Lt => Some(Flag::S),
                Cond::Ge => Some(Flag::Ns),
                _ => None,
            },
            // A sum is below an operand exactly if it has carried.
            (AluOp::Add, Cond::ULt | Cond::UGe) if is_result(lhs) => {
                self.operands.contains(&rhs).then(|| flag(cond))
            }
            (AluOp::Sub | AluOp::Cmp, _) if !is_result(lhs) => {
                (self.operands == [lhs, rhs]).then(|| flag(cond))
            }
            _ => None,
        }
    }
}

impl Emitter<'_> {
    /// The rest of the current run of instructions must leave the flags alone, or forget them.
    #[inline]
    pub(super) fn note_flags(&mut self, mut setter: Setter) {
        if self.optimizes {
            if self.is_increment(setter.op, setter.ty, setter.operands[1]) {
                // Like this one, it tells nothing of its operands.
                setter.op = AluOp::Adc;
            }
            self.flags = Some(KnownFlags { setter, is_fresh: true });
        }
    }

    /// The flag that already says whether the integers compare so.
    #[inline]
    pub(super) fn reuse_flags(
        &mut self,
        cond: Cond,
        ty: Type,
        [lhs, rhs]: [Operand; 2],
    ) -> Option<Flag> {
        let known = self.flags.as_mut().filter(|known| known.setter.ty == ty)?;
        let setter = known.setter;
        let flag =
            setter.answer(cond, lhs, rhs).or_else(|| setter.answer(cond.swapped(), rhs, lhs));
        known.is_fresh = flag.is_some();
        flag
    }

    /// Forgets the flags if they speak of the value that `reg` has had so far.
    #[inline]
    pub(super) fn forget_flags_of(&mut self, reg: Reg) {
        self.flags.take_if(|known| known.setter.involves(reg));
    }

    /// Keeps what is known of the flags only if it has survived the `run` that was just emitted.
    #[inline]
    pub(super) fn age_flags(&mut self, run: &[Inst]) {
        let Some(known) = &mut self.flags else { return };
        let survives = match *run {
            _ if std::mem::take(&mut known.is_fresh) => true,
            [Inst::Copy { src: Operand::ZERO, .. }] => false,
            [Inst::Copy { dst, .. } | Inst::Load { dst, .. } | Inst::AddressOf { dst, .. }] => {
                !known.setter.involves(dst)
            }
            [Inst::Store { .. } | Inst::Nop | Inst::Frequency(_)] => true,
            _ => false,
        };
        if !survives {
            self.flags = None;
        }
    }
}
