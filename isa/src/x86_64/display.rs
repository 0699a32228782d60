//! Shows typed operands and conditions in Intel's syntax.

use alloc::format;
use alloc::string::{String, ToString};
use core::fmt::{Display, Formatter, Result};

use super::dynamic::{Reg, intel_address, width_name};
use super::memory::{Either, traits};
use super::raw::Field;
use super::{
    Cond, Cr, Dr, Gpr, Gpr8, Gpr16, Gpr32, Gpr64, Kreg, Mem, Mmx, Ptr, RegMem, Rm, Segment, St,
    Vsib, Xmm, XmmMem, Ymm, Zmm,
};

macro_rules! registers {
    ($($class:ident)*) => {$(
        impl Display for $class {
            fn fmt(&self, f: &mut Formatter<'_>) -> Result {
                name((*self).into(), f)
            }
        }
    )*};
}

registers!(Gpr8 Gpr16 Gpr32 Gpr64 St Mmx Xmm Ymm Zmm Kreg Segment Cr Dr);

fn name(register: Reg, f: &mut Formatter<'_>) -> Result {
    f.pad(&register.to_string())
}

/// The name of all 64 bits.
impl Display for Gpr {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        self.qword().fmt(f)
    }
}

/// What follows the `j` of a jump, such as `ne`.
impl Display for Cond {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        f.pad(&format!("{self:?}").to_ascii_lowercase())
    }
}

/// As in `fs:[rdi + 4*rsi - 8]`, `[rip + label3]` or `[rip + symbol7 + 8]`.
impl Display for Mem {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        Ptr::<0>(*self).fmt(f)
    }
}

/// As in `dword ptr [rdi]`.
impl<const BITS: u16> Display for Ptr<BITS> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        f.pad(&address(&self.0, BITS))
    }
}

fn address(memory: &Mem, bits: u16) -> String {
    if memory.has(traits::FAULTY) {
        return format!("[invalid: {}]", memory.fault);
    }
    let target = memory.has_target().then(|| {
        let kind = if memory.has(traits::LABEL) { "label" } else { "symbol" };
        match i64::from(memory.displacement) {
            0 => format!("{kind}{}", memory.target.index),
            offset @ ..0 => format!("{kind}{} - {}", memory.target.index, -offset),
            offset => format!("{kind}{} + {offset}", memory.target.index),
        }
    });
    let parts = (*memory).into();
    core::fmt::from_fn(|f| intel_address(&parts, target.as_deref(), width_name(bits), f))
        .to_string()
}

impl<V: Copy> Display for Vsib<V> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        self.bits().fmt(f)
    }
}

macro_rules! unions {
    ($($union:ty),*) => {$(
        impl Display for $union {
            fn fmt(&self, f: &mut Formatter<'_>) -> Result {
                match self.split() {
                    Ok(register) => register.fmt(f),
                    Err(memory) => memory.fmt(f),
                }
            }
        }
    )*};
}

unions!(RegMem, XmmMem, Rm<8>, Rm<16>, Rm<32>, Rm<64>);
