//! Counts how often registers are read and written, and labels are jumped to.

use crate::ir::{Function, Inst, Label, Reg, refill};

#[derive(Default)]
pub(super) struct Counts {
    regs: Vec<RegCount>,
    labels: Vec<u32>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct RegCount {
    pub(super) uses: u32,
    pub(super) defs: u32,
}

impl Counts {
    pub(super) fn count(&mut self, function: &Function) {
        refill(&mut self.regs, function.regs.len(), RegCount::default());
        refill(&mut self.labels, function.label_count as usize, 0);
        function.received(function.parameters).for_each(|reg| self.regs[reg.index()].defs += 1);
        for inst in &function.insts {
            function.for_each_use(inst, |reg| self.regs[reg.index()].uses += 1);
            function.for_each_def(inst, |reg| self.regs[reg.index()].defs += 1);
            if !matches!(inst, Inst::IndirectJump { .. }) {
                function.for_each_target(inst, |label| self.labels[label.index()] += 1);
            }
        }
        // Code that nothing in sight jumps to may use an address.
        function.addressed_labels.iter().for_each(|(label, _)| self.labels[label.index()] += 1);
    }

    /// A register made since the count is a temporary.
    #[inline]
    pub(super) fn of(&self, reg: Reg) -> RegCount {
        self.regs.get(reg.index()).copied().unwrap_or(RegCount { uses: 1, defs: 1 })
    }

    /// Records that one reader of `reg` is gone.
    pub(super) fn drop_use(&mut self, reg: Reg) {
        self.regs[reg.index()].uses -= 1;
    }

    pub(super) fn jumps_to(&self, label: Label) -> u32 {
        self.labels[label.index()]
    }
}
