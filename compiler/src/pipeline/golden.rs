//! Runs each pass on the small inputs in `tests/passes`, and compares with the output beside them.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use regex_lite::Regex;

use super::*;
use crate::Session;
use crate::analysis::{Fuel, Known};
use crate::ir::{Data, Library, Symbol, Unit};
use crate::opt::ipo::Survey;
use crate::target::Target;

/// Stands between a case's input and its output.
const SEPARATOR: &str = "; becomes\n";

enum Pass {
    /// The input is C.
    Construction,
    /// The last function is the caller.
    Inlining,
    /// The output is in the form of `--emit=ir`.
    Selection,
    OfBody(fn(&mut Body, Context, SymbolId) -> bool),
}

/// Each pass's folder, and the step of the pipeline that it is or is a part of.
#[rustfmt::skip]
const PASSES: &[(&str, &str, Pass)] = &[
    ("construction", "construction", Pass::Construction),
    ("inline", "inlining", Pass::Inlining),
    ("select", "selection", Pass::Selection),
    ("tidy", "tidying", Pass::OfBody(|it, _, _| tidy::run(it))),
    ("simplify", "simplifying", Pass::OfBody(|it, cx, _| simplify::run(it, cx, Stage::Open))),
    ("simplify-late", "simplifying", Pass::OfBody(|it, cx, _| simplify::run(it, cx, Stage::Late))),
    ("split", "splitting", Pass::OfBody(|it, cx, _| split::run(it, cx, Stage::Open))),
    ("tail-recursion", "tail recursion", Pass::OfBody(tail::close_loops)),
    ("object-size", "object sizes", Pass::OfBody(|it, cx, _| object_size::settle(it, cx))),
    ("propagate", "propagating", Pass::OfBody(|it, cx, _| propagate::run(it, cx))),
    ("thread", "threading", Pass::OfBody(|it, cx, _| thread::run(it, cx))),
    ("rotate", "rotation", Pass::OfBody(|it, cx, _| rotate::run(it, cx))),
    ("unroll", "unrolling", Pass::OfBody(|it, cx, _| unroll::run(it, cx))),
    ("hoist", "hoisting", Pass::OfBody(|it, cx, _| hoist::run(it, cx))),
    ("promote", "promotion", Pass::OfBody(|it, cx, _| promote::run(it, cx))),
    ("induction", "induction", Pass::OfBody(|it, cx, _| induction::run(it, cx))),
    ("unpair", "unpairing", Pass::OfBody(|it, cx, _| unpair::run(it, cx))),
    ("regroup", "regrouping", Pass::OfBody(|it, cx, _| regroup::run(it, cx))),
    ("forward", "forwarding", Pass::OfBody(|it, cx, _| forward::run(it, cx))),
    ("tabulate", "tabulating", Pass::OfBody(|it, cx, _| tabulate::run(it, cx))),
    ("lift", "lifting", Pass::OfBody(|it, cx, _| lift::run(it, cx))),
    ("pressure", "ordering", Pass::OfBody(|it, cx, _| pressure::run(it, cx))),
    ("merge-bytes", "merging bytes", Pass::OfBody(|it, cx, _| merge_bytes::run(it, cx))),
    ("stores", "dead stores", Pass::OfBody(|it, cx, _| stores::run(it, cx))),
    ("drop-assumptions", "choosing", Pass::OfBody(|it, _, _| legalise::drop_assumptions(it))),
    ("choose", "choosing", Pass::OfBody(|it, cx, _| choose::run(it, cx, Stage::Settled))),
    ("expand-blocks", "expanding blocks", Pass::OfBody(|it, cx, _| legalise::expand_blocks(it, cx))),
    ("tail-calls", "tail calls", Pass::OfBody(|it, cx, _| legalise::tail_calls(it, cx))),
    ("sink", "sinking", Pass::OfBody(|it, cx, _| sink::run(it, cx))),
    ("schedule", "scheduling", Pass::OfBody(|it, _, _| { schedule::run(it); true })),
    ("widen-phis", "scheduling", Pass::OfBody(|it, cx, _| legalise::widen_phis(it, cx))),
    ("dead", "scheduling", Pass::OfBody(|it, cx, _| { dead::run(it, cx); true })),
];

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/passes")
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().unwrap_or_else(|_| panic!("{} is missing", folder.display()));
    let mut paths = Vec::from_iter(entries.map(|entry| entry.unwrap().path()));
    paths.sort();
    paths
}

#[test]
fn each_pass_has_cases() {
    let steps =
        Regex::new(r#"self\s*\.(?:run|check|step)\(\s*(?:Steps::\w+,\s*)?"([^"]+)""#).unwrap();
    let steps = Vec::from_iter(steps.captures_iter(include_str!("mod.rs")));
    assert!(steps.len() > 15, "the pipeline is no longer written in the way that this test reads");
    for step in steps {
        assert!(PASSES.iter().any(|pass| pass.1 == &step[1]), "`{}` has no folder", &step[1]);
    }
    let mut folders = Vec::from_iter(PASSES.iter().map(|pass| root().join(pass.0)));
    folders.sort();
    assert_eq!(Vec::from_iter(entries(&root()).into_iter().filter(|it| it.is_dir())), folders);
}

#[test]
fn each_pass_gives_its_expected_output() {
    let mut faults = Vec::new();
    for (folder, _, pass) in PASSES {
        for path in entries(&root().join(folder)) {
            let text = fs::read_to_string(&path).unwrap();
            let (input, expected) = text.split_once(SEPARATOR).unwrap_or((&text, ""));
            let name = format!("tests/passes/{folder}/{}", path.file_name().unwrap().display());
            match std::panic::catch_unwind(|| output(pass, input)) {
                Ok(found) if found == expected => {}
                Ok(found) if std::env::var_os("RCC_BLESS").is_some() => {
                    fs::write(&path, format!("{}\n\n{SEPARATOR}{found}", input.trim_end()))
                        .unwrap();
                }
                Ok(found) => faults.push(format!("{name} expects\n{expected}but gets\n{found}")),
                Err(_) => faults.push(format!("{name} panics")),
            }
        }
    }
    assert!(faults.is_empty(), "{}\nRCC_BLESS=1 accepts the new output", faults.join("\n"));
}

#[test]
fn the_text_form_can_be_read_back() {
    let source = include_str!("../../../tests/passes/round-trip.c");
    for target in [Target::X86_64, Target::AARCH64, Target::POWERPC] {
        let dumps = dumps(source, &target);
        assert!(dumps.len() > 50);
        for (pass, text) in dumps {
            let program = Program::parse(&text, target);
            let (symbol, body) = &program.functions[0];
            assert_eq!(program.print(*symbol, body), renumber(&text), "after {pass}");
        }
    }
}

fn output(pass: &Pass, input: &str) -> String {
    let target = match input.lines().find_map(|line| line.strip_prefix("target ")) {
        Some("powerpc") => Target::POWERPC,
        Some("aarch64") => Target::AARCH64,
        Some(other) => panic!("what is {other}?"),
        None => Target::X86_64,
    };
    if let Pass::Construction = pass {
        let built = dumps(input, &target).into_iter().filter(|dump| dump.0 == "construction");
        return built.map(|dump| renumber(&dump.1)).collect();
    }
    let mut program = Program::parse(input, target);
    let ((symbol, mut body), fuel) = (program.functions.pop().unwrap(), Fuel::new(None));
    let Program { known, substitutes, names, .. } = &program;
    let (cx, before) = (
        Context { target: &target, known, substitutes, fuel: &fuel },
        program.print(symbol, &body),
    );
    match pass {
        Pass::OfBody(run) => _ = run(&mut body, cx, symbol),
        Pass::Inlining => body = program.inline(symbol, body, cx),
        _ => {
            let function = &select::run(body, cx);
            ir::verify(function, "selection");
            let text = ir::Printer { symbol, function, names }.to_string();
            let lines = text.trim_end().lines().filter(|line| line.trim() != "frequency");
            return lines.map(|line| format!("{line}\n")).collect();
        }
    }
    body.settle();
    ssa::verify(&body, "the pass");
    let after = program.print(symbol, &body);
    if after == before { "; the same\n".into() } else { after }
}

/// Each function of a C file after each pass.
fn dumps(source: &str, target: &Target) -> Vec<(String, String)> {
    let folder = tempfile::tempdir().unwrap();
    let (path, triple) = (folder.path().join("dump"), format!("--target={}", target.triple));
    let options =
        [&triple, "-O2", "--emit=ssa", "-fdump-passes", "-o", path.to_str().unwrap(), "case.c"];
    assert!(Session::new(options).and_then(|it| it.translate(source.as_bytes())).is_ok());
    let text = fs::read_to_string(path).unwrap();
    let dumps = text.split("; after ").filter_map(|dump| dump.split_once('\n'));
    dumps.map(|(pass, text)| (pass.into(), text.into())).collect()
}

/// Numbers the values and the blocks in the order in which they are defined.
fn renumber(text: &str) -> String {
    let mut names = HashMap::new();
    for (kind, first) in [("v", 1), ("b", 0)] {
        let starts = text.lines().filter_map(|line| line.trim().split([' ', ':']).next());
        let defined =
            starts.filter(|it| it.strip_prefix(kind).is_some_and(|it| it.parse::<u32>().is_ok()));
        names.extend(defined.zip((first..).map(|number| format!("{kind}{number}"))));
    }
    let rename = |word: &str| {
        let name = word.trim_end_matches([' ', ',', ':', '\n']);
        format!("{}{}", names.get(name).map_or(name, String::as_str), &word[name.len()..])
    };
    text.trim_end().split_inclusive([' ', '\n']).map(rename).chain(["\n".into()]).collect()
}

struct Program {
    functions: Vec<(SymbolId, Body)>,
    names: SymbolNames,
    symbols: Vec<Symbol>,
    known: Vec<Known>,
    substitutes: Vec<(Library, SymbolId)>,
}

impl Program {
    /// A line `constant @NAME "TEXT"` before the functions defines a string.
    fn parse(text: &str, target: Target) -> Self {
        let mut ignore = drop;
        let mut unit = Unit::new(&mut ignore);
        let functions = ssa::parse(text, &target, &mut unit);
        functions.iter().for_each(|it| ssa::verify(&it.1, "parsing"));
        let substitutes =
            Library::SUBSTITUTES.map(|it| (it, unit.named_symbol(it.name().as_bytes())));
        let distinct = Known { is_distinct: true, ..Known::default() };
        let mut known = vec![distinct; unit.symbol_ids().count()];
        for line in text.lines().filter_map(|line| line.strip_prefix("constant @")) {
            let (name, quoted) = line.split_once(' ').unwrap();
            let bytes = Vec::from(quoted.trim_matches('"'));
            let size = bytes.len() as u64 + 1;
            let known = &mut known[unit.named_symbol(name.as_bytes()).index()];
            known.size = Some(size);
            known.contents =
                Some(Arc::new(Data { size, chunks: vec![(0, bytes)], ..Data::default() }));
        }
        let (batch, symbols) = unit.finish();
        Self { functions, names: batch.names, symbols, known, substitutes: substitutes.into() }
    }

    fn print(&self, symbol: SymbolId, body: &Body) -> String {
        renumber(&Printer { symbol, body, names: &self.names }.to_string())
    }

    fn inline(&self, symbol: SymbolId, caller: Body, cx: Context) -> Body {
        let routine = |(symbol, mut body): (SymbolId, Body)| {
            Some(Routine { symbol, summary: Summary::of(&mut body), body, absorbed: 0 })
        };
        let all = self.functions.iter().cloned().chain([(symbol, caller)]);
        let mut done = Vec::from_iter(all.map(routine));
        let survey = Survey::of(&done, &[], &self.symbols, true);
        let mut caller = done.last_mut().and_then(Option::take).unwrap();
        Inliner { cx, survey: &survey, done: &done }.run(&mut caller, Round::All);
        caller.body
    }
}
