//! Arithmetic and conversions on `float` and `double`, in SSE registers.

use rcc_isa::x86_64::{Cond, FloatOp, Gpr, Size, Xmm, XmmMem};

use super::Emitter;
use super::machine::{ADDRESS, FLOAT_VALUE, SECOND_FLOAT, VALUE, precision, size};
use crate::ir::{BinaryOp, Conversion, Operand, Reg, Type, UnaryOp};

/// The first number that a signed 64-bit integer cannot hold.
pub(super) const TWO_TO_THE_63: f32 = (1_u64 << 63) as f32;

impl Emitter<'_> {
    pub(super) fn float_binary(
        &mut self,
        op: BinaryOp,
        ty: Type,
        dst: Reg,
        lhs: Operand,
        rhs: Operand,
    ) {
        let target = self.float_target(dst);
        let op = match op {
            BinaryOp::Add => FloatOp::Add,
            BinaryOp::Sub => FloatOp::Sub,
            BinaryOp::Mul => FloatOp::Mul,
            _ => FloatOp::Div,
        };
        let right = self.float_source(ty, rhs);
        let is_in_the_way = right == XmmMem::Reg(target) && lhs != rhs;
        // C does not say which of two NaNs survives, so the operands may change places.
        if is_in_the_way && matches!(op, FloatOp::Add | FloatOp::Mul) {
            let left = self.float_source(ty, lhs);
            return self.asm.float(precision(ty), op, target, left);
        }
        let result = if is_in_the_way { FLOAT_VALUE } else { target };
        self.load_float(ty, result, lhs);
        self.asm.float(precision(ty), op, result, right);
        self.commit_float(dst, result);
    }

    pub(super) fn float_unary(&mut self, op: UnaryOp, ty: Type, dst: Reg, src: Operand) {
        let target = self.float_target(dst);
        self.load_float(ty, target, src);
        let sign = 1_u128 << (ty.bits() - 1);
        match op {
            UnaryOp::Neg => {
                let mask = self.pooled(&sign.to_le_bytes());
                self.asm.xorps(target, mask);
            }
            UnaryOp::Abs => {
                let mask = self.pooled(&(!sign).to_le_bytes());
                self.asm.andps(target, mask);
            }
            _ => self.asm.sqrts(precision(ty), target, target),
        }
        self.commit_float(dst, target);
    }

    pub(super) fn convert_float(
        &mut self,
        op: Conversion,
        (from, to): (Type, Type),
        dst: Reg,
        src: Operand,
    ) {
        if to.is_integer() {
            let target = self.target(dst);
            self.float_to_integer(op, (from, to), target, src);
            return self.commit(dst, target);
        }
        let target = self.float_target(dst);
        if from.is_integer() {
            self.integer_to_float(op, (from, to), target, src);
        } else {
            // Converting in place avoids waiting for the target's old value.
            self.load_float(from, target, src);
            match (from, to) {
                (Type::F32, Type::F64) => self.asm.cvtss2sd(target, target),
                (Type::F64, Type::F32) => self.asm.cvtsd2ss(target, target),
                _ => {}
            }
        }
        self.commit_float(dst, target);
    }

    fn integer_to_float(
        &mut self,
        op: Conversion,
        (from, to): (Type, Type),
        dst: Xmm,
        src: Operand,
    ) {
        let src = self.reg_mem(from, src, VALUE);
        if op == Conversion::Bitcast {
            return self.asm.sized(size(from)).movd(dst, src);
        }
        // The conversion keeps the rest of its target, and would wait for it.
        self.asm.xorps(dst, dst);
        if op == Conversion::SignedToFloat {
            return self.asm.sized(size(from)).cvtsi2s(precision(to), dst, src);
        }
        self.asm.sized(size(from)).mov(VALUE, src);
        if from == Type::I32 {
            return self.asm.sized(Size::Qword).cvtsi2s(precision(to), dst, VALUE);
        }
        let (large, done) = (self.asm.label(), self.asm.label());
        self.asm.sized(Size::Qword).test(VALUE, VALUE);
        self.asm.j(Cond::S, large);
        self.asm.sized(Size::Qword).cvtsi2s(precision(to), dst, VALUE);
        self.asm.jmp(done);
        // Half of a large number fits; keeping its lowest bit makes it round the same way.
        self.asm.bind(large);
        self.asm.sized(Size::Dword).mov(ADDRESS, VALUE);
        self.asm.sized(Size::Dword).and(ADDRESS, 1);
        self.asm.sized(Size::Qword).shr(VALUE, 1);
        self.asm.sized(Size::Qword).or(VALUE, ADDRESS);
        self.asm.sized(Size::Qword).cvtsi2s(precision(to), dst, VALUE);
        self.asm.float(precision(to), FloatOp::Add, dst, dst);
        self.asm.bind(done);
    }

    fn float_to_integer(
        &mut self,
        op: Conversion,
        (from, to): (Type, Type),
        dst: Gpr,
        src: Operand,
    ) {
        let precision = precision(from);
        match (op, to, self.float_source(from, src)) {
            (Conversion::Bitcast, _, XmmMem::Reg(src)) => self.asm.sized(size(to)).movd(dst, src),
            (Conversion::Bitcast, _, XmmMem::Mem(src)) => self.asm.sized(size(to)).mov(dst, src),
            (Conversion::FloatToSigned, _, src) => {
                self.asm.sized(size(to)).cvtts2si(precision, dst, src)
            }
            (_, Type::I32, src) => self.asm.sized(Size::Qword).cvtts2si(precision, dst, src),
            _ => {
                self.load_float(from, FLOAT_VALUE, src);
                let limit = match from {
                    Type::F32 => self.pooled(&TWO_TO_THE_63.to_le_bytes()),
                    _ => self.pooled(&f64::from(TWO_TO_THE_63).to_le_bytes()),
                };
                let (large, done) = (self.asm.label(), self.asm.label());
                self.asm.movs(precision, SECOND_FLOAT, limit);
                self.asm.ucomis(precision, FLOAT_VALUE, SECOND_FLOAT);
                self.asm.j(Cond::Ae, large);
                self.asm.sized(Size::Qword).cvtts2si(precision, dst, FLOAT_VALUE);
                self.asm.jmp(done);
                self.asm.bind(large);
                self.asm.float(precision, FloatOp::Sub, FLOAT_VALUE, SECOND_FLOAT);
                self.asm.sized(Size::Qword).cvtts2si(precision, dst, FLOAT_VALUE);
                self.asm.sized(Size::Qword).btc(dst, 63);
                self.asm.bind(done);
            }
        }
    }
}
