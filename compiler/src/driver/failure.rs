//! Why a command failed, for faults that have no place in a source file.

use std::io;
use std::path::Path;

use crate::output::{self, tell};

/// The end of a command that did not succeed.
#[derive(Debug, PartialEq, Eq)]
pub enum Failure {
    /// The messages are already printed.
    Reported,
    Message(String),
}

impl Failure {
    pub(super) fn reading(path: &Path) -> impl Fn(io::Error) -> Self {
        move |error| format!("cannot read '{}': {}", path.display(), output::cause(&error)).into()
    }

    pub(super) fn writing(path: &Path) -> impl Fn(io::Error) -> Self {
        move |error| format!("cannot write '{}': {}", path.display(), output::cause(&error)).into()
    }

    /// Prints the message, if there still is one.
    pub(super) fn report(self) -> Self {
        if let Self::Message(message) = self {
            tell!("rcc: error: {message}");
        }
        Self::Reported
    }
}

impl From<String> for Failure {
    fn from(message: String) -> Self {
        Self::Message(message)
    }
}

impl From<&str> for Failure {
    fn from(message: &str) -> Self {
        Self::Message(message.to_owned())
    }
}
