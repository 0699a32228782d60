//! Selects AArch64 instructions, for the base architecture (Armv8.0-A).
//!
//! [`load_store`](super::load_store) has put each operation's operands in registers by the time it
//! comes here.

mod arithmetic;
mod atomic;
mod branch;
mod choice;
pub(super) mod constraints;
pub(super) mod convention;
mod frame;
mod fuse;
mod hardening;
mod machine;
mod memory;
mod pair;

use rcc_isa::aarch64::{Aarch64, Domain, Hint, Setting, Size};

use crate::codegen::code::Referent;
use crate::codegen::load_store::{
    self, Arrival, Callee, Direction, Memory, Reference, Select, Source,
};
use crate::ir::{AtomicOp, BinaryOp, Cond, Conversion, Half, Inst, Label, Operand, Ordering};
use crate::ir::{PhysReg, Reach, Special, Stored, SymbolId, Type, UnaryOp};
use crate::object::elf;
use machine::{FP, SP, SPARE, fpr, gpr, precision, size};

pub(crate) type Selector = load_store::Selector<Aarch64>;
type Emitter<'a> = load_store::Emitter<'a, Aarch64>;

impl Select for Emitter<'_> {
    #[inline]
    fn copy(&mut self, ty: Type, dst: PhysReg, src: PhysReg) {
        match ty {
            Type::I32 | Type::I64 => self.asm.mov(size(ty), gpr(dst), gpr(src)),
            Type::F32 | Type::F64 => self.asm.fmov(precision(ty), fpr(dst), fpr(src)),
            _ => self.asm.mov_vector(fpr(dst), fpr(src)),
        }
    }

    #[inline]
    fn constant(&mut self, ty: Type, dst: PhysReg, bits: i64) {
        if ty.is_integer() {
            self.integer_constant(ty, gpr(dst), bits);
        } else {
            self.float_constant(ty, fpr(dst), bits);
        }
    }

    #[inline]
    fn access(&mut self, direction: Direction, stored: Stored, reg: PhysReg, memory: Memory) {
        self.load_or_store(direction, stored, reg, memory);
    }

    fn address_of(&mut self, dst: PhysReg, memory: Memory) {
        self.compute_address(dst, memory);
    }

    fn near_address(&mut self, dst: PhysReg, reference: Reference) {
        self.relocate(elf::R_AARCH64_ADR_PREL_PG_HI21, reference);
        self.asm.adrp(gpr(dst), 0);
        self.relocate(elf::R_AARCH64_ADD_ABS_LO12_NC, reference);
        self.asm.add_imm(Size::X, gpr(dst), gpr(dst), 0);
    }

    fn branch(&mut self, cond: Cond, ty: Type, lhs: PhysReg, rhs: Source, target: Label) {
        self.test_and_branch(cond, ty, lhs, rhs, target);
    }

    fn jump(&mut self, target: Label) {
        self.asm.b(self.label(target));
    }

    fn mark_branch_target(&mut self, arrival: Arrival) {
        self.allow_arrival(arrival);
    }

    fn prologue(&mut self) {
        self.set_frame_up();
    }

    fn epilogue(&mut self) {
        self.take_frame_down();
    }

    #[inline]
    fn fuse(&mut self, insts: &[Inst]) -> Option<usize> {
        self.fuse_run(insts)
    }

    fn unary(&mut self, op: UnaryOp, ty: Type, dst: PhysReg, src: PhysReg) {
        if ty.is_integer() {
            self.integer_unary(op, size(ty), gpr(dst), gpr(src));
        } else {
            self.float_unary(op, precision(ty), fpr(dst), fpr(src));
        }
    }

    fn binary(&mut self, op: BinaryOp, ty: Type, dst: PhysReg, lhs: PhysReg, rhs: Source) {
        match rhs {
            Source::Constant(rhs) => self.with_constant(op, ty, gpr(dst), gpr(lhs), rhs),
            Source::Reg(rhs) if ty.is_integer() => {
                self.with_register(op, size(ty), gpr(dst), gpr(lhs), gpr(rhs));
            }
            Source::Reg(rhs) => self.float_binary(op, precision(ty), fpr(dst), fpr(lhs), fpr(rhs)),
        }
    }

    fn carry(&mut self, op: (BinaryOp, Half), ty: Type, dst: PhysReg, lhs: PhysReg, rhs: Source) {
        self.with_carry(op, ty, gpr(dst), gpr(lhs), rhs);
    }

    fn funnel(&mut self, ty: Type, count: u8, dst: PhysReg, high: PhysReg, low: PhysReg) {
        self.asm.extr(size(ty), gpr(dst), gpr(high), gpr(low), count.into());
    }

    fn convert(&mut self, op: Conversion, from: Type, to: Type, dst: PhysReg, src: PhysReg) {
        self.conversion(op, from, to, dst, src);
    }

    fn compare(&mut self, cond: Cond, ty: Type, dst: PhysReg, lhs: PhysReg, rhs: Source) {
        self.set_flags(cond, ty, lhs, rhs);
        self.asm.cset(Size::W, gpr(dst), branch::flag(cond, ty));
    }

    fn symbol_address(&mut self, reach: Reach, dst: PhysReg, symbol: SymbolId) {
        self.find_symbol(reach, gpr(dst), Referent::Symbol(symbol));
    }

    fn atomic(&mut self, op: AtomicOp, stored: Stored, dst: PhysReg, operands: [Operand; 3]) {
        self.update_exclusively(op, stored, dst, operands);
    }

    fn fence(&mut self, ordering: Ordering) {
        if ordering != Ordering::Compiler {
            self.asm.dmb(Domain::Ish);
        }
    }

    fn prefetch(&mut self, memory: Memory) {
        self.prefetch_for_reading(memory);
    }

    fn alloca(&mut self, dst: PhysReg, size: PhysReg, align: u32) {
        self.grow_stack(dst, size, align);
    }

    fn set_stack(&mut self, src: PhysReg) {
        self.address_of(SP, Memory::at(src, 0));
    }

    fn keep_frame(&mut self, buffer: PhysReg) {
        self.address_of(SPARE, Memory::at(SP, 0));
        self.write(Type::I64.into(), FP, Memory::at(buffer, 0));
        self.write(Type::I64.into(), SPARE, Memory::at(buffer, 16));
    }

    fn long_jump(&mut self, buffer: PhysReg) {
        let [target, stack] = PhysReg::run(PhysReg::general(0));
        for (reg, offset) in [(FP, 0), (target, 8), (stack, 16)] {
            self.read(Type::I64.into(), reg, Memory::at(buffer, offset));
        }
        self.set_stack(stack);
        self.jump_to(Callee::At(target));
    }

    fn recover_frame(&mut self) {
        self.recover_slot_base();
    }

    fn special(&mut self, which: Special, dst: PhysReg) {
        match which {
            Special::StackPointer => self.address_of(dst, Memory::at(SP, 0)),
            Special::FrameAddress => self.copy(Type::I64, dst, FP),
            Special::ReturnAddress => self.return_address(dst),
            Special::Exception => self.copy(Type::I64, dst, PhysReg::general(0)),
            Special::ThreadPointer => self.asm.mrs(gpr(dst), Setting::ThreadPointer),
        }
    }

    fn call(&mut self, callee: Callee) {
        match callee {
            Callee::Named(symbol) => {
                self.relocate(elf::R_AARCH64_CALL26, Referent::Symbol(symbol));
                self.asm.bl(0);
            }
            Callee::At(address) => self.asm.blr(gpr(address)),
        }
    }

    fn jump_to(&mut self, target: Callee) {
        match target {
            Callee::Named(symbol) => {
                self.relocate(elf::R_AARCH64_JUMP26, Referent::Symbol(symbol));
                self.asm.b(0);
            }
            Callee::At(address) => self.asm.br(gpr(address)),
        }
    }

    fn ret(&mut self) {
        self.asm.ret();
    }

    fn nop(&mut self) {
        self.asm.named_hint(Hint::Nop);
    }

    fn trap(&mut self) {
        /// The comment by which Linux knows `__builtin_trap`.
        const BUILTIN_TRAP: i64 = 1000;
        self.asm.brk(BUILTIN_TRAP);
    }
}
