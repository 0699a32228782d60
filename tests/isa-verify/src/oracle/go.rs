//! Go's assembler.

use std::process::Command;
use std::{env, fs, io};

use super::{Answer, blamed_lines, failure, output_of};

/// It finds mistakes in stages, and lists no code while there are any; so those lines are left out
/// of the next run.
pub(super) fn assemble(lines: &[&str], read: fn(&str) -> Vec<u8>) -> io::Result<Vec<Answer>> {
    let folder = tempfile::tempdir()?;
    let mut answers: Vec<Answer> = vec![Ok(Vec::new()); lines.len()];
    loop {
        // The flags are NOSPLIT and NOFRAME.
        let source = lines.iter().zip(&answers).enumerate().map(|(index, (line, answer))| {
            format!("TEXT f{index}(SB), 516, $0; {}\n", if answer.is_ok() { line } else { "RET" })
        });
        fs::write(folder.path().join("lines.s"), source.collect::<String>())?;
        let mut command = Command::new(env::var_os("GO").unwrap_or("go".into()));
        command.args(["tool", "asm", "-e", "-S", "-p", "lines", "-o", "lines.o", "lines.s"]);
        command.envs([("GOARCH", "amd64"), ("GOOS", "linux")]).current_dir(&folder);
        let output = output_of(&mut command)?;
        let listing = [&output.stdout[..], b"\n", &output.stderr].concat();
        let listing = String::from_utf8_lossy(&listing);
        if output.status.success() {
            read_listing(&listing, read, &mut answers);
            return Ok(answers);
        }
        let mut has_progressed = false;
        for (line, message) in blamed_lines(&listing, "lines.s") {
            if let Some(answer @ Ok(_)) = answers.get_mut(line)
                && !message.starts_with('\t')
            {
                (*answer, has_progressed) = (Err(message.into()), true);
            }
        }
        if !has_progressed {
            return Err(failure("Go's assembler", &output));
        }
    }
}

/// A function's name starts a line, and what follows is indented.
fn read_listing(listing: &str, read: fn(&str) -> Vec<u8>, answers: &mut [Answer]) {
    let mut function = None;
    for line in listing.lines() {
        if let Some(line) = line.strip_prefix("\t0x") {
            if let Some(Ok(answer)) = function.and_then(|index: usize| answers.get_mut(index)) {
                answer.extend(read(line));
            }
        } else if !line.starts_with('\t') {
            function =
                line.split_once(" STEXT").and_then(|it| it.0.strip_prefix('f')?.parse().ok());
        }
    }
}

/// Reads `0000 48 01 c3   H..`.
pub(super) fn bytes(line: &str) -> Vec<u8> {
    let bytes = line.split("  ").next().unwrap_or("").split(' ').skip(1);
    let bytes = bytes.take_while(|byte| byte.len() == 2);
    bytes.filter_map(|byte| u8::from_str_radix(byte, 16).ok()).collect()
}

/// Reads `0000 00000 (lines.s:1)\tADDQ\tAX, BX`, unless that is a directive.
pub(super) fn mnemonic(line: &str) -> Vec<u8> {
    let name = line.split_once(")\t").and_then(|(_, rest)| rest.split('\t').next());
    name.filter(|name| !matches!(*name, "TEXT" | "FUNCDATA" | "PCDATA")).unwrap_or("").into()
}
