//! The whole lexical grammar (C23 6.4), one character at a time, with line splices anywhere.

use super::{Cursor, Mode, punctuator, skip};
use crate::source::{Dialect, Standard, TokenFlags, TokenKind};

const DIGRAPHS: [(&[u8], TokenKind); 6] = [
    (b"%:%:", TokenKind::HashHash),
    (b"%:", TokenKind::Hash),
    (b"<:", TokenKind::LBracket),
    (b":>", TokenKind::RBracket),
    (b"<%", TokenKind::LBrace),
    (b"%>", TokenKind::RBrace),
];

/// How a digraph of this kind is spelled.
pub(super) fn digraph(kind: TokenKind) -> &'static [u8] {
    DIGRAPHS.iter().find(|digraph| digraph.1 == kind).map_or(b"", |digraph| digraph.0)
}

/// The parts of the grammar that depend on the language.
#[derive(Clone, Copy)]
pub(in crate::preprocess) struct Grammar {
    pub(in crate::preprocess) dialect: Dialect,
    pub(in crate::preprocess) dollars_in_names: bool,
}

/// A token that is not interned or stored yet.
pub(super) struct Lexeme {
    pub(super) kind: TokenKind,
    pub(super) flags: TokenFlags,
    pub(super) start: usize,
    pub(super) end: usize,
}

/// Reads one token. Its spelling, without splices, goes to `spelling`.
pub(super) struct Reader<'a> {
    text: &'a [u8],
    cursor: Cursor,
    grammar: Grammar,
    spelling: &'a mut Vec<u8>,
}

impl<'a> Reader<'a> {
    pub(super) fn new(
        text: &'a [u8],
        cursor: Cursor,
        grammar: Grammar,
        spelling: &'a mut Vec<u8>,
    ) -> Self {
        spelling.clear();
        Self { text, cursor, grammar, spelling }
    }

    /// The error is the offset of a comment that is never closed.
    pub(super) fn read(mut self) -> Result<Lexeme, usize> {
        let mut flags = TokenFlags::empty();
        flags.set(TokenFlags::LINE_START, self.cursor.at == self.cursor.start);
        loop {
            let start = skip::splices(self.text, self.cursor.at);
            self.cursor.at = start;
            let in_directive = self.cursor.mode == Mode::Directive;
            let first = self.text[start];
            let kind = match first {
                _ if start >= self.cursor.end && !in_directive => Some(TokenKind::Eof),
                byte if in_directive && (byte == b'\n' || start >= self.cursor.end) => {
                    Some(TokenKind::End)
                }
                byte if byte == b'\n' || byte == 0 || skip::is_blank(byte) => {
                    flags.set(
                        TokenFlags::LINE_START,
                        byte == b'\n' || flags.contains(TokenFlags::LINE_START),
                    );
                    self.cursor.at += 1;
                    None
                }
                b'/' if self.comment()? => (self.cursor.mode == Mode::Comments).then(|| {
                    self.spelling.extend_from_slice(&self.text[start..self.cursor.at]);
                    TokenKind::Verbatim
                }),
                _ => Some(self.token(&mut flags)),
            };
            match kind {
                Some(kind) => {
                    return Ok(Lexeme { kind, flags, start, end: self.cursor.at });
                }
                None => flags |= TokenFlags::SPACED,
            }
        }
    }

    /// The next characters. Past the end of the text they are zero.
    fn peek<const N: usize>(&self) -> [u8; N] {
        let mut at = self.cursor.at;
        std::array::from_fn(|_| {
            at = skip::splices(self.text, at) + 1;
            self.text[at - 1]
        })
    }

    fn advance(&mut self, count: usize) {
        for _ in 0..count {
            self.cursor.at = skip::splices(self.text, self.cursor.at) + 1;
        }
    }

    fn take(&mut self, count: usize) {
        for _ in 0..count {
            self.advance(1);
            self.spelling.push(self.text[self.cursor.at - 1]);
        }
    }

    /// Passes over a comment, if one starts here.
    fn comment(&mut self) -> Result<bool, usize> {
        let (start, dialect) = (self.cursor.at, self.grammar.dialect);
        match self.peek() {
            [_, b'*', _] => {
                self.advance(2);
                self.cursor.at =
                    skip::block_comment(self.text, self.cursor.at, self.cursor.end).ok_or(start)?;
            }
            // The one place where `//` has a meaning in C89.
            [_, b'/', b'*'] if !dialect.gnu && !dialect.at_least(Standard::C99) => {
                return Ok(false);
            }
            [_, b'/', _] => {
                self.advance(2);
                self.cursor.at = skip::line_comment(self.text, self.cursor.at, self.cursor.end);
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn token(&mut self, flags: &mut TokenFlags) -> TokenKind {
        let ahead = self.peek::<4>();
        if let [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] = ahead {
            return self.number();
        }
        if let Some(prefix) = self.literal_prefix(ahead) {
            self.take(prefix);
            return self.literal();
        }
        if self.take_name_character() {
            while self.take_name_character() {}
            return TokenKind::Identifier;
        }
        let has_digraphs = self.grammar.dialect.gnu || self.grammar.dialect.at_least(Standard::C94);
        let (kind, length) = match DIGRAPHS
            .iter()
            .find(|digraph| has_digraphs && ahead.starts_with(digraph.0))
        {
            Some(&(spelling, kind)) => {
                *flags |= TokenFlags::DIGRAPH;
                (kind, spelling.len())
            }
            None => punctuator::longest([ahead[0], ahead[1], ahead[2]])
                .unwrap_or((TokenKind::Stray, first_character(&ahead).map_or(1, char::len_utf8))),
        };
        self.take(length);
        kind
    }

    fn number(&mut self) -> TokenKind {
        let has_separators = self.grammar.dialect.at_least(Standard::C23);
        loop {
            match self.peek() {
                [b'e' | b'E' | b'p' | b'P', b'+' | b'-'] => self.take(2),
                [b'.' | b'0'..=b'9', _] => self.take(1),
                [b'\'', next]
                    if has_separators && (next.is_ascii_alphanumeric() || next == b'_') =>
                {
                    self.take(2)
                }
                _ if self.take_name_character() => {}
                _ => return TokenKind::Number,
            }
        }
    }

    /// The length of the encoding prefix, if a literal starts here.
    fn literal_prefix(&self, ahead: [u8; 4]) -> Option<usize> {
        let dialect = self.grammar.dialect;
        let has_unicode = dialect.at_least(if dialect.gnu { Standard::C99 } else { Standard::C11 });
        match ahead {
            [b'"' | b'\'', ..] => Some(0),
            [b'L', b'"' | b'\'', ..] => Some(1),
            [b'u' | b'U', b'"' | b'\'', ..] if has_unicode => Some(1),
            [b'u', b'8', b'"', _] if has_unicode => Some(2),
            [b'u', b'8', b'\'', _] if dialect.at_least(Standard::C23) => Some(2),
            _ => None,
        }
    }

    fn literal(&mut self) -> TokenKind {
        let quote = skip::splices(self.text, self.cursor.at);
        let (kind, end) = match skip::literal(self.text, quote, self.cursor.end) {
            Ok(end) if self.text[quote] == b'"' => (TokenKind::StringLiteral, end),
            Ok(end) => (TokenKind::CharLiteral, end),
            Err(line_end) => (TokenKind::Stray, line_end),
        };
        while skip::splices(self.text, self.cursor.at) < end {
            self.take(1);
        }
        kind
    }

    /// Takes a character that a name may hold, as UTF-8 however it is written.
    fn take_name_character(&mut self) -> bool {
        let found = match self.peek() {
            [b'\\', b'u'] => self.universal_character(4),
            [b'\\', b'U'] => self.universal_character(8),
            [byte, _] if byte.is_ascii() => Some((char::from(byte), 1)),
            _ => first_character(&self.peek::<4>())
                .map(|character| (character, character.len_utf8())),
        };
        let Some((character, length)) =
            found.filter(|&(character, _)| self.is_name_character(character))
        else {
            return false;
        };
        self.spelling.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
        self.advance(length);
        true
    }

    fn is_name_character(&self, character: char) -> bool {
        match character {
            '$' => self.grammar.dollars_in_names,
            '_' => true,
            // C11 Annex D, which gcc follows, also admits the symbols beyond the basic plane.
            '\u{10000}'..='\u{efffd}' => true,
            _ if self.spelling.is_empty() => unicode_ident::is_xid_start(character),
            _ => unicode_ident::is_xid_continue(character),
        }
    }

    fn universal_character(&self, digits: usize) -> Option<(char, usize)> {
        let append = |code: u32, &digit: &u8| Some(code << 4 | char::from(digit).to_digit(16)?);
        let code = self.peek::<10>()[2..2 + digits].iter().try_fold(0, append)?;
        char::from_u32(code)
            .filter(|&character| !character.is_ascii() || character == '$')
            .map(|character| (character, 2 + digits))
    }
}

fn first_character(bytes: &[u8]) -> Option<char> {
    bytes.utf8_chunks().next()?.valid().chars().next()
}
