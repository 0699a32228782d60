//! Arithmetic and conversions on `float` and `double`, in SSE registers.

use rcc_isa::x86_64::{Cond, FloatOp, Gpr, RegMem, Size, Xmm, XmmMem};

use super::Emitter;
use super::machine::{ADDRESS, FLOAT_VALUE, SECOND_FLOAT, VALUE, size};
use crate::ir::{BinaryOp, Conversion, Operand, Raises, Reg, Type, UnaryOp};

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
            BinaryOp::Min => FloatOp::Min,
            BinaryOp::Max => FloatOp::Max,
            BinaryOp::PairSingles => return self.pair_singles(dst, lhs, rhs),
            _ => FloatOp::Div,
        };
        // C does not say which of two NaNs survives, so the operands may change places.
        let commutes = matches!(op, FloatOp::Add | FloatOp::Mul);
        if self.has_avx {
            let is_in_memory = lhs.reg().is_none_or(|reg| self.memory_of(reg).is_ok());
            let (lhs, rhs) = if commutes && is_in_memory { (rhs, lhs) } else { (lhs, rhs) };
            let right = self.float_source(ty, rhs);
            let holder = if right == XmmMem::Reg(target) { FLOAT_VALUE } else { target };
            let left = self.in_float_register(ty, lhs, holder);
            self.float_op_apart(ty, op, target, left, right);
            return self.commit_float(dst, target);
        }
        let right = self.float_source(ty, rhs);
        let is_in_the_way = right == XmmMem::Reg(target) && lhs != rhs;
        if is_in_the_way && commutes {
            let left = self.float_source(ty, lhs);
            return self.float_op(ty, op, target, left);
        }
        let result = if is_in_the_way { FLOAT_VALUE } else { target };
        self.load_float(ty, result, lhs);
        self.float_op(ty, op, result, right);
        self.commit_float(dst, result);
    }

    fn pair_singles(&mut self, dst: Reg, low: Operand, high: Operand) {
        let target = self.float_target(dst);
        let high = self.in_float_register(Type::F32, high, SECOND_FLOAT);
        let result = if high == target && !self.has_avx { FLOAT_VALUE } else { target };
        let holder = if high == result { FLOAT_VALUE } else { result };
        let low = self.in_float_register(Type::F32, low, holder);
        self.interleave_singles(result, low, high);
        self.commit_float(dst, result);
    }

    pub(super) fn float_unary(&mut self, op: UnaryOp, ty: Type, dst: Reg, src: Operand) {
        let target = self.float_target(dst);
        self.load_float(ty, target, src);
        let sign = 1_u128 << (ty.bits() - 1);
        match op {
            UnaryOp::Neg => {
                let mask = self.pooled(&sign.to_le_bytes());
                self.flip_bits(target, mask);
            }
            UnaryOp::Abs => {
                let mask = self.pooled(&(!sign).to_le_bytes());
                self.keep_bits(target, mask);
            }
            _ => self.square_root(ty, target),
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
        } else if op == Conversion::LowSingle {
            self.load_float(if src.is_constant() { from } else { to }, target, src);
        } else if op == Conversion::HighSingle {
            match self.float_source(from, src) {
                XmmMem::Reg(pair) => self.second_single(target, pair),
                XmmMem::Mem(pair) => self.read_float(to, target, pair.offset(to.size().into())),
            }
        } else if from != to
            && !self.has_avx
            && self.folded.is_some_and(|it| src == it.reg.into())
            && let XmmMem::Mem(memory) = self.float_source(from, src)
        {
            // From memory it is one micro-operation less, but would wait for the target's old value.
            self.clear_float(target);
            match from {
                Type::F32 => self.asm.cvtss2sd(target, memory),
                _ => self.asm.cvtsd2ss(target, memory),
            }
        } else {
            // Converting in place avoids waiting for the target's old value.
            self.load_float(from, target, src);
            if from != to {
                self.change_precision(from, target);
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
            return self.bits_to_float(from, dst, src);
        }
        // The conversion keeps the rest of its target, and would wait for it.
        self.clear_float(dst);
        if op == Conversion::SignedToFloat {
            return self.signed_to_float((from, to), dst, src);
        }
        self.asm.sized(size(from)).mov(VALUE, src);
        if from == Type::I32 {
            return self.signed_to_float((Type::I64, to), dst, RegMem::Reg(VALUE));
        }
        let (large, done) = (self.asm.label(), self.asm.label());
        self.asm.sized(Size::Qword).test(VALUE, VALUE);
        self.asm.j(Cond::S, large);
        self.signed_to_float((Type::I64, to), dst, RegMem::Reg(VALUE));
        self.asm.jmp(done);
        // Half of a large number fits; keeping its lowest bit makes it round the same way.
        self.asm.bind(large);
        self.asm.sized(Size::Dword).mov(ADDRESS, VALUE);
        self.asm.sized(Size::Dword).and(ADDRESS, 1);
        self.asm.sized(Size::Qword).shr(VALUE, 1);
        self.asm.sized(Size::Qword).or(VALUE, ADDRESS);
        self.signed_to_float((Type::I64, to), dst, RegMem::Reg(VALUE));
        self.float_op(to, FloatOp::Add, dst, XmmMem::Reg(dst));
        self.asm.bind(done);
    }

    fn float_to_integer(
        &mut self,
        op: Conversion,
        (from, to): (Type, Type),
        dst: Gpr,
        src: Operand,
    ) {
        match (op, to, self.float_source(from, src)) {
            (Conversion::Bitcast, _, XmmMem::Reg(src)) => self.float_to_bits(to, dst, src),
            (Conversion::Bitcast, _, XmmMem::Mem(src)) => self.asm.sized(size(to)).mov(dst, src),
            (Conversion::FloatToSigned, _, src) => self.float_to_signed((from, to), dst, src),
            (_, Type::I32, src) => self.float_to_signed((from, Type::I64), dst, src),
            _ => {
                self.load_float(from, FLOAT_VALUE, src);
                let limit = match from {
                    Type::F32 => self.pooled(&TWO_TO_THE_63.to_le_bytes()),
                    _ => self.pooled(&f64::from(TWO_TO_THE_63).to_le_bytes()),
                };
                let (large, done) = (self.asm.label(), self.asm.label());
                self.read_float(from, SECOND_FLOAT, limit);
                self.compare_scalars(
                    Raises::ForAnyNan,
                    from,
                    FLOAT_VALUE,
                    XmmMem::Reg(SECOND_FLOAT),
                );
                self.asm.j(Cond::Ae, large);
                self.float_to_signed((from, to), dst, XmmMem::Reg(FLOAT_VALUE));
                self.asm.jmp(done);
                self.asm.bind(large);
                self.float_op(from, FloatOp::Sub, FLOAT_VALUE, XmmMem::Reg(SECOND_FLOAT));
                self.float_to_signed((from, to), dst, XmmMem::Reg(FLOAT_VALUE));
                self.asm.sized(Size::Qword).btc(dst, 63);
                self.asm.bind(done);
            }
        }
    }
}
