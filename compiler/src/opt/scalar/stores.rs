//! Drops the stores that nothing reads: those that are overwritten, or whose slot is not read again.

use crate::analysis::{Aliases, Context, Location, Reach, alias};
use crate::ir::Access;
use crate::ssa::{Body, Op, Value};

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
    let (mut at_start, mut is_changed) = (vec![None::<Unread>; body.block_count()], false);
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
                    body.remove(value);
                    is_changed = true;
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
    is_changed
}

fn plain_write(body: &Body, aliases: &mut Aliases, value: Value) -> Option<Location> {
    match (body[value].op, aliases.writes(body, value)) {
        (Op::Store(_, Access::Plain, _) | Op::Copy(_) | Op::Fill(_), Reach::At(at)) => Some(at),
        _ => None,
    }
}
