//! Writes one instruction: the prefix, ModR/M and SIB rules, and every check on operands.
//!
//! An optional byte is always stored and the position then moves by zero or one. Operands differ
//! from one instruction to the next, so a branch on them would often be mispredicted.

use super::decoration::{EMBEDDED, MASK_NUMBER, MASKED, ROUNDING_SHIFT, ZEROING};
use super::encoding::{Encoding, legacy, rules};
use super::memory::{IndexClass, Mem, NO_INDEX, traits};
use super::mode::modrm_16;
use super::register::{EXTENDED, HIGH_BYTE};
use crate::ErrorKind;

/// The processor refuses anything longer.
pub(super) const LONGEST: usize = 15;

/// Room for the longest instruction and for the stores that run past its end.
pub(super) type Window = [u8; 32];

pub(super) const SEGMENT_PREFIXES: [u8; 6] = [0x26, 0x2E, 0x36, 0x3E, 0x64, 0x65];
pub(super) const OPERAND_SIZE_PREFIX: u8 = 0x66;
pub(super) const ADDRESS_SIZE_PREFIX: u8 = 0x67;
pub(super) const REX: u8 = 0x40;
pub(super) const REX2: u8 = 0xD5;
pub(super) const ESCAPE: u8 = 0x0F;
pub(super) const XOP: u8 = 0x8F;
pub(super) const VEX2: u8 = 0xC5;
pub(super) const VEX3: u8 = 0xC4;
pub(super) const EVEX: u8 = 0x62;
const FIRST_XOP_MAP: u8 = 8;
const RSP: u8 = 4;
/// The bit of a register's number that only EVEX and REX2 can hold.
pub(super) const UPPER_BANK: u8 = 16;
/// In `r/m`, "a SIB byte follows".
pub(super) const SIB: u8 = 4;
/// In `r/m` with mod=00, "relative to rip"; as a SIB's base, "none".
pub(super) const DISP32_ONLY: u8 = 5;

type Outcome = Result<(), ErrorKind>;

/// What fills the `r/m` field: a register's number or an address.
#[doc(hidden)]
pub trait RmField: Copy {
    const IS_16_BIT: bool = false;

    /// The register's number, or zero for an address.
    fn register(&self) -> u8;
    fn address(&self) -> Option<&Mem>;
}

impl RmField for u8 {
    #[inline(always)]
    fn register(&self) -> u8 {
        *self
    }

    #[inline(always)]
    fn address(&self) -> Option<&Mem> {
        None
    }
}

impl RmField for Mem {
    #[inline(always)]
    fn register(&self) -> u8 {
        0
    }

    #[inline(always)]
    fn address(&self) -> Option<&Mem> {
        Some(self)
    }
}

/// The operands of one instruction, by the field that each goes to.
#[derive(Clone, Copy)]
#[doc(hidden)]
pub struct Fields<R> {
    pub reg: u8,
    pub vvvv: u8,
    pub rm: R,
    pub immediate: Option<i64>,
    pub decoration: u8,
}

impl<R> Fields<R> {
    #[inline(always)]
    pub(super) fn with_rm<T>(&self, rm: T) -> Fields<T> {
        Fields::new(self.reg, self.vvvv, rm, self.immediate, self.decoration)
    }
}

impl<R: RmField> Fields<R> {
    /// Whether a legacy form needs [`Writer::rex2`], which refuses the upper vector registers too.
    #[inline(always)]
    pub(super) fn needs_rex2(&self, form: Encoding) -> bool {
        let (index, base) = index_and_base(&self.rm);
        (self.reg | index | base | form.legacy_bits()) & UPPER_BANK != 0
    }

    /// The bits of all its registers' codes together, those of an address included.
    #[inline(always)]
    pub(super) fn registers(&self) -> u8 {
        let (index, base) = index_and_base(&self.rm);
        self.reg | self.vvvv | index | base
    }
}

/// Whether a VEX prefix may take its two-byte form.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum VexLength {
    Shortest,
    Three,
}

pub(super) struct Writer<'a> {
    window: &'a mut Window,
    pub(super) len: usize,
    pub(super) opcode_at: usize,
    pub(super) modrm_at: usize,
    /// Where the displacement starts, once an address has been written.
    pub(super) displacement_at: usize,
    pub(super) immediate_at: usize,
}

impl<'a> Writer<'a> {
    #[inline(always)]
    pub(super) fn new(window: &'a mut Window) -> Self {
        Self { window, len: 0, opcode_at: 0, modrm_at: 0, displacement_at: 0, immediate_at: 0 }
    }

    /// Stores all of `bytes` and keeps the first `count`.
    #[inline(always)]
    fn put<const N: usize>(&mut self, bytes: [u8; N], count: usize) {
        // No field starts past byte 15; the mask says so to the optimiser.
        self.window[self.len & 15..][..N].copy_from_slice(&bytes);
        self.len += count;
    }

    pub(super) fn byte(&mut self, byte: u8) {
        self.put([byte], 1);
    }

    /// An instruction without ModR/M or REX2; `register` is added to its opcode.
    #[inline(always)]
    pub(super) fn plain(&mut self, form: Encoding, register: u8, imm: Option<i64>) -> Outcome {
        self.prefixes_and_rex(form, 0, register)?;
        self.opcode(with_register(form, register), form.opcode_len());
        self.immediate(form, imm)
    }

    #[inline(always)]
    fn opcode(&mut self, bytes: u32, count: usize) {
        self.opcode_at = self.len;
        self.put(bytes.to_le_bytes(), count);
    }

    /// A legacy instruction with APX's prefix, which also stands for the escape byte.
    pub(super) fn rex2(
        &mut self,
        form: Encoding,
        fields: &Fields<impl RmField>,
        has_modrm: bool,
    ) -> Outcome {
        let (reg, (index, base)) = (fields.reg, index_and_base(&fields.rm));
        if (upper_vector(reg) | upper_vector(base)) != 0 {
            return Err(ErrorKind::RegisterNeedsEvex);
        } else if !form.is(legacy::TAKES_REX2) {
            return Err(ErrorKind::ExtendedRegister);
        } else if (reg | fields.rm.register()) & HIGH_BYTE != 0 {
            return Err(ErrorKind::HighByteWithRex);
        }
        self.address_prefixes(&fields.rm)?;
        self.put(form.prefixes(), form.prefix_len());
        let map = u8::from(form.opcode() as u8 == ESCAPE);
        let upper = (reg & UPPER_BANK) << 2 | (index & UPPER_BANK) << 1 | base & UPPER_BANK;
        self.put([REX2, map << 7 | upper | form.rex_w() | extension_bits(reg, &fields.rm)], 2);
        let opcode = with_register(form, if has_modrm { 0 } else { base });
        self.opcode(opcode >> (8 * map), form.opcode_len() - usize::from(map));
        if has_modrm {
            self.modrm(reg, &fields.rm, 0);
        }
        self.immediate(form, fields.immediate)
    }

    /// An instruction with ModR/M and without REX2.
    #[inline(always)]
    pub(super) fn legacy(&mut self, form: Encoding, fields: &Fields<impl RmField>) -> Outcome {
        self.address_prefixes(&fields.rm)?;
        self.prefixes_and_rex(form, fields.reg, fields.rm)?;
        self.opcode(form.opcode(), form.opcode_len());
        self.modrm(fields.reg, &fields.rm, 0);
        self.immediate(form, fields.immediate)
    }

    #[inline(always)]
    pub(super) fn vex(
        &mut self,
        form: Encoding,
        fields: &Fields<impl RmField>,
        length: VexLength,
    ) -> Outcome {
        let Fields { reg, vvvv, rm, .. } = fields;
        let (all, (index, _)) = (fields.registers(), index_and_base(rm));
        if all & UPPER_BANK != 0 {
            let is_general = all & EXTENDED != 0;
            return Err(if is_general {
                ErrorKind::ExtendedRegister
            } else {
                ErrorKind::RegisterNeedsEvex
            });
        }
        if form.has_rule(rules::GATHER) && (*reg == index || *vvvv == index || reg == vvvv) {
            return Err(ErrorKind::OverlappingRegisters);
        }
        check_rare_rules(form, fields)?;
        self.address_prefixes(rm)?;
        self.vex_opcode(form, extension_bits(*reg, rm), *vvvv, length);
        self.vector_modrm(form, *reg, rm, 0);
        self.immediate(form, fields.immediate)
    }

    /// The VEX prefix and the opcode, which is all of an instruction without operands.
    #[inline(always)]
    pub(super) fn vex_opcode(&mut self, form: Encoding, rxb: u8, vvvv: u8, length: VexLength) {
        let last = form.w_pp() | (!vvvv & 15) << 3 | form.vector_length() << 2;
        let opcode = form.opcode() as u8;
        let fits_two_bytes = (rxb & 3 == 0) & (form.map() == 1) & (last & 0x80 == 0);
        let short = fits_two_bytes & (length == VexLength::Shortest);
        let bytes = if short {
            u32::from_le_bytes([VEX2, (!rxb & 4) << 5 | last, opcode, 0])
        } else {
            let escape = if form.map() >= FIRST_XOP_MAP { XOP } else { VEX3 };
            u32::from_le_bytes([escape, !rxb << 5 | form.map(), last, opcode])
        };
        self.put(bytes.to_le_bytes(), 4 - usize::from(short));
        self.opcode_at = self.len - 1;
    }

    #[inline(always)]
    pub(super) fn evex(&mut self, form: Encoding, fields: &Fields<impl RmField>) -> Outcome {
        let Fields { reg, vvvv, rm, decoration, immediate } = fields;
        check_mask(form, *decoration)?;
        let (index, base) = index_and_base(rm);
        if form.has_rule(rules::GATHER) && *reg == index {
            return Err(ErrorKind::OverlappingRegisters);
        }
        if (reg | vvvv | rm.register()) & HIGH_BYTE != 0 {
            return Err(ErrorKind::HighByteWithRex);
        }
        check_rare_rules(form, fields)?;
        let embedded = decoration & EMBEDDED != 0;
        // Rounding implies the full length, and takes the length's bits for its mode.
        let rounds = embedded && rm.address().is_none();
        let length = if rounds { 0 } else { form.vector_length() << ROUNDING_SHIFT };
        // The fifth bit of a vector register borrows a bit that has no use there; that of a general
        // register in `r/m` or in an address has its own.
        let rxb = extension_bits(*reg, rm) | upper_vector(rm.register()) >> 3;
        let upper_vvvv = vvvv & UPPER_BANK | upper_vector(index);
        let prefix = [
            EVEX,
            !rxb << 5 | !reg & UPPER_BANK | (base & EXTENDED) >> 2 | form.map(),
            form.w_pp() ^ ((!vvvv & 15) << 3 | (!index & EXTENDED) >> 3),
            form.apx_bits() ^ (decoration & !MASKED | length | (upper_vvvv ^ UPPER_BANK) >> 1),
            form.opcode() as u8,
        ];
        self.address_prefixes(rm)?;
        self.put(prefix, prefix.len());
        self.opcode_at = self.len - 1;
        let shift = if embedded { form.broadcast_shift() } else { form.disp8_shift() };
        self.vector_modrm(form, *reg, rm, shift);
        self.immediate(form, *immediate)
    }

    #[inline(always)]
    pub(super) fn address_prefixes<R: RmField>(&mut self, rm: &R) -> Outcome {
        let Some(address) = rm.address() else {
            return Ok(());
        };
        if address.has(traits::FAULTY) {
            return Err(address.fault);
        }
        if let Some(segment) = address.segment.checked_sub(1) {
            self.put([SEGMENT_PREFIXES[usize::from(segment)]], 1);
        }
        if address.has(traits::ADDRESS32) {
            if address.index_class == IndexClass::Word && !R::IS_16_BIT {
                return Err(ErrorKind::WrongMode);
            }
            self.put([ADDRESS_SIZE_PREFIX], 1);
        }
        Ok(())
    }

    #[inline(always)]
    fn prefixes_and_rex(&mut self, form: Encoding, reg: u8, rm: impl RmField) -> Outcome {
        // Without a REX prefix, the numbers of spl to dil mean ah to bh.
        let is_low_byte = |register: u8| register & (HIGH_BYTE | 4) == 4;
        let bits = form.rex_w() | extension_bits(reg, &rm);
        let needed = (bits != 0)
            | (form.has_byte_reg() & is_low_byte(reg))
            | (form.has_byte_rm() & is_low_byte(rm.register()));
        if (reg | rm.register()) & HIGH_BYTE != 0 {
            core::hint::cold_path();
            if needed {
                return Err(ErrorKind::HighByteWithRex);
            }
        }
        if form.prefix_len() != 0 {
            self.put(form.prefixes(), form.prefix_len());
        }
        self.put([REX | bits], usize::from(needed));
        Ok(())
    }

    #[inline(always)]
    fn vector_modrm(&mut self, form: Encoding, reg: u8, rm: &impl RmField, shift: u8) {
        match rm.address() {
            Some(&address) if form.has_rule(rules::NEEDS_SIB) && address.index == NO_INDEX => {
                self.modrm(reg, &Mem { index: SIB, ..address }, shift);
            }
            _ => self.modrm(reg, rm, shift),
        }
    }

    /// ModR/M, SIB and displacement. A one-byte displacement counts units of `1 << shift` bytes.
    #[inline(always)]
    fn modrm<R: RmField>(&mut self, reg: u8, rm: &R, shift: u8) {
        self.modrm_at = self.len;
        let reg = (reg & 7) << 3;
        let Some(address) = rm.address() else {
            return self.put([0xC0 | reg | rm.register() & 7], 1);
        };
        if R::IS_16_BIT {
            let (modrm, value, count) = modrm_16(address, shift);
            self.put([reg | modrm], 1);
            return self.displacement(value, count);
        }
        let base = address.base & 7;
        let sib = address.scale_log2 << 6 | (address.index & 7) << 3 | base;
        if address.has(traits::RIP) {
            self.put([reg | DISP32_ONLY], 1);
            return self.displacement(address.displacement, 4);
        }
        if address.has(traits::ABSOLUTE) {
            self.put([reg | SIB, sib], 2);
            return self.displacement(address.displacement, 4);
        }
        // With mod=00, the number of rbp and r13 means no base, so they need an explicit zero.
        let present = (address.displacement != 0)
            | (base == DISP32_ONLY)
            | address.has(traits::DISP8 | traits::DISP32);
        let units = address.displacement >> shift;
        let long =
            (i32::from(units as i8) << shift != address.displacement) | address.has(traits::DISP32);
        let mode = u8::from(present) + u8::from(long);
        let has_sib = (address.index != NO_INDEX) | (base == SIB);
        let rm = if has_sib { SIB } else { base };
        self.put([mode << 6 | reg | rm, sib], 1 + usize::from(has_sib));
        let value = if long { address.displacement } else { units };
        self.displacement(value, usize::from(mode * mode));
    }

    #[inline(always)]
    fn displacement(&mut self, value: i32, count: usize) {
        self.displacement_at = self.len;
        self.put(value.to_le_bytes(), count);
    }

    #[inline(always)]
    pub(super) fn immediate(&mut self, form: Encoding, value: Option<i64>) -> Outcome {
        self.immediate_at = self.len;
        let Some(value) = value else { return Ok(()) };
        if !form.accepts(value) {
            return Err(ErrorKind::ImmediateOutOfRange);
        }
        self.put(value.to_le_bytes(), form.immediate_len());
        Ok(())
    }
}

/// The opcode bytes, with the low bits of `register` in the last.
#[inline(always)]
pub(super) fn with_register(form: Encoding, register: u8) -> u32 {
    let last_byte = 8 * (form.opcode_len() as u32).wrapping_sub(1);
    form.opcode() | u32::from(register & 7).wrapping_shl(last_byte)
}

/// A register in `r/m` is extended by the bits of a base.
#[inline(always)]
pub(super) fn index_and_base(rm: &impl RmField) -> (u8, u8) {
    rm.address().map_or((0, rm.register()), |mem| (mem.index, mem.base))
}

/// The fifth bit of a register's number, unless that is a general register.
#[inline(always)]
fn upper_vector(register: u8) -> u8 {
    register & !(register >> 1) & UPPER_BANK
}

/// The R, X and B bits, as REX holds them.
#[inline(always)]
fn extension_bits(reg: u8, rm: &impl RmField) -> u8 {
    let (index, base) = index_and_base(rm);
    (reg & 8) >> 1 | (index & 8) >> 2 | (base & 8) >> 3
}

#[inline(always)]
fn check_mask(form: Encoding, decoration: u8) -> Outcome {
    let wants_mask = decoration & MASKED != 0 || form.has_rule(rules::NEEDS_MASK);
    let lacks_mask = wants_mask && decoration & MASK_NUMBER == 0;
    if lacks_mask || decoration & ZEROING != 0 && !form.has_rule(rules::CAN_ZERO) {
        return Err(ErrorKind::InvalidMask);
    }
    Ok(())
}

#[inline(always)]
fn check_rare_rules(form: Encoding, fields: &Fields<impl RmField>) -> Outcome {
    if !form.has_rule(rules::DISTINCT_REG | rules::DISTINCT_VVVV | rules::NO_RSP | rules::NEEDS_SIB)
    {
        return Ok(());
    }
    core::hint::cold_path();
    let Fields { reg, vvvv, rm, .. } = *fields;
    let is_in_rm = |register| rm.address().is_none() && rm.register() == register;
    if form.has_rule(rules::DISTINCT_REG) && (reg == vvvv || is_in_rm(reg))
        || form.has_rule(rules::DISTINCT_VVVV) && is_in_rm(vvvv)
    {
        Err(ErrorKind::RepeatedRegister)
    } else if form.has_rule(rules::NO_RSP) && (vvvv == RSP || is_in_rm(RSP)) {
        Err(ErrorKind::ForbiddenRegister)
    } else if form.has_rule(rules::NEEDS_SIB) && rm.address().is_some_and(|it| it.has(traits::RIP))
    {
        Err(ErrorKind::InvalidAddress)
    } else {
        Ok(())
    }
}
