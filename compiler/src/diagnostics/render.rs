//! Prints messages.

use super::Diagnostics;
use crate::source::{Names, Sources};

pub(super) fn emit(diagnostics: &mut Diagnostics, _: &Sources, _: &Names) -> usize {
    for diagnostic in diagnostics.reported.drain(..) {
        eprintln!("{}", diagnostic.message);
    }
    diagnostics.errors
}
