//! Standard error, which may be full or closed without harm to the build.

use std::fmt::Arguments;
use std::io::{self, Write};

/// Like `eprintln!`, which would panic if the line cannot be written.
macro_rules! tell {
    ($($text:tt)+) => {
        $crate::output::stderr::write_line(format_args!($($text)+))
    };
}

pub(crate) use tell;

/// One write keeps the line whole among those of other compilers.
pub(crate) fn write_line(text: Arguments) {
    _ = io::stderr().write_all(format!("{text}\n").as_bytes());
}

/// Occupies each standard stream that is closed, where an output file would otherwise land and
/// receive the messages. The stand-in cannot be written.
pub(crate) fn occupy_closed_streams() {
    let mut streams = [0, 1, 2].map(|fd| libc::pollfd { fd, events: 0, revents: 0 });
    // SAFETY: the array has the given length, and the path ends in a null.
    unsafe {
        libc::poll(streams.as_mut_ptr(), streams.len() as libc::nfds_t, 0);
        for _ in streams.iter().filter(|stream| stream.revents & libc::POLLNVAL != 0) {
            libc::open(c"/dev/null".as_ptr(), libc::O_RDONLY | libc::O_CLOEXEC);
        }
    }
}
