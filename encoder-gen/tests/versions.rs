//! Tables of version 1 mean what their successors do.

use rcc_encoder_gen::x86_64::{Home, Tier, emit_encoder};
use rcc_encoder_gen::{Tables, lines};

fn encoder(version: u32, rows: &str) -> Result<String, String> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(
        folder.path().join("table.ron"),
        format!("X86_64(schema: {version}, rows: [{rows}])"),
    )
    .unwrap();
    let tables = Tables::load(&[folder.path()]).map_err(|errors| errors.to_string())?;
    Ok(lines(&emit_encoder(&tables.x86_64, Tier::ALL, Home::Outside)))
}

const OLD: &str = r#"
    (name: "not", sizes: [16, 32], args: "rw:r/m", enc: "F7 /2", prefix: "lock"),
    (name: "scasb", enc: "AE", prefix: Some("repe repne")),
    (name: "jecxz", args: "rel8", enc: "67 E3", prefix: None),
"#;

const NEW: &str = r#"
    (name: "not", sizes: [16, 32], args: "rw:r/m", enc: "F7 /2", prefix: [Lock]),
    (name: "scasb", enc: "AE", prefix: [Repe, Repne]),
    (name: "jecxz", args: "rel8", enc: "E3 a32"),
"#;

#[test]
fn version_1_gives_the_encoder_of_version_2() {
    let old = encoder(1, OLD).unwrap();
    assert!(old.contains("lock_not") && old.contains("repne_scasb"));
    assert_eq!(old, encoder(2, NEW).unwrap());
}

#[test]
fn version_2_has_no_strings_for_its_enums() {
    assert!(encoder(2, OLD).unwrap_err().contains("`prefix` is a list, such as `[Lock]`"));
    let unknown = encoder(2, r#"(name: "a", enc: "90", prefix: [Lck])"#).unwrap_err();
    assert!(unknown.contains("Lck") && unknown.contains("Lock"), "{unknown}");
}
