//! The preprocessor: translation phases 1 to 4, as a stream of tokens.
//!
//! [`Preprocessor::next`] pulls a token from the pending macro expansions or else from the lexer,
//! and carries out the directives that it meets on the way. Nothing is done ahead of the parser.

mod directives;
mod encoding;
mod escape;
mod files;
mod headers;
mod lex;
mod macros;
mod options;
mod pedantic;
mod predefined;
mod print;
mod search;

use std::fmt::Display;
use std::io;
use std::path::Path;

use directives::{Conditional, Pragmas};
pub(crate) use directives::{FunctionOptions, Pragma};
pub(crate) use encoding::source_text;
pub(crate) use escape::bytes as unescape;
use files::{Files, OpenFile};
pub(crate) use headers::HEADERS;
use lex::{Cursor, Grammar, Lexer, Mode};
use macros::{BuiltinState, Expander, Macros};
pub(crate) use options::{Definitions, Language, MacroOption, Options, PrintOptions, Query};
use print::Transition;
use search::SearchPath;
pub(crate) use search::search_directories;

use crate::diagnostics::Diagnostics;
use crate::source::{FileId, FileKind, Loc, Name, Names, Sources, Token, TokenKind};
use crate::target::Target;

/// An error that ends a directive or a macro call, after which preprocessing goes on.
struct Mistake(Box<Explanation>);

struct Explanation {
    loc: Loc,
    message: String,
    note: Option<(Loc, &'static str)>,
}

impl Mistake {
    #[cold]
    fn new(loc: Loc, message: impl Display) -> Self {
        Self(Box::new(Explanation { loc, message: message.to_string(), note: None }))
    }

    fn note(mut self, loc: Loc, message: &'static str) -> Self {
        self.0.note = Some((loc, message));
        self
    }
}

/// The identifiers that have a meaning to the preprocessor without being macros.
struct Words {
    first_directive: Name,
    defined: Name,
    va_args: Name,
    va_opt: Name,
}

/// A `#define` or an `#undef`.
pub(crate) struct MacroChange {
    pub(crate) loc: Loc,
    pub(crate) is_definition: bool,
    /// What follows the directive's name.
    pub(crate) text: Vec<u8>,
}

/// Turns one main file into tokens. It owns what the later stages share.
pub(crate) struct Preprocessor {
    pub(crate) sources: Sources,
    pub(crate) names: Names,
    pub(crate) diagnostics: Diagnostics,
    options: Options,
    target: Target,
    words: Words,
    lexer: Lexer,
    files: Files,
    main_start: Loc,
    pub(crate) origin: options::Origin,
    /// Empty unless [`Options::logs_macros`] is set.
    pub(crate) macro_log: Vec<MacroChange>,
    conditionals: Vec<Conditional>,
    macros: Macros,
    expander: Expander,
    builtins: BuiltinState,
    pragmas: Pragmas,
    /// Set under `-E`.
    printing: Option<PrintOptions>,
    /// The changes of file that `-E` has not shown yet.
    transitions: Vec<Transition>,
}

impl Preprocessor {
    pub(crate) fn new(options: Options, target: Target, diagnostics: Diagnostics) -> Self {
        let mut names = Names::new(options.dialect);
        Self {
            words: Words {
                first_directive: directives::intern_names(&mut names),
                defined: names.intern("defined"),
                va_args: names.intern("__VA_ARGS__"),
                va_opt: names.intern("__VA_OPT__"),
            },
            lexer: Lexer::new(Grammar {
                dialect: options.dialect,
                dollars_in_names: options.language != Language::Assembly,
            }),
            files: Files::new(SearchPath::new(&options, target), &options),
            sources: Sources::new(),
            names,
            diagnostics,
            options,
            target,
            main_start: Loc::NONE,
            origin: options::Origin::default(),
            macro_log: Vec::new(),
            conditionals: Vec::new(),
            macros: Macros::new(),
            expander: Expander::default(),
            builtins: BuiltinState::default(),
            pragmas: Pragmas::default(),
            printing: None,
            transitions: Vec::new(),
        }
    }

    /// Reads the main file; the path `-` stands for standard input.
    pub(crate) fn open(&mut self, path: &Path) -> io::Result<()> {
        let main = self.files.read_main(path, &mut self.sources)?;
        self.start(main);
        Ok(())
    }

    /// Takes `text` as the main file.
    pub(crate) fn open_text(&mut self, name: &str, text: &[u8]) -> io::Result<()> {
        let start = self.sources.append_from(text, text.len() as u64)?;
        let main = self.files.add_main_text(name, start, &mut self.sources)?;
        self.start(main);
        Ok(())
    }

    /// Takes the main file that `earlier` has read.
    pub(crate) fn open_again(&mut self, earlier: &Self) {
        let range = earlier.sources.range(FileId::MAIN);
        let text = &earlier.sources.text()[range.start as usize..range.end as usize];
        let main = self.files.copy_main(&earlier.files, text, &mut self.sources);
        self.start(main);
    }

    fn start(&mut self, main: OpenFile) {
        self.enter_file(main);
        self.main_start = self.lexer.cursor.loc();
        if self.options.language == Language::Preprocessed {
            return;
        }
        let mut forced_includes = std::mem::take(&mut self.options.forced_includes);
        self.define_builtins();
        self.read_predefined();
        for path in std::mem::take(&mut self.options.macro_files) {
            if self.enter_command_line_file(&path) {
                self.discard_file();
            }
        }
        forced_includes.reverse();
        self.options.forced_includes = forced_includes;
        self.enter_forced_include();
    }

    /// Reads the file just entered for the sake of its macros, and returns to the main file.
    fn discard_file(&mut self) {
        let main = self.files.seal();
        while self.next().kind != TokenKind::Eof {}
        self.files.unseal();
        self.lexer.cursor = main;
    }

    /// The files that were read, once each and the main file first, without rcc's own headers.
    pub(crate) fn dependencies(&self) -> impl Iterator<Item = (&Path, FileKind)> {
        self.files.dependencies()
    }

    /// Prints the messages so far on standard error, and returns how many are errors.
    pub(crate) fn emit_diagnostics(&mut self) -> usize {
        self.diagnostics.emit(&self.sources, &self.names)
    }

    #[cold]
    fn report(&mut self, mistake: Mistake) {
        let Explanation { loc, message, note } = *mistake.0;
        let error = self.diagnostics.error(loc, message);
        if let Some((loc, note)) = note {
            error.note(loc, note);
        }
    }

    /// Reports a fatal error and ends the stream of tokens.
    #[cold]
    fn halt(&mut self, loc: Loc, message: impl Display) {
        self.diagnostics.fatal(loc, message);
        self.stop();
    }

    /// Leaves nothing to be read, and gives the token that says so.
    fn stop(&mut self) -> Token {
        self.expander.pending.clear();
        self.lexer.cursor = Cursor { mode: self.lexer.cursor.mode, ..Cursor::default() };
        Token::new(
            if self.lexer.cursor.mode == Mode::Directive { TokenKind::End } else { TokenKind::Eof },
            Loc::NONE,
        )
    }
}
