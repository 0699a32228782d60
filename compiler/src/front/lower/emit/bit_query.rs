//! The built-in functions that count bits and swap bytes.

use super::{Emitter, Pair, Test, Typed, Value, integer, pair};
use crate::front::ast::BinaryOp;
use crate::front::builtins::BitQuery;
use crate::ir::BinaryOp::{Add, And, Mul, Shr};
use crate::ir::Type::I32;
use crate::ir::UnaryOp::{ByteSwap, LeadingZeros, TrailingZeros};
use crate::ir::{self, Builder, Operand};
use crate::target::Features;

impl Emitter<'_, '_> {
    /// The answer, an `int`, for an operand that fills its registers.
    pub(crate) fn bit_query(&mut self, query: BitQuery, operand: Typed) -> Operand {
        let (integer, value) = (self.integer(operand.ty), operand.value);
        let ty = if integer.bits <= 32 { I32 } else { self.word };
        match query {
            BitQuery::LeadingZeros => count_zeros(self.ir, LeadingZeros, ty, value),
            BitQuery::TrailingZeros => count_zeros(self.ir, TrailingZeros, ty, value),
            BitQuery::FirstSet => {
                let zeros = count_zeros(self.ir, TrailingZeros, ty, value);
                let position = self.ir.binary_constant(Add, I32, zeros, 1);
                self.truth(operand).select(self.ir, I32, position, Operand::ZERO)
            }
            BitQuery::RedundantSigns => {
                // A bit of `changes` is set where the operand's differs from the one below it.
                let doubled = self.integer_binary(BinaryOp::Add, integer, value, value);
                let changes = self.integer_binary(BinaryOp::Xor, integer, value, doubled);
                let one = self.constant(operand.ty, 1);
                let changes = self.integer_binary(BinaryOp::Or, integer, changes, one);
                count_zeros(self.ir, LeadingZeros, ty, changes)
            }
            BitQuery::PopCount => match value {
                Value::Pair(Pair { low, high }) => {
                    let [low, high] = [low, high].map(|half| self.count_ones(ty, half));
                    self.ir.binary(Add, I32, low, high)
                }
                _ => self.count_ones(ty, value.scalar()),
            },
            BitQuery::Parity => {
                let ones = self.bit_query(BitQuery::PopCount, operand);
                self.ir.binary_constant(And, I32, ones, 1)
            }
        }
    }

    fn count_ones(&mut self, ty: ir::Type, value: Operand) -> Operand {
        if self.features.contains(Features::POPCNT) {
            return self.ir.unary(ir::UnaryOp::PopCount, ty, value);
        }
        sum_bits(self.ir, ty, value)
    }

    pub(crate) fn byte_swap(&mut self, operand: Typed) -> Value {
        if let Value::Pair(Pair { low, high }) = operand.value {
            let [high, low] = [low, high].map(|half| self.ir.unary(ByteSwap, self.word, half));
            return pair::join(self.ir, low, high);
        }
        let integer = self.integer(operand.ty);
        let ty = integer::container(integer);
        let swapped = self.ir.unary(ByteSwap, ty, operand.value.scalar());
        self.ir
            .binary_constant(Shr, ty, swapped, i64::from(ty.bits()) - i64::from(integer.bits))
            .into()
    }
}

fn count_zeros(ir: &mut Builder, op: ir::UnaryOp, ty: ir::Type, value: Value) -> Operand {
    let Value::Pair(Pair { low, high }) = value else { return ir.unary(op, ty, value.scalar()) };
    let (first, second) = if op == LeadingZeros { (high, low) } else { (low, high) };
    let [in_first, in_second] = [first, second].map(|half| ir.unary(op, ty, half));
    let beyond = ir.binary_constant(Add, I32, in_second, ty.bits().into());
    Test::nonzero(ty, first).select(ir, I32, in_first, beyond)
}

/// Sums ever wider groups of bits side by side, which needs no special instruction.
fn sum_bits(ir: &mut Builder, ty: ir::Type, mut value: Operand) -> Operand {
    const EACH_BYTE: i64 = 0x0101_0101_0101_0101;
    for (width, mask) in [(1, 0x55), (2, 0x33), (4, 0x0f)] {
        let upper = ir.binary_constant(Shr, ty, value, width);
        let [upper, lower] =
            [upper, value].map(|part| ir.binary_constant(And, ty, part, mask * EACH_BYTE));
        value = ir.binary(Add, ty, upper, lower);
    }
    let sums = ir.binary_constant(Mul, ty, value, EACH_BYTE);
    ir.binary_constant(Shr, ty, sums, i64::from(ty.bits()) - 8)
}
