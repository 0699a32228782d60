//! Addresses: their constant parts become offsets, loads from constants become values, and those of
//! different objects differ.

use super::found;
use crate::analysis::{Facts, read_contents, symbol_of};
use crate::ir::BinaryOp::{Add, Mul, Shl};
use crate::ir::Conversion::{SignExtend32, ZeroExtend32};
use crate::ir::{Address, Area, Cond, DataKind, Reach, SlotId, Stored, SymbolId, Type, fold};
use crate::ssa::{Builder, Node, Op, Test, Value};
use crate::target::Endian;

impl Builder<'_> {
    #[inline]
    pub(super) fn fold_address(&mut self, node: &mut Node) {
        const DEPTH: u32 = 4;
        let (Op::Load(_, _, offset) | Op::Store(_, _, offset)) = &mut node.op else { return };
        if self[node.args[0]].op != Op::Binary(Add) {
            return;
        }
        let constant = self.constant_part(node.args[0], DEPTH);
        let total = constant.saturating_add((*offset).into());
        if constant != 0 && total.unsigned_abs() < Address::MAX_OFFSET {
            (node.args[0], *offset) = (self.variable_part(node.args[0], DEPTH), total as i32);
        }
    }

    /// The `I32` and the constant whose sum `value` extends, if extending each gives the same.
    fn extended_sum(&self, value: Value) -> Option<(Value, i64)> {
        let (base, addend) = self.with_constant(Add, self[value].args[0])?;
        let Facts { min, max, zeros, .. } = self.facts(base);
        let floor = if self[value].op == Op::Convert(ZeroExtend32) { 0 } else { i32::MIN.into() };
        let carries_nothing = addend >= 0 && addend & !zeros == 0;
        (carries_nothing || min.min(min + addend) >= floor && max + addend <= i32::MAX.into())
            .then_some((base, addend))
    }

    fn constant_part(&self, value: Value, depth: u32) -> i64 {
        let [first, second, _] = self[value].args;
        let inner = |value| self.constant_part(value, depth - 1);
        match self[value].op {
            _ if depth == 0 => 0,
            Op::Binary(Add) => {
                inner(first).wrapping_add(self.bits(second).unwrap_or_else(|| inner(second)))
            }
            Op::Binary(Shl) => self.count(value).map_or(0, |count| inner(first) << count),
            Op::Binary(Mul) => {
                self.bits(second).map_or(0, |factor| inner(first).wrapping_mul(factor))
            }
            Op::Convert(SignExtend32 | ZeroExtend32) => {
                self.extended_sum(value).map_or(0, |it| it.1)
            }
            _ => 0,
        }
    }

    /// `value` less its [constant part](Self::constant_part).
    fn variable_part(&mut self, value: Value, depth: u32) -> Value {
        let Node { op, ty, args: [first, second, _], .. } = self[value];
        match op {
            _ if self.constant_part(value, depth) == 0 => value,
            Op::Binary(Add) if self.bits(second).is_some() => self.variable_part(first, depth - 1),
            Op::Binary(Add) => {
                let args = [first, second].map(|it| self.variable_part(it, depth - 1));
                self.make(op, ty, &args)
            }
            Op::Binary(_) => {
                let first = self.variable_part(first, depth - 1);
                self.make(op, ty, &[first, second])
            }
            _ => self.make(op, ty, &[self[first].args[0]]),
        }
    }

    #[inline]
    pub(super) fn load_constant(&mut self, stored: Stored, node: &Node) -> Option<Value> {
        let (cx, Op::Load(_, _, offset)) = (self.cx, node.op) else { return None };
        let (data, start) = cx.contents(self, node.args[0])?;
        let (offset, size) = (start.checked_add(offset.into())?, stored.size() as usize);
        if let Some(address) = data.reference_at(offset) {
            let is_whole = stored.ty() == self.word
                && usize::from(address.size) == size
                && address.minus.is_none();
            let symbol = match cx.of(address.symbol)?.is_local {
                _ if !is_whole => return None,
                true => self.address(Op::Symbol(address.symbol)),
                false => self.make(Op::SymbolAddress(Reach::Got, address.symbol), self.word, &[]),
            };
            return Some(self.by(Add, symbol, address.addend));
        }
        let bytes = &mut [0; 64][..size];
        read_contents(data, offset, bytes)?;
        if stored.ty() == Type::F80 || size > 8 && bytes.iter().any(|&byte| byte != 0) {
            return None;
        }
        if cx.target.endian == Endian::Little {
            bytes.reverse();
        }
        let bits = bytes.iter().fold(0, |bits, &byte| bits << 8 | i64::from(byte));
        let value = self.constant(stored.ty(), bits);
        Some(self.as_loaded(stored, value))
    }

    /// The outcome of a test of two addresses, or of one and null, if the objects settle it.
    pub(super) fn compare_addresses(&self, test: Test) -> Option<bool> {
        let [(left, left_offset), (right, right_offset)] =
            [test.lhs, test.rhs].map(|it| self.base_and_offset(it));
        let size = |base: Value| match self[base].op {
            Op::Slot(slot) => Some(self.shell.slots[slot.index()].size),
            Op::Symbol(symbol) => self.cx.of(symbol)?.size,
            _ => None,
        };
        let is_inside = |base, offset: i64| size(base).is_some_and(|size| (offset as u64) < size);
        if left == right {
            let is_ordered = test.cond.is_unsigned()
                && size(left)
                    .is_some_and(|size| (left_offset as u64).max(right_offset as u64) <= size);
            return (test.cond.is_equality() || is_ordered)
                .then(|| fold::compare(test.cond, left_offset, right_offset));
        }
        let differs = match self.bits(test.rhs) {
            _ if !test.cond.is_equality() => false,
            Some(0) => self.is_object(left) && (left_offset == 0 || is_inside(left, left_offset)),
            _ => {
                is_inside(left, left_offset)
                    && is_inside(right, right_offset)
                    && self.are_apart(self[left].op, self[right].op)
            }
        };
        if differs { found(test.cond == Cond::Ne) } else { None }
    }

    /// Whether something lies at `address`, which is therefore not null. A weak symbol may be missing.
    fn is_object(&self, address: Value) -> bool {
        let is_defined = |symbol| self.cx.of(symbol).is_some_and(|known| known.is_distinct);
        match self[address].op {
            Op::Slot(_) => true,
            _ if !self.shell.settings.nothing_at_null => false,
            Op::Symbol(_) => true,
            _ => symbol_of(self, address).is_some_and(is_defined),
        }
    }

    /// Whether two different objects never share memory, as literals may, and slots that take turns.
    fn are_apart(&self, a: Op, b: Op) -> bool {
        /// How far down the frame a search goes.
        const DEPTH: usize = 32;
        let is_own = |symbol: SymbolId| {
            self.cx.of(symbol).is_some_and(|known| {
                known.is_distinct
                    && known.contents.as_ref().is_none_or(|it| it.kind != DataKind::String)
            })
        };
        let below = |slot: &SlotId| match self.shell.slots[slot.index()].area {
            Area::Local { below } => below,
            Area::Incoming(_) => None,
        };
        let lies_on = |upper, lower| {
            std::iter::successors(Some(upper), below).take(DEPTH).any(|it| it == lower)
        };
        match (a, b) {
            (Op::Symbol(a), Op::Symbol(b)) => is_own(a) && is_own(b),
            (Op::Slot(a), Op::Slot(b)) => lies_on(a, b) || lies_on(b, a),
            _ => true,
        }
    }
}
