//! Complex arithmetic (C11 G.5).
//!
//! A real operand stays real, so that its missing imaginary part cannot turn an infinity into a NaN
//! or change the sign of a zero.

use BinaryOp::{Add, Divide, Multiply, Subtract};

use super::{Emitter, Repr, Test, Typed, Value};
use crate::front::ast::{BinaryOp, CompareOp, Part, UnaryOp};
use crate::front::types::Type;
use crate::ir::Address;

impl Emitter<'_, '_> {
    pub(crate) fn part_address(&mut self, complex: Address, ty: Type, part: Part) -> Address {
        match part {
            Part::Real => complex,
            Part::Imaginary => self.offset(complex, self.types.size_of(ty) / 2),
        }
    }

    pub(crate) fn part(&mut self, complex: Typed, part: Part) -> Value {
        let address = self.part_address(complex.value.address(), complex.ty, part);
        self.load_at(address, self.types.real_part(complex.ty))
    }

    /// The real part of an arithmetic value, and its imaginary part if it is complex.
    fn parts(&mut self, operand: Typed) -> (Value, Option<Value>) {
        match self.repr(operand.ty) {
            Repr::Complex(_) => {
                (self.part(operand, Part::Real), Some(self.part(operand, Part::Imaginary)))
            }
            _ => (operand.value, None),
        }
    }

    pub(crate) fn make_complex(&mut self, ty: Type, real: Value, imaginary: Value) -> Value {
        let address = self.temporary(ty);
        for (part, value) in [(Part::Real, real), (Part::Imaginary, imaginary)] {
            let at = self.part_address(address, ty, part);
            self.store_at(at, value.typed(self.types.real_part(ty)));
        }
        Value::Memory(address)
    }

    pub(super) fn convert_complex(&mut self, from: Typed, to: Type) -> Value {
        let (source, target) = (self.types.real_part(from.ty), self.types.real_part(to));
        let (real, imaginary) = self.parts(from);
        let real = self.convert(real.typed(source), target);
        let imaginary = match (self.repr(to), imaginary) {
            (Repr::Complex(_), Some(imaginary)) => self.convert(imaginary.typed(source), target),
            (Repr::Complex(_), None) => self.zero_of(target),
            _ => return real,
        };
        self.make_complex(to, real, imaginary)
    }

    pub(super) fn complex_unary(&mut self, op: UnaryOp, operand: Typed) -> Value {
        let part = self.types.real_part(operand.ty);
        let (mut real, imaginary) =
            (self.part(operand, Part::Real), self.part(operand, Part::Imaginary));
        if op == UnaryOp::Negate {
            real = self.unary(op, real.typed(part));
        }
        let imaginary = self.unary(UnaryOp::Negate, imaginary.typed(part));
        self.make_complex(operand.ty, real, imaginary)
    }

    pub(super) fn complex_binary(
        &mut self,
        op: BinaryOp,
        ty: Type,
        left: Typed,
        right: Typed,
    ) -> Value {
        let part = self.types.real_part(ty);
        let ((a, b), (c, d)) = (self.parts(left), self.parts(right));
        let imaginary = match (op, b, d) {
            (_, None, None) => self.zero_of(part),
            (Add | Subtract, Some(b), Some(d)) => self.real_binary(op, part, b, d),
            (Add | Subtract, Some(only), None) | (Add, None, Some(only)) => only,
            (Subtract, None, Some(d)) => self.unary(UnaryOp::Negate, d.typed(part)),
            (_, Some(b), None) => self.real_binary(op, part, b, c),
            (Multiply, None, Some(d)) => self.real_binary(op, part, a, d),
            (_, b, Some(d)) => {
                let b = b.unwrap_or_else(|| self.zero_of(part));
                return self.complex_product(op, ty, [a, b, c, d]);
            }
        };
        let real = self.real_binary(op, part, a, c);
        self.make_complex(ty, real, imaginary)
    }

    /// Multiplies or divides `a + bi` by `c + di`.
    fn complex_product(&mut self, op: BinaryOp, ty: Type, [a, b, c, d]: [Value; 4]) -> Value {
        let part = self.types.real_part(ty);
        if let Some(format) = self.types.float_format(part) {
            let name = if op == Multiply { "complex_multiply" } else { "complex_divide" };
            return self.call_numeric(
                format,
                name,
                &[a, b, c, d].map(|value| value.typed(part)),
                ty,
            );
        }
        let exact = self.types.promoted(part);
        let [a, b, c, d] = [a, b, c, d].map(|value| self.convert(value.typed(part), exact));
        let parts = if op == Multiply {
            let [ac, bd, ad, bc] = [[a, c], [b, d], [a, d], [b, c]]
                .map(|[x, y]| self.real_binary(Multiply, exact, x, y));
            [self.real_binary(Subtract, exact, ac, bd), self.real_binary(Add, exact, ad, bc)]
        } else {
            self.integer_quotient(exact, [a, b, c, d])
        };
        let [real, imaginary] = parts.map(|value| self.convert(value.typed(exact), part));
        self.make_complex(ty, real, imaginary)
    }

    /// gcc divides integers by Smith's method too, although its ratio is truncated.
    fn integer_quotient(&mut self, ty: Type, [a, b, c, d]: [Value; 4]) -> [Value; 2] {
        let (steep, end) = (self.ir.new_label(), self.ir.new_label());
        let result = [self.new_merged(ty), self.new_merged(ty)];
        let [width, height] = [c, d].map(|part| match self.integer(ty).signed {
            true => self.integer_abs(part.typed(ty)),
            false => part,
        });
        let is_steep = self.compare(CompareOp::Less, ty, width, height);
        self.branch(is_steep, steep);
        for (label, [a, b, c, d]) in [(None, [a, b, c, d]), (Some(steep), [b, a, d, c])] {
            label.inspect(|&label| self.ir.join(label));
            let mut apply = |op, x, y| self.real_binary(op, ty, x, y);
            let ratio = apply(Divide, d, c);
            let [ar, br, dr] = [a, b, d].map(|part| apply(Multiply, part, ratio));
            let (divisor, real) = (apply(Add, dr, c), apply(Add, br, a));
            let imaginary =
                if label.is_none() { apply(Subtract, b, ar) } else { apply(Subtract, ar, b) };
            let parts = [real, imaginary].map(|part| apply(Divide, part, divisor));
            result
                .into_iter()
                .zip(parts)
                .for_each(|(to, part)| self.set_merged(to, part.typed(ty)));
            self.ir.jump(end);
        }
        self.ir.join(end);
        result
    }

    fn real_binary(&mut self, op: BinaryOp, ty: Type, left: Value, right: Value) -> Value {
        self.binary(op, ty, left.typed(ty), right.typed(ty))
    }

    pub(super) fn complex_compare(
        &mut self,
        op: CompareOp,
        ty: Type,
        left: Value,
        right: Value,
    ) -> Test {
        let [real, imaginary] = [Part::Real, Part::Imaginary].map(|part| {
            let (left, right) = (self.part(left.typed(ty), part), self.part(right.typed(ty), part));
            self.compare(CompareOp::Equal, self.types.real_part(ty), left, right)
        });
        let is_equal = real.and(self.ir, imaginary);
        if op == CompareOp::Equal { is_equal } else { is_equal.negated() }
    }
}
