//! The checks of the x86-64 tables.

#[cfg(test)]
mod corrupted;

mod driver {
    include!(concat!(env!("OUT_DIR"), "/x86_64_driver.rs"));
}

use std::io;

use rcc_encoder_gen::x86_64::Table;
use rcc_encoder_gen::x86_64::check::{Case, Checker, Depth};

use crate::report::{Options, Report, in_parallel};

pub fn verify(table: &Table, options: &Options, report: &Report) -> io::Result<()> {
    let checker = Checker::new(table, driver::drive)?;
    let is_selected = |&index: &usize| {
        let form = &table.forms[index];
        options.selects(&[&form.name, &form.att], &form.at.path)
    };
    let forms: Vec<_> = (0..table.forms.len()).filter(is_selected).collect();
    report.count("forms", forms.len());
    let (depth, batch) = if options.is_full { (Depth::Full, 24) } else { (Depth::Quick, 1024) };
    in_parallel("x86-64 encodings", &Vec::from_iter(forms.chunks(batch)), |forms| {
        let mut cases: Vec<_> = forms.iter().flat_map(|&form| checker.cases(form, depth)).collect();
        cases.retain(|case| checker.is_typed(case) && !is_llvm_wrong(table, case));
        report.count("encodings", cases.len());
        for mismatch in
            checker.compare(&cases, |case, out| checker.encode_typed(case, out).map(drop))?
        {
            report.fail(&mismatch.at, &mismatch);
        }
        Ok(())
    })
}

/// llvm-mc 19 counts the disp8 of these broadcasts in bytes. The manual, the GNU assembler and
/// iced-x86 count in elements.
fn is_llvm_wrong(table: &Table, case: &Case) -> bool {
    let is_short =
        case.address().is_some_and(|address| (-1024..1024).contains(&address.displacement));
    case.broadcasts && is_short && table.forms[case.form].name.starts_with("vgf2p8affine")
}
