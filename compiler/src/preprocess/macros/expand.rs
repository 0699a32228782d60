//! The stream of tokens: rescans expansions, and collects the arguments of macros.
//!
//! An expansion is pushed, last token first, on a stack that is read before the file. Beneath it
//! lies a marker that makes the macro expandable again, so tokens need no hide sets.

use std::ops::Range;

use super::{Form, Macro};
use crate::diagnostics::Warning;
use crate::preprocess::{Mistake, Preprocessor};
use crate::source::{Loc, PackedToken, Standard, Token, TokenFlags, TokenKind};

/// The most tokens that one use of a macro may handle, with all that it expands to.
const MAX_WORK_PER_USE: usize = 1 << 25;
/// The same for the whole translation unit.
const MAX_WORK: usize = 1 << 27;
/// What an expansion counts for besides its tokens, since a record of it is kept.
const WORK_PER_EXPANSION: usize = 4;
/// How deeply macro calls may nest in each other's arguments.
const MAX_DEPTH: u32 = 2048;

/// The flags that a macro's name hands to the first token of its expansion.
const POSITION: TokenFlags = TokenFlags::SPACED.union(TokenFlags::LINE_START);

/// An argument, as ranges of [`Expander::work`].
#[derive(Clone)]
pub(super) struct Argument {
    pub(super) written: Range<usize>,
    /// `None` until it is needed.
    pub(super) expanded: Option<Range<usize>>,
}

/// One call of a macro.
#[derive(Clone, Copy)]
pub(super) struct Call {
    pub(super) definition: Macro,
    /// The location of the first token of the body, in this expansion.
    pub(super) first: Loc,
    /// The first index in [`Expander::arguments`].
    pub(super) arguments: usize,
    /// Whether the variable arguments are left out, together with their comma.
    pub(super) omits_variable: bool,
}

/// The stacks of macro expansion. They are reused, so an expansion allocates nothing.
#[derive(Default)]
pub(in crate::preprocess) struct Expander {
    pub(in crate::preprocess) pending: Vec<Token>,
    /// The arguments and the results so far of the calls under way.
    pub(super) work: Vec<Token>,
    pub(super) arguments: Vec<Argument>,
    /// How many arguments are being expanded, one inside the other.
    pub(super) depth: u32,
    pub(in crate::preprocess) is_reading_arguments: bool,
    /// For `#`, `##` and `__FILE__`.
    pub(super) spelling: Vec<u8>,
    work_done: usize,
    work_allowed: usize,
}

impl Preprocessor {
    /// The next token; [`TokenKind::Eof`] for ever at the end, or after a fatal error.
    #[inline(always)]
    pub(crate) fn next(&mut self) -> Token {
        self.next_packed().unpack()
    }

    /// The hottest function of the compiler. It only ever jumps to others, so it needs no frame.
    #[inline(never)]
    fn next_packed(&mut self) -> PackedToken {
        if !self.expander.pending.is_empty() {
            return self.next_pending();
        }
        match self.lex_common() {
            Some(token) => self.expand_if_macro(token),
            None => self.next_uncommon(),
        }
    }

    #[inline(never)]
    fn next_pending(&mut self) -> PackedToken {
        match self.pop_pending() {
            Some(token) => self.expand_if_macro(token),
            None => self.next_packed(),
        }
    }

    #[inline(never)]
    fn next_uncommon(&mut self) -> PackedToken {
        let token = self.lex_past_directives();
        self.expand_if_macro(token)
    }

    #[inline(always)]
    fn expand_if_macro(&mut self, token: Token) -> PackedToken {
        if self.names_macro(token) { self.expand(token.pack()) } else { token.pack() }
    }

    #[inline(always)]
    fn lex_past_directives(&mut self) -> Token {
        let before = self.lexer.cursor.at;
        let token = self.lex_uncommon().unpack();
        if matches!(token.kind, TokenKind::Hash | TokenKind::Eof) {
            self.resolve_structure(token, before)
        } else {
            token
        }
    }

    #[inline(always)]
    fn names_macro(&self, token: Token) -> bool {
        token.kind.is_word() && self.names[token.name()].macro_id != 0
    }

    /// The next token after directives, even if it names a macro.
    #[inline(always)]
    pub(in crate::preprocess) fn next_unexpanded(&mut self) -> Token {
        self.pop_pending().unwrap_or_else(|| self.next_of_file().unpack())
    }

    #[inline(never)]
    fn next_of_file(&mut self) -> PackedToken {
        match self.lex_common() {
            Some(token) => token.pack(),
            None => self.lex_past_directives().pack(),
        }
    }

    #[inline(always)]
    fn pop_pending(&mut self) -> Option<Token> {
        loop {
            let token = self.expander.pending.pop()?;
            if token.kind != TokenKind::EndOfMacro {
                return Some(token);
            }
            self.macros[token.data].is_active = false;
        }
    }

    /// Ends the expansions whose tokens have all been read, and looks at the next pending token.
    fn peek_pending(&mut self) -> Option<Token> {
        while let Some(marker) =
            self.expander.pending.pop_if(|token| token.kind == TokenKind::EndOfMacro)
        {
            self.macros[marker.data].is_active = false;
        }
        self.expander.pending.last().copied()
    }

    /// Drops what is left of the expansions in a directive.
    pub(in crate::preprocess) fn discard_pending(&mut self) {
        while self.peek_pending().is_some() {
            self.expander.pending.pop();
        }
    }

    /// Expands until a token comes that stands for itself.
    #[inline(never)]
    fn expand(&mut self, name: PackedToken) -> PackedToken {
        let mut token = name.unpack();
        if self.expander.pending.is_empty() {
            self.expander.work_allowed = MAX_WORK.min(self.expander.work_done + MAX_WORK_PER_USE);
        }
        loop {
            let position = token.flags & POSITION;
            match self.replace(token) {
                Ok(Some(last)) => {
                    return Token { flags: last.flags | position, ..last }.pack();
                }
                Ok(None) => {}
                Err(mistake) => self.report(mistake),
            }
            token = self.next_unexpanded();
            token.flags |= position;
            if !self.names_macro(token) {
                return token.pack();
            }
        }
    }

    /// Replaces a macro's name. Gives a token that needs no rescanning, or else pushes the result.
    #[inline(always)]
    fn replace(&mut self, name: Token) -> Result<Option<Token>, Mistake> {
        let id = self.names[name.name()].macro_id;
        if self.macros[id].is_active || name.flags.contains(TokenFlags::PAINTED) {
            return Ok(Some(Token { flags: name.flags | TokenFlags::PAINTED, ..name }));
        }
        self.complete_definition(id);
        let definition = self.macros[id];
        match definition.form {
            Form::Builtin(builtin) => self.expand_builtin(builtin, name),
            Form::Poisoned if !name.loc.is_expanded() => Err(self.poisoned(name)),
            Form::Object if !definition.has_operators => Ok(self.replace_plain_object(id, name)),
            Form::Object => self.call(id, name).map(|()| None),
            Form::Function | Form::Variadic if self.take_opening_parenthesis() => {
                self.call(id, name).map(|()| None)
            }
            _ => Ok(Some(name)),
        }
    }

    #[inline(always)]
    fn replace_plain_object(&mut self, id: u32, name: Token) -> Option<Token> {
        let definition = self.macros[id];
        if definition.length == 0 {
            return None;
        }
        let first = self.record_expansion(&definition, name.loc)?;
        let body = &self.macros.tokens[definition.body()];
        if let [only] = *body
            && !self.names_macro(only)
        {
            return Some(Token { loc: first, ..only });
        }
        let located = body.iter().enumerate().map(|(index, &token)| Token {
            loc: Loc::from_raw(first.raw() + index as u32),
            ..token
        });
        self.expander
            .pending
            .push(Token { data: id, ..Token::new(TokenKind::EndOfMacro, name.loc) });
        self.expander.pending.extend(located.rev());
        self.macros[id].is_active = true;
        None
    }

    #[inline(always)]
    fn record_expansion(&mut self, definition: &Macro, call: Loc) -> Option<Loc> {
        self.charge(definition.length as usize + WORK_PER_EXPANSION, call)?;
        self.sources.add_expansion(definition.trace, definition.length, call)
    }

    /// Counts tokens against the limits. Past one, stops the preprocessor and gives `None`.
    #[inline(always)]
    pub(super) fn charge(&mut self, tokens: usize, loc: Loc) -> Option<()> {
        self.expander.work_done += tokens;
        if self.expander.work_done > self.expander.work_allowed {
            self.refuse_expansion(loc);
            return None;
        }
        Some(())
    }

    #[cold]
    fn refuse_expansion(&mut self, loc: Loc) {
        let (limit, scope) = match self.expander.work_allowed {
            MAX_WORK => (MAX_WORK, "a translation unit"),
            _ => (MAX_WORK_PER_USE, "one use of a macro"),
        };
        self.halt(
            self.sources.expansion_site(loc),
            format_args!("macro expansion is too large: the limit is {limit} tokens for {scope}"),
        );
    }

    /// Consumes a `(` if it is the next token. A directive or the end of a file is not passed.
    pub(super) fn take_opening_parenthesis(&mut self) -> bool {
        if self.peek_pending().is_some() {
            return self.expander.pending.pop_if(|token| token.kind == TokenKind::LParen).is_some();
        }
        let before = self.lexer.cursor;
        if self.sources.text()[before.at] == b'(' {
            self.lexer.cursor.at += 1;
            return true;
        }
        let mut token = self.lex();
        while token.kind == TokenKind::Verbatim {
            token = self.lex();
        }
        if token.kind != TokenKind::LParen {
            self.lexer.cursor = before;
        }
        token.kind == TokenKind::LParen
    }

    #[inline(never)]
    fn call(&mut self, id: u32, name: Token) -> Result<(), Mistake> {
        let (work, arguments) = (self.expander.work.len(), self.expander.arguments.len());
        let mut call = Call {
            definition: self.macros[id],
            first: Loc::NONE,
            arguments,
            omits_variable: false,
        };
        let outcome = if call.definition.form == Form::Object {
            Ok(())
        } else {
            self.expander.is_reading_arguments = true;
            let outcome = self.read_arguments(&mut call, name);
            self.expander.is_reading_arguments = false;
            outcome
        };
        if outcome.is_ok()
            && call.definition.length != 0
            && self.charge(self.expander.work.len() - work, name.loc).is_some()
            && let Some(first) = self.record_expansion(&call.definition, name.loc)
            && let Some(result) = self.substitute(&Call { first, ..call })
        {
            let Expander { pending, work, .. } = &mut self.expander;
            pending.push(Token { data: id, ..Token::new(TokenKind::EndOfMacro, name.loc) });
            pending.extend(work[result..].iter().rev());
            self.macros[id].is_active = true;
        }
        self.expander.work.truncate(work);
        self.expander.arguments.truncate(arguments);
        outcome
    }

    fn read_arguments(&mut self, call: &mut Call, name: Token) -> Result<(), Mistake> {
        let expected = usize::from(call.definition.parameters);
        let is_variadic = call.definition.form == Form::Variadic;
        let mut given = 0;
        loop {
            given += 1;
            let separator =
                if is_variadic && given == expected { TokenKind::RParen } else { TokenKind::Comma };
            match self.read_argument(separator) {
                Some(TokenKind::RParen) => break,
                Some(_) => {}
                None => {
                    return Err(Mistake::new(
                        name.loc,
                        format_args!(
                            "unterminated argument list invoking macro {}",
                            self.describe(name)
                        ),
                    ));
                }
            }
        }
        let is_empty = given == 1 && self.expander.arguments[call.arguments].written.is_empty();
        // Like gcc, the GNU dialects take `f()` to leave out the arguments of `f(...)`.
        call.omits_variable =
            is_variadic && (given + 1 == expected || (is_empty && self.options.dialect.gnu));
        if is_variadic && given + 1 == expected {
            if self.diagnostics.is_enabled(Warning::Pedantic)
                && !self.options.dialect.gnu
                && !self.sources.is_in_system_header(call.definition.loc)
            {
                self.extension(Some(Standard::C23), name.loc, "a call with no argument for '...'");
            }
            self.expander.arguments.push(Argument { written: 0..0, expanded: Some(0..0) });
        } else if given != expected && !(is_empty && expected == 0) {
            let (bound, needed) =
                if is_variadic { ("at least ", expected - 1) } else { ("", expected) };
            let plural = if needed == 1 { "" } else { "s" };
            let message = format!(
                "macro {} takes {bound}{needed} argument{plural}, but is given {given}",
                self.describe(name)
            );
            return Err(Mistake::new(name.loc, message)
                .note(call.definition.loc, "the macro is defined here"));
        }
        Ok(())
    }

    /// Reads up to a `separator` or the closing parenthesis, and says which it was.
    fn read_argument(&mut self, separator: TokenKind) -> Option<TokenKind> {
        let (start, mut depth, mut has_macros) = (self.expander.work.len(), 0_usize, false);
        loop {
            let mut token = self.next_unexpanded();
            match token.kind {
                kind if depth == 0 && (kind == separator || kind == TokenKind::RParen) => {
                    let written = start..self.expander.work.len();
                    self.expander.arguments.push(Argument {
                        expanded: (!has_macros).then(|| written.clone()),
                        written,
                    });
                    return Some(kind);
                }
                TokenKind::LParen => depth += 1,
                TokenKind::RParen => depth -= 1,
                TokenKind::Verbatim => continue,
                TokenKind::End | TokenKind::Eof => {
                    self.expander.pending.push(token);
                    return None;
                }
                _ if self.names_macro(token) => {
                    has_macros = true;
                    if self.macros[self.names[token.name()].macro_id].is_active {
                        token.flags |= TokenFlags::PAINTED;
                    } else if let Err(mistake) = self.refuse_poisoned(token)
                        && !token.flags.contains(TokenFlags::PAINTED)
                    {
                        self.report(mistake);
                        token.flags |= TokenFlags::PAINTED;
                    }
                }
                _ => {}
            }
            token.flags -= TokenFlags::LINE_START;
            self.expander.work.push(token);
        }
    }

    /// Expands an argument on its own, unless that is done already (C23 6.10.5.2).
    #[inline]
    pub(super) fn expand_argument(&mut self, index: usize) -> Option<()> {
        let Argument { written, expanded: None } = self.expander.arguments[index].clone() else {
            return Some(());
        };
        let (start, loc) = (self.expander.work.len(), self.expander.work[written.start].loc);
        self.descend(loc)?;
        let Expander { pending, work, .. } = &mut self.expander;
        pending.push(Token::new(TokenKind::End, loc));
        pending.extend(work[written].iter().rev());
        let last = loop {
            match self.next() {
                token if matches!(token.kind, TokenKind::End | TokenKind::Eof) => break token,
                token => self.expander.work.push(token),
            }
        };
        self.expander.depth -= 1;
        self.expander.arguments[index].expanded = Some(start..self.expander.work.len());
        (last.kind == TokenKind::End).then_some(())
    }

    /// Expands the operands of a pragma on their own.
    pub(in crate::preprocess) fn expand_all(&mut self, tokens: &[Token]) -> Vec<Token> {
        let (start, index) = (self.expander.work.len(), self.expander.arguments.len());
        self.expander.work_allowed = MAX_WORK.min(self.expander.work_done + MAX_WORK_PER_USE);
        self.expander.work.extend(tokens);
        let written = start..self.expander.work.len();
        self.expander.arguments.push(Argument { written, expanded: None });
        self.expand_argument(index);
        self.expander.arguments.truncate(index);
        self.expander.work.split_off(start).split_off(tokens.len())
    }

    /// Makes `token`, which has been read, the next one again.
    pub(crate) fn put_back(&mut self, token: Token) {
        self.expander.pending.push(token);
    }

    /// Enters one more level of recursion. Past the limit, stops the preprocessor and gives `None`.
    pub(super) fn descend(&mut self, loc: Loc) -> Option<()> {
        if self.expander.depth == MAX_DEPTH {
            self.halt(
                self.sources.expansion_site(loc),
                format_args!("macro arguments are nested more than {MAX_DEPTH} deep"),
            );
            return None;
        }
        self.expander.depth += 1;
        Some(())
    }
}
