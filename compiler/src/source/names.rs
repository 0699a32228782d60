//! Interned identifiers.
//!
//! A name's record points straight at whatever the name means at the moment: its keyword, macro,
//! declaration, tag and label. No stage needs a map of its own.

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

/// The bytes of a spelling that its record holds, so that most comparisons need nothing else.
const HEAD: usize = 16;

/// For each length, the bits of a head that belong to the spelling.
static HEAD_MASKS: [u128; HEAD + 1] = {
    let mut masks = [u128::MAX; HEAD + 1];
    let mut length = 0;
    while length < HEAD {
        masks[length] = (1 << (8 * length)) - 1;
        length += 1;
    }
    masks
};

struct Record {
    /// The start of the spelling, filled up with zeros.
    head: [u8; HEAD],
    bindings: Bindings,
    /// The next name in the same bucket.
    next: Name,
    kind: TokenKind,
    start: u32,
    length: u32,
}

/// All identifiers of a translation unit.
pub(crate) struct Names {
    /// Chains that end in [`Name::EMPTY`]. Their number is a power of two.
    buckets: Vec<Name>,
    records: Vec<Record>,
    spellings: String,
}

#[inline]
fn hash(head: u128, spelling: &[u8]) -> usize {
    let mix = |bits: u128| {
        let (low, high) =
            (bits as u64 ^ 0x9e37_79b9_7f4a_7c15, (bits >> 64) as u64 ^ 0xd6e8_feb8_6659_fd93);
        let product = u128::from(low) * u128::from(high);
        product as u64 ^ (product >> 64) as u64
    };
    let mut hash = mix(head);
    if let (true, Some(last)) = (spelling.len() > HEAD, spelling.last_chunk()) {
        for chunk in spelling[HEAD..].as_chunks().0.iter().chain([last]) {
            hash = mix(u128::from_le_bytes(*chunk) ^ u128::from(hash));
        }
    }
    (hash >> 24) as usize
}

impl Names {
    pub(crate) fn new(dialect: Dialect) -> Self {
        let mut names = Self {
            buckets: vec![Name::EMPTY; 1 << 13],
            records: Vec::with_capacity(1 << 13),
            spellings: String::with_capacity(1 << 17),
        };
        names.insert(0, b"", 0);
        for &(spelling, kind, reserved) in KEYWORDS {
            if reserved.applies_to(dialect) {
                let name = names.intern(spelling);
                names.records[name.0 as usize].kind = kind;
            }
        }
        names
    }

    pub(crate) fn intern(&mut self, spelling: &str) -> Name {
        let mut head = [0; HEAD];
        let length = spelling.len().min(HEAD);
        head[..length].copy_from_slice(&spelling.as_bytes()[..length]);
        if length == 0 { Name::EMPTY } else { self.intern_scanned(&head, spelling.as_bytes()) }
    }

    /// Interns a spelling in UTF-8. `window` starts as the spelling does and goes on with anything.
    #[inline(always)]
    pub(crate) fn intern_scanned(&mut self, window: &[u8; HEAD], spelling: &[u8]) -> Name {
        let head = u128::from_le_bytes(*window) & HEAD_MASKS[spelling.len().min(HEAD)];
        let bucket = hash(head, spelling) & (self.buckets.len() - 1);
        let mut name = self.buckets[bucket];
        while name != Name::EMPTY {
            let record = &self.records[name.0 as usize];
            if u128::from_le_bytes(record.head) == head
                && (spelling.len() < HEAD || self.text(name).as_bytes() == spelling)
            {
                return name;
            }
            name = record.next;
        }
        self.insert(head, spelling, bucket)
    }

    #[inline(never)]
    fn insert(&mut self, head: u128, spelling: &[u8], bucket: usize) -> Name {
        let name = Name(self.records.len() as u32);
        self.records.push(Record {
            head: head.to_le_bytes(),
            bindings: Bindings::default(),
            next: std::mem::replace(&mut self.buckets[bucket], name),
            kind: TokenKind::Identifier,
            start: self.spellings.len() as u32,
            length: spelling.len() as u32,
        });
        self.spellings.push_str(str::from_utf8(spelling).expect("the lexer admits only UTF-8"));
        if self.records.len() > self.buckets.len() {
            self.grow();
        }
        name
    }

    #[cold]
    fn grow(&mut self) {
        self.buckets = vec![Name::EMPTY; self.buckets.len() * 8];
        for name in self.all() {
            let head = u128::from_le_bytes(self.records[name.0 as usize].head);
            let bucket = hash(head, self.text(name).as_bytes()) & (self.buckets.len() - 1);
            self.records[name.0 as usize].next = std::mem::replace(&mut self.buckets[bucket], name);
        }
    }

    /// The spelling of a name, with universal character names turned into UTF-8.
    pub(crate) fn text(&self, name: Name) -> &str {
        let record = &self.records[name.0 as usize];
        &self.spellings[record.start as usize..][..record.length as usize]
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
