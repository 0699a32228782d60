//! Evaluates the controlling expression of `#if` in `intmax_t` and `uintmax_t` (C23 6.10.2).

use crate::diagnostics::Warning;
use crate::preprocess::{Mistake, Preprocessor, escape};
use crate::source::{Token, TokenKind};
use crate::target::Signedness;

/// How deeply parentheses and prefix operators may nest.
const MAX_DEPTH: u32 = 1024;

#[derive(Clone, Copy)]
struct Value {
    bits: u64,
    is_unsigned: bool,
}

impl Value {
    fn signed(value: i64) -> Self {
        Self { bits: value as u64, is_unsigned: false }
    }

    fn truth(holds: bool) -> Self {
        Self::signed(i64::from(holds))
    }

    fn exact(self) -> i128 {
        if self.is_unsigned { i128::from(self.bits) } else { i128::from(self.bits as i64) }
    }
}

fn precedence(operator: TokenKind) -> Option<u8> {
    use TokenKind::*;
    Some(match operator {
        Comma => 0,
        Question => 1,
        PipePipe => 2,
        AmpAmp => 3,
        Pipe => 4,
        Caret => 5,
        Amp => 6,
        EqEq | Ne => 7,
        Lt | Gt | Le | Ge => 8,
        Shl | Shr => 9,
        Plus | Minus => 10,
        Star | Slash | Percent => 11,
        _ => return None,
    })
}

/// Applies a binary operator. Gives `None` for a division by zero.
fn apply(operator: TokenKind, left: Value, right: Value) -> Option<Value> {
    use TokenKind::*;
    let is_unsigned = left.is_unsigned || right.is_unsigned;
    let (a, b) = (Value { is_unsigned, ..left }.exact(), Value { is_unsigned, ..right }.exact());
    let arithmetic = |exact: i128| Value { bits: exact as u64, is_unsigned };
    Some(match operator {
        Plus => arithmetic(a + b),
        Minus => arithmetic(a - b),
        Star => arithmetic(a.wrapping_mul(b)),
        Slash => arithmetic(a.checked_div(b)?),
        Percent => arithmetic(a.checked_rem(b)?),
        Amp => arithmetic(a & b),
        Pipe => arithmetic(a | b),
        Caret => arithmetic(a ^ b),
        Lt => Value::truth(a < b),
        Gt => Value::truth(a > b),
        Le => Value::truth(a <= b),
        Ge => Value::truth(a >= b),
        EqEq => Value::truth(a == b),
        Ne => Value::truth(a != b),
        AmpAmp => Value::truth(a != 0 && b != 0),
        PipePipe => Value::truth(a != 0 || b != 0),
        Shl | Shr => {
            // As in gcc, a negative count shifts the other way.
            let count = right.exact().unsigned_abs().min(64) as u32;
            let goes_left = (operator == Shl) == (right.exact() >= 0);
            Value {
                bits: (if goes_left { left.exact() << count } else { left.exact() >> count })
                    as u64,
                ..left
            }
        }
        _ => right,
    })
}

/// The value of an integer constant, or what is wrong with it.
fn integer(spelling: &[u8]) -> Result<Value, &'static str> {
    let (radix, rest) = match spelling {
        [b'0', b'x' | b'X', rest @ ..] => (16, rest),
        [b'0', b'b' | b'B', rest @ ..] => (2, rest),
        [b'0', ..] => (8, spelling),
        _ => (10, spelling),
    };
    let length =
        rest.iter().take_while(|&&byte| byte == b'\'' || char::from(byte).is_digit(radix)).count();
    let (digits, suffix) = rest.split_at(length);
    let size = match suffix {
        [b'u' | b'U', size @ ..] | [size @ .., b'u' | b'U'] => size,
        _ => suffix,
    };
    if digits.is_empty() || !matches!(size, b"" | b"l" | b"L" | b"ll" | b"LL" | b"wb" | b"WB") {
        return Err("is not an integer constant");
    }
    let mut digits = digits.iter().filter_map(|&byte| char::from(byte).to_digit(radix));
    let bits = digits
        .try_fold(0_u64, |bits, digit| bits.checked_mul(radix.into())?.checked_add(digit.into()));
    let bits = bits.ok_or("is too large for any integer type")?;
    Ok(Value { bits, is_unsigned: size.len() != suffix.len() || i64::try_from(bits).is_err() })
}

pub(super) fn integer_constant(spelling: &[u8]) -> Option<u64> {
    integer(spelling).ok().map(|value| value.bits)
}

struct Evaluator<'a> {
    pp: &'a mut Preprocessor,
    token: Token,
    /// Whether the operand at hand is evaluated, and not only parsed.
    is_live: bool,
    depth: u32,
}

impl Preprocessor {
    /// Reads the rest of the line as a condition.
    pub(super) fn condition(&mut self) -> Result<bool, Mistake> {
        let (value, last) = self.integer_expression()?;
        if last.kind == TokenKind::End {
            Ok(value != 0)
        } else {
            Err(self.expected("an operator", last))
        }
    }

    /// Reads an expression, and gives its value and the token after it.
    pub(super) fn integer_expression(&mut self) -> Result<(i128, Token), Mistake> {
        let mut evaluator = Evaluator { token: self.next(), pp: self, is_live: true, depth: 0 };
        Ok((evaluator.binary(0)?.exact(), evaluator.token))
    }
}

impl Evaluator<'_> {
    fn advance(&mut self) -> Token {
        std::mem::replace(&mut self.token, self.pp.next())
    }

    fn expect(&mut self, kind: TokenKind) -> Result<(), Mistake> {
        self.pp.check(self.token, kind)?;
        self.advance();
        Ok(())
    }

    fn nested(
        &mut self,
        parse: impl FnOnce(&mut Self) -> Result<Value, Mistake>,
    ) -> Result<Value, Mistake> {
        if self.depth == MAX_DEPTH {
            return Err(Mistake::new(
                self.token.loc,
                format_args!("the expression is nested more than {MAX_DEPTH} deep"),
            ));
        }
        self.depth += 1;
        let value = parse(self);
        self.depth -= 1;
        value
    }

    /// Parses operators that bind at least as tightly as `lowest`.
    fn binary(&mut self, lowest: u8) -> Result<Value, Mistake> {
        let mut left = self.unary()?;
        while let Some(level) = precedence(self.token.kind).filter(|&level| level >= lowest) {
            let (operator, was_live) = (self.advance(), self.is_live);
            self.is_live &= match operator.kind {
                TokenKind::AmpAmp | TokenKind::Question => left.bits != 0,
                TokenKind::PipePipe => left.bits == 0,
                _ => true,
            };
            left = if operator.kind == TokenKind::Question {
                let then = self.nested(|this| this.binary(0))?;
                self.expect(TokenKind::Colon)?;
                self.is_live = was_live && left.bits == 0;
                let otherwise = self.nested(|this| this.binary(level))?;
                let bits = if left.bits != 0 { then.bits } else { otherwise.bits };
                Value { bits, is_unsigned: then.is_unsigned || otherwise.is_unsigned }
            } else {
                let right = self.nested(|this| this.binary(level + 1))?;
                let unevaluated =
                    Value { bits: 0, is_unsigned: left.is_unsigned || right.is_unsigned };
                if was_live && self.pp.diagnostics.is_enabled(Warning::Pedantic) {
                    self.check_operation(operator, left, right);
                }
                let value =
                    apply(operator.kind, left, right).or((!was_live).then_some(unevaluated));
                value.ok_or_else(|| Mistake::new(operator.loc, "division by zero in #if"))?
            };
            self.is_live = was_live;
        }
        Ok(left)
    }

    #[cold]
    fn check_operation(&mut self, operator: Token, left: Value, right: Value) {
        let (a, b) = (left.bits as i64, right.bits as i64);
        let exact = match operator.kind {
            TokenKind::Comma => return self.pp.extension(None, operator.loc, "a comma in #if"),
            _ if left.is_unsigned || right.is_unsigned => return,
            TokenKind::Plus => a.checked_add(b),
            TokenKind::Minus => a.checked_sub(b),
            TokenKind::Star => a.checked_mul(b),
            _ => return,
        };
        if exact.is_none() {
            self.pp.extension(None, operator.loc, "overflow in #if");
        }
    }

    fn unary(&mut self) -> Result<Value, Mistake> {
        let operator = self.token.kind;
        if !matches!(
            operator,
            TokenKind::Plus | TokenKind::Minus | TokenKind::Tilde | TokenKind::Bang
        ) {
            return self.primary();
        }
        self.advance();
        let operand = self.nested(Self::unary)?;
        Ok(match operator {
            TokenKind::Minus => Value { bits: operand.bits.wrapping_neg(), ..operand },
            TokenKind::Tilde => Value { bits: !operand.bits, ..operand },
            TokenKind::Bang => Value::truth(operand.bits == 0),
            _ => operand,
        })
    }

    fn primary(&mut self) -> Result<Value, Mistake> {
        let token = self.token;
        if token.kind == TokenKind::Number && self.pp.checks_numbers() {
            self.pp.check_number(token);
        }
        let value = match token.kind {
            TokenKind::LParen => {
                self.advance();
                let value = self.nested(|this| this.binary(0))?;
                self.pp.check(self.token, TokenKind::RParen)?;
                value
            }
            TokenKind::Number => integer(self.pp.spelling(token)).map_err(|problem| {
                Mistake::new(token.loc, format_args!("{} {problem}", self.pp.describe(token)))
            })?,
            TokenKind::CharLiteral => self.character(token)?,
            TokenKind::True | TokenKind::False => Value::truth(token.kind == TokenKind::True),
            kind if kind.is_word() && token.name() == self.pp.words.defined => self.defined()?,
            kind if kind.is_word() => return self.unknown_name(),
            _ => return Err(self.pp.expected("a value", token)),
        };
        self.advance();
        Ok(value)
    }

    fn defined(&mut self) -> Result<Value, Mistake> {
        if self.token.loc.is_expanded() {
            let what = "a 'defined' that comes from a macro";
            self.pp.disallow(Warning::ExpansionToDefined, None, self.token.loc, what);
        }
        let first = self.pp.next_unexpanded();
        let name = if first.kind == TokenKind::LParen { self.pp.next_unexpanded() } else { first };
        if !name.kind.is_word() {
            return Err(self.pp.expected("a macro name after 'defined'", name));
        }
        if first.kind == TokenKind::LParen {
            let closing = self.pp.next_unexpanded();
            self.pp.check(closing, TokenKind::RParen)?;
        }
        self.pp.refuse_poisoned(name)?;
        Ok(Value::truth(self.pp.is_defined(name.name())))
    }

    fn unknown_name(&mut self) -> Result<Value, Mistake> {
        let name = self.advance();
        let text = self.pp.names.text(name.name());
        if self.token.kind == TokenKind::LParen {
            return Err(Mistake::new(
                name.loc,
                format_args!("function-like macro '{text}' is not defined"),
            ));
        }
        if self.is_live
            && self.pp.diagnostics.is_enabled(Warning::Undef)
            && !self.pp.is_defined(name.name())
        {
            self.pp.diagnostics.warning(
                Warning::Undef,
                name.loc,
                format_args!("'{text}' is not defined, evaluates to 0"),
            );
        }
        Ok(Value::signed(0))
    }

    fn character(&self, token: Token) -> Result<Value, Mistake> {
        let spelling = self.pp.spelling(token);
        let (prefix, quoted) =
            spelling.split_at(spelling.iter().take_while(|&&byte| byte != b'\'').count());
        let contents = &quoted[1..quoted.len() - 1];
        let units = if prefix.is_empty() {
            escape::bytes(contents).into_iter().map(u32::from).collect()
        } else {
            escape::characters(contents)
        };
        let target = self.pp.target;
        Ok(match (prefix, units.as_slice()) {
            (_, []) => return Err(Mistake::new(token.loc, "empty character constant")),
            (b"", &[only]) if target.char_sign == Signedness::Signed => {
                Value::signed((only as i8).into())
            }
            (b"", &[only]) => Value { bits: only.into(), is_unsigned: true },
            (b"", _) => {
                Value::signed((units.iter().fold(0, |bits, unit| bits << 8 | unit) as i32).into())
            }
            (b"L", &[.., last]) if target.wchar_sign == Signedness::Signed => {
                Value::signed((last as i32).into())
            }
            (_, &[.., last]) => Value { bits: last.into(), is_unsigned: true },
        })
    }
}
