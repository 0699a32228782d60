//! Runs of IR instructions that one machine instruction can do.
//!
//! A value that passes from one instruction of a run to the next must have no other reader.

use rcc_isa::x86_64::{Mem, RegMem, Size};

use super::Emitter;
use super::branch::{Outcome, flag};
use super::integer::{alu_op, truncate};
use super::intrinsic::Selection;
use super::machine::{VALUE, size, size_of_bytes};
use super::operand::FoldedLoad;
use crate::ir::{Access, Address, BinaryOp, Cond, Conversion, Inst, Label, Operand, Reg, RegSet};
use crate::ir::{Stored, Type, fold};
use crate::regalloc::Home;

/// A plain load whose value has one reader.
#[derive(Clone, Copy)]
struct Load {
    stored: Stored,
    dst: Reg,
    address: Address,
}

impl Emitter<'_> {
    /// Emits a run at the start of `insts`, if there is one, and returns its length.
    #[inline]
    pub(super) fn fuse(&mut self, insts: &[Inst]) -> Option<usize> {
        match insts[0] {
            Inst::Load { stored, access: Access::Plain, dst, address }
                if self.allocation.is_used_once(dst)
                    && !matches!(self.allocation.home(dst), Home::Slot(..)) =>
            {
                Some(1 + self.fuse_with_load(Load { stored, dst, address }, &insts[1..])?)
            }
            Inst::Binary { ty, lhs, .. } => match lhs
                .reg()
                .map(|reg| (reg, self.allocation.home(reg)))
            {
                Some((dst, Home::Slot(slot, offset))) if ty == self.function.regs[dst.index()] => {
                    let address = Address::at(slot, offset.into());
                    let load = Load { stored: ty.into(), dst, address };
                    self.update_in_place(load, insts).or_else(|| self.test_bits(insts))
                }
                _ => self.test_bits(insts),
            },
            _ => None,
        }
    }

    /// Whether the last of `before` has left `src` in the home of `dst` with the upper half clear, as
    /// every 32-bit operation does.
    pub(super) fn is_extended_in_place(&self, dst: Reg, src: Operand, before: &[Inst]) -> bool {
        let written = match before.last() {
            Some(&Inst::Binary { ty: Type::I32, dst, .. }) => dst,
            Some(&Inst::Load { stored, dst, .. }) if stored.ty() == Type::I32 => dst,
            _ => return false,
        };
        let home = self.allocation.register_of(src);
        src == written.into() && home.is_some() && home == self.allocation.register_of(dst.into())
    }

    fn fuse_with_load(&mut self, load: Load, insts: &[Inst]) -> Option<usize> {
        let loaded = Operand::from(load.dst);
        let is_read_next = match *insts.first()? {
            Inst::Binary { lhs, rhs, .. }
            | Inst::Branch { lhs, rhs, .. }
            | Inst::Compare { lhs, rhs, .. } => lhs == loaded || rhs == loaded,
            Inst::Convert { src, .. } | Inst::IndirectJump { target: src } => src == loaded,
            Inst::Machine { op, operands, .. } if operands.contains(&loaded) => {
                Selection::new(self.function, op, operands).is_some_and(|it| it.folds(loaded))
            }
            _ => false,
        };
        if !is_read_next || load.stored.ty() == Type::F80 {
            return None;
        }
        if let Some(count) = self.update_in_place(load, insts) {
            return Some(count);
        }
        if load.stored.size() < 4 {
            return self.use_narrow(load, insts);
        }
        let parts = [Some(load.address.base), load.address.index.map(|index| index.reg().into())];
        let homes =
            parts.into_iter().flatten().filter_map(|part| self.allocation.register_of(part));
        let reads = homes.fold(RegSet::EMPTY, RegSet::with);
        // The reader's result may be the loaded register itself, whose home is not this memory.
        if insts[0].dst() == Some(load.dst) {
            return None;
        }
        self.folded = Some(FoldedLoad { reg: load.dst, memory: self.address(load.address), reads });
        let count = self.test_bits(insts).unwrap_or_else(|| {
            self.inst(&insts[0]);
            1
        });
        self.folded = None;
        Some(count)
    }

    /// An operation on the loaded value, and a store of the result in its place.
    fn update_in_place(&mut self, load: Load, insts: &[Inst]) -> Option<usize> {
        let [
            Inst::Binary { op, ty, dst, lhs, rhs },
            Inst::Store { stored, access, src, address },
            ..,
        ] = *insts
        else {
            return None;
        };
        let is_address_part = |reg: Reg| {
            address.base == reg.into() || address.index.is_some_and(|index| index.reg() == reg)
        };
        let fits = ty.is_integer()
            && (lhs, src, address, access)
                == (load.dst.into(), dst.into(), load.address, Access::Plain)
            && stored.size() == load.stored.size()
            && self.allocation.is_used_once(dst)
            && !is_address_part(load.dst);
        let op = alu_op(op).filter(|_| fits)?;
        let memory = self.address(address);
        self.update_memory(op, size_of_bytes(stored.size()), memory, rhs);
        Some(2)
    }

    /// Widens, compares or tests a byte or a halfword where it lies.
    fn use_narrow(&mut self, load: Load, insts: &[Inst]) -> Option<usize> {
        let size = size_of_bytes(load.stored.size());
        let is_signed = matches!(load.stored, Stored::S8 | Stored::S16);
        let constant = |operand| {
            let value = self.function.constant_value(Type::I32, operand)?;
            let is_in_range = if is_signed {
                truncate(value, size) == value
            } else {
                value >> (8 * size.bytes()) == 0
            };
            is_in_range.then_some(truncate(value, size))
        };
        match insts[0] {
            Inst::Convert { op, dst, .. }
                if op == Conversion::SignExtend32
                    || op == Conversion::ZeroExtend32 && !is_signed =>
            {
                let (memory, target) = (self.address(load.address), self.target(dst));
                self.widen(load.stored, Size::Qword, target, RegMem::Mem(memory));
                self.commit(dst, target);
                Some(1)
            }
            Inst::Branch { cond, rhs, target, .. } => {
                let (value, memory) = (constant(rhs)?, self.address(load.address));
                self.asm.sized(size).cmp(memory, value);
                let cond = if is_signed { cond } else { cond.as_unsigned() };
                self.jump_on(Outcome::Single(flag(cond)), target);
                Some(1)
            }
            _ => {
                let test = self.bit_test(insts)?;
                let mask = constant(test.mask)?;
                let memory = self.address(load.address);
                self.test_memory(memory, size, mask);
                self.jump_on(Outcome::Single(flag(test.cond)), test.target);
                Some(2)
            }
        }
    }

    /// An `and` whose result is only compared with zero.
    fn bit_test(&self, insts: &[Inst]) -> Option<BitTest> {
        let [
            Inst::Binary { op: BinaryOp::And, ty, dst, lhs: value, rhs: mask },
            Inst::Branch { cond, ty: tested, lhs, rhs, target },
            ..,
        ] = *insts
        else {
            return None;
        };
        let fits = (tested, lhs, rhs) == (ty, dst.into(), Operand::ZERO) && cond.is_equality();
        (fits && self.allocation.is_used_once(dst)).then_some(BitTest {
            ty,
            value,
            mask,
            cond,
            target,
        })
    }

    #[inline]
    fn test_bits(&mut self, insts: &[Inst]) -> Option<usize> {
        let BitTest { ty, value, mask, cond, target } = self.bit_test(insts)?;
        let (value, mask_reg) = (self.locate(value.reg()?), mask.reg().map(|reg| self.locate(reg)));
        match (value, self.immediate(ty, mask), mask_reg) {
            (RegMem::Mem(memory), Some(mask), _) => self.test_memory(memory, size(ty), mask),
            (RegMem::Reg(reg), Some(mask @ 0..=0xff), _) => {
                self.asm.sized(Size::Byte).test(reg, mask)
            }
            (RegMem::Reg(reg), Some(mask), _) => self.asm.sized(size(ty)).test(reg, mask),
            (RegMem::Reg(reg), _, Some(other)) => self.asm.sized(size(ty)).test(other, reg),
            _ => {
                let mask = self.in_register(ty, mask, VALUE);
                self.asm.sized(size(ty)).test(value, mask);
            }
        }
        self.jump_on(Outcome::Single(flag(cond)), target);
        Some(2)
    }

    /// Tests one byte alone if the mask lies within it.
    fn test_memory(&mut self, memory: Mem, size: Size, mask: i64) {
        let bits = fold::unsigned(Type::I64, mask) & u64::MAX >> (64 - 8 * size.bytes());
        let byte = (bits | 1 << 63).trailing_zeros() / 8;
        match bits >> (8 * byte) {
            within @ 1..=0xff => {
                self.asm.sized(Size::Byte).test(memory.offset(byte.into()), within as i64)
            }
            _ => self.asm.sized(size).test(memory, mask),
        }
    }
}

struct BitTest {
    ty: Type,
    value: Operand,
    mask: Operand,
    cond: Cond,
    target: Label,
}
