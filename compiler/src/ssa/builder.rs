//! Makes values: folds each, brings it into its usual form, and reuses an equal one that dominates.
//!
//! A pass rewrites one block at a time. It [keeps](Builder::keep) or [revisits](Builder::revisit) the
//! block's values in order, and whatever it makes in between is put there.

use std::hash::BuildHasher;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use rustc_hash::FxBuildHasher;

use super::knowledge::Knowledge;
use super::{Block, Body, Node, Op, Test, Value};
use crate::analysis::{Context, Facts, Flow};
use crate::ir::{BinaryOp, Conversion, Type, UnaryOp};

/// How far the pipeline has come. Each stage allows rules that would hide something from those before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Stage {
    /// The function may yet be inlined, and learn its arguments.
    Open,
    /// What is not known to be a constant now, never will be.
    Settled,
    /// Operations are broken into those that the processor does best.
    Late,
}

pub(crate) struct Builder<'a> {
    pub(crate) body: &'a mut Body,
    pub(crate) cx: Context<'a>,
    pub(crate) stage: Stage,
    /// As it was when the builder was made. Taking edges away leaves what it says true.
    pub(crate) flow: Arc<Flow>,
    pub(crate) knowledge: Knowledge,
    block: Block,
    values: Vec<Value>,
    numbered: HashTable<Value>,
}

impl Deref for Builder<'_> {
    type Target = Body;

    #[inline]
    fn deref(&self) -> &Body {
        self.body
    }
}

impl DerefMut for Builder<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Body {
        self.body
    }
}

impl<'a> Builder<'a> {
    pub(crate) fn new(body: &'a mut Body, cx: Context<'a>, stage: Stage) -> Self {
        let (flow, knowledge) = (body.flow(), Knowledge::default());
        let (values, numbered) = Default::default();
        Self { body, cx, stage, flow, knowledge, block: Block::ENTRY, values, numbered }
    }

    /// Makes room for a sweep that revisits every value.
    pub(crate) fn reserve(&mut self) {
        let count =
            self.flow.order.iter().map(|&block| self.body[block].values.len()).sum::<usize>();
        self.numbered = HashTable::with_capacity(count * 2 / 3);
        self.knowledge.reserve(self.body.value_count());
    }

    /// The number of values that the block has so far.
    pub(crate) fn position(&self) -> usize {
        self.values.len()
    }

    pub(crate) fn value_at(&self, position: usize) -> Value {
        self.values[position]
    }

    /// Gives `block` the values that `each` keeps or makes while it is shown the old ones.
    #[inline]
    pub(crate) fn rewrite(&mut self, block: Block, mut each: impl FnMut(&mut Self, Value)) {
        self.begin(block);
        let mut passed = 0;
        for index in 0..self.body[block].values.len() {
            self.pass_bindings(&mut passed, index as u32);
            let value = self.body[block].values[index];
            self.body.site = self.body.site_of(value);
            each(self, value);
        }
        self.pass_bindings(&mut passed, u32::MAX);
        self.body[block].values.clone_from(&self.values);
    }

    /// Puts the bindings up to the old `position` after the values so far.
    #[inline]
    fn pass_bindings(&mut self, passed: &mut usize, position: u32) {
        let bindings = &mut self.body[self.block].bindings;
        while let Some(binding) = bindings.get_mut(*passed).filter(|it| it.position <= position) {
            (binding.position, *passed) = (self.values.len() as u32, *passed + 1);
        }
    }

    /// Adds what `make` makes to the end of `block`.
    pub(crate) fn extend<T>(&mut self, block: Block, make: impl FnOnce(&mut Self) -> T) -> T {
        self.begin(block);
        self.body.site = self.body[block].exit_site;
        let result = make(self);
        self.body[block].values.extend_from_slice(&self.values);
        result
    }

    fn begin(&mut self, block: Block) {
        self.block = block;
        self.values.clear();
        if self.is_reentered() {
            self.forget_values();
        }
    }

    /// Nothing that was made so far is reused.
    pub(crate) fn forget_values(&mut self) {
        self.numbered = HashTable::new();
    }

    #[inline]
    pub(crate) fn keep(&mut self, value: Value) {
        self.values.push(value);
    }

    /// Keeps `value`, unless something simpler or earlier can take its place.
    #[inline]
    pub(crate) fn revisit(&mut self, value: Value) {
        let mut node = self.body[value];
        let new = self.fold(&mut node).unwrap_or_else(|| self.number(node, Some(value)));
        if new != value {
            self.body.forward(value, new);
        }
    }

    #[inline]
    #[cfg_attr(test, track_caller)]
    pub(crate) fn make(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        #[cfg(test)]
        super::tests::sites::note();
        let mut node = Node::new(op, ty, args);
        self.fold(&mut node).unwrap_or_else(|| self.number(node, None))
    }

    /// Like [`Self::make`], for an operation that is neither folded nor reused, such as a call.
    pub(crate) fn put(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        let node = self.body.node(op, ty, args);
        let value = self.body.add(self.block, node);
        self.values.push(value);
        value
    }

    /// The value for `node`, which takes the place of `old` if there is no equal one.
    fn number(&mut self, node: Node, old: Option<Value>) -> Value {
        let facts =
            node.ty.is_integer().then(|| Facts::of(self.body, &node, |arg| self.facts(arg)));
        if let Some(constant) = facts.and_then(Facts::constant).filter(|_| node.op.is_pure())
            && self.cx.may_change()
        {
            return self.body.constant(node.ty, constant);
        }
        let Self { body, flow, block, numbered, .. } = self;
        let value = old.unwrap_or(Value(body.value_count() as u32));
        if body.is_movable(&node) {
            let rehash = |&it: &Value| FxBuildHasher.hash_one(body[it]);
            match numbered.entry(FxBuildHasher.hash_one(node), |&it| body[it] == node, rehash) {
                Entry::Vacant(entry) => _ = entry.insert(value),
                Entry::Occupied(mut entry) => {
                    let home = body.home(*entry.get());
                    let is_above =
                        flow.reaches(home) && flow.reaches(*block) && flow.dominates(home, *block);
                    if (is_above || home == *block) && self.cx.may_change() {
                        return *entry.get();
                    }
                    *entry.get_mut() = value;
                }
            }
        }
        match old {
            Some(old) => body[old] = node,
            None => _ = body.add(*block, node),
        }
        facts.inspect(|&facts| self.knowledge.define(value, facts));
        self.values.push(value);
        value
    }

    /// What is known of an integer at this point.
    #[inline]
    pub(crate) fn facts(&self, value: Value) -> Facts {
        self.knowledge.facts(self.body, value)
    }

    #[inline]
    #[cfg_attr(test, track_caller)]
    pub(crate) fn binary(&mut self, op: BinaryOp, lhs: Value, rhs: Value) -> Value {
        self.make(Op::Binary(op), self.body[lhs].ty, &[lhs, rhs])
    }

    /// `lhs op rhs`, for a constant on the right.
    #[cfg_attr(test, track_caller)]
    pub(crate) fn by(&mut self, op: BinaryOp, lhs: Value, rhs: i64) -> Value {
        let ty = if op.is_shift() { Type::I32 } else { self.body[lhs].ty };
        let rhs = self.body.constant(ty, rhs);
        self.binary(op, lhs, rhs)
    }

    #[cfg_attr(test, track_caller)]
    pub(crate) fn unary(&mut self, op: UnaryOp, value: Value) -> Value {
        self.make(Op::Unary(op), self.body[value].ty, &[value])
    }

    #[cfg_attr(test, track_caller)]
    pub(crate) fn convert(&mut self, op: Conversion, to: Type, value: Value) -> Value {
        self.make(Op::Convert(op), to, &[value])
    }

    /// The low bits of an integer, or the integer with zeros above it.
    #[cfg_attr(test, track_caller)]
    pub(crate) fn resize(&mut self, to: Type, value: Value) -> Value {
        #[cfg(test)]
        super::tests::sites::note();
        match to {
            _ if to == self.body[value].ty => value,
            Type::I32 => self.make(Op::Truncate, to, &[value]),
            _ => self.convert(Conversion::ZeroExtend32, to, value),
        }
    }

    #[cfg_attr(test, track_caller)]
    pub(crate) fn compare(&mut self, test: Test) -> Value {
        self.make(Op::Compare(test.cond), Type::I32, &[test.lhs, test.rhs])
    }

    #[cfg_attr(test, track_caller)]
    pub(crate) fn select(&mut self, condition: Value, then: Value, otherwise: Value) -> Value {
        self.make(Op::Select, self.body[then].ty, &[condition, then, otherwise])
    }
}
