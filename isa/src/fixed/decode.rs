//! Finds the instruction in a word.
//!
//! A tree leads from some of the word's bits to the few forms that may fit. A node's first word has
//! the position and the width of the bits that choose its child; a leaf has width zero.

use alloc::string::ToString;

use super::instruction::MAX_OPERANDS;
use super::set::{Form, Header};
use super::{Instruction, InstructionSet, Kind, WIDTH};

impl InstructionSet {
    /// The instruction in `bytes`, by its most specific alias.
    pub fn decode(&'static self, bytes: [u8; WIDTH]) -> Option<Instruction> {
        self.readings(bytes).next()
    }

    /// The instruction in `bytes`, in a form that shows the field that a relocation fills in.
    pub fn decode_open(&'static self, bytes: [u8; WIDTH]) -> Option<Instruction> {
        self.readings(bytes).find(|instruction| instruction.open_field().is_some())
    }

    fn readings(&'static self, bytes: [u8; WIDTH]) -> impl Iterator<Item = Instruction> {
        let word = self.word_of(bytes);
        let mut node = self.header(Header::Tree);
        while let [position, width @ (1..), ..] = self.word(node).to_le_bytes() {
            let child = word >> position & ((1 << width) - 1);
            node = self.word(node + 1 + child as usize) as usize;
        }
        let numbers = self.records(node + 1, self.word(node) as usize >> 16);
        let forms = numbers.map(|&[number]| self.form(u32::from_le_bytes(number) as usize));
        let forms = forms.filter(move |form| word & form.mask() == form.bits());
        forms.filter_map(move |form| self.read(form, word))
    }

    /// Guesses each operand from its fields, and then sees whether that gives `word` again.
    fn read(&'static self, form: Form, word: u32) -> Option<Instruction> {
        let (mut codes, mut values) = ([0; MAX_OPERANDS], [0; MAX_OPERANDS]);
        for (operand, kind) in self.kinds(form).enumerate() {
            let (known, coverage) = self.bits_of_code(form, operand, word, &codes);
            codes[operand] = match kind {
                Kind::Name { names, .. } if self.names(names).has_code(known) => known,
                Kind::Name { names, .. } => {
                    let mut codes = self.names(names).iter().map(|name| name.code());
                    codes.find(|code| code & coverage == known)?
                }
                _ => kind.codes().0 + ((known - kind.codes().0) & coverage),
            };
            values[operand] = self.value_of(kind, codes[operand]);
        }
        let instruction = Instruction::new(self, form, values).ok().filter(|it| it.word() == word);
        instruction.filter(|it| !form.is_fallback() || self.is_read_back(it))
    }

    /// Whether the text of `instruction` means its own bits.
    fn is_read_back(&'static self, instruction: &Instruction) -> bool {
        let text = instruction.to_string();
        let (mnemonic, operands) = text.split_once('\t').unwrap_or((&text, ""));
        let number = |text: &[u8]| {
            let text = str::from_utf8(text).ok()?;
            let bits = text.strip_prefix("0x").and_then(|it| u64::from_str_radix(it, 16).ok());
            bits.map(u64::cast_signed).or_else(|| text.parse().ok())
        };
        let parsed = self.parse(mnemonic.as_bytes(), operands.as_bytes(), number);
        parsed.is_ok_and(|(parsed, _)| parsed.word() == instruction.word())
    }

    /// What `word` says of an operand's code, given the codes before it, and which bits that covers.
    fn bits_of_code(&self, form: Form, operand: usize, word: u32, earlier: &[i64]) -> (i64, i64) {
        let fields = self.fields(form).filter(|field| field.subject() == operand);
        fields.clone().fold((0, 0), |(known, coverage), field| {
            // A carry may cross the pieces of one sum, so they are joined first.
            let pieces = fields.clone().filter(|piece| piece.sum == field.sum);
            let stored = pieces.fold(0, |stored, piece| stored | piece.stored(word));
            let solved = field.sum.solve(stored, earlier) & field.coverage();
            (known | solved, coverage | field.coverage())
        })
    }
}
