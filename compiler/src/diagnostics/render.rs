//! Prints messages: gcc's `file:line:column: error: text`, the source, and how the token got there.

use std::io::{self, Write};
use std::iter::successors;
use std::os::unix::ffi::OsStrExt;

use anstream::{AutoStream, ColorChoice};

use super::excerpt::Excerpt;
use super::verdict::Judge;
use super::{Color, Diagnostic, Diagnostics, Level, Severity};
use crate::source::{FileId, Loc, Names, Sources};

/// A longer macro trace loses its middle.
const MAX_TRACE: usize = 6;

/// The kinds of line that start with a place.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Label {
    Error,
    Warning,
    Note,
}

impl Label {
    /// Its word, its SGR colour and its level in an excerpt.
    fn style(self) -> (&'static str, u8, annotate_snippets::Level<'static>) {
        match self {
            Self::Error => ("error", 91, annotate_snippets::Level::ERROR),
            Self::Warning => ("warning", 93, annotate_snippets::Level::WARNING),
            Self::Note => ("note", 96, annotate_snippets::Level::NOTE),
        }
    }
}

struct Printer<'a> {
    sources: &'a Sources,
    names: &'a Names,
    text: Vec<u8>,
    is_colored: bool,
    /// The file whose include chain was shown last.
    explained: Option<FileId>,
}

/// Prints and forgets the messages, and returns how many were warnings turned into errors.
pub(super) fn emit(diagnostics: &mut Diagnostics, sources: &Sources, names: &Names) -> usize {
    let is_colored = match diagnostics.options.color {
        Color::Auto => AutoStream::choice(&io::stderr()) != ColorChoice::Never,
        color => color == Color::Always,
    };
    let judge = Judge::new(&diagnostics.options, &diagnostics.controls, sources);
    let mut printer = Printer { sources, names, text: Vec::new(), is_colored, explained: None };
    let mut promoted = 0;
    for diagnostic in diagnostics.reported.drain(..) {
        let (label, option) = match diagnostic.severity {
            Severity::Error => (Label::Error, String::new()),
            Severity::Remark => (Label::Note, String::new()),
            Severity::Caution => (Label::Warning, String::new()),
            Severity::Warning(warning) => {
                match judge.level(warning, diagnostic.is_breach, diagnostic.loc) {
                    Level::Ignored => continue,
                    Level::Warning => (Label::Warning, format!(" [-W{}]", warning.name())),
                    Level::Error => {
                        promoted += 1;
                        (Label::Error, format!(" [-Werror={}]", warning.name()))
                    }
                }
            }
        };
        printer.diagnostic(&diagnostic, label, &option);
        // A closed standard error leaves nobody to tell.
        _ = io::stderr().write_all(&std::mem::take(&mut printer.text));
    }
    promoted
}

impl Printer<'_> {
    fn diagnostic(&mut self, diagnostic: &Diagnostic, label: Label, option: &str) {
        let sources = self.sources;
        self.include_chain(diagnostic.loc);
        self.message(
            label,
            diagnostic.loc,
            &format!("{}{option}", diagnostic.message),
            &diagnostic.ranges,
        );
        let mut trace: Vec<_> = sources.macro_trace(diagnostic.loc).collect();
        trace.reverse();
        let omitted = MAX_TRACE / 2..trace.len().saturating_sub(MAX_TRACE / 2);
        for (index, step) in trace.iter().enumerate() {
            if !omitted.contains(&index) {
                self.message(
                    Label::Note,
                    step.definition,
                    &format!("expanded from macro '{}'", self.names.text(step.name)),
                    &[],
                );
            } else if index == omitted.start {
                self.message(
                    Label::Note,
                    step.definition,
                    &format!("{} more expansions are not shown", omitted.len()),
                    &[],
                );
            }
        }
        for (loc, note) in &diagnostic.notes {
            self.message(Label::Note, *loc, note, &[]);
        }
    }

    fn include_chain(&mut self, loc: Loc) {
        let (sources, file) = (self.sources, self.sources.file_of(loc));
        if std::mem::replace(&mut self.explained, file) == file {
            return;
        }
        let includer = |file| sources.position(sources.included_at(file));
        let chain: Vec<_> =
            successors(file.and_then(includer), |position| includer(position.file)).collect();
        for (index, position) in chain.iter().enumerate() {
            self.styled(if index == 0 {
                "In file included from "
            } else {
                "                 from "
            });
            self.text.extend_from_slice(position.path.as_os_str().as_bytes());
            self.styled(&format!(
                ":{}{}\n",
                position.line,
                if index + 1 == chain.len() { ':' } else { ',' }
            ));
        }
    }

    fn message(&mut self, label: Label, loc: Loc, message: &str, ranges: &[(Loc, Loc)]) {
        let (sources, (word, color, level)) = (self.sources, label.style());
        let position = sources.position(loc);
        self.styled("\x1b[1m");
        self.text.extend_from_slice(
            position.map_or(b"rcc", |position| position.path.as_os_str().as_bytes()),
        );
        let place = position
            .map(|position| format!(":{}:{}", position.line, position.column))
            .unwrap_or_default();
        self.styled(&format!("{place}: \x1b[{color}m{word}:\x1b[0m "));
        let printable =
            message.chars().map(|character| if character.is_control() { ' ' } else { character });
        self.styled(&printable.chain(['\n']).collect::<String>());
        if let Some(position) = position {
            let ranges = ranges.iter().map(|&(first, last)| {
                (sources.expansion_site(first), sources.expansion_site(last))
            });
            self.styled(
                &Excerpt::new(sources, sources.expansion_site(loc), position).render(ranges, level),
            );
        }
    }

    /// Appends text, without its escape sequences if colour is off.
    fn styled(&mut self, text: &str) {
        if self.is_colored {
            self.text.extend_from_slice(text.as_bytes());
        } else {
            self.text.extend(anstream::adapter::strip_str(text).flat_map(str::bytes));
        }
    }
}
