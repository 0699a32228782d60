//! Random arithmetic in every scalar type gives the types and values that it gives with gcc.
//!
//! This covers what Csmith leaves out: floating and complex types, two-word integers, wide
//! bit-fields, and expressions that are folded while compiling.

mod generate;

use std::fs;
use std::path::Path;
use std::process::ExitCode;

use libtest_mimic::{Arguments, Failed, Trial};
use rcc_tests::process::Process;
use rcc_tests::toolchain::{self, Target};

const STATEMENTS: usize = 500;

fn main() -> ExitCode {
    let mut trials = Vec::new();
    for target in Target::selected().expect("RCC_TARGETS names targets") {
        let trial = |seed| {
            Trial::test(format!("expressions/{}/{seed:03}", target.name), move || {
                compare(target, seed)
            })
        };
        trials.extend((0..target.random_tests(4, 200).into()).map(trial));
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn compare(target: Target, seed: u64) -> Result<(), Failed> {
    let directory = tempfile::tempdir()?;
    let (head, statements) = generate::program(seed, STATEMENTS);
    fs::write(directory.path().join("main.c"), format!("{head}{}\n}}\n", statements.join("\n")))?;
    let expected = output(target, target.gcc(), directory.path())?;
    if expected.lines().count() != STATEMENTS {
        return Err("gcc's build does not print a line for each statement".into());
    }
    for level in toolchain::optimization_levels() {
        let printed = output(target, target.rcc().arg(&level), directory.path())?;
        if printed != expected {
            let mut lines = statements.iter().zip(printed.lines().zip(expected.lines()));
            let first = lines.find(|(_, (ours, theirs))| ours != theirs);
            let kept = directory.keep();
            return Err(format!(
                "{}/main.c at {level}: (statement, (rcc, gcc)) = {first:#?}",
                kept.display()
            )
            .into());
        }
    }
    Ok(())
}

fn output(target: Target, compiler: Process, directory: &Path) -> Result<String, String> {
    compiler
        .args(["-w", "-fwrapv", "-ffp-contract=off", "main.c", "-o", "main"])
        .in_directory(directory)
        .run()?;
    target.program(&directory.join("main")).run()
}
