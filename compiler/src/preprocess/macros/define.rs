//! `#define` and `#undef`: reads, checks, compares and prints definitions.

use super::{Form, Macro};
use crate::diagnostics::Warning;
use crate::preprocess::{Language, Mistake, Preprocessor};
use crate::source::{FileKind, Loc, Name, Standard, Token, TokenFlags, TokenKind};

impl Preprocessor {
    pub(in crate::preprocess) fn is_defined(&self, name: Name) -> bool {
        self.macros[self.names[name].macro_id].form != Form::Poisoned
    }

    /// Reads the name after `#define`, `#undef` or `#ifdef`.
    pub(in crate::preprocess) fn macro_name(&mut self) -> Result<Token, Mistake> {
        let token = self.lex();
        match token.kind {
            kind if kind.is_word() => self.refuse_poisoned(token).map(|()| token),
            TokenKind::End => Err(Mistake::new(token.loc, "macro name missing")),
            _ => Err(Mistake::new(token.loc, "macro names must be identifiers")),
        }
    }

    fn changeable_macro_name(&mut self) -> Result<Token, Mistake> {
        let token = self.macro_name()?;
        if token.name() == self.words.defined {
            return Err(Mistake::new(token.loc, "'defined' cannot be used as a macro name"));
        }
        Ok(token)
    }

    /// A poisoned name may still come from a macro that was defined before the pragma.
    #[inline]
    pub(in crate::preprocess) fn refuse_poisoned(&self, word: Token) -> Result<(), Mistake> {
        let is_poisoned = self.names[word.name()].macro_id != 0 && !self.is_defined(word.name());
        if is_poisoned && !word.loc.is_expanded() { Err(self.poisoned(word)) } else { Ok(()) }
    }

    pub(super) fn poisoned(&self, name: Token) -> Mistake {
        Mistake::new(name.loc, format_args!("attempt to use poisoned {}", self.describe(name)))
    }

    pub(in crate::preprocess) fn define_directive(&mut self) -> Result<Name, Mistake> {
        let token = self.changeable_macro_name()?;
        let name = token.name();
        let id = self.macros.add(Macro {
            text: self.lexer.cursor.at as u32,
            ..Macro::new(name, Form::Unread, token.loc)
        });
        let previous = self.names[name].macro_id;
        if self.files.current_kind() == FileKind::User {
            self.read_definition(id)?;
            if self.diagnostics.is_enabled(Warning::Pedantic)
                && self.options.language == Language::C
            {
                self.check_edition_of(id);
            }
            if self.macros.has_poison {
                let mut body = self.macros.tokens[self.macros[id].body()].iter();
                body.try_for_each(|&token| match token.kind.is_word() {
                    true => self.refuse_poisoned(token),
                    false => Ok(()),
                })?;
            }
            if previous != 0 && !self.same_definition(previous, id) {
                let message = format!("{} redefined", self.describe(token));
                self.diagnostics
                    .warning(Warning::MacroRedefined, token.loc, message)
                    .note(self.macros[previous].loc, "the previous definition is here");
            }
        }
        self.names[name].macro_id = id;
        Ok(name)
    }

    /// `-pedantic`, for a definition that has been read.
    #[cold]
    fn check_edition_of(&mut self, id: u32) {
        let definition @ Macro { loc, form, .. } = self.macros[id];
        let (parameters, body) =
            (definition.parameter_names(), &self.macros.tokens[definition.body()]);
        let is_va_args = |token: &Token| token.kind.is_word() && token.name() == self.words.va_args;
        let is_named = !self.macros.tokens[parameters].last().is_some_and(is_va_args);
        let is_stray = body.iter().any(is_va_args);
        let has_option = body.iter().any(|token| token.kind == TokenKind::VaOpt);
        let is_joined =
            form == Form::Object && body.first().is_some_and(|it| it.loc.raw() == definition.text);
        if form == Form::Variadic {
            let first = (!is_named).then_some(Standard::C99);
            let what = if is_named { "a name before a macro's '...'" } else { "a variadic macro" };
            self.disallow(Warning::VariadicMacros, first, loc, what);
        }
        if is_stray {
            self.extension(None, loc, "__VA_ARGS__ in a macro without '...'");
        } else if has_option && !self.options.dialect.gnu {
            self.extension(Some(Standard::C23), loc, "__VA_OPT__");
        } else if is_joined && self.options.dialect.at_least(Standard::C99) {
            self.extension(None, loc, "a macro's body right after its name, without a space");
        }
    }

    /// Defines `name` with the body of `__STDC__`, which only preprocessed text lacks.
    pub(in crate::preprocess) fn define_as_one(&mut self, name: &str) {
        let [name, model] = [name, "__STDC__"].map(|name| self.names.intern(name));
        if self.is_defined(model) {
            let model = self.macros[self.names[model].macro_id];
            self.names[name].macro_id = self.macros.add(Macro { name, ..model });
        }
    }

    pub(in crate::preprocess) fn undef_directive(&mut self) -> Result<Name, Mistake> {
        let name = self.changeable_macro_name()?.name();
        self.names[name].macro_id = 0;
        self.expect_end("#undef");
        Ok(name)
    }

    /// `#pragma GCC poison names`
    pub(in crate::preprocess) fn poison(&mut self, names: &[Token]) -> Result<(), Mistake> {
        self.macros.has_poison = true;
        for &token in names {
            if !token.kind.is_word() {
                return Err(self.expected("an identifier", token));
            }
            self.names[token.name()].macro_id =
                self.macros.add(Macro::new(token.name(), Form::Poisoned, token.loc));
        }
        Ok(())
    }

    /// The macros that are defined now, each with its place.
    pub(crate) fn defined_macros(&self) -> impl Iterator<Item = (Name, Loc)> {
        let defined = self.names.all().filter(|&name| self.is_defined(name));
        defined.map(|name| (name, self.macros[self.names[name].macro_id].loc))
    }

    /// Makes `name` the next token, which may then be expanded.
    pub(crate) fn insert_name(&mut self, name: Name, loc: Loc) {
        self.expander
            .pending
            .push(Token { data: name.raw(), ..Token::new(self.names.kind(name), loc) });
    }

    /// Reads a definition that was put off. One with a mistake becomes empty.
    #[inline]
    pub(super) fn complete_definition(&mut self, id: u32) {
        if self.macros[id].form == Form::Unread {
            self.read_deferred_definition(id);
        }
    }

    #[inline(never)]
    fn read_deferred_definition(&mut self, id: u32) {
        let definition = self.macros[id];
        let end = self
            .sources
            .file_of(definition.loc)
            .map_or(definition.text, |file| self.sources.range(file).end);
        if let Err(mistake) = self.with_text(definition.text..end, |this| this.read_definition(id))
        {
            self.macros[id].form = Form::Object;
            self.report(mistake);
        }
    }

    fn read_definition(&mut self, id: u32) -> Result<(), Mistake> {
        let mut definition = Macro { form: Form::Object, ..self.macros[id] };
        if !self.macros.parameter_numbers.is_empty() {
            self.macros.parameter_numbers.clear();
            self.macros.parameter_numbers.shrink_to(64);
        }
        let mut token = self.lex();
        if token.kind == TokenKind::LParen && !token.flags.contains(TokenFlags::SPACED) {
            definition.form = self.read_parameters()?;
            definition.parameters = self.macros.parameter_numbers.len() as u16;
            token = self.lex();
        }
        definition.body = self.macros.tokens.len() as u32;
        token.flags -= TokenFlags::SPACED | TokenFlags::LINE_START;
        while token.kind != TokenKind::End {
            token = self.read_body_item(token, &mut definition)?;
        }
        definition.length = self.macros.tokens.len() as u32 - definition.body;
        let body = &mut self.macros.tokens[definition.body()];
        if definition.has_operators {
            check_operators(body)?;
        }
        definition.trace =
            self.sources.add_macro_body(definition.name, body.iter().map(|token| token.loc));
        self.macros[id] = definition;
        Ok(())
    }

    fn read_parameters(&mut self) -> Result<Form, Mistake> {
        let mut token = self.lex();
        if token.kind == TokenKind::RParen {
            return Ok(Form::Function);
        }
        loop {
            if token.kind == TokenKind::Ellipsis {
                self.add_parameter(Token {
                    kind: TokenKind::Identifier,
                    data: self.words.va_args.raw(),
                    ..token
                })?;
            } else if token.kind.is_word() {
                self.add_parameter(token)?;
                token = self.lex();
            } else {
                return Err(self.expected("a parameter name", token));
            }
            match token.kind {
                TokenKind::Comma => token = self.lex(),
                TokenKind::RParen => return Ok(Form::Function),
                TokenKind::Ellipsis => {
                    let closing = self.lex();
                    return self.check(closing, TokenKind::RParen).map(|_| Form::Variadic);
                }
                _ => return Err(self.expected("',' or ')'", token)),
            }
        }
    }

    fn add_parameter(&mut self, token: Token) -> Result<(), Mistake> {
        let index = self.macros.parameter_numbers.len() as u32;
        if index == u32::from(u16::MAX) {
            return Err(Mistake::new(
                token.loc,
                format_args!("a macro is limited to {index} parameters"),
            ));
        }
        if self.macros.parameter_numbers.insert(token.name(), index).is_some() {
            return Err(Mistake::new(
                token.loc,
                format_args!("duplicate macro parameter {}", self.describe(token)),
            ));
        }
        self.macros.tokens.push(token);
        Ok(())
    }

    /// Adds a token to the body, or folds an operator into its operand. Returns the token after it.
    fn read_body_item(&mut self, token: Token, definition: &mut Macro) -> Result<Token, Mistake> {
        let mut item = self.classify(token, definition);
        let mut next = self.lex();
        if token.kind == TokenKind::HashHash {
            let Some(left) = self.macros.tokens[definition.body as usize..].last_mut() else {
                return Err(misplaced_paste(token));
            };
            left.flags |= TokenFlags::PASTE;
            definition.has_operators = true;
            return Ok(next);
        }
        if token.kind == TokenKind::Hash && definition.form != Form::Object {
            let operand = self.classify(next, definition);
            if matches!(operand.kind, TokenKind::Parameter | TokenKind::VaOpt) {
                item = Token {
                    flags: token.flags & TokenFlags::SPACED | TokenFlags::STRINGIZE,
                    ..operand
                };
                next = self.lex();
            } else if self.options.language != Language::Assembly {
                return Err(Mistake::new(token.loc, "'#' is not followed by a macro parameter"));
            }
        }
        definition.has_operators |=
            item.kind == TokenKind::VaOpt || item.flags.contains(TokenFlags::STRINGIZE);
        self.macros.tokens.push(item);
        Ok(next)
    }

    fn classify(&self, token: Token, definition: &Macro) -> Token {
        if definition.parameters == 0 || !token.kind.is_word() {
            return token;
        }
        match self.macros.parameter_numbers.get(&token.name()) {
            Some(&index) => Token { kind: TokenKind::Parameter, data: index, ..token },
            None if definition.form == Form::Variadic && token.name() == self.words.va_opt => {
                Token { kind: TokenKind::VaOpt, ..token }
            }
            None => token,
        }
    }

    fn same_definition(&mut self, first: u32, second: u32) -> bool {
        self.definition_text(first) == self.definition_text(second)
    }

    /// A definition as it follows `#define`, with its white space normalised.
    pub(in crate::preprocess) fn definition_text(&mut self, id: u32) -> Vec<u8> {
        self.complete_definition(id);
        let definition = self.macros[id];
        let mut text = self.names.text(definition.name).as_bytes().to_vec();
        let parameters = &self.macros.tokens[definition.parameter_names()];
        if matches!(definition.form, Form::Function | Form::Variadic) {
            let names: Vec<_> =
                parameters.iter().map(|name| self.names.text(name.name())).collect();
            let list = names.join(",");
            let list = match definition.form {
                Form::Variadic => {
                    format!("({}...)", list.strip_suffix("__VA_ARGS__").unwrap_or(&list))
                }
                _ => format!("({list})"),
            };
            text.extend_from_slice(list.as_bytes());
        }
        text.push(b' ');
        let mut after_paste = false;
        for &token in &self.macros.tokens[definition.body()] {
            text.extend((after_paste || token.flags.contains(TokenFlags::SPACED)).then_some(b' '));
            text.extend(token.flags.contains(TokenFlags::STRINGIZE).then_some(b'#'));
            let spelled = if token.kind == TokenKind::Parameter {
                parameters[token.data as usize]
            } else {
                token
            };
            text.extend_from_slice(self.spelling(spelled));
            after_paste = token.flags.contains(TokenFlags::PASTE);
            text.extend_from_slice(if after_paste { b" ##" } else { b"" });
        }
        text
    }
}

fn misplaced_paste(token: Token) -> Mistake {
    Mistake::new(token.loc, "'##' cannot appear at either end of a macro expansion")
}

/// Checks the operands of `##`, and gives each `__VA_OPT__` the distance to its `)`.
fn check_operators(body: &mut [Token]) -> Result<(), Mistake> {
    let is_pasted = |token: &Token| token.flags.contains(TokenFlags::PASTE);
    for start in 0..body.len() {
        if body[start].kind != TokenKind::VaOpt {
            continue;
        }
        let distance = va_opt_length(&body[start..])?;
        let edges = [body[start], body[start + 1], body[start + distance - 1]];
        if let Some(pasted) = edges.into_iter().find(is_pasted) {
            return Err(Mistake::new(pasted.loc, "'##' cannot appear at either end of __VA_OPT__"));
        }
        body[start].data = distance as u32;
    }
    body.last().copied().filter(is_pasted).map_or(Ok(()), |last| Err(misplaced_paste(last)))
}

fn va_opt_length(tokens: &[Token]) -> Result<usize, Mistake> {
    let mut depth = 0;
    for (distance, token) in tokens.iter().enumerate().skip(1) {
        match token.kind {
            TokenKind::LParen => depth += 1,
            _ if depth == 0 => break,
            TokenKind::RParen if depth == 1 => return Ok(distance),
            TokenKind::RParen => depth -= 1,
            TokenKind::VaOpt => {
                return Err(Mistake::new(token.loc, "__VA_OPT__ may not appear in a __VA_OPT__"));
            }
            _ => {}
        }
    }
    Err(Mistake::new(tokens[0].loc, "__VA_OPT__ must be followed by tokens in parentheses"))
}
