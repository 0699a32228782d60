//! How the codes of an instruction's operands become its bits.

use super::set::Word;
use crate::ErrorKind;

/// `constant + sign * code + sign * code`, over the codes of two operands. A sign may be zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Sum(pub i32, pub [(i8, u8); 2]);

impl Sum {
    fn from_words(constant: Word, [first_sign, first, second_sign, second]: Word) -> Self {
        Self(i32::from_le_bytes(constant), [(first_sign as i8, first), (second_sign as i8, second)])
    }

    #[inline(always)]
    fn of(self, codes: &[i64]) -> i64 {
        let term = |(sign, operand): (i8, u8)| i64::from(sign) * codes[usize::from(operand)];
        i64::from(self.0) + term(self.1[0]) + term(self.1[1])
    }

    /// The code of the later operand for which the sum is `total`, given the codes before it.
    pub(super) fn solve(self, total: i64, earlier: &[i64]) -> i64 {
        let Self(constant, [(other_sign, other), (sign, _)]) = self;
        let known = i64::from(constant) + i64::from(other_sign) * earlier[usize::from(other)];
        (total - known) * i64::from(sign)
    }
}

/// `width` bits of a sum, from bit `low` up, which stand at `position` in the instruction.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Field {
    pub sum: Sum,
    pub low: u8,
    pub width: u8,
    pub position: u8,
}

impl Field {
    pub(super) fn from_words(&[constant, terms, [low, width, position, _]]: &[Word; 3]) -> Self {
        Self { sum: Sum::from_words(constant, terms), low, width, position }
    }

    #[inline(always)]
    pub(super) fn mask(self) -> u32 {
        ((1_u64 << self.width) - 1) as u32
    }

    #[inline(always)]
    pub(crate) fn place(self, codes: &[i64]) -> u32 {
        ((self.sum.of(codes) >> self.low) as u32 & self.mask()) << self.position
    }

    /// The operand that the field tells about: the later one, if it involves two.
    pub(super) fn subject(self) -> usize {
        self.sum.1[1].1.into()
    }

    /// The bits of the sum that the field holds.
    pub(super) fn coverage(self) -> i64 {
        i64::from(self.mask()) << self.low
    }

    /// What `word` has for those bits.
    pub(super) fn stored(self, word: u32) -> i64 {
        i64::from(word >> self.position & self.mask()) << self.low
    }
}

/// What must hold between operands.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Rule {
    NotZero(Sum),
    NotNegative(Sum),
    MultipleOf(Sum, u8),
    Positive(Sum),
}

impl Rule {
    pub(super) fn from_words(&[constant, terms, [test, factor, ..]]: &[Word; 3]) -> Self {
        let sum = Sum::from_words(constant, terms);
        match test {
            0 => Self::NotZero(sum),
            1 => Self::NotNegative(sum),
            2 => Self::Positive(sum),
            _ => Self::MultipleOf(sum, factor),
        }
    }

    #[inline(always)]
    pub(crate) fn check(self, codes: &[i64]) -> Result<(), ErrorKind> {
        match self {
            Self::NotZero(sum) if sum.of(codes) == 0 => Err(ErrorKind::RepeatedRegister),
            Self::Positive(sum) if sum.of(codes) <= 0 => Err(ErrorKind::RepeatedRegister),
            Self::NotNegative(sum) if sum.of(codes) < 0 => Err(ErrorKind::ImmediateOutOfRange),
            Self::MultipleOf(sum, factor) if sum.of(codes) % i64::from(factor) != 0 => {
                Err(ErrorKind::NoSuchForm)
            }
            _ => Ok(()),
        }
    }
}
