//! The kinds of operands.

use super::names::NameSet;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Operand {
    pub name: String,
    pub kind: Kind,
    /// Whether a relocation can fill it in.
    pub is_open: bool,
    /// Its code in a form that leaves it out.
    pub default: i64,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// One of the table's `name_sets`.
    Names(usize),
    Number {
        min: i32,
        max: i32,
        shift: u8,
    },
    Multiple {
        min: i32,
        max: i32,
        factor: u8,
    },
    /// One of these numbers, or of the floats with these bits.
    Among {
        values: Vec<i64>,
        is_float: bool,
    },
    Relative {
        bits: u8,
        shift: u8,
    },
    Bitmask {
        bits: u8,
        is_inverted: bool,
    },
    BroadBitmask {
        bits: u8,
    },
    Halfword {
        bits: u8,
        shift: u8,
        is_inverted: bool,
    },
    RunOfOnes,
    Float,
    ByteMask,
}

impl Kind {
    pub(super) fn read(text: &str, name_sets: &[NameSet]) -> Option<Self> {
        if let Some(set) = name_sets.iter().position(|set| set.kind == text) {
            return Some(Self::Names(set));
        }
        if text.contains('|') {
            let is_float = text.contains('.');
            let value = |text: &str| match is_float {
                true => text.parse().ok().map(|float: f64| float.to_bits() as i64),
                false => text.parse().ok(),
            };
            let values = text.split('|').map(value).collect::<Option<_>>()?;
            return Some(Self::Among { values, is_float });
        }
        let Some((text, factor)) = text.split_once('*') else { return Self::numeric(text) };
        let Self::Number { min, max, shift: 0 } = Self::numeric(text)? else { return None };
        Some(Self::Multiple { min, max, factor: factor.parse().ok().filter(|&it| it > 0)? })
    }

    fn numeric(text: &str) -> Option<Self> {
        let (text, shift) = match text.split_once('^') {
            Some((text, shift)) => (text, shift.parse().ok().filter(|&shift| shift < 64)?),
            None => (text, 0),
        };
        if let Some((min, max)) = text.split_once("..") {
            let (min, max) = (min.parse().ok()?, max.parse().ok()?);
            return (min <= max).then_some(Self::Number { min, max, shift });
        }
        let (family, bits) = text.split_at(text.find(|c: char| c.is_ascii_digit())?);
        let bits: u8 = bits.parse().ok()?;
        let is_inverted = family.starts_with("not");
        Some(match (family, bits) {
            ("u", 0..=30) => Self::Number { min: 0, max: (1 << bits) - 1, shift },
            ("s", 1..=30) => {
                Self::Number { min: -1 << (bits - 1), max: (1 << (bits - 1)) - 1, shift }
            }
            ("rel", 1..=30) => Self::Relative { bits, shift },
            ("mask" | "notmask", 8 | 16 | 32 | 64) => Self::Bitmask { bits, is_inverted },
            ("half" | "nothalf", 32 | 64) => Self::Halfword { bits, shift, is_inverted },
            ("dupm", 16 | 32 | 64) => Self::BroadBitmask { bits },
            ("run", 32) => Self::RunOfOnes,
            ("float", 8) => Self::Float,
            ("bytes", 8) => Self::ByteMask,
            _ => return None,
        })
    }

    /// The code of the value that `text` spells, for the kinds that can have a default.
    pub(super) fn code_of(&self, text: &str, name_sets: &[NameSet]) -> Option<i64> {
        let number = text.parse::<i64>().ok();
        match *self {
            Self::Names(set) => {
                let mut names = name_sets[set].names.iter();
                let name = names.find(|it| it.spelling == text || Some(it.code.into()) == number);
                Some(name?.code.into())
            }
            Self::Number { min, max, shift } => Some(number? >> shift).filter(|&code| {
                Some(code << shift) == number && (min.into()..=max.into()).contains(&code)
            }),
            _ => None,
        }
    }

    pub(super) fn is_float(&self) -> bool {
        matches!(self, Self::Float | Self::Among { is_float: true, .. })
    }
}
