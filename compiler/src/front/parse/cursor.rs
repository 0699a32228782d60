//! The parser's position in the stream of tokens: reading, looking ahead, and skipping after an error.

use super::{Parsed, Parser, SyntaxError};
use crate::front::ast::ExprId;
use crate::front::check::{attributes, linkage, pedantic, settings};
use crate::front::context::error;
use crate::preprocess::Pragma;
use crate::source::{Loc, Name, Standard, Token, TokenKind};

/// The deepest nesting of parentheses, operators, statements and declarators, all counted together.
pub(super) const MAX_NESTING: u32 = 10_000;

impl Parser<'_, '_> {
    /// Moves on, and gives the token that was current.
    #[inline]
    pub(super) fn advance(&mut self) -> Token {
        let next = self.ahead.pop().unwrap_or_else(|| self.read());
        self.previous = self.token.loc;
        std::mem::replace(&mut self.token, next)
    }

    #[inline]
    fn read(&mut self) -> Token {
        let token = self.cx.pp.next();
        if matches!(token.kind, TokenKind::Pragma | TokenKind::Stray) {
            self.read_past(token)
        } else {
            token
        }
    }

    /// Deals with the tokens that are no part of the grammar.
    #[cold]
    fn read_past(&mut self, mut token: Token) -> Token {
        loop {
            let skipped = token.kind;
            match skipped {
                TokenKind::Pragma => self.pragma(token),
                TokenKind::Stray => self.stray(token),
                _ => return token,
            }
            token = self.cx.pp.next();
            if skipped == TokenKind::Stray {
                self.after_stray = Some(token.loc);
            }
        }
    }

    fn pragma(&mut self, token: Token) {
        let cx = &mut self.cx;
        match cx.pp.pragma(token) {
            Pragma::Pack(limit) => self.pack = limit,
            Pragma::Options(options) => settings::pragma(cx, options, token.loc),
            Pragma::Weak { name, target } => linkage::pragma_weak(cx, name, target, token.loc),
            Pragma::Visibility(name) => {
                cx.linker.visibility =
                    name.and_then(|name| attributes::visibility(cx, name, token.loc))
            }
            Pragma::RedefineExtname { name, symbol } => {
                linkage::pragma_rename(cx, name, symbol, token.loc)
            }
        }
    }

    fn stray(&mut self, token: Token) {
        let spelling = self.cx.pp.spelling(token);
        let message = match (
            spelling.iter().find(|byte| matches!(byte, b'"' | b'\'')),
            str::from_utf8(spelling),
        ) {
            (Some(&quote), _) => format!("missing terminating {} character", char::from(quote)),
            (None, Ok(text)) if text.is_ascii() => {
                format!("stray '{}' in the program", text.escape_debug())
            }
            (None, Ok(text)) => {
                format!("stray '{text}' ({}) in the program", text.escape_unicode())
            }
            (None, Err(_)) => {
                format!("stray '{}' in the program, which is not UTF-8", spelling.escape_ascii())
            }
        };
        self.cx.pp.diagnostics.error(token.loc, message);
    }

    /// The token after the current one.
    #[inline]
    pub(super) fn peek(&mut self) -> Token {
        match self.ahead.last() {
            Some(&next) => next,
            None => {
                let next = self.read();
                self.ahead.push(next);
                next
            }
        }
    }

    #[inline]
    pub(super) fn at(&self, kind: TokenKind) -> bool {
        self.token.kind == kind
    }

    #[inline]
    pub(super) fn eat(&mut self, kind: TokenKind) -> bool {
        let is_there = self.at(kind);
        if is_there {
            self.advance();
        }
        is_there
    }

    #[inline]
    pub(super) fn expect(&mut self, kind: TokenKind) -> Parsed<()> {
        if self.eat(kind) { Ok(()) } else { self.missing(kind) }
    }

    /// Reports a missing token. After a line that only lacks its semicolon, parsing simply goes on.
    #[cold]
    fn missing(&mut self, kind: TokenKind) -> Parsed<()> {
        let sources = &self.cx.pp.sources;
        let line = |loc| {
            sources
                .position(sources.expansion_site(loc))
                .map(|position| (position.file, position.line))
        };
        if kind == TokenKind::Semicolon
            && (self.at(TokenKind::RBrace) || line(self.previous) != line(self.token.loc))
        {
            error!(self.cx, self.previous, "expected ';' after this");
            return Ok(());
        }
        Err(self.expected(&format!("'{}'", kind.text())))
    }

    #[cold]
    pub(super) fn expected(&mut self, what: &str) -> SyntaxError {
        if self.after_stray == Some(self.token.loc) {
            return SyntaxError;
        }
        if self.at(TokenKind::Eof) {
            // Each enclosing construct is about to miss its end as well.
            self.cx
                .pp
                .diagnostics
                .fatal(self.previous, format_args!("expected {what} at the end of the input"));
        } else {
            let found = String::from_utf8_lossy(self.cx.pp.spelling(self.token));
            error!(self.cx, self.token.loc, "expected {what} before '{found:.40}'");
        }
        SyntaxError
    }

    /// Reports an error after which the construct cannot be read on.
    #[cold]
    pub(super) fn fail(&mut self, loc: Loc, message: &str) -> SyntaxError {
        self.cx.pp.diagnostics.error(loc, message);
        SyntaxError
    }

    #[inline]
    pub(super) fn identifier(&mut self) -> Parsed<(Name, Loc)> {
        if !self.at(TokenKind::Identifier) {
            return Err(self.expected("an identifier"));
        }
        let token = self.advance();
        Ok((token.name(), token.loc))
    }

    /// Reads any `__extension__` before a declaration or statement. Whoever reads the list that it is
    /// in ends the effect.
    #[inline]
    pub(super) fn eat_extensions(&mut self) {
        while self.eat(TokenKind::Extension) {
            self.cx.in_extension = true;
        }
    }

    /// Under `-pedantic`, reports `what`, which starts at the current token and which no edition has.
    #[inline]
    pub(super) fn extension(&mut self, what: &str) {
        pedantic::extension(&mut self.cx, self.token.loc, what);
    }

    /// The same for what came with the edition `first`.
    #[inline]
    pub(super) fn since(&mut self, first: Standard, what: &str) {
        pedantic::since(&mut self.cx, first, self.token.loc, what);
    }

    /// Records that `expr` runs from `first` to the token just read.
    #[inline]
    pub(super) fn spanning(&mut self, first: Loc, expr: ExprId) -> ExprId {
        self.cx.tree[expr].span = (first, self.previous);
        expr
    }

    /// Applies a rule that may recurse, within the limit on nesting.
    #[inline]
    pub(super) fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth >= MAX_NESTING {
            return Err(self.too_deep());
        }
        self.depth += 1;
        let result = rule(self);
        self.depth -= 1;
        result
    }

    #[cold]
    pub(super) fn too_deep(&mut self) -> SyntaxError {
        self.cx.pp.diagnostics.fatal(
            self.token.loc,
            format_args!("the code is nested more than {MAX_NESTING} levels deep"),
        );
        self.ahead.clear();
        self.token.kind = TokenKind::Eof;
        SyntaxError
    }

    /// Applies a rule and reads the `closer` that ends it. After an error, skips past that closer.
    #[inline]
    pub(super) fn until<T>(
        &mut self,
        closer: TokenKind,
        rule: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<T> {
        let result = self.nested(rule).and_then(|value| self.expect(closer).map(|()| value));
        if result.is_err() {
            self.skip_past(closer);
        }
        result
    }

    /// `( rule )`
    #[inline]
    pub(super) fn parenthesized<T>(
        &mut self,
        rule: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<T> {
        self.expect(TokenKind::LParen)?;
        self.until(TokenKind::RParen, rule)
    }

    /// Applies a rule to an operand that is never evaluated.
    pub(super) fn unevaluated<T>(
        &mut self,
        rule: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<T> {
        self.cx.unevaluated += 1;
        let result = rule(self);
        self.cx.unevaluated -= 1;
        result
    }

    /// Skips past the `closer` of the bracket that is open, unless the statement or block ends first.
    pub(super) fn skip_past(&mut self, closer: TokenKind) -> bool {
        let mut depth = 0_u32;
        loop {
            match self.token.kind {
                kind if kind == closer && depth == 0 => return self.eat(closer),
                TokenKind::Eof => return false,
                TokenKind::Semicolon | TokenKind::RBrace if depth == 0 => return false,
                TokenKind::LParen | TokenKind::LBracket | TokenKind::LBrace => depth += 1,
                TokenKind::RParen | TokenKind::RBracket | TokenKind::RBrace => {
                    depth = depth.saturating_sub(1)
                }
                _ => {}
            }
            self.advance();
        }
    }

    /// Skips past a semicolon or a whole block, or up to the brace that closes the enclosing one.
    pub(super) fn skip_statement(&mut self) {
        let mut depth = 0_u32;
        loop {
            match self.token.kind {
                TokenKind::Eof => return,
                TokenKind::RBrace if depth == 0 => return,
                TokenKind::LBrace => depth += 1,
                TokenKind::RBrace => depth -= 1,
                _ => {}
            }
            let skipped = self.advance().kind;
            if depth == 0
                && matches!(skipped, TokenKind::Semicolon | TokenKind::RBrace)
                && !self.at(TokenKind::Else)
            {
                return;
            }
        }
    }
}
