//! Brings operands into registers, and takes results to their homes.

use super::{Emitter, Isa, Select};
use crate::codegen::code::Referent;
use crate::codegen::frame::SlotPlace;
use crate::ir::{Address, Cond, Operand, PhysReg, Reg, SlotId, Stored, Type, Value, fold};
use crate::regalloc::Home;

/// An operand that an instruction may be able to take as an immediate.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Source {
    Reg(PhysReg),
    /// An integer, sign-extended from the operation's width.
    Constant(i64),
}

/// The memory at `base + (index << shift) + offset`.
#[derive(Clone, Copy)]
pub(crate) struct Memory {
    pub(crate) base: PhysReg,
    pub(crate) index: Option<(PhysReg, u8)>,
    pub(crate) offset: i64,
}

impl Memory {
    pub(crate) fn at(base: PhysReg, offset: i64) -> Self {
        Self { base, index: None, offset }
    }

    pub(crate) fn plus(self, bytes: impl Into<i64>) -> Self {
        Self { offset: self.offset + bytes.into(), ..self }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Direction {
    Load,
    Store,
}

/// One of a bank's two scratch registers.
#[derive(Clone, Copy)]
pub(crate) enum Scratch {
    /// For the first operand and the result.
    First,
    /// For the second operand or an address.
    Second,
}

impl<A: Isa> Emitter<'_, A>
where
    Self: Select,
{
    #[inline]
    pub(crate) fn scratch(ty: Type, which: Scratch) -> PhysReg {
        A::SCRATCH[usize::from(!ty.is_integer())][which as usize]
    }

    /// A register that holds `operand`: its home, or else the scratch register.
    #[inline]
    pub(crate) fn input(&mut self, ty: Type, operand: Operand, via: Scratch) -> PhysReg {
        self.allocation.register_of(operand).unwrap_or_else(|| {
            let scratch = Self::scratch(ty, via);
            self.load(ty, scratch, operand);
            scratch
        })
    }

    /// A second operand, which stays a constant if it is an integer one.
    #[inline]
    pub(crate) fn source(&mut self, ty: Type, operand: Operand) -> Source {
        match self.function.constant_value(ty, operand) {
            Some(value) if ty.is_integer() => Source::Constant(value),
            _ => Source::Reg(self.input(ty, operand, Scratch::Second)),
        }
    }

    /// The operands of a comparison, with a constant on the right.
    #[inline]
    pub(crate) fn comparands(
        &mut self,
        cond: Cond,
        ty: Type,
        lhs: Operand,
        rhs: Operand,
    ) -> (Cond, PhysReg, Source) {
        let (cond, lhs, rhs) =
            if lhs.is_constant() { (cond.swapped(), rhs, lhs) } else { (cond, lhs, rhs) };
        (cond, self.input(ty, lhs, Scratch::First), self.source(ty, rhs))
    }

    pub(crate) fn load(&mut self, ty: Type, dst: PhysReg, operand: Operand) {
        match operand.value() {
            Value::Reg(reg) => match self.allocation.home(reg) {
                Home::Reg(src) if src != dst => self.copy(ty, dst, src),
                Home::Spill(offset) => self.read(ty.into(), dst, self.spill(offset)),
                Home::Slot(slot, offset) => self.read(ty.into(), dst, self.slot(slot).plus(offset)),
                Home::Reg(_) | Home::Nowhere => {}
            },
            Value::Small(value) => self.constant(ty, dst, value.into()),
            Value::Large(id) => {
                self.constant(ty, dst, fold::wrap(ty, self.function.constants[id.index()]));
            }
            Value::Slot(slot) => self.address_of(dst, self.slot(slot)),
            Value::Symbol(symbol) => self.near_address(dst, Referent::Symbol(symbol).into()),
        }
    }

    /// Writes `src` to memory that does not involve the first scratch register.
    #[inline]
    pub(super) fn store(&mut self, mut stored: Stored, src: Operand, memory: Memory) {
        // A float constant's bits are quicker to build in a general register.
        if src.is_constant() {
            stored = match stored.ty() {
                Type::F32 => Type::I32.into(),
                Type::F64 if A::WORD == Type::I64 => Type::I64.into(),
                _ => stored,
            };
        }
        let zero = A::ZERO.filter(|_| src == Operand::ZERO && stored.ty().is_integer());
        let src = zero.unwrap_or_else(|| self.input(stored.ty(), src, Scratch::First));
        self.write(stored, src, memory);
    }

    /// Gives `compute` the register to compute `dst` in, and then takes the value to its home.
    #[inline]
    pub(crate) fn define(&mut self, dst: Reg, compute: impl FnOnce(&mut Self, PhysReg)) {
        let (ty, home) = (self.function.regs[dst.index()], self.allocation.home(dst));
        let target =
            if let Home::Reg(reg) = home { reg } else { Self::scratch(ty, Scratch::First) };
        compute(self, target);
        if let Home::Spill(offset) = home {
            self.write(ty.into(), target, self.spill(offset));
        }
    }

    /// The memory at `address`. It may involve the second scratch register, but not the first.
    #[inline]
    pub(crate) fn address(&mut self, address: Address) -> Memory {
        let [first, second] = A::SCRATCH[0];
        let memory = match address.base.slot() {
            Some(slot) => self.slot(slot),
            None => Memory::at(self.input(A::WORD, address.base, Scratch::Second), 0),
        };
        let memory = memory.plus(address.offset);
        let Some(index) = address.index else { return memory };
        let via = if memory.base == second { Scratch::First } else { Scratch::Second };
        let reg = self.input(A::WORD, index.reg().into(), via);
        let memory = Memory { index: Some((reg, index.shift() as u8)), ..memory };
        if reg != first {
            return memory;
        }
        self.address_of(second, memory);
        Memory::at(second, 0)
    }

    #[inline]
    pub(crate) fn slot(&self, slot: SlotId) -> Memory {
        match self.layout.slot(slot) {
            SlotPlace::Local(offset) => self.frame.bottom.plus(offset),
            SlotPlace::Incoming(offset) => self.frame.top.plus(offset),
        }
    }

    #[inline]
    pub(crate) fn spill(&self, offset: u32) -> Memory {
        self.frame.bottom.plus(self.layout.spill_start + offset)
    }
}
