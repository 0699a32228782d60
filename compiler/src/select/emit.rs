//! Writes the blocks out in their order, with the labels and jumps that this needs.

use super::layout::Order;
use super::{Code, Draft, Step};
use crate::analysis::{Frequencies, Loops};
use crate::ir::{Function, Half, Inst, Label, Note, ONCE, Type};
use crate::ssa::{Block, Body, Edge, Exit};
use crate::target::{Optimize, Steps};

/// How often the top of a loop must run in each call to be worth padding.
const MIN_ALIGNED: f32 = 2.0;

struct Writer<'a> {
    body: &'a Body,
    order: &'a Order,
    frequencies: &'a Frequencies,
    function: Function,
    labels: Vec<Option<Label>>,
    /// For each block, the successor that it goes on to unless it branches.
    onward: Vec<u8>,
}

pub(super) fn run(
    draft: Draft,
    body: &Body,
    order: &Order,
    loops: &Loops,
    frequencies: &Frequencies,
) -> Function {
    let Draft { function, code, mut steps, .. } = draft;
    let mut it = Writer {
        body,
        order,
        frequencies,
        function,
        labels: vec![None; body.block_count()],
        onward: vec![0; body.block_count()],
    };
    let mut ranks = vec![0; body.block_count()];
    order.blocks.iter().enumerate().for_each(|(rank, block)| ranks[block.index()] = rank);
    let mut is_top = vec![false; body.block_count()];
    let mut jumps = Vec::with_capacity(order.blocks.len());
    for (rank, &block) in order.blocks.iter().enumerate() {
        let last = steps[code[block.index()].steps.clone()].last_mut().map(|step| &mut step.inst);
        jumps.push(it.link(block, last, order.blocks.get(rank + 1).copied()));
        for to in body[block].succs.iter().map(|succ| order.skips_to[succ.block.index()]) {
            is_top[to.index()] |= ranks[to.index()] <= rank
                && is_top_of_loop(loops, &order.blocks[..ranks[to.index()]], to, block);
        }
    }
    it.function.insts.reserve(steps.len() + 2 * order.blocks.len());
    let (settings, mut frequency) = (&body.shell.settings, ONCE);
    let aligns = settings.optimize != Optimize::Size && settings.allows(Steps::LOOP_PADDING);
    for (&block, jump) in order.blocks.iter().zip(jumps) {
        let (code, often) = (&code[block.index()], frequencies.of_block(block));
        if aligns && is_top[block.index()] && often >= MIN_ALIGNED && !frequencies.is_cold(block) {
            it.function.insts.push(Inst::AlignLoop);
        }
        it.function.insts.extend(it.labels[block.index()].map(Inst::Label));
        let steps = &steps[code.steps.clone()];
        let (marks, steps) =
            steps.split_at(steps.iter().take_while(|it| matches!(it.inst, Inst::Label(_))).count());
        it.function.insts.extend(marks.iter().map(|step| step.inst));
        let scaled = ((often * ONCE as f32) as u32).clamp(1, 1 << 26);
        if std::mem::replace(&mut frequency, scaled) != scaled {
            it.function.insts.push(Inst::Frequency(scaled));
        }
        let first = it.function.insts.len() as u32;
        it.write(steps);
        it.function.insts.extend(&code.copies);
        if body.is_described() {
            it.describe(block, code, (marks.len(), steps), first);
        }
        it.function.insts.extend(jump);
    }
    it.finish()
}

/// Whether `block`, which `from` jumps back to, is the first of the innermost loop that holds both.
fn is_top_of_loop(loops: &Loops, before: &[Block], block: Block, from: Block) -> bool {
    let id = loops.innermost(block).filter(|&id| loops.contains(id, from));
    id.is_some_and(|id| before.last().is_none_or(|&last| !loops.contains(id, last)))
}

impl Writer<'_> {
    fn label(&mut self, from: Block, index: usize) -> Label {
        let block = self.order.skips_to[self.body[from].succs[index].block.index()];
        *self.labels[block.index()].get_or_insert_with(|| self.function.new_label())
    }

    /// Fills in the labels of the `last` instruction of `block`, and returns what has to follow it.
    fn link(&mut self, block: Block, last: Option<&mut Inst>, next: Option<Block>) -> Option<Inst> {
        let (data, skips_to) = (&self.body[block], &self.order.skips_to);
        let follows = |index: usize| Some(skips_to[data.succs[index].block.index()]) == next;
        let mut onward = 0;
        match (data.exit, last) {
            (Exit::Stop, Some(last)) if !last.falls_through() => return None,
            (Exit::Stop, _) => return Some(Inst::Unreachable),
            (Exit::Indirect, _) => return None,
            (Exit::Branch, Some(Inst::Branch { cond, ty, target, .. })) => {
                if follows(0)
                    || !follows(1) && self.frequencies.chance(Edge { block, index: 1 }) > 0.5
                {
                    *cond = cond.negated(*ty);
                } else {
                    onward = 1;
                }
                self.onward[block.index()] = onward as u8;
                *target = self.label(block, 1 - onward);
            }
            (Exit::Switch(_), Some(&mut Inst::Switch { switch, .. })) => {
                let labels: Vec<_> =
                    (0..data.succs.len()).map(|index| self.label(block, index)).collect();
                self.function.switches[switch.index()]
                    .targets_mut()
                    .for_each(|it| *it = labels[it.index()]);
                return None;
            }
            (Exit::Asm, Some(&mut Inst::Asm(id))) => {
                self.function.asms[id.index()].labels =
                    (1..data.succs.len()).map(|it| self.label(block, it)).collect();
            }
            _ => {}
        }
        (!follows(onward)).then(|| Inst::Jump(self.label(block, onward)))
    }

    fn write(&mut self, steps: &[Step]) {
        let function = &mut self.function;
        for step in steps.iter().filter(|step| step.inst != Inst::Nop) {
            if let (Inst::Carry { half: Half::Upper, ty: Type::I32, dst, .. }, Some(lower)) =
                (step.inst, function.insts.last())
            {
                function.pairs.extend(lower.dst().map(|low| [dst, low]));
            }
            function.insts.push(step.inst);
        }
    }

    /// Adds the notes for `steps`, which follow some `marks` and have been written from `position` on.
    fn describe(
        &mut self,
        block: Block,
        code: &Code,
        (marks, steps): (usize, &[Step]),
        mut position: u32,
    ) {
        let (notes, mut bindings) = (&mut self.function.notes, code.bindings.iter().peekable());
        let (mut site, exit) = (None, self.body[block].exit);
        for (index, step) in steps.iter().enumerate().filter(|it| it.1.inst != Inst::Nop) {
            while let Some(it) = bindings.next_if(|it| it.position as usize <= marks + index) {
                notes.push((position, Note::Bind(it.part, it.term)));
            }
            // Code that the allocator puts on an edge looks for the line of the last instruction.
            if site.replace(step.site) != Some(step.site) || index + 1 == steps.len() {
                notes.push((position, Note::Line(step.site)));
            }
            position += 1;
        }
        let onward = u32::from(self.onward[block.index()]);
        let taken =
            code.edge_bindings.iter().filter(|it| exit == Exit::Branch && it.position != onward);
        notes.extend(taken.map(|it| (position - 1, Note::BindIfTaken(it.part, it.term))));
        if site.is_none() && !(code.copies.is_empty() && block == Block::ENTRY) {
            notes.push((position, Note::Line(self.body[block].exit_site.displaced())));
        }
        notes.extend(bindings.map(|it| (position, Note::Bind(it.part, it.term))));
        for it in code.edge_bindings.iter().filter(|it| it.position == onward) {
            self.function.note(Note::Bind(it.part, it.term));
        }
    }

    /// Places the addressed labels whose code is gone, and frees the slots that nothing mentions.
    fn finish(self) -> Function {
        let mut function = self.function;
        let (mut is_placed, mut is_used) =
            (vec![false; function.label_count as usize], vec![false; function.slots.len()]);
        let has_slots = function.slots.iter().any(|slot| slot.size > 0);
        for inst in &function.insts {
            match *inst {
                Inst::Label(label) => is_placed[label.index()] = true,
                _ if has_slots => function.for_each_input(inst, |it| {
                    _ = it.slot().map(|slot| is_used[slot.index()] = true)
                }),
                _ => {}
            }
        }
        for &(label, _) in &function.addressed_labels {
            if !std::mem::replace(&mut is_placed[label.index()], true) {
                function.insts.extend([Inst::Label(label), Inst::Trap]);
            }
        }
        for (slot, _) in function.slots.iter_mut().zip(is_used).filter(|it| !it.1) {
            if matches!(slot.area, crate::ir::Area::Local { .. }) {
                (slot.size, slot.align) = (0, 1);
            }
        }
        function
    }
}
