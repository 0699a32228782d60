//! Integer constants and arithmetic.

use rcc_isa::powerpc::is_mask;

use super::Emitter;
use super::machine::{R0, TEMPORARIES, base, gpr, is_short};
use crate::codegen::load_store::{Select, Source};
use crate::ir::{BinaryOp, Half, PhysReg, Type, UnaryOp};

const BITS: i64 = 32;

/// The high and the low 16 bits of a word, both unsigned.
fn halves(value: i64) -> (i64, i64) {
    (value >> 16 & 0xffff, value & 0xffff)
}

impl Emitter<'_> {
    /// Works for `r0` too, and leaves the carry.
    #[inline]
    pub(super) fn integer_constant(&mut self, dst: PhysReg, value: i64) {
        let (value, (high, low)) = (i64::from(value as i32), halves(value));
        if is_short(value) {
            return self.asm.li(gpr(dst), value);
        }
        self.asm.lis(gpr(dst), high);
        if low != 0 {
            self.asm.ori(gpr(dst), gpr(dst), low);
        }
    }

    pub(super) fn add_constant(&mut self, dst: PhysReg, mut src: PhysReg, value: i64) {
        let low = i64::from(value as i16);
        let high = i64::from(((value - low) >> 16) as i16);
        if high != 0 {
            self.asm.addis(gpr(dst), base(src), high);
            src = dst;
        }
        match low {
            0 => self.copy(Type::I32, dst, src),
            _ => self.asm.addi(gpr(dst), base(src), low),
        }
    }

    pub(super) fn integer_unary(&mut self, op: UnaryOp, dst: PhysReg, src: PhysReg) {
        let (asm, r0, dst, src) = (&mut *self.asm, gpr(R0), gpr(dst), base(src));
        match op {
            UnaryOp::Neg => asm.neg(dst, src),
            UnaryOp::Not => asm.not(dst, src),
            UnaryOp::LeadingZeros => asm.cntlzw(dst, src),
            UnaryOp::TrailingZeros => {
                asm.addi(r0, src, -1);
                asm.andc(r0, r0, src);
                asm.cntlzw(r0, r0);
                asm.subfic(dst, r0, BITS);
            }
            UnaryOp::ByteSwap => {
                asm.rotlwi(r0, src, 8);
                asm.rlwimi(r0, src, 24, 0, 7);
                asm.rlwimi(r0, src, 24, 16, 23);
                asm.mr(dst, r0);
            }
            UnaryOp::PopCount | UnaryOp::Abs | UnaryOp::Sqrt => {
                unreachable!("lowering makes no {op:?} of an integer on PowerPC")
            }
        }
    }

    pub(super) fn with_register(&mut self, op: BinaryOp, dst: PhysReg, lhs: PhysReg, rhs: PhysReg) {
        let (asm, [r0, dst, lhs, rhs]) = (&mut *self.asm, [R0, dst, lhs, rhs].map(gpr));
        match op {
            BinaryOp::Min | BinaryOp::Max | BinaryOp::PairSingles => {
                unreachable!("{op:?} of integers")
            }
            BinaryOp::Add => asm.add(dst, lhs, rhs),
            BinaryOp::Sub => asm.subf(dst, rhs, lhs),
            BinaryOp::Mul => asm.mullw(dst, lhs, rhs),
            BinaryOp::MulHigh => asm.mulhw(dst, lhs, rhs),
            BinaryOp::UMulHigh => asm.mulhwu(dst, lhs, rhs),
            BinaryOp::Div => asm.divw(dst, lhs, rhs),
            BinaryOp::UDiv => asm.divwu(dst, lhs, rhs),
            BinaryOp::Rem | BinaryOp::URem => {
                if op == BinaryOp::Rem {
                    asm.divw(r0, lhs, rhs)
                } else {
                    asm.divwu(r0, lhs, rhs)
                }
                asm.mullw(r0, r0, rhs);
                asm.subf(dst, r0, lhs);
            }
            BinaryOp::And => asm.and(dst, lhs, rhs),
            BinaryOp::Or => asm.or(dst, lhs, rhs),
            BinaryOp::Xor => asm.xor(dst, lhs, rhs),
            BinaryOp::Shl => asm.slw(dst, lhs, rhs),
            BinaryOp::Shr => asm.srw(dst, lhs, rhs),
            BinaryOp::Sar => asm.sraw(dst, lhs, rhs),
            BinaryOp::RotateRight => {
                asm.neg(r0, rhs);
                asm.rotlw(dst, lhs, r0);
            }
        }
    }

    pub(super) fn with_carry(
        &mut self,
        op: (BinaryOp, Half),
        dst: PhysReg,
        lhs: PhysReg,
        rhs: Source,
    ) {
        let (dst, lhs) = (gpr(dst), gpr(lhs));
        let rhs = match (op, rhs) {
            ((BinaryOp::Add, Half::Lower), Source::Constant(rhs)) if is_short(rhs) => {
                return self.asm.addic(dst, lhs, rhs);
            }
            ((BinaryOp::Add, Half::Upper), Source::Constant(0)) => return self.asm.addze(dst, lhs),
            ((BinaryOp::Add, Half::Upper), Source::Constant(-1))
            | ((BinaryOp::Sub, Half::Upper), Source::Constant(0)) => {
                return self.asm.addme(dst, lhs);
            }
            _ => gpr(self.in_register(rhs)),
        };
        match op {
            (BinaryOp::Add, Half::Lower) => self.asm.addc(dst, lhs, rhs),
            (BinaryOp::Add, Half::Upper) => self.asm.adde(dst, lhs, rhs),
            (_, Half::Lower) => self.asm.subfc(dst, rhs, lhs),
            (_, Half::Upper) => self.asm.subfe(dst, rhs, lhs),
        }
    }

    /// The low word of `high:low >> count`. Both rotate alike, and each gives its part of the bits.
    pub(super) fn shift_across(&mut self, count: i64, dst: PhysReg, high: PhysReg, low: PhysReg) {
        if high == low {
            return self.asm.rotlwi(gpr(dst), gpr(low), BITS - count);
        }
        let (upper, lower) = ((high, 0, count - 1), (low, count, BITS - 1));
        let (first, second) = if dst == high { (upper, lower) } else { (lower, upper) };
        self.asm.rlwinm(gpr(dst), gpr(first.0), BITS - count, first.1, first.2);
        self.asm.rlwimi(gpr(dst), gpr(second.0), BITS - count, second.1, second.2);
    }

    pub(super) fn with_constant(&mut self, op: BinaryOp, dst: PhysReg, lhs: PhysReg, rhs: i64) {
        let (to, from) = (gpr(dst), gpr(lhs));
        match (op, halves(rhs)) {
            (BinaryOp::Add, _) => self.add_constant(dst, lhs, rhs),
            (BinaryOp::Sub, _) => self.add_constant(dst, lhs, -rhs),
            (BinaryOp::Mul, _) if is_short(rhs) => self.asm.mulli(to, from, rhs),
            (_, (0, 0)) if op.is_shift() => self.copy(Type::I32, dst, lhs),
            (BinaryOp::Shl, _) => self.asm.slwi(to, from, rhs),
            (BinaryOp::Shr, _) => self.asm.srwi(to, from, rhs),
            (BinaryOp::Sar, _) => self.asm.srawi(to, from, rhs),
            (BinaryOp::RotateRight, _) => self.asm.rotlwi(to, from, BITS - rhs),
            (BinaryOp::And, _) if is_mask(rhs) => self.asm.rlwinm_mask(to, from, 0, rhs),
            (BinaryOp::And, (0, low)) => self.asm.andi_dot(to, from, low),
            (BinaryOp::And, (high, 0)) => self.asm.andis_dot(to, from, high),
            (BinaryOp::Or, (0, low)) => self.asm.ori(to, from, low),
            (BinaryOp::Or, (high, 0)) => self.asm.oris(to, from, high),
            (BinaryOp::Xor, (0, low)) => self.asm.xori(to, from, low),
            (BinaryOp::Xor, (high, 0)) => self.asm.xoris(to, from, high),
            (BinaryOp::Xor, _) if rhs == -1 => self.asm.not(to, from),
            _ => {
                self.integer_constant(TEMPORARIES[1], rhs);
                self.with_register(op, dst, lhs, TEMPORARIES[1]);
            }
        }
    }
}
