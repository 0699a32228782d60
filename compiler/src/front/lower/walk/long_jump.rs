//! `__builtin_setjmp` and `__builtin_longjmp`, whose buffer of five words is laid out as gcc's.
//!
//! The buffer holds the frame pointer, the address to go on at, and the stack pointer. Nothing else
//! is restored, so the function that sets it has its prologue save all that its caller relies on.

use super::Walker;
use crate::front::lower::emit::Value;
use crate::ir::{self, Address, Inst, Operand, Traits};

impl Walker<'_, '_> {
    pub(super) fn set_jump(&mut self, buffer: Operand) -> Value {
        let (word, ir) = (self.emit.word, &mut *self.emit.ir);
        let (arrival, end, result) = (ir.new_label(), ir.new_label(), ir.new_reg(ir::Type::I32));
        if !ir.is_reachable() {
            return Value::Scalar(result.into());
        }
        ir.add_traits(Traits::SAVES_ALL | Traits::DYNAMIC_STACK | Traits::CALLS_RETURNS_TWICE);
        let address = ir.label_address(arrival);
        ir.store(word, ir::Access::Volatile, Address::at(buffer, word.size() as i32), address);
        ir.push(Inst::KeepFrame { buffer });
        ir.copy(result, Operand::ZERO);
        ir.jump(end);
        ir.place(arrival);
        ir.push(Inst::RecoverFrame);
        ir.copy(result, Operand::ONE);
        ir.join(end);
        Value::Scalar(result.into())
    }
}
