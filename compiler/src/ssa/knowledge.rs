//! What is known of integers at one point: from how they were computed, and from the branches above.

use rustc_hash::FxHashMap;

use super::{Body, Op, Test, Value};
use crate::analysis::{Facts, Relation};
use crate::ir::{BinaryOp, Cond, Conversion};

/// No facts look like this, since they would know the bits.
const UNSET: Facts = Facts { min: 0, max: 0, zeros: 0, ones: 0 };

enum Undo {
    Facts(Value, Facts),
    Relation((Value, Value), Relation),
}

#[derive(Default)]
pub(crate) struct Knowledge {
    facts: Vec<Facts>,
    /// By the two values in ascending order.
    relations: FxHashMap<(Value, Value), Relation>,
    undo: Vec<Undo>,
}

impl Knowledge {
    pub(super) fn reserve(&mut self, count: usize) {
        self.facts.reserve(count + count / 4);
        self.facts.resize(count, UNSET);
    }

    #[inline]
    pub(crate) fn facts(&self, body: &Body, value: Value) -> Facts {
        match self.facts.get(value.index()) {
            Some(facts) if *facts != UNSET => *facts,
            _ => body.bits(value).map_or(Facts::any(body[value].ty), Facts::exactly),
        }
    }

    /// The integer's value, if it is no constant itself but can only have one here.
    #[inline]
    pub(crate) fn only_value(&self, value: Value) -> Option<i64> {
        self.facts
            .get(value.index())
            .filter(|it| it.min == it.max && it.zeros != it.ones)
            .map(|it| it.min)
    }

    #[inline]
    pub(crate) fn define(&mut self, value: Value, facts: Facts) {
        if value.index() >= self.facts.len() {
            self.facts.resize(value.index() + 1, UNSET);
        }
        self.facts[value.index()] = facts;
    }

    /// Assumptions that are made from now on can be taken back to here.
    #[inline]
    pub(crate) fn mark(&self) -> usize {
        self.undo.len()
    }

    #[inline]
    pub(crate) fn take_back(&mut self, mark: usize) {
        while self.undo.len() > mark {
            match self.undo.pop() {
                Some(Undo::Facts(value, facts)) => self.facts[value.index()] = facts,
                Some(Undo::Relation(pair, Relation::ANY)) => _ = self.relations.remove(&pair),
                Some(Undo::Relation(pair, relation)) => _ = self.relations.insert(pair, relation),
                None => {}
            }
        }
    }

    pub(crate) fn assume(&mut self, body: &Body, test: Test) {
        if !test.ty.is_integer() {
            return;
        }
        let (left, right) = (self.facts(body, test.lhs), self.facts(body, test.rhs));
        self.narrow(body, test.lhs, left.given(test.cond, right));
        if !body[test.rhs].op.is_leaf() {
            self.narrow(body, test.rhs, right.given(test.cond.swapped(), left));
        }
        let test = ascending(test);
        let known = self.relations.entry((test.lhs, test.rhs)).or_insert(Relation::ANY);
        self.undo.push(Undo::Relation((test.lhs, test.rhs), *known));
        *known = known.and(Relation::of(test.cond));
    }

    /// Assumes `facts` of `value`, and what follows for the value that it was computed from.
    pub(crate) fn narrow(&mut self, body: &Body, value: Value, facts: Facts) {
        let (old, node) = (self.facts(body, value), &body[value]);
        let facts = old.and(facts);
        if facts == old || node.op.is_leaf() {
            return;
        }
        self.undo.push(Undo::Facts(value, old));
        self.define(value, facts);
        let source = match node.op {
            Op::Convert(Conversion::SignExtend32) => facts,
            Op::Convert(Conversion::ZeroExtend32) if facts.max <= i32::MAX.into() => facts,
            Op::Binary(BinaryOp::Add) if let Some(addend) = body.bits(node.args[1]) => {
                let [min, max] =
                    [facts.min, facts.max].map(|it| i128::from(it) - i128::from(addend));
                Facts::unwrapped(node.ty, min, max)
            }
            Op::Binary(BinaryOp::And) if let Some(mask) = body.bits(node.args[1]) => {
                Facts { zeros: facts.zeros & mask, ones: facts.ones & mask, ..Facts::any(node.ty) }
            }
            _ => return,
        };
        let (arg, old) = (node.args[0], self.facts(body, node.args[0]));
        if !body[arg].op.is_leaf() {
            self.undo.push(Undo::Facts(arg, old));
            self.define(arg, old.and(source));
        }
    }

    /// The outcome of a test of integers, if it is certain.
    #[inline]
    pub(crate) fn decide(&self, body: &Body, test: Test) -> Option<bool> {
        if test.lhs == test.rhs {
            return Relation::of(Cond::Eq).decides(test.cond);
        }
        self.facts(body, test.lhs).compare(test.cond, self.facts(body, test.rhs)).or_else(|| {
            let test = ascending(test);
            self.relations.get(&(test.lhs, test.rhs))?.decides(test.cond)
        })
    }
}

fn ascending(test: Test) -> Test {
    if test.lhs <= test.rhs { test } else { test.swapped() }
}
