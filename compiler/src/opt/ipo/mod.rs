//! What needs the whole unit: who refers to what, what a callee does, and inlining.

mod expand;
pub(crate) mod inline;
pub(crate) mod promises;
mod summary;
mod survey;

pub(crate) use summary::Summary;
pub(crate) use survey::Survey;

use crate::ir::{SymbolId, Traits};
use crate::ssa::Body;
use crate::target::Optimize;

/// A function that is being optimised.
pub(crate) struct Routine {
    pub(crate) symbol: SymbolId,
    pub(crate) body: Body,
    pub(crate) summary: Summary,
    /// How many bodies have been inlined into it, at any depth.
    pub(crate) absorbed: usize,
}

impl Routine {
    /// Whether one last sweep will do for it at `-O1`: it is too large to be inlined, and asks for no constants.
    pub(crate) fn can_wait_for_folding(&self) -> bool {
        let shell = &self.body.shell;
        shell.settings.optimize == Optimize::Quick
            && self.summary.size > inline::MAX_QUICK_SINGLE_SIZE
            && !self.summary.wants_constants
            && !shell.traits.contains(Traits::ALWAYS_INLINE)
            && shell.calls.iter().all(|call| call.shape.watch.is_none())
    }
}
