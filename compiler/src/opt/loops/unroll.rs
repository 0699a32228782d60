//! Writes out all the turns of a short loop whose count is known.
//!
//! The copies are peeled off one by one with their tests, so they are right whatever the count is.
//! Folding then finds that the loop behind them is never entered.

use rustc_hash::FxHashSet;

use super::Nest;
use crate::analysis::{Context, Counter, LoopId};
use crate::ir::BinaryOp;
use crate::ssa::{Body, Duplicator, Edge, Exit, Op, Value};
use crate::target::Optimize;

const MAX_TURNS: u32 = 32;
/// The instructions that all turns together may come to.
const MAX_COST: usize = 96;
/// The same if constant indices may then take an array out of memory.
const MAX_COST_FOR_ARRAYS: usize = 400;
/// A function may grow by this much and by its own size.
const MAX_GROWTH: usize = 4000;

pub(crate) fn run(body: &mut Body, cx: Context) -> bool {
    let Some(nest) = Nest::of(body) else { return false };
    let (mut room, mut chosen) = (MAX_GROWTH + body.value_count(), Vec::new());
    for id in nest.up_to(0) {
        let (blocks, Some((entry, latch))) = (nest.loops.blocks(id), nest.ways(body, id)) else {
            continue;
        };
        let counters =
            body[blocks[0]].phis.iter().filter_map(|&phi| Counter::of(body, &nest.flow, phi));
        let counters: Vec<_> = counters.collect();
        let Some(turns) = counters.iter().filter_map(|it| it.turns(body, MAX_TURNS)).min() else {
            continue;
        };
        let size: usize = blocks.iter().map(|&block| 1 + body[block].values.len()).sum();
        if size * turns as usize <= room
            && blocks.iter().all(|&block| Duplicator::can_copy(body, block))
            && (turns == 1 || pays(body, cx, &nest, id, &counters, turns as usize))
            && cx.may_change()
        {
            room -= size * turns as usize;
            chosen.push((blocks, entry, latch, turns));
        }
    }
    let mut duplicator = Duplicator::default();
    for &(blocks, mut entry, latch, turns) in &chosen {
        let last = nest.loops.position(latch.block) - nest.loops.position(blocks[0]);
        for _ in 0..turns {
            entry =
                Edge { block: duplicator.copy(body, blocks, &[entry])[last], index: latch.index };
        }
    }
    duplicator.repair(body);
    !chosen.is_empty()
}

fn pays(
    body: &Body,
    cx: Context,
    nest: &Nest,
    id: LoopId,
    counters: &[Counter],
    turns: usize,
) -> bool {
    // The values that come to constants in each copy, and those that come to a fixed base plus one.
    let (mut known, mut addresses) = (FxHashSet::default(), FxHashSet::default());
    for counter in counters {
        if body.bits(counter.start).is_some() {
            known.insert(counter.phi)
        } else {
            addresses.insert(counter.phi)
        };
    }
    let (mut whole, mut rest, mut indexes_array, mut hindrances) = (0, 0, false, 0);
    for &block in nest.loops.blocks(id) {
        whole += body.block_cost(block);
        for &value in &body[block].values {
            let is_known = |it: &Value| known.contains(it) || body.bits(*it).is_some();
            let is_base =
                |it: &Value| addresses.contains(it) || !nest.loops.contains(id, body.home(*it));
            match (body[value].op, body.args(value)) {
                (op, args) if op.is_pure() && args.iter().all(is_known) => _ = known.insert(value),
                (Op::Binary(BinaryOp::Add), [a, b] | [b, a]) if is_base(a) && is_known(b) => {
                    indexes_array |= matches!(body[body.base_and_offset(*a).0].op, Op::Slot(_));
                    addresses.insert(value);
                }
                (Op::Load(..), &[at])
                    if addresses.contains(&at)
                        && body.args(at).iter().any(|&it| cx.contents(body, it).is_some()) =>
                {
                    known.insert(value);
                }
                // The statement could not be assembled otherwise.
                (Op::Asm(asm), args)
                    if (body.shell.asm(asm).operands.iter()).any(|it| {
                        it.constant_input().is_some_and(|it| known.contains(&args[it]))
                    }) =>
                {
                    return true;
                }
                (op, _) => {
                    rest += body.cost(value);
                    hindrances += usize::from(matches!(op, Op::Call(_) | Op::Asm(_)));
                }
            }
        }
        if body[block].exit != Exit::Jump && !known.contains(&body[block].control) {
            rest += 1;
            hindrances += 1;
        }
    }
    let limit = match body.shell.settings.optimize {
        Optimize::Size | Optimize::Quick => whole,
        _ if hindrances > 1 => whole + whole / 2,
        _ if indexes_array && hindrances == 0 => MAX_COST_FOR_ARRAYS,
        _ if turns > 16 || hindrances > 0 => MAX_COST / 3,
        _ => MAX_COST,
    };
    rest * turns <= limit
}
