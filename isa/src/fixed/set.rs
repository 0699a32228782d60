//! An architecture's instructions as data. The tables hold indices and no pointers, so a program
//! pays nothing for them when it starts.

use core::ops::Range;

use super::instruction::MAX_OPERANDS;
use super::{Field, Instruction, Kind, Rule, WIDTH};

/// The start and the length of a stretch of one of the tables.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Run(pub u16, pub u16);

impl Run {
    pub(super) fn range(self) -> Range<usize> {
        usize::from(self.0)..usize::from(self.0) + usize::from(self.1)
    }
}

/// A spelling, and the code that it stands for.
#[derive(Debug)]
pub(crate) struct Name(pub Run, pub u16);

#[derive(Debug)]
pub(crate) struct Form {
    pub bits: u32,
    /// The bits that no operand changes.
    pub mask: u32,
    pub mnemonic: Run,
    /// The text after the mnemonic, with a `%` for each operand.
    pub syntax: Run,
    pub operands: Run,
    pub fields: Run,
    pub rules: Run,
    /// The operand that a relocation can fill in.
    pub open: Option<u8>,
    /// Whether a word ever decodes to this form.
    pub is_printed: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum ByteOrder {
    Little,
    Big,
}

/// The instructions of one architecture.
#[derive(Debug)]
pub struct InstructionSet {
    pub(crate) order: ByteOrder,
    /// Of two forms that fit a word or a text, the earlier is meant.
    pub(crate) forms: &'static [Form],
    /// The indices of the forms, sorted by mnemonic.
    pub(crate) by_mnemonic: &'static [u16],
    pub(crate) kinds: &'static [Kind],
    pub(crate) fields: &'static [Field],
    pub(crate) rules: &'static [Rule],
    pub(crate) names: &'static [Name],
    pub(crate) text: &'static str,
}

impl InstructionSet {
    /// The instruction in `bytes`, by its most specific alias.
    pub fn decode(&'static self, bytes: [u8; WIDTH]) -> Option<Instruction> {
        self.readings(bytes).next()
    }

    /// The instruction in `bytes`, in a form that shows the field that a relocation fills in.
    pub fn decode_open(&'static self, bytes: [u8; WIDTH]) -> Option<Instruction> {
        self.readings(bytes).find(|instruction| instruction.open_field().is_some())
    }

    /// The instruction of the table's form number `form` with these values, for the cross-check.
    #[doc(hidden)]
    pub fn instruction(&'static self, form: usize, values: &[i64]) -> Option<Instruction> {
        let mut all = [0; MAX_OPERANDS];
        all[..values.len()].copy_from_slice(values);
        Instruction::new(self, &self.forms[form], all).ok()
    }

    /// The values of an operand of form number `form`, for the cross-check: `pick` chooses a code
    /// between two bounds.
    #[doc(hidden)]
    pub fn sample(&self, form: usize, operand: usize, pick: impl FnOnce(i64, i64) -> i64) -> i64 {
        match self.kinds(&self.forms[form])[operand] {
            Kind::Name { names, .. } => {
                let names = &self.names[names.range()];
                names[pick(0, names.len() as i64 - 1) as usize].1.into()
            }
            kind => kind.decode(pick(kind.codes().0, kind.codes().1)),
        }
    }

    fn readings(&'static self, bytes: [u8; WIDTH]) -> impl Iterator<Item = Instruction> {
        let word = match self.order {
            ByteOrder::Little => u32::from_le_bytes(bytes),
            ByteOrder::Big => u32::from_be_bytes(bytes),
        };
        let forms = self.forms.iter();
        let forms = forms.filter(move |form| word & form.mask == form.bits && form.is_printed);
        forms.filter_map(move |form| self.read(form, word))
    }

    /// Guesses each operand from its fields, and then sees whether that gives `word` again.
    fn read(&'static self, form: &'static Form, word: u32) -> Option<Instruction> {
        let (mut codes, mut values) = ([0; MAX_OPERANDS], [0; MAX_OPERANDS]);
        for (operand, &kind) in self.kinds(form).iter().enumerate() {
            let (mut known, mut coverage) = (0, 0);
            for field in self.fields(form).iter().filter(|field| field.subject() == operand) {
                known |= field.solve(word, &codes);
                coverage |= field.coverage();
            }
            codes[operand] = match kind {
                Kind::Name { names, .. } => {
                    let mut codes = self.names[names.range()].iter().map(|it| i64::from(it.1));
                    codes.find(|code| code & coverage == known)?
                }
                _ => kind.codes().0 + ((known - kind.codes().0) & coverage),
            };
            values[operand] = kind.decode(codes[operand]);
        }
        Instruction::new(self, form, values).ok().filter(|it| it.word() == word)
    }

    #[inline]
    pub(super) fn bytes(&self, word: u32) -> [u8; WIDTH] {
        match self.order {
            ByteOrder::Little => word.to_le_bytes(),
            ByteOrder::Big => word.to_be_bytes(),
        }
    }

    pub(super) fn kinds(&self, form: &Form) -> &'static [Kind] {
        &self.kinds[form.operands.range()]
    }

    pub(super) fn fields(&self, form: &Form) -> &'static [Field] {
        &self.fields[form.fields.range()]
    }

    pub(super) fn text(&self, run: Run) -> &'static str {
        &self.text[run.range()]
    }
}
