//! `__builtin_dynamic_object_size`: beside a pointer, code computes the size of what it points into
//! and its offset there. A phi of pointers gets a phi for each of the two.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Mode, Scope, Source, source};
use crate::ir::{BinaryOp, Cond, Extent};
use crate::ssa::{Builder, Exit, Op, Test, Value};

/// How many values are followed for one pointer.
const MAX_STEPS: u32 = 64;
/// Stands for a size that is not known.
const NO_LIMIT: i64 = -1;

#[derive(Clone, Copy)]
struct Position {
    size: Value,
    offset: Value,
}

pub(super) struct Tracer {
    /// Programs move their pointers into a new block by adding its distance from the old one.
    reallocates: bool,
    phis: FxHashMap<(Value, Scope), Position>,
    /// Those whose positions still lack their arguments.
    unfinished: Vec<(Value, Scope)>,
    steps: u32,
}

impl Tracer {
    pub(super) fn new(b: &Builder, marks: &[Value]) -> Self {
        let is_reallocation = |&mark: &Value| {
            let call = b
                .operand_of(Op::Extent(Extent::Object), mark)
                .and_then(|it| b.operand_of(Op::Result(0), it));
            call.is_some_and(|call| b.args(call)[1..].iter().any(|&arg| has_origin(b, arg)))
        };
        Self {
            reallocates: marks.iter().any(is_reallocation),
            phis: FxHashMap::default(),
            unfinished: Vec::new(),
            steps: 0,
        }
    }

    /// The size for `mode`, which is `otherwise` where it is not known.
    pub(super) fn size(
        &mut self,
        b: &mut Builder,
        pointer: Value,
        mode: Mode,
        otherwise: Value,
    ) -> Value {
        // The end of a member may lie beyond its object's, and is then no lower bound.
        if mode.wants_least() && mode.scope() == Scope::Member || !has_origin(b, pointer) {
            return otherwise;
        }
        let [zero, no_limit] = [0, NO_LIMIT].map(|bits| constant(b, bits));
        let whole = self.position(b, pointer, Scope::Object);
        let mut size = rest(b, whole);
        if mode.scope() == Scope::Member {
            let member = self.position(b, pointer, Scope::Member);
            let within = rest(b, member);
            // From a member, programs go back to the structure that holds it.
            let within = choose(b, (member.offset, Cond::Lt, zero), no_limit, within);
            size = choose(b, (within, Cond::ULt, size), within, size);
        }
        if otherwise == no_limit {
            size
        } else {
            choose(b, (size, Cond::Eq, no_limit), otherwise, size)
        }
    }

    /// Gives the new phis their arguments.
    pub(super) fn finish(mut self, b: &mut Builder) {
        while let Some((phi, scope)) = self.unfinished.pop() {
            let (merged, block) = (self.phis[&(phi, scope)], b.home(phi));
            for index in 0..b[block].preds.len() {
                let (from, arg) = (b[block].preds[index].block, b.args(phi)[index]);
                let Position { size, offset } = b.extend(from, |b| self.position(b, arg, scope));
                b.args_mut(merged.size)[index] = size;
                b.args_mut(merged.offset)[index] = offset;
            }
        }
    }

    fn position(&mut self, b: &mut Builder, pointer: Value, scope: Scope) -> Position {
        self.steps = MAX_STEPS;
        self.follow(b, pointer, scope)
    }

    fn follow(&mut self, b: &mut Builder, pointer: Value, scope: Scope) -> Position {
        let start = |b: &mut Builder, size| Position { size, offset: constant(b, 0) };
        self.steps = self.steps.saturating_sub(1);
        let size = match (source(b, pointer), scope) {
            _ if self.steps == 0 => NO_LIMIT,
            (Source::Same(other), _) | (Source::Member(_, other), Scope::Object) => {
                return self.follow(b, other, scope);
            }
            (Source::Sized(size), Scope::Object) => return start(b, size),
            (Source::Fixed(size), Scope::Object) | (Source::Member(Some(size), _), _) => {
                size as i64
            }
            (Source::Computed, _) if let Some(position) = self.computed(b, pointer, scope) => {
                return position;
            }
            _ => NO_LIMIT,
        };
        let size = constant(b, size);
        start(b, size)
    }

    fn computed(&mut self, b: &mut Builder, pointer: Value, scope: Scope) -> Option<Position> {
        let [first, second, third] = b[pointer].args;
        match b[pointer].op {
            Op::Binary(op @ (BinaryOp::Add | BinaryOp::Sub)) => {
                let (base, step) = match (has_origin(b, first), has_origin(b, second)) {
                    (true, false) => (first, b.resolve(second)),
                    (false, true) if op == BinaryOp::Add => (second, b.resolve(first)),
                    _ => return None,
                };
                (!self.reallocates || b.bits(step).is_some()).then(|| {
                    let Position { size, offset } = self.follow(b, base, scope);
                    Position { size, offset: b.binary(op, offset, step) }
                })
            }
            Op::Select => {
                let [then, otherwise] = [second, third].map(|arm| self.follow(b, arm, scope));
                let size = b.select(first, then.size, otherwise.size);
                Some(Position { size, offset: b.select(first, then.offset, otherwise.offset) })
            }
            Op::Phi => {
                self.phis.get(&(pointer, scope)).copied().or_else(|| self.merge(b, pointer, scope))
            }
            _ => None,
        }
    }

    fn merge(&mut self, b: &mut Builder, phi: Value, scope: Scope) -> Option<Position> {
        let (block, word) = (b.home(phi), b.word);
        // Nothing may follow an `asm goto` in its block.
        if b[block].preds.iter().any(|pred| b[pred.block].exit == Exit::Asm) {
            return None;
        }
        let blank = vec![constant(b, 0); b[block].preds.len()];
        let [size, offset] = [(); 2].map(|()| b.new_phi(block, word, &blank));
        self.unfinished.push((phi, scope));
        Some(*self.phis.entry((phi, scope)).or_insert(Position { size, offset }))
    }
}

/// Whether `value` is, on some way, a pointer into something of known size.
fn has_origin(b: &Builder, value: Value) -> bool {
    let (mut seen, mut next) = (SmallVec::<[Value; 16]>::from_slice(&[value]), 0);
    while let Some(&value) = seen.get(next) {
        next += 1;
        let (args, same);
        args = match (source(b, value), b[value].op) {
            (Source::Same(other) | Source::Member(None, other), _) => {
                same = [other];
                &same[..]
            }
            (Source::Computed, Op::Binary(BinaryOp::Add) | Op::Phi) => b.args(value),
            (Source::Computed, Op::Binary(BinaryOp::Sub)) => &b.args(value)[..1],
            (Source::Computed, Op::Select) => &b.args(value)[1..],
            (Source::Computed, _) => continue,
            _ => return true,
        };
        for &arg in args.iter().take(MAX_STEPS as usize) {
            if seen.len() < MAX_STEPS as usize && !seen.contains(&arg) {
                seen.push(arg);
            }
        }
    }
    false
}

/// The bytes from a position to the end.
fn rest(b: &mut Builder, Position { size, offset }: Position) -> Value {
    let [zero, no_limit] = [0, NO_LIMIT].map(|bits| constant(b, bits));
    if offset == zero {
        return size;
    }
    let rest = b.binary(BinaryOp::Sub, size, offset);
    let rest = choose(b, (offset, Cond::ULe, size), rest, zero);
    choose(b, (size, Cond::Eq, no_limit), no_limit, rest)
}

fn choose(
    b: &mut Builder,
    (lhs, cond, rhs): (Value, Cond, Value),
    then: Value,
    otherwise: Value,
) -> Value {
    let holds = b.compare(Test { cond, ty: b.word, lhs, rhs });
    b.select(holds, then, otherwise)
}

fn constant(b: &mut Builder, bits: i64) -> Value {
    b.body.constant(b.body.word, bits)
}
