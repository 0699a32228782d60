//! Remembers where forms keep the distance to their label. Reading that from the tables for each
//! branch would take longer than all else that is done for it.

use super::{InstructionSet, WIDTH};
use crate::ErrorKind;

const REMEMBERED: usize = 61;

/// The bits of a form that hold a signed number of instructions; none if it is not that simple.
#[derive(Clone, Copy, Debug)]
struct Place {
    form: u16,
    position: u8,
    width: u8,
}

impl Place {
    #[cold]
    fn of(set: &InstructionSet, form: u16) -> Self {
        let [one, all] =
            [1, -1].map(|words| set.label_bits(form, words * WIDTH as i64).unwrap_or(0));
        let is_one_run =
            one.is_power_of_two() && all & one != 0 && all.wrapping_add(one) & all == 0;
        let width = if is_one_run { all.count_ones() } else { 0 };
        Self { form, position: one.trailing_zeros() as u8, width: width as u8 }
    }
}

#[derive(Debug)]
pub(super) struct Distances([Place; REMEMBERED]);

impl Distances {
    pub(super) const NONE: Self =
        Self([Place { form: u16::MAX, position: 0, width: 0 }; REMEMBERED]);

    /// The same as [`InstructionSet::label_bits`].
    #[inline]
    pub(super) fn bits(
        &mut self,
        set: &InstructionSet,
        form: u16,
        distance: i64,
    ) -> Result<u32, ErrorKind> {
        let place = &mut self.0[usize::from(form) % REMEMBERED];
        if place.form != form {
            *place = Place::of(set, form);
        }
        let (words, room) = (distance >> WIDTH.ilog2(), 1u64 << place.width);
        let fits = (words as u64).wrapping_add(room / 2) < room & !1;
        if fits && distance % WIDTH as i64 == 0 {
            Ok(((words as u64 & (room - 1)) << place.position) as u32)
        } else {
            set.label_bits(form, distance)
        }
    }
}
