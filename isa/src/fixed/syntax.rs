//! The text that follows a form's mnemonic.
//!
//! It is stored as it is printed, but for the pieces that begin with a control character. An
//! operand's index and a count are one byte each, and `END` closes a piece of varying length.

const OPERAND: u8 = 1;
const DIGITS: u8 = 2;
const REPEAT: u8 = 3;
const LIST: u8 = 4;
const CONSTANT: u8 = 5;
const END: u8 = 0x1f;

#[derive(Clone, Copy)]
pub(super) enum Token {
    Byte(u8),
    Operand(usize),
    /// A number within a word, as in `s3_0_c1_c0_0`.
    Digits(usize),
    /// An earlier operand again, or the register that comes `step` after it. `kind` is its place
    /// among the form's kinds, where those that no operand has come last.
    Repeat {
        operand: usize,
        step: u8,
        kind: usize,
    },
    /// `count` registers in a row and in braces, each with the suffix.
    List {
        operand: usize,
        count: u8,
        suffix: &'static [u8],
    },
    /// A number that is part of the form, which a text may write in any way.
    Constant(&'static [u8]),
}

/// The tokens that are left.
#[derive(Clone, Copy)]
pub(super) struct Syntax(pub &'static [u8]);

impl Syntax {
    /// Takes the next token if it is an operand.
    #[inline(always)]
    pub(super) fn next_operand(&mut self) -> Option<usize> {
        let [OPERAND, operand, rest @ ..] = self.0 else { return None };
        self.0 = rest;
        Some((*operand).into())
    }

    /// Takes a comma and its space, if they are next.
    #[inline(always)]
    pub(super) fn next_comma(&mut self) -> bool {
        self.0.strip_prefix(b", ").inspect(|&rest| self.0 = rest).is_some()
    }
}

impl Iterator for Syntax {
    type Item = Token;

    #[inline(always)]
    fn next(&mut self) -> Option<Token> {
        let token;
        (token, self.0) = match self.0 {
            [OPERAND, operand, rest @ ..] => (Token::Operand((*operand).into()), rest),
            [DIGITS, operand, rest @ ..] => (Token::Digits((*operand).into()), rest),
            [REPEAT, operand, step, kind, rest @ ..] => (
                Token::Repeat { operand: (*operand).into(), step: *step, kind: (*kind).into() },
                rest,
            ),
            [LIST, operand, count, rest @ ..] => {
                let (suffix, rest) = until_end(rest)?;
                (Token::List { operand: (*operand).into(), count: *count, suffix }, rest)
            }
            [CONSTANT, rest @ ..] => until_end(rest).map(|it| (Token::Constant(it.0), it.1))?,
            [byte, rest @ ..] => (Token::Byte(*byte), rest),
            [] => return None,
        };
        Some(token)
    }
}

fn until_end(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let end = bytes.iter().position(|&byte| byte == END)?;
    Some((&bytes[..end], &bytes[end + 1..]))
}
