//! Runs of IR instructions that one machine instruction can do.
//!
//! A value that passes from one instruction of a run to the next must have no other reader.

use rcc_isa::x86_64::{RegMem, Size};

use super::Emitter;
use super::condition::Test;
use super::integer::{alu_op, shift_op, truncate};
use super::intrinsic::Selection;
use super::machine::{size, size_of_bytes};
use super::needs;
use super::operand::FoldedLoad;
use crate::ir::{Access, Address, Area, BinaryOp, Cond, Conversion, Inst, Operand, Reg, RegSet};
use crate::ir::{Stored, Type, UnaryOp};
use crate::regalloc::Home;

/// A plain load whose value has one reader.
#[derive(Clone, Copy)]
struct Load {
    stored: Stored,
    dst: Reg,
    address: Address,
}

/// A run that ends in a branch, a boolean or a conditional move.
#[derive(Clone, Copy)]
struct Decision {
    cond: Cond,
    test: Test,
    /// How many instructions before that one the test stands for.
    before: usize,
}

impl Emitter<'_> {
    /// Emits a run at the start of `insts`, if there is one, and returns its length.
    #[inline]
    pub(super) fn fuse(&mut self, insts: &[Inst]) -> Option<usize> {
        match insts[0] {
            Inst::Load { .. } if let Some(count) = self.compare_narrow_loads(insts) => Some(count),
            Inst::Load { stored, access: Access::Plain, dst, address }
                if self.allocation.is_used_once(dst)
                    && !matches!(self.allocation.home(dst), Home::Slot(..)) =>
            {
                Some(1 + self.fuse_with_load(Load { stored, dst, address }, &insts[1..])?)
            }
            Inst::Binary { ty, lhs, .. }
                if let Some(dst) = lhs.reg()
                    && let Home::Slot(slot, offset) = self.allocation.home(dst)
                    && ty == self.function.regs[dst.index()] =>
            {
                let load =
                    Load { stored: ty.into(), dst, address: Address::at(slot, offset.into()) };
                self.update_in_place(load, insts).or_else(|| self.fuse_values(insts))
            }
            _ => self.fuse_values(insts),
        }
    }

    /// The runs that do not care where their operands lie.
    #[inline]
    fn fuse_values(&mut self, insts: &[Inst]) -> Option<usize> {
        match insts[0] {
            Inst::Compare { .. } if self.allocation.is_needless(&insts[0]) => None,
            Inst::Compare { cond, ty, lhs, rhs, .. } => {
                Some(self.decide(cond, Test::Compare(ty, [lhs, rhs]), insts))
            }
            Inst::Binary { op: BinaryOp::And, .. } if let Some(it) = self.mask_test(insts) => {
                Some(self.carry_out(it, insts))
            }
            Inst::Machine { op, immediate, dst, operands } => {
                let (cond @ (Cond::Eq | Cond::Ne), _, 0) = self.compared(dst, &insts[1..])? else {
                    return None;
                };
                let selection = Selection::new(self.function, op, operands)?;
                let test = Test::Flag(self.test_by_machine(selection, immediate, dst)?);
                Some(self.carry_out(Decision { cond, test, before: 1 }, insts))
            }
            Inst::Binary { .. } | Inst::Unary { .. } | Inst::Convert { .. } if self.optimizes => {
                match self.bit_test(insts).or_else(|| self.extension_test(insts)) {
                    Some(decision) => Some(self.carry_out(decision, insts)),
                    None => self.idiom(insts),
                }
            }
            _ => None,
        }
    }

    fn carry_out(&mut self, Decision { cond, test, before }: Decision, insts: &[Inst]) -> usize {
        before + self.decide(cond, test, &insts[before..])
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
            | Inst::Compare { lhs, rhs, .. }
            | Inst::MulWide { lhs, rhs, .. }
            | Inst::Carry { lhs, rhs, .. } => lhs == loaded || rhs == loaded,
            // Comparing anything else could take both scratch registers, and the address may need one.
            Inst::CopyIf { ty, lhs, src, .. } if src == loaded => {
                ty.is_integer() && lhs.reg().is_some()
            }
            Inst::CopyIf { lhs, rhs, .. } => lhs == loaded || rhs == loaded,
            Inst::Unary { src, .. }
            | Inst::Convert { src, .. }
            | Inst::IndirectJump { target: src } => src == loaded,
            Inst::Machine { op, operands, .. } if operands.contains(&loaded) => {
                if self.read_low_lanes(load, insts).is_some() {
                    return Some(2);
                }
                Selection::new(self.function, op, operands)
                    .is_some_and(|it| it.folds(loaded, self.alignment_of(load.address)))
            }
            _ => false,
        };
        if !is_read_next || load.stored.ty() == Type::F80 {
            return None;
        }
        if let Some(count) = self.update_in_place(load, insts) {
            return Some(count);
        }
        // The reader's result may be the loaded register itself, whose home is not this memory.
        let mut is_overwritten = false;
        self.function.for_each_def(&insts[0], |reg| is_overwritten |= reg == load.dst);
        if load.stored.size() < 4 {
            return if is_overwritten { None } else { self.use_narrow(load, insts) };
        }
        if is_overwritten || self.function.regs[load.dst.index()] != load.stored.ty() {
            return None;
        }
        if !self.has_scratch() && !self.folds_without_scratch(load, &insts[0]) {
            return None;
        }
        Some(self.with_folded(load, |it| {
            it.fuse_values(insts).unwrap_or_else(|| {
                it.inst(&insts[0]);
                1
            })
        }))
    }

    /// A scalar that becomes the start of a vector, of which the next instruction reads no more.
    fn read_low_lanes(&mut self, load: Load, insts: &[Inst]) -> Option<()> {
        let [
            Inst::Machine { op: first, dst: vector, operands: sources, .. },
            ref reader @ Inst::Machine { op, dst, operands, .. },
            ..,
        ] = *insts
        else {
            return None;
        };
        let is_in_reach = needs::to_reach(load.address).is_empty()
            && self.function.regs[vector.index()] == Type::V128
            && self.allocation.is_used_once(vector)
            && dst != vector;
        let entry = Selection::new(self.function, first, sources).filter(|_| is_in_reach)?;
        let selection = Selection::new(self.function, op, operands)?;
        if !selection.reads_only(vector.into(), entry.scalar_bits()?.min(8 * load.stored.size())) {
            return None;
        }
        self.with_folded(Load { dst: vector, ..load }, |it| {
            it.inst(reader);
            1
        });
        Some(())
    }

    /// What `address` is known to be a multiple of.
    fn alignment_of(&self, address: Address) -> u32 {
        let slot = address.base.slot().filter(|_| address.index.is_none());
        let slot = slot.map(|slot| self.function.slots[slot.index()]);
        let align =
            slot.filter(|it| matches!(it.area, Area::Local { .. })).map_or(1, |it| it.align);
        1 << (align.max(1) | address.offset as u32).trailing_zeros()
    }

    /// The registers that the memory at `address` is found through.
    #[inline]
    fn registers_of(&self, address: Address) -> RegSet {
        let parts = [Some(address.base), address.index.map(|index| index.reg().into())];
        let homes =
            parts.into_iter().flatten().filter_map(|part| self.allocation.register_of(part));
        homes.fold(needs::to_reach(address), RegSet::with)
    }

    /// Whether `reader` can take the loaded value from memory with no more than it [needs] anyway.
    fn folds_without_scratch(&self, load: Load, reader: &Inst) -> bool {
        let (needs, parts) = (needs::of(self.function, reader), self.registers_of(load.address));
        let loaded = Operand::from(load.dst);
        let mut fits = needs.scratch.intersection(parts).is_empty()
            && (needs.reads_memory.contains(&Some(load.dst))
                || matches!(*reader, Inst::CopyIf { src, .. } if src == loaded));
        self.function.for_each_use(reader, |reg| fits &= self.is_at_hand(reg.into()));
        let (Inst::Binary { op, dst, lhs, rhs, .. } | Inst::Carry { op, dst, lhs, rhs, .. }) =
            *reader
        else {
            return fits;
        };
        // The first operand goes to the result's register while the second is still to be read.
        let home = |operand: Operand| self.allocation.register_of(operand);
        let target = home(dst.into()).filter(|&it| parts.contains(it));
        let is_in_order = match loaded == lhs {
            true => home(rhs) != target,
            false => home(lhs) == target || op.commutes(),
        };
        fits && (target.is_none() || is_in_order)
    }

    /// Lets `emit` read the loaded value from memory.
    #[inline]
    fn with_folded(&mut self, load: Load, emit: impl FnOnce(&mut Self) -> usize) -> usize {
        let reads = self.registers_of(load.address);
        self.forget_flags_of(load.dst);
        let is_partial =
            self.function.regs[load.dst.index()].is_vector() && !load.stored.ty().is_vector();
        let memory = self.address(load.address);
        self.folded = Some(FoldedLoad { reg: load.dst, memory, reads, is_partial });
        let count = emit(self);
        self.folded = None;
        count
    }

    /// An operation on the loaded value, and a store of the result in its place.
    fn update_in_place(&mut self, load: Load, insts: &[Inst]) -> Option<usize> {
        let [update, Inst::Store { stored, access: Access::Plain, src, address }, ..] = *insts
        else {
            return None;
        };
        let is_address_part = |reg: Reg| {
            address.base == reg.into() || address.index.is_some_and(|index| index.reg() == reg)
        };
        let (loaded, size) = (Operand::from(load.dst), size_of_bytes(stored.size()));
        let fits = address == load.address
            && stored.ty().is_integer()
            && stored.size() == load.stored.size()
            && update.dst().is_some_and(|it| self.is_only_in(it, src))
            && !is_address_part(load.dst);
        match update {
            _ if !fits => return None,
            Inst::Binary { op, lhs, rhs, ty, .. } if ty.size() >= stored.size() => {
                let other = match loaded {
                    _ if loaded == lhs => rhs,
                    _ if op.commutes() => lhs,
                    _ => return None,
                };
                if !self.is_direct(if size == Size::Qword { Type::I64 } else { Type::I32 }, other) {
                    return None;
                }
                if let Some(op) = alu_op(op) {
                    let memory = self.address(address);
                    self.update_memory(op, size, memory, other);
                } else {
                    let op = shift_op(op).filter(|_| ty.size() == stored.size())?;
                    let count = self.shift_count(ty, other)?;
                    let memory = self.address(address);
                    self.asm.sized(size).shift(op, memory, count);
                }
            }
            Inst::Unary { op: op @ (UnaryOp::Neg | UnaryOp::Not), ty, .. }
                if ty.size() >= stored.size() =>
            {
                let (memory, asm) = (self.address(address), self.asm.sized(size));
                if op == UnaryOp::Neg { asm.neg(memory) } else { asm.not(memory) }
            }
            _ => return None,
        }
        Some(2)
    }

    /// Widens, compares or tests a byte or a halfword where it lies.
    fn use_narrow(&mut self, load: Load, insts: &[Inst]) -> Option<usize> {
        if let Inst::Convert { op, dst, .. } = insts[0]
            && (op == Conversion::SignExtend32
                || op == Conversion::ZeroExtend32 && !is_signed(load.stored))
        {
            let (memory, target) = (self.address(load.address), self.target(dst));
            self.widen(load.stored, Size::Qword, target, RegMem::Mem(memory));
            self.commit(dst, target);
            return Some(1);
        }
        let decision = self.narrow_test(load.stored, load.dst, load.dst, insts).or_else(|| {
            let decision = self.mask_test(insts)?;
            let Test::Mask(_, _, mask) = decision.test else { return None };
            let bits = self.function.constant_value(Type::I64, mask)?;
            let test = Test::Mask(size_of_bytes(load.stored.size()), load.dst, mask);
            (bits >> (8 * load.stored.size()) == 0).then_some(Decision { test, ..decision })
        })?;
        Some(self.with_folded(load, |it| it.carry_out(decision, insts)))
    }

    /// Two bytes or halfwords that are loaded for a branch, which can read the second where it lies.
    #[inline]
    fn compare_narrow_loads(&mut self, insts: &[Inst]) -> Option<usize> {
        let [
            ref first @ Inst::Load { stored: kind, dst: held, .. },
            Inst::Load { stored, access: Access::Plain, dst, address },
            Inst::Branch { cond, ty: Type::I32, lhs, rhs, .. },
            ..,
        ] = *insts
        else {
            return None;
        };
        let fits = stored == kind
            && stored.size() < 4
            && self.optimizes
            && self.partner(dst, [lhs, rhs]) == Some(held.into())
            && held != dst
            && self.allocation.register_of(held.into()).is_some()
            && needs::to_reach(address).is_empty();
        if !fits {
            return None;
        }
        let cond = if lhs == held.into() { cond } else { cond.swapped() };
        let cond = if is_signed(stored) { cond } else { cond.as_unsigned() };
        let test = Test::NarrowPair(size_of_bytes(stored.size()), [held, dst]);
        self.inst(first);
        self.flags = None;
        Some(
            2 + self.with_folded(Load { stored, dst, address }, |it| {
                it.decide(cond, test, &insts[2..])
            }),
        )
    }

    /// Whether `operand` is `reg`, and its only reader.
    #[inline]
    pub(super) fn is_only_in(&self, reg: Reg, operand: Operand) -> bool {
        operand == reg.into() && self.allocation.is_used_once(reg)
    }

    /// How the first of `insts` compares `reg`, which nothing else reads, with a constant.
    #[inline]
    fn compared(&self, reg: Reg, insts: &[Inst]) -> Option<(Cond, Type, i64)> {
        let (cond, ty, [lhs, rhs]) = insts.first()?.comparison()?;
        let constant = self.function.constant_value(ty, rhs)?;
        self.is_only_in(reg, lhs).then_some((cond, ty, constant))
    }

    /// A comparison of `extended`, which is the low bytes of `value`, with a constant that they can hold.
    fn narrow_test(
        &self,
        stored: Stored,
        value: Reg,
        extended: Reg,
        insts: &[Inst],
    ) -> Option<Decision> {
        let ((cond, ty, constant), size) =
            (self.compared(extended, insts)?, size_of_bytes(stored.size()));
        let (cond, fits) = match is_signed(stored) {
            true => (cond, ty == Type::I32 && truncate(constant, size) == constant),
            false => (cond.as_unsigned(), constant >> (8 * size.bytes()) == 0),
        };
        let test = Test::Narrow(size, value, truncate(constant, size));
        fits.then_some(Decision { cond, test, before: 0 })
    }

    fn extension_test(&self, insts: &[Inst]) -> Option<Decision> {
        let Inst::Convert { op, dst, src, .. } = insts[0] else { return None };
        let mut narrow = [Stored::S8, Stored::U8, Stored::S16, Stored::U16].into_iter();
        let stored = narrow.find(|it| it.extension() == Some(op))?;
        Some(Decision { before: 1, ..self.narrow_test(stored, src.reg()?, dst, &insts[1..])? })
    }

    /// An `and` whose result is only compared with zero.
    #[inline]
    fn mask_test(&self, insts: &[Inst]) -> Option<Decision> {
        let Inst::Binary { op: BinaryOp::And, ty, dst, lhs, rhs } = insts[0] else { return None };
        let (cond @ (Cond::Eq | Cond::Ne), tested, 0) = self.compared(dst, &insts[1..])? else {
            return None;
        };
        let size = size(if tested == Type::I32 { tested } else { ty });
        // That `and` is a move, for which no scratch register has been set aside.
        if size == Size::Qword && self.function.constant_value(ty, rhs) == Some(u32::MAX.into()) {
            return None;
        }
        Some(Decision { cond, test: Test::Mask(size, lhs.reg()?, rhs), before: 1 })
    }

    /// `value >> number & 1` or `value & 1 << number`, compared with zero.
    fn bit_test(&self, insts: &[Inst]) -> Option<Decision> {
        let [Inst::Binary { op, ty, dst, lhs, rhs: number }, _, ..] = *insts else { return None };
        let decision = self.mask_test(&insts[1..]).filter(|_| number.reg().is_some())?;
        let Test::Mask(tested, first, second) = decision.test else { return None };
        let other = self.partner(dst, [first.into(), second])?;
        let value = match op {
            BinaryOp::Shr | BinaryOp::Sar if other == Operand::ONE => lhs,
            BinaryOp::Shl if lhs == Operand::ONE && tested == size(ty) => other,
            _ => return None,
        };
        // A folded load's address may be in the scratch register that the number would take.
        let test = Test::Bit(ty, [value, number]);
        (self.folded.is_none() && self.is_at_hand(value) && self.is_at_hand(number))
            .then_some(Decision { test, before: 2, ..decision })
    }

    /// The other of two operands, if one is the only reader of `reg`.
    pub(super) fn partner(&self, reg: Reg, [lhs, rhs]: [Operand; 2]) -> Option<Operand> {
        match self.is_only_in(reg, lhs) {
            true => Some(rhs),
            false => self.is_only_in(reg, rhs).then_some(lhs),
        }
    }
}

fn is_signed(stored: Stored) -> bool {
    matches!(stored, Stored::S8 | Stored::S16)
}
