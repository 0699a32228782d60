//! `__builtin_add_overflow` and its relatives, which take three integer types of any width and sign.

use super::{Emitter, Test, Typed, Value, integer, pair};
use crate::front::ast::{BinaryOp, CompareOp};
use crate::front::builtins::Arithmetic;
use crate::front::lower::runtime::Library;
use crate::front::types::{Integer, Type};
use crate::ir::{self, BinaryOp as Op, Cond};

fn operator(op: Arithmetic) -> BinaryOp {
    match op {
        Arithmetic::Add => BinaryOp::Add,
        Arithmetic::Sub => BinaryOp::Subtract,
        Arithmetic::Mul => BinaryOp::Multiply,
    }
}

impl Emitter<'_, '_> {
    /// The result of `op` cut to `range`, and whether that changed it.
    pub(crate) fn checked(
        &mut self,
        op: Arithmetic,
        operands: [Typed; 2],
        range: Integer,
    ) -> (Value, Test) {
        let ranges = operands.map(|operand| self.integer(operand.ty));
        let word = self.unsigned_word().bits;
        let fills_registers = range.bits >= 32 && range.bits.is_power_of_two();
        let is_uniform =
            fills_registers && ranges.iter().all(|&operand| integer::includes(range, operand));
        if is_uniform && (op != Arithmetic::Mul || range.bits == word) {
            return self.checked_uniform(op, operands, range);
        }
        let signed = op == Arithmetic::Sub || ranges.iter().any(|operand| operand.signed);
        let [left, right] = ranges.map(|operand| u32::from(operand.bits));
        let needed = match op {
            Arithmetic::Mul => left + right,
            _ => {
                1 + ranges
                    .iter()
                    .map(|operand| u32::from(operand.bits) + u32::from(signed && !operand.signed))
                    .max()
                    .unwrap_or(0)
            }
        };
        let bits = needed.max(range.bits.into()).max(32).next_power_of_two();
        if bits <= 2 * u32::from(word) {
            return self.checked_exactly(op, operands, range, Integer { bits: bits as u8, signed });
        }
        self.checked_by_call(op, operands, range)
    }

    /// The operands and the result in `range`.
    fn compute_in(&mut self, op: Arithmetic, operands: [Typed; 2], range: Integer) -> [Value; 3] {
        let [left, right] = operands
            .map(|operand| self.convert_integer(operand.value, self.integer(operand.ty), range));
        [left, right, self.integer_binary(operator(op), range, left, right)]
    }

    /// For operands that `range` holds.
    fn checked_uniform(
        &mut self,
        op: Arithmetic,
        operands: [Typed; 2],
        range: Integer,
    ) -> (Value, Test) {
        let [left, right, result] = self.compute_in(op, operands, range);
        let overflows = match (op, range.signed) {
            (Arithmetic::Add, false) => self.integer_compare(CompareOp::Less, range, result, left),
            (Arithmetic::Sub, false) => self.integer_compare(CompareOp::Less, range, left, right),
            (Arithmetic::Mul, false) => Test::nonzero(
                self.word,
                self.ir.binary(Op::UMulHigh, self.word, left.scalar(), right.scalar()),
            ),
            (Arithmetic::Mul, true) => {
                let high = self.ir.binary(Op::MulHigh, self.word, left.scalar(), right.scalar());
                Test::new(Cond::Ne, self.word, high, pair::sign_of(self.ir, result.scalar()))
            }
            // A sum overflows when its sign differs from that of both terms.
            (_, true) => {
                let (sum, term) =
                    if op == Arithmetic::Add { (result, left) } else { (left, result) };
                let [first, second] =
                    [term, right].map(|term| self.integer_binary(BinaryOp::Xor, range, sum, term));
                let both = self.integer_binary(BinaryOp::And, range, first, second);
                self.top_bit(range, both)
            }
        };
        (result, overflows)
    }

    /// For a result that `exact` holds, which is no narrower than `range`.
    fn checked_exactly(
        &mut self,
        op: Arithmetic,
        operands: [Typed; 2],
        range: Integer,
        exact: Integer,
    ) -> (Value, Test) {
        let [_, _, whole] = self.compute_in(op, operands, exact);
        let result = self.convert_integer(whole, exact, range);
        let restored = self.convert_integer(result, range, exact);
        let mut overflows = self.integer_compare(CompareOp::NotEqual, exact, restored, whole);
        if exact.signed != range.signed {
            overflows = self.top_bit(exact, whole).or(self.ir, overflows);
        }
        (result, overflows)
    }

    fn checked_by_call(
        &mut self,
        op: Arithmetic,
        operands: [Typed; 2],
        range: Integer,
    ) -> (Value, Test) {
        let mut arguments = Vec::new();
        for operand in operands {
            let from = self.integer(operand.ty);
            let wide = self.wide_type(from);
            arguments.push(self.convert(operand, wide).typed(wide));
            arguments.push(Typed::scalar(
                Type::INT,
                self.ir.constant(ir::Type::I32, from.signed.into()),
            ));
        }
        for number in [range.bits.into(), range.signed.into()] {
            arguments.push(Typed::scalar(Type::INT, self.ir.constant(ir::Type::I32, number)));
        }
        let name = match op {
            Arithmetic::Add => "add_overflows",
            Arithmetic::Sub => "subtract_overflows",
            Arithmetic::Mul => "multiply_overflows",
        };
        let overflows = self.call_runtime(Library::Wide, name, &arguments, Type::INT).scalar();
        let [_, _, result] = self.compute_in(op, operands, range);
        (result, Test::nonzero(ir::Type::I32, overflows))
    }
}
