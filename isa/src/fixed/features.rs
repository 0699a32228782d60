//! Sets of a processor's optional features.

use core::ops::BitOr;

/// A set of one architecture's features. Collect it from that architecture's `Feature`s, each of
/// which brings those that it implies. The default is the empty set.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Features(pub(super) [u32; Features::WORDS]);

impl Features {
    pub(super) const WORDS: usize = 8;

    /// Whether this set has a feature, or all the features of another set.
    pub fn contains(self, other: impl Into<Self>) -> bool {
        self | other.into() == self
    }
}

impl BitOr for Features {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(core::array::from_fn(|index| self.0[index] | other.0[index]))
    }
}

impl<F: Into<Self>> FromIterator<F> for Features {
    fn from_iter<I: IntoIterator<Item = F>>(features: I) -> Self {
        features.into_iter().fold(Self::default(), |all, feature| all | feature.into())
    }
}
