//! Drops the stores that nothing reads: those that are overwritten, or whose slot is not read again.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::{Aliases, Context, Location, Reach, alias};
use crate::ir::{Access, Part, Term, VariableStorage};
use crate::ssa::{Binding, Body, Op, Value};

const MAX_ENTRIES: usize = 24;

/// What no way onwards from some point reads before it writes it.
#[derive(Clone, Default)]
struct Unread {
    locations: Vec<Location>,
    /// The function is sure to end before any slot is read.
    slots: bool,
}

pub(crate) fn run(body: &mut Body, cx: Context) -> bool {
    let flow = body.flow();
    let mut aliases = Aliases::of(body, cx, &flow.order);
    let mut is_read = vec![body.exposes_frame(); body.shell.slots.len()];
    for &value in flow.order.iter().flat_map(|&block| &body[block].values) {
        if let Reach::At(at) = aliases.reads(body, value) {
            alias::slot(body, &at).inspect(|slot| is_read[slot.index()] = true);
        }
    }
    let (mut at_start, mut dead) = (vec![None::<Unread>; body.block_count()], Vec::new());
    for &block in flow.order.iter().rev() {
        let mut succs = body[block].succs.iter().map(|succ| at_start[succ.block.index()].as_ref());
        let mut unread = succs.next().flatten().cloned().unwrap_or_default();
        for other in succs {
            let covers =
                |at: &Location| other.is_some_and(|it| it.locations.iter().any(|it| it.covers(at)));
            unread.locations.retain(covers);
            unread.slots &= other.is_some_and(|other| other.slots);
        }
        for index in (0..body[block].values.len()).rev() {
            let value = body[block].values[index];
            if let Some(at) = plain_write(body, &mut aliases, value) {
                let is_dead_slot = alias::slot(body, &at).is_some_and(|slot| {
                    unread.slots || !is_read[slot.index()] && !aliases.has_escaped(at.object)
                });
                if (is_dead_slot || unread.locations.iter().any(|it| it.covers(&at)))
                    && cx.may_change()
                {
                    dead.push(value);
                    continue;
                }
                if unread.locations.len() < MAX_ENTRIES {
                    unread.locations.push(at);
                }
            }
            match aliases.reads(body, value) {
                Reach::Nothing => {}
                _ if matches!(body[value].op, Op::Return(_)) => {
                    unread.slots = !body.exposes_frame()
                }
                read => {
                    unread.locations.retain(|at| !aliases.touches(body, &read, at));
                    unread.slots &= matches!(read, Reach::At(at) if at.object != Value::NONE && alias::slot(body, &at).is_none());
                }
            }
        }
        at_start[block.index()] = Some(unread);
    }
    if body.is_described() && !dead.is_empty() {
        describe(body, &mut aliases, &dead);
    }
    dead.iter().for_each(|&value| body.remove(value));
    !dead.is_empty()
}

/// Tells a debugger which bytes of a variable miss a `dead` store, and where they are written again.
fn describe(body: &mut Body, aliases: &mut Aliases, dead: &[Value]) {
    let variables = body.shell.outline.iter().flat_map(|it| (0..).zip(&it.variables));
    let in_slots = FxHashMap::from_iter(variables.filter_map(|(index, it)| match it.storage {
        VariableStorage::Slot(slot) => Some((slot, index)),
        _ => None,
    }));
    // Where the offset is not known, that is all of the variable.
    let mut written = |body: &Body, value: Value| {
        let at = plain_write(body, aliases, value)?;
        let (variable, is_exact) = (*in_slots.get(&alias::slot(body, &at)?)?, at.base == at.object);
        let (offset, size) = if is_exact { (at.offset, at.size) } else { (0, u32::MAX) };
        let (offset, size) = (offset.try_into().ok()?, size.try_into().unwrap_or(u16::MAX));
        Some((Part { variable, offset, size }, is_exact))
    };
    let lacking =
        FxHashSet::from_iter(dead.iter().filter_map(|&it| Some(written(body, it)?.0.variable)));
    let dead = FxHashSet::from_iter(dead.iter().copied());
    for &block in body.flow().order.iter().filter(|_| !lacking.is_empty()) {
        let bindings = (1..).zip(&body[block].values).filter_map(|(position, &value)| {
            let (part, is_exact) =
                written(body, value).filter(|it| lacking.contains(&it.0.variable))?;
            let term = match body[value].op {
                _ if !dead.contains(&value) => Some(is_exact.then(Term::in_memory)?),
                Op::Store(..) if is_exact => Some(Term::of(body[value].args[1])),
                _ => None,
            };
            Some(Binding { position, part, term })
        });
        let bindings = Vec::from_iter(bindings);
        body.bind_all(block, bindings);
    }
}

fn plain_write(body: &Body, aliases: &mut Aliases, value: Value) -> Option<Location> {
    match (body[value].op, aliases.writes(body, value)) {
        (Op::Store(_, Access::Plain, _) | Op::Copy(_) | Op::Fill(_), Reach::At(at)) => Some(at),
        _ => None,
    }
}
