//! The callee's side of a call: receiving parameters and returning the result.

use super::call::Transfers;
use super::{Emitter, Repr, Typed, Value};
use crate::abi::{Convention, Location, Passing, Placer, ResultAddress, Role};
use crate::front::types::{Qualifiers, Type};
use crate::ir::{self, Access, Address, Operand, SlotId, Transfer};

/// Where a local variable lives.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Storage {
    Direct(SlotId),
    /// The slot holds its address.
    Indirect(SlotId),
}

/// What the function at hand got from its caller.
pub(super) struct Entry {
    /// Has placed the parameters received so far.
    pub(super) placer: Placer,
    transfers: Transfers,
    /// Holds the address of a result in memory.
    result_address: Option<SlotId>,
    /// The parameters that are passed by reference, each with the slot that holds its address.
    pub(super) references: Vec<(SlotId, Type)>,
    /// The type of a result that is in registers.
    result: Type,
    /// The argument registers, if the function reads variable arguments.
    pub(super) save_area: Option<SlotId>,
}

impl Entry {
    pub(super) fn new(convention: &'static Convention) -> Self {
        Self {
            placer: Placer::new(convention),
            transfers: Transfers::new(),
            result_address: None,
            references: Vec::new(),
            result: Type::VOID,
            save_area: None,
        }
    }
}

impl Emitter<'_, '_> {
    /// Starts on the parameters of a function that returns `result`.
    pub(crate) fn begin_parameters(&mut self, result: Type) {
        let repr = self.repr(result);
        if let Repr::Integer(integer) = repr
            && integer.bits < 32
        {
            self.ir.set_result_bits(integer.bits);
        }
        if repr != Repr::Void
            && repr.register().is_none()
            && self.plan(result, Role::Result).passing == Passing::Memory
        {
            let place = self.entry.placer.result_address();
            self.entry.result_address = Some(self.receive_pointer(place));
        } else {
            self.entry.result = result;
        }
    }

    /// The size and alignment of memory that can hold the result until it is returned.
    pub(crate) fn result_room(&self) -> (u64, u32) {
        (self.types.size_of(self.entry.result), self.types.align_of(self.entry.result))
    }

    /// Receives the next parameter, which has type `ty`. `later` has the types of all the rest,
    /// unless some are variable.
    pub(crate) fn parameter(
        &mut self,
        ty: Type,
        align: u32,
        later: Option<impl Iterator<Item = Type>>,
    ) -> Storage {
        if let Some(register) = self.repr(ty).register() {
            let place = self.entry.placer.scalar(register);
            let (value, slot) =
                (self.receive(register, place), self.ir.new_slot(self.types.size_of(ty), align));
            self.store_at(slot.into(), Typed::scalar(ty, value));
            if ty.qualifiers().contains(Qualifiers::RESTRICT) && self.cx.settings.optimizes() {
                self.ir.restrict(value);
            }
            return Storage::Direct(slot);
        }
        let plan = self.named_plan(ty, &{ self.entry.placer }, later);
        match self.entry.placer.place(&plan) {
            Location::Registers(places) => {
                let received = self.receive_pieces(plan.pieces(), places);
                self.entry.transfers.extend_from_slice(&received);
                if let (Repr::Wide(_), [first, second]) = (self.repr(ty), &received[..]) {
                    let [low, high] = self.in_memory_order([first.value, second.value]);
                    self.ir.pair_up(high, low);
                }
                Storage::Direct(self.assemble(plan.pieces(), &received, plan.size, align))
            }
            Location::Stack(_) if plan.stack_size == 0 => {
                Storage::Direct(self.ir.new_slot(plan.size, align))
            }
            Location::Stack(offset) => Storage::Direct(self.ir.incoming_slot(offset, plan.size)),
            Location::Reference(place) => {
                let pointer = self.receive_pointer(place);
                if self.cx.settings.optimizes() {
                    self.entry.references.push((pointer, ty));
                }
                Storage::Indirect(pointer)
            }
        }
    }

    pub(crate) fn end_parameters(&mut self) {
        self.stack_size(&{ self.entry.placer });
        self.ir.set_parameters(&self.entry.transfers);
    }

    pub(super) fn receive(&mut self, ty: ir::Type, place: ir::Place) -> Operand {
        let value = self.ir.new_reg(ty).into();
        self.entry.transfers.push(Transfer { ty, place, value });
        value
    }

    fn receive_pointer(&mut self, place: ir::Place) -> SlotId {
        let pointer = self.receive(self.word, place);
        self.keep_word(pointer)
    }

    /// A new slot that holds `value`.
    pub(crate) fn keep_word(&mut self, value: Operand) -> SlotId {
        let slot = self.ir.new_slot(self.word.size().into(), self.word.size());
        self.ir.store(self.word, Access::Plain, slot.into(), value);
        slot
    }

    pub(crate) fn load_word(&mut self, address: impl Into<Address>) -> Operand {
        self.ir.load(self.word, Access::Plain, address.into())
    }

    /// Where the caller wants the result, if that is in memory.
    pub(crate) fn result_address(&mut self) -> Option<Address> {
        Some(self.load_word(self.entry.result_address?).into())
    }

    /// Returns with a result in memory already in place, or without one.
    pub(crate) fn leave(&mut self) {
        let is_returned = self.convention.result_address == ResultAddress::FirstArgument;
        match self.entry.result_address.filter(|_| is_returned) {
            Some(slot) => {
                let address = self.load_word(slot);
                self.return_register(self.word, address);
            }
            None => self.ir.ret(&[]),
        }
    }

    pub(crate) fn return_value(&mut self, result: Typed) {
        if let Value::Void = result.value {
            return self.leave();
        }
        if let Some(register) = self.repr(result.ty).register() {
            return self.return_register(register, result.value.scalar());
        }
        if let Some(address) = self.result_address() {
            self.store_at(address, result);
            return self.leave();
        }
        let plan = self.plan(result.ty, Role::Result);
        let places = self.convention.result_places(plan.pieces().iter().map(|piece| piece.ty));
        let transfers = self.send_pieces(result.value, plan.pieces(), places);
        self.ir.ret(&transfers);
    }

    fn return_register(&mut self, ty: ir::Type, value: Operand) {
        self.ir.ret(&[Transfer { ty, place: self.convention.result_place(ty), value }]);
    }
}
