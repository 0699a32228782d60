//! Builds `outside-crate` away from the workspace, as a user of the two libraries would.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;

use pretty_assertions::assert_eq;

const FILES: [&str; 4] =
    ["build.rs", "src/lib.rs", "examples/mistyped.rs", "tables/x86_64-extra.ron"];

fn create(folder: &Path) {
    let package = Path::new(env!("CARGO_MANIFEST_DIR"));
    for file in FILES {
        fs::create_dir_all(folder.join(file).parent().unwrap()).unwrap();
        fs::copy(package.join("tests/outside-crate").join(file), folder.join(file)).unwrap();
    }
    fs::copy(package.join("../../Cargo.lock"), folder.join("Cargo.lock")).unwrap();
    let (isa, generator) = (package.join("../../isa"), package.join("../../encoder-gen"));
    let manifest = format!(
        r#"
        package = {{ name = "outside", edition = "2024" }}
        profile.dev.debug = false
        dependencies.rcc-isa.path = {isa:?}
        build-dependencies.rcc-encoder-gen = {{ path = {generator:?}, default-features = false }}
        dev-dependencies.rcc-encoder-gen = {{ path = {generator:?}, default-features = false, features = ["cross-check"] }}
        "#
    );
    fs::write(folder.join("Cargo.toml"), manifest).unwrap();
}

/// Whether the command succeeds, and all that it prints.
fn cargo(folder: &Path, arguments: &[&str]) -> (bool, String) {
    let mut command = Command::new(env!("CARGO"));
    command.args(arguments).args(["--offline", "--message-format=short"]).current_dir(folder);
    command.env("CARGO_TARGET_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("outside-crate"));
    let output = command.output().unwrap();
    (
        output.status.success(),
        String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into(),
    )
}

#[test]
fn another_crate_generates_an_encoder_and_cannot_mistype_operands() {
    let folder = tempfile::tempdir().unwrap();
    create(folder.path());

    let (has_passed, output) = cargo(folder.path(), &["test", "--lib"]);
    assert!(has_passed && output.contains("3 passed") && !output.contains("warning"), "{output}");

    let (_, output) = cargo(folder.path(), &["build", "--example", "mistyped"]);
    let line_of =
        |error: &str| error.strip_prefix("examples/mistyped.rs:")?.split(':').next()?.parse().ok();
    let refused: BTreeSet<usize> = output.lines().filter_map(line_of).collect();
    let source = include_str!("outside-crate/examples/mistyped.rs").lines().zip(1..);
    let marked = source.filter(|(line, _)| line.contains("// error")).map(|(_, number)| number);
    assert_eq!(refused, marked.collect(), "{output}");
    assert!(output.contains("the instruction has no form that takes `("), "{output}");
}
