//! Moves a value down to a block that runs less often, if only that block and those below need it.

use crate::analysis::{Context, Flow, Frequencies, Loops};
use crate::ir::Access;
use crate::ssa::{Block, Body, Exit, Op, Value};

/// How far up the dominator tree a search goes.
const MAX_STEPS: usize = 32;

pub(crate) fn run(body: &mut Body, cx: Context) -> bool {
    if body.is_reentered() {
        return false;
    }
    let flow = body.flow();
    let loops = Loops::of(body, &flow);
    let frequencies = Frequencies::of(body, &cx, &flow, &loops);
    // The lowest block that dominates all uses that have been seen.
    let mut needed_in = vec![Block::NONE; body.value_count()];
    for &block in &flow.order {
        for &phi in &body[block].phis {
            let incoming = body.args(phi).iter().zip(&body[block].preds);
            incoming
                .for_each(|(&arg, pred)| note_use(body, &flow, &mut needed_in, arg, pred.block));
        }
    }
    let mut sunk = Vec::new();
    for &block in flow.order.iter().rev() {
        if body[block].control != Value::NONE {
            note_use(body, &flow, &mut needed_in, body[block].control, block);
        }
        let (mut is_memory_final, moved) = (true, sunk.len());
        for index in (0..body[block].values.len()).rev() {
            let value = body[block].values[index];
            let is_load =
                matches!(body[value].op, Op::Load(_, Access::Plain, _)) && is_memory_final;
            is_memory_final &= !body[value].op.has_effects();
            let lowest = Some(needed_in[value.index()]).filter(|&it| it != Block::NONE);
            let path = std::iter::successors(lowest, |&it| Some(flow.dominator(it)));
            let suits = |&to: &Block| {
                loops.innermost(to) == loops.innermost(block)
                    && frequencies.of_block(to) < 0.9 * frequencies.of_block(block)
                    && body[block].exit != Exit::Indirect
                    && (body.is_movable(&body[value])
                        || is_load && matches!(body[to].preds[..], [only] if only.block == block))
            };
            let best = path.take_while(|&it| it != block).take(MAX_STEPS).filter(suits);
            let best =
                best.min_by(|&a, &b| frequencies.of_block(a).total_cmp(&frequencies.of_block(b)));
            if let Some(to) = best.filter(|_| cx.may_change()) {
                body.displace(value, to);
                sunk.push(value);
            }
            let home = body.home(value);
            body.args(value)
                .iter()
                .for_each(|&arg| note_use(body, &flow, &mut needed_in, arg, home));
        }
        if sunk.len() > moved {
            body.retain(block, |body, value| body.home(value) == block);
        }
    }
    sunk.reverse();
    sunk.sort_by_key(|&value| body.home(value));
    for values in sunk.chunk_by(|&a, &b| body.home(a) == body.home(b)).collect::<Vec<_>>() {
        let block = body.home(values[0]);
        let old = &body[block].values;
        let labels = old.iter().take_while(|&&it| matches!(body[it].op, Op::Label(_))).count();
        body.replace_values(block, &[&old[..labels], values, &old[labels..]].concat());
    }
    !sunk.is_empty()
}

#[inline]
fn note_use(body: &Body, flow: &Flow, needed_in: &mut [Block], value: Value, block: Block) {
    let (known, home) = (&mut needed_in[value.index()], body.home(value));
    *known = match *known {
        _ if block == home || body[value].op.is_leaf() => home,
        Block::NONE => block,
        old => {
            let mut above =
                std::iter::successors(Some(old), |&it| Some(flow.dominator(it))).take(MAX_STEPS);
            above.find(|&it| flow.dominates(it, block)).unwrap_or(home)
        }
    };
}
