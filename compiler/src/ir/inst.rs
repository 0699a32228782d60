//! The instructions.

use super::{Address, AsmId, CallId, Label, Operand, Reg, Span, Stored, SwitchId, SymbolId, Type};
use crate::target::{Optimize, Settings};

/// One instruction. It reads all its operands before it writes `dst`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[rustfmt::skip]
pub(crate) enum Inst {
    Nop,
    Label(Label),
    /// The code that follows is expected to run rarely.
    Cold,
    /// In optimised code: what follows runs this often while the function is called [`ONCE`] times.
    Frequency(u32),
    /// In optimised code: the label that follows is the top of a hot loop.
    AlignLoop,
    /// From the allocator, in a function that builds its frame only on some paths.
    Frame(Framing),

    Copy { ty: Type, dst: Reg, src: Operand },
    Unary { op: UnaryOp, ty: Type, dst: Reg, src: Operand },
    Binary { op: BinaryOp, ty: Type, dst: Reg, lhs: Operand, rhs: Operand },
    Convert { op: Conversion, from: Type, to: Type, dst: Reg, src: Operand },
    /// Sets the `I32` `dst` to 1 if the test holds, else to 0.
    Compare { cond: Cond, ty: Type, dst: Reg, lhs: Operand, rhs: Operand },
    /// Copies `src` to `dst` if the test holds; else `dst` keeps its value. Floats are tested only
    /// with `Trait::SELECTS_BY_FLOATS`, and copied only with `Trait::SELECTS_FLOATS`.
    CopyIf { cond: Cond, ty: Type, dst: Reg, lhs: Operand, rhs: Operand, src: Operand },
    /// Both words of a product; `op` is the operation that gives the high one.
    MulWide { op: BinaryOp, ty: Type, low: Reg, high: Reg, lhs: Operand, rhs: Operand },
    /// The low word of `high:low` shifted right by `count`, which is above 0 and below the width.
    Funnel { ty: Type, count: u8, dst: Reg, high: Operand, low: Operand },
    /// Half of a sum or difference of two words. The upper half comes right after the lower one, which
    /// is never dead code, and takes its carry or borrow. Only moves may be put between them.
    Carry { op: BinaryOp, half: Half, ty: Type, dst: Reg, lhs: Operand, rhs: Operand },
    /// One instruction from the target's tables, such as an intrinsic. An operand that is not a
    /// register is a constant of the type that the operation reads there, and unused ones are zero.
    /// The processor may lack the instruction, so it never moves to where it might not have run.
    Machine { op: MachineOp, immediate: u8, dst: Reg, operands: [Operand; 3] },

    AddressOf { ty: Type, dst: Reg, address: Address },
    SymbolAddress { reach: Reach, dst: Reg, symbol: SymbolId },
    /// The address of a label, for [`Inst::IndirectJump`].
    LabelAddress { dst: Reg, label: Label },
    /// A load. On x86-64 and AArch64 it needs no alignment.
    Load { stored: Stored, access: Access, dst: Reg, address: Address },
    Store { stored: Stored, access: Access, src: Operand, address: Address },
    /// For the optimiser: copies at most [`MAX_BLOCK`] bytes, between places that are the same or apart.
    CopyBytes { size: u32, to: Operand, from: Operand },
    /// For the optimiser: sets at most [`MAX_BLOCK`] bytes to the low byte of `byte`.
    FillBytes { size: u32, to: Operand, byte: Operand },
    /// For the optimiser: sets the `I32` `dst` to whether `src` comes to a constant in the end.
    IsConstant { ty: Type, dst: Reg, src: Operand },
    /// For the optimiser: `__builtin_object_size`.
    ObjectSize { mode: u8, is_dynamic: bool, dst: Reg, pointer: Operand },
    /// For the optimiser: copies `pointer`, and tells [`Inst::ObjectSize`] what starts there.
    Extent { of: Extent, dst: Reg, pointer: Operand, size: Operand },
    /// An atomic operation on an integer; `dst` gets the old value.
    Atomic { op: AtomicOp, stored: Stored, dst: Reg, pointer: Operand, value: Operand, expected: Operand },
    /// Keeps the compiler and the processor from moving memory accesses across it.
    Fence(Ordering),
    Prefetch { address: Address },

    /// Allocates `size` bytes of stack, aligned to `align`, until a [`Inst::SetStack`] or a return.
    Alloca { dst: Reg, size: Operand, align: u32 },
    Special { which: Special, dst: Reg },
    /// Frees the stack allocated since [`Special::StackPointer`] gave `src`.
    SetStack { src: Operand },
    /// Stores the frame pointer and the stack pointer in a buffer whose second word is a label's address.
    KeepFrame { buffer: Operand },
    /// Restores those two registers, and goes to that label.
    LongJump { buffer: Operand },
    /// Follows such a label, where all other registers are lost, and finds the rest of the frame.
    RecoverFrame,

    Call(CallId),
    Asm(AsmId),
    /// Jumps if the test holds, else goes on.
    Branch { cond: Cond, ty: Type, lhs: Operand, rhs: Operand, target: Label },
    Jump(Label),
    Switch { ty: Type, value: Operand, switch: SwitchId },
    /// Jumps to one of the function's [`addressed_labels`](super::Function::addressed_labels).
    IndirectJump { target: Operand },
    /// Returns, with these [`transfers`](super::Function::transfers) as the result.
    Return(Span),
    /// Stops the program.
    Trap,
    /// A point that is never reached.
    Unreachable,
}

/// The [`Inst::Frequency`] of code that runs once in each call.
pub(crate) const ONCE: u32 = 256;
/// The most bytes that are copied or filled without a call.
pub(crate) const MAX_BLOCK: u32 = 256;

/// The most bytes that are copied or filled without a call.
pub(crate) fn max_block(settings: &Settings) -> u32 {
    if settings.optimize == Optimize::Size { 48 } else { MAX_BLOCK }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Half {
    Lower,
    Upper,
}

/// What an [`Inst::Frame`] says of the code that follows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Framing {
    /// It is reached without a frame.
    Absent,
    /// It needs the prologue first.
    Build,
    /// It is reached with a frame.
    Present,
}

/// What has the size of an [`Inst::Extent`]. The largest size says that there is no limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Extent {
    Object,
    Member,
    /// Nothing: the value is a number now, though it was made from pointers.
    Lost,
}

const _: () = assert!(size_of::<Inst>() == 20);

impl Inst {
    /// Whether the next instruction can run right after this one.
    pub(crate) fn falls_through(&self) -> bool {
        !matches!(
            self,
            Self::Jump(_)
                | Self::Switch { .. }
                | Self::IndirectJump { .. }
                | Self::LongJump { .. }
                | Self::Return(_)
                | Self::Trap
                | Self::Unreachable
        )
    }

    /// The register that this instruction writes, unless it may write several.
    #[inline]
    pub(crate) fn dst_mut(&mut self) -> Option<&mut Reg> {
        match self {
            Self::Copy { dst, .. }
            | Self::Unary { dst, .. }
            | Self::Binary { dst, .. }
            | Self::Convert { dst, .. }
            | Self::Compare { dst, .. }
            | Self::CopyIf { dst, .. }
            | Self::Funnel { dst, .. }
            | Self::Carry { dst, .. }
            | Self::IsConstant { dst, .. }
            | Self::ObjectSize { dst, .. }
            | Self::Extent { dst, .. }
            | Self::Machine { dst, .. }
            | Self::AddressOf { dst, .. }
            | Self::SymbolAddress { dst, .. }
            | Self::LabelAddress { dst, .. }
            | Self::Load { dst, .. }
            | Self::Atomic { dst, .. }
            | Self::Alloca { dst, .. }
            | Self::Special { dst, .. } => Some(dst),
            _ => None,
        }
    }

    #[inline]
    pub(crate) fn dst(mut self) -> Option<Reg> {
        self.dst_mut().copied()
    }

    #[inline]
    pub(crate) fn address_mut(&mut self) -> Option<&mut Address> {
        match self {
            Self::AddressOf { address, .. }
            | Self::Load { address, .. }
            | Self::Store { address, .. }
            | Self::Prefetch { address } => Some(address),
            _ => None,
        }
    }

    /// Visits the operands that the instruction itself holds, apart from an address.
    #[inline]
    pub(crate) fn for_each_operand_mut(&mut self, mut visit: impl FnMut(&mut Operand)) {
        match self {
            Self::Copy { src, .. }
            | Self::Unary { src, .. }
            | Self::Convert { src, .. }
            | Self::Store { src, .. }
            | Self::IsConstant { src, .. }
            | Self::ObjectSize { pointer: src, .. }
            | Self::SetStack { src }
            | Self::KeepFrame { buffer: src }
            | Self::LongJump { buffer: src }
            | Self::Alloca { size: src, .. }
            | Self::Switch { value: src, .. }
            | Self::IndirectJump { target: src } => visit(src),
            Self::Binary { lhs, rhs, .. }
            | Self::Compare { lhs, rhs, .. }
            | Self::MulWide { lhs, rhs, .. }
            | Self::Funnel { high: lhs, low: rhs, .. }
            | Self::Carry { lhs, rhs, .. }
            | Self::CopyBytes { to: lhs, from: rhs, .. }
            | Self::FillBytes { to: lhs, byte: rhs, .. }
            | Self::Extent { pointer: lhs, size: rhs, .. }
            | Self::Branch { lhs, rhs, .. } => {
                visit(lhs);
                visit(rhs);
            }
            Self::CopyIf { lhs: a, rhs: b, src: c, .. }
            | Self::Atomic { pointer: a, value: b, expected: c, .. } => {
                visit(a);
                visit(b);
                visit(c);
            }
            Self::Machine { operands, .. } => operands.iter_mut().for_each(visit),
            _ => {}
        }
    }

    /// What a branch, a boolean or a conditional move depends on.
    #[inline]
    pub(crate) fn comparison(&self) -> Option<(Cond, Type, [Operand; 2])> {
        match *self {
            Self::Branch { cond, ty, lhs, rhs, .. }
            | Self::Compare { cond, ty, lhs, rhs, .. }
            | Self::CopyIf { cond, ty, lhs, rhs, .. } => Some((cond, ty, [lhs, rhs])),
            _ => None,
        }
    }

    /// Whether writing `dst` is all that the instruction does.
    pub(crate) fn is_pure(&self) -> bool {
        match self {
            Self::Load { access, .. } => *access == Access::Plain,
            Self::Atomic { .. } | Self::Alloca { .. } | Self::Carry { .. } => false,
            Self::Machine { op, .. } => op.is_pure(),
            other => other.dst().is_some(),
        }
    }
}

/// The operation of an [`Inst::Machine`], by its number among the target's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct MachineOp(u16);

impl MachineOp {
    const HAS_EFFECTS: u16 = 1 << 15;

    /// An operation whose result depends on its operands alone.
    pub(crate) fn pure(number: u16) -> Self {
        Self(number)
    }

    /// An operation that may read and write any memory, or the processor's state.
    pub(crate) fn with_effects(number: u16) -> Self {
        Self(number | Self::HAS_EFFECTS)
    }

    pub(crate) fn number(self) -> u16 {
        self.0 & !Self::HAS_EFFECTS
    }

    pub(crate) fn is_pure(self) -> bool {
        self.0 & Self::HAS_EFFECTS == 0
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum UnaryOp {
    /// Negates an integer, or flips a float's sign.
    Neg,
    Not,
    ByteSwap,
    /// Undefined for zero.
    LeadingZeros,
    /// Undefined for zero.
    TrailingZeros,
    /// Only where the processor has the instruction.
    PopCount,
    /// Clears a float's sign.
    Abs,
    /// Not on PowerPC.
    Sqrt,
}

/// Integer operations wrap around. The first four also apply to floats.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum BinaryOp {
    Add,
    Sub,
    Mul,
    Div,
    UDiv,
    Rem,
    URem,
    /// The upper half of the signed double-width product.
    MulHigh,
    UMulHigh,
    And,
    Or,
    Xor,
    /// Shifts and rotations read their count as an `I32`, which must be below the width,
    /// unless the target has `Trait::MASKS_SHIFT_COUNTS`.
    Shl,
    /// Shifts zeros in.
    Shr,
    /// Shifts the sign in.
    Sar,
    /// Unlike a shift, takes its count modulo the width.
    RotateRight,
    /// Of `F32` or `F64`, `lhs < rhs ? lhs : rhs`. Only with `Trait::HAS_FLOAT_MIN_MAX`, like the next.
    Min,
    /// `lhs > rhs ? lhs : rhs`.
    Max,
    /// The `F64` whose low and high bits are two `F32`. Only with `Trait::PAIRS_SINGLES`.
    PairSingles,
}

impl BinaryOp {
    /// Whether the integer operation gives the same result with its operands exchanged.
    pub(crate) fn commutes(self) -> bool {
        use BinaryOp::*;
        matches!(self, Add | Mul | MulHigh | UMulHigh | And | Or | Xor)
    }

    pub(crate) fn is_shift(self) -> bool {
        matches!(self, Self::Shl | Self::Shr | Self::Sar | Self::RotateRight)
    }

    pub(crate) fn is_division(self) -> bool {
        matches!(self, Self::Div | Self::UDiv | Self::Rem | Self::URem)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Conversion {
    /// Extends the low bits of an `I32` to an `I32` or `I64`.
    SignExtend8,
    ZeroExtend8,
    SignExtend16,
    ZeroExtend16,
    /// From `I32` to `I64`.
    SignExtend32,
    ZeroExtend32,
    SignedToFloat,
    UnsignedToFloat,
    /// Rounds towards zero.
    FloatToSigned,
    FloatToUnsigned,
    FloatToFloat,
    /// The same bits, between `I32` and `F32` or between `I64` and `F64`.
    Bitcast,
    /// The `F32` in the low bits of an `F64`. Only with `Trait::PAIRS_SINGLES`, like the next.
    LowSingle,
    HighSingle,
}

impl Conversion {
    pub(crate) fn keeps_sign(self) -> bool {
        matches!(self, Self::SignExtend8 | Self::SignExtend16 | Self::SignExtend32)
    }

    /// The number of low bits that an extension keeps.
    pub(crate) fn extended_bits(self) -> Option<u32> {
        match self {
            Self::SignExtend8 | Self::ZeroExtend8 => Some(8),
            Self::SignExtend16 | Self::ZeroExtend16 => Some(16),
            Self::SignExtend32 | Self::ZeroExtend32 => Some(32),
            _ => None,
        }
    }
}

impl Stored {
    /// What a load does to a narrow integer.
    pub(crate) fn extension(self) -> Option<Conversion> {
        match self {
            Self::S8 => Some(Conversion::SignExtend8),
            Self::U8 => Some(Conversion::ZeroExtend8),
            Self::S16 => Some(Conversion::SignExtend16),
            Self::U16 => Some(Conversion::ZeroExtend16),
            Self::Whole(_) => None,
        }
    }
}

/// A comparison. The plain orderings are signed for integers. For floats, only `Ne` and the
/// orderings with a `U` hold when an operand is a NaN: there the `U` means "or unordered". An
/// ordering of floats raises the invalid exception for any NaN, unless it is one of the quiet ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Cond {
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    ULt,
    ULe,
    UGt,
    UGe,
    QuietLt,
    QuietLe,
    QuietGt,
    QuietGe,
    QuietULt,
    QuietULe,
    QuietUGt,
    QuietUGe,
}

/// Which NaNs make a comparison raise the invalid exception.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Raises {
    ForAnyNan,
    ForSignalingNan,
}

impl Cond {
    /// Each ordering, and its quiet form.
    const QUIET: [(Self, Self); 8] = [
        (Self::Lt, Self::QuietLt),
        (Self::Le, Self::QuietLe),
        (Self::Gt, Self::QuietGt),
        (Self::Ge, Self::QuietGe),
        (Self::ULt, Self::QuietULt),
        (Self::ULe, Self::QuietULe),
        (Self::UGt, Self::QuietUGt),
        (Self::UGe, Self::QuietUGe),
    ];

    /// The same test of floats, for which a quiet NaN raises nothing.
    pub(crate) fn quiet(self) -> Self {
        Self::QUIET.iter().find(|pair| pair.0 == self).map_or(self, |pair| pair.1)
    }

    /// A test of floats as one of the first ten, and apart from that, what it raises.
    pub(crate) fn split(self) -> (Self, Raises) {
        match Self::QUIET.iter().find(|pair| pair.1 == self) {
            Some(&(plain, _)) => (plain, Raises::ForSignalingNan),
            None if self.is_equality() => (self, Raises::ForSignalingNan),
            None => (self, Raises::ForAnyNan),
        }
    }

    /// The condition that holds exactly when this one does not, for operands of type `ty`.
    pub(crate) fn negated(self, ty: Type) -> Self {
        use Cond::*;
        let (of_integers, of_floats) = match self {
            Eq => (Ne, Ne),
            Ne => (Eq, Eq),
            Lt => (Ge, UGe),
            Le => (Gt, UGt),
            Gt => (Le, ULe),
            Ge => (Lt, ULt),
            ULt => (UGe, Ge),
            ULe => (UGt, Gt),
            UGt => (ULe, Le),
            UGe => (ULt, Lt),
            quiet => return quiet.split().0.negated(ty).quiet(),
        };
        if ty.is_integer() { of_integers } else { of_floats }
    }

    /// The same test with its operands exchanged.
    pub(crate) fn swapped(self) -> Self {
        use Cond::*;
        match self {
            Eq | Ne => self,
            Lt => Gt,
            Le => Ge,
            Gt => Lt,
            Ge => Le,
            ULt => UGt,
            ULe => UGe,
            UGt => ULt,
            UGe => ULe,
            quiet => quiet.split().0.swapped().quiet(),
        }
    }

    /// The same ordering of unsigned integers.
    pub(crate) fn as_unsigned(self) -> Self {
        match self {
            Self::Lt => Self::ULt,
            Self::Le => Self::ULe,
            Self::Gt => Self::UGt,
            Self::Ge => Self::UGe,
            other => other,
        }
    }

    pub(crate) fn is_equality(self) -> bool {
        matches!(self, Self::Eq | Self::Ne)
    }

    pub(crate) fn is_unsigned(self) -> bool {
        matches!(self, Self::ULt | Self::ULe | Self::UGt | Self::UGe)
    }
}

/// Whether a memory access may be merged, moved or removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Access {
    Plain,
    /// Happens exactly as written. With fences around it, this is an atomic load or store.
    Volatile,
}

/// A sequentially consistent read-modify-write. Others are loops around `CompareExchange`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum AtomicOp {
    Exchange,
    Add,
    /// Stores `value` if the old value is `expected`, which is extended as a load would extend it.
    CompareExchange,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Ordering {
    /// Binds the compiler alone.
    Compiler,
    /// Orders everything but a store against a later load.
    AcquireRelease,
    Sequential,
}

/// How code finds a symbol that [`Value::Symbol`](super::Value::Symbol) cannot name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Reach {
    /// Through the global offset table, since another module may define it.
    Got,
    /// A thread-local of the executable itself.
    TlsLocalExec,
    /// A thread-local of a module loaded at start-up.
    TlsInitialExec,
    /// Any thread-local.
    TlsGeneralDynamic,
}

/// A word that the machine keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Special {
    StackPointer,
    /// The head of the chain of frames.
    FrameAddress,
    ReturnAddress,
    ThreadPointer,
    /// What the unwinder hands to a landing pad, as its first instruction.
    Exception,
}
