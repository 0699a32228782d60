//! The checks of the x86-64 tables.

mod completeness;
mod decoder;
mod encodings;
mod instruction;
mod rows;
mod spellings;

use std::io;

use rcc_encoder_gen::x86_64::check::{Case, Checker, Depth, Mismatch};
use rcc_encoder_gen::x86_64::{Form, Mode, Table};
use rcc_isa::x86_64::dynamic;

pub use self::rows::{Facts, Rows};
use crate::report::{Options, Report, in_parallel};

/// What every check works with.
struct Run<'a> {
    checker: Checker<'a>,
    facts: &'a Facts,
    report: &'a Report,
    /// The run-time counterpart of each form in the tables.
    forms: Vec<dynamic::Form>,
}

pub fn verify(table: &Table, facts: &Facts, options: &Options, report: &Report) -> io::Result<()> {
    let checker = Checker::new(table, isa_drivers::x86_64::drive)?;
    let run = Run { checker, facts, report, forms: dynamic::Form::all().collect() };
    let is_selected = |&index: &usize| {
        let form = &table.forms[index];
        options.selects(&[&form.name, &form.att, "x86_64"], &form.at.path)
    };
    let forms: Vec<_> = (0..table.forms.len()).filter(is_selected).collect();
    report.count("forms", forms.len());
    let (depth, batch) = if options.is_full { (Depth::Full, 24) } else { (Depth::Quick, 1024) };
    in_parallel("x86-64 encodings", &Vec::from_iter(forms.chunks(batch)), |forms| {
        // The other modes share all but the sizes and the addresses, which the first forms cover.
        let depth_in = |mode| if mode == Mode::Bits64 { depth } else { Depth::Quick };
        Mode::ALL
            .into_iter()
            .try_for_each(|it| encodings::check(&run, &run.cases(forms, it, depth_in(it))))
    })?;
    in_parallel("x86-64 text", &Vec::from_iter(forms.chunks(1024)), |forms| {
        for mode in Mode::ALL {
            let cases = run.cases(forms, mode, Depth::Quick);
            encodings::check_shadowed(&run, &cases)?;
            spellings::check_intel(&run, &cases)?;
            spellings::check_other_names(&run, &cases)?;
        }
        Ok(())
    })?;
    if options.filters.is_empty() {
        decoder::check_random_bytes(&run, depth);
        completeness::check(&run, depth)?;
    }
    Ok(())
}

impl Run<'_> {
    fn cases(&self, forms: &[usize], mode: Mode, depth: Depth) -> Vec<Case> {
        forms.iter().flat_map(|&form| self.checker.cases(form, mode, depth)).collect()
    }

    fn row(&self, case: &Case) -> &Form {
        &self.checker.table.forms[case.form]
    }

    fn record(&self, mismatches: impl IntoIterator<Item = Mismatch>) {
        mismatches.into_iter().for_each(|mismatch| self.report.fail(&mismatch.at, &mismatch));
    }

    fn fail(&self, case: &Case, detail: String) {
        let mut instruction = String::new();
        self.checker.instruction_text(case, &mut instruction);
        self.record([Mismatch { at: self.row(case).at.clone(), instruction, detail }]);
    }
}
