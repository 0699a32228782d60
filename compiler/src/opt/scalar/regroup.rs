//! Regroups sums and logic, so that the operand that is ready last comes last.
//!
//! That shortens the chains that a processor waits for, and brings together what a loop does not change.

use crate::analysis::{Context, Loops};
use crate::ir::{BinaryOp, Conversion};
use crate::ssa::{Body, Node, Op, Value};

/// How late what one turn of a loop hands to the next counts as ready.
const CARRIED: u32 = 8;
const LOAD_LATENCY: u32 = 4;
const MULTIPLY_LATENCY: u32 = 3;
/// The cycles that are worth keeping a value for longer.
const MIN_LEAD: u32 = 2;

pub(crate) fn run(body: &mut Body, cx: Context) -> bool {
    let flow = body.flow();
    let (loops, uses) = (Loops::of(body, &flow), body.count_uses(&flow.order));
    // Roughly the cycle in which each value is ready, within a turn of its loop.
    let (mut times, mut is_changed) = (vec![0_u32; body.value_count()], false);
    let mut values = Vec::new();
    for &block in &flow.order {
        let inner = loops.innermost(block);
        let time = |body: &Body, times: &[u32], value: Value| match inner {
            Some(id) if !loops.contains(id, body.home(value)) => 0,
            _ => times[value.index()],
        };
        for &phi in &body[block].phis {
            let is_counter = body.args(phi).iter().any(|&it| body.base_and_offset(it).0 == phi);
            let latest = body.args(phi).iter().map(|&it| time(body, &times, it)).max();
            times[phi.index()] = match loops.headed_by(block) {
                Some(_) if is_counter => 1,
                Some(_) => CARRIED,
                None => 1 + latest.unwrap_or(0),
            };
        }
        values.clear();
        let count = body.value_count();
        for index in 0..body[block].values.len() {
            let value = body[block].values[index];
            let is_private = |it: Value| uses.get(it.index()).is_none_or(|&uses| uses == 1);
            if let Some(early) = regroup(body, value, is_private, |body, it| time(body, &times, it))
                .filter(|_| cx.may_change())
            {
                let (Node { op, ty, .. }, [first, second, late]) = (body[value], early);
                body.site = body.site_of(value);
                let both = body.add(block, Node::new(op, ty, &[first, second]));
                let ready = time(body, &times, first).max(time(body, &times, second));
                times.resize(both.index() + 1, ready + u32::from(ready > 0));
                body[value] = Node::new(op, ty, &[late, both]);
                values.push(both);
            }
            let ready =
                body.args(value).iter().map(|&it| time(body, &times, it)).max().unwrap_or(0);
            times[value.index()] = match body[value].op {
                Op::Load(..) | Op::Result(_) => ready + LOAD_LATENCY,
                _ if ready == 0 && inner.is_some() => 0,
                Op::Truncate | Op::Convert(Conversion::ZeroExtend32) => ready,
                Op::Binary(BinaryOp::Mul) => ready + MULTIPLY_LATENCY,
                _ => ready + 1,
            };
            values.push(value);
        }
        if body.value_count() > count {
            body.replace_values(block, &values);
            is_changed = true;
        }
    }
    is_changed
}

/// The three operands of `value` and of an equal operation under it, if they have a better order.
fn regroup(
    body: &Body,
    value: Value,
    is_private: impl Fn(Value) -> bool,
    time: impl Fn(&Body, Value) -> u32,
) -> Option<[Value; 3]> {
    use BinaryOp::{Add, And, Or, Xor};
    let Node { op: Op::Binary(op @ (Add | And | Or | Xor)), ty, args: [lhs, rhs, _], .. } =
        body[value]
    else {
        return None;
    };
    let (inner, outer) = if time(body, lhs) >= time(body, rhs) { (lhs, rhs) } else { (rhs, lhs) };
    let (a, b) = body.as_binary(op, inner).filter(|_| ty.is_integer() && is_private(inner))?;
    let (late, early) = if time(body, a) >= time(body, b) { (a, b) } else { (b, a) };
    // The halves of a wide sum must stay as the selector looks for them.
    let is_carry = |it: Value| {
        let parts = body.as_binary(Add, it).map_or([it; 2], Into::into);
        parts.into_iter().any(|part| {
            let source = body.operand_of(Op::Convert(Conversion::ZeroExtend32), part);
            matches!(body[source.unwrap_or(part)].op, Op::Compare(_))
        })
    };
    let ready = time(body, early).max(time(body, outer));
    // A constant goes into an address or an instruction for free, so moving it must gain more.
    let lead = match [early, outer].iter().any(|&it| body[it].op.is_leaf()) {
        true => 2 * LOAD_LATENCY + MIN_LEAD,
        false if ready == 0 => 1,
        false => MIN_LEAD,
    };
    let is_better = time(body, late) >= ready + lead
        && body.home(inner) == body.home(value)
        && ![late, early, outer].into_iter().any(is_carry);
    is_better.then_some([early, outer, late])
}
