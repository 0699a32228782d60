//! Compares rcc with gcc on the random programs of Csmith, each of which prints a checksum.
//!
//! Generating a program and running gcc on it take far longer than rcc does, so the program and
//! gcc's answer are kept in the build directory, where a failing one can also be examined.

use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use libtest_mimic::{Arguments, Failed, Trial};
use rcc_tests::process::Process;
use rcc_tests::toolchain::{self, Target};

const FLAGS: [&str; 2] = ["-w", "-I/usr/include/csmith"];

/// These keep a program to some 600 lines.
const SIZE_LIMITS: [&str; 6] =
    ["--max-funcs", "4", "--max-block-depth", "4", "--max-array-len-per-dim", "4"];

/// Some programs run almost for ever. A test then takes the next of this many seeds of its own.
const SEEDS_PER_TEST: u32 = 20;

/// The signal that ends a process at its limit of processor time.
const SIGVTALRM: i32 = 26;

fn main() -> ExitCode {
    let mut trials = Vec::new();
    for target in Target::selected().expect("RCC_TARGETS names targets") {
        let numbers = target.seeds(12, if target.is_host() { 2000 } else { 500 });
        let trial = |number| {
            Trial::test(format!("csmith/{}/{number:04}", target.name), move || {
                compare(target, number)
            })
        };
        trials.extend(numbers.map(trial));
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn compare(target: Target, number: u32) -> Result<(), Failed> {
    let scratch = tempfile::tempdir()?;
    let executable = scratch.path().join("program");
    let (source, expected) = reference(target, number, &executable)?;
    for level in target.levels(number.into()) {
        let compiler = target.rcc().args(FLAGS).args(level.split(' '));
        compiler.arg(&source).arg("-o").arg(&executable).run()?;
        let printed = target
            .program(&executable)
            .run()
            .map_err(|error| format!("{} at {level}: {error}", source.display()))?;
        if printed != expected {
            return Err(format!(
                "{} at {level} prints {printed:?}, and with gcc {expected:?}",
                source.display()
            )
            .into());
        }
    }
    Ok(())
}

/// The test's program, and what it prints when gcc compiles it.
fn reference(target: Target, number: u32, executable: &Path) -> Result<(PathBuf, String), Failed> {
    let directory = Path::new(env!("CARGO_TARGET_TMPDIR")).join("csmith").join(target.name);
    let source = directory.join(format!("{number:04}.c"));
    let answer = source.with_extension("expected");
    if let Ok(expected) = fs::read_to_string(&answer) {
        return Ok((source, expected));
    }
    fs::create_dir_all(&directory)?;
    for seed in number * SEEDS_PER_TEST..(number + 1) * SEEDS_PER_TEST {
        // Csmith leaves a file in its working directory.
        let generator = Process::new(["csmith", "--seed", &seed.to_string()]).args(SIZE_LIMITS);
        fs::write(&source, generator.in_directory(&executable.with_file_name("")).run()?)?;
        reference_compiler(target).arg(&source).arg("-o").arg(executable).run()?;
        let program = target.program(executable);
        let output = program.output()?;
        if output.status.signal() == Some(SIGVTALRM) {
            continue;
        }
        let expected = String::from_utf8(output.stdout.clone())?;
        if !output.status.success() || !expected.starts_with("checksum") {
            return Err(format!(
                "gcc's build of {} fails: {}",
                source.display(),
                program.describe(&output)
            )
            .into());
        }
        fs::write(&answer, &expected)?;
        return Ok((source, expected));
    }
    Err("none of the seeds gives a program that ends".into())
}

fn reference_compiler(target: Target) -> Process {
    let limit = if target.is_host() { 50_000 } else { 900_000 };
    let prelude = toolchain::tests_directory().join("csmith/reference.h");
    target
        .gcc()
        .args(FLAGS)
        .args(["-pipe", "-include"])
        .arg(prelude)
        .arg(format!("-DLIMIT_MICROSECONDS={limit}"))
}
