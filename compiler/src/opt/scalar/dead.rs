//! Drops the values that no effect and no branch depends on.

use crate::analysis::Context;
use crate::ir::Promises;
use crate::ssa::{Body, Op, Value};

pub(crate) fn run(body: &mut Body, cx: Context) {
    let flow = body.flow();
    let (mut is_live, mut work) = (vec![false; body.value_count()], Vec::new());
    let mut want = |work: &mut Vec<Value>, value: Value| {
        if !std::mem::replace(&mut is_live[value.index()], true) {
            work.push(value);
        }
    };
    for &block in &flow.order {
        for &value in &body[block].values {
            let is_wanted = match body[value].op {
                Op::Call(id) => {
                    let shape = &body.shell.call(id).shape;
                    shape.is_tail
                        || shape.must_be_tail
                        || !cx.promises(body, value).contains(Promises::PURE)
                }
                op => op.has_effects(),
            };
            if is_wanted {
                want(&mut work, value);
            }
        }
        if body[block].control != Value::NONE {
            body[block].control = body.resolve(body[block].control);
            want(&mut work, body[block].control);
        }
        while let Some(value) = work.pop() {
            body.resolve_args(value);
            body.args(value).iter().for_each(|&arg| want(&mut work, arg));
        }
    }
    for &block in &flow.order {
        body.retain(block, |_, value| is_live[value.index()]);
        if body.is_described() {
            body.salvage(block, &is_live);
        }
    }
    body.note_settled();
}
