//! Takes the sums that lead to an access into its address.

use super::values::Selector;
use crate::ir::{Address, BinaryOp, Index, Inst, Reg, Stored};
use crate::ssa::{Op, Value};
use crate::target::Trait;

impl Selector<'_> {
    /// A pointer as another plus an offset.
    pub(super) fn split_offset(&self, pointer: Value) -> (Value, i32) {
        match self.body.base_and_offset(pointer) {
            (base, offset) if offset.unsigned_abs() < Address::MAX_OFFSET => (base, offset as i32),
            _ => (pointer, 0),
        }
    }

    pub(super) fn address(&mut self, pointer: Value, offset: i32, stored: Stored) -> Address {
        let is_rich = self.target.has(Trait::RICH_ADDRESSES);
        let is_near = self.body.home(pointer) == self.block
            || self.uses[pointer.index()] == 1 && self.is_in_this_loop(pointer);
        let scales = |shift: u32| {
            is_rich || shift == 0 || self.body.word.size() == 8 && 1_u32 << shift == stored.size()
        };
        match self.indexed(pointer, scales).filter(|_| is_near && (is_rich || offset == 0)) {
            Some((base, index, shift)) if is_rich || !matches!(self.body[base].op, Op::Slot(_)) => {
                self.with_index(base, index, shift, offset)
            }
            _ if is_rich && let Op::Symbol(symbol) = self.body[pointer].op => {
                Address::at(symbol, offset)
            }
            _ => Address::at(self.operand(pointer), offset),
        }
    }

    fn is_in_this_loop(&self, value: Value) -> bool {
        self.loops.innermost(self.body.home(value)) == self.loops.innermost(self.block)
    }

    /// The base, the index and its shift, if `sum` can be seen so.
    fn indexed(&self, sum: Value, scales: impl Fn(u32) -> bool) -> Option<(Value, Value, u32)> {
        let (a, b) = self.body.as_binary(BinaryOp::Add, sum)?;
        let is_variable = |value| {
            !self.body[self.body.operand_of(Op::Truncate, value).unwrap_or(value)].op.is_leaf()
        };
        let scaled = |(base, shifted)| {
            let (index, shift) = self
                .body
                .with_constant(BinaryOp::Shl, shifted)
                .filter(|_| self.is_in_this_loop(shifted))?;
            let shift =
                u32::try_from(shift).ok().filter(|&it| it <= Index::MAX_SHIFT && scales(it))?;
            is_variable(index).then_some((base, index, shift))
        };
        let plain = |(base, index)| is_variable(index).then_some((base, index, 0));
        [(a, b), (b, a)]
            .into_iter()
            .find_map(scaled)
            .or_else(|| [(a, b), (b, a)].into_iter().find_map(plain))
    }

    fn with_index(&mut self, base: Value, index: Value, shift: u32, offset: i32) -> Address {
        let index = self.operand(index).reg().expect("an index is no leaf");
        Address { base: self.operand(base), index: Some(Index::new(index, shift)), offset }
    }

    /// The one instruction for a sum that has the form of an address, if that saves any.
    pub(super) fn sum_as_address(&mut self, sum: Value, dst: Reg) -> Option<Inst> {
        let (ty, (rest, offset)) = (self.body[sum].ty, self.split_offset(sum));
        let is_rich = self.target.has(Trait::RICH_ADDRESSES);
        let address = match self.body[rest].op {
            _ if !ty.is_integer() => return None,
            Op::Slot(slot) => Address::at(slot, offset),
            Op::Symbol(symbol) if is_rich => Address::at(symbol, offset),
            _ if !is_rich || rest != sum && !self.is_private(rest) => return None,
            _ => {
                let (base, index, shift) = self.indexed(rest, |_| true)?;
                let saves = shift > 0 || offset != 0 || matches!(self.body[base].op, Op::Slot(_));
                let is_loaded =
                    |it: Value| matches!(self.body[it].op, Op::Load(..)) && self.is_private(it);
                let is_fixed = self
                    .body
                    .bits(base)
                    .is_some_and(|it| it.unsigned_abs() >= Address::MAX_OFFSET / 4);
                if !saves || is_fixed || shift == 0 && (is_loaded(base) || is_loaded(index)) {
                    return None;
                }
                self.with_index(base, index, shift, offset)
            }
        };
        Some(Inst::AddressOf { ty, dst, address })
    }
}
