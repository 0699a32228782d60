//! The x86-64 encoder. Start at [`Assembler`].
//!
//! Operands are in Intel's order, destination first:
//!
//! | Operand | Written as |
//! |---|---|
//! | register | a constant of [`regs`], or `Xmm::ALL[n]`; [`Gpr`] has no width yet |
//! | immediate | any [`Integer`]; an `i64` where nothing else can stand, as last in `pshufd` |
//! | memory | a [`Mem`], with `.dword()` and the like if nothing else gives its width |
//! | either, at run time | [`RegMem`], [`XmmMem`] |
//! | branch target | a [`Label`], which [`Short`] or [`Near`] may wrap; a [`Symbol`]; an [`Address`](crate::Address) |
//! | mask | `ZMM0.mask(K1)`, `ZMM0.mask_zero(K1)` |
//! | broadcast | `address.zmmword().broadcast()` |
//! | rounding | `ZMM2.round(Rounding::Up)` or `ZMM2.sae()`, on the last register |
//!
//! A prefix is part of the method's name, as in `lock_xadd` and `rep_movsb`. Where a mnemonic takes
//! different numbers of operands, the rarer forms have a suffix, as in `imul_imm`. APX's variants follow both
//! rules: `nf_add` leaves the flags alone, and `add_ndd` has a new destination.

mod assembler;
mod common;
mod decoration;
mod display;
pub mod dynamic;
mod encoding;
mod jit;
mod layout;
mod memory;
mod mode;
#[doc(hidden)]
pub mod raw;
mod reference;
mod register;
pub mod regs;
mod restriction;
mod unusual;
mod writer;

mod generated {
    include!(concat!(env!("OUT_DIR"), "/x86_64_encoder.rs"));
}

pub use crate::{Error, ErrorKind, Integer, Label, Labels, PatchPoint, Relocation, Symbol};
pub use assembler::{Assembler, SizedAssembler};
pub use decoration::{Broadcast, Masked, Rounded, Rounding, Sae};
pub use generated::*;
pub use jit::{Destination, Near, Short};
pub use layout::{FILLER, Layout, pad_with_nops};
pub use memory::{Absolute, Mem, Ptr, RegMem, Rm, Vsib, XmmMem};
pub use mode::Mode;
pub(crate) use reference::VENEER;
pub use register::{
    Cr, Dfv, Dr, Gpr, Gpr8, Gpr16, Gpr32, Gpr64, Kreg, Mmx, Segment, Size, St, Tmm, Xmm, Ymm, Zmm,
};

impl Cond {
    /// The condition that holds exactly when this one does not.
    #[inline]
    pub const fn negate(self) -> Self {
        Self::ALL[self as usize ^ 1]
    }

    /// The condition to test after comparing the same operands the other way round. Those that
    /// express no order are returned as they are.
    #[inline]
    pub const fn swap(self) -> Self {
        match self {
            Self::B => Self::A,
            Self::A => Self::B,
            Self::Ae => Self::Be,
            Self::Be => Self::Ae,
            Self::L => Self::G,
            Self::G => Self::L,
            Self::Ge => Self::Le,
            Self::Le => Self::Ge,
            other => other,
        }
    }
}
