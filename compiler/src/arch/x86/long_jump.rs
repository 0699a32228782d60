//! The buffer of `__builtin_setjmp`: `rbp`, the target, and `rsp`. With a shadow stack, its pointer
//! comes before `rsp`, as in gcc's code.

use rcc_isa::x86_64::regs::{RBP, RSP};
use rcc_isa::x86_64::{Cond, Gpr, Mem, Size};

use super::Emitter;
use super::machine::{ADDRESS, VALUE};
use crate::ir::{Operand, Type};

const FRAME: i64 = 0;
const TARGET: i64 = 8;
const SHADOW_STACK: i64 = 16;

impl Emitter<'_> {
    fn kept_stack(&self) -> Mem {
        Mem::at(ADDRESS, SHADOW_STACK + if self.hardening.returns { 8 } else { 0 })
    }

    /// Gives zero if the shadow stack is off, since the instruction then does nothing.
    fn read_shadow_stack(&mut self) {
        self.load(Type::I64, VALUE, Operand::ZERO);
        self.emit_named("rdsspq", &[VALUE.qword().into()]);
    }

    pub(super) fn keep_frame(&mut self, buffer: Operand) {
        self.load(Type::I64, ADDRESS, buffer);
        self.asm.sized(Size::Qword).mov(Mem::at(ADDRESS, FRAME), Gpr::RBP);
        let stack = self.kept_stack();
        self.asm.sized(Size::Qword).mov(stack, Gpr::RSP);
        if self.hardening.returns {
            self.read_shadow_stack();
            self.asm.sized(Size::Qword).mov(Mem::at(ADDRESS, SHADOW_STACK), VALUE);
        }
    }

    pub(super) fn long_jump(&mut self, buffer: Operand) {
        self.load(Type::I64, ADDRESS, buffer);
        if self.hardening.returns {
            self.unwind_shadow_stack();
        }
        // The buffer may lie in the part of the stack that is given up.
        let stack = self.kept_stack();
        self.asm.mov(VALUE.qword(), Mem::at(ADDRESS, TARGET).qword());
        self.asm.mov(RBP, Mem::at(ADDRESS, FRAME).qword());
        self.asm.mov(RSP, stack.qword());
        self.asm.jmp(VALUE.qword());
    }

    /// Pops return addresses until the shadow stack is as it was kept.
    fn unwind_shadow_stack(&mut self) {
        let (again, done) = (self.asm.label(), self.asm.label());
        self.asm.bind(again);
        self.read_shadow_stack();
        self.asm.sized(Size::Qword).cmp(VALUE, Mem::at(ADDRESS, SHADOW_STACK));
        self.asm.j(Cond::Ae, done);
        self.load(Type::I64, VALUE, Operand::ONE);
        self.emit_named("incsspq", &[VALUE.qword().into()]);
        self.asm.jmp(again);
        self.asm.bind(done);
    }
}
