//! The compiler under test, and for each target the reference compiler and the way to run programs.

use std::env;
use std::ffi::OsString;
use std::fs::File;
use std::io::Write;
use std::ops::Range;
use std::path::{Path, PathBuf};

use crate::process::Process;

/// The `tests` directory of the checkout.
pub fn tests_directory() -> PathBuf {
    env::var_os("CARGO_MANIFEST_DIR").unwrap_or(env!("CARGO_MANIFEST_DIR").into()).into()
}

/// The command in the variable `RCC`, which may have options; by default, the build that
/// `tests/run` names in `RCC_BUILT`, or else the one beside the running test. A relative path starts at the root of the checkout.
pub fn rcc() -> Process {
    let Ok(command) = env::var("RCC") else {
        let test = env::current_exe().unwrap_or_default();
        let beside = test.ancestors().skip(1).take(2).map(|directory| directory.join("rcc"));
        let mut builds = env::var_os("RCC_BUILT").map(PathBuf::from).into_iter().chain(beside);
        return Process::new([builds
            .find(|path| path.is_file())
            .expect("run `cargo build` first")]);
    };
    let checkout = tests_directory().with_file_name("");
    let (program, options) = match command.split_once(' ') {
        Some(parts) if !checkout.join(&command).exists() => parts,
        _ => (command.as_str(), ""),
    };
    let program: OsString =
        if program.contains('/') { checkout.join(program).into() } else { program.into() };
    Process::new([program]).args(options.split_whitespace())
}

/// One test in this many is also built with each of [`RARE_LEVELS`].
const RARE_PERIOD: u64 = 6;
const RARE_LEVELS: [&str; 2] = ["-Os", "-O2 -g"];

/// The seeds in the variable `RCC_SEEDS`, which is `FIRST+COUNT`.
fn chosen_seeds() -> Option<Range<u32>> {
    let text = env::var("RCC_SEEDS").ok()?;
    let (first, count) = text
        .split_once('+')
        .and_then(|(first, count)| first.parse::<u32>().ok().zip(count.parse::<u32>().ok()))
        .expect("RCC_SEEDS is FIRST+COUNT");
    Some(first..first + count)
}

/// Whether the tests that take minutes are wanted, as the variable `RCC_LONG` says.
pub fn wants_long_tests() -> bool {
    env::var_os("RCC_LONG").is_some_and(|value| !value.is_empty())
}

/// Says, for the summary of `tests/run`, that this processor could not run `what`.
pub fn note_not_run(what: &str) -> Result<(), String> {
    let path = env::var_os("RCC_NOT_RUN").unwrap_or("/dev/stderr".into());
    let file = File::options().append(true).open(path);
    file.and_then(|mut file| file.write_all(format!("{what}\n").as_bytes()))
        .map_err(|it| it.to_string())
}

/// A processor that rcc compiles for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Target {
    /// The first part of the triple.
    pub name: &'static str,
    emulator: &'static str,
}

impl Target {
    pub const X86_64: Self = Self { name: "x86_64", emulator: "qemu-x86_64" };
    pub const AARCH64: Self = Self { name: "aarch64", emulator: "qemu-aarch64" };
    pub const POWERPC: Self = Self { name: "powerpc", emulator: "qemu-ppc" };
    pub const ALL: [Self; 3] = [Self::X86_64, Self::AARCH64, Self::POWERPC];

    pub fn named(name: &str) -> Result<Self, String> {
        let found = Self::ALL.into_iter().find(|target| target.name == name);
        found.ok_or_else(|| format!("there is no target called '{name}'"))
    }

    pub fn host() -> Result<Self, String> {
        Self::named(env::consts::ARCH)
    }

    /// The targets in the variable `RCC_TARGETS`; by default, the host.
    pub fn selected() -> Result<Vec<Self>, String> {
        let names = env::var("RCC_TARGETS").unwrap_or(env::consts::ARCH.into());
        names.split_whitespace().map(Self::named).collect()
    }

    pub fn triple(self) -> String {
        format!("{}-linux-gnu", self.name)
    }

    pub fn is_host(self) -> bool {
        self.name == env::consts::ARCH
    }

    /// The compiler under test, set to compile for this target.
    pub fn rcc(self) -> Process {
        rcc().args((!self.is_host()).then(|| format!("--target={}", self.triple())))
    }

    /// The reference compiler.
    pub fn gcc(self) -> Process {
        Process::new([format!("{}-gcc", self.triple())])
    }

    /// The words that go before a program of this target: an emulator's, unless it is the host's.
    pub fn emulation(self) -> Vec<String> {
        if self.is_host() {
            return Vec::new();
        }
        vec![self.emulator.into(), "-L".into(), format!("/usr/{}", self.triple())]
    }

    pub fn program(self, path: &Path) -> Process {
        Process::new([path]).under(self.emulation())
    }

    /// The optimisation options for the test with this number, each of one or more words. They are
    /// those of the variable `RCC_LEVELS`, where commas join the words of one level.
    pub fn levels(self, number: u64) -> Vec<String> {
        if let Ok(levels) = env::var("RCC_LEVELS") {
            return levels.split_whitespace().map(|level| level.replace(',', " ")).collect();
        }
        let mut levels = vec!["-O0", "-O2"];
        if self.is_host() || wants_long_tests() {
            levels.insert(1, "-O1");
        }
        levels.extend(RARE_LEVELS.get((number % RARE_PERIOD) as usize));
        levels.into_iter().map(str::to_owned).collect()
    }

    /// The seeds of random tests, unless `RCC_SEEDS` chooses them. A quick run has `quick` of them for
    /// the host, and a third as many for a target that is emulated.
    pub fn seeds(self, quick: u32, long: u32) -> Range<u32> {
        chosen_seeds().unwrap_or(match (wants_long_tests(), self.is_host()) {
            (true, _) => 0..long,
            (false, true) => 0..quick,
            (false, false) => 0..quick.div_ceil(3),
        })
    }
}
