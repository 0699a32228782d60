//! Integer arithmetic.

use rcc_isa::x86_64::regs::CL;
use rcc_isa::x86_64::{AluOp, Gpr, Mem, RegMem, ShiftOp, Size};

use super::Emitter;
use super::flags::Setter;
use super::machine::{ADDRESS, VALUE, size};
use super::operand::Source;
use crate::ir::{BinaryOp, Conversion, Operand, Reg, Stored, Type, UnaryOp};
use crate::target::{Features, Optimize};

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

pub(super) fn shift_op(op: BinaryOp) -> Option<ShiftOp> {
    Some(match op {
        BinaryOp::Shl => ShiftOp::Shl,
        BinaryOp::Shr => ShiftOp::Shr,
        BinaryOp::Sar => ShiftOp::Sar,
        BinaryOp::RotateRight => ShiftOp::Ror,
        _ => return None,
    })
}

/// The factors that one `lea` multiplies by.
const LEA_FACTORS: [i64; 3] = [3, 5, 9];

/// `reg * factor`, for one of the [`LEA_FACTORS`].
fn times(reg: Gpr, factor: i64) -> Mem {
    Mem::at(reg, 0).index(reg, factor as u8 - 1)
}

impl Emitter<'_> {
    pub(super) fn binary(&mut self, op: BinaryOp, ty: Type, dst: Reg, lhs: Operand, rhs: Operand) {
        let target = self.target(dst);
        let (lhs, rhs) =
            if lhs == dst.into() { (lhs, rhs) } else { self.in_better_order(op, target, lhs, rhs) };
        let result = match (alu_op(op), shift_op(op)) {
            (Some(op), _) => {
                let setter = Setter { op, ty, result: Some(dst), operands: [lhs, rhs] };
                if let RegMem::Mem(home) = self.locate(dst)
                    && (lhs, ty) == (dst.into(), self.function.regs[dst.index()])
                {
                    self.update_memory(op, size(ty), home, rhs);
                    return self.note_flags(setter);
                }
                self.three_address(op, ty, target, lhs, rhs).unwrap_or_else(|| {
                    self.note_flags(setter);
                    if self.is_increment(op, ty, rhs) {
                        self.load(ty, target, lhs);
                        self.step(size(ty), target.into(), rhs);
                        return target;
                    }
                    self.two_address(op, ty, target, lhs, rhs)
                })
            }
            (_, Some(op)) => self.shift(op, ty, target, lhs, rhs),
            _ if op == BinaryOp::Mul => self.multiply(ty, target, lhs, rhs),
            _ => self.widening(op, ty, lhs, rhs),
        };
        self.commit(dst, result);
    }

    /// Exchanges operands that commute, if the second is the better one to load into `target`.
    #[inline]
    pub(super) fn in_better_order(
        &self,
        op: BinaryOp,
        target: Gpr,
        lhs: Operand,
        rhs: Operand,
    ) -> (Operand, Operand) {
        let is_swap_better =
            lhs.is_constant() || self.reads(rhs, target) && !self.reads(lhs, target);
        if op.commutes() && is_swap_better { (rhs, lhs) } else { (lhs, rhs) }
    }

    /// `memory op= operand`.
    pub(super) fn update_memory(&mut self, op: AluOp, size: Size, memory: Mem, operand: Operand) {
        let ty = if size == Size::Qword { Type::I64 } else { Type::I32 };
        match self.immediate(ty, operand) {
            _ if self.is_increment(op, ty, operand) => {
                self.step(size, RegMem::Mem(memory), operand)
            }
            Some(value) => self.asm.sized(size).alu(op, memory, truncate(value, size)),
            None => {
                let src = self.in_register(ty, operand, VALUE);
                self.asm.sized(size).alu(op, memory, src);
            }
        }
    }

    /// Whether this sum is an `inc` or a `dec`, which is a byte shorter but does not set the carry.
    #[inline]
    pub(super) fn is_increment(&self, op: AluOp, ty: Type, addend: Operand) -> bool {
        self.function.settings.optimize == Optimize::Size
            && op == AluOp::Add
            && matches!(self.function.constant_value(ty, addend), Some(1 | -1))
    }

    fn step(&mut self, size: Size, place: RegMem, addend: Operand) {
        let asm = self.asm.sized(size);
        if addend == Operand::ONE { asm.inc(place) } else { asm.dec(place) }
    }

    /// Loads `lhs` into `target`, or into the scratch register if `rhs` still needs `target`.
    #[inline]
    pub(super) fn accumulator(&mut self, ty: Type, target: Gpr, lhs: Operand, rhs: Operand) -> Gpr {
        let is_in_place = lhs.reg().is_some_and(|lhs| self.locate(lhs) == RegMem::Reg(target));
        let accumulator = if !is_in_place && self.reads(rhs, target) { VALUE } else { target };
        self.load(ty, accumulator, lhs);
        accumulator
    }

    #[inline]
    pub(super) fn two_address(
        &mut self,
        op: AluOp,
        ty: Type,
        target: Gpr,
        lhs: Operand,
        rhs: Operand,
    ) -> Gpr {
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
    ) -> Option<Gpr> {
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
        Some(target)
    }

    fn multiply(&mut self, ty: Type, target: Gpr, lhs: Operand, rhs: Operand) -> Gpr {
        match self.immediate(ty, rhs) {
            Some(factor) if LEA_FACTORS.contains(&factor) => {
                let src = self.in_register(ty, lhs, target);
                self.asm.sized(size(ty)).lea(target, times(src, factor));
                target
            }
            Some(factor @ 6..) if self.multiply_in_two(ty, target, lhs, factor).is_some() => target,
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

    /// Two simple instructions are a cycle quicker than `imul`.
    fn multiply_in_two(&mut self, ty: Type, target: Gpr, lhs: Operand, factor: i64) -> Option<()> {
        if matches!(self.function.settings.optimize, Optimize::Nothing | Optimize::Size) {
            return None;
        }
        let RegMem::Reg(src) = self.locate(lhs.reg()?) else { return None };
        // The first of two factors, if the second is one of `seconds`.
        let split = |product: i64, seconds: fn(i64) -> bool| {
            let first =
                LEA_FACTORS.into_iter().find(|it| product % it == 0 && seconds(product / it));
            first.map(|first| (first, product / first))
        };
        let between = if src == target { VALUE } else { target };
        if let Some((first, power)) = split(factor, |it| it.count_ones() == 1) {
            self.asm.sized(size(ty)).lea(target, times(src, first));
            self.shift_in_place(ShiftOp::Shl, ty, target, power.ilog2().into());
        } else if let Some((first, second)) = split(factor, |it| LEA_FACTORS.contains(&it)) {
            self.asm.sized(size(ty)).lea(target, times(src, first));
            self.asm.sized(size(ty)).lea(target, times(target, second));
        } else if src == target && !self.has_scratch() {
            return None;
        } else if let Some((first, scale)) = split(factor - 1, |it| matches!(it, 2 | 4 | 8)) {
            self.asm.sized(size(ty)).lea(between, times(src, first));
            self.asm.sized(size(ty)).lea(target, Mem::at(src, 0).index(between, scale as u8));
        } else {
            let power = [factor - 1, factor + 1].into_iter().find(|it| it.count_ones() == 1)?;
            let (op, kept) = (if power < factor { AluOp::Add } else { AluOp::Sub }, between);
            self.asm.sized(size(ty)).mov(kept, src);
            self.shift_in_place(ShiftOp::Shl, ty, target, power.ilog2().into());
            self.asm.sized(size(ty)).alu(op, target, if src == target { kept } else { src });
        }
        Some(())
    }

    /// The count of a shift, if it is a constant.
    #[inline]
    pub(super) fn shift_count(&self, ty: Type, count: Operand) -> Option<i64> {
        Some(self.function.constant_value(Type::I32, count)? & i64::from(ty.bits() - 1))
    }

    pub(super) fn shift(
        &mut self,
        op: ShiftOp,
        ty: Type,
        target: Gpr,
        lhs: Operand,
        rhs: Operand,
    ) -> Gpr {
        if let Some(count) = self.shift_count(ty, rhs) {
            self.shift_by_constant(op, ty, target, lhs, count);
            return target;
        }
        if self.has(Features::BMI2) && !matches!(op, ShiftOp::Rol | ShiftOp::Ror) {
            let count = self.in_register(Type::I32, rhs, VALUE);
            let holder = if count == target { ADDRESS } else { target };
            let (src, asm) = (self.reg_mem(ty, lhs, holder), self.asm.sized(size(ty)));
            match op {
                ShiftOp::Shl => asm.shlx(target, src, count),
                ShiftOp::Shr => asm.shrx(target, src, count),
                _ => asm.sarx(target, src, count),
            }
            return target;
        }
        let result =
            self.accumulator(ty, if target == Gpr::RCX { VALUE } else { target }, lhs, rhs);
        self.load(Type::I32, Gpr::RCX, rhs);
        self.asm.sized(size(ty)).shift(op, result, CL);
        result
    }

    fn shift_by_constant(&mut self, op: ShiftOp, ty: Type, target: Gpr, lhs: Operand, count: i64) {
        let elsewhere = lhs.reg().map(|it| self.locate(it)).filter(|&it| it != target.into());
        match (op, count, elsewhere) {
            (ShiftOp::Shl, 1, Some(RegMem::Reg(src))) => {
                self.asm.sized(size(ty)).lea(target, Mem::at(src, 0).index(src, 1));
            }
            (ShiftOp::Ror, _, Some(src)) if self.has(Features::BMI2) => {
                self.asm.sized(size(ty)).rorx(target, src, count);
            }
            _ => {
                self.load(ty, target, lhs);
                self.shift_in_place(op, ty, target, count);
            }
        }
    }

    fn shift_in_place(&mut self, op: ShiftOp, ty: Type, reg: Gpr, count: i64) {
        match (op, count) {
            (ShiftOp::Shl, 1) => self.asm.sized(size(ty)).add(reg, reg),
            _ => self.asm.sized(size(ty)).shift(op, reg, count),
        }
    }

    pub(super) fn unary(&mut self, op: UnaryOp, ty: Type, dst: Reg, src: Operand) {
        let target = self.target(dst);
        self.load(ty, target, src);
        let size = size(ty);
        match op {
            UnaryOp::Neg => self.asm.sized(size).neg(target),
            UnaryOp::Not => self.asm.sized(size).not(target),
            UnaryOp::ByteSwap => self.asm.sized(size).bswap(target),
            UnaryOp::LeadingZeros if self.has(Features::LZCNT) => {
                self.asm.sized(size).lzcnt(target, target)
            }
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
