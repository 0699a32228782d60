//! Matches the text of an instruction against the forms of its mnemonic.

use core::fmt;

use super::instruction::MAX_OPERANDS;
use super::{Form, Instruction, InstructionSet, Kind, Name, Run};
use crate::ErrorKind;

/// An operand as the text has it.
#[derive(Clone, Copy)]
enum Piece<'a> {
    Value(i64),
    Expression(&'a [u8]),
}

impl InstructionSet {
    /// Whether an instruction has this mnemonic, in either case.
    pub fn knows(&self, mnemonic: &[u8]) -> bool {
        self.forms_of(mnemonic).next().is_some()
    }

    /// The instruction that `mnemonic` and the text of its `operands` spell.
    ///
    /// `evaluate` gives the value of an expression, or `None` if only the layout or the linker can
    /// tell. One such expression is allowed, in the [open field](Instruction::open_field): it is
    /// returned beside the instruction, which holds zero for it.
    ///
    /// # Errors
    ///
    /// No form has such operands, or their values do not fit.
    pub fn parse<'a>(
        &'static self,
        mnemonic: &[u8],
        operands: &'a [u8],
        mut evaluate: impl FnMut(&'a [u8]) -> Option<i64>,
    ) -> Result<(Instruction, Option<&'a [u8]>), ErrorKind> {
        let fitting =
            self.forms_of(mnemonic).filter_map(|form| Some((form, self.split(form, operands)?)));
        // What one form reads as a register is no symbol to another.
        let rank = |(form, pieces): &(&Form, [Piece; MAX_OPERANDS])| {
            names_over_expressions(&pieces[..self.kinds(form).len()])
        };
        let best = fitting.clone().map(|it| rank(&it)).max();
        let mut error = ErrorKind::NoSuchForm;
        for (form, pieces) in fitting.filter(|it| Some(rank(it)) == best) {
            match self.resolve(form, pieces, &mut evaluate) {
                Ok(parsed) => return Ok(parsed),
                Err(ErrorKind::NoSuchForm) => {}
                Err(closer) => error = closer,
            }
        }
        Err(error)
    }

    /// The forms of `mnemonic`, as a message would list them: `add xN, xN, #0..4095`.
    pub fn patterns(&'static self, mnemonic: &[u8]) -> impl Iterator<Item = impl fmt::Display> {
        self.forms_of(mnemonic).map(move |form| fmt::from_fn(move |f| self.write_pattern(f, form)))
    }

    fn write_pattern(&self, f: &mut fmt::Formatter<'_>, form: &Form) -> fmt::Result {
        write!(f, "{} ", self.text(form.mnemonic))?;
        for (operand, before) in self.text(form.syntax).split('%').enumerate() {
            f.write_str(before)?;
            let Some(&kind) = self.kinds(form).get(operand) else { break };
            match kind {
                Kind::Name { names, .. } => {
                    let names = &self.names[names.range()];
                    let (first, last) =
                        (self.text(names[0].0), self.text(names[names.len() - 1].0));
                    match self.text(names[names.len() / 4].0).trim_end_matches(char::is_numeric) {
                        stem if first.ends_with(char::is_numeric) => write!(f, "{stem}N"),
                        _ => write!(f, "{first}|...|{last}"),
                    }
                }
                Kind::Number { .. } => {
                    write!(f, "{}..{}", kind.decode(kind.codes().0), kind.decode(kind.codes().1))
                }
                Kind::Relative { .. } => f.write_str("label"),
                Kind::Bitmask { .. } | Kind::RunOfOnes | Kind::ByteMask => f.write_str("bitmask"),
                Kind::Halfword { .. } => f.write_str("halfword"),
                Kind::Float => f.write_str("float"),
            }?;
        }
        Ok(())
    }

    fn forms_of(&self, mnemonic: &[u8]) -> impl Iterator<Item = &'static Form> + Clone {
        let form = |&index: &u16| &self.forms[usize::from(index)];
        let order = move |form: &Form| {
            self.text(form.mnemonic).bytes().cmp(mnemonic.iter().map(u8::to_ascii_lowercase))
        };
        let first = self.by_mnemonic.partition_point(|index| order(form(index)).is_lt());
        self.by_mnemonic[first..].iter().map(form).take_while(move |form| order(form).is_eq())
    }

    /// Cuts `text` into the operands of `form`, if it has that shape.
    fn split<'a>(&self, form: &Form, mut text: &'a [u8]) -> Option<[Piece<'a>; MAX_OPERANDS]> {
        let mut pieces = [Piece::Value(0); MAX_OPERANDS];
        let mut slots = pieces.iter_mut().zip(self.kinds(form));
        let mut syntax = self.text(form.syntax).as_bytes();
        while let [expected, rest @ ..] = syntax {
            (syntax, text) = (rest, text.trim_ascii_start());
            match expected {
                b' ' => {}
                b'#' => text = text.strip_prefix(b"#").unwrap_or(text),
                b'%' => {
                    let (slot, &kind) = slots.next()?;
                    (*slot, text) = self.operand(kind, text, syntax.first().copied())?;
                }
                _ if text.first()?.eq_ignore_ascii_case(expected) => text = &text[1..],
                _ => return None,
            }
        }
        text.trim_ascii().is_empty().then_some(pieces)
    }

    /// Takes one operand, which `follower` comes after, from the start of `text`.
    fn operand<'a>(
        &self,
        kind: Kind,
        text: &'a [u8],
        follower: Option<u8>,
    ) -> Option<(Piece<'a>, &'a [u8])> {
        if let Kind::Name { names, accepts_number } = kind
            && !(accepts_number && text.first().is_some_and(u8::is_ascii_digit))
        {
            let named = self.name_at(names, text).map(|(code, rest)| (Piece::Value(code), rest));
            if named.is_some() || !accepts_number {
                return named;
            }
        }
        let (expression, rest) = text.split_at(expression_length(text, follower));
        let expression = expression.trim_ascii();
        let expression = expression.strip_prefix(b"#").unwrap_or(expression);
        let piece = match kind {
            _ if expression.is_empty() => return None,
            Kind::Float => {
                let number: f64 = str::from_utf8(expression).ok()?.parse().ok()?;
                Piece::Value(number.to_bits() as i64)
            }
            _ => Piece::Expression(expression),
        };
        Some((piece, rest))
    }

    fn name_at<'a>(&self, names: Run, text: &'a [u8]) -> Option<(i64, &'a [u8])> {
        let initial = text.first()?.to_ascii_lowercase();
        let has_initial = |name: &&Name| self.text.as_bytes()[name.0.range().start] == initial;
        self.names[names.range()].iter().filter(has_initial).find_map(|name| {
            let rest = self.text(name.0).bytes().try_fold(text, |text, expected| {
                let (_, rest) =
                    text.split_first().filter(|it| it.0.eq_ignore_ascii_case(&expected))?;
                Some(if expected == b',' { rest.trim_ascii_start() } else { rest })
            })?;
            let goes_on = |&next: &u8| next.is_ascii_alphanumeric() || b"_+-*".contains(&next);
            (!rest.first().is_some_and(goes_on)).then_some((name.1.into(), rest))
        })
    }

    fn resolve<'a>(
        &'static self,
        form: &'static Form,
        pieces: [Piece<'a>; MAX_OPERANDS],
        evaluate: &mut impl FnMut(&'a [u8]) -> Option<i64>,
    ) -> Result<(Instruction, Option<&'a [u8]>), ErrorKind> {
        let (mut values, mut open) = ([0; MAX_OPERANDS], None);
        for (operand, &kind) in self.kinds(form).iter().enumerate() {
            let text = match pieces[operand] {
                Piece::Value(value) => {
                    values[operand] = value;
                    continue;
                }
                Piece::Expression(text) => text,
            };
            match (evaluate(text), kind) {
                (Some(value), Kind::Name { names, .. })
                    if self.names[names.range()].iter().all(|it| i64::from(it.1) != value) =>
                {
                    return Err(ErrorKind::NoSuchForm);
                }
                (Some(value), _) => values[operand] = value,
                (None, _) if form.open == Some(operand as u8) => open = Some(text),
                (None, _) => return Err(ErrorKind::NoSuchForm),
            }
        }
        Ok((Instruction::new(self, form, values)?, open))
    }
}

fn names_over_expressions(pieces: &[Piece]) -> i8 {
    pieces.iter().map(|piece| if matches!(piece, Piece::Value(_)) { 1 } else { -1 }).sum()
}

/// An expression ends at a comma or a closing bracket, or at the last `(` if one must follow it.
fn expression_length(text: &[u8], follower: Option<u8>) -> usize {
    let (mut depth, mut last_group) = (0_usize, None);
    let end = text.iter().enumerate().position(|(index, byte)| {
        match byte {
            b',' | b']' | b')' if depth == 0 => return true,
            b'(' => {
                last_group = if depth == 0 { Some(index) } else { last_group };
                depth += 1;
            }
            b')' => depth -= 1,
            _ => {}
        }
        false
    });
    last_group.filter(|_| follower == Some(b'(')).or(end).unwrap_or(text.len())
}
