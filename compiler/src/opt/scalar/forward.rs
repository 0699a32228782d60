//! Takes a load at a join from the stores on the ways there, the way round a loop included.
//!
//! One way may lack the value, and then gets the load. So no way loads more than before, and a value
//! that a loop keeps in memory is not waited for as it comes back from there.

use smallvec::SmallVec;

use crate::analysis::{Aliases, Context, Flow, Location, Reach};
use crate::ir::{Access, Stored, Type};
use crate::ssa::{Block, Body, Builder, Edge, Exit, Node, Op, Stage, Value, Variables};

/// Each value takes a register.
const MAX_CARRIED: usize = 4;
const MAX_PREDS: usize = 4;
/// How far into the join a load is looked for, and the values and blocks that are searched for each way.
const MAX_DEPTH: usize = 24;
const MAX_STEPS: usize = 160;

struct Plan {
    load: Value,
    stored: Stored,
    /// The last load or store on each way.
    sources: SmallVec<[Value; 4]>,
    lacking: Option<Edge>,
}

pub(crate) fn run(body: &mut Body, cx: Context) -> bool {
    if body.is_reentered() {
        return false;
    }
    let flow = body.flow();
    let (mut aliases, mut plans) = (Aliases::of(body, cx, &flow.order), Vec::new());
    for &block in flow.order.iter().filter(|&&it| (2..=MAX_PREDS).contains(&body[it].preds.len())) {
        let (mut writes, first) = (SmallVec::<[Reach; 8]>::new(), plans.len());
        for &value in body[block].values.iter().take(MAX_DEPTH) {
            match body[value] {
                Node {
                    op: Op::Load(stored, Access::Plain, offset), args: [pointer, ..], ..
                } => {
                    let at = aliases.locate(body, pointer, offset, stored.size());
                    if plans.len() < first + MAX_CARRIED
                        && body.home(pointer) != block
                        && stored.ty() != Type::F80
                        && !writes.iter().any(|it| aliases.touches(body, it, &at))
                    {
                        let mut search =
                            Search { body, flow: &flow, aliases: &mut aliases, at, stored };
                        plans.extend(search.plan(value).filter(|_| cx.may_change()));
                    }
                }
                Node { op: Op::Store(_, Access::Plain, _), .. } => {
                    writes.push(aliases.writes(body, value))
                }
                node if node.op.has_effects() => break,
                _ => {}
            }
        }
    }
    if !plans.is_empty() {
        plans.iter_mut().for_each(|plan| fill_gap(body, plan));
        merge(&mut Builder::new(body, cx, Stage::Settled), &plans);
    }
    !plans.is_empty()
}

struct Search<'a, 'cx> {
    body: &'a Body,
    flow: &'a Flow,
    aliases: &'a mut Aliases<'cx>,
    at: Location,
    stored: Stored,
}

impl Search<'_, '_> {
    fn plan(&mut self, load: Value) -> Option<Plan> {
        let (body, join) = (self.body, self.body.home(load));
        let mut plan = Plan { load, stored: self.stored, sources: SmallVec::new(), lacking: None };
        for &from in &body[join].preds {
            match self.sources(from.block) {
                Some(sources) => plan.sources.extend(sources),
                None if plan.lacking.is_none()
                    && self.flow.rank(from.block) < self.flow.rank(join)
                    && matches!(body[from.block].exit, Exit::Jump | Exit::Branch) =>
                {
                    plan.lacking = Some(from)
                }
                None => return None,
            }
        }
        let has_store = plan.sources.iter().any(|&it| matches!(body[it].op, Op::Store(..)));
        has_store.then_some(plan)
    }

    /// The last access to the place on each way to the end of `block`, if all have one.
    fn sources(&mut self, block: Block) -> Option<SmallVec<[Value; 4]>> {
        let (body, mut sources, mut steps) = (self.body, SmallVec::new(), 0..MAX_STEPS);
        let (mut blocks, mut done) = (SmallVec::<[Block; 8]>::from_slice(&[block]), 0);
        'blocks: while let Some(&block) = blocks.get(done) {
            done += 1;
            for &value in body[block].values.iter().rev() {
                steps.next()?;
                if let Op::Load(stored, Access::Plain, offset)
                | Op::Store(stored, Access::Plain, offset) = body[value].op
                    && stored.ty() == self.stored.ty()
                    && self.aliases.locate(body, body[value].args[0], offset, stored.size())
                        == self.at
                {
                    // Nothing may follow an `asm goto` in its block.
                    sources.push((body[block].exit != Exit::Asm).then_some(value)?);
                    continue 'blocks;
                }
                let written = self.aliases.writes(body, value);
                if self.aliases.touches(body, &written, &self.at) {
                    return None;
                }
            }
            // Further back, the address is another one.
            if block == body.home(self.at.base) {
                return None;
            }
            for pred in &body[block].preds {
                steps.next()?;
                blocks.extend(Some(pred.block).filter(|it| !blocks.contains(it)));
            }
        }
        Some(sources)
    }
}

/// Gives the way that lacks the value a load.
fn fill_gap(body: &mut Body, plan: &mut Plan) {
    let Some(from) = plan.lacking else { return };
    let block = match body.target(from).block {
        _ if body[from.block].exit == Exit::Jump => from.block,
        to if to == body.home(plan.load) => body.split_edge(from),
        between => between,
    };
    body.site = body.site_of(plan.load).displaced();
    plan.sources.push(body.append(block, body[plan.load]));
}

/// Treats each place as a variable, which its sources assign at the ends of their blocks.
fn merge(b: &mut Builder, plans: &[Plan]) {
    let (flow, mut events) = (b.flow.clone(), Vec::new());
    let mut variables = Variables::new(flow.clone());
    for plan in plans {
        let (variable, rank) = (variables.declare(plan.stored.ty()), |it| flow.rank(b.home(it)));
        events.push((rank(plan.load), None, variable));
        events.extend(plan.sources.iter().map(|&it| (rank(it), Some(it), variable)));
    }
    events.sort_unstable();
    for &(rank, source, variable) in &events {
        match source {
            None => variables.note_read(variable, flow.order[rank as usize]),
            Some(_) => variables.note_write(variable, flow.order[rank as usize]),
        }
    }
    variables.place_merges(b);
    let (mut events, mut replacements) = (events.into_iter().peekable(), Vec::new());
    for (rank, &block) in (0..).zip(&flow.order) {
        variables.enter(block);
        while let Some((_, source, variable)) = events.next_if(|it| it.0 == rank) {
            let Plan { load, stored, .. } = plans[variable.0 as usize];
            let Some(source) = source else {
                replacements.push((load, variables.read(b, variable)));
                continue;
            };
            let held = if let Op::Store(..) = b[source].op { b[source].args[1] } else { source };
            variables.write(variable, b.extend(block, |b| b.as_loaded(stored, held)));
        }
    }
    variables.finish(b, |_| None);
    replacements.into_iter().for_each(|(load, value)| b.forward(load, value));
}
