//! Keeps the old and the new value of a counter or a pointer from being alive together, so that
//! they can share a register.
//!
//! A step waits until its result is needed. From there on, what would add to the old value adds to the new.

use crate::ir::{Address, BinaryOp, Type};
use crate::ssa::{Block, Body, Edge, Node, Op, Test, Value};

pub(crate) fn run(body: &mut Body) {
    let flow = body.flow();
    let mut is_step = vec![false; body.value_count()];
    for &phi in flow.order.iter().flat_map(|&block| &body[block].phis) {
        for &arg in body.args(phi) {
            is_step[arg.index()] =
                body.with_constant(BinaryOp::Add, arg).is_some_and(|it| !body[it.0].op.is_leaf());
        }
    }
    // The latest step from each value.
    let mut successors = vec![Value::NONE; body.value_count()];
    let (mut values, mut waiting) = (Vec::new(), Vec::<Value>::new());
    for &block in &flow.order {
        let mut is_changed = false;
        values.clear();
        for index in 0..body[block].values.len() {
            let value = body[block].values[index];
            let takes_all =
                matches!(body[value].op, Op::Asm(_) | Op::Return(_) | Op::Trap | Op::LongJump)
                    || waiting.len() > 16;
            let is_result = matches!(body[value].op, Op::Result(_));
            for step in waiting
                .extract_if(.., |it| !is_result && (takes_all || body.args(value).contains(it)))
            {
                successors[body[step].args[0].index()] = step;
                values.push(step);
            }
            if let Some(&old) = body.args(value).first()
                && let Some(&step) = successors.get(old.index()).filter(|&&it| it != Value::NONE)
                && flow.dominates(body.home(step), block)
            {
                rebase(body, value, step);
            }
            is_changed |= is_step[value.index()];
            if is_step[value.index()] { &mut waiting } else { &mut values }.push(value);
        }
        for step in waiting.drain(..) {
            successors[body[step].args[0].index()] = step;
            values.push(step);
        }
        if let Some(test) = rebased_test(body, block, &successors) {
            values.push(test);
            (body[block].control, is_changed) = (test, true);
        }
        if is_changed {
            body.replace_values(block, &values);
        }
    }
}

/// The branch's test for equality with a constant, made of the block's own step in place of the old value.
fn rebased_test(body: &mut Body, block: Block, successors: &[Value]) -> Option<Value> {
    let Test { cond, ty, lhs, rhs } = body.test_on(Edge { block, index: 0 })?;
    let step = *successors.get(lhs.index()).filter(|&&it| it != Value::NONE)?;
    let bound = body.bits(rhs).filter(|_| cond.is_equality() && body.home(step) == block)?;
    let bound = body.constant(ty, bound.wrapping_add(body.base_and_offset(step).1));
    body.site = body[block].exit_site;
    Some(body.add(block, Node::new(Op::Compare(cond), Type::I32, &[step, bound])))
}

/// Lets `value` read the result of `step` in place of its operand, if a constant makes up for that.
fn rebase(body: &mut Body, value: Value, step: Value) {
    let (Node { mut op, ty, mut args, .. }, (_, added)) = (body[value], body.base_and_offset(step));
    match &mut op {
        Op::Load(_, _, offset) | Op::Store(_, _, offset) => {
            match i64::from(*offset).wrapping_sub(added) {
                rest if rest.unsigned_abs() < Address::MAX_OFFSET => *offset = rest as i32,
                _ => return,
            }
        }
        Op::Binary(BinaryOp::Add) if let Some(own) = body.bits(args[1]) => {
            args[1] = body.constant(ty, own.wrapping_sub(added));
        }
        _ => return,
    }
    args[0] = step;
    (body[value].op, body[value].args) = (op, args);
}
