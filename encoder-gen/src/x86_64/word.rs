//! Packs a form's encoding into the word that `rcc_isa::x86_64::raw::Encoding` reads, where its
//! layout is described.

use super::encoding::{Masking, ModRm, Space};
use super::form::{Form, Prefix};
use super::mode::Mode;
use super::operand::{Class, Field};

/// The bit of the last EVEX byte that is set while `vvvv` names a register below 16.
const LOW_VVVV: u8 = 0x08;

impl Form {
    /// The word for a method that is given the operand size, and so cannot take the mode's instead.
    pub(super) fn sized_word(&self, prefix: Option<Prefix>) -> u64 {
        self.word(prefix) | u64::from(!self.modes.has(Mode::Bits32)) << 31
    }

    pub fn word(&self, prefix: Option<Prefix>) -> u64 {
        let mut bytes = match self.encoding.space {
            Space::Legacy => self.legacy_bytes(prefix),
            _ => self.vector_bytes(),
        };
        if let ModRm::Digit(digit) = self.encoding.modrm {
            bytes[3] |= digit << 4;
        }
        bytes[3] |= u8::from(!self.modes.has(Mode::Bits32) && !self.has_twin_in_32) << 7;
        if let Some((bits, width)) = self.immediate() {
            bytes[7] = (bits / 8) as u8 | ((width / 8) as u8) << 4;
        }
        u64::from_le_bytes(bytes)
    }

    fn legacy_bytes(&self, prefix: Option<Prefix>) -> [u8; 8] {
        let encoding = &self.encoding;
        let (opcode, prefixes) = (encoding.opcode_bytes(), self.prefix_bytes(prefix));
        let mut bytes = [0, 0, encoding.suffix.unwrap_or(0), 0, 0, 0, 0, 0];
        bytes[..opcode.len()].copy_from_slice(&opcode);
        bytes[3] = opcode.len() as u8 | (prefixes.len() as u8) << 2;
        bytes[4..][..prefixes.len()].copy_from_slice(&prefixes);
        let is_byte = |field| self.class_in(field) == Some(Class::Gpr8);
        bytes[6] = bits([
            is_byte(Field::Reg),
            is_byte(Field::Rm) || is_byte(Field::Opcode),
            encoding.takes_rex2(),
            encoding.w == Some(true),
            encoding.has_rex2,
            encoding.address_size.is_some(),
            !self.modes.has(Mode::Bits64),
        ]);
        bytes
    }

    fn vector_bytes(&self) -> [u8; 8] {
        let encoding = &self.encoding;
        let has_default_flags = self.class_in(Field::Vvvv) == Some(Class::Dfv);
        let has = |field| self.operand_in(field).is_some();
        let is_tiles = self.class_in(Field::Reg) == Some(Class::Tmm);
        let rules = bits([
            self.is_gather(),
            encoding.masking == Masking::Required,
            encoding.masking == Masking::MergeOrZero,
            encoding.is_distinct && has(Field::Reg),
            encoding.is_distinct && (is_tiles || !has(Field::Reg)),
            encoding.shuns_rsp,
            encoding.needs_sib,
            encoding.address_size.is_some(),
        ]);
        [
            encoding.opcode,
            encoding.map | ((encoding.length / 256) as u8) << 4,
            encoding.pp()
                | if has_default_flags { 0x78 } else { 0 }
                | u8::from(encoding.w == Some(true)) << 7,
            1,
            (self.disp8_unit().ilog2() | (encoding.element_bits() / 8).ilog2() << 4) as u8,
            rules,
            match encoding.space {
                Space::Vex => has(Field::Is4).into(),
                _ => encoding.apx_bits ^ if has_default_flags { LOW_VVVV } else { 0 },
            },
            0,
        ]
    }

    fn class_in(&self, field: Field) -> Option<Class> {
        self.operand_in(field)?.kind.class()
    }
}

/// The first is the lowest.
fn bits<const N: usize>(flags: [bool; N]) -> u8 {
    flags.iter().rev().fold(0, |byte, &flag| byte << 1 | u8::from(flag))
}
