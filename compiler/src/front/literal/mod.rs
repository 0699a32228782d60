//! The values and types of constants and string literals (C11 6.4.4, 6.4.5).

mod number;
mod text;

pub(super) use number::number;
pub(super) use text::{Bytes, character, narrow_string, string};
