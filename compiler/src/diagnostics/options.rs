//! The `-W` options: which warnings are on, and which of them are errors.

use super::Warning;
use super::catalogue::{Group, Standing, fallthrough_level};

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
    is_on: Option<bool>,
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
    /// The edition is older than C99.
    pub(crate) is_c89: bool,
    /// `-Wwrite-strings`.
    pub(super) const_strings: bool,
    pub(super) fallthrough_level: u8,
    /// The `SCOPE::NAME` and `SCOPE::` of `-Wno-attributes=`.
    pub(super) ignored_attributes: Vec<String>,
    all_errors: bool,
    pedantic_errors: bool,
    groups: [Option<bool>; Group::COUNT],
    choices: [Choice; Warning::COUNT],
}

impl Default for Options {
    fn default() -> Self {
        Self {
            silent: false,
            color: Color::Auto,
            max_errors: 50,
            system_headers: false,
            is_c89: false,
            const_strings: false,
            fallthrough_level: 3,
            ignored_attributes: Vec::new(),
            all_errors: false,
            pedantic_errors: false,
            groups: [None; Group::COUNT],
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
            "pedantic-errors" => {
                self.pedantic_errors = on;
                return self.choose("pedantic", on);
            }
            "write-strings" => self.const_strings = on,
            "format=0" => return self.apply("no-format"),
            "implicit-fallthrough=0" => return self.apply("no-implicit-fallthrough"),
            _ if let Some(names) = name.strip_prefix("attributes=") => {
                self.ignored_attributes.extend(names.split(',').map(str::to_owned))
            }
            _ if let Some(name) = name.strip_prefix("error=").or(name.strip_prefix("error-")) => {
                self.const_strings |= on && name == "write-strings";
                Warning::named(name).for_each(|it| self.choices[it as usize].is_error = Some(on));
                return if on { self.choose(name, true) } else { Warning::named(name).count() > 0 };
            }
            _ => return self.choose(name, on),
        }
        true
    }

    /// Turns a warning or a group on or off, and returns whether there is one of that name.
    fn choose(&mut self, name: &str, on: bool) -> bool {
        if name.starts_with("implicit-fallthrough") {
            self.fallthrough_level = fallthrough_level(name).unwrap_or(3);
        }
        match *Group::named(name) {
            [Group::Format | Group::Format2, ..] => {
                self.groups[Group::Format as usize] = Some(on);
                self.groups[Group::Format2 as usize] = Some(on && name == "format=2");
            }
            [group, ..] => self.groups[group as usize] = Some(on),
            [] => Warning::named(name).for_each(|it| self.choices[it as usize].is_on = Some(on)),
        }
        Warning::named(name).next().is_some()
    }

    fn has(&self, group: Group) -> bool {
        self.groups[group as usize].unwrap_or_else(|| match group {
            Group::Default => true,
            Group::Unused | Group::Format => self.has(Group::All),
            Group::Implicit => self.has(Group::All) || !self.is_c89,
            Group::UnusedAndExtra => self.has(Group::Unused) && self.has(Group::Extra),
            Group::PedanticC89 => self.has(Group::Pedantic) && self.is_c89,
            Group::All | Group::Extra | Group::Format2 | Group::Pedantic => false,
        })
    }

    /// Whether ISO C forbids all that `warning` is about.
    pub(super) fn is_breach(&self, warning: Warning) -> bool {
        match warning.standing() {
            Standing::Advice => false,
            Standing::Breach => true,
            Standing::BreachOfC89 => self.is_c89 && self.has(Group::Pedantic),
            Standing::BreachSinceC99 => !self.is_c89,
        }
    }

    pub(super) fn level(&self, warning: Warning, is_breach: bool) -> Level {
        let choice = self.choices[warning as usize];
        let is_on = choice.is_on.unwrap_or_else(|| warning.groups().iter().any(|&it| self.has(it)));
        if self.silent || !is_on {
            Level::Ignored
        } else if choice.is_error.unwrap_or(self.all_errors || (self.pedantic_errors && is_breach))
        {
            Level::Error
        } else {
            Level::Warning
        }
    }
}
