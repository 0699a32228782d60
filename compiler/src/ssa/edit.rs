//! Changes to values, edges and blocks that keep both ends of each edge, and the phis, in step.

use std::sync::Arc;

use smallvec::SmallVec;

use super::{Binding, Block, Body, Edge, Exit, Node, Op, Value};
use crate::analysis::Flow;

/// Values.
impl Body {
    /// Makes every use of `old` one of `new`.
    #[inline]
    pub(crate) fn forward(&mut self, old: Value, new: Value) {
        debug_assert!(old != self.resolve(new) && self[old].ty == self[new].ty);
        self[old] = Node::new(Op::Forward, self[old].ty, &[new]);
        self.has_remains = true;
    }

    /// Deletes a value that nothing reads.
    pub(crate) fn remove(&mut self, value: Value) {
        self[value] = Node::new(Op::Removed, self[value].ty, &[]);
        self.has_remains = true;
    }

    #[inline]
    pub(crate) fn resolve(&self, mut value: Value) -> Value {
        while matches!(self[value].op, Op::Forward) {
            value = self[value].args[0];
        }
        value
    }

    #[inline]
    pub(crate) fn resolve_args(&mut self, value: Value) {
        for index in 0..self.args(value).len() {
            let arg = self.args(value)[index];
            if matches!(self[arg].op, Op::Forward) {
                let resolved = self.resolve(arg);
                self[arg].args[0] = resolved;
                self.args_mut(value)[index] = resolved;
            }
        }
    }

    /// Drops all mention of forwarded and removed values.
    pub(crate) fn settle(&mut self) {
        if !self.has_remains {
            return;
        }
        for &block in &self.flow().order {
            let count = self[block].phis.len();
            (0..count).for_each(|index| self.resolve_args(self[block].phis[index]));
            let count = self[block].values.len();
            (0..count).for_each(|index| self.resolve_args(self[block].values[index]));
            if self[block].control != Value::NONE {
                self[block].control = self.resolve(self[block].control);
            }
            self.retain(block, |body, it| !matches!(body[it].op, Op::Forward | Op::Removed));
        }
        self.note_settled();
    }

    /// For a pass that has done the work of [`Self::settle`] on its way.
    pub(crate) fn note_settled(&mut self) {
        self.has_remains = false;
    }

    /// Keeps those phis and values of `block` that are `wanted`.
    #[inline]
    pub(crate) fn retain(&mut self, block: Block, wanted: impl Fn(&Self, Value) -> bool) {
        if !self[block].phis.is_empty() {
            let mut phis = std::mem::take(&mut self[block].phis);
            phis.retain(|phi| wanted(self, *phi));
            self[block].phis = phis;
        }
        let mut values = std::mem::take(&mut self[block].values);
        if !self[block].bindings.is_empty() {
            let (mut passed, mut kept) = (0, 0);
            for index in 0..self[block].bindings.len() {
                let end = self[block].bindings[index].position as usize;
                kept += values[passed..end].iter().filter(|&&value| wanted(self, value)).count();
                (passed, self[block].bindings[index].position) = (end, kept as u32);
            }
        }
        values.retain(|&value| wanted(self, value));
        self[block].values = values;
    }

    /// Gives `block` another list.
    pub(crate) fn replace_values(&mut self, block: Block, values: &[Value]) {
        if !self[block].bindings.is_empty() {
            self.reposition_bindings(block, values);
        }
        self[block].values.clear();
        self[block].values.extend_from_slice(values);
    }

    /// Lists `value` in `block`, at `position` but after any label.
    pub(crate) fn insert(&mut self, block: Block, position: usize, value: Value) {
        let old = &self[block].values;
        let labels = old.iter().take_while(|&&it| matches!(self[it].op, Op::Label(_))).count();
        let (before, after) = old.split_at(position.max(labels));
        self.replace_values(block, &[before, &[value], after].concat());
    }
}

/// Edges.
impl Body {
    /// The order and the dominators of the blocks. Those that cannot be reached are emptied.
    pub(crate) fn flow(&mut self) -> Arc<Flow> {
        if let Some(flow) = &self.flow {
            return flow.clone();
        }
        let flow = Arc::new(Flow::of(self));
        for block in (0..self.blocks.len() as u32).map(Block).filter(|&it| !flow.reaches(it)) {
            self.stop(block);
            self[block].phis.clear();
            self[block].values.clear();
            self[block].bindings.clear();
        }
        self.flow = Some(flow.clone());
        flow
    }

    /// The [flow](Self::flow) of a body whose edges have not changed since that was asked for.
    pub(crate) fn known_flow(&self) -> &Flow {
        self.flow.as_ref().expect("a finished body has its flow")
    }

    /// Adds a successor, whose phis get the `args`.
    pub(crate) fn add_edge(&mut self, from: Block, to: Block, args: &[Value]) {
        let index = self[from].succs.len() as u32;
        let edge = self.attach(Edge { block: from, index }, to, args);
        self[from].succs.push(edge);
    }

    fn attach(&mut self, from: Edge, to: Block, args: &[Value]) -> Edge {
        debug_assert_eq!(args.len(), self[to].phis.len());
        self.flow = None;
        for (index, &arg) in args.iter().enumerate() {
            let phi = self[to].phis[index];
            if matches!(self[phi].op, Op::Phi) {
                self.push_phi_arg(phi, arg);
            }
        }
        self[to].preds.push(from);
        Edge { block: to, index: self[to].preds.len() as u32 - 1 }
    }

    fn detach(&mut self, Edge { block, index }: Edge) {
        self.flow = None;
        for position in 0..self[block].phis.len() {
            self.swap_remove_phi_arg(self[block].phis[position], index as usize);
        }
        self[block].preds.swap_remove(index as usize);
        if let Some(&moved) = self[block].preds.get(index as usize) {
            self[moved.block].succs[moved.index as usize].index = index;
        }
    }

    /// The other end of the edge that leaves a block.
    #[inline]
    pub(crate) fn target(&self, from: Edge) -> Edge {
        self[from.block].succs[from.index as usize]
    }

    /// What the phis of a block get on the edge that arrives there as `to`.
    pub(crate) fn phi_args(&self, to: Edge) -> SmallVec<[Value; 8]> {
        let arg = |&phi: &Value| match self[phi].op {
            Op::Phi => self.args(phi)[to.index as usize],
            _ => phi,
        };
        self[to.block].phis.iter().map(arg).collect()
    }

    /// Makes the edge that leaves as `from` lead to another block, whose phis get the `args`.
    pub(crate) fn redirect(&mut self, from: Edge, to: Block, args: &[Value]) {
        self.detach(self.target(from));
        self[from.block].succs[from.index as usize] = self.attach(from, to, args);
    }

    /// Takes away all successors.
    pub(crate) fn stop(&mut self, block: Block) {
        while let Some(&last) = self[block].succs.last() {
            self.detach(last);
            self[block].succs.pop();
        }
        (self[block].exit, self[block].control) = (Exit::Stop, Value::NONE);
        if !self[block].edge_bindings.is_empty() {
            self.blur_bindings(block, []);
        }
    }

    pub(crate) fn jump(&mut self, from: Block, to: Block, args: &[Value]) {
        self.stop(from);
        self.add_edge(from, to, args);
        self[from].exit = Exit::Jump;
    }

    /// Takes away all successors but the one that `from` leads to.
    pub(crate) fn decide(&mut self, from: Edge) {
        let (to, bindings) =
            (self.target(from), std::mem::take(&mut self[from.block].edge_bindings));
        self.jump(from.block, to.block, &self.phi_args(to));
        for binding in bindings.into_iter().filter(|it| it.position == from.index) {
            self.bind_on(from, binding);
        }
    }

    /// Puts a new block on the edge that leaves as `from`.
    pub(crate) fn split_edge(&mut self, from: Edge) -> Block {
        let (to, middle) = (self.target(from), self.new_block());
        self[from.block].succs[from.index as usize] = Edge { block: middle, index: 0 };
        self[to.block].preds[to.index as usize] = Edge { block: middle, index: 0 };
        self[middle].exit_site = self[from.block].exit_site.displaced();
        let data = &mut self[middle];
        data.preds.push(from);
        data.succs.push(to);
        data.exit = Exit::Jump;
        middle
    }

    /// Makes the edges that leave as `edges` meet in a new block before they go on to their common target.
    pub(crate) fn gather(&mut self, edges: &[Edge]) -> Block {
        let (to, middle) = (self.target(edges[0]).block, self.new_block());
        let types: SmallVec<[_; 8]> = self[to].phis.iter().map(|&phi| self[phi].ty).collect();
        let phis: Vec<_> = types.into_iter().map(|ty| self.new_phi(middle, ty, &[])).collect();
        for &edge in edges {
            self.redirect(edge, middle, &self.phi_args(self.target(edge)));
        }
        self.jump(middle, to, &phis);
        self[middle].exit_site = self[edges[0].block].exit_site.displaced();
        middle
    }

    /// Lets `to`, which has no successors, end as `from` has so far.
    pub(crate) fn move_exit(&mut self, from: Block, to: Block) {
        self.flow = None;
        let succs = std::mem::take(&mut self[from].succs);
        for succ in &succs {
            self[succ.block].preds[succ.index as usize].block = to;
        }
        self[to].succs = succs;
        self[to].exit = std::mem::take(&mut self[from].exit);
        self[to].control = std::mem::replace(&mut self[from].control, Value::NONE);
        self[to].exit_site = self[from].exit_site;
        self[to].edge_bindings = std::mem::take(&mut self[from].edge_bindings);
    }

    /// Appends to a block the one that it jumps to, which has no other predecessor.
    pub(crate) fn absorb_successor(&mut self, block: Block) {
        let next = self[block].succs[0].block;
        for phi in std::mem::take(&mut self[next].phis) {
            self.forward(phi, self.args(phi)[0]);
        }
        self.stop(block);
        let (values, start) = (std::mem::take(&mut self[next].values), self[block].values.len());
        values.iter().for_each(|&value| self.set_home(value, block));
        self[block].values.extend(values);
        let bindings = std::mem::take(&mut self[next].bindings).into_iter();
        let shifted = bindings.map(|it| Binding { position: it.position + start as u32, ..it });
        self[block].bindings.extend(shifted);
        self[block].is_cold |= self[next].is_cold;
        self.move_exit(next, block);
    }
}
