//! The environment variables that gcc reads.

use std::env;
use std::path::PathBuf;

use super::{Command, Failure};

/// The last second of the year 9999.
const LATEST_EPOCH: i64 = 253_402_300_799;

/// Adds the variables' settings after those of the command line.
pub(super) fn apply(command: &mut Command) -> Result<(), Failure> {
    command.preprocess.include_dirs.extend(directories("CPATH"));
    command.preprocess.system_dirs.extend(directories("C_INCLUDE_PATH"));
    command.link.library_dirs.extend(directories("LIBRARY_PATH"));
    if let Some(text) = env::var_os("SOURCE_DATE_EPOCH").filter(|text| !text.is_empty()) {
        let seconds = text.to_str().and_then(|text| text.parse().ok());
        let seconds =
            seconds.filter(|seconds| (0..=LATEST_EPOCH).contains(seconds)).ok_or_else(|| {
                format!(
                    "SOURCE_DATE_EPOCH is '{}', not a number from 0 to {LATEST_EPOCH}",
                    text.display()
                )
            })?;
        command.preprocess.source_date_epoch = Some(seconds);
    }
    Ok(())
}

/// The entries of a search path, of which an empty one is the working directory.
fn directories(variable: &str) -> Vec<PathBuf> {
    let Some(list) = env::var_os(variable).filter(|list| !list.is_empty()) else {
        return Vec::new();
    };
    env::split_paths(&list).map(|dir| if dir == *"" { ".".into() } else { dir }).collect()
}
