//! Hands out registers and stack offsets to the arguments of one call, in order.

use smallvec::SmallVec;

use super::{Bank, Convention, Overflow, Passing, Plan, ResultAddress};
use crate::ir::{Place, Type};

/// Where a value went.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Location {
    /// A register for each of the plan's pieces.
    Registers(SmallVec<[Place; 4]>),
    Stack(u32),
    /// The place of its address.
    Reference(Place),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Placer {
    convention: &'static Convention,
    /// The number of registers taken, by [`Bank`].
    used: [usize; 3],
    stack_end: u64,
    stack_align: u32,
}

impl Placer {
    pub(crate) fn new(convention: &'static Convention) -> Self {
        Self { convention, used: [0; 3], stack_end: convention.stack_start.into(), stack_align: 0 }
    }

    /// Places the address of a result in memory, before any argument.
    pub(crate) fn result_address(&mut self) -> Place {
        match self.convention.result_address {
            ResultAddress::FirstArgument => self.pointer(),
            ResultAddress::Register(register) => Place::Reg(register),
        }
    }

    /// Places a value of one register, which every convention treats alike.
    #[inline]
    pub(crate) fn scalar(&mut self, ty: Type) -> Place {
        self.next_register(Bank::of(ty)).unwrap_or_else(|| self.on_stack(ty))
    }

    pub(crate) fn on_stack(&mut self, ty: Type) -> Place {
        Place::Stack(self.reserve(ty.size().into(), ty.size()))
    }

    pub(crate) fn place(&mut self, plan: &Plan) -> Location {
        match &plan.passing {
            Passing::Reference => Location::Reference(self.pointer()),
            Passing::Pieces(pieces) if self.make_room(plan) => Location::Registers(
                pieces.iter().filter_map(|piece| self.next_register(Bank::of(piece.ty))).collect(),
            ),
            Passing::Pieces(_) | Passing::Memory | Passing::AfterRegisters => {
                if plan.passing == Passing::AfterRegisters {
                    self.used[Bank::General as usize] = self.convention.general.arguments.len();
                }
                let start = self.reserve(plan.stack_size, plan.stack_align);
                Location::Stack(start + u32::from(plan.stack_lead))
            }
        }
    }

    /// The number of registers of `bank` that later arguments cannot have.
    pub(crate) fn used(&self, bank: Bank) -> usize {
        self.used[bank as usize]
    }

    /// The offset that follows the last argument on the stack.
    pub(crate) fn stack_end(&self) -> u64 {
        self.stack_end
    }

    /// The largest alignment among the arguments on the stack.
    pub(crate) fn stack_align(&self) -> u32 {
        self.stack_align
    }

    fn pointer(&mut self) -> Place {
        self.scalar(self.convention.va_list.general.saved)
    }

    #[inline]
    fn next_register(&mut self, bank: Bank) -> Option<Place> {
        let register = self.convention.argument_registers(bank).get(self.used(bank))?;
        self.used[bank as usize] += 1;
        Some(Place::Reg(*register))
    }

    /// Skips the registers that the plan cannot use, and says whether enough are left.
    fn make_room(&mut self, plan: &Plan) -> bool {
        let general = &mut self.used[Bank::General as usize];
        *general = general.next_multiple_of(plan.register_align.into());
        [Bank::General, Bank::Float].into_iter().all(|bank| {
            let total = self.convention.argument_registers(bank).len();
            let fits = self.used(bank) + plan.demand(bank) <= total;
            if !fits && self.convention.overflow == Overflow::ClosesBank {
                self.used[bank as usize] = total;
            }
            fits
        })
    }

    fn reserve(&mut self, size: u64, align: u32) -> u32 {
        let offset = self.stack_end.next_multiple_of(align.into());
        // The cap keeps the sums from wrapping; lowering refuses far less.
        self.stack_end =
            offset + size.min(u32::MAX.into()).next_multiple_of(self.convention.stack_unit.into());
        self.stack_align = self.stack_align.max(align);
        offset as u32
    }
}

impl Convention {
    /// The place of a result of one register.
    #[inline]
    pub(crate) fn result_place(&self, ty: Type) -> Place {
        self.result_register(Bank::of(ty), 0)
    }

    fn result_register(&self, bank: Bank, index: usize) -> Place {
        match bank {
            Bank::General => Place::Reg(self.general.results[index]),
            Bank::Float => Place::Reg(self.float.results[index]),
            Bank::X87 => Place::X87(index as u8),
        }
    }

    /// The places of a result's pieces, given their types.
    #[inline]
    pub(crate) fn result_places(
        &self,
        pieces: impl IntoIterator<Item = Type>,
    ) -> impl Iterator<Item = Place> {
        let mut used = [0; 3];
        pieces.into_iter().map(move |ty| {
            let bank = Bank::of(ty);
            used[bank as usize] += 1;
            self.result_register(bank, used[bank as usize] - 1)
        })
    }
}
