//! Arithmetic on complex constants.

use super::evaluate::Value::{self, Complex, Scalar};
use super::float::{self, Class};
use super::{Bits, evaluate};
use crate::front::ast::BinaryOp::{self, Add, Divide, Multiply, Subtract};
use crate::front::ast::{ExprId, ExprKind, UnaryOp};
use crate::front::context::Context;
use crate::front::types::{FloatKind, Type, Types};

/// The complex product or quotient `expr`, folded if it is a finite constant. At run time it would be
/// rounded several times, and differ from the same expression in a static initializer.
#[cold]
pub(in crate::front) fn fold(cx: &mut Context, expr: ExprId) -> ExprId {
    let (ty, part) = (cx.ty(expr), cx.types.real_part(cx.ty(expr)));
    let is_finite = |bits| {
        let class = cx.types.float_format(part).map(|format| float::classify(format, bits));
        !matches!(class, Some(Class::Nan | Class::Infinite))
    };
    match evaluate::shallow_value(cx, expr) {
        Some(Complex(real, imaginary))
            if is_finite(real) && is_finite(imaginary) && !cx.settings.rounding_math =>
        {
            let loc = cx.tree[expr].loc;
            let [real, imaginary] = [real, imaginary].map(|bits| cx.constant_node(bits, part, loc));
            cx.node(ExprKind::MakeComplex { real, imaginary }, ty, loc)
        }
        _ => expr,
    }
}

/// An operation on numbers whose parts have the type `part`. A real operand takes no part in what it
/// has no part for, so infinities and signed zeros survive.
pub(super) fn binary(
    types: &Types,
    op: BinaryOp,
    part: Type,
    left: Value,
    right: Value,
) -> Option<Value> {
    let apply = |op, a, b| Some(super::binary(types, op, part, a, b)?.bits);
    Some(match (op, left, right) {
        (Add | Subtract, Complex(a, b), Complex(c, d)) => {
            Complex(apply(op, a, c)?, apply(op, b, d)?)
        }
        (Add | Subtract, Complex(a, b), Scalar(c)) => Complex(apply(op, a, c)?, b),
        (Add, Scalar(a), Complex(c, d)) => Complex(apply(op, a, c)?, d),
        (Subtract, Scalar(a), Complex(c, d)) => {
            Complex(apply(op, a, c)?, super::unary(types, UnaryOp::Negate, part, d)?)
        }
        (Multiply | Divide, Complex(a, b), Scalar(c)) | (Multiply, Scalar(c), Complex(a, b)) => {
            Complex(apply(op, a, c)?, apply(op, b, c)?)
        }
        (Divide, Scalar(a), Complex(c, d)) => product(types, op, part, [a, 0, c, d])?,
        (Multiply | Divide, Complex(a, b), Complex(c, d)) => {
            product(types, op, part, [a, b, c, d])?
        }
        _ => return None,
    })
}

/// Multiplies or divides `a + bi` by `c + di`. Where the formula loses an infinity that C11 G.5.1
/// would recover, there is no constant.
fn product(types: &Types, op: BinaryOp, part: Type, operands: [Bits; 4]) -> Option<Value> {
    // gcc rounds only once. Binary128 has the range and the digits for any product of `double`s.
    let exact = match types.float_format(part) {
        Some(_) => Type::float(FloatKind::Float128),
        None => types.promoted(part),
    };
    let [a, b, c, d] = operands.map(|bits| super::convert(types, bits, part, exact));
    let apply =
        |op, x: Option<Bits>, y: Option<Bits>| Some(super::binary(types, op, exact, x?, y?)?.bits);
    let combine = |op, (w, x), (y, z)| apply(op, apply(Multiply, w, x), apply(Multiply, y, z));
    let parts = if op == Multiply {
        [combine(Subtract, (a, c), (b, d)), combine(Add, (a, d), (b, c))]
    } else if let Some(range) = types.integer(exact) {
        // As at run time.
        let size = |bits: Bits| if range.signed { (bits as i128).unsigned_abs() } else { bits };
        let is_steep = size(c?) < size(d?);
        let [a, b, c, d] = if is_steep { [b, a, d, c] } else { [a, b, c, d] };
        let [ar, br, dr] = [a, b, d].map(|part| apply(Multiply, part, apply(Divide, d, c)));
        let imaginary = if is_steep { apply(Subtract, ar, b) } else { apply(Subtract, b, ar) };
        [apply(Add, br, a), imaginary].map(|part| apply(Divide, part, apply(Add, dr, c)))
    } else {
        let norm = combine(Add, (c, c), (d, d));
        [combine(Add, (a, c), (b, d)), combine(Subtract, (b, c), (a, d))]
            .map(|sum| apply(Divide, sum, norm))
    };
    let [real, imaginary] = parts.map(|bits| super::convert(types, bits?, exact, part));
    let is_nan = |bits| {
        types.float_format(part).is_some_and(|format| float::classify(format, bits) == Class::Nan)
    };
    let is_lost = is_nan(real?) && is_nan(imaginary?) && !operands.into_iter().any(is_nan);
    (!is_lost).then_some(Complex(real?, imaginary?))
}
