//! Keeps the halves of a 64-bit value in consecutive registers, the high half first.
//!
//! Each of a machine's lists of general registers is cut into twos, so no pair straddles two groups
//! and the pairs of argument registers are those of the calling convention. A half whose partner
//! nothing reads is an ordinary value.

use super::Machine;
use crate::ir::{Function, PhysReg, Reg, RegSet, refill};

/// The other half of each register that is one.
#[derive(Default)]
pub(super) struct Partners(Vec<Option<Partner>>);

#[derive(Clone, Copy)]
pub(super) struct Partner {
    pub(super) reg: Reg,
    is_high: bool,
}

impl Partners {
    /// A register that several pairs share stays with the first.
    pub(super) fn collect(&mut self, function: &Function, is_read: impl Fn(Reg) -> bool) {
        refill(&mut self.0, if function.pairs.is_empty() { 0 } else { function.regs.len() }, None);
        for &[high, low] in &function.pairs {
            let is_free = |it: Reg| is_read(it) && self.0[it.index()].is_none();
            if high != low && is_free(high) && is_free(low) {
                self.0[high.index()] = Some(Partner { reg: low, is_high: false });
                self.0[low.index()] = Some(Partner { reg: high, is_high: true });
            }
        }
    }

    #[inline]
    pub(super) fn of(&self, reg: Reg) -> Option<Partner> {
        *self.0.get(reg.index())?
    }

    /// The preserved registers that `value` should leave to pairs: those whose neighbour is free too.
    #[inline]
    pub(super) fn to_spare(&self, machine: &Machine, value: Reg, claimed: RegSet) -> RegSet {
        if self.0.is_empty() || self.of(value).is_some() {
            return RegSet::EMPTY;
        }
        let twos = machine.preserved[0].as_chunks::<2>().0.iter().map(|two| RegSet::of(two));
        twos.filter(|two| two.intersection(claimed).is_empty()).fold(RegSet::EMPTY, RegSet::union)
    }
}

impl Partner {
    /// Each machine register that the other half may have, with the one that this half then gets.
    pub(super) fn places(
        self,
        machine: &Machine,
    ) -> impl Iterator<Item = (PhysReg, PhysReg)> + Clone {
        let twos =
            machine.volatile[0].as_chunks().0.iter().chain(machine.preserved[0].as_chunks().0);
        twos.map(move |&[high, low]| if self.is_high { (low, high) } else { (high, low) })
    }

    /// The machine registers that the other half may have, if this one is `here`.
    pub(super) fn leaves(self, machine: &Machine, here: Option<PhysReg>) -> RegSet {
        let open = self.places(machine).filter(|&(_, own)| here.is_none_or(|it| it == own));
        open.fold(RegSet::EMPTY, |all, (other, _)| all.with(other))
    }
}
