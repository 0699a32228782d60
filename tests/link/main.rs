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
use std::path::Path;
use std::process::ExitCode;
use std::sync::{Arc, Mutex};

use facts::Facts;
use libtest_mimic::{Arguments, Failed, Trial};
use pool::Pool;
use rcc_tests::process::Process;
use rcc_tests::toolchain::Target;
use set::Set;

const SETS_PER_BATCH: u32 = 100;

/// Of the sets that GNU ld links, how many in a hundred the embedded linker must do.
const LEAST_SHARE: u32 = 40;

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
            Target::X86_64 => target.random_tests(SETS_PER_BATCH, 5000),
            Target::AARCH64 => target.random_tests(SETS_PER_BATCH, 500),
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
    /// `None` if the link was refused.
    product: Option<Product>,
}

struct Product {
    /// The program's status and output.
    behaviour: String,
    facts: Facts,
    complaints: Facts,
}

impl Batch<'_> {
    fn compare(&mut self, set: &Set) -> Result<(), String> {
        let expected = self.link(self.target.gcc().arg("-fno-use-linker-plugin"), set)?;
        let actual = self.link(self.target.rcc().arg("-v"), set)?;
        let is_embedded = !actual.messages.contains(HANDED_OVER);
        self.counts.linked += u32::from(expected.product.is_some());
        self.counts.embedded += u32::from(expected.product.is_some() && is_embedded);
        let refusal =
            || format!("only one link is refused:\n{}{}", expected.messages, actual.messages);
        match (&expected.product, &actual.product) {
            (None, None) => {}
            (Some(_), Some(_))
                if expected.messages.contains("warning")
                    != actual.messages.contains("warning:") =>
            {
                return Err(format!(
                    "only one link warns:\n{}{}",
                    expected.messages, actual.messages
                ));
            }
            (Some(expected), Some(actual)) => {
                same_behaviour(expected, actual)?;
                same_file(expected, actual)?;
            }
            _ => return Err(refusal()),
        }
        if is_embedded {
            return Ok(());
        }
        let alone = self.link(self.target.rcc().under(["env", "PATH="]), set)?;
        self.counts.alone += u32::from(alone.product.is_some());
        match (&expected.product, &alone.product) {
            (Some(expected), Some(alone)) => same_behaviour(expected, alone),
            (None, Some(_)) => Err(format!("the link is not refused:\n{}", expected.messages)),
            (_, None) => Ok(()),
        }
        .map_err(|error| format!("without GNU ld, {error}"))
    }

    fn link(&self, compiler: Process, set: &Set) -> Result<Link, String> {
        let path = self.directory.join("out");
        let compiler =
            compiler.args(&set.arguments).args(["-o", "out"]).in_directory(self.directory);
        let output = compiler.clone().under(set.environment).output()?;
        let messages = String::from_utf8_lossy(&output.stderr).into_owned();
        match output.status.code() {
            Some(0) => {}
            Some(1) => return Ok(Link { messages, product: None }),
            _ => return Err(compiler.describe(&output)),
        }
        let data = fs::read(&path).map_err(|error| error.to_string())?;
        let facts = facts::of_file(&data).map_err(|error| error.to_string())?;
        let product =
            Product { behaviour: self.run(set, &path)?, facts, complaints: complaints(&path)? };
        fs::remove_file(&path).map_err(|error| error.to_string())?;
        Ok(Link { messages, product: Some(product) })
    }

    fn run(&self, set: &Set, path: &Path) -> Result<String, String> {
        let program = if set.is_shared {
            self.target.program(&self.directory.join("host")).arg(path)
        } else {
            self.target.program(path)
        };
        let program = program.in_directory(self.directory).with_variable("LD_LIBRARY_PATH", ".");
        let output = program.output()?;
        Ok(format!(
            "{}\n{}",
            output.status,
            facts::without_addresses(&String::from_utf8_lossy(&output.stdout))
        ))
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

fn same_behaviour(expected: &Product, actual: &Product) -> Result<(), String> {
    if expected.behaviour == actual.behaviour {
        return Ok(());
    }
    Err(format!(
        "GNU ld's program ends with {}but rcc's with {}",
        expected.behaviour, actual.behaviour
    ))
}

fn same_file(expected: &Product, actual: &Product) -> Result<(), String> {
    let lost = expected.facts.difference(&actual.facts).map(|fact| format!("only GNU ld: {fact}"));
    let new = actual
        .facts
        .difference(&expected.facts)
        .chain(actual.complaints.difference(&expected.complaints));
    let lines = Vec::from_iter(lost.chain(new.map(|fact| format!("only rcc: {fact}"))));
    if lines.is_empty() { Ok(()) } else { Err(lines.join("\n")) }
}
