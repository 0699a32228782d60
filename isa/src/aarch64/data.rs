//! Data and padding among the instructions.

use super::{Assembler, Hint};
use crate::fixed::{Item, WIDTH, gap};
use crate::pool::MAX_ALIGNMENT;
use crate::{ErrorKind, Label};

impl Assembler {
    /// Emits raw bytes, right after those of the last call if nothing came between. Zeros lead up to
    /// the next instruction or label, which lies at a multiple of four.
    pub fn bytes(&mut self, bytes: &[u8]) {
        let end = self.words.len() * WIDTH;
        let start = if self.data_end.next_multiple_of(WIDTH) == end { self.data_end } else { end };
        self.data_end = start + bytes.len();
        self.words.resize(self.data_end.div_ceil(WIDTH), 0);
        for (at, &byte) in (start..).zip(bytes) {
            self.words[at / WIDTH] |= u32::from(byte) << (at % WIDTH * 8);
        }
    }

    /// Pads with `nop`s to a multiple of `boundary` bytes from the start of the vector that `finish`
    /// is given.
    pub fn align(&mut self, boundary: u32) {
        let boundary = self.checked_alignment(boundary);
        self.named_hint(Hint::Nop);
        let filler = self.words.pop().expect("a word was added");
        self.note(Item::Padding { boundary, filler });
        let count = gap(self.size().into(), boundary) as usize / WIDTH;
        self.words.resize(self.words.len() + count, filler);
        (self.alignment, self.data_end) = (self.alignment.max(boundary), 0);
    }

    /// Emits the 64-bit address of `label`, which needs [`set_base`](Self::set_base).
    pub fn label_address(&mut self, label: Label) {
        self.note(Item::Address(label));
        self.words.extend([0; 2]);
    }

    /// Emits the 32-bit distance `to - from`, as a jump table holds it.
    pub fn label_difference(&mut self, to: Label, from: Label) {
        self.note(Item::Difference { to, from });
        self.word(0);
    }

    /// `alignment`, but at least that of a word.
    pub(super) fn checked_alignment(&mut self, alignment: u32) -> u32 {
        if !alignment.is_power_of_two() || alignment > MAX_ALIGNMENT {
            self.fail(ErrorKind::InvalidAlignment);
            return WIDTH as u32;
        }
        alignment.max(WIDTH as u32)
    }
}
