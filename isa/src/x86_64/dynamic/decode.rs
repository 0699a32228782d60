//! Decodes one instruction.
//!
//! The prefixes and the opcode select a few forms. Operands are read for each, and the result is
//! encoded again and compared with the input. So every rule that the encoder checks holds for the
//! decoder too, and what decodes is certain to encode to the same bytes.

use super::encode::{Encoded, LONGEST, Part, is_legacy_prefix, is_rex};
use super::form::{Access, Embedded, Field, Form, ModRm, OperandKind, OperandSpec, Prefix, Space};
use super::instruction::{Hint, Instruction, Modifiers, implied};
use super::operand::{Operand, Reg, RegClass};
use super::{data, entry};
use crate::ErrorKind::{self, InvalidInstruction, TruncatedInstruction};
use crate::x86_64::memory::IndexClass;
use crate::x86_64::register::HIGH_BYTE;
use crate::x86_64::regs::CS;
use crate::x86_64::writer::{
    ADDRESS_SIZE_PREFIX, DISP32_ONLY, EVEX, OPERAND_SIZE_PREFIX, SEGMENT_PREFIXES, SIB, VEX2, VEX3,
};
use crate::x86_64::{Gpr, Kreg, Mem, Rounding, Segment, Size};

/// Decodes the instruction at the start of `bytes`, and gives its own bytes with it.
///
/// Redundant prefixes and other choices without effect are kept, so that
/// [`encode`](Instruction::encode) gives the same bytes again.
///
/// # Errors
///
/// [`TruncatedInstruction`] if the bytes end too soon. [`InvalidInstruction`] if the tables have
/// no such instruction, or if it sets reserved or ignored bits in a way that no assembler does.
pub fn decode(bytes: &[u8]) -> Result<(Instruction, Encoded), ErrorKind> {
    let mut reader = Reader(&bytes[..bytes.len().min(LONGEST)]);
    let outcome = Head::read(&mut reader).and_then(|head| best_match(&head, reader, bytes));
    outcome.map_err(|cause| if bytes.len() < LONGEST { cause } else { InvalidInstruction })
}

/// The form that leaves the fewest prefixes unexplained: `F3 90` is `pause`, not `rep nop`.
fn best_match(
    head: &Head<'_>,
    rest: Reader<'_>,
    bytes: &[u8],
) -> Result<(Instruction, Encoded), ErrorKind> {
    let key = (head.space as usize * 4 + usize::from(head.map)) * 256 + usize::from(head.opcode);
    let indices = entry(&data::OPCODE_STARTS, key)..entry(&data::OPCODE_STARTS, key + 1);
    let (mut best, mut least) = (Err(InvalidInstruction), u32::MAX);
    for form in indices.map(|index| Form(entry(&data::BY_OPCODE, index) as u16)) {
        match head.read_operands(form, rest).and_then(|it| head.confirm(it, bytes)) {
            Ok((found, 0)) => return Ok(found),
            Ok((found, surplus)) if surplus < least => (best, least) = (Ok(found), surplus),
            Err(TruncatedInstruction) if best.is_err() => best = Err(TruncatedInstruction),
            _ => {}
        }
    }
    best
}

#[derive(Clone, Copy)]
struct Reader<'a>(&'a [u8]);

impl Reader<'_> {
    fn take<const N: usize>(&mut self) -> Result<[u8; N], ErrorKind> {
        let (taken, rest) = self.0.split_first_chunk().ok_or(TruncatedInstruction)?;
        self.0 = rest;
        Ok(*taken)
    }

    fn byte(&mut self) -> Result<u8, ErrorKind> {
        self.take().map(|[byte]| byte)
    }

    fn signed(&mut self, bits: u16) -> Result<i64, ErrorKind> {
        match bits {
            8 => self.take().map(|it| i8::from_le_bytes(it).into()),
            16 => self.take().map(|it| i16::from_le_bytes(it).into()),
            32 => self.take().map(|it| i32::from_le_bytes(it).into()),
            _ => self.take().map(i64::from_le_bytes),
        }
    }
}

/// All that comes up to the end of the opcode, with inverted bits set right.
struct Head<'a> {
    /// The legacy prefixes and REX.
    prefixes: &'a [u8],
    space: Space,
    is_vex3: bool,
    map: u8,
    opcode: u8,
    /// The W, R, X and B bits, as REX holds them.
    wrxb: u8,
    /// EVEX's R', in its place in a register's number.
    upper_reg: u8,
    vvvv: u8,
    pp: u8,
    length: u8,
    /// The last byte of the EVEX prefix.
    decoration: u8,
}

impl<'a> Head<'a> {
    fn read(reader: &mut Reader<'a>) -> Result<Self, ErrorKind> {
        let legacy = reader.0.iter().take_while(|&&byte| is_legacy_prefix(byte)).count();
        let rex = reader.0.get(legacy).copied().filter(|&byte| is_rex(byte));
        let prefixes;
        (prefixes, reader.0) = reader.0.split_at(legacy + usize::from(rex.is_some()));
        let (space, wrxb, opcode) = (Space::Legacy, rex.unwrap_or(0) & 15, reader.byte()?);
        let mut head = Self {
            prefixes,
            space,
            is_vex3: opcode == VEX3,
            map: 0,
            opcode,
            wrxb,
            upper_reg: 0,
            vvvv: 0,
            pp: 0,
            length: 0,
            decoration: 0,
        };
        match opcode {
            VEX2 | VEX3 | EVEX if rex.is_some() => return Err(InvalidInstruction),
            VEX2 => {
                let last = reader.byte()?;
                head.read_vex([last & 0x80 | 0x61, last & 0x7F]);
            }
            VEX3 => head.read_vex(reader.take()?),
            EVEX => head.read_evex(reader.take()?),
            0x0F => {
                head.map = match reader.0.first() {
                    Some(0x38) => 2,
                    Some(0x3A) => 3,
                    _ => 1,
                };
                reader.0 = &reader.0[usize::from(head.map > 1)..];
            }
            _ => return Ok(head),
        }
        head.opcode = reader.byte()?;
        Ok(head)
    }

    fn read_vex(&mut self, [first, last]: [u8; 2]) {
        self.space = Space::Vex;
        self.map = first & 3;
        self.wrxb = last >> 4 & 8 | !first >> 5;
        (self.vvvv, self.length, self.pp) = (!last >> 3 & 15, last >> 2 & 1, last & 3);
    }

    fn read_evex(&mut self, [first, second, last]: [u8; 3]) {
        self.read_vex([first, second]);
        self.space = Space::Evex;
        self.upper_reg = !first & 16;
        self.vvvv |= (!last & 8) << 1;
        (self.length, self.decoration) = (last >> 5 & 3, last);
    }

    fn has(&self, prefix: u8) -> bool {
        self.prefixes.contains(&prefix)
    }

    fn w(&self) -> bool {
        self.wrxb & 8 != 0
    }

    fn is_embedded(&self) -> bool {
        self.decoration & 0x10 != 0
    }

    /// Of `F2` and `F3`, the one that counts.
    fn last_repeat(&self) -> Option<u8> {
        self.prefixes.iter().copied().rfind(|&byte| is_repeat(byte))
    }

    /// A quick test of the bits that are the same for all operands.
    fn may_be(&self, form: Form, modrm: u8) -> bool {
        let (traits, encoding) = (form.traits(), form.encoding());
        let modrm_fits = match traits.modrm {
            ModRm::Absent | ModRm::Register => true,
            ModRm::Digit => modrm >> 3 & 7 == encoding.digit(),
            ModRm::Fixed => modrm == encoding.opcode().to_le_bytes()[encoding.opcode_len() - 1],
        };
        let prefixes_fit = if self.space == Space::Legacy {
            let is_there = |&byte: &u8| {
                if is_repeat(byte) { self.last_repeat() == Some(byte) } else { self.has(byte) }
            };
            encoding.prefixes()[..encoding.prefix_len()].iter().all(is_there)
        } else {
            let rounds = self.is_embedded() && modrm >= 0xC0;
            let length_fits =
                traits.ignores_length && self.length < 3 || self.length == encoding.vector_length();
            self.pp == encoding.w_pp() & 3 && (rounds || length_fits)
        };
        modrm_fits && prefixes_fit && traits.w.is_none_or(|w| w == self.w())
    }

    fn read_operands(&self, form: Form, mut reader: Reader<'_>) -> Result<Instruction, ErrorKind> {
        let modrm = if form.traits().modrm == ModRm::Absent { 0 } else { reader.byte()? };
        if !self.may_be(form, modrm) {
            return Err(InvalidInstruction);
        }
        let specs = form.operands();
        let is_memory = modrm < 0xC0 && specs.iter().any(|spec| spec.field == Field::Rm);
        let modifiers = self.modifiers(form, is_memory.then_some(modrm));
        let mut operands = [Operand::Imm(0); 4];
        // An address's bytes come first, wherever it stands among the operands.
        let memory = specs.iter().find(|spec| is_memory && spec.field == Field::Rm);
        let memory =
            memory.map(|spec| self.address(form, spec.kind, modrm, &mut reader)).transpose()?;
        for (spec, operand) in specs.iter().zip(&mut operands) {
            *operand = match memory {
                Some(memory) if spec.field == Field::Rm => memory.into(),
                _ => self.operand(spec, modrm, &mut reader)?,
            };
        }
        Instruction::new(form, &operands[..specs.len()], modifiers).or(Err(InvalidInstruction))
    }

    fn modifiers(&self, form: Form, memory_modrm: Option<u8>) -> Modifiers {
        let overrides = self.is_embedded() && memory_modrm.is_none();
        let rounds = overrides && form.embedded() == Embedded::Rounding;
        let is_there = |prefix: &Prefix| match prefix.byte() {
            byte if is_repeat(byte) => self.last_repeat() == Some(byte),
            byte => self.has(byte),
        };
        let could_be_vex2 = self.wrxb & 11 == 0 && self.map == 1;
        Modifiers {
            mask: Some(Kreg(self.decoration & 7)).filter(|mask| mask.0 != 0),
            zeroing: self.decoration & 0x80 != 0,
            broadcast: (self.is_embedded() && !overrides).then_some(0),
            rounding: rounds.then_some(Rounding::ALL[usize::from(self.length)]),
            sae: overrides && !rounds,
            prefix: Prefix::ALL.into_iter().filter(is_there).find(|&prefix| form.allows(prefix)),
            hint: (self.is_vex3 && could_be_vex2).then_some(Hint::Vex3),
        }
    }

    fn operand(
        &self,
        spec: &OperandSpec,
        modrm: u8,
        reader: &mut Reader<'_>,
    ) -> Result<Operand, ErrorKind> {
        let class = match spec.kind {
            OperandKind::Reg(class) | OperandKind::RegMem(class, _) => class,
            // A count or a set of bits is easier to read without a sign.
            OperandKind::Imm(bits @ (8 | 16), width) if bits == width => {
                return Ok(Operand::Imm(reader.signed(bits)? & ((1 << bits) - 1)));
            }
            OperandKind::Imm(bits, _) => return reader.signed(bits).map(Operand::Imm),
            OperandKind::Rel(bits) => return reader.signed(bits).map(Operand::Rel),
            OperandKind::Moffs(_) => {
                return reader.take().map(u64::from_le_bytes).map(Operand::Absolute);
            }
            kind => return implied(kind).ok_or(InvalidInstruction),
        };
        let upper_rm = if self.space == Space::Evex { (self.wrxb & 2) << 3 } else { 0 };
        let number = match spec.field {
            Field::Reg => modrm >> 3 & 7 | (self.wrxb & 4) << 1 | self.upper_reg,
            Field::Vvvv => self.vvvv,
            Field::Is4 => reader.byte()? >> 4,
            Field::Opcode => self.opcode & 7 | (self.wrxb & 1) << 3,
            _ => modrm & 7 | (self.wrxb & 1) << 3 | upper_rm,
        };
        let has_rex = self.prefixes.last().is_some_and(|&byte| is_rex(byte));
        let register = match class {
            RegClass::Gpr8 if !has_rex && matches!(number, 4..8) => {
                Some(Reg { class, code: HIGH_BYTE | number })
            }
            RegClass::Cr if matches!(number, 1 | 5..8) => None,
            RegClass::Segment if number & 7 == CS.number() && spec.access == Access::Write => None,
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
        let sib = if modrm & 7 == SIB { Some(reader.byte()?) } else { None };
        let low_base = sib.unwrap_or(modrm) & 7;
        let base = Gpr(low_base | (self.wrxb & 1) << 3);
        let encoding = form.encoding();
        let shift = match self.space {
            Space::Evex if self.is_embedded() => encoding.broadcast_shift(),
            Space::Evex => encoding.disp8_shift(),
            _ => 0,
        };
        let mut memory = match (modrm >> 6, low_base) {
            (0, DISP32_ONLY) if sib.is_none() => Mem::rip(reader.signed(32)?),
            (0, DISP32_ONLY) => Mem::absolute(reader.signed(32)?),
            (0, _) => Mem::at(base, 0),
            (1, _) => match reader.signed(8)? {
                0 if low_base != DISP32_ONLY => Mem::at(base, 0).disp8(),
                units => Mem::at(base, units << shift),
            },
            _ => match reader.signed(32)? {
                it if i64::from((it >> shift) as i8) << shift == it => Mem::at(base, it).disp32(),
                it => Mem::at(base, it),
            },
        };
        if let Some(sib) = sib {
            memory = self.indexed(memory, kind, sib);
        }
        let is_segment =
            |byte: &u8| !(*byte == Prefix::Notrack.byte() && form.allows(Prefix::Notrack));
        let mut segments = self.prefixes.iter().rev().filter(|byte| is_segment(byte));
        if let Some(segment) =
            segments.find_map(|byte| SEGMENT_PREFIXES.iter().position(|it| it == byte))
        {
            memory = memory.segment(Segment(segment as u8));
        }
        Ok(if self.has(ADDRESS_SIZE_PREFIX) { memory.address32() } else { memory })
    }

    fn indexed(&self, memory: Mem, kind: OperandKind, sib: u8) -> Mem {
        let (index, scale) = (sib >> 3 & 7 | (self.wrxb & 2) << 2, 1 << (sib >> 6));
        let class = match kind {
            OperandKind::Vsib(RegClass::Xmm, _) => IndexClass::Xmm,
            OperandKind::Vsib(RegClass::Ymm, _) => IndexClass::Ymm,
            OperandKind::Vsib(..) => IndexClass::Zmm,
            // The encoder writes this SIB byte by itself where the base calls for one.
            _ if index == SIB && scale == 1 && (memory.base & 7 == SIB || memory.base > 15) => {
                return memory;
            }
            _ => return memory.indexed(IndexClass::General, index, scale),
        };
        memory.indexed(class, index | self.vvvv & 16, scale)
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
            encoded = instruction.encode()?;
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
            ADDRESS_SIZE_PREFIX => !has(|kind| matches!(kind, OperandKind::Moffs(_))),
            OPERAND_SIZE_PREFIX if is_for_selectors(form) => true,
            OPERAND_SIZE_PREFIX if is_legacy && self.w() => is_branch || self.map == 0,
            OPERAND_SIZE_PREFIX => {
                self.map == 0
                    && matches!(form.size(), None | Some(Size::Byte))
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

fn is_repeat(byte: u8) -> bool {
    byte == Prefix::Rep.byte() || byte == Prefix::Repne.byte()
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
