//! Leads an edge straight to where a small block's branch would send it, through a copy of that block.

use smallvec::SmallVec;

use crate::analysis::{Context, Facts, Relation};
use crate::ssa::{Block, Body, Duplicator, Edge, Exit, Op, Test, Value};
use crate::target::Optimize;

/// How many branches on the way to an edge are asked about it.
const SEARCHED: usize = 4;
/// Bounds the copies times the blocks, since the values of each copy may merge in all that follow.
const MAX_EFFORT: usize = 1 << 22;

pub(crate) fn run(body: &mut Body, cx: Context) -> bool {
    let limit = match body.shell.settings.optimize {
        Optimize::Size => 2,
        _ => 12,
    };
    let (flow, mut duplicator, mut is_changed) = (body.flow(), Duplicator::default(), false);
    let most_blocks = body.block_count() + MAX_EFFORT / flow.order.len();
    for &block in &flow.order {
        if body.block_count() > most_blocks {
            break;
        }
        let data = &body[block];
        let is_later =
            |pred: &Edge| flow.reaches(pred.block) && flow.rank(pred.block) >= flow.rank(block);
        if !matches!(data.exit, Exit::Branch | Exit::Switch(_))
            || data.preds.len() < 2
            || data.values.len() > 2 * limit
            || data.succs.len() > 16
            || data.preds.iter().any(is_later)
            || data.values.iter().map(|&value| body.cost(value)).sum::<usize>() >= limit
            || !Duplicator::can_copy(body, block)
        {
            continue;
        }
        let outcome = |(index, &from)| Some((Way { body, block, index, from }.successor()?, from));
        let mut decided: Vec<_> = data.preds.iter().enumerate().filter_map(outcome).collect();
        decided.sort_by_key(|it| it.0);
        for group in decided.chunk_by(|a, b| a.0 == b.0).filter(|_| cx.may_change()) {
            let entries: SmallVec<[Edge; 4]> = group.iter().map(|it| it.1).collect();
            let copy = duplicator.copy(body, &[block], &entries)[0];
            body.decide(Edge { block: copy, index: group[0].0 });
            is_changed = true;
        }
    }
    duplicator.repair(body);
    is_changed
}

/// One way into a block.
struct Way<'a> {
    body: &'a Body,
    block: Block,
    /// The index of the predecessor.
    index: usize,
    from: Edge,
}

impl Way<'_> {
    fn successor(&self) -> Option<u32> {
        let (body, data) = (self.body, &self.body[self.block]);
        match data.exit {
            Exit::Switch(id) => {
                Some(body.shell.switch(id).target_for(self.facts(data.control, 2).constant()?).0)
            }
            _ => self.outcome(body.test(data.control)).map(|holds| u32::from(!holds)),
        }
    }

    fn outcome(&self, test: Test) -> Option<bool> {
        let test = Test { lhs: self.arriving(test.lhs), rhs: self.arriving(test.rhs), ..test };
        if !test.ty.is_integer() {
            return None;
        }
        let is_address = matches!(self.body[test.lhs].op, Op::Slot(_))
            || matches!(self.body[test.lhs].op, Op::Symbol(_))
                && self.body.shell.settings.nothing_at_null;
        if is_address && test.cond.is_equality() && self.body.bits(test.rhs) == Some(0) {
            return Some(test.cond == crate::ir::Cond::Ne);
        }
        let about_both =
            self.tests().filter_map(|it| it.about(test.lhs)).filter(|it| it.rhs == test.rhs);
        let relation = about_both.fold(Relation::ANY, |all, it| all.and(Relation::of(it.cond)));
        relation
            .decides(test.cond)
            .or_else(|| self.facts(test.lhs, 2).compare(test.cond, self.facts(test.rhs, 2)))
    }

    fn arriving(&self, value: Value) -> Value {
        let is_own_phi = self.body[value].op == Op::Phi && self.body.home(value) == self.block;
        if is_own_phi { self.body.args(value)[self.index] } else { value }
    }

    /// The tests that have held on this way.
    fn tests(&self) -> impl Iterator<Item = Test> {
        let earlier = |from: &Edge| match self.body[from.block].preds[..] {
            [only] => Some(only),
            _ => None,
        };
        std::iter::successors(Some(self.from), earlier)
            .take(SEARCHED)
            .filter_map(|it| self.body.test_on(it))
    }

    fn facts(&self, value: Value, depth: u32) -> Facts {
        let (body, value) = (self.body, self.arriving(value));
        if let Some(bits) = body.bits(value) {
            return Facts::exactly(bits);
        }
        let node = &body[value];
        let own = match node.op {
            _ if body.home(value) != self.block || depth == 0 => Facts::estimate(body, value, 1),
            Op::Compare(_)
                if depth == 2
                    && let Some(holds) = self.shallow_outcome(body.test(value)) =>
            {
                Facts::exactly(holds.into())
            }
            _ => Facts::of(body, node, |arg| self.facts(arg, depth - 1)),
        };
        let about = self.tests().filter_map(|test| test.about(value));
        about.fold(own, |facts, test| facts.given(test.cond, Facts::estimate(body, test.rhs, 0)))
    }

    fn shallow_outcome(&self, test: Test) -> Option<bool> {
        test.ty
            .is_integer()
            .then(|| self.facts(test.lhs, 1).compare(test.cond, self.facts(test.rhs, 1)))?
    }
}
