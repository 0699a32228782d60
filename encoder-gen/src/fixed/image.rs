//! Lays out the data that `rcc-isa`'s decoder, printer and matcher read: 32-bit words and a string.
//!
//! A *run* is one word for a stretch of either: its start, above eight bits of length.
//!
//! | Record | Words |
//! |---|---|
//! | the header | whether the order is big-endian; where the forms, mnemonics, tree and needs start |
//! | a form | bits, mask; runs of mnemonic, syntax, kinds, fields and rules; needs, open operand, role |
//! | a kind | tag, bits, shift and a flag; two bounds, or where its names or values are |
//! | a field, a rule | a constant; two signs and operands; the place or the test |
//! | names | count, slots, first code without a name, whether all are words; each run and meaning; the slots |
//! | a mnemonic's forms | their count; for each, two words of outlines and its number |
//! | a node of the tree | position, width and a leaf's count; its children, or a leaf's forms |
//! | needs | a bit for each feature |

use std::collections::{BTreeMap, HashMap};

use super::bits::{Field, Rule, Sum};
use super::features::{MAX_FEATURES, Needs, closure};
use super::names::Name;
use super::operand::Kind;
use super::outline::Outliner;
use super::row::{ByteOrder, Role};
use super::syntax::Token;
use super::{Form, Table, tree};

pub(super) const LONGEST_RUN: usize = u8::MAX as usize;
/// The last number of 16 bits stands for no form.
pub(super) const MAX_FORMS: usize = u16::MAX as usize;
pub(super) const MAX_NEEDS: usize = u16::MAX as usize - 2 * MAX_FEATURES;
const HEADER_WORDS: usize = 5;

/// What `InstructionSet::from_image` in `rcc-isa` takes.
pub struct Image {
    pub words: Vec<u8>,
    pub text: String,
}

pub(super) struct Writer<'t> {
    table: &'t Table,
    words: Vec<u32>,
    text: String,
    /// Equal stretches are stored once.
    known_words: HashMap<Vec<u32>, u32>,
    known_texts: HashMap<String, u32>,
    /// Where each of the table's sets of names starts, once it is used.
    name_sets: Vec<Option<u32>>,
    needs: HashMap<Needs, u32>,
    /// The sets of features: the empty one, one for each feature, and then the others.
    feature_sets: Vec<u32>,
}

impl<'t> Writer<'t> {
    pub(super) fn new(table: &'t Table) -> Self {
        let mut writer = Self {
            table,
            words: vec![0; HEADER_WORDS],
            text: String::new(),
            known_words: HashMap::new(),
            known_texts: HashMap::new(),
            name_sets: vec![None; table.name_sets.len()],
            needs: HashMap::new(),
            feature_sets: Vec::new(),
        };
        writer.needs(&[]);
        (0..table.features.len()).for_each(|feature| _ = writer.needs(&[feature]));
        writer
    }

    pub(super) fn finish(mut self) -> Image {
        let table = self.table;
        let forms: Vec<_> = table.forms.iter().flat_map(|form| self.form(form)).collect();
        let feature_sets = std::mem::take(&mut self.feature_sets);
        let header: [_; HEADER_WORDS] = [
            (table.order == ByteOrder::Big).into(),
            self.append(forms),
            self.mnemonics(),
            tree::append(&table.forms, &mut self.words),
            self.append(feature_sets),
        ];
        self.words[..HEADER_WORDS].copy_from_slice(&header);
        let mut words = Vec::with_capacity(4 * self.words.len());
        self.words.iter().for_each(|word| words.extend_from_slice(&word.to_le_bytes()));
        Image { words, text: self.text }
    }

    fn append(&mut self, words: Vec<u32>) -> u32 {
        let start = self.words.len() as u32;
        self.words.extend(words);
        start
    }

    fn run<const N: usize>(&mut self, records: Vec<[u32; N]>) -> u32 {
        let count = records.len() as u32;
        let start = self.known_words.entry(records.into_flattened()).or_insert_with_key(|words| {
            self.words.extend(words);
            (self.words.len() - words.len()) as u32
        });
        *start << 8 | count
    }

    fn text(&mut self, text: String) -> u32 {
        *self.known_texts.entry(text).or_insert_with_key(|text| {
            self.text += text;
            ((self.text.len() - text.len()) << 8 | text.len()) as u32
        })
    }

    fn needs(&mut self, needs: &[usize]) -> u32 {
        let next = self.needs.len() as u32;
        *self.needs.entry(needs.into()).or_insert_with(|| {
            let mut bits = [0; MAX_FEATURES / 32];
            for feature in closure(&self.table.features, needs) {
                bits[feature / 32] |= 1 << (feature % 32);
            }
            self.feature_sets.extend(bits);
            next
        })
    }

    fn form(&mut self, form: &Form) -> [u32; 8] {
        let mut kinds: Vec<_> = form.operands.iter().map(|it| self.kind(&it.kind)).collect();
        kinds.extend(form.syntax.iter().filter_map(|token| match token {
            &Token::Repeat { names, .. } => Some(self.kind(&Kind::Names(names))),
            _ => None,
        }));
        let open = form.operands.iter().position(|it| it.is_open).map_or(0, |it| it as u32 + 1);
        [
            form.bits,
            form.mask,
            self.text(form.mnemonic.clone()),
            self.text(encode_syntax(form)),
            // The kinds of repeated operands lie beyond the run.
            self.run(kinds) & !0xff | form.operands.len() as u32,
            self.run(form.fields.iter().map(field).collect()),
            self.run(form.rules.iter().map(rule).collect()),
            u32::from(form.role == Role::Fallback) << 24 | open << 16 | self.needs(&form.needs),
        ]
    }

    fn kind(&mut self, kind: &Kind) -> [u32; 3] {
        let head =
            |tag, bits, shift, flag: bool| u32::from_le_bytes([tag, bits, shift, flag.into()]);
        match *kind {
            Kind::Names(index) => {
                let set = &self.table.name_sets[index];
                let start = self.name_sets[index].unwrap_or_else(|| self.names(&set.names));
                self.name_sets[index] = Some(start);
                [head(0, 0, 0, set.accepts_number), start, 0]
            }
            Kind::Number { min, max, shift } => [head(1, 0, shift, false), min as u32, max as u32],
            Kind::Relative { bits, shift } => [head(2, bits, shift, false), 0, 0],
            Kind::Bitmask { bits, is_inverted } => [head(3, bits, 0, is_inverted), 0, 0],
            Kind::Halfword { bits, shift, is_inverted } => {
                [head(4, bits, shift, is_inverted), 0, 0]
            }
            Kind::RunOfOnes => [5, 0, 0],
            Kind::Float => [6, 0, 0],
            Kind::ByteMask => [7, 0, 0],
            Kind::Multiple { min, max, factor } => {
                [head(8, factor, 0, false), min as u32, max as u32]
            }
            Kind::BroadBitmask { bits } => [head(9, bits, 0, false), 0, 0],
            Kind::Among { ref values, is_float } => {
                let halves = values.iter().map(|&value| [value as u32, (value >> 32) as u32]);
                [head(10, 0, 0, is_float), self.run(halves.collect()), 0]
            }
        }
    }

    /// Adds the names of an operand, and gives their start.
    pub(super) fn names(&mut self, names: &[Name]) -> u32 {
        let mut names: Vec<_> = names.iter().collect();
        names.sort_by_key(|name| name.code);
        let first_gap =
            names.iter().fold(0, |gap, name| gap + u32::from(u32::from(name.code) == gap));
        let entries = names
            .iter()
            .map(|name| (&*name.spelling, u32::from(name.code) << 16 | self.needs(&name.needs)));
        let entries: Vec<_> = entries.collect();
        self.hashed(&entries, first_gap)
    }

    fn mnemonics(&mut self) -> u32 {
        let (table, outliner) = (self.table, Outliner::new(&self.table.name_sets));
        let mut lists = BTreeMap::<&str, Vec<u32>>::new();
        for (form, number) in table.forms.iter().zip(0..) {
            let list = lists.entry(&form.mnemonic).or_insert_with(|| vec![0]);
            let outlines = outliner.outlines(form);
            list[0] += 1;
            list.extend([outlines as u32, (outlines >> 32) as u32, number]);
        }
        let entries: Vec<_> = lists.into_iter().map(|it| (it.0, self.append(it.1))).collect();
        self.hashed(&entries, 0)
    }

    fn hashed(&mut self, entries: &[(&str, u32)], first_gap: u32) -> u32 {
        let mut slots = vec![0; (2 * entries.len() + 1).next_power_of_two()];
        let are_words = entries.iter().all(|entry| is_word(entry.0));
        let mut words = vec![entries.len() as u32, slots.len() as u32, first_gap, are_words.into()];
        for (&(spelling, meaning), number) in entries.iter().zip(1..) {
            words.extend([self.text(spelling.into()), meaning]);
            let mut slot = hash(spelling) % slots.len();
            while slots[slot] != 0 {
                slot = (slot + 1) % slots.len();
            }
            slots[slot] = number;
        }
        self.append([words, slots].concat())
    }
}

/// The first character may be any, as in `%r3` and `#5`.
fn is_word(name: &str) -> bool {
    !name.is_empty() && name.bytes().skip(1).all(|it| it.is_ascii_alphanumeric() || it == b'_')
}

/// `rcc-isa` looks names up with the same function.
fn hash(spelling: &str) -> usize {
    let mut hash = 0_u32;
    for byte in spelling.bytes() {
        hash = (hash ^ u32::from(byte | 0x20)).wrapping_mul(0x9e37_79b1);
    }
    (hash >> 16) as usize
}

fn terms(sum: &Sum) -> u32 {
    let [first, second] = sum.both_terms();
    u32::from_le_bytes([first.0 as u8, first.1, second.0 as u8, second.1])
}

fn field(&Field { ref sum, low, width, position }: &Field) -> [u32; 3] {
    [sum.constant as u32, terms(sum), u32::from_le_bytes([low, width, position, 0])]
}

fn rule(rule: &Rule) -> [u32; 3] {
    let (sum, test) = match rule {
        Rule::NotZero(sum) => (sum, 0),
        Rule::NotNegative(sum) => (sum, 1),
        Rule::Positive(sum) => (sum, 2),
        Rule::MultipleOf(sum, factor) => (sum, u32::from(*factor) << 8 | 3),
    };
    [sum.constant as u32, terms(sum), test]
}

/// The text as it is printed, with a control character before each other piece.
pub(super) fn encode_syntax(form: &Form) -> String {
    const END: &str = "\x1f";
    let (mut text, mut kinds) = (String::new(), form.operands.len() as u8..);
    for token in &form.syntax {
        let (head, tail): (&[u8], [&str; 2]) = match token {
            Token::Text(literal) => (&[], [literal, ""]),
            Token::Operand(operand) => (&[1, *operand as u8], ["", ""]),
            Token::Digits(operand) => (&[2, *operand as u8], ["", ""]),
            Token::Repeat { operand, step, .. } => {
                (&[3, *operand as u8, *step, kinds.next().unwrap_or_default()], ["", ""])
            }
            Token::List { operand, count, suffix } => (&[4, *operand as u8, *count], [suffix, END]),
            Token::Constant(number) => (&[5], [number, END]),
        };
        text.extend(head.iter().map(|&byte| char::from(byte)));
        text.extend(tail);
    }
    text
}
