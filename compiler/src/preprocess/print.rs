//! Writes the output of `-E`: the tokens on their original lines, with gcc's line markers.

use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use super::lex::Mode;
use super::macros::{Form, quote};
use super::{Definitions, Language, Preprocessor, PrintOptions};
use crate::diagnostics::Warning;
use crate::source::{FileKind, Loc, Position, Token, TokenFlags, TokenKind};

/// A longer gap between lines gets a line marker instead of blank lines.
const MAX_BLANK_LINES: u32 = 8;
const MAX_INDENT: usize = 80;
const BUFFER_SIZE: usize = 1 << 16;

/// A change of file, with the place at which reading goes on.
#[derive(Clone, Copy)]
pub(super) enum Transition {
    Enter(Loc),
    Return(Loc),
}

struct Printer {
    options: PrintOptions,
    text: Vec<u8>,
    /// What the reader of the output takes the current line to be.
    path: PathBuf,
    kind: FileKind,
    line: u32,
    /// The last token of the current line.
    previous: Option<Token>,
}

impl Printer {
    fn end_line(&mut self) {
        if self.previous.take().is_some() {
            self.text.push(b'\n');
            self.line = self.line.wrapping_add(1);
        }
    }

    fn marker(&mut self, position: Position, flag: &str) {
        self.end_line();
        (self.path, self.kind, self.line) =
            (position.path.to_owned(), position.kind, position.line);
        if !self.options.no_line_markers {
            self.text.extend_from_slice(format!("# {} ", position.line).as_bytes());
            quote(position.path.as_os_str().as_bytes(), &mut self.text);
            self.text.extend_from_slice(flag.as_bytes());
            self.text.extend_from_slice(if position.kind == FileKind::System {
                b" 3 4\n"
            } else {
                b"\n"
            });
        }
    }

    /// Starts a line of output that counts as the line of `position`.
    fn move_to(&mut self, position: Position) {
        self.end_line();
        let is_same_file =
            position.path.as_os_str() == self.path.as_os_str() && position.kind == self.kind;
        match position.line.checked_sub(self.line) {
            Some(gap @ ..=MAX_BLANK_LINES) if is_same_file && !self.options.no_line_markers => {
                self.text.extend((0..gap).map(|_| b'\n'));
                self.line = position.line;
            }
            _ => self.marker(position, ""),
        }
    }
}

/// Whether two spellings, side by side, might be read as other tokens.
fn may_fuse(left_kind: TokenKind, left: &[u8], right: &[u8]) -> bool {
    let (Some(&last), Some(&first)) = (left.last(), right.first()) else {
        return false;
    };
    let continues_word =
        first.is_ascii_alphanumeric() || matches!(first, b'_' | b'$' | b'\\' | b'\'' | 0x80..);
    match last {
        _ if left_kind.is_word() => continues_word || first == b'"',
        _ if left_kind == TokenKind::Number => {
            continues_word || matches!(first, b'.' | b'+' | b'-')
        }
        b'.' => first == b'.' || first.is_ascii_digit(),
        b'+' | b'&' | b'|' | b'>' => first == last || first == b'=',
        b'-' => matches!(first, b'-' | b'=' | b'>'),
        b'/' => matches!(first, b'/' | b'*' | b'='),
        b'<' => matches!(first, b'<' | b'=' | b':' | b'%'),
        b'%' => matches!(first, b'=' | b':' | b'>'),
        b':' => matches!(first, b'>' | b'%'),
        b'#' => first == b'#',
        b'*' | b'^' | b'!' | b'=' => first == b'=',
        b'\\' => matches!(first, b'u' | b'U'),
        _ => false,
    }
}

impl Preprocessor {
    /// Runs to the end and writes the output of `-E`.
    pub(crate) fn print(&mut self, options: PrintOptions, out: &mut dyn Write) -> io::Result<()> {
        self.printing = Some(options);
        if options.definitions == Definitions::Only {
            while self.next().kind != TokenKind::Eof {}
            return out.write_all(&self.definitions());
        }
        let mut printer = Printer {
            options,
            text: Vec::new(),
            path: PathBuf::new(),
            kind: FileKind::User,
            line: 0,
            previous: None,
        };
        self.print_start(&mut printer);
        loop {
            let token = self.next();
            self.print_transitions(&mut printer);
            if token.kind == TokenKind::Eof {
                printer.end_line();
                return out.write_all(&printer.text);
            }
            self.print_token(&mut printer, token);
            if printer.text.len() >= BUFFER_SIZE {
                out.write_all(&printer.text)?;
                printer.text.clear();
            }
        }
    }

    fn print_start(&mut self, printer: &mut Printer) {
        if printer.options.keep_comments {
            self.lexer.cursor.mode = Mode::Comments;
        }
        if let Some(position) = self.sources.position(self.main_start) {
            printer.marker(position, "");
            if printer.options.names_directory
                && let Ok(directory) = std::env::current_dir()
            {
                let mut directory = directory.into_os_string();
                directory.push("//");
                printer.marker(Position { path: directory.as_ref(), ..position }, "");
                printer.marker(position, "");
            }
        }
        if printer.options.definitions == Definitions::InPlace {
            printer.text.extend(self.definitions());
            printer.line = u32::MAX;
        }
        if self.files.depth() > 1 {
            self.transitions.push(Transition::Enter(self.lexer.cursor.loc()));
        }
    }

    /// A `#define` line for each macro that is defined now.
    fn definitions(&mut self) -> Vec<u8> {
        let mut text = Vec::new();
        for name in self.names.all() {
            let id = self.names[name].macro_id;
            if !matches!(self.macros[id].form, Form::Builtin(_) | Form::Poisoned) {
                text.extend([b"#define ".as_slice(), &self.definition_text(id), b"\n"].concat());
            }
        }
        text
    }

    fn print_transitions(&mut self, printer: &mut Printer) {
        for transition in self.transitions.drain(..) {
            let (Transition::Enter(loc) | Transition::Return(loc)) = transition;
            let Some(mut position) = self.sources.position(loc) else {
                continue;
            };
            if let Transition::Return(_) = transition {
                // Reading goes on at the newline of the directive, except at the start of the main file.
                position.line = position.line.wrapping_add(u32::from(loc != self.main_start));
                printer.marker(position, " 2");
            } else {
                if let Some(directive) =
                    self.sources.position(self.sources.included_at(position.file))
                {
                    printer.move_to(directive);
                }
                printer.marker(position, " 1");
            }
        }
    }

    fn print_token(&mut self, printer: &mut Printer, token: Token) {
        self.check_quotes(token);
        let spelling = self.spelling(token);
        let is_directive = matches!(token.kind, TokenKind::Pragma | TokenKind::Verbatim)
            && spelling.starts_with(b"#");
        let kind = self.kind_to_mark(printer, token);
        match printer.previous.filter(|_| kind.is_none_or(|kind| kind == printer.kind)) {
            Some(previous) if !is_directive && !token.flags.contains(TokenFlags::LINE_START) => {
                let were_adjacent = || {
                    previous.loc.raw() as usize + self.spelling(previous).len()
                        == token.loc.raw() as usize
                        && !token.loc.is_expanded()
                };
                let is_spaced = token.flags.contains(TokenFlags::SPACED);
                printer.text.extend(
                    (is_spaced
                        || (may_fuse(previous.kind, self.spelling(previous), spelling)
                            && !were_adjacent()))
                    .then_some(b' '),
                );
            }
            _ => {
                if let Some(position) = self.sources.position(token.loc) {
                    printer.move_to(Position { kind: kind.unwrap_or(position.kind), ..position });
                    // A `#` from a macro must not look like the start of a directive.
                    let least =
                        usize::from(token.kind == TokenKind::Hash && token.loc.is_expanded());
                    let indent = if is_directive {
                        0
                    } else {
                        self.indentation(token.loc, position).max(least)
                    };
                    printer.text.extend((0..indent).map(|_| b' '));
                }
            }
        }
        printer.text.extend_from_slice(spelling);
        printer.previous = Some(token);
        if is_directive {
            printer.end_line();
        } else if token.kind == TokenKind::Verbatim {
            printer.line =
                printer.line.wrapping_add(memchr::memchr_iter(b'\n', spelling).count() as u32);
        }
    }

    /// Under `-pedantic`, line markers set off the tokens of system macros, so that they stay exempt
    /// when the output is compiled.
    #[inline]
    fn kind_to_mark(&self, printer: &Printer, token: Token) -> Option<FileKind> {
        let is_marked = self.diagnostics.is_enabled(Warning::Pedantic)
            && self.options.language == Language::C
            && !printer.options.no_line_markers;
        is_marked.then(|| {
            let sites = [token.loc, self.sources.spelling_site(token.loc)];
            let is_system = sites.iter().any(|&site| self.sources.is_in_system_header(site));
            if is_system { FileKind::System } else { FileKind::User }
        })
    }

    /// The number of blanks that start the line of `loc`, which is at `position`.
    fn indentation(&self, loc: Loc, position: Position) -> usize {
        let line_start = self.sources.expansion_site(loc).raw() + 1 - position.column;
        let line = self.sources.text()[line_start as usize..].iter();
        line.take(MAX_INDENT).take_while(|byte| matches!(byte, b' ' | b'\t')).count()
    }

    fn check_quotes(&mut self, token: Token) {
        if token.kind == TokenKind::Stray
            && self.options.language != Language::Assembly
            && let Some(&quote) =
                self.spelling(token).iter().find(|byte| matches!(byte, b'"' | b'\''))
        {
            self.diagnostics.warning(
                Warning::InvalidPpToken,
                token.loc,
                format_args!("missing terminating {} character", char::from(quote)),
            );
        }
    }
}
