//! Interned identifiers.
//!
//! A name's record points straight at whatever the name means at the moment: its keyword, macro,
//! declaration, tag and label. No stage needs a map of its own.

use std::hash::Hasher;

use hashbrown::HashTable;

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

struct Record {
    start: u32,
    length: u32,
    kind: TokenKind,
    bindings: Bindings,
}

/// All identifiers of a translation unit.
pub(crate) struct Names {
    table: HashTable<Name>,
    records: Vec<Record>,
    spellings: String,
}

impl Names {
    pub(crate) fn new(dialect: Dialect) -> Self {
        let mut names = Self {
            table: HashTable::with_capacity(7000),
            records: Vec::with_capacity(7000),
            spellings: String::new(),
        };
        names.intern("");
        for &(spelling, kind, reserved) in KEYWORDS {
            if reserved.applies_to(dialect) {
                let name = names.intern(spelling);
                names.records[name.0 as usize].kind = kind;
            }
        }
        names
    }

    pub(crate) fn intern(&mut self, spelling: &str) -> Name {
        let hash = |spelling: &str| {
            let mut hasher = rustc_hash::FxHasher::default();
            hasher.write(spelling.as_bytes());
            hasher.finish()
        };
        if let Some(&name) = self.table.find(hash(spelling), |&name| self.text(name) == spelling) {
            return name;
        }
        let name = Name(self.records.len() as u32);
        let (start, length) = (self.spellings.len() as u32, spelling.len() as u32);
        self.records.push(Record {
            start,
            length,
            kind: TokenKind::Identifier,
            bindings: Bindings::default(),
        });
        self.spellings.push_str(spelling);
        self.table.insert_unique(hash(spelling), name, |name| {
            let record = &self.records[name.0 as usize];
            hash(&self.spellings[record.start as usize..][..record.length as usize])
        });
        name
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
