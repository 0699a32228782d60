//! The harness for tests that are files: a new test is a new file in one of four folders.
//!
//! | Folder | Test | Module |
//! |---|---|---|
//! | `c/` | a program that checks itself | [`program`] |
//! | `errors/` | a source with its expected messages | [`messages`] |
//! | `preprocess/` | a source beside its expected output | [`preprocess`] |
//! | `scripts/` | a shell script that drives the compiler | [`script`] |
//!
//! If the variable `RCC_FOLDER` names a folder, the programs in it are run instead.

mod case;
mod messages;
mod preprocess;
mod program;
mod script;

use std::path::Path;
use std::process::ExitCode;

use case::Case;
use libtest_mimic::{Arguments, Failed, Trial};
use rcc_tests::toolchain;

fn main() -> ExitCode {
    match all_trials() {
        Ok(trials) => libtest_mimic::run(&Arguments::from_args(), trials).exit_code(),
        Err(failure) => {
            eprintln!("error: {}", failure.message().unwrap_or_default());
            ExitCode::FAILURE
        }
    }
}

fn all_trials() -> Result<Vec<Trial>, Failed> {
    if let Some(folder) = std::env::var_os("RCC_FOLDER") {
        let cases = Case::find(&toolchain::tests_directory().join("..").join(&folder), "c")?;
        if cases.is_empty() {
            return Err(format!("{} holds no C files", Path::new(&folder).display()).into());
        }
        return program::trials(cases);
    }
    let find =
        |folder: &str, suffix| Case::find(&toolchain::tests_directory().join(folder), suffix);
    let mut trials = program::trials(find("c", "c")?)?;
    for suffix in ["c", "s", "S"] {
        trials.extend(find("errors", suffix)?.into_iter().map(|case| case.trial(messages::check)));
    }
    trials.extend(find("preprocess", "c")?.into_iter().map(|case| case.trial(preprocess::check)));
    trials.extend(script::trials(find("scripts", "sh")?)?);
    Ok(trials)
}
