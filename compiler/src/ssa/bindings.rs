//! What a debugger is told of the variables that have become values.
//!
//! A [`Binding`] is an assignment that takes no instruction. It is no use of its value and makes none,
//! so no pass can tell that it is there. Each must stay on its paths through the function: where a
//! block or an edge goes away, its bindings move to the edges that lead there, or else say that their
//! variables are unknown.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Block, Body, Edge, Exit, Op, Value};
use crate::ir::{Base, BinaryOp, Conversion, Part, Term};

/// From `position` among a block's values on, a part of a variable has this value, or none that exists.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Binding<V = Value> {
    /// For a binding on an edge, the index of that.
    pub(crate) position: u32,
    pub(crate) part: Part,
    pub(crate) term: Option<Term<V>>,
}

impl<V> Binding<V> {
    /// The most copies that are made of a block's bindings for the edges into it.
    pub(crate) const MAX_PASSED: usize = 256;

    pub(crate) fn unknown(position: u32, part: Part) -> Self {
        Self { position, part, term: None }
    }
}

impl Body {
    /// Tells a debugger that `part` has `value` after the last of the values that `block` has so far.
    pub(crate) fn bind(&mut self, block: Block, part: Part, value: Value) {
        let position = self[block].values.len() as u32;
        self[block].bindings.push(Binding { position, part, term: Some(Term::of(value)) });
    }

    /// Adds bindings, in the order of their positions, ahead of those that are at the same ones.
    pub(crate) fn bind_all(&mut self, block: Block, added: impl IntoIterator<Item = Binding>) {
        let bindings = &mut self[block].bindings;
        bindings.splice(..0, added);
        bindings.sort_by_key(|it| it.position);
    }

    /// `term` by way of a leaf or of a value that `exists`, if the few operations between allow that.
    pub(crate) fn express(
        &self,
        part: Part,
        mut term: Term<Value>,
        exists: impl Fn(Value) -> bool,
    ) -> Option<Term<Value>> {
        const MAX_STEPS: usize = 8;
        for _ in 0..MAX_STEPS {
            let Some(value) = term.value().map(|it| self.resolve(it)) else { return Some(term) };
            let (node, bits) = (self[value], 8 * term.bytes_for(part));
            let constant = || self.bits(self.resolve(node.args[1]));
            let keeps = |op: Conversion| op.extended_bits().is_some_and(|kept| kept >= bits);
            term.base = match node.op {
                Op::Constant => {
                    let bits = node.bits().filter(|&bits| bits == 0 || part.size <= 8)?;
                    let bits = term.extension.map_or(bits, |op| extend(op, bits));
                    return Some(Term::constant(bits.wrapping_add(term.addend)));
                }
                Op::Undefined => return None,
                Op::Slot(slot) if term.extension.is_none() => Base::Slot(slot),
                Op::Symbol(symbol) if term.extension.is_none() => Base::Symbol(symbol),
                Op::Slot(_) | Op::Symbol(_) => return None,
                _ if exists(value) => return Some(Term { base: Base::Value(value), ..term }),
                _ if !node.ty.is_integer() => return None,
                Op::Truncate | Op::Extent(_) => Base::Value(node.args[0]),
                Op::Convert(op) if keeps(op) => Base::Value(node.args[0]),
                Op::Convert(op) if op.extended_bits().is_some() && term.extension.is_none() => {
                    term.extension = Some(op);
                    Base::Value(node.args[0])
                }
                Op::Binary(BinaryOp::And) if constant()?.trailing_ones() >= bits => {
                    Base::Value(node.args[0])
                }
                Op::Binary(BinaryOp::Add) if term.extension.is_none() => {
                    term.addend = term.addend.wrapping_add(constant()?);
                    Base::Value(node.args[0])
                }
                _ => return None,
            };
        }
        None
    }

    /// Lets the bindings of `block` do without the values that are not `live`. A parameter arrives anyway.
    pub(crate) fn salvage(&mut self, block: Block, is_live: &[bool]) {
        let data = &mut self[block];
        let mut lists = [&mut data.bindings, &mut data.edge_bindings].map(std::mem::take);
        let exists = |it: Value| is_live[it.index()] || matches!(self[it].op, Op::Parameter(_));
        for binding in lists.iter_mut().flatten() {
            binding.term = binding.term.and_then(|term| self.express(binding.part, term, exists));
        }
        [self[block].bindings, self[block].edge_bindings] = lists;
    }

    /// For a body that now starts over with other arguments: no binding is to mean those that came in.
    pub(crate) fn forget_parameters(&mut self) {
        let mut blocks = std::mem::take(&mut self.blocks);
        let keep =
            |it| Some(it).filter(|&it| !matches!(self[self.resolve(it)].op, Op::Parameter(_)));
        for data in &mut blocks {
            for binding in data.bindings.iter_mut().chain(&mut data.edge_bindings) {
                binding.term = binding.term.and_then(|term| term.and_then(keep));
            }
        }
        self.blocks = blocks;
    }

    /// Moves the bindings of `block`, which has no values and jumps on, to the edges that lead there.
    pub(crate) fn pass_bindings_back(&mut self, block: Block) {
        let bindings = std::mem::take(&mut self[block].bindings);
        if bindings.len() * self[block].preds.len() > Binding::<Value>::MAX_PASSED {
            let next = self[block].succs[0].block;
            return self.bind_all(next, bindings.iter().map(|it| Binding::unknown(0, it.part)));
        }
        for index in 0..self[block].preds.len() * usize::from(!bindings.is_empty()) {
            for binding in &bindings {
                let arriving = |value: Value| match self.resolve(value) {
                    phi if matches!(self[phi].op, Op::Phi) && self.home(phi) == block => {
                        Some(self.args(phi)[index])
                    }
                    other => Some(other),
                };
                let term = binding.term.and_then(|term| term.and_then(arriving));
                self.bind_on(self[block].preds[index], Binding { term, ..*binding });
            }
        }
    }

    pub(super) fn bind_on(&mut self, from: Edge, binding: Binding) {
        let data = &mut self[from.block];
        match data.exit {
            Exit::Jump => {
                data.bindings.push(Binding { position: data.values.len() as u32, ..binding })
            }
            _ => data.edge_bindings.push(Binding { position: from.index, ..binding }),
        }
    }

    /// For a `block` whose edges, and the `arms` on them, are about to run together: what any of them
    /// binds is unknown from its end on.
    pub(crate) fn blur_bindings(&mut self, block: Block, arms: impl IntoIterator<Item = Block>) {
        let mut lost = std::mem::take(&mut self[block].edge_bindings);
        for arm in arms {
            lost.append(&mut self[arm].bindings);
            lost.append(&mut self[arm].edge_bindings);
        }
        lost.sort_unstable_by_key(|it| it.part);
        lost.dedup_by_key(|it| it.part);
        let end = self[block].values.len() as u32;
        self[block].bindings.extend(lost.iter().map(|it| Binding::unknown(end, it.part)));
    }

    /// For the edge `from`, which is to stand for a run through the `skipped` blocks: what any of them
    /// binds is unknown after it.
    pub(crate) fn skip_bindings(&mut self, from: Edge, skipped: impl IntoIterator<Item = Block>) {
        let all = skipped.into_iter().map(|block| &self[block]);
        let bindings = all.flat_map(|data| data.bindings.iter().chain(&data.edge_bindings));
        let lost = BTreeSet::from_iter(bindings.map(|it| it.part));
        lost.into_iter().for_each(|part| self.bind_on(from, Binding::unknown(0, part)));
    }

    /// Keeps the bindings of `block` in their places for when it has these `values`. Each stays ahead
    /// of all the values that were after it.
    pub(super) fn reposition_bindings(&mut self, block: Block, values: &[Value]) {
        let data = &mut self[block];
        let places: FxHashMap<Value, u32> = values.iter().copied().zip(0..).collect();
        let (mut end, mut position) = (data.values.len(), values.len() as u32);
        for binding in data.bindings.iter_mut().rev().take_while(|it| it.position > 0) {
            let after = &data.values[binding.position as usize..end];
            position =
                after.iter().filter_map(|it| places.get(it)).fold(position, |a, &b| a.min(b));
            (end, binding.position) = (binding.position as usize, position);
        }
    }

    /// Drops the scopes that have no code, with their variables, and the bindings that nothing can see.
    /// So what a caller copies of the outline is in proportion to the code.
    pub(crate) fn prune_outline(&mut self) {
        /// Code that is inlined more deeply counts as that of the scope at this depth.
        const MAX_DEPTH: u32 = 200;
        let Some(mut outline) = self.shell.outline.take() else { return };
        let (flow, mut has_code) = (self.flow(), vec![false; outline.scopes.len()]);
        for data in flow.order.iter().map(|&block| &self[block]) {
            let exit = (data.control != Value::NONE).then_some(data.exit_site);
            let sites = data.values.iter().map(|&value| self.site_of(value)).chain(exit);
            sites.for_each(|site| has_code[site.scope as usize] = true);
        }
        for (index, scope) in outline.scopes.iter().enumerate().rev() {
            has_code[scope.from.scope as usize] |= has_code[index];
        }
        // For each scope, the one that takes its code, and the depth of that.
        let (mut heirs, mut kept) = (vec![(0, 0); has_code.len()], vec![outline.scopes[0]]);
        has_code[0] = true;
        for (index, mut scope) in outline.scopes.iter().copied().enumerate().skip(1) {
            let (parent, depth) = heirs[scope.from.scope as usize];
            has_code[index] &= depth < MAX_DEPTH;
            heirs[index] =
                if has_code[index] { (kept.len() as u32, depth + 1) } else { (parent, depth) };
            scope.from.scope = parent;
            kept.extend(has_code[index].then_some(scope));
        }
        let exits = self.blocks.iter_mut().map(|data| &mut data.exit_site);
        for site in self.sites.iter_mut().chain(exits).chain([&mut self.site]) {
            site.scope = heirs[site.scope as usize].0;
        }
        let (mut numbers, mut count) = (Vec::new(), 0);
        outline.variables.retain_mut(|variable| {
            let is_kept = has_code[variable.scope as usize];
            numbers.push(is_kept.then_some(count));
            (variable.scope, count) =
                (heirs[variable.scope as usize].0, count + u32::from(is_kept));
            is_kept
        });
        for data in &mut self.blocks {
            prune(&mut data.bindings, &numbers);
            prune(&mut data.edge_bindings, &numbers);
        }
        outline.scopes = kept;
        self.shell.outline = Some(outline);
    }
}

/// Keeps the last binding at each position of each variable that has a new number.
fn prune(bindings: &mut Vec<Binding>, numbers: &[Option<u32>]) {
    let mut later = FxHashSet::default();
    bindings.reverse();
    bindings.retain_mut(|binding| {
        let Some(number) = numbers[binding.part.variable as usize] else { return false };
        binding.part.variable = number;
        later.insert((binding.position, binding.part))
    });
    bindings.reverse();
}

fn extend(op: Conversion, bits: i64) -> i64 {
    let above = 64 - op.extended_bits().unwrap_or(64);
    if op.keeps_sign() { bits << above >> above } else { ((bits as u64) << above >> above) as i64 }
}
