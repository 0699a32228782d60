//! Knows which earlier instructions have surely run, and whether their operands have changed since.
//!
//! The sweep keeps the chain of blocks that dominate the current one. That is easy to follow while
//! jumps go forwards. At a label that later code jumps to, the chain starts afresh, so between an
//! instruction on the chain and the present, only instructions that lie between them can run. A
//! register is therefore unchanged since a position if its latest assignment lies before it.

use crate::ir::{Function, Inst, Label, Operand, Reg, refill};
use crate::opt::counts::Counts;

#[derive(Default)]
pub(super) struct History {
    assignments: Vec<Assignments>,
    labels: Vec<LabelState>,
    blocks: Vec<Block>,
    /// The block of each emitted instruction.
    block_at: Vec<u32>,
    current: u32,
    is_reachable: bool,
}

/// The positions of a register's last two assignments, counted from 1.
#[derive(Clone, Copy, Default)]
struct Assignments {
    latest: u32,
    previous: u32,
}

#[derive(Clone, Copy)]
struct LabelState {
    /// The jumps to the label that the sweep has not passed yet.
    jumps_ahead: u32,
    /// A block that dominates all the jumps so far.
    dominator: Option<u32>,
}

#[derive(Clone, Copy)]
struct Block {
    parent: u32,
    is_on_chain: bool,
}

/// The empty block above all others.
const ROOT: u32 = 0;

impl History {
    pub(super) fn begin(&mut self, function: &Function, counts: &Counts) {
        refill(&mut self.assignments, function.regs.len(), Assignments::default());
        let state =
            |label| LabelState { jumps_ahead: counts.jumps_to(Label(label)), dominator: None };
        self.labels.clear();
        self.labels.extend((0..function.label_count).map(state));
        refill(&mut self.blocks, 1, Block { parent: ROOT, is_on_chain: true });
        self.block_at.clear();
        self.current = ROOT;
        self.is_reachable = true;
        self.open_block();
    }

    pub(super) fn add_reg(&mut self) {
        self.assignments.push(Assignments::default());
    }

    pub(super) fn is_reachable(&self) -> bool {
        self.is_reachable
    }

    fn open_block(&mut self) {
        self.blocks.push(Block { parent: self.current, is_on_chain: true });
        self.current = self.blocks.len() as u32 - 1;
    }

    /// The nearest block on the chain that dominates `block`.
    fn on_chain(&mut self, block: u32) -> u32 {
        let mut found = block;
        while !self.blocks[found as usize].is_on_chain {
            found = self.blocks[found as usize].parent;
        }
        // A block never returns to the chain, so the next search may skip those passed.
        let mut passed = block;
        while passed != found {
            passed = std::mem::replace(&mut self.blocks[passed as usize].parent, found);
        }
        found
    }

    /// Emits `label`, unless nothing jumps to it.
    pub(super) fn place(&mut self, function: &mut Function, label: Label) {
        let dominator = match self.labels[label.index()] {
            LabelState { jumps_ahead: 1.., .. } => ROOT,
            LabelState { dominator: Some(block), .. } => self.on_chain(block),
            LabelState { dominator: None, .. } => return,
        };
        while self.current != dominator {
            let block = &mut self.blocks[self.current as usize];
            block.is_on_chain = false;
            self.current = block.parent;
        }
        self.open_block();
        self.push(function, Inst::Label(label));
    }

    /// Notes that `inst` of the input is dropped.
    pub(super) fn skip(&mut self, function: &Function, inst: &Inst) {
        if !matches!(inst, Inst::IndirectJump { .. }) {
            function.for_each_target(inst, |label| self.labels[label.index()].jumps_ahead -= 1);
        }
    }

    /// Notes that a jump to `label` will be emitted that the input did not have.
    pub(super) fn expect_jump(&mut self, label: Label) {
        self.labels[label.index()].jumps_ahead += 1;
    }

    #[inline]
    pub(super) fn push(&mut self, function: &mut Function, inst: Inst) {
        function.insts.push(inst);
        self.block_at.push(self.current);
        self.is_reachable = inst.falls_through();
        let position = function.insts.len() as u32;
        function.for_each_def(&inst, |reg| self.assign(reg, position));
        if matches!(inst, Inst::IndirectJump { .. }) {
            return;
        }
        let mut is_jump = false;
        function.for_each_target(&inst, |label| {
            let known = self.labels[label.index()].dominator;
            let dominator = known.map_or(self.current, |block| self.on_chain(block));
            let state = &mut self.labels[label.index()];
            *state = LabelState { jumps_ahead: state.jumps_ahead - 1, dominator: Some(dominator) };
            is_jump = true;
        });
        if is_jump {
            self.open_block();
        }
    }

    fn assign(&mut self, reg: Reg, position: u32) {
        let assignments = &mut self.assignments[reg.index()];
        *assignments = Assignments { latest: position, previous: assignments.latest };
    }

    /// Makes the last instruction write `new`, if it writes `old`.
    pub(super) fn retarget(&mut self, function: &mut Function, old: Reg, new: Reg) -> bool {
        let position = function.insts.len() as u32;
        let written = match function.insts.last_mut() {
            _ if self.assignments[old.index()].latest != position => return false,
            Some(Inst::Copy { .. } | Inst::CopyIf { .. }) | None => return false,
            Some(&mut Inst::Asm(id)) if !function.asms[id.index()].labels.is_empty() => false,
            Some(Inst::Call(_) | Inst::Asm(_)) => {
                let results =
                    function.transfers_of(&function.insts[position as usize - 1]).1.range();
                let [result] = &mut function.transfers[results] else { return false };
                result.value = new.into();
                true
            }
            Some(last) => last.dst_mut().map(|dst| *dst = new).is_some(),
        };
        if written {
            self.assign(new, position);
        }
        written
    }

    /// Whether the instruction at `index` has run on every path to here.
    #[inline]
    pub(super) fn has_run(&self, index: usize) -> bool {
        self.blocks[self.block_at[index] as usize].is_on_chain
    }

    /// Whether `operand` is as the instruction at `index` read it.
    #[inline]
    pub(super) fn is_unchanged(&self, operand: Operand, index: usize) -> bool {
        operand.reg().is_none_or(|reg| self.assignments[reg.index()].latest as usize <= index)
    }

    /// The index of the instruction that gave `reg` its value, if the same one did on every path.
    #[inline]
    pub(super) fn definition(&self, reg: Reg) -> Option<usize> {
        let index = (self.assignments[reg.index()].latest as usize).checked_sub(1)?;
        self.has_run(index).then_some(index)
    }

    /// What `reg` is a copy of, if that is unchanged.
    #[inline]
    pub(super) fn copy_source(&self, function: &Function, reg: Reg) -> Option<Operand> {
        let index = self.definition(reg)?;
        let Inst::Copy { src, .. } = function.insts[index] else { return None };
        self.is_unchanged(src, index).then_some(src)
    }

    /// The instruction that gave `reg` its value, if its operands are unchanged.
    pub(super) fn producer(&self, function: &Function, reg: Reg) -> Option<Inst> {
        let index = self.definition(reg)?;
        let inst = function.insts[index];
        let mut is_current = true;
        function.for_each_input(&inst, |operand| is_current &= self.is_unchanged(operand, index));
        is_current.then_some(inst)
    }

    /// If `reg` is a copy of a variable that has been assigned once since, that assignment.
    pub(super) fn update_since_copy(&self, function: &Function, reg: Reg) -> Option<Inst> {
        let copied_at = self.definition(reg)?;
        let Inst::Copy { src, .. } = function.insts[copied_at] else { return None };
        let (variable, updated_at) = (src.reg()?, self.definition(src.reg()?)?);
        let previous = self.assignments[variable.index()].previous as usize;
        (previous <= copied_at && copied_at < updated_at).then(|| function.insts[updated_at])
    }
}
