//! PowerPC's registers and their roles. `r13` is left to the small data area.

use rcc_isa::powerpc::{CrField, Fpr, Gpr, GprOrR0, PowerPc};

use super::frame::{self, Shape};
use super::symbol::Bases;
use crate::codegen::Options;
use crate::codegen::frame::Layout;
use crate::codegen::load_store::{Frame, Isa};
use crate::ir::{Function, Inst, PhysReg, Reach, RegSet, Type};
use crate::object::{DwarfRegister, elf};
use crate::regalloc::{Allocation, Constraints, Machine, Needs};
use crate::target::RelocationModel;

/// Holds a constant or an index that does not fit in an instruction. As a base it reads as zero.
pub(super) const R0: PhysReg = PhysReg::general(0);
pub(super) const SP: PhysReg = PhysReg::general(1);
pub(super) const THREAD_POINTER: PhysReg = PhysReg::general(2);
pub(super) const FIRST_ARGUMENT: PhysReg = ARGUMENTS[0];
pub(super) const TEMPORARIES: [PhysReg; 2] = PhysReg::run(PhysReg::general(11));
pub(super) const FLOAT_TEMPORARIES: [PhysReg; 2] = [PhysReg::float(0), PhysReg::float(13)];
/// What an atomic update needs besides the temporaries.
pub(super) const ATOMIC_WORK: [PhysReg; 4] = PhysReg::run(PhysReg::general(7));

/// Holds the caller's stack pointer while a frame is realigned.
pub(super) const FRAME_TOP: PhysReg = PhysReg::general(28);
/// Holds an address within the function, from which position-independent code finds its data.
pub(super) const ANCHOR: PhysReg = PhysReg::general(29);
/// Points to the global offset table, as the secure PLT's stubs expect.
pub(super) const OFFSET_TABLE: PhysReg = PhysReg::general(30);
/// Addresses the slots of a frame that grows.
pub(super) const FRAME_POINTER: PhysReg = PhysReg::general(31);

pub(super) const CR0: CrField = CrField::new(0).unwrap();
pub(super) const DWARF_LINK: DwarfRegister = DwarfRegister(65);

const ARGUMENTS: [PhysReg; 8] = PhysReg::run(PhysReg::general(3));
const SAVED: [PhysReg; 18] = PhysReg::run(PhysReg::general(14));
const VOLATILE_FLOAT: [PhysReg; 12] = PhysReg::run(PhysReg::float(1));
const SAVED_FLOAT: [PhysReg; 18] = PhysReg::run(PhysReg::float(14));

pub(super) const PRESERVED: RegSet = RegSet::of(&SAVED).union(RegSet::of(&SAVED_FLOAT));
const VOLATILE: RegSet = RegSet::of(&ARGUMENTS).union(RegSet::of(&VOLATILE_FLOAT));

impl Isa for PowerPc {
    const MACHINE: &'static Machine = &Machine {
        volatile: [&ARGUMENTS, &VOLATILE_FLOAT],
        preserved: [&SAVED, &SAVED_FLOAT],
        scratch: RegSet::EMPTY,
        extra: None,
        word: Self::WORD,
        // The prologue also sets up the registers through which data is reached.
        moves_prologue: false,
        needs: |_, _| Needs::default(),
        constraints,
        dwarf_register: dwarf,
        instruction_size: |_| Some(4),
        instruction_align: 4,
        code_filler: 0,
        word_relocation: elf::R_PPC_ADDR32,
        relative_relocation: elf::R_PPC_REL32,
    };
    const WORD: Type = Type::I32;
    const STACK_POINTER: PhysReg = SP;
    const ZERO: Option<PhysReg> = None;
    const SCRATCH: [[PhysReg; 2]; 2] = [TEMPORARIES, FLOAT_TEMPORARIES];

    type Shape = Shape;

    fn reserved(function: &Function, options: &Options) -> RegSet {
        // Nearly all position-independent code needs both, which saves a search.
        let bases = match options.relocation_model {
            RelocationModel::Static => Bases::needed_by(function, options),
            RelocationModel::Pie | RelocationModel::Pic => Bases::AnchorAndTable,
        };
        frame::own_registers(function).union(bases.registers())
    }

    fn frame(
        function: &Function,
        options: &Options,
        allocation: &Allocation,
        layout: &mut Layout,
    ) -> Result<Frame<Shape>, String> {
        frame::plan(function, options, allocation, layout)
    }

    /// A 16-bit field is the second half of its instruction.
    fn field_offset(kind: elf::RelocationType) -> u32 {
        match kind {
            elf::R_PPC_REL24 | elf::R_PPC_PLTREL24 | elf::R_PPC_TLS | elf::R_PPC_TLSGD => 0,
            _ => 2,
        }
    }
}

fn constraints(function: &Function, inst: &Inst) -> Constraints {
    let clobbers = match *inst {
        Inst::SymbolAddress { reach: Reach::TlsGeneralDynamic, .. } => VOLATILE,
        Inst::Atomic { .. } => RegSet::of(&ATOMIC_WORK),
        Inst::Asm(id) => function.asm(id).clobbers,
        _ => RegSet::EMPTY,
    };
    Constraints { clobbers, ..Default::default() }
}

#[inline]
pub(super) fn gpr(reg: PhysReg) -> GprOrR0 {
    GprOrR0::new(reg.number()).expect("a bank has 32 registers")
}

/// A register for an operand in which `r0` would read as zero.
#[inline]
pub(super) fn base(reg: PhysReg) -> Gpr {
    Gpr::new(reg.number()).expect("r0 is never allocated")
}

#[inline]
pub(super) fn fpr(reg: PhysReg) -> Fpr {
    Fpr::new(reg.number()).expect("a bank has 32 registers")
}

/// The register's number in unwind tables, where the float registers follow the general ones.
pub(super) fn dwarf(reg: PhysReg) -> DwarfRegister {
    DwarfRegister(reg.index() as u16)
}

/// Whether `value` fits in an instruction's signed immediate.
#[inline]
pub(super) fn is_short(value: i64) -> bool {
    i16::try_from(value).is_ok()
}
