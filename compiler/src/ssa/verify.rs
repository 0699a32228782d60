//! Checks, in builds with debug assertions, that a body is well formed.

use super::{Block, Body, Exit, Node, Op, Value};
use crate::analysis::Flow;
use crate::ir::{BinaryOp, Conversion, Type};

/// Panics if `body` is malformed, which is a fault in `pass`.
pub(crate) fn verify(body: &Body, pass: &str) {
    if !cfg!(debug_assertions) {
        return;
    }
    let flow = Flow::of(body);
    let mut checker =
        Checker { body, flow: &flow, pass, is_defined: vec![false; body.value_count()] };
    for &block in &flow.order {
        checker.edges(block);
        checker.values(block);
    }
    for &block in &flow.order {
        for &phi in &body[block].phis {
            let incoming = body.args(phi).iter().zip(&body[block].preds);
            for (&arg, pred) in incoming.filter(|it| flow.reaches(it.1.block)) {
                assert_eq!(body[arg].ty, body[phi].ty, "after {pass}, {phi:?} is ill-typed");
                checker.read(arg, pred.block);
            }
        }
    }
}

struct Checker<'a> {
    body: &'a Body,
    flow: &'a Flow,
    pass: &'a str,
    is_defined: Vec<bool>,
}

impl Checker<'_> {
    fn edges(&self, block: Block) {
        let (body, data, pass) = (self.body, &self.body[block], self.pass);
        for (index, succ) in (0..).zip(&data.succs) {
            let back = body[succ.block].preds[succ.index as usize];
            assert_eq!(
                (back.block, back.index),
                (block, index),
                "after {pass}, an edge is one-sided"
            );
        }
        for (index, &pred) in (0..).zip(&data.preds) {
            let back = body.target(pred);
            assert_eq!(
                (back.block, back.index),
                (block, index),
                "after {pass}, an edge is one-sided"
            );
        }
        let fits = match data.exit {
            Exit::Stop => data.succs.is_empty(),
            Exit::Jump => data.succs.len() == 1,
            Exit::Branch => data.succs.len() == 2 && body[data.control].ty == Type::I32,
            Exit::Switch(_) => body[data.control].ty.is_integer(),
            Exit::Asm => {
                let mut last = data.values.iter().map(|&it| body[it].op);
                matches!(last.rfind(|op| !matches!(op, Op::Result(_))), Some(Op::Asm(_)))
            }
            Exit::Indirect | Exit::Enter => {
                data.succs.iter().all(|it| body[it.block].phis.is_empty())
            }
        };
        assert!(fits, "after {pass}, {block:?} cannot end with {:?}", data.exit);
    }

    fn values(&mut self, block: Block) {
        let (body, data, pass) = (self.body, &self.body[block], self.pass);
        for &phi in &data.phis {
            let is_complete = body[phi].op == Op::Phi && body.args(phi).len() == data.preds.len();
            assert!(is_complete, "after {pass}, {phi:?} is no phi of {block:?}");
            self.define(phi, block);
        }
        let mut giver = Value::NONE;
        for (index, &value) in data.values.iter().enumerate() {
            let node = body[value];
            body.args(value).iter().for_each(|&arg| self.read(arg, block));
            assert!(self.is_well_typed(value), "after {pass}, {value:?} is ill-typed: {node:?}");
            match node.op {
                Op::Result(_) => {
                    assert_eq!(node.args[0], giver, "after {pass}, {value:?} has strayed")
                }
                Op::Return(_) | Op::Trap | Op::LongJump => {
                    let is_last = index + 1 == data.values.len() && data.exit == Exit::Stop;
                    assert!(is_last, "after {pass}, {block:?} goes on after {value:?}");
                }
                _ => giver = value,
            }
            self.define(value, block);
        }
        if data.control != Value::NONE {
            self.read(data.control, block);
        }
    }

    fn define(&mut self, value: Value, block: Block) {
        let was_defined = std::mem::replace(&mut self.is_defined[value.index()], true);
        assert!(
            !was_defined && self.body.home(value) == block,
            "after {}, {value:?} is misplaced",
            self.pass
        );
    }

    fn read(&self, value: Value, block: Block) {
        let is_there =
            self.is_defined[value.index()] && self.flow.dominates(self.body.home(value), block);
        let node = self.body[value];
        assert!(
            node.op.is_leaf() || is_there,
            "after {}, {block:?} cannot see {value:?}: {node:?}",
            self.pass
        );
    }

    fn is_well_typed(&self, value: Value) -> bool {
        use Conversion::{SignExtend8, SignExtend16, SignExtend32, ZeroExtend32};
        use Type::{F32, F64, I32, I64};
        let (body, word) = (self.body, self.body.word);
        let Node { op, ty, .. } = body[value];
        let types: Vec<_> = body.args(value).iter().map(|&arg| body[arg].ty).collect();
        let (inputs, _) = body.transfers_of(op);
        match op {
            Op::Phi | Op::Forward | Op::Removed => false,
            Op::Unary(_) => types == [ty],
            Op::Binary(BinaryOp::PairSingles) => types == [F32, F32] && ty == F64,
            Op::Binary(op) => types == [ty, if op.is_shift() { I32 } else { ty }],
            Op::Convert(SignExtend8 | SignExtend16) => types == [I32] && ty == I32,
            Op::Convert(SignExtend32 | ZeroExtend32) => types == [I32] && ty == I64,
            Op::Convert(Conversion::Bitcast) => types[0].size() == ty.size() && types[0] != ty,
            Op::Truncate => types == [I64] && ty == I32,
            Op::Compare(_) => types[0] == types[1] && ty == I32,
            Op::Select => types == [I32, ty, ty],
            Op::Load(stored, ..) => types == [word] && ty == stored.ty(),
            Op::Store(stored, ..) => types == [word, stored.ty()],
            Op::Copy(_) => types == [word, word],
            Op::Call(_) => types[1..].iter().eq(inputs.iter().map(|it| &it.ty)),
            Op::Asm(_) => types.iter().eq(inputs.iter().map(|it| &it.ty)),
            other => !other.is_leaf(),
        }
    }
}
