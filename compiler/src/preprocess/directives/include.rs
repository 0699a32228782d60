//! `#include`: reads the name of a header, and moves the lexer into and out of files.

use std::io;
use std::path::Path;

use super::{Directive, Outcome};
use crate::diagnostics::Warning;
use crate::preprocess::files::OpenFile;
use crate::preprocess::lex::Cursor;
use crate::preprocess::print::Transition;
use crate::preprocess::search::{Delimiter, HeaderName, Search};
use crate::preprocess::{Mistake, Preprocessor, escape};
use crate::source::{FileId, Loc, Token, TokenKind};

/// How deeply files may include each other.
const MAX_DEPTH: usize = 200;
/// How many times files may be read, in all.
const MAX_INCLUSIONS: usize = 1 << 20;

/// An I/O error as the C library words it.
pub(super) fn reason(error: &io::Error) -> String {
    let text = error.to_string();
    text.split(" (os error").next().unwrap_or_default().to_owned()
}

impl Preprocessor {
    pub(super) fn include_directive(&mut self, directive: Directive) -> Result<Outcome, Mistake> {
        let header = self.header_name()?;
        self.expect_end("#include");
        let search =
            if let Directive::Include(search) = directive { search } else { Search::FromStart };
        let Some(file) = self.read_header(&header, search) else {
            return Ok(Outcome::Nothing);
        };
        if directive == Directive::Import {
            self.files.mark_once(file.header);
        }
        Ok(Outcome::File(file))
    }

    /// Reads `"name"` or `<name>`, either of which may come from a macro.
    pub(in crate::preprocess) fn header_name(&mut self) -> Result<HeaderName, Mistake> {
        let first = self.next();
        let is_written_here = self.expander.pending.is_empty() && !first.loc.is_expanded();
        let (delimiter, name) = match self.spelling(first) {
            literal @ [b'"', ..] if first.kind == TokenKind::StringLiteral => {
                (Delimiter::Quotes, Some(escape::contents(literal).to_vec()))
            }
            [b'<', ..] if is_written_here => (Delimiter::Angles, self.lex_angled_name(first.loc)),
            b"<" => (Delimiter::Angles, self.glue_angled_name()),
            _ => {
                self.expander.pending.push(first);
                return Err(self.expected("\"FILENAME\" or <FILENAME>", first));
            }
        };
        match name {
            None => Err(Mistake::new(first.loc, "missing terminating '>' character")),
            Some(name) if name.is_empty() => Err(Mistake::new(first.loc, "empty file name")),
            Some(name) => Ok(HeaderName { name, delimiter, loc: first.loc }),
        }
    }

    fn glue_angled_name(&mut self) -> Option<Vec<u8>> {
        let (mut tokens, mut name) = (Vec::new(), Vec::new());
        loop {
            match self.next() {
                Token { kind: TokenKind::Gt, .. } => break,
                end @ Token { kind: TokenKind::End | TokenKind::Eof, .. } => {
                    self.expander.pending.push(end);
                    return None;
                }
                token => tokens.push(token),
            }
        }
        self.spell_all(&tokens, &mut name);
        Some(name)
    }

    /// Reads a file for a language that has a preprocessor of its own. A failure is fatal.
    pub(crate) fn read_beside_main(&mut self, name: Vec<u8>, loc: Loc) -> Option<FileId> {
        let header = HeaderName { name, delimiter: Delimiter::Quotes, loc };
        self.read_header(&header, Search::FromStart).map(|file| file.id)
    }

    /// Finds and reads a header, unless a guard makes that needless. A failure is fatal.
    fn read_header(&mut self, header: &HeaderName, search: Search) -> Option<OpenFile> {
        let name = header.path().display();
        if self.files.depth() >= MAX_DEPTH {
            self.halt(header.loc, format_args!("#include is nested more than {MAX_DEPTH} deep"));
        } else if self.sources.file_count() >= MAX_INCLUSIONS {
            self.halt(
                header.loc,
                format_args!("files are included more than {MAX_INCLUSIONS} times"),
            );
        } else {
            match self.files.include(header, search, &mut self.sources, &self.names) {
                Ok(file) => return file,
                Err(error)
                    if error.kind() == io::ErrorKind::NotFound
                        && self.options.generated_headers =>
                {
                    self.files.add_missing(header)
                }
                Err(error) => self.halt(
                    header.loc,
                    format_args!("{name}: {}{}", reason(&error), self.files.advice(header)),
                ),
            }
        }
        None
    }

    pub(in crate::preprocess) fn enter_file(&mut self, file: OpenFile) {
        let inner = Cursor::new(self.sources.range(file.id), self.lexer.cursor.mode);
        let outer = std::mem::replace(&mut self.lexer.cursor, inner);
        self.files.push(file, outer, self.conditionals.len());
        if self.diagnostics.is_enabled(Warning::Pedantic) {
            self.check_line_comments();
        }
        if self.printing.is_some() {
            self.transitions.push(Transition::Enter(inner.loc()));
        }
    }

    /// Returns to the includer, or says that the main file is at its end.
    ///
    /// `before` is where the white space at the end of the file starts.
    pub(super) fn leave_file(&mut self, before: usize) -> bool {
        let outer = self.files.outer_conditionals().min(self.conditionals.len());
        for conditional in self.conditionals.drain(outer..) {
            self.diagnostics.error(conditional.loc, "unterminated conditional directive");
        }
        let Some(cursor) = self.files.pop(before) else {
            return false;
        };
        self.lexer.cursor = Cursor { mode: self.lexer.cursor.mode, ..cursor };
        if self.printing.is_some() {
            self.transitions.push(Transition::Return(cursor.loc()));
        }
        self.enter_forced_include();
        true
    }

    /// Enters the next file of `-imacros` or `-include`, if the main file is about to start.
    pub(in crate::preprocess) fn enter_forced_include(&mut self) {
        while self.files.depth() == 1
            && let Some(path) = self.options.forced_includes.pop()
        {
            if self.enter_command_line_file(&path) {
                return;
            }
        }
    }

    /// Says whether there is anything to read.
    pub(in crate::preprocess) fn enter_command_line_file(&mut self, path: &Path) -> bool {
        let header = HeaderName {
            name: path.as_os_str().as_encoded_bytes().to_vec(),
            delimiter: Delimiter::CommandLine,
            loc: Loc::NONE,
        };
        self.read_header(&header, Search::FromStart).map(|file| self.enter_file(file)).is_some()
    }
}
