//! Answers the options that ask about the compiler, as build systems do before they use it.

use std::ffi::{OsStr, OsString};
use std::hash::BuildHasher;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{env, fs};

use rustc_hash::FxBuildHasher;

use super::{Command, Failure, options};
use crate::link::System;
use crate::output::{self, STANDARD_STREAM, tell};
use crate::preprocess::{self, HEADERS};
use crate::target::Target;

pub(super) const VERSION: &str = env!("CARGO_PKG_VERSION");

/// The gcc whose options and extensions rcc follows, as `__GNUC__` also says.
const GCC_MAJOR: &str = "12";
const GCC_VERSION: &str = "12.2.0";

/// A question that takes the place of compiling.
#[derive(Clone, Debug)]
pub(crate) enum Query {
    Help,
    UnlistedOptions,
    Version,
    GccMajorVersion,
    GccVersion,
    Triple,
    Sysroot,
    SearchDirectories,
    File(OsString),
    Program(OsString),
    /// A question whose answer is the same for every command.
    Constant(&'static str),
}

pub(crate) fn answer(query: &Query, command: &Command) -> Result<(), Failure> {
    let system = || System::find(&command.target, &command.link);
    let text: OsString = match query {
        Query::Help => options::help().into(),
        Query::UnlistedOptions => options::unlisted::help(command.target.arch).into(),
        Query::Version => format!(
            "rcc {VERSION}\nA C compiler that takes the options of the Free Software Foundation's GCC."
        )
        .into(),
        Query::GccMajorVersion => GCC_MAJOR.into(),
        Query::GccVersion => GCC_VERSION.into(),
        Query::Triple => command.target.triple.into(),
        Query::Sysroot => command.link.sysroot.clone().unwrap_or_default().into(),
        Query::SearchDirectories => search_directories(command, &system()),
        Query::File(name) if name == "include" => unpack_headers()?.into(),
        Query::File(name) => system().file(name).map_or(name.clone(), PathBuf::into),
        Query::Program(name) => program(command, name),
        Query::Constant(text) => text.into(),
    };
    print_line(&text)
}

pub(super) fn print_line(text: &OsStr) -> Result<(), Failure> {
    let line = [text.as_encoded_bytes(), b"\n"].concat();
    io::stdout().write_all(&line).map_err(Failure::writing(STANDARD_STREAM.as_ref()))
}

/// Prints what `-v` says before any work, in the form that CMake and editors read.
pub(crate) fn describe_compiler(command: &Command) {
    tell!("Target: {}\nThread model: posix", command.target.triple);
    tell!("rcc version {VERSION}, compatible with gcc version {GCC_VERSION}");
    if command.sources().next().is_none() {
        return;
    }
    let [quoted, angled] = preprocess::search_directories(&command.preprocess, command.target);
    for (form, directories) in [("\"...\"", quoted), ("<...>", angled)] {
        tell!("#include {form} search starts here:");
        for directory in directories.iter().filter(|directory| directory.is_dir()) {
            tell!(" {}", directory.display());
        }
    }
    tell!("End of search list.");
}

fn search_directories(command: &Command, system: &System) -> OsString {
    let list = |dirs: &[PathBuf]| {
        dirs.iter().map(|dir| dir.as_os_str()).collect::<Vec<_>>().join(OsStr::new(":"))
    };
    let program = env::current_exe().unwrap_or_default();
    OsString::from_iter([
        "install: ".as_ref(),
        program.with_file_name("").as_os_str(),
        "\nprograms: =".as_ref(),
        &list(&command.link.prefixes),
        "\nlibraries: =".as_ref(),
        &list(&system.library_dirs),
    ])
}

fn program(command: &Command, name: &OsStr) -> OsString {
    let mut in_prefixes = command.link.prefixes.iter().map(|dir| dir.join(name));
    match in_prefixes.find(|path| path.is_file()) {
        Some(path) => path.into(),
        None if command.target.arch == Target::HOST.arch => name.to_owned(),
        None => [command.target.triple.as_ref(), name].join(OsStr::new("-")),
    }
}

/// Writes rcc's own headers to the user's cache, for the tools that need them as files.
fn unpack_headers() -> Result<PathBuf, Failure> {
    let cache = (env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|dir| dir.is_absolute()))
        .or_else(|| Some(env::home_dir()?.join(".cache")))
        .ok_or("there is no place to unpack rcc's headers; set XDG_CACHE_HOME")?;
    let directory = cache.join(format!("rcc/{:016x}/include", FxBuildHasher.hash_one(HEADERS)));
    for (name, text) in HEADERS {
        let path = directory.join(name);
        if !path.exists() {
            fs::create_dir_all(path.parent().unwrap_or(Path::new(".")))
                .and_then(|()| output::write_file(&path, |file| file.write_all(text.as_bytes())))
                .map_err(Failure::writing(&path))?;
        }
    }
    Ok(directory)
}
