//! Removes instructions whose results nothing reads.

use super::counts::Counts;
use crate::ir::{Function, Inst};

/// Leaves `counts` right for the uses that remain.
pub(super) fn run(function: &mut Function, counts: &mut Counts) {
    counts.count(function);
    for position in (0..function.insts.len()).rev() {
        let inst = function.insts[position];
        let Some(dst) = inst.dst() else { continue };
        // A counter that only its own update reads is dead too.
        let own_uses = u32::from(matches!(inst, Inst::Binary { lhs, .. } if lhs == dst.into()));
        if counts.of(dst).uses == own_uses && inst.is_pure() {
            function.for_each_use(&inst, |reg| counts.drop_use(reg));
            function.insts[position] = Inst::Nop;
        }
    }
    function.insts.retain(|inst| !matches!(inst, Inst::Nop));
}
