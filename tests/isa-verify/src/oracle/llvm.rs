//! llvm-mc, as an assembler and as a disassembler.

use std::collections::HashSet;
use std::io;
use std::sync::LazyLock;

use rcc_encoder_gen::llvm_mc::LlvmMc;

use super::{Answer, blamed_lines, failure};

/// An `enter` that no question has, and a part of its text in any mode and either syntax.
const SEPARATOR: (&str, &str) = ("[0xc8 0x5a 0x65 0x5a]\n", "25946, ");

pub fn llvm_mc() -> io::Result<&'static LlvmMc> {
    static FOUND: LazyLock<io::Result<LlvmMc>> = LazyLock::new(LlvmMc::find);
    FOUND.as_ref().map_err(|error| io::Error::other(error.to_string()))
}

pub(super) fn assemble(arguments: &[String], lines: &[&str]) -> io::Result<Vec<Answer>> {
    llvm_mc()?.assemble_each(&Vec::from_iter(arguments.iter().map(String::as_str)), lines)
}

/// On x86 the bytes of a question may be read as several instructions, which `; ` then joins.
pub(super) fn disassemble(arguments: &[String], questions: &[&str]) -> io::Result<Vec<Answer>> {
    let has_separators = arguments.iter().any(|it| it.contains("x86") || it.contains("i386"));
    let separator = if has_separators { SEPARATOR.0 } else { "" };
    // Brackets make it give a line up at its first failure.
    let input: String = questions.iter().map(|bytes| format!("[{bytes}]\n{separator}")).collect();
    let arguments: Vec<_> = arguments.iter().map(String::as_str).chain(["--disassemble"]).collect();
    let output = llvm_mc()?.run(&arguments, &input)?;
    if output.status.code().is_none() {
        return Err(failure("llvm-mc", &output));
    }
    let [listing, messages] =
        [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it));
    let invalid = blamed_lines(&messages, "<stdin>").filter(|it| it.1.contains("invalid"));
    let stride = 1 + usize::from(has_separators);
    let invalid: HashSet<_> = invalid.map(|(line, _)| line / stride).collect();
    let mut statements = listing.lines().map(statement).filter(|it| !it.is_empty());
    let answers = (0..questions.len()).map(|index| {
        let is_valid = !invalid.contains(&index);
        let own: Vec<_> = if has_separators {
            statements
                .by_ref()
                .take_while(|it| !(it.contains("enter") && it.contains(SEPARATOR.1)))
                .collect()
        } else {
            statements.by_ref().take(usize::from(is_valid)).collect()
        };
        if is_valid { Ok(own.join("; ").into_bytes()) } else { Err("invalid encoding".into()) }
    });
    Ok(answers.collect())
}

/// A line of the listing without its comment, and with single spaces. A directive is empty.
fn statement(line: &str) -> String {
    let words = line.split_whitespace().take_while(|word| !matches!(*word, "#" | "//"));
    let statement = Vec::from_iter(words).join(" ");
    if statement.starts_with('.') { String::new() } else { statement }
}
