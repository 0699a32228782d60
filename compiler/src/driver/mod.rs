//! The driver: reads gcc's command line and runs the stages that it asks for.
//!
//! [`options`] turns the arguments into a [`Command`]. [`build`] takes each source through
//! [`compile`], and then links. The driver knows every stage, and no stage knows the driver.

mod build;
mod command;
mod compile;
mod failure;
mod heap;
mod language;
mod options;
mod queries;
mod stack;
mod startup;
mod timing;

use std::ffi::OsString;

use command::Command;
use failure::Failure;

/// Carries out a command line, whose first word is the program's name. Returns the exit status.
pub(crate) fn run(arguments: Vec<OsString>) -> u8 {
    heap::use_huge_pages();
    std::panic::set_hook(Box::new(|panic| {
        eprintln!("rcc: internal compiler error: {panic}")
    }));
    match dispatch(&arguments) {
        Ok(()) => 0,
        Err(failure) => {
            failure.report();
            1
        }
    }
}

fn dispatch(arguments: &[OsString]) -> Result<(), Failure> {
    let command = options::parse(arguments.get(1..).unwrap_or_default())?;
    if let Some(query) = &command.query {
        return queries::answer(query, &command);
    }
    if command.link.verbose {
        queries::describe_compiler(&command);
        if command.operands.is_empty() {
            return Ok(());
        }
    }
    build::run(&command)
}
