//! Pairs of integer operations that the processor does in one.

use rcc_isa::x86_64::{Gpr, RegMem, ShiftOp, Size};

use super::Emitter;
use super::integer::shift_op;
use super::machine::{ADDRESS, VALUE, size};
use crate::ir::{BinaryOp, Inst, Operand, Reg, Stored, Type, UnaryOp};
use crate::target::Features;

/// An [`Inst::Binary`].
#[derive(Clone, Copy)]
struct Step {
    op: BinaryOp,
    ty: Type,
    dst: Reg,
    operands: [Operand; 2],
}

impl Step {
    fn of(inst: &Inst) -> Option<Self> {
        let Inst::Binary { op, ty, dst, lhs, rhs } = *inst else { return None };
        ty.is_integer().then_some(Self { op, ty, dst, operands: [lhs, rhs] })
    }
}

impl Emitter<'_> {
    /// Emits the first two of `insts` together if they are such a pair, and returns their number.
    pub(super) fn idiom(&mut self, insts: &[Inst]) -> Option<usize> {
        let second = Step::of(insts.get(1)?)?;
        let result = match insts[0] {
            // These may need both scratch registers, of which a folded load's address may have one.
            _ if self.folded.is_some() || !self.is_at_hand(second.dst.into()) => None,
            Inst::Unary { op, ty, dst, src } => self.after_unary(op, ty, dst, src, second),
            ref first if second.op.is_division() => {
                return self.divide_once(Step::of(first)?, second);
            }
            ref first => self.after_binary(Step::of(first)?, second),
        };
        self.commit(second.dst, result?);
        Some(2)
    }

    fn after_unary(
        &mut self,
        op: UnaryOp,
        ty: Type,
        between: Reg,
        src: Operand,
        next: Step,
    ) -> Option<Gpr> {
        let (other, target) = (self.partner(between, next.operands)?, self.target(next.dst));
        let is_second = next.operands[1] == between.into();
        match (op, next.op) {
            (UnaryOp::Neg, BinaryOp::RotateRight) if is_second => {
                return self.shift_directly(ShiftOp::Rol, next.ty, target, [other, src]);
            }
            _ if ty != next.ty => return None,
            (UnaryOp::ByteSwap, BinaryOp::Shr) if !is_second && ty == Type::I32 => {
                self.shift_count(ty, other).filter(|&count| count == 16)?;
                self.load(ty, target, src);
                self.asm.sized(Size::Word).rol(target, 8);
                self.widen(Stored::U16, Size::Dword, target, RegMem::Reg(target));
            }
            (UnaryOp::Not, BinaryOp::And)
                if self.has(Features::BMI) && self.is_at_hand(src) && other.reg().is_some() =>
            {
                let inverted = self.in_register(ty, src, VALUE);
                let other = self.reg_mem(ty, other, ADDRESS);
                self.asm.sized(size(ty)).andn(target, inverted, other);
            }
            // `bsr` gives the number of the highest bit.
            (UnaryOp::LeadingZeros, BinaryOp::Xor | BinaryOp::Sub)
                if next.op == BinaryOp::Xor || is_second =>
            {
                self.immediate(ty, other).filter(|&top| top == i64::from(ty.bits() - 1))?;
                self.load(ty, target, src);
                self.asm.sized(size(ty)).bsr(target, target);
            }
            _ => return None,
        }
        Some(target)
    }

    fn after_binary(&mut self, first: Step, next: Step) -> Option<Gpr> {
        let (other, target) = (self.partner(first.dst, next.operands)?, self.target(next.dst));
        let (ty, [lhs, rhs]) = (next.ty, first.operands);
        let is_count = next.op.is_shift() && next.operands[1] == first.dst.into();
        let (top, constant) = (i64::from(ty.bits() - 1), |it| self.immediate(first.ty, it));
        match (first.op, next.op) {
            // The processor reads no more of a count than this mask leaves.
            (BinaryOp::And, _) if is_count && constant(rhs)? & top == top => {
                self.shift_directly(shift_op(next.op)?, ty, target, [other, lhs])
            }
            (BinaryOp::Sub, BinaryOp::RotateRight) if is_count && constant(lhs)? & top == 0 => {
                self.shift_directly(ShiftOp::Rol, ty, target, [other, rhs])
            }
            _ if first.ty != ty => None,
            (BinaryOp::Add, BinaryOp::And)
                if self.has(Features::BMI)
                    && other == lhs
                    && lhs.reg().is_some()
                    && constant(rhs)? == -1 =>
            {
                let src = self.reg_mem(ty, lhs, VALUE);
                self.asm.sized(size(ty)).blsr(target, src);
                Some(target)
            }
            (BinaryOp::Shl, BinaryOp::Or | BinaryOp::Xor)
                if lhs == Operand::ONE && self.can_count(target, [other, rhs]) =>
            {
                let result = self.accumulator(ty, target, other, rhs);
                let (number, asm) =
                    (self.in_register(Type::I32, rhs, ADDRESS), self.asm.sized(size(ty)));
                match next.op {
                    BinaryOp::Or => asm.bts(result, number),
                    _ => asm.btc(result, number),
                }
                Some(result)
            }
            _ => None,
        }
    }

    /// Whether `value` can go to `target` with `count` still in a register.
    fn can_count(&self, target: Gpr, [value, count]: [Operand; 2]) -> bool {
        self.has_scratch()
            || self.is_at_hand(count) && (value == count || !self.reads(count, target))
    }

    /// A shift by what another instruction would have made its count of.
    fn shift_directly(
        &mut self,
        op: ShiftOp,
        ty: Type,
        target: Gpr,
        [value, count]: [Operand; 2],
    ) -> Option<Gpr> {
        let has_three_operands =
            self.has(Features::BMI2) && !matches!(op, ShiftOp::Rol | ShiftOp::Ror);
        let fits = self.can_count(target, [value, count])
            || has_three_operands && self.is_at_hand(count) && value.reg().is_some();
        fits.then(|| self.shift(op, ty, target, value, count))
    }

    /// A quotient and the remainder of the same operands, in either order.
    fn divide_once(&mut self, first: Step, second: Step) -> Option<usize> {
        use BinaryOp::{Div, Rem, UDiv, URem};
        let results = match (first.op, second.op) {
            (Div, Rem) | (UDiv, URem) => [first.dst, second.dst],
            (Rem, Div) | (URem, UDiv) => [second.dst, first.dst],
            _ => return None,
        };
        let [lhs, rhs] = first.operands;
        let homes = results.map(|it| self.allocation.home(it));
        if (first.ty, first.operands) != (second.ty, second.operands)
            || first.operands.contains(&first.dst.into())
            || homes[0] == homes[1]
        {
            return None;
        }
        self.widening(first.op, first.ty, lhs, rhs);
        self.commit_halves(results);
        Some(2)
    }
}
