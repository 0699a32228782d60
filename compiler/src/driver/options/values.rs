//! Reads the values of the options that need more than a line of the table.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;

use super::hints;
use crate::driver::{Command, Failure};
use crate::preprocess::Optimize;
use crate::source::Dialect;

type Outcome = Result<(), Failure>;

pub(super) fn set<T>(setting: &mut Option<T>, value: impl Into<T>) -> Outcome {
    *setting = Some(value.into());
    Ok(())
}

pub(super) fn push<T>(list: &mut Vec<T>, value: impl Into<T>) -> Outcome {
    list.push(value.into());
    Ok(())
}

fn split_at_commas(list: &OsStr) -> impl Iterator<Item = &OsStr> {
    list.as_bytes()
        .split(|&byte| byte == b',')
        .filter(|word| !word.is_empty())
        .map(OsStr::from_bytes)
}

pub(super) fn standard(command: &mut Command, name: &OsStr) -> Outcome {
    command.preprocess.dialect = name.to_str().and_then(Dialect::from_name).ok_or_else(|| {
        format!(
            "unrecognized command-line option '-std={}'; the editions are c89, c99, c11, c17 and \
             c23, and gnu89 to gnu23",
            name.display()
        )
    })?;
    Ok(())
}

pub(super) fn optimization(command: &mut Command, level: &OsStr) -> Outcome {
    command.preprocess.optimize = match level.as_bytes() {
        b"0" => Optimize::Nothing,
        b"s" | b"z" => Optimize::Size,
        b"g" | b"fast" => Optimize::Speed,
        digits if digits.iter().all(u8::is_ascii_digit) => Optimize::Speed,
        _ => {
            return Err(format!(
                "-O takes a number, g, s, z or fast, not '{}'",
                level.display()
            )
            .into());
        }
    };
    Ok(())
}

/// Like gcc, takes any name after `-Wno-`, so that newer compilers' warnings can be turned off.
pub(super) fn warning(command: &mut Command, option: &OsStr) -> Outcome {
    let option = option.to_string_lossy();
    let is_known = command.diagnostics.apply(&option)
        || option.starts_with("no-")
        || hints::is_warning(option.strip_prefix("error=").unwrap_or(&option));
    if is_known {
        Ok(())
    } else {
        Err(super::unknown(&format!("-W{option}")))
    }
}

pub(super) fn linker_option(command: &mut Command, option: &str, value: &OsStr) -> Outcome {
    command.pass_to_linker(OsString::from_iter([option.as_ref(), value]));
    Ok(())
}

pub(super) fn linker_list(command: &mut Command, list: &OsStr) -> Outcome {
    split_at_commas(list).for_each(|word| command.pass_to_linker(word));
    Ok(())
}
