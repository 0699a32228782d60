//! Random arithmetic and control flow give the types and values that they give with gcc.
//!
//! This covers what Csmith leaves out: floating and complex types, two-word integers, wide
//! bit-fields, expressions that are folded while compiling, and loops that flags control.

mod flow;
mod generate;

use std::fs;
use std::path::Path;
use std::process::ExitCode;

use libtest_mimic::{Arguments, Failed, Trial};
use rcc_tests::process::Process;
use rcc_tests::toolchain::{self, Target};

const STATEMENTS: usize = 500;

/// Gives a program's start and its statements, from a seed and their number.
type Generator = fn(u64, usize) -> (String, Vec<String>);
const GENERATORS: [(&str, Generator); 2] =
    [("expressions", generate::program), ("flow", flow::program)];

fn main() -> ExitCode {
    let mut trials = Vec::new();
    for target in Target::selected().expect("RCC_TARGETS names targets") {
        for (name, generator) in GENERATORS {
            let trial = |seed| {
                Trial::test(format!("{name}/{}/{seed:03}", target.name), move || {
                    compare(target, generator(seed, STATEMENTS))
                })
            };
            trials.extend((0..target.random_tests(4, 200).into()).map(trial));
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn compare(target: Target, (head, statements): (String, Vec<String>)) -> Result<(), Failed> {
    let directory = tempfile::tempdir()?;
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
