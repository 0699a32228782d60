//! Programs that check themselves, run at each optimisation level on each target.
//!
//! `NAME.c` passes if it exits with status 0. These files beside it take part:
//!
//! - `NAME.expected` or `NAME.c.expected` is what it must print.
//! - `NAME.other.c`, `NAME.other.s` and `NAME.other.S` are compiled and linked with it.
//! - `NAME.peer.c` is the other side of a calling convention. The program is built twice, with gcc
//!   compiling one of the two files and rcc the other.
//!
//! The settings are `// flags:`, `// targets:` and `// levels:`. A line of output that starts with
//! `not run: ` goes into the summary.

use std::fs;
use std::path::Path;

use libtest_mimic::{Failed, Trial};
use rcc_tests::process::Process;
use rcc_tests::toolchain::{self, Target};

use crate::case::{Case, expect_same};

pub fn trials(cases: Vec<Case>) -> Result<Vec<Trial>, Failed> {
    let mut trials = Vec::new();
    for case in cases {
        for target in case.targets()? {
            for level in levels(&case, target) {
                let name = format!("{} {} {level}", case.name, target.name);
                let build = Build { case: case.clone(), target, level };
                trials.push(Trial::test(name, move || build.check()));
            }
        }
    }
    Ok(trials)
}

/// The levels of the run that the case allows. `// levels: -O1` stands for every level that optimises.
fn levels(case: &Case, target: Target) -> Vec<String> {
    let mut levels = target.levels(case.name.bytes().map(u64::from).sum());
    levels.retain(|level| {
        let option = level.split(' ').next().unwrap_or_default();
        case.allows("levels", option) || option != "-O0" && case.allows("levels", "-O1")
    });
    levels
}

/// One way of building a case.
struct Build {
    case: Case,
    target: Target,
    level: String,
}

impl Build {
    fn check(&self) -> Result<(), Failed> {
        let scratch = tempfile::tempdir()?;
        let main = self.case.path.as_path();
        let Some(peer) = self.case.companion("peer.c") else {
            return self.build_and_run(&[main], scratch.path());
        };
        let object = scratch.path().join("by-gcc.o");
        for (ours, theirs) in [(main, peer.as_path()), (peer.as_path(), main)] {
            self.with_options(self.target.gcc())
                .args(["-w", "-c", "-o"])
                .args([&object, theirs])
                .run()?;
            self.build_and_run(&[ours, &object], scratch.path())?;
        }
        Ok(())
    }

    fn with_options(&self, compiler: Process) -> Process {
        let headers = toolchain::tests_directory().join("c");
        compiler.args(self.level.split(' ')).arg("-I").arg(headers).args(self.case.flags())
    }

    fn build_and_run(&self, inputs: &[&Path], scratch: &Path) -> Result<(), Failed> {
        let others = ["other.c", "other.s", "other.S"].map(|suffix| self.case.companion(suffix));
        let program = scratch.join("program");
        let compiler =
            self.with_options(self.target.rcc()).args(inputs).args(others.iter().flatten());
        compiler.args(["-lm", "-o"]).arg(&program).run()?;
        let printed =
            self.target.program(&program).in_directory(scratch).with_time_limit(60).run()?;
        for part in printed.lines().filter_map(|line| line.strip_prefix("not run: ")) {
            toolchain::note_not_run(&format!("{} with {part}", self.case.name))?;
        }
        match self.case.companion("expected").or(self.case.companion("c.expected")) {
            Some(expected) => expect_same(&printed, &String::from_utf8_lossy(&fs::read(expected)?)),
            None => Ok(()),
        }
    }
}
