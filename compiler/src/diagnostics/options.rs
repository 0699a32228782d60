//! The `-W` options: which warnings are on, and which of them are errors.

use super::Warning;
use super::catalogue::Group;

/// What becomes of a warning.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Level {
    Ignored,
    Warning,
    Error,
}

/// When messages are coloured.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Color {
    /// On a terminal.
    #[default]
    Auto,
    Always,
    Never,
}

/// What the command line says about one warning. Its own name outranks a group, in any order.
#[derive(Clone, Copy, Debug, Default)]
struct Choice {
    by_name: Option<bool>,
    by_group: Option<bool>,
    is_error: Option<bool>,
}

/// How messages are chosen and shown.
#[derive(Clone, Debug)]
pub(crate) struct Options {
    /// `-w`.
    pub(crate) silent: bool,
    pub(crate) color: Color,
    /// `-fmax-errors=`.
    pub(crate) max_errors: usize,
    pub(super) system_headers: bool,
    all_errors: bool,
    choices: [Choice; Warning::COUNT],
}

impl Default for Options {
    fn default() -> Self {
        Self {
            silent: false,
            color: Color::Auto,
            max_errors: 50,
            system_headers: false,
            all_errors: false,
            choices: [Choice::default(); Warning::COUNT],
        }
    }
}

impl Options {
    /// Applies what follows `-W`, such as `all`, `no-format` or `error=undef`.
    ///
    /// Returns whether the option names anything that rcc reports.
    pub(crate) fn apply(&mut self, option: &str) -> bool {
        let (on, name) = option.strip_prefix("no-").map_or((true, option), |name| (false, name));
        match name {
            "error" => self.all_errors = on,
            "system-headers" => self.system_headers = on,
            "fatal-errors" => self.max_errors = if on { 1 } else { Self::default().max_errors },
            "format=0" => return self.apply("no-format"),
            _ => {
                let as_error = name.strip_prefix("error=").or_else(|| name.strip_prefix("error-"));
                let name = as_error.unwrap_or(name);
                for warning in Warning::named(name) {
                    let choice = &mut self.choices[warning as usize];
                    if as_error.is_some() {
                        choice.is_error = Some(on);
                    }
                    if on || as_error.is_none() {
                        let is_own = warning.name() == name || name.starts_with("format");
                        *(if is_own { &mut choice.by_name } else { &mut choice.by_group }) =
                            Some(on);
                    }
                }
                return Warning::named(name).next().is_some();
            }
        }
        true
    }

    pub(super) fn request(&self, warning: Warning) -> Option<bool> {
        let choice = self.choices[warning as usize];
        choice.by_name.or(choice.by_group)
    }

    pub(super) fn level(&self, warning: Warning) -> Level {
        let choice = self.choices[warning as usize];
        let is_on = self.request(warning).unwrap_or(warning.group() == Group::Default);
        if self.silent || !is_on {
            Level::Ignored
        } else if choice.is_error.unwrap_or(self.all_errors) {
            Level::Error
        } else {
            Level::Warning
        }
    }
}
