//! The built-in functions that classify floats, compare them quietly or handle their signs.

use super::{Emitter, Test, Typed, Value, float, integer, pair};
use crate::front::ast::BinaryOp;
use crate::front::builtins::{FloatClass, Relation};
use crate::front::types::{FloatFormat, Type};
use crate::ir::{self, Access, BinaryOp as Op, Cond, Conversion, Operand};

/// The bits of the smallest normal number and of infinity.
fn limits(format: FloatFormat) -> (u128, u128) {
    match format {
        FloatFormat::Single => (1 << 23, 0xff << 23),
        FloatFormat::Double => (1 << 52, 0x7ff << 52),
        // Below 2^-969 the smaller part has no room for its digits.
        FloatFormat::DoubleDouble => (54 << 52, 0x7ff << 52),
        FloatFormat::X87 => (1 << 64 | 1 << 63, 0x7fff << 64 | 1 << 63),
        FloatFormat::Quad => (1 << 112, 0x7fff << 112),
    }
}

impl Emitter<'_, '_> {
    fn format(&self, ty: Type) -> FloatFormat {
        self.types.float_format(ty).expect("the parser demands a real floating type here")
    }

    /// The integer register that can hold the bits of a float, and the float's own.
    fn bit_registers(&self, format: FloatFormat) -> Option<(ir::Type, ir::Type)> {
        match format {
            FloatFormat::Single => Some((ir::Type::I32, ir::Type::F32)),
            FloatFormat::Double if self.word == ir::Type::I64 => {
                Some((ir::Type::I64, ir::Type::F64))
            }
            _ => None,
        }
    }

    pub(super) fn sign_bit(&mut self, format: FloatFormat, value: Value) -> Test {
        if let Some((integer, float)) = self.bit_registers(format) {
            let bits = self.ir.convert(Conversion::Bitcast, float, integer, value.scalar());
            return Test::new(Cond::Lt, integer, bits, Operand::ZERO);
        }
        let address = self.in_memory(value.typed(float::type_of(format)));
        let at = self.sign_byte(format, address);
        Test::new(
            Cond::Lt,
            ir::Type::I32,
            self.ir.load(ir::Stored::S8, Access::Plain, at),
            Operand::ZERO,
        )
    }

    pub(crate) fn magnitude(&mut self, operand: Typed) -> Value {
        self.float_abs(self.format(operand.ty), operand.value)
    }

    pub(crate) fn copy_sign(&mut self, operand: Typed, sign: Value) -> Value {
        let (format, magnitude) = (self.format(operand.ty), self.magnitude(operand));
        let Some((integer, float)) = self.bit_registers(format) else {
            let is_negative = self.sign_bit(format, sign);
            return self.negate_if(is_negative, format, magnitude);
        };
        let [magnitude, sign] = [magnitude, sign]
            .map(|value| self.ir.convert(Conversion::Bitcast, float, integer, value.scalar()));
        let sign = self.ir.binary_constant(Op::And, integer, sign, 1 << (integer.bits() - 1));
        let bits = self.ir.binary(Op::Or, integer, magnitude, sign);
        self.ir.convert(Conversion::Bitcast, integer, float, bits).into()
    }

    /// Whether `operand` is of `class`, as an `int`.
    pub(crate) fn classify_float(&mut self, class: FloatClass, operand: Typed) -> Operand {
        let test = self.class_test(class, operand);
        let result = self.materialize(test);
        if class != FloatClass::InfiniteSign {
            return result;
        }
        let negated = self.ir.unary(ir::UnaryOp::Neg, ir::Type::I32, result);
        self.class_test(FloatClass::SignBit, operand).select(
            self.ir,
            ir::Type::I32,
            negated,
            result,
        )
    }

    fn class_test(&mut self, class: FloatClass, operand: Typed) -> Test {
        let format = self.format(operand.ty);
        let (smallest, infinity) = limits(format);
        match class {
            FloatClass::SignBit => self.sign_bit(format, operand.value),
            FloatClass::Nan if self.classifies_by_bits(format) => {
                self.compare_magnitude(Cond::Gt, operand, infinity)
            }
            FloatClass::Nan => self.float_compare(Cond::Ne, format, operand.value, operand.value),
            FloatClass::Infinite | FloatClass::InfiniteSign => {
                self.compare_magnitude(Cond::Eq, operand, infinity)
            }
            FloatClass::Finite => self.compare_magnitude(Cond::Lt, operand, infinity),
            FloatClass::Normal => {
                let is_finite = self.compare_magnitude(Cond::Lt, operand, infinity);
                self.compare_magnitude(Cond::Ge, operand, smallest).and(self.ir, is_finite)
            }
        }
    }

    /// Even a quiet comparison raises an exception for a signaling NaN, and one of binary128 is a call.
    fn classifies_by_bits(&self, format: FloatFormat) -> bool {
        self.cx.settings.signaling_nans || format == FloatFormat::Quad
    }

    fn compare_magnitude(&mut self, cond: Cond, operand: Typed, limit: u128) -> Test {
        let (format, value) = match self.format(operand.ty) {
            FloatFormat::DoubleDouble => {
                (FloatFormat::Double, self.doubles(operand.value)[0].into())
            }
            format => (format, operand.value),
        };
        if !self.classifies_by_bits(format) {
            let (magnitude, limit) =
                (self.float_abs(format, value), self.float_constant(format, limit));
            return self.float_compare(cond.quiet(), format, magnitude, limit);
        }
        let sign = if format == FloatFormat::X87 { 79 } else { 8 * format.size() - 1 };
        let kind = self.types.int_of_size(format.size().into());
        let ty = Type::int(kind.expect("each format has an integer of its size"));
        let bits = self.reinterpret(value.typed(float::type_of(format)), ty).typed(ty);
        let (mask, limit) = (self.constant(ty, (1 << sign) - 1), self.constant(ty, limit));
        match self.binary(BinaryOp::And, ty, bits, mask.typed(ty)) {
            Value::Pair(magnitude) => pair::compare(self.ir, cond, magnitude, limit.pair()),
            magnitude => {
                let register = integer::container(self.integer(ty));
                Test::new(cond, register, magnitude.scalar(), limit.scalar())
            }
        }
    }

    /// Picks among the answers for a NaN, an infinity, a normal number, a subnormal one and zero.
    pub(crate) fn fp_classify(
        &mut self,
        [nan, infinite, normal, subnormal, zero]: [Operand; 5],
        operand: Typed,
    ) -> Operand {
        let is_zero = self.compare_magnitude(Cond::Eq, operand, 0);
        let nonzero = is_zero.select(self.ir, ir::Type::I32, zero, subnormal);
        let classes = [
            (FloatClass::Normal, normal),
            (FloatClass::Infinite, infinite),
            (FloatClass::Nan, nan),
        ];
        classes.into_iter().fold(nonzero, |otherwise, (class, answer)| {
            self.class_test(class, operand).select(self.ir, ir::Type::I32, answer, otherwise)
        })
    }

    pub(crate) fn quiet_compare(&mut self, relation: Relation, left: Typed, right: Typed) -> Test {
        let format = self.format(left.ty);
        let mut compare =
            |cond: Cond| self.float_compare(cond.quiet(), format, left.value, right.value);
        match relation {
            Relation::Greater => compare(Cond::Gt),
            Relation::GreaterEqual => compare(Cond::Ge),
            Relation::Less => compare(Cond::Lt),
            Relation::LessEqual => compare(Cond::Le),
            Relation::LessGreater => {
                let (less, greater) = (compare(Cond::Lt), compare(Cond::Gt));
                less.or(self.ir, greater)
            }
            Relation::Unordered => {
                let (less, not_less) = (compare(Cond::Lt), compare(Cond::Ge));
                less.or(self.ir, not_less).negated()
            }
        }
    }

    pub(crate) fn powi(&mut self, base: Typed, exponent: Typed) -> Value {
        self.call_numeric(self.format(base.ty), "powi", &[base, exponent], base.ty)
    }
}
