//! One command line, read and ready to be carried out.
//!
//! A session holds all the state of its command, so a process may have any number of them. Only what
//! a signal handler needs belongs to the process: the unfinished output files, and a linker that runs.

use std::ffi::OsString;

use crate::driver::{Arguments, Command, Failure, build, compile, options, queries};
use crate::target::Target;

pub struct Session {
    command: Command,
}

impl Session {
    /// Reads the arguments that follow the program's name, and the environment.
    pub fn new(arguments: impl IntoIterator<Item = impl Into<OsString>>) -> Result<Self, Failure> {
        let words = Vec::from_iter(arguments.into_iter().map(Into::into));
        Ok(Self { command: options::parse(Target::HOST, Arguments::new(words.into_iter()))? })
    }

    /// The session of a process that ends with it, which frees memory faster than the session could.
    pub(crate) fn of_process(target: Target, arguments: Arguments) -> Result<Self, Failure> {
        let mut command = options::parse(target, arguments)?;
        command.ends_process = true;
        Ok(Self { command })
    }

    /// Carries out the command. Messages about a source go to standard error.
    pub fn run(&self) -> Result<(), Failure> {
        let command = &self.command;
        if let Some(query) = &command.query {
            return queries::answer(query, command);
        }
        if command.link.verbose {
            queries::describe_compiler(command);
            if command.operands.is_empty() {
                return Ok(());
            }
        }
        build::run(command)
    }

    /// Takes the command's first source as far as it asks, short of linking, as if that held `text`.
    pub fn translate(&self, text: &[u8]) -> Result<(), Failure> {
        let source = self.command.sources().next().ok_or("the command names no source")?;
        compile::with_contents(&self.command, source, text).map(drop)
    }
}
