//! The processor's 32-bit and 16-bit modes.
//!
//! They have the opcodes of 64-bit mode and fewer registers. What differs is which sizes need a
//! prefix, and how an address is written.

use super::dynamic::Space;
use super::encoding::Encoding;
use super::memory::{IndexClass, NO_BASE, NO_INDEX, traits};
use super::register::HIGH_BYTE;
use super::writer::{Fields, RmField};
use super::{Mem, Size};
use crate::ErrorKind;

/// The mode that code will run in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Mode {
    /// 64-bit mode.
    #[default]
    Bits64,
    /// Protected or compatibility mode, in a 32-bit code segment.
    Bits32,
    /// Real mode, or a 16-bit code segment.
    Bits16,
}

impl Mode {
    /// Every mode, the widest first.
    pub const ALL: [Self; 3] = [Self::Bits64, Self::Bits32, Self::Bits16];

    /// The size of an address that has no prefix.
    #[inline]
    pub const fn address_size(self) -> Size {
        Size::ALL[3 - self as usize]
    }

    /// The size of an address that has the prefix `67`.
    pub(super) const fn other_address_size(self) -> Size {
        if matches!(self, Self::Bits32) { Size::Word } else { Size::Dword }
    }

    /// The operand size that the prefix `66` gives.
    pub(super) const fn other_operand_size(self) -> Size {
        if matches!(self, Self::Bits16) { Size::Dword } else { Size::Word }
    }

    /// Whether an address of `size` needs the prefix `67`.
    pub(super) fn needs_address_prefix(self, size: Size) -> Result<bool, ErrorKind> {
        let is_other = size == self.other_address_size();
        if is_other || size == self.address_size() {
            Ok(is_other)
        } else {
            Err(ErrorKind::WrongMode)
        }
    }
}

/// Refuses the registers outside an address that only 64-bit mode has.
pub(super) fn check_registers(
    space: Space,
    form: Encoding,
    fields: &Fields<impl RmField>,
) -> Result<(), ErrorKind> {
    let (reg, rm) = (fields.reg, fields.rm.register());
    let is_rex_byte = |register: u8| register & (HIGH_BYTE | 4) == 4;
    let is_beyond = match space {
        Space::Legacy => {
            form.has_byte_reg() && is_rex_byte(reg) || form.has_byte_rm() && is_rex_byte(rm)
        }
        Space::Vex => form.has_is4() && fields.immediate > Some(0x7F),
        Space::Evex => false,
    };
    if is_beyond || (reg | fields.vvvv | rm) & !HIGH_BYTE > 7 {
        Err(ErrorKind::WrongMode)
    } else {
        Ok(())
    }
}

impl Mem {
    /// The size in which the address is computed.
    pub(super) fn address_size(&self) -> Size {
        match self.index_class {
            IndexClass::Word => Size::Word,
            _ if self.has(traits::ADDRESS32) => Size::Dword,
            _ => Size::Qword,
        }
    }

    /// The same address, cut to `size`. The caller has checked its registers.
    #[doc(hidden)]
    pub fn with_size(self, size: Size) -> Self {
        let displacement = (self.displacement as i16).into();
        match size {
            Size::Word => Self { index_class: IndexClass::Word, displacement, ..self.address32() },
            Size::Dword => self.address32(),
            _ => self,
        }
    }

    /// An address that nothing has given a size gets the `fixed` one, or else the shortest of `mode`.
    pub(super) fn sized_for(self, mode: Mode, fixed: Option<Size>) -> Self {
        let has_general_index = self.index != NO_INDEX && self.index_class == IndexClass::General;
        if !self.has(traits::ABSOLUTE) || self.has(traits::ADDRESS32) || has_general_index {
            return self;
        }
        let fits_16 = self.index == NO_INDEX && (-0x8000..0x1_0000).contains(&self.displacement);
        let is_16 = fits_16 && fixed.unwrap_or(mode.address_size()) == Size::Word;
        self.with_size(if is_16 { Size::Word } else { Size::Dword })
    }

    /// The address as the writer must see it outside 64-bit mode, where `ADDRESS32` still stands for
    /// the prefix `67`, and the bytes of a RIP-relative address mean an absolute one.
    pub(super) fn outside_64(mut self, needs_prefix: bool) -> Result<Self, ErrorKind> {
        let is_high = |register: u8, none: u8| register != none && register > 7;
        if self.has(traits::RIP) || is_high(self.base, NO_BASE) || is_high(self.index, NO_INDEX) {
            return Err(ErrorKind::WrongMode);
        }
        self.traits &= !traits::ADDRESS32;
        self.traits |= if needs_prefix { traits::ADDRESS32 } else { 0 };
        if self.base == NO_BASE && self.index == NO_INDEX {
            self.traits |= traits::RIP;
        }
        Ok(self)
    }
}

/// The base and the index for each value of `r/m` in a 16-bit address.
pub(super) const PAIRS_16: [(u8, u8); 8] = {
    let [bx, bp, si, di] = [3, 5, 6, 7];
    [
        (bx, si),
        (bx, di),
        (bp, si),
        (bp, di),
        (si, NO_INDEX),
        (di, NO_INDEX),
        (bp, NO_INDEX),
        (bx, NO_INDEX),
    ]
};

/// In `r/m` with mod=00, a displacement alone; otherwise `bp`.
pub(super) const DISP16_ONLY: u8 = 6;

/// An address of 16 bits, which has no SIB byte and a short list of shapes.
#[derive(Clone, Copy)]
pub(super) struct Address16(pub Mem);

impl RmField for Address16 {
    const IS_16_BIT: bool = true;

    fn register(&self) -> u8 {
        0
    }

    fn address(&self) -> Option<&Mem> {
        Some(&self.0)
    }
}

/// The `mod` and `r/m` fields of a 16-bit address, its displacement, and the bytes of that.
pub(super) fn modrm_16(address: &Mem, shift: u8) -> (u8, i32, usize) {
    let displacement = address.displacement;
    let Some(rm) = PAIRS_16.iter().position(|&pair| pair == (address.base, address.index)) else {
        return (DISP16_ONLY, displacement, 2);
    };
    let (rm, units) = (rm as u8, displacement >> shift);
    if i32::from(units as i8) << shift != displacement || address.has(traits::DISP32) {
        (0x80 | rm, displacement, 2)
    } else if displacement != 0 || rm == DISP16_ONLY || address.has(traits::DISP8) {
        (0x40 | rm, units, 1)
    } else {
        (rm, 0, 0)
    }
}
