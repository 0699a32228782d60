//! Errors and warnings.
//!
//! A stage reports a message with its [`Loc`] and carries on. Lines, include chains, macro traces
//! and the verdict on each warning are worked out at the end, by [`Diagnostics::emit`].

mod catalogue;
mod excerpt;
mod options;
mod render;
mod verdict;

use std::fmt::Display;

pub(crate) use catalogue::Warning;
pub(crate) use options::{Color, Level, Options};

use crate::source::{Loc, Names, Sources};

/// Warnings beyond this many are dropped, which bounds the time and memory that they take.
const MAX_WARNINGS: usize = 100_000;

#[derive(Clone, Copy, Debug, Default)]
enum Severity {
    #[default]
    Error,
    Warning(Warning),
    /// A warning that no option or pragma changes.
    Caution,
    /// Something that the source asked to have printed.
    Remark,
}

/// One message, to which ranges and notes can be added.
#[derive(Clone, Debug, Default)]
pub(crate) struct Diagnostic {
    severity: Severity,
    /// ISO C forbids what the warning is about.
    is_breach: bool,
    loc: Loc,
    message: String,
    ranges: Vec<(Loc, Loc)>,
    notes: Vec<(Loc, String)>,
}

impl Diagnostic {
    /// Underlines the tokens from `first` to `last`, both included.
    pub(crate) fn range(&mut self, first: Loc, last: Loc) -> &mut Self {
        self.ranges.push((first, last));
        self
    }

    /// Says whether ISO C forbids this instance of a warning, if that differs from its kind.
    pub(crate) fn breach(&mut self, is_breach: bool) -> &mut Self {
        self.is_breach = is_breach;
        self
    }

    /// Adds a remark about another place, or about none with [`Loc::NONE`].
    pub(crate) fn note(&mut self, loc: Loc, message: impl Display) -> &mut Self {
        self.notes.push((loc, message.to_string()));
        self
    }
}

/// What `#pragma GCC diagnostic` asks for.
#[derive(Clone, Debug)]
pub(crate) enum Control {
    Push,
    Pop,
    Set(Warning, Level),
}

/// The messages about one translation unit.
pub(crate) struct Diagnostics {
    options: Options,
    reported: Vec<Diagnostic>,
    /// Takes the ranges and notes of a message that nobody will see.
    discarded: Diagnostic,
    controls: Vec<(Loc, Control)>,
    /// The warnings that are on somewhere, by option or by pragma.
    wanted: [bool; Warning::COUNT],
    errors: usize,
    stopped: bool,
}

impl Diagnostics {
    pub(crate) fn new(options: Options) -> Self {
        Self {
            wanted: Warning::ALL.map(|warning| options.level(warning, false) != Level::Ignored),
            options,
            reported: Vec::new(),
            discarded: Diagnostic::default(),
            controls: Vec::new(),
            errors: 0,
            stopped: false,
        }
    }

    #[cold]
    pub(crate) fn error(&mut self, loc: Loc, message: impl Display) -> &mut Diagnostic {
        if self.errors == self.options.max_errors && !self.stopped {
            self.record(Severity::Error, Loc::NONE, &"too many errors; stopping here");
            self.stopped = true;
        }
        self.errors += 1;
        self.record(Severity::Error, loc, &message)
    }

    /// Reports an error after which no other message would make sense.
    #[cold]
    pub(crate) fn fatal(&mut self, loc: Loc, message: impl Display) {
        self.error(loc, message);
        self.stopped = true;
    }

    /// Reports a warning. The message is not formatted if the warning is off.
    #[cold]
    pub(crate) fn warning(
        &mut self,
        warning: Warning,
        loc: Loc,
        message: impl Display,
    ) -> &mut Diagnostic {
        if self.is_enabled(warning) && self.reported.len() < MAX_WARNINGS {
            let is_breach = self.options.is_breach(warning);
            self.record(Severity::Warning(warning), loc, &message).breach(is_breach)
        } else {
            self.discard()
        }
    }

    /// Reports a warning of the assembler, which `-Werror` does not reach with gcc either.
    pub(crate) fn caution(&mut self, loc: Loc, message: impl Display) {
        self.record(Severity::Caution, loc, &message);
    }

    /// Reports something that is neither an error nor a warning.
    pub(crate) fn remark(&mut self, loc: Loc, message: impl Display) {
        self.record(Severity::Remark, loc, &message);
    }

    /// Whether looking for the cause of a warning is worth the time.
    #[inline]
    pub(crate) fn is_enabled(&self, warning: Warning) -> bool {
        self.wanted[warning as usize]
    }

    /// Whether `-Wwrite-strings` makes string literals `const`.
    pub(crate) fn has_const_strings(&self) -> bool {
        self.options.const_strings
    }

    /// The `N` of `-Wimplicit-fallthrough=N`, which decides what comments count.
    pub(crate) fn fallthrough_level(&self) -> u8 {
        self.options.fallthrough_level
    }

    /// Silences the attributes in `list`, as `-Wno-attributes=` does.
    pub(crate) fn ignore_attributes(&mut self, list: &str) {
        self.options.apply(&format!("no-attributes={list}"));
    }

    pub(crate) fn ignores_attribute(&self, scope: &str, name: &str) -> bool {
        let mut entries =
            self.options.ignored_attributes.iter().filter_map(|it| it.split_once("::"));
        entries.any(|entry| entry == (scope, name) || entry == (scope, ""))
    }

    /// Whether [`Self::emit`] may have something to print.
    pub(crate) fn has_messages(&self) -> bool {
        !self.reported.is_empty()
    }

    /// Whether an error was reported. Warnings that become errors count only in [`Self::emit`].
    #[inline]
    pub(crate) fn has_errors(&self) -> bool {
        self.errors != 0
    }

    /// Whether further messages are dropped, so that the stages may as well stop.
    #[inline]
    pub(crate) fn is_stopped(&self) -> bool {
        self.stopped
    }

    /// Applies a pragma to the text from `loc` on.
    pub(crate) fn control(&mut self, loc: Loc, control: Control) {
        if let Control::Set(warning, Level::Warning | Level::Error) = control {
            self.wanted[warning as usize] |= !self.options.silent;
        }
        self.controls.push((loc, control));
    }

    /// Prints the messages so far on standard error, and returns how many are errors.
    pub(crate) fn emit(&mut self, sources: &Sources, names: &Names) -> usize {
        if !self.reported.is_empty() {
            self.errors += render::emit(self, sources, names);
        }
        self.errors
    }

    fn record(&mut self, severity: Severity, loc: Loc, message: &dyn Display) -> &mut Diagnostic {
        if self.stopped {
            return self.discard();
        }
        self.reported.push_mut(Diagnostic {
            severity,
            loc,
            message: message.to_string(),
            ..Diagnostic::default()
        })
    }

    fn discard(&mut self) -> &mut Diagnostic {
        self.discarded = Diagnostic::default();
        &mut self.discarded
    }
}
