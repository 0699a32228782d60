//! The two files that `-S -masm=go` writes.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use super::Failure;
use super::command::Command;
use crate::codegen::Map;
use crate::front::Program;
use crate::go_package::{self, BANNER, Package};
use crate::object::Object;
use crate::output::{OutputFile, STANDARD_STREAM};
use crate::preprocess::Preprocessor;

/// The suffix tells Go which processor the files are for.
pub(super) fn default_output(source: &Path) -> PathBuf {
    let mut name = source.file_stem().unwrap_or_default().to_owned();
    name.push("_amd64.s");
    name.into()
}

pub(super) fn declarations_beside(assembly: &Path) -> PathBuf {
    assembly.with_extension("go")
}

/// Leaves any errors in the preprocessor's diagnostics.
pub(super) fn translate(
    command: &Command,
    program: &Program,
    object: &Object,
    map: &Map,
    preprocessor: &mut Preprocessor,
) -> Option<Package> {
    let Preprocessor { sources, names, diagnostics, .. } = preprocessor;
    let last = command.go_package.rsplit('/').next().unwrap_or_default();
    let package = &last.replace(['-', '.', '~'], "_");
    let unit = go_package::Unit { package, object, map, program, sources, names };
    (!diagnostics.has_errors()).then(|| go_package::translate(unit, diagnostics))
}

/// Only the assembly goes to a stream or a device.
pub(super) fn write(package: &Package, path: &Path) -> Result<(), Failure> {
    let mut files = vec![(path.to_owned(), &package.assembly)];
    if path != STANDARD_STREAM && fs::metadata(path).ok().is_none_or(|file| file.is_file()) {
        let beside = declarations_beside(path);
        if beside == path {
            return Err(format!(
                "'{}' would be both the assembly and its declarations",
                path.display()
            )
            .into());
        }
        if fs::read(&beside).is_ok_and(|old| !old.starts_with(BANNER.trim_end().as_bytes())) {
            return Err(format!(
                "the declarations would overwrite '{}', which rcc has not written",
                beside.display()
            )
            .into());
        }
        files.push((beside, &package.declarations));
    }
    let mut written = Vec::new();
    for (path, text) in &files {
        let mut file = OutputFile::create(path).map_err(Failure::writing(path))?;
        let writer = file.writer();
        writer
            .write_all(text.as_bytes())
            .and_then(|()| writer.flush())
            .map_err(Failure::writing(path))?;
        written.push((path, file));
    }
    written.into_iter().try_for_each(|(path, file)| file.commit().map_err(Failure::writing(path)))
}
