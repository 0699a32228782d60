//! gcc for x86-64, which declares the intrinsics and shows what each compiles to.

use std::collections::{HashMap, HashSet};
use std::process::Command;
use std::sync::LazyLock;
use std::{fs, io};

use regex_lite::Regex;

use super::{Answer, blamed_lines, failure, output_of};

const COMPILER: &str = "x86_64-linux-gnu-gcc";
const INCLUDE: &str = "#include <x86intrin.h>\n";
/// All that the tables have intrinsics for.
const FEATURES: [&str; 2] = ["-march=sapphirerapids", "-mtune=generic"];

/// The C types of an intrinsic.
pub struct Prototype {
    /// The name of its header, without `intrin.h`.
    pub header: String,
    pub result: String,
    pub parameters: Vec<String>,
}

/// What gcc's headers define.
pub struct Declarations {
    pub functions: HashMap<String, Prototype>,
    pub macros: HashSet<String>,
}

pub fn declarations() -> Result<&'static Declarations, String> {
    static ALL: LazyLock<io::Result<Declarations>> = LazyLock::new(list_declarations);
    ALL.as_ref().map_err(io::Error::to_string)
}

fn list_declarations() -> io::Result<Declarations> {
    let folder = tempfile::tempdir()?;
    fs::write(folder.path().join("all.c"), INCLUDE)?;
    // Without optimisation, those that take a constant are macros.
    let run = |options: &[&str]| {
        output_of(Command::new(COMPILER).args(["-O1", "all.c"]).args(options).current_dir(&folder))
    };
    let output = run(&["-fsyntax-only", "-aux-info", "all.txt"])?;
    let text = fs::read_to_string(folder.path().join("all.txt"))
        .map_err(|_| failure(COMPILER, &output))?;
    let macros = run(&["-E", "-dM"])?.stdout;
    let name = |line: &str| Some(line.split([' ', '(']).nth(1)?.to_owned());
    let macros = String::from_utf8_lossy(&macros).lines().filter_map(name).collect();
    Ok(Declarations { functions: text.lines().filter_map(prototype).collect(), macros })
}

/// Reads `/* PLACE:NF */ extern RESULT NAME (TYPE A, TYPE B); …`.
fn prototype(line: &str) -> Option<(String, Prototype)> {
    let (head, list) = line.split_once("F */ extern ")?.1.split_once(");")?.0.split_once(" (")?;
    let is_in_name = |c: char| c.is_alphanumeric() || c == '_';
    let without_name = |it: &str| it.trim_end_matches(is_in_name).trim().to_owned();
    let parameters = list.split(", ").filter(|&it| it != "void").map(without_name).collect();
    let name = head.rsplit(|c| !is_in_name(c)).next()?;
    let header = line.split_once("intrin.h:")?.0.rsplit('/').next()?.into();
    Some((name.into(), Prototype { header, result: without_name(head), parameters }))
}

/// The names of the macros and functions that rcc's own headers of intrinsics define.
pub fn own_definitions() -> Result<&'static HashSet<String>, String> {
    static ALL: LazyLock<io::Result<HashSet<String>>> = LazyLock::new(list_own_definitions);
    ALL.as_ref().map_err(io::Error::to_string)
}

fn list_own_definitions() -> io::Result<HashSet<String>> {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../compiler/include/x86");
    let options = ["-E", "-dD", "-P", "-I.", "immintrin.h"];
    let output = output_of(Command::new(COMPILER).args(options).current_dir(folder))?;
    if !output.status.success() {
        return Err(failure(COMPILER, &output));
    }
    let definition = Regex::new(r"#define (\w+)|__always_inline__\)\)[^(]*?(\w+) ?\(");
    let (definition, text) =
        (definition.map_err(io::Error::other)?, String::from_utf8_lossy(&output.stdout));
    let names = definition.captures_iter(&text).filter_map(|it| it.get(1).or(it.get(2)));
    Ok(names.map(|name| name.as_str().into()).collect())
}

/// Each function is one line. Those that gcc refuses are left out of the next run.
pub(super) fn compile(functions: &[&str]) -> io::Result<Vec<Answer>> {
    let folder = tempfile::tempdir()?;
    let mut answers: Vec<Answer> = vec![Ok(Vec::new()); functions.len()];
    loop {
        let lines =
            functions.iter().zip(&answers).enumerate().map(|(index, (function, answer))| {
                let kept = if answer.is_ok() { function } else { "" };
                kept.replace("PROBE", &format!("probe{index}")) + "\n"
            });
        let source = format!("{INCLUDE}#line 1\n{}", lines.collect::<String>());
        fs::write(folder.path().join("probes.c"), source)?;
        let mut command = Command::new(COMPILER);
        command.args(["-O1", "-S", "-o", "-", "-masm=intel", "-w", "-fdiagnostics-plain-output"]);
        command.args(["-fno-asynchronous-unwind-tables", "-fcf-protection=none", "probes.c"]);
        let output = output_of(command.args(FEATURES).current_dir(&folder))?;
        if output.status.success() {
            read_listing(&String::from_utf8_lossy(&output.stdout), &mut answers);
            return Ok(answers);
        }
        let messages = String::from_utf8_lossy(&output.stderr);
        let mut has_progressed = false;
        for (line, message) in blamed_lines(&messages, "probes.c") {
            if let Some(answer @ Ok(_)) = answers.get_mut(line) {
                (*answer, has_progressed) = (Err(message.into()), true);
            }
        }
        if !has_progressed {
            return Err(failure(COMPILER, &output));
        }
    }
}

fn read_listing(listing: &str, answers: &mut [Answer]) {
    let mut function = None;
    for line in listing.lines() {
        if let Some(label) = line.strip_prefix("probe") {
            function = label.trim_end_matches(':').parse::<usize>().ok();
        } else if let Some(Ok(text)) = function.and_then(|index| answers.get_mut(index))
            && line.starts_with('\t')
            && !line.starts_with("\t.")
        {
            text.extend(line.trim().replace('\t', " ").bytes().chain([b'\n']));
        }
    }
}
