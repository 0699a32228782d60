//! The results of earlier calls of `const` and `pure` functions, at one point of a sweep.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::analysis::Context;
use crate::ir::{Place, Promises};
use crate::ssa::{Block, Body, Builder, Op, Value};

/// Memory is the same wherever this is. A `const` function's answer has none.
type Epoch = Option<u32>;

pub(super) struct Answers {
    results: FxHashMap<(SmallVec<[Value; 4]>, Epoch), Value>,
    now: u32,
    latest: u32,
    /// By block, for those that are done.
    at_end: Vec<Epoch>,
}

/// If another call with the same arguments may stand in for `call`: whether that also reads memory.
pub(crate) fn repeatable(body: &Body, cx: Context, call: Value) -> Option<bool> {
    let (Op::Call(id), promises) = (body[call].op, cx.promises(body, call)) else { return None };
    let (shape, (arguments, results)) =
        (body.shell.call(id).shape, body.transfers_of(body[call].op));
    let suits = promises.contains(Promises::PURE)
        && results.len() == 1
        && !(shape.must_be_tail || shape.is_tail || shape.watch.is_some())
        && !(body.is_reentered() || body.shell.settings.rounding_math);
    let copies = || arguments.iter().any(|it| matches!(it.place, Place::StackBytes { .. }));
    suits.then(|| !promises.contains(Promises::NO_READS) || copies())
}

impl Answers {
    pub(super) fn new(blocks: usize) -> Self {
        Self { results: FxHashMap::default(), now: 0, latest: 0, at_end: vec![None; blocks] }
    }

    #[inline]
    pub(super) fn enter(&mut self, body: &Body, block: Block) {
        let mut epochs = body[block].preds.iter().map(|pred| self.at_end[pred.block.index()]);
        match epochs.next().flatten() {
            Some(first) if epochs.all(|it| it == Some(first)) => self.now = first,
            _ => self.note_write(),
        }
    }

    #[inline]
    pub(super) fn leave(&mut self, block: Block) {
        self.at_end[block.index()] = Some(self.now);
    }

    #[inline]
    pub(super) fn note_write(&mut self) {
        self.latest += 1;
        self.now = self.latest;
    }

    /// Returns whether an earlier result has taken the place of this one.
    pub(super) fn reuse(&mut self, b: &mut Builder, call: Value, result: Value) -> bool {
        let Some(reads) = repeatable(b, b.cx, call) else { return false };
        let known =
            self.results.entry((b.args(call).into(), reads.then_some(self.now))).or_insert(result);
        if *known == result
            || b[*known].ty != b[result].ty
            || !b.flow.dominates(b.home(*known), b.home(call))
            || !b.cx.may_change()
        {
            *known = result;
            return false;
        }
        b.forward(result, *known);
        b.remove(call);
        true
    }
}
