//! Sources whose output from `-E -P` must be `NAME.expected`, apart from blank lines and the width
//! of spaces.

use libtest_mimic::Failed;
use rcc_tests::toolchain;

use crate::case::{Case, expect_same};

pub fn check(case: &Case) -> Result<(), Failed> {
    let expected =
        case.companion("expected").ok_or("there is no .expected file beside the test")?;
    let (directory, file) =
        case.path.parent().zip(case.path.file_name()).ok_or("the test is no file")?;
    let compiler = toolchain::rcc().args(["-E", "-P"]).args(case.flags()).arg(file);
    let actual = compiler.in_directory(directory).run()?;
    expect_same(&compact(&actual), &compact(&std::fs::read_to_string(expected)?))
}

fn compact(text: &str) -> String {
    let lines = text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "));
    lines.filter(|line| !line.is_empty()).map(|line| line + "\n").collect()
}
