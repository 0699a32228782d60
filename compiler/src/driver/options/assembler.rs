//! Reads the options of GNU as, which follow `-Wa,` or `-Xassembler`.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use crate::diagnostics::Level;
use crate::driver::{Command, Failure};

/// The options that have no effect, each with the reason why none is needed.
#[rustfmt::skip]
const IGNORED: [(&str, &str); 4] = [
    ("--64", "the target decides the width of addresses"),
    ("-mx86-used-note", "the note lists the instruction sets in use, and no linker or loader acts on it"),
    ("--gdwarf-sections", "the same rows lie in one .debug_line"),
    ("--gdwarf-cie-version", "unwinders read version 1, which says the same"),
];

pub(super) fn list(command: &mut Command, list: &OsStr) -> Result<(), Failure> {
    super::values::split_at_commas(list).try_for_each(|word| option(command, word))
}

pub(super) fn option(command: &mut Command, word: &OsStr) -> Result<(), Failure> {
    let options = &mut command.assembler;
    if let [b'-', b'I', directory @ ..] = word.as_bytes()
        && !directory.is_empty()
    {
        command.assembler_dirs.push(OsStr::from_bytes(directory).into());
        return Ok(());
    }
    let word = word.to_string_lossy();
    match word.split_once('=').map_or((&*word, None), |(name, value)| (name, Some(value))) {
        ("-W" | "--no-warn", None) => options.warnings = Some(Level::Ignored),
        ("--warn", None) => options.warnings = Some(Level::Warning),
        ("--fatal-warnings", None) => options.warnings = Some(Level::Error),
        ("--execstack", None) => options.executable_stack = Some(true),
        ("--noexecstack", None) => options.executable_stack = Some(false),
        ("-mrelax-relocations", Some(answer @ ("yes" | "no"))) => {
            options.keeps_got_loads = answer == "no";
        }
        ("-g" | "--gen-debug", None) => _ = options.dwarf_version.get_or_insert(3),
        ("--gdwarf2" | "--gdwarf-2", None) => options.dwarf_version = Some(2),
        ("--gdwarf-3", None) => options.dwarf_version = Some(3),
        ("--gdwarf-4", None) => options.dwarf_version = Some(4),
        ("--gdwarf-5", None) => options.dwarf_version = Some(5),
        ("--nocompress-debug-sections", None) | ("--compress-debug-sections", Some("none")) => {
            command.compresses_objects = Some(false);
        }
        // Whatever reads one of these formats reads the gABI's zlib too.
        ("--compress-debug-sections", None | Some("zlib" | "zlib-gabi" | "zlib-gnu" | "zstd")) => {
            command.compresses_objects = Some(true);
        }
        (name, _) if IGNORED.iter().any(|&(ignored, _)| ignored == name) => {}
        _ => return Err(format!("unrecognized assembler option '{word}'").into()),
    }
    Ok(())
}
