//! The code for `-fstack-clash-protection` and `-mbranch-protection`.
//!
//! The marks and signatures are hints, which a processor without them ignores.

use gimli::constants::DW_CFA_AARCH64_negate_ra_state;
use rcc_isa::aarch64::{Cond, GprOrSp, GprOrZero, Hint, Landing, Size, Whole};

use super::Emitter;
use super::arithmetic::SUM_BITS;
use super::frame::RETURN_ADDRESS;
use super::machine::{LR, SP, SPARE, ZERO, gpr};
use crate::codegen::load_store::{Arrival, Memory, Select};
use crate::ir::{PhysReg, Type};
use crate::object::CfaOp;
use crate::target::Hardening;

/// The most stack that a function may leave untouched above its callee's.
pub(super) const MAX_UNPROBED: u32 = 1024;

impl Emitter<'_> {
    pub(super) fn allow_arrival(&mut self, arrival: Arrival) {
        self.asm.bti(match arrival {
            Arrival::Call => Landing::Call,
            Arrival::Jump => Landing::Jump,
        });
    }

    /// Signs or checks the link register with `hint`, if returns are protected.
    pub(super) fn toggle_signature(&mut self, hint: Hint) {
        if self.function.settings.hardening.returns {
            self.asm.named_hint(hint);
            self.describe([CfaOp::Escape(DW_CFA_AARCH64_negate_ra_state.0)]);
        }
    }

    pub(super) fn return_address(&mut self, dst: PhysReg) {
        if !self.function.settings.hardening.returns {
            return self.read(Type::I64.into(), dst, RETURN_ADDRESS);
        }
        self.read(Type::I64.into(), LR, RETURN_ADDRESS);
        self.asm.named_hint(Hint::Xpaclri);
        self.copy(Type::I64, dst, LR);
    }

    /// Lowers `sp` by the number of bytes in [`SPARE`], touching each page on the way if that is wanted.
    pub(super) fn lower_stack(&mut self) {
        let (sp, left) = (GprOrSp::SP, gpr(SPARE));
        if !self.function.settings.hardening.stack_probes {
            return self.asm.sub_whole(Size::X, sp, sp, left, Whole::Uxtx, 0);
        }
        let pages = i64::from(Hardening::PROBE_INTERVAL >> SUM_BITS);
        let (again, test) = (self.asm.label(), self.asm.label());
        self.asm.b(test);
        self.asm.bind(again);
        self.asm.sub_imm_high(Size::X, sp, sp, pages);
        self.asm.sub_imm_high(Size::X, left, left, pages);
        self.asm.bind(test);
        self.touch_stack();
        self.asm.subs_imm_high(Size::X, GprOrZero::ZERO, left, pages);
        self.asm.b_if(Cond::Hi, again);
        self.asm.sub_whole(Size::X, sp, sp, left, Whole::Uxtx, 0);
        self.touch_stack();
    }

    fn touch_stack(&mut self) {
        self.read(Type::I64.into(), ZERO, Memory::at(SP, 0));
    }
}
