//! The shape of one row of the options table.

use std::ffi::OsStr;

use crate::driver::{Command, Failure};

/// Takes an option's value.
pub(super) type Setter = fn(&mut Command, &OsStr) -> Result<(), Failure>;

/// One option.
pub(super) struct Row {
    pub(super) name: &'static str,
    pub(super) help: &'static str,
    pub(super) form: Form,
}

/// How an option is written, and what it does. A string is the value's name in `--help`.
#[derive(Clone, Copy)]
pub(super) enum Form {
    /// `-c`.
    Flag(fn(&mut Command)),
    /// `-fcommon`, which gives true, or `-fno-common`.
    Switch(fn(&mut Command, bool)),
    /// `-std=c11`. The value may be empty.
    Joined(&'static str, Setter),
    /// `-Idir` or `-I dir`; `--sysroot=dir` or `--sysroot dir`.
    Value(&'static str, Setter),
    /// `-Xlinker word`.
    Separate(&'static str, Setter),
}

pub(super) const fn row(name: &'static str, help: &'static str, form: Form) -> Row {
    Row { name, help, form }
}

impl Row {
    /// The length of `-f` or `-m`, after which a switch may have `no-`.
    const FAMILY: usize = 2;

    pub(super) fn is_long(&self) -> bool {
        self.name.starts_with("--")
    }

    pub(super) fn fits(&self, word: &[u8]) -> bool {
        let name = self.name.as_bytes();
        if word.get(1) != name.get(1) {
            return false;
        }
        match (self.form, word.strip_prefix(name)) {
            (_, Some([])) | (Form::Joined(..), Some(_)) => true,
            (Form::Value(..), Some([next, ..])) => !self.is_long() || *next == b'=',
            (Form::Switch(_), _) => {
                word[Self::FAMILY..].strip_prefix(b"no-") == Some(&name[Self::FAMILY..])
            }
            _ => false,
        }
    }

    /// The option as `--help` shows it.
    pub(super) fn usage(&self) -> String {
        let name = self.name;
        match self.form {
            Form::Flag(_) => name.to_owned(),
            Form::Switch(_) => format!("{}[no-]{}", &name[..Self::FAMILY], &name[Self::FAMILY..]),
            Form::Joined(value, _) => format!("{name}{value}"),
            Form::Value(value, _) if self.is_long() => format!("{name}={value}"),
            Form::Value(value, _) | Form::Separate(value, _) => format!("{name} {value}"),
        }
    }
}
