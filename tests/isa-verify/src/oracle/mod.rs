//! The outside tools, and the batching of questions to them.
//!
//! Starting a tool costs as much as thousands of answers. So a check is a future, which is suspended
//! when it asks; once all checks wait, each tool runs once on all that they have asked.

mod gcc;
mod gnu;
mod go;
mod llvm;

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashMap};
use std::future::poll_fn;
use std::io;
use std::pin::Pin;
use std::process::{Command, Output};
use std::rc::Rc;
use std::task::{Context, Poll, Waker};

pub use gcc::{Prototype, declarations, own_definitions};
pub use llvm::llvm_mc;

use crate::report::Report;

/// A tool, with its arguments.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tool {
    /// llvm-mc: from a line to its bytes.
    LlvmAssembler(Vec<String>),
    /// llvm-mc: from bytes, as [`hex`] writes them, to their text.
    LlvmDisassembler(Vec<String>),
    /// The GNU assembler for a target: from a line to its bytes. A warning counts as a refusal.
    GnuAssembler(&'static str, &'static [&'static str]),
    /// GNU objdump for a target: from a word of four bytes to its text.
    GnuDisassembler(&'static str, &'static [&'static str]),
    /// Go's assembler: from a line to its bytes.
    GoAssembler,
    /// The same: from a line to the mnemonic in its listing.
    GoPrinter,
    /// gcc: from a function called `PROBE` to its instructions, one to a line.
    Compiler,
}

impl Tool {
    /// Some malformed questions make a tool crash without naming them. Halving finds those.
    fn answer(&self, questions: &[&str]) -> io::Result<Vec<Answer>> {
        const CRASHES: [&str; 4] =
            ["LLVM ERROR", "Stack dump", "Go's assembler failed: asm:", "internal compiler error"];
        match self.run(questions) {
            Err(error) if CRASHES.iter().any(|it| error.to_string().contains(it)) => {
                match questions.split_at(questions.len() / 2) {
                    ([], _) => Ok(vec![Err("the tool crashes".into())]),
                    (first, second) => Ok([self.answer(first)?, self.answer(second)?].concat()),
                }
            }
            outcome => outcome,
        }
    }

    fn run(&self, questions: &[&str]) -> io::Result<Vec<Answer>> {
        match self {
            Self::LlvmAssembler(arguments) => llvm::assemble(arguments, questions),
            Self::LlvmDisassembler(arguments) => llvm::disassemble(arguments, questions),
            Self::GnuAssembler(target, arguments) => gnu::assemble(target, arguments, questions),
            Self::GnuDisassembler(target, options) => gnu::disassemble(target, options, questions),
            Self::GoAssembler => go::assemble(questions, go::bytes),
            Self::GoPrinter => go::assemble(questions, go::mnemonic),
            Self::Compiler => gcc::compile(questions),
        }
    }

    fn answers_are_called(&self) -> &'static str {
        match self {
            Self::LlvmAssembler(_) | Self::LlvmDisassembler(_) => "answers of llvm-mc",
            Self::GnuAssembler(..) | Self::GnuDisassembler(..) => "of GNU binutils",
            Self::GoAssembler | Self::GoPrinter => "of Go",
            Self::Compiler => "of gcc",
        }
    }
}

/// Bytes or text, or else the tool's reason for refusing.
pub type Answer = Result<Vec<u8>, String>;

/// What a check finds wrong first.
pub type Verdict = Result<(), String>;

/// A check under way.
pub type Task<'a> = Pin<Box<dyn Future<Output = Verdict> + 'a>>;

struct Query {
    questions: Vec<String>,
    answers: Rc<Cell<Option<Vec<Answer>>>>,
}

/// The questions that the checks of one thread have open.
#[derive(Default)]
pub struct Oracles(RefCell<BTreeMap<Tool, Vec<Query>>>);

impl Oracles {
    /// One answer for each question.
    pub async fn ask(&self, tool: &Tool, questions: &[String]) -> Vec<Answer> {
        if questions.is_empty() {
            return Vec::new();
        }
        let answers = Rc::new(Cell::new(None));
        let query = Query { questions: questions.to_vec(), answers: answers.clone() };
        self.0.borrow_mut().entry(tool.clone()).or_default().push(query);
        poll_fn(|_| answers.take().map_or(Poll::Pending, Poll::Ready)).await
    }

    /// The same for a tool that answers with text, which is empty where it refuses.
    pub async fn read(&self, tool: &Tool, questions: &[String]) -> Vec<String> {
        let text = |answer: Answer| String::from_utf8_lossy(&answer.unwrap_or_default()).into();
        self.ask(tool, questions).await.into_iter().map(text).collect()
    }

    /// Runs all `tasks` to their ends.
    pub fn run(&self, tasks: Vec<Task<'_>>, report: &Report) -> io::Result<Vec<Verdict>> {
        let mut verdicts = vec![Ok(()); tasks.len()];
        let mut waiting: Vec<_> = tasks.into_iter().enumerate().collect();
        let mut context = Context::from_waker(Waker::noop());
        while !waiting.is_empty() {
            waiting.retain_mut(|(index, task)| {
                task.as_mut().poll(&mut context).map(|it| verdicts[*index] = it).is_pending()
            });
            for (tool, queries) in self.0.take() {
                report.count(tool.answers_are_called(), answer_all(&tool, &queries)?);
            }
        }
        Ok(verdicts)
    }
}

/// Asks each distinct question once, and counts them.
fn answer_all(tool: &Tool, queries: &[Query]) -> io::Result<usize> {
    let (mut places, mut distinct) = (HashMap::new(), Vec::new());
    for question in queries.iter().flat_map(|query| &query.questions) {
        places.entry(question).or_insert_with(|| {
            distinct.push(question.as_str());
            distinct.len() - 1
        });
    }
    let answers = tool.answer(&distinct)?;
    if answers.len() != distinct.len() {
        let (asked, given) = (distinct.len(), answers.len());
        return Err(io::Error::other(format!(
            "{tool:?} gave {given} answers to {asked} questions"
        )));
    }
    for query in queries {
        let own = query.questions.iter().map(|question| answers[places[question]].clone());
        query.answers.set(Some(own.collect()));
    }
    Ok(distinct.len())
}

/// Bytes as a question to a disassembler.
pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:#04x} ")).collect()
}

/// Runs a tool to its end, and names it if it is missing.
fn output_of(command: &mut Command) -> io::Result<Output> {
    command.env("LC_ALL", "C").output().map_err(|error| {
        io::Error::other(format!("{} is needed: {error}", command.get_program().display()))
    })
}

fn failure(tool: &str, output: &Output) -> io::Error {
    io::Error::other(format!("{tool} failed: {}", String::from_utf8_lossy(&output.stderr)))
}

/// The messages about the file `name`, each with the index of its line.
fn blamed_lines<'a>(messages: &'a str, name: &'a str) -> impl Iterator<Item = (usize, &'a str)> {
    messages.lines().filter_map(move |message| {
        let rest = message.split_once(name)?.1.strip_prefix(':')?;
        let digits = rest.find(|c: char| !c.is_ascii_digit()).unwrap_or(rest.len());
        Some((rest[..digits].parse::<usize>().ok()?.checked_sub(1)?, message))
    })
}
