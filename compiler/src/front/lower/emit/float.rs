//! Arithmetic on real floating values, and their conversions.
//!
//! The processor does the work for `float`, `double` and the x87's format. Binary128 calls rcc's own
//! routines, and PowerPC's double-double calls libgcc's.

use FloatFormat::{Double, DoubleDouble, Quad, Single, X87};

use super::{Emitter, Repr, Test, Value, integer};
use crate::front::ast::BinaryOp;
use crate::front::lower::runtime::Library;
use crate::front::types::{FloatFormat, FloatKind, Integer, Type};
use crate::ir::{self, Access, Address, BinaryOp as Op, Cond, Conversion, Operand, Raises};
use crate::target::{Arch, Endian};

/// The bits of the result of `__rcc_quad_order`, which is 0 for unordered operands.
const LESS: i64 = 1;
const EQUAL: i64 = 2;
const GREATER: i64 = 4;

/// A C type that has `format`.
pub(super) fn type_of(format: FloatFormat) -> Type {
    match format {
        Single => Type::FLOAT,
        Double => Type::DOUBLE,
        X87 | DoubleDouble => Type::LONG_DOUBLE,
        Quad => Type::float(FloatKind::Float128),
    }
}

/// The register type of a format that the processor computes in.
fn native(format: FloatFormat) -> Option<ir::Type> {
    Repr::Float(format).register().filter(|ty| !ty.is_vector())
}

impl Emitter<'_, '_> {
    pub(super) fn float_constant(&mut self, format: FloatFormat, bits: u128) -> Value {
        let bytes = match format {
            Single => return self.ir.constant(ir::Type::F32, bits as i64).into(),
            Double => return self.ir.constant(ir::Type::F64, bits as i64).into(),
            X87 | Quad => bits.to_le_bytes(),
            DoubleDouble => bits.rotate_left(64).to_be_bytes(),
        };
        let symbol = self.read_only(&bytes);
        self.load_at(symbol.into(), type_of(format))
    }

    pub(super) fn float_binary(
        &mut self,
        op: BinaryOp,
        format: FloatFormat,
        left: Value,
        right: Value,
    ) -> Value {
        let (op, own_name, libgcc_name) = match op {
            BinaryOp::Add => (Op::Add, "quad_add", "__gcc_qadd"),
            BinaryOp::Subtract => (Op::Sub, "quad_subtract", "__gcc_qsub"),
            BinaryOp::Multiply => (Op::Mul, "quad_multiply", "__gcc_qmul"),
            _ => (Op::Div, "quad_divide", "__gcc_qdiv"),
        };
        let ty = type_of(format);
        match native(format) {
            Some(register) => self.ir.binary(op, register, left.scalar(), right.scalar()).into(),
            None if format == Quad => {
                self.call_runtime(Library::Quad, own_name, &[left.typed(ty), right.typed(ty)], ty)
            }
            None => self.call_named(libgcc_name, &[left.typed(ty), right.typed(ty)], ty),
        }
    }

    pub(super) fn float_negate(&mut self, format: FloatFormat, value: Value) -> Value {
        match format {
            Quad => self.change_sign_byte(value, Op::Xor, 0x80),
            DoubleDouble => {
                let [high, low] = self
                    .doubles(value)
                    .map(|part| self.ir.unary(ir::UnaryOp::Neg, ir::Type::F64, part));
                self.make_double_double(high, low)
            }
            _ => self.float_unary(ir::UnaryOp::Neg, format, value),
        }
    }

    pub(super) fn float_abs(&mut self, format: FloatFormat, value: Value) -> Value {
        match format {
            Quad => self.change_sign_byte(value, Op::And, 0x7f),
            DoubleDouble => {
                let is_negative = self.sign_bit(format, value);
                self.negate_if(is_negative, format, value)
            }
            _ => self.float_unary(ir::UnaryOp::Abs, format, value),
        }
    }

    pub(crate) fn float_unary(
        &mut self,
        op: ir::UnaryOp,
        format: FloatFormat,
        value: Value,
    ) -> Value {
        self.ir
            .unary(op, native(format).expect("the processor has the format"), value.scalar())
            .into()
    }

    pub(super) fn negate_if(&mut self, test: Test, format: FloatFormat, value: Value) -> Value {
        let (ty, end) = (type_of(format), self.ir.new_label());
        let result = self.new_merged(ty);
        self.set_merged(result, value.typed(ty));
        self.branch(test.negated(), end);
        let negated = self.float_negate(format, value);
        self.set_merged(result, negated.typed(ty));
        self.ir.join(end);
        result
    }

    /// The address of the byte whose top bit is the sign of a float in memory.
    pub(super) fn sign_byte(&mut self, format: FloatFormat, address: Address) -> Address {
        match (self.endian(), format) {
            (Endian::Big, _) => address,
            (Endian::Little, X87) => self.offset(address, 9),
            (Endian::Little, _) => self.offset(address, u64::from(format.size()) - 1),
        }
    }

    fn change_sign_byte(&mut self, quad: Value, op: Op, mask: i64) -> Value {
        let address = self.spill(quad.typed(type_of(Quad)));
        let at = self.sign_byte(Quad, address);
        let byte = self.ir.load(ir::Stored::U8, Access::Plain, at);
        let byte = self.ir.binary_constant(op, ir::Type::I32, byte, mask);
        self.ir.store(ir::Stored::U8, Access::Plain, at, byte);
        self.load_at(address, type_of(Quad))
    }

    /// The larger and the smaller part of a double-double.
    pub(super) fn doubles(&mut self, value: Value) -> [Operand; 2] {
        [0, 8].map(|offset| {
            let at = self.offset(value.address(), offset);
            self.ir.load(ir::Type::F64, Access::Plain, at)
        })
    }

    fn make_double_double(&mut self, high: Operand, low: Operand) -> Value {
        let address = self.temporary(Type::LONG_DOUBLE);
        for (offset, part) in [(0, high), (8, low)] {
            let at = self.offset(address, offset);
            self.ir.store(ir::Type::F64, Access::Plain, at, part);
        }
        Value::Memory(address)
    }

    /// `cond` is signed, as an operator of C gives it, or the quiet form of that.
    pub(super) fn float_compare(
        &mut self,
        cond: Cond,
        format: FloatFormat,
        left: Value,
        right: Value,
    ) -> Test {
        match native(format) {
            Some(register) => Test::new(cond, register, left.scalar(), right.scalar()),
            None if cond == Cond::Ne => self.float_compare(Cond::Eq, format, left, right).negated(),
            None if format == Quad => {
                let (cond, raises) = cond.split();
                let signals = self.constant(Type::INT, (raises == Raises::ForAnyNan).into());
                let [left, right] = [left, right].map(|operand| operand.typed(type_of(Quad)));
                let arguments = [left, right, signals.typed(Type::INT)];
                let order =
                    self.call_runtime(Library::Quad, "quad_order", &arguments, Type::INT).scalar();
                let accepted = match cond {
                    Cond::Lt => LESS,
                    Cond::Le => LESS | EQUAL,
                    Cond::Gt => GREATER,
                    Cond::Ge => GREATER | EQUAL,
                    _ => EQUAL,
                };
                Test::nonzero(
                    ir::Type::I32,
                    self.ir.binary_constant(Op::And, ir::Type::I32, order, accepted),
                )
            }
            None => {
                let (left, right) = (self.doubles(left), self.doubles(right));
                let by_high = self.ir.compare(cond, ir::Type::F64, left[0], right[0]);
                let by_low = self.ir.compare(cond.quiet(), ir::Type::F64, left[1], right[1]);
                let is_tie = Test::new(Cond::Eq, ir::Type::F64, left[0], right[0]);
                Test::nonzero(ir::Type::I32, is_tie.select(self.ir, ir::Type::I32, by_low, by_high))
            }
        }
    }

    pub(super) fn convert_float(
        &mut self,
        value: Value,
        from: FloatFormat,
        to: FloatFormat,
    ) -> Value {
        if from == to {
            return value;
        }
        if let (Some(from), Some(to)) = (native(from), native(to)) {
            let result = self.ir.convert(Conversion::FloatToFloat, from, to, value.scalar());
            // PowerPC widens without an instruction, which would let a signaling NaN through.
            if self.cx.settings.signaling_nans && self.types.target.arch == Arch::PowerPc {
                let one =
                    if to == ir::Type::F32 { 1_f32.to_bits().into() } else { 1_f64.to_bits() };
                return self.ir.binary_constant(Op::Mul, to, result, one as i64).into();
            }
            return result.into();
        }
        match (from, to) {
            (DoubleDouble, _) => {
                let [high, _] = self.doubles(value);
                self.convert_float(high.into(), Double, to)
            }
            (Single, _) => {
                let double = self.convert_float(value, Single, Double);
                self.convert_float(double, Double, to)
            }
            (_, DoubleDouble) => self.make_double_double(value.scalar(), Operand::ZERO),
            _ => {
                let name = format!("{}_to_{}", Library::name_of(from), Library::name_of(to));
                self.call_runtime(Library::Quad, &name, &[value.typed(type_of(from))], type_of(to))
            }
        }
    }

    pub(super) fn integer_to_float(
        &mut self,
        value: Value,
        from: Integer,
        to: FloatFormat,
    ) -> Value {
        if let (Value::Scalar(operand), Some(register)) = (value, native(to)) {
            let ty = integer::container(from);
            let fits_signed = from.signed || u32::from(from.bits) < ty.bits();
            let op =
                if fits_signed { Conversion::SignedToFloat } else { Conversion::UnsignedToFloat };
            return self.ir.convert(op, ty, register, operand).into();
        }
        let wide = self.wide_type(from);
        let argument = [self.convert_integer(value, from, self.integer(wide)).typed(wide)];
        if to == DoubleDouble {
            return self.call_named(
                if from.signed { "__floatditf" } else { "__floatunditf" },
                &argument,
                type_of(to),
            );
        }
        let name = format!(
            "{}_to_{}",
            if from.signed { "signed" } else { "unsigned" },
            Library::name_of(to)
        );
        self.call_runtime(
            if to == Quad { Library::Quad } else { Library::Wide },
            &name,
            &argument,
            type_of(to),
        )
    }

    pub(super) fn float_to_integer(
        &mut self,
        value: Value,
        from: FloatFormat,
        to: Integer,
    ) -> Value {
        if let (true, Some(register)) = (to.bits <= self.unsigned_word().bits, native(from)) {
            let ty = integer::container(to);
            let fits_signed = to.signed || u32::from(to.bits) < ty.bits();
            let op =
                if fits_signed { Conversion::FloatToSigned } else { Conversion::FloatToUnsigned };
            let result = self.ir.convert(op, register, ty, value.scalar());
            return self.wrap(to, result.into());
        }
        let (wide, argument) = (self.wide_type(to), [value.typed(type_of(from))]);
        let result = match from {
            DoubleDouble if to.bits <= 32 => return self.double_double_to_word(value, to),
            DoubleDouble => self.call_named(
                if to.signed { "__fixtfdi" } else { "__fixunstfdi" },
                &argument,
                wide,
            ),
            Quad => {
                // As with the processor's conversions, what is out of range depends on the register.
                let [bits, is_signed] = [to.bits.max(32).into(), to.signed.into()]
                    .map(|number| self.constant(Type::INT, number).typed(Type::INT));
                let arguments = [argument[0], bits, is_signed];
                self.call_runtime(Library::Quad, "quad_to_integer", &arguments, wide)
            }
            _ => self.call_runtime(
                Library::Wide,
                &format!("{}_to_integer", Library::name_of(from)),
                &argument,
                wide,
            ),
        };
        self.convert_integer(result, self.integer(wide), to)
    }

    /// Goes through a `double`, so that the processor sees a value that is out of range.
    fn double_double_to_word(&mut self, value: Value, to: Integer) -> Value {
        let argument = [value.typed(Type::LONG_DOUBLE)];
        let double =
            self.call_runtime(Library::Wide, "long_double_to_chopped", &argument, Type::DOUBLE);
        self.float_to_integer(double, Double, to)
    }
}
