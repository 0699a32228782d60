//! Makes room for `asm` statements.

use super::{Emitter, Isa, Select};
use crate::asm::Piece;
use crate::codegen::asm::{Embedder, Host};
use crate::ir::{Label, PhysReg, RegSet, SlotId};
use crate::target::Target;

impl<A: Isa> Host for Emitter<'_, A>
where
    Self: Select,
{
    fn target(&self) -> Target {
        self.options.target
    }

    fn new_label(&mut self) -> Label {
        self.new_label()
    }

    fn place(&mut self, label: Label) {
        self.place(label);
    }

    fn jump(&mut self, target: Label) {
        Select::jump(self, target);
    }

    fn reserve(&mut self, piece: Piece) -> Label {
        while !self.asm.position().is_multiple_of(piece.boundary) {
            self.nop();
        }
        let start = self.mark();
        (0..piece.length.div_ceil(4)).for_each(|_| self.asm.word(0));
        start
    }

    fn slot_address(&self, slot: SlotId) -> (PhysReg, i64) {
        let memory = self.slot(slot);
        (memory.base, memory.offset)
    }

    fn frame_registers(&self) -> RegSet {
        A::reserved(self.function, self.options)
            .with(self.frame.bottom.base)
            .with(self.frame.top.base)
    }

    fn embedder(&mut self) -> &mut Embedder {
        self.embedder
    }
}
