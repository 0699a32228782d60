//! Loads any constant into a register.
//!
//! An integer takes one instruction that sets the whole register, and then a `movk` for each quarter
//! that is still wrong. The search tries fewer `movk`s first.

use super::regs::XZR;
use super::{Assembler, Bits, FloatSize, Fpr, Gpr, Logic, Precision, Shift, Size};
use super::{is_bitmask, is_float_immediate};
use crate::{ErrorKind, Integer};

const QUARTER: u64 = 0xffff;
const QUARTERS: [i64; 4] = [0, 16, 32, 48];

/// A value that one instruction loads.
#[derive(Clone, Copy)]
enum Seed {
    /// `movz`: zeros but for the quarter at this bit.
    Zeros(i64),
    /// `movn`: ones but for the quarter at this bit, through this size.
    Ones(Size, i64),
    /// `orr` with the zero register.
    Mask(Size),
}

impl Seed {
    #[inline]
    fn of(value: u64) -> Option<Self> {
        let lone_quarter = |bits: u64| {
            let at = i64::from(bits.trailing_zeros() & 48);
            (bits >> at <= QUARTER).then_some(at)
        };
        let (size, ones) =
            if value >> 32 == 0 { (Size::W, u32::MAX.into()) } else { (Size::X, !0) };
        let mask = |size| is_bitmask(size, value as i64).then_some(Self::Mask(size));
        (lone_quarter(value).map(Self::Zeros))
            .or_else(|| lone_quarter(value ^ ones).map(|at| Self::Ones(size, at)))
            .or_else(|| mask(size))
            .or_else(|| mask(Size::X))
    }

    /// A seed that agrees with `value` but for the quarters at `free`. Where a seed exists, one
    /// exists whose free quarters are zeros, ones, or copies of a quarter that continues its period.
    fn near(value: u64, free: &[i64]) -> Option<(Self, u64)> {
        let Some((&at, rest)) = free.split_first() else {
            return Some((Self::of(value)?, value));
        };
        let fills = [0, QUARTER as i64, quarter(value, at ^ 32), quarter(value, at ^ 16)];
        fills
            .iter()
            .find_map(|fill| Self::near(value & !(QUARTER << at) | (fill << at) as u64, rest))
    }
}

fn quarter(value: u64, at: i64) -> i64 {
    (value >> at & QUARTER) as i64
}

/// `f32` or `f64`.
pub trait Float: Copy + Into<f64> + private::Sealed {}

mod private {
    pub trait Sealed {
        const FORMAT: (super::Precision, super::Bits, super::FloatSize);
        fn bits(self) -> u64;
    }
}

impl Float for f32 {}

impl private::Sealed for f32 {
    const FORMAT: (Precision, Bits, FloatSize) = (Precision::Single, Bits::Single, FloatSize::S);

    fn bits(self) -> u64 {
        self.to_bits().into()
    }
}

impl Float for f64 {}

impl private::Sealed for f64 {
    const FORMAT: (Precision, Bits, FloatSize) = (Precision::Double, Bits::Double, FloatSize::D);

    fn bits(self) -> u64 {
        self.to_bits()
    }
}

impl Assembler {
    /// Sets `d` to any value that fits `size`, signed or unsigned, in one to four instructions. It
    /// changes no other register, nor the flags.
    #[inline]
    pub fn mov_imm(&mut self, size: Size, d: Gpr, value: impl Integer) {
        let (value, bits) = (value.widen(), if size == Size::W { 32 } else { 64 });
        if !(-1 << (bits - 1)..1 << bits).contains(&value) {
            self.refuse(ErrorKind::ImmediateOutOfRange, "mov");
        }
        self.load_bits(d, value as u64 & u64::MAX >> (64 - bits));
    }

    /// Sets `d` to any `f32` or `f64`, bit for bit: by an `fmov` if one can, and otherwise by a load
    /// from the [constants](Self::constant).
    pub fn fmov_constant<F: Float>(&mut self, d: Fpr, value: F) {
        let (precision, bits, size) = F::FORMAT;
        if value.bits() == 0 {
            self.fmov_from_general(bits, d, XZR);
        } else if is_float_immediate(value.into()) {
            self.fmov_imm(precision, d, value.into());
        } else {
            let width = size_of::<F>();
            let constant = self.constant(&value.bits().to_le_bytes()[..width], width as u32);
            self.float_ldr_literal(size, d, constant);
        }
    }

    pub(super) fn load_bits(&mut self, d: Gpr, value: u64) {
        const FREE: [&[i64]; 11] = [
            &[],
            &[16],
            &[32],
            &[48],
            &[0],
            &[16, 32],
            &[16, 48],
            &[32, 48],
            &[0, 16],
            &[0, 32],
            &[0, 48],
        ];
        let (seed, start) = match FREE.iter().find_map(|free| Seed::near(value, free)) {
            Some(found) => found,
            None if value >> 32 == value & u64::from(u32::MAX) => {
                self.load_bits(d, value >> 32);
                return self.logic_shifted(Size::X, Logic::Orr, d, d, d, Shift::Lsl, 32);
            }
            None => (Seed::Zeros(0), value & QUARTER),
        };
        match seed {
            Seed::Zeros(at) => self.movz(d, quarter(start, at), at),
            Seed::Ones(Size::W, at) => self.movn_w(d, quarter(!start, at), at),
            Seed::Ones(Size::X, at) => self.movn(d, quarter(!start, at), at),
            Seed::Mask(size) => self.logic_imm(size, Logic::Orr, d, XZR, start as i64),
        }
        for at in QUARTERS.into_iter().filter(|&at| quarter(start ^ value, at) != 0) {
            self.movk(d, quarter(value, at), at);
        }
    }
}
