//! A fixed-width table as it is written.

use serde::Deserialize;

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
    pub(super) registers: Pairs<'a, Registers<'a>>,
    #[serde(borrow, default)]
    pub(super) folds: Pairs<'a, FoldRow<'a>>,
    #[serde(borrow, default)]
    pub(super) rows: Vec<Row<'a>>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
pub(super) enum ByteOrder {
    #[default]
    Little,
    Big,
}

/// The registers that an operand may be.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Registers<'a> {
    /// The encoder's type for them. Without one it takes their number.
    #[serde(rename = "type")]
    pub ty: Option<&'a str>,
    pub names: &'a str,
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
    pub method: Option<&'a str>,
    #[serde(default)]
    pub role: Role,
}

#[derive(Clone, Copy, Default, Deserialize, PartialEq, Eq)]
pub(super) enum Role {
    #[default]
    Instruction,
    /// A special case of a later row, which is printed in its stead.
    Alias,
    /// A spelling that is read and never printed.
    Input,
}
