//! A fixed-width table as it is written.

use serde_derive::Deserialize;

use crate::fold::FoldRow;
use crate::schema::{Pairs, Version};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct File<'a> {
    #[serde(rename = "schema")]
    _schema: Version,
    pub(super) arch: &'a str,
    /// Any one file of an architecture may give it.
    pub(super) order: Option<ByteOrder>,
    #[serde(borrow, default)]
    pub(super) features: Pairs<'a, &'a str>,
    #[serde(borrow, default)]
    pub(super) implies: Pairs<'a, &'a str>,
    /// What every row of the file needs.
    #[serde(default)]
    pub(super) needs: &'a str,
    /// The Cargo feature that the file's methods are behind.
    pub(super) cargo: Option<&'a str>,
    #[serde(default)]
    pub(super) naming: Naming,
    #[serde(borrow, default)]
    pub(super) registers: Pairs<'a, Registers<'a>>,
    #[serde(borrow, default)]
    pub(super) folds: Pairs<'a, FoldRow<'a>>,
    /// For a fold, another whose enum the methods take in its stead.
    #[serde(borrow, default)]
    pub(super) enums: Pairs<'a, &'a str>,
    #[serde(borrow, default)]
    pub(super) rows: Vec<Row<'a>>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Eq)]
pub enum ByteOrder {
    #[default]
    Little,
    Big,
}

/// What a method is called unless its row says otherwise.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Eq)]
pub(super) enum Naming {
    #[default]
    Mnemonic,
    /// The mnemonic, and a letter for each operand.
    Shaped,
}

/// The registers that an operand may be.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Registers<'a> {
    /// The encoder's type for them. Without one it takes their number.
    #[serde(rename = "type")]
    pub ty: Option<&'a str>,
    /// With this, the generator defines the type.
    pub doc: Option<&'a str>,
    #[serde(default)]
    pub names: &'a str,
    /// Earlier kinds, whose names these have too.
    #[serde(default)]
    pub include: &'a str,
    /// The bits in each part of a code such as `3.0.1.0.0`.
    #[serde(default)]
    pub widths: &'a str,
    /// What stands for such an operand in a method's name.
    pub letter: Option<&'a str>,
    /// Whether text may give a register's number instead.
    #[serde(default)]
    pub numbers: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Row<'a> {
    pub name: &'a str,
    #[serde(default)]
    pub args: &'a str,
    pub bits: &'a str,
    #[serde(default)]
    pub rules: &'a str,
    #[serde(default)]
    pub needs: &'a str,
    #[serde(default)]
    pub only: &'a str,
    #[serde(default)]
    pub except: &'a str,
    pub method: Option<&'a str>,
    #[serde(default)]
    pub role: Role,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Eq)]
pub enum Role {
    #[default]
    Instruction,
    /// A special case of a later row, which is printed in its stead.
    Alias,
    /// An alias that is printed only where no earlier form would take its text.
    Fallback,
    /// A spelling that is read and never printed.
    Input,
}
