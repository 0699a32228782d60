//! `__builtin_object_size`, once inlining has shown where a pointer comes from.

use crate::ssa::{Builder, Stage, Value};

/// The answer to `query`, if it will not get any better.
pub(super) fn answer(b: &mut Builder, query: Value) -> Option<Value> {
    (b.stage > Stage::Open).then(|| b[query].args[1])
}
