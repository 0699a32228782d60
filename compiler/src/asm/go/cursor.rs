//! A position in the tokens of one statement, and the constants that can be read from there.

use super::lex::{self, Kind, Token};
use super::mistake_at;
use crate::asm::fault::{Fault, Parsed, quoted};
use crate::preprocess::unescape;
use crate::source::Loc;

/// How deeply parentheses and signs may nest.
const MAX_NESTING: u32 = 256;

#[derive(Clone, Copy)]
pub(super) struct Cursor<'t> {
    /// The text of all files.
    text: &'t [u8],
    rest: &'t [Token],
    /// The place of the statement's last token.
    last: Loc,
}

impl<'t> Cursor<'t> {
    pub(super) fn new(text: &'t [u8], statement: &'t [Token]) -> Self {
        Self { text, rest: statement, last: statement.last().map_or(Loc::NONE, |token| token.loc) }
    }

    pub(super) fn loc(&self) -> Loc {
        self.rest.first().map_or(self.last, |token| token.loc)
    }

    pub(super) fn at_end(&self) -> bool {
        self.rest.is_empty()
    }

    /// The kind of the token that lies `distance` ahead.
    pub(super) fn kind_at(&self, distance: usize) -> Option<Kind> {
        self.rest.get(distance).map(|token| token.kind)
    }

    /// The spelling of the next token, if it is of this kind.
    pub(super) fn take(&mut self, kind: Kind) -> Option<&'t [u8]> {
        let (token, rest) = self.rest.split_first().filter(|(token, _)| token.kind == kind)?;
        self.rest = rest;
        Some(token.spelling(self.text))
    }

    pub(super) fn eat(&mut self, sign: u8) -> bool {
        self.take(Kind::Sign(sign)).is_some()
    }

    pub(super) fn expect(&mut self, sign: u8) -> Parsed<()> {
        if self.eat(sign) { Ok(()) } else { Err(self.expected(&quoted(&[sign]))) }
    }

    pub(super) fn expect_end(&self) -> Parsed<()> {
        if self.at_end() { Ok(()) } else { Err(self.expected("the end of the statement")) }
    }

    pub(super) fn name(&mut self, what: &str) -> Parsed<&'t [u8]> {
        self.take(Kind::Name).ok_or_else(|| self.expected(what))
    }

    /// The name before a `:`.
    pub(super) fn label(&mut self) -> Option<&'t [u8]> {
        let mut ahead = *self;
        let name = ahead.take(Kind::Name).filter(|_| ahead.eat(b':'))?;
        *self = ahead;
        Some(name)
    }

    pub(super) fn expected(&self, what: &str) -> Fault {
        let message = match self.rest.first().map(|token| (token.kind, token.spelling(self.text))) {
            Some((Kind::Stray, spelling)) => lex::complaint(spelling),
            Some((_, spelling)) => format!("expected {what} before {}", quoted(spelling)),
            None => format!("expected {what} at the end of the statement"),
        };
        mistake_at(self.loc(), message)
    }

    /// An integer expression. It has Go's precedence, and is worked out in 64 bits without a sign.
    pub(super) fn integer(&mut self) -> Parsed<i64> {
        self.sum(0).map(u64::cast_signed)
    }

    /// The same, up to an operator of the lowest precedence, such as the `-` of `$frame-arguments`.
    pub(super) fn term(&mut self) -> Parsed<i64> {
        self.product(0).map(u64::cast_signed)
    }

    fn sum(&mut self, nesting: u32) -> Parsed<u64> {
        let mut left = self.product(nesting)?;
        while let Some(Kind::Sign(sign @ (b'+' | b'-' | b'|' | b'^'))) = self.kind_at(0) {
            self.eat(sign);
            let right = self.product(nesting)?;
            left = match sign {
                b'+' => left.wrapping_add(right),
                b'-' => left.wrapping_sub(right),
                b'|' => left | right,
                _ => left ^ right,
            };
        }
        Ok(left)
    }

    fn product(&mut self, nesting: u32) -> Parsed<u64> {
        let mut left = self.factor(nesting)?;
        while let Some(Kind::Sign(sign @ (b'*' | b'/' | b'%' | b'&' | b'<' | b'>'))) =
            self.kind_at(0)
        {
            let loc = self.loc();
            self.eat(sign);
            if matches!(sign, b'<' | b'>') {
                self.expect(sign)?;
            }
            left = multiply(left, sign, self.factor(nesting)?)
                .map_err(|cause| mistake_at(loc, cause))?;
        }
        Ok(left)
    }

    fn factor(&mut self, nesting: u32) -> Parsed<u64> {
        let (loc, inner) = (self.loc(), nesting + 1);
        if nesting == MAX_NESTING {
            Err(mistake_at(loc, format!("the expression is nested more than {MAX_NESTING} deep")))
        } else if let Some(digits) = self.take(Kind::Number) {
            number(digits).ok_or_else(|| {
                mistake_at(loc, format!("{} is not an integer of 64 bits", quoted(digits)))
            })
        } else if let Some(literal) = self.take(Kind::Character) {
            character(literal)
                .ok_or_else(|| mistake_at(loc, "expected one character between the quotes"))
        } else if self.eat(b'+') {
            self.factor(inner)
        } else if self.eat(b'-') {
            self.factor(inner).map(u64::wrapping_neg)
        } else if self.eat(b'~') {
            self.factor(inner).map(|value| !value)
        } else if self.eat(b'(') {
            self.sum(inner).and_then(|value| self.expect(b')').map(|()| value))
        } else {
            Err(self.expected("a number"))
        }
    }

    /// A floating-point number, if one comes next. It may have signs and parentheses.
    pub(super) fn float(&mut self) -> Parsed<Option<f64>> {
        let (mut ahead, mut sign, mut open) = (*self, 1.0, 0);
        while let Some(Kind::Sign(next @ (b'+' | b'-' | b'('))) = ahead.kind_at(0) {
            ahead.eat(next);
            sign = if next == b'-' { -sign } else { sign };
            open += usize::from(next == b'(');
        }
        let is_float = |digits: &&str| digits.contains(['.', 'e', 'E']);
        let digits = ahead.take(Kind::Number).and_then(|digits| str::from_utf8(digits).ok());
        let Some(value) = digits.filter(is_float).and_then(|digits| digits.parse::<f64>().ok())
        else {
            return Ok(None);
        };
        if value.is_infinite() {
            return Err(mistake_at(self.loc(), "the number is too large for 64 bits"));
        }
        *self = ahead;
        (0..open).try_for_each(|_| self.expect(b')')).map(|()| Some(sign * value))
    }

    /// The bytes of a string, if one comes next.
    pub(super) fn string(&mut self) -> Option<Vec<u8>> {
        self.take(Kind::String).map(contents)
    }
}

/// Go's assembler refuses the operations whose result would depend on a sign.
fn multiply(left: u64, sign: u8, right: u64) -> Result<u64, &'static str> {
    let count = u32::try_from(right).unwrap_or(u32::MAX);
    match sign {
        b'*' => Ok(left.wrapping_mul(right)),
        b'&' => Ok(left & right),
        b'<' | b'>' if right.cast_signed() < 0 => Err("the count of the shift is negative"),
        b'<' => Ok(left.unbounded_shl(count)),
        _ if left.cast_signed() < 0 => {
            Err("a number whose highest bit is set cannot be divided or shifted right")
        }
        b'>' => Ok(left.unbounded_shr(count)),
        b'/' => left.checked_div(right).ok_or("division by zero"),
        _ => left.checked_rem(right).ok_or("division by zero"),
    }
}

fn number(spelling: &[u8]) -> Option<u64> {
    let text = str::from_utf8(spelling).ok()?.replace('_', "").to_ascii_lowercase();
    let (radix, skipped) = match text.as_bytes() {
        [b'0', b'x', ..] => (16, 2),
        [b'0', b'b', ..] => (2, 2),
        [b'0', b'o', ..] => (8, 2),
        [b'0', ..] => (8, 0),
        _ => (10, 0),
    };
    u64::from_str_radix(&text[skipped..], radix).ok()
}

/// What lies between the quotes. Go's escapes are C's, but `\x` takes exactly two digits.
fn contents(literal: &[u8]) -> Vec<u8> {
    let (mut rest, mut bytes) = (&literal[1..literal.len() - 1], Vec::new());
    while !rest.is_empty() {
        let length = match rest {
            [b'\\', b'x' | b'0'..=b'7', ..] => 4,
            [b'\\', b'u', ..] => 6,
            [b'\\', b'U', ..] => 10,
            [b'\\', ..] => 2,
            _ => memchr::memchr(b'\\', rest).unwrap_or(rest.len()),
        };
        let piece;
        (piece, rest) = rest.split_at(length.min(rest.len()));
        bytes.extend(unescape(piece));
    }
    bytes
}

fn character(literal: &[u8]) -> Option<u64> {
    match contents(literal)[..] {
        [byte] => Some(byte.into()),
        ref bytes => str::from_utf8(bytes).ok()?.parse::<char>().ok().map(u64::from),
    }
}
