//! Bash scripts, for tests that take several commands. Each runs in an empty directory, after
//! `scripts/prelude.bash`, with the compiler in `$CC`. The directory starts as a copy of the folder
//! `NAME.files`, if there is one.

use libtest_mimic::Failed;
use rcc_tests::process::Process;
use rcc_tests::toolchain;

use crate::case::Case;

pub fn check(case: &Case) -> Result<(), Failed> {
    let scratch = tempfile::tempdir()?;
    if let Some(files) = case.companion("files") {
        Process::new(["cp", "-RT"]).args([files.as_path(), scratch.path()]).run()?;
    }
    let tests = toolchain::tests_directory();
    let seconds = if case.setting("long").is_some() { 1800 } else { 300 };
    Process::new(["bash", "-c", r#"source "$TESTS/scripts/prelude.bash"; source "$0""#])
        .arg(&case.path)
        .in_directory(scratch.path())
        .with_variable("CC", toolchain::rcc().command_line())
        .with_variable("TESTS", tests)
        .with_time_limit(seconds)
        .run()?;
    Ok(())
}
