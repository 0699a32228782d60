//! Guesses how likely each edge is, and from that how often each block runs (Wu and Larus, 1994).

use super::{Context, Flow, Loops};
use crate::ir::{Cond, Promises};
use crate::ssa::{Block, Body, Edge, Exit, Op, Value};

/// The weight of an edge to rare code, where another has 1.
const RARE: f32 = 1.0 / 512.0;
/// The weight of the edges out of a loop, together.
const LEAVING: f32 = 1.0 / 10.0;
const MIN_TURNS: f32 = 4.0;
const MAX_TURNS: f32 = 48.0;
/// Loops that hold more levels than this are not examined, so that time stays linear.
const MAX_HEIGHT: u32 = 4;
const MAX_FREQUENCY: f32 = 1e7;

pub(crate) struct Frequencies {
    /// For each call of the function.
    of_block: Vec<f32>,
    is_cold: Vec<bool>,
    /// The chance of each edge, from the index in `first_chance` on.
    chances: Vec<f32>,
    first_chance: Vec<u32>,
}

impl Frequencies {
    pub(crate) fn of(body: &Body, cx: &Context, flow: &Flow, loops: &Loops) -> Self {
        let count = body.block_count();
        let mut it = Self {
            of_block: vec![0.0; count],
            is_cold: vec![false; count],
            chances: Vec::with_capacity(2 * count),
            first_chance: vec![0; count],
        };
        it.find_cold(body, cx, flow);
        it.weigh_edges(body, flow, loops);
        let mut turns = vec![MIN_TURNS; loops.all.len()];
        for (id, inner) in loops.all.iter().enumerate().filter(|it| it.1.height <= MAX_HEIGHT) {
            it.spread(body, loops, loops.blocks(id), &turns);
            let latches =
                body[inner.header].preds.iter().filter(|pred| loops.contains(id, pred.block));
            let again: f32 = latches.map(|&latch| it.of_edge(latch)).sum();
            let least =
                if again < 0.05 { 1.0 } else { MIN_TURNS.min(2.0 / (1.0 - again).max(0.1)) };
            turns[id] = (1.0 / (1.0 - again).max(1.0 / MAX_TURNS)).max(least);
        }
        it.spread(body, loops, &loops.sequence, &turns);
        it
    }

    #[inline]
    pub(crate) fn of_block(&self, block: Block) -> f32 {
        self.of_block[block.index()]
    }

    #[inline]
    pub(crate) fn chance(&self, from: Edge) -> f32 {
        self.chances[(self.first_chance[from.block.index()] + from.index) as usize]
    }

    #[inline]
    pub(crate) fn of_edge(&self, from: Edge) -> f32 {
        self.of_block(from.block) * self.chance(from)
    }

    /// Whether every way to `block` takes an edge that is known to be rare.
    #[inline]
    pub(crate) fn is_cold(&self, block: Block) -> bool {
        self.is_cold[block.index()]
    }

    /// For now marks the blocks that are rare or lead only to rare ones.
    fn find_cold(&mut self, body: &Body, cx: &Context, flow: &Flow) {
        for &block in flow.order.iter().rev() {
            let data = &body[block];
            let calls_cold = |&value: &Value| {
                matches!(body[value].op, Op::Call(_))
                    && cx.promises(body, value).contains(Promises::COLD)
            };
            self.is_cold[block.index()] = data.is_cold
                || body.return_of(block).is_none()
                    && data.succs.iter().all(|succ| self.is_cold[succ.block.index()])
                || data.values.iter().any(calls_cold);
        }
    }

    fn weigh_edges(&mut self, body: &Body, flow: &Flow, loops: &Loops) {
        let mut exit_counts = vec![0_u32; loops.all.len()];
        let leaves = |from, to| loops.innermost(from).filter(|&id| !loops.contains(id, to));
        for &block in &flow.order {
            for succ in body[block].succs.iter().filter(|succ| !self.is_cold(succ.block)) {
                leaves(block, succ.block).inspect(|&id| exit_counts[id] += 1);
            }
        }
        for &block in &flow.order {
            let first = self.chances.len();
            self.first_chance[block.index()] = first as u32;
            let decides_loop = body[block].succs.iter().any(|it| leaves(block, it.block).is_some());
            for (index, succ) in (0..).zip(&body[block].succs) {
                self.chances.push(match leaves(block, succ.block) {
                    _ if self.is_cold(succ.block)
                        || body[block].exit == Exit::Enter && index > 0 =>
                    {
                        RARE
                    }
                    Some(id) => LEAVING / exit_counts[id].min(4) as f32,
                    None if decides_loop => 1.0,
                    None => hunch(body, loops, Edge { block, index }),
                });
            }
            let total: f32 = self.chances[first..].iter().sum();
            self.chances[first..].iter_mut().for_each(|weight| *weight /= total);
        }
        for &block in &flow.order {
            let mut earlier =
                body[block].preds.iter().filter(|it| flow.rank(it.block) < flow.rank(block));
            let is_rare = self.is_cold(block);
            self.is_cold[block.index()] = block != Block::ENTRY
                && earlier
                    .all(|&pred| self.is_cold(pred.block) || is_rare && self.chance(pred) < 0.05);
        }
    }

    /// Lets the first of `blocks` run once, and passes that on along the edges that lead forward.
    fn spread(&mut self, body: &Body, loops: &Loops, blocks: &[Block], turns: &[f32]) {
        self.of_block[blocks[0].index()] = 1.0;
        for &block in &blocks[1..] {
            let preds = body[block].preds.iter();
            let earlier = preds.filter(|pred| loops.position(pred.block) < loops.position(block));
            let arriving: f32 = earlier.map(|&pred| self.of_edge(pred)).sum();
            let turns = loops.headed_by(block).map_or(1.0, |id| turns[id]);
            self.of_block[block.index()] = (arriving * turns).clamp(1e-9, MAX_FREQUENCY);
        }
    }
}

/// The weight of an edge within a loop or outside all, going by what programs usually do.
fn hunch(body: &Body, loops: &Loops, from: Edge) -> f32 {
    let Some(test) = body.test_on(from) else { return 1.0 };
    let to = body.target(from).block;
    let is_flag = body.as_binary(crate::ir::BinaryOp::And, test.lhs).is_some();
    let by_test = match (test.cond, body.bits(test.rhs)) {
        (Cond::Eq, Some(0)) if is_flag || test.ty != body.word => 1.0,
        (Cond::Eq, _) | (Cond::Lt, Some(0)) | (Cond::Le, Some(0 | -1)) => 0.5,
        _ => 1.0,
    };
    let is_own = body[to].preds.len() == 1;
    let next = body[to].succs.first().filter(|_| body[to].exit == Exit::Jump).map(|it| it.block);
    let enters = |block| loops.headed_by(block).is_some_and(|id| !loops.contains(id, from.block));
    let by_target = if enters(to) || next.is_some_and(enters) {
        3.0
    } else if is_own && body.return_of(to).is_some() {
        0.6
    } else if is_own
        && body[to].values.iter().take(24).any(|&it| matches!(body[it].op, Op::Call(_)))
    {
        0.55
    } else {
        1.0
    };
    by_test * by_target
}
