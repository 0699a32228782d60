//! Computes once, before a branch, what both of its ways start by computing.

use smallvec::SmallVec;

use crate::analysis::Context;
use crate::ir::Access;
use crate::ssa::{Block, Body, Exit, Op, Value};

/// How far into each way the search goes.
const SEARCHED: usize = 12;

pub(crate) fn run(body: &mut Body, cx: Context) -> bool {
    let mut is_changed = false;
    for &block in body.flow().order.iter().rev() {
        let (Exit::Branch, &[first, second]) = (body[block].exit, &body[block].succs[..]) else {
            continue;
        };
        let ways = [first.block, second.block];
        if ways.iter().any(|&way| body[way].preds.len() != 1) || body.is_reentered() {
            continue;
        }
        let ([ours, theirs], count) = (ways.map(|way| head(body, way)), body[block].values.len());
        theirs.iter().for_each(|&value| body.resolve_args(value));
        for value in ours {
            body.resolve_args(value);
            let twin = theirs.iter().find(|&&it| body[it] == body[value]);
            if let Some(&twin) = twin.filter(|_| cx.may_change()) {
                body.displace(value, block);
                body[block].values.push(value);
                body.forward(twin, value);
                theirs.iter().for_each(|&value| body.resolve_args(value));
            }
        }
        if body[block].values.len() > count {
            body.retain(ways[0], |body, value| body.home(value) == ways[0]);
            is_changed = true;
        }
    }
    is_changed
}

/// The values that could run before `block`. A comparison is best left beside its reader.
fn head(body: &Body, block: Block) -> SmallVec<[Value; SEARCHED]> {
    let early = body[block].values.iter().take(SEARCHED);
    let early = early.take_while(|&&value| !body[value].op.has_effects());
    let suits = |&&value: &&Value| match body[value].op {
        Op::Load(_, access, _) => access == Access::Plain,
        Op::Compare(_) | Op::Machine(..) => false,
        _ => body.is_movable(&body[value]),
    };
    early.filter(suits).copied().collect()
}
