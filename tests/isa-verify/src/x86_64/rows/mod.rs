//! The checks that read the x86 tables as data.

mod behaviour;
mod bytes;
mod coverage;
mod effects;
mod encoding;
mod go;
mod intrinsics;
mod listing;
mod mnemonics;
mod operands;
mod plain;
mod prototype;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt::{Debug, Display};

use rcc_encoder_gen::Location;
use rcc_encoder_gen::x86_64::check::{TARGET, target};
use rcc_encoder_gen::x86_64::{Form, Mode, Table};
use serde::Deserialize;

use crate::facts::{Gaps, Pattern, Words};
use crate::names::Glossary;
use crate::oracle::{Oracles, Tool, Verdict};
use crate::proof::{Check, Proof};

/// `facts/x86_64.ron`, where each field is explained.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Facts {
    glossary: Glossary,
    mnemonics: Words,
    text_only: Pattern,
    go_mnemonics: Words,
    intrinsics: Words,
    baseline: Words,
    renamed: BTreeMap<String, String>,
    implied: BTreeMap<String, String>,
    further_features: Vec<(Pattern, String)>,
    twins: Vec<(Pattern, String)>,
    stand_ins: Vec<(Pattern, String)>,
    gaps: Gaps,
}

impl Facts {
    /// Whether iced-x86 is known to lack the form that `encoder-gen list` writes as `form`.
    pub(super) fn has_twin(&self, form: &str) -> bool {
        self.twins.iter().any(|(pattern, _)| pattern.is_match(form))
    }
}

pub struct Rows<'t> {
    table: &'t Table,
    facts: &'t Facts,
    /// The forms of each name in Intel's syntax.
    by_name: HashMap<&'t str, Vec<usize>>,
}

/// One form under examination.
#[derive(Clone, Copy)]
struct Subject<'a> {
    rows: &'a Rows<'a>,
    oracles: &'a Oracles,
    index: usize,
    form: &'a Form,
}

impl<'t> Rows<'t> {
    pub fn new(table: &'t Table, facts: &'t Facts) -> Self {
        let mut by_name: HashMap<_, Vec<_>> = HashMap::new();
        for (index, form) in table.forms.iter().enumerate() {
            let names = std::iter::once(&form.name).chain(&form.also);
            names.for_each(|name| by_name.entry(name.as_str()).or_default().push(index));
        }
        Self { table, facts, by_name }
    }

    fn named(&self, name: &str) -> impl Iterator<Item = &'t Form> {
        self.by_name.get(name).into_iter().flatten().map(|&form| &self.table.forms[form])
    }

    fn features(&self, form: &Form) -> BTreeSet<&'t str> {
        form.needs.iter().map(|&it| self.table.features[it].0.as_str()).collect()
    }
}

impl Proof for Rows<'_> {
    fn arch(&self) -> &str {
        "x86_64"
    }

    fn form_count(&self) -> usize {
        self.table.forms.len()
    }

    fn outline(&self, form: usize) -> (&Location, Vec<&str>) {
        let form = &self.table.forms[form];
        (&form.at, vec![&form.name, &form.att])
    }

    fn behaviour(&self, form: usize) -> String {
        self.describe(form)
    }

    fn checks_of_form<'a>(&'a self, index: usize, oracles: &'a Oracles) -> Vec<Check<'a>> {
        let subject = Subject { rows: self, oracles, index, form: &self.table.forms[index] };
        vec![
            ("bytes", Box::pin(subject.check_bytes())),
            ("mnemonics", Box::pin(subject.check_mnemonics())),
            ("other operands", Box::pin(subject.check_other_operands())),
            ("encoding", Box::pin(async move { subject.check_encoding() })),
            ("effects", Box::pin(async move { subject.check_effects() })),
            ("names", Box::pin(async move { subject.check_names() })),
            ("intrinsics", Box::pin(subject.check_intrinsics())),
            ("Go", Box::pin(subject.check_go())),
        ]
    }

    fn checks_of_whole<'a>(&'a self, _: &'a Oracles) -> Vec<Check<'a>> {
        vec![
            ("coverage", Box::pin(async { self.check_coverage() })),
            ("promised names", Box::pin(async { self.check_promised() })),
            ("missing intrinsics", Box::pin(async { self.check_missing_intrinsics() })),
        ]
    }
}

impl Subject<'_> {
    /// Fails, unless the facts know this complaint.
    fn object(self, aspect: &str, complaint: impl Display) -> Verdict {
        let Self { form, .. } = self;
        self.rows.facts.gaps.object(aspect, format!("`{form}` ({}): {complaint}", form.encoding))
    }

    fn compare<T: Debug + PartialEq>(self, aspect: &str, ours: T, theirs: T) -> Verdict {
        if ours == theirs {
            return Ok(());
        }
        self.object(aspect, format_args!("the tables have {ours:x?}, the oracle {theirs:x?}"))
    }

    /// The widest mode that has the form.
    fn mode(self) -> Mode {
        self.form.modes.iter().next().unwrap_or(Mode::Bits64)
    }
}

/// A text for another mode than that of 64 bits starts with a directive, which would last. So each
/// mode has its own run.
fn assembler(mode: Mode, is_intel: bool) -> Tool {
    let syntax = is_intel.then_some("--x86-asm-syntax=intel");
    let marker = format!("--defsym=mode={}", mode.bits());
    Tool::LlvmAssembler([TARGET, &marker].into_iter().chain(syntax).map(String::from).collect())
}

fn disassembler(mode: Mode, is_intel: bool) -> Tool {
    let syntax = is_intel.then_some("--output-asm-variant=1");
    Tool::LlvmDisassembler([target(mode)].into_iter().chain(syntax).map(String::from).collect())
}
