//! Answers the options that ask about the compiler, as build systems do before they use it.

use std::ffi::OsString;
use std::io::{self, Write};

use super::{Command, Failure, options};
use crate::output::STANDARD_STREAM;

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// A question that takes the place of compiling.
#[derive(Clone, Debug)]
pub(super) enum Query {
    Help,
    Version,
}

pub(super) fn answer(query: &Query, _command: &Command) -> Result<(), Failure> {
    let mut line: OsString = match query {
        Query::Help => options::help().into(),
        Query::Version => format!("rcc {VERSION}").into(),
    };
    line.push("\n");
    io::stdout()
        .write_all(line.as_encoded_bytes())
        .map_err(Failure::writing(STANDARD_STREAM.as_ref()))
}

/// Prints what `-v` says before any work.
pub(super) fn describe_compiler(command: &Command) {
    eprintln!("Target: {}\nrcc version {VERSION}", command.target.triple);
}
