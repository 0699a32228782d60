//! The constant part of one form's encoding, packed into a word by the generator.
//!
//! | Byte | Legacy | VEX and EVEX |
//! |---|---|---|
//! | 0 | first opcode byte | opcode |
//! | 1 | second opcode byte | map (bits 0–3), vector length (4–5) |
//! | 2 | third opcode byte, or 3DNow!'s suffix | `pp` (0–1), what to invert in `vvvv` (3–6), `W` (7) |
//! | 3 | opcode length (0–1), prefix length (2–3), `/digit` (4–6), only 64-bit mode (7) | the same |
//! | 4 | first prefix | log2 of disp8's unit (0–3), and of a broadcast element (4–7) |
//! | 5 | second prefix | the [`rules`] |
//! | 6 | the [`legacy`] bits | VEX: has a register in its last byte. EVEX: what to invert for `ND`, `NF` or a condition |
//! | 7 | immediate's bytes (0–3), bytes that it is extended to (4–7) | the same |
//!
//! When the word is a constant, all that depends on it folds away. When a back end picks size or
//! operation at run time it is one load, and the writer uses it without branching.

/// What the operands of a VEX or EVEX form must obey.
pub(super) mod rules {
    pub const GATHER: u8 = 1 << 0;
    pub const NEEDS_MASK: u8 = 1 << 1;
    pub const CAN_ZERO: u8 = 1 << 2;
    /// The register in `reg` differs from the others.
    pub const DISTINCT_REG: u8 = 1 << 3;
    /// The registers in `vvvv` and `r/m` differ.
    pub const DISTINCT_VVVV: u8 = 1 << 4;
    pub const NO_RSP: u8 = 1 << 5;
    pub const NEEDS_SIB: u8 = 1 << 6;
    pub const FIXED_ADDRESS_SIZE: u8 = 1 << 7;
}

/// What else there is to say of a legacy form.
pub(super) mod legacy {
    pub const BYTE_IN_REG: u8 = 1 << 0;
    pub const BYTE_IN_RM: u8 = 1 << 1;
    pub const TAKES_REX2: u8 = 1 << 2;
    /// In its place in the REX prefix.
    pub const W: u8 = 1 << 3;
    /// In the place of the fifth bit of a register's number, which needs the same prefix.
    pub const HAS_REX2: u8 = 1 << 4;
    pub const FIXED_ADDRESS_SIZE: u8 = 1 << 5;
    pub const NOT_IN_64: u8 = 1 << 6;
}

/// For each number of bytes, half the count of its values and, unless it is 2⁶⁴, all of that.
const RANGES: &[(u64, u64); 16] = &{
    let mut ranges = [(1 << 63, 0); 16];
    let mut bytes = 1;
    while bytes < 8 {
        ranges[bytes] = (1 << (8 * bytes - 1), 1 << (8 * bytes));
        bytes += 1;
    }
    ranges
};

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
        self.byte(3) >> 4 & 7
    }

    #[inline(always)]
    pub const fn suffix(self) -> i64 {
        self.byte(2) as i64
    }

    #[inline(always)]
    pub(super) const fn is_only_in_64(self) -> bool {
        self.byte(3) >> 7 != 0
    }

    /// For an address in the place of the immediate.
    pub(super) const fn with_immediate_len(self, bytes: u8) -> Self {
        Self(self.0 << 8 >> 8 | (0x11 * bytes as u64) << 56)
    }

    /// Whether `value`, read as signed or unsigned at the operation's width, fits the field.
    #[inline(always)]
    pub const fn accepts(self, value: i64) -> bool {
        let (half, _) = RANGES[self.immediate_len()];
        let (_, modulus) = RANGES[self.byte(7) as usize >> 4];
        let from_least = (value as u64).wrapping_add(half);
        (from_least <= half + (half - 1)) | (from_least.wrapping_sub(modulus) < half)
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

    /// Whether a legacy form has one byte of opcode, no prefix, and none of these [`legacy`] bits.
    #[inline(always)]
    pub(super) const fn is_bare(self, none_of: u8) -> bool {
        self.0 & (15 << 24 | (none_of as u64) << 48) == 1 << 24
    }

    /// Adds a prefix before the one that the form may have.
    pub(super) const fn with_first_prefix(self, prefix: u8) -> Self {
        let prefixes = u16::from_le_bytes([prefix, self.byte(4)]) as u64;
        Self((self.0 & !(0xFFFF << 32) | prefixes << 32) + (1 << 26))
    }

    pub(super) const fn without_first_prefix(self) -> Self {
        Self((self.0 & !(0xFFFF << 32) | (self.byte(5) as u64) << 32) - (1 << 26))
    }

    /// Adds a prefix after the one that the form may have.
    pub(super) const fn with_last_prefix(self, prefix: u8) -> Self {
        Self((self.0 | (prefix as u64) << (32 + 8 * self.prefix_len())) + (1 << 26))
    }

    /// Sets a `W` and a vector length that a VEX or EVEX form ignores.
    pub(super) const fn with_ignored(self, w: bool, length: u8) -> Self {
        Self(self.0 | (w as u64) << 23 | (length as u64) << 12)
    }

    #[inline(always)]
    pub(super) const fn has_byte_reg(self) -> bool {
        self.is(legacy::BYTE_IN_REG)
    }

    #[inline(always)]
    pub(super) const fn has_byte_rm(self) -> bool {
        self.is(legacy::BYTE_IN_RM)
    }

    /// `REX.W`, in its place in the prefix.
    #[inline(always)]
    pub(super) const fn rex_w(self) -> u8 {
        self.byte(6) & legacy::W
    }

    #[inline(always)]
    pub(super) const fn legacy_bits(self) -> u8 {
        self.byte(6)
    }

    /// Whether it has any of these [`legacy`] bits.
    #[inline(always)]
    pub(super) const fn is(self, any_of: u8) -> bool {
        self.byte(6) & any_of != 0
    }

    #[inline(always)]
    pub(super) const fn map(self) -> u8 {
        self.byte(1) & 15
    }

    #[inline(always)]
    pub(super) const fn vector_length(self) -> u8 {
        self.byte(1) >> 4
    }

    /// `W`, `pp` and what inverts `vvvv`, in their places in the VEX or EVEX prefix.
    #[inline(always)]
    pub(super) const fn w_pp(self) -> u8 {
        self.byte(2)
    }

    pub(super) const fn has_is4(self) -> bool {
        self.byte(6) != 0
    }

    #[inline(always)]
    pub(super) const fn apx_bits(self) -> u8 {
        self.byte(6)
    }

    #[inline(always)]
    pub(super) const fn disp8_shift(self) -> u8 {
        self.byte(4) & 15
    }

    /// The logarithm of a broadcast element's bytes.
    #[inline(always)]
    pub(super) const fn broadcast_shift(self) -> u8 {
        self.byte(4) >> 4
    }

    /// Whether it has any of these [`rules`].
    #[inline(always)]
    pub(super) const fn has_rule(self, any_of: u8) -> bool {
        self.byte(5) & any_of != 0
    }
}
