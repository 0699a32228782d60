//! Runs llvm-mc, the oracle that encodings are compared with.

use std::ffi::OsString;
use std::io::{self, Write};
use std::process::{Command, Output, Stdio};

use object::{Object, ObjectSection};

const OLDEST_VERSION: u32 = 19;
/// How far past the oldest version to look for a program named `llvm-mc-N`.
const LATER_VERSIONS: u32 = 12;

/// A directive that follows each line of a batch, so that their bytes can be told apart.
pub const END_OF_LINE: &str = ".ascii \"<rcc:end-ln>\"";
const END_BYTES: &[u8] = b"<rcc:end-ln>";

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
        self.run_with(arguments, input, Stdio::piped())
    }

    /// The listing of the bytes in `input`, without the warnings about those that are no instruction.
    pub fn disassemble(&self, arguments: &[&str], input: &str) -> io::Result<String> {
        let arguments = [arguments, &["--disassemble"]].concat();
        let output = self.run_with(&arguments, input, Stdio::null())?;
        if output.status.code().is_none() {
            return Err(io::Error::other(format!("llvm-mc ended with {}", output.status)));
        }
        String::from_utf8(output.stdout).map_err(io::Error::other)
    }

    fn run_with(&self, arguments: &[&str], input: &str, stderr: Stdio) -> io::Result<Output> {
        let mut command = Command::new(&self.program);
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(stderr);
        let mut child = command.env("LLVM_DISABLE_SYMBOLIZATION", "1").spawn()?;
        child.stdin.take().map_or(Ok(()), |mut stdin| stdin.write_all(input.as_bytes()))?;
        child.wait_with_output()
    }

    /// The contents of `.text`, or else the messages.
    pub fn assemble(&self, arguments: &[&str], source: &str) -> io::Result<Assembled> {
        let output = self.run(&[arguments, &["-filetype=obj", "-o", "-"]].concat(), source)?;
        if !output.status.success() {
            return Ok(Err(String::from_utf8_lossy(&output.stderr).into_owned()));
        }
        text_section(&output.stdout).map(Ok)
    }

    /// The outcome for each line on its own, which is slower than for all together.
    pub fn assemble_each(&self, arguments: &[&str], lines: &[&str]) -> io::Result<Vec<Assembled>> {
        let mut outcomes = vec![Ok(Vec::new()); lines.len()];
        loop {
            let kept = lines.iter().zip(&outcomes).map(|(line, outcome)| {
                format!("{}\n{END_OF_LINE}\n", if outcome.is_ok() { line } else { "" })
            });
            match self.assemble(arguments, &kept.collect::<String>())? {
                Ok(bytes) if split_lines(&bytes).count() == lines.len() => {
                    let both = outcomes.into_iter().zip(split_lines(&bytes));
                    return Ok(both.map(|(outcome, bytes)| outcome.and(Ok(bytes))).collect());
                }
                Ok(_) => return Err(io::Error::other("llvm-mc's output lacks some lines")),
                Err(messages) => blame_lines(&messages, &mut outcomes)?,
            }
        }
    }
}

/// The contents of `.text` in an ELF object.
pub fn text_section(object: &[u8]) -> io::Result<Vec<u8>> {
    let file = object::File::parse(object).map_err(io::Error::other)?;
    let text = file.section_by_name(".text").map_or(Ok(&[][..]), |text| text.data());
    Ok(text.map_err(io::Error::other)?.to_vec())
}

/// The bytes before each [`END_OF_LINE`].
pub fn split_lines(mut bytes: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    std::iter::from_fn(move || {
        let length = bytes.windows(END_BYTES.len()).position(|window| window == END_BYTES)?;
        let (line, rest) = bytes.split_at(length);
        bytes = &rest[END_BYTES.len()..];
        Some(line.to_vec())
    })
}

/// Marks the lines that `messages` complain of, and fails if that makes no progress.
fn blame_lines(messages: &str, outcomes: &mut [Assembled]) -> io::Result<()> {
    let mut has_progressed = false;
    for message in messages.lines() {
        let parts = message.strip_prefix("<stdin>:").and_then(|rest| {
            let line: usize = rest.split(':').next()?.parse().ok()?;
            Some((outcomes.get_mut(line.checked_sub(1)? / 2)?, rest.split_once("error: ")?.1))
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
