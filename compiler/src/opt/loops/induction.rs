//! Replaces the product of a counter by a sum that grows beside it.

use super::Nest;
use crate::analysis::{Context, Counter, Facts, LoopId};
use crate::ir::{BinaryOp, Conversion};
use crate::ssa::{Body, Builder, Edge, Op, Stage, Value};

/// Each sum takes a register.
const MAX_SUMS: usize = 3;

pub(crate) fn run(body: &mut Body, cx: Context) -> bool {
    let Some(nest) = Nest::of(body) else { return false };
    let (mut b, mut is_changed) = (Builder::new(body, cx, Stage::Settled), false);
    for id in nest.up_to(0) {
        let Some((entry, latch)) = nest.ways(&b, id) else { continue };
        let always =
            nest.loops.blocks(id).iter().filter(|&&block| nest.flow.dominates(block, latch.block));
        let values = always.flat_map(|&block| &b[block].values);
        let products: Vec<_> =
            values.filter_map(|&it| Product::of(&b, &nest, id, it)).take(MAX_SUMS).collect();
        if b[latch.block].exit == crate::ssa::Exit::Asm {
            continue;
        }
        for product in products.iter().filter(|_| cx.may_change()) {
            product.reduce(&mut b, entry, latch);
            is_changed = true;
        }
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
        let range = || counter.range(body[phi].ty, |it| Facts::estimate(body, it, 2));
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
