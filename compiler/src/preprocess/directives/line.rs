//! `#line`, and the line markers of preprocessed text.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::Arc;

use crate::preprocess::Language;
use crate::preprocess::{Mistake, Preprocessor, escape};
use crate::source::{FileKind, LineMarker, Loc, Standard, Token, TokenKind};

impl Preprocessor {
    pub(super) fn line_directive(&mut self) -> Result<(), Mistake> {
        let number = self.next();
        let (line, path) = (self.line_number(number)?, self.presumed_path()?);
        self.expect_end("#line");
        match line {
            0 | 0x8000_0000.. => self.extension(None, number.loc, "this line number"),
            0x8000.. => self.extension(Some(Standard::C99), number.loc, "so large a line number"),
            _ => {}
        }
        self.renumber(Some(line), path, self.files.current_kind());
        Ok(())
    }

    /// `# LINE "PATH" FLAGS`, where the flag 3 marks a system header.
    pub(super) fn line_marker(&mut self, number: Token) -> Result<(), Mistake> {
        let (line, path) = (self.line_number(number)?, self.presumed_path()?);
        let is_system = self.lex_line().into_iter().any(|flag| self.spelling(flag) == b"3");
        if let Some(path) =
            path.as_deref().filter(|_| self.options.language == Language::Preprocessed)
        {
            match path.as_os_str().as_bytes().strip_suffix(b"//") {
                Some(directory) => {
                    self.origin.directory = Some(OsStr::from_bytes(directory).into())
                }
                None => _ = self.origin.main_file.get_or_insert_with(|| path.into()),
            }
        }
        self.renumber(Some(line), path, if is_system { FileKind::System } else { FileKind::User });
        Ok(())
    }

    fn line_number(&self, token: Token) -> Result<u32, Mistake> {
        let digits = String::from_utf8_lossy(self.spelling(token)).replace('\'', "");
        digits
            .parse()
            .ok()
            .filter(|_| token.kind == TokenKind::Number)
            .ok_or_else(|| self.expected("a line number", token))
    }

    fn presumed_path(&mut self) -> Result<Option<Arc<Path>>, Mistake> {
        let token = self.next();
        match self.spelling(token) {
            _ if token.kind == TokenKind::End => Ok(None),
            literal @ [b'"', ..] if token.kind == TokenKind::StringLiteral => Ok(Some(
                Path::new(OsStr::from_bytes(&escape::bytes(escape::contents(literal)))).into(),
            )),
            _ => Err(self.expected("a file name in quotes", token)),
        }
    }

    /// Sets what is said of the lines after the current one. `None` leaves a part as it is.
    pub(super) fn renumber(&mut self, line: Option<u32>, path: Option<Arc<Path>>, kind: FileKind) {
        self.skip_line();
        let end_of_line = self.lexer.cursor.at.min(self.lexer.cursor.end.saturating_sub(1)) as u32;
        let Some(position) = self.sources.position(Loc::from_raw(end_of_line)) else {
            return;
        };
        let (line, path) = (
            line.unwrap_or(position.line.wrapping_add(1)),
            path.unwrap_or_else(|| position.path.into()),
        );
        self.sources.add_line_marker(
            position.file,
            LineMarker { start: Loc::from_raw(end_of_line + 1), line, path, kind },
        );
        self.files.set_current_kind(kind);
    }
}
