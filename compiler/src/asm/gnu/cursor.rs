//! Reads the words, numbers and strings of a statement straight from the text.
//!
//! Every method that consumes something also consumes the blanks after it.

use std::borrow::Cow;

use crate::asm::fault::{Fault, Parsed};

#[derive(Clone, Copy)]
pub(in crate::asm) struct Cursor<'t> {
    pub(super) text: &'t [u8],
    pub(super) position: usize,
    has_hash_comments: bool,
}

const IS_WORD_BYTE: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0;
    while byte < table.len() {
        table[byte] = matches!(byte as u8, b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'.' | b'$' | 0x80..);
        byte += 1;
    }
    table
};

#[inline]
pub(crate) fn is_word_byte(byte: u8) -> bool {
    IS_WORD_BYTE[usize::from(byte)]
}

#[inline]
pub(super) fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\r' | b'\x0C')
}

impl<'t> Cursor<'t> {
    pub(super) fn new(text: &'t [u8], machine: &crate::asm::machine::Machine) -> Self {
        Self { text, position: 0, has_hash_comments: machine.has_hash_comments }
    }

    /// For a text that has no comments.
    pub(super) fn plain(text: &'t [u8]) -> Self {
        Self { text, position: 0, has_hash_comments: false }
    }

    /// The next byte; a newline at the end of the text.
    #[inline]
    pub(in crate::asm) fn peek(&self) -> u8 {
        self.peek_at(0)
    }

    #[inline]
    pub(in crate::asm) fn peek_at(&self, ahead: usize) -> u8 {
        self.text.get(self.position + ahead).copied().unwrap_or(b'\n')
    }

    #[inline]
    pub(super) fn rest(&self) -> &'t [u8] {
        self.text.get(self.position..).unwrap_or_default()
    }

    #[inline]
    pub(in crate::asm) fn advance(&mut self, count: usize) {
        self.position += count;
        if matches!(self.peek(), 0..=b' ' | b'/') {
            self.skip_blanks();
        }
    }

    #[inline]
    pub(super) fn skip_blanks(&mut self) {
        loop {
            match self.peek() {
                byte if is_blank(byte) => self.position += 1,
                b'/' if self.peek_at(1) == b'*' && self.skip_block_comment() => {}
                _ => return,
            }
        }
    }

    /// A comment without an end stays, and is then an error.
    #[cold]
    fn skip_block_comment(&mut self) -> bool {
        let length = memchr::memmem::find(&self.rest()[2..], b"*/");
        self.position += length.map_or(0, |length| length + 4);
        length.is_some()
    }

    #[inline]
    pub(in crate::asm) fn eat(&mut self, byte: u8) -> bool {
        let is_next = self.peek() == byte;
        if is_next {
            self.advance(1);
        }
        is_next
    }

    #[inline]
    pub(in crate::asm) fn expect(&mut self, byte: u8) -> Parsed<()> {
        if self.eat(byte) { Ok(()) } else { Err(self.expected(&format!("'{}'", char::from(byte)))) }
    }

    /// Consumes the word `keyword`, in either case, if it is next.
    pub(in crate::asm) fn eat_word(&mut self, keyword: &str) -> bool {
        let is_next = self.peek_word().eq_ignore_ascii_case(keyword.as_bytes());
        if is_next {
            self.advance(keyword.len());
        }
        is_next
    }

    /// The letters, digits, `_`, `.` and `$` that come next, if any.
    #[inline]
    pub(in crate::asm) fn peek_word(&self) -> &'t [u8] {
        let rest = self.rest();
        &rest[..rest.iter().position(|&byte| !is_word_byte(byte)).unwrap_or(rest.len())]
    }

    #[inline]
    pub(in crate::asm) fn word(&mut self) -> &'t [u8] {
        let word = self.peek_word();
        self.advance(word.len());
        word
    }

    /// Whether no blank lies between the last word and the next byte.
    pub(in crate::asm) fn is_within_word(&self) -> bool {
        self.text[..self.position].last().is_some_and(|&byte| is_word_byte(byte))
    }

    /// A symbol's name, which may be in quotes.
    #[inline]
    pub(in crate::asm) fn name(&mut self) -> Parsed<Cow<'t, [u8]>> {
        match self.peek() {
            b'"' => self.string().map(Cow::Owned),
            byte if is_word_byte(byte) && !byte.is_ascii_digit() => Ok(self.word().into()),
            _ => Err(self.expected("a name")),
        }
    }

    /// A string, or else the text up to a comma or a blank.
    pub(super) fn loose_name(&mut self) -> Parsed<Cow<'t, [u8]>> {
        let start = *self;
        while !(self.at_end() || matches!(self.peek(), b',' | b'"') || is_blank(self.peek())) {
            self.position += 1;
        }
        let name = &start.rest()[..self.position - start.position];
        self.skip_blanks();
        if name.is_empty() { self.name() } else { Ok(name.into()) }
    }

    pub(super) fn string(&mut self) -> Parsed<Vec<u8>> {
        self.skip_string().inspect(|_| self.advance(0))
    }

    /// Like [`Self::string`], but the blanks after it stay.
    pub(super) fn skip_string(&mut self) -> Parsed<Vec<u8>> {
        if self.peek() != b'"' {
            return Err(self.expected("a string"));
        }
        let (start, mut bytes) = (self.position, Vec::new());
        self.position += 1;
        loop {
            let rest = self.rest();
            let plain = memchr::memchr3(b'"', b'\\', b'\n', rest).unwrap_or(rest.len());
            bytes.extend_from_slice(&rest[..plain]);
            self.position += plain;
            match self.peek() {
                b'"' => break,
                b'\n' => return Err(Fault::from("the string has no closing quote").at(start)),
                _ => bytes.push(self.character()?),
            }
        }
        self.position += 1;
        Ok(bytes)
    }

    /// `'c` or `'c'`. The blanks after it stay. It has fewer escapes than a string: `'\0` is the digit.
    pub(super) fn character_constant(&mut self) -> Parsed<u8> {
        self.position += 1;
        if self.peek() == b'\\' && matches!(self.peek_at(1), b'0'..=b'9' | b'x' | b'X' | b'v') {
            self.position += 1;
        }
        let byte = self.character()?;
        self.position += usize::from(self.peek() == b'\'');
        Ok(byte)
    }

    /// One byte of a string or character constant, which may be an escape sequence.
    fn character(&mut self) -> Parsed<u8> {
        let (byte, length) = match (self.peek(), self.peek_at(1)) {
            (b'\n', _) | (b'\\', b'\n') => return Err(self.expected("a character")),
            // GNU as takes 8 and 9 for octal digits too.
            (b'\\', b'0'..=b'9') => return Ok(self.escaped_number(1, 8, 3)),
            (b'\\', b'x' | b'X') => return Ok(self.escaped_number(2, 16, usize::MAX)),
            (b'\\', b'b') => (8, 2),
            (b'\\', b'f') => (12, 2),
            (b'\\', b'n') => (b'\n', 2),
            (b'\\', b'r') => (b'\r', 2),
            (b'\\', b't') => (b'\t', 2),
            (b'\\', b'v') => (11, 2),
            (b'\\', other) => (other, 2),
            (plain, _) => (plain, 1),
        };
        self.position += length;
        Ok(byte)
    }

    fn escaped_number(&mut self, prefix: usize, radix: u8, max_digits: usize) -> u8 {
        self.position += prefix;
        let digits = self.rest().iter().take(max_digits);
        digits.map_while(|&byte| char::from(byte).to_digit(radix.max(10).into())).fold(
            0,
            |value, digit| {
                self.position += 1;
                value.wrapping_mul(radix).wrapping_add(digit as u8)
            },
        )
    }

    /// Whether the statement is over.
    #[inline]
    pub(in crate::asm) fn at_end(&self) -> bool {
        match self.peek() {
            b'\n' | b';' => true,
            b'#' => self.has_hash_comments,
            b'/' => self.peek_at(1) == b'/',
            _ => false,
        }
    }

    /// Moves to the end of the statement, past strings and comments.
    pub(in crate::asm) fn skip_statement(&mut self) {
        const IS_PLAIN: u64 =
            !(1 << b'\n' | 1 << b'"' | 1 << b'#' | 1 << b'\'' | 1 << b'/' | 1 << b';');
        while !self.at_end() {
            match (self.peek(), self.peek_at(1)) {
                (b'"', _) => drop(self.string()),
                (b'\'', _) => drop(self.character_constant()),
                (b'/', b'*') if self.skip_block_comment() => {}
                (b'/', b'*') => self.position = self.text.len(),
                _ => {
                    // Of the bytes that may start or end something, none is above a semicolon.
                    let is_plain = |byte: u8| byte > b';' || IS_PLAIN >> byte & 1 == 1;
                    let later = self.rest()[1..].iter().take_while(|&&byte| is_plain(byte));
                    self.position += 1 + later.count();
                }
            }
        }
    }

    /// Moves from the end of a statement to the start of the next, and says whether there is one.
    #[inline]
    pub(super) fn next_statement(&mut self) -> bool {
        while self.position < self.text.len() {
            match self.peek() {
                byte if is_blank(byte) => self.position += 1,
                b'\n' | b';' => self.position += 1,
                b'/' if self.peek_at(1) == b'*' => {
                    if !self.skip_block_comment() {
                        return true;
                    }
                }
                b'#' | b'/' => {
                    let rest = self.rest();
                    self.position += memchr::memchr(b'\n', rest).unwrap_or(rest.len());
                }
                _ => return true,
            }
        }
        false
    }

    #[cold]
    pub(in crate::asm) fn expected(&self, what: &str) -> Fault {
        let message = match self.peek_word() {
            _ if self.at_end() => format!("expected {what} before the end of the statement"),
            _ if self.rest().starts_with(b"/*") => "the comment has no end".into(),
            [] => format!("expected {what}, not '{}'", self.peek().escape_ascii()),
            word => format!("expected {what}, not {}", crate::asm::fault::quoted(word)),
        };
        self.fault(message)
    }

    /// A mistake at the current position.
    #[cold]
    pub(in crate::asm) fn fault(&self, message: impl Into<Fault>) -> Fault {
        message.into().at(self.position)
    }
}
