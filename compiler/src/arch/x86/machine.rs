//! The x86-64's registers, and the instructions that insist on some of them.

use rcc_isa::x86_64::regs::{XMM14, XMM15};
use rcc_isa::x86_64::{Gpr, Precision, Size, Symbol, Xmm};

use crate::codegen::code::Referent;
use crate::ir::{AtomicOp, BinaryOp, Function, Inst, PhysReg, Reach, RegSet, Type};
use crate::object::{DwarfRegister, elf};
use crate::regalloc::{Constraints, Machine};
use crate::target::Features;

/// The scratch register for a value. Computing an address may use it on the way, so that comes first.
pub(super) const VALUE: Gpr = Gpr::R10;
/// The scratch register for an address, or for a second value.
pub(super) const ADDRESS: Gpr = Gpr::R11;
pub(super) const FLOAT_VALUE: Xmm = XMM15;
pub(super) const SECOND_FLOAT: Xmm = XMM14;

pub(super) const GENERAL_SCRATCH: RegSet = RegSet::of(&phys_all([VALUE, ADDRESS]));
pub(super) const FLOAT_SCRATCH: RegSet =
    RegSet::range(PhysReg::float(SECOND_FLOAT.number()), PhysReg::float(FLOAT_VALUE.number()));
/// Optimised code keeps values in these too, between the instructions that [need](super::needs) them.
pub(super) const SCRATCH: RegSet = GENERAL_SCRATCH.union(FLOAT_SCRATCH);

const VOLATILE_GENERAL: [PhysReg; 7] =
    phys_all([Gpr::RAX, Gpr::RCX, Gpr::RDX, Gpr::RSI, Gpr::RDI, Gpr::R8, Gpr::R9]);
const PRESERVED_GENERAL: [PhysReg; 6] =
    phys_all([Gpr::RBX, Gpr::RBP, Gpr::R14, Gpr::R15, Gpr::R13, Gpr::R12]);
const VOLATILE_FLOAT: [PhysReg; 14] = PhysReg::run(PhysReg::float(0));

pub(super) const PRESERVED: RegSet = RegSet::of(&PRESERVED_GENERAL);
/// Only an instruction with an EVEX prefix can name these.
pub(super) const UPPER_FLOAT: RegSet = RegSet::range(PhysReg::float(16), PhysReg::float(31));
const VOLATILE: RegSet = RegSet::of(&VOLATILE_GENERAL)
    .union(RegSet::of(&VOLATILE_FLOAT))
    .union(UPPER_FLOAT)
    .union(SCRATCH);

pub(super) static MACHINE: Machine = Machine {
    volatile: [&VOLATILE_GENERAL, &VOLATILE_FLOAT],
    preserved: [&PRESERVED_GENERAL, &[]],
    scratch: SCRATCH,
    // Not every instruction on a narrower vector reaches these.
    extra: Some((Type::V512, UPPER_FLOAT)),
    word: Type::I64,
    moves_prologue: true,
    needs: super::needs::of,
    constraints,
    dwarf_register,
    instruction_size: |code| Some(rcc_isa::x86_64::dynamic::decode(code).ok()?.1.bytes().len()),
    instruction_align: 1,
    code_filler: rcc_isa::x86_64::FILLER,
    word_relocation: elf::R_X86_64_64,
    relative_relocation: elf::R_X86_64_PC32,
};

fn constraints(function: &Function, inst: &Inst) -> Constraints {
    const RAX: PhysReg = phys(Gpr::RAX);
    const RCX: PhysReg = phys(Gpr::RCX);
    const RDX: PhysReg = phys(Gpr::RDX);
    let tied = |clobbers: &[PhysReg], operand_wish, result_wish| Constraints {
        clobbers: RegSet::of(clobbers),
        operand_wish: Some(operand_wish),
        result_wish,
    };
    match *inst {
        Inst::Binary { op, ty: Type::I32 | Type::I64, lhs, rhs, .. } => match op {
            BinaryOp::Div | BinaryOp::UDiv => tied(&[RAX, RDX], (lhs, RAX), Some(RAX)),
            BinaryOp::Rem | BinaryOp::URem | BinaryOp::MulHigh | BinaryOp::UMulHigh => {
                tied(&[RAX, RDX], (lhs, RAX), Some(RDX))
            }
            BinaryOp::Shl | BinaryOp::Shr | BinaryOp::Sar
                if function.features.contains(Features::BMI2) =>
            {
                Constraints::default()
            }
            _ if op.is_shift() && !rhs.is_constant() => tied(&[RCX], (rhs, RCX), None),
            _ => Constraints::default(),
        },
        Inst::MulWide { op, lhs, .. } if has_mulx(function, op) => tied(&[RDX], (lhs, RDX), None),
        // The wish is the low word's, and the high one arrives in `rdx`.
        Inst::MulWide { lhs, .. } => tied(&[RAX, RDX], (lhs, RAX), Some(RAX)),
        Inst::Atomic { op: AtomicOp::CompareExchange, expected, .. } => {
            tied(&[RAX], (expected, RAX), Some(RAX))
        }
        Inst::SymbolAddress { reach: Reach::TlsGeneralDynamic, .. } => {
            Constraints { clobbers: VOLATILE, operand_wish: None, result_wish: Some(RAX) }
        }
        Inst::Machine { op, operands, .. } => super::intrinsic::constraints(function, op, operands),
        Inst::Asm(id) => Constraints { clobbers: function.asm(id).clobbers, ..Default::default() },
        _ => Constraints::default(),
    }
}

/// Whether the product whose high word `op` gives can go to any two registers.
pub(super) fn has_mulx(function: &Function, op: BinaryOp) -> bool {
    op == BinaryOp::UMulHigh && function.features.contains(Features::BMI2)
}

pub(super) const fn phys(reg: Gpr) -> PhysReg {
    PhysReg::general(reg.number())
}

const fn phys_all<const N: usize>(regs: [Gpr; N]) -> [PhysReg; N] {
    let mut all = [PhysReg::general(0); N];
    let mut next = 0;
    while next < N {
        all[next] = phys(regs[next]);
        next += 1;
    }
    all
}

#[inline]
pub(super) fn gpr(reg: PhysReg) -> Gpr {
    Gpr::ALL[usize::from(reg.number()) % 16]
}

#[inline]
pub(super) fn xmm(reg: PhysReg) -> Xmm {
    Xmm::ALL[usize::from(reg.number())]
}

/// The register's number in unwind tables (psABI 3.6.2).
pub(super) fn dwarf(reg: Gpr) -> DwarfRegister {
    const ORDER: [Gpr; 8] =
        [Gpr::RAX, Gpr::RDX, Gpr::RCX, Gpr::RBX, Gpr::RSI, Gpr::RDI, Gpr::RBP, Gpr::RSP];
    DwarfRegister(ORDER.iter().position(|&it| it == reg).unwrap_or(reg.number().into()) as u16)
}

fn dwarf_register(reg: PhysReg) -> DwarfRegister {
    const XMM0: u16 = 17;
    const XMM16: u16 = 67;
    match u16::from(reg.number()) {
        _ if reg.is_general() => dwarf(gpr(reg)),
        number @ ..16 => DwarfRegister(XMM0 + number),
        number => DwarfRegister(XMM16 + number - 16),
    }
}

/// The operand size for the bits of a value of at most 8 bytes.
#[inline]
pub(super) fn size(ty: Type) -> Size {
    if matches!(ty, Type::I32 | Type::F32) { Size::Dword } else { Size::Qword }
}

#[inline]
pub(super) fn size_of_bytes(bytes: u32) -> Size {
    Size::from_bytes(bytes.into()).unwrap_or(Size::Qword)
}

#[inline]
pub(super) fn precision(ty: Type) -> Precision {
    if ty == Type::F32 { Precision::Single } else { Precision::Double }
}

pub(super) fn relocated(referent: Referent, kind: elf::RelocationType) -> Symbol {
    Symbol { id: referent.pack(), kind: kind.0 as u8 }
}
