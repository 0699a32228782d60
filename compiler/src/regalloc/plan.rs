//! Chooses a register for each value that outlasts its block or a call.
//!
//! The plan is advice: the scan makes right code from any. The most used values choose first, and
//! each takes the register that costs the fewest loads and stores, or none. A register that is not
//! free all along will do if what is in the way runs rarely, be that a call, another value, or a
//! crowd of temporaries; the value then leaves it there.
//!
//! The whole function is planned as if each loop ran only twice. A loop that has not got all it
//! wants is then planned again by its own needs, and so on inwards. `-O1` plans once, with the loops
//! at their full weight.

use super::flow::{Flow, Loop, NONE};
use super::lives::{Liking, Lives, Segment};
use super::mentions::{Backing, DEAD, Extent, Mentions, Role};
use super::pairs::Partners;
use super::wrap::{Wrap, Zone};
use super::{Registers, bank_of};
use crate::ir::{Function, PhysReg, Reg, RegSet, refill};
use crate::target::Optimize;

/// Costs are counted in loads.
const MOVE: f32 = 0.3;
/// Later values may use a preserved register too, so the first pays only part of its push and pop.
const OPENING: f32 = 0.75;
const REMAKING: f32 = 0.6;
/// The steps that may be examined for each step of the function, and what a segment counts for.
const EFFORT: usize = 256;
const PER_SEGMENT: usize = 4;

/// What the plan has put in a step, or in all steps of a block.
#[derive(Clone, Copy, Default)]
struct Load {
    claimed: RegSet,
    /// The number of values in each bank.
    counts: [u16; 2],
}

#[derive(Clone, Copy, Default)]
struct Room {
    /// The values that last through the block. Its steps do not list them.
    passing: Load,
    /// The most that any of its steps has.
    peak: Load,
    clobbers: RegSet,
    /// How much it counts in the part that is being planned.
    weight: f32,
    /// A value that is used here has no register, or has to leave it.
    is_troubled: bool,
}

/// A value in the part that is being planned.
#[derive(Clone, Copy, Default)]
struct Candidate {
    /// The planning that the rest is about.
    round: u32,
    first_segment: u32,
    loads: f32,
    stores: f32,
    length: u32,
    /// Its register outside the loop.
    outside: Option<PhysReg>,
    /// The register that it arrives in, as a parameter.
    arrival: Option<PhysReg>,
    chosen: Option<PhysReg>,
}

/// What is in the way of a segment.
#[derive(Clone, Copy)]
struct Obstacles {
    segment: usize,
    claimed: RegSet,
    is_crowded: bool,
}

#[derive(Default)]
pub(super) struct Plan {
    /// The preserved registers that are in use.
    pub(super) opened: RegSet,
    /// The number of temporaries after each step.
    temporaries: Vec<[u16; 2]>,
    steps: Vec<Load>,
    /// For each loop.
    calls: Vec<f32>,
    rooms: Vec<Room>,
    candidates: Vec<Candidate>,
    /// For each segment, the same value's next one in the part.
    links: Vec<u32>,
    queue: Vec<(u32, Reg)>,
    obstacles: Vec<Obstacles>,
}

pub(super) struct Planner<'a> {
    pub(super) registers: &'a Registers,
    pub(super) function: &'a Function,
    pub(super) flow: &'a Flow,
    pub(super) mentions: &'a Mentions,
    pub(super) partners: &'a Partners,
    pub(super) lives: &'a mut Lives,
    pub(super) plan: &'a mut Plan,
}

/// Some blocks that are planned together.
struct Part {
    round: u32,
    /// How often it is entered.
    entries: f32,
    /// The cost of a preserved register that is not in use yet.
    opening: f32,
    usable: RegSet,
    /// The registers that values come in with, which are yet to choose.
    promised: RegSet,
    /// The same for parameters, which may well be dead before another value is born.
    arrivals: RegSet,
    effort: usize,
}

impl Plan {
    /// How often a call is made within the loop that starts with `header`.
    pub(super) fn calls_in(&self, header: u32, flow: &Flow) -> f32 {
        self.calls[flow.block(header).inner as usize]
    }

    /// The registers that the plan has a use for in `block`.
    pub(super) fn claimed_in(&self, block: u32) -> RegSet {
        let room = &self.rooms[block as usize];
        room.passing.claimed.union(room.peak.claimed)
    }
}

impl Planner<'_> {
    pub(super) fn run(&mut self, wrap: &mut Wrap) {
        let flow = self.flow;
        self.prepare();
        wrap.find(self.function, flow, self.mentions, |block| self.needs_preserved(block));
        if self.lives.segments.is_empty() {
            return;
        }
        let mut part = Part {
            round: 0,
            entries: 1.0,
            opening: OPENING * wrap.prologue_frequency(flow),
            usable: RegSet::ALL,
            promised: RegSet::EMPTY,
            arrivals: RegSet::EMPTY,
            effort: EFFORT * self.mentions.steps.len(),
        };
        self.plan_part(&mut part, &flow.order, None);
        let loops = if self.is_quick() { &[] } else { &flow.loops[..] };
        for it in loops.iter().rev().filter(|it| wrap.zone(it.header) == Zone::Framed) {
            let blocks = flow.blocks_of(it);
            if part.effort <= blocks.len() {
                break;
            }
            part.effort -= blocks.len();
            if blocks.iter().any(|&block| self.plan.rooms[block as usize].is_troubled) {
                part.entries = it.entries;
                self.plan_part(&mut part, blocks, Some(it));
            }
        }
        if !wrap.frameless.is_empty() {
            (part.entries, part.usable) = (1.0, self.registers.volatile);
            self.plan_part(&mut part, &wrap.frameless, None);
        }
    }

    fn is_quick(&self) -> bool {
        self.function.settings.optimize == Optimize::Quick
    }

    fn prepare(&mut self) {
        let Self { plan, mentions, .. } = self;
        plan.opened = RegSet::EMPTY;
        refill(&mut plan.steps, mentions.steps.len(), Load::default());
        refill(&mut plan.rooms, self.flow.blocks.len(), Room::default());
        refill(&mut plan.candidates, mentions.values.len(), Candidate::default());
        refill(&mut plan.links, self.lives.segments.len(), NONE);
        plan.temporaries.clear();
        let mut counts = [0_u32; 2];
        for (step, next) in mentions.steps.iter().zip(&mentions.steps[1..]) {
            for mention in &mentions.all[step.first_read as usize..next.first_read as usize] {
                if mentions.values[mention.value.index()].extent == Extent::Local
                    && let Some(bank) = bank_of(self.function.regs[mention.value.index()])
                {
                    counts[bank] += u32::from(mention.until != DEAD);
                    counts[bank] -= u32::from(!mention.role.contains(Role::WRITES));
                }
            }
            plan.temporaries.push(counts.map(|count| count.min(u8::MAX.into()) as u16));
            let room = &mut plan.rooms[step.block as usize];
            room.clobbers = room.clobbers.union(step.clobbers);
        }
        refill(&mut plan.calls, self.flow.loops.len(), 0.0);
        for (block, steps) in self.flow.blocks.iter().zip(&mentions.spans) {
            if block.inner != NONE && mentions.has_call_between(steps.start, steps.end) {
                plan.calls[block.inner as usize] += block.frequency;
            }
        }
        for (index, it) in self.flow.loops.iter().enumerate().filter(|it| it.1.parent != NONE) {
            plan.calls[it.parent as usize] += plan.calls[index];
        }
    }

    /// Whether `block` may have more values at once than there are volatile registers.
    fn needs_preserved(&self, block: u32) -> bool {
        let steps = self.mentions.span(block);
        let counts = &self.plan.temporaries[steps.start as usize..steps.end as usize];
        let mut most =
            [0, 1].map(|bank| counts.iter().map(|it| u32::from(it[bank])).max().unwrap_or(0));
        for segment in self.lives.in_block(block) {
            let bank = bank_of(self.function.regs[segment.value.index()]);
            if let Some(bank) = bank.filter(|_| segment.is_live_out) {
                most[bank] += 1;
            }
        }
        let volatile = self.registers.banks.map(|it| it.intersection(self.registers.volatile));
        most[0] > volatile[0].len() || most[1] > volatile[1].len()
    }

    fn plan_part(&mut self, part: &mut Part, blocks: &[u32], within: Option<&Loop>) {
        (part.round, part.promised, part.arrivals) = (part.round + 1, RegSet::EMPTY, RegSet::EMPTY);
        self.plan.queue.clear();
        // The rank at which the inner loop ends, and the most that its blocks count for.
        let mut inner = (0, f32::MAX);
        for &index in blocks {
            let block = self.flow.block(index);
            if block.rank >= inner.0 && !self.is_quick() {
                let it = self.flow.loop_headed_by(index);
                let it = it.filter(|it| within.is_none_or(|outer| outer.header != it.header));
                inner = it.map_or((0, f32::MAX), |it| (it.ranks.end, 2.0 * it.entries));
            }
            self.clear(part, index, block.frequency.min(inner.1).max(f32::MIN_POSITIVE));
            self.gather(part, index, within.is_some_and(|it| it.header == index));
        }
        let Plan { queue, candidates, .. } = &mut *self.plan;
        for (rank, value) in queue.iter_mut() {
            let Candidate { loads, stores, length, .. } = candidates[value.index()];
            // Positive floats are ordered as their bits are.
            *rank = ((loads + stores) / (length as f32 + 8.0).sqrt().sqrt()).to_bits();
        }
        queue.sort_unstable();
        while let Some((_, value)) = self.plan.queue.pop().filter(|_| part.effort > 0) {
            self.place(part, value);
        }
        blocks.iter().for_each(|&block| self.plan.rooms[block as usize].weight = 0.0);
    }

    fn clear(&mut self, part: &mut Part, block: u32, weight: f32) {
        let Plan { rooms, steps, temporaries, .. } = &mut *self.plan;
        let room = &mut rooms[block as usize];
        *room = Room { weight, clobbers: room.clobbers, ..Room::default() };
        let span = self.mentions.span(block);
        part.effort = part.effort.saturating_sub(span.len());
        for step in span.start as usize..span.end as usize {
            let counts = temporaries[step];
            steps[step] = Load { claimed: RegSet::EMPTY, counts };
            room.peak.counts = [0, 1].map(|bank| room.peak.counts[bank].max(counts[bank]));
        }
    }

    /// Takes the registers from the segments of `block`, and queues their values.
    fn gather(&mut self, part: &mut Part, block: u32, is_header: bool) {
        let Plan { rooms, candidates, links, queue, .. } = &mut *self.plan;
        let weight = rooms[block as usize].weight;
        let indices = self.lives.indices(block);
        part.effort = part.effort.saturating_sub(PER_SEGMENT * indices.len());
        for index in indices {
            let segment = &mut self.lives.segments[index];
            let it = &mut candidates[segment.value.index()];
            if it.round != part.round {
                *it = Candidate { round: part.round, first_segment: NONE, ..Candidate::default() };
                queue.push((0, segment.value));
            }
            links[index] = std::mem::replace(&mut it.first_segment, index as u32);
            if block == 0 && segment.start == self.mentions.span(0).start && segment.write != NONE {
                it.arrival = self.mentions.at(segment.write).wish;
                it.arrival.inspect(|&it| part.arrivals = part.arrivals.with(it));
            }
            it.length += segment.end - segment.start;
            it.loads += weight * segment.demand;
            if segment.write != NONE && (segment.is_live_out || segment.reloads > 0.0) {
                it.stores += weight;
            }
            if let Some(outside) =
                segment.planned.take().filter(|_| is_header && segment.write == NONE)
            {
                it.outside = Some(outside);
                it.loads += part.entries;
                it.stores += part.entries / 2.0;
                part.promised = part.promised.with(outside);
            }
        }
    }

    fn place(&mut self, part: &mut Part, value: Reg) {
        let ty = self.function.regs[value.index()];
        let Some(bank) = bank_of(ty) else { return };
        let candidate = self.plan.candidates[value.index()];
        let class = self.class(part, value);
        let limit = self.registers.class(ty).intersection(part.usable).len() as u16;
        // The loads that each register would need, apart from those after calls and in crowds.
        let mut leavings = [0.0; 64];
        let (mut after_calls, mut in_crowds, mut claimed) = (0.0, 0.0, RegSet::EMPTY);
        self.plan.obstacles.clear();
        let mut index = candidate.first_segment as usize;
        while let Some(segment) = self.lives.segments.get(index) {
            let (load, mut clobbers) = self.survey(part, segment);
            let weight = self.plan.rooms[segment.block as usize].weight;
            let is_crowded = load.counts[bank] >= limit;
            in_crowds += weight * f32::from(is_crowded);
            after_calls += weight * segment.reloads;
            if segment.reloads > 0.0 {
                clobbers = clobbers.minus(self.registers.volatile);
            }
            clobbers.intersection(class).iter().for_each(|it| leavings[it.index()] += weight);
            claimed = claimed.union(load.claimed);
            self.plan.obstacles.push(Obstacles {
                segment: index,
                claimed: load.claimed,
                is_crowded,
            });
            index = self.plan.links[index] as usize;
        }
        candidate.outside.inspect(|&it| part.promised = part.promised.without(it));
        candidate.arrival.inspect(|&it| part.arrivals = part.arrivals.without(it));
        let biases = self.biases(part, value, class, claimed);
        let (load, stores) = match self.mentions.values[value.index()].backing {
            Backing::Cell => (1.0, candidate.stores),
            Backing::Incoming(_) => (1.0, 0.0),
            Backing::Recipe(_) => (REMAKING, 0.0),
        };
        let in_memory = load * candidate.loads + stores;
        let cheapest = |among: RegSet, leavings: &[f32; 64]| {
            let mut best = (f32::MAX, 0.0, None);
            for it in among.iter() {
                let is_volatile = self.registers.volatile.contains(it);
                let loads = leavings[it.index()] + in_crowds + after_calls * f32::from(is_volatile);
                let is_new = !is_volatile && !self.plan.opened.contains(it);
                let cost = load * loads + stores.min(loads) + part.opening * f32::from(is_new);
                if (cost < in_memory || cost == 0.0) && cost + biases[it.index()] < best.0 {
                    best = (cost + biases[it.index()], loads, Some(it));
                }
            }
            best
        };
        let mut best = cheapest(class.minus(claimed), &leavings);
        if best.2.is_none() || best.1 > in_crowds {
            self.add_rivals(class, &mut leavings);
            best = cheapest(class, &leavings);
        }
        self.settle(value, best.2, bank);
    }

    /// The registers that `value` may have.
    fn class(&self, part: &Part, value: Reg) -> RegSet {
        let class =
            self.registers.class(self.function.regs[value.index()]).intersection(part.usable);
        self.partners.of(value).map_or(class, |partner| {
            class.intersection(
                partner.leaves(self.registers.machine, self.chosen(part, partner.reg)),
            )
        })
    }

    fn chosen(&self, part: &Part, value: Reg) -> Option<PhysReg> {
        let candidate = &self.plan.candidates[value.index()];
        candidate.chosen.filter(|_| candidate.round == part.round)
    }

    /// What is there already in the steps of `segment`, and the registers that they destroy.
    #[inline]
    fn survey(&self, part: &mut Part, segment: &Segment) -> (Load, RegSet) {
        let room = &self.plan.rooms[segment.block as usize];
        let (mut most, mut clobbers) = (room.peak, room.clobbers);
        let (start, end) = (segment.start as usize, segment.end as usize);
        if self.mentions.span(segment.block) != (segment.start..segment.end) {
            part.effort = part.effort.saturating_sub(end - start);
            most = self.plan.steps[start..end].iter().fold(Load::default(), |most, it| Load {
                claimed: most.claimed.union(it.claimed),
                counts: [0, 1].map(|bank| most.counts[bank].max(it.counts[bank])),
            });
            if !clobbers.is_empty() {
                let steps = self.mentions.steps[start + 1..end].iter();
                clobbers = steps.fold(RegSet::EMPTY, |all, step| all.union(step.clobbers));
            }
        }
        let counts = [0, 1].map(|bank| most.counts[bank] + room.passing.counts[bank]);
        (Load { claimed: most.claimed.union(room.passing.claimed), counts }, clobbers)
    }

    /// Adds the loads that come of making way for the values that have chosen before.
    fn add_rivals(&self, class: RegSet, leavings: &mut [f32; 64]) {
        for obstacles in &self.plan.obstacles {
            let segment = &self.lives.segments[obstacles.segment];
            let loads = segment.demand + f32::from(segment.is_live_out);
            let cost = self.plan.rooms[segment.block as usize].weight * loads;
            obstacles
                .claimed
                .intersection(class)
                .iter()
                .for_each(|it| leavings[it.index()] += cost);
        }
    }

    /// What speaks against each register, beside loads and stores.
    fn biases(&self, part: &Part, value: Reg, class: RegSet, claimed: RegSet) -> [f32; 64] {
        const SLIGHT: f32 = 1.0 / 65536.0;
        let mut biases = [0.0; 64];
        let mut add = |regs: RegSet, cost: f32| {
            regs.intersection(class).iter().for_each(|it| biases[it.index()] += cost);
        };
        add(self.registers.for_temporaries, 2.0 * SLIGHT);
        add(self.registers.machine.scratch, SLIGHT);
        add(self.registers.preserved, 3.0 * SLIGHT);
        add(part.arrivals, 2.5 * SLIGHT);
        add(part.promised, part.entries * MOVE);
        add(self.partners.to_spare(self.registers.machine, value, claimed), SLIGHT);
        if let Some(partner) = self.partners.of(value) {
            let places = partner.places(self.registers.machine);
            let lonely = places.filter(|it| claimed.contains(it.1));
            lonely.for_each(|it| biases[it.0.index()] += self.plan.candidates[value.index()].loads);
        }
        if let Some(outside) = self.plan.candidates[value.index()].outside {
            biases[outside.index()] -= 2.0 * part.entries * MOVE;
        }
        // A value with very many mentions would be gone through again for each loop.
        for (block, liking) in self.lives.likings(value).take(64) {
            let liked = match liking {
                Liking::Fixed(it) => Some(it),
                Liking::Like(other) => self.chosen(part, other),
            };
            let saving = self.plan.rooms[block as usize].weight * MOVE;
            liked.inspect(|it| biases[it.index()] -= saving);
        }
        biases
    }

    /// Gives `chosen` to each segment of `value` in which no other value has it.
    fn settle(&mut self, value: Reg, chosen: Option<PhysReg>, bank: usize) {
        let Plan { rooms, steps, obstacles, candidates, opened, .. } = &mut *self.plan;
        candidates[value.index()].chosen = chosen;
        for obstacles in obstacles.iter() {
            let segment = &mut self.lives.segments[obstacles.segment];
            let room = &mut rooms[segment.block as usize];
            segment.planned = chosen.filter(|&it| !obstacles.claimed.contains(it));
            let Some(reg) = segment.planned else {
                room.is_troubled |=
                    chosen.is_some() || segment.demand > 0.0 || segment.write != NONE;
                continue;
            };
            let is_volatile = self.registers.volatile.contains(reg);
            room.is_troubled |= obstacles.is_crowded || is_volatile && segment.reloads > 0.0;
            if !is_volatile {
                *opened = opened.with(reg);
            }
            let claim = |load: &mut Load| {
                load.claimed = load.claimed.with(reg);
                load.counts[bank] += 1;
                load.counts[bank]
            };
            if self.mentions.span(segment.block) == (segment.start..segment.end) {
                claim(&mut room.passing);
                continue;
            }
            let most =
                steps[segment.start as usize..segment.end as usize].iter_mut().map(claim).max();
            room.peak.claimed = room.peak.claimed.with(reg);
            room.peak.counts[bank] = room.peak.counts[bank].max(most.unwrap_or(0));
        }
    }
}
