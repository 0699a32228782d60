//! The vocabulary that every stage shares: source text, locations, names and tokens.

mod dialect;
mod files;
mod location;
mod names;
mod token;

pub(crate) use dialect::{Dialect, Standard};
pub(crate) use files::{FileId, FileKind, LineMarker, Position, Sources};
pub(crate) use location::{Expansion, Loc};
pub(crate) use names::{Name, Names};
pub(crate) use token::{PackedToken, Token, TokenFlags, TokenKind};
