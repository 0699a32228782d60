//! A function's blocks, the edges between them, and its loops.
//!
//! The blocks are put in an order in which each loop is one run that starts with its header, and in
//! which, but for jumps into the middle of a loop, only the edges that close a loop lead backwards.

use std::ops::Range;

use crate::ir::{Function, Inst, Label, ONCE, refill};

/// Stands for no index.
pub(super) const NONE: u32 = u32::MAX;

#[derive(Clone, Default)]
pub(super) struct Block {
    /// Its instructions. Those before `body` are its label and other markers.
    pub(super) start: u32,
    pub(super) body: u32,
    pub(super) end: u32,
    pub(super) label: Option<Label>,
    /// How often it runs in one call.
    pub(super) frequency: f32,
    /// Its index in [`Flow::order`].
    pub(super) rank: u32,
    /// The innermost loop that it is in. That may be [`NONE`].
    pub(super) inner: u32,
    outgoing: Range<u32>,
    incoming: Range<u32>,
}

#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub(super) from: u32,
    pub(super) to: u32,
    pub(super) frequency: f32,
    /// It is taken by running off the end of a block.
    pub(super) falls: bool,
}

#[derive(Clone)]
pub(super) struct Loop {
    pub(super) header: u32,
    pub(super) parent: u32,
    /// Its run of [`Flow::order`].
    pub(super) ranks: Range<u32>,
    /// How often it is entered.
    pub(super) entries: f32,
}

/// What the depth-first search knows of a block.
#[derive(Clone, Copy)]
struct Visit {
    /// The search reached the block's descendants, itself first, at these times.
    first: u32,
    last: u32,
    /// The header of a loop that is known to hold the block, or else the block.
    leader: u32,
}

#[derive(Default)]
pub(super) struct Flow {
    /// In the order of the code. The first has no predecessor.
    pub(super) blocks: Vec<Block>,
    pub(super) edges: Vec<Edge>,
    /// Each comes before the one that holds it.
    pub(super) loops: Vec<Loop>,
    pub(super) order: Vec<u32>,
    incoming: Vec<u32>,
    block_of_label: Vec<u32>,
    visits: Vec<Visit>,
    postorder: Vec<u32>,
    stack: Vec<(u32, u32)>,
}

impl Flow {
    pub(super) fn build(&mut self, function: &Function) {
        self.cut(function);
        self.link(function);
        self.search();
        self.find_loops();
        self.arrange();
        self.weigh_edges();
    }

    #[inline]
    pub(super) fn block(&self, block: u32) -> &Block {
        &self.blocks[block as usize]
    }

    /// The indices of the edges that leave `block`.
    #[inline]
    pub(super) fn outgoing(&self, block: u32) -> Range<usize> {
        let Range { start, end } = self.block(block).outgoing;
        start as usize..end as usize
    }

    /// The indices of the edges that lead to `block`.
    #[inline]
    pub(super) fn incoming(&self, block: u32) -> &[u32] {
        let Range { start, end } = self.block(block).incoming;
        &self.incoming[start as usize..end as usize]
    }

    #[inline]
    pub(super) fn edges_from(&self, block: u32) -> &[Edge] {
        &self.edges[self.outgoing(block)]
    }

    #[inline]
    pub(super) fn edges_to(&self, block: u32) -> impl Iterator<Item = &Edge> + Clone {
        self.incoming(block).iter().map(|&edge| &self.edges[edge as usize])
    }

    #[inline]
    pub(super) fn leads_back(&self, edge: &Edge) -> bool {
        self.block(edge.from).rank >= self.block(edge.to).rank
    }

    pub(super) fn loop_headed_by(&self, block: u32) -> Option<&Loop> {
        self.loops.get(self.block(block).inner as usize).filter(|it| it.header == block)
    }

    pub(super) fn blocks_of(&self, it: &Loop) -> &[u32] {
        &self.order[it.ranks.start as usize..it.ranks.end as usize]
    }

    fn cut(&mut self, function: &Function) {
        self.blocks.clear();
        refill(&mut self.block_of_label, function.label_count as usize, 0);
        let mut block = Block { frequency: 1.0, inner: NONE, ..Block::default() };
        let (mut is_ended, mut is_aligning) = (false, false);
        for (position, inst) in (0..).zip(&function.insts) {
            if is_ended || !is_aligning && matches!(inst, Inst::Label(_) | Inst::AlignLoop) {
                let next = Block { start: position, body: position, label: None, ..block.clone() };
                self.blocks.push(Block { end: position, ..std::mem::replace(&mut block, next) });
            }
            (is_ended, is_aligning) = (false, false);
            match *inst {
                Inst::Label(label) => {
                    self.block_of_label[label.index()] = self.blocks.len() as u32;
                    block.label = Some(label);
                }
                Inst::AlignLoop => is_aligning = true,
                Inst::Frequency(frequency) => {
                    block.frequency = frequency.max(1) as f32 / ONCE as f32
                }
                _ => {
                    is_ended = ends_block(function, inst);
                    continue;
                }
            }
            block.body += u32::from(block.body == position);
        }
        self.blocks.push(Block { end: function.insts.len() as u32, ..block });
    }

    fn link(&mut self, function: &Function) {
        let Self { blocks, edges, incoming, block_of_label, postorder: last_source, .. } = self;
        edges.clear();
        let mut has_computed = false;
        refill(last_source, blocks.len(), NONE);
        for from in 0..blocks.len() as u32 {
            let Block { start, end, .. } = blocks[from as usize];
            let last = function.insts[start as usize..end as usize].last().unwrap_or(&Inst::Nop);
            let first = edges.len() as u32;
            if last.falls_through() && from as usize + 1 < blocks.len() {
                edges.push(Edge { from, to: from + 1, frequency: 0.0, falls: true });
            }
            // The first computed jump stands for the copies that are made of it.
            let is_copy = matches!(last, Inst::IndirectJump { .. })
                && std::mem::replace(&mut has_computed, true);
            function.for_each_target(if is_copy { &Inst::Nop } else { last }, |label| {
                let to = block_of_label[label.index()];
                if std::mem::replace(&mut last_source[to as usize], from) != from {
                    edges.push(Edge { from, to, frequency: 0.0, falls: false });
                }
            });
            blocks[from as usize].outgoing = first..edges.len() as u32;
        }
        edges.iter().for_each(|edge| blocks[edge.to as usize].incoming.end += 1);
        let mut start = 0;
        for block in blocks.iter_mut() {
            start += std::mem::replace(&mut block.incoming, start..start).end;
        }
        refill(incoming, edges.len(), 0);
        for (index, edge) in (0..).zip(edges.iter()) {
            let run = &mut blocks[edge.to as usize].incoming;
            incoming[run.end as usize] = index;
            run.end += 1;
        }
    }

    /// Searches from the entry, and then from what that does not reach, such as a landing pad.
    fn search(&mut self) {
        let Self { blocks, edges, visits, postorder, stack, .. } = self;
        refill(visits, blocks.len(), Visit { first: NONE, last: 0, leader: 0 });
        postorder.clear();
        let mut time = 0;
        for root in 0..blocks.len() as u32 {
            let mut next = Some(root);
            loop {
                if let Some(block) = next.filter(|&it| visits[it as usize].first == NONE) {
                    time += 1;
                    visits[block as usize] = Visit { first: time, last: time, leader: block };
                    stack.push((block, blocks[block as usize].outgoing.end));
                }
                let Some((block, edge)) = stack.last_mut() else { break };
                // The last edge goes first, so that the order is that of the code where it can be.
                next = (*edge > blocks[*block as usize].outgoing.start).then(|| {
                    *edge -= 1;
                    edges[*edge as usize].to
                });
                if next.is_none() {
                    visits[*block as usize].last = time;
                    postorder.push(*block);
                    stack.pop();
                }
            }
        }
    }

    /// A loop holds the descendants of its header that lead back to it.
    fn find_loops(&mut self) {
        self.loops.clear();
        let mut waiting = Vec::new();
        for index in 0..self.postorder.len() {
            let header = self.postorder[index];
            let Visit { first, last, .. } = self.visits[header as usize];
            let add_sources = |it: &Self, block: u32, waiting: &mut Vec<u32>| {
                let sources = it.edges_to(block).map(|edge| edge.from);
                let is_inside =
                    |&from: &u32| (first..=last).contains(&it.visits[from as usize].first);
                waiting.extend(sources.filter(is_inside));
            };
            add_sources(self, header, &mut waiting);
            if waiting.is_empty() {
                continue;
            }
            let (new, mut size) = (self.loops.len() as u32, 1);
            self.blocks[header as usize].inner = new;
            while let Some(block) = waiting.pop() {
                let leader = self.leader_of(block);
                if leader == header {
                    continue;
                }
                self.visits[leader as usize].leader = header;
                let inner = &mut self.blocks[leader as usize].inner;
                match self.loops.get_mut(*inner as usize) {
                    Some(child) => (child.parent, size) = (new, size + child.ranks.end),
                    None => (*inner, size) = (new, size + 1),
                }
                add_sources(self, leader, &mut waiting);
            }
            self.loops.push(Loop { header, parent: NONE, ranks: 0..size, entries: 0.0 });
        }
    }

    fn leader_of(&mut self, mut block: u32) -> u32 {
        loop {
            let leader = self.visits[block as usize].leader;
            if leader == block {
                return block;
            }
            self.visits[block as usize].leader = self.visits[leader as usize].leader;
            block = leader;
        }
    }

    /// Goes through the blocks in reverse postorder. A header sets aside the room for its loop.
    fn arrange(&mut self) {
        let Self { blocks, loops, order, postorder, .. } = self;
        refill(order, blocks.len(), 0);
        let mut outermost = 0;
        let mut take = |loops: &mut [Loop], inner: u32, count: u32| {
            let end = loops.get_mut(inner as usize).map_or(&mut outermost, |it| &mut it.ranks.end);
            *end += count;
            *end - count
        };
        for &index in postorder.iter().rev() {
            let block = &mut blocks[index as usize];
            if let Some(it) = loops.get(block.inner as usize).filter(|it| it.header == index) {
                let (parent, size) = (it.parent, it.ranks.end);
                let start = take(loops, parent, size);
                loops[block.inner as usize].ranks = start..start;
            }
            block.rank = take(loops, block.inner, 1);
            order[block.rank as usize] = index;
        }
    }

    /// An edge that is a block's only way in has its frequency. The others share what is left.
    fn weigh_edges(&mut self) {
        /// An edge that closes a loop gets this many shares.
        const TURNS: f32 = 7.0;
        for from in 0..self.blocks.len() as u32 {
            let shares_of = |it: &Self, edge: &Edge| match it.incoming(edge.to).len() {
                1 => 0.0,
                _ if it.leads_back(edge) => TURNS,
                _ => 1.0,
            };
            let total = self.block(from).frequency;
            let (mut left, mut shares) = (total, 0.0);
            for edge in self.edges_from(from) {
                match shares_of(self, edge) {
                    0.0 => left -= self.block(edge.to).frequency,
                    more => shares += more,
                }
            }
            for index in self.outgoing(from) {
                let edge = self.edges[index];
                let most = match shares_of(self, &edge) {
                    0.0 => total,
                    own => left.max(total / 64.0) * own / shares,
                };
                let frequency = most.min(self.block(edge.to).frequency);
                self.edges[index].frequency = frequency;
                if !self.leads_back(&edge) && self.loop_headed_by(edge.to).is_some() {
                    self.loops[self.blocks[edge.to as usize].inner as usize].entries += frequency;
                }
            }
        }
    }
}

#[inline]
pub(super) fn ends_block(function: &Function, inst: &Inst) -> bool {
    match *inst {
        Inst::Branch { .. } => true,
        Inst::Asm(id) => !function.asm(id).labels.is_empty(),
        _ => !inst.falls_through(),
    }
}
