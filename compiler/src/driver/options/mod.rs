//! Reads gcc's command line, going by the rows of [`table`].
//!
//! The row with the longest name that fits an argument takes it. An argument that fits no row may
//! still be [`unlisted`] and ignored; anything else is an error, since configure scripts probe that way.

mod assembler;
mod debugging;
mod row;
mod table;
pub(super) mod unlisted;
mod values;
mod warnings;

use std::ffi::{OsStr, OsString};
use std::fmt::Write;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use row::{Form, Row};
use unlisted::Treatment;

use super::command::{Command, Operand, Source};
use super::language::Language;
use super::response_file::Arguments;
use super::{Failure, environment};
use crate::front::Refusal;
use crate::target::{Settings, Target};

/// The options that gcc also takes with two dashes.
const LONG_SPELLINGS: [&str; 8] =
    ["-print-", "-std=", "-ansi", "-pedantic", "-static", "-shared", "-specs", "-pipe"];

/// Reads the arguments that follow the program's name, and the environment.
pub(crate) fn parse(target: Target, mut arguments: Arguments) -> Result<Command, Failure> {
    let mut command = Command::new(target);
    apply_all(&mut command, &mut arguments)?;
    let for_preprocessor = std::mem::take(&mut command.preprocessor_words);
    apply_all(&mut command, &mut Arguments::new(values::preprocessor_options(for_preprocessor)))?;
    environment::apply(&mut command)?;
    values::choose_features(&mut command)?;
    command.check_consistency()?;
    warnings::report_idle_options(&command);
    command.share_settings();
    Ok(command)
}

fn apply_all(command: &mut Command, arguments: &mut Arguments) -> Result<(), Failure> {
    while let Some(word) = arguments.next()? {
        match word.as_bytes() {
            // The kernel passes all the options of a `#!` line as one argument.
            line if line.starts_with(b"-run ")
                || line.starts_with(b"-") && line.ends_with(b" -run") =>
            {
                arguments.insert(line);
            }
            [b'-', _, ..] => apply_option(command, short_spelling(&word), arguments)?,
            _ if command.script_arguments.is_some() => add_script(command, word, arguments),
            _ => add_file(command, word.into())?,
        }
    }
    Ok(())
}

fn short_spelling(word: &OsStr) -> &OsStr {
    let rest = &word.as_bytes()[1..];
    let is_long = LONG_SPELLINGS.iter().any(|name| rest.starts_with(name.as_bytes()));
    match word.as_bytes() {
        b"--verbose" => "-v".as_ref(),
        _ if is_long => OsStr::from_bytes(rest),
        _ => word,
    }
}

fn add_file(command: &mut Command, path: PathBuf) -> Result<(), Failure> {
    let language = if command.language.is_some() { command.language } else { Language::of(&path)? };
    command.operands.push(match language {
        Some(language) => Operand::Source(Source { path, language }),
        None => Operand::LinkerFile(path),
    });
    Ok(())
}

/// The file after `-run` is C whatever its name, and the words after it are its own arguments.
fn add_script(command: &mut Command, path: OsString, arguments: &mut Arguments) {
    let language = command.language.unwrap_or(Language::C);
    // Coming first, the script can use the libraries that were named before it.
    command.operands.insert(0, Operand::Source(Source { path: path.clone().into(), language }));
    command.script_arguments = Some([vec![path], arguments.take_rest()].concat());
}

fn rows() -> impl Iterator<Item = &'static Row> {
    table::GROUPS.iter().flat_map(|(_, rows)| *rows)
}

fn row_for(word: &[u8]) -> Option<&'static Row> {
    rows().filter(|row| row.fits(word)).max_by_key(|row| row.name.len())
}

/// Applies an option from an attribute or a pragma to the settings of one function.
pub(super) fn adjust(settings: &mut Settings, target: Target, option: &str) -> Result<(), Refusal> {
    /// gcc applies these to the types that the function declares.
    const OF_LAYOUT: [&str; 2] = ["-fpack-struct", "-fshort-enums"];
    let row = row_for(option.as_bytes()).filter(|row| !matches!(row.name, "-m" | "-march="));
    match (row, unlisted::treatment(option, target.arch)) {
        (Some(row), _) if table::PER_FUNCTION.iter().any(|own| own.name == row.name) => {
            let mut command = Command { settings: *settings, ..Command::new(target) };
            let applied = apply_option(
                &mut command,
                option.as_ref(),
                &mut Arguments::new(std::iter::empty()),
            );
            applied.and_then(|()| command.check_consistency()).map_err(|_| Refusal::Misplaced)?;
            *settings = command.settings;
            Ok(())
        }
        _ if OF_LAYOUT.iter().any(|name| option.starts_with(name)) => Err(Refusal::Unsupported),
        (None, Some(Treatment::Ignored)) => Ok(()),
        (None, Some(Treatment::Refused)) => Err(Refusal::Unsupported),
        _ => Err(Refusal::Misplaced),
    }
}

fn apply_option(
    command: &mut Command,
    word: &OsStr,
    following: &mut Arguments,
) -> Result<(), Failure> {
    let Some(row) = row_for(word.as_bytes()) else {
        return unlisted::accept(command, &word.to_string_lossy());
    };
    let joined = word.as_bytes().strip_prefix(row.name.as_bytes()).unwrap_or_default();
    match (row.form, joined) {
        (Form::Flag(apply), _) => apply(command),
        (Form::Switch(apply), _) => apply(command, word == row.name),
        (Form::Value(value, apply) | Form::Separate(value, apply), []) => {
            let missing = || format!("missing {value} after '{}'", row.name);
            apply(command, &following.next()?.ok_or_else(missing)?)?;
        }
        (Form::Value(_, apply), [b'=', text @ ..]) if row.is_long() => {
            apply(command, OsStr::from_bytes(text))?
        }
        (Form::Joined(_, apply) | Form::Value(_, apply) | Form::Separate(_, apply), text) => {
            apply(command, OsStr::from_bytes(text))?;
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
    for (tool, _) in super::TOOLS {
        let _ = writeln!(text, "       rcc {tool} ...");
    }
    for (title, rows) in table::GROUPS {
        let _ = writeln!(text, "\n{title}:");
        for row in *rows {
            let _ = writeln!(text, "  {:<29} {}", row.usage(), row.help);
        }
    }
    text + "\nOptions of gcc that cannot change a program or its build are ignored."
}
