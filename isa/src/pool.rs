//! The constants of a piece of code, which `finish` places after it.

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::cmp::Reverse;

use crate::Label;

/// The greatest alignment of code or data.
pub(crate) const MAX_ALIGNMENT: u32 = 1 << 16;

#[derive(Debug)]
pub(crate) struct Constant {
    pub bytes: Box<[u8]>,
    pub label: Label,
    pub alignment: u32,
}

/// Holds equal bytes once, at the greatest alignment that was asked for them.
#[derive(Debug, Default)]
pub(crate) struct Pool(BTreeMap<Box<[u8]>, (Label, u32)>);

impl Pool {
    /// The label of `bytes`, which `new_label` makes if they are new. The caller checks the alignment.
    pub(crate) fn insert(
        &mut self,
        bytes: &[u8],
        alignment: u32,
        new_label: impl FnOnce() -> Label,
    ) -> Label {
        if let Some((label, greatest)) = self.0.get_mut(bytes) {
            *greatest = alignment.max(*greatest);
            return *label;
        }
        let label = new_label();
        self.0.insert(bytes.into(), (label, alignment));
        label
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Empties the pool. The most aligned constants come first, which leaves the fewest gaps.
    pub(crate) fn take(&mut self) -> Vec<Constant> {
        let entries = core::mem::take(&mut self.0).into_iter();
        let mut constants: Vec<_> = entries
            .map(|(bytes, (label, alignment))| Constant { bytes, label, alignment })
            .collect();
        constants.sort_unstable_by_key(|it| (Reverse(it.alignment), it.label.index));
        constants
    }

    /// The most room that the constants can take.
    pub(crate) fn extent(&self) -> Extent {
        self.0.iter().fold(Extent::default(), |extent, (bytes, &(_, alignment))| Extent {
            size: extent.size + bytes.len() + alignment as usize,
            alignment: extent.alignment.max(alignment),
        })
    }
}

/// An upper bound of the room that unfinished code will take.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Extent {
    pub size: usize,
    /// The greatest alignment within it.
    pub alignment: u32,
}
