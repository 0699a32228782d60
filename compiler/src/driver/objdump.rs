//! `rcc objdump`: the command line of the disassembler.

use std::fs;
use std::path::{Path, PathBuf};

use rcc_isa::x86_64::Mode;
use regex_lite::Regex;

use super::response_file::Arguments;
use super::{Failure, queries};
use crate::disassemble::Notation;
use crate::disassemble::dump::{Dump, Options};
use crate::output::{self, STANDARD_STREAM};

const USAGE: &str = "\
Usage: rcc objdump [OPTION]... FILE

Disassembles the functions of an ELF object, program or shared library.

  -s REGEX   show only the functions whose names match
  -M SYNTAX  write x86-64 code in the syntax att, intel or go
  -M MODE    read it as x86-64, as i386 (32 bits) or as i8086 (16 bits)
  --fields   name the parts of each instruction's encoding

-d and -r are accepted and change nothing.";

/// Carries out the words after `objdump`.
pub(super) fn objdump(mut arguments: Arguments) -> Result<(), Failure> {
    let (mut options, mut paths) = (Options::default(), Vec::<PathBuf>::new());
    while let Some(word) = arguments.next()? {
        let text = word.to_string_lossy();
        let mut value = || match &text[2..] {
            "" => match arguments.next()? {
                Some(value) => Ok(value.to_string_lossy().into_owned()),
                None => Err(Failure::from(format!("missing value after '{text}'"))),
            },
            joined => Ok(joined.to_owned()),
        };
        match &*text {
            "--help" => return queries::print_line(USAGE.as_ref()),
            "--fields" => options.fields = true,
            "-d" | "-r" | "-dr" => {}
            _ if text.starts_with("-s") => options.pattern = Some(pattern(&value()?)?),
            _ if text.starts_with("-M") => {
                value()?.split(',').try_for_each(|name| choose(name, &mut options))?;
            }
            _ if text.starts_with('-') => {
                return Err(format!("unrecognized option '{text}'\n{USAGE}").into());
            }
            _ => paths.push(word.clone().into()),
        }
    }
    let [path] = &paths[..] else {
        return Err(format!("exactly one file must be named\n{USAGE}").into());
    };
    let bytes = fs::read(path).map_err(Failure::reading(path))?;
    let dump = Dump::new(&bytes, &options)
        .map_err(|cause| format!("cannot disassemble '{}': {cause}", path.display()))?;
    let stream = Path::new(STANDARD_STREAM);
    output::write_file(stream, |out| dump.write(out)).map_err(Failure::writing(stream))
}

fn pattern(text: &str) -> Result<Regex, String> {
    Regex::new(text).map_err(|error| format!("'{text}' is no regular expression: {error}"))
}

/// Applies a word of `-M`.
fn choose(name: &str, options: &mut Options) -> Result<(), String> {
    match name {
        "att" => options.notation = Notation::Gnu,
        "intel" => options.notation = Notation::Intel,
        "go" => options.notation = Notation::Go,
        "x86-64" => options.mode = Mode::Bits64,
        "i386" => options.mode = Mode::Bits32,
        "i8086" => options.mode = Mode::Bits16,
        _ => {
            return Err(format!(
                "unknown syntax '{name}'; the syntaxes are att, intel and go, \
                 and the modes x86-64, i386 and i8086"
            ));
        }
    }
    Ok(())
}
