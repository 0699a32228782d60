//! What needs the whole unit: who refers to what, what a callee does, and inlining.

mod expand;
pub(crate) mod inline;
pub(crate) mod promises;
mod summary;
mod survey;

pub(crate) use summary::Summary;
pub(crate) use survey::Survey;

use crate::ir::SymbolId;
use crate::ssa::Body;

/// A function that is being optimised.
pub(crate) struct Routine {
    pub(crate) symbol: SymbolId,
    pub(crate) body: Body,
    pub(crate) summary: Summary,
    /// How many bodies have been inlined into it, at any depth.
    pub(crate) absorbed: usize,
}
