//! Checks that what is claimed of an integer holds: after an operation, a test, and round a loop.

use fastrand::Rng;
use rustc_apfloat::Round;

use super::evaluate::{Machine, Outcome, holds};
use super::generate::signature;
use super::shape::operations;
use super::{cut, limit_value, one_in, pick, seeds};
use crate::analysis::{Counter, Facts, Relation};
use crate::ir::{Cond, Type, Unit};
use crate::ssa::parse::{CONDITIONS, empty_body, parse};
use crate::ssa::print::word;
use crate::ssa::{Block, Node, Op};
use crate::target::Target;

pub(super) fn contains(facts: Facts, bits: i64) -> bool {
    (facts.min..=facts.max).contains(&bits) && bits & facts.zeros == 0 && !bits & facts.ones == 0
}

/// A few integers, and something that is true of them all.
fn sample(rng: &mut Rng, ty: Type) -> (Vec<i64>, Facts) {
    let first = limit_value(rng, ty);
    let another = |rng: &mut Rng| match rng.u32(..3) {
        0 => cut(ty, i128::from(first) + rng.i128(-3..4)),
        1 => cut(ty, i128::from(first) ^ 1 << rng.u32(..ty.bits())),
        _ => limit_value(rng, ty),
    };
    let mut members = vec![first];
    members.extend((0..rng.u32(..4)).map(|_| another(rng)));
    let tight = members.iter().copied().map(Facts::exactly).reduce(Facts::or).unwrap();
    let facts = match rng.u32(..4) {
        0 => Facts::between(tight.min, tight.max),
        1 => Facts { zeros: tight.zeros, ones: tight.ones, ..Facts::any(ty) },
        _ => tight,
    };
    members.extend([facts.min, facts.max].into_iter().filter(|&end| contains(facts, end)));
    assert!(members.iter().all(|&it| contains(facts, it)), "{members:?} are not all {facts:?}");
    (members, facts)
}

fn test(cond: Cond, ty: Type, lhs: i64, rhs: i64) -> bool {
    holds(cond, ty, Outcome::Bits(lhs), Outcome::Bits(rhs))
}

fn pairs<'a>(left: &'a [i64], right: &'a [i64]) -> impl Iterator<Item = (i64, i64)> + 'a {
    left.iter().flat_map(move |&a| right.iter().map(move |&b| (a, b)))
}

#[test]
fn facts_hold_of_each_operation() {
    let (target, rounding) = (&Target::X86_64, Round::NearestTiesToEven);
    let ops = ["unary", "binary", "binary", "convert"].map(operations).concat();
    for (seed, mut rng) in seeds(60_000) {
        let (op, ty) = (pick(&mut rng, &ops), pick(&mut rng, &[Type::I32, Type::I64]));
        let types = signature(&mut rng, target, (op, ty), ty);
        let Some(types) = types.filter(|types| types[0].is_integer()) else { continue };
        let mut body = empty_body(target);
        let args = (0..).zip(&types).map(|(index, &ty)| Node::new(Op::Parameter(index), ty, &[]));
        let args = Vec::from_iter(args.map(|node| body.append(Block::ENTRY, node)));
        let [left, right] = [types[0], types[types.len() - 1]].map(|ty| sample(&mut rng, ty));
        let node = Node::new(op, ty, &args);
        let facts = Facts::of(&body, &node, |arg| if arg == args[0] { left.1 } else { right.1 });
        let machine = Machine { target, body: &body, rounding, parameters: &[] };
        for (a, b) in pairs(&left.0, &right.0) {
            let result = machine.step(&node, [a, b, 0].map(Outcome::Bits)).and_then(Outcome::bits);
            assert!(
                result.is_none_or(|bits| contains(facts, bits)),
                "seed {seed}: {op:?} of {a} and {b} is {result:?}, but {left:?} and {right:?} give {facts:?}"
            );
        }
    }
}

#[test]
fn facts_agree_with_each_comparison() {
    for (seed, mut rng) in seeds(30_000) {
        let (cond, ty) = (pick(&mut rng, CONDITIONS), pick(&mut rng, &[Type::I32, Type::I64]));
        let [(left, first), (right, second)] = [(); 2].map(|()| sample(&mut rng, ty));
        let (decided, given) = (first.compare(cond, second), first.given(cond, second));
        for (a, b) in pairs(&left, &right) {
            let outcome = test(cond, ty, a, b);
            assert!(
                decided != Some(!outcome) && (!outcome || contains(given, a)),
                "seed {seed}: {a} {cond:?} {b}, but {first:?} and {second:?} give {decided:?} and {given:?}"
            );
        }
    }
}

#[test]
fn a_relation_decides_just_what_follows_from_it() {
    let integers = [-2, -1, 0, 1];
    for (&first, &second) in CONDITIONS.iter().flat_map(|a| CONDITIONS.iter().map(move |b| (a, b)))
    {
        let is_possible = |&(a, b): &_| [first, second].iter().all(|&it| test(it, Type::I32, a, b));
        let possible = Vec::from_iter(pairs(&integers, &integers).filter(is_possible));
        for &asked in CONDITIONS.iter().filter(|_| !possible.is_empty()) {
            let is_always = |it| possible.iter().all(|&(a, b)| test(asked, Type::I32, a, b) == it);
            let decided = Relation::of(first).and(Relation::of(second)).decides(asked);
            let expected = [true, false].into_iter().find(|&it| is_always(it));
            assert_eq!(decided, expected, "{asked:?} after {first:?} and {second:?}");
        }
    }
}

#[test]
fn a_counter_stays_in_its_range_and_takes_its_turns() {
    const MAX_TURNS: u32 = 40;
    let (mut ranges, mut counts) = (0, 0);
    for (seed, mut rng) in seeds(4000) {
        let (cond, ty) = (pick(&mut rng, CONDITIONS), pick(&mut rng, &[Type::I32, Type::I64]));
        let (step, is_ahead) = (pick(&mut rng, &[1, 1, 1, -1, -1, -1, 2, -2, 3, -7]), rng.bool());
        let half = 1_i128 << (ty.bits() - 1);
        let origin = pick(&mut rng, &[0, 0, half, half, 1000]);
        let [starts, bounds] = [(); 2].map(|()| {
            let first = origin + rng.i128(-9..10);
            let width = if one_in(&mut rng, 2) { 0 } else { rng.i128(0..4) };
            Vec::from_iter((first..=first + width).map(|it| cut(ty, it)))
        });
        let (name, suffix) = (word(ty), if ty == Type::I64 { "L" } else { "" });
        let operand = |all: &[i64], parameter: &str| match all {
            [only] => format!("{only}{suffix}"),
            _ => parameter.into(),
        };
        let (start, bound) = (operand(&starts, "v1"), operand(&bounds, "v2"));
        let (mnemonic, tested) = (word(cond), if is_ahead { "v4" } else { "v3" });
        let text = format!(
            "function @f
            b0:
                v1 = parameter.{name}.0
                v2 = parameter.{name}.1
                jump b1
            b1:
                v3 = phi.{name} b0: {start}, b1: v4
                v4 = add.{name} v3, {step}{suffix}
                v5 = {mnemonic}.{name} {tested}, {bound}
                branch v5, b1, b2
            b2:
                return"
        );
        let (_, mut body) = parse(&text, &Target::X86_64, &mut Unit::new(&mut drop)).remove(0);
        let flow = body.flow();
        let counter = Counter::of(&body, &flow, body[Block(1)].phis[0]).unwrap();
        let range = counter.range(ty, |value| {
            let all = if value == counter.start { &starts } else { &bounds };
            all.iter().copied().map(Facts::exactly).reduce(Facts::or).unwrap()
        });
        let turns = counter.turns(&body, MAX_TURNS);
        for (start, bound) in pairs(&starts, &bounds) {
            let next = |it: i64| cut(ty, i128::from(it) + step);
            let goes_on = |it| test(cond, ty, if is_ahead { next(it) } else { it }, bound);
            let values = std::iter::successors(Some(start), |&it| goes_on(it).then(|| next(it)));
            let values = Vec::from_iter(values.take(MAX_TURNS as usize + 1));
            assert!(
                range.is_none_or(|range| values.iter().all(|&it| contains(range, it)))
                    && turns.is_none_or(|turns| turns as usize == values.len()),
                "seed {seed}: {values:?} up to {bound}, against {range:?} and {turns:?} turns in {text}"
            );
        }
        ranges += u32::from(range.is_some());
        counts += u32::from(turns.is_some());
    }
    assert!(ranges > 400 && counts > 200, "only {ranges} ranges and {counts} counts were found");
}
