//! Source text and places in it.

/// A place in the translation unit's text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Loc(pub(crate) u32);
