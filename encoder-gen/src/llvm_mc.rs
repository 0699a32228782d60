//! Runs llvm-mc, the oracle that encodings are compared with.

use std::ffi::OsString;
use std::io::{self, Write};
use std::process::{Command, Output, Stdio};

use object::{Object, ObjectSection};

const OLDEST_VERSION: u32 = 19;
/// How far past the oldest version to look for a program named `llvm-mc-N`.
const LATER_VERSIONS: u32 = 12;

/// An llvm-mc that is recent enough.
pub struct LlvmMc {
    program: OsString,
}

/// The bytes of one line of assembly, or why llvm-mc refuses it.
pub type Assembled = Result<Vec<u8>, String>;

impl LlvmMc {
    /// The program in the variable `LLVM_MC`, or else the first suitable one on the path.
    pub fn find() -> io::Result<Self> {
        let versioned =
            (0..=LATER_VERSIONS).map(|later| format!("llvm-mc-{}", OLDEST_VERSION + later));
        let names = match std::env::var_os("LLVM_MC") {
            Some(name) => vec![name],
            None => versioned.chain(["llvm-mc".into()]).map(OsString::from).collect(),
        };
        let mut candidates = names.into_iter().map(|program| Self { program });
        candidates.find(|it| it.version() >= Some(OLDEST_VERSION)).ok_or_else(|| {
            io::Error::other(format!(
                "llvm-mc {OLDEST_VERSION} or later is needed: \
                 install Debian's llvm-{OLDEST_VERSION}, or set LLVM_MC to its path"
            ))
        })
    }

    fn version(&self) -> Option<u32> {
        let output = self.run(&["--version"], "").ok()?;
        let text = String::from_utf8_lossy(&output.stdout);
        text.split_once("LLVM version ")?.1.split('.').next()?.parse().ok()
    }

    /// Runs it on `input`, all of which it reads before it writes anything.
    pub fn run(&self, arguments: &[&str], input: &str) -> io::Result<Output> {
        let mut command = Command::new(&self.program);
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn()?;
        child.stdin.take().map_or(Ok(()), |mut stdin| stdin.write_all(input.as_bytes()))?;
        child.wait_with_output()
    }

    /// The contents of `.text`, or else the messages.
    pub fn assemble(&self, arguments: &[&str], source: &str) -> io::Result<Assembled> {
        let output = self.run(&[arguments, &["-filetype=obj", "-o", "-"]].concat(), source)?;
        if !output.status.success() {
            return Ok(Err(String::from_utf8_lossy(&output.stderr).into_owned()));
        }
        let file = object::File::parse(&*output.stdout).map_err(io::Error::other)?;
        let text = file.section_by_name(".text").map_or(Ok(&[][..]), |text| text.data());
        Ok(Ok(text.map_err(io::Error::other)?.to_vec()))
    }

    /// The outcome for each line on its own, which is slower than for all together.
    pub fn assemble_each(&self, arguments: &[&str], lines: &[&str]) -> io::Result<Vec<Assembled>> {
        let mut outcomes = vec![Ok(Vec::new()); lines.len()];
        loop {
            // Each line's bytes follow their count, which is four bytes, lowest first.
            let count = (0..4).map(|byte| format!("((9f-8f)>>{})&255", 8 * byte));
            let count = count.collect::<Vec<_>>().join(",");
            let counted = lines.iter().zip(&outcomes).map(|(line, outcome)| match outcome {
                Ok(_) => format!(".byte {count}; 8: {line}; 9:\n"),
                Err(_) => ".long 0\n".into(),
            });
            match self.assemble(arguments, &counted.collect::<String>())? {
                Ok(bytes) => return split_counted(&bytes, outcomes),
                Err(messages) => blame_lines(&messages, &mut outcomes)?,
            }
        }
    }
}

fn split_counted(mut bytes: &[u8], mut outcomes: Vec<Assembled>) -> io::Result<Vec<Assembled>> {
    for outcome in &mut outcomes {
        let parts = bytes
            .split_first_chunk()
            .and_then(|(count, rest)| rest.split_at_checked(u32::from_le_bytes(*count) as usize));
        let (line, rest) =
            parts.ok_or_else(|| io::Error::other("llvm-mc's output is too short"))?;
        if let Ok(outcome) = outcome {
            outcome.extend_from_slice(line);
        }
        bytes = rest;
    }
    Ok(outcomes)
}

/// Marks the lines that `messages` complain of, and fails if that makes no progress.
fn blame_lines(messages: &str, outcomes: &mut [Assembled]) -> io::Result<()> {
    let mut has_progressed = false;
    for message in messages.lines() {
        let parts = message.strip_prefix("<stdin>:").and_then(|rest| {
            let line: usize = rest.split(':').next()?.parse().ok()?;
            Some((outcomes.get_mut(line.checked_sub(1)?)?, rest.split_once("error: ")?.1))
        });
        if let Some((outcome @ Ok(_), cause)) = parts {
            *outcome = Err(cause.into());
            has_progressed = true;
        }
    }
    if has_progressed {
        Ok(())
    } else {
        Err(io::Error::other(format!("llvm-mc failed: {messages}")))
    }
}
