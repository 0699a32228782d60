//! Calls and returns.

use rcc_isa::x86_64::{Cond, Gpr, Gpr64, Mem, RegMem, Size};

use super::Emitter;
use super::frame::Exit;
use super::machine::{
    ADDRESS, FLOAT_VALUE, PRESERVED, VALUE, gpr, phys, relocated, size, size_of_bytes, xmm,
};
use crate::codegen::code::Referent;
use crate::codegen::transfer::{self, Mover, Side};
use crate::ir::{Call, ONCE, Operand, PhysReg, Place, Span, Transfer, Type};
use crate::object::elf;
use crate::target::Optimize;

impl Emitter<'_> {
    pub(super) fn call(&mut self, call: &Call, position: usize) {
        let (function, allocation) = (self.function, self.allocation);
        let arguments = function.transfers(call.arguments);
        let callee_home = allocation.register_of(call.callee);
        let is_in_the_way = match callee_home {
            Some(home) if arguments.iter().any(|it| it.place == Place::Reg(home)) => true,
            // The epilogue restores the preserved registers, and frees the frame.
            home => call.shape.is_tail && home.is_none_or(|home| PRESERVED.contains(home)),
        };
        let moved_callee =
            Transfer { ty: Type::I64, place: Place::Reg(phys(ADDRESS)), value: call.callee };
        let moved_callee =
            (is_in_the_way && call.callee.symbol().is_none()).then_some(&moved_callee);
        transfer::send(self, allocation, arguments.iter().chain(moved_callee));
        self.clear_upper_halves(arguments);

        for (register, shelter) in sheltered(call) {
            self.asm.mov(shelter, register);
        }
        let via = |kind| call.callee.symbol().map(|it| relocated(Referent::Symbol(it), kind));
        let entry = via(elf::R_X86_64_GOTPCRELX).filter(|_| call.shape.avoids_plt).map(Mem::symbol);
        match (entry, via(elf::R_X86_64_PLT32)) {
            (entry, by_name) if call.shape.is_tail => {
                let exit = entry.map(Exit::JumpThrough).or(by_name.map(Exit::Jump));
                let holder = callee_home.filter(|_| !is_in_the_way).map_or(ADDRESS, gpr);
                for offset in transfer::stack_words(arguments, Type::I64) {
                    self.asm.mov(VALUE.qword(), Mem::at(Gpr::RSP, offset.into()));
                    self.asm.mov(self.frame.incoming(offset), VALUE.qword());
                }
                return self.epilogue(exit.unwrap_or(Exit::JumpTo(holder)), position);
            }
            (Some(entry), _) => self.asm.call(entry.qword()),
            (None, Some(symbol)) => self.asm.call(symbol),
            (None, None) => {
                let callee = match is_in_the_way {
                    true => RegMem::Reg(ADDRESS),
                    false => self.reg_mem(Type::I64, call.callee, ADDRESS),
                };
                match call.shape.is_untracked {
                    true => self.asm.notrack_call(callee.qword()),
                    false => self.asm.call(callee.qword()),
                }
            }
        }
        if let Some(pad) = call.shape.landing {
            let here = self.mark();
            self.annex.landings.push((here, pad));
        }
        if call.shape.returns_twice {
            self.mark_branch_target();
        }
        for (register, shelter) in sheltered(call) {
            self.asm.mov(register, shelter);
        }
        transfer::receive(self, allocation, function.transfers(call.results), Side::Caller);
    }

    /// Returns share the last one's epilogue, unless it is short or they are likely.
    pub(super) fn ret(&mut self, results: Span, position: usize, last_return: Option<usize>) {
        transfer::send(self, self.allocation, self.function.transfers(results).iter());
        self.clear_upper_halves(self.function.transfers(results));
        if Some(position) == last_return {
            self.asm.bind(self.epilogue);
            if self.function.outline.is_some() {
                let here = self.mark();
                self.annex.note_epilogue(self.function, here);
            }
        } else if self.has_epilogue() && !self.repeats_epilogue() {
            self.annex.shares_epilogue = true;
            return self.asm.jmp(self.epilogue);
        }
        self.epilogue(Exit::Return, position);
    }

    fn repeats_epilogue(&self) -> bool {
        !matches!(self.function.settings.optimize, Optimize::Nothing | Optimize::Size)
            && (self.frame.has_short_epilogue() || self.frequency >= ONCE / 4)
    }

    /// Copies an argument that is passed in memory.
    fn copy_to_stack(&mut self, offset: i64, src: Operand, size: u32) {
        const CHUNK: i64 = 16;
        const MAX_UNROLLED: i64 = 8 * CHUNK;
        let src = self.address(src.into());
        let (dst, mut left) = (Mem::at(Gpr::RSP, offset), i64::from(size));
        if left > MAX_UNROLLED {
            let again = self.asm.label();
            self.asm.lea(ADDRESS.qword(), src);
            self.load_constant(Type::I64, VALUE, left - CHUNK);
            self.asm.bind(again);
            self.read_float(Type::V128, FLOAT_VALUE, Mem::at(ADDRESS, 0).index(VALUE, 1));
            self.write_float(Type::V128, dst.index(VALUE, 1), FLOAT_VALUE);
            self.asm.sized(Size::Qword).sub(VALUE, CHUNK);
            self.asm.j(Cond::G, again);
            left = CHUNK;
        }
        let mut done = 0;
        while left > 0 {
            let piece = CHUNK.min(1 << left.ilog2());
            if piece == CHUNK {
                self.read_float(Type::V128, FLOAT_VALUE, src.offset(done));
                self.write_float(Type::V128, dst.offset(done), FLOAT_VALUE);
            } else {
                self.asm.sized(size_of_bytes(piece as u32)).mov(VALUE, src.offset(done));
                self.asm.sized(size_of_bytes(piece as u32)).mov(dst.offset(done), VALUE);
            }
            (done, left) = (done + piece, left - piece);
        }
    }
}

/// The registers that the caller must preserve in the callee's stead, each with its place.
fn sheltered(call: &Call) -> impl Iterator<Item = (Gpr64, Mem)> {
    call.shape.shelter.into_iter().flat_map(|start| {
        let places = (0..).map(move |index| Mem::at(Gpr::RSP, i64::from(start) + 8 * index));
        PRESERVED.iter().map(|register| gpr(register).qword()).zip(places)
    })
}

impl Mover for Emitter<'_> {
    const SCRATCH: [PhysReg; 2] = [phys(VALUE), PhysReg::float(FLOAT_VALUE.number())];

    fn move_register(&mut self, ty: Type, dst: PhysReg, src: PhysReg) {
        if ty.is_integer() {
            self.asm.sized(size(ty)).mov(gpr(dst), gpr(src));
        } else {
            self.move_float(ty, xmm(dst), xmm(src));
        }
    }

    fn load_operand(&mut self, ty: Type, dst: PhysReg, src: Operand) {
        if ty.is_integer() {
            self.load(ty, gpr(dst), src)
        } else {
            self.load_float(ty, xmm(dst), src)
        }
    }

    fn store_spill(&mut self, ty: Type, offset: u32, src: PhysReg) {
        let spill = self.frame.spill(offset);
        if ty.is_integer() {
            self.asm.sized(size(ty)).mov(spill, gpr(src));
        } else {
            self.write_float(ty, spill, xmm(src));
        }
    }

    fn send_indirectly(&mut self, &Transfer { ty, place, value }: &Transfer) {
        match place {
            Place::Stack(offset) => self.store(ty.into(), Mem::at(Gpr::RSP, offset.into()), value),
            Place::StackBytes { offset, size } => self.copy_to_stack(offset.into(), value, size),
            Place::X87(_) | Place::Reg(_) => self.x87_push(value),
            Place::InText => {}
        }
    }

    fn receive_indirectly(&mut self, &Transfer { ty, place, value }: &Transfer, side: Side) {
        let Some(dst) = value.reg() else { return };
        match (place, side) {
            (Place::X87(_), _) => self.x87_pop(dst),
            _ if !self.allocation.is_used(dst) => {}
            (Place::Stack(offset), Side::Callee) => {
                self.read(ty.into(), dst, self.frame.incoming(offset))
            }
            (Place::Stack(offset), Side::Caller) => {
                self.read(ty.into(), dst, Mem::at(Gpr::RSP, offset.into()))
            }
            (Place::Reg(_) | Place::StackBytes { .. } | Place::InText, _) => {
                unreachable!("a value cannot arrive in {place:?}")
            }
        }
    }
}
