//! Arithmetic on two words: products, quotients, carries and shifts from one word into the other.

use rcc_isa::x86_64::{AluOp, Gpr, RegMem, ShiftOp, Size};

use super::Emitter;
use super::machine::{ADDRESS, VALUE, has_mulx, size};
use crate::ir::{BinaryOp, Half, Operand, Reg, Type};

impl Emitter<'_> {
    /// The operations that work on `rdx:rax`. Returns the half that holds the result of `op`.
    pub(super) fn widening(&mut self, op: BinaryOp, ty: Type, lhs: Operand, rhs: Operand) -> Gpr {
        let (lhs, rhs) =
            if op.commutes() { self.first_for(Gpr::RAX, lhs, rhs) } else { (lhs, rhs) };
        let operand = if op.is_division() && self.reads(rhs, Gpr::RDX) {
            self.load(ty, VALUE, rhs);
            RegMem::Reg(VALUE)
        } else if op.commutes() && rhs.is_constant() {
            RegMem::Reg(Gpr::RDX)
        } else {
            self.apart_from(Gpr::RAX, ty, lhs, rhs)
        };
        self.load(ty, Gpr::RAX, lhs);
        if op.commutes() && rhs.is_constant() {
            self.load(ty, Gpr::RDX, rhs);
        }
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

    /// Orders operands that commute so that the first is the better one to load into `reg`.
    fn first_for(&self, reg: Gpr, lhs: Operand, rhs: Operand) -> (Operand, Operand) {
        let swaps = self.is_in(rhs, reg)
            || (rhs.is_constant() || self.reads(rhs, reg)) && !self.reads(lhs, reg);
        if swaps { (rhs, lhs) } else { (lhs, rhs) }
    }

    /// Where `rhs` can be read once `lhs` is in `reg`.
    fn apart_from(&mut self, reg: Gpr, ty: Type, lhs: Operand, rhs: Operand) -> RegMem {
        if !self.is_in(lhs, reg) && self.reads(rhs, reg) {
            self.load(ty, VALUE, rhs);
            return RegMem::Reg(VALUE);
        }
        self.reg_mem(ty, rhs, VALUE)
    }

    /// `results` are the low word and the high one.
    pub(super) fn multiply_wide(
        &mut self,
        op: BinaryOp,
        ty: Type,
        results: [Reg; 2],
        [lhs, rhs]: [Operand; 2],
    ) {
        if !has_mulx(self.function, op) {
            self.widening(op, ty, lhs, rhs);
            return self.commit_halves(results);
        }
        let (lhs, rhs) = self.first_for(Gpr::RDX, lhs, rhs);
        let factor = self.apart_from(Gpr::RDX, ty, lhs, rhs);
        self.load(ty, Gpr::RDX, lhs);
        let [low, high] = results.map(|it| self.target(it));
        let high =
            if self.allocation.register_of(results[1].into()).is_some() { high } else { ADDRESS };
        self.asm.sized(size(ty)).mulx(high, low, factor);
        self.commit(results[0], low);
        self.commit(results[1], high);
    }

    /// Takes `rax` and `rdx` to the homes of these two.
    pub(super) fn commit_halves(&mut self, [low, high]: [Reg; 2]) {
        match [low, high].map(|it| self.target(it)) {
            [Gpr::RDX, Gpr::RAX] => self.asm.sized(Size::Qword).xchg(Gpr::RAX, Gpr::RDX),
            [Gpr::RDX, _] => {
                self.commit(high, Gpr::RDX);
                self.commit(low, Gpr::RAX);
            }
            _ => {
                self.commit(low, Gpr::RAX);
                self.commit(high, Gpr::RDX);
            }
        }
    }

    pub(super) fn funnel(&mut self, ty: Type, count: u8, dst: Reg, high: Operand, low: Operand) {
        let (target, count) = (self.target(dst), i64::from(count));
        if high == low {
            self.load(ty, target, low);
            self.asm.sized(size(ty)).shift(ShiftOp::Ror, target, count);
        } else if self.reads(high, target) {
            let low = self.in_register(ty, low, ADDRESS);
            self.asm.sized(size(ty)).shld(target, low, i64::from(ty.bits()) - count);
        } else {
            self.load(ty, target, low);
            let high = self.in_register(ty, high, ADDRESS);
            self.asm.sized(size(ty)).shrd(target, high, count);
        }
        self.commit(dst, target);
    }

    pub(super) fn carry(
        &mut self,
        (op, half): (BinaryOp, Half),
        ty: Type,
        dst: Reg,
        [lhs, rhs]: [Operand; 2],
    ) {
        let target = self.target(dst);
        let (lhs, rhs) = self.in_better_order(op, target, lhs, rhs);
        let op = match (op, half) {
            (BinaryOp::Add, Half::Lower) => AluOp::Add,
            (BinaryOp::Add, Half::Upper) => AluOp::Adc,
            (_, Half::Lower) => AluOp::Sub,
            (_, Half::Upper) => AluOp::Sbb,
        };
        match op {
            AluOp::Sub if !self.allocation.is_used(dst) => self.subtract_for_flags(ty, lhs, rhs),
            AluOp::Sbb if lhs == rhs => {
                self.asm.sized(size(ty)).sbb(target, target);
                self.commit(dst, target);
            }
            _ => {
                let result = self.two_address(op, ty, target, lhs, rhs);
                self.commit(dst, result);
            }
        }
        self.has_carry = half == Half::Lower;
    }
}
