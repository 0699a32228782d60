//! The checks of the x86-64 tables.

mod completeness;
#[cfg(test)]
mod corrupted;
mod decoder;
mod encodings;
mod iced;
mod instruction;
mod spellings;

mod driver {
    include!(concat!(env!("OUT_DIR"), "/x86_64_driver.rs"));
}

use std::io;

use rcc_encoder_gen::x86_64::check::{Case, Checker, Depth, Mismatch};
use rcc_encoder_gen::x86_64::{Form, Table};
use rcc_isa::x86_64::dynamic;

use crate::report::{Options, Report, in_parallel};

/// What every check works with.
struct Run<'a> {
    checker: Checker<'a>,
    report: &'a Report,
    /// The run-time counterpart of each form in the tables.
    forms: Vec<dynamic::Form>,
}

pub fn verify(table: &Table, options: &Options, report: &Report) -> io::Result<()> {
    let checker = Checker::new(table, driver::drive)?;
    let run = Run { checker, report, forms: dynamic::Form::all().collect() };
    let is_selected = |&index: &usize| {
        let form = &table.forms[index];
        options.selects(&[&form.name, &form.att], &form.at.path)
    };
    let forms: Vec<_> = (0..table.forms.len()).filter(is_selected).collect();
    report.count("forms", forms.len());
    let (depth, batch) = if options.is_full { (Depth::Full, 24) } else { (Depth::Quick, 1024) };
    in_parallel("x86-64 encodings", &Vec::from_iter(forms.chunks(batch)), |forms| {
        encodings::check(&run, &run.cases(forms, depth))
    })?;
    in_parallel("x86-64 text and effects", &Vec::from_iter(forms.chunks(1024)), |forms| {
        let cases = run.cases(forms, Depth::Quick);
        encodings::check_shadowed(&run, &cases)?;
        spellings::check_intel(&run, &cases)?;
        spellings::check_other_names(&run, &cases)?;
        iced::check(&run, &cases);
        Ok(())
    })?;
    if options.filters.is_empty() {
        decoder::check_random_bytes(report, depth);
        completeness::check(&run)?;
    }
    Ok(())
}

impl Run<'_> {
    fn cases(&self, forms: &[usize], depth: Depth) -> Vec<Case> {
        forms.iter().flat_map(|&form| self.checker.cases(form, depth)).collect()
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
