//! Compares a generated encoder with llvm-mc.
//!
//! Each form is swept over its operands. A [`Case`] is written as text, from its mnemonic and
//! operands alone, for llvm-mc; and it is sent through every typed method that can express it.

mod case;
mod mismatch;
mod route;
mod sweep;
pub mod text;

use std::io;

pub use case::{Address, AddressBase, Case, HIGH_BYTE, Standing, Value};
pub use mismatch::{Mismatch, label_bytes};
pub use route::Call;
use route::Route;
pub use sweep::Depth;

use super::{Mode, Table};
use crate::llvm_mc::{Assembled, LlvmMc};

pub const TARGET: &str = "-triple=x86_64-linux-gnu";

/// The generated function that makes one call of a typed method and appends its bytes.
pub type Driver = fn(&Call<'_>, &mut Vec<u8>) -> Result<(), String>;

/// What llvm-mc must be told to disassemble for `mode`.
pub fn target(mode: Mode) -> &'static str {
    [TARGET, "-triple=i386-linux-gnu", "-triple=i386-linux-code16"][mode as usize]
}

/// The cases for one form in one mode, which are the same on every run. There are none in a mode that
/// lacks the form.
pub fn cases(table: &Table, form: usize, mode: Mode, depth: Depth) -> Vec<Case> {
    sweep::sweep(table, form, &case::rivals_of(table, form), mode, depth)
}

pub struct Checker<'t> {
    pub table: &'t Table,
    pub llvm: LlvmMc,
    driver: Driver,
    /// For each form, the ways to reach it through the typed methods.
    routes: Vec<Vec<Route>>,
    /// For each form, the earlier ones that might take the same operands.
    rivals: Vec<Vec<usize>>,
}

impl<'t> Checker<'t> {
    pub fn new(table: &'t Table, driver: Driver) -> io::Result<Self> {
        let (routes, rivals) = (route::routes(table), case::rivals(table));
        Ok(Self { table, llvm: LlvmMc::find()?, driver, routes, rivals })
    }

    /// The same as [`cases`].
    pub fn cases(&self, form: usize, mode: Mode, depth: Depth) -> Vec<Case> {
        sweep::sweep(self.table, form, &self.rivals[form], mode, depth)
    }

    /// The case in AT&T syntax, on one line.
    pub fn text(&self, case: &Case, out: &mut String) {
        text::line(&self.table.forms[case.form], case, out);
    }

    /// What must stand before the case's text for llvm-mc to choose its form.
    pub fn hint(&self, case: &Case) -> &'static str {
        text::hint(&self.table.forms[case.form], case)
    }

    /// The instruction alone, without hints for the assembler or padding for a jump.
    pub fn instruction_text(&self, case: &Case, out: &mut String) {
        text::instruction(&self.table.forms[case.form], case, out);
    }

    /// Appends the bytes that every typed method gives for the case, and counts those methods.
    pub fn encode_typed(&self, case: &Case, out: &mut Vec<u8>) -> Result<usize, String> {
        let start = out.len();
        let mut count = 0;
        for route in self.routes[case.form].iter().filter(|route| route.admits(case)) {
            let end = out.len();
            (self.driver)(&route.call(case), out)?;
            if count > 0 {
                if out[start..end] != out[end..] {
                    let (first, other) = (&out[start..end], &out[end..]);
                    return Err(format!(
                        "`{}` gives {other:02x?}, others {first:02x?}",
                        route.name
                    ));
                }
                out.truncate(end);
            }
            count += 1;
        }
        Ok(count)
    }

    /// Whether a typed method can express the case. A form that is only for text has none.
    pub fn is_typed(&self, case: &Case) -> bool {
        // `push` extends its immediate to 64 bits, whichever mode it is in.
        let is_unsigned_32 =
            case.mode == Mode::Bits32 && matches!(case.values[0], Value::Imm(0x8000_0000..));
        matches!(case.standing, Standing::Preferred | Standing::NeedsVexHint)
            && !is_unsigned_32
            && case.mode != Mode::Bits16
            && case.address().is_none_or(|it| it.bits > 16)
            && !self.routes[case.form].is_empty()
    }

    /// The cases, all of one mode, on which `encode` and llvm-mc differ.
    pub fn compare(
        &self,
        cases: &[Case],
        encode: impl Fn(&Case, &mut Vec<u8>) -> Result<(), String>,
    ) -> io::Result<Vec<Mismatch>> {
        self.compare_text(cases, &[], |case, out| self.text(case, out), encode)
    }

    /// The same, with another source of text and with options for llvm-mc.
    pub fn compare_text(
        &self,
        cases: &[Case],
        options: &[&str],
        write: impl Fn(&Case, &mut String),
        encode: impl Fn(&Case, &mut Vec<u8>) -> Result<(), String>,
    ) -> io::Result<Vec<Mismatch>> {
        let arguments = [&[TARGET], options].concat();
        let (mut source, mut ours) = (String::new(), Vec::new());
        let mut all_encode = true;
        for case in cases {
            write(case, &mut source);
            source.push('\n');
            all_encode &= encode(case, &mut ours).is_ok();
        }
        if all_encode && self.llvm.assemble(&arguments, &source)? == Ok(ours) {
            return Ok(Vec::new());
        }
        let lines: Vec<_> = source.lines().collect();
        let outcomes = self.llvm.assemble_each(&arguments, &lines)?;
        let mismatches =
            cases.iter().zip(lines).zip(outcomes).filter_map(|((case, line), theirs)| {
                let mut bytes = Vec::new();
                let ours: Assembled = encode(case, &mut bytes).map(|()| bytes);
                let form = &self.table.forms[case.form];
                (ours.is_err() || ours != theirs).then(|| Mismatch::new(form, line, &ours, &theirs))
            });
        Ok(mismatches.collect())
    }
}

/// Runs every form of `table` through `driver` and llvm-mc, and counts the encodings.
pub(crate) fn check_all(table: &Table, driver: Driver) -> Result<usize, String> {
    let checker = Checker::new(table, driver).map_err(|error| error.to_string())?;
    let (mut count, mut reports) = (0, Vec::new());
    for form in 0..table.forms.len() {
        let mut cases = checker.cases(form, Mode::Bits64, Depth::Full);
        cases.retain(|case| checker.is_typed(case));
        count += cases.len();
        let encode = |case: &Case, out: &mut Vec<u8>| checker.encode_typed(case, out).map(drop);
        let mismatches = checker.compare(&cases, encode).map_err(|error| error.to_string())?;
        reports.extend(mismatches.first().map(Mismatch::to_string));
    }
    if reports.is_empty() { Ok(count) } else { Err(reports.join("\n")) }
}
