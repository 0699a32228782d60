//! An architecture's instructions as data.
//!
//! The generator's `fixed/image.rs` lays the data out and describes them: one array of 32-bit words
//! and one string. They hold offsets and no pointers, so a program pays nothing for them when it
//! starts, and rustc reads them as two literals.

use core::ops::Range;
use core::{fmt, slice};

use super::instruction::MAX_OPERANDS;
use super::names::Names;
use super::{Features, Field, Instruction, Kind, Rule, WIDTH};
use crate::ErrorKind;

/// 32 bits, the lowest byte first.
pub(super) type Word = [u8; 4];

/// The first words of the data.
#[derive(Clone, Copy)]
pub(super) enum Header {
    IsBigEndian,
    Forms,
    Mnemonics,
    Tree,
    Needs,
}

/// A stretch of the words or of the text: its start above eight bits of length.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Run(pub(super) u32);

impl Run {
    pub(super) fn start(self) -> usize {
        (self.0 >> 8) as usize
    }

    pub(super) fn length(self) -> usize {
        (self.0 & 0xff) as usize
    }

    pub(super) fn range(self) -> Range<usize> {
        self.start()..self.start() + self.length()
    }
}

/// One spelling of one instruction.
#[derive(Clone, Copy)]
pub(super) struct Form(&'static [Word; Form::WORDS]);

impl Form {
    const WORDS: usize = 8;

    fn word(self, index: usize) -> u32 {
        u32::from_le_bytes(self.0[index])
    }

    pub(super) fn bits(self) -> u32 {
        self.word(0)
    }

    /// The bits that no operand changes.
    pub(super) fn mask(self) -> u32 {
        self.word(1)
    }

    pub(super) fn mnemonic(self) -> Run {
        Run(self.word(2))
    }

    pub(super) fn syntax(self) -> Run {
        Run(self.word(3))
    }

    pub(super) fn operands(self) -> Run {
        Run(self.word(4))
    }

    fn fields(self) -> Run {
        Run(self.word(5))
    }

    fn rules(self) -> Run {
        Run(self.word(6))
    }

    pub(super) fn needs(self) -> u16 {
        self.word(7) as u16
    }

    /// The operand that a relocation can fill in.
    pub(super) fn open(self) -> Option<usize> {
        usize::from(self.0[7][2]).checked_sub(1)
    }

    /// Whether it is printed only where no earlier form would take its text.
    pub(super) fn is_fallback(self) -> bool {
        self.0[7][3] != 0
    }
}

/// The instructions of one architecture.
#[derive(PartialEq, Eq)]
pub struct InstructionSet {
    is_big_endian: bool,
    words: &'static [Word],
    text: &'static str,
}

impl InstructionSet {
    /// The set that the generator's image of some tables describes.
    #[doc(hidden)]
    pub const fn from_image(words: &'static [u8], text: &'static str) -> Self {
        let words = words.as_chunks().0;
        let is_big_endian = u32::from_le_bytes(words[Header::IsBigEndian as usize]) != 0;
        Self { is_big_endian, words, text }
    }

    /// The instruction of the table's form number `form` with these values, for the cross-check.
    #[doc(hidden)]
    pub fn instruction(&'static self, form: usize, values: &[i64]) -> Option<Instruction> {
        self.with_values(form, values).ok()
    }

    /// The values of an operand of form number `form`, for the cross-check: `pick` chooses a code
    /// between two bounds.
    #[doc(hidden)]
    pub fn sample(&self, form: usize, operand: usize, pick: impl FnOnce(i64, i64) -> i64) -> i64 {
        match self.kind(self.form(form), operand) {
            Kind::Name { names, .. } => {
                let names = self.names(names);
                names.get(pick(0, names.count() as i64 - 1) as usize).code()
            }
            kind => self.value_of(kind, pick(kind.codes().0, kind.codes().1)),
        }
    }

    pub(super) fn with_values(
        &'static self,
        form: usize,
        values: &[i64],
    ) -> Result<Instruction, ErrorKind> {
        let mut all = [0; MAX_OPERANDS];
        all[..values.len()].copy_from_slice(values);
        Instruction::new(self, self.form(form), all)
    }

    /// The bits that make a branch of form number `form` go `distance` bytes.
    pub(crate) fn label_bits(&self, form: u16, distance: i64) -> Result<u32, ErrorKind> {
        let form = self.form(form.into());
        let operand = form.open().ok_or(ErrorKind::NoSuchForm)?;
        let code = self.kind(form, operand).encode(distance).ok_or(ErrorKind::JumpOutOfRange)?;
        let fields = self.fields(form).filter(|field| field.subject() == operand);
        Ok(fields.fold(0, |bits, field| bits | field.place(&[code; MAX_OPERANDS])))
    }

    pub(crate) fn mnemonic(&self, form: u16) -> &'static str {
        self.text(self.form(form.into()).mnemonic())
    }

    /// Set 0 is empty, and set `n + 1` has feature `n` and all that it implies.
    pub(crate) fn features(&self, set: u16) -> Features {
        let start = self.header(Header::Needs) + usize::from(set) * Features::WORDS;
        Features(self.record(start).map(u32::from_le_bytes))
    }

    /// Writes the first spelling of `code` among the names that start at word `names`.
    pub(crate) fn write_name(&self, f: &mut fmt::Formatter, names: u32, code: i64) -> fmt::Result {
        match self.names(names).with_code(code) {
            Some(name) => f.write_str(self.text(name.spelling)),
            None => write!(f, "{code}"),
        }
    }

    #[inline]
    pub(crate) fn bytes(&self, word: u32) -> [u8; WIDTH] {
        if self.is_big_endian { word.to_be_bytes() } else { word.to_le_bytes() }
    }

    pub(super) fn word_of(&self, bytes: [u8; WIDTH]) -> u32 {
        if self.is_big_endian { u32::from_be_bytes(bytes) } else { u32::from_le_bytes(bytes) }
    }

    pub(super) fn encode(
        &self,
        form: Form,
        values: &[i64; MAX_OPERANDS],
    ) -> Result<u32, ErrorKind> {
        let mut codes = *values;
        for (code, kind) in codes.iter_mut().zip(self.kinds(form)) {
            *code = self.code_of(kind, *code).ok_or_else(|| kind.fault())?;
        }
        if form.rules().length() > 0 {
            self.rules(form).try_for_each(|rule| rule.check(&codes))?;
        }
        let mut word = form.bits();
        for field in self.fields(form) {
            word |= field.place(&codes);
        }
        Ok(word)
    }

    /// The code that an operand's fields are made from, if the operand can have this value.
    #[inline(always)]
    fn code_of(&self, kind: Kind, value: i64) -> Option<i64> {
        match kind {
            Kind::Name { names, .. } => self.names(names).has_code(value).then_some(value),
            Kind::Number { .. } | Kind::Relative { .. } => kind.encode(value),
            _ => self.rare_code_of(kind, value),
        }
    }

    #[inline(never)]
    fn rare_code_of(&self, kind: Kind, value: i64) -> Option<i64> {
        let Kind::Among { values, .. } = kind else { return kind.encode(value) };
        (0..values.length() as i64).find(|&code| self.value_of(kind, code) == value)
    }

    /// A value that may have `code`: the caller encodes it to make sure.
    pub(super) fn value_of(&self, kind: Kind, code: i64) -> i64 {
        let Kind::Among { values, .. } = kind else { return kind.decode(code) };
        let start = values.start() + 2 * (code as usize % values.length());
        let [low, high] = self.record(start).map(u32::from_le_bytes);
        i64::from(high) << 32 | i64::from(low)
    }

    pub(super) fn header(&self, entry: Header) -> usize {
        self.word(entry as usize) as usize
    }

    pub(super) fn form(&self, number: usize) -> Form {
        Form(&self.words[self.header(Header::Forms)..].as_chunks().0[number])
    }

    pub(super) fn names(&self, start: u32) -> Names {
        Names::new(&self.words[start as usize..], self.text)
    }

    #[inline(always)]
    pub(super) fn kind(&self, form: Form, operand: usize) -> Kind {
        Kind::from_words(self.record(form.operands().start() + Kind::WORDS * operand))
    }

    pub(super) fn kinds(&self, form: Form) -> impl Iterator<Item = Kind> + use<> {
        self.run(form.operands()).map(Kind::from_words)
    }

    pub(super) fn fields(&self, form: Form) -> impl Iterator<Item = Field> + Clone + use<> {
        self.run(form.fields()).map(Field::from_words)
    }

    fn rules(&self, form: Form) -> impl Iterator<Item = Rule> + use<> {
        self.run(form.rules()).map(Rule::from_words)
    }

    pub(super) fn text(&self, run: Run) -> &'static str {
        &self.text[run.range()]
    }

    pub(super) fn text_bytes(&self, run: Run) -> &'static [u8] {
        &self.text.as_bytes()[run.range()]
    }

    pub(super) fn word(&self, index: usize) -> u32 {
        u32::from_le_bytes(self.words[index])
    }

    /// `count` records of `N` words each.
    #[inline(always)]
    pub(super) fn records<const N: usize>(
        &self,
        start: usize,
        count: usize,
    ) -> slice::Iter<'static, [Word; N]> {
        self.words[start..start + count * N].as_chunks().0.iter()
    }

    #[inline(always)]
    fn run<const N: usize>(&self, run: Run) -> slice::Iter<'static, [Word; N]> {
        self.records(run.start(), run.length())
    }

    #[inline(always)]
    fn record<const N: usize>(&self, start: usize) -> &'static [Word; N] {
        &self.words[start..start + N].as_chunks().0[0]
    }
}

impl fmt::Debug for InstructionSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("InstructionSet").finish_non_exhaustive()
    }
}
