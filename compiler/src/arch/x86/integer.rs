//! Integer arithmetic.

use rcc_isa::x86_64::regs::CL;
use rcc_isa::x86_64::{AluOp, Gpr, Mem, RegMem, ShiftOp, Size};

use super::Emitter;
use super::machine::{ADDRESS, VALUE, size};
use super::operand::Source;
use crate::ir::{BinaryOp, Conversion, Operand, Reg, Stored, Type, UnaryOp};

/// The instruction for `op`, if it is one that can update memory in place.
pub(super) fn alu_op(op: BinaryOp) -> Option<AluOp> {
    Some(match op {
        BinaryOp::Add => AluOp::Add,
        BinaryOp::Sub => AluOp::Sub,
        BinaryOp::And => AluOp::And,
        BinaryOp::Or => AluOp::Or,
        BinaryOp::Xor => AluOp::Xor,
        _ => return None,
    })
}

impl Emitter<'_> {
    pub(super) fn binary(&mut self, op: BinaryOp, ty: Type, dst: Reg, lhs: Operand, rhs: Operand) {
        let target = self.target(dst);
        let is_swap_better =
            lhs.is_constant() || self.reads(rhs, target) && !self.reads(lhs, target);
        let (lhs, rhs) = if op.commutes() && is_swap_better { (rhs, lhs) } else { (lhs, rhs) };
        let result = match op {
            BinaryOp::Mul => self.multiply(ty, target, lhs, rhs),
            BinaryOp::Shl => self.shift(ShiftOp::Shl, ty, target, lhs, rhs),
            BinaryOp::Shr => self.shift(ShiftOp::Shr, ty, target, lhs, rhs),
            BinaryOp::Sar => self.shift(ShiftOp::Sar, ty, target, lhs, rhs),
            BinaryOp::RotateRight => self.shift(ShiftOp::Ror, ty, target, lhs, rhs),
            _ => match (alu_op(op), self.locate(dst)) {
                (None, _) => self.widening(op, ty, lhs, rhs),
                (Some(op), RegMem::Mem(home)) if lhs == dst.into() => {
                    return self.update_memory(op, size(ty), home, rhs);
                }
                (Some(op), _) => self.alu(op, ty, target, lhs, rhs),
            },
        };
        self.commit(dst, result);
    }

    /// `memory op= operand`.
    pub(super) fn update_memory(&mut self, op: AluOp, size: Size, memory: Mem, operand: Operand) {
        let ty = if size == Size::Qword { Type::I64 } else { Type::I32 };
        match self.immediate(ty, operand) {
            Some(value) => self.asm.sized(size).alu(op, memory, truncate(value, size)),
            None => {
                let src = self.in_register(ty, operand, VALUE);
                self.asm.sized(size).alu(op, memory, src);
            }
        }
    }

    /// Loads `lhs` into `target`, or into the scratch register if `rhs` still needs `target`.
    #[inline]
    fn accumulator(&mut self, ty: Type, target: Gpr, lhs: Operand, rhs: Operand) -> Gpr {
        let is_in_place = lhs.reg().is_some_and(|lhs| self.locate(lhs) == RegMem::Reg(target));
        let accumulator = if !is_in_place && self.reads(rhs, target) { VALUE } else { target };
        self.load(ty, accumulator, lhs);
        accumulator
    }

    fn alu(&mut self, op: AluOp, ty: Type, target: Gpr, lhs: Operand, rhs: Operand) -> Gpr {
        if self.three_address(op, ty, target, lhs, rhs).is_some() {
            return target;
        }
        let result = self.accumulator(ty, target, lhs, rhs);
        match self.source(ty, rhs, ADDRESS) {
            Source::Reg(src) => self.asm.sized(size(ty)).alu(op, result, src),
            Source::Mem(src) => self.asm.sized(size(ty)).alu(op, result, src),
            Source::Imm(mask @ 0..) if op == AluOp::And => {
                self.asm.sized(Size::Dword).and(result, mask)
            }
            Source::Imm(value) => self.asm.sized(size(ty)).alu(op, result, value),
        }
        result
    }

    /// Does the operation with one instruction that leaves `lhs` alone, if there is one.
    fn three_address(
        &mut self,
        op: AluOp,
        ty: Type,
        target: Gpr,
        lhs: Operand,
        rhs: Operand,
    ) -> Option<()> {
        let left = self.locate(lhs.reg()?);
        let sum = |left: Gpr, value: i64| Some(Mem::at(left, i32::try_from(value).ok()?.into()));
        match (op, left, self.function.constant_value(ty, rhs)) {
            (AluOp::And, _, Some(0xff)) => self.widen(Stored::U8, Size::Dword, target, left),
            (AluOp::And, _, Some(0xffff)) => self.widen(Stored::U16, Size::Dword, target, left),
            (AluOp::And, _, Some(0xffff_ffff)) => self.asm.sized(Size::Dword).mov(target, left),
            (_, RegMem::Reg(left), _) if left == target => return None,
            (AluOp::Add, RegMem::Reg(left), Some(value)) => {
                self.asm.sized(size(ty)).lea(target, sum(left, value)?)
            }
            (AluOp::Sub, RegMem::Reg(left), Some(value)) => {
                self.asm.sized(size(ty)).lea(target, sum(left, value.checked_neg()?)?);
            }
            (AluOp::Add, RegMem::Reg(left), None) => {
                let RegMem::Reg(right) = self.locate(rhs.reg()?) else { return None };
                self.asm.sized(size(ty)).lea(target, Mem::at(left, 0).index(right, 1));
            }
            _ => return None,
        }
        Some(())
    }

    fn multiply(&mut self, ty: Type, target: Gpr, lhs: Operand, rhs: Operand) -> Gpr {
        match self.immediate(ty, rhs) {
            Some(factor @ (3 | 5 | 9)) => {
                let src = self.in_register(ty, lhs, target);
                self.asm.sized(size(ty)).lea(target, Mem::at(src, 0).index(src, factor as u8 - 1));
                target
            }
            Some(factor) => {
                let src = self.reg_mem(ty, lhs, VALUE);
                self.asm.sized(size(ty)).imul_imm(target, src, factor);
                target
            }
            None => {
                let result = self.accumulator(ty, target, lhs, rhs);
                let src = self.reg_mem(ty, rhs, ADDRESS);
                self.asm.sized(size(ty)).imul(result, src);
                result
            }
        }
    }

    fn shift(&mut self, op: ShiftOp, ty: Type, target: Gpr, lhs: Operand, rhs: Operand) -> Gpr {
        if let Some(count) = self.function.constant_value(Type::I32, rhs) {
            let count = count & i64::from(ty.bits() - 1);
            if op == ShiftOp::Shl && count == 1 {
                return self.alu(AluOp::Add, ty, target, lhs, lhs);
            }
            self.load(ty, target, lhs);
            self.asm.sized(size(ty)).shift(op, target, count);
            return target;
        }
        let result =
            self.accumulator(ty, if target == Gpr::RCX { VALUE } else { target }, lhs, rhs);
        self.load(Type::I32, Gpr::RCX, rhs);
        self.asm.sized(size(ty)).shift(op, result, CL);
        result
    }

    /// The operations that work on `rdx:rax`.
    fn widening(&mut self, op: BinaryOp, ty: Type, lhs: Operand, rhs: Operand) -> Gpr {
        let operand = if self.reads(rhs, Gpr::RAX) || self.reads(rhs, Gpr::RDX) {
            self.load(ty, VALUE, rhs);
            RegMem::Reg(VALUE)
        } else {
            self.reg_mem(ty, rhs, VALUE)
        };
        self.load(ty, Gpr::RAX, lhs);
        match op {
            BinaryOp::MulHigh => self.asm.sized(size(ty)).imul_wide(operand),
            BinaryOp::UMulHigh => self.asm.sized(size(ty)).mul(operand),
            BinaryOp::Div | BinaryOp::Rem => {
                self.asm.sized(size(ty)).cwd();
                self.asm.sized(size(ty)).idiv(operand);
            }
            _ => {
                self.load(ty, Gpr::RDX, Operand::ZERO);
                self.asm.sized(size(ty)).div(operand);
            }
        }
        if matches!(op, BinaryOp::Div | BinaryOp::UDiv) { Gpr::RAX } else { Gpr::RDX }
    }

    pub(super) fn unary(&mut self, op: UnaryOp, ty: Type, dst: Reg, src: Operand) {
        let target = self.target(dst);
        self.load(ty, target, src);
        let size = size(ty);
        match op {
            UnaryOp::Neg => self.asm.sized(size).neg(target),
            UnaryOp::Not => self.asm.sized(size).not(target),
            UnaryOp::ByteSwap => self.asm.sized(size).bswap(target),
            UnaryOp::LeadingZeros => {
                self.asm.sized(size).bsr(target, target);
                self.asm.sized(Size::Dword).xor(target, i64::from(ty.bits() - 1));
            }
            // A processor without `tzcnt` runs it as `bsf`, which differs only for zero.
            UnaryOp::TrailingZeros => self.asm.sized(size).tzcnt(target, target),
            UnaryOp::PopCount => self.asm.sized(size).popcnt(target, target),
            UnaryOp::Abs | UnaryOp::Sqrt => unreachable!("{op:?} of an integer"),
        }
        self.commit(dst, target);
    }

    pub(super) fn extend(&mut self, op: Conversion, to: Type, dst: Reg, src: Operand) {
        let target = self.target(dst);
        let src = self.reg_mem(Type::I32, src, VALUE);
        match op {
            Conversion::SignExtend8 => self.widen(Stored::S8, size(to), target, src),
            Conversion::ZeroExtend8 => self.widen(Stored::U8, size(to), target, src),
            Conversion::SignExtend16 => self.widen(Stored::S16, size(to), target, src),
            Conversion::ZeroExtend16 => self.widen(Stored::U16, size(to), target, src),
            Conversion::SignExtend32 => self.asm.movsxd(target.qword(), src.dword()),
            _ => self.asm.sized(Size::Dword).mov(target, src),
        }
        self.commit(dst, target);
    }

    /// Reads an integer that is held as `stored` says, and extends a narrow one to `to`.
    #[inline]
    pub(super) fn widen(&mut self, stored: Stored, to: Size, dst: Gpr, src: RegMem) {
        match stored {
            Stored::S8 => self.asm.sized(to).movsx(dst, src.byte()),
            Stored::S16 => self.asm.sized(to).movsx(dst, src.word()),
            Stored::U8 => self.asm.sized(Size::Dword).movzx(dst, src.byte()),
            Stored::U16 => self.asm.sized(Size::Dword).movzx(dst, src.word()),
            Stored::Whole(ty) => self.asm.sized(size(ty)).mov(dst, src),
        }
    }
}

/// The immediate that has the low bits of `value`.
pub(super) fn truncate(value: i64, size: Size) -> i64 {
    let unused = 64 - 8 * u32::from(size.bytes());
    value << unused >> unused
}
