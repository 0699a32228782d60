//! Compares rcc's assembler with GNU as, on the files in this folder and on what gcc and clang make
//! of a sample; and with llvm-mc, on every form of the x86-64 tables and on disassembled libraries.
//!
//! If the variable `RCC_ASSEMBLY` names a folder, the files in its subfolders `x86_64`, `aarch64`
//! and `powerpc` are compared in place of those here. Those in `every` are for all three.

mod contents;
mod forms;
mod libraries;
mod lines;
mod reference;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs};

use libtest_mimic::{Arguments, Failed, Trial};
use rcc_isa::x86_64::Mode;
use rcc_isa::x86_64::dynamic::Syntax;
use rcc_tests::process::Process;
use rcc_tests::toolchain::{self, Target};

use reference::Oracle;

/// The first line of a file that GNU as refuses or encodes otherwise, and that llvm-mc judges.
const FOR_LLVM: &str = "# oracle: llvm-mc";

/// The program that the compilers translate, and their options.
const SAMPLE: &str = "assembler/sample.c";
const COMPILERS: [(Target, &str); 10] = [
    (Target::X86_64, "x86_64-linux-gnu-gcc -O2 -march=x86-64-v4"),
    (Target::X86_64, "x86_64-linux-gnu-gcc -O3 -march=x86-64-v4 -fPIC -masm=intel"),
    (Target::X86_64, "x86_64-linux-gnu-gcc -O0 -fno-pie -fexceptions"),
    (Target::X86_64, "x86_64-linux-gnu-gcc -O1 -fPIC -mcmodel=large -mtls-dialect=gnu2"),
    (
        Target::X86_64,
        "clang-19 --target=x86_64-linux-gnu -O2 -g -march=x86-64-v4 -fPIC -fno-integrated-as",
    ),
    (
        Target::X86_64,
        "clang-19 --target=x86_64-linux-gnu -O2 -masm=intel -ffunction-sections -fno-integrated-as",
    ),
    (Target::AARCH64, "aarch64-linux-gnu-gcc -O2 -fPIC"),
    (Target::AARCH64, "aarch64-linux-gnu-gcc -O0 -fno-pie"),
    (Target::POWERPC, "powerpc-linux-gnu-gcc -O2 -fPIC"),
    (Target::POWERPC, "powerpc-linux-gnu-gcc -O0 -fno-pie"),
];

fn main() -> ExitCode {
    let own = toolchain::tests_directory().join("assembler");
    let folder = env::var_os("RCC_ASSEMBLY").map_or(own, PathBuf::from);
    let mut trials =
        Vec::from_iter(Target::ALL.into_iter().flat_map(|it| file_trials(&folder, it)));
    for (target, command) in COMPILERS {
        trials.push(Trial::test(format!("assembler/compiled/{command}"), move || {
            compare_compiled(target, command)
        }));
    }
    for mode in Mode::ALL {
        for syntax in [Syntax::Att, Syntax::Intel] {
            let name = format!("assembler/forms/{mode:?}/{syntax:?}");
            trials.push(Trial::test(name, move || forms::check(mode, syntax)));
        }
    }
    trials.extend(libraries::trials());
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn file_trials(folder: &Path, target: Target) -> impl Iterator<Item = Trial> + use<> {
    let listings = [target.name, "every"].map(|name| fs::read_dir(folder.join(name)));
    let entries = listings.into_iter().flatten().flatten().flatten();
    let sources =
        entries.map(|entry| entry.path()).filter(|it| it.extension() == Some("s".as_ref()));
    sources.map(move |path| {
        let name =
            format!("assembler/{}/{}", target.name, path.file_stem().unwrap_or_default().display());
        Trial::test(name, move || {
            let text = fs::read(&path)?;
            let is_llvms = text.starts_with(FOR_LLVM.as_bytes());
            reference::compare(target, if is_llvms { Oracle::Llvm } else { Oracle::Gnu }, &text)
        })
    })
}

fn compare_compiled(target: Target, command: &str) -> Result<(), Failed> {
    let compiler = Process::new(command.split(' ')).args(["-S", "-o", "-"]);
    let compiler = compiler.arg(toolchain::tests_directory().join(SAMPLE));
    // The hints of PowerPC's branches have two encodings, and rcc has llvm-mc's.
    let oracle = if target == Target::POWERPC { Oracle::Llvm } else { Oracle::Gnu };
    reference::compare(target, oracle, compiler.run()?.as_bytes())
}
