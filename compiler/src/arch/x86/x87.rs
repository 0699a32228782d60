//! `long double`, on the x87. Its values live in memory, and its stack is empty between instructions.

use rcc_isa::x86_64::regs::{ST0, ST1};
use rcc_isa::x86_64::{Cond, Size, XmmMem};

use super::Emitter;
use super::float::TWO_TO_THE_63;
use super::machine::{ADDRESS, VALUE, size};
use crate::ir::{BinaryOp, Conversion, Operand, Raises, Reg, Type, UnaryOp};

/// The bits of the control word that select rounding towards zero.
const ROUND_TO_ZERO: i64 = 0xc00;

impl Emitter<'_> {
    pub(super) fn x87_push(&mut self, src: Operand) {
        match src.reg().map(|reg| self.memory_of(reg)) {
            Some(Ok(memory)) => self.asm.fld(memory.tbyte()),
            _ => self.asm.fldz(),
        }
    }

    pub(super) fn x87_pop(&mut self, dst: Reg) {
        match self.memory_of(dst) {
            Ok(memory) => self.asm.fstp(memory.tbyte()),
            Err(_) => self.asm.fstp(ST0),
        }
    }

    pub(super) fn x87_unary(&mut self, op: UnaryOp, dst: Reg, src: Operand) {
        self.x87_push(src);
        match op {
            UnaryOp::Neg => self.asm.fchs(),
            UnaryOp::Abs => self.asm.fabs(),
            _ => self.asm.fsqrt(),
        }
        self.x87_pop(dst);
    }

    pub(super) fn x87_binary(&mut self, op: BinaryOp, dst: Reg, lhs: Operand, rhs: Operand) {
        self.x87_push(lhs);
        self.x87_push(rhs);
        match op {
            BinaryOp::Add => self.asm.faddp(ST1, ST0),
            BinaryOp::Sub => self.asm.fsubp(ST1, ST0),
            BinaryOp::Mul => self.asm.fmulp(ST1, ST0),
            _ => self.asm.fdivp(ST1, ST0),
        }
        self.x87_pop(dst);
    }

    /// Sets the flags as `comisd` or `ucomisd` would.
    pub(super) fn x87_compare(&mut self, raises: Raises, lhs: Operand, rhs: Operand) {
        self.x87_push(rhs);
        self.x87_push(lhs);
        match raises {
            Raises::ForAnyNan => self.asm.fcomip(ST0, ST1),
            Raises::ForSignalingNan => self.asm.fucomip(ST0, ST1),
        }
        self.asm.fstp(ST0);
    }

    pub(super) fn convert_to_x87(&mut self, op: Conversion, from: Type, dst: Reg, src: Operand) {
        let bridge = self.frame.x87_bridge();
        if from.is_integer() {
            let value = self.reg_mem(from, src, VALUE);
            match (op, from) {
                (Conversion::SignedToFloat, Type::I32) => {
                    self.asm.movsxd(VALUE.qword(), value.dword())
                }
                _ => self.asm.sized(size(from)).mov(VALUE, value),
            }
            self.asm.sized(Size::Qword).mov(bridge, VALUE);
            self.asm.fild(bridge.qword());
            if (op, from) == (Conversion::UnsignedToFloat, Type::I64) {
                let (done, wrap) =
                    (self.asm.label(), self.pooled(&(2.0 * TWO_TO_THE_63).to_le_bytes()));
                self.asm.sized(Size::Qword).test(VALUE, VALUE);
                self.asm.j(Cond::Ns, done);
                self.asm.fadd_mem(wrap.dword());
                self.asm.bind(done);
            }
        } else {
            let memory = match self.float_source(from, src) {
                XmmMem::Mem(memory) => memory,
                XmmMem::Reg(reg) => {
                    self.write_float(from, bridge, reg);
                    bridge
                }
            };
            if from == Type::F32 {
                self.asm.fld(memory.dword())
            } else {
                self.asm.fld(memory.qword())
            }
        }
        self.x87_pop(dst);
    }

    pub(super) fn convert_from_x87(&mut self, op: Conversion, to: Type, dst: Reg, src: Operand) {
        self.x87_push(src);
        let bridge = self.frame.x87_bridge();
        match to {
            Type::F80 => return self.x87_pop(dst),
            Type::I32 | Type::I64 => return self.x87_to_integer(op, to, dst),
            Type::F32 => self.asm.fstp(bridge.dword()),
            _ => self.asm.fstp(bridge.qword()),
        }
        let target = self.float_target(dst);
        self.read_float(to, target, bridge);
        self.commit_float(dst, target);
    }

    fn x87_to_integer(&mut self, op: Conversion, to: Type, dst: Reg) {
        let is_wide_unsigned = (op, to) == (Conversion::FloatToUnsigned, Type::I64);
        if is_wide_unsigned {
            // A number from 2^63 up is converted less 2^63, and gets its top bit back afterwards.
            let (small, limit) = (self.asm.label(), self.pooled(&TWO_TO_THE_63.to_le_bytes()));
            self.load(Type::I64, ADDRESS, Operand::ZERO);
            self.asm.fld(limit.dword());
            self.asm.fucomip(ST0, ST1);
            self.asm.j(Cond::A, small);
            self.asm.fsub_mem(limit.dword());
            self.asm.sized(Size::Qword).bts(ADDRESS, 63);
            self.asm.bind(small);
        }
        let bridge = self.frame.x87_bridge();
        let (usual_mode, truncating_mode) = (bridge.offset(8), bridge.offset(10));
        self.asm.fnstcw(usual_mode);
        self.asm.sized(Size::Dword).movzx(VALUE, usual_mode.word());
        self.asm.sized(Size::Dword).or(VALUE, ROUND_TO_ZERO);
        self.asm.sized(Size::Word).mov(truncating_mode, VALUE);
        self.asm.fldcw(truncating_mode);
        match (op, to) {
            (Conversion::FloatToSigned, Type::I32) => self.asm.fistp(bridge.dword()),
            _ => self.asm.fistp(bridge.qword()),
        }
        self.asm.fldcw(usual_mode);
        let target = self.target(dst);
        self.asm.sized(size(to)).mov(target, bridge);
        if is_wide_unsigned {
            self.asm.sized(Size::Qword).xor(target, ADDRESS);
        }
        self.commit(dst, target);
    }
}
