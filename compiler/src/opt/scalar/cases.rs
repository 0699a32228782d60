//! Takes from a switch the successors that its value cannot choose.

use crate::analysis::Facts;
use crate::ir::{Case, Label, SwitchId};
use crate::ssa::{Block, Builder, Exit};

/// The most values that are tried, to see whether each has a case.
const MAX_TRIED: u64 = 256;

/// Returns whether `block`, which ends with the switch `id`, has lost successors.
pub(super) fn prune(b: &mut Builder, block: Block, id: SwitchId) -> bool {
    let (switch, control) = (b.shell.switch(id), b[block].control);
    let Facts { min, max, zeros, ones } = b.facts(control);
    let has_bits = |value: &i64| value & zeros == 0 && !value & ones == 0;
    let is_possible =
        |it: &Case| it.low <= max && min <= it.high && (it.low != it.high || has_bits(&it.low));
    let mut is_chosen = vec![false; b[block].succs.len()];
    for case in switch.cases.iter().filter(|it| is_possible(it)) {
        is_chosen[case.target.index()] = true;
    }
    is_chosen[switch.default.index()] |= max.abs_diff(min) >= MAX_TRIED
        || (min..=max).filter(has_bits).any(|value| switch.target_for(value) == switch.default);
    if !is_chosen.contains(&true) || !is_chosen.contains(&false) || !b.cx.may_change() {
        return false;
    }
    // Copies of a block share their table.
    let mut switch = switch.clone();
    switch.cases.retain(is_possible);
    let (mut labels, mut kept) = (Vec::new(), Vec::new());
    for (&to, is_chosen) in b[block].succs.iter().zip(is_chosen) {
        labels.push(Label(if is_chosen { kept.len() as u32 } else { 0 }));
        kept.extend(is_chosen.then(|| (to.block, b.phi_args(to))));
    }
    switch.targets_mut().for_each(|label| *label = labels[label.index()]);
    b.stop(block);
    kept.iter().for_each(|(to, args)| b.add_edge(block, *to, args));
    let id = SwitchId(b.shell.switches.len() as u32);
    (b[block].exit, b[block].control) = (Exit::Switch(id), control);
    b.shell.switches.push(switch);
    true
}
