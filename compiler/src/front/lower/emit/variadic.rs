//! `va_start`, `va_arg` and `va_copy`, driven by the convention's description of its `va_list`.
//!
//! A variadic function saves its general argument registers and then its float ones in one slot.
//! `va_arg` does at run time what the placer did for the caller.

use super::call::stored_piece;
use super::{Emitter, Repr, Value, integer};
use crate::abi::{Bank, Overflow, Passing, Plan, SavedBank};
use crate::front::types::{FloatFormat, Integer, Type};
use crate::ir::{self, Access, Address, BinaryOp as Op, Cond, Operand};
use crate::source::Loc;

const BANKS: [Bank; 2] = [Bank::General, Bank::Float];

impl Emitter<'_, '_> {
    fn saved_bytes(&self, bank: Bank) -> i32 {
        self.convention.argument_registers(bank).len() as i32
            * self.convention.va_list.bank(bank).saved.size() as i32
    }

    /// The offset of a bank's first register in the save area.
    fn bank_start(&self, bank: Bank) -> i32 {
        if bank == Bank::General { 0 } else { self.saved_bytes(Bank::General) }
    }

    /// Saves the argument registers that the named parameters left over.
    pub(crate) fn save_variable_arguments(&mut self) {
        let size = self.saved_bytes(Bank::General) + self.saved_bytes(Bank::Float);
        let area = self.ir.new_slot(size as u64, self.convention.va_list.float.saved.size());
        for bank in BANKS {
            let ty = self.convention.va_list.bank(bank).saved;
            let registers = self.convention.argument_registers(bank).iter().enumerate();
            for (index, &register) in registers.skip(self.entry.placer.used(bank)) {
                let value = self.receive(ty, ir::Place::Reg(register));
                let offset = self.bank_start(bank) + index as i32 * ty.size() as i32;
                self.ir.store(ty, Access::Plain, Address::at(area, offset), value);
            }
        }
        self.entry.save_area = Some(area);
    }

    pub(crate) fn va_start(&mut self, list: Address, loc: Loc) {
        let Some(area) = self.entry.save_area else {
            return self.error(loc, "'va_start' used in a function with fixed arguments");
        };
        let stack = self.ir.incoming_slot(self.entry.placer.stack_end() as u32, 0);
        self.store_field(list, self.convention.va_list.stack, self.word.into(), stack.into());
        for bank in BANKS {
            let saved = self.convention.va_list.bank(bank);
            let origin = self.bank_start(bank) - saved.bias - saved.first * saved.scale();
            let origin = self.ir.address_of(Address::at(area, origin));
            self.store_field(list, saved.area, self.word.into(), origin);
            self.set_cursor(list, saved, self.entry.placer.used(bank));
        }
    }

    pub(crate) fn va_copy(&mut self, to: Address, from: Address) {
        self.copy_bytes(to, from, self.convention.va_list.size, Access::Plain);
    }

    pub(crate) fn va_arg(&mut self, list: Address, ty: Type) -> Value {
        let carrier = self.convention.variable_single;
        if carrier.is_integer() && self.repr(ty) == Repr::Float(FloatFormat::Single) {
            let bits = self.va_arg(list, Type::UINT).scalar();
            return self.ir.convert(ir::Conversion::Bitcast, carrier, ir::Type::F32, bits).into();
        }
        let plan = self.unnamed_plan(ty);
        let address = match &plan.passing {
            Passing::Reference => self.va_arg(list, Type::VOID_POINTER).scalar().into(),
            Passing::Memory => self.next_on_stack(list, &plan).into(),
            Passing::AfterRegisters => {
                let all = self.convention.argument_registers(Bank::General).len();
                self.set_cursor(list, &self.convention.va_list.general, all);
                self.next_on_stack(list, &plan).into()
            }
            Passing::Pieces(pieces) if pieces.is_empty() => self.temporary(ty),
            Passing::Pieces(_) => self.next_anywhere(list, &plan, ty).into(),
        };
        self.load_at(address, ty)
    }

    /// The address of the next argument, which is in saved registers if it found enough of them.
    fn next_anywhere(&mut self, list: Address, plan: &Plan, ty: Type) -> Operand {
        let (address, on_stack, end) =
            (self.ir.new_reg(self.word), self.ir.new_label(), self.ir.new_label());
        let cursors = BANKS.map(|bank| self.claim_registers(list, plan, bank, on_stack));
        let in_registers = self.gather(list, plan, ty, cursors);
        self.ir.copy(address, in_registers);
        self.ir.jump(end);
        self.ir.join(on_stack);
        for bank in BANKS {
            if self.convention.overflow == Overflow::ClosesBank && plan.demand(bank) > 1 {
                self.set_cursor(
                    list,
                    self.convention.va_list.bank(bank),
                    self.convention.argument_registers(bank).len(),
                );
            }
        }
        let on_stack = self.next_on_stack(list, plan);
        self.ir.copy(address, on_stack);
        self.ir.join(end);
        address.into()
    }

    /// The cursor of the first register of `bank` that the argument takes; jumps if too few are left.
    fn claim_registers(
        &mut self,
        list: Address,
        plan: &Plan,
        bank: Bank,
        too_few: ir::Label,
    ) -> Option<Operand> {
        let (saved, demand) = (self.convention.va_list.bank(bank), plan.demand(bank));
        if demand == 0 {
            return None;
        }
        let mut cursor = self.load_field(list, saved.cursor, saved.cursor_type);
        if bank == Bank::General && plan.register_align > 1 {
            cursor = self.align_up(
                ir::Type::I32,
                cursor,
                i64::from(saved.step) * i64::from(plan.register_align),
            );
        }
        let last = saved.cursor_after(self.convention.argument_registers(bank).len())
            - demand as i32 * saved.step;
        let last = self.ir.constant(ir::Type::I32, last.into());
        self.ir.branch(Cond::Gt, ir::Type::I32, cursor, last, too_few);
        Some(cursor)
    }

    /// Advances the cursors, and gives the address of the argument that lay at them.
    fn gather(
        &mut self,
        list: Address,
        plan: &Plan,
        ty: Type,
        cursors: [Option<Operand>; 2],
    ) -> Operand {
        let mut next = BANKS.map(|bank| {
            let (saved, cursor) = (self.convention.va_list.bank(bank), cursors[bank as usize]?);
            let advance = plan.demand(bank) as i64 * i64::from(saved.step);
            let advanced = self.ir.binary_constant(Op::Add, ir::Type::I32, cursor, advance);
            self.store_field(list, saved.cursor, saved.cursor_type, advanced);
            let area = self.load_field(list, saved.area, self.word.into());
            let cursor =
                integer::widen(self.ir, Integer { bits: 32, signed: true }, self.word, cursor);
            Some(self.ir.index_address(Address::at(area, saved.bias), cursor, saved.scale().into()))
        });
        let mut take = |emit: &mut Self, ty: ir::Type| {
            let bank = Bank::of(ty);
            let address = next[bank as usize].expect("each piece has claimed a register");
            next[bank as usize] =
                Some(emit.offset(address, emit.convention.va_list.bank(bank).saved.size().into()));
            address
        };
        if let ([piece], Some(_)) = (plan.pieces(), self.repr(ty).register()) {
            let address = take(self, piece.ty);
            return self.ir.address_of(address);
        }
        let slot = self.slot_for_pieces(plan.pieces(), plan.size, self.types.align_of(ty));
        for &piece in plan.pieces() {
            let address = take(self, piece.ty);
            let value = self.ir.load(piece.ty, Access::Plain, address);
            self.ir.store(
                stored_piece(piece),
                Access::Plain,
                Address::at(slot, piece.offset.into()),
                value,
            );
        }
        slot.into()
    }

    fn next_on_stack(&mut self, list: Address, plan: &Plan) -> Operand {
        let (field, unit) = (self.convention.va_list.stack, self.convention.stack_unit);
        let mut address = self.load_field(list, field, self.word.into());
        if plan.stack_align > unit {
            address = self.align_up(self.word, address, plan.stack_align.into());
        }
        let next = self.ir.binary_constant(
            Op::Add,
            self.word,
            address,
            plan.stack_size.next_multiple_of(unit.into()) as i64,
        );
        self.store_field(list, field, self.word.into(), next);
        self.ir.binary_constant(Op::Add, self.word, address, plan.stack_lead.into())
    }

    fn align_up(&mut self, ty: ir::Type, value: Operand, align: i64) -> Operand {
        let raised = self.ir.binary_constant(Op::Add, ty, value, align - 1);
        self.ir.binary_constant(Op::And, ty, raised, -align)
    }

    fn set_cursor(&mut self, list: Address, saved: &SavedBank, used: usize) {
        let cursor = self.ir.constant(ir::Type::I32, saved.cursor_after(used).into());
        self.store_field(list, saved.cursor, saved.cursor_type, cursor);
    }

    fn load_field(&mut self, list: Address, field: i32, stored: ir::Stored) -> Operand {
        let at = self.ir.offset_address(list, field.into());
        self.ir.load(stored, Access::Plain, at)
    }

    fn store_field(&mut self, list: Address, field: i32, stored: ir::Stored, value: Operand) {
        let at = self.ir.offset_address(list, field.into());
        self.ir.store(stored, Access::Plain, at, value);
    }
}
