//! Follows constants round loops, which one sweep of [simplifying](super::simplify) cannot.
//!
//! A loop whose first turns only compute with constants starts at the turn after those. If that is
//! its last, as in a search through a constant table, the loop is then found never to go round.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::analysis::{Constant, Constants, Context, Flow};
use crate::ir::{BinaryOp, Reach};
use crate::ssa::{Block, Body, Builder, Edge, Exit, Op, Stage, Value};

/// How many values and blocks are run through for one loop.
const MAX_STEPS: usize = 1500;

type Turn = SmallVec<[Constant; 4]>;

pub(crate) fn run(body: &mut Body, cx: Context) -> bool {
    if body.is_reentered() {
        return false;
    }
    let (flow, mut is_changed, mut is_promising) = (body.flow(), false, false);
    for &header in flow.order.iter().filter(|&&it| !body[it].phis.is_empty()).collect::<Vec<_>>() {
        let is_back = |pred: &Edge| flow.rank(pred.block) >= flow.rank(header);
        if body[header].preds.iter().any(is_back) {
            is_changed |= skip_turns(body, cx, &flow, header).is_some();
            is_promising |= body[header].phis.iter().any(|&phi| may_be_constant(body, phi));
        }
    }
    let constants = (is_changed || is_promising).then(|| Constants::of(body, cx, |_| None));
    let Some(constants) = constants.flatten() else { return is_changed };
    for &block in flow.order.iter().filter(|&&block| constants.reaches(block)) {
        for phi in body[block].phis.clone() {
            let number = constants.value(body, phi).and_then(Constant::as_number);
            if let Some(bits) = number.filter(|_| cx.may_change()) {
                let constant = body.constant(body[phi].ty, bits);
                body.forward(phi, constant);
                is_changed = true;
            }
        }
    }
    body.settle();
    for &block in &flow.order {
        let way = constants.only_way(block).filter(|_| body[block].exit != Exit::Jump);
        if let Some(index) = way.filter(|_| cx.may_change()) {
            body.decide(Edge { block, index });
            is_changed = true;
        }
    }
    is_changed
}

/// Whether `phi` starts as a constant, and is not computed anew in every turn.
fn may_be_constant(body: &Body, phi: Value) -> bool {
    let ops = || body.args(phi).iter().map(|&arg| body[arg].op);
    ops().any(|op| op == Op::Constant) && ops().all(|op| matches!(op, Op::Constant | Op::Phi))
}

fn skip_turns(body: &mut Body, cx: Context, flow: &Flow, header: Block) -> Option<()> {
    let preds = body[header].preds.iter().copied().enumerate();
    let mut entries = preds.filter(|it| !flow.dominates(header, it.1.block));
    let (Some((index, entry)), None) = (entries.next(), entries.next()) else { return None };
    let start = body[header].phis.iter().map(|&phi| Constant::of(body, body.args(phi)[index]));
    let (first, mut passed) = (start.collect::<Option<_>>()?, FxHashSet::default());
    let turn = later_turn(body, cx, flow, header, first, &mut passed)?;
    // Nothing may follow an `asm goto` in its block.
    if body[entry.block].exit == Exit::Asm || !cx.may_change() {
        return None;
    }
    body.skip_bindings(entry, passed);
    Builder::new(body, cx, Stage::Open).extend(entry.block, |b| {
        for (phi, Constant { symbol, bits }) in b[header].phis.clone().into_iter().zip(turn) {
            let ty = b[phi].ty;
            let base = match symbol {
                None => b.constant(ty, 0),
                Some(it) if cx.of(it).is_some_and(|it| it.is_local) => b.address(Op::Symbol(it)),
                Some(it) => b.make(Op::SymbolAddress(Reach::Got, it), ty, &[]),
            };
            b.args_mut(phi)[index] = b.by(BinaryOp::Add, base, bits);
        }
    });
    Some(())
}

/// The phis of `header` in the last turn that is reached without an effect, unless that is the `first`.
/// For a debugger, it notes the blocks that it has `passed`.
fn later_turn(
    body: &Body,
    cx: Context,
    flow: &Flow,
    header: Block,
    first: Turn,
    passed: &mut FxHashSet<Block>,
) -> Option<Turn> {
    let phis = body[header].phis.iter().copied();
    let mut values: FxHashMap<_, _> = phis.zip(first.into_iter().map(Some)).collect();
    let known = |values: &FxHashMap<Value, Option<Constant>>, value| {
        values.get(&value).copied().unwrap_or_else(|| Constant::of(body, value))
    };
    let (mut block, mut latest, mut steps) = (header, None, MAX_STEPS);
    loop {
        steps = steps.checked_sub(1 + body[block].values.len() + body[block].phis.len())?;
        passed.extend(body.is_described().then_some(block));
        for &value in &body[block].values {
            if body[value].op.has_effects() {
                return latest;
            }
            values.insert(value, Constant::result(body, cx, value, |arg| known(&values, arg)));
        }
        let way = Constant::successor(body, block, |it| known(&values, it));
        let to = way.map(|index| body.target(Edge { block, index }));
        let Some(to) = to.filter(|it| flow.dominates(header, it.block)) else { return latest };
        let arriving = body.phi_args(to).into_iter().map(|arg| known(&values, arg));
        let arriving: SmallVec<[_; 4]> = arriving.collect();
        if to.block == header {
            let Some(turn) = arriving.iter().copied().collect() else { return latest };
            latest = Some(turn);
        }
        values.extend(body[to.block].phis.iter().copied().zip(arriving));
        block = to.block;
    }
}
