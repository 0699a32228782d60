//! Takes a `.s` or `.S` file through the assembler.

use std::ffi::OsStr;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::Failure;
use super::command::{Command, Source};
use super::language::Language;
use crate::asm::go::Expanded;
use crate::asm::{Assembler, Embedded};
use crate::object::Object;
use crate::preprocess::{Preprocessor, PrintOptions};
use crate::source::{FileId, FileKind, LineMarker, Loc, Sources};
use crate::target::Arch;

/// Assembles the preprocessor's main file, and leaves any errors in its diagnostics. Returns the
/// object, and the files that `.include` and `.incbin` have read.
pub(super) fn run(
    command: &Command,
    source: &Source,
    preprocessor: &mut Preprocessor,
) -> Result<(Object, Vec<PathBuf>), Failure> {
    if source.language == Language::GoAssembly {
        if command.target.arch != Arch::X86_64 {
            return Err("rcc reads Go assembly only for x86-64".into());
        }
        let expanded = Expanded::read(preprocessor, &command.preprocess.macros);
        return Ok((expanded.assemble(command.target, &command.go_package), Vec::new()));
    }
    let is_preprocessed = source.language == Language::AssemblyWithDirectives;
    let file = if is_preprocessed {
        preprocess(&source.path, preprocessor).map_err(Failure::reading(&source.path))?
    } else {
        FileId::MAIN
    };
    let Preprocessor { sources, diagnostics, .. } = preprocessor;
    let mut assembler = new_assembler(command, Object::new(command.target));
    if !diagnostics.has_errors() {
        let range = sources.range(file);
        let text = &sources.text()[range.start as usize..range.end as usize];
        assembler.file(text, Loc::from_raw(range.start));
    }
    let has_lines = assembler.has_own_lines();
    if has_lines {
        follow_line_markers(file, sources);
        assembler.describe_lines(sources);
    }
    let mut assembled = assembler.finish();
    if !has_lines && (assembled.has_errors() || assembled.has_warnings()) {
        follow_line_markers(file, sources);
    }
    assembled.report(sources, diagnostics);
    let included = assembled.included_paths().to_vec();
    Ok((assembled.object, included))
}

/// Assembles the `asm` texts of a compiled unit into its object. Returns as [`run`] does.
pub(super) fn embed(
    command: &Command,
    object: Object,
    texts: &[Embedded],
    preprocessor: &mut Preprocessor,
) -> (Object, Vec<PathBuf>) {
    if texts.is_empty() || preprocessor.diagnostics.has_errors() {
        return (object, Vec::new());
    }
    let mut assembler = new_assembler(command, object);
    assembler.embed_all(texts);
    let mut assembled = assembler.finish();
    assembled.report(&mut preprocessor.sources, &mut preprocessor.diagnostics);
    let included = assembled.included_paths().to_vec();
    (assembled.object, included)
}

/// `.include` and `.incbin` look in the directories of `-I`, and then of `-Wa,-I`.
fn new_assembler(command: &Command, object: Object) -> Assembler {
    let directories = [&command.preprocess.include_dirs[..], &command.assembler_dirs].concat();
    Assembler::new(object, &directories).with_options(&command.assembler)
}

/// Adds the preprocessor's output to the sources.
fn preprocess(path: &Path, preprocessor: &mut Preprocessor) -> io::Result<FileId> {
    let mut text = Vec::new();
    preprocessor.print(PrintOptions::default(), &mut text)?;
    let start = preprocessor.sources.append_from(&text[..], text.len() as u64)?;
    Ok(preprocessor.sources.add_file(start, path.into(), FileKind::User, Loc::NONE))
}

/// Makes places in a preprocessor's output name the lines that it came from.
fn follow_line_markers(file: FileId, sources: &mut Sources) {
    let range = sources.range(file);
    let text = &sources.text()[range.start as usize..range.end as usize];
    let (mut end, mut markers) = (range.start, Vec::new());
    for line in text.split_inclusive(|&byte| byte == b'\n') {
        end += line.len() as u32;
        markers.extend(line_marker(line, Loc::from_raw(end)));
    }
    markers.into_iter().for_each(|marker| sources.add_line_marker(file, marker));
}

/// Reads `# LINE "PATH"`, which holds from `start` on.
fn line_marker(text: &[u8], start: Loc) -> Option<LineMarker> {
    let (number, rest) = text.strip_prefix(b"# ")?.split_at(memchr::memchr(b'"', text)? - 2);
    let line = str::from_utf8(number.trim_ascii()).ok()?.parse().ok()?;
    let path = crate::preprocess::unescape(rest.get(1..memchr::memrchr(b'"', rest)?)?);
    Some(LineMarker {
        start,
        line,
        path: Path::new(OsStr::from_bytes(&path)).into(),
        kind: FileKind::User,
    })
}
