//! The code for `-fstack-clash-protection` and `-fcf-protection`.

use rcc_isa::x86_64::regs::RSP;
use rcc_isa::x86_64::{Cond, Gpr, Mem, Size};

use super::Emitter;
use super::machine::VALUE;
use crate::target::Hardening;

impl Emitter<'_> {
    /// Says that an indirect branch may come here.
    pub(super) fn mark_branch_target(&mut self) {
        if self.hardening.branch_targets {
            self.asm.endbr64();
        }
    }

    /// Jumps to an entry of a `switch`'s table. That is read-only, so its targets need no marks.
    pub(super) fn jump_by_table(&mut self, target: Gpr) {
        if self.hardening.branch_targets {
            self.asm.notrack_jmp(target.qword());
        } else {
            self.asm.jmp(target.qword());
        }
    }

    /// Lowers `rsp` by the number of bytes in [`VALUE`], touching each page on the way if that is wanted.
    pub(super) fn grow_stack(&mut self) {
        if !self.hardening.stack_probes {
            return self.asm.sub(RSP, VALUE.qword());
        }
        let (page, top) = (i64::from(Hardening::PROBE_INTERVAL), Mem::at(Gpr::RSP, 0));
        let (again, test) = (self.asm.label(), self.asm.label());
        self.asm.jmp(test);
        self.asm.bind(again);
        self.asm.sub(RSP, page);
        self.asm.sub(VALUE.qword(), page);
        self.asm.bind(test);
        self.asm.sized(Size::Byte).cmp(top, 0);
        self.asm.cmp(VALUE.qword(), page);
        self.asm.j(Cond::A, again);
        self.asm.sub(RSP, VALUE.qword());
        self.asm.sized(Size::Byte).cmp(top, 0);
    }
}
