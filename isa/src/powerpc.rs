//! 32-bit big-endian PowerPC: integer, floating-point, decimal, system and vector instructions.
//!
//! The Cargo feature `altivec` adds the typed methods for the last.

use crate::fixed::{self, InstructionSet, Kind, display_register, register_type};

include!(concat!(env!("OUT_DIR"), "/powerpc.rs"));

/// Marks an [`Assembler`](fixed::Assembler) as PowerPC's.
#[derive(Debug)]
pub enum PowerPc {}

/// Has a method for each instruction.
pub type Assembler = fixed::Assembler<PowerPc>;

impl fixed::Architecture for PowerPc {
    #[inline]
    fn instructions() -> &'static InstructionSet {
        &INSTRUCTIONS
    }
}

register_type! {
    /// One of `r1` to `r31`. It serves as a [`GprOrR0`] and as a [`GprOrZero`].
    Gpr, 1..=31
}
register_type! {
    /// An operand in which number 0 is a register like the others.
    GprOrR0 includes Gpr,
    /// `r0`.
    R0 = 0
}
register_type! {
    /// An operand in which number 0 reads as zero, such as the base of an address.
    GprOrZero includes Gpr,
    /// The constant zero.
    ZERO = 0
}
register_type! {
    /// A floating-point register.
    Fpr, 0..=31
}
register_type! {
    /// One of the eight fields of the condition register.
    CrField, 0..=7
}
display_register!(Gpr, "%r");
display_register!(GprOrR0, "%r");
display_register!(GprOrZero, "%r", ZERO = "0");
display_register!(Fpr, "%f");
display_register!(CrField, "%cr");

/// Whether a rotation can take `value` as its mask.
#[inline]
pub fn is_mask(value: i64) -> bool {
    Kind::RunOfOnes.encode(value).is_some()
}
