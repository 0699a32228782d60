//! Turns variables that are assigned many times into values.
//!
//! A client goes through the blocks twice, in their order: once to note the reads and writes, and
//! once to make them. A variable *merges* at the iterated dominance frontier of its writes (Cytron et
//! al., 1991), but a merge becomes a phi only when something reads it. So that such a phi can still be
//! given its arguments at the end, each variable keeps a history of what it held in which blocks.

use std::sync::Arc;

use smallvec::SmallVec;

use super::{Binding, Block, Body, Value};
use crate::analysis::Flow;
use crate::ir::{Part, Term, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Variable(pub(crate) u32);

/// What a variable holds: a value, a merge with [`Self::MERGE`] set, or nothing yet.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Held(u32);

impl Held {
    const NOTHING: Self = Self(u32::MAX);
    const MERGE: u32 = 1 << 31;
}

#[derive(Clone, Copy)]
struct State {
    ty: Type,
    held: Held,
    last_written: Block,
    /// A write here comes before all other accesses on every way, so merges matter only below.
    scope: Block,
    is_written_in_several: bool,
    is_read_elsewhere: bool,
    /// It is read where the write before does not dominate.
    is_read_unsure: bool,
}

impl State {
    /// Makes the scope hold an access in `block`.
    #[inline]
    fn include(&mut self, flow: &Flow, block: Block) {
        if self.scope == Block::NONE || !flow.dominates(self.scope, block) {
            self.scope = Block::ENTRY;
        }
    }

    #[inline]
    fn merges(&self) -> bool {
        self.is_read_unsure || self.is_written_in_several && self.is_read_elsewhere
    }
}

struct Merge {
    rank: u32,
    variable: Variable,
    phi: Value,
}

pub(crate) struct Variables {
    flow: Arc<Flow>,
    block: Block,
    states: Vec<State>,
    writes: Vec<(Variable, Block)>,
    /// In the order of their blocks.
    merges: Vec<Merge>,
    merges_passed: usize,
    /// The merges whose phis still lack their arguments.
    unfilled: Vec<usize>,
    /// The dominators of the block at hand, each with the length that `undo` had at its start.
    scopes: Vec<(Block, usize)>,
    undo: Vec<(Variable, Held)>,
    /// What a variable holds from the block with this rank on.
    history: Vec<(Variable, u32, Held)>,
}

impl Variables {
    pub(crate) fn new(flow: Arc<Flow>) -> Self {
        Self {
            flow,
            block: Block::ENTRY,
            states: Vec::new(),
            writes: Vec::new(),
            merges: Vec::new(),
            merges_passed: 0,
            unfilled: Vec::new(),
            scopes: Vec::new(),
            undo: Vec::new(),
            history: Vec::new(),
        }
    }

    /// The variables are numbered from 0 up.
    #[inline]
    pub(crate) fn declare(&mut self, ty: Type) -> Variable {
        self.states.push(State {
            ty,
            held: Held::NOTHING,
            last_written: Block::NONE,
            scope: Block::NONE,
            is_written_in_several: false,
            is_read_elsewhere: false,
            is_read_unsure: false,
        });
        Variable(self.states.len() as u32 - 1)
    }

    #[inline]
    pub(crate) fn note_read(&mut self, variable: Variable, block: Block) {
        let state = &mut self.states[variable.0 as usize];
        if state.last_written != block {
            state.include(&self.flow, block);
            state.is_read_elsewhere = true;
            state.is_read_unsure |= state.last_written == Block::NONE
                || !self.flow.dominates(state.last_written, block);
        }
    }

    #[inline]
    pub(crate) fn note_write(&mut self, variable: Variable, block: Block) {
        let state = &mut self.states[variable.0 as usize];
        if state.last_written != block {
            match state.scope {
                Block::NONE => state.scope = block,
                _ => state.include(&self.flow, block),
            }
            state.is_written_in_several |= state.last_written != Block::NONE;
            state.last_written = block;
            self.writes.push((variable, block));
        }
    }

    /// Ends the first round.
    pub(crate) fn place_merges(&mut self, body: &Body) {
        self.writes.retain(|write| self.states[write.0.0 as usize].merges());
        if self.writes.is_empty() {
            return;
        }
        self.writes.sort_unstable();
        let frontiers = frontiers(body, &self.flow);
        let (mut merged, mut work) = (vec![None; body.block_count()], Vec::new());
        for writes in self.writes.chunk_by(|a, b| a.0 == b.0) {
            let variable = writes[0].0;
            let scope = self.states[variable.0 as usize].scope;
            let matters = |&&join: &&Block| join != scope && self.flow.dominates(scope, join);
            work.extend(writes.iter().map(|write| write.1));
            while let Some(block) = work.pop() {
                for &join in frontiers[block.index()].iter().filter(matters) {
                    if merged[join.index()].replace(variable) != Some(variable) {
                        let rank = self.flow.rank(join);
                        self.merges.push(Merge { rank, variable, phi: Value::NONE });
                        work.push(join);
                    }
                }
            }
        }
        self.merges.sort_unstable_by_key(|merge| (merge.rank, merge.variable));
    }

    /// Starts on the next block of the second round.
    pub(crate) fn enter(&mut self, block: Block) {
        self.block = block;
        let (dominator, rank) = (self.flow.dominator(block), self.flow.rank(block));
        let mut kept = self.undo.len();
        while let Some((_, length)) = self.scopes.pop_if(|scope| scope.0 != dominator) {
            kept = length;
        }
        for (variable, held) in self.undo.drain(kept..).rev() {
            self.states[variable.0 as usize].held = held;
            self.history.push((variable, rank, held));
        }
        self.scopes.push((block, kept));
        while let Some(merge) = self.merges.get(self.merges_passed).filter(|it| it.rank == rank) {
            self.hold(merge.variable, Held(Held::MERGE | self.merges_passed as u32));
            self.merges_passed += 1;
        }
    }

    #[inline]
    fn hold(&mut self, variable: Variable, held: Held) {
        let state = &mut self.states[variable.0 as usize];
        if state.merges() {
            self.undo.push((variable, state.held));
            self.history.push((variable, self.flow.rank(self.block), held));
        }
        state.held = held;
    }

    #[inline]
    pub(crate) fn write(&mut self, variable: Variable, value: Value) {
        self.hold(variable, Held(value.0));
    }

    #[inline]
    pub(crate) fn read(&mut self, body: &mut Body, variable: Variable) -> Value {
        match self.states[variable.0 as usize].held {
            Held(value @ ..Held::MERGE) => Value(value),
            other => self.realise(body, variable, other),
        }
    }

    /// What the variable holds at the end of the block at hand, for a reader that has not been noted.
    pub(super) fn peek(&self, body: &Body, variable: Variable) -> Held {
        let state = &self.states[variable.0 as usize];
        match state.held {
            Held(value @ ..Held::MERGE) if !state.merges() && state.is_written_in_several => {
                if body.home(Value(value)) == self.block { state.held } else { Held::NOTHING }
            }
            held => held,
        }
    }

    /// The value of what was peeked at, unless nothing has needed its phi.
    pub(super) fn value_of(&self, held: Held) -> Option<Value> {
        let value = match held {
            Held::NOTHING => Value::NONE,
            Held(value @ ..Held::MERGE) => Value(value),
            Held(merge) => self.merges[(merge & !Held::MERGE) as usize].phi,
        };
        (value != Value::NONE).then_some(value)
    }

    fn realise(&mut self, body: &mut Body, variable: Variable, held: Held) -> Value {
        let ty = self.states[variable.0 as usize].ty;
        let index = match held {
            Held::NOTHING => return body.undefined(ty),
            Held(value @ ..Held::MERGE) => return Value(value),
            Held(merge) => (merge & !Held::MERGE) as usize,
        };
        let merge = &mut self.merges[index];
        if merge.phi == Value::NONE {
            merge.phi = body.new_phi(self.flow.order[merge.rank as usize], ty, &[]);
            self.unfilled.push(index);
        }
        merge.phi
    }

    /// Completes the phis. A debugger is told of the merges of each variable that has a `part`.
    pub(crate) fn finish(&mut self, body: &mut Body, part: impl Fn(Variable) -> Option<Part>) {
        if !self.unfilled.is_empty() {
            self.fill_phis(body);
        }
        let described = if body.is_described() { &self.merges[..] } else { &[] };
        for merges in described.chunk_by(|a, b| a.rank == b.rank) {
            let bindings = merges.iter().filter(|it| it.phi != Value::NONE).filter_map(|it| {
                Some(Binding {
                    position: 0,
                    part: part(it.variable)?,
                    term: Some(Term::of(it.phi)),
                })
            });
            body.bind_all(self.flow.order[merges[0].rank as usize], bindings);
        }
    }

    fn fill_phis(&mut self, body: &mut Body) {
        let mut starts = vec![0_u32; self.states.len() + 1];
        self.history.iter().for_each(|entry| starts[entry.0.0 as usize] += 1);
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        let mut sorted = vec![(0, Held::NOTHING); self.history.len()];
        for &(variable, rank, held) in self.history.iter().rev() {
            starts[variable.0 as usize] -= 1;
            sorted[starts[variable.0 as usize] as usize] = (rank, held);
        }
        let mut args = Vec::new();
        while let Some(index) = self.unfilled.pop() {
            let Merge { variable, phi, .. } = self.merges[index];
            let [start, end] = [0, 1].map(|it| starts[variable.0 as usize + it] as usize);
            let (history, block) = (&sorted[start..end], body.home(phi));
            args.clear();
            for pred in 0..body[block].preds.len() {
                let rank = self.flow.rank(body[block].preds[pred].block);
                let past = &history[..history.partition_point(|entry| entry.0 <= rank)];
                args.push(self.realise(
                    body,
                    variable,
                    past.last().map_or(Held::NOTHING, |it| it.1),
                ));
            }
            body[phi] = body.node(body[phi].op, body[phi].ty, &args);
        }
    }
}

/// For each block, the joins that it dominates a predecessor of but does not strictly dominate.
fn frontiers(body: &Body, flow: &Flow) -> Vec<SmallVec<[Block; 4]>> {
    let mut frontiers = vec![SmallVec::new(); body.block_count()];
    for &join in flow.order.iter().filter(|&&block| body[block].preds.len() > 1) {
        for pred in &body[join].preds {
            let mut runner = pred.block;
            while runner != flow.dominator(join) && frontiers[runner.index()].last() != Some(&join)
            {
                frontiers[runner.index()].push(join);
                runner = flow.dominator(runner);
            }
        }
    }
    frontiers
}
