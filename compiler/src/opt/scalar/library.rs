//! Calls of the C library that something cheaper can stand in for.

use crate::ssa::{Builder, Value};

/// Returns whether `call` is taken care of.
pub(super) fn fold(_: &mut Builder, _: Value) -> bool {
    false
}
