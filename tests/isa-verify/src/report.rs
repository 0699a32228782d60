//! What the checks of every architecture share: options, progress, counts and failures.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::io;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use indicatif::{ProgressBar, ProgressStyle};

/// More failures than this are counted but not shown.
const MOST_SHOWN: usize = 200;

/// What the command line asks for.
#[derive(Default)]
pub struct Options {
    /// Whether to run the whole sweep rather than a seeded part of it.
    pub is_full: bool,
    /// Mnemonics and names of tables; if there are any, only their forms are checked.
    pub filters: Vec<String>,
    /// The folder of the tables, if not those of the checkout.
    pub tables: Option<PathBuf>,
    /// How many mutants to try, instead of checking the tables as they are.
    pub mutants: Option<usize>,
    pub seed: u64,
}

impl Options {
    /// Whether the filters select a form, given its mnemonics and its table's path.
    pub fn selects(&self, mnemonics: &[&str], table: &Path) -> bool {
        let names_table = |filter: &str| Path::new(filter).file_stem() == table.file_stem();
        let mut filters = self.filters.iter();
        self.filters.is_empty()
            || filters.any(|it| mnemonics.contains(&it.as_str()) || names_table(it))
    }
}

/// The outcome of a run, to which any thread may add.
#[derive(Default)]
pub struct Report {
    counts: Mutex<Vec<(&'static str, usize)>>,
    /// The first failure at each place, since a wrong row fails for most of its operands.
    failures: Mutex<BTreeMap<String, String>>,
    notes: Mutex<Vec<String>>,
}

impl Report {
    /// Adds to the count of things called `what`.
    pub fn count(&self, what: &'static str, count: usize) {
        let mut counts = self.counts.lock().expect("no check has panicked");
        match counts.iter_mut().find(|(name, _)| *name == what) {
            Some((_, total)) => *total += count,
            None => counts.push((what, count)),
        }
    }

    pub fn counted(&self, what: &str) -> usize {
        let counts = self.counts.lock().expect("no check has panicked");
        counts.iter().find(|(name, _)| *name == what).map_or(0, |(_, total)| *total)
    }

    pub fn fail(&self, place: impl Display, description: impl Display) {
        let mut failures = self.failures.lock().expect("no check has panicked");
        failures.entry(place.to_string()).or_insert_with(|| description.to_string());
    }

    /// Adds a line that is no failure.
    pub fn note(&self, line: String) {
        self.notes.lock().expect("no check has panicked").push(line);
    }

    pub fn has_failed(&self) -> bool {
        !self.failures.lock().expect("no check has panicked").is_empty()
    }
}

/// The failures, then a last line with the counts.
impl Display for Report {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let failures = self.failures.lock().expect("no check has panicked");
        failures.values().take(MOST_SHOWN).try_for_each(|failure| writeln!(f, "{failure}"))?;
        let notes = self.notes.lock().expect("no check has panicked");
        notes.iter().try_for_each(|note| writeln!(f, "{note}"))?;
        let counts = self.counts.lock().expect("no check has panicked");
        counts.iter().try_for_each(|(what, count)| write!(f, "{count} {what}, "))?;
        write!(f, "{} failures", failures.len())
    }
}

/// Runs `check` on each of `jobs`, on all cores and with a progress bar.
pub fn in_parallel<T: Sync>(
    title: &'static str,
    jobs: &[T],
    check: impl Fn(&T) -> io::Result<()> + Sync,
) -> io::Result<()> {
    let style = ProgressStyle::with_template("{prefix:24} {wide_bar} {percent:>3}% {eta:>4}");
    let bar = ProgressBar::new(jobs.len() as u64).with_prefix(title);
    bar.set_style(style.map_err(io::Error::other)?);
    let next = AtomicUsize::new(0);
    let work = || -> io::Result<()> {
        while let Some(job) = jobs.get(next.fetch_add(1, Ordering::Relaxed)) {
            check(job)?;
            bar.inc(1);
        }
        Ok(())
    };
    let cores = thread::available_parallelism().map_or(1, NonZero::get);
    let outcome = thread::scope(|scope| {
        let workers: Vec<_> = (0..cores).map(|_| scope.spawn(work)).collect();
        workers.into_iter().try_for_each(|worker| worker.join().expect("no check has panicked"))
    });
    bar.finish_and_clear();
    outcome
}
