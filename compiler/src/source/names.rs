//! Interned identifiers.
//!
//! A name's record points straight at whatever the name means at the moment: its keyword, macro,
//! declaration, tag and label. No stage needs a map of its own.

use std::ops::Range;

use super::token::KEYWORDS;
use super::{Dialect, TokenKind};

/// An identifier. Equal spellings give equal names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Name(u32);

impl Name {
    /// The name with no characters, which no token has.
    pub(crate) const EMPTY: Self = Self(0);

    pub(crate) const fn from_raw(raw: u32) -> Self {
        Self(raw)
    }

    pub(crate) const fn raw(self) -> u32 {
        self.0
    }
}

/// What a name is bound to, as indices into the tables of the stage that binds it. Zero is nothing.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Bindings {
    pub(crate) macro_id: u32,
    pub(crate) ordinary: u32,
    pub(crate) tag: u32,
    pub(crate) label: u32,
}

/// A spelling of fewer bytes than this lies in its record.
const SHORT: usize = 16;

/// What tells names apart: a short spelling filled up with zeros, or a long one's hash and place.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Key([u8; SHORT]);

impl Key {
    /// Ends the key of a long spelling, where that of a short one has a zero.
    const LONG: u32 = u32::MAX;

    /// The first `length` bytes of `window`.
    #[inline(always)]
    fn short(window: &[u8; SHORT], length: usize) -> Self {
        static ONES_THEN_ZEROS: [[u8; SHORT]; 2] = [[0xff; SHORT], [0; SHORT]];
        let mask = ONES_THEN_ZEROS.as_flattened()[SHORT - length..]
            .first_chunk()
            .expect("the spelling is short");
        Self((u128::from_le_bytes(*window) & u128::from_le_bytes(*mask)).to_le_bytes())
    }

    fn long(hash: u32, start: usize, length: usize) -> Self {
        let words = [hash, start as u32, length as u32, Self::LONG].map(u32::to_le_bytes);
        Self(words.as_flattened().try_into().expect("four words fill a key"))
    }

    /// The hash of a long spelling, and where it lies.
    #[inline]
    fn as_long(self) -> Option<(u32, Range<usize>)> {
        let [hash, start, length, end] =
            std::array::from_fn(|index| u32::from_le_bytes(self.0.as_chunks().0[index]));
        (end == Self::LONG).then(|| (hash, start as usize..start as usize + length as usize))
    }

    #[inline(always)]
    fn bits(self) -> u128 {
        u128::from_le_bytes(self.0)
    }
}

#[inline(always)]
fn mix(bits: u128) -> u32 {
    let (low, high) =
        (bits as u64 ^ 0x9e37_79b9_7f4a_7c15, (bits >> 64) as u64 ^ 0xd6e8_feb8_6659_fd93);
    let product = u128::from(low) * u128::from(high);
    ((product as u64 ^ (product >> 64) as u64) >> 24) as u32
}

struct Record {
    key: Key,
    bindings: Bindings,
    /// The next name in the same bucket.
    next: Name,
    kind: TokenKind,
}

/// All identifiers of a translation unit.
pub(crate) struct Names {
    /// Chains that end in [`Name::EMPTY`]. Their number is a power of two.
    buckets: Vec<Name>,
    records: Vec<Record>,
    long_spellings: Vec<u8>,
}

impl Names {
    pub(crate) fn new(dialect: Dialect) -> Self {
        let mut names = Self {
            buckets: vec![Name::EMPTY; 1 << 13],
            records: Vec::with_capacity(6000),
            long_spellings: Vec::with_capacity(1 << 15),
        };
        names.insert(Key([0; SHORT]), 0);
        for &(spelling, kind, reserved) in KEYWORDS {
            if reserved.applies_to(dialect) {
                let name = names.intern(spelling);
                names.records[name.0 as usize].kind = kind;
            }
        }
        names
    }

    pub(crate) fn intern(&mut self, spelling: &str) -> Name {
        let mut key = Key([0; SHORT]);
        match spelling.len() {
            0 => return Name::EMPTY,
            SHORT.. => return self.intern_long(spelling.as_bytes()),
            length => key.0[..length].copy_from_slice(spelling.as_bytes()),
        }
        self.intern_short(key)
    }

    /// Interns the first `length` bytes of `text`, which are ASCII. At least sixteen can be read.
    #[inline]
    pub(crate) fn intern_ascii(&mut self, text: &[u8], length: usize) -> Name {
        if length >= SHORT {
            assert!(text[..length].is_ascii());
            return self.intern_long(&text[..length]);
        }
        let key = Key::short(text.first_chunk().expect("padding follows the text"), length);
        assert!(key.bits() & u128::from_le_bytes([0x80; SHORT]) == 0);
        self.intern_short(key)
    }

    /// The name that the first `length` bytes of `window` spell, and its kind, if it is short and known.
    #[inline(always)]
    pub(crate) fn find_short(
        &self,
        window: &[u8; SHORT],
        length: usize,
    ) -> Option<(Name, TokenKind)> {
        let name =
            if length < SHORT { self.find(Key::short(window, length))? } else { return None };
        Some((name, self.kind(name)))
    }

    #[inline(always)]
    fn bucket(&self, hash: u32) -> usize {
        hash as usize & self.buckets.len().wrapping_sub(1)
    }

    #[inline(always)]
    fn search(&self, hash: u32, matches: impl Fn(Key) -> bool) -> Option<Name> {
        let mut name = *self.buckets.get(self.bucket(hash))?;
        loop {
            let record = self.records.get(name.0 as usize)?;
            if matches(record.key) {
                return Some(name);
            }
            name = record.next;
            if name == Name::EMPTY {
                return None;
            }
        }
    }

    #[inline(always)]
    fn find(&self, key: Key) -> Option<Name> {
        self.search(mix(key.bits()), |known| known.bits() == key.bits())
    }

    #[inline]
    fn intern_short(&mut self, key: Key) -> Name {
        self.find(key).unwrap_or_else(|| self.insert(key, mix(key.bits())))
    }

    fn intern_long(&mut self, spelling: &[u8]) -> Name {
        let chunks = spelling.as_chunks().0.iter().chain(spelling.last_chunk());
        let hash =
            chunks.fold(0, |hash, chunk| mix(u128::from_le_bytes(*chunk) ^ u128::from(hash)));
        let matches = |key: Key| {
            key.as_long().is_some_and(|(known, place)| {
                known == hash && self.long_spellings[place] == *spelling
            })
        };
        self.search(hash, matches).unwrap_or_else(|| {
            let key = Key::long(hash, self.long_spellings.len(), spelling.len());
            self.long_spellings.extend_from_slice(spelling);
            self.insert(key, hash)
        })
    }

    fn insert(&mut self, key: Key, hash: u32) -> Name {
        let (name, bucket) = (Name(self.records.len() as u32), self.bucket(hash));
        let next = std::mem::replace(&mut self.buckets[bucket], name);
        self.records.push(Record {
            key,
            bindings: Bindings::default(),
            next,
            kind: TokenKind::Identifier,
        });
        if self.records.len() > self.buckets.len() {
            self.grow();
        }
        name
    }

    #[cold]
    fn grow(&mut self) {
        self.buckets = vec![Name::EMPTY; self.buckets.len() * 8];
        for name in self.all() {
            let key = self.records[name.0 as usize].key;
            let bucket = self.bucket(key.as_long().map_or(mix(key.bits()), |(hash, _)| hash));
            self.records[name.0 as usize].next = std::mem::replace(&mut self.buckets[bucket], name);
        }
    }

    /// The spelling of a name, with universal character names turned into UTF-8.
    #[inline]
    pub(crate) fn text(&self, name: Name) -> &str {
        let key = &self.records[name.0 as usize].key;
        let bytes = match key.as_long() {
            Some((_, place)) => &self.long_spellings[place],
            None => &key.0[..SHORT - key.bits().leading_zeros() as usize / 8],
        };
        // SAFETY: every spelling was a `str` or checked to be ASCII, and has lost at most last zeros.
        unsafe { str::from_utf8_unchecked(bytes) }
    }

    /// The keyword that a name is, or [`TokenKind::Identifier`].
    #[inline]
    pub(crate) fn kind(&self, name: Name) -> TokenKind {
        self.records[name.0 as usize].kind
    }

    /// Every name, in the order of first appearance.
    pub(crate) fn all(&self) -> impl Iterator<Item = Name> + use<> {
        (1..self.records.len() as u32).map(Name)
    }
}

impl std::ops::Index<Name> for Names {
    type Output = Bindings;

    #[inline]
    fn index(&self, name: Name) -> &Bindings {
        &self.records[name.0 as usize].bindings
    }
}

impl std::ops::IndexMut<Name> for Names {
    #[inline]
    fn index_mut(&mut self, name: Name) -> &mut Bindings {
        &mut self.records[name.0 as usize].bindings
    }
}
