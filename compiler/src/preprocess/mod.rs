//! The preprocessor: translation phases 1 to 4, as a stream of tokens.

mod options;

use std::io::{self, Write};
use std::path::Path;

pub(crate) use options::{
    Definitions, Language, MacroOption, Optimize, Options, PrintOptions, Query,
};

use crate::diagnostics::Diagnostics;
use crate::source::{FileKind, Loc, Name, Names, Sources, Token, TokenKind};
use crate::target::Target;

/// rcc's own headers, each with its name.
pub(crate) const HEADERS: &[(&str, &str)] = &[];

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
}

/// Turns one main file into tokens. It owns what the later stages share.
pub(crate) struct Preprocessor {
    pub(crate) sources: Sources,
    pub(crate) names: Names,
    pub(crate) diagnostics: Diagnostics,
}

impl Preprocessor {
    pub(crate) fn new(options: Options, _target: Target, diagnostics: Diagnostics) -> Self {
        Self { sources: Sources::new(), names: Names::new(options.dialect), diagnostics }
    }

    /// Reads the main file; the path `-` stands for standard input.
    pub(crate) fn open(&mut self, _path: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }

    /// The next token; [`TokenKind::Eof`] for ever at the end, or after a fatal error.
    pub(crate) fn next(&mut self) -> Token {
        Token::new(TokenKind::Eof, Loc::NONE)
    }

    /// The text of a token, without line splices. A literal has its prefix and quotes.
    pub(crate) fn spelling(&self, token: Token) -> &[u8] {
        token.kind.text().as_bytes()
    }

    /// The meaning of a [`TokenKind::Pragma`].
    pub(crate) fn pragma(&self, _token: Token) -> Pragma {
        Pragma::Pack(None)
    }

    /// Runs to the end and writes the output of `-E`.
    pub(crate) fn print(&mut self, _options: PrintOptions, _out: &mut dyn Write) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }

    /// The files that were read, once each and the main file first, without rcc's own headers.
    pub(crate) fn dependencies(&self) -> impl Iterator<Item = (&Path, FileKind)> {
        std::iter::empty()
    }

    /// Prints the messages so far on standard error, and returns how many are errors.
    pub(crate) fn emit_diagnostics(&mut self) -> usize {
        self.diagnostics.emit(&self.sources, &self.names)
    }
}
