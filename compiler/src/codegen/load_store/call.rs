//! Calls and returns.

use super::{Arrival, Callee, Emitter, Isa, Memory, Scratch, Select};
use crate::codegen::transfer::{self, Mover, Side};
use crate::ir::{Call, Label, Operand, PhysReg, Place, Reach, Span, Stored, Transfer, Type};
use crate::object::CfaOp;

impl<A: Isa> Emitter<'_, A>
where
    Self: Select,
{
    pub(super) fn make_call(&mut self, call: &Call, position: usize) {
        let (function, allocation) = (self.function, self.allocation);
        let holder = Self::scratch(A::WORD, Scratch::Second);
        let address = Transfer { ty: A::WORD, place: Place::Reg(holder), value: call.callee };
        let is_by_name =
            if call.shape.is_tail { self.jumps_by_name(call) } else { !call.shape.avoids_plt };
        let (callee, address) = match call.callee.symbol() {
            Some(_) if !is_by_name => (Callee::At(holder), None),
            Some(symbol) => (Callee::Named(symbol), None),
            None => (Callee::At(holder), Some(&address)),
        };
        let arguments = function.transfers(call.arguments);
        transfer::send(self, allocation, arguments.iter().chain(address));
        if let Some(symbol) = call.callee.symbol().filter(|_| !is_by_name) {
            self.symbol_address(Reach::Got, holder, symbol);
        }
        self.announce(call);
        if call.shape.is_tail {
            let carrier = Self::scratch(A::WORD, Scratch::First);
            for offset in transfer::stack_words(arguments, A::WORD) {
                self.read(A::WORD.into(), carrier, Self::outgoing(offset));
                self.write(A::WORD.into(), carrier, self.frame.top.plus(offset));
            }
            return self.leave(position, |it| it.jump_to(callee));
        }
        self.call(callee);
        if let Some(pad) = call.shape.landing {
            let here = self.mark();
            self.annex().landings.push((here, pad));
        }
        if call.shape.returns_twice && self.function.settings.hardening.branch_targets {
            self.mark_branch_target(Arrival::Jump);
        }
        transfer::receive(self, allocation, function.transfers(call.results), Side::Caller);
    }

    /// All returns share the last one's epilogue, if there is one to share.
    pub(super) fn return_with(
        &mut self,
        results: Span,
        position: usize,
        last: Option<(usize, Label)>,
    ) {
        transfer::send(self, self.allocation, self.function.transfers(results).iter());
        match last {
            Some((last, epilogue)) if position == last => {
                self.place(epilogue);
                self.notes.annex.note_epilogue(self.function, epilogue);
            }
            Some((_, epilogue)) if self.notes.has_frame => {
                self.notes.annex.shares_epilogue = true;
                return self.jump(epilogue);
            }
            _ => {}
        }
        self.leave(position, Self::ret);
    }

    /// Takes the frame down at the instruction at `position`, and then lets `exit` jump away.
    fn leave(&mut self, position: usize, exit: impl FnOnce(&mut Self)) {
        if !self.notes.has_frame {
            return exit(self);
        }
        let has_code_after = self.function.has_code_after(position);
        self.describe(has_code_after.then_some(CfaOp::RememberState));
        self.epilogue();
        exit(self);
        self.describe(has_code_after.then_some(CfaOp::RestoreState));
    }

    /// Copies an argument that is passed in memory. These conventions pass no large one that way.
    fn copy_to_stack(&mut self, dst: Memory, src: Operand, size: u32) {
        let (src, carrier) = (self.address(src.into()), Self::scratch(A::WORD, Scratch::First));
        let mut done = 0;
        for piece in [A::WORD.into(), Type::I32.into(), Stored::U16, Stored::U8] {
            while size - done >= piece.size() {
                self.read(piece, carrier, src.plus(done));
                self.write(piece, carrier, dst.plus(done));
                done += piece.size();
            }
        }
    }

    fn outgoing(offset: u32) -> Memory {
        Memory::at(A::STACK_POINTER, offset.into())
    }
}

impl<A: Isa> Mover for Emitter<'_, A>
where
    Self: Select,
{
    const SCRATCH: [PhysReg; 2] = [A::SCRATCH[0][0], A::SCRATCH[1][0]];

    fn move_register(&mut self, ty: Type, dst: PhysReg, src: PhysReg) {
        self.copy(ty, dst, src);
    }

    fn load_operand(&mut self, ty: Type, dst: PhysReg, src: Operand) {
        self.load(ty, dst, src);
    }

    fn store_spill(&mut self, ty: Type, offset: u32, src: PhysReg) {
        self.write(ty.into(), src, self.spill(offset));
    }

    fn send_indirectly(&mut self, &Transfer { ty, place, value }: &Transfer) {
        match place {
            Place::Stack(offset) => self.store(ty.into(), value, Self::outgoing(offset)),
            Place::StackBytes { offset, size } => {
                self.copy_to_stack(Self::outgoing(offset), value, size);
            }
            Place::InText => {}
            Place::Reg(_) | Place::X87(_) => unreachable!("{place:?} is not in memory"),
        }
    }

    fn receive_indirectly(&mut self, &Transfer { ty, place, value }: &Transfer, side: Side) {
        let Some(dst) = value.reg().filter(|&dst| self.allocation.is_used(dst)) else { return };
        let memory = match (place, side) {
            (Place::Stack(offset), Side::Callee) => self.frame.top.plus(offset),
            (Place::Stack(offset), Side::Caller) => Self::outgoing(offset),
            _ => unreachable!("a value cannot arrive in {place:?}"),
        };
        self.define(dst, |it, dst| it.read(ty.into(), dst, memory));
    }
}
