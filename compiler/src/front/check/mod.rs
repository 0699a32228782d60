//! The rules of C beyond its syntax.
//!
//! The parser calls these functions as it recognises each construct. They check its constraints, make
//! its conversions explicit, fold it if it is constant, and add it to the tree or to the scopes. A
//! mistake is reported here and gives a node of the error type, which every rule lets pass in silence.

pub(super) mod access;
mod alignment;
pub(super) mod arguments;
pub(super) mod assign;
pub(super) mod attribute_names;
pub(super) mod attributes;
pub(super) mod body;
pub(super) mod builtin;
pub(super) mod call;
pub(super) mod condition;
pub(super) mod convert;
pub(super) mod declare;
pub(super) mod derive;
mod fallthrough;
mod format;
pub(super) mod function;
mod global_register;
pub(super) mod hindsight;
pub(super) mod identifier;
pub(super) mod intrinsic;
mod known_call;
pub(super) mod late;
mod library;
pub(super) mod linkage;
pub(super) mod lint;
mod mode;
pub(super) mod operator;
pub(super) mod pedantic;
pub(super) mod prototypes;
mod reachability;
pub(super) mod settings;
pub(super) mod shuffle;
pub(super) mod size;
pub(super) mod tag;
pub(super) mod type_generic;
mod vector;
