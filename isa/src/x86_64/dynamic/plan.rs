//! Writes the fields of any form in any mode, with the writer that the typed methods use.

use super::encode::{Encoded, is_legacy_prefix};
use super::form::{Field, ModRm, Prefix, Space};
use super::instruction::{Hint, Modifiers};
use super::operand::Operand;
use crate::ErrorKind;
use crate::x86_64::decoration::{EMBEDDED, MASKED, ROUNDING_SHIFT, ZEROING};
use crate::x86_64::encoding::Encoding;
use crate::x86_64::mode::{self, Address16};
use crate::x86_64::writer::{
    ADDRESS_SIZE_PREFIX, Fields, LONGEST, OPERAND_SIZE_PREFIX, RmField, VexLength, Window, Writer,
};
use crate::x86_64::{Mem, Mode, Size};

/// What it takes to write a form, beside its encoding word. The check of the tables makes its own,
/// so that it can try a row that is not compiled in.
#[derive(Clone, Copy)]
#[doc(hidden)]
pub struct Plan {
    pub space: Space,
    pub modrm: ModRm,
    pub lead: Option<u8>,
    /// Whether the immediate is a constant of the encoding.
    pub has_suffix: bool,
    /// The operand size, if `66` gives it in some mode.
    pub operand_size: Option<Size>,
    pub address_size: Option<Size>,
}

/// The operands of an instruction, sorted into fields.
struct Sorted {
    fields: Fields<u8>,
    memory: Option<Mem>,
    /// An immediate after the first, and its bytes.
    second: (u16, usize),
}

impl Plan {
    /// The bytes for `operands`, each with its field and the bits of that.
    #[inline]
    pub fn encode(
        &self,
        encoding: Encoding,
        operands: impl Iterator<Item = (Field, u16, Operand)>,
        modifiers: &Modifiers,
    ) -> Result<Encoded, ErrorKind> {
        let encoding = with_prefix(self.sized(encoding, modifiers.mode), modifiers.prefix);
        let sorted = self.sort(encoding, operands, modifiers);
        let mut window: Window = [0; 32];
        let mut writer = Writer::new(&mut window);
        self.lead.into_iter().for_each(|byte| writer.byte(byte));
        let is_moffs = sorted.memory.is_some() && !self.has_modrm();
        if modifiers.mode == Mode::Bits64 && self.address_size.is_none() && !is_moffs {
            match sorted.memory {
                Some(rm) => {
                    self.write(&mut writer, encoding, &sorted.fields.with_rm(rm), modifiers)?
                }
                None => self.write(&mut writer, encoding, &sorted.fields, modifiers)?,
            }
        } else {
            self.write_in_mode(&mut writer, encoding, &sorted, modifiers)?;
        }
        let immediate = writer.immediate_at;
        let (second, second_len) = sorted.second;
        second.to_le_bytes()[..second_len].iter().for_each(|&byte| writer.byte(byte));
        let (modrm, sib, displacement) = match sorted.memory {
            _ if !self.has_modrm() => {
                (immediate - usize::from(self.modrm == ModRm::Fixed), immediate, immediate)
            }
            None => (writer.modrm_at, immediate, immediate),
            Some(_) => (writer.modrm_at, writer.modrm_at + 1, writer.displacement_at),
        };
        let (opcode, len) = (writer.opcode_at, writer.len);
        let is_prefix = |byte: &&u8| is_legacy_prefix(**byte) || self.lead == Some(**byte);
        let extension = window[..opcode].iter().take_while(is_prefix).count();
        let starts = [0, extension, opcode, modrm, sib, displacement, immediate, len];
        let bytes = window.first_chunk().filter(|_| len <= LONGEST);
        Ok(Encoded {
            bytes: *bytes.ok_or(ErrorKind::InstructionTooLong)?,
            starts: starts.map(|it| it as u8),
        })
    }

    fn has_modrm(&self) -> bool {
        matches!(self.modrm, ModRm::Register | ModRm::Digit)
    }

    /// The word, which is for 64-bit mode, with the `66` that `mode` needs and without a `67`.
    #[inline]
    pub(super) fn sized(&self, mut encoding: Encoding, mode: Mode) -> Encoding {
        if self.space != Space::Legacy {
            return encoding;
        }
        if self.address_size == Some(Size::Dword) {
            encoding = encoding.without_first_prefix();
        }
        match (mode, self.operand_size) {
            (Mode::Bits16, Some(Size::Word)) => encoding.without_first_prefix(),
            (Mode::Bits16, Some(Size::Dword)) => encoding.with_first_prefix(OPERAND_SIZE_PREFIX),
            _ => encoding,
        }
    }

    #[inline]
    fn sort(
        &self,
        encoding: Encoding,
        operands: impl Iterator<Item = (Field, u16, Operand)>,
        modifiers: &Modifiers,
    ) -> Sorted {
        let suffix = self.has_suffix.then(|| encoding.suffix());
        let fields = Fields::new(encoding.digit(), 0, 0, suffix, decoration(modifiers));
        let mut sorted = Sorted { fields, memory: None, second: (0, 0) };
        for (field, bits, operand) in operands {
            let value = match operand {
                _ if field == Field::Nowhere => continue,
                Operand::Reg(register) => register.code.into(),
                Operand::Mem(memory, _) => sorted.memory.insert(memory).displacement.into(),
                Operand::Imm(value) | Operand::Rel(value) => value,
                Operand::UnknownImm => 0,
                Operand::Absolute(address) => address.cast_signed(),
            };
            let (fields, code) = (&mut sorted.fields, value as u8);
            let trailing = fields.immediate.unwrap_or(0);
            match field {
                Field::Nowhere => {}
                Field::Rm if matches!(operand, Operand::Mem(..)) => {}
                Field::Reg => fields.reg = code,
                Field::Rm | Field::Opcode => fields.rm = code,
                Field::RegAndRm => (fields.reg, fields.rm) = (code, code),
                Field::Vvvv => fields.vvvv = code,
                Field::Is4 => fields.immediate = Some(trailing | value << 4),
                Field::Nibble => fields.immediate = Some(trailing | value),
                Field::Immediate => fields.immediate = Some(value),
                Field::SecondImmediate => sorted.second = (value as u16, usize::from(bits / 8)),
            }
        }
        sorted
    }

    /// For a mode or a form whose addresses are not simply those of 64-bit mode.
    fn write_in_mode(
        &self,
        writer: &mut Writer<'_>,
        mut encoding: Encoding,
        sorted: &Sorted,
        modifiers: &Modifiers,
    ) -> Result<(), ErrorKind> {
        let (mode, fields) = (modifiers.mode, &sorted.fields);
        let size = sorted.memory.map(|it| it.address_size()).or(self.address_size);
        let size = size.unwrap_or(mode.address_size());
        if self.address_size.is_some_and(|it| it != size) {
            return Err(ErrorKind::InvalidAddress);
        }
        let needs_prefix = mode.needs_address_prefix(size)?;
        if mode != Mode::Bits64 {
            mode::check_registers(self.space, encoding, fields)?;
        }
        let Some(mut memory) = sorted.memory else {
            needs_prefix.then(|| writer.byte(ADDRESS_SIZE_PREFIX));
            return self.write(writer, encoding, fields, modifiers);
        };
        if mode != Mode::Bits64 {
            memory = memory.outside_64(needs_prefix)?;
        }
        if !self.has_modrm() {
            encoding = encoding.with_immediate_len(size.bytes());
        }
        match size {
            Size::Word => {
                self.write(writer, encoding, &fields.with_rm(Address16(memory)), modifiers)
            }
            _ => self.write(writer, encoding, &fields.with_rm(memory), modifiers),
        }
    }

    fn write(
        &self,
        writer: &mut Writer<'_>,
        encoding: Encoding,
        fields: &Fields<impl RmField>,
        modifiers: &Modifiers,
    ) -> Result<(), ErrorKind> {
        let length =
            if modifiers.hint == Some(Hint::Vex3) { VexLength::Three } else { VexLength::Shortest };
        match self.space {
            Space::Legacy if modifiers.hint == Some(Hint::Rex2) || fields.needs_rex2(encoding) => {
                writer.rex2(encoding, fields, self.has_modrm())
            }
            Space::Legacy if self.has_modrm() => writer.legacy(encoding, fields),
            Space::Legacy => {
                writer.address_prefixes(&fields.rm)?;
                writer.plain(encoding, fields.rm.register(), fields.immediate)
            }
            Space::Vex if self.has_modrm() => writer.vex(encoding, fields, length),
            Space::Vex => {
                writer.vex_opcode(encoding, 0, 0, length);
                writer.immediate(encoding, fields.immediate)
            }
            Space::Evex => writer.evex(encoding, fields),
        }
    }
}

fn with_prefix(encoding: Encoding, prefix: Option<Prefix>) -> Encoding {
    match prefix {
        None => encoding,
        Some(prefix @ (Prefix::Lock | Prefix::Notrack)) => encoding.with_last_prefix(prefix.byte()),
        Some(repeat) => encoding.with_first_prefix(repeat.byte()),
    }
}

fn decoration(modifiers: &Modifiers) -> u8 {
    let is_embedded =
        modifiers.broadcast.is_some() || modifiers.rounding.is_some() || modifiers.sae;
    modifiers.mask.map_or(0, |mask| MASKED | mask.number())
        | modifiers.rounding.map_or(0, |mode| (mode as u8) << ROUNDING_SHIFT)
        | if is_embedded { EMBEDDED } else { 0 }
        | if modifiers.zeroing { ZEROING } else { 0 }
}
