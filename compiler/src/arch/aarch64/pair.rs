//! Two loads or two stores of neighbouring memory, as one instruction.

use rcc_isa::aarch64::{FloatSize, PairSize};

use super::Emitter;
use super::machine::{ZERO, fpr, gpr_or_sp, gpr_or_zero};
use crate::codegen::load_store::Scratch::{First, Second};
use crate::codegen::load_store::{Direction, Memory};
use crate::ir::{Access, Address, Inst, Operand, PhysReg, Stored, Type};

/// An offset counts in units of one register's size.
const REACH: std::ops::Range<i64> = -64..64;

/// A plain access to a whole register.
#[derive(Clone, Copy)]
struct Half {
    direction: Direction,
    ty: Type,
    value: Operand,
    address: Address,
}

impl Half {
    fn of(inst: &Inst) -> Option<Self> {
        let (direction, stored, value, address) = match *inst {
            Inst::Load { stored, access: Access::Plain, dst, address } => {
                (Direction::Load, stored, dst.into(), address)
            }
            Inst::Store { stored, access: Access::Plain, src, address } => {
                (Direction::Store, stored, src, address)
            }
            _ => return None,
        };
        let (Stored::Whole(ty), None) = (stored, address.index) else { return None };
        Some(Self { direction, ty, value, address })
    }
}

impl Emitter<'_> {
    pub(super) fn access_pair(&mut self, first: &Inst, second: &Inst) -> Option<()> {
        let (first, second) = (Half::of(first)?, Half::of(second)?);
        let Half { direction, ty, address: Address { base, .. }, .. } = first;
        let [low, high] = if first.address.offset < second.address.offset {
            [first, second]
        } else {
            [second, first]
        };
        let size = i64::from(ty.size());
        let memory = match base.slot() {
            Some(slot) => self.slot(slot),
            None => Memory::at(self.allocation.register_of(base)?, 0),
        };
        let memory = memory.plus(low.address.offset);
        let fits = (direction, ty, base) == (second.direction, second.ty, second.address.base)
            && i64::from(high.address.offset) - i64::from(low.address.offset) == size
            && memory.offset % size == 0
            && REACH.contains(&(memory.offset / size));
        let regs = match direction {
            _ if !fits => return None,
            Direction::Load => {
                let [low, high] = [low, high].map(|it| self.allocation.register_of(it.value));
                Some([low?, high?]).filter(|_| low != high && first.value != base)?
            }
            Direction::Store => {
                [(low, First), (high, Second)].map(|(half, via)| match half.value {
                    Operand::ZERO if ty.is_integer() => ZERO,
                    value => self.input(ty, value, via),
                })
            }
        };
        self.move_pair(direction, ty, regs, memory);
        Some(())
    }

    pub(super) fn move_pair(
        &mut self,
        direction: Direction,
        ty: Type,
        regs: [PhysReg; 2],
        at: Memory,
    ) {
        let (asm, base) = (&mut *self.asm, gpr_or_sp(at.base));
        if ty.is_integer() {
            let size = if ty == Type::I32 { PairSize::W } else { PairSize::X };
            let [low, high] = regs.map(gpr_or_zero);
            return match direction {
                Direction::Load => asm.ldp(size, low, high, base, at.offset),
                Direction::Store => asm.stp(size, low, high, base, at.offset),
            };
        }
        let size = match ty {
            Type::F32 => FloatSize::S,
            Type::F64 => FloatSize::D,
            _ => FloatSize::Q,
        };
        let [low, high] = regs.map(fpr);
        match direction {
            Direction::Load => asm.float_ldp(size, low, high, base, at.offset),
            Direction::Store => asm.float_stp(size, low, high, base, at.offset),
        }
    }
}
