//! Runs a program to its end, and describes what went wrong if it fails.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

/// The status with which `timeout` reports that the time ran out.
const TIMED_OUT: i32 = 124;

/// A command line that is yet to run.
#[derive(Clone, Debug)]
pub struct Process {
    words: Vec<OsString>,
    directory: Option<PathBuf>,
    variables: Vec<(&'static str, OsString)>,
    seconds: u32,
}

impl Process {
    /// A program and its first arguments.
    pub fn new(words: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        Self { words: Vec::new(), directory: None, variables: Vec::new(), seconds: 120 }.args(words)
    }

    pub fn arg(self, word: impl AsRef<OsStr>) -> Self {
        self.args([word])
    }

    pub fn args(mut self, words: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.words.extend(words.into_iter().map(|word| word.as_ref().to_owned()));
        self
    }

    /// Lets another command, such as `prlimit`, run this one.
    pub fn under(mut self, words: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.words.splice(..0, words.into_iter().map(|word| word.as_ref().to_owned()));
        self
    }

    pub fn in_directory(self, directory: &Path) -> Self {
        Self { directory: Some(directory.to_owned()), ..self }
    }

    pub fn with_variable(mut self, name: &'static str, value: impl AsRef<OsStr>) -> Self {
        self.variables.push((name, value.as_ref().to_owned()));
        self
    }

    pub fn with_time_limit(self, seconds: u32) -> Self {
        Self { seconds, ..self }
    }

    /// The words, joined by spaces.
    pub fn command_line(&self) -> OsString {
        self.words.join(" ".as_ref())
    }

    /// Runs the program. Only running out of time is an error; the caller judges the status.
    pub fn output(&self) -> Result<Output, String> {
        let mut command = Command::new("timeout");
        command.arg("--kill-after=5").arg(self.seconds.to_string()).args(&self.words);
        command.envs(self.variables.iter().cloned()).stdin(Stdio::null());
        if let Some(directory) = &self.directory {
            command.current_dir(directory);
        }
        let output = command.output().map_err(|error| format!("cannot run timeout: {error}"))?;
        if output.status.code() == Some(TIMED_OUT) {
            return Err(format!(
                "no result after {} s from {}",
                self.seconds,
                self.describe(&output)
            ));
        }
        Ok(output)
    }

    /// Runs a program that must succeed, and returns its standard output.
    pub fn run(&self) -> Result<String, String> {
        let output = self.output()?;
        if !output.status.success() {
            return Err(self.describe(&output));
        }
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }

    /// The command line, its status and all that it printed.
    pub fn describe(&self, output: &Output) -> String {
        let [stdout, stderr] =
            [&output.stdout, &output.stderr].map(|text| String::from_utf8_lossy(text));
        format!("{}\n{}\n{stdout}{stderr}", self.command_line().display(), output.status)
    }
}
