//! Cuts the operands of a macro call, `.irp` or `.ifc` into texts.
//!
//! GNU as first squeezes a line: comments go, a character constant becomes its number, and a blank
//! survives only between two bytes that could belong to words. Which those are depends on the
//! architecture, so on x86-64 `1 -2` is two arguments and `1 +2` is one.

use super::Parser;
use super::cursor::{Cursor, is_blank, is_word_byte};
use crate::asm::fault::Parsed;

impl Parser<'_, '_> {
    /// The rest of the statement, squeezed.
    pub(super) fn squeezed(&mut self) -> Parsed<Vec<u8>> {
        let word_like = self.program.machine.word_like;
        let is_word_like = |byte| is_word_byte(byte) || word_like.contains(&byte);
        let (mut text, mut is_after_word) = (Vec::new(), false);
        while !self.text.at_end() {
            let (start, byte) = (self.text, self.text.peek());
            if is_blank(byte) || start.rest().starts_with(b"/*") {
                self.text.skip_blanks();
                if self.text.position == start.position {
                    return Err(self.text.expected("an argument"));
                }
                let next = self.text.peek();
                if is_after_word && (is_word_like(next) || matches!(next, b'"' | b'\'' | b'\\')) {
                    text.push(b' ');
                }
                is_after_word = false;
            } else if byte == b'"' {
                self.text.skip_string()?;
                text.extend(&start.rest()[..self.text.position - start.position]);
                is_after_word = true;
            } else if byte == b'\'' {
                text.extend(self.text.character_constant()?.to_string().bytes());
            } else {
                text.push(byte);
                self.text.position += 1;
                is_after_word = is_word_like(byte);
            }
        }
        Ok(text)
    }
}

/// Where an argument ends, beside at a comma or a blank outside brackets.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Splitting {
    /// GNU's way: at a comma within brackets too.
    Eager,
    /// llvm-mc's way: not even at a blank beside an operator.
    Reluctant,
}

/// What is left of a squeezed text.
pub(super) struct Arguments<'t> {
    text: Cursor<'t>,
    splitting: Splitting,
}

impl<'t> Arguments<'t> {
    pub(super) fn new(text: &'t [u8], splitting: Splitting) -> Self {
        Self { text: Cursor::plain(text), splitting }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.text.rest().is_empty()
    }

    pub(super) fn take_rest(&mut self) -> Vec<u8> {
        let rest = self.text.rest();
        self.text.position += rest.len();
        rest.to_vec()
    }

    /// Takes `name` and then `separator`, if they are next and `is_wanted` knows the name.
    pub(super) fn take_name<T>(
        &mut self,
        separator: &[u8],
        is_wanted: impl FnOnce(&'t [u8]) -> Option<T>,
    ) -> Option<T> {
        let name = self.text.peek_word();
        let found =
            is_wanted(name).filter(|_| self.text.rest()[name.len()..].starts_with(separator))?;
        self.text.position += name.len() + separator.len();
        Some(found)
    }

    pub(super) fn eat(&mut self, text: &[u8]) -> bool {
        let is_next = self.text.rest().starts_with(text);
        self.text.position += if is_next { text.len() } else { 0 };
        is_next
    }

    pub(super) fn skip_separator(&mut self) {
        _ = self.eat(b" ") || self.eat(b",");
    }

    /// The next argument. One in quotes loses them.
    pub(super) fn take(&mut self) -> Vec<u8> {
        let value = if self.text.peek() == b'"' { self.quoted() } else { self.bare() };
        self.skip_separator();
        value
    }

    /// A doubled quote stands for one.
    fn quoted(&mut self) -> Vec<u8> {
        let mut value = Vec::new();
        loop {
            let string = self.string();
            value.extend(string.get(1..string.len() - 1).unwrap_or_default());
            if self.text.peek() != b'"' {
                return value;
            }
            value.push(b'"');
        }
    }

    fn string(&mut self) -> &'t [u8] {
        let start = self.text;
        // The text has been read once, so each string in it has its end.
        _ = self.text.skip_string();
        &start.rest()[..self.text.position - start.position]
    }

    fn bare(&mut self) -> Vec<u8> {
        let is_reluctant = self.splitting == Splitting::Reluctant;
        let is_operator = |byte: Option<&u8>| matches!(byte, Some(b'-' | b'*'));
        let (mut value, mut depth) = (Vec::new(), 0u32);
        while let [byte, ref later @ ..] = *self.text.rest() {
            match byte {
                b'"' => {
                    value.extend(self.string());
                    continue;
                }
                b',' if depth == 0 || !is_reluctant => break,
                b' ' if is_reluctant
                    && (is_operator(value.last()) || is_operator(later.first())) => {}
                b' ' if depth == 0 => break,
                b'(' | b'[' => depth += 1,
                b')' | b']' => depth = depth.saturating_sub(1),
                _ => {}
            }
            value.push(byte);
            self.text.position += 1;
        }
        value
    }
}
