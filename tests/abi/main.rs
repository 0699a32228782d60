//! A property test of the calling convention and of the layout of types.
//!
//! Each test generates a batch of random prototypes, with a caller and a callee for each. gcc builds
//! one side and rcc the other, and then the reverse. Both sides check every member of every value
//! that crosses, and the program compares their sizes, alignments and offsets.

mod program;
mod types;

use std::fs;
use std::path::Path;
use std::process::ExitCode;

use libtest_mimic::{Arguments, Failed, Trial};
use rcc_tests::process::Process;
use rcc_tests::toolchain::Target;

const PROTOTYPES_PER_BATCH: usize = 100;

/// The option that each batch in turn is compiled with.
const PACKINGS: [Option<&str>; 8] = [
    None,
    None,
    Some("-fpack-struct"),
    None,
    Some("-fpack-struct=4"),
    None,
    Some("-fpack-struct=2"),
    Some("-fpack-struct=16"),
];

fn main() -> ExitCode {
    let mut trials = Vec::new();
    for target in Target::selected().expect("RCC_TARGETS names targets") {
        let trial = |seed| {
            Trial::test(format!("abi/{}/{seed:02}", target.name), move || check(target, seed))
        };
        trials.extend(target.seeds(3, 100).map(u64::from).map(trial));
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn check(target: Target, seed: u64) -> Result<(), Failed> {
    let directory = tempfile::tempdir()?;
    fs::write(
        directory.path().join("batch.c"),
        program::generate(target, seed, PROTOTYPES_PER_BATCH),
    )?;
    cross(target, directory.path(), seed)
        .map_err(|error| format!("{error}\nThe files are in {}", directory.keep().display()).into())
}

fn cross(target: Target, directory: &Path, seed: u64) -> Result<(), String> {
    let packing = PACKINGS[seed as usize % PACKINGS.len()];
    let compile = |compiler: Process, name: &str| {
        ["CALLER", "CALLEE"].into_iter().try_for_each(|side| {
            let options = ["-w", "-c", "batch.c", "-D", side, "-o", &format!("{name}-{side}.o")];
            compiler.clone().args(options).args(packing).in_directory(directory).run().map(drop)
        })
    };
    compile(target.gcc(), "gcc")?;
    for level in target.levels(seed) {
        compile(target.rcc().args(level.split(' ')), "rcc")?;
        for objects in [["gcc-CALLER.o", "rcc-CALLEE.o"], ["rcc-CALLER.o", "gcc-CALLEE.o"]] {
            target.gcc().args(objects).args(["-o", "batch"]).in_directory(directory).run()?;
            let printed = target.program(&directory.join("batch")).run();
            match printed {
                Ok(count) if count == format!("{PROTOTYPES_PER_BATCH} calls\n") => {}
                Ok(text) | Err(text) => return Err(format!("{objects:?} at {level}: {text}")),
            }
        }
    }
    Ok(())
}
