//! Finds a value a register, and says which value has to give one up.

use super::super::flow::NONE;
use super::super::mentions::Backing;
use super::super::wrap::Zone;
use super::Scanner;
use crate::ir::{PhysReg, Reg, RegSet};

/// The steps in which a temporary looks for registers that others will want.
const FORESIGHT: u32 = 48;
/// The distance of a value that will not be read from its register again, or not in this block.
const FAR: u32 = 1 << 24;
/// In a block that runs less often, a store and a load are cheaper than a push and a pop.
const WORTH_OPENING: f32 = 0.5;

/// A value that loses its register takes that of one whose next use is this many times as far.
const WORTH_A_MOVE: u32 = 6;

/// What is known of a value that needs a register.
pub(super) struct Request {
    pub(super) value: Reg,
    /// It keeps the register after the step `from`, and up to the step `to`.
    pub(super) from: u32,
    pub(super) to: u32,
    /// Registers that it cannot have.
    pub(super) forbidden: RegSet,
    /// Registers that no other value can be moved to.
    pub(super) guarded: RegSet,
    /// The registers that would save a move, best first.
    pub(super) favourites: [RegSet; 3],
}

#[inline]
pub(super) fn only(reg: Option<PhysReg>) -> RegSet {
    reg.map_or(RegSet::EMPTY, |reg| RegSet::EMPTY.with(reg))
}

/// The members of `set` that are `preferred`, or else all.
#[inline]
fn prefer(set: RegSet, preferred: RegSet) -> RegSet {
    let both = set.intersection(preferred);
    if both.is_empty() { set } else { both }
}

#[inline]
fn avoid(set: RegSet, avoided: RegSet) -> RegSet {
    prefer(set, RegSet::ALL.minus(avoided))
}

impl Scanner<'_> {
    /// The registers that cost no push and pop.
    #[inline]
    pub(super) fn usable(&self) -> RegSet {
        let volatile = self.cx.registers.volatile;
        if self.zone == Zone::Framed { volatile.union(self.opened) } else { volatile }
    }

    /// The registers of its class that suit `value`, given where its other half is.
    #[inline]
    pub(super) fn allowed(&self, value: Reg) -> RegSet {
        let Some(partner) = self.cx.partners.of(value) else { return self.class(value) };
        let beside = partner.leaves(self.cx.registers.machine, self.status(partner.reg).reg);
        beside.intersection(self.class(value))
    }

    /// Frees a register for the value, whatever that takes.
    #[inline]
    pub(super) fn choose(&mut self, request: &Request) -> PhysReg {
        let mut allowed = self.allowed(request.value).minus(request.forbidden);
        if allowed.is_empty() {
            allowed = self.part_from_partner(request);
        }
        if let Some(reg) = self.choose_free(request, allowed) {
            return reg;
        }
        let victim = self.victim(allowed);
        let is_cheap = |(_, distance)| distance >= 2 * FAR || self.frequency < WORTH_OPENING;
        let unopened = allowed.minus(self.occupied).iter().next();
        let reg = match (victim, unopened) {
            (Some(victim), Some(unopened)) if !is_cheap(victim) => return unopened,
            (Some((reg, _)), _) => reg,
            (None, unopened) => return unopened.expect("no instruction needs all registers"),
        };
        self.displace(reg, request.guarded.union(request.forbidden));
        reg
    }

    /// The register beside the other half is not to be had, so that half gives up its own.
    #[cold]
    fn part_from_partner(&mut self, request: &Request) -> RegSet {
        let class = self.class(request.value).minus(request.forbidden);
        let Some(partner) = self.cx.partners.of(request.value) else { return class };
        if self.status(partner.reg).reg.is_some_and(|reg| !request.forbidden.contains(reg)) {
            self.evict(partner.reg);
        }
        prefer(class, partner.leaves(self.cx.registers.machine, None))
    }

    /// One of the `allowed` registers that is free, or that the plan gives the value.
    #[inline]
    pub(super) fn choose_free(&mut self, request: &Request, allowed: RegSet) -> Option<PhysReg> {
        let planned = self.status(request.value).planned.filter(|&it| allowed.contains(it));
        if let Some(planned) = planned.filter(|_| self.follows_plan(request)) {
            if !self.occupied.contains(planned) {
                return Some(planned);
            }
            if self.status(self.owners[planned.index()]).planned != Some(planned) {
                self.displace(planned, request.guarded.union(request.forbidden));
                return Some(planned);
            }
        }
        let mut free = allowed.intersection(self.usable()).minus(self.occupied);
        if free.is_empty() {
            return None;
        }
        let mut hinted = RegSet::EMPTY;
        let ahead = request.from + 1..request.to.min(request.from + FORESIGHT);
        for step in ahead {
            let interest = self.it.interests[(step - self.span.start) as usize];
            if free.minus(interest.firm).is_empty() {
                break;
            }
            (free, hinted) = (free.minus(interest.firm), hinted.union(interest.hinted));
        }
        if request.to < self.span.end {
            let last = self.cx.mentions.step(request.to);
            let counter = request.favourites.into_iter().fold(only(last.counter), RegSet::minus);
            free = avoid(free, last.scratch.union(counter));
        }
        free = request.favourites.into_iter().fold(free, prefer);
        if let Some(partner) = self.cx.partners.of(request.value) {
            let places = partner.places(self.cx.registers.machine);
            let lonely = places.filter(|it| self.occupied.contains(it.1));
            free = avoid(free, lonely.fold(RegSet::EMPTY, |all, it| all.with(it.0)));
        }
        free = prefer(avoid(free, hinted), self.cx.registers.volatile);
        avoid(free, self.claimed).iter().next()
    }

    /// Whether the planned register matters: a later block looks there, or it outlasts a call.
    #[inline]
    fn follows_plan(&self, request: &Request) -> bool {
        let is_preserved = |it: PhysReg| !self.cx.registers.volatile.contains(it);
        if self.cx.mentions.has_call_between(request.from, request.to.max(request.from + 1)) {
            return self.status(request.value).planned.is_some_and(is_preserved);
        }
        request.to == self.span.end
    }

    /// The occupied register among `allowed` that will be missed the least, and how little.
    pub(super) fn victim(&self, allowed: RegSet) -> Option<(PhysReg, u32)> {
        let candidates = allowed.intersection(self.occupied).iter();
        candidates.map(|reg| (reg, self.distance(reg))).max_by_key(|it| it.1)
    }

    /// How far off the next use of the value in `reg` is. One that needs no store counts as further.
    fn distance(&self, reg: PhysReg) -> u32 {
        let value = self.owners[reg.index()];
        let status = self.status(value);
        let until = status.until.max(self.step + 1);
        let is_doomed = self.cx.registers.volatile.contains(reg)
            && status.planned.is_none_or(|it| self.cx.registers.volatile.contains(it))
            && self.cx.mentions.has_call_between(self.step, until)
            && status.until != self.step;
        let next_mention = match status.cursor {
            NONE => 256,
            cursor => self.cx.mentions.at(cursor).step.saturating_sub(until).min(256),
        };
        let distance = match status.planned {
            _ if is_doomed => return 4 * FAR,
            _ if until < self.span.end => (until - self.step).min(FAR / 8),
            Some(_) => (until - self.step).min(FAR / 8) + 8 + next_mention / 8,
            None => FAR + next_mention,
        };
        match self.backing(value) {
            Backing::Recipe(_) => 3 * distance,
            _ if status.is_clean => 2 * distance,
            _ => distance,
        }
    }

    /// Whether a value that is read again at `until` deserves a register more than another does.
    pub(super) fn deserves_register(&self, allowed: RegSet, until: u32) -> bool {
        !allowed.intersection(self.usable()).minus(self.occupied).is_empty()
            || self.victim(allowed).is_some_and(|(_, distance)| distance > 3 * (until - self.step))
    }

    /// Frees `reg`. Its value moves to a free register that is not `guarded`, if that is of any use.
    pub(super) fn displace(&mut self, reg: PhysReg, guarded: RegSet) {
        let value = self.owners[reg.index()];
        let status = *self.status(value);
        let free = self.allowed(value).minus(self.occupied).minus(guarded);
        let until = status.until.max(self.step + 1);
        let has_call_ahead = self.cx.mentions.has_call_between(self.step, until);
        let lasting = if has_call_ahead { free.minus(self.cx.registers.volatile) } else { free };
        let is_wanted = until < self.span.end || !status.is_clean || status.planned.is_some();
        let refuge = status.planned.filter(|&it| lasting.contains(it)).or_else(|| {
            let mut open = lasting.intersection(self.usable());
            if has_call_ahead || until == self.span.end && status.planned.is_none() {
                open = open.minus(self.claimed);
            }
            let is_remade = matches!(self.backing(value), Backing::Recipe(_));
            avoid(open, self.claimed).iter().next().filter(|_| is_wanted && !is_remade)
        });
        let needed_soon = until < self.span.end && !has_call_ahead && !status.is_clean;
        let refuge = refuge.or_else(|| {
            let others = self.allowed(value).minus(guarded).without(reg);
            let (other, distance) = self.victim(others).filter(|_| needed_soon)?;
            (distance > WORTH_A_MOVE * (until - self.step)).then(|| {
                self.evict(self.owners[other.index()]);
                other
            })
        });
        match refuge {
            Some(refuge) => self.bring(value, refuge),
            None => self.evict(value),
        }
    }
}
