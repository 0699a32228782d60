//! The checks that read a fixed-width table as data.
//!
//! Each takes a few instructions of one form. The oracles then judge those, and their neighbours in
//! text and in bits, so that a row can neither take too much nor too little.

mod behaviour;
mod naming;
mod needs;
mod reading;
mod role;
mod samples;
mod texts;

use std::collections::BTreeMap;
use std::io;
use std::sync::OnceLock;

use rcc_encoder_gen::Location;
use rcc_encoder_gen::fixed::{Form, Kind, Role, Table};
use rcc_isa::fixed::{InstructionSet, WIDTH};
use serde::Deserialize;

use super::{SUBJECTS, Subject, interpret};
use crate::facts::{Gaps, Pattern};
use crate::names::Glossary;
use crate::oracle::{Answer, Oracles, Tool, llvm_mc};
use crate::proof::{Check, Proof};
use crate::report::{Options, Report};

/// `facts/ARCH.ron`, where each field is explained.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Facts {
    glossary: Glossary,
    types: BTreeMap<String, Pattern>,
    letters: BTreeMap<String, Pattern>,
    enums: crate::facts::Words,
    cargo: BTreeMap<String, Pattern>,
    shaped: crate::facts::Words,
    rewrites: Vec<(Pattern, Vec<String>)>,
    kindred: Vec<crate::facts::Words>,
    relocations: Vec<String>,
    gaps: Gaps,
}

struct Tools {
    assembler: Tool,
    disassembler: Tool,
    gnu_assembler: Tool,
    gnu_disassembler: Tool,
    /// Whether llvm-mc takes what the manual calls invalid, so that GNU as is asked first.
    is_llvm_lax: bool,
}

impl Tools {
    fn of(subject: &Subject) -> Self {
        let arguments = || Vec::from_iter(subject.llvm_arguments.iter().map(|&it| it.to_owned()));
        let (assembler, mut printing) = (Tool::LlvmAssembler(arguments()), arguments());
        let is_powerpc = subject.name == "powerpc";
        printing.extend(is_powerpc.then(|| "-ppc-asm-full-reg-names".into()));
        let (target, assembling, disassembling): (_, &[_], &[_]) = if is_powerpc {
            (
                "powerpc-linux-gnu",
                &["-mpower7", "-many", "-mregnames"],
                &["-EB", "-m", "powerpc", "-Mpower7,any"],
            )
        } else {
            ("aarch64-linux-gnu", &["-march=all"], &["-m", "aarch64"])
        };
        Self {
            assembler,
            disassembler: Tool::LlvmDisassembler(printing),
            gnu_assembler: Tool::GnuAssembler(target, assembling),
            gnu_disassembler: Tool::GnuDisassembler(target, disassembling),
            is_llvm_lax: is_powerpc,
        }
    }
}

pub struct Rows<'t> {
    table: &'t Table,
    set: &'static InstructionSet,
    subject: Subject,
    tools: Tools,
    facts: &'t Facts,
    /// For each form, the methods that lead to it, each with the members that it must be given.
    calls: Vec<Vec<(usize, Vec<usize>)>>,
    /// The forms whose role is `Instruction`.
    instructions: Vec<usize>,
    /// For each set of names, the first form that has it, with which all of them are tried.
    first_users: Vec<Option<usize>>,
    /// For each set of names, a hash of all that it says.
    set_hashes: OnceLock<Vec<u64>>,
    witnesses: OnceLock<Vec<needs::Witness>>,
}

/// One form under examination.
#[derive(Clone, Copy)]
struct Case<'a> {
    rows: &'a Rows<'a>,
    oracles: &'a Oracles,
    index: usize,
    form: &'a Form,
}

impl<'t> Rows<'t> {
    pub fn new(table: &'t Table, facts: &'t crate::facts::Facts) -> io::Result<Self> {
        let subject = SUBJECTS.iter().find(|subject| subject.name == table.arch);
        let (subject, facts) = (subject.zip(facts.fixed.get(table.arch.as_str())))
            .ok_or_else(|| io::Error::other(format!("{} has no oracle", table.arch)))?;
        let mut calls = vec![Vec::new(); table.forms.len()];
        for (index, method) in table.methods.iter().enumerate() {
            method.choices(table).for_each(|(form, members)| calls[form].push((index, members)));
        }
        let mut first_users = vec![None; table.name_sets.len()];
        let mut forms = Vec::from_iter(table.forms.iter().enumerate());
        // An alias may have rules, or lose to an earlier one.
        forms.sort_by_key(|(_, form)| form.role != Role::Instruction || !form.rules.is_empty());
        for (index, form) in forms {
            name_sets(form).for_each(|(_, set)| _ = first_users[set].get_or_insert(index));
        }
        let instructions = 0..table.forms.len();
        let instructions =
            instructions.filter(|&it| table.forms[it].role == Role::Instruction).collect();
        let (set, tools) = (interpret(table), Tools::of(subject));
        let subject = Subject { set, ..*subject };
        Ok(Self {
            table,
            set,
            subject,
            tools,
            facts,
            calls,
            instructions,
            first_users,
            set_hashes: OnceLock::new(),
            witnesses: OnceLock::new(),
        })
    }
}

/// The operands that are names, each with its set.
fn name_sets(form: &Form) -> impl Iterator<Item = (usize, usize)> {
    form.operands.iter().enumerate().filter_map(|(index, operand)| match operand.kind {
        Kind::Names(set) => Some((index, set)),
        _ => None,
    })
}

impl Proof for Rows<'_> {
    fn arch(&self) -> &str {
        &self.table.arch
    }

    fn form_count(&self) -> usize {
        self.table.forms.len()
    }

    fn outline(&self, form: usize) -> (&Location, Vec<&str>) {
        let form = &self.table.forms[form];
        (&form.at, vec![&form.mnemonic])
    }

    fn behaviour(&self, form: usize) -> String {
        self.describe(form)
    }

    fn checks_of_form<'a>(&'a self, index: usize, oracles: &'a Oracles) -> Vec<Check<'a>> {
        let case = Case { rows: self, oracles, index, form: &self.table.forms[index] };
        vec![
            ("bytes", Box::pin(case.check_bytes())),
            ("nearby texts", Box::pin(case.check_nearby_texts())),
            ("nearby words", Box::pin(case.check_nearby_words())),
            ("printing", Box::pin(case.check_printing())),
            ("operand names", Box::pin(case.check_operand_names())),
            ("relocations", Box::pin(case.check_relocations())),
            ("features", Box::pin(case.check_features())),
            ("role", Box::pin(async move { case.check_role() })),
            ("names", Box::pin(async move { case.check_names() })),
        ]
    }

    fn pattern(&self, form: usize) -> Option<(u32, u32)> {
        Some((self.table.forms[form].bits, self.table.forms[form].mask))
    }

    fn sweep_within(&self, patterns: &[(u32, u32)]) -> io::Result<bool> {
        let (Self { subject, table, .. }, report) = (self, &Report::default());
        let (llvm, options) = (llvm_mc()?, &Options::default());
        super::Check { subject, table, llvm, options, report }.sweep_within(patterns)?;
        Ok(!report.has_failed())
    }

    fn checks_of_whole<'a>(&'a self, _: &'a Oracles) -> Vec<Check<'a>> {
        let methods = self.table.methods.iter().map(|method| method.name.as_str());
        vec![("promised names", Box::pin(async { self.facts.glossary.check_promised(methods) }))]
    }
}

impl Case<'_> {
    /// Assemblers judge the line after a `movprfx` too, unless that is a `brk`.
    async fn assemble(self, tool: &Tool, texts: &[String]) -> Vec<Answer> {
        let is_prefix = |text: &str| text.starts_with("movprfx");
        let lines =
            texts.iter().map(|it| if is_prefix(it) { format!("{it}; brk #0") } else { it.clone() });
        let mut answers = self.oracles.ask(tool, &Vec::from_iter(lines)).await;
        for (_, answer) in texts.iter().zip(&mut answers).filter(|(text, _)| is_prefix(text)) {
            answer.iter_mut().for_each(|bytes| bytes.truncate(WIDTH));
        }
        answers
    }

    /// Whether the tables are meant to lack what llvm-mc reads or writes as `text`.
    fn is_left_out(self, bytes: &[u8], text: &str) -> bool {
        bytes.try_into().ok().is_none_or(|word| self.rows.subject.scope.leaves_out(word, text))
    }
}
