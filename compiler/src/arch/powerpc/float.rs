//! Floating-point constants, arithmetic and conversions.
//!
//! A register holds a `float` in the format of a `double`. No instruction moves a value between the
//! banks, so integers and floats meet in the frame's [`BRIDGE`].

use rcc_isa::fixed::WIDTH;
use rcc_isa::powerpc::{Cond, Fpr, Precision};

use super::Emitter;
use super::frame::BRIDGE;
use super::machine::{CR0, FLOAT_TEMPORARIES, R0, fpr, gpr};
use crate::codegen::load_store::{Direction, Memory, Reference, Select};
use crate::ir::{BinaryOp, PhysReg, Type, UnaryOp};

/// The scratch register that no conversion's operand or result is in.
const SPARE: PhysReg = FLOAT_TEMPORARIES[1];
const LOW_WORD: Memory = Memory { offset: BRIDGE.offset + 4, ..BRIDGE };
/// The upper half of a word's sign bit.
const SIGN: i64 = 0x8000;
const OVER_NEXT: i64 = 2 * WIDTH as i64;

impl Emitter<'_> {
    pub(super) fn float_constant(&mut self, ty: Type, dst: PhysReg, bits: i64) {
        let bytes = bits.to_be_bytes();
        let offset = self.annex().constant(&bytes[bytes.len() - ty.size() as usize..]);
        let place = self.index_to(Reference::to_constant(offset));
        self.access_by(Direction::Load, ty.into(), dst, place);
    }

    pub(super) fn float_unary(&mut self, op: UnaryOp, dst: Fpr, src: Fpr) {
        match op {
            UnaryOp::Neg => self.asm.fneg(dst, src),
            UnaryOp::Abs => self.asm.fabs(dst, src),
            _ => unreachable!("lowering makes no {op:?} of a float on PowerPC"),
        }
    }

    pub(super) fn float_binary(&mut self, op: BinaryOp, ty: Type, dst: Fpr, lhs: Fpr, rhs: Fpr) {
        let precision = if ty == Type::F32 { Precision::Single } else { Precision::Double };
        match op {
            BinaryOp::Add => self.asm.fadd(precision, dst, lhs, rhs),
            BinaryOp::Sub => self.asm.fsub(precision, dst, lhs, rhs),
            BinaryOp::Mul => self.asm.fmul(precision, dst, lhs, rhs),
            BinaryOp::Div => self.asm.fdiv(precision, dst, lhs, rhs),
            _ => unreachable!("floats have no {op:?}"),
        }
    }

    pub(super) fn round_to(&mut self, ty: Type, dst: PhysReg, src: PhysReg) {
        match ty {
            Type::F32 => self.asm.frsp(fpr(dst), fpr(src)),
            _ => self.copy(ty, dst, src),
        }
    }

    pub(super) fn signed_to_float(&mut self, ty: Type, dst: PhysReg, src: PhysReg) {
        self.asm.xoris(gpr(R0), gpr(src), SIGN);
        self.biased_to_float(ty, dst, R0, SIGN << 16);
    }

    pub(super) fn unsigned_to_float(&mut self, ty: Type, dst: PhysReg, src: PhysReg) {
        self.biased_to_float(ty, dst, src, 0);
    }

    /// Converts `src - bias`, both unsigned. As the low word of 2^52, each is exactly added to that.
    fn biased_to_float(&mut self, ty: Type, dst: PhysReg, src: PhysReg, bias: i64) {
        const TWO_TO_52: f64 = (1_u64 << 52) as f64;
        self.write(Type::I32.into(), src, LOW_WORD);
        self.write_constant((TWO_TO_52.to_bits() >> 32) as i64, BRIDGE);
        self.read(Type::F64.into(), dst, BRIDGE);
        self.write_constant(bias, LOW_WORD);
        self.read(Type::F64.into(), SPARE, BRIDGE);
        self.asm.fsub(Precision::Double, fpr(dst), fpr(dst), fpr(SPARE));
        self.round_to(ty, dst, dst);
    }

    pub(super) fn float_to_signed(&mut self, dst: PhysReg, src: PhysReg) {
        self.asm.fctiwz(fpr(SPARE), fpr(src));
        self.write(Type::F64.into(), SPARE, BRIDGE);
        self.read(Type::I32.into(), dst, LOW_WORD);
    }

    /// A number from 2^31 up is lowered by that much, and the result gets its top bit back.
    pub(super) fn float_to_unsigned(&mut self, dst: PhysReg, src: PhysReg) {
        const TWO_TO_31: f32 = (1_u32 << 31) as f32;
        self.write_constant(TWO_TO_31.to_bits().into(), BRIDGE);
        self.read(Type::F32.into(), SPARE, BRIDGE);
        self.asm.fcmpu(CR0, fpr(src), fpr(SPARE));
        self.asm.fsub(Precision::Double, fpr(SPARE), fpr(src), fpr(SPARE));
        self.asm.b_if(Cond::Ge, CR0, OVER_NEXT);
        self.asm.fmr(fpr(SPARE), fpr(src));
        self.float_to_signed(dst, SPARE);
        self.asm.b_if(Cond::Lt, CR0, OVER_NEXT);
        self.asm.xoris(gpr(dst), gpr(dst), SIGN);
    }

    fn write_constant(&mut self, word: i64, to: Memory) {
        self.integer_constant(R0, word);
        self.write(Type::I32.into(), R0, to);
    }
}
