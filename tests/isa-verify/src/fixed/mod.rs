//! The checks of the tables whose instructions are 32 bits wide.

mod completeness;
mod forms;
mod rows;

use std::io;

use isa_drivers::{aarch64, powerpc};
use rcc_encoder_gen::fixed::Table;
use rcc_encoder_gen::llvm_mc::{Assembled, LlvmMc};
use rcc_isa::fixed::{Architecture, Assembler, Instruction, InstructionSet, WIDTH};

pub use self::rows::{Facts, Rows};
use crate::report::{Options, Report};

/// What the typed encoder makes of a form's operands: `None` if the form has no method.
type Typed = Option<Result<Vec<u8>, rcc_isa::Error>>;

/// An architecture, as the checks see it.
#[derive(Clone, Copy)]
struct Subject {
    name: &'static str,
    set: &'static InstructionSet,
    typed: fn(usize, &[i64]) -> Typed,
    llvm_arguments: &'static [&'static str],
    /// The forms that llvm-mc lacks, by mnemonic or by operands. The tests of `rcc-isa` check them.
    unknown_to_llvm: &'static [&'static str],
    scope: &'static completeness::Scope,
}

static SUBJECTS: [Subject; 2] = [
    Subject {
        name: "aarch64",
        set: &rcc_isa::aarch64::INSTRUCTIONS,
        typed: |form, values| typed(|asm| aarch64::drive(asm, form, values)),
        // Some aliases look for their own feature, which `all` does not stand in for.
        llvm_arguments: &["-triple=aarch64-linux-gnu", "-mattr=+all,+sve,+xs"],
        // gcc writes a byte as a negative number.
        unknown_to_llvm: &["<d:V>.{b}, #<i:-128..-1>"],
        scope: &completeness::AARCH64,
    },
    Subject {
        name: "powerpc",
        set: &rcc_isa::powerpc::INSTRUCTIONS,
        typed: |form, values| typed(|asm| powerpc::drive(asm, form, values)),
        llvm_arguments: &["-triple=powerpc-linux-gnu"],
        unknown_to_llvm: &[
            "lswx",
            "stswx",
            "mcrxr",
            "eciwx",
            "ecowx",
            "mtfsb0.",
            "mtfsb1.",
            "<e:-16..-1>, <d:{q_reg}>, <b:{q_reg}>, <m:u2>",
        ],
        scope: &completeness::POWERPC,
    },
];

pub fn verify(tables: &[Table], options: &Options, report: &Report) -> io::Result<()> {
    let llvm = LlvmMc::find()?;
    for table in tables {
        let subject = SUBJECTS.iter().find(|subject| subject.name == table.arch);
        let subject =
            subject.ok_or_else(|| io::Error::other(format!("{} has no oracle", table.arch)))?;
        let set = interpret(table);
        // The methods were generated from the tables that this program was built with.
        let typed = if set == subject.set { subject.typed } else { |_: usize, _: &[i64]| None };
        let subject = &Subject { set, typed, ..*subject };
        let is_named = options.filters.contains(&table.arch);
        let is_selected = |&index: &usize| {
            let form = &table.forms[index];
            (is_named || options.selects(&[&form.mnemonic], &form.at.path))
                && subject.unknown_to_llvm.iter().all(|&it| it != form.mnemonic && it != form.args)
        };
        let selected: Vec<_> = (0..table.forms.len()).filter(is_selected).collect();
        report.count("forms", selected.len());
        let check = Check { subject, table, llvm: &llvm, options, report };
        check.forms(&selected)?;
        if is_named || options.filters.is_empty() {
            check.completeness()?;
        }
    }
    Ok(())
}

/// The set that `rcc-isa` would have if it were built from `table`. It is never freed.
pub(super) fn interpret(table: &Table) -> &'static InstructionSet {
    let image = table.image();
    Box::leak(Box::new(InstructionSet::from_image(image.words.leak(), image.text.leak())))
}

struct Check<'a> {
    subject: &'a Subject,
    table: &'a Table,
    llvm: &'a LlvmMc,
    options: &'a Options,
    report: &'a Report,
}

impl Check<'_> {
    /// What llvm-mc makes of each line. Unless it refuses one, they can go through as one text.
    fn assemble(&self, lines: &[&str]) -> io::Result<Vec<Assembled>> {
        let arguments = self.subject.llvm_arguments;
        if !lines.iter().any(|line| line.starts_with("movprfx"))
            && let Ok(bytes) = self.llvm.assemble(arguments, &(lines.join("\n") + "\n"))?
            && bytes.len() == lines.len() * WIDTH
        {
            return Ok(bytes.chunks(WIDTH).map(|word| Ok(word.to_vec())).collect());
        }
        // It refuses most of what may follow this prefix, but not a breakpoint.
        let closed = lines.iter().map(|&line| match line.starts_with("movprfx") {
            true => format!("{line}; brk #0"),
            false => line.into(),
        });
        let closed = Vec::from_iter(closed);
        let mut outcomes =
            self.llvm.assemble_each(arguments, &Vec::from_iter(closed.iter().map(|it| &**it)))?;
        for (outcome, _) in outcomes.iter_mut().zip(lines).filter(|it| it.1.starts_with("movprfx"))
        {
            outcome.iter_mut().for_each(|bytes| bytes.truncate(WIDTH));
        }
        Ok(outcomes)
    }
}

fn typed<A: Architecture>(drive: impl FnOnce(&mut Assembler<A>) -> Option<()>) -> Typed {
    let (mut asm, mut bytes) = (Assembler::new(), Vec::new());
    drive(&mut asm)?;
    Some(asm.finish(&mut bytes).map(|()| bytes))
}

impl Subject {
    /// Runs the matcher on a line whose expressions are numbers, or distances such as `.+8`.
    fn parse(&self, line: &str) -> Result<Instruction, rcc_isa::ErrorKind> {
        let (mnemonic, operands) = line.split_once([' ', '\t']).unwrap_or((line, ""));
        let evaluate = |text: &[u8]| {
            let text = str::from_utf8(text).ok()?.trim_start_matches('.');
            match text.strip_prefix("0x") {
                Some(digits) => u64::from_str_radix(digits, 16).ok().map(|bits| bits as i64),
                None => text.parse().ok(),
            }
        };
        let parsed = self.set.parse(mnemonic.as_bytes(), operands.as_bytes(), evaluate);
        parsed.map(|(instruction, _)| instruction)
    }
}
