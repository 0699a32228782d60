//! Turns a `switch` into a binary search whose leaves are jump tables and single tests.

use crate::ir::{Case, Cond, Label, Switch};

/// The tests on the switch's value, which a target supplies.
pub(crate) trait Dispatcher {
    fn new_label(&mut self) -> Label;
    fn place(&mut self, label: Label);
    fn jump(&mut self, target: Label);
    /// Jumps if the value compares so with `constant`, as signed numbers.
    fn branch(&mut self, cond: Cond, constant: i64, target: Label);
    fn has_tables(&self) -> bool;
    /// Jumps to `targets[value - low]`, or to `default` if there is no such entry.
    fn table(&mut self, low: i64, targets: &[Label], default: Label);
}

/// Fewer cases than this are tested one by one.
const MIN_TABLE_CASES: usize = 5;
/// A table may have this many entries for each case.
const ENTRIES_PER_CASE: u64 = 10;

pub(crate) fn dispatch(target: &mut impl Dispatcher, switch: &Switch) {
    search(target, &switch.cases, switch.default);
}

fn search(target: &mut impl Dispatcher, cases: &[Case], default: Label) {
    if cases.len() < MIN_TABLE_CASES {
        return test_each(target, cases, default);
    }
    let low = cases[0].low;
    let span = cases[cases.len() - 1].high.abs_diff(low);
    if span < cases.len() as u64 * ENTRIES_PER_CASE && target.has_tables() {
        let mut targets = vec![default; span as usize + 1];
        for case in cases {
            targets[(case.low - low) as usize..=(case.high - low) as usize].fill(case.target);
        }
        return target.table(low, &targets, default);
    }
    let (lower, upper) = cases.split_at(split_point(cases));
    let upper_label = target.new_label();
    target.branch(Cond::Ge, upper[0].low, upper_label);
    search(target, lower, default);
    target.place(upper_label);
    search(target, upper, default);
}

/// The middle, unless one gap makes up most of the span: the cases beside it are likely dense.
fn split_point(cases: &[Case]) -> usize {
    let gap_before = |index: usize| cases[index].low.abs_diff(cases[index - 1].high);
    let span = cases[cases.len() - 1].high.abs_diff(cases[0].low);
    // Each such split halves the span, so they add at most 64 levels to the search.
    (1..cases.len()).find(|&index| gap_before(index) > span / 2).unwrap_or(cases.len() / 2)
}

fn test_each(target: &mut impl Dispatcher, cases: &[Case], default: Label) {
    for case in cases {
        if case.low == case.high {
            target.branch(Cond::Eq, case.low, case.target);
        } else {
            // The cases are sorted, so no later one can match a smaller value.
            target.branch(Cond::Lt, case.low, default);
            target.branch(Cond::Le, case.high, case.target);
        }
    }
    target.jump(default);
}
