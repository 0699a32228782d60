//! Puts the blocks in order: the likely way falls through, a loop stays together, and rare code goes last.

use super::Draft;
use crate::analysis::{Frequencies, LoopId, Loops};
use crate::ir::Inst;
use crate::ssa::{Block, Body, Edge, Exit};
use crate::target::Optimize;

pub(super) struct Order {
    pub(super) blocks: Vec<Block>,
    /// For each block, the first from it on that has any code.
    pub(super) skips_to: Vec<Block>,
}

struct Layout<'a> {
    body: &'a Body,
    loops: &'a Loops,
    frequencies: &'a Frequencies,
    order: Order,
    /// Blocks without code count as placed.
    is_placed: Vec<bool>,
    /// How often control comes to each block by edges that lead forward from blocks that are not placed.
    waiting: Vec<f32>,
    /// For each loop and last for the function, how far its part of the sequence is placed.
    cursors: Vec<usize>,
}

pub(super) fn order(draft: &Draft, body: &Body, loops: &Loops, frequencies: &Frequencies) -> Order {
    let count = body.block_count();
    let mut it = Layout {
        body,
        loops,
        frequencies,
        order: Order { blocks: Vec::new(), skips_to: (0..count as u32).map(Block).collect() },
        is_placed: vec![false; count],
        waiting: vec![0.0; count],
        cursors: loops.all.iter().map(|it| it.span.start).chain([0]).collect(),
    };
    it.skip_empty(draft);
    for &block in loops.sequence.iter().filter(|block| !it.is_placed[block.index()]) {
        for (from, to) in it
            .ways(block)
            .filter(|way| loops.position(way.1) > loops.position(block))
            .collect::<Vec<_>>()
        {
            it.waiting[to.index()] += frequencies.of_edge(from);
        }
    }
    let mut next = Some(Block::ENTRY);
    while let Some(block) = next {
        next = it.place(block).or_else(|| it.resume(loops.innermost(block)));
    }
    for &start in &loops.sequence {
        let mut next = Some(start).filter(|start| !it.is_placed[start.index()]);
        while let Some(block) = next {
            next = it.place(block);
        }
    }
    if !it.is_small() {
        it.turn_loops();
    }
    it.order
}

impl Layout<'_> {
    fn skip_empty(&mut self, draft: &Draft) {
        for &block in self.loops.sequence[1..].iter().rev() {
            let code = &draft.code[block.index()];
            if let (Exit::Jump, [succ]) = (self.body[block].exit, &self.body[block].succs[..])
                && code.copies.is_empty()
                && draft.steps[code.steps.clone()].iter().all(|step| step.inst == Inst::Nop)
                // A cycle of such blocks keeps its first.
                && self.body[block].preds.iter().all(|it| self.loops.position(it.block) < self.loops.position(block))
            {
                self.order.skips_to[block.index()] = self.order.skips_to[succ.block.index()];
                self.is_placed[block.index()] = true;
            }
        }
    }

    /// The edges out of `block`, each with the block that control then gets to.
    fn ways(&self, block: Block) -> impl Iterator<Item = (Edge, Block)> {
        let succs = (0..).zip(&self.body[block].succs);
        succs.map(move |(index, succ)| {
            (Edge { block, index }, self.order.skips_to[succ.block.index()])
        })
    }

    /// Returns the block that should follow.
    fn place(&mut self, block: Block) -> Option<Block> {
        if let Some(id) = self.loops.headed_by(block) {
            self.place_latch_first(id);
        }
        self.is_placed[block.index()] = true;
        self.order.blocks.push(block);
        for index in 0..self.body[block].succs.len() as u32 {
            let (from, to) = (
                Edge { block, index },
                self.order.skips_to[self.body[block].succs[index as usize].block.index()],
            );
            if self.loops.position(to) > self.loops.position(block) {
                self.waiting[to.index()] -= self.frequencies.of_edge(from);
            }
        }
        let (inner, is_cold) = (self.loops.innermost(block), self.is_apart(block));
        let stays = inner.filter(|&id| !is_cold && self.next_within(Some(id)).is_some());
        let falls =
            if matches!(self.body[block].exit, Exit::Asm | Exit::Enter) { 1 } else { usize::MAX };
        let patience = if self.is_small() { 0.001 } else { 0.4 };
        let suits = |&(from, to): &(Edge, Block)| {
            !self.is_placed[to.index()]
                && self.is_apart(to) == is_cold
                && stays.is_none_or(|id| self.loops.contains(id, to))
                // A join waits for its other ways, unless they are much rarer.
                && self.waiting[to.index()] <= patience * self.frequencies.of_edge(from)
        };
        // Of two about as likely, the one that the source has first.
        let weight = |&(from, to): &(Edge, Block)| {
            (self.frequencies.chance(from), std::cmp::Reverse(self.loops.position(to)))
        };
        let best = self.ways(block).take(falls).filter(suits).reduce(|a, b| {
            let ((left, first), (right, second)) = (weight(&a), weight(&b));
            let is_close = self.is_small() || left.max(right) < 1.3 * left.min(right);
            if is_close && first > second || !is_close && left > right { a } else { b }
        });
        best.map(|way| way.1)
    }

    /// The copies on the way round a loop go before its top, so that a turn takes one jump.
    fn place_latch_first(&mut self, id: LoopId) {
        let (body, header) = (self.body, self.loops.all[id].header);
        let is_copies = |&block: &Block| {
            self.loops.contains(id, block)
                && !self.is_placed[block.index()]
                && block != header
                && body[block].values.is_empty()
                && body[block].exit == Exit::Jump
                && self.frequencies.of_block(block) > 0.4 * self.frequencies.of_block(header)
        };
        if let Some(latch) = body[header].preds.iter().map(|pred| pred.block).find(is_copies) {
            self.is_placed[latch.index()] = true;
            self.order.blocks.push(latch);
        }
    }

    /// Lets each loop start at the block that spares the most jumps, which need not be its header.
    fn turn_loops(&mut self) {
        const MAX_HEIGHT: u32 = 2;
        let (loops, mut ranks) = (self.loops, vec![usize::MAX; self.body.block_count()]);
        self.order.blocks.iter().enumerate().for_each(|(rank, it)| ranks[it.index()] = rank);
        for (id, inner) in loops.all.iter().enumerate().filter(|it| it.1.height <= MAX_HEIGHT) {
            let (blocks, start) = (&self.order.blocks, ranks[inner.header.index()]);
            if start == usize::MAX || loops.contains(id, blocks[start - 1]) {
                continue;
            }
            let end =
                start + blocks[start..].iter().take_while(|&&it| loops.contains(id, it)).count();
            let gain = |a: usize, b: usize| self.gain(blocks[a], blocks.get(b).copied());
            let closing = gain(end - 1, start) - gain(end - 1, end) - gain(start - 1, start);
            let is_own = |&cut: &usize| {
                blocks[cut - 1..=cut].iter().any(|&it| loops.innermost(it) == Some(id))
            };
            let cuts = (start + 1..end).filter(is_own).map(|cut| {
                (closing + gain(start - 1, cut) + gain(cut - 1, end) - gain(cut - 1, cut), cut)
            });
            let least = 0.15 * self.frequencies.of_block(inner.header);
            if let Some((_, cut)) =
                cuts.filter(|it| it.0 > least).max_by(|a, b| a.0.total_cmp(&b.0))
            {
                self.order.blocks[start..end].rotate_left(cut - start);
                (start..end).for_each(|rank| ranks[self.order.blocks[rank].index()] = rank);
            }
        }
    }

    /// What it saves that `next` follows `block`: a taken jump, and an instruction too.
    fn gain(&self, block: Block, next: Option<Block>) -> f32 {
        const INSTRUCTION: f32 = 0.4;
        if !matches!(self.body[block].exit, Exit::Jump | Exit::Branch) {
            return 0.0;
        }
        let often = |way: (Edge, Block)| self.frequencies.of_edge(way.0);
        let rarest = self.ways(block).map(often).fold(f32::MAX, f32::min);
        let falling = self.ways(block).find(|way| Some(way.1) == next);
        falling.map_or(0.0, |way| often(way) + INSTRUCTION * rarest)
    }

    /// The first block of a loop or of the function that is neither placed nor rare.
    fn next_within(&mut self, id: Option<LoopId>) -> Option<Block> {
        let end = id.map_or(self.loops.sequence.len(), |id| self.loops.all[id].span.end);
        let index = id.unwrap_or(self.loops.all.len());
        let rest = &self.loops.sequence[self.cursors[index]..end];
        let is_done = |&&block: &&Block| self.is_placed[block.index()] || self.is_apart(block);
        let done = rest.iter().take_while(is_done).count();
        self.cursors[index] += done;
        rest.get(done).copied()
    }

    fn is_small(&self) -> bool {
        self.body.shell.settings.optimize == Optimize::Size
    }

    /// Whether `block` goes to the end, which takes longer jumps.
    fn is_apart(&self, block: Block) -> bool {
        self.frequencies.is_cold(block) && !self.is_small()
    }

    fn resume(&mut self, mut id: Option<LoopId>) -> Option<Block> {
        loop {
            if let Some(block) = self.next_within(id) {
                return Some(block);
            }
            id = self.loops.all[id?].parent;
        }
    }
}
