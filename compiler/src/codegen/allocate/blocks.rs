//! Cuts a function into basic blocks, links them, and guesses how often each runs.

use std::ops::Range;

use crate::ir::{Function, Inst, refill};

/// The frequency of a block that runs once in each call.
pub(super) const ONCE: u32 = 256;
/// Even code that never runs takes room, so no block is quite free.
const RAREST: f32 = 1.0 / 32.0;
const LOOP_TURNS: u32 = 8;
const MAX_DEPTH: u32 = 6;

#[derive(Clone, Default)]
pub(super) struct Block {
    /// The positions of its instructions. They count from 1; the parameters arrive at 0.
    pub(super) positions: Range<u32>,
    pub(super) frequency: u32,
    /// Marked as rare, or never left.
    is_cold: bool,
    /// The last block that jumps back to this one.
    last_latch: Option<u32>,
    depth: u32,
    /// The chance of getting here within one turn of the enclosing loops.
    chance: f32,
}

#[derive(Default)]
pub(super) struct Graph {
    pub(super) blocks: Vec<Block>,
    block_of_label: Vec<u32>,
    /// Each edge as (from, to), sorted by `from`.
    edges: Vec<(u32, u32)>,
    predecessors: Vec<u32>,
    /// Where each block's run of `predecessors` starts.
    first_predecessor: Vec<u32>,
}

impl Graph {
    pub(super) fn build(&mut self, function: &Function) {
        self.cut(function);
        self.link(function);
        self.find_loops();
        self.estimate();
    }

    pub(super) fn predecessors(&self, block: u32) -> &[u32] {
        let [start, end] =
            [block, block + 1].map(|it| self.first_predecessor[it as usize] as usize);
        &self.predecessors[start..end]
    }

    fn cut(&mut self, function: &Function) {
        self.blocks.clear();
        refill(&mut self.block_of_label, function.label_count as usize, 0);
        let mut block = Block { positions: 0..1, ..Block::default() };
        let (mut is_ended, mut has_code) = (false, true);
        for (position, inst) in (1..).zip(&function.insts) {
            if is_ended || has_code && matches!(inst, Inst::Label(_)) {
                let next = Block { positions: position..position, ..Block::default() };
                self.blocks.push(std::mem::replace(&mut block, next));
            }
            block.positions.end += 1;
            (is_ended, has_code) = (!inst.falls_through(), !matches!(inst, Inst::Label(_)));
            match inst {
                Inst::Label(label) => self.block_of_label[label.index()] = self.blocks.len() as u32,
                Inst::Cold | Inst::Trap | Inst::Unreachable => block.is_cold = true,
                Inst::Branch { .. } | Inst::Asm(_) => is_ended = true,
                _ => {}
            }
        }
        self.blocks.push(block);
    }

    fn link(&mut self, function: &Function) {
        self.edges.clear();
        for (from, block) in (0..).zip(&self.blocks) {
            let last = (block.positions.end as usize)
                .checked_sub(2)
                .map_or(&Inst::Nop, |it| &function.insts[it]);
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

    /// A loop is the stretch from a block to the last one that jumps back to it.
    fn find_loops(&mut self) {
        // Cold code lies at the end, and its jumps back close no loop.
        let is_away =
            |index: usize| self.blocks[index].is_cold && !self.edges_reach_from_above(index);
        let first_away =
            (1..self.blocks.len()).find(|&index| is_away(index)).unwrap_or(self.blocks.len());
        for &(from, to) in &self.edges {
            if to <= from && ((from as usize) < first_away || to as usize >= first_away) {
                self.blocks[to as usize].last_latch = Some(from);
            }
        }
        let mut open: Vec<u32> = Vec::new();
        for (index, block) in (0..).zip(&mut self.blocks) {
            while open.pop_if(|end| *end < index).is_some() {}
            match (block.last_latch, open.last_mut()) {
                // Stretches that overlap without nesting, such as an interpreter's, are one loop.
                (Some(latch), Some(end)) if latch >= *end => *end = latch,
                (Some(latch), _) => open.push(latch),
                (None, _) => {}
            }
            block.depth = open.len() as u32;
        }
    }

    fn edges_reach_from_above(&self, block: usize) -> bool {
        self.predecessors(block as u32).contains(&(block as u32 - 1))
    }

    /// Passes each block's chance on to the later blocks that it leads to.
    fn estimate(&mut self) {
        self.blocks[0].chance = 1.0;
        let mut edges = &self.edges[..];
        let mut previous_chance = 1.0;
        for from in 0..self.blocks.len() {
            let own;
            (own, edges) =
                edges.split_at(edges.iter().take_while(|it| it.0 as usize == from).count());
            let block = &mut self.blocks[from];
            // The body of a loop that is entered at its test has no earlier predecessor.
            let chance = if block.chance == 0.0 { previous_chance } else { block.chance.min(1.0) };
            previous_chance = chance;
            let depth = block.depth;
            block.frequency = ((chance * (ONCE * LOOP_TURNS.pow(depth.min(MAX_DEPTH))) as f32)
                as u32)
                .max((RAREST * ONCE as f32) as u32);

            let likelihood = |to: &Block| match to {
                Block { is_cold: true, .. } => RAREST,
                _ if to.depth < depth => 1.0 / LOOP_TURNS as f32,
                _ => 1.0,
            };
            let forward = own.iter().map(|&(_, to)| to as usize).filter(|&to| to > from);
            let total: f32 = forward.clone().map(|to| likelihood(&self.blocks[to])).sum();
            for to in forward {
                let to = &mut self.blocks[to];
                let share =
                    if to.is_cold && own.len() > 1 { RAREST } else { likelihood(to) / total };
                // What is rare within one turn is sure to happen in the end.
                let turns = if to.depth < depth { LOOP_TURNS as f32 / 2.0 } else { 1.0 };
                to.chance += chance * (share * turns).min(1.0);
            }
        }
    }
}
