//! A form: one mnemonic with one list of operands and one encoding, with nothing left folded.

use std::collections::HashMap;
use std::fmt;

use super::effects::{Flags, Implicit};
use super::encoding::{Embedded, Encoding, Masking, ModRm, Space};
use super::operand::{Class, Field, Kind, Operand};
use crate::source::Location;

/// A prefix that changes what an instruction does, and that only some instructions allow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Prefix {
    Lock,
    Rep,
    Repe,
    Repne,
    Notrack,
}

impl Prefix {
    const ALL: [(Self, &str, u8); 5] = [
        (Self::Lock, "lock", 0xF0),
        (Self::Rep, "rep", 0xF3),
        (Self::Repe, "repe", 0xF3),
        (Self::Repne, "repne", 0xF2),
        (Self::Notrack, "notrack", 0x3E),
    ];

    pub(super) fn parse(name: &str) -> Result<Self, String> {
        let found = Self::ALL.iter().find(|entry| entry.1 == name).map(|entry| entry.0);
        found.ok_or(format!("`{name}` is not `lock`, `rep`, `repe`, `repne` or `notrack`"))
    }

    pub fn name(self) -> &'static str {
        Self::ALL[self as usize].1
    }

    pub fn byte(self) -> u8 {
        Self::ALL[self as usize].2
    }
}

/// Which Cargo feature of `rcc-isa` gives a form its typed method.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tier {
    Base,
    Avx,
    Avx512,
}

#[derive(Clone, Debug)]
pub struct Form {
    /// The mnemonic in Intel's syntax.
    pub name: String,
    /// The mnemonic in AT&T's syntax, with its suffix.
    pub att: String,
    /// Other mnemonics for it.
    pub also: Vec<String>,
    /// Mnemonics that include the value of the last operand, such as `cmpltps`.
    pub shorthands: Vec<(String, u8)>,
    pub intrinsics: Vec<super::Intrinsic>,
    /// Empty if the form is only for assembly text.
    pub method: String,
    /// The method that takes the operand size at run time.
    pub sized_method: String,
    /// The method that takes `members` at run time.
    pub family: Option<String>,
    /// Indices of each fold that the row mentions, and of this form's member of it.
    pub members: Vec<(usize, usize)>,
    pub size: Option<u16>,
    pub operands: Vec<Operand>,
    pub encoding: Encoding,
    /// Indices into the table's features.
    pub needs: Vec<usize>,
    pub flags: Flags,
    pub implicit: Implicit,
    pub prefixes: Vec<Prefix>,
    /// Whether these bytes belong to another form, which is what they decode to.
    pub is_alias: bool,
    /// Whether a later form with `reg` and `r/m` exchanged can have a shorter VEX prefix.
    pub is_reversible: bool,
    /// The index of its row, and of its line among the row's `forms`.
    pub line: (usize, usize),
    pub at: Location,
}

impl Form {
    /// Orders forms by preference: by the length of their prefix, then as they are written.
    pub fn rank(&self) -> (bool, Space, (usize, usize)) {
        (self.encoding.is_late, self.encoding.space, self.line)
    }

    pub fn kinds(&self) -> Vec<Kind> {
        self.operands.iter().map(|operand| operand.kind).collect()
    }

    pub fn operand_in(&self, field: Field) -> Option<&Operand> {
        self.operands.iter().find(|operand| operand.field == field)
    }

    /// The width of the memory operand, if there can be one.
    pub fn memory(&self) -> Option<u16> {
        self.operands.iter().find_map(|operand| operand.kind.memory())
    }

    pub fn has_vsib(&self) -> bool {
        self.operands.iter().any(|operand| matches!(operand.kind, Kind::Vsib(..)))
    }

    pub fn is_gather(&self) -> bool {
        self.has_vsib() && !matches!(self.operands[0].kind, Kind::Vsib(..))
    }

    /// Whether assemblers mean this form when the width of memory is left open: the 64 bits of
    /// `push`, and the 32 of a conversion from an integer.
    pub fn is_default(&self) -> bool {
        let has_vector =
            self.operands.iter().any(|it| it.kind.class().is_some_and(Class::is_vector));
        match self.size {
            Some(64) => self.encoding.defaults_to_64,
            size => size == Some(32) && has_vector,
        }
    }

    pub fn tier(&self) -> Tier {
        let mut classes = self.operands.iter().filter_map(|operand| operand.kind.class());
        if self.encoding.space == Space::Evex || classes.clone().any(|class| class == Class::Kreg) {
            Tier::Avx512
        } else if self.encoding.space == Space::Vex
            && (self.size.is_none() || classes.any(Class::is_vector))
        {
            Tier::Avx
        } else {
            Tier::Base
        }
    }

    /// The widths of the trailing field and of the value that it is extended to.
    pub fn immediate(&self) -> Option<(u16, u16)> {
        self.operands.iter().find_map(|operand| match (operand.field, operand.kind) {
            (Field::Is4, _) => Some((8, 8)),
            (Field::Immediate, Kind::Imm(bits, width)) => Some((bits, width)),
            (Field::Immediate, Kind::Rel(bits)) => Some((bits, 64)),
            (Field::Immediate, _) => Some((64, 64)),
            _ => None,
        })
    }

    /// The bytes that one unit of a one-byte displacement stands for, without broadcast.
    pub fn disp8_unit(&self) -> u16 {
        match self.encoding.space {
            Space::Evex => self.encoding.disp8_element.or(self.memory()).unwrap_or(8).max(8) / 8,
            _ => 1,
        }
    }

    /// The legacy prefixes, in the order in which assemblers write them.
    pub fn prefix_bytes(&self, prefix: Option<Prefix>) -> Vec<u8> {
        let encoding = &self.encoding;
        let is_early = matches!(prefix, Some(Prefix::Rep | Prefix::Repe | Prefix::Repne));
        let prefix = prefix.map(Prefix::byte);
        let bytes = [
            prefix.filter(|_| is_early),
            encoding.address32.then_some(0x67),
            encoding.operand16.then_some(0x66),
            prefix.filter(|_| !is_early),
            encoding.mandatory,
        ];
        bytes.into_iter().flatten().collect()
    }

    /// The word that `rcc_isa::x86_64::raw::Encoding` reads, where its layout is described.
    pub fn word(&self, prefix: Option<Prefix>) -> u64 {
        let encoding = &self.encoding;
        let mut bytes = [0; 8];
        if encoding.space == Space::Legacy {
            let (opcode, prefixes) = (encoding.opcode_bytes(), self.prefix_bytes(prefix));
            bytes[..opcode.len()].copy_from_slice(&opcode);
            bytes[3] = opcode.len() as u8 | (prefixes.len() as u8) << 2;
            bytes[4..][..prefixes.len()].copy_from_slice(&prefixes);
            let is_byte = |field| {
                let class = self.operand_in(field).and_then(|operand| operand.kind.class());
                u8::from(class == Some(Class::Gpr8))
            };
            let rm = is_byte(Field::Rm) | is_byte(Field::Opcode);
            bytes[6] = is_byte(Field::Reg) | rm << 1 | u8::from(encoding.w == Some(true)) << 3;
        } else {
            bytes[0] = encoding.opcode;
            bytes[1] = encoding.map | ((encoding.length / 256) as u8) << 2;
            bytes[2] = encoding.pp() | u8::from(encoding.w == Some(true)) << 7;
            bytes[3] = 1;
            bytes[4] = self.disp8_unit().ilog2() as u8;
            bytes[5] = u8::from(self.is_gather())
                | u8::from(encoding.masking == Masking::Required) << 1
                | u8::from(encoding.masking == Masking::MergeOrZero) << 2;
        }
        if let ModRm::Digit(digit) = encoding.modrm {
            bytes[3] |= digit << 4;
        }
        if let Some((bits, width)) = self.immediate() {
            bytes[7] = (bits / 8) as u8 | ((width / 8) as u8) << 4;
        }
        u64::from_le_bytes(bytes)
    }
}

/// The mnemonic and operands, in the notation of the processor manuals.
impl fmt::Display for Form {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)?;
        let encoding = &self.encoding;
        for (index, operand) in self.operands.iter().enumerate() {
            write!(f, "{}{}", if index == 0 { " " } else { ", " }, operand.kind)?;
            match encoding.masking {
                Masking::Merge | Masking::Required if index == 0 => f.write_str("{k}")?,
                Masking::MergeOrZero if index == 0 => f.write_str("{k}{z}")?,
                _ => {}
            }
            if operand.field == Field::Rm {
                if encoding.broadcasts {
                    write!(f, "/m{}bcst", encoding.element_bits())?;
                }
                f.write_str(match encoding.embedded {
                    Embedded::None => "",
                    Embedded::Rounding => "{er}",
                    Embedded::Sae => "{sae}",
                })?;
            }
        }
        Ok(())
    }
}

/// Finds the moves that exist in both directions within reach of the two-byte VEX prefix.
pub(super) fn mark_reversible(forms: &mut [Form]) {
    let mut first_seen = HashMap::new();
    for index in 0..forms.len() {
        let Form { name, operands, encoding, .. } = &forms[index];
        let classes: Option<Vec<_>> = operands.iter().map(|it| it.kind.class()).collect();
        let is_short = encoding.space == Space::Vex && encoding.map == 1;
        if let Some(classes) = classes.filter(|_| is_short && encoding.w != Some(true)) {
            let first = *first_seen.entry((name.clone(), classes)).or_insert(index);
            forms[first].is_reversible |= first != index;
        }
    }
}
