//! Settles where the values are when a block starts, and gets them there on each edge.
//!
//! A block with one predecessor goes on as that one ended. Any other has a value in its planned
//! register if that is worth the loads on the edges where it is in none.

use std::ops::Range;

use smallvec::SmallVec;

use super::super::flow::{Loop, NONE};
use super::super::lives::Segment;
use super::super::mentions::{Backing, Role};
use super::super::wrap::Zone;
use super::{Action, Held, Scanner};
use crate::ir::{Inst, PhysReg, Reg, RegSet};

/// How a value arrives on the edges whose sources have been scanned.
#[derive(Clone, Copy, Default)]
pub(super) struct Tally {
    /// The weight of those on which it is in a register.
    in_register: f32,
    /// Its register on the heaviest of them, and the weight of that one.
    favourite: Option<PhysReg>,
    heaviest: f32,
    /// The number of those edges, and whether it is in several registers.
    count: u32,
    differs: bool,
    is_dirty: bool,
}

impl Scanner<'_> {
    pub(super) fn enter(&mut self, block: u32) {
        let flow = self.cx.flow;
        self.admit(block);
        if let &[edge] = flow.incoming(block)
            && let edge = &flow.edges[edge as usize]
            && !flow.leads_back(edge)
        {
            self.it.boundaries[block as usize].inherits = true;
            for index in self.it.boundaries[edge.from as usize].exit.clone() {
                let Held { value, reg, is_clean } = self.it.held[index as usize];
                if self.status(value).visit == self.visit {
                    self.take(value, reg, is_clean);
                }
            }
            if self.cx.wrap.builds_frame(edge) {
                self.move_to_preserved();
            }
            return;
        }
        if !flow.incoming(block).is_empty() {
            self.merge(block);
        }
        self.it.boundaries[block as usize].entry = self.record();
    }

    /// Marks the values that come into `block`.
    fn admit(&mut self, block: u32) {
        self.visit += 1;
        for segment in self.cx.lives.entering(block) {
            let status = &mut self.it.statuses[segment.value.index()];
            let next = self.cx.mentions.all.get(status.cursor as usize);
            status.until = next.map_or(NONE, |it| it.step).min(self.span.end);
            (status.visit, status.planned) = (self.visit, segment.planned);
        }
    }

    pub(super) fn record(&mut self) -> Range<u32> {
        let start = self.it.held.len() as u32;
        for reg in self.occupied.iter() {
            let value = self.owners[reg.index()];
            let is_clean = self.status(value).is_clean;
            self.it.held.push(Held { value, reg, is_clean });
        }
        start..self.it.held.len() as u32
    }

    /// Does what the code before the prologue could not.
    fn move_to_preserved(&mut self) {
        for reg in self.occupied.iter() {
            let value = self.owners[reg.index()];
            let open = self.allowed(value).minus(self.occupied).minus(self.cx.registers.volatile);
            if let Some(planned) = self.status(value).planned.filter(|&it| open.contains(it)) {
                self.bring(value, planned);
            }
        }
    }

    fn merge(&mut self, block: u32) {
        let (flow, lives) = (self.cx.flow, self.cx.lives);
        let (total, count) = self.count_arrivals(block);
        let within = flow.loop_headed_by(block);
        let is_open = flow.edges_to(block).any(|edge| flow.leads_back(edge));
        for segment in lives.entering(block) {
            let (value, tally) = (segment.value, self.it.tallies[segment.value.index()]);
            let Some(mut reg) = segment.planned else { continue };
            let is_there = tally.count == count && !tally.differs && !is_open;
            if let Some(there) =
                tally.favourite.filter(|&it| is_there && !self.claimed.contains(it))
            {
                reg = there;
            }
            let is_worthwhile = match within {
                _ if self.zone != Zone::Framed => tally.count > 0 || segment.demand > 0.0,
                _ if self.is_destroyed_unread(segment, reg) => !is_open && tally.count == count,
                Some(it) => tally.count == count || self.is_mentioned_in(value, it),
                None if segment.demand > 0.0 => tally.count > 0,
                None => tally.count > 0 && tally.in_register * 2.0 >= total,
            };
            if is_worthwhile && self.allowed(value).minus(self.occupied).contains(reg) {
                let is_clean = match within {
                    _ if self.backing(value) != Backing::Cell => true,
                    Some(it) => self.stays_clean(value, reg, it, tally),
                    None => !tally.is_dirty && !is_open,
                };
                self.take(value, reg, is_clean);
            }
        }
        for segment in lives.entering(block).filter(|it| it.planned.is_none() && !is_open) {
            let (value, tally) = (segment.value, self.it.tallies[segment.value.index()]);
            let is_worthwhile = match tally.is_dirty || segment.demand > 0.0 {
                true => tally.in_register >= total * 0.75,
                false => tally.count == count && !tally.differs,
            };
            let open = self.allowed(value).intersection(self.usable()).minus(self.occupied);
            if let Some(reg) = tally.favourite.filter(|&it| is_worthwhile && open.contains(it)) {
                self.take(value, reg, !tally.is_dirty);
            }
        }
    }

    /// Fills in the tallies. Returns the weight of the edges that they count, and their number.
    fn count_arrivals(&mut self, block: u32) -> (f32, u32) {
        let flow = self.cx.flow;
        for segment in self.cx.lives.entering(block) {
            self.it.tallies[segment.value.index()] = Tally::default();
        }
        let (mut total, mut count) = (0.0, 0);
        for edge in flow.edges_to(block).filter(|edge| !flow.leads_back(edge)) {
            // Code on such an edge takes a jump more.
            let is_awkward = !edge.falls && flow.outgoing(edge.from).len() > 1;
            let weight = edge.frequency * if is_awkward { 2.0 } else { 1.0 };
            (total, count) = (total + weight, count + 1);
            for index in self.it.boundaries[edge.from as usize].exit.clone() {
                let Held { value, reg, is_clean } = self.it.held[index as usize];
                let tally = &mut self.it.tallies[value.index()];
                tally.in_register += weight;
                tally.count = tally.count.wrapping_add(1);
                tally.is_dirty |= !is_clean;
                tally.differs |= tally.favourite.is_some_and(|it| it != reg);
                if weight >= tally.heaviest {
                    (tally.favourite, tally.heaviest) = (Some(reg), weight);
                }
            }
        }
        (total, count)
    }

    /// Whether a call destroys `reg` before the block reads the value.
    fn is_destroyed_unread(&self, segment: &Segment, reg: PhysReg) -> bool {
        self.cx.registers.volatile.contains(reg)
            && self.cx.mentions.has_call_between(segment.start, self.status(segment.value).until)
    }

    fn end_of(&self, it: &Loop) -> u32 {
        self.cx.mentions.span(self.cx.flow.order[it.ranks.end as usize - 1]).end
    }

    fn is_mentioned_in(&self, value: Reg, it: &Loop) -> bool {
        let next = self.cx.mentions.all.get(self.status(value).cursor as usize);
        next.is_some_and(|next| next.step < self.end_of(it))
    }

    /// Whether a loop that does not change `value` had better have it stored before it starts.
    fn stays_clean(&self, value: Reg, reg: PhysReg, it: &Loop, tally: Tally) -> bool {
        const LOOKED_AT: usize = 32;
        let (mentions, end) = (&*self.cx.mentions, self.end_of(it));
        if mentions.values[value.index()].last_write >= self.span.start {
            let at = |index: u32| mentions.all.get(index as usize);
            let ahead = std::iter::successors(at(self.status(value).cursor), |it| at(it.next));
            let stop =
                ahead.take(LOOKED_AT).find(|it| it.step >= end || it.role.contains(Role::WRITES));
            if stop.is_none_or(|it| it.step < end) {
                return false;
            }
        }
        !tally.is_dirty
            || self.cx.registers.volatile.contains(reg)
                && self.cx.plan.calls_in(it.header, self.cx.flow) > it.entries
    }

    /// Before a branch that mostly closes a loop, does what would else need a detour on every turn.
    pub(super) fn prepare_to_loop(&mut self, block: u32) {
        let flow = self.cx.flow;
        let is_hot = |frequency: f32| frequency > self.frequency / 2.0;
        let mut edges = flow.edges_from(block).iter();
        let back = edges.find(|it| !it.falls && flow.leads_back(it) && is_hot(it.frequency));
        let is_branch =
            matches!(self.cx.function.insts[self.position as usize], Inst::Branch { .. });
        let Some(back) = back.filter(|_| is_branch) else { return };
        let entry = self.it.boundaries[back.to as usize].entry.clone();
        let wanted: SmallVec<[Held; 16]> =
            self.it.held[entry.start as usize..entry.end as usize].into();
        let targets = wanted.iter().fold(RegSet::EMPTY, |all, it| all.with(it.reg));
        for segment in self.cx.lives.entering(back.to) {
            if self.status(segment.value).reg.is_some()
                && wanted.iter().all(|it| it.value != segment.value || it.is_clean)
            {
                self.save(segment.value);
            }
        }
        let is_misplaced = |it: &Self, held: &Held| {
            it.status(held.value).reg != Some(held.reg) && it.allowed(held.value).contains(held.reg)
        };
        while let Some(first) = wanted.iter().find(|it| is_misplaced(self, it)) {
            let ready =
                wanted.iter().find(|it| is_misplaced(self, it) && !self.occupied.contains(it.reg));
            if let Some(ready) = ready {
                self.bring(ready.value, ready.reg);
                continue;
            }
            let owner = self.owners[first.reg.index()];
            let spare =
                self.allowed(owner).intersection(self.usable()).minus(self.occupied.union(targets));
            match spare.iter().next() {
                Some(spare) => self.bring(owner, spare),
                None => self.evict(owner),
            }
        }
    }

    /// Notes the code for each edge to `block`.
    pub(super) fn join_edges(&mut self, block: u32) {
        let flow = self.cx.flow;
        let entry = self.it.boundaries[block as usize].entry.clone();
        if self.it.boundaries[block as usize].inherits || flow.incoming(block).is_empty() {
            return;
        }
        self.admit(block);
        self.zone = Zone::Framed;
        for index in entry {
            let Held { value, reg, is_clean } = self.it.held[index as usize];
            self.take(value, reg, is_clean);
        }
        for &index in flow.incoming(block) {
            let edge = &flow.edges[index as usize];
            let first_edit = self.it.edits.len() as u32;
            self.frequency = edge.frequency;
            self.zone = if self.cx.wrap.builds_frame(edge) {
                Zone::Framed
            } else {
                self.cx.wrap.zone(edge.from)
            };
            self.join(self.it.boundaries[edge.from as usize].exit.clone());
            self.it.edge_edits[index as usize] = first_edit..self.it.edits.len() as u32;
        }
        self.vacate();
    }

    /// Takes the values from where `exit` has them to where they are now.
    fn join(&mut self, exit: Range<u32>) {
        let mut moves = SmallVec::<[(Held, PhysReg); 8]>::new();
        let mut filled = RegSet::EMPTY;
        for index in exit {
            let mut held = self.it.held[index as usize];
            let status = *self.status(held.value);
            if status.visit != self.visit {
                continue;
            }
            if !held.is_clean && (status.reg.is_none() || status.is_clean) {
                self.note_store(held.value, held.reg);
                held.is_clean = true;
            }
            if let Some(to) = status.reg {
                filled = filled.with(to);
                moves.extend((to != held.reg).then_some((held, to)));
            }
        }
        while let Some(&(first, to)) = moves.first() {
            let sources = moves.iter().fold(RegSet::EMPTY, |all, it| all.with(it.0.reg));
            if let Some(ready) = moves.iter().position(|it| !sources.contains(it.1)) {
                let (held, to) = moves.swap_remove(ready);
                self.edit(held.value, Action::Move { from: held.reg, to });
                continue;
            }
            // Only cycles are left. One opens through a spare register, or else through memory.
            let spare = self.class(first.value).intersection(self.usable()).minus(filled);
            if let Some(spare) = spare.iter().next() {
                self.edit(first.value, Action::Move { from: first.reg, to: spare });
                moves[0].0.reg = spare;
                continue;
            }
            if !first.is_clean {
                self.note_store(first.value, first.reg);
            }
            filled = filled.without(to);
            moves.swap_remove(0);
        }
        for reg in self.occupied.minus(filled).iter() {
            self.note_load(self.owners[reg.index()], reg);
        }
    }
}
