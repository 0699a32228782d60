//! Takes branches away: one that only chooses values becomes selections, and two that bound one
//! integer become a single comparison.

use smallvec::SmallVec;

use crate::analysis::Context;
use crate::ir::{BinaryOp, Cond, Type, fold};
use crate::ssa::{Block, Body, Builder, Edge, Exit, Op, Stage, Test, Value};
use crate::target::Trait;

/// The most instructions that may run in vain, selections included.
const MAX_COST: usize = 4;

pub(crate) fn run(body: &mut Body, cx: Context, stage: Stage) -> bool {
    let (mut b, mut is_changed) = (Builder::new(body, cx, stage), false);
    for &block in b.flow.clone().order.iter().rev() {
        while b[block].exit == Exit::Branch
            && (0..2).any(|index| merge_tests(&mut b, block, index).is_some())
        {
            is_changed = true;
        }
        is_changed |= b[block].exit == Exit::Branch && select(&mut b, block).is_some();
    }
    is_changed
}

/// Whether only `from` leads to the block at its end, and that block's values may run in any case.
fn is_optional(b: &Builder, from: Edge) -> bool {
    let block = &b[b.target(from).block];
    let may_run = |&value: &Value| {
        let node = &b[value];
        b.is_harmless(node)
            || !b.shell.settings.keeps_float_flags()
                && b.is_movable(node)
                && !node.ty.is_integer()
                && !node.ty.is_vector()
    };
    block.preds.len() == 1
        && block.phis.is_empty()
        && block.values.len() <= 2 * MAX_COST
        && !block.is_cold
        && block.values.iter().all(may_run)
}

fn lift(b: &mut Builder, from: Block, to: Block) {
    for value in std::mem::take(&mut b[from].values) {
        b.displace(value, to);
        b[to].values.push(value);
    }
}

fn select(b: &mut Builder, block: Block) -> Option<()> {
    let arm = |index| {
        let (from, to) = (Edge { block, index }, b[block].succs[index as usize]);
        let passes = b[to.block].exit == Exit::Jump && is_optional(b, from);
        if passes { (Some(to.block), b[to.block].succs[0]) } else { (None, to) }
    };
    let [(then, first), (otherwise, second)] = [0, 1].map(arm);
    if first.block != second.block {
        return None;
    }
    let (test, arms) = (b.test(b[block].control), [then, otherwise].into_iter().flatten());
    let pairs: SmallVec<[_; 8]> = b.phi_args(first).into_iter().zip(b.phi_args(second)).collect();
    let differing = || pairs.iter().filter(|pair| pair.0 != pair.1);
    // A selection in an arm brings its own test.
    let selections =
        arms.clone().flat_map(|arm| &b[arm].values).filter(|&&it| b[it].op == Op::Select);
    let cost = arms.clone().map(|arm| b.block_cost(arm)).sum::<usize>()
        + differing().count()
        + selections.count();
    if cost > MAX_COST
        || !differing().all(|&(a, c)| can_select(b, test, a, c))
        || !b.cx.may_change()
    {
        return None;
    }
    b.blur_bindings(block, arms.clone());
    for arm in arms {
        lift(b, arm, block);
        b.stop(arm);
    }
    let condition = b[block].control;
    let args: SmallVec<[_; 8]> =
        b.extend(block, |b| pairs.iter().map(|&(a, c)| b.select(condition, a, c)).collect());
    b.jump(block, first.block, &args);
    Some(())
}

fn can_select(b: &Builder, test: Test, then: Value, otherwise: Value) -> bool {
    let has = |it| b.cx.target.has(it);
    let can_test = test.ty.is_integer() || has(Trait::SELECTS_BY_FLOATS) && test.ty != Type::F80;
    match (b[then].ty, b.bits(then), b.bits(otherwise)) {
        (Type::I32 | Type::I64, Some(0), Some(1)) | (Type::I32 | Type::I64, Some(1), Some(0)) => {
            true
        }
        (Type::I32 | Type::I64, ..) => can_test && has(Trait::HAS_CONDITIONAL_MOVE),
        (Type::F32 | Type::F64, ..) => {
            can_test && has(Trait::SELECTS_FLOATS) || b.extremum(test, then, otherwise).is_some()
        }
        _ => false,
    }
}

/// The integers from `start` up, wrapping around.
#[derive(Clone, Copy)]
struct Interval {
    start: u64,
    /// The distance to the last.
    span: u64,
}

/// The value that `test` bounds by constants, and the interval in which it holds.
fn interval(body: &Body, test: Test) -> Option<(Value, Interval)> {
    let bound = body.bits(test.rhs).filter(|_| test.ty.is_integer())?;
    let (base, offset) = body.base_and_offset(test.lhs);
    let least: i64 = if test.cond.is_unsigned() { 0 } else { -1 << (test.ty.bits() - 1) };
    let greatest = fold::wrap(test.ty, least.wrapping_sub(1));
    let (first, last) = match test.cond.as_unsigned() {
        Cond::Eq => (bound, bound),
        Cond::Ne => (bound.wrapping_add(1), bound.wrapping_sub(1)),
        Cond::ULt if bound != least => (least, bound.wrapping_sub(1)),
        Cond::ULe => (least, bound),
        Cond::UGt if bound != greatest => (bound.wrapping_add(1), greatest),
        Cond::UGe => (bound, greatest),
        _ => return None,
    };
    let [start, span] = [first.wrapping_sub(offset), last.wrapping_sub(first)]
        .map(|it| fold::unsigned(test.ty, it));
    Some((base, Interval { start, span }))
}

/// What lies in both, if that is one interval.
fn intersection(ty: Type, a: Interval, b: Interval) -> Option<Interval> {
    let distance = |from: u64, to: u64| fold::unsigned(ty, to.wrapping_sub(from) as i64);
    let part = |outer: Interval, inner: Interval| {
        let rest = outer.span.checked_sub(distance(outer.start, inner.start))?;
        Some(Interval { start: inner.start, span: inner.span.min(rest) })
    };
    part(a, b).xor(part(b, a))
}

/// Merges the branch of `block` with that of the successor with this index, if their other ways meet.
fn merge_tests(b: &mut Builder, block: Block, index: u32) -> Option<()> {
    let (from, away) = (Edge { block, index }, b[block].succs[1 - index as usize]);
    let next = b.target(from).block;
    let joins = |it: &Edge| it.block == away.block && b.phi_args(*it) == b.phi_args(away);
    let onward =
        1 - b[next].succs.iter().take(2).position(joins).filter(|_| b[next].exit == Exit::Branch)?
            as u32;
    let (outer, inner) = (b.test_on(from)?, b.test_on(Edge { block: next, index: onward })?);
    let ((value, first), (same, second)) = (interval(b, outer)?, interval(b, inner)?);
    let both = intersection(outer.ty, first, second).filter(|_| value == same && next != block)?;
    if !is_optional(b, from) || b.block_cost(next) > 3 || !b.cx.may_change() {
        return None;
    }
    b.blur_bindings(block, [next]);
    lift(b, next, block);
    b[block].control = b.extend(block, |b| {
        let lhs = b.by(BinaryOp::Add, value, both.start.wrapping_neg() as i64);
        let test = Test {
            cond: Cond::ULe,
            ty: outer.ty,
            lhs,
            rhs: b.constant(outer.ty, both.span as i64),
        };
        b.compare(if index == 0 { test } else { test.negated() })
    });
    let to = b[next].succs[onward as usize];
    let args = b.phi_args(to);
    b.stop(next);
    b.redirect(from, to.block, &args);
    Some(())
}
