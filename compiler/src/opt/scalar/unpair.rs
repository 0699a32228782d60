//! Takes apart two `float`s that travel as one `double` would, where they are loaded or merged.
//!
//! The calling convention passes a small structure so, and inlining leaves such pairs behind.

use crate::analysis::Context;
use crate::ir::Conversion::{HighSingle, LowSingle};
use crate::ir::{Access, Stored, Type};
use crate::ssa::{Body, Builder, Exit, Node, Op, Stage, Value};
use crate::target::Trait;

const HALVES: [Op; 2] = [Op::Convert(LowSingle), Op::Convert(HighSingle)];

pub(crate) fn run(body: &mut Body, cx: Context) -> bool {
    let flow = body.flow();
    let values = || flow.order.iter().flat_map(|&block| &body[block].values);
    let mut work = Vec::from_iter(
        values().filter(|&&it| HALVES.contains(&body[it].op)).map(|&it| body[it].args[0]),
    );
    if work.is_empty() || !cx.target.has(Trait::PAIRS_SINGLES) || !cx.may_change() {
        return false;
    }
    let mut halves = vec![None; body.value_count()];
    let mut phis = Vec::new();
    while let Some(pair) = work.pop() {
        let block = body.home(pair);
        body.site = body.site_of(pair);
        halves[pair.index()] = match body[pair].op {
            _ if halves[pair.index()].is_some() => continue,
            Op::Load(Stored::Whole(Type::F64), Access::Plain, offset) => Some([0, 4].map(|it| {
                let op = Op::Load(Type::F32.into(), Access::Plain, offset + it);
                body.add(block, Node::new(op, Type::F32, &[body[pair].args[0]]))
            })),
            Op::Phi if body[block].preds.iter().all(|it| body[it.block].exit != Exit::Asm) => {
                work.extend(body.args(pair));
                phis.push(pair);
                Some([(); 2].map(|()| body.new_phi(block, Type::F32, &[])))
            }
            _ => continue,
        };
    }
    let mut b = Builder::new(body, cx, Stage::Settled);
    let halves_of = |pair: Value| halves.get(pair.index()).copied().flatten();
    for &block in &flow.order {
        b.rewrite(block, |b, value| {
            let half = HALVES.iter().position(|&it| it == b[value].op);
            match half.zip(halves_of(b[value].args[0])) {
                Some((half, halves)) => b.forward(value, halves[half]),
                None => b.keep(value),
            }
            halves_of(value).into_iter().flatten().for_each(|half| b.keep(half));
        });
    }
    for phi in phis {
        for index in 0..b.args(phi).len() {
            let (pair, from) = (b.args(phi)[index], b[b.home(phi)].preds[index].block);
            let parts = halves_of(pair).unwrap_or_else(|| {
                b.extend(from, |b| HALVES.map(|op| b.make(op, Type::F32, &[pair])))
            });
            let merged = halves_of(phi).into_iter().flatten();
            merged.zip(parts).for_each(|(half, part)| b.push_phi_arg(half, part));
        }
    }
    true
}
