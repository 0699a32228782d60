//! `encoder-gen check` refuses what a build would refuse, and rcc's own tables fit their width.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

fn own_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../isa")
}

/// What the command says of one table, which may lie beside a small likeness of `rcc-isa`'s source.
fn check(table: &str, is_in_isa: bool) -> String {
    let folder = tempfile::tempdir().unwrap();
    let mut files = vec![("t.ron", table)];
    if is_in_isa {
        files.extend([
            ("src/x86_64/mod.rs", "pub use memory::Mem;"),
            ("src/x86_64/jit.rs", "impl Assembler { pub fn veneer(&mut self) {} }"),
            ("src/fixed/assembler.rs", "impl<A> Assembler<A> { pub fn bind(&mut self) {} }"),
            ("src/toy.rs", "register_type! { #[doc = \"\"] Gpr, 0..32 }"),
        ]);
    }
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    let mut command = Command::new(env!("CARGO_BIN_EXE_encoder-gen"));
    let output = command.args(["check", "."]).current_dir(&folder).output().unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_eq!(output.status.success(), text.ends_with("no errors\n"), "{text}");
    text.trim_start_matches("./t.ron:").trim_end().into()
}

fn family(fold: &str, member: &str) -> String {
    format!(
        r#"X86_64(schema: 2, folds: {{"{fold}": (doc: "", columns: "c", members: {{"{member}": "0", "B": "1"}})}}, rows: [
(name: "op{{c}}", args: "rw:r/m32", enc: "F7 /{{c}}", family: "op")])"#
    )
}

fn toy(ty: &str, row: &str) -> String {
    format!(
        r#"FixedWidth(schema: 2, arch: "toy", registers: {{"R": (type: "{ty}", names: "r0..31")}}, rows: [
{row}])"#
    )
}

#[test]
fn names_that_rustc_would_refuse_have_their_row() {
    let cases = [
        (family("Kind", "A"), "2 forms, no errors"),
        (family("Kind", "match"), "2:9: error: `match` is a keyword of Rust"),
        (family("Type", "A"), "2:9: error: `type` is a keyword of Rust"),
        (family("Encoder", "A"), "2:9: error: the name of the type `Encoder` is taken"),
        (family("Option", "A"), "2:9: error: the name of the type `Option` is taken"),
        (family("Asm", "A"), "2:9: error: the name of the argument `asm` is taken"),
    ];
    for (table, expected) in cases {
        assert_eq!(check(&table, false), expected);
    }
}

#[test]
fn names_of_the_hand_written_code_are_taken() {
    let row = |name: &str| format!(r#"(name: "{name}", args: "<d:R>", bits: "0:27 d:5")"#);
    let veneer = "X86_64(schema: 2, rows: [\n(name: \"veneer\", enc: \"90\")])";
    let cases = [
        (toy("Gpr", &row("clear")), "1 forms, no errors"),
        (toy("Gpr", &row("bind")), "2:9: error: the name of the method `bind` is taken"),
        (
            toy("Gppr", &row("clear")),
            "2:9: error: rcc-isa has no type `Gppr`: give its kind a `doc` to define it",
        ),
        (veneer.into(), "2:9: error: the name of the method `veneer` is taken"),
        (family("Mem", "A"), "2:9: error: the name of the type `Mem` is taken"),
    ];
    for (table, expected) in cases {
        assert_eq!(check(&table, true), expected);
    }
}

#[test]
fn a_kin_without_its_twin_is_refused() {
    let table = r#"X86_64(schema: 2, rows: [
(name: "psllw", args: "rw:xmm, imm8", enc: "66 0F 71 /6", c: "slli_epi16", kin: "counts")])"#;
    assert_eq!(check(table, false), "2:9: error: the `kin` of `_mm_slli_epi16` finds no twin");
}

#[test]
fn our_own_tables_fit_in_120_columns() {
    let mut too_long = Vec::new();
    for path in fs::read_dir(own_folder()).unwrap().map(|entry| entry.unwrap().path()) {
        if path.extension().is_some_and(|it| it == "ron") {
            let text = fs::read_to_string(&path).unwrap();
            let lines = text.lines().zip(1..).filter(|(line, _)| line.chars().count() > 120);
            too_long.extend(lines.map(|(_, number)| format!("{}:{number}", path.display())));
        }
    }
    assert!(too_long.is_empty(), "{too_long:#?}");
}
