//! The spill-everything policy: variables stay in their slots, and only the temporaries within an
//! expression get registers.
//!
//! A temporary lives from its first mention to its last. One backward pass hands out registers at
//! the last mention and takes them back at the first; a temporary that meets a call on the way
//! moves to the spill area instead, which costs nothing, since no code has been emitted yet.

use super::pairs::{Partner, Partners};
use super::{Allocation, Home, Machine, bank_of, for_each_wish, tied_operand};
use crate::ir::{Access, Address, Function, Inst, PhysReg, Reg, RegSet, Stored, refill};

#[derive(Default)]
pub(super) struct Buffers {
    lives: Vec<Life>,
    free_spills: Vec<FreeSpill>,
    partners: Partners,
}

/// Positions count instructions from 1; parameters are set at 0.
#[derive(Clone, Copy)]
struct Life {
    first: u32,
    last: u32,
    is_reassigned: bool,
    wish: Option<PhysReg>,
}

/// Room in the spill area that nothing uses before `needed_from`.
#[derive(Clone, Copy)]
struct FreeSpill {
    offset: u32,
    size: u32,
    needed_from: u32,
}

pub(super) fn allocate(
    machine: &Machine,
    function: &Function,
    buffers: &mut Buffers,
    allocation: &mut Allocation,
) {
    find_first_mentions(function, &mut buffers.lives, &mut allocation.use_counts);
    buffers.free_spills.clear();
    buffers.partners.collect(function, |reg| allocation.use_counts[reg.index()] > 0);
    let mut pass = Pass {
        machine,
        function,
        lives: &mut buffers.lives,
        free_spills: &mut buffers.free_spills,
        partners: &buffers.partners,
        allocation,
        usable: RegSet::of(machine.volatile[0]).union(RegSet::of(machine.volatile[1])),
        taken: RegSet::EMPTY,
        owners: [Reg(0); 64],
        position: 0,
        next_store: u32::MAX,
    };
    for (index, inst) in function.insts.iter().enumerate().rev() {
        pass.position = index as u32 + 1;
        pass.step(inst);
    }
}

fn find_first_mentions(function: &Function, lives: &mut Vec<Life>, use_counts: &mut [u32]) {
    let unborn = Life { first: u32::MAX, last: 0, is_reassigned: false, wish: None };
    refill(lives, function.regs.len(), unborn);
    function.received(function.parameters).for_each(|reg| lives[reg.index()].first = 0);
    for_each_wish(function, function.parameters, |reg, wish| lives[reg.index()].wish = Some(wish));
    for (position, inst) in (1..).zip(&function.insts) {
        function.for_each_use(inst, |reg| use_counts[reg.index()] += 1);
        function.for_each_def(inst, |reg| {
            let life = &mut lives[reg.index()];
            life.is_reassigned = life.first < position;
            life.first = life.first.min(position);
        });
    }
}

struct Pass<'a> {
    machine: &'a Machine,
    function: &'a Function,
    lives: &'a mut [Life],
    free_spills: &'a mut Vec<FreeSpill>,
    partners: &'a Partners,
    allocation: &'a mut Allocation,
    usable: RegSet,
    taken: RegSet,
    /// The temporary in each taken register.
    owners: [Reg; 64],
    position: u32,
    /// The position of the nearest later instruction that may write memory.
    next_store: u32,
}

impl Pass<'_> {
    fn step(&mut self, inst: &Inst) {
        let function = self.function;
        let (inputs, _) = function.transfers_of(inst);
        let mut result = None;
        function.for_each_def(inst, |reg| result = self.define(reg));

        match *inst {
            Inst::Load { stored: Stored::Whole(ty), access: Access::Plain, dst, address }
                if ty == function.regs[dst.index()] =>
            {
                self.leave_in_slot(dst, address);
            }
            Inst::Store { .. } | Inst::Fence(_) => self.next_store = self.position,
            Inst::Call(_) | Inst::RecoverFrame => {
                self.clobber(self.usable);
                self.next_store = self.position;
            }
            Inst::Label(_) | Inst::Jump(_) | Inst::Branch { .. } | Inst::Load { .. } => {}
            _ => {
                let constraints = (self.machine.constraints)(function, inst);
                self.clobber(constraints.clobbers);
                if let Some((operand, wish)) = constraints.operand_wish {
                    operand.reg().inspect(|&reg| self.occupy(reg, Some(wish)));
                }
                tied_operand(inst).inspect(|&reg| self.occupy(reg, result));
                if !inst.is_pure() {
                    self.next_store = self.position;
                }
            }
        }
        for_each_wish(function, inputs, |reg, wish| self.occupy(reg, Some(wish)));
        function.for_each_use(inst, |reg| self.occupy(reg, None));
    }

    /// Ends the life of `reg` if this is its first mention. Returns the register that it is in.
    fn define(&mut self, reg: Reg) -> Option<PhysReg> {
        let life = self.lives[reg.index()];
        if life.is_reassigned && self.allocation.use_counts[reg.index()] > 0 {
            self.occupy(reg, None);
        }
        match self.allocation.home(reg) {
            Home::Reg(machine_reg) if life.first == self.position => {
                self.taken = self.taken.without(machine_reg);
                return Some(machine_reg);
            }
            Home::Spill(offset) if life.first == self.position => {
                let size = self.function.regs[reg.index()].size();
                self.free_spills.push(FreeSpill { offset, size, needed_from: self.position });
            }
            _ => {}
        }
        None
    }

    /// Lets the one reader of a loaded variable read the variable itself, if that is unchanged then.
    fn leave_in_slot(&mut self, reg: Reg, address: Address) {
        let life = self.lives[reg.index()];
        if let (Some(slot), None) = (address.base.slot(), address.index)
            && let Ok(offset) = i16::try_from(address.offset)
            && self.allocation.is_used_once(reg)
            && !life.is_reassigned
            && life.last <= self.next_store
            && !self.function.regs[reg.index()].is_vector()
        {
            self.allocation.homes[reg.index()] = Home::Slot(slot, offset);
        }
    }

    /// Finds `reg` a home, unless a later mention has.
    #[inline]
    fn occupy(&mut self, reg: Reg, wish: Option<PhysReg>) {
        if self.allocation.home(reg) != Home::Nowhere {
            return;
        }
        let life = &mut self.lives[reg.index()];
        life.last = self.position;
        if let Some(partner) = self.partners.of(reg) {
            return self.occupy_pair(reg, partner, wish);
        }
        let Some(bank) = bank_of(self.function.regs[reg.index()]) else { return self.spill(reg) };
        let free = self.usable.minus(self.taken);
        let suits = |it: &PhysReg| free.contains(*it) && it.is_general() == (bank == 0);
        let chosen = (wish.filter(suits).or(life.wish.filter(suits)))
            .or_else(|| self.machine.volatile[bank].iter().copied().find(|&it| free.contains(it)));
        let Some(chosen) = chosen else { return self.spill(reg) };
        self.take(reg, chosen);
    }

    /// The partner is not mentioned after this point, but needs its register to be kept free.
    fn occupy_pair(&mut self, reg: Reg, partner: Partner, wish: Option<PhysReg>) {
        let free = self.usable.minus(self.taken);
        let places = partner.places(self.machine);
        let mut open = places.filter(|&(own, other)| free.contains(own) && free.contains(other));
        let wish = wish.or(self.lives[reg.index()].wish);
        self.lives[partner.reg.index()].last = self.position;
        match open.clone().find(|&(own, _)| Some(own) == wish).or_else(|| open.next()) {
            Some((own, other)) => {
                self.take(reg, own);
                self.take(partner.reg, other);
            }
            None => [reg, partner.reg].into_iter().for_each(|half| self.spill(half)),
        }
    }

    #[inline]
    fn take(&mut self, reg: Reg, chosen: PhysReg) {
        self.taken = self.taken.with(chosen);
        self.owners[chosen.index()] = reg;
        self.allocation.homes[reg.index()] = Home::Reg(chosen);
    }

    fn clobber(&mut self, clobbers: RegSet) {
        for machine_reg in self.taken.intersection(clobbers).iter() {
            self.spill(self.owners[machine_reg.index()]);
        }
        self.taken = self.taken.minus(clobbers);
        self.allocation.written = self.allocation.written.union(clobbers);
    }

    fn spill(&mut self, reg: Reg) {
        /// Keeps the search short in an expression with thousands of temporaries.
        const SEARCHED: usize = 16;
        let (size, last) = (self.function.regs[reg.index()].size(), self.lives[reg.index()].last);
        let mut recent = self.free_spills.iter().enumerate().rev().take(SEARCHED);
        let offset = match recent.find(|(_, free)| free.size == size && free.needed_from > last) {
            Some((index, _)) => self.free_spills.swap_remove(index).offset,
            None => self.allocation.grow_spill_area(size),
        };
        self.allocation.homes[reg.index()] = Home::Spill(offset);
    }
}
