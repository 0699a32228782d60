//! Tests, and what is done with their outcome: jumps, booleans and conditional moves.

use rcc_isa::x86_64::{AluOp, Cond as Flag, Gpr, Mem, RegMem, Size};

use super::Emitter;
use super::flags::Setter;
use super::machine::{ADDRESS, FLOAT_VALUE, VALUE, size};
use super::operand::Source;
use crate::ir::{BinaryOp, Cond, Inst, Label, Operand, Reg, Type, UnaryOp, fold};

/// What sets the flags.
#[derive(Clone, Copy)]
pub(super) enum Test {
    Compare(Type, [Operand; 2]),
    /// Compares the low bytes of a value with a constant.
    Narrow(Size, Reg, i64),
    /// Compares the low bytes of a value in a register with those of another.
    NarrowPair(Size, [Reg; 2]),
    /// Compares with zero the bits that the low bytes of a value have in common with a mask.
    Mask(Size, Reg, Operand),
    /// Compares with zero the bit of the first operand that the second one numbers.
    Bit(Type, [Operand; 2]),
    /// Compares with zero whether this flag, which is already set, holds.
    Flag(Flag),
}

/// The state of the flags in which a test holds.
#[derive(Clone, Copy)]
pub(super) enum Outcome {
    Single(Flag),
    /// Unordered floats set the zero flag too, and the parity flag tells them from equal ones.
    FloatsEqual,
    FloatsDiffer,
}

/// The flag for `cond` after comparing integers. The unsigned ones also serve floats.
pub(super) fn flag(cond: Cond) -> Flag {
    match cond {
        Cond::Eq => Flag::E,
        Cond::Ne => Flag::Ne,
        Cond::Lt => Flag::L,
        Cond::Le => Flag::Le,
        Cond::Gt => Flag::G,
        Cond::Ge => Flag::Ge,
        Cond::ULt => Flag::B,
        Cond::ULe => Flag::Be,
        Cond::UGt => Flag::A,
        Cond::UGe => Flag::Ae,
        _ => unreachable!("{cond:?} has the flag of its plain form"),
    }
}

impl Emitter<'_> {
    /// Emits the branch, boolean or conditional move that `insts` starts with, but on this test.
    /// Returns how many instructions that covers.
    #[inline]
    pub(super) fn decide(&mut self, cond: Cond, test: Test, insts: &[Inst]) -> usize {
        let known = match test {
            Test::Compare(ty, operands) => self.reuse_flags(cond, ty, operands),
            Test::Flag(flag) => Some(if cond == Cond::Ne { flag } else { flag.negate() }),
            _ => None,
        };
        let known = known.map(Outcome::Single);
        match insts[0] {
            Inst::Branch { target, .. } => {
                let outcome = known.unwrap_or_else(|| self.run_test(cond, test));
                self.jump_on(outcome, target);
            }
            Inst::CopyIf { dst, src, .. } => {
                let outcome = known.unwrap_or_else(|| self.run_test(cond, test));
                self.copy_if(outcome, dst, src);
                self.forget_flags_of(dst);
            }
            Inst::Compare { dst, .. } => {
                if self.optimizes && self.use_carry(cond, test, known, insts).is_some() {
                    return 2;
                }
                self.boolean(cond, test, known, dst);
            }
            other => unreachable!("{other:?} tests nothing"),
        }
        1
    }

    #[inline]
    fn run_test(&mut self, cond: Cond, test: Test) -> Outcome {
        Outcome::Single(match test {
            Test::Compare(ty, [lhs, rhs]) if ty.is_integer() => {
                self.compare_integers(cond, ty, lhs, rhs)
            }
            Test::Compare(ty, [lhs, rhs]) => return self.compare_floats(cond, ty, lhs, rhs),
            Test::Flag(_) => unreachable!("the flags are set"),
            Test::Narrow(size, value, constant) => {
                self.compare_with_constant(size, self.locate(value), constant);
                flag(cond)
            }
            Test::NarrowPair(size, [held, other]) => {
                let (held, other) =
                    (self.in_register(Type::I32, held.into(), VALUE), self.locate(other));
                self.asm.sized(size).cmp(other, held);
                flag(cond.swapped())
            }
            Test::Mask(size, value, mask) => self.test_mask(cond, size, self.locate(value), mask),
            Test::Bit(ty, [value, number]) => {
                // In memory, the number could reach beyond the value.
                let value = self.in_register(ty, value, VALUE);
                let number = self.in_register(Type::I32, number, ADDRESS);
                self.asm.sized(size(ty)).bt(value, number);
                carry_flag(cond)
            }
        })
    }

    pub(super) fn compare_integers(
        &mut self,
        cond: Cond,
        ty: Type,
        lhs: Operand,
        rhs: Operand,
    ) -> Flag {
        if lhs.is_constant() && !rhs.is_constant() {
            return self.compare_integers(cond.swapped(), ty, rhs, lhs);
        }
        self.subtract_for_flags(ty, lhs, rhs);
        self.note_flags(Setter { op: AluOp::Cmp, ty, result: None, operands: [lhs, rhs] });
        flag(cond)
    }

    #[inline]
    pub(super) fn subtract_for_flags(&mut self, ty: Type, lhs: Operand, rhs: Operand) {
        let left = self.reg_mem(ty, lhs, VALUE);
        let scratch = if left == RegMem::Reg(VALUE) { ADDRESS } else { VALUE };
        match (left, self.source(ty, rhs, scratch)) {
            (_, Source::Imm(right)) => self.compare_with_constant(size(ty), left, right),
            (_, Source::Reg(right)) => self.asm.sized(size(ty)).cmp(left, right),
            (RegMem::Reg(left), Source::Mem(right)) => self.asm.sized(size(ty)).cmp(left, right),
            (RegMem::Mem(left), Source::Mem(right)) => {
                self.asm.sized(size(ty)).mov(VALUE, left);
                self.asm.sized(size(ty)).cmp(VALUE, right);
            }
        }
    }

    #[inline]
    fn compare_with_constant(&mut self, size: Size, value: RegMem, constant: i64) {
        match (value, constant) {
            (RegMem::Reg(reg), 0) => self.asm.sized(size).test(reg, reg),
            _ => self.asm.sized(size).cmp(value, constant),
        }
    }

    fn test_mask(&mut self, cond: Cond, size: Size, value: RegMem, mask: Operand) -> Flag {
        let ty = if size == Size::Qword { Type::I64 } else { Type::I32 };
        let bits = self.function.constant_value(ty, mask).map(|it| fold::unsigned(ty, it));
        match (value, bits, self.immediate(ty, mask)) {
            (RegMem::Mem(memory), Some(bits), _) if let Some(byte) = single_byte(memory, bits) => {
                self.asm.sized(Size::Byte).test(byte.0, byte.1);
            }
            (RegMem::Reg(reg), Some(bits @ 0..=0xff), _) => {
                self.asm.sized(Size::Byte).test(reg, bits as i64);
            }
            (_, _, Some(mask)) => self.asm.sized(size).test(value, mask),
            (_, Some(bits), _) if bits.is_power_of_two() => {
                self.asm.sized(size).bt(value, i64::from(bits.ilog2()));
                return carry_flag(cond);
            }
            (RegMem::Reg(reg), None, _) => {
                let mask = self.reg_mem(ty, mask, VALUE);
                self.asm.sized(size).test(mask, reg);
            }
            _ => {
                let mask = self.in_register(ty, mask, VALUE);
                self.asm.sized(size).test(value, mask);
            }
        }
        flag(cond)
    }

    fn compare_floats(&mut self, cond: Cond, ty: Type, lhs: Operand, rhs: Operand) -> Outcome {
        if is_reversed(cond) {
            return self.compare_floats(cond.swapped(), ty, rhs, lhs);
        }
        let (plain, raises) = cond.split();
        let outcome = match plain {
            Cond::Ne if lhs == rhs => Outcome::Single(Flag::P),
            Cond::Eq if lhs == rhs => Outcome::Single(Flag::Np),
            Cond::Eq => Outcome::FloatsEqual,
            Cond::Ne => Outcome::FloatsDiffer,
            Cond::Gt => Outcome::Single(Flag::A),
            Cond::Ge => Outcome::Single(Flag::Ae),
            _ => Outcome::Single(flag(plain)),
        };
        if ty == Type::F80 {
            self.x87_compare(raises, lhs, rhs);
        } else {
            let left = self.in_float_register(ty, lhs, FLOAT_VALUE);
            let right = self.float_source(ty, rhs);
            self.compare_scalars(raises, ty, left, right);
        }
        outcome
    }

    #[inline]
    pub(super) fn jump_on(&mut self, outcome: Outcome, target: Label) {
        let target = self.label(target);
        match outcome {
            Outcome::Single(flag) => self.asm.j(flag, target),
            Outcome::FloatsDiffer => {
                self.asm.j(Flag::Ne, target);
                self.asm.j(Flag::P, target);
            }
            Outcome::FloatsEqual => {
                let unordered = self.asm.label();
                self.asm.j(Flag::P, unordered);
                self.asm.j(Flag::E, target);
                self.asm.bind(unordered);
            }
        }
    }

    fn boolean(&mut self, cond: Cond, test: Test, known: Option<Outcome>, dst: Reg) {
        let target = self.target(dst);
        let inputs = match test {
            Test::Compare(_, operands) | Test::Bit(_, operands) => operands,
            Test::Narrow(_, value, _) => [value.into(); 2],
            Test::NarrowPair(_, values) => values.map(Operand::from),
            Test::Mask(_, value, mask) => [value.into(), mask],
            Test::Flag(_) => [Operand::ZERO; 2],
        };
        // Clearing first takes the extension out of the chain of dependent instructions.
        let clears_first = self.optimizes
            && known.is_none()
            && ![VALUE, ADDRESS].contains(&target)
            && !inputs.iter().any(|&input| self.reads(input, target));
        if clears_first {
            self.load(Type::I32, target, Operand::ZERO);
        }
        let outcome = known.unwrap_or_else(|| self.run_test(cond, test));
        if clears_first {
            self.set_byte(outcome, target);
        } else {
            self.set_from(outcome, dst);
        }
        self.forget_flags_of(dst);
    }

    pub(super) fn set_from(&mut self, outcome: Outcome, dst: Reg) {
        let target = self.target(dst);
        self.set_byte(outcome, target);
        self.asm.sized(Size::Dword).movzx(target, target.byte());
        self.commit(dst, target);
    }

    fn set_byte(&mut self, outcome: Outcome, target: Gpr) {
        match outcome {
            Outcome::Single(flag) => self.asm.set(flag, target.byte()),
            Outcome::FloatsEqual => {
                self.asm.set(Flag::E, target.byte());
                self.asm.set(Flag::Np, ADDRESS.byte());
                self.asm.sized(Size::Byte).and(target, ADDRESS);
            }
            Outcome::FloatsDiffer => {
                self.asm.set(Flag::Ne, target.byte());
                self.asm.set(Flag::P, ADDRESS.byte());
                self.asm.sized(Size::Byte).or(target, ADDRESS);
            }
        }
    }

    /// Negates, adds or subtracts the boolean of an unsigned comparison while it is the carry.
    fn use_carry(
        &mut self,
        cond: Cond,
        test: Test,
        known: Option<Outcome>,
        insts: &[Inst],
    ) -> Option<()> {
        let (&[Inst::Compare { dst: truth, .. }, next, ..], Test::Compare(tested, [a, b])) =
            (insts, test)
        else {
            return None;
        };
        let (op, ty, dst, other) = match next {
            Inst::Unary { op: UnaryOp::Neg, ty, dst, src } if src == truth.into() => {
                (BinaryOp::Sub, ty, dst, Operand::ZERO)
            }
            Inst::Binary { op, ty, dst, lhs, rhs } if rhs == truth.into() => (op, ty, dst, lhs),
            Inst::Binary { op: op @ BinaryOp::Add, ty, dst, lhs, rhs } if lhs == truth.into() => {
                (op, ty, dst, rhs)
            }
            _ => return None,
        };
        let (is_carry, [lesser, greater]) = match (cond, b) {
            (Cond::ULt | Cond::UGe, _) => (cond == Cond::ULt, [a, b]),
            (Cond::UGt | Cond::ULe, _) => (cond == Cond::UGt, [b, a]),
            (Cond::Eq | Cond::Ne, Operand::ZERO) => (cond == Cond::Eq, [a, Operand::ONE]),
            _ => return None,
        };
        let is_sum = matches!(op, BinaryOp::Add | BinaryOp::Sub);
        if !is_sum || !tested.is_integer() || !self.allocation.is_used_once(truth) {
            return None;
        }
        let is_comparable =
            lesser.reg().is_some() && (greater.reg().is_some() || self.is_direct(tested, greater));
        if !(self.has_scratch() || is_comparable && self.is_at_hand(dst.into())) {
            return None;
        }
        if !matches!(known, Some(Outcome::Single(Flag::B | Flag::Ae))) {
            self.subtract_for_flags(tested, lesser, greater);
        }
        // With the carry's opposite, `x + (1 - carry)` is `x - -1 - carry`, and the like.
        let op = if (op == BinaryOp::Add) == is_carry { AluOp::Adc } else { AluOp::Sbb };
        let target = self.target(dst);
        if (op, is_carry, other) == (AluOp::Sbb, true, Operand::ZERO) {
            self.asm.sized(size(ty)).sbb(target, target);
        } else {
            self.load_keeping_flags(ty, target, other);
            self.asm.sized(size(ty)).alu(op, target, if is_carry { 0 } else { -1 });
        }
        self.commit(dst, target);
        self.flags = None;
        Some(())
    }

    fn copy_if(&mut self, outcome: Outcome, dst: Reg, src: Operand) {
        let ty = self.function.regs[dst.index()];
        let target = self.in_register(ty, dst.into(), VALUE);
        let src = self.reg_mem(ty, src, ADDRESS);
        match outcome {
            Outcome::Single(flag) => self.asm.sized(size(ty)).cmov(flag, target, src),
            Outcome::FloatsDiffer => {
                self.asm.sized(size(ty)).cmov(Flag::Ne, target, src);
                self.asm.sized(size(ty)).cmov(Flag::P, target, src);
            }
            Outcome::FloatsEqual => {
                self.asm.sized(size(ty)).mov(ADDRESS, src);
                self.asm.sized(size(ty)).cmov(Flag::P, ADDRESS, target);
                self.asm.sized(size(ty)).cmov(Flag::E, target, ADDRESS);
            }
        }
        self.commit(dst, target);
    }
}

/// Whether floats are compared the other way round. Unordered ones count as "below", so each ordering
/// has a direction that suits it.
pub(super) fn is_reversed(cond: Cond) -> bool {
    matches!(cond.split().0, Cond::Lt | Cond::Le | Cond::UGt | Cond::UGe)
}

/// The flag for comparing with zero a bit that is in the carry.
fn carry_flag(cond: Cond) -> Flag {
    if cond == Cond::Eq { Flag::Ae } else { Flag::B }
}

/// The one byte of `memory` that all of `mask` lies in, and the mask for that.
fn single_byte(memory: Mem, mask: u64) -> Option<(Mem, i64)> {
    let byte = if mask == 0 { 0 } else { mask.trailing_zeros() / 8 };
    let within = u8::try_from(mask >> (8 * byte)).ok()?;
    Some((memory.offset(byte.into()), within.into()))
}
