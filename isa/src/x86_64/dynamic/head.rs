//! Reads an instruction up to the end of its opcode.

use super::encode::{is_legacy_prefix, is_rex};
use super::form::{Prefix, Space};
use crate::ErrorKind::{self, InvalidInstruction, TruncatedInstruction};
use crate::x86_64::writer::{ADDRESS_SIZE_PREFIX, ESCAPE, EVEX, REX2, VEX2, VEX3, XOP};
use crate::x86_64::{Mode, Size};

#[derive(Clone, Copy)]
pub(super) struct Reader<'a>(pub &'a [u8]);

impl Reader<'_> {
    pub fn take<const N: usize>(&mut self) -> Result<[u8; N], ErrorKind> {
        let (taken, rest) = self.0.split_first_chunk().ok_or(TruncatedInstruction)?;
        self.0 = rest;
        Ok(*taken)
    }

    pub fn byte(&mut self) -> Result<u8, ErrorKind> {
        self.take().map(|[byte]| byte)
    }

    pub fn signed(&mut self, bits: u16) -> Result<i64, ErrorKind> {
        match bits {
            8 => self.take().map(|it| i8::from_le_bytes(it).into()),
            16 => self.take().map(|it| i16::from_le_bytes(it).into()),
            32 => self.take().map(|it| i32::from_le_bytes(it).into()),
            _ => self.take().map(i64::from_le_bytes),
        }
    }
}

/// All that comes up to the end of the opcode, with inverted bits set right.
pub(super) struct Head<'a> {
    pub mode: Mode,
    /// The legacy prefixes and REX.
    pub prefixes: &'a [u8],
    pub space: Space,
    /// The first byte after the prefixes.
    pub escape: u8,
    pub map: u8,
    pub opcode: u8,
    /// The W, R, X and B bits, as REX holds them.
    pub wrxb: u8,
    /// The fifth bits of registers' numbers, in the places of R, X and B.
    pub upper_rxb: u8,
    pub vvvv: u8,
    pub pp: u8,
    pub length: u8,
    /// The last byte of the EVEX prefix.
    pub decoration: u8,
}

impl<'a> Head<'a> {
    pub fn read(reader: &mut Reader<'a>, mode: Mode) -> Result<Self, ErrorKind> {
        let is_64 = mode == Mode::Bits64;
        let legacy = reader.0.iter().take_while(|&&byte| is_legacy_prefix(byte)).count();
        let rex = reader.0.get(legacy).copied().filter(|&byte| is_64 && is_rex(byte));
        let prefixes;
        (prefixes, reader.0) = reader.0.split_at(legacy + usize::from(rex.is_some()));
        let (space, wrxb, opcode) = (Space::Legacy, rex.unwrap_or(0) & 15, reader.byte()?);
        let mut head = Self {
            mode,
            prefixes,
            space,
            escape: opcode,
            map: 0,
            opcode,
            wrxb,
            upper_rxb: 0,
            vvvv: 0,
            pp: 0,
            length: 0,
            decoration: 0,
        };
        // The newer prefixes are older instructions with a ModR/M byte that those cannot have.
        let next = reader.0.first().copied().unwrap_or(0);
        let is_extension = match opcode {
            VEX2 | VEX3 | EVEX => is_64 || next >= 0xC0,
            XOP => next & 0x38 != 0,
            REX2 => is_64,
            _ => false,
        };
        match opcode {
            ESCAPE => head.read_escape(reader),
            _ if !is_extension => return Ok(head),
            _ if rex.is_some() => return Err(InvalidInstruction),
            VEX2 => {
                let last = reader.byte()?;
                head.read_vex([last & 0x80 | 0x61, last & 0x7F]);
            }
            EVEX => head.read_evex(reader.take()?),
            REX2 => {
                let bits = reader.byte()?;
                (head.map, head.upper_rxb, head.wrxb) = (bits >> 7, bits >> 4 & 7, bits & 15);
            }
            _ => head.read_vex(reader.take()?),
        }
        head.opcode = reader.byte()?;
        Ok(head)
    }

    fn read_escape(&mut self, reader: &mut Reader<'_>) {
        self.map = match reader.0.first() {
            Some(0x38) => 2,
            Some(0x3A) => 3,
            _ => 1,
        };
        reader.0 = &reader.0[usize::from(self.map > 1)..];
    }

    fn read_vex(&mut self, [first, last]: [u8; 2]) {
        self.space = Space::Vex;
        self.map = first & 31;
        self.wrxb = last >> 4 & 8 | !first >> 5;
        (self.vvvv, self.length, self.pp) = (!last >> 3 & 15, last >> 2 & 1, last & 3);
    }

    fn read_evex(&mut self, [first, second, last]: [u8; 3]) {
        self.read_vex([first, second]);
        (self.space, self.map) = (Space::Evex, first & 7);
        self.upper_rxb = (!first & 16) >> 2 | (!second & 4) >> 1 | (first & 8) >> 3;
        self.vvvv |= (!last & 8) << 1;
        (self.length, self.decoration) = (last >> 5 & 3, last);
    }

    /// The number of a register whose low three bits are `low`, and whose others are at `place`
    /// among R, X and B.
    pub fn number(&self, low: u8, place: u8) -> u8 {
        low & 7 | (self.wrxb >> place & 1) << 3 | (self.upper_rxb >> place & 1) << 4
    }

    pub fn has(&self, prefix: u8) -> bool {
        self.prefixes.contains(&prefix)
    }

    pub fn has_rex2(&self) -> bool {
        self.escape == REX2 && self.mode == Mode::Bits64
    }

    pub fn w(&self) -> bool {
        self.wrxb & 8 != 0
    }

    pub fn address_size(&self) -> Size {
        match self.has(ADDRESS_SIZE_PREFIX) {
            true => self.mode.other_address_size(),
            false => self.mode.address_size(),
        }
    }

    /// Of `F2` and `F3`, the one that counts.
    pub fn last_repeat(&self) -> Option<u8> {
        self.prefixes.iter().copied().rfind(|&byte| is_repeat(byte))
    }
}

pub(super) fn is_repeat(byte: u8) -> bool {
    byte == Prefix::Rep.byte() || byte == Prefix::Repne.byte()
}
