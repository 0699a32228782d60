//! Random sets of macros that call, paste and quote each other expand to what gcc makes of them.

use std::collections::HashSet;
use std::path::Path;

use fastrand::Rng;
use pretty_assertions::assert_eq;
use rcc_tests::process::Process;
use rcc_tests::toolchain;

const CASES: usize = 1000;
const NAMES: [&str; 5] = ["A", "B", "C", "D", "E"];
const LINES_PER_CASE: usize = NAMES.len() + 1;
const SIGNATURES: [(&str, &[&str]); 3] =
    [("", &[]), ("(...)", &["__VA_ARGS__"]), ("(a, ...)", &["a", "__VA_ARGS__"])];

struct Generator {
    rng: Rng,
    /// Starts the name of each macro of this case.
    prefix: String,
    parameters: &'static [&'static str],
}

impl Generator {
    /// Definitions of all names, then a line that starts with `@` and uses them.
    fn case(seed: usize) -> String {
        let mut this =
            Self { rng: Rng::with_seed(seed as u64), prefix: format!("m{seed}"), parameters: &[] };
        let mut text = String::new();
        for name in NAMES {
            let list;
            (list, this.parameters) = SIGNATURES[this.rng.usize(..SIGNATURES.len())];
            let body = this.sequence(0);
            text += &format!("#define {}{name}{list} {body}\n", this.prefix);
        }
        this.parameters = &[];
        text + &format!("@ {} {} ;\n", this.sequence(0), this.sequence(0))
    }

    fn sequence(&mut self, depth: u32) -> String {
        (0..self.rng.usize(..5)).map(|_| self.item(depth)).collect::<Vec<_>>().join(" ")
    }

    fn item(&mut self, depth: u32) -> String {
        let letter = NAMES[self.rng.usize(..NAMES.len())];
        let name = format!("{}{letter}", self.prefix);
        match (self.rng.usize(..16), self.rng.choice(self.parameters)) {
            (0..4, Some(parameter)) => (*parameter).to_owned(),
            (4, Some(parameter)) => format!("#{parameter}"),
            (5, Some(parameter)) => format!("x ## {parameter} ## {letter}"),
            (6, Some(_)) => format!("{} ## {letter}", self.prefix),
            (7, Some(_)) if depth == 0 => format!("__VA_OPT__({})", self.sequence(1)),
            (8, Some(_)) => ", ## __VA_ARGS__".to_owned(),
            (9..12, _) if depth < 2 => {
                format!("{name}({}, {})", self.sequence(depth + 1), self.sequence(depth + 1))
            }
            (12, _) if depth < 2 => format!("({})", self.sequence(depth + 1)),
            (13, _) => "1".to_owned(),
            _ => name,
        }
    }
}

/// The expansion of each case, without white space.
fn expansions(compiler: Process, source: &Path) -> Vec<String> {
    let text = compiler.args(["-E", "-P"]).arg(source).run().unwrap();
    text.split('@').skip(1).map(|case| case.split_whitespace().collect()).collect()
}

/// The indices of the cases about which gcc has an error, such as a paste that gives no token.
fn rejected(source: &Path) -> HashSet<usize> {
    let output = Process::new(["gcc", "-E", "-o", "/dev/null"]).arg(source).output().unwrap();
    let line_of = |message: &str| message.split(':').nth(1)?.parse::<usize>().ok();
    String::from_utf8_lossy(&output.stderr)
        .lines()
        .filter_map(line_of)
        .map(|line| (line - 1) / LINES_PER_CASE)
        .collect()
}

#[test]
fn random_macros_expand_as_in_gcc() {
    let directory = tempfile::tempdir().unwrap();
    let source = directory.path().join("macros.c");
    std::fs::write(&source, (0..CASES).map(Generator::case).collect::<String>()).unwrap();
    let rejected = rejected(&source);
    let cases: Vec<_> =
        (0..CASES).filter(|seed| !rejected.contains(seed)).map(Generator::case).collect();
    assert!(cases.len() > CASES / 2, "gcc accepts only {} cases", cases.len());

    std::fs::write(&source, cases.concat()).unwrap();
    let (ours, theirs) =
        (expansions(toolchain::rcc(), &source), expansions(Process::new(["gcc"]), &source));
    assert_eq!((ours.len(), theirs.len()), (cases.len(), cases.len()));
    for ((case, ours), theirs) in cases.iter().zip(ours).zip(theirs) {
        assert_eq!(ours, theirs, "in\n{case}");
    }
}
