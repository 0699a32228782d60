//! The `encoder-gen` command, on small tables.

use std::fs;
use std::process::Command;

/// The exit status and all the output of a command on a table called `my table.ron`.
fn run(arguments: &[&str], table: impl AsRef<[u8]>) -> (i32, String) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("my table.ron"), table).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_encoder-gen"));
    let output = command.args(arguments).arg("my table.ron").current_dir(&folder).output().unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
    )
}

/// A table whose first row is on line 2.
fn table(rows: &str) -> String {
    format!("X86_64(schema: 1, features: {{\"avx\": \"\"}}, rows: [\n{rows}\n])")
}

const NEG: &str = r#"(name: "neg", sizes: [32, 64], args: "rw:r/m", enc: "F7 /3"),"#;

#[test]
fn each_mistake_in_a_row_has_its_place() {
    let cases = [
        (r#"(name: "a", enc: "0G"),"#, "2:19: error: `0G` is not a hexadecimal byte"),
        (r#"(name: "a", enc: "FF+1"),"#, "2:19: error: `FF+1` is more than a byte"),
        (r#"(name: "a", enc: "FF /8"),"#, "2:19: error: `/8` is not `/r` or `/0` to `/7`"),
        (
            r#"(name: "a", enc: ""),"#,
            "2:19: error: an encoding is `[prefix] [map] opcode [ModR/M]`",
        ),
        (r#"(name: "a", args: "r33", enc: "90"),"#, "2:20: error: in `a`, `r33` is not an operand"),
        (
            r#"(name: "a", args: "r32, r32", enc: "0F 2A"),"#,
            "2:20: error: in `a`, the encoding has no field for `r32`",
        ),
        (
            r#"(name: "a", args: "r/m32", enc: "01 /r"),"#,
            "2:20: error: in `a`, the encoding has `/r` or `+r`, but no register goes there",
        ),
        (
            r#"(name: "a", enc: "90", flags: "w:q"),"#,
            "2:32: error: `q` is none of the flags `oszapcdi`",
        ),
        (
            r#"(name: "a", enc: "90", needs: "sse9"),"#,
            "2:32: error: `sse9` is neither an option nor in any table's `features`",
        ),
        (
            r#"(name: "a", enc: "90", kin: "b:commutes"),"#,
            "2:30: error: this names none of the row's mnemonics",
        ),
        (r#"(name: "a{x}", enc: "90"),"#, "2:9: error: `{x}` has no value here"),
        (
            r#"(name: "a b", enc: "90"),"#,
            "2:9: error: `a b` is not a name: use letters, digits and `_`, starting with a letter",
        ),
        (r#"(name: "a", sizes: [24], enc: "90"),"#, "2:9: error: a size is 8, 16, 32 or 64"),
        (r#"(name: "bind", enc: "90"),"#, "2:9: error: `bind` is taken: give the row a `method`"),
        (
            r#"(name: "a", enc: "90", vex: "avx"),"#,
            "2:19: error: a VEX or EVEX encoding is `[66|F2|F3] map opcode`",
        ),
    ];
    for (row, message) in cases {
        assert_eq!(run(&["check"], table(row)), (1, format!("my table.ron:{message}\n")));
    }
}

#[test]
fn a_misspelt_field_and_another_version_are_refused() {
    let (status, message) = run(&["check"], table(r#"(name: "a", encoding: "90"),"#));
    assert!(status == 1 && message.starts_with("my table.ron:2:13: error: "), "{message}");
    assert!(message.contains("`encoding`"), "{message}");
    let (status, message) = run(&["check"], "X86_64(schema: 3, future: 1)");
    assert!(
        status == 1 && message.ends_with("the table has schema 3; this generator reads 1 and 2\n"),
        "{message}"
    );
}

#[test]
fn duplicates_and_ambiguous_encodings_name_both_rows() {
    let expected =
        "my table.ron:3:9: error: `neg r/m32` is a duplicate of the form at my table.ron:2:9\n";
    assert_eq!(run(&["check"], table(&format!("{NEG}\n{NEG}"))), (1, expected.into()));

    let rival = r#"(name: "flip", args: "rw:m32", enc: "F7 /3"),"#;
    let (status, message) = run(&["check"], table(&format!("{NEG}\n{rival}")));
    let start = "my table.ron:3:9: error: `flip m32` is ambiguous: `F7 /3` also decodes to `neg r/m32` at my table.ron:2:9";
    assert!(status == 1 && message.starts_with(start), "{message}");

    let alias = rival.replace("),", ", alias: true),");
    assert_eq!(
        run(&["check"], table(&format!("{NEG}\n{alias}"))),
        (0, "3 forms, no errors\n".into())
    );
}

#[test]
fn a_table_may_have_a_byte_order_mark_crlf_and_latin_1_comments() {
    let text = table(NEG).replace('\n', "\r\n");
    let saved = [b"\xEF\xBB\xBF// caf\xE9\r\n", text.as_bytes()].concat();
    assert_eq!(run(&["emit"], saved), run(&["emit"], table(NEG)));
}

#[test]
fn list_shows_the_forms_of_a_mnemonic() {
    let expected =
        "neg r/m32  F7 /3          my table.ron:2:9\nneg r/m64  REX.W F7 /3    my table.ron:2:9\n";
    assert_eq!(run(&["list", "neg"], table(NEG)), (0, expected.into()));
    assert_eq!(
        run(&["list", "not"], table(NEG)),
        (1, "error: the tables have no mnemonic `not`\n".into())
    );
}

#[test]
fn emit_prints_formatted_rust() {
    let (status, source) = run(&["emit"], table(NEG));
    assert_eq!(status, 0);
    assert!(source.contains("\n    /// - `neg r/m64`\n    #[inline]\n    pub fn neg<"), "{source}");
}
