//! The intrinsics that gcc declares, which `-aux-info` lists.

use std::fs;
use std::path::Path;

use rcc_tests::toolchain::Target;

/// They concern the system or the processor's state, so their results are not a function of inputs.
const UNTESTABLE: &str = "\
    _mm_monitor _mm_mwait _mm256_zeroall __rdpmc __rdtsc __rdtscp __readeflags __writeeflags \
    _mm_getcsr _mm_setcsr _MM_ _undefined";

pub struct Prototype {
    /// The header's name without `intrin.h`.
    pub family: String,
    pub name: String,
    pub result: String,
    pub parameters: Vec<String>,
}

pub fn all(directory: &Path) -> Result<Vec<Prototype>, String> {
    fs::write(directory.join("all.c"), "#include <x86intrin.h>\n").map_err(|it| it.to_string())?;
    // Without optimisation, those that take a constant are macros.
    let options = ["-O1", "-fsyntax-only", "-aux-info", "all.txt", "all.c"];
    Target::X86_64.gcc().args(options).in_directory(directory).run()?;
    let text = fs::read_to_string(directory.join("all.txt")).map_err(|it| it.to_string())?;
    let is_testable = |it: &Prototype| !UNTESTABLE.split(' ').any(|part| it.name.contains(part));
    Ok(text.lines().filter_map(parse).filter(is_testable).collect())
}

/// Reads `/* PATH/emmintrin.h:LINE:NF */ extern RESULT NAME (TYPE A, TYPE B); …`.
fn parse(line: &str) -> Option<Prototype> {
    let (path, rest) = line.split_once("intrin.h:")?;
    let (head, rest) = rest.split_once("F */ extern ")?.1.split_once(" (")?;
    let (result, name) = head.rsplit_once(' ')?;
    let list = rest.split_once(");")?.0.split(", ").filter(|&it| it != "void");
    let type_of =
        |it: &str| it.trim_end_matches(|c: char| c.is_alphanumeric() || c == '_').trim().into();
    Some(Prototype {
        family: path.rsplit('/').next()?.into(),
        name: name.into(),
        result: result.into(),
        parameters: list.map(type_of).collect(),
    })
}
