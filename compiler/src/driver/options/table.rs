//! Every option that has an effect, with its line of `--help`.

use super::row::Form::{Flag, Joined, Separate, Switch, Value};
use super::row::{Row, row};
use super::values::{self, push, set};
use super::{assembler, debugging};
use crate::diagnostics::Color;
use crate::driver::command::Goal;
use crate::driver::dependencies::Headers;
use crate::driver::language::Language;
use crate::driver::queries::Query;
use crate::front::StackProtector;
use crate::link::Product;
use crate::preprocess::{Definitions, MacroOption};
use crate::source::{Dialect, Standard};
use crate::target::RelocationModel::{Pic, Pie, Static};
use crate::target::Signedness::{Signed, Unsigned};

pub(super) static GROUPS: &[(&str, &[Row])] = &[
    ("Stages and files", STAGES),
    ("Preprocessor", PREPROCESSOR),
    ("Rules for Make", DEPENDENCIES),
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
    row("--emit=go-asm-h", "Print the constants and offsets of a C header for Go assembly",
        Flag(|c| c.stop_after(Goal::GoHeader))),
    row("-S", "Write an assembly file for each source", Flag(|c| c.stop_after(Goal::Assembly))),
    row("-c", "Write an object file for each source", Flag(|c| c.stop_after(Goal::Object))),
    row("-run", "Run the next file with the arguments after it",
        Flag(|c| c.script_arguments = Some(Vec::new()))),
    row("-o", "Name the output; - is standard output",
        Value("FILE", |c, path| set(&mut c.output, path))),
    row("-x", "Set the language of the files that follow",
        Value("LANGUAGE", |c, name| Language::named(name).map(|language| c.language = language))),
    row("-fgo-package=", "Name the package of Go assembly; by default, main", Joined("NAME", values::go_package)),
    row("--target", "Compile for another processor or C library", Value("TRIPLE", values::target)),
    row("--sysroot", "Look for the system's headers and libraries below DIR",
        Value("DIR", |c, dir| set(&mut c.preprocess.sysroot, dir))),
    row("-specs", "Do what musl-gcc.specs or one of dpkg's files for PIE says", Value("FILE", values::specs)),
    row("-Wa,", "Pass options to the assembler", Joined("A,B,...", assembler::list)),
    row("-Xassembler", "Pass one option to the assembler", Separate("OPTION", assembler::option)),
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
    row("-isysroot", "The same as --sysroot", Value("DIR", |c, dir| set(&mut c.preprocess.sysroot, dir))),
    row("-nostdinc", "Search no standard directory", Flag(|c| c.preprocess.no_standard_dirs = true)),
    row("-include", "Include FILE before the source",
        Value("FILE", |c, path| push(&mut c.preprocess.forced_includes, path))),
    row("--include", "The same", Value("FILE", |c, path| push(&mut c.preprocess.forced_includes, path))),
    row("-imacros", "Take only the macros of FILE",
        Value("FILE", |c, path| push(&mut c.preprocess.macro_files, path))),
    row("-trigraphs", "Replace trigraphs", Flag(|c| c.preprocess.trigraphs = true)),
    row("-P", "With -E, leave out line markers", Flag(|c| c.print.no_line_markers = true)),
    row("-C", "With -E, keep comments", Flag(|c| c.print.keep_comments = true)),
    row("-dD", "With -E, also print macro definitions",
        Flag(|c| c.print.definitions = Definitions::InPlace)),
    row("-dM", "With -E, print only the macros defined at the end",
        Flag(|c| c.print.definitions = Definitions::Only)),
    row("-ffile-prefix-map=", "Replace the start of recorded paths",
        Joined("OLD=NEW", |c, map| values::prefix_map(c, map).and(values::debug_prefix_map(c, map)))),
    row("-fdebug-prefix-map=", "The same, for debugging information only",
        Joined("OLD=NEW", values::debug_prefix_map)),
    row("-fmacro-prefix-map=", "The same, for __FILE__ only", Joined("OLD=NEW", values::prefix_map)),
    row("-Wp,", "Pass options to the preprocessor", Joined("A,B,...", values::preprocessor_list)),
    row("-Xpreprocessor", "Pass one option to the preprocessor",
        Separate("OPTION", |c, word| push(&mut c.preprocessor_words, word))),
];

#[rustfmt::skip]
const DEPENDENCIES: &[Row] = &[
    row("-M", "Print a rule instead of compiling", Flag(|c| values::rule_only(c, Headers::All))),
    row("-MM", "The same, without system headers", Flag(|c| values::rule_only(c, Headers::User))),
    row("-MD", "Write a rule to a .d file while compiling",
        Flag(|c| c.dependencies.headers = Some(Headers::All))),
    row("-MMD", "The same, without system headers",
        Flag(|c| c.dependencies.headers = Some(Headers::User))),
    row("-MF", "Write the rule to FILE", Value("FILE", |c, path| set(&mut c.dependencies.file, path))),
    row("-MT", "Name the rule's target",
        Value("TEXT", |c, text| push(&mut c.dependencies.targets, text.as_encoded_bytes()))),
    row("-MQ", "The same, quoted for Make", Value("NAME", values::quoted_rule_target)),
    row("-MP", "Add an empty rule for each header", Flag(|c| c.dependencies.phony_headers = true)),
    row("-MG", "With -M, list missing headers too", Flag(|c| c.preprocess.generated_headers = true)),
];

#[rustfmt::skip]
const LANGUAGE: &[Row] = &[
    row("-std=", "Choose the edition of C, such as c99 or gnu17", Joined("NAME", values::standard)),
    row("-ansi", "The same as -std=c89",
        Flag(|c| c.preprocess.dialect = Dialect { standard: Standard::C89, gnu: false })),
    row("-ffreestanding", "Assume no C library", Switch(|c, on| c.preprocess.freestanding = on)),
    row("-fhosted", "Assume a C library", Switch(|c, on| c.preprocess.freestanding = !on)),
    row("-fbuiltin", "Know the C library's functions", Switch(|c, on| c.front.no_builtin = !on)),
    row("-fno-builtin-", "Do not know the function NAME",
        Joined("NAME", |c, name| push(&mut c.front.not_builtin, name.to_string_lossy()))),
    row("-fgnu89-inline", "Give inline its meaning from before C99",
        Switch(|c, on| c.preprocess.gnu89_inline = on)),
    row("-fcommon", "Merge tentative definitions across files", Switch(|c, on| c.front.common = on)),
    row("-fvisibility=", "Set the default visibility of symbols", Joined("NAME", values::visibility)),
    row("-fsigned-char", "Make plain char signed",
        Switch(|c, on| c.char_sign = Some(if on { Signed } else { Unsigned }))),
    row("-funsigned-char", "Make plain char unsigned",
        Switch(|c, on| c.char_sign = Some(if on { Unsigned } else { Signed }))),
    row("-fshort-enums", "Give each enum the smallest type", Switch(|c, on| c.front.short_enums = on)),
    row("-fpack-struct", "Pack all structs", Switch(|c, on| c.front.pack_all = on)),
    row("-fpack-struct=", "Align no member to more than N", Joined("N", values::packing)),
    row("-fms-extensions", "Take a member that has only a type as anonymous",
        Switch(|c, on| c.front.ms_extensions = on)),
];

#[rustfmt::skip]
const MESSAGES: &[Row] = &[
    row("-W", "Turn a warning on; also no-NAME, error and error=NAME", Joined("NAME", values::warning)),
    row("-pedantic", "Warn of what the chosen standard lacks", Flag(|c| _ = c.diagnostics.apply("pedantic"))),
    row("-pedantic-errors", "The same, as errors", Flag(|c| _ = c.diagnostics.apply("pedantic-errors"))),
    row("-w", "Print no warnings", Flag(|c| c.diagnostics.silent = true)),
    row("-fmax-errors=", "Stop after N errors", Joined("N", values::max_errors)),
    row("-fdiagnostics-color", "Colour the messages",
        Switch(|c, on| c.diagnostics.color = if on { Color::Always } else { Color::Never })),
    row("-fdiagnostics-color=", "The same: auto, always or never", Joined("WHEN", values::color)),
];

#[rustfmt::skip]
const CODE: &[Row] = &[
    row("-g", "Write debugging information; -g1 only lines, -g0 none, -gdwarf-N an older format",
        Joined("[LEVEL]", debugging::option)),
    row("-O", "Optimise, unless LEVEL is 0", Joined("[LEVEL]", values::optimization)),
    row("-fPIC", "Make code for a shared library",
        Switch(|c, on| c.preprocess.relocation_model = if on { Pic } else { Static })),
    row("-fpic", "The same as -fPIC",
        Switch(|c, on| c.preprocess.relocation_model = if on { Pic } else { Static })),
    row("-fPIE", "Make code for a program at any address (the default)",
        Switch(|c, on| c.preprocess.relocation_model = if on { Pie } else { Static })),
    row("-fpie", "The same as -fPIE",
        Switch(|c, on| c.preprocess.relocation_model = if on { Pie } else { Static })),
    row("-ffunction-sections", "Give each function its own section",
        Switch(|c, on| c.codegen.function_sections = on)),
    row("-fdata-sections", "Give each static object its own section",
        Switch(|c, on| c.codegen.data_sections = on)),
    row("-finline", "Let optimised code inline calls that are not `always_inline`",
        Switch(|c, on| c.codegen.declined.inlining = !on)),
    row("-foptimize-sibling-calls", "Let optimised code jump to a function that it calls last",
        Switch(|c, on| c.codegen.declined.tail_calls = !on)),
    row("-fomit-frame-pointer", "Let optimised code do without a frame pointer",
        Switch(|c, on| c.codegen.keep_frame_pointer = !on)),
    row("-march=", "Use all that a processor has, such as native or x86-64-v3",
        Joined("NAME", |c, name| values::machine(c, &format!("arch={}", name.display())))),
    row("-m", "Use a processor feature, such as avx2; also no-FEATURE",
        Joined("FEATURE", |c, name| values::machine(c, &name.to_string_lossy()))),
    row("-masm=", "Use the syntax att or intel for x86 assembly; with -S also go", Joined("SYNTAX", values::assembly_syntax)),
    row("-mred-zone", "Use the memory just below the stack pointer", Switch(|c, on| c.codegen.red_zone = on)),
    row("-fstack-protector", "Guard the frames that hold a character buffer",
        Switch(|c, on| c.front.stack_protector = if on { StackProtector::Buffers } else { StackProtector::Off })),
    row("-fstack-protector-strong", "Also those with any array or a local whose address is taken",
        Flag(|c| c.front.stack_protector = StackProtector::Strong)),
    row("-fstack-protector-all", "Guard every frame", Flag(|c| c.front.stack_protector = StackProtector::All)),
    row("-fstack-clash-protection", "Touch each page by which the stack grows",
        Switch(|c, on| c.codegen.hardening.stack_probes = on)),
    row("-fcf-protection", "On x86-64, let the processor check branches and returns: full, branch, return or none",
        Joined("[=KIND]", values::control_flow_protection)),
    row("-mbranch-protection=", "The same on AArch64: standard, bti, pac-ret or none",
        Joined("KIND", values::branch_protection)),
    row("-fexceptions", "Run cleanups when an exception or a cancellation passes",
        Switch(|c, on| c.front.exceptions = on)),
    row("-frounding-math", "Leave inexact arithmetic on constants to the running program",
        Switch(|c, on| c.front.rounding_math = on)),
    row("-fsignaling-nans", "Raise an exception for a signaling NaN only where IEEE 754 does",
        Switch(|c, on| c.front.signaling_nans = on)),
    row("-ftls-model=", "With initial-exec or local-exec, reach thread-local data without a call",
        Joined("MODEL", values::tls_model)),
    row("--param", "Accepted and ignored", Value("NAME=VALUE", |_, _| Ok(()))),
];

#[rustfmt::skip]
const LINKING: &[Row] = &[
    row("-l", "Link with libNAME.so or libNAME.a", Value("NAME", |c, name| values::linker_option(c, "-l", name))),
    row("-L", "Search DIR for libraries", Value("DIR", |c, dir| push(&mut c.link.library_dirs, dir))),
    row("-pthread", "Compile and link for POSIX threads", Flag(|c| c.link.threads = true)),
    row("-shared", "Make a shared library", Flag(|c| c.choose_product(Product::Shared))),
    row("-pie", "Make a program for any address (the default)", Flag(|c| c.choose_product(Product::Pie))),
    row("-no-pie", "Make a program for a fixed address", Flag(|c| c.choose_product(Product::Fixed))),
    row("-static", "Make a program that needs no shared library", Flag(|c| c.choose_product(Product::Static))),
    row("-static-pie", "The same, for any address", Flag(|c| c.choose_product(Product::StaticPie))),
    row("-static-libgcc", "Do not use the shared libgcc", Flag(|c| c.link.static_libgcc = true)),
    row("-r", "Join objects into one", Flag(|c| c.choose_product(Product::Relocatable))),
    row("-rdynamic", "Export the program's symbols", Flag(|c| c.link.export_all = true)),
    row("-export-dynamic", "The same", Flag(|c| c.link.export_all = true)),
    row("-s", "Leave out symbols and debugging information", Flag(|c| c.link.strip = true)),
    row("-nostartfiles", "Link no start files", Flag(|c| c.link.no_start_files = true)),
    row("-nodefaultlibs", "Link no C library", Flag(|c| c.link.no_default_libraries = true)),
    row("-nostdlib", "Link neither",
        Flag(|c| (c.link.no_start_files, c.link.no_default_libraries) = (true, true))),
    row("-e", "Start the program at SYMBOL", Separate("SYMBOL", |c, name| values::linker_pair(c, "-e", name))),
    row("-u", "Link SYMBOL though nothing refers to it",
        Value("SYMBOL", |c, name| values::linker_pair(c, "-u", name))),
    row("-T", "Use a linker script", Value("FILE", |c, path| values::linker_pair(c, "-T", path))),
    row("-z", "Pass a keyword to the linker", Value("KEYWORD", |c, word| values::linker_pair(c, "-z", word))),
    row("-Wl,", "Pass options to the linker", Joined("A,B,...", values::linker_list)),
    row("-Xlinker", "Pass one option to the linker",
        Separate("OPTION", |c, word| values::linker_option(c, "", word))),
    row("-fuse-ld=", "Link with bfd, gold, lld, mold or a path", Joined("LINKER", values::linker_name)),
    row("-B", "Search DIR first for start files and linkers",
        Value("DIR", |c, dir| push(&mut c.link.prefixes, dir))),
];

#[rustfmt::skip]
const QUESTIONS: &[Row] = &[
    row("--help", "Print this list", Flag(|c| c.query = Some(Query::Help))),
    row("--version", "Print the version", Flag(|c| c.query = Some(Query::Version))),
    row("-dumpversion", "Print the major version of the gcc that rcc follows",
        Flag(|c| c.query = Some(Query::GccMajorVersion))),
    row("-dumpfullversion", "Print its whole version", Flag(|c| c.query = Some(Query::GccVersion))),
    row("-dumpmachine", "Print the target's triple", Flag(|c| c.query = Some(Query::Triple))),
    row("-print-multiarch", "The same", Flag(|c| c.query = Some(Query::Triple))),
    row("-print-sysroot", "Print the value of --sysroot", Flag(|c| c.query = Some(Query::Sysroot))),
    row("-print-search-dirs", "Print the directories of libraries",
        Flag(|c| c.query = Some(Query::SearchDirectories))),
    row("-print-file-name=", "Print the path of a library, or with include, of rcc's headers",
        Joined("NAME", |c, name| set(&mut c.query, Query::File(name.into())))),
    row("-print-libgcc-file-name", "Print the path of libgcc.a",
        Flag(|c| c.query = Some(Query::File("libgcc.a".into())))),
    row("-print-prog-name=", "Print the name of a tool for the target",
        Joined("NAME", |c, name| set(&mut c.query, Query::Program(name.into())))),
    row("-print-multi-lib", "Print the variants of the libraries, of which there is one",
        Flag(|c| c.query = Some(Query::Constant(".;")))),
    row("-print-multi-directory", "Print that variant's directory",
        Flag(|c| c.query = Some(Query::Constant(".")))),
    row("-print-multi-os-directory", "Print it as seen from a system directory",
        Flag(|c| c.query = Some(Query::Constant("../lib")))),
];
