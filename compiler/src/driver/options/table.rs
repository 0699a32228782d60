//! Every option that has an effect, with its line of `--help`.

use super::row::Form::{Flag, Joined, Switch, Value};
use super::row::{Row, row};
use super::values::{self, push};
use crate::driver::command::Goal;
use crate::driver::language::Language;
use crate::driver::queries::Query;
use crate::link::Product;
use crate::preprocess::{Definitions, MacroOption};
use crate::source::{Dialect, Standard};
use crate::target::RelocationModel::{Pic, Pie, Static};

pub(super) static GROUPS: &[(&str, &[Row])] = &[
    ("Stages and files", STAGES),
    ("Preprocessor", PREPROCESSOR),
    ("Language", LANGUAGE),
    ("Messages", MESSAGES),
    ("Code", CODE),
    ("Linking", LINKING),
    ("Questions", QUESTIONS),
];

#[rustfmt::skip]
const STAGES: &[Row] = &[
    row("-E", "Preprocess only", Flag(|c| c.stop_after(Goal::Preprocess))),
    row("-fsyntax-only", "Check the source and write nothing", Flag(|c| c.stop_after(Goal::Check))),
    row("--emit=ir", "Print the intermediate representation", Flag(|c| c.stop_after(Goal::Ir))),
    row("-c", "Write an object file for each source", Flag(|c| c.stop_after(Goal::Object))),
    row("-o", "Name the output; - is standard output",
        Value("FILE", |c, path| values::set(&mut c.output, path))),
    row("-x", "Set the language of the files that follow",
        Value("LANGUAGE", |c, name| Language::named(name).map(|language| c.language = language))),
    row("-v", "Print the version and the linker's command line", Flag(|c| c.link.verbose = true)),
    row("-ftime-report", "Print the time of each phase", Switch(|c, on| c.time_report = on)),
];

#[rustfmt::skip]
const PREPROCESSOR: &[Row] = &[
    row("-D", "Define a macro",
        Value("NAME[=BODY]", |c, text| push(&mut c.preprocess.macros, MacroOption::Define(text.into())))),
    row("-U", "Undefine a macro",
        Value("NAME", |c, name| push(&mut c.preprocess.macros, MacroOption::Undefine(name.into())))),
    row("-undef", "Predefine only the standard's macros",
        Flag(|c| c.preprocess.only_standard_macros = true)),
    row("-I", "Search DIR for headers",
        Value("DIR", |c, dir| push(&mut c.preprocess.include_dirs, dir))),
    row("-iquote", "Search DIR for headers in quotes",
        Value("DIR", |c, dir| push(&mut c.preprocess.quote_dirs, dir))),
    row("-isystem", "Search DIR for system headers",
        Value("DIR", |c, dir| push(&mut c.preprocess.system_dirs, dir))),
    row("-idirafter", "Search DIR after the standard directories",
        Value("DIR", |c, dir| push(&mut c.preprocess.after_dirs, dir))),
    row("-nostdinc", "Search no standard directory", Flag(|c| c.preprocess.no_standard_dirs = true)),
    row("-include", "Include FILE before the source",
        Value("FILE", |c, path| push(&mut c.preprocess.forced_includes, path))),
    row("-imacros", "Take only the macros of FILE",
        Value("FILE", |c, path| push(&mut c.preprocess.macro_files, path))),
    row("-trigraphs", "Replace trigraphs", Flag(|c| c.preprocess.trigraphs = true)),
    row("-P", "With -E, leave out line markers", Flag(|c| c.print.no_line_markers = true)),
    row("-C", "With -E, keep comments", Flag(|c| c.print.keep_comments = true)),
    row("-dD", "With -E, also print macro definitions",
        Flag(|c| c.print.definitions = Definitions::InPlace)),
    row("-dM", "With -E, print only the macros defined at the end",
        Flag(|c| c.print.definitions = Definitions::Only)),
];

#[rustfmt::skip]
const LANGUAGE: &[Row] = &[
    row("-std=", "Choose the edition of C, such as c99 or gnu17", Joined("NAME", values::standard)),
    row("-ansi", "The same as -std=c89",
        Flag(|c| c.preprocess.dialect = Dialect { standard: Standard::C89, gnu: false })),
    row("-ffreestanding", "Assume no C library", Switch(|c, on| c.preprocess.freestanding = on)),
    row("-fhosted", "Assume a C library", Switch(|c, on| c.preprocess.freestanding = !on)),
    row("-fbuiltin", "Know the C library's functions", Switch(|c, on| c.front.no_builtin = !on)),
    row("-fgnu89-inline", "Give inline its meaning from before C99",
        Switch(|c, on| c.preprocess.gnu89_inline = on)),
    row("-fcommon", "Merge tentative definitions across files", Switch(|c, on| c.front.common = on)),
];

#[rustfmt::skip]
const MESSAGES: &[Row] = &[
    row("-W", "Turn a warning on; also no-NAME, error and error=NAME", Joined("NAME", values::warning)),
    row("-w", "Print no warnings", Flag(|c| c.diagnostics.silent = true)),
];

#[rustfmt::skip]
const CODE: &[Row] = &[
    row("-O", "Optimise, unless LEVEL is 0", Joined("[LEVEL]", values::optimization)),
    row("-fPIC", "Make code for a shared library",
        Switch(|c, on| c.preprocess.relocation_model = if on { Pic } else { Static })),
    row("-fpic", "The same as -fPIC",
        Switch(|c, on| c.preprocess.relocation_model = if on { Pic } else { Static })),
    row("-fPIE", "Make code for a program at any address (the default)",
        Switch(|c, on| c.preprocess.relocation_model = if on { Pie } else { Static })),
    row("-fpie", "The same as -fPIE",
        Switch(|c, on| c.preprocess.relocation_model = if on { Pie } else { Static })),
];

#[rustfmt::skip]
const LINKING: &[Row] = &[
    row("-l", "Link with libNAME.so or libNAME.a", Value("NAME", |c, name| values::linker_option(c, "-l", name))),
    row("-L", "Search DIR for libraries", Value("DIR", |c, dir| push(&mut c.link.library_dirs, dir))),
    row("-pthread", "Compile and link for POSIX threads", Flag(|c| c.link.threads = true)),
    row("-shared", "Make a shared library", Flag(|c| c.choose_product(Product::Shared))),
    row("-pie", "Make a program for any address (the default)", Flag(|c| c.choose_product(Product::Pie))),
    row("-no-pie", "Make a program for a fixed address", Flag(|c| c.choose_product(Product::Fixed))),
    row("-Wl,", "Pass options to the linker", Joined("A,B,...", values::linker_list)),
];

#[rustfmt::skip]
const QUESTIONS: &[Row] = &[
    row("--help", "Print this list", Flag(|c| c.query = Some(Query::Help))),
    row("--version", "Print the version", Flag(|c| c.query = Some(Query::Version))),
];
