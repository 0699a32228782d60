//! The mistakes that types cannot rule out.

use core::fmt;

/// Why an instruction, or a whole piece of code, cannot be encoded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// An immediate does not fit its field.
    ImmediateOutOfRange,
    /// A displacement does not fit its field.
    DisplacementOutOfRange,
    /// `rsp` is an index, or a RIP-relative address has one.
    InvalidIndex,
    /// A scale is not 1, 2, 4 or 8.
    InvalidScale,
    /// `ah`, `ch`, `dh` or `bh` stands in an instruction that needs a REX prefix.
    HighByteWithRex,
    /// A vector register above 15 stands in a form that has no EVEX prefix.
    RegisterNeedsEvex,
    /// One of `r16` to `r31` stands in an instruction that APX does not extend.
    ExtendedRegister,
    /// The instruction takes any register of this class but this one, as `push2` does `rsp`.
    ForbiddenRegister,
    /// The instruction, a register or an address does not exist in the processor's mode.
    WrongMode,
    /// An operand must be one particular register or number, such as the `cl` of a shift.
    WrongFixedOperand,
    /// The mask is `k0` or missing, or the instruction cannot zero.
    InvalidMask,
    /// A gather uses one register for two of its destination, index and mask.
    OverlappingRegisters,
    /// Two operands that must differ are one register, as when a load overwrites its moving base.
    RepeatedRegister,
    /// The instruction has no form of this size or with these operands.
    NoSuchForm,
    /// Nothing says how wide the memory operand is.
    AmbiguousSize,
    /// The registers of an address are of the wrong class, or of different widths.
    InvalidAddress,
    /// `lock`, `rep` or the like stands where it is not legal.
    InvalidPrefix,
    /// With all its prefixes, the instruction would have more than 15 bytes.
    InstructionTooLong,
    /// The bytes are no instruction.
    InvalidInstruction,
    /// The bytes end within an instruction.
    TruncatedInstruction,
    /// A label is used but never bound.
    UnboundLabel,
    /// A label is bound twice, or belongs to other code.
    InvalidLabel,
    /// A jump cannot reach its label.
    JumpOutOfRange,
    /// An alignment is not a power of two up to 65,536.
    InvalidAlignment,
    /// The code is longer than 2 GiB.
    CodeTooLarge,
    /// The instruction needs a processor feature outside the set that `restrict` was given.
    MissingFeature,
    /// The code holds an absolute address of its own, but `set_base` was not called.
    MissingBase,
    /// An instruction, or the target of a branch, does not lie at a multiple of its width.
    Misaligned,
    /// A sequence needs a scratch register that is one of its operands.
    ScratchInUse,
    /// A frame is empty or overlaps another, or one of its rules cannot hold.
    InvalidFrame,
}

impl fmt::Display for ErrorKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::ImmediateOutOfRange => "the immediate is out of range",
            Self::DisplacementOutOfRange => "the displacement is out of range",
            Self::InvalidIndex => "rsp cannot be an index, and a RIP-relative address has none",
            Self::InvalidScale => "the scale must be 1, 2, 4 or 8",
            Self::HighByteWithRex => "ah, ch, dh and bh cannot be used with a REX prefix",
            Self::RegisterNeedsEvex => "vector registers 16 to 31 need an EVEX form",
            Self::ExtendedRegister => "the instruction has no form with r16 to r31",
            Self::ForbiddenRegister => "the instruction cannot take this register",
            Self::WrongMode => "the instruction or an operand does not exist in this mode",
            Self::WrongFixedOperand => "the instruction takes one particular operand here",
            Self::InvalidMask => "the mask is k0 or missing, or the instruction cannot zero",
            Self::OverlappingRegisters => "a gather's destination, index and mask must differ",
            Self::RepeatedRegister => "using one register twice makes the result unpredictable",
            Self::NoSuchForm => "the instruction has no form with these operands",
            Self::AmbiguousSize => "the size of the memory operand is ambiguous",
            Self::InvalidAddress => "these registers cannot form an address",
            Self::InvalidPrefix => "the prefix is not legal on this instruction",
            Self::InstructionTooLong => "the instruction would be longer than 15 bytes",
            Self::InvalidInstruction => "the bytes are not an instruction",
            Self::TruncatedInstruction => "the bytes end within an instruction",
            Self::UnboundLabel => "a label is used but never bound",
            Self::InvalidLabel => "a label is bound twice or belongs to other code",
            Self::JumpOutOfRange => "the jump cannot reach its target",
            Self::InvalidAlignment => "an alignment must be a power of two up to 65536",
            Self::CodeTooLarge => "the code is longer than 2 GiB",
            Self::MissingFeature => "the instruction needs a processor feature that is ruled out",
            Self::MissingBase => "a label's address needs a base address; call `set_base`",
            Self::Misaligned => "an instruction or its target is not aligned",
            Self::ScratchInUse => "the operands leave no scratch register free",
            Self::InvalidFrame => {
                "a frame is empty, overlaps another, or has a rule that cannot hold"
            }
        })
    }
}

impl core::error::Error for ErrorKind {}

/// The first mistake in a piece of code, and where it was made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Error {
    pub(crate) kind: ErrorKind,
    pub(crate) position: u32,
    pub(crate) offset: u32,
    pub(crate) instruction: Option<&'static str>,
}

impl Error {
    /// An error without an instruction, whose offset is its position until the layout is known.
    pub(crate) fn new(kind: ErrorKind, position: u32) -> Self {
        Self { kind, position, offset: position, instruction: None }
    }

    /// What went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// What the assembler's `position` was just before the faulty instruction.
    pub fn position(&self) -> u32 {
        self.position
    }

    /// Where the faulty instruction would have stood in the vector that `finish` was given.
    pub fn offset(&self) -> u32 {
        self.offset
    }

    /// The mnemonic of the faulty instruction, if the fault lies in one.
    pub fn instruction(&self) -> Option<&'static str> {
        self.instruction
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(instruction) = self.instruction {
            write!(f, "`{instruction}` ")?;
        }
        write!(f, "at byte {}: {}", self.offset, self.kind)
    }
}

impl core::error::Error for Error {}
