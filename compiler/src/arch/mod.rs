//! All that one processor needs: its calling convention, the constraints of its `asm` operands, and
//! the selection of its instructions.

pub(crate) mod aarch64;
pub(crate) mod powerpc;
pub(crate) mod x86;

use crate::abi::Convention;
use crate::inline_asm::Dialect;
use crate::target::Arch;

impl Convention {
    /// The convention of functions in Go assembly.
    pub(crate) const GO_ABI0: &Self = &x86::go_convention::ABI0;

    /// The convention of C functions.
    pub(crate) fn of(arch: Arch) -> &'static Self {
        match arch {
            Arch::X86_64 => &x86::convention::SYSTEM_V,
            Arch::Aarch64 => &aarch64::convention::AAPCS64,
            Arch::PowerPc => &powerpc::convention::SYSTEM_V,
        }
    }
}

impl Dialect {
    pub(crate) fn of(arch: Arch) -> &'static Self {
        match arch {
            Arch::X86_64 => &x86::constraints::DIALECT,
            Arch::Aarch64 => &aarch64::constraints::DIALECT,
            Arch::PowerPc => &powerpc::constraints::DIALECT,
        }
    }
}
