//! Runs of IR instructions that one machine instruction can do.
//!
//! A value that passes from one instruction of a run to the next must have no other reader, unless
//! that is a branch.

use rcc_isa::powerpc::{GprOrZero, is_mask};

use super::Emitter;
use super::branch::Outcome;
use super::machine::{base, gpr, is_short};
use crate::codegen::load_store::Scratch::{First, Second};
use crate::ir::{Access, Address, BinaryOp, Cond, Conversion, Inst, Label, Operand, PhysReg, Reg};
use crate::ir::{Stored, Type, UnaryOp};

const WORD: Stored = Stored::Whole(Type::I32);

/// `dst` is `src`, rotated to the left and then masked.
#[derive(Clone, Copy)]
struct Field {
    dst: Reg,
    src: Operand,
    rotation: u32,
    mask: u32,
}

impl Field {
    /// The two in one, if the mask is still one run of bits.
    fn then(self, next: Self) -> Option<Self> {
        let mask = self.mask.rotate_left(next.rotation) & next.mask;
        let rotation = (self.rotation + next.rotation) % u32::BITS;
        is_mask(mask.into()).then_some(Self { dst: next.dst, src: self.src, rotation, mask })
    }
}

impl Emitter<'_> {
    pub(super) fn fuse_run(&mut self, insts: &[Inst]) -> Option<usize> {
        if let Some(field) = self.field(&insts[0]) {
            return self.move_field(field, &insts[1..]);
        }
        match *insts {
            [Inst::Binary { op: BinaryOp::Sub, ty: Type::I32, dst, lhs, rhs }, ..]
                if let Some(lhs) = self.short_constant(lhs) =>
            {
                let rhs = gpr(self.input(Type::I32, rhs, First));
                self.define(dst, |it, dst| it.asm.subfic(gpr(dst), rhs, lhs));
                Some(1)
            }
            [Inst::Binary { op, ty: Type::I32, dst, lhs, rhs }, ref next, ..] => {
                let (cond, target) = tests_sign(dst, next)?;
                self.record(op, dst, lhs, rhs)?;
                self.branch_if(Outcome::of(cond), target);
                Some(2)
            }
            [
                Inst::Unary { op: UnaryOp::Not, dst: inverted, src, .. },
                Inst::Binary { op: BinaryOp::And, dst, lhs, rhs, .. },
                ..,
            ] if self.allocation.is_used_once(inverted) => {
                let is_inverted = |it: Operand| it == inverted.into();
                let other = if is_inverted(rhs) { lhs } else { is_inverted(lhs).then_some(rhs)? };
                let [other, src] = self.inputs([other, src]).map(gpr);
                self.define(dst, |it, dst| it.asm.andc(gpr(dst), other, src));
                Some(2)
            }
            [
                Inst::Load { stored: WORD, access: Access::Plain, dst: loaded, address },
                Inst::Unary { op: UnaryOp::ByteSwap, dst, src, .. },
                ..,
            ] if self.is_only_in(loaded, src) => {
                let (base, index) = self.indexed(address);
                self.define(dst, |it, dst| it.asm.lwbrx(gpr(dst), base, gpr(index)));
                Some(2)
            }
            [
                Inst::Unary { op: UnaryOp::ByteSwap, dst: swapped, src: value, .. },
                Inst::Store { stored: WORD, access: Access::Plain, src, address },
                ..,
            ] if self.is_only_in(swapped, src) => {
                let value = self.allocation.register_of(value)?;
                let (base, index) = self.indexed(address);
                self.asm.stwbrx(gpr(value), base, gpr(index));
                Some(2)
            }
            _ => None,
        }
    }

    fn is_only_in(&self, reg: Reg, operand: Operand) -> bool {
        operand == reg.into() && self.allocation.is_used_once(reg)
    }

    fn short_constant(&self, operand: Operand) -> Option<i64> {
        self.function.constant_value(Type::I32, operand).filter(|&value| is_short(value))
    }

    /// An address for an instruction that has no offset.
    fn indexed(&mut self, address: Address) -> (GprOrZero, PhysReg) {
        match self.address(address) {
            memory if memory.index.is_none() && memory.offset == 0 => {
                (GprOrZero::ZERO, memory.base)
            }
            memory => (base(memory.base).into(), self.index_of(memory)),
        }
    }

    fn field(&self, inst: &Inst) -> Option<Field> {
        let (dst, src, rotation, mask) = match *inst {
            Inst::Convert { op: Conversion::ZeroExtend8, dst, src, .. } => (dst, src, 0, 0xff),
            Inst::Convert { op: Conversion::ZeroExtend16, dst, src, .. } => (dst, src, 0, 0xffff),
            Inst::Binary { op, ty: Type::I32, dst, lhs, rhs } => {
                let constant = self.function.constant_value(Type::I32, rhs)? as u32;
                let (count, back) = (constant % u32::BITS, constant.wrapping_neg() % u32::BITS);
                match op {
                    BinaryOp::And if is_mask(constant.into()) => (dst, lhs, 0, constant),
                    BinaryOp::Shl => (dst, lhs, count, u32::MAX << count),
                    BinaryOp::Shr => (dst, lhs, back, u32::MAX >> count),
                    BinaryOp::RotateRight => (dst, lhs, back, u32::MAX),
                    _ => return None,
                }
            }
            _ => return None,
        };
        Some(Field { dst, src, rotation, mask })
    }

    /// Emits `field` with those of the instructions `after` it that fit in, and returns how many that is in all.
    fn move_field(&mut self, mut field: Field, after: &[Inst]) -> Option<usize> {
        let mut joined = 0;
        while let Some(next) = after.get(joined).and_then(|it| self.field(it))
            && self.is_only_in(field.dst, next.src)
            && let Some(both) = field.then(next)
        {
            (field, joined) = (both, joined + 1);
        }
        let branch = after.get(joined).and_then(|next| tests_sign(field.dst, next));
        let src = gpr(self.input(Type::I32, field.src, First));
        let (rotation, mask) = (field.rotation.into(), field.mask.into());
        self.define(field.dst, |it, dst| match branch {
            Some(_) => it.asm.rlwinm_mask_dot(gpr(dst), src, rotation, mask),
            None => it.asm.rlwinm_mask(gpr(dst), src, rotation, mask),
        });
        branch.inspect(|&(cond, target)| self.branch_if(Outcome::of(cond), target));
        Some(1 + joined + usize::from(branch.is_some()))
    }

    /// Does the operation so that it compares its result with zero, if it has such a form.
    fn record(&mut self, op: BinaryOp, dst: Reg, lhs: Operand, rhs: Operand) -> Option<()> {
        use BinaryOp::{Add, And, Or, Sub, Xor};
        let constant = self.function.constant_value(Type::I32, rhs);
        let constant = match (op, constant) {
            (Add, Some(value)) if is_short(value) => constant,
            (And, Some(0..=0xffff)) => constant,
            (Add | Sub | And | Or | Xor, None) => None,
            _ => return None,
        };
        let lhs = gpr(self.input(Type::I32, lhs, First));
        let rhs = constant.ok_or_else(|| gpr(self.input(Type::I32, rhs, Second)));
        self.define(dst, |it, dst| match (op, rhs) {
            (Add, Ok(value)) => it.asm.addic_dot(gpr(dst), lhs, value),
            (_, Ok(mask)) => it.asm.andi_dot(gpr(dst), lhs, mask),
            (Add, Err(rhs)) => it.asm.add_dot(gpr(dst), lhs, rhs),
            (Sub, Err(rhs)) => it.asm.subf_dot(gpr(dst), rhs, lhs),
            (And, Err(rhs)) => it.asm.and_dot(gpr(dst), lhs, rhs),
            (Or, Err(rhs)) => it.asm.or_dot(gpr(dst), lhs, rhs),
            (_, Err(rhs)) => it.asm.xor_dot(gpr(dst), lhs, rhs),
        });
        Some(())
    }
}

/// The condition and the target, if `inst` branches on how `reg` compares with zero as a signed number.
fn tests_sign(reg: Reg, inst: &Inst) -> Option<(Cond, Label)> {
    let Inst::Branch { cond, ty: Type::I32, lhs, rhs: Operand::ZERO, target } = *inst else {
        return None;
    };
    (lhs == reg.into() && !cond.is_unsigned()).then_some((cond, target))
}
