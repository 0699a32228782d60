//! Cuts text into preprocessing tokens (translation phases 2 and 3).

mod general;
mod punctuator;
mod quick;
mod skip;
mod wide;

use std::ops::Range;

pub(super) use general::Grammar;
use rustc_hash::FxHashMap;

use super::Preprocessor;
use crate::source::{Loc, PackedToken, Standard, Token, TokenFlags, TokenKind};

/// What white space means.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Mode {
    #[default]
    Code,
    /// Like `Code`, but comments are tokens (`-C`).
    Comments,
    /// The end of the line is a token, which is never consumed.
    Directive,
}

/// A place in a stretch of text that is followed by padding.
#[derive(Clone, Copy, Default)]
pub(super) struct Cursor {
    pub(super) at: usize,
    pub(super) start: usize,
    pub(super) end: usize,
    pub(super) mode: Mode,
}

impl Cursor {
    pub(super) fn new(text: Range<u32>, mode: Mode) -> Self {
        Self { at: text.start as usize, start: text.start as usize, end: text.end as usize, mode }
    }

    pub(super) fn loc(&self) -> Loc {
        Loc::from_raw(self.at as u32)
    }
}

/// The state of the lexer.
pub(super) struct Lexer {
    pub(super) cursor: Cursor,
    grammar: Grammar,
    spelling: Vec<u8>,
    /// The lengths that do not fit in a token, by the offset of the spelling.
    long_spellings: FxHashMap<u32, usize>,
}

impl Lexer {
    pub(super) fn new(grammar: Grammar) -> Self {
        Self {
            cursor: Cursor::default(),
            grammar,
            spelling: Vec::new(),
            long_spellings: FxHashMap::default(),
        }
    }

    /// A token whose spelling is `length` bytes of the text, from `offset` on.
    pub(super) fn spelled_token(
        &mut self,
        kind: TokenKind,
        loc: Loc,
        offset: u32,
        length: usize,
    ) -> Token {
        let saturated = u16::try_from(length).unwrap_or(u16::MAX);
        if saturated == u16::MAX {
            self.long_spellings.insert(offset, length);
        }
        Token { length: saturated, data: offset, ..Token::new(kind, loc) }
    }
}

impl Preprocessor {
    /// The text of a token, without line splices. A literal has its prefix and quotes.
    #[inline]
    pub(crate) fn spelling(&self, token: Token) -> &[u8] {
        match token.length {
            0 if token.kind.is_word() => self.names.text(token.name()).as_bytes(),
            0 if token.flags.contains(TokenFlags::DIGRAPH) => general::digraph(token.kind),
            0 => token.kind.text().as_bytes(),
            u16::MAX => &self.sources.text()[token.data as usize..]
                [..self.lexer.long_spellings[&token.data]],
            length => &self.sources.text()[token.data as usize..][..usize::from(length)],
        }
    }

    /// The spelling of a token, for a message.
    pub(super) fn describe(&self, token: Token) -> String {
        let spelling = String::from_utf8_lossy(self.spelling(token));
        if matches!(token.kind, TokenKind::End | TokenKind::Eof) {
            spelling.into_owned()
        } else {
            format!("'{spelling}'")
        }
    }

    /// A token with a spelling that is in no file.
    pub(super) fn make_token(&mut self, kind: TokenKind, loc: Loc, spelling: &[u8]) -> Token {
        let offset = self.sources.append(spelling);
        self.lexer.spelled_token(kind, loc, offset, spelling.len())
    }

    /// The next token of the text, whatever it means.
    #[inline(always)]
    pub(super) fn lex(&mut self) -> Token {
        self.lex_packed().unpack()
    }

    #[inline(never)]
    fn lex_packed(&mut self) -> PackedToken {
        match self.lex_common() {
            Some(token) => token.pack(),
            None => self.lex_uncommon(),
        }
    }

    /// The next token if it is among the commonest, which `#` and the end of the file are not.
    #[inline(always)]
    pub(super) fn lex_common(&mut self) -> Option<Token> {
        quick::scan_common(&mut self.lexer.cursor, self.sources.text(), &self.names)
    }

    #[inline(never)]
    pub(super) fn lex_uncommon(&mut self) -> PackedToken {
        match quick::scan(&mut self.lexer.cursor, self.sources.text(), &mut self.names) {
            Some(token) => token.pack(),
            None => self.lex_general().pack(),
        }
    }

    #[cold]
    fn lex_general(&mut self) -> Token {
        let (lexer, text) = (&mut self.lexer, self.sources.text());
        let lexeme =
            match general::Reader::new(text, lexer.cursor, lexer.grammar, &mut lexer.spelling)
                .read()
            {
                Ok(lexeme) => lexeme,
                Err(comment) => {
                    self.abandon_comment(comment);
                    return self.lex_general();
                }
            };
        lexer.cursor.at = lexeme.end;
        let loc = Loc::from_raw(lexeme.start as u32);
        let token = match lexeme.kind {
            TokenKind::Identifier => {
                let name = self.names.intern(&String::from_utf8_lossy(&lexer.spelling));
                if lexer.spelling.contains(&b'$') {
                    self.extension(Some(Standard::C99), loc, "'$' in an identifier");
                }
                Token { data: name.raw(), ..Token::new(self.names.kind(name), loc) }
            }
            kind if kind.is_punctuator() || lexer.spelling.is_empty() => Token::new(kind, loc),
            kind => {
                let is_intact = text[lexeme.start..lexeme.end] == lexer.spelling;
                let offset =
                    if is_intact { loc.raw() } else { self.sources.append(&lexer.spelling) };
                lexer.spelled_token(kind, loc, offset, lexer.spelling.len())
            }
        };
        Token { flags: lexeme.flags, ..token }
    }

    #[cold]
    fn abandon_comment(&mut self, start: usize) {
        self.diagnostics.fatal(Loc::from_raw(start as u32), "unterminated comment");
        self.lexer.cursor.at = self.lexer.cursor.end;
    }

    /// Moves to the end of the logical line without making tokens.
    #[inline]
    pub(super) fn skip_line(&mut self) {
        let cursor = &mut self.lexer.cursor;
        if self.sources.text()[cursor.at] == b'\n' {
            return;
        }
        match skip::line(self.sources.text(), cursor.at, cursor.end) {
            Ok(end) => cursor.at = end,
            Err(comment) => self.abandon_comment(comment),
        }
    }

    /// Where a `//` comment first starts in the rest of the file. Unless `anywhere`, directives and
    /// conditional groups are left out.
    pub(super) fn first_line_comment(&self, anywhere: bool) -> Option<Loc> {
        let (text, Cursor { mut at, end, .. }) = (self.sources.text(), self.lexer.cursor);
        let mut depth = 0_i32;
        while at < end {
            let (line_end, comment) = skip::code_of_line(text, at, end).ok()?;
            let directive =
                text[at..line_end].trim_ascii().strip_prefix(b"#").map(<[_]>::trim_ascii);
            depth += i32::from(directive.is_some_and(|name| name.starts_with(b"if")));
            depth -= i32::from(directive.is_some_and(|name| name.starts_with(b"endif")));
            let is_code = depth == 0 && directive.is_none();
            if comment.is_some_and(|second| anywhere || (is_code && text[second + 1] != b'*')) {
                return Some(Loc::from_raw(line_end as u32));
            }
            at = comment.map_or(line_end, |second| skip::line_comment(text, second, end)) + 1;
        }
        None
    }

    /// Moves past the `#` of the next directive. Returns whether the file has one.
    pub(super) fn skip_to_directive(&mut self) -> bool {
        loop {
            self.skip_line();
            let (cursor, text) = (&mut self.lexer.cursor, self.sources.text());
            if cursor.at >= cursor.end {
                return false;
            }
            cursor.at = wide::skip_indent(text, cursor.at + 1);
            if let [b'#', b' ' | b'a'..=b'z', ..] = text[cursor.at..] {
                cursor.at += 1;
                return true;
            }
            // Only these can be a `#` or hide one.
            let may_be_hash = matches!(text[cursor.at], b'#' | b'%' | b'/' | b'\\')
                || skip::is_blank(text[cursor.at]);
            if may_be_hash && self.lex_uncommon().unpack().kind == TokenKind::Hash {
                return true;
            }
        }
    }

    /// Reads the rest of a header name whose `<` was the last token, if it is closed on its line.
    pub(super) fn lex_angled_name(&mut self, opening: Loc) -> Option<Vec<u8>> {
        let (text, mut at, mut name) =
            (self.sources.text(), opening.raw() as usize + 1, Vec::with_capacity(32));
        loop {
            at = skip::splices(text, at);
            match text[at] {
                b'>' => break,
                b'\n' | 0 => return None,
                byte => name.push(byte),
            }
            at += 1;
        }
        self.lexer.cursor.at = at + 1;
        Some(name)
    }

    /// Runs `read` on other text, as the rest of a directive, and then returns to the file.
    pub(super) fn with_text<T>(
        &mut self,
        text: Range<u32>,
        read: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = std::mem::replace(&mut self.lexer.cursor, Cursor::new(text, Mode::Directive));
        let outcome = read(self);
        self.lexer.cursor = outer;
        outcome
    }

    /// Appends the spellings of `tokens` to `text`, with one space wherever there was white space.
    pub(super) fn spell_all(&self, tokens: &[Token], text: &mut Vec<u8>) {
        for (index, &token) in tokens.iter().enumerate() {
            if index > 0 && token.flags.contains(TokenFlags::SPACED) {
                text.push(b' ');
            }
            text.extend_from_slice(self.spelling(token));
        }
    }

    /// The tokens up to the end of the directive, unexpanded.
    pub(super) fn lex_line(&mut self) -> Vec<Token> {
        std::iter::repeat_with(|| self.lex())
            .take_while(|token| token.kind != TokenKind::End)
            .collect()
    }
}
