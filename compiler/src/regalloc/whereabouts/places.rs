//! Numbers the registers and cells that a function's values visit.

use rustc_hash::FxHashMap;

use super::Location;
use crate::ir::{Area, Function, PhysReg, Place, Reg, RegSet, Type};
use crate::regalloc::{Allocation, Home, Registers};

/// What lies in any further cells counts as gone.
const MAX_CELLS: usize = 192;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Spot {
    Register(PhysReg),
    Spill(u32),
    Incoming(u32),
}

pub(super) struct Places<'a> {
    registers: &'a Registers,
    /// Those that last longer come first.
    spots: Vec<Spot>,
    numbers: FxHashMap<Spot, usize>,
    of_reg: Vec<Option<usize>>,
    used: RegSet,
    of_register: [usize; 64],
}

impl<'a> Places<'a> {
    pub(super) fn new(
        registers: &'a Registers,
        function: &Function,
        allocation: &Allocation,
    ) -> Self {
        let spot = |home: &Home| match *home {
            Home::Reg(reg) => Some(Spot::Register(reg)),
            Home::Spill(offset) => Some(Spot::Spill(offset)),
            Home::Slot(slot, 0)
                if let Area::Incoming(offset) = function.slots[slot.index()].area =>
            {
                Some(Spot::Incoming(offset))
            }
            _ => None,
        };
        let parameters = function.transfers(function.parameters).iter();
        let arriving = parameters.filter_map(|it| arrival(registers, it.place));
        let (mut spots, mut numbers, mut cells) = (Vec::new(), FxHashMap::default(), 0);
        for spot in arriving.chain(allocation.homes.iter().filter_map(spot)) {
            let is_cell = !matches!(spot, Spot::Register(_));
            if (!is_cell || cells < MAX_CELLS) && numbers.insert(spot, 0).is_none() {
                spots.push(spot);
                cells += usize::from(is_cell);
            }
        }
        spots.sort_by_key(|spot| match *spot {
            Spot::Register(reg) if registers.preserved.contains(reg) => 0,
            Spot::Register(_) => 2,
            _ => 1,
        });
        let (mut used, mut of_register) = (RegSet::EMPTY, [0; 64]);
        for (number, &spot) in spots.iter().enumerate() {
            numbers.insert(spot, number);
            if let Spot::Register(reg) = spot {
                (used, of_register[reg.index()]) = (used.with(reg), number);
            }
        }
        let of_reg = allocation.homes.iter().map(|it| numbers.get(&spot(it)?).copied()).collect();
        Self { registers, spots, numbers, of_reg, used, of_register }
    }

    pub(super) fn count(&self) -> usize {
        self.spots.len()
    }

    pub(super) fn home_of(&self, reg: Reg) -> Option<usize> {
        self.of_reg[reg.index()]
    }

    /// Where the caller has put a parameter.
    pub(super) fn of_parameter(&self, place: Place) -> Option<usize> {
        self.numbers.get(&arrival(self.registers, place)?).copied()
    }

    pub(super) fn among(&self, registers: RegSet) -> impl Iterator<Item = usize> {
        registers.intersection(self.used).iter().map(|reg| self.of_register[reg.index()])
    }

    pub(super) fn location(&self, place: usize, ty: Type) -> Location {
        match self.spots[place] {
            Spot::Register(reg) => {
                Location::Register((self.registers.machine.dwarf_register)(reg), ty)
            }
            Spot::Spill(offset) => Location::Spill(offset, ty),
            Spot::Incoming(offset) => Location::Incoming(offset, ty),
        }
    }
}

/// A register that the selector keeps to itself may change at any time.
fn arrival(registers: &Registers, place: Place) -> Option<Spot> {
    match place {
        Place::Reg(reg) if registers.volatile.contains(reg) => Some(Spot::Register(reg)),
        Place::Stack(offset) => Some(Spot::Incoming(offset)),
        _ => None,
    }
}
