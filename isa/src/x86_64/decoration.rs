//! AVX-512's additions to an operand: masks, broadcast and rounding.
//!
//! Each is a wrapper type, so an instruction accepts only those that it has. Their bits are kept
//! where the last byte of the EVEX prefix wants them.

use super::raw::Field;
use super::{Gpr32, Gpr64, Kreg, Mem, Ptr, Vsib, Xmm, Ymm, Zmm};

pub(super) const MASK_NUMBER: u8 = 0x07;
/// Tells a mask of `k0`, which is a mistake, from none.
pub(super) const MASKED: u8 = 0x08;
/// EVEX.b: broadcast with a memory operand, rounding or no exceptions with a register.
pub(super) const EMBEDDED: u8 = 0x10;
pub(super) const ROUNDING_SHIFT: u8 = 5;
pub(super) const ZEROING: u8 = 0x80;

/// A destination of which only the elements chosen by a mask register are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Masked<T>(T, u8);

/// One element in memory, repeated to fill a vector of `BITS` bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Broadcast<const BITS: u16>(Mem);

/// The last register of an instruction that overrides the rounding mode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rounded<T>(T, Rounding);

/// The last register of an instruction that suppresses all floating-point exceptions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sae<T>(T);

/// A rounding mode.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rounding {
    /// To the nearest, and to even on a tie.
    Nearest,
    /// Towards negative infinity.
    Down,
    /// Towards positive infinity.
    Up,
    /// Towards zero.
    Zero,
}

impl Rounding {
    /// Every mode, by its number in the hardware.
    pub const ALL: [Self; 4] = [Self::Nearest, Self::Down, Self::Up, Self::Zero];
}

macro_rules! maskable {
    ($([$($generics:tt)*] $operand:ty),*) => {$(
        impl<$($generics)*> $operand {
            /// Writes only the elements that `mask` (`k1` to `k7`) selects.
            #[inline]
            pub fn mask(self, mask: Kreg) -> Masked<Self> {
                Masked(self, MASKED | mask.0)
            }
        }
    )*};
}

maskable!([] Xmm, [] Ymm, [] Zmm, [] Kreg, [] Mem, [const BITS: u16] Ptr<BITS>, [V] Vsib<V>);

macro_rules! vectors {
    ($($class:ident),*) => {$(
        impl $class {
            /// Writes the elements that `mask` (`k1` to `k7`) selects and zeroes the others.
            #[inline]
            pub fn mask_zero(self, mask: Kreg) -> Masked<Self> {
                Masked(self, ZEROING | MASKED | mask.0)
            }

            /// Suppresses all floating-point exceptions.
            #[inline]
            pub fn sae(self) -> Sae<Self> {
                Sae(self)
            }
        }
    )*};
}

vectors!(Xmm, Ymm, Zmm);

macro_rules! roundable {
    ($($class:ident),*) => {$(
        impl $class {
            /// Rounds the instruction's result by `mode`, and suppresses its exceptions.
            #[inline]
            pub fn round(self, mode: Rounding) -> Rounded<Self> {
                Rounded(self, mode)
            }
        }
    )*};
}

roundable!(Xmm, Ymm, Zmm, Gpr32, Gpr64);

impl<const BITS: u16> Ptr<BITS> {
    /// Fills this operand's width with copies of its first element.
    #[inline]
    pub fn broadcast(self) -> Broadcast<BITS> {
        Broadcast(self.0)
    }
}

impl<T: Field> Field for Masked<T> {
    type Bits = T::Bits;

    #[inline]
    fn bits(self) -> T::Bits {
        self.0.bits()
    }

    #[inline]
    fn decoration(self) -> u8 {
        self.1
    }
}

impl<const BITS: u16> Field for Broadcast<BITS> {
    type Bits = Mem;

    #[inline]
    fn bits(self) -> Mem {
        self.0
    }

    #[inline]
    fn decoration(self) -> u8 {
        EMBEDDED
    }
}

impl<T: Field> Field for Rounded<T> {
    type Bits = T::Bits;

    #[inline]
    fn bits(self) -> T::Bits {
        self.0.bits()
    }

    #[inline]
    fn decoration(self) -> u8 {
        EMBEDDED | (self.1 as u8) << ROUNDING_SHIFT
    }
}

impl<T: Field> Field for Sae<T> {
    type Bits = T::Bits;

    #[inline]
    fn bits(self) -> T::Bits {
        self.0.bits()
    }

    #[inline]
    fn decoration(self) -> u8 {
        EMBEDDED
    }
}
