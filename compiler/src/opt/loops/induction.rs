//! Gives a loop further counters, in place of what it computes from one in each turn: a wide counter
//! for a sign extension, and a sum for a product.

use super::Nest;
use crate::analysis::{Context, Counter, Facts, Flow, LoopId};
use crate::ir::{BinaryOp, Conversion, Type};
use crate::ssa::{Block, Body, Builder, Edge, Exit, Node, Op, Stage, Value};

/// Each sum takes a register.
const MAX_SUMS: usize = 3;
/// Loops that hold more levels keep their narrow counters, so that time stays linear.
const MAX_HEIGHT: u32 = 2;
const EXTEND: Op = Op::Convert(Conversion::SignExtend32);

pub(crate) fn run(body: &mut Body, cx: Context) -> bool {
    let Some(nest) = Nest::of(body) else { return false };
    let (mut b, mut is_changed) = (Builder::new(body, cx, Stage::Settled), false);
    for id in nest.up_to(MAX_HEIGHT) {
        let Some((entry, latch)) = nest.ways(&b, id) else { continue };
        if b[latch.block].exit == Exit::Asm {
            continue;
        }
        let always =
            nest.loops.blocks(id).iter().filter(|&&block| nest.flow.dominates(block, latch.block));
        let values = always.flat_map(|&block| &b[block].values);
        let count = if nest.loops.all[id].height == 0 { MAX_SUMS } else { 0 };
        let products: Vec<_> =
            values.filter_map(|&it| Product::of(&b, &nest, id, it)).take(count).collect();
        for product in products.iter().filter(|_| cx.may_change()) {
            product.reduce(&mut b, entry, latch);
            is_changed = true;
        }
        is_changed |= widen(&mut b, &nest, id, (entry, latch));
    }
    is_changed
}

/// The range of a counter that does not wrap, going by the tests on the way into its loop.
fn range(body: &Body, flow: &Flow, counter: &Counter) -> Option<Facts> {
    const SEARCHED: usize = 6;
    let above = |block: &Block| Some(flow.dominator(*block)).filter(|&it| it != Block::NONE);
    let known = |value: Value| {
        let blocks = std::iter::successors(Some(body.home(counter.phi)), above).take(SEARCHED);
        let entries = blocks.filter(|&it| body[it].preds.len() == 1).map(|it| body[it].preds[0]);
        let tests = entries.filter_map(|from| body.test_on(from)?.about(value));
        tests.fold(Facts::estimate(body, value, 2), |facts, test| {
            facts.given(test.cond, Facts::estimate(body, test.rhs, 1))
        })
    };
    counter.range(body[counter.phi].ty, known)
}

/// Makes an `I64` of each counter that is sign-extended within the loop.
fn widen(b: &mut Builder, nest: &Nest, id: LoopId, (entry, latch): (Edge, Edge)) -> bool {
    let (header, mut is_changed) = (nest.header(id), false);
    let values = nest.loops.blocks(id).iter().flat_map(|&block| &b[block].values).copied();
    let extensions = values.filter(|&it| b[it].op == EXTEND);
    let by_phi = extensions.map(|it| (b.base_and_offset(b[it].args[0]), it));
    let mut extensions = Vec::from_iter(by_phi.filter(|it| b.home(it.0.0) == header));
    extensions.sort_by_key(|it| it.0.0);
    for extensions in extensions.chunk_by(|a, b| a.0.0 == b.0.0).take(MAX_SUMS) {
        let phi = extensions[0].0.0;
        let Some(counter) = Counter::of(b, &nest.flow, phi) else { continue };
        let Some(Facts { min, max, .. }) = range(b, &nest.flow, &counter) else { continue };
        let fits = |offset: i64| min + offset >= i32::MIN.into() && max + offset <= i32::MAX.into();
        if !extensions.iter().any(|it| fits(it.0.1)) || !b.cx.may_change() {
            continue;
        }
        let start = b.extend(entry.block, |b| b.make(EXTEND, Type::I64, &[counter.start]));
        let wide = b.new_phi(header, Type::I64, &[start, start]);
        let sum = |b: &mut Builder, offset: i64| {
            let offset = b.constant(Type::I64, offset);
            Node::new(Op::Binary(BinaryOp::Add), Type::I64, &[wide, offset])
        };
        for &((_, offset), extension) in extensions.iter().filter(|it| fits(it.0.1)) {
            b[extension] = sum(b, offset);
        }
        let (node, block) = (sum(b, counter.step), b.home(counter.next));
        b.site = b.site_of(counter.next);
        let (next, back) = (b.add(block, node), b.target(latch).index as usize);
        b.args_mut(wide)[back] = next;
        b[counter.next] = Node::new(Op::Truncate, Type::I32, &[next]);
        b[phi] = Node::new(Op::Truncate, Type::I32, &[wide]);
        let position = b[block].values.iter().take_while(|&&it| it != counter.next).count();
        b.insert(block, position, next);
        b[header].phis.retain(|it| *it != phi);
        b.insert(header, 0, phi);
        is_changed = true;
    }
    is_changed
}

/// `counter * factor`, where the counter may be extended first.
struct Product {
    value: Value,
    counter: Counter,
    extension: Option<Conversion>,
    factor: Value,
}

impl Product {
    fn of(body: &Body, nest: &Nest, id: LoopId, value: Value) -> Option<Self> {
        let (lhs, rhs) =
            body.as_binary(BinaryOp::Mul, value).filter(|_| body[value].ty.is_integer())?;
        let is_fixed = |it| !nest.loops.contains(id, body.home(it));
        let (varying, factor) = [(lhs, rhs), (rhs, lhs)].into_iter().find(|it| is_fixed(it.1))?;
        let (phi, extension) = match body[varying].op {
            Op::Convert(op @ (Conversion::SignExtend32 | Conversion::ZeroExtend32)) => {
                (body[varying].args[0], Some(op))
            }
            _ => (varying, None),
        };
        let counter =
            Counter::of(body, &nest.flow, phi).filter(|_| body.home(phi) == nest.header(id))?;
        // Extending gives a counter too, as long as the narrow one does not wrap.
        let range = || range(body, &nest.flow, &counter);
        let is_linear = extension.is_none_or(|op| {
            range().is_some_and(|it| op == Conversion::SignExtend32 || it.min >= 0)
        });
        let is_cheap = matches!(body.bits(factor), Some(3 | 5 | 9));
        (is_linear && !is_cheap).then_some(Self { value, counter, extension, factor })
    }

    fn reduce(&self, b: &mut Builder, entry: Edge, latch: Edge) {
        let (ty, header) = (b[self.value].ty, b.home(self.counter.phi));
        let (start, step) = b.extend(entry.block, |b| {
            let start = self
                .extension
                .map_or(self.counter.start, |op| b.convert(op, ty, self.counter.start));
            (
                b.binary(BinaryOp::Mul, start, self.factor),
                b.by(BinaryOp::Mul, self.factor, self.counter.step),
            )
        });
        let phi = b.new_phi(header, ty, &[start, start]);
        let next = b.extend(latch.block, |b| b.binary(BinaryOp::Add, phi, step));
        let back = b.target(latch).index as usize;
        b.args_mut(phi)[back] = next;
        b.forward(self.value, phi);
    }
}
