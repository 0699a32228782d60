//! The tests and jumps that a `switch` is made of.

use rcc_isa::x86_64::{Cond as Flag, Gpr, Mem, Size};

use super::Emitter;
use super::condition::{Outcome, flag};
use super::machine::{ADDRESS, VALUE, size};
use super::operand::in_constants;
use crate::codegen::switch::{Dispatcher, dispatch};
use crate::ir::{Cond, Label, Operand, Switch, Type};

impl Emitter<'_> {
    pub(super) fn switch(&mut self, ty: Type, value: Operand, switch: &Switch, position: usize) {
        let (value, function) = (self.in_register(ty, value, VALUE), self.function);
        let default = self.dead_ends.default_of(function, switch, position);
        let mut value = SwitchValue { emitter: self, ty, value };
        dispatch(&mut value, &function.settings, &switch.cases, default);
    }
}

/// Keeps the index in [`ADDRESS`].
struct SwitchValue<'a, 'b> {
    emitter: &'a mut Emitter<'b>,
    ty: Type,
    value: Gpr,
}

impl Dispatcher for SwitchValue<'_, '_> {
    const SET_BITS: u32 = 64;

    fn new_label(&mut self) -> Label {
        self.emitter.new_label()
    }

    fn place(&mut self, label: Label) {
        self.emitter.asm.bind(self.emitter.label(label));
    }

    fn jump(&mut self, target: Label) {
        self.emitter.asm.jmp(self.emitter.label(target));
    }

    fn branch(&mut self, cond: Cond, constant: i64, target: Label) {
        let Self { emitter, ty, value } = self;
        if constant == 0 {
            emitter.asm.sized(size(*ty)).test(*value, *value);
        } else if i32::try_from(constant).is_ok() {
            emitter.asm.sized(size(*ty)).cmp(*value, constant);
        } else {
            emitter.load_constant(*ty, ADDRESS, constant);
            emitter.asm.sized(size(*ty)).cmp(*value, ADDRESS);
        }
        emitter.jump_on(Outcome::Single(flag(cond)), target);
    }

    fn index(&mut self, low: i64, count: i64, outside: Option<Label>) {
        let Self { emitter, ty, value } = self;
        let (size, bias) = (size(*ty), low.wrapping_neg());
        if bias == 0 {
            emitter.asm.sized(size).mov(ADDRESS, *value);
        } else if i32::try_from(bias).is_ok() {
            emitter.asm.sized(size).lea(ADDRESS, Mem::at(*value, bias));
        } else {
            emitter.load_constant(*ty, ADDRESS, bias);
            emitter.asm.sized(size).add(ADDRESS, *value);
        }
        if let Some(outside) = outside {
            emitter.asm.sized(size).cmp(ADDRESS, count);
            emitter.jump_on(Outcome::Single(Flag::Ae), outside);
        }
    }

    fn table(&mut self, targets: &[Label]) {
        let emitter = &mut *self.emitter;
        let table = in_constants(emitter.annex.jump_table(targets));
        emitter.asm.lea(VALUE.qword(), table);
        emitter.asm.movsxd(ADDRESS.qword(), Mem::at(VALUE, 0).index(ADDRESS, 4).dword());
        emitter.asm.add(ADDRESS.qword(), VALUE.qword());
        emitter.jump_by_table(ADDRESS);
    }

    fn branch_in_set(&mut self, set: u64, target: Label) {
        self.emitter.load_constant(Type::I64, VALUE, set as i64);
        self.emitter.asm.sized(Size::Qword).bt(VALUE, ADDRESS);
        self.emitter.jump_on(Outcome::Single(Flag::B), target);
    }
}
