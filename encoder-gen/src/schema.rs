//! What the tables of all architectures share: the outer form of a file, and its version.

use std::fmt;
use std::marker::PhantomData;

use ron::extensions::Extensions;
use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_derive::Deserialize;

use crate::source::{Errors, Location, Sources};
use crate::x86_64;

/// One table. Its outermost name says which schema the rest follows.
#[derive(Deserialize)]
pub(crate) enum File<'a> {
    #[serde(borrow)]
    X86_64(x86_64::File<'a>),
    #[serde(borrow)]
    FixedWidth(crate::fixed::File<'a>),
}

/// A `schema` field. Version 1 has strings where version 2 has enums, and is read as that.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(try_from = "u32")]
pub(crate) enum Version {
    One,
    Two,
}

impl TryFrom<u32> for Version {
    type Error = String;

    fn try_from(version: u32) -> Result<Self, String> {
        match version {
            1 => Ok(Self::One),
            2 => Ok(Self::Two),
            _ => Err(format!("the table has schema {version}; this generator reads 1 and 2")),
        }
    }
}

pub(crate) fn parse(sources: &Sources) -> Result<Vec<File<'_>>, Errors> {
    let extensions = Extensions::IMPLICIT_SOME | Extensions::UNWRAP_VARIANT_NEWTYPES;
    let options = ron::Options::default().with_default_extension(extensions);
    let mut files = Vec::new();
    let mut errors = Errors::default();
    for source in &sources.0 {
        match options.from_str(&source.text) {
            Ok(file) => files.push(file),
            Err(ron::error::SpannedError { code, span }) => {
                let (line, column) = (span.start.line, span.start.col);
                errors.add(Location { path: source.path.clone(), line, column }, code.to_string());
            }
        }
    }
    errors.or(files)
}

/// A map that keeps the order of its entries, and any repeated key.
pub(crate) struct Pairs<'a, V>(pub Vec<(&'a str, V)>);

impl<V> Default for Pairs<'_, V> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<'de: 'a, 'a, V: Deserialize<'de>> Deserialize<'de> for Pairs<'a, V> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(PairsVisitor(PhantomData))
    }
}

struct PairsVisitor<'a, V>(PhantomData<Pairs<'a, V>>);

impl<'de: 'a, 'a, V: Deserialize<'de>> Visitor<'de> for PairsVisitor<'a, V> {
    type Value = Pairs<'a, V>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a map")
    }

    fn visit_map<M: MapAccess<'de>>(self, mut map: M) -> Result<Self::Value, M::Error> {
        let entries = std::iter::from_fn(|| map.next_entry().transpose());
        entries.collect::<Result<_, _>>().map(Pairs)
    }
}
