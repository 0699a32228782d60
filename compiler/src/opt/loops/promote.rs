//! Keeps in a register what a loop stores to one place in every turn, and stores it on the way out.
//!
//! The accesses are led to a new slot, which splitting then takes out of memory.

use super::Nest;
use super::hoist::Certainty;
use crate::analysis::{Aliases, Context, Fuel, Location, LoopId, Reach, alias};
use crate::ir::{Access, Area, Exposure, Slot, SlotId, Stored, Type};
use crate::opt::scalar::split;
use crate::ssa::{Block, Body, Exit, Node, Op, Stage, Value};

const MAX_ACCESSES: usize = 128;
const MAX_PLACES: usize = 6;
const MAX_EXITS: usize = 4;

pub(crate) fn run(body: &mut Body, cx: Context) -> bool {
    let Some(nest) = Nest::of(body) else { return false };
    let mut aliases = Aliases::of(body, cx, &nest.flow.order);
    let plans =
        Vec::from_iter(nest.up_to(0).filter_map(|id| Plan::new(body, cx, &nest, id, &mut aliases)));
    for plan in &plans {
        let exits = Vec::from_iter(plan.exits.iter().map(|&exit| body.split_edge(exit)));
        plan.places.iter().for_each(|place| promote(body, place, plan.before, &exits));
    }
    // The new slots have no place in the frame, so this is not optional.
    !plans.is_empty() && split::run(body, Context { fuel: &Fuel::new(None), ..cx }, Stage::Settled)
}

struct Plan {
    before: Block,
    exits: Vec<crate::ssa::Edge>,
    /// The accesses to each place, a store first.
    places: Vec<Vec<Value>>,
}

impl Plan {
    fn new(
        body: &Body,
        cx: Context,
        nest: &Nest,
        id: LoopId,
        aliases: &mut Aliases,
    ) -> Option<Self> {
        let (entry, latch) = nest.ways(body, id)?;
        let exits: Vec<_> = nest.loops.exits(body, id).collect();
        let can_split = |block: Block| matches!(body[block].exit, Exit::Branch | Exit::Switch(_));
        if !(1..=MAX_EXITS).contains(&exits.len())
            || !exits.iter().all(|exit| can_split(exit.block))
        {
            return None;
        }
        let (mut certainty, mut accesses, mut stores) =
            (Certainty::new(body, nest, id, latch.block), Vec::new(), Vec::new());
        for &block in nest.loops.blocks(id) {
            certainty.enter(body, nest, block);
            for &value in &body[block].values {
                let (is_certain, written) =
                    (certainty.passes(body, cx, value), aliases.writes(body, value));
                let reaches = [written, aliases.reads(body, value)].into_iter();
                accesses.extend(
                    reaches.filter(|it| !matches!(it, Reach::Nothing)).map(|it| (value, it)),
                );
                if let (Op::Store(stored, Access::Plain, _), Reach::At(at), true) =
                    (body[value].op, written, is_certain)
                    && !nest.loops.contains(id, body.home(body[value].args[0]))
                    && !stores.iter().any(|it: &(Value, Stored, Location)| it.2 == at)
                    && stores.len() < MAX_PLACES
                {
                    stores.push((value, stored, at));
                }
            }
        }
        // Slots share memory, so the store on the way out might land in one that has taken over.
        let has_slot =
            |it: &(Value, Reach)| matches!(it.1, Reach::At(at) if alias::slot(body, &at).is_some());
        let uses_slots = accesses.iter().any(has_slot);
        stores.retain(|it| {
            alias::slot(body, &it.2).is_none() && !(uses_slots && it.2.object == Value::NONE)
        });
        let place = |&(store, stored, at): &(Value, Stored, Location)| {
            let touching = accesses.iter().filter(|it| aliases.touches(body, &it.1, &at));
            let is_same = |&(value, reach): &(Value, Reach)| match (body[value].op, reach) {
                (
                    Op::Load(other, Access::Plain, _) | Op::Store(other, Access::Plain, _),
                    Reach::At(it),
                ) => (it == at && other.ty() == stored.ty()).then_some(value),
                _ => None,
            };
            let others = touching.filter(|it| it.0 != store).map(is_same);
            [Some(store)]
                .into_iter()
                .chain(others)
                .collect::<Option<Vec<_>>>()
                .filter(|_| cx.may_change())
        };
        let places = Vec::from_iter(
            stores.iter().filter(|_| accesses.len() <= MAX_ACCESSES).filter_map(place),
        );
        (!places.is_empty()).then_some(Self { before: entry.block, exits, places })
    }
}

fn promote(body: &mut Body, accesses: &[Value], before: Block, exits: &[Block]) {
    let Node { op: Op::Store(stored, _, offset), args: [pointer, ..], .. } = body[accesses[0]]
    else {
        return;
    };
    let (size, area) = (stored.size(), Area::Local { below: None });
    let slot = SlotId(body.shell.slots.len() as u32);
    body.shell.slots.push(Slot {
        size: size.into(),
        align: size,
        area,
        is_register: false,
        exposure: Exposure::None,
    });
    let (home, kept) = ((pointer, offset), (body.address(Op::Slot(slot)), 0));
    body.site = body.site_of(accesses[0]).displaced();
    let mut copy = |block, to: (Value, i32), from: (Value, i32)| {
        let value = body.append(
            block,
            Node::new(Op::Load(stored, Access::Plain, from.1), stored.ty(), &[from.0]),
        );
        body.append(
            block,
            Node::new(Op::Store(stored, Access::Plain, to.1), Type::I32, &[to.0, value]),
        );
    };
    copy(before, kept, home);
    exits.iter().for_each(|&exit| copy(exit, home, kept));
    for &access in accesses {
        if let Node {
            op: Op::Load(_, _, offset) | Op::Store(_, _, offset),
            args: [pointer, ..],
            ..
        } = &mut body[access]
        {
            (*pointer, *offset) = kept;
        }
    }
}
