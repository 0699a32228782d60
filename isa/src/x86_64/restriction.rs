//! Keeps an assembler to the instructions that a given processor has.
//!
//! The generator numbers the sets of features that forms need. `restrict` judges each set once, so
//! a method tests one bit, and one that needs no feature tests nothing.

use alloc::boxed::Box;
use alloc::collections::BTreeSet;
use core::fmt;

use super::generated::{NEEDS, NEEDS_COUNT};
use super::{Assembler, Feature};

/// A power of two, so that a mask stands in for a check of the index.
const BYTES: usize = NEEDS_COUNT.div_ceil(8).next_power_of_two();

pub(super) struct Restriction {
    /// One bit for each of the generator's sets.
    denied: [u8; BYTES],
    /// `None` allows everything.
    features: Option<BTreeSet<Box<str>>>,
}

impl Default for Restriction {
    fn default() -> Self {
        Self { denied: [0; BYTES], features: None }
    }
}

impl Assembler {
    /// Allows only the instructions that need no CPU features but these, until the next call.
    ///
    /// A method then takes the first encoding that is allowed, such as EVEX where VEX is not, and
    /// without one fails with [`MissingFeature`](super::ErrorKind::MissingFeature). As in `cpuid`,
    /// no feature implies another. Each is a [`Feature`] or a name, which may be that of a feature
    /// in another crate's tables.
    ///
    /// ```
    /// use rcc_isa::x86_64::{Assembler, ErrorKind, Feature, regs::*};
    ///
    /// let mut asm = Assembler::new();
    /// asm.restrict([Feature::Sse, Feature::Sse2]);
    /// asm.addsd(XMM0, XMM1);
    /// asm.popcnt(EAX, ECX);
    /// let error = asm.finish(&mut Vec::new()).unwrap_err();
    /// assert_eq!((error.kind(), error.instruction()), (ErrorKind::MissingFeature, Some("popcnt")));
    /// ```
    pub fn restrict(&mut self, features: impl IntoIterator<Item = impl AsRef<str>>) {
        self.restrict_to(features.into_iter().map(|name| name.as_ref().into()).collect());
    }

    fn restrict_to(&mut self, features: BTreeSet<Box<str>>) {
        self.restriction = Restriction { denied: [0; BYTES], features: Some(features) };
        for (index, needs) in NEEDS.split(',').enumerate() {
            let is_denied = !self.has_features(needs.split_ascii_whitespace());
            self.restriction.denied[index / 8] |= u8::from(is_denied) << (index % 8);
        }
    }

    #[inline]
    pub(super) fn has_features<'a>(&self, needs: impl IntoIterator<Item = &'a str>) -> bool {
        let features = self.restriction.features.as_ref();
        features.is_none_or(|features| needs.into_iter().all(|name| features.contains(name)))
    }

    #[inline]
    pub(super) fn is_restricted(&self) -> bool {
        self.restriction.features.is_some()
    }
}

/// Whether `asm` has the set of features that the generator gave the number `needs`.
#[inline(always)]
pub(super) fn allows(asm: &Assembler, needs: u16) -> bool {
    needs == 0 || asm.restriction.denied[usize::from(needs / 8) % BYTES] >> (needs % 8) & 1 == 0
}

impl Feature {
    /// Its name in the tables, which is that of gcc's `-m` option where there is one.
    pub fn name(self) -> &'static str {
        Self::NAMES.split(' ').nth(self as usize).unwrap_or_default()
    }
}

impl AsRef<str> for Feature {
    fn as_ref(&self) -> &str {
        self.name()
    }
}

impl fmt::Display for Feature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
