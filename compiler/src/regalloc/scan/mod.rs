//! Goes through the blocks, and has each value in a register where an instruction needs it there.
//!
//! A live value is in at most one register. If it is in none, or is *clean*, its backing has it too.
//! The scan follows the plan where it can, renames each instruction's values for the places that they
//! are in, and notes the loads, stores and moves as [`Edit`]s.
//!
//! A store is noted twice: where the value is written, and wherever it leaves its register dirty.
//! In the end each value keeps the kind that runs less often.

mod boundary;
mod choice;
mod instruction;

use std::ops::Range;

use super::flow::Flow;
use super::lives::Lives;
use super::mentions::{Backing, DEAD, Mentions, Role};
use super::names::Names;
use super::pairs::Partners;
use super::plan::Plan;
use super::wrap::{Wrap, Zone};
use super::{Allocation, Registers};
use crate::ir::{Function, PhysReg, Reg, RegSet, refill};

/// A copy of a value that is made before the instruction at `position`, or on an edge.
#[derive(Clone, Copy)]
pub(super) struct Edit {
    pub(super) position: u32,
    pub(super) value: Reg,
    pub(super) action: Action,
}

#[derive(Clone, Copy)]
pub(super) enum Action {
    Move { from: PhysReg, to: PhysReg },
    Load(PhysReg),
    Store(PhysReg, Occasion),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Occasion {
    Written,
    Leaving,
    /// The store is made whichever kind the value keeps.
    Always,
}

#[derive(Clone, Copy, Default)]
struct Status {
    reg: Option<PhysReg>,
    planned: Option<PhysReg>,
    is_clean: bool,
    /// The next step of this block that reads it, or else the block's end.
    until: u32,
    /// Its first mention that the scan has not passed.
    cursor: u32,
    /// The last visit to a block that it comes into.
    visit: u32,
    /// How often the stores of each [`Occasion`] would run.
    stores: [f32; 2],
}

/// A value in a register, at the start or the end of a block.
#[derive(Clone, Copy)]
struct Held {
    value: Reg,
    reg: PhysReg,
    is_clean: bool,
}

#[derive(Clone, Default)]
struct Boundaries {
    /// Runs of [`Scan::held`].
    entry: Range<u32>,
    exit: Range<u32>,
    /// It has its only predecessor's values, in the same places.
    inherits: bool,
}

/// The registers that later results have an eye on.
#[derive(Clone, Copy, Default)]
struct Interest {
    /// Planned, or destroyed.
    firm: RegSet,
    hinted: RegSet,
}

#[derive(Default)]
pub(super) struct Scan {
    edits: Vec<Edit>,
    /// Runs of `edits`.
    block_edits: Vec<Range<u32>>,
    edge_edits: Vec<Range<u32>>,
    statuses: Vec<Status>,
    held: Vec<Held>,
    boundaries: Vec<Boundaries>,
    /// For each step of the block at hand.
    interests: Vec<Interest>,
    tallies: Vec<boundary::Tally>,
}

impl Scan {
    pub(super) fn edits_in(&self, block: u32) -> impl Iterator<Item = &Edit> {
        self.kept(&self.block_edits[block as usize])
    }

    pub(super) fn edits_on(&self, edge: usize) -> impl Iterator<Item = &Edit> {
        self.kept(&self.edge_edits[edge])
    }

    #[inline]
    fn kept(&self, run: &Range<u32>) -> impl Iterator<Item = &Edit> {
        self.edits[run.start as usize..run.end as usize].iter().filter(|edit| match edit.action {
            Action::Store(_, occasion) if occasion != Occasion::Always => {
                let [written, leaving] = self.statuses[edit.value.index()].stores;
                (occasion == Occasion::Written) == (written < leaving)
            }
            _ => true,
        })
    }
}

/// What the scan reads and writes.
pub(super) struct Context<'a> {
    pub(super) registers: &'a Registers,
    pub(super) function: &'a mut Function,
    pub(super) flow: &'a Flow,
    pub(super) mentions: &'a mut Mentions,
    pub(super) lives: &'a Lives,
    pub(super) partners: &'a Partners,
    pub(super) plan: &'a Plan,
    pub(super) wrap: &'a mut Wrap,
    pub(super) names: &'a mut Names,
    pub(super) allocation: &'a mut Allocation,
}

struct Scanner<'a> {
    cx: Context<'a>,
    it: &'a mut Scan,
    owners: [Reg; 64],
    occupied: RegSet,
    /// The preserved registers that cost nothing more to use.
    opened: RegSet,
    /// The registers that the plan uses in this block.
    claimed: RegSet,
    visit: u32,
    /// The steps of the block at hand.
    span: Range<u32>,
    frequency: f32,
    zone: Zone,
    step: u32,
    position: u32,
}

pub(super) fn run(cx: Context, it: &mut Scan) {
    let flow = cx.flow;
    it.edits.clear();
    it.held.clear();
    refill(&mut it.block_edits, flow.blocks.len(), 0..0);
    refill(&mut it.edge_edits, flow.edges.len(), 0..0);
    refill(&mut it.boundaries, flow.blocks.len(), Boundaries::default());
    it.tallies.resize(cx.mentions.values.len(), Default::default());
    it.statuses.clear();
    let unseen = |cursor| Status { cursor, ..Status::default() };
    it.statuses.extend(cx.mentions.values.iter().map(|value| unseen(value.first)));
    let mut scanner = Scanner {
        opened: cx.plan.opened,
        cx,
        it,
        owners: [Reg(0); 64],
        occupied: RegSet::EMPTY,
        claimed: RegSet::EMPTY,
        visit: 0,
        span: 0..0,
        frequency: 0.0,
        zone: Zone::Framed,
        step: 0,
        position: 0,
    };
    flow.order.iter().for_each(|&block| scanner.block(block));
    flow.order.iter().for_each(|&block| scanner.join_edges(block));
}

impl Scanner<'_> {
    fn block(&mut self, index: u32) {
        let block = self.cx.flow.block(index);
        let first_edit = self.it.edits.len() as u32;
        self.span = self.cx.mentions.span(index);
        (self.step, self.position) = (self.span.start, block.body);
        (self.frequency, self.zone) = (block.frequency, self.cx.wrap.zone(index));
        self.claimed = self.cx.plan.claimed_in(index);
        self.look_ahead(index);
        self.enter(index);
        if index == 0 {
            self.parameters();
        }
        for position in block.body..block.end {
            (self.step, self.position) = (self.step + 1, position);
            if position + 1 == block.end {
                self.prepare_to_loop(index);
            }
            self.instruction();
        }
        self.it.boundaries[index as usize].exit = self.record();
        self.vacate();
        self.it.block_edits[index as usize] = first_edit..self.it.edits.len() as u32;
    }

    /// Passes the wishes for registers back to the mentions before them.
    fn look_ahead(&mut self, block: u32) {
        let Range { start, end } = self.span;
        let Mentions { all, steps, .. } = &mut *self.cx.mentions;
        for segment in self.cx.lives.in_block(block) {
            if let Some(write) = all.get_mut(segment.write as usize)
                && segment.planned.is_some()
                && (segment.is_live_out || segment.reloads > 0.0)
            {
                (write.hint, write.role) = (segment.planned, write.role | Role::PLANNED);
            }
        }
        refill(&mut self.it.interests, self.span.len(), Interest::default());
        let mut after = steps[end as usize].first_read as usize;
        for (step, interest) in
            steps[start as usize..end as usize].iter().zip(&mut self.it.interests).rev()
        {
            interest.firm = step.clobbers;
            let mut result = None;
            for index in (step.first_read as usize..after).rev() {
                let mut it = all[index];
                let later;
                (it.last, later) = match it.until {
                    DEAD if it.role.contains(Role::OVERWRITTEN) => (it.step, result),
                    DEAD => (it.step, None),
                    until if until == end => (end, None),
                    _ => {
                        let next = &all[it.next as usize];
                        (next.last, next.wish.or(next.hint))
                    }
                };
                it.hint = it.hint.or(later);
                if let Some(hint) = it.hint.filter(|_| it.role.contains(Role::WRITES)) {
                    result = Some(hint);
                    let is_planned = it.role.contains(Role::PLANNED);
                    let set = if is_planned { &mut interest.firm } else { &mut interest.hinted };
                    *set = set.with(hint);
                }
                all[index] = it;
            }
            after = step.first_read as usize;
        }
    }

    #[inline]
    fn status(&self, value: Reg) -> &Status {
        &self.it.statuses[value.index()]
    }

    #[inline]
    fn status_mut(&mut self, value: Reg) -> &mut Status {
        &mut self.it.statuses[value.index()]
    }

    #[inline]
    fn backing(&self, value: Reg) -> Backing {
        self.cx.mentions.values[value.index()].backing
    }

    #[inline]
    fn class(&self, value: Reg) -> RegSet {
        self.cx.registers.class(self.cx.function.regs[value.index()])
    }

    #[inline]
    fn take(&mut self, value: Reg, reg: PhysReg, is_clean: bool) {
        self.occupied = self.occupied.with(reg);
        self.owners[reg.index()] = value;
        let status = self.status_mut(value);
        (status.reg, status.is_clean) = (Some(reg), is_clean);
        if !self.cx.registers.volatile.contains(reg) {
            self.opened = self.opened.with(reg);
            self.need_frame();
        }
    }

    #[inline]
    fn release(&mut self, value: Reg) {
        if let Some(reg) = self.status_mut(value).reg.take() {
            self.occupied = self.occupied.without(reg);
        }
    }

    fn vacate(&mut self) {
        self.occupied.iter().for_each(|reg| self.release(self.owners[reg.index()]));
    }

    #[inline]
    fn need_frame(&mut self) {
        if self.zone != Zone::Framed {
            self.cx.wrap.is_refuted = true;
        }
    }

    #[inline]
    fn edit(&mut self, value: Reg, action: Action) {
        self.it.edits.push(Edit { position: self.position, value, action });
    }

    fn note_store(&mut self, value: Reg, reg: PhysReg) {
        self.it.statuses[value.index()].stores[Occasion::Leaving as usize] += self.frequency;
        self.edit(value, Action::Store(reg, Occasion::Leaving));
        self.need_frame();
    }

    fn note_load(&mut self, value: Reg, reg: PhysReg) {
        self.edit(value, Action::Load(reg));
        if !matches!(self.backing(value), Backing::Recipe(_)) {
            self.need_frame();
        }
    }

    /// Makes `value` clean.
    fn save(&mut self, value: Reg) {
        if let Status { reg: Some(reg), is_clean: false, .. } = *self.status(value) {
            self.note_store(value, reg);
            self.status_mut(value).is_clean = true;
        }
    }

    fn evict(&mut self, value: Reg) {
        self.save(value);
        self.release(value);
    }

    /// Gets `value` into the free register `to`, from wherever it is.
    fn bring(&mut self, value: Reg, to: PhysReg) {
        let Status { reg, is_clean, .. } = *self.status(value);
        match reg {
            Some(from) => self.edit(value, Action::Move { from, to }),
            None => self.note_load(value, to),
        }
        self.release(value);
        self.take(value, to, is_clean || reg.is_none());
    }
}
