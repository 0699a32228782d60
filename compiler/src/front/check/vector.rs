//! The operators of GNU C's vector types, which work lane by lane.

use super::{convert, operator};
use crate::front::ast::{BinaryOp, CompareOp, ExprId, ExprKind};
use crate::front::constant;
use crate::front::context::{Context, reject};
use crate::front::types::{Integer, Type};
use crate::source::Loc;

/// Whether two vector types differ at most in the sign or the name of their elements, or, with
/// `-flax-vector-conversions`, in how they divide into integers.
pub(super) fn converts_implicitly(cx: &Context, from: Type, to: Type) -> bool {
    cx.types.vector(from).zip(cx.types.vector(to)).is_some_and(|((a, m), (b, n))| {
        (m == n || cx.options.lax_vectors && cx.types.is_integer(a))
            && cx.types.size_of(from) == cx.types.size_of(to)
            && cx.types.is_integer(a) == cx.types.is_integer(b)
    })
}

/// A cast with a vector on one side keeps the bits.
pub(super) fn cast(cx: &mut Context, operand: ExprId, ty: Type, loc: Loc) -> ExprId {
    let from = cx.ty(operand);
    let has_plain_bits = |ty| cx.types.vector(ty).is_some() || cx.types.is_integer(ty);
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
    let (from, (element, _)) = (cx.ty(operand), cx.types.vector(ty)?);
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
    let ty = cx.ty(if cx.types.vector(cx.ty(left)).is_some() { left } else { right });
    Some((conform(cx, left, ty)?, conform(cx, right, ty)?, ty))
}

/// Reports `scalar` if it is to go into the lanes of `vector` and they plainly cannot hold it.
fn check_lanes_hold(cx: &mut Context, vector: ExprId, scalar: ExprId) {
    let (types, from) = (&cx.types, cx.ty(scalar));
    let Some((element, _)) = types.vector(cx.ty(vector)) else { return };
    if !types.is_real(from) || types.is_integer(from) != types.is_integer(element) {
        return;
    }
    let is_cut = match (cx.constant(scalar), types.integer(element)) {
        _ if types.size_of(from) <= types.size_of(element) => false,
        (Some(bits), Some(range)) => {
            ![true, false].iter().any(|&signed| Integer { signed, ..range }.holds(bits as i128))
        }
        (Some(bits), None) => {
            let lane = constant::convert(types, bits, from, element);
            lane.and_then(|lane| constant::convert(types, lane, element, from)) != Some(bits)
        }
        (None, _) => {
            matches!(cx.tree[scalar].kind, ExprKind::Load(_) | ExprKind::Call { .. })
                && convert::bit_field(cx, scalar).is_none()
        }
    };
    if is_cut {
        let (loc, to) = (cx.tree[scalar].span.0, cx.quote_type_of(vector));
        reject!(cx, loc, [scalar], "the lanes of {to} cannot hold this {}", cx.quote(from));
    }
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
    if !matches!(op, BinaryOp::ShiftLeft | BinaryOp::ShiftRight) {
        check_lanes_hold(cx, left, right);
    }
    check_lanes_hold(cx, right, left);
    match operands(cx, left, right) {
        Some((left, right, ty))
            if takes_floats
                || cx.types.vector(ty).is_some_and(|(element, _)| cx.types.is_integer(element)) =>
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
    check_lanes_hold(cx, left, right);
    check_lanes_hold(cx, right, left);
    // Lanes that differ in sign are compared as unsigned.
    let is_unsigned = |(element, _)| cx.types.integer(element).is_some_and(|range| !range.signed);
    let left = match cx.types.vector(cx.ty(right)).is_some_and(is_unsigned) {
        true => conform(cx, left, cx.ty(right)).unwrap_or(left),
        false => left,
    };
    let compared = operands(cx, left, right).and_then(|(left, right, ty)| {
        let (element, lanes) = cx.types.vector(ty)?;
        let mask = Type::int(cx.types.int_of_size(cx.types.size_of(element))?);
        let ty = cx.types.vector_of(mask, lanes);
        Some(cx.node(ExprKind::Compare { op, left, right }, ty, loc))
    });
    compared.unwrap_or_else(|| operator::invalid_operands(cx, left, right, loc))
}
