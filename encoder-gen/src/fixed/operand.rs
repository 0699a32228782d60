//! Reads the operands in a row's `args`.

use super::row::Registers;
use crate::fold::{Fold, check_identifier};

#[derive(Clone, PartialEq)]
pub(super) struct Operand {
    pub name: String,
    pub kind: Kind,
    /// Whether a relocation can fill it in.
    pub is_open: bool,
}

/// Spellings, each with its code.
pub(super) type Names = Vec<(String, u16)>;

#[derive(Clone, PartialEq)]
pub(super) enum Kind {
    Register {
        ty: Option<String>,
        names: Names,
        accepts_number: bool,
    },
    /// A member of the fold with this index; the first names are those of the members, in order.
    Choice {
        fold: usize,
        names: Names,
    },
    Number {
        min: i32,
        max: i32,
        shift: u8,
    },
    Relative {
        bits: u8,
        shift: u8,
    },
    Bitmask {
        bits: u8,
        is_inverted: bool,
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

/// The kinds that an architecture's files define.
pub(super) struct Scope<'a> {
    pub registers: Vec<(&'a str, Kind)>,
    pub folds: &'a [Fold],
}

impl Scope<'_> {
    /// Splits `args` into its operands and the text around them, which gets a `%` for each.
    pub(super) fn operands(&self, args: &str) -> Result<(String, Vec<Operand>), String> {
        let (mut syntax, mut operands, mut rest) = (String::new(), Vec::<Operand>::new(), args);
        while let Some((before, after)) = rest.split_once('<') {
            let (operand, after) = after.split_once('>').ok_or("a `<` is not closed")?;
            let (name, kind) = operand.split_once(':').ok_or("an operand is `<name:kind>`")?;
            check_identifier(name)?;
            if operands.iter().any(|other| other.name == name) {
                return Err(format!("two operands are called `{name}`"));
            }
            let is_marked = kind.starts_with('@');
            let kind = self.kind(kind.trim_start_matches('@'));
            let kind = kind.ok_or_else(|| format!("`<{operand}>` is of no known kind"))?;
            let is_open = is_marked || matches!(kind, Kind::Relative { .. });
            operands.push(Operand { name: name.into(), kind, is_open });
            syntax.extend([before, "%"]);
            rest = after;
        }
        Ok((syntax + rest, operands))
    }

    fn kind(&self, text: &str) -> Option<Kind> {
        if let Some((_, kind)) = self.registers.iter().find(|(name, _)| *name == text) {
            return Some(kind.clone());
        }
        match self.folds.iter().position(|fold| fold.name == text) {
            Some(fold) => Some(Kind::Choice { fold, names: choices(&self.folds[fold])? }),
            None => numeric_kind(text),
        }
    }
}

/// A fold's columns are then a spelling, its bits, and other spellings.
fn choices(fold: &Fold) -> Option<Names> {
    let columns = fold.members[0].values.len();
    let spellings = (0..columns).filter(|&column| column != 1).flat_map(|column| {
        fold.members.iter().map(move |member| {
            let code = u16::from_str_radix(&member.values.get(1)?.replace('_', ""), 2).ok()?;
            Some((member.values[column].clone(), code))
        })
    });
    spellings.collect()
}

fn numeric_kind(text: &str) -> Option<Kind> {
    let (text, shift) = match text.split_once('^') {
        Some((text, shift)) => (text, shift.parse().ok().filter(|&shift| shift < 64)?),
        None => (text, 0),
    };
    if let Some((min, max)) = text.split_once("..") {
        return Some(Kind::Number { min: min.parse().ok()?, max: max.parse().ok()?, shift });
    }
    let (family, bits) = text.split_at(text.find(|c: char| c.is_ascii_digit())?);
    let bits: u8 = bits.parse().ok()?;
    Some(match (family, bits) {
        ("u", 1..=30) => Kind::Number { min: 0, max: (1 << bits) - 1, shift },
        ("s", 1..=30) => Kind::Number { min: -1 << (bits - 1), max: (1 << (bits - 1)) - 1, shift },
        ("rel", 1..=30) => Kind::Relative { bits, shift },
        ("mask" | "notmask", 32 | 64) => Kind::Bitmask { bits, is_inverted: family != "mask" },
        ("half" | "nothalf", 32 | 64) => {
            Kind::Halfword { bits, shift, is_inverted: family != "half" }
        }
        ("run", 32) => Kind::RunOfOnes,
        ("float", 8) => Kind::Float,
        ("bytes", 8) => Kind::ByteMask,
        _ => return None,
    })
}

/// Reads names such as `x0..30 xzr=31`: those of a range have their own numbers as codes.
pub(super) fn registers(row: &Registers) -> Result<Kind, String> {
    row.ty.map_or(Ok(()), check_identifier)?;
    let mut names = Names::new();
    for item in row.names.split_whitespace() {
        let malformed = || format!("`{item}` is neither `name=code` nor `prefix0..31`");
        if let Some((name, code)) = item.split_once('=') {
            names.push((name.into(), code.parse().map_err(|_| malformed())?));
            continue;
        }
        let (first, last) = item.split_once("..").ok_or_else(malformed)?;
        let prefix = first.trim_end_matches(|c: char| c.is_ascii_digit());
        let bounds = first[prefix.len()..].parse::<u16>().ok().zip(last.parse().ok());
        let (first, last) = bounds.ok_or_else(malformed)?;
        names.extend((first..=last).map(|code| (format!("{prefix}{code}"), code)));
    }
    Ok(Kind::Register { ty: row.ty.map(String::from), names, accepts_number: row.numbers })
}
