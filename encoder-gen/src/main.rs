//! `encoder-gen`: checks instruction tables, lists their forms, and prints the encoder as Rust.

use std::error::Error;
use std::ffi::OsString;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use rcc_encoder_gen::Tables;
use rcc_encoder_gen::x86_64::{self, Home, Tier};

const USAGE: &str = "\
Usage: encoder-gen check [TABLES]...
       encoder-gen list MNEMONIC [TABLES]...
       encoder-gen emit [TABLES]...

  check   report bad rows, duplicates, ambiguous encodings, and names that would not compile
  list    print the forms of a mnemonic, with their encodings, features and rows
  emit    print the typed x86-64 encoder as Rust

TABLES are .ron files, or folders of them; by default, the folder `isa`.";

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let command = arguments.first().map(|it| it.to_string_lossy());
    let outcome = match (command.as_deref(), arguments.get(1..).unwrap_or_default()) {
        _ if arguments.iter().any(|it| it == "--help" || it == "-h") => Ok(format!("{USAGE}\n")),
        (Some("--version"), []) => Ok(format!("encoder-gen {}\n", env!("CARGO_PKG_VERSION"))),
        (Some("check"), paths) => check(paths),
        (Some("list"), [mnemonic, paths @ ..]) => list(&mnemonic.to_string_lossy(), paths),
        (Some("emit"), paths) => emit(paths),
        _ => {
            eprintln!("{USAGE}");
            return ExitCode::from(2);
        }
    };
    let written = outcome.and_then(|text| match io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    });
    written
        .inspect_err(|error| eprintln!("{error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

type Output = Result<String, Box<dyn Error>>;

fn load(paths: &[OsString]) -> Result<Tables, Box<dyn Error>> {
    Ok(if paths.is_empty() { Tables::load(&["isa"]) } else { Tables::load(paths) }?)
}

fn check(paths: &[OsString]) -> Output {
    let (tables, first) = (load(paths)?, paths.first().map_or(Path::new("isa"), Path::new));
    tables.check_buildable(first.parent().filter(|_| !first.is_dir()).unwrap_or(first))?;
    Ok(format!("{} forms, no errors\n", tables.describe().len()))
}

fn list(mnemonic: &str, paths: &[OsString]) -> Output {
    let mut forms = load(paths)?.describe();
    forms.retain(|form| form.names.iter().any(|name| name.eq_ignore_ascii_case(mnemonic)));
    if forms.is_empty() {
        return Err(format!("error: the tables have no mnemonic `{mnemonic}`").into());
    }
    let width = |column: usize| forms.iter().map(|form| form.columns[column].len()).max();
    let widths = [0, 1, 2, 3].map(|column| width(column).unwrap_or(0));
    let lines = forms.iter().map(|form| {
        let cells = form.columns.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}  "));
        format!("{}\n", cells.collect::<String>().trim_end())
    });
    Ok(lines.collect())
}

fn emit(paths: &[OsString]) -> Output {
    let items = x86_64::emit_encoder(&load(paths)?.x86_64, Tier::ALL, Home::Outside);
    Ok(prettyplease::unparse(&syn::parse2(items.into_iter().collect())?))
}
