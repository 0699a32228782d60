//! The typed methods' short cut for nearly all that a compiler emits: a legacy form, the first
//! sixteen registers, and an address with a base. It is what gets inlined.
//!
//! What an operand adds to an instruction is looked up in small tables, which takes half as many
//! operations as working it out. Anything else, every mistake and a full buffer are left to the
//! [`Writer`](super::writer::Writer), so there is one way out and nothing to undo.

use core::hint::select_unpredictable;

use super::Assembler;
use super::encoding::{Encoding, legacy};
use super::memory::{Mem, NO_INDEX, traits};
use super::raw::Name;
use super::writer::{DISP32_ONLY, Fields, REX, RmField, SIB, with_register};

/// So long that no offset of one byte needs a check.
pub(super) type Room = [u8; 288];

/// The bytes of an instruction with a one-byte opcode, first byte lowest: REX, room for the opcode,
/// ModR/M, and SIB and displacement where there are any. A REX prefix that is not needed is zero.
type Bits = u64;

const UNCOMMON: u8 = legacy::HAS_REX2 | legacy::NOT_IN_64;
const REX_R: u8 = 4;
const REX_X: u8 = 2;
const REX_B: u8 = 1;
const MODRM_AT: u32 = 16;
const SIB_AT: u32 = 24;

/// They are one constant, so that one register reaches them all and constant operands fold away.
struct Tables {
    /// By whether the register is a byte, and its number.
    reg: [[Bits; 16]; 2],
    rm: [[Bits; 16]; 2],
    index: [Bits; 16],
    /// By the biased displacement; the last is for all that are greater.
    displacement: [Displacement; 257],
    /// By whether there is an index, and a kind of displacement plus the base's number. The bias
    /// is taken off again here.
    base: [[Bits; 48]; 2],
    /// What moves the displacement to its place.
    factor: [[u64; 48]; 2],
    /// The length of the [`Bits`].
    len: [[u8; 48]; 2],
}

/// Each is 16 times ModR/M's `mod`.
#[derive(Clone, Copy)]
enum Displacement {
    Zero = 0,
    Short = 16,
    Long = 32,
}

const TABLES: &Tables = &Tables::new();

/// Added to a displacement, it makes the short ones the numbers below 256.
const BIAS: u64 = 128;

impl Tables {
    const fn new() -> Self {
        let mut tables = Self {
            reg: [registers(REX_R, MODRM_AT + 3, false), registers(REX_R, MODRM_AT + 3, true)],
            rm: [registers(REX_B, MODRM_AT, false), registers(REX_B, MODRM_AT, true)],
            index: registers(REX_X, SIB_AT + 3, false),
            displacement: [Displacement::Short; 257],
            base: [[0; 48]; 2],
            factor: [[0; 48]; 2],
            len: [[0; 48]; 2],
        };
        tables.displacement[BIAS as usize] = Displacement::Zero;
        tables.displacement[256] = Displacement::Long;
        let mut entry = 0;
        while entry < 48 {
            tables.add_base(entry, false);
            tables.add_base(entry, true);
            entry += 1;
        }
        tables
    }

    const fn add_base(&mut self, entry: usize, has_index: bool) {
        let (mode, base) = (entry as u8 / 16, entry as u8 & 7);
        // With mod=00, the number of rbp and r13 means no base, so they need an explicit zero.
        let mode = if mode == 0 && base == DISP32_ONLY { 1 } else { mode };
        let has_sib = has_index || base == SIB;
        let rex = if entry & 8 != 0 { REX | REX_B } else { 0 };
        let [rm, sib] = match (has_index, has_sib) {
            (true, _) => [SIB, base],
            (_, true) => [SIB, SIB << 3 | base],
            _ => [base, 0],
        };
        let bits = u32::from_le_bytes([rex, 0, mode << 6 | rm, sib]) as Bits;
        let factor = if has_sib { 1 << (SIB_AT + 8) } else { 1 << SIB_AT };
        self.base[has_index as usize][entry] = bits.wrapping_sub(BIAS * factor);
        self.factor[has_index as usize][entry] = factor;
        self.len[has_index as usize][entry] = 3 + has_sib as u8 + mode * mode;
    }
}

/// For each register in a field that `extension` extends and that lies `shift` bits up.
const fn registers(extension: u8, shift: u32, is_byte: bool) -> [Bits; 16] {
    let (mut table, mut number) = ([0; 16], 0);
    while number < 16 {
        // Without a REX prefix, the numbers of spl to dil mean ah to bh.
        let rex = if number >= 8 { REX | extension } else { REX * (is_byte && number >= 4) as u8 };
        table[number] = rex as Bits | (number as Bits & 7) << shift;
        number += 1;
    }
    table
}

#[inline(always)]
fn register(tables: &[[Bits; 16]; 2], is_byte: bool, code: u8) -> Option<Bits> {
    tables[usize::from(is_byte)].get(usize::from(code)).copied()
}

/// An address's bits, and their length.
#[inline(always)]
fn address(address: &Mem) -> Option<(Bits, u8)> {
    let has_index = address.index != NO_INDEX;
    let index = TABLES.index.get(usize::from(select_unpredictable(has_index, address.index, 0)))?;
    if address.traits | address.segment != 0 || address.base >= 16 {
        return None;
    }
    let biased = (i64::from(address.displacement) as u64).wrapping_add(BIAS);
    let entry = TABLES.displacement[biased.min(256) as usize] as usize + usize::from(address.base);
    let (kind, scale) = (usize::from(has_index), Bits::from(address.scale_log2) << (SIB_AT + 6));
    let bits =
        biased.wrapping_mul(TABLES.factor[kind][entry]).wrapping_add(TABLES.base[kind][entry]);
    Some((bits | index | scale, TABLES.len[kind][entry]))
}

#[inline(always)]
fn put<const N: usize>(room: &mut Room, at: usize, bytes: [u8; N]) {
    room[at..][..N].copy_from_slice(&bytes);
}

impl Assembler {
    /// An instruction with ModR/M, whose immediate is known to fit.
    #[inline(always)]
    pub(super) fn common_legacy(
        &mut self,
        form: Encoding,
        fields: &Fields<impl RmField>,
    ) -> Option<()> {
        let reg = register(&TABLES.reg, form.has_byte_reg(), fields.reg)?;
        let (rm, len) = match fields.rm.address() {
            Some(memory) => address(memory)?,
            None => (
                register(&TABLES.rm, form.has_byte_rm(), fields.rm.register())? | 0xC0 << MODRM_AT,
                3,
            ),
        };
        self.common(form, form.opcode(), reg | rm, len, fields.immediate)
    }

    /// One without ModR/M; `code` is that of the register that is added to its opcode.
    #[inline(always)]
    pub(super) fn common_plain(
        &mut self,
        form: Encoding,
        code: u8,
        immediate: Option<i64>,
    ) -> Option<()> {
        let rex = register(&TABLES.rm, form.has_byte_rm(), code)? & 0xFF;
        self.common(form, with_register(form, code), rex, 2, immediate)
    }

    /// One whose address is only a label or a symbol, and an offset.
    #[inline(always)]
    pub(super) fn common_relative(
        &mut self,
        name: Name,
        form: Encoding,
        fields: &Fields<Mem>,
    ) -> Option<()> {
        let Fields { reg, ref rm, immediate, .. } = *fields;
        let is_relative =
            rm.traits & !(traits::LABEL | traits::SYMBOL | traits::DISP32) == traits::RIP;
        if !(is_relative
            && rm.has_target()
            && rm.segment == 0
            && immediate.is_none_or(|it| form.accepts(it)))
        {
            return None;
        }
        let (start, reg) = (self.position(), register(&TABLES.reg, form.has_byte_reg(), reg)?);
        self.common(form, form.opcode(), reg | Bits::from(DISP32_ONLY) << MODRM_AT, 7, immediate)?;
        self.link_field(
            name,
            start,
            self.position().wrapping_sub(4 + form.immediate_len() as u32),
            rm,
        );
        Some(())
    }

    /// A jump of two bytes, whose distance is filled in later.
    #[inline(always)]
    pub(super) fn common_jump(&mut self, form: Encoding) -> Option<()> {
        let (room, position) = self.room().filter(|_| form.is_bare(UNCOMMON | legacy::W))?;
        (*position, room[0]) = (*position + 2, form.opcode() as u8);
        Some(())
    }

    /// `bits` are `len` bytes long.
    #[inline(always)]
    fn common(
        &mut self,
        form: Encoding,
        opcode: u32,
        bits: Bits,
        len: u8,
        immediate: Option<i64>,
    ) -> Option<()> {
        let is_bare = form.is_bare(UNCOMMON);
        let (room, position) = self.room().filter(|_| is_bare || !form.is(UNCOMMON))?;
        let w = Bits::from(form.rex_w() * (REX / 8 + 1));
        let rex_len = ((bits | w) >> REX.ilog2() & 1) as usize;
        let mut take = |modrm_at: usize| {
            let end = modrm_at.wrapping_sub(2).wrapping_add(len.into());
            *position += end + immediate.map_or(0, |_| form.immediate_len());
            end
        };
        // The position moves first. Inlined copies then end differently, so the optimiser seldom
        // makes one jump into another to share its end.
        let end = if is_bare {
            let end = take(rex_len + 1);
            let bits = bits | w | Bits::from(opcode as u8) << 8;
            put(room, 0, (bits >> (8 - 8 * rex_len)).to_le_bytes());
            end
        } else {
            let opcode_at = form.prefix_len() + rex_len;
            let end = take(opcode_at + form.opcode_len());
            put(room, 0, form.prefixes());
            room[form.prefix_len()] = (bits | w) as u8;
            put(room, opcode_at, opcode.to_le_bytes());
            put(room, opcode_at + form.opcode_len(), (bits >> MODRM_AT).to_le_bytes());
            end
        };
        if let Some(value) = immediate {
            put(room, end, value.to_le_bytes());
        }
        Some(())
    }
}
