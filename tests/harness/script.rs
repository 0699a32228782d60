//! Bash scripts, for tests that take several commands. Each runs in an empty directory, after
//! `scripts/prelude.bash`, with the compiler in `$CC`. The directory starts as a copy of the folder
//! `NAME.files`, if there is one.
//!
//! A script with a `# targets:` line runs once for each of them. `$TRIPLE` names the target, `$GCC`
//! is its reference compiler, and `$RUN` goes before a program to run it.

use libtest_mimic::{Failed, Trial};
use rcc_tests::process::Process;
use rcc_tests::toolchain::{self, Target};

use crate::case::Case;

pub fn trials(cases: Vec<Case>) -> Result<Vec<Trial>, Failed> {
    let mut trials = Vec::new();
    for case in cases {
        if case.setting("targets").is_none() {
            let host = Target::host()?;
            trials.push(case.trial(move |case| check(case, host)));
            continue;
        }
        for target in case.targets()? {
            let case = Case { name: format!("{} {}", case.name, target.name), ..case.clone() };
            trials.push(case.trial(move |case| check(case, target)));
        }
    }
    Ok(trials)
}

fn check(case: &Case, target: Target) -> Result<(), Failed> {
    let scratch = tempfile::tempdir()?;
    if let Some(files) = case.companion("files") {
        Process::new(["cp", "-RT"]).args([files.as_path(), scratch.path()]).run()?;
    }
    let tests = toolchain::tests_directory();
    let seconds = if case.setting("long").is_some() { 1800 } else { 300 };
    Process::new(["bash", "-c", r#"source "$TESTS/scripts/prelude.bash"; source "$0""#])
        .arg(&case.path)
        .in_directory(scratch.path())
        .with_variable("CC", target.rcc().command_line())
        .with_variable("GCC", target.gcc().command_line())
        .with_variable("RUN", target.emulation().join(" "))
        .with_variable("TRIPLE", target.triple())
        .with_variable("TESTS", tests)
        .with_time_limit(seconds)
        .run()?;
    Ok(())
}
