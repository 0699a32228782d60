//! Remembers which member of each union an initializer has chosen, since choosing another one
//! discards the values of the first.

use rustc_hash::FxHashMap;

use super::range::{self, Range};
use crate::front::types::RecordId;

/// A union, by its offset in the object and its type.
pub(super) type Union = (u64, RecordId);

/// A member is given by its position. Where nothing is recorded, it is the first.
#[derive(Default)]
pub(super) struct Choices {
    /// For one union: its member, and how many of `spread` are older than that choice.
    single: FxHashMap<Union, (u64, usize)>,
    /// The choices that were made for ranges of unions, from the one that is named on.
    spread: Vec<(Union, Vec<Range>, u64)>,
}

impl Choices {
    /// Whether every union is known to have its first member.
    pub(super) fn is_empty(&self) -> bool {
        self.single.is_empty()
    }

    pub(super) fn member_of(&self, union @ (offset, id): Union) -> u64 {
        let (own, older) = self.single.get(&union).copied().unwrap_or_default();
        let latest = self.spread[older..].iter().rfind(|((first, other), ranges, _)| {
            *other == id && offset.checked_sub(*first).is_some_and(|it| range::reaches(ranges, it))
        });
        latest.map_or(own, |&(.., member)| member)
    }

    /// Gives `member` to `first` and to its counterparts in `ranges`.
    pub(super) fn choose(&mut self, first: Union, ranges: Vec<Range>, member: u64) {
        if !ranges.is_empty() {
            self.spread.push((first, ranges, member));
        }
        self.single.insert(first, (member, self.spread.len()));
    }
}
