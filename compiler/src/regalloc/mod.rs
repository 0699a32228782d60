//! Gives each virtual register a home for its whole life.
//!
//! There are two policies: [`temporaries`] for code whose variables stay in their slots, and
//! [`priority`] for optimised code. Both know a target only through its [`Machine`], and the selectors do not know which ran.

mod frequency;
mod lifetime;
mod pairs;
mod priority;
mod temporaries;

pub(crate) use priority::UPPER_VECTORS;

use crate::ir::{
    Function, Inst, Operand, PhysReg, Place, Reg, RegSet, SlotId, Traits, Type, refill,
};
use crate::object::elf::RelocationType;

/// What the shared code needs to know about a target.
pub(crate) struct Machine {
    /// The general and the float registers that a call may change, best first. A selector's
    /// scratch registers are left out.
    pub(crate) volatile: [&'static [PhysReg]; 2],
    /// The general and the float registers that a call preserves. A preserved float register holds
    /// no more than a `double`.
    pub(crate) preserved: [&'static [PhysReg]; 2],
    /// Says which registers an instruction other than a call is tied to.
    pub(crate) constraints: fn(&Function, &Inst) -> Constraints,
    pub(crate) instruction_align: u32,
    /// The byte between functions.
    pub(crate) code_filler: u8,
    /// The relocation for an address in data.
    pub(crate) word_relocation: RelocationType,
    /// The relocation for four bytes that hold the distance to an address.
    pub(crate) relative_relocation: RelocationType,
}

/// How an instruction is tied to machine registers. A selector copes with any homes for its
/// operands and result; following the wishes only saves moves.
#[derive(Clone, Copy, Default)]
pub(crate) struct Constraints {
    /// Registers that keep no value across the instruction.
    pub(crate) clobbers: RegSet,
    pub(crate) operand_wish: Option<(Operand, PhysReg)>,
    pub(crate) result_wish: Option<PhysReg>,
}

/// Where a virtual register lives.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Home {
    /// Nothing reads it.
    #[default]
    Nowhere,
    Reg(PhysReg),
    /// At this offset in the frame's spill area.
    Spill(u32),
    /// In the slot that it is loaded from, so that its load needs no code.
    Slot(SlotId, i16),
}

/// A value that a call would destroy, and that waits in the spill area meanwhile.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Save {
    /// The call's position among the instructions.
    pub(crate) position: u32,
    pub(crate) ty: Type,
    pub(crate) reg: PhysReg,
    pub(crate) spill: u32,
}

#[derive(Default)]
pub(crate) struct Allocation {
    homes: Vec<Home>,
    /// How many operands read each register.
    use_counts: Vec<u32>,
    /// Sorted by position.
    saves: Vec<Save>,
    pub(crate) spill_size: u32,
    /// Every register that the function may change.
    pub(crate) written: RegSet,
}

impl Allocation {
    #[inline]
    pub(crate) fn home(&self, reg: Reg) -> Home {
        self.homes[reg.index()]
    }

    /// The machine register that holds `operand`, if one does.
    #[inline]
    pub(crate) fn register_of(&self, operand: Operand) -> Option<PhysReg> {
        match self.home(operand.reg()?) {
            Home::Reg(reg) => Some(reg),
            _ => None,
        }
    }

    pub(crate) fn is_used(&self, reg: Reg) -> bool {
        self.home(reg) != Home::Nowhere
    }

    #[inline]
    pub(crate) fn is_used_once(&self, reg: Reg) -> bool {
        self.use_counts[reg.index()] == 1
    }

    /// Whether `inst` needs no code, since nothing wants its result in a home of its own.
    #[inline]
    pub(crate) fn is_needless(&self, inst: &Inst) -> bool {
        inst.dst().is_some_and(|dst| matches!(self.home(dst), Home::Nowhere | Home::Slot(..)))
            && inst.is_pure()
    }

    pub(crate) fn saves_at(&self, position: usize) -> &[Save] {
        let first = self.saves.partition_point(|save| (save.position as usize) < position);
        let rest = &self.saves[first..];
        &rest[..rest.iter().take_while(|save| save.position as usize == position).count()]
    }

    fn reset(&mut self, function: &Function) {
        refill(&mut self.homes, function.regs.len(), Home::Nowhere);
        refill(&mut self.use_counts, function.regs.len(), 0);
        self.saves.clear();
        self.spill_size = 0;
        self.written = RegSet::EMPTY;
    }

    /// Extends the spill area, and returns the new room's offset.
    fn grow_spill_area(&mut self, size: u32) -> u32 {
        let offset = self.spill_size.next_multiple_of(size);
        self.spill_size = offset + size;
        offset
    }
}

/// The allocators' buffers, which serve one function after another.
pub(crate) struct Allocator {
    machine: &'static Machine,
    allocation: Allocation,
    temporaries: temporaries::Buffers,
    priority: priority::Buffers,
}

impl Allocator {
    pub(crate) fn new(machine: &'static Machine) -> Self {
        Self {
            machine,
            allocation: Allocation::default(),
            temporaries: Default::default(),
            priority: Default::default(),
        }
    }

    /// Allocates from all of the machine's registers but the `reserved` preserved ones.
    pub(crate) fn allocate(&mut self, function: &Function, reserved: RegSet) -> &Allocation {
        self.allocation.reset(function);
        let reserved = reserved.union(function.reserved);
        let Self { machine, allocation, .. } = self;
        let has_variables =
            function.settings.optimizes() || function.traits.contains(Traits::REGISTER_VARIABLES);
        if has_variables && !function.traits.contains(Traits::CALLS_RETURNS_TWICE) {
            priority::allocate(machine, function, reserved, &mut self.priority, allocation);
        } else {
            temporaries::allocate(machine, function, &mut self.temporaries, allocation);
        }
        if function.traits.contains(Traits::SAVES_ALL) {
            allocation.written = RegSet::ALL;
        }
        allocation.written = allocation.written.minus(function.reserved);
        &self.allocation
    }
}

/// The index into [`Machine::volatile`] and [`Machine::preserved`]; the x87's values have none.
fn bank_of(ty: Type) -> Option<usize> {
    (ty != Type::F80).then_some(usize::from(!ty.is_integer()))
}

/// Visits the virtual registers among `transfers` with the machine registers that they cross in.
fn for_each_wish(
    function: &Function,
    transfers: crate::ir::Span,
    mut visit: impl FnMut(Reg, PhysReg),
) {
    for transfer in function.transfers(transfers) {
        if let (Some(reg), Place::Reg(wish)) = (transfer.value.reg(), transfer.place) {
            visit(reg, wish);
        }
    }
}

/// The operand that is best kept where the result goes, so that the result can replace it.
fn tied_operand(inst: &Inst) -> Option<Reg> {
    match *inst {
        Inst::Copy { src, .. } | Inst::Unary { src, .. } | Inst::Convert { src, .. } => src.reg(),
        Inst::Binary { lhs, .. } | Inst::Machine { operands: [lhs, ..], .. } => lhs.reg(),
        _ => None,
    }
}
