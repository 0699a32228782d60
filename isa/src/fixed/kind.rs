//! The kinds of operands. Each turns an operand's value into a *code* for its bit fields, and back.

use super::set::{Run, Word};
use crate::ErrorKind;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Kind {
    /// A register or another named thing, whose value is its code. The names start at that word.
    Name { names: u32, accepts_number: bool },
    /// A code from `min` to `max`, shifted left.
    Number { min: i32, max: i32, shift: u8 },
    /// The distance from the instruction: a signed code of `bits`, shifted left.
    Relative { bits: u8, shift: u8 },
    /// A rotated run of ones, repeated through `bits`, in a value or in its complement.
    Bitmask { bits: u8, is_inverted: bool },
    /// Sixteen bits somewhere in a value of `bits`, or in its complement.
    Halfword { bits: u8, shift: u8, is_inverted: bool },
    /// A run of ones in a word, which may wrap around.
    RunOfOnes,
    /// The bits of a `f64` with three bits of exponent and four of fraction.
    Float,
    /// Eight bytes, each all zeros or all ones.
    ByteMask,
    /// A code from `min` to `max`, times a factor.
    Multiple { min: i32, max: i32, factor: u8 },
    /// A bitmask that is no signed byte, shifted by 0 or 8, repeated at any width.
    BroadBitmask { bits: u8 },
    /// One of a few numbers, or of the bits of a few `f64`, whose code is its index.
    Among { values: Run, is_float: bool },
}

impl Kind {
    pub(super) const WORDS: usize = 3;

    #[inline(always)]
    pub(super) fn from_words(
        &[[tag, bits, shift, flag], first, second]: &[Word; Self::WORDS],
    ) -> Self {
        let (first, second) = (u32::from_le_bytes(first), u32::from_le_bytes(second));
        let (min, max, flag) = (first as i32, second as i32, flag != 0);
        if tag == 0 {
            return Self::Name { names: first, accepts_number: flag };
        }
        match tag {
            1 => Self::Number { min, max, shift },
            2 => Self::Relative { bits, shift },
            3 => Self::Bitmask { bits, is_inverted: flag },
            4 => Self::Halfword { bits, shift, is_inverted: flag },
            5 => Self::RunOfOnes,
            6 => Self::Float,
            7 => Self::ByteMask,
            8 => Self::Multiple { min, max, factor: bits },
            9 => Self::BroadBitmask { bits },
            _ => Self::Among { values: Run(first), is_float: flag },
        }
    }

    /// What is wrong with a value that has no code.
    #[cold]
    pub(super) fn fault(self) -> ErrorKind {
        match self {
            Self::Name { .. } => ErrorKind::NoSuchForm,
            Self::Relative { .. } => ErrorKind::JumpOutOfRange,
            _ => ErrorKind::ImmediateOutOfRange,
        }
    }

    pub(super) fn is_float(self) -> bool {
        matches!(self, Self::Float | Self::Among { is_float: true, .. })
    }

    pub(super) fn has_64_bits(self) -> bool {
        match self {
            Self::Bitmask { bits, .. }
            | Self::BroadBitmask { bits }
            | Self::Halfword { bits, .. } => bits == 64,
            _ => matches!(self, Self::ByteMask),
        }
    }

    /// The code of `value`. Those of `Name` and `Among` are in the data, so the set finds them.
    #[inline(always)]
    pub(crate) fn encode(self, value: i64) -> Option<i64> {
        match self {
            Self::Name { .. } | Self::Among { .. } => None,
            Self::Multiple { min, max, factor } => {
                let (code, rest) = (value / i64::from(factor), value % i64::from(factor));
                (rest == 0 && i64::from(min) <= code && code <= i64::from(max)).then_some(code)
            }
            Self::Number { shift, .. } | Self::Relative { shift, .. } => {
                // Bits below the unit come out on top, so one comparison finds them too.
                let (min, max) = self.codes();
                let step = (value.wrapping_sub(min << shift) as u64).rotate_right(shift.into());
                (step <= (max - min) as u64).then(|| min + step as i64)
            }
            Self::Bitmask { bits, is_inverted } => {
                encode_bitmask(truncate(value, bits)? ^ inversion(is_inverted, bits), bits)
            }
            Self::Halfword { bits, shift, is_inverted } => {
                let value = truncate(value, bits)? ^ inversion(is_inverted, bits);
                (value & !(0xffff << shift) == 0).then_some((value >> shift) as i64)
            }
            Self::BroadBitmask { bits } => {
                let value = truncate(value, bits)?;
                encode_bitmask(value, bits).filter(|_| !repeats_a_byte(repeated(value, bits)))
            }
            Self::RunOfOnes => encode_run(truncate(value, 32)? as u32),
            Self::Float => {
                let code = (value >> 56 & 0x80) | (value >> 48 & 0x7f);
                (decode_float(code) == value).then_some(code)
            }
            Self::ByteMask => {
                let code = (0..8).map(|byte| (value >> (8 * byte) & 1) << byte).sum();
                (self.decode(code) == value).then_some(code)
            }
        }
    }

    /// The least and the greatest code.
    #[inline(always)]
    pub(super) fn codes(self) -> (i64, i64) {
        match self {
            Self::Number { min, max, .. } | Self::Multiple { min, max, .. } => {
                (min.into(), max.into())
            }
            Self::Among { values, .. } => (0, values.length() as i64 - 1),
            Self::Relative { bits, .. } => (-1 << (bits - 1), (1 << (bits - 1)) - 1),
            Self::Name { .. } | Self::Halfword { .. } => (0, 0xffff),
            Self::Bitmask { .. } | Self::BroadBitmask { .. } => (0, 0x1fff),
            Self::RunOfOnes => (0, 0x3ff),
            Self::Float | Self::ByteMask => (0, 0xff),
        }
    }

    /// A value that may have `code`: the caller encodes it to make sure.
    pub(super) fn decode(self, code: i64) -> i64 {
        match self {
            Self::Name { .. } | Self::Among { .. } => code,
            Self::Multiple { factor, .. } => code * i64::from(factor),
            Self::Number { shift, .. } | Self::Relative { shift, .. } => code << shift,
            Self::Bitmask { bits, is_inverted } => {
                ((decode_bitmask(code) & ones(bits)) ^ inversion(is_inverted, bits)) as i64
            }
            Self::BroadBitmask { bits } => (decode_bitmask(code) & ones(bits)) as i64,
            Self::Halfword { shift, is_inverted: false, .. } => code << shift,
            Self::Halfword { shift, is_inverted: true, .. } => !(code << shift),
            Self::RunOfOnes => decode_run(code).into(),
            Self::Float => decode_float(code),
            Self::ByteMask => (0..8).map(|byte| ((code >> byte & 1) * 0xff) << (8 * byte)).sum(),
        }
    }
}

fn ones(count: u8) -> u64 {
    u64::MAX >> (64 - count)
}

/// The bits in which a value differs from what its code holds.
fn inversion(is_inverted: bool, bits: u8) -> u64 {
    if is_inverted { ones(bits) } else { 0 }
}

/// The low `bits` of a value that fits them as a signed or as an unsigned number.
fn truncate(value: i64, bits: u8) -> Option<u64> {
    (bits == 64 || matches!(value >> bits, 0 | -1)).then_some(value as u64 & ones(bits))
}

fn repeated(value: u64, bits: u8) -> u64 {
    value * (u64::MAX / ones(bits))
}

/// Whether all lanes of some width hold one signed byte, shifted by 0 or 8.
fn repeats_a_byte(value: u64) -> bool {
    [8, 16, 32, 64].into_iter().any(|bits| {
        let lane = (value << (64 - bits)) as i64 >> (64 - bits);
        let byte = if lane % 256 == 0 { lane / 256 } else { lane };
        repeated(value & ones(bits), bits) == value && i8::try_from(byte).is_ok()
    })
}

/// The code is `N:immr:imms`, where `N:imms` holds both the period and the length of the run.
fn encode_bitmask(value: u64, bits: u8) -> Option<i64> {
    let value = repeated(value, bits);
    if value == 0 || value == u64::MAX {
        return None;
    }
    let run_starts = value & !value.rotate_left(1);
    let period = 64 / run_starts.count_ones();
    if !period.is_power_of_two() || value.rotate_right(period) != value {
        return None;
    }
    let start = run_starts.trailing_zeros();
    let length = value.rotate_right(start).trailing_ones();
    let imms = (!(2 * period - 1) | (length - 1)) & 0x3f;
    let code = i64::from((period / 64) << 12 | ((period - start) % period) << 6 | imms);
    (decode_bitmask(code) == value).then_some(code)
}

fn decode_bitmask(code: i64) -> u64 {
    let (rotation, imms) = (code as u32 >> 6 & 0x3f, code as u32 & 0x3f);
    let period = 1 << ((code as u32 >> 12) << 6 | (!imms & 0x3f) | 1).ilog2();
    let every_period = u64::MAX / ones(period as u8);
    (ones((imms % period) as u8 + 1) * every_period).rotate_right(rotation)
}

/// The code is the numbers of the run's first and last bit, counted from the top, in five bits each.
fn encode_run(value: u32) -> Option<i64> {
    let (first, last) = match value {
        u32::MAX => (1 << 31, 1),
        _ => (value & !value.rotate_right(1), value & !value.rotate_left(1)),
    };
    first.is_power_of_two().then(|| (first.leading_zeros() << 5 | last.leading_zeros()).into())
}

fn decode_run(code: i64) -> u32 {
    let (first, last) = (code as u32 >> 5, code as u32 & 31);
    (u32::MAX << (31 - last.wrapping_sub(first) % 32)).rotate_right(first)
}

fn decode_float(code: i64) -> i64 {
    let exponent_top = if code & 0x40 == 0 { 0x100 } else { 0x0ff };
    (code >> 7) << 63 | exponent_top << 54 | (code & 0x3f) << 48
}
