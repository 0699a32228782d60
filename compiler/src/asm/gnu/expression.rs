//! Parses expressions, with the GNU assembler's operators and their order.

use super::Parser;
use crate::asm::fault::{Fault, Parsed, quoted};
use crate::asm::program::{Expr, Operator};

const MAX_NESTING: u32 = 200;

/// How tightly an operator binds. Bitwise operators bind tighter than sums, unlike C's.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::asm) enum Precedence {
    Whole,
    Either,
    Both,
    Comparison,
    Sum,
    Bitwise,
    Product,
}

impl Parser<'_, '_> {
    #[inline]
    pub(in crate::asm) fn expression(&mut self) -> Parsed<Expr> {
        let first = self.factor()?;
        if matches!(self.text.peek(), b',' | b'(' | b'\n') {
            return Ok(first);
        }
        self.operations(first, Precedence::Whole)
    }

    /// An expression whose value must be known here, and fit in a `T`.
    pub(in crate::asm) fn constant<T: TryFrom<i64>>(&mut self) -> Parsed<T> {
        let start = self.text.position;
        let expr = self.expression()?;
        let value = self.program.constant(expr).map_err(|fault| fault.at(start))?;
        T::try_from(value).map_err(|_| Fault::from(format!("{value} is out of range")).at(start))
    }

    /// Applies to `left` the operators that follow and bind tighter than `floor`.
    pub(in crate::asm) fn operations(&mut self, mut left: Expr, floor: Precedence) -> Parsed<Expr> {
        while let Some((operator, precedence, length)) = self.operator().filter(|it| it.1 > floor) {
            self.text.advance(length);
            let first = self.factor()?;
            let right = self.operations(first, precedence)?;
            left = self.program.combine(left, operator, right)?;
        }
        Ok(left)
    }

    fn operator(&self) -> Option<(Operator, Precedence, usize)> {
        use Precedence::{Bitwise, Comparison, Product, Sum};
        Some(match (self.text.peek(), self.text.peek_at(1)) {
            (b'/', b'/' | b'*') => return None,
            (b'|', b'|') => (Operator::Either, Precedence::Either, 2),
            (b'&', b'&') => (Operator::Both, Precedence::Both, 2),
            (b'=', b'=') => (Operator::Equal, Comparison, 2),
            (b'!', b'=') | (b'<', b'>') => (Operator::NotEqual, Comparison, 2),
            (b'<', b'=') => (Operator::LessOrEqual, Comparison, 2),
            (b'>', b'=') => (Operator::GreaterOrEqual, Comparison, 2),
            (b'<', b'<') => (Operator::ShiftLeft, Product, 2),
            (b'>', b'>') => (Operator::ShiftRight, Product, 2),
            (b'<', _) => (Operator::Less, Comparison, 1),
            (b'>', _) => (Operator::Greater, Comparison, 1),
            (b'+', _) => (Operator::Add, Sum, 1),
            (b'-', _) => (Operator::Subtract, Sum, 1),
            (b'|', _) => (Operator::Or, Bitwise, 1),
            (b'&', _) => (Operator::And, Bitwise, 1),
            (b'^', _) => (Operator::Xor, Bitwise, 1),
            (b'!', b'!') => (Operator::Xor, Bitwise, 2),
            (b'!', _) => (Operator::OrNot, Bitwise, 1),
            (b'*', _) => (Operator::Multiply, Product, 1),
            (b'/', _) => (Operator::Divide, Product, 1),
            (b'%', _) => (Operator::Remainder, Product, 1),
            (b'A'.., _) if self.state.is_other_syntax => {
                return word_operator(self.text.peek_word());
            }
            _ => return None,
        })
    }

    /// An operand of the binary operators, with its `@` suffix.
    #[inline]
    pub(in crate::asm) fn factor(&mut self) -> Parsed<Expr> {
        let mut factor = match (self.text.peek(), self.text.peek_at(1)) {
            (b'0'..=b'9', _) => self.number()?,
            (b'-', b'1'..=b'9') => {
                self.text.position += 1;
                let magnitude = self.number()?;
                self.negate(magnitude)?
            }
            (b'(' | b'-' | b'+' | b'~' | b'!', _) => self.nested()?,
            (b'\'', _) => {
                let byte = self.text.character_constant()?;
                self.text.skip_blanks();
                i64::from(byte).into()
            }
            _ => self.symbol()?,
        };
        if self.text.peek() == b'@' {
            self.suffix(&mut factor)?;
        }
        Ok(factor)
    }

    #[inline]
    fn negate(&mut self, expr: Expr) -> Parsed<Expr> {
        expr.negated().map_or_else(|| self.program.combine(0.into(), Operator::Subtract, expr), Ok)
    }

    fn suffix(&mut self, expr: &mut Expr) -> Parsed<()> {
        let start = self.text;
        while self.text.eat(b'@') {
            self.text.word();
        }
        let name = start.rest()[1..self.text.position - start.position].trim_ascii_end();
        let unknown = || start.fault(format!("unknown relocation suffix {}", quoted(name)));
        expr.modifier = (self.program.machine.modifier)(name).ok_or_else(unknown)?;
        Ok(())
    }

    fn nested(&mut self) -> Parsed<Expr> {
        if self.nesting >= MAX_NESTING {
            return Err(self.text.fault(format!("expressions nest at most {MAX_NESTING} deep")));
        }
        let opener = self.text.peek();
        self.text.advance(1);
        self.nesting += 1;
        let inner = if opener == b'(' { self.expression() } else { self.factor() };
        self.nesting -= 1;
        let inner = inner?;
        match opener {
            b'(' => self.text.expect(b')').map(|()| inner),
            b'-' => self.negate(inner),
            b'~' if let Some(number) = inner.complemented() => Ok(number),
            b'~' => self.program.combine(inner, Operator::Xor, (-1).into()),
            b'!' => {
                let is_zero = self.program.combine(inner, Operator::Equal, 0.into())?;
                self.program.combine(is_zero, Operator::And, 1.into())
            }
            _ => Ok(inner),
        }
    }

    fn symbol(&mut self) -> Parsed<Expr> {
        if !(super::is_word_byte(self.text.peek()) || self.text.peek() == b'"') {
            return Err(self.text.expected("an expression"));
        }
        let name = self.text.name()?;
        if matches!(*name, [b'.' | b'$']) {
            return Ok(self.program.label_at(self.program.here()));
        }
        if !self.state.formulas.is_empty()
            && let Some(formula) = self.state.formulas.get(&*name).cloned()
        {
            return self.formula(&formula);
        }
        let symbol = self.program.symbol(&name);
        Ok(self.program.refer_to(symbol))
    }

    /// The value that a text of `.eqv` has here.
    fn formula(&mut self, text: &[u8]) -> Parsed<Expr> {
        self.state.expanded += text.len() as u64;
        self.check_expansion(0)?;
        let nesting = self.nesting + 1;
        if nesting > MAX_NESTING {
            return Err("the expression is circular or too complex".into());
        }
        self.fragment(text, |p| {
            p.nesting = nesting;
            p.expression()
        })
    }

    /// A number, or a reference such as `1b` or `2f` to a numbered label.
    #[inline]
    fn number(&mut self) -> Parsed<Expr> {
        const SAFE_DIGITS: usize = 18;
        let word = self.text.peek_word();
        let is_decimal =
            word.iter().all(u8::is_ascii_digit) && (word[0] != b'0' || word.len() == 1);
        if !is_decimal || word.len() > SAFE_DIGITS {
            return self.other_number(word);
        }
        self.text.advance(word.len());
        Ok(word.iter().fold(0, |value, digit| 10 * value + i64::from(digit - b'0')).into())
    }

    fn other_number(&mut self, word: &[u8]) -> Parsed<Expr> {
        if let [digits @ .., direction @ (b'b' | b'f')] = word
            && digits.iter().all(u8::is_ascii_digit)
        {
            let label = match direction {
                b'f' => Some(self.state.numbered.next(digits, self.program)),
                _ => self.state.numbered.previous(digits),
            };
            let label = label.ok_or_else(|| self.text.fault("no such numbered label precedes"))?;
            self.text.advance(word.len());
            return Ok(label.into());
        }
        let start = self.text;
        let value = u64::try_from(self.wide_number()?);
        value.map(Expr::unsigned).map_err(|_| start.fault("the number does not fit in 64 bits"))
    }

    /// A number in any base. C's suffixes are allowed, since headers are shared with C.
    pub(super) fn wide_number(&mut self) -> Parsed<u128> {
        let word = self.text.peek_word();
        let (radix, digits) = match word {
            [b'0', b'x' | b'X', digits @ ..] => (16, digits),
            [b'0', b'b' | b'B', digits @ ..] => (2, digits),
            [b'0', ..] => (8, word),
            _ => (10, word),
        };
        let digits =
            str::from_utf8(digits).unwrap_or_default().trim_end_matches(['u', 'U', 'l', 'L']);
        let value =
            u128::from_str_radix(digits, radix).map_err(|_| self.text.expected("a number"))?;
        self.text.advance(word.len());
        Ok(value)
    }
}

/// The operators that Intel's syntax spells as words.
fn word_operator(word: &[u8]) -> Option<(Operator, Precedence, usize)> {
    let (operator, precedence) = match &word.to_ascii_lowercase()[..] {
        b"shl" => (Operator::ShiftLeft, Precedence::Product),
        b"shr" => (Operator::ShiftRight, Precedence::Product),
        b"mod" => (Operator::Remainder, Precedence::Product),
        b"and" => (Operator::And, Precedence::Bitwise),
        b"or" => (Operator::Or, Precedence::Bitwise),
        b"xor" => (Operator::Xor, Precedence::Bitwise),
        _ => return None,
    };
    Some((operator, precedence, word.len()))
}
