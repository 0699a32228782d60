//! One sweep down the dominator tree that sends every value through the builder again.
//!
//! On the way it learns from each branch, decides those whose outcome is known, and takes loads from
//! what is [available](super::available). So one change leads to the next without another sweep.

use super::available::Available;
use super::{cases, dead, library, object_size};
use crate::analysis::{Aliases, Context, Counter, Facts, symbol_of};
use crate::ir::Promises;
use crate::ssa::{Block, Body, Builder, Edge, Exit, Op, Stage, Value};

/// Returns whether a branch was decided.
pub(crate) fn run(body: &mut Body, cx: Context, stage: Stage) -> bool {
    let mut b = Builder::new(body, cx, stage);
    b.reserve();
    let flow = b.flow.clone();
    let mut memory = Available::new(Aliases::of(&b, cx, &flow.order), b.block_count());
    let (mut scopes, mut has_decided) = (Vec::<(Block, usize)>::new(), false);
    for &block in &flow.order {
        let dominator = flow.dominator(block);
        let is_below = scopes.iter().rev().map(|it| it.0).find(|&it| flow.dominates(it, block));
        let mut entries = b[block].preds.iter().filter(|pred| !flow.dominates(block, pred.block));
        let (entry, is_only) = (entries.next().copied(), entries.next().is_none());
        while let Some((_, mark)) = scopes.pop_if(|scope| Some(scope.0) != is_below) {
            b.knowledge.take_back(mark);
        }
        if block != Block::ENTRY && (is_below != Some(dominator) || entry.is_none()) {
            b.stop(block);
            continue;
        }
        scopes.push((block, b.knowledge.mark()));
        if let Some(from) = entry.filter(|_| is_only) {
            assume(&mut b, from);
        }
        (0..b[block].phis.len()).for_each(|index| phi(&mut b, block, index));
        memory.enter(&b, block);
        has_decided |= values(&mut b, &mut memory, block) | exit(&mut b, block);
        memory.leave(block);
    }
    dead::run(body, cx);
    has_decided
}

fn assume(b: &mut Builder, from: Edge) {
    let Builder { body, knowledge, .. } = b;
    let control = body[from.block].control;
    if let Some(test) = body.test_on(from) {
        knowledge.assume(body, test);
        if matches!(body[control].op, Op::Compare(_)) {
            knowledge.narrow(body, control, Facts::exactly((from.index == 0).into()));
        }
    } else if let Exit::Switch(id) = body[from.block].exit {
        const MAX_CASES: usize = 512;
        let switch = body.shell.switch(id);
        if switch.default.0 != from.index && switch.cases.len() <= MAX_CASES {
            let cases = switch.cases.iter().filter(|case| case.target.0 == from.index);
            let range = cases.map(|case| Facts::between(case.low, case.high)).reduce(Facts::or);
            range.inspect(|&range| knowledge.narrow(body, control, range));
        }
    }
}

fn phi(b: &mut Builder, block: Block, index: usize) {
    /// How many phis before it are compared with each.
    const COMPARED: usize = 8;
    let phi = b[block].phis[index];
    b.resolve_args(phi);
    let (args, ty) = (b.args(phi), b[phi].ty);
    let is_passed =
        |value: Value| b[value].op.is_leaf() || b.flow.rank(b.home(value)) < b.flow.rank(block);
    let is_undefined = |value: &Value| b[*value].op == Op::Undefined;
    let mut others = args.iter().copied().filter(|arg| *arg != phi && !is_undefined(arg));
    let only = match others.next() {
        Some(first) => Some(first).filter(|&first| {
            others.all(|other| other == first)
                && is_passed(first)
                && (!args.iter().any(is_undefined) || b.flow.dominates(b.home(first), block))
        }),
        None => args.iter().copied().find(is_undefined),
    };
    let mut earlier = b[block].phis[index.saturating_sub(COMPARED)..index].iter().copied();
    if let Some(same) =
        only.or_else(|| earlier.find(|&it| matches!(b[it].op, Op::Phi) && b.args(it) == args))
    {
        return b.forward(phi, same);
    }
    if !ty.is_integer() {
        return;
    }
    let known =
        |value| if is_passed(value) { b.facts(value) } else { Facts::estimate(b, value, 1) };
    let merged = args.iter().filter(|&&arg| arg != phi).map(|&arg| known(arg)).reduce(Facts::or);
    let facts = match Counter::of(b, &b.flow, phi) {
        Some(counter) => {
            let low_zeros = known(counter.start).zeros.trailing_ones();
            let zeros = !(-1 << low_zeros.min(counter.step.trailing_zeros()));
            counter
                .range(ty, known)
                .unwrap_or(Facts::any(ty))
                .and(Facts { zeros, ..Facts::any(ty) })
        }
        None => merged.unwrap_or(Facts::any(ty)),
    };
    match facts.constant() {
        Some(bits) if b.cx.may_change() => {
            let constant = b.constant(ty, bits);
            b.forward(phi, constant);
        }
        _ => b.knowledge.define(phi, facts),
    }
}

/// What `value` is here.
#[inline]
fn current(b: &mut Builder, value: Value) -> Value {
    let value = b.resolve(value);
    match b.knowledge.only_value(value) {
        Some(bits) if b.cx.may_change() => b.body.constant(b.body[value].ty, bits),
        _ => value,
    }
}

/// Returns whether the block has turned out never to end.
fn values(b: &mut Builder, memory: &mut Available, block: Block) -> bool {
    let (mut has_ended, mut next) = (false, 0);
    b.rewrite(block, |b, value| {
        next += 1;
        if has_ended || matches!(b[value].op, Op::Forward | Op::Removed) {
            return;
        }
        for index in 0..b.args(value).len() {
            let arg = b.args(value)[index];
            let new = current(b, arg);
            if new != arg {
                b.args_mut(value)[index] = new;
            }
        }
        let start = b.position();
        match b[value].op {
            Op::Call(_) => has_ended = call(b, memory, value, b[block].values.get(next).copied()),
            op => {
                let better = match op {
                    Op::ObjectSize { .. } => object_size::answer(b, value),
                    _ => None,
                };
                match better {
                    Some(better) => b.forward(value, better),
                    None => b.revisit(value),
                }
            }
        }
        let end = b.position();
        for position in start..end {
            // What stands in for a load is made after the last value, too late for any of these.
            let value = b.value_at(position);
            if position + 1 == end || b[value].op.has_effects() {
                memory.pass(b, value);
            }
        }
    });
    let had_successors = has_ended && !b[block].succs.is_empty();
    if has_ended {
        b.stop(block);
    }
    had_successors
}

/// Returns whether the callee never returns. `next` is the value that follows the call.
fn call(b: &mut Builder, memory: &mut Available, call: Value, next: Option<Value>) -> bool {
    let Op::Call(id) = b[call].op else { return false };
    let (callee, shape) = (b.args(call)[0], b.shell.call(id).shape);
    if let Some(symbol) = symbol_of(b, callee).filter(|_| b.shell.settings.uses_plt) {
        b.args_mut(call)[0] = b.address(Op::Symbol(symbol));
    }
    let result = next.filter(|&it| b[it].op == Op::Result(0));
    if shape.library.is_some() && library::fold(b, call, result)
        || result.is_some_and(|result| memory.answers.reuse(b, call, result))
    {
        return false;
    }
    b.keep(call);
    if shape.returns_twice {
        b.forget_values();
    }
    b.cx.promises(b, call).contains(Promises::NEVER_RETURNS) && !shape.must_be_tail
}

/// Returns whether it has lost successors.
fn exit(b: &mut Builder, block: Block) -> bool {
    if b[block].control == Value::NONE {
        return false;
    }
    let control = b[block].control;
    let control = current(b, control);
    b[block].control = control;
    let index = match b[block].exit {
        Exit::Branch => b.outcome(b.test(control)).map(|holds| u32::from(!holds)),
        Exit::Switch(_) if b[block].succs.len() == 1 => Some(0),
        Exit::Switch(id) => {
            let (switch, Facts { min, max, .. }) = (b.shell.switch(id), b.facts(control));
            let next = switch.cases.get(switch.cases.partition_point(|case| case.high < min));
            let is_one =
                next.is_none_or(|case| case.low > max || case.low <= min && max <= case.high);
            if !is_one {
                return cases::prune(b, block, id);
            }
            Some(switch.target_for(min).0)
        }
        _ => None,
    };
    index.filter(|_| b.cx.may_change()).map(|index| b.decide(Edge { block, index })).is_some()
}
