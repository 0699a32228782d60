//! The places that designators of the form `[first ... last]` stand for.

use crate::front::context::{Context, error};
use crate::source::Loc;

/// The elements that one such designator names.
#[derive(Clone, Copy)]
pub(super) struct Range {
    pub(super) stride: u64,
    pub(super) count: u64,
}

/// The offsets of all combinations of elements of `ranges`, from `first` on.
pub(super) fn offsets(cx: &mut Context, first: u64, ranges: &[Range], loc: Loc) -> Vec<u64> {
    const MOST: u64 = 1 << 22;
    if ranges.iter().fold(1, |product, range| range.count.saturating_mul(product)) > MOST {
        error!(cx, loc, "these ranges designate more than {MOST} separate parts");
        return Vec::new();
    }
    ranges.iter().fold(vec![first], |offsets, range| {
        offsets
            .iter()
            .flat_map(|offset| (0..range.count).map(move |index| offset + index * range.stride))
            .collect()
    })
}

/// How far the place that lies `distance` after the first of those offsets is from the last one
/// before it. The outermost range comes first.
pub(super) fn remainder(ranges: &[Range], distance: u64) -> Option<u64> {
    let within = |rest: u64, range: &Range| {
        (rest.checked_div(range.stride)? < range.count).then(|| rest % range.stride)
    };
    ranges.iter().try_fold(distance, within)
}
