//! One instruction as data.

use core::fmt;

use super::set::Form;
use super::{Features, InstructionSet, Kind, WIDTH};
use crate::ErrorKind;

pub(super) const MAX_OPERANDS: usize = 8;

/// A valid instruction. It displays as the GNU assembler reads it.
#[derive(Clone, Copy)]
pub struct Instruction {
    set: &'static InstructionSet,
    form: Form,
    values: [i64; MAX_OPERANDS],
    word: u32,
}

/// The operand of an instruction that a relocation or a label can fill in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct OpenField {
    /// Whether it counts from the instruction's own address.
    pub is_relative: bool,
    /// The bits that it takes in the instruction.
    pub bits: u8,
    /// Its unit is two to this power.
    pub shift: u8,
    /// What it holds now.
    pub value: i64,
}

impl Instruction {
    #[inline]
    pub(super) fn new(
        set: &'static InstructionSet,
        form: Form,
        values: [i64; MAX_OPERANDS],
    ) -> Result<Self, ErrorKind> {
        Ok(Self { set, form, values, word: set.encode(form, &values)? })
    }

    pub(super) fn word(&self) -> u32 {
        self.word
    }

    /// The encoding, in the architecture's byte order.
    pub fn bytes(&self) -> [u8; WIDTH] {
        self.set.bytes(self.word)
    }

    /// The mnemonic, in lower case.
    pub fn mnemonic(&self) -> &'static str {
        self.set.text(self.form.mnemonic())
    }

    /// The features that a processor needs for it.
    pub fn needs(&self) -> Features {
        let operands = self.set.kinds(self.form).zip(self.values);
        let of_names = operands.filter_map(|(kind, value)| match kind {
            Kind::Name { names, .. } => Some(self.set.names(names).with_code(value)?.needs()),
            _ => None,
        });
        of_names.chain([self.form.needs()]).map(|needs| self.set.features(needs)).collect()
    }

    /// For each operand in the order of the text, the bits of the encoding that hold it.
    pub fn operand_masks(&self) -> impl Iterator<Item = u32> {
        (0..self.form.operands().length()).map(|operand| {
            let fields = self.set.fields(self.form).filter(|it| it.subject() == operand);
            fields.fold(0, |mask, field| mask | field.mask() << field.position)
        })
    }

    /// The operand that a relocation or a label can fill in, if there is one.
    pub fn open_field(&self) -> Option<OpenField> {
        let operand = self.form.open()?;
        let fields = self.set.fields(self.form).filter(|it| it.subject() == operand);
        let (is_relative, shift) = match self.set.kind(self.form, operand) {
            Kind::Relative { shift, .. } => (true, shift),
            Kind::Number { shift, .. } => (false, shift),
            _ => return None,
        };
        let bits = fields.map(|field| field.width).sum();
        Some(OpenField { is_relative, bits, shift, value: self.values[operand] })
    }

    /// The same instruction with `value` in its [open field](Self::open_field).
    ///
    /// # Errors
    ///
    /// There is no such field, or the value does not fit it.
    pub fn filled(&self, value: i64) -> Result<Self, ErrorKind> {
        let mut values = self.values;
        values[self.form.open().ok_or(ErrorKind::NoSuchForm)?] = value;
        Self::new(self.set, self.form, values)
    }

    /// The instruction's text, with `expression` for its [open field](Self::open_field).
    pub fn text_with<'a>(&'a self, expression: &'a str) -> impl fmt::Display + 'a {
        fmt::from_fn(move |f| {
            self.set.write_instruction(f, self.form, &self.values, Some(expression))
        })
    }
}

impl fmt::Display for Instruction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.set.write_instruction(f, self.form, &self.values, None)
    }
}

impl fmt::Debug for Instruction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#010x} ({self})", self.word)
    }
}
