//! One instruction as data, and its text.

use core::fmt;

use super::{Form, InstructionSet, Kind, WIDTH};
use crate::ErrorKind;

pub(super) const MAX_OPERANDS: usize = 6;

/// A valid instruction. It displays as the GNU assembler reads it.
#[derive(Clone, Copy)]
pub struct Instruction {
    set: &'static InstructionSet,
    form: &'static Form,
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
    pub(super) fn new(
        set: &'static InstructionSet,
        form: &'static Form,
        values: [i64; MAX_OPERANDS],
    ) -> Result<Self, ErrorKind> {
        let mut codes = [0; MAX_OPERANDS];
        for ((code, kind), value) in codes.iter_mut().zip(set.kinds(form)).zip(values) {
            *code = kind.encode(value).ok_or(match kind {
                Kind::Relative { .. } => ErrorKind::JumpOutOfRange,
                _ => ErrorKind::ImmediateOutOfRange,
            })?;
        }
        set.rules[form.rules.range()].iter().try_for_each(|rule| rule.check(&codes))?;
        let word = set.fields(form).iter().fold(form.bits, |word, it| word | it.place(&codes));
        Ok(Self { set, form, values, word })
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
        self.set.text(self.form.mnemonic)
    }

    /// For each operand in the order of the text, the bits of the encoding that hold it.
    pub fn operand_masks(&self) -> impl Iterator<Item = u32> {
        (0..self.set.kinds(self.form).len()).map(|operand| {
            let fields = self.set.fields(self.form).iter().filter(|it| it.subject() == operand);
            fields.fold(0, |mask, field| mask | ((1 << field.width) - 1) << field.position)
        })
    }

    /// The operand that a relocation or a label can fill in, if there is one.
    pub fn open_field(&self) -> Option<OpenField> {
        let operand = usize::from(self.form.open?);
        let fields = self.set.fields(self.form).iter().filter(|it| it.subject() == operand);
        let (is_relative, shift) = match self.set.kinds(self.form)[operand] {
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
        values[usize::from(self.form.open.ok_or(ErrorKind::NoSuchForm)?)] = value;
        Self::new(self.set, self.form, values)
    }

    /// The instruction's text, with `expression` for its [open field](Self::open_field).
    pub fn text_with<'a>(&'a self, expression: &'a str) -> impl fmt::Display + 'a {
        fmt::from_fn(move |f| self.write(f, Some(expression)))
    }

    fn write(&self, f: &mut fmt::Formatter<'_>, expression: Option<&str>) -> fmt::Result {
        f.write_str(self.mnemonic())?;
        let syntax = self.set.text(self.form.syntax);
        if !syntax.is_empty() {
            f.write_str("\t")?;
        }
        let kinds = self.set.kinds(self.form);
        for (operand, before) in syntax.split('%').enumerate() {
            match (kinds.get(operand), expression) {
                (None, _) => f.write_str(before)?,
                (_, Some(expression)) if self.form.open == Some(operand as u8) => {
                    write!(f, "{}{expression}", before.trim_end_matches('#'))?;
                }
                (Some(&kind), _) => {
                    f.write_str(before)?;
                    self.write_operand(f, kind, self.values[operand])?;
                }
            }
        }
        Ok(())
    }

    fn write_operand(&self, f: &mut fmt::Formatter<'_>, kind: Kind, value: i64) -> fmt::Result {
        match kind {
            Kind::Name { names, .. } => {
                match self.set.names[names.range()].iter().find(|it| i64::from(it.1) == value) {
                    Some(name) => f.write_str(self.set.text(name.0)),
                    None => write!(f, "{value}"),
                }
            }
            Kind::Number { .. } | Kind::Halfword { .. } => write!(f, "{value}"),
            Kind::Relative { .. } => write!(f, ".{value:+}"),
            Kind::Bitmask { .. } | Kind::RunOfOnes | Kind::ByteMask => write!(f, "{value:#x}"),
            Kind::Float => write!(f, "{:?}", f64::from_bits(value as u64)),
        }
    }
}

impl fmt::Display for Instruction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(f, None)
    }
}

impl fmt::Debug for Instruction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#010x} ({self})", self.word)
    }
}
