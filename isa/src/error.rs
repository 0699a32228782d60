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
            Self::WrongFixedOperand => "the instruction takes one particular operand here",
            Self::InvalidMask => "the mask is k0 or missing, or the instruction cannot zero",
            Self::OverlappingRegisters => "a gather's destination, index and mask must differ",
            Self::RepeatedRegister => "using one register twice makes the result unpredictable",
            Self::NoSuchForm => "the instruction has no form with these operands",
            Self::AmbiguousSize => "the size of the memory operand is ambiguous",
            Self::InvalidAddress => "these registers cannot form an address",
            Self::InvalidPrefix => "the prefix is not legal on this instruction",
            Self::InvalidInstruction => "the bytes are not an instruction",
            Self::TruncatedInstruction => "the bytes end within an instruction",
            Self::UnboundLabel => "a label is used but never bound",
            Self::InvalidLabel => "a label is bound twice or belongs to other code",
            Self::JumpOutOfRange => "the jump cannot reach its target",
            Self::InvalidAlignment => "an alignment must be a power of two up to 65536",
            Self::CodeTooLarge => "the code is longer than 2 GiB",
        })
    }
}

impl core::error::Error for ErrorKind {}

/// The first mistake in a piece of code, and where it was made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Error {
    pub(crate) kind: ErrorKind,
    pub(crate) position: u32,
}

impl Error {
    /// What went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// What the assembler's `position` was just before the faulty instruction.
    pub fn position(&self) -> u32 {
        self.position
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "at byte {}: {}", self.position, self.kind)
    }
}

impl core::error::Error for Error {}
