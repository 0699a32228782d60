//! How the codes of an instruction's operands become its bits.

/// `constant + sign * code + sign * code`, over the codes of two operands. A sign may be zero.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sum(pub i8, pub [(i8, u8); 2]);

impl Sum {
    #[inline(always)]
    fn of(self, codes: &[i64]) -> i64 {
        let term = |(sign, operand): (i8, u8)| i64::from(sign) * codes[usize::from(operand)];
        i64::from(self.0) + term(self.1[0]) + term(self.1[1])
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
    #[inline(always)]
    fn mask(self) -> u32 {
        (1 << self.width) - 1
    }

    #[inline(always)]
    pub(crate) fn place(self, codes: &[i64]) -> u32 {
        ((self.sum.of(codes) >> self.low) as u32 & self.mask()) << self.position
    }

    /// The operand that the field tells about: the later one, if it involves two.
    pub(super) fn subject(self) -> usize {
        self.sum.1[1].1.into()
    }

    /// The bits of the subject's code that the field holds.
    pub(super) fn coverage(self) -> i64 {
        i64::from(self.mask()) << self.low
    }

    /// What `word` says of the subject's code, given the codes before it.
    pub(super) fn solve(self, word: u32, earlier: &[i64]) -> i64 {
        let Sum(constant, [(other_sign, other), (sign, _)]) = self.sum;
        let stored = i64::from(word >> self.position & self.mask()) << self.low;
        let known = i64::from(constant) + i64::from(other_sign) * earlier[usize::from(other)];
        ((stored - known) * i64::from(sign)) & self.coverage()
    }
}

/// What must hold between operands.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Rule {
    NotZero(Sum),
    NotNegative(Sum),
}

impl Rule {
    #[inline(always)]
    pub(crate) fn check(self, codes: &[i64]) -> Result<(), crate::ErrorKind> {
        match self {
            Self::NotZero(sum) if sum.of(codes) == 0 => Err(crate::ErrorKind::RepeatedRegister),
            Self::NotNegative(sum) if sum.of(codes) < 0 => {
                Err(crate::ErrorKind::ImmediateOutOfRange)
            }
            _ => Ok(()),
        }
    }
}
