//! Copies the test at the top of a loop to before it, so that the loop's own is at the bottom.
//!
//! That saves a jump in each turn, and makes the body sure to run, so that its loads can be hoisted.

use super::Nest;
use crate::analysis::Context;
use crate::ssa::{Block, Body, Duplicator, Exit};

const MAX_COST: usize = 20;

pub(crate) fn run(body: &mut Body, cx: Context) -> bool {
    let Some(nest) = Nest::of(body) else { return false };
    let mut chosen = Vec::new();
    for id in 0..nest.loops.all.len() {
        let (header, Some((entry, latch))) = (nest.header(id), nest.ways(body, id)) else {
            continue;
        };
        let leaves = |block: Block| {
            body[block].exit == Exit::Branch
                && body[block].succs.iter().any(|it| !nest.loops.contains(id, it.block))
        };
        if leaves(header)
            && !leaves(latch.block)
            && body.block_cost(header) <= MAX_COST
            && Duplicator::can_copy(body, header)
            && cx.may_change()
        {
            chosen.push((header, entry));
        }
    }
    let mut duplicator = Duplicator::default();
    for &(header, entry) in &chosen {
        duplicator.copy(body, &[header], &[entry]);
    }
    duplicator.repair(body);
    !chosen.is_empty()
}
