//! Compares every intrinsic with gcc's.
//!
//! gcc lists the prototypes, and both compilers build a probe for each. Those up to AVX2 run on
//! random inputs, under QEMU if this processor lacks them. The others run where the processor has
//! them, and elsewhere only compile, which the summary says.

mod chain;
mod probe;
mod prototype;

use std::fs;
use std::path::Path;
use std::process::ExitCode;

use libtest_mimic::{Arguments, Failed, Trial};
use rcc_tests::process::Process;
use rcc_tests::toolchain::{self, Target};

/// Some of gcc's headers, and the features that they need.
#[derive(Clone, Copy)]
struct Group {
    name: &'static str,
    families: &'static str,
    features: &'static str,
}

const AVX512: &str = "avx512f avx512vl avx512bw avx512dq avx512cd avx512ifma avx512vbmi avx512vbmi2 \
    avx512vnni avx512bitalg avx512vpopcntdq gfni vaes vpclmulqdq fma";

#[rustfmt::skip]
const GROUPS: &[Group] = &[
    Group { name: "sse2", families: "mm xmm emm", features: "sse2" },
    Group { name: "sse4", families: "pmm tmm smm wmm popcnt ia32", features: "sse4.2 aes pclmul" },
    Group { name: "sse-as-avx", families: "xmm emm pmm tmm smm wmm", features: "avx2 aes pclmul" },
    Group { name: "avx", families: "avx", features: "avx" },
    Group { name: "avx2", families: "avx2 fma f16c bmi bmi2 lzcnt adx", features: "avx2 fma f16c bmi bmi2 lzcnt adx" },
    Group { name: "avx-vnni", families: "avxvnni", features: "avxvnni" },
    Group { name: "sha", families: "sha", features: "sha" },
    Group { name: "avx512f", families: "avx512f", features: AVX512 },
    Group { name: "avx512vl", families: "avx512vl", features: AVX512 },
    Group { name: "avx512bw-dq", families: "avx512bw avx512dq avx512vlbw avx512vldq", features: AVX512 },
    Group { name: "avx512-later", features: AVX512,
        families: "avx512cd avx512ifma avx512ifmavl avx512vbmi avx512vbmivl avx512vbmi2 avx512vbmi2vl avx512vnni \
            avx512vnnivl avx512bitalg avx512vpopcntdq avx512vpopcntdqvl gfni vaes vpclmulqdq" },
];

fn main() -> ExitCode {
    let trial =
        |&group: &Group| Trial::test(format!("intrinsics/{}", group.name), move || check(group));
    libtest_mimic::run(&Arguments::from_args(), GROUPS.iter().map(trial).collect()).exit_code()
}

fn check(group: Group) -> Result<(), Failed> {
    let directory = tempfile::tempdir()?;
    compare(group, directory.path())
        .map_err(|error| format!("{error}\nThe files are in {}", directory.keep().display()).into())
}

/// Writes the sources, and gives the number of probes.
fn generate(group: Group, directory: &Path) -> Result<usize, String> {
    let mut prototypes = prototype::all(directory)?;
    prototypes.retain(|it| group.families.split_whitespace().any(|family| family == it.family));
    if prototypes.is_empty() {
        return Err("gcc declares no such intrinsics".into());
    }
    let probes = prototypes.iter().flat_map(probe::probes).chain(chain::probes(&prototypes));
    let (names, definitions): (Vec<_>, String) = probes.unzip();
    let files = [
        ("probe.h", include_str!("probe.h").into()),
        ("compare.c", include_str!("compare.c").into()),
        ("names.h", names.iter().map(|name| format!("NAME({name})\n")).collect()),
        ("probes.c", format!("#include <x86intrin.h>\n#include \"probe.h\"\n{definitions}")),
    ];
    for (name, text) in files {
        fs::write::<_, String>(directory.join(name), text).map_err(|it| it.to_string())?;
    }
    Ok(names.len())
}

fn compare(group: Group, directory: &Path) -> Result<(), String> {
    let (count, target) = (generate(group, directory)?, Target::X86_64);
    let options = group.features.split_whitespace().map(|feature| format!("-m{feature}"));
    let build = |compiler: Process, side: &str| {
        let files = ["-c", "probes.c", &format!("-DSIDE={side}"), "-o", &format!("{side}.o")];
        compiler.args(options.clone()).args(files).in_directory(directory).run()
    };
    build(
        target.gcc().args(["-O1", "-fno-strict-aliasing", "-ffp-contract=off", "-DIS_REFERENCE"]),
        "theirs",
    )?;
    let runner = runner(group, directory)?;
    if runner.is_some() {
        target.gcc().args(["-c", "compare.c"]).in_directory(directory).run()?;
    } else {
        toolchain::note_not_run(&format!("intrinsics/{}", group.name))?;
    }
    for level in target.levels(group.name.len() as u64) {
        build(target.rcc().args(level.split(' ')).arg("-Werror"), "ours")?;
        let Some(runner) = &runner else { continue };
        let objects = ["compare.o", "ours.o", "theirs.o", "-o", "compare"];
        target.gcc().args(objects).in_directory(directory).run()?;
        match runner.run()? {
            printed if printed == format!("{count} agree\n") => {}
            printed => return Err(format!("at {level}, of {count}:\n{printed}")),
        }
    }
    Ok(())
}

/// The command that runs the comparison, if this processor or QEMU can.
fn runner(group: Group, directory: &Path) -> Result<Option<Process>, String> {
    let (target, program) = (Target::X86_64, directory.join("compare"));
    let native = target.gcc().args(["-march=native", "-dM", "-E", "-xc", "/dev/null"]);
    let macros = if target.is_host() { native.run()? } else { String::new() };
    let is_native = |feature: &str| {
        macros.contains(&format!("__{}__", feature.to_uppercase().replace('.', "_")))
    };
    Ok(match group.features {
        features if features.split_whitespace().all(is_native) => Some(target.program(&program)),
        AVX512 | "sha" | "avxvnni" => None,
        _ => Some(Process::new([program]).under(["qemu-x86_64", "-cpu", "max"])),
    })
}
