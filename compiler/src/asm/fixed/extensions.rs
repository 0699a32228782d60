//! AArch64's `.arch`, `.cpu` and `.arch_extension`, which say what the processor has.
//!
//! Until the first of them, every instruction is allowed. The lists below name the tables'
//! features. One that they do not name, as most of those for system registers, is never ruled out.

use rcc_isa::aarch64::Feature;
use rcc_isa::fixed::{Features, Instruction};

use crate::asm::fault::{Fault, Parsed, quoted};
use crate::asm::gnu::Parser;

/// What Armv8.0, Armv8.1 and so on each add. Armv9.0 starts from Armv8.5.
const VERSIONS: [&str; 11] = [
    // The one instruction of `spe` is a hint, which every processor takes.
    "neon spe",
    "crc lse rdm lor",
    "",
    "rcpc complxnum jsconv pauth",
    "dotprod flagm rcpc-immo",
    "sb predres ssbs altnzcv fptoint",
    "bf16 i8mm",
    "ls64 wfxt",
    "mops hbc",
    "cssc specres2",
    "cpa faminmax lut",
];
const FIRST_OF_ARMV9: usize = 5;

/// An extension's name, its features, and others that it turns on but `no…` leaves alone. These
/// are the names that differ from the tables'.
const EXTENSIONS: [(&str, &str, &str); 20] = [
    ("fp", "fp-armv8", ""),
    ("simd", "neon", ""),
    ("crypto", "aes sha2", ""),
    ("fp16", "fullfp16", ""),
    ("rdma", "rdm", ""),
    ("compnum", "complxnum", ""),
    ("fcma", "complxnum", ""),
    ("jscvt", "jsconv", ""),
    ("frintts", "fptoint", ""),
    ("flagm2", "altnzcv", ""),
    ("rcpc2", "rcpc-immo", ""),
    ("memtag", "mte", ""),
    ("rng", "rand", ""),
    ("profile", "spe", ""),
    ("predres2", "specres2", ""),
    ("sve-b16b16", "b16b16", ""),
    ("sme", "sme", "sve2p1"),
    ("sme2", "", "sme sve2p1"),
    ("sme-f64f64", "", "sme sve2p1"),
    ("sme-i16i64", "", "sme sve2p1"),
];

/// The features that only an extension of their own name turns on.
const OPTIONAL: &str = "sha3 sm4 fp16fml tme f32mm f64mm sve2-aes sve2-sha3 sve2-sm4 sve2-bitperm \
    sve2p1 rcpc3 d128 the gcs pauth-lr fp8dot2";

/// Processors, and what `.arch` would say for them.
const PROCESSORS: [(&str, &str); 9] = [
    ("generic", "armv8-a"),
    (
        "cortex-a34 cortex-a35 cortex-a53 cortex-a57 cortex-a72 cortex-a73 cortex-a57.cortex-a53 \
         cortex-a72.cortex-a53",
        "armv8-a+crc",
    ),
    ("thunderx exynos-m1", "armv8-a+crc+crypto"),
    (
        "cortex-a55 cortex-a65 cortex-a75 cortex-a76 cortex-a77 cortex-a78 cortex-x1 neoverse-e1 \
         neoverse-n1",
        "armv8.2-a+fp16+rcpc+dotprod+ssbs",
    ),
    ("a64fx", "armv8.2-a+sve"),
    ("neoverse-v1", "armv8.4-a+sve+ssbs+bf16+i8mm+rng"),
    ("cortex-a510 cortex-a710 cortex-x2", "armv9-a+bf16+i8mm+memtag+sve2-bitperm"),
    ("neoverse-n2 neoverse-v2", "armv9-a+bf16+i8mm+memtag+sve2-bitperm+rng"),
    ("cortex-r82", "armv8-r"),
];

pub(super) fn arch(p: &mut Parser) -> Parsed<()> {
    let text = argument(p)?;
    choose(p, &text, "architecture");
    Ok(())
}

pub(super) fn cpu(p: &mut Parser) -> Parsed<()> {
    let text = argument(p)?;
    let (name, extensions) = text.split_at(text.find('+').unwrap_or(text.len()));
    let known = PROCESSORS.iter().find(|(names, _)| names.split(' ').any(|it| it == name));
    choose(p, &[known.map_or(name, |it| it.1), extensions].concat(), "processor");
    Ok(())
}

pub(super) fn arch_extension(p: &mut Parser) -> Parsed<()> {
    argument(p)?.split('+').for_each(|extension| change(p, extension));
    Ok(())
}

/// Refuses an instruction that the directives have ruled out.
pub(super) fn admit(allowed: Features, instruction: &Instruction) -> Parsed<()> {
    let needs = instruction.needs();
    if allowed.contains(needs) { Ok(()) } else { Err(refusal(allowed, needs, instruction)) }
}

#[cold]
fn refusal(allowed: Features, needs: Features, instruction: &Instruction) -> Fault {
    let missing = all().filter(|&it| needs.contains(it) && !allowed.contains(it));
    let is_implied = |feature| {
        missing.clone().any(|other| other != feature && Features::from(other).contains(feature))
    };
    let names = missing.clone().filter(|&feature| !is_implied(feature)).map(|feature| {
        let renamed = EXTENSIONS.iter().find(|extension| extension.1 == feature.name());
        renamed.map_or(feature.name(), |extension| extension.0)
    });
    let (mnemonic, names) = (instruction.mnemonic(), Vec::from_iter(names).join("+"));
    Fault::from(format!("this '{mnemonic}' needs '{names}', which the chosen processor lacks"))
        .with_note(format!("'.arch_extension {names}' allows it"))
}

fn argument(p: &mut Parser) -> Parsed<String> {
    if p.text.at_end() {
        return Err(p.text.expected("a name"));
    }
    Ok(String::from_utf8_lossy(&p.operands()).trim().to_lowercase())
}

/// Carries out `armv8.2-a+fp16+nosimd`.
fn choose(p: &mut Parser, text: &str, what: &str) {
    let mut parts = text.split('+');
    let name = parts.next().unwrap_or_default();
    p.state.features = version(name).map(|features| features | ungoverned());
    if p.state.features.is_none() && name != "all" {
        let name = quoted(name.as_bytes());
        p.program.warn(format!("the {what} {name} is not known, so every instruction is allowed"));
    }
    parts.for_each(|extension| change(p, extension));
}

fn version(name: &str) -> Option<Features> {
    let number =
        if name == "armv8-r" { "8.4" } else { name.strip_prefix("armv")?.strip_suffix("-a")? };
    let (major, minor) = number.split_once('.').unwrap_or((number, "0"));
    let minor = usize::from(minor.parse::<u8>().ok()?);
    let (last, vectors) = match major {
        "8" => (minor, ""),
        "9" => (FIRST_OF_ARMV9 + minor, "sve2"),
        _ => return None,
    };
    Some(completed(
        VERSIONS.get(..=last)?.iter().chain([&vectors]).flat_map(|it| named(it)).collect(),
    ))
}

/// Turns an extension on, or with `no` before its name off, together with those that build on it.
fn change(p: &mut Parser, text: &str) {
    let (name, is_on) = text.strip_prefix("no").map_or((text, true), |name| (name, false));
    let renamed = EXTENSIONS.iter().find(|extension| extension.0 == name);
    let Some(&(_, own, others)) = renamed.or(Feature::from_name(name).and(Some(&(name, name, ""))))
    else {
        let name = quoted(name.as_bytes());
        return p.program.warn(format!("rcc has no instructions of an extension {name}"));
    };
    let allowed = p.state.features.unwrap_or_else(|| all().collect());
    let is_lost = |feature: Feature| named(own).any(|it| Features::from(feature).contains(it));
    p.state.features = Some(if is_on {
        completed(allowed | named(own).chain(named(others)).collect())
    } else {
        all().filter(|&feature| allowed.contains(feature) && !is_lost(feature)).collect()
    });
}

/// Adds what the architecture demands of a processor with these features.
fn completed(features: Features) -> Features {
    const DEMANDS: [(&str, &str); 4] = [
        ("sve", "complxnum"),
        ("sve2 specres2", "sve2p1"),
        ("fullfp16 rcpc-immo", "fp16fml"),
        ("aes sha2 rcpc-immo", "sha3 sm4"),
    ];
    let met = DEMANDS.iter().filter(|(given, _)| named(given).all(|it| features.contains(it)));
    features | met.flat_map(|(_, demanded)| named(demanded)).collect()
}

/// The features that neither a version nor an extension has a say in.
fn ungoverned() -> Features {
    let lists = VERSIONS.into_iter().chain(EXTENSIONS.map(|it| it.1)).chain([OPTIONAL]);
    let governed: Features = lists.flat_map(named).collect();
    all().filter(|&feature| !governed.contains(feature)).collect()
}

fn all() -> impl Iterator<Item = Feature> + Clone {
    Feature::ALL.iter().copied()
}

fn named(names: &str) -> impl Iterator<Item = Feature> {
    names.split(' ').filter_map(Feature::from_name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_lists_name_only_features_of_the_tables() {
        let extensions = EXTENSIONS.into_iter().flat_map(|it| [it.1, it.2]);
        let names = VERSIONS.into_iter().chain(extensions).chain([OPTIONAL]);
        for name in names.flat_map(str::split_whitespace) {
            assert!(Feature::from_name(name).is_some(), "{name}");
        }
    }

    #[test]
    fn what_is_never_ruled_out_implies_nothing_that_can_be() {
        let base = version("armv8-a").unwrap() | ungoverned();
        let governed = VERSIONS[1..].iter().chain([&OPTIONAL]).flat_map(|it| named(it));
        assert_eq!(Vec::from_iter(governed.filter(|&it| base.contains(it))), []);
    }
}
