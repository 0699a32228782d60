//! Runs rcc and another assembler on one text.

use std::fs;

use libtest_mimic::Failed;
use rcc_tests::process::Process;
use rcc_tests::toolchain::Target;

use crate::contents;

/// The differences that a failure shows.
pub const MAX_SHOWN: usize = 20;

/// The assembler whose result is the right one.
#[derive(Clone, Copy)]
pub enum Oracle {
    Gnu,
    /// For text that only it reads.
    Llvm,
}

/// Fails unless rcc makes of `text` the object that the oracle makes of it.
pub fn compare(target: Target, oracle: Oracle, text: &[u8]) -> Result<(), Failed> {
    let ours = contents::describe(&by_rcc(target, text)?)?;
    let theirs = contents::describe(&match oracle {
        Oracle::Gnu => by_gnu(target, text)?,
        Oracle::Llvm => by_llvm(target, text)?,
    })?;
    if theirs.is_empty() {
        return Err("the text makes nothing".into());
    }
    let show =
        |line| format!("{} {line}\n", if ours.contains(line) { "rcc:   " } else { "oracle:" });
    let differences: String =
        ours.symmetric_difference(&theirs).take(MAX_SHOWN).map(show).collect();
    if differences.is_empty() { Ok(()) } else { Err(differences.into()) }
}

fn by_gnu(target: Target, text: &[u8]) -> Result<Vec<u8>, Failed> {
    let features = (target == Target::AARCH64).then_some("-march=armv8.1-a");
    assemble(Process::new([format!("{}-as", target.triple())]).args(features), text)
}

pub fn by_rcc(target: Target, text: &[u8]) -> Result<Vec<u8>, Failed> {
    assemble(target.rcc().arg("-c"), text)
}

pub fn by_llvm(target: Target, text: &[u8]) -> Result<Vec<u8>, Failed> {
    let features = (target == Target::AARCH64).then_some("-mattr=+lse,+crc");
    assemble(llvm_mc(target).arg("-filetype=obj").args(features), text)
}

fn llvm_mc(target: Target) -> Process {
    Process::new(["llvm-mc-19", "-triple", &target.triple()])
}

fn assemble(assembler: Process, text: &[u8]) -> Result<Vec<u8>, Failed> {
    let scratch = tempfile::tempdir()?;
    fs::write(scratch.path().join("input.s"), text)?;
    assembler.in_directory(scratch.path()).args(["input.s", "-o", "output"]).run()?;
    Ok(fs::read(scratch.path().join("output"))?)
}

/// Puts `{vex3}` before each instruction whose sources llvm-mc would swap: one that it encodes with
/// a two-byte prefix, though its last source is a register that needs three.
pub fn forbid_swaps(text: &[u8]) -> Result<Vec<u8>, Failed> {
    const SHORT_VEX: &str = "0xc5";
    const INTEL: &str = ".intel_syntax noprefix\n";
    let is_intel = text.windows(INTEL.len()).any(|it| it == INTEL.as_bytes());
    let lines = || text.split_inclusive(|&byte| byte == b'\n');
    let is_suspect = |line: &&[u8]| may_be_swapped(&String::from_utf8_lossy(line));
    let mut suspects = Vec::from(if is_intel { INTEL } else { "" });
    suspects.extend(lines().filter(is_suspect).flatten());
    let listing =
        String::from_utf8(assemble(llvm_mc(Target::X86_64).arg("-show-encoding"), &suspects)?)?;
    let mut encodings = listing.split("encoding: [").skip(1);
    let mut result = Vec::new();
    for line in lines() {
        if is_suspect(&line) && encodings.next().is_some_and(|it| it.starts_with(SHORT_VEX)) {
            result.extend(b"{vex3} ");
        }
        result.extend(line);
    }
    Ok(result)
}

fn may_be_swapped(line: &str) -> bool {
    let line = line.split('#').next().unwrap_or_default().trim();
    let number = |word: &str| word.strip_prefix(['x', 'y'])?.strip_prefix("mm")?.parse::<u8>().ok();
    let registers: Vec<_> = line.split([' ', '\t', ',', '%']).filter_map(number).collect();
    let [first, _, last] = registers[..] else { return false };
    let last_source = if line.contains('%') { first } else { last };
    line.starts_with('v') && !line.starts_with("vmov") && (8..16).contains(&last_source)
}
