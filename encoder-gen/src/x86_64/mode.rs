//! The processor's three modes, and in which of them a form exists.

use super::operand::{Class, Kind, Operand};
use super::{Encoding, Space};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Mode {
    Bits64,
    Bits32,
    Bits16,
}

impl Mode {
    pub const ALL: [Self; 3] = [Self::Bits64, Self::Bits32, Self::Bits16];

    /// Also the width of an address that has no prefix.
    pub fn bits(self) -> u16 {
        64 >> self as u16
    }
}

/// A set of modes, with a bit for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Modes(pub u8);

impl Modes {
    pub fn has(self, mode: Mode) -> bool {
        self.0 >> mode as u8 & 1 != 0
    }

    pub fn iter(self) -> impl Iterator<Item = Mode> {
        Mode::ALL.into_iter().filter(move |&mode| self.has(mode))
    }

    pub(super) fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// Those of a row's `modes`, by default all, in which the form can be encoded.
    pub(super) fn of(listed: &[u16], encoding: &Encoding, operands: &[Operand]) -> Self {
        let is_wide = |operand: &Operand| {
            matches!(operand.kind.class(), Some(Class::Gpr64 | Class::Tmm))
                || matches!(operand.kind, Kind::Fixed(_, 8..))
        };
        let needs_64 = operands.iter().any(is_wide)
            || encoding.is_apx
            || encoding.space == Space::Legacy && encoding.w == Some(true)
            || [encoding.operand_size, encoding.address_size].contains(&Some(64));
        let shuns_64 = encoding.address_size == Some(16)
            || encoding.defaults_to_64 && encoding.operand_size == Some(32);
        let allows = |mode: &Mode| {
            (listed.is_empty() || listed.contains(&mode.bits()))
                && if *mode == Mode::Bits64 { !shuns_64 } else { !needs_64 }
        };
        Self(Mode::ALL.into_iter().filter(allows).map(|mode| 1 << mode as u8).sum())
    }
}
