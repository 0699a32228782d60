//! A row as it is written. `docs/tables.md` explains each field.

use std::fmt;

use serde::de::{Deserialize, Deserializer, Error, SeqAccess, Visitor};
use serde_derive::Deserialize;

use super::Prefix;
use crate::fold::FoldRow;
use crate::schema::{Pairs, Version};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct File<'a> {
    pub schema: Version,
    #[serde(borrow, default)]
    pub features: Pairs<'a, &'a str>,
    #[serde(borrow, default)]
    pub folds: Pairs<'a, FoldRow<'a>>,
    /// For the rows that name no feature.
    pub needs: Option<&'a str>,
    #[serde(borrow, default)]
    pub rows: Vec<Row<'a>>,
    #[serde(borrow, default)]
    pub go: super::go::Exceptions<'a>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Row<'a> {
    pub name: Option<&'a str>,
    #[serde(borrow, default)]
    pub ops: Pairs<'a, &'a str>,
    #[serde(default)]
    pub sizes: Vec<u16>,
    #[serde(default)]
    pub lengths: Vec<u16>,
    #[serde(default)]
    pub modes: Vec<u16>,
    pub args: Option<&'a str>,
    pub enc: Option<&'a str>,
    #[serde(borrow, default)]
    pub forms: Vec<(&'a str, &'a str)>,
    pub needs: Option<&'a str>,
    pub mmx: Option<&'a str>,
    pub sse: Option<&'a str>,
    pub vex: Option<&'a str>,
    pub evex: Option<&'a str>,
    pub apx: Option<&'a str>,
    pub flags: Option<&'a str>,
    pub uses: Option<&'a str>,
    #[serde(borrow, default)]
    pub prefix: Prefixes<'a>,
    pub att: Option<&'a str>,
    pub also: Option<&'a str>,
    pub shorthands: Option<&'a str>,
    pub c: Option<&'a str>,
    pub kin: Option<&'a str>,
    pub method: Option<&'a str>,
    pub family: Option<&'a str>,
    #[serde(default)]
    pub alias: bool,
}

impl<'a> Row<'a> {
    /// The items of `c`.
    pub(super) fn intrinsics(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.c.unwrap_or_default().split_whitespace()
    }

    /// The items of `kin`.
    pub(super) fn kin(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.kin.unwrap_or_default().split_whitespace()
    }

    /// The strings whose variables decide which folds the row is repeated over.
    pub(super) fn texts(&self) -> Vec<&'a str> {
        let naming = [self.name, self.att, self.also, self.method];
        let encoding = [self.args, self.enc, self.needs, self.mmx, self.sse, self.vex, self.evex];
        let effects = [self.apx, self.flags, self.uses, self.prefix.text];
        let pairs = self.ops.0.iter().chain(&self.forms).flat_map(|&(a, b)| [a, b]);
        naming.into_iter().chain(encoding).chain(effects).flatten().chain(pairs).collect()
    }
}

/// A row's `prefix`.
#[derive(Default)]
pub(crate) struct Prefixes<'a> {
    pub list: Vec<Prefix>,
    /// The names in one string, as version 1 of the schema has them.
    pub text: Option<&'a str>,
}

impl<'de: 'a, 'a> Deserialize<'de> for Prefixes<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(PrefixesVisitor)
    }
}

struct PrefixesVisitor;

impl<'de> Visitor<'de> for PrefixesVisitor {
    type Value = Prefixes<'de>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list of prefixes, such as `[Lock]`")
    }

    fn visit_seq<S: SeqAccess<'de>>(self, mut list: S) -> Result<Self::Value, S::Error> {
        let prefixes = std::iter::from_fn(|| list.next_element().transpose());
        Ok(Prefixes { list: prefixes.collect::<Result<_, _>>()?, text: None })
    }

    fn visit_borrowed_str<E: Error>(self, text: &'de str) -> Result<Self::Value, E> {
        Ok(Prefixes { list: Vec::new(), text: Some(text) })
    }

    fn visit_some<D: Deserializer<'de>>(self, inner: D) -> Result<Self::Value, D::Error> {
        inner.deserialize_any(self)
    }

    fn visit_none<E: Error>(self) -> Result<Self::Value, E> {
        Ok(Prefixes::default())
    }
}
