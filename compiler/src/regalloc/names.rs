//! Gives a value a virtual register for each place that it visits, and shares out the spill area.
//!
//! So each virtual register still has one home, which is all that a selector knows.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::flow::NONE;
use super::lives::Lives;
use super::mentions::{Backing, Extent, Mentions};
use super::{Allocation, Home};
use crate::ir::{Function, PhysReg, Reg, Traits, refill};

#[derive(Default)]
pub(super) struct Names {
    /// For each name, the same value's next name in a register.
    aliases: Vec<Reg>,
    in_memory: Vec<Reg>,
    /// The values that have a cell.
    spilled: Vec<Reg>,
}

impl Names {
    pub(super) fn reset(&mut self, mentions: &Mentions, allocation: &mut Allocation) {
        refill(&mut self.aliases, mentions.values.len(), Reg(NONE));
        refill(&mut self.in_memory, mentions.values.len(), Reg(NONE));
        self.spilled.clear();
        for (count, value) in allocation.use_counts.iter_mut().zip(&mentions.values) {
            // A constant that is made again may stay in its register for the next turn of a loop.
            let is_remade =
                matches!(value.backing, Backing::Recipe(_)) && value.extent != Extent::Local;
            *count = value.reads + u32::from(is_remade);
        }
    }

    #[inline]
    pub(super) fn in_register(
        &mut self,
        function: &mut Function,
        allocation: &mut Allocation,
        value: Reg,
        reg: PhysReg,
    ) -> Reg {
        let home = Home::Reg(reg);
        allocation.written = allocation.written.with(reg);
        if allocation.home(value) == Home::Nowhere || allocation.home(value) == home {
            allocation.homes[value.index()] = home;
            return value;
        }
        let mut name = self.aliases[value.index()];
        while name.0 != NONE && allocation.home(name) != home {
            name = self.aliases[name.index()];
        }
        if name.0 == NONE {
            name = new_piece(function, allocation, value, home);
            self.aliases.resize(name.index() + 1, Reg(NONE));
            self.aliases[name.index()] = std::mem::replace(&mut self.aliases[value.index()], name);
        }
        name
    }

    pub(super) fn in_memory(
        &mut self,
        function: &mut Function,
        allocation: &mut Allocation,
        value: Reg,
        backing: Backing,
    ) -> Reg {
        let name = &mut self.in_memory[value.index()];
        if name.0 == NONE {
            let home = match backing {
                Backing::Incoming(slot) => Home::Slot(slot, 0),
                _ => Home::Spill(0),
            };
            self.spilled.extend(matches!(home, Home::Spill(_)).then_some(value));
            *name = new_piece(function, allocation, value, home);
        }
        *name
    }

    /// A name for a result that is thrown away.
    pub(super) fn nowhere(
        &self,
        function: &mut Function,
        allocation: &mut Allocation,
        value: Reg,
    ) -> Reg {
        new_piece(function, allocation, value, Home::Nowhere)
    }

    /// The cell of `value`, if it has one.
    pub(super) fn cell_of(&self, allocation: &Allocation, value: Reg) -> Option<Home> {
        allocation.homes.get(self.in_memory[value.index()].index()).copied()
    }

    /// Values whose lives lie apart get the same cell.
    pub(super) fn assign_cells(
        &mut self,
        function: &Function,
        mentions: &Mentions,
        lives: &Lives,
        allocation: &mut Allocation,
    ) {
        let bounds = |value: Reg| match &mentions.values[value.index()] {
            // After a second return, a value must still be there although it has died meanwhile.
            _ if function.traits.contains(Traits::CALLS_RETURNS_TWICE) => (0, NONE),
            it if it.extent == Extent::Local => {
                (mentions.at(it.first).step, mentions.at(it.last).step)
            }
            _ => lives.bounds[value.index()],
        };
        let size = |value: Reg| function.regs[value.index()].size();
        self.spilled.sort_unstable_by_key(|&value| (Reverse(size(value)), bounds(value), value));
        let mut cells = BinaryHeap::new();
        for values in self.spilled.chunk_by(|&a, &b| size(a) == size(b)) {
            cells.clear();
            for &value in values {
                let (start, end) = bounds(value);
                let is_free =
                    cells.peek().is_some_and(|&Reverse((busy_until, _))| busy_until < start);
                let offset = match is_free.then(|| cells.pop()).flatten() {
                    Some(Reverse((_, offset))) => offset,
                    None => allocation.grow_spill_area(size(value)),
                };
                cells.push(Reverse((end, offset)));
                allocation.homes[self.in_memory[value.index()].index()] = Home::Spill(offset);
            }
        }
    }
}

fn new_piece(function: &mut Function, allocation: &mut Allocation, value: Reg, home: Home) -> Reg {
    allocation.homes.push(home);
    allocation.use_counts.push(allocation.use_counts[value.index()]);
    allocation.origins.push(value);
    function.new_reg(function.regs[value.index()])
}
