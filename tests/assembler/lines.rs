//! Compares the assemblers on single x86-64 instructions, to name each one that differs.

use libtest_mimic::Failed;
use rcc_isa::x86_64::Mode;
use rcc_isa::x86_64::dynamic::Syntax;
use rcc_tests::toolchain::Target;

use crate::contents;
use crate::reference::{self, MAX_SHOWN};

/// Fails unless rcc makes of each of `lines` what llvm-mc makes of its twin in AT&T's syntax.
pub fn compare(
    mode: Mode,
    syntax: Syntax,
    lines: &[String],
    twins: &[String],
) -> Result<(), Failed> {
    let header = if syntax == Syntax::Intel { ".intel_syntax noprefix\n" } else { "" };
    let code = format!(".code{}\n", 8 * mode.address_size().bytes());
    let ours = reference::by_rcc(Target::X86_64, &labelled(&format!("{code}{header}"), lines))?;
    let theirs =
        reference::by_llvm(Target::X86_64, &reference::forbid_swaps(&labelled(&code, twins))?)?;
    let (ours, theirs) = (contents::pieces(&ours)?, contents::pieces(&theirs)?);
    if lines.is_empty() || ours.len() != lines.len() || theirs.len() != lines.len() {
        return Err("the objects do not hold one piece for each line".into());
    }
    let differing =
        lines.iter().zip(ours.iter().zip(&theirs)).filter(|(_, (ours, theirs))| ours != theirs);
    let show = |(line, (ours, theirs))| format!("{line}: rcc {ours:02x?}, llvm-mc {theirs:02x?}\n");
    let differences: String = differing.take(MAX_SHOWN).map(show).collect();
    if differences.is_empty() { Ok(()) } else { Err(differences.into()) }
}

fn labelled(header: &str, lines: &[String]) -> Vec<u8> {
    let body = lines.iter().enumerate().map(|(index, line)| format!("line{index}:\n{line}\n"));
    [header.to_owned()].into_iter().chain(body).collect::<String>().into_bytes()
}
