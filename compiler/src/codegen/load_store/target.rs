//! What a load/store target supplies: a description, and the code for each operation.

use rcc_isa::fixed::Architecture;

use super::{Direction, Memory, Reference, Source};
use crate::codegen::Options;
use crate::codegen::frame::Layout;
use crate::ir::{AtomicOp, BinaryOp, Call, Cond, Conversion, Function, Half, Inst, Label, Operand};
use crate::ir::{Ordering, PhysReg, Reach, RegSet, Special, Stored, SymbolId, Type, UnaryOp};
use crate::object::elf::RelocationType;
use crate::regalloc::{Allocation, Machine};

/// Describes a target. It is implemented for the marker type of the target's encoder.
pub(crate) trait Isa: Architecture + Sized {
    const MACHINE: &'static Machine;
    /// The type of an address.
    const WORD: Type;
    const STACK_POINTER: PhysReg;
    /// A register that a store can take zero from.
    const ZERO: Option<PhysReg>;
    /// Two general and two float registers that are never allocated, for operands and results
    /// whose homes are in memory. The general ones must be able to serve as bases.
    const SCRATCH: [[PhysReg; 2]; 2];

    /// What the prologue and the epilogue need to know.
    type Shape: Copy;

    /// The preserved registers that the function needs for itself.
    fn reserved(function: &Function, options: &Options) -> RegSet;

    /// Computes `layout`, and the frame around it.
    fn frame(
        function: &Function,
        options: &Options,
        allocation: &Allocation,
        layout: &mut Layout,
    ) -> Result<Frame<Self::Shape>, String>;

    /// The bytes from the start of an instruction to where a relocation of this kind points.
    fn field_offset(_: RelocationType) -> u32 {
        0
    }
}

/// A function's frame, as it is between the prologue and the epilogue.
#[derive(Clone, Copy)]
pub(crate) struct Frame<Shape> {
    /// The lowest address of the [`Layout`].
    pub(crate) bottom: Memory,
    /// The stack pointer as the caller had it.
    pub(crate) top: Memory,
    /// `None` if there is neither a prologue nor an epilogue.
    pub(crate) shape: Option<Shape>,
}

#[derive(Clone, Copy)]
pub(crate) enum Callee {
    Named(SymbolId),
    At(PhysReg),
}

/// How an indirect branch comes to a place.
#[derive(Clone, Copy)]
pub(crate) enum Arrival {
    Call,
    Jump,
}

/// Emits a target's instructions. It is implemented for the target's [`Emitter`](super::Emitter).
///
/// An operation's `dst` may be one of its inputs. Constants and offsets have any size, so a target
/// keeps a register of its own to build them in. The operations of the first group change no other
/// register but `dst`; those of the second may use the scratch registers once they have read them.
pub(crate) trait Select {
    fn copy(&mut self, ty: Type, dst: PhysReg, src: PhysReg);
    /// A float is given as its bits.
    fn constant(&mut self, ty: Type, dst: PhysReg, bits: i64);
    fn access(&mut self, direction: Direction, stored: Stored, reg: PhysReg, memory: Memory);
    fn address_of(&mut self, dst: PhysReg, memory: Memory);
    /// The address of something that lies at a fixed distance from the code.
    fn near_address(&mut self, dst: PhysReg, reference: Reference);
    fn branch(&mut self, cond: Cond, ty: Type, lhs: PhysReg, rhs: Source, target: Label);
    fn jump(&mut self, target: Label);
    /// Tells a processor that checks indirect branches that one may come here.
    fn mark_branch_target(&mut self, _: Arrival) {}
    /// Runs only if the frame has a shape.
    fn prologue(&mut self);
    /// Takes down a frame that has a shape. It may use the first scratch register.
    fn epilogue(&mut self);

    /// May emit a run of instructions from the start of `insts`, and then returns its length.
    fn fuse(&mut self, insts: &[Inst]) -> Option<usize>;
    fn unary(&mut self, op: UnaryOp, ty: Type, dst: PhysReg, src: PhysReg);
    /// A constant `rhs` is an integer; if it counts a shift, it is below the width.
    fn binary(&mut self, op: BinaryOp, ty: Type, dst: PhysReg, lhs: PhysReg, rhs: Source);
    /// Half of a sum or difference of two words. Nothing of the first group changes the carry.
    fn carry(&mut self, op: (BinaryOp, Half), ty: Type, dst: PhysReg, lhs: PhysReg, rhs: Source);
    fn funnel(&mut self, ty: Type, count: u8, dst: PhysReg, high: PhysReg, low: PhysReg);
    fn convert(&mut self, op: Conversion, from: Type, to: Type, dst: PhysReg, src: PhysReg);
    fn compare(&mut self, cond: Cond, ty: Type, dst: PhysReg, lhs: PhysReg, rhs: Source);
    fn symbol_address(&mut self, reach: Reach, dst: PhysReg, symbol: SymbolId);
    /// The operands are the pointer, the value and the expected value.
    fn atomic(&mut self, op: AtomicOp, stored: Stored, dst: PhysReg, operands: [Operand; 3]);
    fn fence(&mut self, ordering: Ordering);
    fn prefetch(&mut self, memory: Memory);
    fn alloca(&mut self, dst: PhysReg, size: PhysReg, align: u32);
    fn set_stack(&mut self, src: PhysReg);
    /// These three are the instructions of the same names. A buffer is laid out as gcc does it.
    fn keep_frame(&mut self, buffer: PhysReg);
    /// `buffer` is the first scratch register, and no other register holds anything.
    fn long_jump(&mut self, buffer: PhysReg);
    fn recover_frame(&mut self);
    fn special(&mut self, which: Special, dst: PhysReg);
    /// Does what the convention asks before a call or a tail call, beyond placing the arguments.
    fn announce(&mut self, _: &Call) {}
    /// Whether a tail call may go to this named callee without finding its address first.
    fn jumps_by_name(&self, call: &Call) -> bool {
        !call.shape.avoids_plt
    }
    /// Calls with the arguments already in their places.
    fn call(&mut self, callee: Callee);
    /// Jumps without saving a return address.
    fn jump_to(&mut self, target: Callee);
    fn ret(&mut self);
    fn nop(&mut self);
    fn trap(&mut self);

    #[inline]
    fn read(&mut self, stored: Stored, dst: PhysReg, memory: Memory) {
        self.access(Direction::Load, stored, dst, memory);
    }

    #[inline]
    fn write(&mut self, stored: Stored, src: PhysReg, memory: Memory) {
        self.access(Direction::Store, stored, src, memory);
    }
}
