//! A differential test of linking, with GNU ld as the oracle.
//!
//! Each test compiles a pool of random files, by gcc and by rcc, and draws many sets from it. gcc
//! and rcc link each set. They must agree on whether it links and has warnings, on what the result
//! prints, and on the [`facts`] of the file; and `eu-elflint` may have no new complaint. A set that
//! rcc hands to GNU ld is linked once more without that, and must then be refused or run as it should.

mod facts;
mod pool;
mod set;
mod unit;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::{Arc, Mutex};

use facts::Facts;
use libtest_mimic::{Arguments, Failed, Trial};
use pool::Pool;
use rcc_tests::process::Process;
use rcc_tests::toolchain::Target;
use set::Set;

const SETS_PER_BATCH: u32 = 100;
const QUICK_SETS: u32 = 66;

/// Of the sets that GNU ld links, how many in a hundred the embedded linker must do.
const LEAST_SHARE: u32 = 30;

/// What `-v` prints when a link is handed over.
const HANDED_OVER: &str = "rcc: GNU ld does this link";

#[derive(Clone, Copy, Default)]
struct Counts {
    sets: u32,
    linked: u32,
    embedded: u32,
    /// Those that go to GNU ld, but are also linked rightly without it.
    alone: u32,
}

fn main() -> ExitCode {
    let (mut trials, mut totals) = (Vec::new(), Vec::new());
    for target in Target::selected().expect("RCC_TARGETS names targets") {
        let sets = match target {
            Target::X86_64 => target.seeds(QUICK_SETS, 5000).end,
            Target::AARCH64 => target.seeds(QUICK_SETS, 500).end,
            _ => continue,
        };
        let total = Arc::new(Mutex::new(Counts::default()));
        trials.extend((0..sets.div_ceil(SETS_PER_BATCH)).map(|seed| {
            let (total, sets) = (total.clone(), sets.min(SETS_PER_BATCH));
            Trial::test(format!("link/{}/{seed:02}", target.name), move || {
                check(target, seed, sets, &total)
            })
        }));
        totals.push((target, total));
    }
    let conclusion = libtest_mimic::run(&Arguments::from_args(), trials);
    let mut status = conclusion.exit_code();
    for (target, total) in totals {
        let Counts { sets, linked, embedded, alone } = *total.lock().unwrap();
        if sets > 0 {
            println!(
                "{}: {linked} of {sets} sets link, {embedded} by the embedded linker; without GNU ld, \
                 it links {alone} more and refuses the rest",
                target.name
            );
        }
        if sets > 0 && embedded * 100 <= linked * LEAST_SHARE {
            println!("FAILED: the embedded linker must do more than {LEAST_SHARE}% of them");
            status = ExitCode::FAILURE;
        }
    }
    status
}

fn check(target: Target, seed: u32, sets: u32, total: &Mutex<Counts>) -> Result<(), Failed> {
    let directory = tempfile::tempdir()?;
    let mut rng = fastrand::Rng::with_seed(seed.into());
    let pool = Pool::build(&mut rng, target, directory.path())?;
    let mut batch = Batch { target, directory: directory.path(), counts: Counts::default() };
    let compare = |_| {
        let set = set::draw(&mut rng, &pool);
        batch.compare(&set).err().map(|error| format!("{}\n{error}\n", set.arguments.join(" ")))
    };
    let failures = Vec::from_iter((0..sets).filter_map(compare));
    let (counts, mut total) = (batch.counts, total.lock().unwrap());
    total.sets += sets;
    total.linked += counts.linked;
    total.embedded += counts.embedded;
    total.alone += counts.alone;
    if !failures.is_empty() {
        return Err(format!(
            "{}The files are in {}",
            failures.concat(),
            directory.keep().display()
        )
        .into());
    }
    Ok(())
}

struct Batch<'a> {
    target: Target,
    directory: &'a Path,
    counts: Counts,
}

/// What came of one link.
struct Link {
    messages: String,
    path: PathBuf,
    /// The program's status and output. `None` if the link was refused.
    behaviour: Option<String>,
}

impl Batch<'_> {
    fn compare(&mut self, set: &Set) -> Result<(), String> {
        let expected =
            self.link(self.target.gcc().arg("-fno-use-linker-plugin"), set, "expected")?;
        let actual = self.link(self.target.rcc().arg("-v"), set, "actual")?;
        let (is_linked, is_embedded) =
            (expected.behaviour.is_some(), !actual.messages.contains(HANDED_OVER));
        self.counts.linked += u32::from(is_linked);
        self.counts.embedded += u32::from(is_linked && is_embedded);
        same_behaviour(&expected, &actual)?;
        if is_linked {
            if expected.messages.contains("warning:") != actual.messages.contains("warning:") {
                return Err(format!(
                    "only one link warns:\n{}{}",
                    expected.messages, actual.messages
                ));
            }
            same_facts(&expected, &actual, set)?;
        }
        if is_embedded {
            return if is_linked { no_new_complaints(&expected, &actual) } else { Ok(()) };
        }
        let alone = self.link(self.target.rcc().under(["env", "PATH="]), set, "alone")?;
        if alone.behaviour.is_none() {
            return Ok(());
        }
        self.counts.alone += 1;
        // A program of GNU ld's that cannot be loaded says nothing of what is right.
        if expected.behaviour.as_ref().is_some_and(|it| !it.starts_with("exit status: 0")) {
            return Ok(());
        }
        same_behaviour(&expected, &alone).map_err(|error| format!("without GNU ld, {error}"))
    }

    fn link(&self, compiler: Process, set: &Set, name: &str) -> Result<Link, String> {
        let compiler = compiler.args(&set.arguments).args(["-o", name]).under(set.environment);
        let (compiler, path) = (compiler.in_directory(self.directory), self.directory.join(name));
        let output = compiler.output()?;
        let behaviour = match output.status.code() {
            Some(0) => Some(self.run(set, &path)?),
            Some(1) => None,
            _ => return Err(compiler.describe(&output)),
        };
        Ok(Link { messages: String::from_utf8_lossy(&output.stderr).into(), path, behaviour })
    }

    fn run(&self, set: &Set, path: &Path) -> Result<String, String> {
        let host = self.directory.join("host");
        let program = if set.is_shared {
            self.target.program(&host).arg(path)
        } else {
            self.target.program(path)
        };
        let output =
            program.in_directory(self.directory).with_variable("LD_LIBRARY_PATH", ".").output()?;
        let printed = facts::without_addresses(&String::from_utf8_lossy(&output.stdout));
        Ok(format!("{}\n{printed}", output.status))
    }
}

/// What `eu-elflint` says, without the numbers of sections and symbols.
fn complaints(path: &Path) -> Result<Facts, String> {
    let judge = Process::new(["eu-elflint", "--gnu-ld", "--quiet"]).arg(path);
    let output = judge.output()?;
    if !matches!(output.status.code(), Some(0 | 1)) {
        return Err(judge.describe(&output));
    }
    let text = String::from_utf8_lossy(&output.stdout);
    Ok(text
        .lines()
        .map(|line| line.replace(|it: char| it.is_ascii_digit() || it == ' ', ""))
        .collect())
}

fn same_behaviour(expected: &Link, actual: &Link) -> Result<(), String> {
    match (&expected.behaviour, &actual.behaviour) {
        (expected, actual) if expected == actual => Ok(()),
        (Some(expected), Some(actual)) => {
            Err(format!("GNU ld's program ends with {expected}but rcc's with {actual}"))
        }
        _ => Err(format!("just one link is refused:\n{}{}", expected.messages, actual.messages)),
    }
}

fn same_facts(expected: &Link, actual: &Link, set: &Set) -> Result<(), String> {
    // A section that is dropped may leave its alignment behind. The program checks that of the rest.
    let drops_sections = set.arguments.iter().any(|word| word.ends_with("--gc-sections"));
    let facts = |link: &Link| {
        let data = fs::read(&link.path).map_err(|error| error.to_string())?;
        let mut facts = facts::of_file(&data).map_err(|error| error.to_string())?;
        facts.retain(|fact| !(drops_sections && fact.starts_with(facts::ALIGNMENT)));
        Ok::<_, String>(facts)
    };
    let (expected, actual) = (facts(expected)?, facts(actual)?);
    let lost = expected.difference(&actual).map(|fact| format!("only GNU ld: {fact}"));
    none_of(lost.chain(actual.difference(&expected).map(|fact| format!("only rcc: {fact}"))))
}

fn no_new_complaints(expected: &Link, actual: &Link) -> Result<(), String> {
    let found = complaints(&actual.path)?;
    let excused = if found.is_empty() { Facts::new() } else { complaints(&expected.path)? };
    none_of(found.difference(&excused).map(|complaint| format!("only rcc: {complaint}")))
}

fn none_of(faults: impl Iterator<Item = String>) -> Result<(), String> {
    let faults = Vec::from_iter(faults);
    if faults.is_empty() { Ok(()) } else { Err(faults.join("\n")) }
}
