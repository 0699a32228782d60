//! Encodes an [`Instruction`] with the writer that the typed methods use.

use core::ops::Range;

use super::form::{Field, ModRm, Prefix, Space};
use super::instruction::{Hint, Instruction, Modifiers};
use super::operand::Operand;
use crate::ErrorKind;
use crate::x86_64::decoration::{EMBEDDED, MASKED, ROUNDING_SHIFT, ZEROING};
use crate::x86_64::encoding::Encoding;
use crate::x86_64::writer::{
    ADDRESS_SIZE_PREFIX, Fields, OPERAND_SIZE_PREFIX, REX, RmField, SEGMENT_PREFIXES, VexLength,
    Window, Writer,
};
use crate::x86_64::{Assembler, Mem};

/// The processor refuses anything longer.
pub(super) const LONGEST: usize = 15;

/// A stretch of an instruction's bytes. They follow each other in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Part {
    /// Segment, size, `lock` and repeat prefixes.
    Prefixes,
    /// The REX, VEX or EVEX prefix.
    Extension,
    /// The opcode with its escape bytes.
    Opcode,
    /// The ModR/M byte.
    ModRm,
    /// The SIB byte.
    Sib,
    /// The displacement of an address.
    Displacement,
    /// Immediates, a branch's distance or a 64-bit address.
    Immediate,
}

/// The bytes of one instruction.
#[derive(Clone, Copy, Debug, Eq)]
pub struct Encoded {
    /// Those past the length mean nothing.
    bytes: [u8; LONGEST],
    /// Where each [`Part`] starts, and then the length.
    starts: [u8; 8],
}

impl PartialEq for Encoded {
    fn eq(&self, other: &Self) -> bool {
        (self.bytes(), self.starts) == (other.bytes(), other.starts)
    }
}

impl Encoded {
    /// All of them.
    #[inline]
    pub fn bytes(&self) -> &[u8] {
        &self.bytes[..self.starts[7].into()]
    }

    /// Where `part` lies. The range is empty if the instruction has no such part.
    #[inline]
    pub fn span(&self, part: Part) -> Range<usize> {
        self.starts[part as usize].into()..self.starts[part as usize + 1].into()
    }

    /// The prefixes, with REX but without VEX or EVEX.
    pub(super) fn prefixes(&self) -> &[u8] {
        let has_rex = self.span(Part::Extension).len() == 1;
        &self.bytes[..self.span(Part::Prefixes).end + usize::from(has_rex)]
    }

    fn with_prefixes(self, prefixes: &[u8]) -> Result<Self, ErrorKind> {
        let removed = self.prefixes().len();
        let body = &self.bytes()[removed..];
        let mut bytes = [0; LONGEST];
        let room =
            bytes.get_mut(..prefixes.len() + body.len()).ok_or(ErrorKind::InvalidInstruction)?;
        room[..prefixes.len()].copy_from_slice(prefixes);
        room[prefixes.len()..].copy_from_slice(body);
        let mut starts = self
            .starts
            .map(|start| (usize::from(start) + prefixes.len()).saturating_sub(removed) as u8);
        (starts[0], starts[1]) = (0, prefixes.iter().filter(|&&byte| !is_rex(byte)).count() as u8);
        Ok(Self { bytes, starts })
    }
}

pub(super) fn is_rex(byte: u8) -> bool {
    byte & 0xF0 == REX
}

pub(super) fn is_legacy_prefix(byte: u8) -> bool {
    matches!(byte, OPERAND_SIZE_PREFIX | ADDRESS_SIZE_PREFIX)
        || SEGMENT_PREFIXES.contains(&byte)
        || Prefix::ALL.iter().any(|prefix| prefix.byte() == byte)
}

/// The operands of an instruction, sorted into fields.
struct Sorted {
    fields: Fields<u8>,
    memory: Option<Mem>,
    second_immediate: Option<u8>,
}

impl Instruction {
    /// Its bytes. A label or symbol in an address leaves only its addend; to have those filled
    /// in, use [`Assembler::instruction`].
    ///
    /// # Errors
    ///
    /// A mistake in an address, or registers and masks that cannot go together.
    pub fn encode(&self) -> Result<Encoded, ErrorKind> {
        let encoded = self.encode_shortest()?;
        match self.spelling.prefixes[0] {
            0 => Ok(encoded),
            _ => encoded.with_prefixes(self.spelling.prefixes()),
        }
    }

    /// Its bytes with only the prefixes that it needs.
    pub(super) fn encode_shortest(&self) -> Result<Encoded, ErrorKind> {
        let (traits, encoding) = (self.form.traits(), self.encoding());
        let Sorted { fields, memory, second_immediate } = self.sort(encoding);
        let mut window: Window = [0; 32];
        let mut writer = Writer::new(&mut window);
        traits.lead.into_iter().for_each(|byte| writer.byte(byte));
        let has_modrm = matches!(traits.modrm, ModRm::Register | ModRm::Digit);
        match memory {
            Some(rm) if has_modrm => self.write(&mut writer, encoding, &fields.with_rm(rm))?,
            None if has_modrm => self.write(&mut writer, encoding, &fields)?,
            _ if traits.space == Space::Vex => writer.vex_opcode(encoding, 0, 0, self.vex_length()),
            _ => {
                memory.map_or(Ok(()), |memory| writer.address_prefixes(&memory))?;
                writer.plain(encoding, fields.rm, fields.immediate)?;
            }
        }
        let immediate = writer.len - encoding.immediate_len();
        second_immediate.into_iter().for_each(|byte| writer.byte(byte));
        let fixed_modrm = usize::from(traits.modrm == ModRm::Fixed);
        let (modrm, sib, displacement) = match memory {
            _ if !has_modrm => (immediate - fixed_modrm, immediate, immediate),
            None => (writer.modrm_at, immediate, immediate),
            Some(_) => (writer.modrm_at, writer.modrm_at + 1, writer.displacement_at),
        };
        let (opcode, len) = (modrm + fixed_modrm - encoding.opcode_len(), writer.len);
        let is_prefix = |byte: &&u8| is_legacy_prefix(**byte) || traits.lead == Some(**byte);
        let extension = window[..opcode].iter().take_while(is_prefix).count();
        let starts = [0, extension, opcode, modrm, sib, displacement, immediate, len];
        let bytes = window.first_chunk().filter(|_| len <= LONGEST);
        Ok(Encoded {
            bytes: *bytes.ok_or(ErrorKind::InvalidInstruction)?,
            starts: starts.map(|it| it as u8),
        })
    }

    fn encoding(&self) -> Encoding {
        let encoding = self.form.encoding().with_ignored(self.spelling.w, self.spelling.length);
        match self.modifiers.prefix {
            None => encoding,
            Some(prefix @ (Prefix::Lock | Prefix::Notrack)) => {
                encoding.with_last_prefix(prefix.byte())
            }
            Some(repeat) => encoding.with_first_prefix(repeat.byte()),
        }
    }

    fn sort(&self, encoding: Encoding) -> Sorted {
        let fields = Fields::new(encoding.digit(), 0, 0, None, decoration(&self.modifiers));
        let mut sorted = Sorted { fields, memory: None, second_immediate: None };
        for (spec, operand) in self.form.operands().iter().zip(&self.operands) {
            let value = match *operand {
                _ if spec.field == Field::Nowhere => continue,
                Operand::Reg(register) => register.code.into(),
                Operand::Mem(memory, _) => sorted.memory.insert(memory).displacement.into(),
                Operand::Imm(value) | Operand::Rel(value) => value,
                Operand::UnknownImm => 0,
                Operand::Absolute(address) => address.cast_signed(),
            };
            let (fields, code) = (&mut sorted.fields, value as u8);
            match spec.field {
                Field::Nowhere => {}
                Field::Reg => fields.reg = code,
                Field::Rm | Field::Opcode => fields.rm = code,
                Field::RegAndRm => (fields.reg, fields.rm) = (code, code),
                Field::Vvvv => fields.vvvv = code,
                Field::Is4 => fields.immediate = Some(value << 4),
                Field::Immediate => fields.immediate = Some(value),
                Field::SecondImmediate => sorted.second_immediate = Some(code),
            }
        }
        sorted
    }

    fn write(
        &self,
        writer: &mut Writer<'_>,
        encoding: Encoding,
        fields: &Fields<impl RmField>,
    ) -> Result<(), ErrorKind> {
        match self.form.space() {
            Space::Legacy => writer.legacy(encoding, fields),
            Space::Vex => writer.vex(encoding, fields, self.vex_length()),
            Space::Evex => writer.evex(encoding, fields),
        }
    }

    fn vex_length(&self) -> VexLength {
        if self.modifiers.hint == Some(Hint::Vex3) { VexLength::Three } else { VexLength::Shortest }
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

impl Assembler {
    /// Emits an instruction that was chosen at run time. Its address may hold a label or symbol.
    pub fn instruction(&mut self, instruction: &Instruction) {
        let name = || instruction.form.name();
        if self.is_restricted() && !self.has_features(instruction.form.features()) {
            return self.refuse(name(), ErrorKind::MissingFeature);
        }
        let encoded = match instruction.encode() {
            Ok(encoded) => encoded,
            Err(kind) => return self.refuse(name(), kind),
        };
        let start = self.position();
        self.bytes(encoded.bytes());
        if let Some(Operand::Mem(address, _)) = instruction.operand_in(Field::Rm)
            && address.has_target()
        {
            self.link_field(
                name(),
                start,
                start + encoded.span(Part::Displacement).start as u32,
                &address,
            );
        }
    }
}
