//! The checks that read the tables as data, and so need no rebuild. An ordinary run applies them to
//! every form, and `--mutate` to the forms that a mutant changes.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;

use fastrand::Rng;
use rcc_encoder_gen::{Location, Tables};

use crate::facts::Facts;
use crate::oracle::{Oracles, Task};
use crate::report::{Options, Report, in_parallel};
use crate::{fixed, x86_64};

const FORMS_PER_BATCH: usize = 2048;
/// A run that is not full takes one form in this many.
const QUICK_STEP: usize = 12;

/// A check, and the name by which a failure and the documentation call it.
pub type Check<'a> = (&'static str, Task<'a>);

/// The tables of one architecture, ready to be checked.
pub trait Proof: Sync {
    fn arch(&self) -> &str;

    fn form_count(&self) -> usize;

    /// The place of a form's row, and its mnemonics with the main one first.
    fn outline(&self, form: usize) -> (&Location, Vec<&str>);

    /// All that the tables say of a form, apart from its place. No check sees this.
    fn behaviour(&self, form: usize) -> String;

    fn checks_of_form<'a>(&'a self, form: usize, oracles: &'a Oracles) -> Vec<Check<'a>>;

    /// The fixed bits of a form that is one word, and their mask.
    fn pattern(&self, _form: usize) -> Option<(u32, u32)> {
        None
    }

    /// Whether the sweep of the opcode space holds, of which this takes the words with these patterns.
    fn sweep_within(&self, _patterns: &[(u32, u32)]) -> io::Result<bool> {
        Ok(true)
    }

    /// The checks that nothing is missing.
    fn checks_of_whole<'a>(&'a self, oracles: &'a Oracles) -> Vec<Check<'a>>;
}

/// One for each architecture that the tables have.
pub fn all<'t>(tables: &'t Tables, facts: &'t Facts) -> io::Result<Vec<Box<dyn Proof + 't>>> {
    let mut proofs: Vec<Box<dyn Proof>> = Vec::new();
    if !tables.x86_64.forms.is_empty() {
        proofs.push(Box::new(x86_64::Rows::new(&tables.x86_64, &facts.x86_64)));
    }
    for table in &tables.fixed {
        proofs.push(Box::new(fixed::Rows::new(table, facts)?));
    }
    Ok(proofs)
}

pub fn verify(proof: &dyn Proof, options: &Options, report: &Report) -> io::Result<()> {
    let is_named = options.filters.iter().any(|it| it == proof.arch());
    let is_whole = is_named || options.filters.is_empty();
    let is_selected = |&form: &usize| {
        let (at, mnemonics) = proof.outline(form);
        is_named || options.selects(&mnemonics, &at.path)
    };
    let step = if is_whole && !options.is_full { QUICK_STEP } else { 1 };
    let forms: Vec<_> = (0..proof.form_count()).filter(is_selected).step_by(step).collect();
    report.count("forms cross-examined", forms.len());
    let batches = forms.chunks(FORMS_PER_BATCH).map(Some).chain(is_whole.then_some(None));
    in_parallel("rows", &Vec::from_iter(batches), |batch| {
        let oracles = Oracles::default();
        let (mut titles, mut tasks) = (Vec::new(), Vec::new());
        let groups =
            batch.iter().copied().flatten().map(|&form| {
                (proof.outline(form).0.to_string(), proof.checks_of_form(form, &oracles))
            });
        let whole = batch.is_none().then(|| (proof.arch().into(), proof.checks_of_whole(&oracles)));
        for (place, checks) in groups.chain(whole) {
            for (name, task) in checks {
                titles.push(format!("{place}: {name}"));
                tasks.push(task);
            }
        }
        for (title, verdict) in titles.iter().zip(oracles.run(tasks, report)?) {
            verdict.unwrap_or_else(|complaint| report.fail(title, format!("{title}: {complaint}")));
        }
        Ok(())
    })
}

/// Random numbers that depend on what a form is, and not on the rows before it.
pub fn seeded_by(form: impl Hash) -> Rng {
    let mut hasher = DefaultHasher::new();
    form.hash(&mut hasher);
    Rng::with_seed(hasher.finish())
}

/// Leaves a check with a complaint, unless a condition holds.
macro_rules! require {
    ($condition:expr, $($complaint:tt)+) => {
        if !$condition {
            return Err(format!($($complaint)+));
        }
    };
}

pub(crate) use require;
