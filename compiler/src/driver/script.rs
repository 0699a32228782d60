//! `-run`: links a program out of sight, and then becomes it.

use std::convert::Infallible;
use std::ffi::{CString, OsString, c_char};
use std::fs::File;
use std::io::{self, Write};
use std::os::fd::{AsRawFd, FromRawFd};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::ptr;

use super::{Command, Failure};
use crate::link::{self, Input, Linker, Product, System, quick};
use crate::output;

/// What glibc has in the libraries that a quick link searches.
const QUICK_LIBRARIES: [&str; 6] = ["-lc", "-lm", "-lpthread", "-ldl", "-lrt", "-lutil"];

unsafe extern "C" {
    static environ: *const *const c_char;
}

/// Runs the program with `arguments`, of which the first is its name. Returns only on failure.
pub(super) fn run(
    command: &Command,
    inputs: Vec<Input>,
    arguments: &[OsString],
) -> Result<(), Failure> {
    let program = link_quickly(command, &inputs).map_or_else(|| link_fully(command, inputs), Ok)?;
    let Err(error) = execute(&program, arguments);
    Err(format!("cannot start the program: {}", output::cause(&error)).into())
}

/// The linker takes longer than compiling a short script, and one that needs only glibc can do without.
fn link_quickly(command: &Command, inputs: &[Input]) -> Option<Vec<u8>> {
    let link = &command.link;
    let is_plain = (link.product, &link.linker, &link.sysroot)
        == (Product::Pie, &Linker::Embedded, &None)
        && !(link.export_all || link.no_start_files || link.no_default_libraries)
        && !link.library_dirs.iter().any(|dir| has_own_library(dir))
        && command.input_files().count() == 1
        && command
            .linker_options()
            .all(|word| QUICK_LIBRARIES.iter().any(|library| word == library));
    match inputs {
        [_startup, Input::Compiled { object, .. }, ..] if is_plain => {
            quick::link(object, &System::find(&command.target, link))
        }
        _ => None,
    }
}

/// Whether a linker would take something else than glibc's for one of [`QUICK_LIBRARIES`].
fn has_own_library(dir: &Path) -> bool {
    let names = QUICK_LIBRARIES.map(|option| option.replace("-l", "lib"));
    names.iter().any(|name| ["so", "a"].iter().any(|it| dir.join(name).with_extension(it).exists()))
}

fn link_fully(command: &Command, mut inputs: Vec<Input>) -> Result<Vec<u8>, Failure> {
    // As in a quick link, mathematical functions need no option.
    inputs.extend((!command.link.no_default_libraries).then(|| Input::Argument("-lm".into())));
    Ok(link::link_in_memory(&command.target, &command.link, inputs, command.linked_output())?)
}

/// A file in memory leaves nothing behind, and runs even where temporary files may not.
fn execute(program: &[u8], arguments: &[OsString]) -> io::Result<Infallible> {
    // SAFETY: the name is a terminated string, and nothing else owns the new descriptor.
    let mut image = match unsafe { libc::memfd_create(c"rcc-run".as_ptr(), libc::MFD_CLOEXEC) } {
        -1 => return Err(io::Error::last_os_error()),
        descriptor => unsafe { File::from_raw_fd(descriptor) },
    };
    image.write_all(program)?;
    let arguments = arguments.iter().map(|argument| CString::new(argument.as_bytes()));
    let arguments = arguments.collect::<Result<Vec<CString>, _>>()?;
    let pointers: Vec<*const c_char> =
        arguments.iter().map(|argument| argument.as_ptr()).chain([ptr::null()]).collect();
    // SAFETY: both lists hold terminated strings and end with a null pointer.
    unsafe { libc::fexecve(image.as_raw_fd(), pointers.as_ptr(), environ) };
    Err(io::Error::last_os_error())
}
