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
        (r#"(name: "a", bits: "0:32", needs: "sve"),"#, "no file's `features` has `sve`"),
        (r#"(name: "a", bits: "0:32", only: "B8"),"#, "no fold of this row has a member `B8`"),
        (r#"(name: "a", args: "<d>", bits: "0:32"),"#, "nor an earlier register"),
        (r#"(name: "a", args: "<d:R.b*9>", bits: "0:27 d:5"),"#, "is of no known kind"),
        (r#"(name: "a", args: "?<i:u2=4>?", bits: "0:30 i:2"),"#, "cannot have that value"),
        (r#"(name: "", bits: "0:32"),"#, "the row has no mnemonic"),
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

/// Each method of a table, with the enums that it takes and how many of their members it has.
fn methods(table: &str) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("toy.ron"), table).unwrap();
    let table = &Tables::load(&[folder.path()]).unwrap().fixed[0];
    let methods = table.methods.iter().map(|method| {
        let enums: Vec<_> = method.folds.iter().map(|&fold| &*table.folds[fold].name).collect();
        format!("{}({}) {}", method.name, enums.join(", "), method.choices(table).count())
    });
    methods.collect()
}

#[test]
fn a_table_of_the_first_schema_has_the_methods_that_it_had() {
    let table = r#"FixedWidth(schema: 1, arch: "toy", order: Big,
        registers: {"R": (type: "Gpr", numbers: true, names: "0=0 r0..31 r0,r1=0")},
        folds: {
            "Size": (doc: "", columns: "size", members: {"W": "0", "X": "1"}),
            "Record": (doc: "", columns: "dot rc", members: {"No": "- 0", "Yes": ". 1"}),
            "List": (doc: "", columns: "open close", members: {"Braces": "{ }"}),
        },
        rows: [
            (name: "li", args: "<d:R>, <i:@s16>", bits: "14:6 d:5 0:5 i:16", role: Alias, method: "li"),
            (name: "add{dot} plus{dot}", args: "<d:R>?, #<i:u3>?", bits: "{size} {rc} 1:22 d:5 i:3"),
            (name: "ld", args: "{open}<d:R>{close}", bits: "1:27 d:5", rules: "d!=0", role: Input),
        ])"#;
    assert_eq!(methods(table), ["li() 1", "add(Size) 2", "add_dot(Size) 2"]);
}

#[test]
fn shaped_methods_are_named_for_their_operands_and_shared_between_rows() {
    let table = r#"FixedWidth(schema: 2, arch: "toy", naming: Shaped,
        registers: {"V": (names: "v0..31"), "X": (letter: "r", names: "x0..31")},
        folds: {
            "Lanes": (doc: "", columns: "t size", members: {"B": "b 00", "H": "h 01", "S": "s 10"}),
            "Count": (doc: "", columns: "n", members: {"One": "1", "Two": "2"}),
        },
        rows: [
            (name: "neg", args: "<d:V>.{t}", bits: "1:25 {size} d:5", only: "B"),
            (name: "neg", args: "<d:V>.{t}", bits: "2:25 {size} d:5", except: "B S"),
            (name: "ld", args: "<t:V.b*{n}>, [<a:X>]", bits: "3:20 {n}:2 a:5 t:5", method: "+post"),
            (name: "inc", args: "<d:V>, <d>?, #<i:1..4=1>?", bits: "7:25 i-1:2 d:5"),
            (name: "yield", bits: "0:32"),
        ])"#;
    let expected = [
        "neg_v(Lanes) 2",
        "ld_vr_post() 1",
        "ld_v2r_post() 1",
        "inc_vi() 1",
        "inc_v() 1",
        "yield_() 1",
    ];
    assert_eq!(methods(table), expected);
}
