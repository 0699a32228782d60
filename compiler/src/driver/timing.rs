//! `-ftime-report`: the time and the page faults of each phase.
//!
//! Tokens stream from the preprocessor to the parser, so no clock can stand between those two.
//! The time of `-E -dM` is that of the preprocessor alone.

use std::fmt::Write;
use std::path::Path;
use std::time::{Duration, Instant};

use super::Command;
use crate::output::tell;

/// Measures consecutive phases, or does nothing if the command asks for no report.
pub(super) struct Stopwatch {
    previous: Option<Reading>,
    lines: String,
}

struct Reading {
    wall: Instant,
    cpu: Duration,
    page_faults: libc::c_long,
}

impl Stopwatch {
    pub(super) fn start(command: &Command) -> Self {
        Self { previous: command.time_report.then(Reading::now), lines: String::new() }
    }

    /// Ends a phase, and starts the next.
    pub(super) fn lap(&mut self, phase: &str) {
        let Some(previous) = &self.previous else {
            return;
        };
        let now = Reading::now();
        let (wall, cpu) =
            (milliseconds(now.wall - previous.wall), milliseconds(now.cpu - previous.cpu));
        let faults = now.page_faults - previous.page_faults;
        // Writing to a string cannot fail.
        let _ = writeln!(
            self.lines,
            "  {phase:<12}{wall:9.2} ms wall{cpu:9.2} ms CPU{faults:8} page faults"
        );
        self.previous = Some(now);
    }

    /// Notes a part of the last phase that was measured elsewhere.
    pub(super) fn part(&mut self, name: &str, wall: Duration) {
        if self.previous.is_some() {
            let _ = writeln!(self.lines, "    {name}: {:.2} ms", milliseconds(wall));
        }
    }

    pub(super) fn report(self, subject: &Path) {
        if self.previous.is_some() {
            tell!("Time for {}:\n{}", subject.display(), self.lines.trim_end());
        }
    }
}

fn milliseconds(duration: Duration) -> f64 {
    duration.as_secs_f64() * 1e3
}

impl Reading {
    fn now() -> Self {
        // SAFETY: `rusage` holds only integers, and `getrusage` writes nothing else.
        let usage = unsafe {
            let mut usage: libc::rusage = std::mem::zeroed();
            libc::getrusage(libc::RUSAGE_SELF, &raw mut usage);
            usage
        };
        let duration = |time: libc::timeval| {
            Duration::from_secs(time.tv_sec as u64) + Duration::from_micros(time.tv_usec as u64)
        };
        let cpu = duration(usage.ru_utime) + duration(usage.ru_stime);
        Self { wall: Instant::now(), cpu, page_faults: usage.ru_minflt + usage.ru_majflt }
    }
}
