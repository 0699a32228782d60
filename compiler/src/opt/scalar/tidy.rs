//! Joins blocks that follow each other, and leads edges past blocks that do nothing.

use smallvec::SmallVec;

use crate::analysis::Flow;
use crate::ssa::{Block, Body, Edge, Exit, Value};

pub(crate) fn run(body: &mut Body) -> bool {
    let flow = body.flow();
    let mut is_changed = false;
    for &block in flow.order[1..].iter().rev() {
        is_changed |= drop_needless_branch(body, block) | bypass(body, &flow, block);
    }
    for &block in &flow.order {
        is_changed |= drop_needless_branch(body, block);
        while body[block].exit == Exit::Jump
            && let next = body[block].succs[0].block
            && next != block
            && body[next].preds.len() == 1
        {
            body.absorb_successor(block);
            is_changed = true;
        }
    }
    is_changed
}

fn drop_needless_branch(body: &mut Body, block: Block) -> bool {
    let (Exit::Branch | Exit::Switch(_), [first, others @ ..]) =
        (body[block].exit, &body[block].succs[..])
    else {
        return false;
    };
    let is_same =
        |it: &Edge| it.block == first.block && body.phi_args(*it) == body.phi_args(*first);
    let is_needless = others.iter().all(is_same);
    if is_needless {
        body.blur_bindings(block, []);
        body.decide(Edge { block, index: 0 });
    }
    is_needless
}

fn bypass(body: &mut Body, flow: &Flow, block: Block) -> bool {
    /// Each edge that is led past gives every phi of the target another argument.
    const MAX_NEW_ARGS: usize = 4096;
    let data = &body[block];
    let (Exit::Jump, [], false) = (data.exit, &data.values[..], data.is_cold) else { return false };
    let to = data.succs[0];
    // The phis of a block that dominates no other are read only by those of its successor.
    if to.block == block
        || !data.phis.is_empty() && flow.dominates_others(block)
        || body[to.block].preds.len() == 1
        || (data.preds.len().saturating_sub(1)) * body[to.block].phis.len().max(1) > MAX_NEW_ARGS
    {
        return false;
    }
    body.pass_bindings_back(block);
    let args = body.phi_args(to);
    while let Some(&from) = body[block].preds.last() {
        let index = body[block].preds.len() - 1;
        let is_own = |arg: Value| body.home(arg) == block;
        let passed = args.iter().map(|&arg| if is_own(arg) { body.args(arg)[index] } else { arg });
        body.redirect(from, to.block, &passed.collect::<SmallVec<[_; 8]>>());
    }
    body.stop(block);
    true
}
