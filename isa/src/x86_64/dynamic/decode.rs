//! Decodes one instruction.
//!
//! The prefixes and the opcode select a few forms. Operands are read for each, and the result is
//! encoded again and compared with the input. So every rule that the encoder checks holds for the
//! decoder too, and what decodes is certain to encode to the same bytes.

use super::encode::{Encoded, Part, is_rex};
use super::form::{Access, Embedded, Field, Form, ModRm, OperandKind, OperandSpec, Prefix, Space};
use super::head::{Head, Reader, is_repeat};
use super::instruction::{Hint, Instruction, MAX_OPERANDS, Modifiers, implied};
use super::operand::{Operand, Reg, RegClass};
use super::{data, entry};
use crate::ErrorKind::{self, InvalidInstruction, TruncatedInstruction};
use crate::x86_64::decoration::{EMBEDDED, MASK_NUMBER, ZEROING};
use crate::x86_64::encoding::{legacy, rules};
use crate::x86_64::memory::{IndexClass, NO_BASE};
use crate::x86_64::mode::{DISP16_ONLY, PAIRS_16};
use crate::x86_64::register::{HIGH_BYTE, general_code};
use crate::x86_64::regs::CS;
use crate::x86_64::writer::{
    ADDRESS_SIZE_PREFIX, DISP32_ONLY, LONGEST, OPERAND_SIZE_PREFIX, SEGMENT_PREFIXES, SIB, VEX3,
};
use crate::x86_64::{Gpr, Kreg, Mem, Mode, Rounding, Segment, Size};

/// How many maps the generated index has for each kind of prefix.
const MAPS: usize = 11;
/// The places of the R, X and B bits.
const R: u8 = 2;
const X: u8 = 1;
const B: u8 = 0;

/// Decodes the instruction at the start of `bytes` in 64-bit mode, and gives its own bytes with it.
///
/// Redundant prefixes and other choices without effect are kept, so that
/// [`encode`](Instruction::encode) gives the same bytes again.
///
/// # Errors
///
/// [`TruncatedInstruction`] if the bytes end too soon. [`InvalidInstruction`] if the tables have
/// no such instruction, or if it sets reserved or ignored bits in a way that no assembler does.
pub fn decode(bytes: &[u8]) -> Result<(Instruction, Encoded), ErrorKind> {
    decode_in(Mode::Bits64, bytes)
}

/// Like [`decode`], for code that runs in `mode`.
///
/// # Errors
///
/// Those of [`decode`].
pub fn decode_in(mode: Mode, bytes: &[u8]) -> Result<(Instruction, Encoded), ErrorKind> {
    let mut reader = Reader(&bytes[..bytes.len().min(LONGEST)]);
    let outcome = Head::read(&mut reader, mode).and_then(|head| best_match(&head, reader, bytes));
    outcome.map_err(|cause| if bytes.len() < LONGEST { cause } else { InvalidInstruction })
}

/// The form that leaves the fewest prefixes unexplained: `F3 90` is `pause`, not `rep nop`.
fn best_match(
    head: &Head<'_>,
    rest: Reader<'_>,
    bytes: &[u8],
) -> Result<(Instruction, Encoded), ErrorKind> {
    let map = Some(usize::from(head.map)).filter(|&map| map < MAPS).ok_or(InvalidInstruction)?;
    let key = (head.space as usize * MAPS + map) * 256 + usize::from(head.opcode);
    let indices = entry(&data::OPCODE_STARTS, key)..entry(&data::OPCODE_STARTS, key + 1);
    let (mut best, mut least) = (Err(InvalidInstruction), u32::MAX);
    let forms = indices.map(|index| Form(entry(&data::BY_OPCODE, index) as u16));
    for form in forms.filter(|form| form.is_in(head.mode)) {
        match head.read_operands(form, rest).and_then(|it| head.confirm(it, bytes)) {
            Ok((found, 0)) => return Ok(found),
            Ok((found, surplus)) if surplus < least => (best, least) = (Ok(found), surplus),
            Err(TruncatedInstruction) if best.is_err() => best = Err(TruncatedInstruction),
            _ => {}
        }
    }
    best
}

impl Head<'_> {
    /// The last EVEX byte, unless it holds APX's bits.
    fn decoration_of(&self, form: Form) -> u8 {
        if form.traits().is_apx { 0 } else { self.decoration }
    }

    /// A quick test of the bits that are the same for all operands.
    fn may_be(&self, form: Form, modrm: u8) -> bool {
        let traits = form.traits();
        let encoding = traits.plan.sized(form.encoding(), self.mode);
        let modrm_fits = match traits.plan.modrm {
            ModRm::Absent | ModRm::Register => true,
            ModRm::Digit => modrm >> 3 & 7 == encoding.digit(),
            ModRm::Fixed => modrm == encoding.opcode().to_le_bytes()[encoding.opcode_len() - 1],
        };
        let prefixes_fit = if self.space == Space::Legacy {
            let is_there = |&byte: &u8| {
                if is_repeat(byte) { self.last_repeat() == Some(byte) } else { self.has(byte) }
            };
            encoding.prefixes()[..encoding.prefix_len()].iter().all(is_there)
                && (self.has_rex2() || !encoding.is(legacy::HAS_REX2))
        } else {
            let rounds = self.decoration_of(form) & EMBEDDED != 0 && modrm >= 0xC0;
            let length_fits =
                traits.ignores_length && self.length < 3 || self.length == encoding.vector_length();
            self.pp == encoding.w_pp() & 3 && (rounds || length_fits)
        };
        let address_fits = form.address_size().is_none_or(|it| it == self.address_size());
        modrm_fits && prefixes_fit && address_fits && traits.w.is_none_or(|w| w == self.w())
    }

    fn read_operands(&self, form: Form, mut reader: Reader<'_>) -> Result<Instruction, ErrorKind> {
        let modrm = if form.traits().plan.modrm == ModRm::Absent { 0 } else { reader.byte()? };
        if !self.may_be(form, modrm) {
            return Err(InvalidInstruction);
        }
        let specs = form.operands();
        let is_memory = modrm < 0xC0 && specs.iter().any(|spec| spec.field == Field::Rm);
        let modifiers = self.modifiers(form, is_memory);
        let mut operands = [Operand::Imm(0); MAX_OPERANDS];
        // The bytes come in the order of the fields, wherever those stand among the operands.
        let memory = specs.iter().find(|spec| is_memory && spec.field == Field::Rm);
        let memory =
            memory.map(|spec| self.address(form, spec.kind, modrm, &mut reader)).transpose()?;
        let has_is4 = specs.iter().any(|spec| spec.field == Field::Is4);
        let is4 = if has_is4 || form.traits().plan.has_suffix { reader.byte()? } else { 0 };
        for is_second in [false, true] {
            let pairs = specs.iter().zip(&mut operands);
            for (spec, operand) in
                pairs.filter(|it| (it.0.field == Field::SecondImmediate) == is_second)
            {
                *operand = match memory {
                    Some(memory) if spec.field == Field::Rm => memory.into(),
                    _ => self.operand(form, spec, [modrm, is4], &mut reader)?,
                };
            }
        }
        Instruction::new(form, &operands[..specs.len()], modifiers).or(Err(InvalidInstruction))
    }

    fn modifiers(&self, form: Form, is_memory: bool) -> Modifiers {
        let decoration = self.decoration_of(form);
        let is_embedded = decoration & EMBEDDED != 0;
        let rounds = is_embedded && !is_memory && form.embedded() == Embedded::Rounding;
        let is_there = |prefix: &Prefix| match prefix.byte() {
            byte if is_repeat(byte) => self.last_repeat() == Some(byte),
            byte => self.has(byte),
        };
        let could_be_vex2 = self.space == Space::Vex && self.wrxb & 11 == 0 && self.map == 1;
        let could_be_rex = self.has_rex2() && self.upper_rxb == 0 && !form.traits().is_apx;
        Modifiers {
            mask: Some(Kreg(decoration & MASK_NUMBER)).filter(|mask| mask.0 != 0),
            zeroing: decoration & ZEROING != 0,
            broadcast: (is_embedded && is_memory).then_some(0),
            rounding: rounds.then_some(Rounding::ALL[usize::from(self.length)]),
            sae: is_embedded && !is_memory && !rounds,
            prefix: Prefix::ALL.into_iter().filter(is_there).find(|&prefix| form.allows(prefix)),
            hint: (self.escape == VEX3 && could_be_vex2)
                .then_some(Hint::Vex3)
                .or(could_be_rex.then_some(Hint::Rex2)),
            keep_flags: form.keeps_flags(),
            mode: self.mode,
        }
    }

    fn operand(
        &self,
        form: Form,
        spec: &OperandSpec,
        [modrm, is4]: [u8; 2],
        reader: &mut Reader<'_>,
    ) -> Result<Operand, ErrorKind> {
        let class = match spec.kind {
            OperandKind::Reg(class) | OperandKind::RegMem(class, _) => class,
            OperandKind::Imm(4, _) => return Ok(Operand::Imm((is4 & 15).into())),
            // A count or a set of bits is easier to read without a sign.
            OperandKind::Imm(bits @ (8 | 16), width) if bits == width => {
                return Ok(Operand::Imm(reader.signed(bits)? & ((1 << bits) - 1)));
            }
            OperandKind::Imm(bits, _) => return reader.signed(bits).map(Operand::Imm),
            OperandKind::Rel(bits) => return reader.signed(bits).map(Operand::Rel),
            OperandKind::Moffs(_) => {
                return Ok(match self.address_size() {
                    Size::Qword => Operand::Absolute(u64::from_le_bytes(reader.take()?)),
                    size => {
                        let address = Mem::absolute(reader.signed(8 * u16::from(size.bytes()))?);
                        self.with_prefixes(form, address).into()
                    }
                });
            }
            kind => return implied(kind, self.mode).ok_or(InvalidInstruction),
        };
        let number = match spec.field {
            Field::Reg => self.number(modrm >> 3, R),
            Field::Vvvv if class == RegClass::Dfv => !self.vvvv & 15,
            Field::Vvvv => self.vvvv,
            Field::Is4 => is4 >> 4,
            Field::Opcode => self.number(self.opcode, B),
            _ if class.is_vector() && self.space == Space::Evex => {
                self.number(modrm, B) & 15 | (self.wrxb & 2) << 3
            }
            _ => self.number(modrm, B),
        };
        let has_rex = self.prefixes.last().is_some_and(|&byte| is_rex(byte));
        let has_high_bytes = self.space == Space::Legacy && !has_rex && !self.has_rex2();
        let loads_cs = number & 7 == CS.number() && spec.access == Access::Write;
        let register = match class {
            RegClass::Gpr8 if has_high_bytes && matches!(number, 4..8) => {
                Some(Reg { class, code: HIGH_BYTE | number })
            }
            RegClass::Cr if matches!(number, 1 | 5..8) => None,
            RegClass::Segment if loads_cs => None,
            RegClass::St | RegClass::Mmx | RegClass::Segment => Reg::new(class, number & 7),
            _ => Reg::new(class, number),
        };
        register.map(Operand::Reg).ok_or(InvalidInstruction)
    }

    fn address(
        &self,
        form: Form,
        kind: OperandKind,
        modrm: u8,
        reader: &mut Reader<'_>,
    ) -> Result<Mem, ErrorKind> {
        let encoding = form.encoding();
        let shift = match self.space {
            Space::Evex if self.decoration_of(form) & EMBEDDED != 0 => encoding.broadcast_shift(),
            Space::Evex => encoding.disp8_shift(),
            _ => 0,
        };
        if self.address_size() == Size::Word {
            return Ok(self.with_prefixes(form, address_16(modrm, shift, reader)?));
        }
        let sib = if modrm & 7 == SIB { Some(reader.byte()?) } else { None };
        let low_base = sib.unwrap_or(modrm) & 7;
        let base = Gpr(general_code(self.number(low_base, B)));
        let mut memory = match (modrm >> 6, low_base) {
            (0, DISP32_ONLY) if sib.is_none() && self.mode == Mode::Bits64 => {
                Mem::rip(reader.signed(32)?)
            }
            (0, DISP32_ONLY) => Mem::absolute(reader.signed(32)?),
            (mode, _) => displaced(base, mode, low_base == DISP32_ONLY, shift, reader, 32)?,
        };
        if let Some(sib) = sib {
            let needs_sib = self.space != Space::Legacy && encoding.has_rule(rules::NEEDS_SIB);
            let is_absolute = memory.base == NO_BASE && self.mode == Mode::Bits64;
            memory = self.indexed(memory, kind, sib, needs_sib || is_absolute || low_base == SIB);
        }
        Ok(self.with_prefixes(form, memory))
    }

    /// Gives an address the segment and the size that the prefixes say.
    fn with_prefixes(&self, form: Form, memory: Mem) -> Mem {
        let is_segment =
            |byte: &u8| !(*byte == Prefix::Notrack.byte() && form.allows(Prefix::Notrack));
        let mut segments = self.prefixes.iter().rev().filter(|byte| is_segment(byte));
        let segment = segments.find_map(|byte| SEGMENT_PREFIXES.iter().position(|it| it == byte));
        segment
            .map_or(memory, |it| memory.segment(Segment(it as u8)))
            .with_size(self.address_size())
    }

    /// `is_due` says whether the encoder writes a SIB byte without an index by itself.
    fn indexed(&self, memory: Mem, kind: OperandKind, sib: u8, is_due: bool) -> Mem {
        let (index, scale) = (self.number(sib >> 3, X), 1 << (sib >> 6));
        let class = match kind {
            OperandKind::Vsib(RegClass::Xmm, _) => IndexClass::Xmm,
            OperandKind::Vsib(RegClass::Ymm, _) => IndexClass::Ymm,
            OperandKind::Vsib(..) => IndexClass::Zmm,
            _ if index == SIB && scale == 1 && is_due => return memory,
            _ => return memory.indexed(IndexClass::General, general_code(index), scale),
        };
        memory.indexed(class, index & 15 | self.vvvv & 16, scale)
    }

    /// Checks that `instruction` is what `bytes` say, and counts the prefixes and bits to spare.
    fn confirm(
        &self,
        mut instruction: Instruction,
        bytes: &[u8],
    ) -> Result<((Instruction, Encoded), u32), ErrorKind> {
        let traits = instruction.form.traits();
        if self.space != Space::Legacy {
            instruction.spelling.w = self.w() && traits.w.is_none();
            instruction.spelling.length = if traits.ignores_length { self.length } else { 0 };
        }
        let mut encoded = instruction.encode_shortest().or(Err(InvalidInstruction))?;
        let mut spare = 0;
        if encoded.prefixes() != self.prefixes {
            for prefix in surplus(self.prefixes, encoded.prefixes()) {
                if !self.tolerates(&instruction, &encoded, prefix) {
                    return Err(InvalidInstruction);
                }
                spare += prefix_weight(prefix);
            }
            let room = instruction.spelling.prefixes.get_mut(..self.prefixes.len());
            room.ok_or(InvalidInstruction)?.copy_from_slice(self.prefixes);
            encoded = instruction.encode().or(Err(InvalidInstruction))?;
        }
        if bytes.starts_with(encoded.bytes()) {
            Ok(((instruction, encoded), spare))
        } else {
            Err(InvalidInstruction)
        }
    }

    /// Whether the instruction is still the same one, and as long, with this needless prefix.
    fn tolerates(&self, instruction: &Instruction, needed: &Encoded, prefix: u8) -> bool {
        let form = instruction.form;
        let has =
            |wanted: fn(OperandKind) -> bool| form.operands().iter().any(|it| wanted(it.kind));
        let is_branch = has(|kind| matches!(kind, OperandKind::Rel(_)));
        let is_legacy = self.space == Space::Legacy;
        let has_own_prefix = needed.bytes()[needed.span(Part::Prefixes)].contains(&prefix);
        match prefix {
            _ if has_own_prefix || is_rex(prefix) || SEGMENT_PREFIXES.contains(&prefix) => true,
            ADDRESS_SIZE_PREFIX => true,
            OPERAND_SIZE_PREFIX if is_for_selectors(form) => true,
            OPERAND_SIZE_PREFIX if is_legacy && self.w() => is_branch || self.map == 0,
            OPERAND_SIZE_PREFIX => {
                self.map == 0
                    && matches!(form.size(), None | Some(Size::Byte))
                    && form.traits().plan.operand_size.is_none()
                    && !has(|kind| kind == OperandKind::Rel(32))
            }
            _ if is_repeat(prefix) => {
                is_legacy
                    && (self.map == 0
                        || is_branch
                        || instruction.modifiers.prefix == Some(Prefix::Lock))
            }
            _ => false,
        }
    }
}

/// `base` with the displacement that ModR/M's `mode` calls for, whose size it keeps. Some bases
/// cannot do without one.
fn displaced(
    base: Gpr,
    mode: u8,
    needs_one: bool,
    shift: u8,
    reader: &mut Reader<'_>,
    long_bits: u16,
) -> Result<Mem, ErrorKind> {
    Ok(match mode {
        0 => Mem::at(base, 0),
        1 => match reader.signed(8)? {
            0 if !needs_one => Mem::at(base, 0).disp8(),
            units => Mem::at(base, units << shift),
        },
        _ => match reader.signed(long_bits)? {
            it if i64::from((it >> shift) as i8) << shift == it => Mem::at(base, it).disp32(),
            it => Mem::at(base, it),
        },
    })
}

fn address_16(modrm: u8, shift: u8, reader: &mut Reader<'_>) -> Result<Mem, ErrorKind> {
    let (mode, rm) = (modrm >> 6, modrm & 7);
    if (mode, rm) == (0, DISP16_ONLY) {
        return reader.signed(16).map(Mem::absolute);
    }
    let (base, index) = PAIRS_16[usize::from(rm)];
    Ok(Mem { index, ..displaced(Gpr(base), mode, rm == DISP16_ONLY, shift, reader, 16)? })
}

/// Whether it works on a segment's selector, which has 16 bits whatever the operand size.
fn is_for_selectors(form: Form) -> bool {
    match form.operands() {
        [only] => form.size().is_none() && only.kind.memory_bits() == Some(16),
        [first, ..] => first.kind == OperandKind::Reg(RegClass::Segment),
        [] => false,
    }
}

/// Each needless bit of REX counts, so that `41 90` is `xchg`, not `nop`.
fn prefix_weight(prefix: u8) -> u32 {
    if is_rex(prefix) { 1 + (prefix & 15).count_ones() } else { 1 }
}

/// The prefixes in `given` beyond those in `needed`. A REX has only its needless bits left.
pub(super) fn surplus<'a>(given: &'a [u8], needed: &'a [u8]) -> impl Iterator<Item = u8> + 'a {
    let needed_rex = needed.last().copied().filter(|&byte| is_rex(byte));
    given.iter().enumerate().filter_map(move |(index, &byte)| {
        if is_rex(byte) {
            return (needed_rex != Some(byte)).then(|| byte & !(needed_rex.unwrap_or(0) & 15));
        }
        (!needed.contains(&byte) || given[index + 1..].contains(&byte)).then_some(byte)
    })
}
