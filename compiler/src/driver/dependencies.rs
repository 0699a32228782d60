//! The `-M` options: a rule for Make that lists the files from which an object is made.

use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::Failure;
use super::command::{Command, Goal, Source};
use crate::output::{OutputFile, STANDARD_STREAM};
use crate::preprocess::Preprocessor;
use crate::source::FileKind;

const LINE_WIDTH: usize = 76;

/// Which headers a rule lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Headers {
    All,
    User,
}

/// What the command line says about the rule.
#[derive(Clone, Debug, Default)]
pub(super) struct Options {
    /// `None` if no rule is wanted.
    pub(super) headers: Option<Headers>,
    /// `-MF`.
    pub(super) file: Option<PathBuf>,
    /// `-MT` and `-MQ`, as they are to be written.
    pub(super) targets: Vec<Vec<u8>>,
    /// `-MP`.
    pub(super) phony_headers: bool,
}

/// The file that receives the rule for `source`, if the command asks for one.
pub(super) fn destination(command: &Command, source: &Source) -> Option<PathBuf> {
    command.dependencies.headers?;
    Some(match (&command.dependencies.file, &command.output) {
        (Some(file), _) => file.clone(),
        _ if command.goal == Goal::Dependencies => command.output_for(source),
        (None, Some(output)) if output != STANDARD_STREAM => output.with_extension("d"),
        (None, _) => source.in_working_directory("d"),
    })
}

/// Writes the rule to `path`. The caller commits it once the rule's target is made.
pub(super) fn write(
    command: &Command,
    source: &Source,
    preprocessor: &Preprocessor,
    path: &Path,
) -> Result<OutputFile, Failure> {
    let options = &command.dependencies;
    let is_listed = |&(path, kind): &(&Path, FileKind)| {
        (options.headers == Some(Headers::All) || kind == FileKind::User)
            && (path == source.path || !path.as_os_str().as_bytes().starts_with(b"<"))
            && path != STANDARD_STREAM
    };
    let files: Vec<&Path> =
        preprocessor.dependencies().filter(is_listed).map(|(path, _)| path).collect();

    let mut rule = match options.targets.as_slice() {
        [] => quoted(&default_target(command, source))?,
        targets => targets.join(&b' '),
    };
    rule.push(b':');
    let mut line_start = 0;
    for file in &files {
        let name = quoted(file)?;
        if rule.len() - line_start + name.len() > LINE_WIDTH {
            rule.extend(b" \\\n");
            line_start = rule.len();
        }
        rule.push(b' ');
        rule.extend(name);
    }
    rule.push(b'\n');
    for header in files.iter().filter(|&&file| options.phony_headers && file != source.path) {
        rule.extend(quoted(header)?);
        rule.extend(b":\n");
    }
    let written = OutputFile::create(path).and_then(|mut file| {
        file.writer().write_all(&rule)?;
        file.writer().flush().map(|()| file)
    });
    written.map_err(Failure::writing(path))
}

fn default_target(command: &Command, source: &Source) -> PathBuf {
    let output = command.output.clone().filter(|_| command.goal > Goal::Preprocess);
    output.unwrap_or_else(|| source.in_working_directory("o"))
}

/// A file's name as Make and Ninja read it back.
pub(super) fn quoted(path: &Path) -> Result<Vec<u8>, Failure> {
    let mut name = path.as_os_str().as_bytes();
    while let Some(rest) = name.strip_prefix(b"./").filter(|rest| !rest.starts_with(b"/")) {
        name = rest;
    }
    let mut text = Vec::with_capacity(name.len());
    for (index, &byte) in name.iter().enumerate() {
        match byte {
            // What follows either of these would be read as a rule or run as a command.
            b'\n' | b';' => {
                let character = char::from(byte);
                return Err(format!(
                    "a rule for Make cannot name {path:?}, because of its {character:?}"
                )
                .into());
            }
            b'$' => text.push(b'$'),
            b' ' | b'\t' | b'#' | b':' => {
                let backslashes = name[..index].iter().rev().take_while(|&&byte| byte == b'\\');
                text.extend(backslashes.chain(b"\\"));
            }
            _ => {}
        }
        text.push(byte);
    }
    Ok(text)
}
