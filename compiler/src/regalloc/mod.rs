//! Gives each virtual register a home: a machine register or a place in the frame.
//!
//! There are two policies: [`temporaries`] for code whose variables stay in their slots, and
//! [`splitting`] for optimised code, which first cuts each value into as many virtual registers as it
//! has places. Both know a target only through its [`Machine`], and the selectors do not know which ran.

mod check;
mod flow;
mod lives;
mod mentions;
mod names;
mod pairs;
mod plan;
mod rewrite;
mod scan;
mod splitting;
mod tails;
mod temporaries;
mod whereabouts;
mod wrap;

pub(crate) use whereabouts::{Location, Offsets, Stay};

use crate::ir::{
    Function, Inst, Operand, PhysReg, Place, Reg, RegSet, SlotId, Traits, Type, refill,
};
use crate::object::DwarfRegister;
use crate::object::elf::RelocationType;

/// What the shared code needs to know about a target.
pub(crate) struct Machine {
    /// The general and the float registers that a call may change, best first. A selector's
    /// scratch registers are left out.
    pub(crate) volatile: [&'static [PhysReg]; 2],
    /// The general and the float registers that a call preserves. A preserved float register holds
    /// no more than a `double`.
    pub(crate) preserved: [&'static [PhysReg]; 2],
    /// The selector's scratch registers that can hold values between the instructions that
    /// [need](Needs::scratch) them. A call may change them.
    pub(crate) scratch: RegSet,
    /// A type, and further volatile registers that only its values can have.
    pub(crate) extra: Option<(Type, RegSet)>,
    /// The type of an address.
    pub(crate) word: Type,
    /// The selector understands [`Inst::Frame`].
    pub(crate) moves_prologue: bool,
    pub(crate) needs: fn(&Function, &Inst) -> Needs,
    /// Says which registers an instruction other than a call is tied to.
    pub(crate) constraints: fn(&Function, &Inst) -> Constraints,
    pub(crate) dwarf_register: fn(PhysReg) -> DwarfRegister,
    /// The size of the machine instruction that some code starts with.
    pub(crate) instruction_size: fn(&[u8]) -> Option<usize>,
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

/// What the selector must have, and what it can do without, to emit an instruction of optimised code.
/// Unless it says otherwise here, each operand and result gets a register.
#[derive(Clone, Copy, Default)]
pub(crate) struct Needs {
    /// Registers that hold no operand or result, and keep no value across the instruction.
    pub(crate) scratch: RegSet,
    /// Operands of which one may be in memory.
    pub(crate) reads_memory: [Option<Reg>; 2],
    /// That one may as well be a constant, if it is a float.
    pub(crate) takes_float_constant: bool,
    /// The result may be in memory. If it is an operand too, it is then the only one there.
    pub(crate) writes_memory: bool,
    /// Operands of which one must be where the result goes, or else be copied there first.
    pub(crate) overwrites: [Option<Reg>; 2],
    /// Operands that are still read after the result's register has changed.
    pub(crate) apart: [Option<Reg>; 2],
    /// A register that is still read then, whichever operand it holds.
    pub(crate) counter: Option<PhysReg>,
    /// The result needs no place if nothing reads it.
    pub(crate) discards_result: bool,
    pub(crate) second_result_wish: Option<PhysReg>,
}

/// The registers that one function's values can have.
struct Registers {
    machine: &'static Machine,
    banks: [RegSet; 2],
    /// All that a call may change, and the rest.
    volatile: RegSet,
    preserved: RegSet,
    /// The first choices of short lives, which long ones leave to them if they can.
    for_temporaries: RegSet,
}

impl Registers {
    fn new(machine: &'static Machine) -> Self {
        const FOR_TEMPORARIES: usize = 3;
        let both = |lists: [&[PhysReg]; 2]| RegSet::of(lists[0]).union(RegSet::of(lists[1]));
        let (volatile, preserved) =
            (both(machine.volatile).union(machine.scratch), both(machine.preserved));
        let (all, general) =
            (volatile.union(preserved), RegSet::range(PhysReg::general(0), PhysReg::general(31)));
        Self {
            machine,
            banks: [all.intersection(general), all.minus(general)],
            volatile: volatile.union(machine.extra.map_or(RegSet::EMPTY, |it| it.1)),
            preserved,
            for_temporaries: both(machine.volatile.map(|list| &list[..FOR_TEMPORARIES])),
        }
    }

    fn without(&self, reserved: RegSet) -> Self {
        Self { banks: self.banks.map(|bank| bank.minus(reserved)), ..*self }
    }

    #[inline]
    fn class(&self, ty: Type) -> RegSet {
        match ty {
            Type::I32 | Type::I64 => self.banks[0],
            Type::F32 | Type::F64 => self.banks[1],
            Type::F80 => RegSet::EMPTY,
            Type::V128 | Type::V256 | Type::V512 => {
                let extra =
                    self.machine.extra.filter(|it| it.0 == ty).map_or(RegSet::EMPTY, |it| it.1);
                self.banks[1].minus(self.preserved).union(extra)
            }
        }
    }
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

#[derive(Default)]
pub(crate) struct Allocation {
    homes: Vec<Home>,
    /// How many operands read each register.
    use_counts: Vec<u32>,
    /// The register that each of the last ones is a piece of.
    origins: Vec<Reg>,
    pub(crate) spill_size: u32,
    /// The selector has only the scratch registers that each instruction [needs](Needs).
    pub(crate) uses_scratch: bool,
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

    /// The register, of those that the function had before, whose value `reg` holds.
    pub(crate) fn origin(&self, reg: Reg) -> Reg {
        let piece = reg.index().checked_sub(self.homes.len() - self.origins.len());
        piece.map_or(reg, |piece| self.origins[piece])
    }

    fn reset(&mut self, function: &Function) {
        refill(&mut self.homes, function.regs.len(), Home::Nowhere);
        refill(&mut self.use_counts, function.regs.len(), 0);
        self.origins.clear();
        self.spill_size = 0;
        self.uses_scratch = false;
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
    registers: Registers,
    allocation: Allocation,
    temporaries: temporaries::Buffers,
    splitting: splitting::Buffers,
}

impl Allocator {
    pub(crate) fn new(machine: &'static Machine) -> Self {
        let mut splitting = splitting::Buffers::default();
        splitting.wrap.is_possible = machine.moves_prologue;
        let (allocation, temporaries) = Default::default();
        Self { registers: Registers::new(machine), allocation, temporaries, splitting }
    }

    /// Has every frame built at its function's start.
    pub(crate) fn pin_prologues(&mut self) {
        self.splitting.wrap.is_possible = false;
    }

    /// Allocates from all of the machine's registers but the `reserved` preserved ones.
    pub(crate) fn allocate(&mut self, function: &mut Function, reserved: RegSet) -> &Allocation {
        let Self { registers, allocation, .. } = self;
        let has_register_variables = function.traits.contains(Traits::REGISTER_VARIABLES)
            && !function.traits.contains(Traits::CALLS_RETURNS_TWICE);
        if function.settings.optimizes() || has_register_variables {
            let registers = registers.without(reserved.union(function.reserved));
            splitting::allocate(&registers, function, &mut self.splitting, allocation);
        } else {
            allocation.reset(function);
            temporaries::allocate(registers.machine, function, &mut self.temporaries, allocation);
        }
        if function.traits.contains(Traits::SAVES_ALL) {
            allocation.written = RegSet::ALL;
        }
        allocation.written = allocation.written.minus(function.reserved);
        &self.allocation
    }

    /// Where the variables are in the `text` of the function that was allocated last.
    pub(crate) fn whereabouts(
        &self,
        function: &Function,
        text: &[u8],
        offsets: &Offsets,
    ) -> Vec<Stay> {
        whereabouts::find(&self.registers, function, &self.allocation, text, offsets)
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
