//! The operators of GNU C's vector types, which work lane by lane.

use super::{convert, operator};
use crate::front::ast::{BinaryOp, CompareOp, ExprId, ExprKind};
use crate::front::context::{Context, reject};
use crate::front::types::{Kind, Type};
use crate::source::Loc;

/// The element type and the number of lanes of a vector type.
fn shape(cx: &Context, ty: Type) -> Option<(Type, u16)> {
    match cx.types.kind(ty) {
        Kind::Vector { element, lanes } => Some((element, lanes)),
        _ => None,
    }
}

/// Whether two vector types differ at most in the sign or the name of their elements.
pub(super) fn converts_implicitly(cx: &Context, from: Type, to: Type) -> bool {
    shape(cx, from).zip(shape(cx, to)).is_some_and(|((a, m), (b, n))| {
        m == n
            && cx.types.size_of(a) == cx.types.size_of(b)
            && cx.types.is_integer(a) == cx.types.is_integer(b)
    })
}

/// A cast with a vector on one side keeps the bits.
pub(super) fn cast(cx: &mut Context, operand: ExprId, ty: Type, loc: Loc) -> ExprId {
    let from = cx.ty(operand);
    let has_plain_bits = |ty| shape(cx, ty).is_some() || cx.types.is_integer(ty);
    if !has_plain_bits(from)
        || !has_plain_bits(ty)
        || cx.types.size_of(from) != cx.types.size_of(ty)
    {
        return reject!(cx, loc, [operand], "cannot cast {} to {}", cx.quote(from), cx.quote(ty));
    }
    cx.implicit(ExprKind::Reinterpret(operand), ty.unqualified(), operand)
}

/// An operand as a vector of type `ty`: a scalar goes into every lane.
fn conform(cx: &mut Context, operand: ExprId, ty: Type) -> Option<ExprId> {
    let (from, (element, _)) = (cx.ty(operand), shape(cx, ty)?);
    if cx.types.compatible(from, ty) {
        Some(operand)
    } else if converts_implicitly(cx, from, ty) {
        Some(cx.implicit(ExprKind::Reinterpret(operand), ty, operand))
    } else if cx.types.is_integer(from) || (cx.types.is_real(from) && !cx.types.is_integer(element))
    {
        let lane = convert::to(cx, operand, element);
        Some(cx.implicit(ExprKind::Convert(lane), ty, operand))
    } else {
        None
    }
}

/// The operands of an operator with a vector on at least one side, and their common type.
fn operands(cx: &mut Context, left: ExprId, right: ExprId) -> Option<(ExprId, ExprId, Type)> {
    let ty = cx.ty(if shape(cx, cx.ty(left)).is_some() { left } else { right });
    Some((conform(cx, left, ty)?, conform(cx, right, ty)?, ty))
}

pub(super) fn binary(
    cx: &mut Context,
    op: BinaryOp,
    left: ExprId,
    right: ExprId,
    loc: Loc,
) -> ExprId {
    let takes_floats =
        matches!(op, BinaryOp::Add | BinaryOp::Subtract | BinaryOp::Multiply | BinaryOp::Divide);
    match operands(cx, left, right) {
        Some((left, right, ty))
            if takes_floats
                || shape(cx, ty).is_some_and(|(element, _)| cx.types.is_integer(element)) =>
        {
            cx.node(ExprKind::Binary { op, left, right }, ty, loc)
        }
        _ => operator::invalid_operands(cx, left, right, loc),
    }
}

pub(super) fn compare(
    cx: &mut Context,
    op: CompareOp,
    left: ExprId,
    right: ExprId,
    loc: Loc,
) -> ExprId {
    let compared = operands(cx, left, right).and_then(|(left, right, ty)| {
        let (element, lanes) = shape(cx, ty)?;
        let mask = Type::int(cx.types.int_of_size(cx.types.size_of(element))?);
        let ty = cx.types.vector_of(mask, lanes);
        Some(cx.node(ExprKind::Compare { op, left, right }, ty, loc))
    });
    compared.unwrap_or_else(|| operator::invalid_operands(cx, left, right, loc))
}
