//! Changes of an integer's width.

use super::found;
use crate::analysis::Facts;
use crate::ir::BinaryOp::{Add, And, Mul, Or, Shl, Sub, Xor};
use crate::ir::Conversion::{self, SignExtend8, SignExtend16, SignExtend32, ZeroExtend32};
use crate::ir::{Stored, Type, fold};
use crate::ssa::{Builder, Op, Value};

impl Builder<'_> {
    pub(super) fn fold_conversion(
        &mut self,
        op: Conversion,
        to: Type,
        value: Value,
    ) -> Option<Value> {
        if let Some(bits) = self.bits(value).and_then(|bits| fold::convert(op, to, bits)) {
            return Some(self.constant(to, bits));
        }
        let wide = self.operand_of(Op::Truncate, value);
        let fits = |value, min: i64, max: i64| self.facts(value).lies_within(min, max);
        match op {
            SignExtend8 | SignExtend16 => {
                let Facts { min, max, .. } =
                    Facts::loaded(if op == SignExtend8 { Stored::S8 } else { Stored::S16 });
                if fits(value, min, max) {
                    return found(value);
                }
                let stripped = self.strip(value, max - min);
                (stripped != value).then(|| self.convert(op, to, stripped))
            }
            SignExtend32 if self.facts(value).min >= 0 => {
                Some(self.convert(ZeroExtend32, to, value))
            }
            SignExtend32 => wide.filter(|&wide| fits(wide, i32::MIN.into(), i32::MAX.into())),
            ZeroExtend32 => wide.filter(|&wide| fits(wide, 0, u32::MAX.into())),
            _ => self.fold_float_conversion(op, to, value),
        }
    }

    pub(super) fn fold_truncation(&mut self, value: Value) -> Option<Value> {
        if let Some(narrow) = self.low_half(value) {
            return found(narrow);
        }
        let (stripped, [first, second, _]) = (self.strip(value, u32::MAX.into()), self[value].args);
        match self[value].op {
            _ if stripped != value => Some(self.resize(Type::I32, stripped)),
            // A product or a shift that is narrowed usually has another reader for its upper half.
            Op::Binary(op @ (Add | Sub | And | Or | Xor)) => {
                let (left, right) = (self.low_half(first)?, self.low_half(second)?);
                Some(self.binary(op, left, right))
            }
            Op::Binary(op @ (Mul | Shl)) if self.facts(value).lies_within(0, u32::MAX.into()) => {
                let is_short = op == Mul || self.count(value)? < 32;
                let right = if op == Mul { self.low_half(second)? } else { second };
                let left =
                    self.low_half(first).filter(|_| is_short && self.bits(right).is_some())?;
                Some(self.binary(op, left, right))
            }
            _ => None,
        }
    }

    /// The low half of an `I64`, if that is at hand.
    fn low_half(&mut self, value: Value) -> Option<Value> {
        match self[value].op {
            Op::Convert(SignExtend32 | ZeroExtend32) => Some(self[value].args[0]),
            Op::Undefined => Some(self.undefined(Type::I32)),
            _ => self.bits(value).map(|bits| self.constant(Type::I32, bits)),
        }
    }
}
