//! Each kind of disagreement makes the sweep fail.

use std::path::Path;

use rcc_encoder_gen::Tables;
use rcc_encoder_gen::fixed::Form;
use rcc_encoder_gen::llvm_mc::LlvmMc;

use super::super::{SUBJECTS, Subject, interpret};
use super::{AARCH64, Check, Exception, Needed, Scope, regions};
use crate::report::{Options, Report};

const ERET: u32 = 0xd69f_03e0;
const SMSTART: u32 = 0xd503_477f;
const UNALLOCATED: u32 = 0xd69f_03e1;

/// The report on three words, once `change` has been made to the form of `eret`.
fn sweep(exceptions: &'static [Exception], change: fn(&mut Form)) -> String {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../isa");
    let mut tables = Tables::load(&[folder]).unwrap().fixed;
    let table = tables.iter_mut().find(|it| it.arch == "aarch64").unwrap();
    change(table.forms.iter_mut().find(|it| it.mnemonic == "eret").unwrap());
    let scope = Box::leak(Box::new(Scope { exceptions, ..AARCH64 }));
    let subject = &Subject { set: interpret(table), scope, ..SUBJECTS[0] };
    let (llvm, report, needed) = (LlvmMc::find().unwrap(), Report::default(), Needed::default());
    let check =
        Check { subject, table, llvm: &llvm, options: &Options::default(), report: &report };
    check.sweep(&[ERET, SMSTART, UNALLOCATED], &needed).unwrap();
    check.report_unneeded(&needed);
    report.to_string()
}

#[test]
fn a_word_that_only_one_side_knows_is_reported() {
    let report = sweep(&[Exception::Mnemonics("smstart")], |form| {
        (form.mnemonic, form.bits) = ("other".into(), UNALLOCATED);
    });
    assert!(report.contains("0xd69f03e0, `eret`: "), "{report}");
    assert!(report.contains("only we read 0xd69f03e1 (other)"), "{report}");
    assert!(report.ends_with(" 2 failures"), "{report}");
}

#[test]
fn an_exception_that_does_not_apply_is_reported() {
    let report = sweep(&[Exception::Mnemonics("smstart er*")], |_| {});
    assert!(report.contains("`eret` is known, in spite of `er*`"), "{report}");
    assert!(report.contains("the exception `er*` is never needed"), "{report}");
    assert!(report.ends_with(" 2 failures"), "{report}");
}

#[test]
fn the_regions_reach_words_without_operands() {
    // eret, paciasppc, setffr and tcommit.
    let mut rare = vec![ERET, 0xdac1_a3fe, 0x252c_9000, 0xd503_307f];
    for batch in regions::AARCH64[1..].iter().flat_map(|region| region.batches(true)) {
        let words = batch.words();
        rare.retain(|word| !words.contains(word));
    }
    assert!(rare.is_empty(), "{rare:08x?}");
}
