//! Copies blocks within a function, for threading, rotation and unrolling.
//!
//! A copy reads the same values as its original, as if they were variables that each copy assigns
//! again. One repair at the end, however many copies were made, gives each use the right one.

use smallvec::SmallVec;

use super::{Block, Body, Edge, Exit, Op, Value, Variable, Variables};

#[derive(Default)]
pub(crate) struct Duplicator {
    /// For each value that has copies or is one, the variable that it assigns.
    variables: Vec<Option<Variable>>,
    originals: Vec<Value>,
    /// The latest copy of each block, while its region is being copied.
    copies: Vec<Block>,
}

impl Duplicator {
    /// Whether `block` may stand in a function twice.
    pub(crate) fn can_copy(body: &Body, block: Block) -> bool {
        let is_unique = |&value: &Value| match body[value].op {
            Op::Label(_) | Op::Parameter(_) | Op::KeepFrame => true,
            Op::Asm(id) => body.shell.asm(id).text().any(|byte| byte == b':'),
            // The branch that it decides has to settle first.
            Op::IsConstant => true,
            _ => false,
        };
        !matches!(body[block].exit, Exit::Indirect | Exit::Enter | Exit::Asm)
            && !body.is_reentered()
            && !body[block].values.iter().any(is_unique)
    }

    /// Copies `region` for the edges that leave as `entries` and lead to its first block. Edges back to
    /// that block lead to the original. Returns the copies in the same order.
    pub(crate) fn copy(
        &mut self,
        body: &mut Body,
        region: &[Block],
        entries: &[Edge],
    ) -> SmallVec<[Block; 4]> {
        self.copies.resize(body.block_count(), Block::NONE);
        let made: SmallVec<[Block; 4]> =
            region.iter().map(|&it| self.copy_block(body, it)).collect();
        region.iter().zip(&made).skip(1).for_each(|(old, &new)| self.copies[old.index()] = new);
        for (&old, &new) in region.iter().zip(&made) {
            for index in 0..body[old].succs.len() {
                let to = body[old].succs[index];
                let copy = Some(self.copies[to.block.index()]).filter(|&it| it != Block::NONE);
                body.add_edge(new, copy.unwrap_or(to.block), &body.phi_args(to));
            }
        }
        for &entry in entries {
            body.redirect(entry, made[0], &body.phi_args(body.target(entry)));
        }
        region.iter().for_each(|old| self.copies[old.index()] = Block::NONE);
        made
    }

    fn copy_block(&mut self, body: &mut Body, old: Block) -> Block {
        let new = body.new_block();
        for index in 0..body[old].phis.len() {
            let phi = body[old].phis[index];
            let copy = body.new_phi(new, body[phi].ty, &[]);
            self.relate(phi, copy);
        }
        for index in 0..body[old].values.len() {
            let value = body[old].values[index];
            let args = SmallVec::<[Value; 8]>::from_slice(body.args(value));
            body.site = body.site_of(value);
            let node = body.node(body[value].op, body[value].ty, &args);
            let copy = body.append(new, node);
            self.relate(value, copy);
        }
        (body[new].exit, body[new].control) = (body[old].exit, body[old].control);
        (body[new].is_cold, body[new].exit_site) = (body[old].is_cold, body[old].exit_site);
        body[new].bindings = body[old].bindings.clone();
        body[new].edge_bindings = body[old].edge_bindings.clone();
        new
    }

    fn relate(&mut self, original: Value, copy: Value) {
        self.variables.resize(copy.index() + 1, None);
        let variable = *self.variables[original.index()].get_or_insert_with(|| {
            self.originals.push(original);
            Variable(self.originals.len() as u32 - 1)
        });
        self.variables[copy.index()] = Some(variable);
    }

    #[inline]
    fn variable(&self, value: Value) -> Option<Variable> {
        *self.variables.get(value.index())?
    }

    /// Makes the body well formed again.
    pub(crate) fn repair(self, body: &mut Body) {
        if self.originals.is_empty() {
            return;
        }
        let flow = body.flow();
        let mut variables = Variables::new(flow.clone());
        self.originals.iter().for_each(|&it| _ = variables.declare(body[it].ty));
        // The repair adds phis, which it completes by itself.
        let phi_counts: Vec<_> = body.blocks.iter().map(|block| block.phis.len()).collect();
        for &block in &flow.order {
            self.walk(body, block, &phi_counts, |_, variable, written| {
                match written {
                    Some(_) => variables.note_write(variable, block),
                    None => variables.note_read(variable, block),
                }
                None
            });
        }
        variables.place_merges(body);
        let mut bound = Vec::new();
        for &block in &flow.order {
            variables.enter(block);
            self.walk(body, block, &phi_counts, |body, variable, written| {
                let Some(value) = written else { return Some(variables.read(body, variable)) };
                variables.write(variable, value);
                None
            });
            let bindings = body[block].bindings.iter().chain(&body[block].edge_bindings);
            bound.extend(bindings.enumerate().filter_map(|(index, binding)| {
                let variable = self.variable(body.resolve(binding.term?.value()?))?;
                Some((block, index, variables.peek(body, variable)))
            }));
        }
        variables.finish(body, |_| None);
        for (block, index, held) in bound {
            let data = &mut body[block];
            let binding = match index.checked_sub(data.bindings.len()) {
                Some(index) => &mut data.edge_bindings[index],
                None => &mut data.bindings[index],
            };
            binding.term =
                binding.term.and_then(|term| term.and_then(|_| variables.value_of(held)));
        }
    }

    /// Visits each write with its value, and each read, which `visit` may answer with a replacement.
    fn walk(
        &self,
        body: &mut Body,
        block: Block,
        phi_counts: &[usize],
        mut visit: impl FnMut(&mut Body, Variable, Option<Value>) -> Option<Value>,
    ) {
        for index in 0..phi_counts[block.index()] {
            let phi = body[block].phis[index];
            self.variable(phi).map(|variable| visit(body, variable, Some(phi)));
        }
        for index in 0..body[block].values.len() {
            let value = body[block].values[index];
            for arg in 0..body.args(value).len() {
                let variable = self.variable(body.args(value)[arg]);
                if let Some(new) = variable.and_then(|it| visit(body, it, None)) {
                    body.args_mut(value)[arg] = new;
                }
            }
            self.variable(value).map(|variable| visit(body, variable, Some(value)));
        }
        if let Some(new) = self.variable(body[block].control).and_then(|it| visit(body, it, None)) {
            body[block].control = new;
        }
        for succ in 0..body[block].succs.len() {
            let to = body[block].succs[succ];
            for index in 0..phi_counts[to.block.index()] {
                let phi = body[to.block].phis[index];
                let variable = self.variable(body.args(phi)[to.index as usize]);
                if let Some(new) = variable.and_then(|it| visit(body, it, None)) {
                    body.args_mut(phi)[to.index as usize] = new;
                }
            }
        }
    }
}
