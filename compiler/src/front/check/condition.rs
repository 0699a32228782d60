//! Conditions, and the operators that decide what is evaluated: `!`, `&&`, `||`, `?:` and the comma.

use super::{convert, operator, pedantic, vector};
use crate::front::ast::{ExprId, ExprKind};
use crate::front::constant;
use crate::front::context::{Context, reject, warning};
use crate::front::types::{Kind, Qualifiers, Type};
use crate::source::Loc;

/// The value of `expr`, which must be a scalar.
#[inline]
pub(in crate::front) fn scalar(cx: &mut Context, expr: ExprId) -> ExprId {
    let value = convert::value(cx, expr);
    if cx.types.is_scalar(cx.ty(value)) {
        return value;
    }
    reject!(
        cx,
        cx.tree[value].span.0,
        [value],
        "a condition must be a scalar, but this has type {}",
        cx.quote_type_of(value)
    )
}

/// Whether a condition holds, if it is a constant.
#[inline]
pub(in crate::front) fn known(cx: &Context, condition: ExprId) -> Option<bool> {
    cx.constant(condition).map(|bits| constant::truth(&cx.types, bits, cx.ty(condition)))
}

pub(in crate::front) fn not(cx: &mut Context, operand: ExprId, loc: Loc) -> ExprId {
    let operand = scalar(cx, operand);
    let kind = known(cx, operand)
        .map_or(ExprKind::Not(operand), |truth| ExprKind::Constant((!truth).into()));
    cx.node(kind, Type::INT, loc)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::front) enum Logical {
    And,
    Or,
}

impl Logical {
    /// The truth of a left operand that settles the result.
    pub(in crate::front) fn decisive(self) -> bool {
        self == Self::Or
    }
}

/// `left` is already a condition.
pub(in crate::front) fn logical(
    cx: &mut Context,
    op: Logical,
    left: ExprId,
    right: ExprId,
    loc: Loc,
) -> ExprId {
    let right = scalar(cx, right);
    let kind = match (known(cx, left), known(cx, right), op) {
        (Some(truth), ..) if truth == op.decisive() && !holds_label(cx, right) => {
            ExprKind::Constant(truth.into())
        }
        (Some(_), Some(truth), _) => ExprKind::Constant(truth.into()),
        (.., Logical::And) => ExprKind::And { left, right },
        (.., Logical::Or) => ExprKind::Or { left, right },
    };
    cx.node(kind, Type::INT, loc)
}

/// Whether dropping `expr` might drop a label whose address was taken in a statement expression.
fn holds_label(cx: &Context, expr: ExprId) -> bool {
    cx.body.has_addressed_label_in_expression && cx.constant(expr).is_none()
}

/// `condition ? then : otherwise`, where `condition` is already one.
pub(in crate::front) fn conditional(
    cx: &mut Context,
    condition: ExprId,
    then: ExprId,
    otherwise: ExprId,
    loc: Loc,
) -> ExprId {
    let (then, otherwise) = (convert::value(cx, then), convert::value(cx, otherwise));
    let Some(ty) = result_type(cx, then, otherwise, loc) else {
        let (a, b) = (cx.quote_type_of(then), cx.quote_type_of(otherwise));
        return reject!(
            cx,
            loc,
            [then, otherwise],
            "the arms of '?:' have incompatible types ({a} and {b})"
        );
    };
    if let Some(truth) = known(cx, condition) {
        let (chosen, dropped) = if truth { (then, otherwise) } else { (otherwise, then) };
        if cx.types.is_scalar(ty) && !holds_label(cx, dropped) {
            return convert::exactly_to(cx, chosen, ty);
        }
    }
    let (then, otherwise) = (convert::to(cx, then, ty), convert::to(cx, otherwise, ty));
    cx.node(ExprKind::Conditional { condition, then, otherwise }, ty, loc)
}

/// C11 6.5.15p5 and p6.
fn result_type(cx: &mut Context, then: ExprId, otherwise: ExprId, loc: Loc) -> Option<Type> {
    let (a, b) = (cx.ty(then), cx.ty(otherwise));
    Some(match (cx.types.kind(a), cx.types.kind(b)) {
        _ if cx.types.is_arithmetic(a) && cx.types.is_arithmetic(b) => {
            operator::common_type(cx, then, otherwise)
        }
        (Kind::Error, _) | (_, Kind::Error) => return None,
        (Kind::Void, Kind::Void) => Type::VOID,
        (Kind::Void, _) | (_, Kind::Void) => {
            pedantic::extension(cx, loc, "'?:' with only one arm of type 'void'");
            Type::VOID
        }
        (Kind::Pointer(_), _) if convert::is_null_pointer(cx, otherwise) => a,
        (_, Kind::Pointer(_)) if convert::is_null_pointer(cx, then) => b,
        (Kind::Pointer(x), Kind::Pointer(y)) => {
            pedantic::pointer_pair(cx, then, otherwise, loc);
            let pointee = common_pointee(cx, x, y).unwrap_or_else(|| {
                warning!(
                    cx,
                    IncompatiblePointerTypes,
                    loc,
                    "the arms of '?:' have different pointer types ({} and {})",
                    cx.quote(a),
                    cx.quote(b)
                );
                Type::VOID
            });
            cx.types
                .pointer_to(pointee.with((x.qualifiers() | y.qualifiers()) - Qualifiers::ATOMIC))
        }
        (Kind::Pointer(_), _) | (_, Kind::Pointer(_))
            if cx.types.is_integer(a) || cx.types.is_integer(b) =>
        {
            warning!(
                cx,
                IntConversion,
                loc,
                "the arms of '?:' are a pointer and an integer ({} and {})",
                cx.quote(a),
                cx.quote(b)
            );
            if cx.types.is_integer(a) { b } else { a }
        }
        _ if cx.types.compatible(a, b) || vector::converts_implicitly(cx, b, a) => a,
        _ => return None,
    })
}

fn common_pointee(cx: &mut Context, x: Type, y: Type) -> Option<Type> {
    if cx.types.is_void(x) || cx.types.is_void(y) {
        return Some(Type::VOID);
    }
    cx.types.compatible_unqualified(x, y).then(|| cx.types.composite(x, y))
}

pub(in crate::front) fn comma(cx: &mut Context, left: ExprId, right: ExprId, loc: Loc) -> ExprId {
    let (left, right) = (convert::value(cx, left), convert::value(cx, right));
    cx.node(ExprKind::Comma { left, right }, cx.ty(right), loc)
}
