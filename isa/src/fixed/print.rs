//! Writes an instruction's text, or the pattern of a form.

use core::fmt::{self, Write};

use super::set::Form;
use super::syntax::{Syntax, Token};
use super::{InstructionSet, Kind};

impl InstructionSet {
    /// Writes what follows the mnemonic. `write` gives an operand, or the register some steps on.
    fn write_syntax(
        &self,
        f: &mut fmt::Formatter<'_>,
        form: Form,
        without_hash: Option<usize>,
        write: impl Fn(&mut fmt::Formatter<'_>, usize, Kind, u8) -> fmt::Result,
    ) -> fmt::Result {
        let bytes = |f: &mut fmt::Formatter<'_>, bytes: &[u8]| {
            bytes.iter().try_for_each(|&byte| f.write_char(byte.into()))
        };
        let mut tokens = Syntax(self.text(form.syntax()).as_bytes()).peekable();
        while let Some(token) = tokens.next() {
            match (token, tokens.peek()) {
                (Token::Byte(b'#'), Some(&Token::Operand(next))) if without_hash == Some(next) => {}
                (Token::Byte(byte), _) => f.write_char(byte.into())?,
                (Token::Constant(number), _) => bytes(f, number)?,
                (Token::Operand(operand) | Token::Digits(operand), _) => {
                    write(f, operand, self.kind(form, operand), 0)?
                }
                (Token::Repeat { operand, step, kind }, _) => {
                    write(f, operand, self.kind(form, kind), step)?
                }
                (Token::List { operand, count, suffix }, _) => {
                    for step in 0..count {
                        f.write_str(if step == 0 { "{" } else { ", " })?;
                        write(f, operand, self.kind(form, operand), step)?;
                        bytes(f, suffix)?;
                    }
                    f.write_str("}")?;
                }
            }
        }
        Ok(())
    }

    /// Writes an instruction, with `expression` for its open field if there is one.
    pub(super) fn write_instruction(
        &self,
        f: &mut fmt::Formatter<'_>,
        form: Form,
        values: &[i64],
        expression: Option<&str>,
    ) -> fmt::Result {
        f.write_str(self.text(form.mnemonic()))?;
        if form.syntax().length() > 0 {
            f.write_str("\t")?;
        }
        let replaced = expression.and(form.open());
        self.write_syntax(f, form, replaced, |f, operand, kind, step| match expression {
            Some(expression) if replaced == Some(operand) => f.write_str(expression),
            _ => self.write_value(f, kind, values[operand], step),
        })
    }

    fn write_value(&self, f: &mut fmt::Formatter, kind: Kind, value: i64, step: u8) -> fmt::Result {
        match kind {
            Kind::Name { names, .. } => {
                self.write_name(f, names, self.names(names).after(value, step))
            }
            Kind::Relative { .. } => write!(f, ".{value:+}"),
            Kind::Bitmask { .. } | Kind::BroadBitmask { .. } | Kind::RunOfOnes | Kind::ByteMask => {
                write!(f, "{value:#x}")
            }
            _ if kind.is_float() => write!(f, "{:?}", f64::from_bits(value as u64)),
            _ => write!(f, "{value}"),
        }
    }

    /// Writes a form as a message would list it: `add xN, xN, #0..4095`.
    pub(super) fn write_pattern(&self, f: &mut fmt::Formatter<'_>, form: Form) -> fmt::Result {
        write!(f, "{} ", self.text(form.mnemonic()))?;
        self.write_syntax(f, form, None, |f, _, kind, _| self.write_kind(f, kind))
    }

    fn write_kind(&self, f: &mut fmt::Formatter<'_>, kind: Kind) -> fmt::Result {
        let (least, most) = kind.codes();
        match kind {
            Kind::Name { names, .. } => {
                let names = self.names(names);
                let spelling = |index: usize| self.text(names.get(index).spelling);
                let middle = names.with_code(names.get(names.count() / 2).code());
                let middle = middle.map_or("", |name| self.text(name.spelling));
                match middle.trim_end_matches(char::is_numeric) {
                    stem if stem != middle && stem.len() <= "%cr".len() => write!(f, "{stem}N"),
                    _ => write!(f, "{}|...|{}", spelling(0), spelling(names.count() - 1)),
                }
            }
            Kind::Number { .. } | Kind::Multiple { .. } => {
                write!(f, "{}..{}", kind.decode(least), kind.decode(most))
            }
            Kind::Among { .. } => (least..=most).try_for_each(|code| {
                f.write_str(if code == least { "" } else { "|" })?;
                self.write_value(f, kind, self.value_of(kind, code), 0)
            }),
            Kind::Relative { .. } => f.write_str("label"),
            Kind::Bitmask { .. } | Kind::BroadBitmask { .. } | Kind::RunOfOnes | Kind::ByteMask => {
                f.write_str("bitmask")
            }
            Kind::Halfword { .. } => f.write_str("halfword"),
            Kind::Float => f.write_str("float"),
        }
    }
}
