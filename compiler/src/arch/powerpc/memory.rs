//! Loads, stores and addresses.

use rcc_isa::powerpc::{Access, FloatAccess, GprOrZero};

use super::Emitter;
use super::machine::{R0, base, fpr, gpr, is_short};
use crate::codegen::load_store::{Direction, Memory};
use crate::ir::{PhysReg, Stored, Type};

/// What one instruction can add to its base.
#[derive(Clone, Copy)]
pub(super) enum Mode {
    Offset(i64),
    Index(PhysReg),
}

/// The instruction for an access, by the bank of its register.
enum Instruction {
    General(Access),
    Float(FloatAccess),
}

#[inline]
fn instruction(direction: Direction, stored: Stored) -> Instruction {
    use Instruction::{Float, General};
    let (load, store) = match stored {
        Stored::S8 | Stored::U8 => (General(Access::Lbz), General(Access::Stb)),
        Stored::S16 => (General(Access::Lha), General(Access::Sth)),
        Stored::U16 => (General(Access::Lhz), General(Access::Sth)),
        Stored::Whole(Type::I32) => (General(Access::Lwz), General(Access::Stw)),
        Stored::Whole(Type::F32) => (Float(FloatAccess::Lfs), Float(FloatAccess::Stfs)),
        Stored::Whole(Type::F64) => (Float(FloatAccess::Lfd), Float(FloatAccess::Stfd)),
        Stored::Whole(other) => unreachable!("no register holds a {other:?}"),
    };
    if direction == Direction::Load { load } else { store }
}

impl Emitter<'_> {
    #[inline]
    pub(super) fn load_or_store(
        &mut self,
        direction: Direction,
        stored: Stored,
        reg: PhysReg,
        at: Memory,
    ) {
        let mode = match at.index {
            None if is_short(at.offset) => Mode::Offset(at.offset),
            _ => Mode::Index(self.index_of(at)),
        };
        self.access_by(direction, stored, reg, (base(at.base).into(), mode));
    }

    #[inline]
    pub(super) fn access_by(
        &mut self,
        direction: Direction,
        stored: Stored,
        reg: PhysReg,
        (base, mode): (GprOrZero, Mode),
    ) {
        use Instruction::{Float, General};
        let asm = &mut *self.asm;
        match (instruction(direction, stored), mode) {
            (General(it), Mode::Offset(offset)) => asm.access(it, gpr(reg), offset, base),
            (General(it), Mode::Index(index)) => asm.access_indexed(it, gpr(reg), base, gpr(index)),
            (Float(it), Mode::Offset(offset)) => asm.float_access(it, fpr(reg), offset, base),
            (Float(it), Mode::Index(index)) => {
                asm.float_access_indexed(it, fpr(reg), base, gpr(index))
            }
        }
        if (direction, stored) == (Direction::Load, Stored::S8) {
            asm.extsb(gpr(reg), gpr(reg));
        }
    }

    /// A register that holds all that `memory` adds to its base: its index, or else `r0`.
    pub(super) fn index_of(&mut self, Memory { index, offset, .. }: Memory) -> PhysReg {
        let (r0, Some((index, shift))) = (gpr(R0), index) else {
            self.integer_constant(R0, offset);
            return R0;
        };
        if !is_short(offset) {
            // No instruction adds a high half to r0, so the offset goes there first, in the index's unit.
            self.integer_constant(R0, offset >> shift);
            self.asm.add(r0, r0, gpr(index));
            self.asm.slwi(r0, r0, shift.into());
            self.asm.ori(r0, r0, offset & !(-1 << shift));
            return R0;
        }
        let mut sum = index;
        if shift > 0 {
            self.asm.slwi(r0, gpr(index), shift.into());
            sum = R0;
        }
        if offset != 0 {
            self.asm.addic(r0, gpr(sum), offset);
            sum = R0;
        }
        sum
    }

    pub(super) fn compute_address(&mut self, dst: PhysReg, memory: Memory) {
        let mut from = memory.base;
        if memory.index.is_some() {
            let index = self.index_of(Memory { offset: 0, ..memory });
            self.asm.add(gpr(dst), gpr(from), gpr(index));
            from = dst;
        }
        self.add_constant(dst, from, memory.offset);
    }
}
