//! `#pragma` and `_Pragma`. As in gcc, the operands of a pragma are not expanded.

use rustc_hash::FxHashMap;

use crate::diagnostics::{Control, Level, Warning};
use crate::preprocess::lex::Mode;
use crate::preprocess::macros::{Form, Macro};
use crate::preprocess::{Mistake, Preprocessor, escape};
use crate::source::{FileKind, Loc, Name, Sources, Token, TokenKind};
use crate::target::Features;

/// A pragma that concerns the front end. The preprocessor keeps the stacks of `push` and `pop`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pragma {
    /// The largest alignment of members from here on.
    Pack(Option<u32>),
    /// `weak name`, or `weak name = target`.
    Weak { name: Name, target: Option<Name> },
    /// The visibility from here on: `default`, `hidden`, `internal` or `protected`.
    Visibility(Option<Name>),
    /// `redefine_extname name symbol`.
    RedefineExtname { name: Name, symbol: Name },
    /// The processor features from here on, unless they are those of the command line.
    Target(Option<Features>),
}

/// What the pragmas so far have left behind.
#[derive(Default)]
pub(in crate::preprocess) struct Pragmas {
    /// Indexed by the data of a [`TokenKind::Pragma`].
    handed_on: Vec<Pragma>,
    pack: Option<u32>,
    /// Each saved value of `pack`, with its label.
    pushed_packs: Vec<(Option<String>, Option<u32>)>,
    visibilities: Vec<Name>,
    pushed_macros: FxHashMap<Name, Vec<u32>>,
    pub(super) targets: super::target::Targets,
}

impl Pragmas {
    /// Carries out `pack(operands)`. Gives `None` if they make no sense.
    fn pack(&mut self, operands: &[&str]) -> Option<Pragma> {
        let (mut action, mut label, mut alignment) = (None, None, None);
        for (index, &operand) in operands.iter().enumerate() {
            match operand {
                "," if index % 2 == 1 => {}
                "push" | "pop" if index == 0 => action = Some(operand),
                "0" | "1" | "2" | "4" | "8" | "16" => alignment = operand.parse().ok(),
                _ if action.is_some()
                    && operand.starts_with(|c: char| c.is_alphabetic() || c == '_') =>
                {
                    label = Some(operand.to_owned())
                }
                _ => return None,
            }
        }
        match action {
            Some("push") => self.pushed_packs.push((label, self.pack)),
            Some(_) => {
                let labelled = label.and_then(|label| {
                    self.pushed_packs.iter().rposition(|pushed| pushed.0.as_ref() == Some(&label))
                });
                self.pushed_packs.truncate(labelled.map_or(usize::MAX, |index| index + 1));
                self.pack = self.pushed_packs.pop()?.1;
            }
            None => self.pack = None,
        }
        self.pack = alignment.or(self.pack).filter(|&bytes| bytes != 0);
        Some(Pragma::Pack(self.pack))
    }
}

/// The text of a pragma's string operand.
fn string_operand(words: &[&str]) -> Option<String> {
    let mut strings = words
        .iter()
        .filter(|word| word.len() > 1 && word.starts_with('"') && word.ends_with('"'))
        .peekable();
    strings.peek()?;
    let bytes: Vec<u8> =
        strings.flat_map(|string| escape::bytes(escape::contents(string.as_bytes()))).collect();
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

impl Preprocessor {
    /// The meaning of a [`TokenKind::Pragma`].
    pub(crate) fn pragma(&self, token: Token) -> Pragma {
        self.pragmas.handed_on[token.data as usize]
    }

    /// Carries out `_Pragma(literal)`.
    pub(in crate::preprocess) fn pragma_operator(
        &mut self,
        literal: Token,
        loc: Loc,
    ) -> Result<Option<Token>, Mistake> {
        let (mut rest, mut text) = (escape::contents(self.spelling(literal)), Vec::new());
        while let [b'\\', byte @ (b'"' | b'\\'), after @ ..] | [byte, after @ ..] = rest {
            text.push(*byte);
            rest = after;
        }
        let (start, end) =
            (self.sources.append(&text), self.sources.append(&[0; Sources::PADDING]));
        let tokens: Vec<_> = self
            .with_text(start..end, Self::lex_line)
            .into_iter()
            .map(|token| Token { loc, ..token })
            .collect();
        self.carry_out_pragma(&tokens, loc)
    }

    /// Gives the token that the front end or the output of `-E` needs, if any.
    pub(super) fn carry_out_pragma(
        &mut self,
        tokens: &[Token],
        loc: Loc,
    ) -> Result<Option<Token>, Mistake> {
        let spellings: Vec<_> = tokens
            .iter()
            .map(|&token| String::from_utf8_lossy(self.spelling(token)).into_owned())
            .collect();
        let words: Vec<&str> = spellings.iter().map(String::as_str).collect();
        let target = self.target_pragma(&words, loc)?;
        match words[..] {
            ["once"] => self.files.mark_current_once(),
            [action @ ("push_macro" | "pop_macro"), "(", _, ")"] => {
                self.push_or_pop_macro(action, string_operand(&words))
            }
            ["GCC", "poison", ..] => self.poison(&tokens[2..]),
            ["GCC", "system_header"] => {
                if self.files.depth() > 1 && self.lexer.cursor.mode == Mode::Directive {
                    self.renumber(None, None, FileKind::System);
                }
            }
            ["GCC", "warning", ..] => {
                _ = self.diagnostics.warning(
                    Warning::Cpp,
                    loc,
                    string_operand(&words).unwrap_or_default(),
                )
            }
            ["GCC", "error", ..] => {
                return Err(Mistake::new(loc, string_operand(&words).unwrap_or_default()));
            }
            _ if self.printing.is_some() => {
                if let ["GCC", "diagnostic", ref operands @ ..] = words[..] {
                    self.diagnostic_pragma(operands, loc);
                }
                let mut text = b"#pragma ".to_vec();
                self.spell_all(tokens, &mut text);
                return Ok(Some(self.make_token(TokenKind::Pragma, loc, &text)));
            }
            _ => {
                let pragma = self.compiler_pragma(&words, tokens, loc)?;
                return Ok(pragma.or(target).map(|pragma| self.hand_on(pragma, loc)));
            }
        }
        Ok(None)
    }

    fn hand_on(&mut self, pragma: Pragma, loc: Loc) -> Token {
        self.pragmas.handed_on.push(pragma);
        Token {
            data: self.pragmas.handed_on.len() as u32 - 1,
            ..Token::new(TokenKind::Pragma, loc)
        }
    }

    fn compiler_pragma(
        &mut self,
        words: &[&str],
        tokens: &[Token],
        loc: Loc,
    ) -> Result<Option<Pragma>, Mistake> {
        let pragma = match *words {
            ["pack" | "weak" | "redefine_extname", ..] | ["GCC", "visibility", ..] => {
                self.front_end_pragma(words, tokens)
            }
            ["GCC", "diagnostic", ref operands @ ..] => {
                self.diagnostic_pragma(operands, loc);
                return Ok(None);
            }
            ["message", ..] => {
                self.diagnostics.remark(
                    loc,
                    format_args!("#pragma message: {}", string_operand(words).unwrap_or_default()),
                );
                return Ok(None);
            }
            ["scalar_storage_order", "big" | "little", ..] => {
                return Err(Mistake::new(loc, "'#pragma scalar_storage_order' is not supported"));
            }
            [] | ["GCC" | "STDC" | "region" | "endregion" | "scalar_storage_order", ..] => {
                return Ok(None);
            }
            [name, ..] => {
                self.diagnostics.warning(
                    Warning::UnknownPragmas,
                    loc,
                    format_args!("ignoring '#pragma {name}'"),
                );
                return Ok(None);
            }
        };
        if pragma.is_none() {
            self.diagnostics.warning(
                Warning::Pragmas,
                loc,
                format_args!("ignoring malformed or unmatched '#pragma {}'", words.join(" ")),
            );
        }
        Ok(pragma)
    }

    fn front_end_pragma(&mut self, words: &[&str], tokens: &[Token]) -> Option<Pragma> {
        let name = |index: usize| tokens[index].kind.is_word().then(|| tokens[index].name());
        Some(match *words {
            ["pack", "(", ref operands @ .., ")"] | ["pack", "(", ref operands @ .., ")", ";"] => {
                self.pragmas.pack(operands)?
            }
            ["weak", _] => Pragma::Weak { name: name(1)?, target: None },
            ["weak", _, "=", _] => Pragma::Weak { name: name(1)?, target: Some(name(3)?) },
            ["redefine_extname", _, _] => {
                Pragma::RedefineExtname { name: name(1)?, symbol: name(2)? }
            }
            ["GCC", _, "push", "(", "default" | "hidden" | "internal" | "protected", ")"] => {
                self.pragmas.visibilities.push(name(4)?);
                Pragma::Visibility(name(4))
            }
            ["GCC", _, "pop"] => {
                self.pragmas.visibilities.pop()?;
                Pragma::Visibility(self.pragmas.visibilities.last().copied())
            }
            _ => return None,
        })
    }

    fn diagnostic_pragma(&mut self, operands: &[&str], loc: Loc) {
        let site = self.sources.expansion_site(loc);
        let level = match *operands {
            ["push"] => return self.diagnostics.control(site, Control::Push),
            // A macro's arguments stand after its name, and a `pop` in its body comes after them.
            ["pop"] => {
                return self.diagnostics.control(self.lexer.cursor.loc(), Control::Pop);
            }
            ["ignored", _] => Level::Ignored,
            ["warning", _] => Level::Warning,
            ["error", _] => Level::Error,
            _ => return,
        };
        let option = string_operand(operands).unwrap_or_default();
        for warning in option.strip_prefix("-W").into_iter().flat_map(Warning::named) {
            self.diagnostics.control(site, Control::Set(warning, level));
        }
    }

    fn push_or_pop_macro(&mut self, action: &str, name: Option<String>) {
        let Some(name) = name.map(|name| self.names.intern(&name)) else {
            return;
        };
        let stack = self.pragmas.pushed_macros.entry(name).or_default();
        if action == "push_macro" {
            stack.push(self.names[name].macro_id);
        } else if let Some(id) = stack.pop() {
            self.names[name].macro_id = id;
        }
    }

    fn poison(&mut self, names: &[Token]) {
        for token in names.iter().filter(|token| token.kind.is_word()) {
            self.names[token.name()].macro_id =
                self.macros.add(Macro::new(token.name(), Form::Poisoned, token.loc));
        }
    }
}
