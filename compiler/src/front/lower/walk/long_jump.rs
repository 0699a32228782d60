//! `__builtin_setjmp` and `__builtin_longjmp`, on top of the C library's functions.
//!
//! The program's buffer has only five words, so it holds the address of a real `jmp_buf`, which lies
//! in the frame of the function that set it.

use super::*;
use crate::target::Target;

/// No target's `jmp_buf` is larger.
const JUMP_BUFFER_SIZE: u64 = 768;

impl Walker<'_, '_> {
    /// Makes the buffers, which must outlive the blocks that their calls are in.
    pub(super) fn reserve_jump_buffers(&mut self) {
        for _ in 0..self.tree.jump_buffers {
            self.jump_buffers.push(self.emit.ir.new_slot(JUMP_BUFFER_SIZE, Target::MAX_ALIGN));
        }
    }

    pub(super) fn set_jump(&mut self, words: Address) -> Value {
        if let Some(&buffer) = self.jump_buffers.last() {
            self.emit.ir.store(self.emit.word, ir::Access::Plain, words, buffer.into());
        }
        self.save_registers()
    }

    /// Calls `_setjmp` on the next buffer.
    pub(super) fn save_registers(&mut self) -> Value {
        // The expression of a cleanup is the only one that is lowered twice, and it is a plain call.
        let buffer = self.jump_buffers.pop().expect("the parser has counted the calls");
        let shape = ir::CallShape { returns_twice: true, ..Default::default() };
        self.emit.call_shaped(
            "_setjmp",
            shape,
            &[Typed::scalar(Type::VOID_POINTER, buffer.into())],
            Type::INT,
        )
    }

    pub(super) fn long_jump(&mut self, words: Address) {
        let buffer = Typed::scalar(Type::VOID_POINTER, self.emit.load_word(words));
        self.emit.call_named(
            "_longjmp",
            &[buffer, Typed::scalar(Type::INT, Operand::ONE)],
            Type::VOID,
        );
        self.emit.ir.push(Inst::Unreachable);
    }
}
