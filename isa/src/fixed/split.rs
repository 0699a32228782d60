//! Cuts the text of an instruction's operands into the pieces that one form has.

use super::instruction::MAX_OPERANDS;
use super::names::Names;
use super::set::Form;
use super::syntax::{Syntax, Token};
use super::{InstructionSet, Kind};

/// The operands as a text has them.
#[derive(Default)]
pub(super) struct Pieces<'a> {
    pub values: [i64; MAX_OPERANDS],
    /// A bit for each operand that has an expression instead.
    pub unknown: u32,
    pub expressions: [&'a [u8]; MAX_OPERANDS],
    /// An expression that must come out as a number of the form's own.
    pub constant: Option<(&'a [u8], i64)>,
    /// How many more names there are than expressions.
    pub rank: i8,
    /// Whether an expression starts like a name, which another form may take it for.
    pub is_doubtful: bool,
}

/// Reads a text for one form. Each method gives `None` if the text does not fit.
struct Splitter<'a, 'p> {
    set: &'static InstructionSet,
    form: Form,
    text: &'a [u8],
    pieces: &'p mut Pieces<'a>,
}

impl InstructionSet {
    /// Whether `text` has the shape of `form`. If so, `pieces` are its operands.
    pub(super) fn split<'a>(
        &'static self,
        form: Form,
        text: &'a [u8],
        pieces: &mut Pieces<'a>,
    ) -> bool {
        (pieces.unknown, pieces.constant, pieces.rank, pieces.is_doubtful) = (0, None, 0, false);
        Splitter { set: self, form, text, pieces }.all().is_some()
    }
}

impl<'a> Splitter<'a, '_> {
    #[inline(always)]
    fn all(&mut self) -> Option<()> {
        let mut syntax = Syntax(self.set.text_bytes(self.form.syntax()));
        loop {
            // Nearly all of a syntax is operands with commas between them.
            while let Some(operand) = syntax.next_operand() {
                self.operand(operand, syntax.0.first().copied())?;
                if syntax.next_comma() {
                    self.eat(b',')?;
                }
            }
            let Some(token) = syntax.next() else { break };
            match token {
                Token::Byte(b' ') => {}
                Token::Byte(b'#') => _ = self.eat(b'#'),
                Token::Byte(byte) => self.eat(byte)?,
                Token::Operand(_) => unreachable!("the loop above takes operands"),
                Token::Digits(operand) => {
                    let value = self.digits()?;
                    self.record(operand, value);
                }
                Token::Repeat { operand, step, kind } => self.repeat(operand, step, kind)?,
                Token::List { operand, count, suffix } => self.list(operand, count, suffix)?,
                Token::Constant(number) => self.constant(number)?,
            }
        }
        self.text.trim_ascii_start().is_empty().then_some(())
    }

    #[inline(always)]
    fn eat(&mut self, expected: u8) -> Option<()> {
        loop {
            let (&byte, rest) = self.text.split_first()?;
            let is_found = byte == expected || byte.eq_ignore_ascii_case(&expected);
            if !is_found && !byte.is_ascii_whitespace() {
                return None;
            }
            self.text = rest;
            if is_found {
                return Some(());
            }
        }
    }

    fn record(&mut self, operand: usize, value: i64) {
        self.pieces.values[operand] = value;
        self.pieces.rank += 1;
    }

    /// `follower` is what the form has next.
    #[inline(always)]
    fn operand(&mut self, operand: usize, follower: Option<u8>) -> Option<()> {
        self.text = self.text.trim_ascii_start();
        let kind = self.set.kind(self.form, operand);
        if let Kind::Name { names, accepts_number } = kind {
            let is_number = accepts_number && self.text.first()?.is_ascii_digit();
            let code =
                if is_number { self.whole_number() } else { self.name(self.set.names(names)) };
            if code.is_some() || !accepts_number {
                return code.map(|code| self.record(operand, code));
            }
        }
        let expression = self.expression(follower)?;
        if kind.is_float() {
            self.record(operand, float(expression)?.to_bits() as i64);
        } else {
            self.pieces.expressions[operand] = expression;
            self.pieces.unknown |= 1 << operand;
            self.pieces.rank -= 1;
            self.doubt(expression);
        }
        Some(())
    }

    fn doubt(&mut self, expression: &[u8]) {
        self.pieces.is_doubtful |= expression[0].is_ascii_alphabetic() || expression[0] == b'%';
    }

    #[inline(always)]
    fn expression(&mut self, follower: Option<u8>) -> Option<&'a [u8]> {
        let expression;
        (expression, self.text) = self.text.split_at(expression_length(self.text, follower));
        let expression = expression.trim_ascii();
        Some(expression.strip_prefix(b"#").unwrap_or(expression)).filter(|it| !it.is_empty())
    }

    /// A register's number, if it is all of its operand. A leading zero would make it octal.
    #[inline(always)]
    fn whole_number(&mut self) -> Option<i64> {
        let (value, rest) = match *self.text {
            [tens @ b'1'..=b'9', ones @ b'0'..=b'9', ref rest @ ..] => {
                (10 * (tens - b'0') + (ones - b'0'), rest)
            }
            [ones, ref rest @ ..] => (ones - b'0', rest),
            [] => return None,
        };
        matches!(rest, [] | [b',' | b')', ..]).then(|| {
            self.text = rest;
            value.into()
        })
    }

    fn digits(&mut self) -> Option<i64> {
        let digits;
        let length = self.text.iter().take_while(|byte| byte.is_ascii_digit()).count();
        (digits, self.text) = self.text.split_at(length);
        str::from_utf8(digits).ok()?.parse().ok()
    }

    fn name(&mut self, names: Names) -> Option<i64> {
        let (name, rest) = if names.are_words() {
            let later = self.text.get(1..)?.iter().take_while(|&&byte| is_in_word(byte));
            let (word, rest) = self.text.split_at(1 + later.count());
            (names.find(word).filter(|_| ends_name(rest))?, rest)
        } else {
            let rest = |spelling| after_phrase(self.set.text(spelling), self.text);
            names.iter().find_map(|name| Some((name, rest(name.spelling)?)))?
        };
        self.text = rest;
        Some(name.code())
    }

    fn names_of(&self, operand: usize) -> Option<Names> {
        let Kind::Name { names, .. } = self.set.kind(self.form, operand) else { return None };
        Some(self.set.names(names))
    }

    #[inline(never)]
    fn repeat(&mut self, operand: usize, step: u8, kind: usize) -> Option<()> {
        let (names, first) = (self.names_of(kind)?, self.pieces.values[operand]);
        let is_known = self.pieces.unknown >> operand & 1 == 0;
        self.pieces.rank += 1;
        (self.member(names, b"")? == names.after(first, step) && is_known).then_some(())
    }

    /// `{v1.4s, v2.4s, v3.4s}` or `{v1.4s-v3.4s}`. One register needs no braces.
    #[inline(never)]
    fn list(&mut self, operand: usize, count: u8, suffix: &[u8]) -> Option<()> {
        let names = self.names_of(operand)?;
        let has_braces = self.eat(b'{').is_some();
        let first = self.member(names, suffix)?;
        self.record(operand, first);
        if !has_braces {
            return (count == 1).then_some(());
        }
        let is_range = self.eat(b'-').is_some();
        for step in if is_range { count - 1 } else { 1 }..count {
            if !is_range {
                self.eat(b',')?;
            }
            (self.member(names, suffix)? == names.after(first, step)).then_some(())?;
        }
        self.eat(b'}')
    }

    fn member(&mut self, names: Names, suffix: &[u8]) -> Option<i64> {
        self.text = self.text.trim_ascii_start();
        let code = self.name(names)?;
        suffix.iter().try_for_each(|&byte| self.eat(byte)).map(|()| code)
    }

    fn constant(&mut self, number: &[u8]) -> Option<()> {
        let expression = self.expression(None)?;
        if expression == number {
            return Some(());
        }
        if let Some(value) = float(expression).filter(|_| !is_octal(expression)) {
            return (Some(value.to_bits()) == float(number).map(f64::to_bits)).then_some(());
        }
        self.doubt(expression);
        self.pieces.rank -= 1;
        let value = str::from_utf8(number).ok()?.parse().ok()?;
        self.pieces.constant.replace((expression, value)).is_none().then_some(())
    }
}

fn is_octal(text: &[u8]) -> bool {
    matches!(text, [b'0', b'0'..=b'9', ..])
}

fn float(text: &[u8]) -> Option<f64> {
    str::from_utf8(text).ok()?.parse().ok()
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// Whether what comes before `rest` is a name, and not the start of an expression.
fn ends_name(rest: &[u8]) -> bool {
    !rest.first().is_some_and(|&next| is_in_word(next) || matches!(next, b'+' | b'-' | b'*'))
}

/// What follows a name of several words, such as the pair `x0,x1`, at the start of `text`.
fn after_phrase<'a>(phrase: &str, text: &'a [u8]) -> Option<&'a [u8]> {
    let rest = phrase.bytes().try_fold(text, |text, expected| {
        let (_, rest) = text.split_first().filter(|it| it.0.eq_ignore_ascii_case(&expected))?;
        Some(if expected == b',' { rest.trim_ascii_start() } else { rest })
    });
    rest.filter(|rest| ends_name(rest))
}

/// An expression ends at a comma or a closing bracket, or at the last `(` if one must follow it.
fn expression_length(text: &[u8], follower: Option<u8>) -> usize {
    let (mut depth, mut last_group) = (0_usize, None);
    let end = text.iter().enumerate().position(|(index, byte)| {
        match byte {
            b'-'..=b'Z' => {}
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
