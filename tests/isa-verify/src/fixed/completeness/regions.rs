//! The words that are swept.
//!
//! The first region of an architecture has every value of the bits that usually hold an opcode, with
//! random registers. The others are the places where an opcode reaches into the registers' fields.

use fastrand::Rng;

const WORDS_PER_BATCH: u32 = 1 << 16;

/// A pattern of 32 bits, from the highest down, and one in how many of its words a quick run takes.
///
/// `0` and `1` stand for themselves, `x` takes both values and `r` is random. `E` is a field of five
/// bits that takes the values which opcodes favour, 0, 30 and 31, and a random one.
pub(super) struct Region(&'static str, u32);

pub(super) const AARCH64: &[Region] = &[
    Region("xxxxxxxx xxxxxxxx xxxxxx rrrrr rrrrr", 16),
    // System instructions with and without a register, system registers, and those of 128 bits.
    Region("1101010100 x 0x xxx xxxx xxxx xxx 11111", 1),
    Region("1101010100 x 0x xxx xxxx xxxx xxx rrrr0", 1),
    Region("1101010100 x 1x xxx xxxx xxxx xxx rrrrr", 1),
    Region("1101010101 x xx xxx xxxx xxxx xxx rrrr0", 16),
    Region("1101010101 x 01 xxx xxxx xxxx xxx 11111", 4),
    // Exceptions, and branches to a register.
    Region("11010100 xxx rrrrrrrrrrrrrrrr xxxxx", 1),
    Region("1101011 xxxx E xxxxxx E E", 4),
    // Integers with one source, and the setting of flags.
    Region("x1x 11010110 E xxxxxx E E", 1),
    Region("x1x 11010110 00001 xxxxxx E E", 1),
    Region("xxx 11010000 E xxxxxx rrrrr xxxxx", 4),
    // Integers' aliases, which have the zero register, the stack pointer or no shift.
    Region("xxx 0101x xxx rrrrr xxx 00x E E", 4),
    Region("xxx 11010100 E xxxxxx E E", 8),
    Region("xxx 100010 x 000000000000 E E", 1),
    Region("x01 100100 x xxxxxx xxxxxx 11111 E", 16),
    // Scalar floats: comparisons and constants.
    Region("00011110 xx1 E xxxxxx E xxxxx", 4),
    // Prefetches and atomic operations, which have aliases for some registers.
    Region("xx 111000 xx1 rrrrr xxxxxx rrrrr E", 1),
    // SVE: predicates, which leave bits of a register's field free, and forms with one register.
    Region("00100101 xxxxxxxx xxxxxx E E", 16),
    Region("00100101 xxxxxxxx xxxxxx 00000 xxrrr", 4),
    Region("0xx00101 xxxxxxxx xxxxxx 00000 0rrrr", 4),
    // SVE's counts of all lanes.
    Region("00000100 xxxx 0000 xxxxxx 11111 rrrrr", 1),
];

pub(super) const POWERPC: &[Region] = &[
    Region("xxxxxx rrrrr rrrrr rrrrr xxxxxxxxxxx", 2),
    // The groups with extended opcodes, whose unused fields are zero: 4, 19, 31, 59 to 63.
    Region("000100 E E E xxxxxxxxxxx", 16),
    Region("010011 E E E xxxxxxxxxxx", 16),
    Region("011111 E E E xxxxxxxxxxx", 4),
    Region("111x11 E E E xxxxxxxxxxx", 16),
    // Those that have an opcode in the place of rA, and the special registers.
    Region("000100 rrrrr xxxxx rrrrr xxxxxxxxxxx", 4),
    Region("011111 rrr00 xxxxx rrr00 xxxxxxxxxxx", 4),
    Region("011111 E xxxxx 00000 xxxxxxxxxx0", 8),
    Region("111111 rrrrr xxxxx E xxxxxxxxxxx", 16),
    Region("011111 rrrrr xxxxx xxxxx 01xxxx00110", 4),
    // Conditions, hints and levels in the place of a register.
    Region("010000 xxxxx xxxxx rrrrrrrrrrrrrr xx", 1),
    Region("010011 xxxxx xxxxx 00000 x000010000x", 1),
    Region("011111 xxxxx rrrrr rrrrr xxxxxxxxxxx", 4),
    Region("010001 00000 00000 0000 xxxxxxx xxxxx", 1),
];

/// The words of a region whose numbers start at `first`: each takes one from a run of `stride`.
pub(super) struct Batch {
    pattern: &'static str,
    first: u32,
    count: u32,
    stride: u32,
}

impl Region {
    pub(super) fn batches(&self, is_full: bool) -> impl Iterator<Item = Batch> {
        let (pattern, stride) = (self.0, if is_full { 1 } else { self.1 });
        let size: u32 = 1 << (pattern.matches('x').count() + 2 * pattern.matches('E').count());
        let count = WORDS_PER_BATCH.min(size / stride);
        let starts = (0..size).step_by((count * stride) as usize);
        starts.map(move |first| Batch { pattern, first, count, stride })
    }
}

impl Batch {
    pub(super) fn words(&self) -> Vec<u32> {
        let mut rng = Rng::with_seed(self.first.into());
        let word = |index| {
            let number = self.first + index * self.stride + rng.u32(..self.stride);
            self.word(number, rng.u32(..))
        };
        (0..self.count).map(word).collect()
    }

    fn word(&self, mut number: u32, random: u32) -> u32 {
        let (mut word, mut position) = (0, 0);
        for symbol in self.pattern.bytes().rev() {
            let (bits, width, used) = match symbol {
                b' ' => continue,
                b'x' => (number & 1, 1, 1),
                b'r' => (random >> position & 1, 1, 0),
                b'E' => ([0, 30, 31, random >> position & 31][number as usize & 3], 5, 2),
                digit => (u32::from(digit == b'1'), 1, 0),
            };
            word |= bits << position;
            (position, number) = (position + width, number >> used);
        }
        assert_eq!(position, u32::BITS, "`{}` is no word", self.pattern);
        word
    }
}
