//! Makes room for `asm` statements.

use rcc_isa::x86_64::dynamic::Address;

use super::Emitter;
use crate::asm::Piece;
use crate::codegen::asm::{Embedder, Host};
use crate::ir::{Label, PhysReg, RegSet, SlotId};
use crate::target::Target;

impl Host for Emitter<'_> {
    fn target(&self) -> Target {
        Target::X86_64
    }

    fn new_label(&mut self) -> Label {
        self.new_label()
    }

    fn place(&mut self, label: Label) {
        self.asm.bind(self.label(label));
    }

    fn jump(&mut self, target: Label) {
        self.asm.jmp(self.label(target));
    }

    fn reserve(&mut self, piece: Piece) -> Label {
        self.asm.align(piece.boundary);
        let start = self.mark();
        self.asm.bytes(&vec![0; piece.length as usize]);
        start
    }

    fn slot_address(&self, slot: SlotId) -> (PhysReg, i64) {
        let Address { base, displacement, .. } = self.frame.slot(slot, 0).into();
        (PhysReg::general(base.expect("a slot lies at a register").number()), displacement)
    }

    fn frame_registers(&self) -> RegSet {
        self.frame.registers()
    }

    fn embedder(&mut self) -> &mut Embedder {
        self.embedder
    }
}
