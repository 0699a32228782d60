//! Cuts a function into basic blocks and links them, for the passes that must follow every path.

use std::ops::Range;

use super::{Function, Inst, refill};

#[derive(Default)]
pub(crate) struct Graph {
    /// The positions of each block's instructions. They count from 1; the parameters arrive at 0.
    pub(crate) blocks: Vec<Range<u32>>,
    /// Each edge as (from, to), sorted by `from`.
    pub(crate) edges: Vec<(u32, u32)>,
    block_of_label: Vec<u32>,
    predecessors: Vec<u32>,
    /// Where each block's run of `predecessors` starts.
    first_predecessor: Vec<u32>,
}

impl Graph {
    pub(crate) fn build(&mut self, function: &Function) {
        self.cut(function);
        self.link(function);
        self.invert();
    }

    pub(crate) fn predecessors(&self, block: u32) -> &[u32] {
        let [start, end] =
            [block, block + 1].map(|it| self.first_predecessor[it as usize] as usize);
        &self.predecessors[start..end]
    }

    /// The indices of the instructions of `block`.
    pub(crate) fn indices(&self, block: usize) -> Range<usize> {
        let Range { start, end } = self.blocks[block];
        start.saturating_sub(1) as usize..end as usize - 1
    }

    fn cut(&mut self, function: &Function) {
        self.blocks.clear();
        refill(&mut self.block_of_label, function.label_count as usize, 0);
        let mut block = 0..1;
        let (mut is_ended, mut has_code) = (false, true);
        for (position, inst) in (1..).zip(&function.insts) {
            if is_ended || has_code && matches!(inst, Inst::Label(_)) {
                self.blocks.push(std::mem::replace(&mut block, position..position));
            }
            block.end += 1;
            (is_ended, has_code) = (!inst.falls_through(), !matches!(inst, Inst::Label(_)));
            match inst {
                Inst::Label(label) => self.block_of_label[label.index()] = self.blocks.len() as u32,
                Inst::Branch { .. } | Inst::Asm(_) => is_ended = true,
                _ => {}
            }
        }
        self.blocks.push(block);
    }

    fn link(&mut self, function: &Function) {
        self.edges.clear();
        let hub = needs_hub(function).then_some(self.blocks.len() as u32);
        for from in 0..self.blocks.len() as u32 {
            let last = function.insts[self.indices(from as usize)].last().unwrap_or(&Inst::Nop);
            if let (Some(hub), Inst::IndirectJump { .. }) = (hub, last) {
                self.edges.push((from, hub));
                continue;
            }
            if last.falls_through() {
                self.edges.push((from, from + 1));
            }
            function.for_each_target(last, |label| {
                let edge = (from, self.block_of_label[label.index()]);
                if self.edges.last() != Some(&edge) {
                    self.edges.push(edge);
                }
            });
        }
        if let Some(hub) = hub {
            let end = function.insts.len() as u32 + 1;
            self.blocks.push(end..end);
            let targets = function.addressed_labels.iter();
            self.edges.extend(targets.map(|(label, _)| (hub, self.block_of_label[label.index()])));
        }
    }

    fn invert(&mut self) {
        refill(&mut self.first_predecessor, self.blocks.len() + 1, 0);
        self.edges.iter().for_each(|&(_, to)| self.first_predecessor[to as usize] += 1);
        let mut end = 0;
        for count in &mut self.first_predecessor {
            end += *count;
            *count = end;
        }
        refill(&mut self.predecessors, self.edges.len(), 0);
        for &(from, to) in &self.edges {
            self.first_predecessor[to as usize] -= 1;
            self.predecessors[self.first_predecessor[to as usize] as usize] = from;
        }
    }
}

/// Whether the computed jumps must all go through one empty block at the end, because an edge from
/// each to each label would be too many. The direct edges tell more about frequencies.
fn needs_hub(function: &Function) -> bool {
    const MAX_EDGES: usize = 1 << 17;
    let jumps = function.insts.iter().filter(|inst| matches!(inst, Inst::IndirectJump { .. }));
    let labels = function.addressed_labels.len();
    labels > 0 && jumps.count() * labels > MAX_EDGES
}
