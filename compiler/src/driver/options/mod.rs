//! Reads gcc's command line, going by the rows of [`table`].
//!
//! The row with the longest name that fits an argument takes it. An argument that fits no row may
//! still be one of the [`hints`]; anything else is an error, since configure scripts probe that way.

mod hints;
mod row;
mod table;
mod values;

use std::ffi::{OsStr, OsString};
use std::fmt::Write;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use row::{Form, Row};

use super::Failure;
use super::command::{Command, Operand, Source};
use super::language::Language;
use crate::target::Target;

/// Reads the arguments that follow the program's name.
pub(super) fn parse(arguments: &[OsString]) -> Result<Command, Failure> {
    let mut command = Command::new(Target::X86_64);
    apply_all(&mut command, &mut arguments.iter().map(OsString::as_os_str))?;
    command.share_settings();
    Ok(command)
}

type Words<'a, 'w> = &'a mut dyn Iterator<Item = &'w OsStr>;

fn apply_all(command: &mut Command, words: Words) -> Result<(), Failure> {
    while let Some(word) = words.next() {
        match word.as_bytes() {
            [b'-', _, ..] => apply_option(command, word, words)?,
            _ => add_file(command, word.into())?,
        }
    }
    Ok(())
}

fn add_file(command: &mut Command, path: PathBuf) -> Result<(), Failure> {
    let language = if command.language.is_some() {
        command.language
    } else {
        Language::of(&path)?
    };
    command.operands.push(match language {
        Some(language) => Operand::Source(Source { path, language }),
        None => Operand::LinkerFile(path),
    });
    Ok(())
}

fn rows() -> impl Iterator<Item = &'static Row> {
    table::GROUPS.iter().flat_map(|(_, rows)| *rows)
}

fn apply_option(command: &mut Command, word: &OsStr, following: Words) -> Result<(), Failure> {
    let best = rows()
        .filter(|row| row.fits(word.as_bytes()))
        .max_by_key(|row| row.name.len());
    let Some(row) = best else {
        return hints::accept(&word.to_string_lossy());
    };
    let joined = OsStr::from_bytes(
        word.as_bytes()
            .strip_prefix(row.name.as_bytes())
            .unwrap_or_default(),
    );
    match row.form {
        Form::Flag(apply) => apply(command),
        Form::Switch(apply) => apply(command, word == row.name),
        Form::Joined(_, apply) => apply(command, joined)?,
        Form::Value(value, apply) => {
            let missing = || format!("missing {value} after '{}'", row.name);
            let text = match joined.as_bytes() {
                [] => following.next().ok_or_else(missing)?,
                [b'=', text @ ..] if row.is_long() => OsStr::from_bytes(text),
                _ => joined,
            };
            apply(command, text)?;
        }
    }
    Ok(())
}

/// The message for an option that rcc does not know, with the nearest one that it does.
fn unknown(option: &str) -> Failure {
    let distance = |name: &&str| strsim::damerau_levenshtein(option, name);
    let nearest = rows().map(|row| row.name).min_by_key(distance);
    let advice = match nearest.filter(|name| 4 * distance(name) <= option.len() && *name != option)
    {
        Some(name) => format!("; did you mean '{name}'?"),
        None => String::new(),
    };
    format!("unrecognized command-line option '{option}'{advice}").into()
}

/// The text of `--help`.
pub(super) fn help() -> String {
    let mut text = String::from("Usage: rcc [OPTION]... FILE...\n");
    // Writing to a string cannot fail.
    for (title, rows) in table::GROUPS {
        let _ = writeln!(text, "\n{title}:");
        for row in *rows {
            let _ = writeln!(text, "  {:<29} {}", row.usage(), row.help);
        }
    }
    text + "\nOptions of gcc that only tune its optimiser or its messages are accepted and ignored."
}
