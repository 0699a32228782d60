//! Constants, arithmetic and conversions.

use rcc_isa::aarch64::{
    Bits, Formats, Fpr, Gpr, GprOrSp, GprOrZero, Logic, Precision, Shift, Size,
};
use rcc_isa::aarch64::{is_bitmask, is_float_immediate};

use super::Emitter;
use super::machine::{SECOND_SPARE, SPARE, fpr, gpr, precision, size};
use crate::codegen::load_store::Source;
use crate::ir::{BinaryOp, Conversion, Half, PhysReg, Type, UnaryOp};

/// A sum's immediate has this many bits, which may be shifted left by as many.
pub(super) const SUM_BITS: u32 = 12;
pub(super) const SUM_MASK: i64 = (1 << SUM_BITS) - 1;

pub(super) fn logic(op: BinaryOp) -> Option<Logic> {
    match op {
        BinaryOp::And => Some(Logic::And),
        BinaryOp::Or => Some(Logic::Orr),
        BinaryOp::Xor => Some(Logic::Eor),
        _ => None,
    }
}

pub(super) fn shift(op: BinaryOp) -> Option<Shift> {
    match op {
        BinaryOp::Shl => Some(Shift::Lsl),
        BinaryOp::Shr => Some(Shift::Lsr),
        BinaryOp::Sar => Some(Shift::Asr),
        BinaryOp::RotateRight => Some(Shift::Ror),
        _ => None,
    }
}

/// Whether [`Emitter::add_immediate`] can add `value`.
pub(super) fn is_addable(value: i64) -> bool {
    value.unsigned_abs() >> (2 * SUM_BITS) == 0
}

fn bits(ty: Type) -> Bits {
    if size(ty) == Size::W { Bits::Single } else { Bits::Double }
}

impl Emitter<'_> {
    /// Sets the first 16 bits that differ from the commoner background, and then inserts the others.
    pub(super) fn integer_constant(&mut self, ty: Type, dst: Gpr, value: i64) {
        const QUARTER: i64 = 0xffff;
        // The upper half of an `I32` is free to be whatever takes no instruction.
        let value =
            if ty == Type::I32 && value < !QUARTER { i64::from(value as u32) } else { value };
        if value & !QUARTER == 0 {
            return self.asm.movz(dst, value, 0);
        }
        let differing = |background: i64| {
            [0, 16, 32, 48].into_iter().filter(move |&at| (value ^ background) >> at & QUARTER != 0)
        };
        let background = if differing(!0).count() < differing(0).count() { !0 } else { 0 };
        if differing(background).count() > 1 && is_bitmask(size(ty), value) {
            return self.asm.logic_imm(size(ty), Logic::Orr, dst, GprOrZero::ZERO, value);
        }
        let mut rest = differing(background);
        let first = rest.next().unwrap_or(0);
        if background == 0 {
            self.asm.movz(dst, value >> first & QUARTER, first);
        } else {
            self.asm.movn(dst, !value >> first & QUARTER, first);
        }
        rest.for_each(|at| self.asm.movk(dst, value >> at & QUARTER, at));
    }

    pub(super) fn float_constant(&mut self, ty: Type, dst: Fpr, pattern: i64) {
        let (value, carrier) = match ty {
            Type::F32 => (f32::from_bits(pattern as u32).into(), Type::I32),
            _ => (f64::from_bits(pattern as u64), Type::I64),
        };
        if pattern == 0 {
            // Writing a register's low part clears the rest, so this serves vectors too.
            self.asm.fmov_from_general(bits(ty), dst, GprOrZero::ZERO);
        } else if is_float_immediate(value) {
            self.asm.fmov_imm(precision(ty), dst, value);
        } else {
            self.integer_constant(carrier, gpr(SPARE), pattern);
            self.asm.fmov_from_general(bits(ty), dst, gpr(SPARE));
        }
    }

    /// `dst = src + value`, in one or two instructions.
    pub(super) fn add_immediate(&mut self, size: Size, dst: GprOrSp, mut src: GprOrSp, value: i64) {
        let (high, low) = (value.abs() >> SUM_BITS, value.abs() & SUM_MASK);
        if high != 0 {
            match value {
                0.. => self.asm.add_imm_high(size, dst, src, high),
                _ => self.asm.sub_imm_high(size, dst, src, high),
            }
            src = dst;
        }
        match value {
            // Adding nothing to 32 bits still clears the upper ones.
            _ if low == 0 && src == dst && (high != 0 || size == Size::X) => {}
            0.. => self.asm.add_imm(size, dst, src, low),
            _ => self.asm.sub_imm(size, dst, src, low),
        }
    }

    pub(super) fn with_constant(&mut self, op: BinaryOp, ty: Type, dst: Gpr, lhs: Gpr, rhs: i64) {
        let size = size(ty);
        match (op, logic(op)) {
            (BinaryOp::Add | BinaryOp::Sub, _) if is_addable(rhs) => {
                let value = if op == BinaryOp::Add { rhs } else { -rhs };
                self.add_immediate(size, dst.into(), lhs.into(), value);
            }
            (BinaryOp::Mul, _) if rhs > 2 && (rhs - 1).count_ones() == 1 => {
                self.asm.add_shifted(size, dst, lhs, lhs, Shift::Lsl, rhs.ilog2().into());
            }
            (BinaryOp::Shl, _) => self.asm.lsl_imm(size, dst, lhs, rhs),
            (BinaryOp::Shr, _) => self.asm.lsr_imm(size, dst, lhs, rhs),
            (BinaryOp::Sar, _) => self.asm.asr_imm(size, dst, lhs, rhs),
            (BinaryOp::RotateRight, _) => self.asm.ror_imm(size, dst, lhs, rhs),
            (_, Some(logic)) if is_bitmask(size, rhs) => {
                self.asm.logic_imm(size, logic, dst, lhs, rhs);
            }
            _ => {
                self.integer_constant(ty, gpr(SPARE), rhs);
                self.with_register(op, size, dst, lhs, gpr(SPARE));
            }
        }
    }

    pub(super) fn with_register(&mut self, op: BinaryOp, size: Size, dst: Gpr, lhs: Gpr, rhs: Gpr) {
        match (op, size) {
            (BinaryOp::Add, _) => self.asm.add(size, dst, lhs, rhs),
            (BinaryOp::Sub, _) => self.asm.sub(size, dst, lhs, rhs),
            (BinaryOp::Mul, _) => self.asm.mul(size, dst, lhs, rhs),
            (BinaryOp::Div, _) => self.asm.sdiv(size, dst, lhs, rhs),
            (BinaryOp::UDiv, _) => self.asm.udiv(size, dst, lhs, rhs),
            (BinaryOp::Rem | BinaryOp::URem, _) => {
                let divide = if op == BinaryOp::Rem { BinaryOp::Div } else { BinaryOp::UDiv };
                self.with_register(divide, size, gpr(SECOND_SPARE), lhs, rhs);
                self.asm.msub(size, dst, gpr(SECOND_SPARE), rhs, lhs);
            }
            (BinaryOp::MulHigh, Size::X) => self.asm.smulh(dst, lhs, rhs),
            (BinaryOp::UMulHigh, Size::X) => self.asm.umulh(dst, lhs, rhs),
            (BinaryOp::MulHigh, Size::W) => {
                self.asm.smull(dst, lhs, rhs);
                self.asm.lsr_imm(Size::X, dst, dst, 32);
            }
            (BinaryOp::UMulHigh, Size::W) => {
                self.asm.umull(dst, lhs, rhs);
                self.asm.lsr_imm(Size::X, dst, dst, 32);
            }
            _ => match (logic(op), shift(op)) {
                (Some(logic), _) => self.asm.logic(size, logic, dst, lhs, rhs),
                (_, Some(shift)) => self.asm.shift(size, shift, dst, lhs, rhs),
                _ => unreachable!("{op:?} is neither bitwise nor a shift"),
            },
        }
    }

    pub(super) fn with_carry(
        &mut self,
        op: (BinaryOp, Half),
        ty: Type,
        dst: Gpr,
        lhs: Gpr,
        rhs: Source,
    ) {
        let size = size(ty);
        let rhs: GprOrZero = match (op, rhs) {
            (_, Source::Reg(rhs)) => gpr(rhs).into(),
            (_, Source::Constant(0)) => GprOrZero::ZERO,
            ((BinaryOp::Add, Half::Lower), Source::Constant(rhs @ 1..=SUM_MASK)) => {
                return self.asm.adds_imm(size, dst, lhs, rhs);
            }
            ((_, Half::Lower), Source::Constant(rhs @ 1..=SUM_MASK)) => {
                return self.asm.subs_imm(size, dst, lhs, rhs);
            }
            (_, Source::Constant(rhs)) => {
                self.integer_constant(ty, gpr(SPARE), rhs);
                gpr(SPARE).into()
            }
        };
        match op {
            (BinaryOp::Add, Half::Lower) => self.asm.adds(size, dst, lhs, rhs),
            (BinaryOp::Add, Half::Upper) => self.asm.adc(size, dst, lhs, rhs),
            (_, Half::Lower) => self.asm.subs(size, dst, lhs, rhs),
            (_, Half::Upper) => self.asm.sbc(size, dst, lhs, rhs),
        }
    }

    pub(super) fn integer_unary(&mut self, op: UnaryOp, size: Size, dst: Gpr, src: Gpr) {
        match op {
            UnaryOp::Neg => self.asm.neg(size, dst, src),
            UnaryOp::Not => self.asm.mvn(size, dst, src),
            UnaryOp::ByteSwap => self.asm.rev(size, dst, src),
            UnaryOp::LeadingZeros => self.asm.clz(size, dst, src),
            UnaryOp::TrailingZeros => {
                self.asm.rbit(size, dst, src);
                self.asm.clz(size, dst, dst);
            }
            UnaryOp::PopCount | UnaryOp::Abs | UnaryOp::Sqrt => {
                unreachable!("{op:?} of an integer")
            }
        }
    }

    pub(super) fn float_unary(&mut self, op: UnaryOp, precision: Precision, dst: Fpr, src: Fpr) {
        match op {
            UnaryOp::Neg => self.asm.fneg(precision, dst, src),
            UnaryOp::Abs => self.asm.fabs(precision, dst, src),
            UnaryOp::Sqrt => self.asm.fsqrt(precision, dst, src),
            _ => unreachable!("{op:?} of a float"),
        }
    }

    pub(super) fn float_binary(
        &mut self,
        op: BinaryOp,
        it: Precision,
        dst: Fpr,
        lhs: Fpr,
        rhs: Fpr,
    ) {
        match op {
            BinaryOp::Add => self.asm.fadd(it, dst, lhs, rhs),
            BinaryOp::Sub => self.asm.fsub(it, dst, lhs, rhs),
            BinaryOp::Mul => self.asm.fmul(it, dst, lhs, rhs),
            BinaryOp::Div => self.asm.fdiv(it, dst, lhs, rhs),
            _ => unreachable!("{op:?} of floats"),
        }
    }

    pub(super) fn conversion(
        &mut self,
        op: Conversion,
        from: Type,
        to: Type,
        dst: PhysReg,
        src: PhysReg,
    ) {
        use Conversion::*;
        let asm = &mut *self.asm;
        match (op, to) {
            (SignExtend8, _) => asm.sxtb(size(to), gpr(dst), gpr(src)),
            (SignExtend16, _) => asm.sxth(size(to), gpr(dst), gpr(src)),
            (SignExtend32, _) => asm.sxtw(gpr(dst), gpr(src)),
            (ZeroExtend8, _) => asm.uxtb(gpr(dst), gpr(src)),
            (ZeroExtend16, _) => asm.uxth(gpr(dst), gpr(src)),
            (ZeroExtend32, _) => asm.mov(Size::W, gpr(dst), gpr(src)),
            (SignedToFloat, _) => asm.scvtf(size(from), precision(to), fpr(dst), gpr(src)),
            (UnsignedToFloat, _) => asm.ucvtf(size(from), precision(to), fpr(dst), gpr(src)),
            (FloatToSigned, _) => asm.fcvtzs(size(to), precision(from), gpr(dst), fpr(src)),
            (FloatToUnsigned, _) => asm.fcvtzu(size(to), precision(from), gpr(dst), fpr(src)),
            (FloatToFloat, _) if from == to => asm.fmov(precision(to), fpr(dst), fpr(src)),
            (FloatToFloat, Type::F32) => asm.fcvt(Formats::DoubleToSingle, fpr(dst), fpr(src)),
            (FloatToFloat, _) => asm.fcvt(Formats::SingleToDouble, fpr(dst), fpr(src)),
            (Bitcast, Type::I32 | Type::I64) => asm.fmov_to_general(bits(to), gpr(dst), fpr(src)),
            (Bitcast, _) => asm.fmov_from_general(bits(to), fpr(dst), gpr(src)),
            (LowSingle | HighSingle, _) => unreachable!("AArch64 does not pair singles"),
        }
    }
}
