//! Proves that the cross-check can fail, on an encoder generated from `corrupted.ron`.

#[allow(dead_code, reason = "only the cross-check calls this encoder")]
mod generated {
    include!(concat!(env!("OUT_DIR"), "/corrupted.rs"));
    include!(concat!(env!("OUT_DIR"), "/corrupted_check.rs"));
}

/// The encoder's and llvm-mc's bytes, from the mismatch that names the table's `line`.
fn mismatch_on<'a>(report: &'a str, line: u32, mnemonic: &str) -> (&'a str, &'a str) {
    let place = format!("corrupted.ron:{line}:17: mismatch: {mnemonic} ");
    let mut lines = report.lines().skip_while(|line| !line.contains(&place)).skip(1);
    (lines.next().expect(report), lines.next().expect(report))
}

#[test]
fn finds_a_wrong_opcode_prefix_rex_w_and_operand_order() {
    let report = generated::cross_check().unwrap_err();
    assert_eq!(report.matches("mismatch").count(), 4, "{report}");

    let (ours, theirs) = mismatch_on(&report, 6, "addl");
    assert!(ours.contains("opcode[09] ModR/M[") && theirs.contains("opcode[01] ModR/M["));
    let (ours, theirs) = mismatch_on(&report, 7, "addsd");
    assert!(ours.contains("prefix[f3]") && theirs.contains("prefix[f2]"));
    let (ours, theirs) = mismatch_on(&report, 8, "negq");
    let has_rex_w = |bytes: &str| bytes.contains("REX[48]") || bytes.contains("REX[49]");
    assert!(!has_rex_w(ours) && has_rex_w(theirs));
    let (ours, theirs) = mismatch_on(&report, 9, "movhlps");
    assert!(ours.contains("opcode[0f 12]") && theirs.contains("opcode[0f 12]"));
}
