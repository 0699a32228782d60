//! `#pragma` and `_Pragma`. As in gcc, only `message` and `redefine_extname` expand their operands.

use std::os::unix::fs::MetadataExt;

use rustc_hash::FxHashMap;

use super::include::reason;
use super::options::FunctionOptions;
use super::pack::Packs;
use crate::diagnostics::{Control, Level, Warning};
use crate::preprocess::lex::Mode;
use crate::preprocess::search::{Delimiter, HeaderName};
use crate::preprocess::{Mistake, Preprocessor, escape};
use crate::source::{FileKind, Loc, Name, Sources, Token, TokenKind};
use crate::target::Endian;

/// A pragma that concerns the front end. The preprocessor keeps the stacks of `push` and `pop`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pragma {
    /// The largest alignment of members from here on: 0 for no limit, `None` for the command line's.
    Pack(Option<u32>),
    /// `weak name`, or `weak name = target`.
    Weak {
        name: Name,
        target: Option<Name>,
    },
    /// The visibility from here on: `default`, `hidden`, `internal` or `protected`.
    Visibility(Option<Name>),
    /// `redefine_extname name symbol`.
    RedefineExtname {
        name: Name,
        symbol: Name,
    },
    Options(FunctionOptions),
}

/// What the pragmas so far have left behind.
#[derive(Default)]
pub(in crate::preprocess) struct Pragmas {
    /// Indexed by the data of a [`TokenKind::Pragma`].
    handed_on: Vec<Pragma>,
    is_any_seen: bool,
    packs: Packs,
    visibilities: Vec<Name>,
    pushed_macros: FxHashMap<Name, Vec<u32>>,
    pub(super) options: super::options::Stack,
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

fn lacks_string(pragma: &str, loc: Loc) -> Mistake {
    Mistake::new(loc, format_args!("'#pragma {pragma}' needs a string literal"))
}

/// Whether a pragma is a hint, asks for what rcc does anyway, or has been carried out already.
fn asks_for_nothing(words: &[&str]) -> bool {
    matches!(
        words,
        [] | ["region" | "endregion" | "scalar_storage_order" | "longcall", ..]
            | ["STDC", "FP_CONTRACT" | "CX_LIMITED_RANGE" | "FLOAT_CONST_DECIMAL64", ..]
            | ["STDC", "FENV_ACCESS", "OFF" | "DEFAULT"]
            | ["omp", "simd", ..]
            | ["omp", "declare", "simd", ..]
            | ["GCC", "ivdep" | "unroll" | "novector" | "pch_preprocess", ..]
            | ["GCC", "target" | "optimize" | "push_options" | "pop_options" | "reset_options", ..]
    )
}

impl Preprocessor {
    /// The meaning of a [`TokenKind::Pragma`].
    pub(crate) fn pragma(&self, token: Token) -> Pragma {
        self.pragmas.handed_on[token.data as usize]
    }

    pub(crate) fn has_seen_pragma(&self) -> bool {
        self.pragmas.is_any_seen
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
        self.pragmas.is_any_seen = true;
        let mut tokens = tokens.to_vec();
        if let [first, _, ..] = tokens[..]
            && matches!(self.spelling(first), b"message" | b"redefine_extname")
        {
            let operands = self.expand_all(&tokens[1..]);
            tokens.splice(1.., operands);
        }
        let tokens = &tokens[..];
        let spellings: Vec<_> = tokens
            .iter()
            .map(|&token| String::from_utf8_lossy(self.spelling(token)).into_owned())
            .collect();
        let words: Vec<&str> = spellings.iter().map(String::as_str).collect();
        let options = self.options_pragma(&words, loc)?;
        match words[..] {
            ["once", ..] => self.files.mark_current_once(),
            [action @ ("push_macro" | "pop_macro"), ref operands @ ..] => {
                let name = operands.strip_prefix(&["("]).and_then(string_operand);
                self.push_or_pop_macro(action, &name.ok_or_else(|| lacks_string(action, loc))?)
            }
            ["GCC", "poison", ..] => self.poison(&tokens[2..])?,
            ["GCC", "dependency", ref operands @ ..] => self.dependency_pragma(operands, loc)?,
            ["GCC", "system_header", ..] => {
                if self.files.depth() > 1 && self.lexer.cursor.mode == Mode::Directive {
                    self.renumber(None, None, FileKind::System);
                }
            }
            ["GCC", "warning", ..] => {
                let text =
                    string_operand(&words).ok_or_else(|| lacks_string("GCC warning", loc))?;
                self.diagnostics.warning(Warning::Cpp, loc, text);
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
                return Ok(pragma.or(options).map(|pragma| self.hand_on(pragma, loc)));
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
            ["scalar_storage_order", order @ ("big" | "little"), ..]
                if (order == "big") != (self.target.endian == Endian::Big) =>
            {
                return Err(Mistake::new(loc, "'#pragma scalar_storage_order' is not supported"));
            }
            ["STDC", "FLOAT_CONST_DECIMAL64", "ON"] => {
                return Err(Mistake::new(loc, "decimal floating constants are not supported"));
            }
            _ if asks_for_nothing(words) => return Ok(None),
            _ => {
                let length = if matches!(words, ["GCC" | "STDC", _, ..]) { 2 } else { 1 };
                self.diagnostics.warning(
                    Warning::UnknownPragmas,
                    loc,
                    format_args!("ignoring '#pragma {}'", words[..length].join(" ")),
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
            ["pack", "(", ref rest @ ..] => {
                self.pragmas.packs.change(&rest[..rest.iter().position(|&word| word == ")")?])?;
                Pragma::Pack(self.pragmas.packs.current)
            }
            ["weak", _, "=", _, ..] => Pragma::Weak { name: name(1)?, target: Some(name(3)?) },
            ["weak", _, ..] => Pragma::Weak { name: name(1)?, target: None },
            ["redefine_extname", _, _, ..] => {
                Pragma::RedefineExtname { name: name(1)?, symbol: name(2)? }
            }
            ["GCC", _, "push", "(", "default" | "hidden" | "internal" | "protected", ..] => {
                self.pragmas.visibilities.push(name(4)?);
                Pragma::Visibility(name(4))
            }
            ["GCC", _, "pop", ..] => {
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
            ["ignored_attributes", ..] => {
                return self
                    .diagnostics
                    .ignore_attributes(&string_operand(operands).unwrap_or_default());
            }
            ["ignored", _] => Level::Ignored,
            ["warning", _] => Level::Warning,
            ["error", _] => Level::Error,
            _ => return,
        };
        let option = string_operand(operands).unwrap_or_default();
        // The level is the unit's, so one that takes more comments can only be had by taking all.
        let is_lenient =
            matches!(option.strip_prefix("-Wimplicit-fallthrough="), Some("0" | "1" | "2"));
        let level = if is_lenient { Level::Ignored } else { level };
        for warning in option.strip_prefix("-W").into_iter().flat_map(Warning::named) {
            self.diagnostics.control(site, Control::Set(warning, level));
        }
    }

    /// `#pragma GCC dependency "file" remark` warns if that file is newer than this one.
    fn dependency_pragma(&mut self, operands: &[&str], loc: Loc) -> Result<(), Mistake> {
        let (delimiter, name, remark) = match *operands {
            ["<", ref rest @ ..] if let Some(end) = rest.iter().position(|&word| word == ">") => {
                (Delimiter::Angles, rest[..end].concat(), &rest[end + 1..])
            }
            [name, ref remark @ ..] if name.starts_with('"') => {
                (Delimiter::Quotes, name.trim_matches('"').to_owned(), remark)
            }
            _ => return Err(lacks_string("GCC dependency", loc)),
        };
        let header = HeaderName { name: name.clone().into_bytes(), delimiter, loc };
        let other = self.files.open_resource(&header).and_then(|file| file.metadata());
        let other =
            other.map_err(|error| Mistake::new(loc, format_args!("{name}: {}", reason(&error))))?;
        let own =
            self.sources.file_of(loc).and_then(|file| self.sources.path(file).metadata().ok());
        if own.is_some_and(|own| own.mtime() < other.mtime()) {
            let message = format!("this file is older than {name} {}", remark.join(" "));
            self.diagnostics.warning(Warning::Cpp, loc, message.trim_end());
        }
        Ok(())
    }

    fn push_or_pop_macro(&mut self, action: &str, name: &str) {
        let name = self.names.intern(name);
        let stack = self.pragmas.pushed_macros.entry(name).or_default();
        if action == "push_macro" {
            stack.push(self.names[name].macro_id);
        } else if let Some(id) = stack.pop() {
            self.names[name].macro_id = id;
        }
    }
}
