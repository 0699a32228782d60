//! Computes once, before a branch, what both of its ways start by computing. If both end by storing
//! to one place, that is done once where they meet.

use smallvec::SmallVec;

use crate::analysis::Context;
use crate::ir::{Access, Type};
use crate::ssa::{Block, Body, Edge, Exit, Node, Op, Value};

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
        is_changed |= merge_stores(body, cx, ways).is_some();
    }
    is_changed
}

fn merge_stores(body: &mut Body, cx: Context, ways: [Block; 2]) -> Option<()> {
    let last =
        |way: Block| body[way].values.last().copied().filter(|_| body[way].exit == Exit::Jump);
    let stores = [last(ways[0])?, last(ways[1])?];
    stores.iter().for_each(|&store| body.resolve_args(store));
    let ([first, second], join) = (stores.map(|it| body[it]), body[ways[0]].succs[0].block);
    let is_same = matches!(first.op, Op::Store(stored, Access::Plain, _) if stored.ty() != Type::F80)
        && (first.op, first.args[0]) == (second.op, second.args[0])
        && body[ways[1]].succs[0].block == join;
    if !is_same || !cx.may_change() {
        return None;
    }
    let join = body.gather(&ways.map(|block| Edge { block, index: 0 }));
    body.site = body.site_of(stores[0]).displaced();
    let stored = body.new_phi(join, body[first.args[1]].ty, &[first.args[1], second.args[1]]);
    body.append(join, Node::new(first.op, first.ty, &[first.args[0], stored]));
    stores.into_iter().for_each(|store| body.remove(store));
    Some(())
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
