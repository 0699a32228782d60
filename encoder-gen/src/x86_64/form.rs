//! A form: one mnemonic with one list of operands and one encoding, with nothing left folded.

use std::collections::{HashMap, HashSet};
use std::fmt;

use serde_derive::Deserialize;

use super::effects::{Flags, Implicit};
use super::encoding::{Embedded, Encoding, Masking, Space};
use super::mode::{Mode, Modes};
use super::operand::{Class, Field, Kind, Operand};
use crate::source::Location;

/// A prefix that changes what an instruction does, and that only some instructions allow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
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

/// A set of the Cargo features of `rcc-isa` that give forms their typed methods.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tier(u8);

impl Tier {
    pub const BASE: Self = Self(0);
    pub const AVX: Self = Self(1);
    pub const AVX512: Self = Self::AVX.with(Self(2));
    pub const APX: Self = Self(4);
    pub const ALL: Self = Self::AVX512.with(Self::APX);

    pub const fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn includes(self, other: Self) -> bool {
        self.with(other) == self
    }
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
    pub modes: Modes,
    pub flags: Flags,
    /// Whether it is the variant that `{nf}` asks for.
    pub keeps_flags: bool,
    pub implicit: Implicit,
    pub prefixes: Vec<Prefix>,
    /// Whether these bytes belong to another form, which is what they decode to.
    pub is_alias: bool,
    /// Whether a later form with `reg` and `r/m` exchanged can have a shorter VEX prefix.
    pub is_reversible: bool,
    /// Whether its method and its bytes are in 32-bit mode those of another form, as with `ret`.
    pub has_twin_in_32: bool,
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

    /// Whether its general registers and addresses can be `r16` to `r31`.
    pub fn reaches_extended(&self) -> bool {
        self.encoding.space == Space::Evex || self.encoding.takes_rex2()
    }

    /// Whether AT&T's syntax has its operands in Intel's order, as it does two immediates.
    pub fn keeps_order(&self) -> bool {
        let kinds = self.kinds();
        self.encoding.keeps_order || matches!(kinds[..], [Kind::Imm(..), Kind::Imm(..)])
    }

    /// Whether it needs the prefix `66` for its operand size.
    pub fn has_size_prefix(&self, mode: Mode) -> bool {
        let other = if mode == Mode::Bits16 { 32 } else { 16 };
        self.encoding.space == Space::Legacy && self.encoding.operand_size == Some(other)
    }

    /// For a listing: the modes, unless they are all or follow from a 64-bit operand.
    pub(super) fn modes_remark(&self) -> String {
        if self.modes == Modes::of(&[], &self.encoding, &self.operands)
            && self.modes.has(Mode::Bits64)
        {
            return String::new();
        }
        let bits: Vec<_> = self.modes.iter().map(|mode| mode.bits().to_string()).collect();
        format!(" (in mode {})", bits.join(" and "))
    }

    /// Whether assemblers mean this form when the width of memory is left open: the mode's own for
    /// `push`, and the 32 bits of a conversion from an integer.
    pub fn is_default(&self) -> bool {
        let has_vector =
            self.operands.iter().any(|it| it.kind.class().is_some_and(Class::is_vector));
        self.encoding.is_native || self.size == Some(32) && has_vector
    }

    pub fn tier(&self) -> Tier {
        let mut classes = self.operands.iter().filter_map(|operand| operand.kind.class());
        if self.encoding.is_apx {
            Tier::APX
        } else if self.encoding.space == Space::Evex
            || classes.clone().any(|class| class == Class::Kreg)
        {
            Tier::AVX512
        } else if self.encoding.space == Space::Vex
            && (self.size.is_none() || classes.any(Class::is_vector))
        {
            Tier::AVX
        } else {
            Tier::BASE
        }
    }

    /// The widths of the trailing field and of the value that it is extended to.
    pub fn immediate(&self) -> Option<(u16, u16)> {
        let suffix = self.encoding.suffix.map(|_| (8, 8));
        suffix.or_else(|| {
            self.operands.iter().find_map(|operand| match (operand.field, operand.kind) {
                (Field::Is4, _) => Some((8, 8)),
                (Field::Immediate, Kind::Imm(bits, width)) => Some((bits, width)),
                (Field::Immediate, Kind::Rel(bits)) => Some((bits, 64)),
                (Field::Immediate, _) => Some((64, 64)),
                _ => None,
            })
        })
    }

    /// The bytes that one unit of a one-byte displacement stands for, without broadcast.
    pub fn disp8_unit(&self) -> u16 {
        match self.encoding.space {
            Space::Evex if !self.encoding.is_apx => {
                self.encoding.disp8_element.or(self.memory()).unwrap_or(8).max(8) / 8
            }
            _ => 1,
        }
    }

    /// The legacy prefixes in 64-bit mode, in the order in which assemblers write them.
    pub fn prefix_bytes(&self, prefix: Option<Prefix>) -> Vec<u8> {
        let encoding = &self.encoding;
        let is_early = matches!(prefix, Some(Prefix::Rep | Prefix::Repe | Prefix::Repne));
        let prefix = prefix.map(Prefix::byte);
        let bytes = [
            prefix.filter(|_| is_early),
            (encoding.address_size == Some(32)).then_some(0x67),
            self.has_size_prefix(Mode::Bits64).then_some(0x66),
            prefix.filter(|_| !is_early),
            encoding.mandatory,
        ];
        bytes.into_iter().flatten().collect()
    }
}

/// The mnemonic and operands, in the notation of the processor manuals.
impl fmt::Display for Form {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", if self.keeps_flags { "{nf} " } else { "" }, self.name)?;
        let encoding = &self.encoding;
        for (index, operand) in self.operands.iter().enumerate() {
            write!(f, "{}{}", if index == 0 { " " } else { ", " }, operand.kind)?;
            if operand.group > 1 {
                write!(f, "+{}", operand.group - 1)?;
            }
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

/// Finds the forms that take the size of the stack, whichever mode they are run in.
pub(super) fn mark_twins_in_32(forms: &mut [Form]) {
    let key = |form: &Form| {
        let Encoding { map, opcode, modrm, .. } = form.encoding;
        let bits = form.immediate().map(|(bits, _)| bits);
        let has_fixed_width = form.operands.iter().any(|it| it.kind.memory() > Some(0))
            || form.operands.iter().any(|it| it.kind.class().is_some_and(Class::is_general));
        let is_plain = form.prefix_bytes(None).is_empty() && form.encoding.w != Some(true);
        let is_candidate =
            form.encoding.space == Space::Legacy && form.encoding.address_size.is_none();
        (is_candidate && !has_fixed_width && is_plain)
            .then(|| (form.method.clone(), map, opcode, modrm, bits))
    };
    let narrow =
        forms.iter().filter(|it| it.modes.has(Mode::Bits32) && !it.modes.has(Mode::Bits64));
    let twins: HashSet<_> = narrow.filter_map(key).collect();
    for form in forms.iter_mut().filter(|form| !form.modes.has(Mode::Bits32)) {
        form.has_twin_in_32 = key(form).is_some_and(|key| twins.contains(&key));
    }
}
