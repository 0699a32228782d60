//! `-run`: links a program out of sight, and then becomes it.

use std::convert::Infallible;
use std::ffi::{CString, OsString, c_char};
use std::fs::File;
use std::os::fd::{AsRawFd, FromRawFd};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::{io, ptr};

use super::{Command, Failure};
use crate::link::{self, Input};
use crate::output::{self, Scratch};

unsafe extern "C" {
    static environ: *const *const c_char;
}

/// Runs the program with `arguments`, of which the first is its name. Returns only on failure.
pub(super) fn run(
    command: &Command,
    inputs: Vec<Input>,
    arguments: &[OsString],
) -> Result<(), Failure> {
    let scratch = Scratch::new().map_err(Failure::writing(&std::env::temp_dir()))?;
    let program =
        link::link_in(&scratch, &command.target, &command.link, inputs, command.linked_output())?;
    let image = copy_to_memory(&program);
    drop(scratch);
    let Err(error) = image.and_then(|image| execute(&image, arguments));
    Err(format!("cannot start the program: {}", output::cause(&error)).into())
}

/// A copy in memory outlives its directory, and runs even where temporary files may not.
fn copy_to_memory(program: &Path) -> io::Result<File> {
    // SAFETY: the name is a terminated string, and nothing else owns the new descriptor.
    let mut image = match unsafe { libc::memfd_create(c"rcc-run".as_ptr(), libc::MFD_CLOEXEC) } {
        -1 => return Err(io::Error::last_os_error()),
        descriptor => unsafe { File::from_raw_fd(descriptor) },
    };
    io::copy(&mut File::open(program)?, &mut image)?;
    Ok(image)
}

fn execute(image: &File, arguments: &[OsString]) -> io::Result<Infallible> {
    let arguments = arguments.iter().map(|argument| CString::new(argument.as_bytes()));
    let arguments = arguments.collect::<Result<Vec<CString>, _>>()?;
    let pointers: Vec<*const c_char> =
        arguments.iter().map(|argument| argument.as_ptr()).chain([ptr::null()]).collect();
    // SAFETY: both lists hold terminated strings and end with a null pointer.
    unsafe { libc::fexecve(image.as_raw_fd(), pointers.as_ptr(), environ) };
    Err(io::Error::last_os_error())
}
