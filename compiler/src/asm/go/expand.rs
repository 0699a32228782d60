//! Go's own preprocessor: `#include`, `#define`, `#undef`, `#ifdef`, `#ifndef`, `#else`, `#endif`.
//!
//! C's cannot serve. In Go a continued line of a macro stays a line of its own, and a comment may
//! follow the backslash. Files and expansions alike go onto one stack of pending tokens.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::lex::{self, Kind, Token};
use super::mistake_at;
use crate::asm::fault::{Parsed, quoted};
use crate::preprocess::{MacroOption, Preprocessor};
use crate::source::{FileId, FileKind, Loc};

/// How deeply macros and files may lie within each other.
const MAX_DEPTH: u8 = 100;
/// How many tokens they may add to the main file.
const MAX_ADDED: usize = 1 << 23;
/// What the `go` command defines for a build without options.
const PREDEFINED: &[u8] = b"#define GOOS_linux 1\n#define GOARCH_amd64 1\n#define GOAMD64_v1 1\n";

struct Macro {
    /// `None` for a macro without parentheses.
    parameter_count: Option<usize>,
    /// Each token, with its number if it is a parameter.
    body: Vec<(Token, Option<usize>)>,
    /// The key under which the sources know the body.
    trace: u32,
}

struct Conditional {
    loc: Loc,
    is_taken: bool,
    is_outer_taken: bool,
    has_else: bool,
}

struct Expander<'p> {
    files: &'p mut Preprocessor,
    /// The next token is the last.
    pending: Vec<Token>,
    macros: FxHashMap<Box<[u8]>, Rc<Macro>>,
    conditionals: Vec<Conditional>,
    added: usize,
}

/// The tokens of the main file that `files` has open. The first mistake ends them.
pub(super) fn main_file(files: &mut Preprocessor, options: &[MacroOption]) -> Parsed<Vec<Token>> {
    let start = files.sources.append(&definitions(options));
    let command_line = files.sources.add_file(
        start,
        std::path::Path::new("<command line>").into(),
        FileKind::User,
        Loc::NONE,
    );
    let mut expander = Expander {
        files,
        pending: Vec::new(),
        macros: FxHashMap::default(),
        conditionals: Vec::new(),
        added: 0,
    };
    for file in [FileId::MAIN, command_line] {
        let tokens = expander.tokens_of(file);
        expander.pending.extend(tokens.into_iter().rev());
    }
    expander.run()
}

fn definitions(options: &[MacroOption]) -> Vec<u8> {
    let mut text = PREDEFINED.to_vec();
    for option in options {
        let (MacroOption::Define(argument) | MacroOption::Undefine(argument)) = option;
        let line =
            argument.as_encoded_bytes().split(|&byte| byte == b'\n').next().unwrap_or_default();
        let mut parts = line.splitn(2, |&byte| byte == b'=');
        let (head, body) = (parts.next().unwrap_or_default(), parts.next().unwrap_or(b"1"));
        let name = head.split(|&byte| byte == b'(').next().unwrap_or_default();
        text.extend([b"#undef ", name, b"\n"].concat());
        if let MacroOption::Define(_) = option {
            text.extend([b"#define ", head, b" ", body, b"\n"].concat());
        }
    }
    text
}

impl Expander<'_> {
    fn run(mut self) -> Parsed<Vec<Token>> {
        let (mut output, mut starts_line) = (Vec::new(), true);
        while let Some(token) = self.pending.pop() {
            if token.is(b'#') && starts_line {
                self.directive(token)?;
            } else if !self.is_taken() {
                starts_line = token.kind == Kind::Newline;
            } else if !(token.kind == Kind::Name && self.expand(token)?) {
                starts_line = token.kind == Kind::Newline;
                output.push(token);
            }
        }
        match self.conditionals.last() {
            Some(open) => Err(mistake_at(open.loc, "this conditional has no #endif")),
            None => Ok(output),
        }
    }

    fn spelling(&self, token: Token) -> &[u8] {
        token.spelling(self.files.sources.text())
    }

    fn tokens_of(&self, file: FileId) -> Vec<Token> {
        lex::tokens(self.files.sources.text(), self.files.sources.range(file))
    }

    fn is_taken(&self) -> bool {
        self.conditionals.last().is_none_or(|it| it.is_taken && it.is_outer_taken)
    }

    /// Checks the limits, before the macro or file that `origin` names adds `count` tokens.
    fn admit(&mut self, count: usize, origin: Token) -> Parsed<()> {
        self.added += count;
        let message = if origin.depth == MAX_DEPTH {
            format!("macros and files are nested more than {MAX_DEPTH} deep")
        } else if self.added > MAX_ADDED {
            format!("macros and files add more than {MAX_ADDED} tokens")
        } else {
            return Ok(());
        };
        Err(mistake_at(origin.loc, message))
    }

    fn insert(&mut self, tokens: &[Token], origin: Token) {
        self.pending
            .extend(tokens.iter().rev().map(|&token| Token { depth: origin.depth + 1, ..token }));
    }

    /// The rest of a directive, with a newline for each backslash that continues it.
    fn rest_of_line(&mut self) -> Vec<Token> {
        let mut line = Vec::new();
        while let Some(token) = self.pending.pop().filter(|token| token.kind != Kind::Newline) {
            line.push(
                self.pending
                    .pop_if(|next| token.is(b'\\') && next.kind == Kind::Newline)
                    .unwrap_or(token),
            );
        }
        line
    }

    fn directive(&mut self, hash: Token) -> Parsed<()> {
        let line = self.rest_of_line();
        let Some((&word, operands)) = line.split_first() else {
            return Err(mistake_at(hash.loc, "expected a directive after '#'"));
        };
        let is_outer_taken = self.is_taken();
        match (self.spelling(word), operands) {
            (kind @ (b"ifdef" | b"ifndef"), &[name @ Token { kind: Kind::Name, .. }]) => {
                let is_taken = self.macros.contains_key(self.spelling(name)) == (kind == b"ifdef");
                self.conditionals.push(Conditional {
                    loc: hash.loc,
                    is_taken,
                    is_outer_taken,
                    has_else: false,
                });
            }
            (b"else", []) => match self.conditionals.last_mut() {
                Some(open) if !open.has_else => {
                    (open.is_taken, open.has_else) = (!open.is_taken, true)
                }
                _ => return Err(mistake_at(hash.loc, "this #else has no #ifdef")),
            },
            (b"endif", []) => {
                _ = self
                    .conditionals
                    .pop()
                    .ok_or_else(|| mistake_at(hash.loc, "this #endif has no #ifdef"))?
            }
            (b"define" | b"undef" | b"include", _) if !is_outer_taken => {}
            (b"define", &[name @ Token { kind: Kind::Name, .. }, ref rest @ ..]) => {
                self.define(name, rest)?
            }
            (b"undef", &[name @ Token { kind: Kind::Name, .. }]) => {
                self.macros.remove(name.spelling(self.files.sources.text()));
            }
            (b"include", &[path @ Token { kind: Kind::String, .. }]) => self.include(path)?,
            (known, _) => return Err(mistake_at(word.loc, malformed(known))),
        }
        Ok(())
    }

    fn include(&mut self, path: Token) -> Parsed<()> {
        let quoted = self.spelling(path);
        let name = quoted[1..quoted.len() - 1].to_vec();
        match self.files.read_beside_main(name, path.loc) {
            Some(file) => {
                let tokens = self.tokens_of(file);
                self.admit(tokens.len(), path)?;
                self.insert(&tokens, path);
            }
            None if self.files.diagnostics.is_stopped() => {
                (self.pending, self.conditionals) = Default::default()
            }
            None => {}
        }
        Ok(())
    }

    fn define(&mut self, name: Token, mut body: &[Token]) -> Parsed<()> {
        let has_parameters =
            body.first().is_some_and(|first| first.is(b'(') && first.start == name.end);
        let mut parameters = FxHashMap::default();
        if has_parameters {
            let end = body.iter().position(|token| token.is(b')'));
            let end = end.ok_or_else(|| mistake_at(body[0].loc, "this '(' has no ')'"))?;
            for parameter in body[1..end].split(|token| token.is(b',')).filter(|_| end > 1) {
                let &[parameter @ Token { kind: Kind::Name, .. }] = parameter else {
                    return Err(mistake_at(
                        parameter.first().unwrap_or(&body[end]).loc,
                        "expected the name of a parameter",
                    ));
                };
                if parameters.insert(self.spelling(parameter), parameters.len()).is_some() {
                    return Err(mistake_at(parameter.loc, "two parameters have this name"));
                }
            }
            body = &body[end + 1..];
        }
        let parameter_count = has_parameters.then_some(parameters.len());
        let body: Vec<_> = body
            .iter()
            .map(|&token| (token, parameters.get(self.spelling(token)).copied()))
            .collect();
        let key: Box<[u8]> = self.spelling(name).into();
        if self.macros.contains_key(&key) {
            return Err(mistake_at(
                name.loc,
                format!("the macro {} is already defined", quoted(&key)),
            ));
        }
        let Preprocessor { sources, names, .. } = &mut *self.files;
        let places = body.iter().map(|(token, _)| Loc::from_raw(token.start));
        let trace = sources.add_macro_body(names.intern(&String::from_utf8_lossy(&key)), places);
        self.macros.insert(key, Rc::new(Macro { parameter_count, body, trace }));
        Ok(())
    }

    /// Replaces `name` if it calls a macro.
    fn expand(&mut self, name: Token) -> Parsed<bool> {
        let Some(definition) = self.macros.get(self.spelling(name)).cloned() else {
            return Ok(false);
        };
        let arguments = match definition.parameter_count {
            None => Vec::new(),
            Some(count) if self.pending.pop_if(|next| next.is(b'(')).is_some() => {
                self.arguments(name, count)?
            }
            Some(_) => return Ok(false),
        };
        let from_arguments = definition
            .body
            .iter()
            .filter_map(|(_, parameter)| Some(arguments[(*parameter)?].len()));
        let length = definition.body.len() + from_arguments.sum::<usize>();
        self.admit(length, name)?;
        let first = self.files.sources.add_expansion(
            definition.trace,
            definition.body.len() as u32,
            name.loc,
        );
        let mut tokens = Vec::with_capacity(length);
        for (&(token, parameter), index) in definition.body.iter().zip(0..) {
            match parameter {
                Some(number) => tokens.extend_from_slice(&arguments[number]),
                None => tokens.push(Token {
                    loc: first.map_or(name.loc, |it| Loc::from_raw(it.raw() + index)),
                    ..token
                }),
            }
        }
        self.insert(&tokens, name);
        Ok(true)
    }

    fn arguments(&mut self, name: Token, count: usize) -> Parsed<Vec<Vec<Token>>> {
        let (mut arguments, mut current, mut open) = (Vec::new(), Vec::new(), 0usize);
        loop {
            let token = self.pending.pop().filter(|token| token.kind != Kind::Newline);
            let token = token.ok_or_else(|| {
                mistake_at(name.loc, "the arguments of this macro do not end on its line")
            })?;
            if open == 0 && token.is(b')') {
                break;
            } else if open == 0 && token.is(b',') {
                arguments.push(std::mem::take(&mut current));
            } else {
                open = open + usize::from(token.is(b'(')) - usize::from(token.is(b')'));
                current.push(token);
            }
        }
        if count > 0 || !arguments.is_empty() || !current.is_empty() {
            arguments.push(current);
        }
        if arguments.len() != count {
            let (name_text, given) = (quoted(self.spelling(name)), arguments.len());
            return Err(mistake_at(
                name.loc,
                format!("the macro {name_text} takes {count} arguments, not {given}"),
            ));
        }
        Ok(arguments)
    }
}

fn malformed(directive: &[u8]) -> String {
    let wanted = match directive {
        b"ifdef" | b"ifndef" | b"undef" => "one name",
        b"define" => "a name",
        b"include" => "a file's name in double quotes",
        b"else" | b"endif" => "nothing",
        _ => return format!("Go assembly has no directive {}", quoted(directive)),
    };
    format!("expected {wanted} after {}", quoted(directive))
}
