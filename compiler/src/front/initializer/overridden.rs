//! Drops the values that a later designator overrides, wholly or in part.
//!
//! As with gcc, such a value is not evaluated, and what the later ones leave of it is zero.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::front::ast::{Store, StoreKind};
use crate::front::context::Context;

pub(super) fn drop_values(cx: &Context, stores: &mut [Store]) {
    let mut later = BitSet::default();
    for store in stores.iter_mut().rev() {
        let start = u128::from(store.offset) * 8;
        let bytes = |size: u64| start..start + u128::from(size) * 8;
        let (written, zeros) = match store.kind {
            StoreKind::Value(value) => {
                let size = cx.types.size_of(cx.ty(value));
                (bytes(size), Some(size))
            }
            StoreKind::Bits { bits, .. } => {
                let first = start + u128::from(bits.start);
                (first..first + u128::from(bits.width), Some(0))
            }
            StoreKind::Bytes(text) => (bytes(text.len() as u64), None),
            StoreKind::Zero { size } => (bytes(size), None),
            StoreKind::Repeat { size, .. } => {
                // The copies keep the value, whatever becomes of the original.
                later.remove(bytes(size));
                continue;
            }
        };
        let is_overridden = later.remove(written.clone());
        later.0.extend((!written.is_empty()).then_some((written.start, written.end)));
        if let Some(size) = zeros.filter(|_| is_overridden) {
            store.kind = StoreKind::Zero { size };
        }
    }
}

/// Disjoint ranges of bits, by their starts.
#[derive(Default)]
struct BitSet(BTreeMap<u128, u128>);

impl BitSet {
    /// Returns whether any of the bits was there.
    fn remove(&mut self, bits: Range<u128>) -> bool {
        let mut found = false;
        while let Some((&start, &end)) = self.0.range(..bits.end).next_back()
            && end > bits.start
            && !bits.is_empty()
        {
            self.0.remove(&start);
            let rests = [(start, bits.start), (bits.end, end)];
            self.0.extend(rests.into_iter().filter(|(start, end)| start < end));
            found = true;
        }
        found
    }
}
