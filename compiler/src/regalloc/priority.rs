//! The optimising policy: the most used values choose their registers first.
//!
//! A value keeps one home for its whole life, and may share it with any value that is never alive
//! at the same point. One that lives through calls takes the cheapest of a preserved register, a
//! volatile register that is saved around each call, and the spill area.

use std::ops::Range;

use super::frequency::{Frequencies, ONCE};
use super::lifetime::{Lifetimes, Wish};
use super::pairs::{Partner, Partners};
use super::{Allocation, Home, Machine, Save, bank_of};
use crate::ir::{Function, Graph, Inst, PhysReg, Reg, RegSet, Type, refill};

/// A value that is alive for more points than this leaves some registers to temporaries.
const SHORT_LIFE: u32 = 24;
const KEPT_FOR_TEMPORARIES: usize = 2;
/// The volatile registers that come with 64-byte vectors. Not every instruction on narrower ones reaches them.
pub(crate) const UPPER_VECTORS: [PhysReg; 16] = PhysReg::run(PhysReg::float(16));
/// The points that may be examined for each point of the function. Past that, as in generated code
/// with thousands of variables, the least used values are spilled unseen, so time stays linear.
const EFFORT: u64 = 400;

#[derive(Default)]
pub(super) struct Buffers {
    graph: Graph,
    frequencies: Frequencies,
    lifetimes: Lifetimes,
    partners: Partners,
    /// The machine registers that are taken at each point.
    busy: Vec<RegSet>,
    /// Which of the shared cells of the spill area are taken at each point.
    busy_spills: Vec<u64>,
    /// Each cell's offset and size.
    spill_cells: Vec<(u32, u32)>,
    /// Each call's position, and the frequency of all calls before it.
    calls: Vec<(u32, u64)>,
    /// The number of calls before each position.
    calls_before: Vec<u32>,
    /// Each value with its rank and the cost of spilling it.
    queue: Vec<(u64, Reg, u64)>,
    ranges: Vec<Range<u32>>,
    partner_ranges: Vec<Range<u32>>,
}

pub(super) fn allocate(
    machine: &Machine,
    function: &Function,
    reserved: RegSet,
    buffers: &mut Buffers,
    allocation: &mut Allocation,
) {
    buffers.graph.build(function);
    buffers.frequencies.estimate(function, &buffers.graph);
    buffers.lifetimes.collect(machine, function, &buffers.graph);
    let mut pass = Pass { machine, function, reserved, effort: 0, it: buffers, allocation };
    pass.find_clobbers();
    pass.fill_queue();
    pass.it.partners.collect(function, &pass.allocation.use_counts);
    pass.effort = EFFORT * pass.it.busy.len() as u64;
    while let Some((_, reg, weight)) = pass.it.queue.pop() {
        match pass.it.partners.of(reg) {
            _ if pass.allocation.is_used(reg) => {}
            Some(partner) if pass.effort > 0 => pass.place_pair(reg, partner, weight),
            _ => pass.place(reg, weight, pass.reserved),
        }
    }
    allocation.saves.sort_unstable_by_key(|save| (save.position, save.reg));
}

struct Pass<'a> {
    machine: &'a Machine,
    function: &'a Function,
    reserved: RegSet,
    /// What is left of the [`EFFORT`].
    effort: u64,
    it: &'a mut Buffers,
    allocation: &'a mut Allocation,
}

impl Pass<'_> {
    fn find_clobbers(&mut self) {
        let Buffers {
            graph, frequencies, busy, busy_spills, spill_cells, calls, calls_before, ..
        } = &mut *self.it;
        refill(busy, 2 * (self.function.insts.len() + 1), RegSet::EMPTY);
        busy_spills.clear();
        spill_cells.clear();
        calls.clear();
        refill(calls_before, 1, 0);
        let mut frequency_so_far = 0;
        for (block, positions) in (0..).zip(&graph.blocks) {
            for position in positions.start.max(1)..positions.end {
                calls_before.push(calls.len() as u32);
                let clobbers = match &self.function.insts[position as usize - 1] {
                    Inst::Call(_) => {
                        calls.push((position, frequency_so_far));
                        frequency_so_far += u64::from(frequencies.of(block));
                        continue;
                    }
                    Inst::Label(_) | Inst::Jump(_) | Inst::Load { .. } | Inst::Store { .. } => {
                        continue;
                    }
                    inst => (self.machine.constraints)(self.function, inst).clobbers,
                };
                busy[2 * position as usize] = clobbers;
                self.allocation.written = self.allocation.written.union(clobbers);
            }
        }
        calls_before.push(calls.len() as u32);
        calls.push((u32::MAX, frequency_so_far));
    }

    /// Orders the values that are read by what spilling them would cost.
    fn fill_queue(&mut self) {
        let Buffers { frequencies, lifetimes, queue, .. } = &mut *self.it;
        for reg in (0..self.function.regs.len() as u32).map(Reg) {
            let uses = lifetimes.use_count(reg);
            self.allocation.use_counts[reg.index()] = uses;
            if uses > 0 {
                let costs = lifetimes.mentions(reg).map(|it| u64::from(frequencies.of(it.block)));
                let weight: u64 = costs.sum();
                // Vector code has more values than registers, so each must earn the time that it holds one.
                let is_vector = self.function.regs[reg.index()].is_vector();
                let rank = if is_vector {
                    weight * u64::from(SHORT_LIFE) / u64::from(lifetimes.extent(reg) + 1)
                } else {
                    weight
                };
                queue.push((rank, reg, weight));
            }
        }
        queue.sort_unstable();
    }

    /// The indices of the calls during which `range` is alive.
    fn calls_within(&self, range: &Range<u32>) -> Range<usize> {
        let before = |point: u32| self.it.calls_before[point.div_ceil(2) as usize] as usize;
        before(range.start)..before(range.end)
    }

    /// Gives `reg` a home, which is none of the `excluded` registers.
    fn place(&mut self, reg: Reg, weight: u64, excluded: RegSet) {
        self.allocation.homes[reg.index()] = if self.effort == 0 {
            Home::Spill(self.allocation.grow_spill_area(self.function.regs[reg.index()].size()))
        } else {
            let length = self.find_ranges(reg);
            self.choose_home(reg, weight, length, excluded)
        };
    }

    /// The more used half chooses among the registers beside which its partner fits.
    fn place_pair(&mut self, reg: Reg, partner: Partner, weight: u64) {
        self.find_ranges(partner.reg);
        let open = partner.leaves(self.machine, self.taken_in_ranges().union(self.reserved));
        std::mem::swap(&mut self.it.ranges, &mut self.it.partner_ranges);
        self.place(reg, weight, RegSet::ALL.minus(open).union(self.reserved));
        let chosen = self.allocation.register_of(reg.into());
        let beside = partner.places(self.machine).find(|&(own, _)| Some(own) == chosen);
        std::mem::swap(&mut self.it.ranges, &mut self.it.partner_ranges);
        self.allocation.homes[partner.reg.index()] = match beside {
            Some((_, it)) => {
                let meets_call = self.it.ranges.iter().any(|it| !self.calls_within(it).is_empty());
                self.take(it, Type::I32, meets_call && self.machine.volatile[0].contains(&it))
            }
            None => Home::Spill(self.spill(Type::I32)),
        };
    }

    /// Makes `ranges` those of `reg`, and returns their length.
    fn find_ranges(&mut self, reg: Reg) -> u32 {
        let Buffers { lifetimes, graph, ranges, .. } = &mut *self.it;
        lifetimes.find_ranges(graph, reg, ranges);
        let length = ranges.iter().map(|range| range.end - range.start).sum();
        self.effort = self.effort.saturating_sub(u64::from(length));
        length
    }

    fn taken_in_ranges(&self) -> RegSet {
        self.it.ranges.iter().fold(RegSet::EMPTY, |all, range| {
            let points = &self.it.busy[range.start as usize..range.end as usize];
            points.iter().fold(all, |all, &more| all.union(more))
        })
    }

    fn choose_home(&mut self, reg: Reg, weight: u64, length: u32, excluded: RegSet) -> Home {
        let ty = self.function.regs[reg.index()];
        let Some(bank) = bank_of(ty) else { return Home::Spill(self.spill(ty)) };
        let (taken, mut call_frequency) = (self.taken_in_ranges().union(excluded), 0);
        for range in &self.it.ranges {
            let calls = self.calls_within(range);
            call_frequency += self.it.calls[calls.end].1 - self.it.calls[calls.start].1;
        }
        let savings = self.savings(reg);
        let saving = |it: PhysReg| {
            savings.iter().filter(|wish| wish.0 == it).map(|wish| wish.1).sum::<i64>()
        };

        // Of equally cheap registers the first wins: short lives fill up from one end, long ones from the other.
        let volatile = self.machine.volatile[bank];
        let is_short = length <= SHORT_LIFE;
        let mut best = (weight as i64, None);
        let mut consider = |it: PhysReg, cost: i64| {
            if !taken.contains(it) && cost - saving(it) < best.0 {
                best = (cost - saving(it), Some(it));
            }
        };
        let around_calls = 2 * call_frequency as i64;
        if ty == Type::V512 {
            UPPER_VECTORS.iter().for_each(|&it| consider(it, around_calls));
        }
        if is_short {
            volatile.iter().for_each(|&it| consider(it, around_calls));
        } else {
            let (kept, others) = volatile.split_at(KEPT_FOR_TEMPORARIES);
            others.iter().rev().for_each(|&it| consider(it, around_calls));
            if self.it.queue.is_empty() || weight < u64::from(2 * ONCE) || length <= 4 * SHORT_LIFE
            {
                kept.iter().for_each(|&it| consider(it, around_calls + i64::from(ONCE / 2)));
            }
        }
        for &it in self.machine.preserved[bank].iter().filter(|_| !ty.is_vector()) {
            // Later values may use the register too, so the first pays only part of its push and pop.
            consider(it, if self.allocation.written.contains(it) { 1 } else { ONCE.into() });
        }
        match best.1 {
            Some(chosen) => self.take(
                chosen,
                ty,
                call_frequency > 0 && !self.machine.preserved[bank].contains(&chosen),
            ),
            None => Home::Spill(self.spill(ty)),
        }
    }

    /// How many moves each machine register would save.
    fn savings(&self, reg: Reg) -> smallvec::SmallVec<[(PhysReg, i64); 8]> {
        let mut savings = smallvec::SmallVec::<[(PhysReg, i64); 8]>::new();
        for mention in self.it.lifetimes.mentions(reg) {
            let wished = match mention.wish {
                Wish::Fixed(it) => Some(it),
                Wish::Like(other) => self.allocation.register_of(other.into()),
                Wish::None => None,
            };
            let Some(wished) = wished else { continue };
            // A move costs about half of a memory access.
            let saved = i64::from(self.it.frequencies.of(mention.block) / 2);
            match savings.iter_mut().find(|known| known.0 == wished) {
                Some(known) => known.1 += saved,
                None => savings.push((wished, saved)),
            }
        }
        savings
    }

    fn take(&mut self, reg: PhysReg, ty: Type, needs_saving: bool) -> Home {
        self.allocation.written = self.allocation.written.with(reg);
        for range in &self.it.ranges {
            let points = &mut self.it.busy[range.start as usize..range.end as usize];
            points.iter_mut().for_each(|taken| *taken = taken.with(reg));
        }
        if needs_saving {
            let spill = self.spill(ty);
            for range in &self.it.ranges {
                let calls = &self.it.calls[self.calls_within(range)];
                let save =
                    |&(position, _): &(u32, u64)| Save { position: position - 1, ty, reg, spill };
                self.allocation.saves.extend(calls.iter().map(save));
            }
        }
        Home::Reg(reg)
    }

    /// Room in the spill area for the life in `ranges`.
    fn spill(&mut self, ty: Type) -> u32 {
        const WORD: u32 = 8;
        let Buffers { busy, busy_spills, spill_cells, ranges, .. } = &mut *self.it;
        busy_spills.resize(busy.len(), 0);
        let span = |range: &Range<u32>| range.start as usize..range.end as usize;
        let taken = ranges
            .iter()
            .flat_map(|range| &busy_spills[span(range)])
            .fold(0, |all, more| all | more);
        let size = ty.size().max(WORD);
        let fits = |&cell: &usize| taken >> cell & 1 == 0 && spill_cells[cell].1 == size;
        let cell = (0..spill_cells.len()).find(fits).unwrap_or(spill_cells.len());
        if cell == u64::BITS as usize {
            return self.allocation.grow_spill_area(size);
        }
        if cell == spill_cells.len() {
            spill_cells.push((self.allocation.grow_spill_area(size), size));
        }
        for range in ranges {
            busy_spills[span(range)].iter_mut().for_each(|taken| *taken |= 1 << cell);
        }
        spill_cells[cell].0
    }
}
