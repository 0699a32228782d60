//! Random arithmetic, control flow and objects give the types and values that they give with gcc.
//!
//! This covers what Csmith leaves out: floating and complex types, two-word integers, wide
//! bit-fields, expressions that are folded while compiling, loops that flags control, designated
//! initializers, unions, statement expressions and arrays of variable length. The [`grammar`]s aim at
//! what the optimiser does.

mod flow;
mod generate;
mod grammar;
mod initializers;
mod objects;
mod shapes;

use std::error::Error;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::process::ExitCode;

use libtest_mimic::{Arguments, Failed, Trial};
use rcc_tests::process::Process;
use rcc_tests::toolchain::Target;

const FLAGS: [&str; 4] = ["-w", "-fwrapv", "-fno-strict-aliasing", "-ffp-contract=off"];
const FAILED: &str = "failed with ";

/// Gives a program's start and its statements, from a seed and their number.
type Generator = fn(u64, usize) -> (String, Vec<String>);

macro_rules! from_grammar {
    ($name:literal) => {
        |seed, count| {
            grammar::program(include_str!(concat!("grammars/", $name, ".txt")), seed, count)
        }
    };
}

/// Each with the statements in one program, and the programs in a quick run.
const GENERATORS: [(&str, Generator, usize, u32); 13] = [
    ("expressions", generate::program, 500, 4),
    ("flow", flow::program, 500, 4),
    ("initializers", initializers::program, 100, 3),
    ("objects", objects::program, 150, 3),
    ("loops", from_grammar!("loops"), 150, 2),
    ("aliasing", from_grammar!("aliasing"), 100, 2),
    ("inlining", from_grammar!("inlining"), 100, 2),
    ("wide", from_grammar!("wide"), 200, 2),
    ("bytes", from_grammar!("bytes"), 150, 2),
    ("ranges", from_grammar!("ranges"), 200, 2),
    ("pressure", from_grammar!("pressure"), 40, 2),
    ("floats", from_grammar!("floats"), 50, 1),
    ("statements", from_grammar!("statements"), 50, 1),
];

fn main() -> ExitCode {
    let mut trials = Vec::new();
    for target in Target::selected().expect("RCC_TARGETS names targets") {
        for (name, generator, statements, quick) in GENERATORS {
            let trial = |seed| {
                Trial::test(format!("{name}/{}/{seed:03}", target.name), move || {
                    check(target, seed, generator(seed, statements))
                })
            };
            trials.extend(target.seeds(quick, 200).map(u64::from).map(trial));
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn check(
    target: Target,
    seed: u64,
    (head, statements): (String, Vec<String>),
) -> Result<(), Failed> {
    let directory = tempfile::tempdir()?;
    fs::write(directory.path().join("main.c"), format!("{head}{}\n}}\n", statements.join("\n")))?;
    compare(target, seed, &statements, directory.path()).map_err(|error| {
        format!("seed {seed}: {}/main.c {error}", directory.keep().display()).into()
    })
}

fn compare(
    target: Target,
    seed: u64,
    statements: &[String],
    directory: &Path,
) -> Result<(), String> {
    let expected = reference(target, directory).map_err(|it| format!("by gcc: {it}"))?;
    if expected.len() != statements.len() {
        return Err(format!(
            "by gcc does not print a line for each statement: {:?}",
            expected.last()
        ));
    }
    for level in target.levels(seed) {
        let printed = output(target, target.rcc().args(level.split(' ')), directory)
            .map_err(|error| format!("at {level}: {error}"))?;
        if let Some(first) =
            (0..=expected.len()).find(|&line| printed.get(line) != expected.get(line))
        {
            let [statement, ours, theirs] = [statements, &printed, &expected]
                .map(|lines| lines.get(first).map_or("", String::as_str));
            return Err(format!(
                "at {level} prints {ours:?}, and with gcc {theirs:?}, for\n{statement}"
            ));
        }
    }
    Ok(())
}

/// The output of gcc's build. It takes far longer than rcc's, so it is kept in the build directory.
fn reference(target: Target, directory: &Path) -> Result<Vec<String>, Box<dyn Error>> {
    let mut hasher = DefaultHasher::new();
    (target.name, FLAGS, fs::read(directory.join("main.c"))?).hash(&mut hasher);
    let answers = Path::new(env!("CARGO_TARGET_TMPDIR")).join("expressions");
    let answer = answers.join(format!("{:016x}", hasher.finish()));
    if let Ok(text) = fs::read_to_string(&answer) {
        return Ok(text.lines().map(str::to_owned).collect());
    }
    let lines = output(target, target.gcc(), directory)?;
    if !lines.last().is_some_and(|line| line.starts_with(FAILED)) {
        fs::create_dir_all(&answers)?;
        let whole = tempfile::NamedTempFile::new_in(&answers)?;
        fs::write(&whole, lines.join("\n"))?;
        whole.persist(answer)?;
    }
    Ok(lines)
}

/// The lines that the program prints, and then its status if it fails.
fn output(target: Target, compiler: Process, directory: &Path) -> Result<Vec<String>, String> {
    compiler.args(FLAGS).args(["main.c", "-o", "main"]).in_directory(directory).run()?;
    // A limit on processor time, unlike the wall clock's, ends a wrong loop soon even on a busy machine.
    let output = target.program(&directory.join("main")).under(["prlimit", "--cpu=20"]).output()?;
    let status = (!output.status.success()).then(|| format!("{FAILED}{}", output.status));
    Ok(String::from_utf8_lossy(&output.stdout).lines().map(str::to_owned).chain(status).collect())
}
