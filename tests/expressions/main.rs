//! Random arithmetic, control flow and objects give the types and values that they give with gcc.
//!
//! This covers what Csmith leaves out: floating and complex types, two-word integers, wide
//! bit-fields, expressions that are folded while compiling, loops that flags control, designated
//! initializers, unions, statement expressions and arrays of variable length.

mod flow;
mod generate;
mod initializers;
mod objects;
mod shapes;

use std::fs;
use std::path::Path;
use std::process::ExitCode;

use libtest_mimic::{Arguments, Failed, Trial};
use rcc_tests::process::Process;
use rcc_tests::toolchain::{self, Target};

/// Gives a program's start and its statements, from a seed and their number.
type Generator = fn(u64, usize) -> (String, Vec<String>);

/// Each with the statements in one program, and the programs in a quick run.
const GENERATORS: [(&str, Generator, usize, u32); 4] = [
    ("expressions", generate::program, 500, 4),
    ("flow", flow::program, 500, 4),
    ("initializers", initializers::program, 100, 3),
    ("objects", objects::program, 150, 3),
];

fn main() -> ExitCode {
    let mut trials = Vec::new();
    for target in Target::selected().expect("RCC_TARGETS names targets") {
        for (name, generator, statements, quick) in GENERATORS {
            let trial = |seed| {
                Trial::test(format!("{name}/{}/{seed:03}", target.name), move || {
                    check(target, generator(seed, statements))
                })
            };
            trials.extend((0..target.random_tests(quick, 200).into()).map(trial));
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn check(target: Target, (head, statements): (String, Vec<String>)) -> Result<(), Failed> {
    let directory = tempfile::tempdir()?;
    fs::write(directory.path().join("main.c"), format!("{head}{}\n}}\n", statements.join("\n")))?;
    compare(target, &statements, directory.path())
        .map_err(|error| format!("{}/main.c {error}", directory.keep().display()).into())
}

fn compare(target: Target, statements: &[String], directory: &Path) -> Result<(), String> {
    let expected = output(target, target.gcc(), directory).map_err(|it| format!("by gcc: {it}"))?;
    if expected.lines().count() != statements.len() {
        return Err("by gcc does not print a line for each statement".into());
    }
    for level in toolchain::optimization_levels() {
        let printed = output(target, target.rcc().arg(&level), directory)
            .map_err(|error| format!("at {level}: {error}"))?;
        if printed != expected {
            let mut lines = statements.iter().zip(printed.lines().zip(expected.lines()));
            let first = lines.find(|(_, (ours, theirs))| ours != theirs);
            return Err(format!("at {level}: (statement, (rcc, gcc)) = {first:#?}"));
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
