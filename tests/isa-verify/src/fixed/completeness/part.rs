//! The part of the sweep that lies where some forms were, which is all that a mutant needs of it.

use std::io;
use std::sync::OnceLock;

use super::regions::Batch;
use super::{AARCH64, Needed};
use crate::fixed::Check;

/// One of these finds a form that is lost.
const WORDS_PER_FORM: usize = 24;

impl Check<'_> {
    /// Sweeps the first words of a full run that have one of these values under its mask.
    pub(in crate::fixed) fn sweep_within(&self, patterns: &[(u32, u32)]) -> io::Result<()> {
        static WORDS: [OnceLock<Vec<u32>>; 2] = [const { OnceLock::new() }; 2];
        let scope = self.subject.scope;
        let all = WORDS[usize::from(std::ptr::eq(scope, &AARCH64))].get_or_init(|| {
            let batches = scope.regions.iter().flat_map(|region| region.batches(true));
            batches.flat_map(|batch| Batch::words(&batch)).collect()
        });
        let words = patterns.iter().flat_map(|&(bits, mask)| {
            all.iter().copied().filter(move |word| word & mask == bits).take(WORDS_PER_FORM)
        });
        self.sweep(&Vec::from_iter(words), &Needed::default())
    }
}
