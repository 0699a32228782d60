//! Directives (C23 6.10): finds them in the stream of tokens and carries them out.

mod conditional;
mod embed;
mod expression;
mod include;
mod line;
mod options;
mod pack;
mod pragma;

pub(super) use conditional::Conditional;
pub(crate) use options::FunctionOptions;
pub(crate) use pragma::Pragma;
pub(super) use pragma::Pragmas;

use super::lex::Mode;
use super::search::Search;
use super::{Definitions, Language, Mistake, Preprocessor};
use crate::diagnostics::Warning;
use crate::source::{Loc, Name, Names, Standard, Token, TokenFlags, TokenKind};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Directive {
    Define,
    Undef,
    If(Test),
    Elif(Test),
    Else,
    Endif,
    Include(Search),
    Import,
    Embed,
    Line,
    Error,
    Warning,
    Pragma,
    Ident,
}

/// The directives whose names are no keywords.
const DIRECTIVES: [(&str, Directive); 18] = [
    ("define", Directive::Define),
    ("undef", Directive::Undef),
    ("ifdef", Directive::If(Test::Defined)),
    ("ifndef", Directive::If(Test::Undefined)),
    ("elif", Directive::Elif(Test::Expression)),
    ("elifdef", Directive::Elif(Test::Defined)),
    ("elifndef", Directive::Elif(Test::Undefined)),
    ("endif", Directive::Endif),
    ("include", Directive::Include(Search::FromStart)),
    ("include_next", Directive::Include(Search::AfterCurrent)),
    ("import", Directive::Import),
    ("embed", Directive::Embed),
    ("line", Directive::Line),
    ("error", Directive::Error),
    ("warning", Directive::Warning),
    ("pragma", Directive::Pragma),
    ("ident", Directive::Ident),
    ("sccs", Directive::Ident),
];

/// Gives the directives consecutive names, which must all be new, and returns the first.
pub(super) fn intern_names(names: &mut Names) -> Name {
    DIRECTIVES.map(|directive| names.intern(directive.0))[0]
}

/// What decides whether a group is taken.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Test {
    Expression,
    Defined,
    Undefined,
}

/// What the stream goes on with after a directive.
enum Outcome {
    /// The next line.
    Nothing,
    Token(Token),
    /// A file that has just been read.
    File(super::files::OpenFile),
}

impl Preprocessor {
    /// Handles a `#` or the end of a file, lexed from `before` on, and gives the next real token.
    #[inline(never)]
    pub(super) fn resolve_structure(&mut self, mut token: Token, mut before: usize) -> Token {
        loop {
            if self.diagnostics.is_stopped() {
                return self.stop();
            }
            match token.kind {
                TokenKind::Hash
                    if token.flags.contains(TokenFlags::LINE_START)
                        && self.lexer.cursor.mode != Mode::Directive =>
                {
                    if let Some(result) = self.directive(token, before) {
                        return result;
                    }
                }
                TokenKind::Eof if self.leave_file(before) => {}
                _ => return token,
            }
            before = self.lexer.cursor.at;
            token = self.lex_uncommon().unpack();
        }
    }

    #[inline]
    fn directive_named(&self, name: Token) -> Option<Directive> {
        match name.kind {
            TokenKind::If => Some(Directive::If(Test::Expression)),
            TokenKind::Else => Some(Directive::Else),
            TokenKind::Identifier => {
                let index = name.name().raw().wrapping_sub(self.words.first_directive.raw());
                DIRECTIVES.get(index as usize).map(|directive| directive.1)
            }
            _ => None,
        }
    }

    /// Carries out the line that starts with `hash`. Gives the token that it stands for, if any.
    fn directive(&mut self, hash: Token, before: usize) -> Option<Token> {
        let after_hash = self.lexer.cursor;
        self.lexer.cursor.mode = Mode::Directive;
        let name = self.lex();
        let outcome = match self.directive_named(name) {
            Some(directive) => {
                if self.diagnostics.is_enabled(Warning::Pedantic) {
                    self.check_edition(directive, name);
                }
                self.carry_out(directive, name.loc, before)
            }
            None if self.options.language == Language::Assembly => {
                self.lexer.cursor = after_hash;
                return Some(hash);
            }
            None if name.kind == TokenKind::Number => {
                self.extension(None, name.loc, "a line marker");
                self.line_marker(name).map(|()| Outcome::Nothing)
            }
            // The first line of a script, which is for the kernel.
            None if hash.loc == self.main_start && self.spelling(name) == b"!" => {
                Ok(Outcome::Nothing)
            }
            None if name.kind == TokenKind::End => Ok(Outcome::Nothing),
            None => Err(Mistake::new(
                name.loc,
                format_args!("invalid preprocessing directive {}", self.describe(name)),
            )),
        };
        self.discard_pending();
        self.skip_line();
        self.lexer.cursor.mode = after_hash.mode;
        match outcome {
            Ok(Outcome::Nothing) => {}
            Ok(Outcome::Token(token)) => {
                return Some(Token { flags: hash.flags, ..token });
            }
            Ok(Outcome::File(file)) => self.enter_file(file),
            Err(mistake) => self.report(mistake),
        }
        None
    }

    #[cold]
    fn check_edition(&mut self, directive: Directive, name: Token) {
        if self.expander.is_reading_arguments {
            self.extension(None, name.loc, "a directive among the arguments of a macro");
        }
        let first = match directive {
            Directive::Include(Search::AfterCurrent) | Directive::Import | Directive::Ident => None,
            Directive::Warning | Directive::Embed => Some(Standard::C23),
            Directive::Elif(Test::Defined | Test::Undefined) if self.options.dialect.gnu => {
                Some(Standard::C23)
            }
            _ => return,
        };
        self.extension(first, name.loc, &format!("#{}", self.names.text(name.name())));
    }

    fn carry_out(
        &mut self,
        directive: Directive,
        loc: Loc,
        before: usize,
    ) -> Result<Outcome, Mistake> {
        match directive {
            Directive::Define => {
                return self.define_directive().map(|name| self.echo_definition(name, loc));
            }
            Directive::Undef if self.options.language == Language::Preprocessed => {}
            Directive::Undef => {
                return self.undef_directive().map(|name| self.echo_definition(name, loc));
            }
            Directive::If(test) => self.if_directive(test, loc, before),
            Directive::Elif(_) | Directive::Else => self.else_directive(directive, loc)?,
            Directive::Endif => self.endif_directive(loc)?,
            Directive::Include(_) | Directive::Import => return self.include_directive(directive),
            Directive::Embed => return self.embed_directive(),
            Directive::Line => self.line_directive()?,
            Directive::Error => {
                return Err(Mistake::new(loc, format_args!("#error {}", self.rest_of_line())));
            }
            Directive::Warning => {
                let message = self.rest_of_line();
                self.diagnostics.warning(Warning::Cpp, loc, format_args!("#warning {message}"));
            }
            Directive::Pragma => {
                let tokens = self.lex_line();
                return Ok(self
                    .carry_out_pragma(&tokens, loc)?
                    .map_or(Outcome::Nothing, Outcome::Token));
            }
            Directive::Ident => {}
        }
        Ok(Outcome::Nothing)
    }

    fn rest_of_line(&mut self) -> String {
        let (tokens, mut text) = (self.lex_line(), Vec::new());
        self.spell_all(&tokens, &mut text);
        String::from_utf8_lossy(&text).into_owned()
    }

    /// Follows up a change of a macro: `-dD` shows it, and in preprocessed text it has no effect.
    #[inline]
    fn echo_definition(&mut self, name: Name, loc: Loc) -> Outcome {
        if self.options.logs_macros {
            self.log_change(name, loc);
        }
        if self.options.language == Language::Preprocessed {
            self.names[name].macro_id = 0;
        }
        if !self.printing.is_some_and(|options| options.definitions == Definitions::InPlace) {
            return Outcome::Nothing;
        }
        let line = match self.names[name].macro_id {
            0 => [b"#undef ", self.names.text(name).as_bytes()].concat(),
            id => [b"#define ".as_slice(), &self.definition_text(id)].concat(),
        };
        Outcome::Token(self.make_token(TokenKind::Verbatim, loc, &line))
    }

    #[cold]
    fn log_change(&mut self, name: Name, loc: Loc) {
        let id = self.names[name].macro_id;
        let is_definition = id != 0;
        let text =
            if is_definition { self.definition_text(id) } else { self.names.text(name).into() };
        self.macro_log.push(super::MacroChange { loc, is_definition, text });
    }

    /// Warns if the directive goes on.
    pub(super) fn expect_end(&mut self, directive: &str) {
        let token = self.next_unexpanded();
        if token.kind != TokenKind::End {
            self.diagnostics.warning(
                Warning::ExtraTokens,
                token.loc,
                format_args!("extra tokens at end of {directive} directive"),
            );
        }
    }

    pub(super) fn expected(&self, wanted: &str, found: Token) -> Mistake {
        Mistake::new(found.loc, format_args!("expected {wanted}, found {}", self.describe(found)))
    }

    pub(super) fn check(&self, token: Token, kind: TokenKind) -> Result<Token, Mistake> {
        match token.kind {
            found if found == kind => Ok(token),
            _ if kind.is_punctuator() => Err(self.expected(&format!("'{}'", kind.text()), token)),
            _ => Err(self.expected(&format!("a {}", kind.text()), token)),
        }
    }

    /// Takes the next token, after expansion, which must be of `kind`. Another one is left.
    pub(super) fn expect(&mut self, kind: TokenKind) -> Result<Token, Mistake> {
        let token = self.next();
        self.check(token, kind).inspect_err(|_| self.expander.pending.push(token))
    }

    /// Takes the next token, after expansion, if it is of `kind`.
    pub(super) fn accept(&mut self, kind: TokenKind) -> bool {
        let token = self.next();
        if token.kind != kind {
            self.expander.pending.push(token);
        }
        token.kind == kind
    }

    /// Takes the next token, unexpanded, which must be an identifier or keyword. Another one is left.
    pub(super) fn expect_word(&mut self) -> Result<Token, Mistake> {
        let token = self.next_unexpanded();
        if token.kind.is_word() {
            return Ok(token);
        }
        self.expander.pending.push(token);
        Err(self.expected("an identifier", token))
    }
}
