//! The passes on loops, and the shape that they want them in.

pub(crate) mod hoist;
pub(crate) mod induction;
pub(crate) mod promote;
pub(crate) mod rotate;
pub(crate) mod unroll;

use std::sync::Arc;

use crate::analysis::{Flow, LoopId, Loops};
use crate::ssa::{Block, Body, Edge, Exit};

/// Loops that each have one way in, from a block that leads nowhere else, and one way round.
struct Nest {
    flow: Arc<Flow>,
    loops: Loops,
}

impl Nest {
    /// `None` if there is no loop to work on.
    fn of(body: &mut Body) -> Option<Self> {
        if !has_loops(body) {
            return None;
        }
        let flow = body.flow();
        let (loops, blocks) = (Loops::of(body, &flow), body.block_count());
        for (id, inner) in loops.all.iter().enumerate() {
            let (latches, entries): (Vec<Edge>, Vec<Edge>) =
                body[inner.header].preds.iter().partition(|pred| loops.contains(id, pred.block));
            match entries[..] {
                [only] if body[only.block].exit == Exit::Jump => {}
                [only] => _ = body.split_edge(only),
                _ => _ = body.gather(&entries),
            }
            if latches.len() > 1 {
                body.gather(&latches);
            }
        }
        if body.block_count() == blocks {
            return Some(Self { flow, loops });
        }
        let flow = body.flow();
        Some(Self { loops: Loops::of(body, &flow), flow })
    }

    /// The edge into the loop and the one that closes it, as they leave their blocks.
    fn ways(&self, body: &Body, id: LoopId) -> Option<(Edge, Edge)> {
        let [a, b] = body[self.header(id)].preds[..] else { return None };
        let (entry, latch) = if self.loops.contains(id, a.block) { (b, a) } else { (a, b) };
        (body[entry.block].exit == Exit::Jump && self.loops.contains(id, latch.block))
            .then_some((entry, latch))
    }

    fn header(&self, id: LoopId) -> Block {
        self.loops.all[id].header
    }

    /// The loops that hold no more levels than `height`, inner ones first.
    fn up_to(&self, height: u32) -> impl Iterator<Item = LoopId> {
        (0..self.loops.all.len()).filter(move |&id| self.loops.all[id].height <= height)
    }
}

pub(crate) fn has_loops(body: &mut Body) -> bool {
    let flow = body.flow();
    let is_header =
        |&block: &Block| body[block].preds.iter().any(|pred| flow.dominates(block, pred.block));
    !body.is_reentered() && flow.order.iter().any(is_header)
}
