//! Reads a row's `bits` and `rules`.

use super::operand::{Kind, Operand};
use super::row::Role;

const WORD_BITS: u32 = 32;

/// A constant, and at most two operands by sign and index, the later operand last.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sum {
    pub constant: i64,
    pub terms: Vec<(i8, u8)>,
}

impl Sum {
    /// The terms as `rcc-isa` has them, where a sign of zero stands for none.
    pub(super) fn both_terms(&self) -> [(i8, u8); 2] {
        match self.terms[..] {
            [first, second] => [first, second],
            [only] => [(0, 0), only],
            _ => [(0, 0); 2],
        }
    }
}

/// `width` bits of a sum, from bit `low` up, at `position` in the instruction.
#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    pub sum: Sum,
    pub low: u8,
    pub width: u8,
    pub position: u8,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Rule {
    NotZero(Sum),
    NotNegative(Sum),
    MultipleOf(Sum, u8),
    /// One register lies below a range that starts at another.
    Positive(Sum),
}

impl Rule {
    /// Whether it holds, if no operand has a say in that.
    pub(super) fn verdict(&self) -> Option<bool> {
        let (sum, holds) = match self {
            Self::NotZero(sum) => (sum, sum.constant != 0),
            Self::NotNegative(sum) => (sum, sum.constant >= 0),
            Self::Positive(sum) => (sum, sum.constant > 0),
            Self::MultipleOf(sum, factor) => (sum, sum.constant % i64::from(*factor) == 0),
        };
        sum.terms.is_empty().then_some(holds)
    }
}

#[derive(Default)]
pub(super) struct Pattern {
    pub bits: u32,
    /// The bits that are constant.
    pub mask: u32,
    pub fields: Vec<Field>,
}

/// The operands of a form, and those of its row that it leaves out, which have their defaults.
#[derive(Clone, Copy)]
pub(super) struct Operands<'a> {
    pub present: &'a [Operand],
    pub of_row: &'a [Operand],
}

impl Operands<'_> {
    pub(super) fn pattern(self, text: &str, role: Role) -> Result<Pattern, String> {
        let (mut pattern, mut used) = (Pattern::default(), 0);
        for token in words(text) {
            let (sum, low, width) = self.piece(token)?;
            if width == 0 {
                continue;
            }
            used += u32::from(width);
            let position = WORD_BITS.checked_sub(used).ok_or("there are more than 32 bits")?;
            if sum.terms.is_empty() {
                let mask = u32::MAX >> (WORD_BITS - u32::from(width));
                pattern.bits |= ((sum.constant >> low) as u32 & mask) << position;
                pattern.mask |= mask << position;
            } else {
                pattern.fields.push(Field { sum, low, width, position: position as u8 });
            }
        }
        if used < WORD_BITS {
            return Err(format!("there are {used} bits, not 32"));
        }
        for (index, operand) in (0..).zip(self.present) {
            // A decoder finds an operand from a field in which it is the later one.
            let looked_at = if role == Role::Input { 2 } else { 1 };
            let tells = |field: &Field| {
                field.sum.terms.iter().rev().take(looked_at).any(|it| it.1 == index)
            };
            let is_settled = matches!(operand.kind, Kind::Number { min, max, .. } if min == max);
            if !is_settled && !pattern.fields.iter().any(tells) {
                return Err(format!("no field holds `{}`", operand.name));
            }
        }
        Ok(pattern)
    }

    /// Reads `0110`, `sum:width` or `operand[high:low]`, as a sum, its lowest bit and a width.
    fn piece(self, token: &str) -> Result<(Sum, u8, u8), String> {
        let malformed = || format!("`{token}` is not `0110`, `sum:width` or `operand[high:low]`");
        let number = |text: &str| text.parse().ok().filter(|&n: &u8| n <= 32).ok_or_else(malformed);
        let (sum, low, width) = match (token.split_once('['), token.split_once(':')) {
            (Some((name, range)), _) => {
                let range = range.strip_suffix(']').and_then(|range| range.split_once(':'));
                let (high, low) = range.ok_or_else(malformed)?;
                let (high, low) = (number(high)?, number(low)?);
                (self.sum(name)?, low, (high + 1).checked_sub(low).ok_or_else(malformed)?)
            }
            (None, Some((sum, width))) => (self.sum(sum)?, 0, number(width)?),
            (None, None) => {
                let constant = u32::from_str_radix(token, 2).map_err(|_| malformed())?.into();
                (Sum { constant, terms: Vec::new() }, 0, token.len().min(33) as u8)
            }
        };
        Ok((sum, low, width))
    }

    pub(super) fn rules(self, text: &str) -> Result<Vec<Rule>, String> {
        let rule = |token: &str| match (token.split_once("!="), token.split_once("<=")) {
            (Some((left, right)), _) => Ok(Rule::NotZero(self.difference(left, right)?)),
            (_, Some((left, right))) => Ok(Rule::NotNegative(self.difference(right, left)?)),
            _ => match token.split_once('<') {
                Some((left, right)) => Ok(Rule::Positive(self.difference(right, left)?)),
                None => self.multiple(token),
            },
        };
        words(text).map(rule).collect()
    }

    /// Reads `sum%4==0`.
    fn multiple(self, token: &str) -> Result<Rule, String> {
        let parts = token.strip_suffix("==0").and_then(|rest| rest.split_once('%'));
        match parts.map(|(sum, factor)| (sum, factor.parse())) {
            Some((sum, Ok(factor @ 2..))) => Ok(Rule::MultipleOf(self.sum(sum)?, factor)),
            _ => Err(format!(
                "`{token}` is neither `sum!=sum`, `sum<=sum`, `sum<sum` nor `sum%2==0`"
            )),
        }
    }

    fn difference(self, left: &str, right: &str) -> Result<Sum, String> {
        let mut sum = self.sum(left)?;
        self.add(&mut sum, right, -1)?;
        Ok(sum)
    }

    fn sum(self, text: &str) -> Result<Sum, String> {
        let mut sum = Sum::default();
        self.add(&mut sum, text, 1)?;
        Ok(sum)
    }

    fn add(self, sum: &mut Sum, text: &str, factor: i8) -> Result<(), String> {
        for term in text.replace('-', "+-").split('+').filter(|term| !term.is_empty()) {
            let (sign, name) = term.strip_prefix('-').map_or((factor, term), |it| (-factor, it));
            if let Ok(number) = name.parse::<u32>() {
                sum.constant += i64::from(sign) * i64::from(number);
            } else if let Some(index) = self.present.iter().position(|it| it.name == name) {
                sum.terms.push((sign, index as u8));
            } else if let Some(absent) = self.of_row.iter().find(|it| it.name == name) {
                sum.constant += i64::from(sign) * absent.default;
            } else {
                return Err(format!("there is no operand `{name}`"));
            }
        }
        sum.terms.sort_by_key(|term| term.1);
        match sum.terms.len() {
            3.. => Err(format!("`{text}` involves more than two operands")),
            1.. if i16::try_from(sum.constant).is_err() => Err(format!("`{text}` adds too much")),
            _ => Ok(()),
        }
    }
}

/// A fold's cell has `~` for a space.
pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split('~').flat_map(str::split_whitespace)
}
