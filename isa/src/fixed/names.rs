//! Sets of names, such as the registers of one kind or an architecture's mnemonics.

use super::set::{Run, Word};

/// Entries in the order of their codes, and a hash table over their spellings.
#[derive(Clone, Copy)]
pub(super) struct Names {
    words: &'static [Word],
    text: &'static str,
}

/// A spelling and what it stands for.
#[derive(Clone, Copy)]
pub(super) struct Name {
    pub spelling: Run,
    /// For an operand, its code above the features that it needs. For a mnemonic, where its forms are.
    pub meaning: u32,
}

impl Name {
    pub(super) fn code(self) -> i64 {
        (self.meaning >> 16).into()
    }

    pub(super) fn needs(self) -> u16 {
        self.meaning as u16
    }
}

impl Names {
    const HEADER_WORDS: usize = 4;

    pub(super) fn new(words: &'static [Word], text: &'static str) -> Self {
        Self { words, text }
    }

    fn word(self, index: usize) -> usize {
        u32::from_le_bytes(self.words[index]) as usize
    }

    pub(super) fn count(self) -> usize {
        self.word(0)
    }

    /// The size of the hash table, a power of two.
    fn slots(self) -> usize {
        self.word(1)
    }

    /// All codes below this one have a name.
    fn first_gap(self) -> usize {
        self.word(2)
    }

    /// Whether each name is one word, so that a text shows where it ends.
    pub(super) fn are_words(self) -> bool {
        self.word(3) != 0
    }

    pub(super) fn get(self, index: usize) -> Name {
        let start = Self::HEADER_WORDS + 2 * index;
        Name { spelling: Run(self.word(start) as u32), meaning: self.word(start + 1) as u32 }
    }

    pub(super) fn iter(self) -> impl Iterator<Item = Name> {
        (0..self.count()).map(move |index| self.get(index))
    }

    /// The name with this spelling, in either case.
    #[inline]
    pub(super) fn find(self, spelling: &[u8]) -> Option<Name> {
        let (table, mask) = (Self::HEADER_WORDS + 2 * self.count(), self.slots() - 1);
        let mut slot = hash(spelling);
        loop {
            let name = self.get(self.word(table + (slot & mask)).checked_sub(1)?);
            let known = &self.text.as_bytes()[name.spelling.range()];
            let is_same =
                |(known, byte): (&u8, &u8)| known == byte || *known == byte.to_ascii_lowercase();
            if known.len() == spelling.len() && known.iter().zip(spelling).all(is_same) {
                return Some(name);
            }
            slot += 1;
        }
    }

    /// The first spelling of `code`.
    #[inline(never)]
    pub(super) fn with_code(self, code: i64) -> Option<Name> {
        let entries = self.words[Self::HEADER_WORDS..][..2 * self.count()].as_chunks().0;
        let is_before =
            |[_, meaning]: &[_; 2]| i64::from(u32::from_le_bytes(*meaning) >> 16) < code;
        let index = entries.partition_point(is_before);
        (index < entries.len()).then(|| self.get(index)).filter(|name| name.code() == code)
    }

    #[inline(always)]
    pub(super) fn has_code(self, code: i64) -> bool {
        (code as u64) < self.first_gap() as u64 || self.with_code(code).is_some()
    }

    /// The code `step` after `code`, where the first follows the last.
    pub(super) fn after(self, code: i64, step: u8) -> i64 {
        (code + i64::from(step)) % (self.get(self.count() - 1).code() + 1)
    }
}

/// The generator fills the tables with the same function.
fn hash(spelling: &[u8]) -> usize {
    let mix = |hash: u32, byte: &u8| (hash ^ u32::from(byte | 0x20)).wrapping_mul(0x9e37_79b1);
    (spelling.iter().fold(0, mix) >> 16) as usize
}
