//! The bytes of an [`Instruction`], and where their parts lie.

use core::ops::Range;

use super::form::{Field, OperandKind, Prefix};
use super::instruction::Instruction;
use super::operand::Operand;
use crate::ErrorKind;
use crate::x86_64::Assembler;
use crate::x86_64::writer::{
    ADDRESS_SIZE_PREFIX, LONGEST, OPERAND_SIZE_PREFIX, REX, SEGMENT_PREFIXES,
};

/// A stretch of an instruction's bytes. They follow each other in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Part {
    /// Segment, size, `lock` and repeat prefixes.
    Prefixes,
    /// The REX, REX2, VEX, XOP or EVEX prefix.
    Extension,
    /// The opcode with its escape bytes.
    Opcode,
    /// The ModR/M byte.
    ModRm,
    /// The SIB byte.
    Sib,
    /// The displacement of an address.
    Displacement,
    /// Immediates, a branch's distance, or an address that follows the opcode.
    Immediate,
}

/// The bytes of one instruction.
#[derive(Clone, Copy, Debug, Eq)]
pub struct Encoded {
    /// Those past the length mean nothing.
    pub(super) bytes: [u8; LONGEST],
    /// Where each [`Part`] starts, and then the length.
    pub(super) starts: [u8; 8],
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

    /// The prefixes, with REX but without the longer ones.
    pub(super) fn prefixes(&self) -> &[u8] {
        let has_rex = self.span(Part::Extension).len() == 1;
        &self.bytes[..self.span(Part::Prefixes).end + usize::from(has_rex)]
    }

    fn with_prefixes(self, prefixes: &[u8]) -> Result<Self, ErrorKind> {
        let removed = self.prefixes().len();
        let body = &self.bytes()[removed..];
        let mut bytes = [0; LONGEST];
        let room =
            bytes.get_mut(..prefixes.len() + body.len()).ok_or(ErrorKind::InstructionTooLong)?;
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
        let encoding = self.form.encoding().with_ignored(self.spelling.w, self.spelling.length);
        let operands = self.form.operands().iter().zip(&self.operands).map(|(spec, &operand)| {
            let bits = if let OperandKind::Imm(bits, _) = spec.kind { bits } else { 0 };
            (spec.field, bits, operand)
        });
        self.form.traits().plan.encode(encoding, operands, &self.modifiers)
    }
}

impl Assembler {
    /// Emits an instruction that was chosen at run time. Its address may hold a label or symbol.
    pub fn instruction(&mut self, instruction: &Instruction) {
        let name = || instruction.form.name();
        if self.is_restricted() && !self.has_features(instruction.features()) {
            return self.refuse(name(), ErrorKind::MissingFeature);
        }
        if instruction.modifiers.mode != self.mode {
            return self.refuse(name(), ErrorKind::WrongMode);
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
