//! What each instruction of optimised code needs of the allocator.
//!
//! The common ones, with operands that fit, do without scratch registers. Any other gets all four.

use rcc_isa::x86_64::Gpr;

use super::integer::alu_op;
use super::machine::{ADDRESS, FLOAT_SCRATCH, GENERAL_SCRATCH, SCRATCH, VALUE, has_mulx, phys};
use crate::ir::{Address, BinaryOp, Cond, Conversion, Function, Half, Inst, Operand, Place};
use crate::ir::{RegSet, Type, UnaryOp, Value};
use crate::regalloc::Needs;
use crate::target::Features;

const FOR_VALUE: RegSet = RegSet::EMPTY.with(phys(VALUE));
const FOR_ADDRESS: RegSet = RegSet::EMPTY.with(phys(ADDRESS));

pub(super) fn of(function: &Function, inst: &Inst) -> Needs {
    let fits = |ty: Type, operand: Operand| fits(function, ty, operand);
    match *inst {
        Inst::Load { address, .. }
        | Inst::AddressOf { address, .. }
        | Inst::Prefetch { address } => scratch(to_reach(address)),
        Inst::Store { stored, src, address, .. } => {
            let ty = stored.ty();
            let carrier = if ty.is_integer() { FOR_VALUE } else { FLOAT_SCRATCH };
            scratch(to_reach(address).union(unless(fits(ty, src), carrier)))
        }
        Inst::Copy { ty, src, .. } => Needs { writes_memory: fits(ty, src), ..Needs::default() },
        Inst::Binary { op, ty, dst, lhs, rhs } if ty.is_integer() => {
            let is_update = lhs == dst.into() && lhs != rhs && ty == function.regs[dst.index()];
            let writes_memory = is_update && alu_op(op).is_some() && fits(ty, rhs);
            Needs { writes_memory, ..integer(function, op, ty, [lhs, rhs]) }
        }
        Inst::Binary { op, ty: Type::F32 | Type::F64, lhs, rhs, .. }
            if op != BinaryOp::PairSingles =>
        {
            float(function, op, [lhs, rhs])
        }
        Inst::Branch { cond, ty, lhs, rhs, .. } => comparison(function, cond, ty, [lhs, rhs]),
        Inst::Compare { cond, ty, lhs, rhs, .. } => outcome(function, cond, ty, [lhs, rhs]),
        Inst::CopyIf { cond, ty, lhs, rhs, src, .. } => {
            let needs = outcome(function, cond, ty, [lhs, rhs]);
            Needs { scratch: needs.scratch.union(unless(is_reg(src), FOR_ADDRESS)), ..needs }
        }
        Inst::Unary { op, src, .. } => {
            let is_apart = matches!(op, UnaryOp::Sqrt | UnaryOp::PopCount);
            Needs {
                overwrites: [src.reg().filter(|_| !is_apart), None],
                ..reading([src, Operand::ZERO])
            }
        }
        Inst::Convert { op, from, to, src, .. } => {
            let scratch = match op {
                _ if from == Type::F80 || to == Type::F80 => GENERAL_SCRATCH,
                Conversion::UnsignedToFloat => GENERAL_SCRATCH,
                Conversion::FloatToUnsigned if to == Type::I64 => FLOAT_SCRATCH,
                _ => unless(is_reg(src), FOR_VALUE),
            };
            Needs { scratch, ..reading([src, Operand::ZERO]) }
        }
        Inst::Carry { op, half, ty, lhs, rhs, .. } => Needs {
            discards_result: (op, half) == (BinaryOp::Sub, Half::Lower) && is_reg(lhs),
            overwrites: [lhs.reg(), rhs.reg().filter(|_| op.commutes())],
            ..integer(function, op, ty, [lhs, rhs])
        },
        Inst::MulWide { op, lhs, rhs, .. } => Needs {
            second_result_wish: (!has_mulx(function, op)).then_some(phys(Gpr::RDX)),
            scratch: unless(
                is_reg(lhs) && (is_reg(rhs) || rhs.is_constant() && !has_mulx(function, op)),
                FOR_VALUE,
            ),
            ..reading([lhs, rhs])
        },
        Inst::Funnel { high, low, .. } => Needs {
            overwrites: [high.reg(), low.reg()],
            ..scratch(unless(is_reg(high) && is_reg(low), FOR_ADDRESS))
        },
        Inst::IndirectJump { target } => {
            Needs { scratch: unless(is_reg(target), FOR_VALUE), ..reading([target, Operand::ZERO]) }
        }
        Inst::Switch { value, .. } => {
            Needs { scratch: GENERAL_SCRATCH, ..reading([value, Operand::ZERO]) }
        }
        Inst::Machine { op, dst, operands, .. } => {
            super::intrinsic::needs(function, op, dst, operands)
        }
        Inst::Return(results) if let [] | [_] = function.transfers(results) => {
            let mut places = function.transfers(results).iter().map(|it| it.place);
            scratch(unless(places.all(|it| matches!(it, Place::Reg(_))), SCRATCH))
        }
        Inst::Nop
        | Inst::Label(_)
        | Inst::Cold
        | Inst::Frequency(_)
        | Inst::AlignLoop
        | Inst::Frame(_)
        | Inst::SymbolAddress { .. }
        | Inst::LabelAddress { .. }
        | Inst::Special { .. }
        | Inst::Fence(_)
        | Inst::Jump(_)
        | Inst::Trap
        | Inst::Unreachable => Needs::default(),
        _ => scratch(SCRATCH),
    }
}

#[inline]
fn scratch(scratch: RegSet) -> Needs {
    Needs { scratch, ..Needs::default() }
}

#[inline]
fn reading(operands: [Operand; 2]) -> Needs {
    Needs { reads_memory: operands.map(Operand::reg), ..Needs::default() }
}

#[inline]
fn unless(is_spared: bool, scratch: RegSet) -> RegSet {
    if is_spared { RegSet::EMPTY } else { scratch }
}

#[inline]
fn is_reg(operand: Operand) -> bool {
    operand.reg().is_some()
}

/// Whether `operand` is a register or an immediate.
#[inline]
fn fits(function: &Function, ty: Type, operand: Operand) -> bool {
    let is_short = |value: i64| i32::try_from(value).is_ok() && !ty.is_vector();
    is_reg(operand) || function.constant_value(ty, operand).is_some_and(is_short)
}

#[inline]
pub(super) fn to_reach(address: Address) -> RegSet {
    match address.base.value() {
        Value::Large(_) => FOR_ADDRESS,
        Value::Symbol(_) => unless(address.index.is_none(), FOR_ADDRESS),
        _ => RegSet::EMPTY,
    }
}

#[inline]
fn integer(function: &Function, op: BinaryOp, ty: Type, [lhs, rhs]: [Operand; 2]) -> Needs {
    let other = rhs.reg().filter(|_| lhs != rhs);
    let mut needs = Needs { overwrites: [lhs.reg(), None], ..reading([lhs, rhs]) };
    match op {
        _ if !is_reg(lhs) && !is_reg(rhs) => return scratch(GENERAL_SCRATCH),
        _ if op.is_division() => return Needs { scratch: FOR_VALUE, ..reading([lhs, rhs]) },
        BinaryOp::MulHigh | BinaryOp::UMulHigh => {
            let is_direct = is_reg(lhs) && (is_reg(rhs) || rhs.is_constant());
            return Needs { scratch: unless(is_direct, FOR_VALUE), ..reading([lhs, rhs]) };
        }
        BinaryOp::RotateRight
            if rhs.is_constant() && function.features.contains(Features::BMI2) =>
        {
            return reading([lhs, rhs]);
        }
        _ if op.is_shift() && rhs.is_constant() => return needs,
        BinaryOp::Shl | BinaryOp::Shr | BinaryOp::Sar
            if function.features.contains(Features::BMI2) =>
        {
            let (scratch, apart) =
                (unless(is_reg(rhs), FOR_VALUE), [other.filter(|_| !is_reg(lhs)), None]);
            return Needs { scratch, apart, ..reading([lhs, Operand::ZERO]) };
        }
        _ if op.is_shift() => {
            return Needs { apart: [other, None], counter: Some(phys(Gpr::RCX)), ..needs };
        }
        _ => {}
    }
    let constant = function.constant_value(ty, rhs);
    let is_extension = op == BinaryOp::And && matches!(constant, Some(0xff | 0xffff | 0xffff_ffff));
    if !(is_extension || fits(function, ty, lhs) && fits(function, ty, rhs)) {
        needs.scratch = GENERAL_SCRATCH;
    }
    match op {
        // `lea`, `imul` and `movzx` leave their operand alone.
        BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul if constant.is_some() => {
            needs.overwrites[0] = None
        }
        _ if is_extension => needs.overwrites[0] = None,
        BinaryOp::Sub => needs.apart[0] = other,
        _ => needs.overwrites[1] = other,
    }
    needs
}

fn float(function: &Function, op: BinaryOp, [lhs, rhs]: [Operand; 2]) -> Needs {
    let commutes = matches!(op, BinaryOp::Add | BinaryOp::Mul);
    let other = rhs.reg().filter(|_| lhs != rhs);
    let mut needs = Needs { takes_float_constant: true, ..Needs::default() };
    if is_reg(lhs) && is_reg(rhs) {
        needs.reads_memory = [lhs.reg().filter(|_| commutes), rhs.reg()];
    }
    let has_avx = function.features.contains(Features::AVX);
    if !has_avx {
        needs.overwrites = [lhs.reg(), other.filter(|_| commutes)];
    }
    if !(commutes || has_avx && is_reg(lhs)) {
        needs.apart[0] = other;
    }
    needs
}

#[inline]
fn comparison(function: &Function, cond: Cond, ty: Type, [lhs, rhs]: [Operand; 2]) -> Needs {
    if ty.is_integer() {
        let scratch = match fits(function, ty, lhs) && fits(function, ty, rhs) {
            true if is_reg(lhs) || is_reg(rhs) => RegSet::EMPTY,
            false if is_reg(lhs) => FOR_VALUE,
            _ => GENERAL_SCRATCH,
        };
        return Needs { scratch, ..reading([lhs, rhs]) };
    }
    let [left, right] = if super::condition::is_reversed(cond) { [rhs, lhs] } else { [lhs, rhs] };
    let scratch = unless(is_reg(left), FLOAT_SCRATCH);
    Needs { scratch, takes_float_constant: true, ..reading([right, Operand::ZERO]) }
}

/// A comparison whose outcome is not just jumped on.
fn outcome(function: &Function, cond: Cond, ty: Type, operands: [Operand; 2]) -> Needs {
    let needs = comparison(function, cond, ty, operands);
    let takes_two_flags = !ty.is_integer() && cond.is_equality();
    Needs { scratch: needs.scratch.union(unless(!takes_two_flags, FOR_ADDRESS)), ..needs }
}
