//! Turns a `switch` into a binary search whose leaves are jump tables, sets of bits and single tests.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use crate::ir::{Case, Cond, Function, Inst, Label, Switch};
use crate::target::Settings;

/// The tests on the switch's value, which a target supplies.
pub(crate) trait Dispatcher {
    /// The most members that a set can have.
    const SET_BITS: u32;

    fn new_label(&mut self) -> Label;
    fn place(&mut self, label: Label);
    fn jump(&mut self, target: Label);
    /// Jumps if the value compares so with `constant`, as signed numbers.
    fn branch(&mut self, cond: Cond, constant: i64, target: Label);
    /// Makes `value - low` the index for the next two, and jumps `outside` unless it is below `count`.
    /// The value itself is lost.
    fn index(&mut self, low: i64, count: i64, outside: Option<Label>);
    /// Jumps to `targets[index]`.
    fn table(&mut self, targets: &[Label]);
    /// Jumps if the bit of `set` with the index as its number is 1.
    fn branch_in_set(&mut self, set: u64, target: Label);
}

/// Where a value goes that no case has.
#[derive(Clone, Copy)]
pub(crate) struct Fallback {
    label: Label,
    is_reachable: bool,
    /// The label that comes right after the tests, and so needs no jump.
    next: Option<Label>,
}

/// The labels of one function that are never reached, once they are asked for.
#[derive(Default)]
pub(crate) struct DeadEnds(Option<FxHashSet<Label>>);

impl DeadEnds {
    /// For the `switch` at `position`.
    pub(crate) fn default_of(
        &mut self,
        function: &Function,
        switch: &Switch,
        position: usize,
    ) -> Fallback {
        let next = match function.insts[position + 1..] {
            [Inst::Label(label), ..] if function.settings.optimizes() => Some(label),
            _ => None,
        };
        let is_dead = function.settings.optimizes()
            && self.0.get_or_insert_with(|| dead_ends(function)).contains(&switch.default);
        Fallback { label: switch.default, is_reachable: !is_dead, next }
    }
}

fn dead_ends(function: &Function) -> FxHashSet<Label> {
    let (mut labels, mut is_dead) = (FxHashSet::default(), false);
    for inst in function.insts.iter().rev() {
        match *inst {
            Inst::Label(label) if is_dead => labels.extend([label]),
            Inst::Nop | Inst::Cold | Inst::Frequency(_) => {}
            _ => is_dead = *inst == Inst::Unreachable,
        }
    }
    labels
}

/// Fewer cases than this are tested one by one.
const MIN_TABLE_CASES: usize = 5;
/// A table may have this many entries for each case.
const ENTRIES_PER_CASE: u64 = 10;
/// The comparisons that one, two and three sets must replace.
const MIN_TESTS_FOR_SETS: [usize; 3] = [3, 5, 6];

pub(crate) fn dispatch<D: Dispatcher>(
    target: &mut D,
    settings: &Settings,
    cases: &[Case],
    default: Fallback,
) {
    let [first, .., last] = cases else { return test_each(target, cases, default) };
    let (low, span) = (first.low, last.high.abs_diff(first.low));
    let outside = default.is_reachable.then_some(default.label);
    if settings.optimizes() && span < D::SET_BITS.into() {
        // Counting from zero saves the subtraction.
        let low = if low > 0 && last.high < D::SET_BITS.into() { 0 } else { low };
        if let Some(mut sets) = sets(cases, low) {
            target.index(low, last.high - low + 1, outside);
            let rest = outside.or_else(|| Some(sets.pop()?.1)).unwrap_or(default.label);
            sets.into_iter().for_each(|(set, label)| target.branch_in_set(set, label));
            return finish(target, rest, default);
        }
    }
    if cases.len() < MIN_TABLE_CASES {
        return test_each(target, cases, default);
    }
    if span < cases.len() as u64 * ENTRIES_PER_CASE && settings.jump_tables {
        let mut targets = vec![default.label; span as usize + 1];
        for case in cases {
            targets[(case.low - low) as usize..=(case.high - low) as usize].fill(case.target);
        }
        target.index(low, targets.len() as i64, outside);
        return target.table(&targets);
    }
    let (lower, upper) = cases.split_at(split_point(cases));
    let upper_label = target.new_label();
    target.branch(Cond::Ge, upper[0].low, upper_label);
    dispatch(target, settings, lower, Fallback { next: None, ..default });
    target.place(upper_label);
    dispatch(target, settings, upper, default);
}

/// The values of each target as bits that count from `low`, the largest set first, if that pays.
fn sets(cases: &[Case], low: i64) -> Option<SmallVec<[(u64, Label); 4]>> {
    let mut sets = SmallVec::<[(u64, Label); 4]>::new();
    for case in cases {
        let bits = (u64::MAX << (case.low - low)) & (u64::MAX >> (63 - (case.high - low)));
        match sets.iter_mut().find(|set| set.1 == case.target) {
            Some(set) => set.0 |= bits,
            None => sets.push((bits, case.target)),
        }
    }
    sets.sort_by_key(|set| set.0.count_zeros());
    let tests: usize = cases.iter().map(|case| if case.low == case.high { 1 } else { 2 }).sum();
    (tests >= *MIN_TESTS_FOR_SETS.get(sets.len() - 1)?).then_some(sets)
}

/// The middle, unless one gap makes up most of the span: the cases beside it are likely dense.
fn split_point(cases: &[Case]) -> usize {
    let gap_before = |index: usize| cases[index].low.abs_diff(cases[index - 1].high);
    let span = cases[cases.len() - 1].high.abs_diff(cases[0].low);
    // Each such split halves the span, so they add at most 64 levels to the search.
    (1..cases.len()).find(|&index| gap_before(index) > span / 2).unwrap_or(cases.len() / 2)
}

fn test_each(target: &mut impl Dispatcher, cases: &[Case], default: Fallback) {
    let (tested, rest) = match cases {
        [tested @ .., last] if !default.is_reachable => (tested, last.target),
        _ => (cases, default.label),
    };
    let is_next = |case: &&Case| Some(case.target) == default.next && case.low == case.high;
    // The test for a range sends smaller values to the default, so then the order must stay.
    let last = tested.iter().find(is_next).filter(|_| tested.iter().all(|it| it.low == it.high));
    for case in tested.iter().filter(|case| last.is_none_or(|last| last.low != case.low)) {
        if case.low == case.high {
            target.branch(Cond::Eq, case.low, case.target);
        } else {
            // The cases are sorted, so no later one can match a smaller value.
            target.branch(Cond::Lt, case.low, default.label);
            target.branch(Cond::Le, case.high, case.target);
        }
    }
    match last {
        Some(last) => target.branch(Cond::Ne, last.low, rest),
        None => finish(target, rest, default),
    }
}

fn finish(target: &mut impl Dispatcher, rest: Label, default: Fallback) {
    if default.next != Some(rest) {
        target.jump(rest);
    }
}
