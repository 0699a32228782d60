//! Reads a row's `args`: its operands, and the text around them.

use super::names::NameSet;
use super::operand::{Kind, Operand};
use crate::fold::check_identifier;

/// The most operands that `rcc-isa` has room for.
const MAX_OPERANDS: usize = 8;
const LONGEST_LIST: u8 = 8;

/// What stands for `{{` and `}}` while folds are filled in.
const BRACES: [char; 2] = ['\u{e}', '\u{f}'];

/// A piece of the text that follows a mnemonic.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Token {
    Text(String),
    /// A number after a `#`, which is part of the form.
    Constant(String),
    Operand(usize),
    /// A number within a word, as in `s3_0_c1_c0_0`.
    Digits(usize),
    /// An earlier operand again, or the register that comes `step` after it, by one of `names`.
    Repeat {
        operand: usize,
        step: u8,
        names: usize,
    },
    /// `count` registers in a row and in braces, each with the suffix.
    List {
        operand: usize,
        count: u8,
        suffix: String,
    },
}

#[derive(Default)]
pub(super) struct Args {
    pub syntax: Vec<Token>,
    pub operands: Vec<Operand>,
}

/// Hides doubled braces, so that they are not taken for those around a fold's column.
pub(super) fn hide_braces(args: &str) -> String {
    let (mut hidden, mut is_column) = (String::new(), false);
    let mut letters = args.chars().peekable();
    while let Some(letter) = letters.next() {
        if matches!(letter, '{' | '}') && !is_column && letters.next_if_eq(&letter).is_some() {
            hidden.push(BRACES[usize::from(letter == '}')]);
        } else {
            is_column = letter == '{' || is_column && letter != '}';
            hidden.push(letter);
        }
    }
    hidden
}

/// `a?b?c?d` stands for `ad`, `abd` and `abcd`.
pub(super) fn variants(args: &str) -> Vec<String> {
    let parts: Vec<_> = args.split('?').collect();
    match parts.split_last() {
        Some((last, rest @ [_, ..])) => {
            (1..=rest.len()).map(|n| rest[..n].concat() + last).collect()
        }
        _ => vec![args.into()],
    }
}

impl Args {
    /// Reads a text whose folds are filled in.
    pub(super) fn read(text: &str, name_sets: &[NameSet]) -> Result<Self, String> {
        let (mut args, mut rest) = (Self::default(), text);
        while let Some((before, after)) = rest.split_once('<') {
            let (operand, after) = after.split_once('>').ok_or("a `<` is not closed")?;
            args.add_text(before)?;
            let is_in_word = before.ends_with(|c: char| c.is_ascii_alphanumeric() || c == '_');
            let token = match operand.split_once(':') {
                Some((name, kind)) => args.define(name, kind, is_in_word, name_sets)?,
                None => args.repeat(operand)?,
            };
            args.syntax.push(token);
            rest = after;
        }
        args.add_text(rest)?;
        Ok(args)
    }

    fn add_text(&mut self, text: &str) -> Result<(), String> {
        let text = tidy(text)?;
        let mut rest = &*text;
        while let Some(start) = rest.find('#').map(|hash| hash + 1) {
            let (before, after) = rest.split_at(start);
            let is_in_number = |c: char| c.is_ascii_digit() || matches!(c, '.' | '-' | '*');
            let (number, after) =
                after.split_at(after.find(|c| !is_in_number(c)).unwrap_or(after.len()));
            self.syntax.push(Token::Text(before.into()));
            self.syntax.extend(constant(number)?);
            rest = after;
        }
        self.syntax.extend((!rest.is_empty()).then(|| Token::Text(rest.into())));
        Ok(())
    }

    fn define(
        &mut self,
        name: &str,
        text: &str,
        is_in_word: bool,
        name_sets: &[NameSet],
    ) -> Result<Token, String> {
        check_identifier(name)?;
        if let Some(operand) = self.operands.iter().position(|other| other.name == name) {
            return match (&self.operands[operand].kind, Kind::read(text, name_sets)) {
                (&Kind::Names(first), Some(Kind::Names(names))) if first != names => {
                    Ok(Token::Repeat { operand, step: 0, names })
                }
                _ => Err(format!("two operands are called `{name}`")),
            };
        }
        let operand = self.operands.len();
        if operand == MAX_OPERANDS {
            return Err(format!("there are more than {MAX_OPERANDS} operands"));
        }
        let (kind, default) = text.split_once('=').map_or((text, None), |it| (it.0, Some(it.1)));
        let (kind, token) = match list(kind, operand, name_sets) {
            Some(list) => list,
            None => match Kind::read(kind.trim_start_matches('@'), name_sets) {
                Some(kind @ Kind::Number { .. }) if is_in_word => (kind, Token::Digits(operand)),
                Some(kind) => (kind, Token::Operand(operand)),
                None => return Err(format!("`<{name}:{text}>` is of no known kind")),
            },
        };
        let default = default.map_or(Some(0), |value| kind.code_of(value, name_sets));
        let default = default.ok_or_else(|| format!("`<{name}:{text}>` cannot have that value"))?;
        let is_open = text.starts_with('@') || matches!(kind, Kind::Relative { .. });
        self.operands.push(Operand { name: name.into(), kind, is_open, default });
        Ok(token)
    }

    /// Reads `d` or `t+1`.
    fn repeat(&self, text: &str) -> Result<Token, String> {
        let (name, step) = text.split_once('+').unwrap_or((text, "0"));
        let operand = self.operands.iter().position(|operand| operand.name == name);
        let step = step.parse().ok().filter(|&step| step < LONGEST_LIST);
        match (operand.map(|operand| (operand, &self.operands[operand].kind)), step) {
            (Some((operand, &Kind::Names(names))), Some(step)) => {
                Ok(Token::Repeat { operand, step, names })
            }
            _ => Err(format!("`<{text}>` is neither `<name:kind>` nor an earlier register")),
        }
    }
}

/// Reads `0.0`, `16` or the product `2*8`.
fn constant(text: &str) -> Result<Option<Token>, String> {
    let multiply = |product: i64, factor: &str| product.checked_mul(factor.parse().ok()?);
    match text.split('*').try_fold(1, multiply) {
        Some(product) => Ok(Some(Token::Constant(product.to_string()))),
        None if text.parse::<f64>().is_ok() => Ok(Some(Token::Constant(text.into()))),
        None if text.contains('*') => Err(format!("`{text}` is not a product of numbers")),
        None => Ok((!text.is_empty()).then(|| Token::Text(text.into()))),
    }
}

/// Reads `V.4s*3`.
fn list(text: &str, operand: usize, name_sets: &[NameSet]) -> Option<(Kind, Token)> {
    let (member, count) = text.split_once('*')?;
    let (kind, suffix) = member.split_at(member.find('.').unwrap_or(member.len()));
    let set = name_sets.iter().position(|set| set.kind == kind)?;
    let count = count.parse().ok().filter(|count| (1..=LONGEST_LIST).contains(count))?;
    Some((Kind::Names(set), Token::List { operand, count, suffix: tidy(suffix).ok()? }))
}

/// The text as it is printed: one space follows each comma, and a fold's cell has `~` for a space.
fn tidy(text: &str) -> Result<String, String> {
    let mut tidy = String::new();
    for letter in text.chars() {
        match letter {
            ',' => tidy += ", ",
            ' ' | '~' | '\t' | '\r' | '\n' if tidy.ends_with(' ') => {}
            ' ' | '~' | '\t' | '\r' | '\n' => tidy.push(' '),
            _ if letter == BRACES[0] => tidy.push('{'),
            _ if letter == BRACES[1] => tidy.push('}'),
            _ if letter.is_ascii_graphic() => tidy.push(letter),
            _ => return Err(format!("`{letter}` is not an ASCII character")),
        }
    }
    Ok(tidy)
}
