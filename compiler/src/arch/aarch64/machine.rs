//! AArch64's registers and their roles (AAPCS64, 6.1). `x18` is left to the platform.

use rcc_isa::aarch64::{Aarch64, Fpr, Gpr, GprOrSp, GprOrZero, Precision, Size};

use super::frame::{self, Shape};
use crate::codegen::Options;
use crate::codegen::frame::Layout;
use crate::codegen::load_store::{Frame, Isa};
use crate::ir::{Function, Inst, PhysReg, Reach, RegSet, Type};
use crate::object::{DwarfRegister, elf};
use crate::regalloc::{Allocation, Constraints, Machine, Needs};

/// Holds a constant or an address that does not fit in an instruction.
pub(super) const SPARE: PhysReg = PhysReg::general(14);
/// For what needs more than [`SPARE`]. Reaching far into memory may change both.
pub(super) const SECOND_SPARE: PhysReg = PhysReg::general(15);
pub(super) const FP: PhysReg = PhysReg::general(29);
pub(super) const LR: PhysReg = PhysReg::general(30);
pub(super) const SP: PhysReg = PhysReg::general(31);
/// What the stack pointer's number means in the value of a load or store.
pub(super) const ZERO: PhysReg = SP;

/// The argument and result of a TLS descriptor's function, and the register that it is called through.
pub(super) const TLS_DESCRIPTOR: [PhysReg; 2] = PhysReg::run(PhysReg::general(0));

const VOLATILE_GENERAL: [PhysReg; 14] = PhysReg::run(PhysReg::general(0));
const PRESERVED_GENERAL: [PhysReg; 10] = PhysReg::run(PhysReg::general(19));
const PRESERVED_FLOAT: [PhysReg; 8] = PhysReg::run(PhysReg::float(8));
/// `v0` to `v7`, and `v16` to `v29`.
const VOLATILE_FLOAT: [PhysReg; 22] = {
    let mut all = PhysReg::run(PhysReg::float(8));
    all.split_at_mut(8).0.copy_from_slice(&PhysReg::run::<8>(PhysReg::float(0)));
    all
};

pub(super) const PRESERVED: [RegSet; 2] =
    [RegSet::of(&PRESERVED_GENERAL), RegSet::of(&PRESERVED_FLOAT)];
/// Addresses the slots of a frame that is realigned and also grows.
pub(super) const SLOT_BASE: PhysReg = PRESERVED_GENERAL[PRESERVED_GENERAL.len() - 1];

impl Isa for Aarch64 {
    const MACHINE: &'static Machine = &Machine {
        volatile: [&VOLATILE_GENERAL, &VOLATILE_FLOAT],
        preserved: [&PRESERVED_GENERAL, &PRESERVED_FLOAT],
        scratch: RegSet::EMPTY,
        extra: None,
        word: Self::WORD,
        moves_prologue: true,
        needs: |_, _| Needs::default(),
        constraints,
        dwarf_register: dwarf,
        instruction_size: |_| Some(4),
        instruction_align: 4,
        code_filler: 0,
        word_relocation: elf::R_AARCH64_ABS64,
        relative_relocation: elf::R_AARCH64_PREL32,
    };
    const WORD: Type = Type::I64;
    const STACK_POINTER: PhysReg = SP;
    const ZERO: Option<PhysReg> = Some(ZERO);
    // A linker's veneer may change `x16` and `x17` in any case.
    const SCRATCH: [[PhysReg; 2]; 2] =
        [PhysReg::run(PhysReg::general(16)), PhysReg::run(PhysReg::float(30))];

    type Shape = Shape;

    fn reserved(function: &Function, _: &Options) -> RegSet {
        RegSet::EMPTY.with(frame::slot_base(function))
    }

    fn frame(
        function: &Function,
        _: &Options,
        allocation: &Allocation,
        layout: &mut Layout,
    ) -> Result<Frame<Shape>, String> {
        frame::plan(function, allocation, layout)
    }
}

fn constraints(function: &Function, inst: &Inst) -> Constraints {
    let clobbers = match *inst {
        Inst::SymbolAddress { reach: Reach::TlsGeneralDynamic, .. } => {
            RegSet::of(&TLS_DESCRIPTOR).with(LR)
        }
        Inst::Asm(id) => function.asm(id).clobbers,
        _ => RegSet::EMPTY,
    };
    Constraints { clobbers, ..Default::default() }
}

#[inline]
pub(super) fn gpr(reg: PhysReg) -> Gpr {
    Gpr::new(reg.number()).expect("the stack pointer is no ordinary operand")
}

#[inline]
pub(super) fn gpr_or_sp(reg: PhysReg) -> GprOrSp {
    GprOrSp::new(reg.number()).expect("a bank has 32 registers")
}

#[inline]
pub(super) fn gpr_or_zero(reg: PhysReg) -> GprOrZero {
    GprOrZero::new(reg.number()).expect("a bank has 32 registers")
}

#[inline]
pub(super) fn fpr(reg: PhysReg) -> Fpr {
    Fpr::new(reg.number()).expect("a bank has 32 registers")
}

/// The register's number in unwind tables (AADWARF64, 4.1).
pub(super) fn dwarf(reg: PhysReg) -> DwarfRegister {
    const V0: u16 = 64;
    DwarfRegister(u16::from(reg.number()) + if reg.is_general() { 0 } else { V0 })
}

/// The width of a general register that holds the bits of a value of at most 8 bytes.
#[inline]
pub(super) fn size(ty: Type) -> Size {
    if ty.size() == 4 { Size::W } else { Size::X }
}

#[inline]
pub(super) fn precision(ty: Type) -> Precision {
    if ty == Type::F32 { Precision::Single } else { Precision::Double }
}
