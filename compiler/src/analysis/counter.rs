//! Integers that change by a constant in each turn of a loop, and the tests that bound them.

use super::{Facts, Flow};
use crate::ir::{BinaryOp, Cond, Type, fold};
use crate::ssa::{Body, Edge, Op, Test, Value};

/// A phi at a loop's header.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Counter {
    pub(crate) phi: Value,
    pub(crate) start: Value,
    pub(crate) step: i64,
    /// The phi plus the step.
    pub(crate) next: Value,
    /// The loop goes round again only if this holds. Its left operand is the phi or `next`.
    guard: Option<Test>,
    /// The edge that closes the loop.
    latch: Edge,
}

impl Counter {
    /// How many dominators of the latch are searched for a guard.
    const SEARCHED: usize = 12;

    pub(crate) fn of(body: &Body, flow: &Flow, phi: Value) -> Option<Self> {
        let header = body.home(phi);
        let (Op::Phi, [_, _]) = (body[phi].op, &body[header].preds[..]) else { return None };
        let is_back = |index: usize| flow.dominates(header, body[header].preds[index].block);
        let back = (0..2).find(|&index| is_back(index) && !is_back(1 - index))?;
        let [start, next] = [1 - back, back].map(|index| body.resolve(body.args(phi)[index]));
        let (base, step) = body.with_constant(BinaryOp::Add, next)?;
        let latch = body[header].preds[back];
        let mut counter = Self { phi, start, step, next, guard: None, latch };
        (base == phi && body[phi].ty.is_integer() && step != 0).then(|| {
            counter.guard = counter.find_guard(body, flow);
            counter
        })
    }

    fn find_guard(&self, body: &Body, flow: &Flow) -> Option<Test> {
        let header = body.home(self.phi);
        let guards = |edge: Edge| {
            let test = body.test_on(edge)?;
            let test = test.about(self.next).or(test.about(self.phi))?;
            let is_fixed = !flow.dominates(header, body.home(test.rhs));
            let approaches = match test.cond {
                Cond::Lt | Cond::Le | Cond::ULt | Cond::ULe => self.step > 0,
                Cond::Gt | Cond::Ge | Cond::UGt | Cond::UGe => self.step < 0,
                other => other == Cond::Ne && is_fixed,
            };
            approaches.then_some(test)
        };
        let dominators =
            std::iter::successors(Some(self.latch.block), |&it| Some(flow.dominator(it)));
        let inside = dominators.take_while(|&block| block != header).take(Self::SEARCHED);
        let entries = inside.filter(|&it| body[it].preds.len() == 1).map(|it| body[it].preds[0]);
        let from_header = body[header].succs.iter().filter(|succ| {
            body[succ.block].preds.len() == 1 && flow.dominates(succ.block, self.latch.block)
        });
        let from_header = from_header.map(|succ| body[succ.block].preds[0]);
        [self.latch].into_iter().chain(entries).chain(from_header).find_map(guards)
    }

    /// The range of the phi, if the guard keeps it from wrapping. `known` tells of other values.
    pub(crate) fn range(&self, ty: Type, known: impl Fn(Value) -> Facts) -> Option<Facts> {
        let Test { cond, lhs, rhs, .. } = self.guard?;
        let (start, bound, step) = (known(self.start), known(rhs), i128::from(self.step));
        let [start_min, start_max, min, max] =
            [start.min, start.max, bound.min, bound.max].map(i128::from);
        let lead = if lhs == self.next { step } else { 0 };
        if cond.is_unsigned() && (min < 0 || start_min < 0) {
            return None;
        }
        // The furthest that the tested value gets while the loop goes on.
        let last = match cond {
            Cond::Lt | Cond::ULt => max - 1,
            Cond::Le | Cond::ULe => max,
            Cond::Gt | Cond::UGt => min + 1,
            Cond::Ge | Cond::UGe => min,
            _ if step == 1 && start_max + lead <= min => max - 1,
            _ if step == -1 && start_min + lead >= max => min + 1,
            _ => {
                let distance = i128::from(bound.constant()?) - i128::from(start.constant()?) - lead;
                (distance % step == 0 && distance / step >= 0).then_some(min - step)?
            }
        };
        let furthest = last - lead + step;
        let (low, high) = match step > 0 {
            true => (start_min, start_max.max(furthest)),
            false => (start_min.min(furthest), start_max),
        };
        let limits = Facts::any(ty);
        let floor = if cond.is_unsigned() { 0 } else { limits.min.into() };
        let fits = low + lead.min(0) >= floor && high + lead.max(0) <= limits.max.into();
        fits.then(|| Facts::between(low as i64, high as i64))
    }

    /// How many times the header runs at most, if that is a constant and no more than `limit`.
    pub(crate) fn turns(&self, body: &Body, limit: u32) -> Option<u32> {
        let Test { cond, ty, lhs, rhs } = self.guard?;
        let ((base, start), (bound_base, bound)) = (split(body, self.start), split(body, rhs));
        let lead = if lhs == self.next { self.step } else { 0 };
        let tested = |turn: u32| {
            fold::wrap(
                ty,
                self.step.wrapping_mul(turn.into()).wrapping_add(start).wrapping_add(lead),
            )
        };
        let cond = match base {
            _ if base != bound_base => return None,
            Some(_) if cond != Cond::Ne => return None,
            _ => cond,
        };
        (0..limit).find(|&turn| !fold::compare(cond, tested(turn), bound)).map(|turn| turn + 1)
    }
}

fn split(body: &Body, value: Value) -> (Option<Value>, i64) {
    let (base, offset) = body.base_and_offset(value);
    body.bits(value).map_or((Some(base), offset), |bits| (None, bits))
}
