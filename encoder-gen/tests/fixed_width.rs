//! The mistakes in a fixed-width table that the generator must find.

use std::fs;

use rcc_encoder_gen::Tables;

/// The messages about a table whose first row is on line 2.
fn mistakes(rows: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    let head = r#"FixedWidth(schema: 1, arch: "toy", registers: {"R": (names: "r0..31")}, rows: ["#;
    fs::write(folder.path().join("toy.ron"), format!("{head}\n{rows}\n])")).unwrap();
    Tables::load(&[folder.path()]).err().map(|errors| errors.to_string()).unwrap_or_default()
}

#[test]
fn a_correct_row_has_no_mistakes() {
    assert_eq!(mistakes(r#"(name: "a", args: "<d:R>, <i:s16^2>", bits: "5:11 d:5 i:16"),"#), "");
}

#[test]
fn each_mistake_has_its_line() {
    let cases = [
        (r#"(name: "a", bits: "0:31"),"#, "there are 31 bits, not 32"),
        (r#"(name: "a", bits: "0:31 11"),"#, "there are more than 32 bits"),
        (r#"(name: "a", bits: "0:30 12"),"#, "`12` is not `0110`"),
        (r#"(name: "a", bits: "0:27 d:5"),"#, "there is no operand `d`"),
        (r#"(name: "a", args: "<d:R>", bits: "0:32"),"#, "no field holds `d`"),
        (r#"(name: "a", args: "<d:Q>", bits: "0:27 d:5"),"#, "`<d:Q>` is of no known kind"),
        (r#"(name: "a", args: "<d:R>, <d:R>", bits: "0:27 d:5"),"#, "two operands are called `d`"),
        (r#"(name: "a", args: "<d:R>", bits: "0:27 d:5", rules: "d>1"),"#, "`d>1` is neither"),
        (r#"(name: "a", bits: "0:32"), (name: "b", bits: "0:32"),"#, "`b` has the bits of `a`"),
        (
            r#"(name: "a", bits: "0:32"), (name: "a", bits: "1:32"),"#,
            "an earlier row has a method `a`",
        ),
    ];
    for (row, expected) in cases {
        let found = mistakes(row);
        assert!(found.contains("toy.ron:2:") && found.contains(expected), "{row}: {found}");
    }
}
