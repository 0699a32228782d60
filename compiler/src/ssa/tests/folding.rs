//! Folds random blocks, and compares each value with what it was before, on many arguments.

use fastrand::Rng;
use rustc_apfloat::Round;

use super::evaluate::{Machine, NAMES, Outcome, known};
use super::facts::contains;
use super::generate::Case;
use super::{pick, seeds, shape, sites};
use crate::analysis::{Context, Facts, Fuel};
use crate::ir::Unit;
use crate::ssa::{Block, Body, Builder, Printer, Stage, Value, verify};
use crate::target::Target;

const CASES: u64 = 40_000;
/// While some rule has not fired, up to this many more are tried, so that luck plays no part.
const MORE_CASES: u64 = 200_000;
const RUNS_OF_EACH: usize = 8;

/// A block after the builder has seen it.
struct Folded {
    body: Body,
    /// For each value that it had: what stands for that now, and what was known of it there.
    values: Vec<(Value, Option<Facts>)>,
    /// What is known of its integers once all assumptions hold.
    last_facts: Vec<(Value, Facts)>,
}

#[test]
fn each_rule_fires_and_changes_no_result() {
    let (shapes, fuel) = (shape::all(), Fuel::new(None));
    let targets = [Target::X86_64, Target::X86_64, Target::AARCH64, Target::POWERPC];
    let (symbols, mut is_proven) = (targets.each_ref().map(known), vec![false; shapes.len()]);
    let least = seeds(CASES).count() as u64;
    for seed in 0.. {
        if seed >= least && seed % 10_000 == 0 {
            let idle =
                shapes.iter().zip(&is_proven).filter(|(it, is)| !**is && !it.0.ends_with('?'));
            let idle = idle.map(|((line, _), _)| format!("{line} never folds"));
            let untested = Vec::from_iter(idle.chain(sites::missed())).join("\n");
            if untested.is_empty() {
                return;
            }
            assert!(seed < least + MORE_CASES, "each rule needs a line in shapes.txt:\n{untested}");
        }
        let mut rng = Rng::with_seed(seed);
        let index = rng.usize(..targets.len());
        let (target, known) = (&targets[index], &symbols[index]);
        let stage = pick(&mut rng, &[Stage::Open, Stage::Settled, Stage::Late, Stage::Late]);
        let mut case = Case::new(rng, target, &shapes);
        let folded = fold(&case, Context { target, known, substitutes: &[], fuel: &fuel }, stage);
        let mut has_run = false;
        for _ in 0..RUNS_OF_EACH {
            has_run |= compare(&mut case, &folded, target).unwrap_or_else(|fault| {
                let [before, after] = [&case.body, &folded.body].map(print);
                let (triple, assumed) = (target.triple, &case.assumed);
                panic!("seed {seed}, {triple}, {stage:?}: {fault}\nassuming {assumed:?} in {before}{after}")
            });
        }
        for &(shape, root) in case.roots.iter().filter(|_| has_run) {
            let (old, new) = (case.body[root], folded.body[root]);
            let is_kept = |arg: &Value| new.operands().contains(&folded.body.resolve(*arg));
            is_proven[shape] |= old.op != new.op || !old.operands().iter().all(is_kept);
        }
    }
}

fn fold(case: &Case, cx: Context, stage: Stage) -> Folded {
    let (mut body, mut values) = (case.body.clone(), Vec::new());
    let mut b = Builder::new(&mut body, cx, stage);
    let facts = |b: &Builder, value: Value| b[value].ty.is_integer().then(|| b.facts(value));
    b.rewrite(Block::ENTRY, |b, old| {
        b.resolve_args(old);
        b.revisit(old);
        let new = b.resolve(old);
        values.push((new, facts(b, new)));
        if case.assumed.contains(&old) {
            b.knowledge.assume(b.body, b.body.test(new));
        }
    });
    let last_facts = b[Block::ENTRY].values.iter().filter_map(|&it| Some((it, facts(&b, it)?)));
    let last_facts = last_facts.collect();
    verify(&body, "folding");
    Folded { body, values, last_facts }
}

/// Runs both blocks as far as the assumptions hold. Returns whether that is to the end.
fn compare(case: &mut Case, folded: &Folded, target: &Target) -> Result<bool, String> {
    use Round::{NearestTiesToEven, TowardNegative, TowardPositive, TowardZero};
    let parameters = &case.arguments();
    let rounding = match case.body.shell.settings.rounding_math {
        true => pick(&mut case.rng, &[TowardNegative, TowardPositive, TowardZero]),
        false => NearestTiesToEven,
    };
    let [before, after] =
        [&case.body, &folded.body].map(|body| Machine { target, body, rounding, parameters }.run());
    let context = || format!("with {parameters:?}, rounding {rounding:?}");
    let check = |value: Value, facts: Facts| match after[value.index()] {
        Outcome::Bits(bits) if !contains(facts, bits) => {
            Err(format!("v{} is {bits}, against {facts:?}, {}", value.0, context()))
        }
        _ => Ok(()),
    };
    for (&old, &(new, facts)) in case.body[Block::ENTRY].values.iter().zip(&folded.values) {
        let (expected, found) = (before[old.index()], after[new.index()]);
        if !expected.admits(found, &case.body, case.body[old].ty) {
            return Err(format!("v{} was {expected:?} and is {found:?}, {}", old.0, context()));
        }
        facts.filter(|_| expected != Outcome::Open).map_or(Ok(()), |facts| check(new, facts))?;
        if case.assumed.contains(&old) && expected != Outcome::Bits(1) {
            return Ok(false);
        }
    }
    folded.last_facts.iter().try_for_each(|&(value, facts)| check(value, facts)).map(|()| true)
}

fn print(body: &Body) -> String {
    let mut ignore = drop;
    let mut unit = Unit::new(&mut ignore);
    for name in NAMES {
        unit.named_symbol(name.as_bytes());
    }
    let symbol = unit.named_symbol(b"case");
    Printer { symbol, body, names: &unit.finish().0.names }.to_string()
}
