//! The driver: reads gcc's command line and runs the stages that it asks for.
//!
//! [`options`] turns the arguments into a [`Command`]. [`build`] takes each source through
//! [`compile`], and then links. The driver knows every stage, and no stage knows the driver.

mod archive;
mod assemble;
pub(crate) mod build;
mod command;
pub(crate) mod compile;
mod dependencies;
mod environment;
mod failure;
mod go;
mod heap;
mod language;
mod objdump;
pub(crate) mod options;
mod parallel;
pub(crate) mod queries;
mod response_file;
mod script;
mod stack;
mod startup;
mod timing;

use std::ffi::OsString;
use std::panic::PanicHookInfo;
use std::path::Path;

pub(crate) use command::Command;
pub use failure::Failure;
pub use heap::Heap;
pub(crate) use response_file::Arguments;

use crate::Session;
use crate::output::tell;
use crate::target::Target;

type Tool = fn(Arguments) -> Result<(), Failure>;

/// The programs that rcc also is: `rcc ar`, or a link to it called `ar` or `rcc-ar`.
const TOOLS: &[(&str, Tool)] =
    &[("ar", archive::ar), ("objdump", objdump::objdump), ("ranlib", archive::ranlib)];

/// Carries out a command line, whose first word is the program's name. Returns the exit status.
///
/// It sets up the heap and the handling of panics, so the process should do nothing else.
pub fn run(words: Vec<OsString>) -> u8 {
    heap::prepare();
    crate::output::stderr::occupy_closed_streams();
    std::panic::set_hook(Box::new(report_bug));
    match dispatch(words) {
        Ok(()) => 0,
        Err(failure) => {
            failure.report();
            1
        }
    }
}

/// Aborting removes the temporary files, and spares other threads from waiting for this one.
fn report_bug(panic: &PanicHookInfo) {
    tell!("rcc: internal compiler error: {panic}");
    let backtrace = std::backtrace::Backtrace::capture();
    if backtrace.status() == std::backtrace::BacktraceStatus::Captured {
        tell!("{backtrace}");
    }
    std::process::abort();
}

fn dispatch(words: Vec<OsString>) -> Result<(), Failure> {
    let mut words = words.into_iter().peekable();
    let program = words.next().unwrap_or_default();
    let program = Path::new(&program).file_name().unwrap_or_default().to_string_lossy();
    for &(name, tool) in TOOLS {
        if program.rsplit('-').next() == Some(name) || words.next_if(|word| word == name).is_some()
        {
            return tool(Arguments::new(words));
        }
    }
    Session::of_process(target_in_name(&program)?, Arguments::new(words))?.run()
}

/// The target that a program name such as `aarch64-linux-gnu-rcc` asks for, or else the host.
fn target_in_name(program: &str) -> Result<Target, Failure> {
    match program.rsplit_once('-') {
        Some((triple, "rcc" | "gcc" | "cc")) if triple.contains("-linux") => {
            Ok(Target::from_triple(triple)?)
        }
        _ => Ok(Target::HOST),
    }
}
