//! Words the messages of `-pedantic`, and finds what the lexer passes over too quickly to report.

use super::{Language, Preprocessor};
use crate::diagnostics::Warning;
use crate::source::{Loc, Standard, Token};

impl Preprocessor {
    /// Reports that ISO C lacks `what`: altogether, or before the edition `first`.
    #[cold]
    pub(crate) fn disallow(
        &mut self,
        warning: Warning,
        first: Option<Standard>,
        loc: Loc,
        what: &str,
    ) {
        if first.is_some_and(|first| self.options.dialect.at_least(first))
            || self.options.language == Language::Assembly
            || self.sources.is_in_system_header(loc)
        {
            return;
        }
        let edition = first.map(|first| format!(" before {first:?}")).unwrap_or_default();
        self.diagnostics.warning(
            warning,
            loc,
            format_args!("ISO C does not allow {what}{edition}"),
        );
    }

    /// Reports `what`, which C89 lacks, and which `warning` bans from later editions too.
    #[cold]
    pub(crate) fn ban(&mut self, warning: Warning, loc: Loc, what: &str) {
        if self.options.dialect.at_least(Standard::C99) {
            self.diagnostics.warning(warning, loc, format_args!("use of {what}"));
        } else {
            self.disallow(warning, Some(Standard::C99), loc, what);
        }
    }

    /// Under `-pedantic`, reports `what` unless the edition is `first` or a later one.
    #[inline]
    pub(super) fn extension(&mut self, first: Option<Standard>, loc: Loc, what: &str) {
        if self.diagnostics.is_enabled(Warning::Pedantic) && self.options.language == Language::C {
            self.disallow(Warning::Pedantic, first, loc, what);
        }
    }

    /// Whether [`Self::check_number`] has anything to do.
    #[inline]
    pub(crate) fn checks_numbers(&self) -> bool {
        self.diagnostics.is_enabled(Warning::Pedantic)
            || self.diagnostics.is_enabled(Warning::LongLong)
    }

    /// Checks the prefix and the suffix of a valid constant.
    #[cold]
    pub(crate) fn check_number(&mut self, token: Token) {
        let text = self.spelling(token).to_ascii_lowercase();
        let has = |part: &str| memchr::memmem::find(&text, part.as_bytes()).is_some();
        let is_decimal = !text.starts_with(b"0x");
        // What follows the `p` of a hexadecimal floating constant has no letters among its digits.
        let tail = if is_decimal {
            &text
        } else {
            text.splitn(2, |&it| it == b'p').nth(1).unwrap_or_default()
        };
        let (first, what) = match tail {
            _ if has("ll") => {
                return self.ban(Warning::LongLong, token.loc, "a 'long long' constant");
            }
            _ if has("i") || has("j") => (None, "an imaginary constant"),
            _ if text.starts_with(b"0b") => (Some(Standard::C23), "a binary constant"),
            _ if has("wb") => (Some(Standard::C23), "this suffix"),
            [.., b'q' | b'w' | b'd'] => (None, "this suffix"),
            [front @ .., _] if front.contains(&b'f') => (Some(Standard::C23), "this suffix"),
            [_, ..] if !is_decimal && !self.options.dialect.gnu => {
                (Some(Standard::C99), "a hexadecimal floating constant")
            }
            _ => return,
        };
        self.disallow(Warning::Pedantic, first, token.loc, what);
    }

    /// Reports the first `//` comment of the file that has just been entered. Strict C89 takes `//`
    /// for two tokens, which are harmless in a directive or a group that is skipped.
    pub(super) fn check_line_comments(&mut self) {
        if !self.options.dialect.at_least(Standard::C99)
            && let Some(loc) = self.first_line_comment(self.options.dialect.gnu)
        {
            self.extension(Some(Standard::C99), loc, "a '//' comment");
        }
    }
}
