//! `rcc ar` and `rcc ranlib`: static libraries without binutils.
//!
//! An archive is always written anew, with an index of its symbols and without dates or owners.

use std::ffi::OsString;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use ::object::read::archive::ArchiveFile;
use ar_archive_writer::{ArchiveKind, DEFAULT_OBJECT_READER, NewArchiveMember};
use rustc_hash::{FxHashMap, FxHashSet};

use super::build::refuse_to_overwrite;
use super::response_file::Arguments;
use super::{Failure, queries};
use crate::output;

const USAGE: &str = "\
Usage: rcc ar [-]OPERATION[MODIFIERS] ARCHIVE [FILE]...
       rcc ranlib ARCHIVE...

  r  add files, replacing members of the same name
  q  add files at the end
  d  delete members
  s  write the index of symbols
  t  list members
  x  extract members

The modifiers c, s, u, v and [D] are accepted and change nothing.";

const OPERATIONS: &str = "rqdtx";
const MODIFIERS: &str = "csuvD";

struct Member {
    name: String,
    bytes: Vec<u8>,
}

/// Carries out the words after `ar`.
pub(super) fn ar(mut arguments: Arguments) -> Result<(), Failure> {
    let mut letters = String::new();
    let mut paths: Vec<PathBuf> = Vec::new();
    while let Some(word) = arguments.next()? {
        match word.to_str() {
            Some("--help" | "-h") => return queries::print_line(USAGE.as_ref()),
            Some("--version") => {
                return queries::print_line(format!("rcc ar {}", queries::VERSION).as_ref());
            }
            Some(text) if letters.is_empty() || paths.is_empty() && text.starts_with('-') => {
                letters += text.trim_start_matches('-');
            }
            _ => paths.push(word.into()),
        }
    }
    let (archive, files) =
        paths.split_first().ok_or_else(|| format!("no archive is named\n{USAGE}"))?;
    operate(operation(&letters)?, archive, files)
}

/// Carries out the words after `ranlib`.
pub(super) fn ranlib(mut arguments: Arguments) -> Result<(), Failure> {
    let archives: Vec<OsString> =
        arguments.take_rest().into_iter().filter(|word| word != "-D").collect();
    if archives.is_empty() {
        return Err(format!("no archive is named\n{USAGE}").into());
    }
    archives.iter().try_for_each(|archive| operate('s', archive.as_ref(), &[]))
}

fn operation(letters: &str) -> Result<char, Failure> {
    let chosen: Vec<char> = letters.chars().filter(|&letter| !MODIFIERS.contains(letter)).collect();
    match chosen[..] {
        [] if letters.contains('s') => Ok('s'),
        [operation] if OPERATIONS.contains(operation) => Ok(operation),
        _ => Err(format!("rcc ar does not support '{letters}'\n{USAGE}").into()),
    }
}

fn operate(operation: char, archive: &Path, files: &[PathBuf]) -> Result<(), Failure> {
    let is_new = matches!(operation, 'r' | 'q') && !archive.exists();
    let mut members = if is_new { Vec::new() } else { read(archive)? };
    refuse_to_overwrite(archive, files.iter().map(PathBuf::as_path))?;
    match operation {
        'r' => replace(&mut members, files)?,
        'q' => members.extend(files.iter().map(|file| load(file)).collect::<Result<Vec<_>, _>>()?),
        'd' => {
            let names =
                files.iter().map(|file| member_name(file)).collect::<Result<FxHashSet<_>, _>>()?;
            members.retain(|member| !names.contains(&*member.name));
        }
        't' => {
            return select(&members, files)?
                .try_for_each(|member| queries::print_line(member.name.as_ref()));
        }
        'x' => return select(&members, files)?.try_for_each(|member| extract(member, archive)),
        _ => {}
    }
    write(archive, members).map_err(Failure::writing(archive))
}

/// Each old member is replaced at most once, so files of one name from several folders all get in.
fn replace(members: &mut Vec<Member>, files: &[PathBuf]) -> Result<(), Failure> {
    let mut old: FxHashMap<String, Vec<usize>> = FxHashMap::default();
    for (index, member) in members.iter().enumerate().rev() {
        old.entry(member.name.clone()).or_default().push(index);
    }
    for file in files {
        let member = load(file)?;
        match old.get_mut(&member.name).and_then(Vec::pop) {
            Some(index) => members[index] = member,
            None => members.push(member),
        }
    }
    Ok(())
}

/// The members that `files` names, or all of them if it names none.
fn select<'a>(
    members: &'a [Member],
    files: &'a [PathBuf],
) -> Result<impl Iterator<Item = &'a Member>, Failure> {
    let wanted = files.iter().map(|file| member_name(file)).collect::<Result<FxHashSet<_>, _>>()?;
    let present: FxHashSet<&str> = members.iter().map(|member| &*member.name).collect();
    if let Some(absent) = wanted.difference(&present).min() {
        return Err(format!("the archive has no member '{absent}'").into());
    }
    Ok(members.iter().filter(move |member| wanted.is_empty() || wanted.contains(&*member.name)))
}

fn member_name(file: &Path) -> Result<&str, Failure> {
    let name = file.file_name().and_then(|name| name.to_str());
    name.ok_or_else(|| format!("'{}' is not a file's name in UTF-8", file.display()).into())
}

fn load(file: &Path) -> Result<Member, Failure> {
    Ok(Member {
        name: member_name(file)?.to_owned(),
        bytes: fs::read(file).map_err(Failure::reading(file))?,
    })
}

/// Writes a member to the working directory, whatever directories its name has.
fn extract(member: &Member, archive: &Path) -> Result<(), Failure> {
    let path = Path::new(".").join(member_name(member.name.as_ref())?);
    refuse_to_overwrite(&path, [archive].into_iter())?;
    output::write_file(&path, |file| file.write_all(&member.bytes)).map_err(Failure::writing(&path))
}

fn read(path: &Path) -> Result<Vec<Member>, Failure> {
    let bytes = fs::read(path).map_err(Failure::reading(path))?;
    let malformed =
        |error: ::object::Error| format!("'{}' is not a valid archive: {error}", path.display());
    let archive = ArchiveFile::parse(&*bytes).map_err(malformed)?;
    if archive.is_thin() {
        return Err(format!(
            "'{}' is a thin archive, which rcc ar does not support",
            path.display()
        )
        .into());
    }
    let members = archive.members().map(|member| {
        let member = member?;
        let name = String::from_utf8_lossy(member.name()).into_owned();
        Ok(Member { name, bytes: member.data(&*bytes)?.to_vec() })
    });
    Ok(members.collect::<Result<_, _>>().map_err(malformed)?)
}

fn write(path: &Path, members: Vec<Member>) -> io::Result<()> {
    let entry =
        |member: Member| NewArchiveMember::new(member.bytes, &DEFAULT_OBJECT_READER, member.name);
    let entries: Vec<NewArchiveMember> = members.into_iter().map(entry).collect();
    let mut image = io::Cursor::new(Vec::new());
    ar_archive_writer::write_archive_to_stream(
        &mut image,
        &entries,
        ArchiveKind::Gnu,
        false,
        None,
    )?;
    output::write_file(path, |file| file.write_all(image.get_ref()))
}
