//! Selects instructions for 32-bit big-endian PowerPC.
//!
//! [`load_store`](super::load_store) has put each operation's operands in registers by the time it
//! comes here, and lowering has split 64-bit integers into halves.

mod atomic;
mod branch;
mod carry;
pub(super) mod constraints;
pub(super) mod convention;
mod float;
mod frame;
mod fuse;
mod integer;
mod machine;
mod memory;
mod symbol;

use rcc_isa::powerpc::PowerPc;

use crate::codegen::code::Referent;
use crate::codegen::load_store::{self, Callee, Direction, Memory, Reference, Select, Source};
use crate::ir::{AtomicOp, BinaryOp, Call, Cond, Conversion, Half, Inst, Label, Operand, Ordering};
use crate::ir::{PhysReg, Place, Reach, Special, Stored, SymbolId, Transfer, Type, UnaryOp};
use crate::object::elf;
use machine::{FIRST_ARGUMENT, FRAME_POINTER, FRAME_TOP, R0, SP, THREAD_POINTER, fpr, gpr};

pub(crate) type Selector = load_store::Selector<PowerPc>;
type Emitter<'a> = load_store::Emitter<'a, PowerPc>;

impl Select for Emitter<'_> {
    #[inline]
    fn copy(&mut self, ty: Type, dst: PhysReg, src: PhysReg) {
        match ty {
            _ if dst == src => {}
            Type::I32 => self.asm.mr(gpr(dst), gpr(src)),
            _ => self.asm.fmr(fpr(dst), fpr(src)),
        }
    }

    #[inline]
    fn constant(&mut self, ty: Type, dst: PhysReg, bits: i64) {
        if ty.is_integer() {
            self.integer_constant(dst, bits);
        } else {
            self.float_constant(ty, dst, bits);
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
        self.approach(dst, reference);
        self.asm.addi(gpr(dst), machine::base(dst), 0);
    }

    fn branch(&mut self, cond: Cond, ty: Type, lhs: PhysReg, rhs: Source, target: Label) {
        let outcome = self.test(cond, ty, lhs, rhs);
        self.branch_if(outcome, target);
    }

    fn jump(&mut self, target: Label) {
        self.asm.b(self.label(target));
    }

    fn prologue(&mut self) {
        self.set_frame_up();
    }

    fn epilogue(&mut self) {
        self.take_frame_down();
    }

    #[inline]
    fn fuse(&mut self, insts: &[Inst]) -> Option<usize> {
        let fused = match insts[0] {
            Inst::Load { address, .. } | Inst::Store { address, .. } => {
                address.base.symbol().and_then(|symbol| self.access_symbol(symbol, &insts[0]))
            }
            Inst::Binary { op: BinaryOp::Add | BinaryOp::Sub, .. }
            | Inst::Unary { op: UnaryOp::Neg, .. }
            | Inst::AddressOf { .. }
            | Inst::Compare { .. } => self.carry_chain(insts),
            _ => None,
        };
        fused.or_else(|| self.function.settings.optimizes().then(|| self.fuse_run(insts))?)
    }

    fn unary(&mut self, op: UnaryOp, ty: Type, dst: PhysReg, src: PhysReg) {
        if ty.is_integer() {
            self.integer_unary(op, dst, src);
        } else {
            self.float_unary(op, fpr(dst), fpr(src));
        }
    }

    fn binary(&mut self, op: BinaryOp, ty: Type, dst: PhysReg, lhs: PhysReg, rhs: Source) {
        match rhs {
            Source::Constant(rhs) => self.with_constant(op, dst, lhs, rhs),
            Source::Reg(rhs) if ty.is_integer() => self.with_register(op, dst, lhs, rhs),
            Source::Reg(rhs) => self.float_binary(op, ty, fpr(dst), fpr(lhs), fpr(rhs)),
        }
    }

    fn carry(&mut self, op: (BinaryOp, Half), _: Type, dst: PhysReg, lhs: PhysReg, rhs: Source) {
        self.with_carry(op, dst, lhs, rhs);
    }

    fn funnel(&mut self, _: Type, count: u8, dst: PhysReg, high: PhysReg, low: PhysReg) {
        self.shift_across(count.into(), dst, high, low);
    }

    fn convert(&mut self, op: Conversion, from: Type, to: Type, dst: PhysReg, src: PhysReg) {
        match op {
            Conversion::SignExtend8 => self.asm.extsb(gpr(dst), gpr(src)),
            Conversion::SignExtend16 => self.asm.extsh(gpr(dst), gpr(src)),
            Conversion::ZeroExtend8 => self.asm.clrlwi(gpr(dst), gpr(src), 24),
            Conversion::ZeroExtend16 => self.asm.clrlwi(gpr(dst), gpr(src), 16),
            Conversion::SignExtend32 | Conversion::ZeroExtend32 => self.copy(to, dst, src),
            Conversion::SignedToFloat => self.signed_to_float(to, dst, src),
            Conversion::UnsignedToFloat => self.unsigned_to_float(to, dst, src),
            Conversion::FloatToSigned => self.float_to_signed(dst, src),
            Conversion::FloatToUnsigned => self.float_to_unsigned(dst, src),
            Conversion::FloatToFloat => self.round_to(to, dst, src),
            Conversion::LowSingle | Conversion::HighSingle => {
                unreachable!("PowerPC does not pair singles")
            }
            Conversion::Bitcast => {
                self.write(from.into(), src, frame::BRIDGE);
                self.read(to.into(), dst, frame::BRIDGE);
            }
        }
    }

    fn compare(&mut self, cond: Cond, ty: Type, dst: PhysReg, lhs: PhysReg, rhs: Source) {
        self.truth_value(cond, ty, dst, lhs, rhs);
    }

    fn symbol_address(&mut self, reach: Reach, dst: PhysReg, symbol: SymbolId) {
        self.find_symbol(reach, dst, Referent::Symbol(symbol));
    }

    fn atomic(&mut self, op: AtomicOp, stored: Stored, dst: PhysReg, operands: [Operand; 3]) {
        self.update_with_reservation(op, stored, dst, operands);
    }

    fn fence(&mut self, ordering: Ordering) {
        match ordering {
            Ordering::Compiler => {}
            Ordering::AcquireRelease => self.asm.lwsync(),
            Ordering::Sequential => self.asm.sync(),
        }
    }

    fn prefetch(&mut self, memory: Memory) {
        let index = self.index_of(memory);
        self.asm.dcbt(machine::base(memory.base), gpr(index));
    }

    fn alloca(&mut self, dst: PhysReg, size: PhysReg, align: u32) {
        self.grow_stack(dst, size, align);
    }

    fn set_stack(&mut self, src: PhysReg) {
        self.shrink_stack(src);
    }

    /// The back chain is kept too, since later arrays may have taken its place.
    fn keep_frame(&mut self, buffer: PhysReg) {
        self.read(Type::I32.into(), R0, Memory::at(SP, 0));
        for (reg, offset) in [(FRAME_POINTER, 0), (R0, 8), (SP, 12)] {
            self.write(Type::I32.into(), reg, Memory::at(buffer, offset));
        }
    }

    fn long_jump(&mut self, buffer: PhysReg) {
        let [target, chain, stack] = PhysReg::run(FIRST_ARGUMENT);
        for (reg, offset) in [(FRAME_POINTER, 0), (target, 4), (chain, 8), (stack, 12)] {
            self.read(Type::I32.into(), reg, Memory::at(buffer, offset));
        }
        self.write(Type::I32.into(), chain, Memory::at(stack, 0));
        self.copy(Type::I32, SP, stack);
        self.jump_to(Callee::At(target));
    }

    fn recover_frame(&mut self) {
        if self.frame.top.base == FRAME_TOP {
            self.read(Type::I32.into(), FRAME_TOP, Memory::at(SP, 0));
        }
        self.recover_bases();
    }

    fn special(&mut self, which: Special, dst: PhysReg) {
        match which {
            // Wherever the stack pointer moves, the back chain moves with it.
            Special::StackPointer | Special::FrameAddress => self.copy(Type::I32, dst, SP),
            Special::Exception => self.copy(Type::I32, dst, FIRST_ARGUMENT),
            Special::ThreadPointer => self.copy(Type::I32, dst, THREAD_POINTER),
            Special::ReturnAddress => {
                self.read(Type::I32.into(), dst, self.frame.top.plus(frame::SAVED_LINK));
            }
        }
    }

    fn announce(&mut self, call: &Call) {
        /// The bit that tells a variadic function whether any float register holds an argument.
        const HAS_FLOATS: i64 = 6;
        if call.shape.is_variadic {
            let is_float = |it: &Transfer| matches!(it.place, Place::Reg(reg) if !reg.is_general());
            if self.function.transfers(call.arguments).iter().any(is_float) {
                self.asm.crset(HAS_FLOATS);
            } else {
                self.asm.crclr(HAS_FLOATS);
            }
        }
    }

    /// The epilogue restores the register that a position-independent stub needs.
    fn jumps_by_name(&self, call: &Call) -> bool {
        symbol::is_direct(call)
    }

    fn call(&mut self, callee: Callee) {
        match callee {
            Callee::Named(symbol) => self.call_by_name(Referent::Symbol(symbol)),
            Callee::At(address) => {
                self.asm.mtctr(gpr(address));
                self.asm.bctrl();
            }
        }
    }

    fn jump_to(&mut self, target: Callee) {
        match target {
            Callee::Named(symbol) => {
                self.relocate(elf::R_PPC_REL24, Referent::Symbol(symbol));
                self.asm.b(0);
            }
            Callee::At(address) => {
                self.asm.mtctr(gpr(address));
                self.asm.bctr();
            }
        }
    }

    fn ret(&mut self) {
        self.asm.blr();
    }

    fn nop(&mut self) {
        self.asm.nop();
    }

    fn trap(&mut self) {
        self.asm.trap();
    }
}
