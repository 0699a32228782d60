//! The kinds of operands. Each turns an operand's value into a *code* for its bit fields, and back.

use super::Run;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Kind {
    /// A register or another named thing, whose value is its code.
    Name { names: Run, accepts_number: bool },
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
}

impl Kind {
    #[inline(always)]
    pub(crate) fn encode(self, value: i64) -> Option<i64> {
        match self {
            Self::Name { .. } => Some(value),
            Self::Number { shift, .. } | Self::Relative { shift, .. } => {
                let (code, (min, max)) = (value >> shift, self.codes());
                (code << shift == value && min <= code && code <= max).then_some(code)
            }
            Self::Bitmask { bits, is_inverted } => {
                encode_bitmask(truncate(value, bits)? ^ inversion(is_inverted, bits), bits)
            }
            Self::Halfword { bits, shift, is_inverted } => {
                let value = truncate(value, bits)? ^ inversion(is_inverted, bits);
                (value & !(0xffff << shift) == 0).then_some((value >> shift) as i64)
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
            Self::Number { min, max, .. } => (min.into(), max.into()),
            Self::Relative { bits, .. } => (-1 << (bits - 1), (1 << (bits - 1)) - 1),
            Self::Name { .. } | Self::Halfword { .. } => (0, 0xffff),
            Self::Bitmask { .. } => (0, 0x1fff),
            Self::RunOfOnes => (0, 0x3ff),
            Self::Float | Self::ByteMask => (0, 0xff),
        }
    }

    /// A value that may have `code`: the caller encodes it to make sure.
    pub(super) fn decode(self, code: i64) -> i64 {
        match self {
            Self::Name { .. } => code,
            Self::Number { shift, .. } | Self::Relative { shift, .. } => code << shift,
            Self::Bitmask { bits, is_inverted } => {
                ((decode_bitmask(code) & ones(bits)) ^ inversion(is_inverted, bits)) as i64
            }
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

/// The code is `N:immr:imms`, where `N:imms` holds both the period and the length of the run.
fn encode_bitmask(value: u64, bits: u8) -> Option<i64> {
    let value = if bits == 32 { value << 32 | value } else { value };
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
