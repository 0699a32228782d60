//! The constant part of one form's encoding, packed into a word by the generator.
//!
//! | Byte | Legacy | VEX and EVEX |
//! |---|---|---|
//! | 0 | first opcode byte | opcode |
//! | 1 | second opcode byte | map (bits 0–1), vector length (2–3) |
//! | 2 | third opcode byte | `pp` (0–1), `W` (7) |
//! | 3 | opcode length (0–1), prefix length (2–3), `/digit` (4–6) | 1, `/digit` (4–6) |
//! | 4 | first prefix | log2 of disp8's unit |
//! | 5 | second prefix | gather (0), needs a mask (1), can zero (2) |
//! | 6 | byte in `reg` (0), byte in `r/m` (1), `REX.W` (3) | |
//! | 7 | immediate's bytes (0–3), bytes that it is extended to (4–7) | the same |
//!
//! When the word is a constant, all that depends on it folds away. When a back end picks size or
//! operation at run time it is one load, and the writer uses it without branching.

/// The constant part of an encoding; zero where a family has no such member.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(hidden)]
pub struct Encoding(pub u64);

#[doc(hidden)]
impl Encoding {
    #[inline(always)]
    const fn byte(self, index: u32) -> u8 {
        (self.0 >> (8 * index)) as u8
    }

    #[inline(always)]
    pub const fn exists(self) -> bool {
        self.0 != 0
    }

    #[inline(always)]
    pub const fn digit(self) -> u8 {
        self.byte(3) >> 4
    }

    /// Whether `value`, read as signed or unsigned at the operation's width, fits the field.
    #[inline(always)]
    pub const fn accepts(self, value: i64) -> bool {
        let unused = 64u32.wrapping_sub(8 * (self.byte(7) >> 4) as u32) % 64;
        let signed = value << unused >> unused;
        let unsigned = ((value as u64) << unused >> unused) as i64;
        let dropped = 64u32.wrapping_sub(8 * self.immediate_len() as u32) % 64;
        ((value == signed) | (value == unsigned)) & (signed << dropped >> dropped == signed)
    }

    #[inline(always)]
    pub(super) const fn extends_to_64_bits(self) -> bool {
        self.byte(7) >> 4 == 8
    }

    #[inline(always)]
    pub(super) const fn immediate_len(self) -> usize {
        (self.byte(7) & 15) as usize
    }

    /// The opcode bytes, first byte lowest; what lies above them is not meaningful.
    #[inline(always)]
    pub(super) const fn opcode(self) -> u32 {
        self.0 as u32
    }

    #[inline(always)]
    pub(super) const fn opcode_len(self) -> usize {
        (self.byte(3) & 3) as usize
    }

    #[inline(always)]
    pub(super) const fn prefixes(self) -> [u8; 2] {
        [self.byte(4), self.byte(5)]
    }

    #[inline(always)]
    pub(super) const fn prefix_len(self) -> usize {
        (self.byte(3) >> 2 & 3) as usize
    }

    /// Adds a prefix before the one that the form may have.
    pub(super) const fn with_first_prefix(self, prefix: u8) -> Self {
        let prefixes = u16::from_le_bytes([prefix, self.byte(4)]) as u64;
        Self((self.0 & !(0xFFFF << 32) | prefixes << 32) + (1 << 26))
    }

    /// Adds a prefix after the one that the form may have.
    pub(super) const fn with_last_prefix(self, prefix: u8) -> Self {
        Self((self.0 | (prefix as u64) << (32 + 8 * self.prefix_len())) + (1 << 26))
    }

    /// Sets a `W` and a vector length that a VEX or EVEX form ignores.
    pub(super) const fn with_ignored(self, w: bool, length: u8) -> Self {
        Self(self.0 | (w as u64) << 23 | (length as u64) << 10)
    }

    #[inline(always)]
    pub(super) const fn has_byte_reg(self) -> bool {
        self.byte(6) & 1 != 0
    }

    #[inline(always)]
    pub(super) const fn has_byte_rm(self) -> bool {
        self.byte(6) & 2 != 0
    }

    /// `REX.W`, in its place in the prefix.
    #[inline(always)]
    pub(super) const fn rex_w(self) -> u8 {
        self.byte(6) & 8
    }

    #[inline(always)]
    pub(super) const fn map(self) -> u8 {
        self.byte(1) & 3
    }

    #[inline(always)]
    pub(super) const fn vector_length(self) -> u8 {
        self.byte(1) >> 2
    }

    /// `W` and `pp`, in their places in the VEX or EVEX prefix.
    #[inline(always)]
    pub(super) const fn w_pp(self) -> u8 {
        self.byte(2)
    }

    #[inline(always)]
    pub(super) const fn disp8_shift(self) -> u8 {
        self.byte(4)
    }

    /// The logarithm of a broadcast element's bytes, which `W` decides.
    #[inline(always)]
    pub(super) const fn broadcast_shift(self) -> u8 {
        2 + (self.w_pp() >> 7)
    }

    #[inline(always)]
    pub(super) const fn is_gather(self) -> bool {
        self.byte(5) & 1 != 0
    }

    #[inline(always)]
    pub(super) const fn needs_mask(self) -> bool {
        self.byte(5) & 2 != 0
    }

    #[inline(always)]
    pub(super) const fn can_zero(self) -> bool {
        self.byte(5) & 4 != 0
    }
}
