//! The GNU assembler and objdump.

use std::process::Command;
use std::{fs, io};

use rcc_encoder_gen::llvm_mc::{END_OF_LINE, split_lines, text_section};

use super::{Answer, blamed_lines, failure, output_of};

pub(super) fn assemble(target: &str, options: &[&str], lines: &[&str]) -> io::Result<Vec<Answer>> {
    let folder = tempfile::tempdir()?;
    let source: String = lines.iter().map(|line| format!("{line}\n{END_OF_LINE}\n")).collect();
    fs::write(folder.path().join("lines.s"), source)?;
    let mut command = Command::new(format!("{target}-as"));
    // With -Z it writes the object in spite of errors.
    command.args(options).args(["-Z", "lines.s", "-o", "lines.o"]).current_dir(&folder);
    let output = output_of(&mut command)?;
    let object = fs::read(folder.path().join("lines.o")).map_err(|_| failure("as", &output))?;
    let mut answers: Vec<Answer> = split_lines(&text_section(&object)?).map(Ok).collect();
    let messages = String::from_utf8_lossy(&output.stderr);
    for (line, message) in blamed_lines(&messages, "lines.s") {
        if let Some(answer @ Ok(_)) = answers.get_mut(line / 2) {
            *answer = Err(message.split_once(": ").map_or(message, |it| it.1).into());
        }
    }
    Ok(answers)
}

pub(super) fn disassemble(
    target: &str,
    options: &[&str],
    words: &[&str],
) -> io::Result<Vec<Answer>> {
    let folder = tempfile::tempdir()?;
    let bytes = words.iter().flat_map(|word| word.split_whitespace());
    let bytes = bytes.map(|byte| u8::from_str_radix(byte.trim_start_matches("0x"), 16));
    let bytes = bytes.collect::<Result<Vec<_>, _>>().map_err(io::Error::other)?;
    fs::write(folder.path().join("words"), bytes)?;
    let mut command = Command::new(format!("{target}-objdump"));
    command.args(["-D", "-z", "-b", "binary", "--no-show-raw-insn"]).args(options);
    let output = output_of(command.arg("words").current_dir(&folder))?;
    if !output.status.success() {
        return Err(failure("objdump", &output));
    }
    let listing = String::from_utf8_lossy(&output.stdout);
    let texts = listing.lines().filter_map(|line| Some(line.split_once(":\t")?.1));
    let words = |text| str::split_whitespace(text).take_while(|it| !matches!(*it, "//" | ";"));
    Ok(texts.map(|text| Ok(Vec::from_iter(words(text)).join(" ").into_bytes())).collect())
}
