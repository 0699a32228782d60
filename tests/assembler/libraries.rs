//! Assembles the distinct instructions that objdump finds in the system's x86-64 libraries.

use std::collections::BTreeSet;

use libtest_mimic::{Failed, Trial};
use rcc_isa::x86_64::Mode;
use rcc_isa::x86_64::dynamic::Syntax;
use rcc_tests::process::Process;
use rcc_tests::toolchain::{self, Target};

use crate::lines;

/// Libraries that hold no data among their code. The first is quick enough for every run.
const LIBRARIES: [&str; 4] = ["libmvec.so.1", "libc.so.6", "libm.so.6", "libstdc++.so.6"];

/// Extensions that the tables leave out, by the start of their mnemonics: those of the Xeon Phi.
const LEFT_OUT: [&str; 3] = ["vrcp28", "vrsqrt28", "vexp2"];

pub fn trials() -> impl Iterator<Item = Trial> {
    let count = if toolchain::wants_long_tests() { LIBRARIES.len() } else { 1 };
    let wanted = LIBRARIES.into_iter().take(count).filter(|_| Target::X86_64.is_host());
    wanted.map(|name| Trial::test(format!("assembler/libraries/{name}"), move || check(name)))
}

fn check(library: &str) -> Result<(), Failed> {
    let path = Target::X86_64.gcc().arg(format!("-print-file-name={library}")).run()?;
    let [att, intel] = ["att", "intel"].map(|syntax| {
        let options = ["-d", "--no-addresses", "--no-show-raw-insn", "-M", syntax];
        Process::new(["objdump"]).args(options).arg(path.trim()).with_time_limit(900).run()
    });
    let (att, intel) = (att?, intel?);
    let pairs = att.lines().zip(intel.lines());
    let pairs = pairs.filter_map(|(att, intel)| instruction(att).zip(instruction(intel)));
    let distinct = BTreeSet::from_iter(pairs);
    let (att, intel): (Vec<_>, Vec<_>) = distinct.into_iter().unzip();
    println!("{library}: {} distinct instructions", att.len());
    lines::compare(Mode::Bits64, Syntax::Att, &att, &att)?;
    lines::compare(Mode::Bits64, Syntax::Intel, &intel, &att)
}

/// The instruction on a line of the listing. A branch is made to go to itself.
fn instruction(line: &str) -> Option<String> {
    let text = line.strip_prefix('\t')?.split('#').next()?.trim();
    let mnemonic = text.split_whitespace().next().filter(|&it| it != "...")?;
    if LEFT_OUT.iter().any(|start| mnemonic.starts_with(start)) {
        return None;
    }
    // llvm-mc does not know this spelling.
    let text = text.replace("rex.W", "rex64");
    Some(text.split_once('<').map_or(text.clone(), |(branch, _)| format!("{branch}.")))
}
