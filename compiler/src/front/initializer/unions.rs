//! Remembers which member of each union an initializer has chosen, since choosing another one
//! discards the values of the first.

use rustc_hash::FxHashMap;

use super::range::{self, Range};
use crate::front::types::RecordId;

/// A union, by its offset in the object and its type.
pub(super) type Union = (u64, RecordId);

/// A member is given by its position. Where nothing is recorded, it is the first.
#[derive(Clone, Default)]
pub(in crate::front) struct Choices {
    /// For one union: its member, and how many of `spread` are older than that choice.
    single: FxHashMap<Union, (u64, usize)>,
    /// The choices that were made for several unions: at an offset, and its counterparts in ranges.
    spread: Vec<(u64, Vec<Range>, Spread)>,
}

#[derive(Clone)]
enum Spread {
    Member(RecordId, u64),
    /// A compound literal of `size` bytes has brought its own choices. The `enclosing` unions may
    /// start where it does.
    Literal {
        size: u64,
        enclosing: Vec<RecordId>,
        choices: Choices,
    },
}

impl Choices {
    /// Those of a value of the union `id` alone.
    pub(in crate::front) fn of_union(id: RecordId, member: u64) -> Self {
        let mut choices = Self::default();
        choices.choose((0, id), Vec::new(), member);
        choices
    }

    /// Whether every union is known to have its first member.
    pub(super) fn is_empty(&self) -> bool {
        self.single.is_empty() && self.spread.is_empty()
    }

    pub(super) fn member_of(&self, union @ (offset, id): Union) -> u64 {
        let (own, older) = self.single.get(&union).copied().unwrap_or_default();
        let latest = self.spread[older..].iter().rev().find_map(|(first, ranges, spread)| {
            let within = range::remainder(ranges, offset.checked_sub(*first)?)?;
            match spread {
                Spread::Member(other, member) => (*other == id && within == 0).then_some(*member),
                Spread::Literal { size, enclosing, choices } => (within < *size
                    && !enclosing.contains(&id))
                .then(|| choices.member_of((within, id))),
            }
        });
        latest.unwrap_or(own)
    }

    /// Gives `member` to `first` and to its counterparts in `ranges`.
    pub(super) fn choose(&mut self, first: Union, ranges: Vec<Range>, member: u64) {
        if !ranges.is_empty() {
            self.spread.push((first.0, ranges, Spread::Member(first.1, member)));
        }
        self.single.insert(first, (member, self.spread.len()));
    }

    /// Takes over the `choices` of a literal that fills `size` bytes at `first`, within the unions
    /// `enclosing`, and their counterparts in `ranges`.
    pub(super) fn adopt(
        &mut self,
        (first, size): (u64, u64),
        ranges: Vec<Range>,
        enclosing: Vec<RecordId>,
        choices: Self,
    ) {
        self.spread.push((first, ranges, Spread::Literal { size, enclosing, choices }));
    }
}
