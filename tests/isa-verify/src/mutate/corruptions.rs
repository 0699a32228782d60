//! Mistakes that comparing bytes with text cannot find, each made in a small table that is right.

use std::fs;

use rcc_encoder_gen::Tables;

use super::mutant::Mutant;
use super::trial::{Bench, Fate};
use crate::facts::Facts;
use crate::proof;

const X86: &str = r#"X86_64(
    schema: 2,
    features: {"sahf": "", "sse2": "", "avx512f": "", "avx512vl": "", "bmi": ""},
    folds: {
        "ShiftOp": (doc: "", columns: "shift digit", members: {"Shr": "shr 5", "Sar": "sar 7"}),
    },
    rows: [
        (name: "div", sizes: [32], args: "r/m", enc: "F7 /6", flags: "u:oszapc", uses: "rw:rax, rw:rdx", method: ""),
        (name: "idiv", sizes: [32], args: "r/m", enc: "F7 /7", flags: "u:oszapc", uses: "rw:rax, rw:rdx", method: "idiv"),
        (name: "{shift}", sizes: [32], args: "rw:r/m, cl", enc: "D3 /{digit}", flags: "w:szpc, u:oa", family: "shift"),
        (name: "test", sizes: [16, 32], args: "r/m, r", enc: "85 /r", flags: "w:oszpc, u:a"),
        (name: "test", sizes: [16, 32], args: "r, m", enc: "85 /r", flags: "w:ozspc, u:a", alias: true),
        (name: "lahf", enc: "9F", needs: "sahf", flags: "r:szapc", uses: "w:rax"),
        (name: "scasb", sizes: [8], args: "acc?, [rdi]?", enc: "AE", att: "scasb", prefix: [Repe, Repne],
            flags: "r:d, w:oszapc", uses: "rw:rdi"),
        (name: "pshufd", args: "w:xmm, xmm/m, imm8", enc: "66 0F 70 /r", needs: "sse2"),
        (ops: {"paddd": "FE", "psubd": "FA"}, args: "w:v, v, v/m", enc: "66 0F {op} /r", sse: "sse2",
            evex: "avx512f W0 bcst", c: "paddd:add_epi32 psubd:sub_epi32", kin: "paddd:commutes"),
        (name: "movdqu", args: "w:xmm, xmm/m", enc: "F3 0F 6F /r", needs: "sse2"),
    ],
    go: (names: {"movdqu": "MOVOU", "paddd": "PADDL", "psubd": "PSUBL"}),
)"#;

const AARCH64: &str = r##"FixedWidth(
    schema: 2,
    arch: "aarch64",
    registers: {"W": (type: "GprOrZero", names: "w0..30 wzr=31")},
    folds: {
        "Cond": (doc: "", columns: "cc cc_bits", members: {"Lt": "lt 1011", "Gt": "gt 1100"}),
    },
    rows: [
        (name: "b.{cc}", args: "<target:rel19^2>", bits: "01010100 target:19 0 {cc_bits}", method: "b_if"),
        (name: "sxtb", args: "<d:W>, <n:W>", bits: "0 00 100110 0 0:6 7:6 n:5 d:5", method: "-"),
        (name: "sxth", args: "<d:W>, <n:W>", bits: "0 00 100110 0 0:6 15:6 n:5 d:5", method: "sxth"),
        (name: "udiv", args: "<d:W>, <n:W>, <m:W>", bits: "0 00 11010110 m:5 000010 n:5 d:5", rules: ""),
        (name: "svc", args: "#<i:u16>", bits: "11010100 000 i:16 000 01"),
    ],
)"##;

const POWERPC: &str = r#"FixedWidth(
    schema: 2,
    arch: "powerpc",
    order: Big,
    registers: {
        "R": (type: "GprOrR0", numbers: true, names: "%r0..31 r0..31"),
        "Moved": (type: "Gpr", numbers: true, names: "%r1..31 r1..31"),
    },
    rows: [(name: "lwzu", args: "<t:R>, <i:@s16>(<a:Moved>)", bits: "33:6 t:5 a:5 i:16", rules: "t!=a")],
)"#;

fn fate(table: &str, right: &str, wrong: &str) -> Fate {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("table.ron"), table).unwrap();
    let (tables, facts) = (Tables::load(&[folder.path()]).unwrap(), Facts::load().unwrap());
    let (files, originals) =
        (super::read(folder.path()).unwrap(), proof::all(&tables, &facts).unwrap());
    let bench = Bench::new(&files, &originals, &facts);
    let start = table.find(right).unwrap();
    let span = start..start + right.len();
    let mutant = Mutant { file: 0, span, replacement: wrong.into(), field: String::new() };
    bench.try_all(&[mutant]).unwrap().remove(0)
}

macro_rules! caught {
    ($($name:ident: $table:ident, $right:literal => $wrong:literal, by $check:literal;)*) => {$(
        #[test]
        fn $name() {
            let fate = fate($table, $right, $wrong);
            assert!(matches!(&fate, Fate::Caught(checks) if checks.contains($check)), "{fate:?}");
        }
    )*};
}

caught! {
    the_method_div_leads_to_idiv: X86, r#"method: "idiv""# => r#"method: "div""#, by "names";
    shr_leads_to_sar: X86, r#""shr 5", "Sar": "sar 7""# => r#""sar 7", "Sar": "shr 5""#, by "names";
    lt_leads_to_gt: AARCH64, r#""lt 1011", "Gt": "gt 1100""# => r#""gt 1100", "Gt": "lt 1011""#, by "names";
    the_method_sxtb_leads_to_sxth: AARCH64, r#"method: "sxth""# => r#"method: "sxtb""#, by "names";
    an_alias_has_the_wrong_access: X86, r#""r, m""# => r#""rw:r, m""#, by "effects";
    an_alias_has_the_wrong_flags: X86, "w:ozspc" => "w:ozsp", by "effects";
    an_alias_has_the_wrong_feature: X86, "alias: true" => r#"needs: "bmi", alias: true"#, by "encoding";
    a_row_loses_its_memory: X86, "xmm/m, imm8" => "xmm, imm8", by "other operands";
    a_row_loses_its_broadcast: X86, "W0 bcst" => "W0", by "encoding";
    a_row_loses_its_mask: X86, "W0 bcst" => "W0 bcst nomask", by "encoding";
    a_range_is_too_narrow: AARCH64, "<i:u16>" => "<i:0..65534>", by "nearby texts";
    a_rule_is_superfluous: AARCH64, r#"rules: """# => r#"rules: "d!=n""#, by "nearby texts";
    intrinsics_are_exchanged: X86, "add_epi32 psubd:sub_epi32" => "sub_epi32 psubd:add_epi32", by "intrinsics";
    an_intrinsic_has_the_wrong_type: X86, "add_epi32" => "add_epi32(f,v,v)", by "intrinsics";
    a_difference_commutes: X86, "paddd:commutes" => "commutes", by "intrinsics";
    lahf_loses_its_feature: X86, r#"needs: "sahf", "# => "", by "encoding";
    scas_loses_repne: X86, "[Repe, Repne]" => "[Repe]", by "encoding";
    lwzu_loses_its_rule: POWERPC, "t!=a" => "", by "nearby texts";
    a_go_spelling_means_another_instruction: X86, "MOVOU" => "MOVO", by "Go";
}

#[test]
fn a_mutant_that_does_not_load_or_changes_nothing_is_not_counted() {
    assert_eq!(fate(X86, "F7 /6", "F7 /8"), Fate::Refused);
    assert_eq!(fate(X86, "w:ozspc", "w:oszpc"), Fate::WithoutEffect);
}

/// The table lacks the forms that the check of coverage asks for, with or without the mutation.
#[test]
fn a_check_that_fails_without_the_mutation_catches_nothing() {
    let row = r#"(name: "lahf", enc: "9F", needs: "sahf", flags: "r:szapc", uses: "w:rax"),"#;
    assert_eq!(fate(X86, row, &row.replace("enc:", "modes: [64], enc:")), Fate::Survived);
}

#[test]
fn a_run_goes_on_until_enough_mutants_count() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("table.ron"), POWERPC).unwrap();
    let report =
        super::run(folder.path(), &Facts::load().unwrap(), 6, &Default::default()).unwrap();
    assert_eq!(report.counted("caught") + report.counted("survived"), 6, "{report}");
    assert!(report.counted("caught") > 0, "{report}");
}
