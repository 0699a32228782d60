//! AArch64. The Cargo features `neon` and `sve` add the methods for the vector instructions.
//!
//! ```
//! use rcc_isa::aarch64::{Assembler, INSTRUCTIONS, Size, regs::*};
//!
//! let (mut asm, mut code) = (Assembler::new(), Vec::new());
//! asm.add_imm(Size::X, X0, SP, 16);
//! asm.finish(&mut code)?;
//! let instruction = INSTRUCTIONS.decode(code.try_into().unwrap()).unwrap();
//! assert_eq!(instruction.to_string(), "add\tx0, sp, #16");
//! # Ok::<(), rcc_isa::Error>(())
//! ```

mod appendix;
mod constants;
mod data;
mod far;
mod memory;
pub mod regs;

pub(crate) use appendix::Appendix;
pub use constants::Float;
pub use memory::Transfer;

pub use crate::fixed::Target::{Long, Short};
use crate::fixed::{self, InstructionSet, Kind, display_register, register_type};

include!(concat!(env!("OUT_DIR"), "/aarch64.rs"));

/// Marks an [`Assembler`](fixed::Assembler) as AArch64's.
#[derive(Debug)]
pub enum Aarch64 {}

/// Has a method for each instruction.
pub type Assembler = fixed::Assembler<Aarch64>;

impl fixed::Architecture for Aarch64 {
    #[inline]
    fn instructions() -> &'static InstructionSet {
        &INSTRUCTIONS
    }

    fn long_form_words(form: u16) -> u32 {
        far::Class::of(form).long_form_words()
    }

    fn long_form(asm: &mut Assembler, form: u16, word: u32, distance: i64) {
        asm.long_form(form, word, distance);
    }

    #[inline]
    fn place_appendix(asm: &mut Assembler, start: usize) {
        if !asm.appendix.is_empty() {
            asm.place_appendix(start);
        }
    }
}

impl GprOrSp {
    /// The register, unless it is the stack pointer.
    #[inline]
    pub const fn as_gpr(self) -> Option<Gpr> {
        Gpr::new(self.0)
    }
}

impl Cond {
    /// The condition that holds when this one does not. `Al` and `Nv` have none: they give each
    /// other, and both always hold.
    #[inline]
    pub const fn negate(self) -> Self {
        use Cond::*;
        [Ne, Eq, Lo, Hs, Pl, Mi, Vc, Vs, Ls, Hi, Lt, Ge, Le, Gt, Nv, Al][self as usize]
    }
}

register_type! {
    /// One of `x0` to `x30`, or its lower half. It serves as a [`GprOrZero`] and as a [`GprOrSp`].
    Gpr, 0..=30
}
register_type! {
    /// An operand in which number 31 is the zero register.
    GprOrZero includes Gpr,
    /// `xzr` or `wzr`.
    ZERO = 31
}
register_type! {
    /// An operand in which number 31 is the stack pointer.
    GprOrSp includes Gpr,
    /// `sp` or `wsp`.
    SP = 63
}
register_type! {
    /// A floating-point and vector register, of any width.
    Fpr, 0..=31
}
display_register!(Gpr, "x");
display_register!(GprOrZero, "x", ZERO = "xzr");
display_register!(GprOrSp, "x", SP = "sp");
display_register!(Fpr, "v");

/// Whether a logical instruction of this size can take `value` as its immediate.
#[inline]
pub fn is_bitmask(size: Size, value: i64) -> bool {
    Kind::Bitmask { bits: if size == Size::W { 32 } else { 64 }, is_inverted: false }
        .encode(value)
        .is_some()
}

/// Whether `fmov` can take `value` as its immediate.
#[inline]
pub fn is_float_immediate(value: f64) -> bool {
    Kind::Float.encode(value.to_bits() as i64).is_some()
}
