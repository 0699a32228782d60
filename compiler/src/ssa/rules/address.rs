//! Addresses: their constant parts become offsets, and loads from constants become values.

use crate::analysis::{Facts, read_contents};
use crate::ir::BinaryOp::{Add, Mul, Shl};
use crate::ir::Conversion::{SignExtend32, ZeroExtend32};
use crate::ir::{Address, Reach, Stored, Type};
use crate::ssa::{Builder, Node, Op, Value};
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
        let Facts { min, max, .. } = self.facts(base);
        let floor = if self[value].op == Op::Convert(ZeroExtend32) { 0 } else { i32::MIN.into() };
        (min.min(min + addend) >= floor && max + addend <= i32::MAX.into())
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
        if let Some(address) = data.references.iter().find(|it| it.offset as i64 == offset) {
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
}
