//! The arithmetic, pointer and comparison operators (C11 6.5.3.3 to 6.5.12).

use super::{convert, pedantic, size, vector};
use crate::front::ast::{BinaryOp, CompareOp, ExprId, ExprKind, UnaryOp};
use crate::front::constant::{self, Outcome};
use crate::front::context::{Context, reject, warning};
use crate::front::types::{Kind, Type};
use crate::source::Loc;

/// `-operand` or `~operand`; unary plus if there is no `op`.
pub(in crate::front) fn unary(
    cx: &mut Context,
    op: Option<UnaryOp>,
    operand: ExprId,
    loc: Loc,
) -> ExprId {
    let operand = convert::value(cx, operand);
    let is_valid = match cx.kind_of(operand) {
        Kind::Float(_) => op != Some(UnaryOp::Complement),
        Kind::Vector { element, .. } => {
            op != Some(UnaryOp::Complement) || cx.types.is_integer(element)
        }
        _ => cx.types.is_arithmetic(cx.ty(operand)),
    };
    if !is_valid {
        return reject!(
            cx,
            loc,
            [operand],
            "invalid operand of type {} to a unary operator",
            cx.quote_type_of(operand)
        );
    }
    if op == Some(UnaryOp::Complement) && matches!(cx.kind_of(operand), Kind::Complex(_)) {
        pedantic::extension(cx, loc, "'~' on a complex number");
    }
    let operand = convert::promote(cx, operand);
    let (Some(op), ty) = (op, cx.ty(operand)) else { return operand };
    match cx.constant(operand).and_then(|bits| constant::unary(&cx.types, op, ty, bits)) {
        Some(bits) => cx.constant_node(bits, ty, loc),
        None => cx.node(ExprKind::Unary { op, operand }, ty, loc),
    }
}

pub(in crate::front) fn binary(
    cx: &mut Context,
    op: BinaryOp,
    left: ExprId,
    right: ExprId,
    loc: Loc,
) -> ExprId {
    use BinaryOp::{Add, Divide, Multiply, ShiftLeft, ShiftRight, Subtract};
    let (left, right) = (convert::value(cx, left), convert::value(cx, right));
    let (a, b) = (cx.ty(left), cx.ty(right));
    let are_integers = cx.types.is_integer(a) && cx.types.is_integer(b);
    match (op, cx.types.kind(a), cx.types.kind(b)) {
        (ShiftLeft | ShiftRight, ..) if are_integers => shift(cx, op, left, right, loc),
        _ if are_integers => arithmetic(cx, op, left, right, loc),
        (Add | Subtract, Kind::Pointer(_), _) if cx.types.is_integer(b) => {
            offset(cx, op, left, right, loc)
        }
        (Add, _, Kind::Pointer(_)) if cx.types.is_integer(a) => offset(cx, op, right, left, loc),
        (Subtract, Kind::Pointer(x), Kind::Pointer(y)) if cx.types.compatible_unqualified(x, y) => {
            distance(cx, left, right, loc)
        }
        (Add | Subtract | Multiply | Divide, ..)
            if cx.types.is_arithmetic(a) && cx.types.is_arithmetic(b) =>
        {
            arithmetic(cx, op, left, right, loc)
        }
        (_, Kind::Vector { .. }, _) | (_, _, Kind::Vector { .. }) => {
            vector::binary(cx, op, left, right, loc)
        }
        _ => invalid_operands(cx, left, right, loc),
    }
}

#[cold]
pub(in crate::front) fn invalid_operands(
    cx: &mut Context,
    left: ExprId,
    right: ExprId,
    loc: Loc,
) -> ExprId {
    let (a, b) = (cx.quote_type_of(left), cx.quote_type_of(right));
    reject!(cx, loc, [left, right], "invalid operands to a binary operator ({a} and {b})")
}

/// The type that the usual arithmetic conversions give two arithmetic values.
#[inline]
pub(in crate::front) fn common_type(cx: &mut Context, left: ExprId, right: ExprId) -> Type {
    let (a, b) = (convert::promoted_type(cx, left), convert::promoted_type(cx, right));
    let part = cx.types.common_real(cx.types.real_part(a), cx.types.real_part(b));
    match (cx.types.kind(a), cx.types.kind(b)) {
        (Kind::Complex(own), _) if own == part => a,
        (Kind::Complex(_), _) | (_, Kind::Complex(_)) => cx.types.complex_of(part),
        _ => part,
    }
}

fn arithmetic(cx: &mut Context, op: BinaryOp, left: ExprId, right: ExprId, loc: Loc) -> ExprId {
    let ty = common_type(cx, left, right);
    let (left, right) = (arithmetic_operand(cx, left, ty), arithmetic_operand(cx, right, ty));
    let result = combine(cx, op, ty, left, right, loc);
    match (op, cx.types.kind(ty)) {
        (BinaryOp::Multiply | BinaryOp::Divide, Kind::Complex(_)) => {
            constant::complex::fold(cx, result)
        }
        _ => result,
    }
}

/// A real operand of a complex floating operation stays real (C11 G.5.1).
#[inline]
fn arithmetic_operand(cx: &mut Context, operand: ExprId, ty: Type) -> ExprId {
    match cx.types.kind(ty) {
        Kind::Complex(part) if cx.types.is_real(cx.ty(operand)) && !cx.types.is_integer(part) => {
            convert::to(cx, operand, part)
        }
        _ => convert::to(cx, operand, ty),
    }
}

fn shift(cx: &mut Context, op: BinaryOp, left: ExprId, right: ExprId, loc: Loc) -> ExprId {
    let (left, right) = (convert::promote(cx, left), convert::promote(cx, right));
    let ty = cx.ty(left);
    if let (Some(count), Some(range)) = (cx.constant(right), cx.types.integer(ty))
        && count >= range.bits.into()
        && cx.unevaluated == 0
    {
        warning!(
            cx,
            ShiftCountOverflow,
            loc,
            "shift count {} is out of range for {}",
            count as i128,
            cx.quote(ty)
        );
    }
    combine(cx, op, ty, left, right, loc)
}

/// The node for converted operands, folded if they are constants.
#[inline]
fn combine(
    cx: &mut Context,
    op: BinaryOp,
    ty: Type,
    left: ExprId,
    right: ExprId,
    loc: Loc,
) -> ExprId {
    let folded = cx.constant(right).and_then(|bits| fold(cx, op, ty, left, bits, loc));
    folded.unwrap_or_else(|| cx.node(ExprKind::Binary { op, left, right }, ty, loc))
}

fn fold(
    cx: &mut Context,
    op: BinaryOp,
    ty: Type,
    left: ExprId,
    right: constant::Bits,
    loc: Loc,
) -> Option<ExprId> {
    // Outside a function every expression must be constant, and so in range (C11 6.6p4).
    let is_required = cx.scopes.at_file_scope() && op != BinaryOp::ShiftLeft;
    let is_evaluated = cx.unevaluated == 0;
    if right == 0
        && matches!(op, BinaryOp::Divide | BinaryOp::Remainder)
        && cx.types.is_integer(ty)
        && is_evaluated
    {
        warning!(cx, DivByZero, loc, "division by zero");
    }
    let folded = constant::binary(&cx.types, op, ty, cx.constant(left)?, right)?;
    if folded.outcome == Outcome::Overflow && is_evaluated {
        warning!(
            cx,
            Overflow,
            loc,
            "overflow in {}: the result is {}",
            cx.quote(ty),
            folded.bits as i128
        )
        .breach(is_required);
    }
    let may_round = cx.settings.rounding_math && !cx.types.is_integer(ty);
    (folded.outcome != Outcome::Exceptional && !may_round)
        .then(|| cx.constant_node(folded.bits, ty, loc))
}

/// The distance between the elements that a pointer points to.
enum Stride {
    Fixed(i32),
    /// A `ptrdiff_t`.
    Computed(ExprId),
}

fn stride(cx: &mut Context, pointer: ExprId, loc: Loc) -> Stride {
    let pointee = cx.types.pointee(cx.ty(pointer)).unwrap_or(Type::ERROR);
    pedantic::sized(cx, pointee, loc);
    if let Ok(size @ 1..) = i32::try_from(cx.types.size_of(pointee)) {
        return Stride::Fixed(size);
    }
    if !cx.types.is_complete(pointee) {
        reject!(
            cx,
            loc,
            [pointer],
            "arithmetic on a pointer to the incomplete type {}",
            cx.quote(pointee)
        );
        return Stride::Fixed(1);
    }
    let size = size::of_complete(cx, pointee, loc);
    Stride::Computed(convert::to(cx, size, cx.types.ptrdiff_t()))
}

/// `pointer + index` or `pointer - index`, of values.
pub(in crate::front) fn offset(
    cx: &mut Context,
    op: BinaryOp,
    pointer: ExprId,
    index: ExprId,
    loc: Loc,
) -> ExprId {
    let ptrdiff = cx.types.ptrdiff_t();
    let index = convert::to(cx, index, ptrdiff);
    let (index, scale) = match stride(cx, pointer, loc) {
        Stride::Fixed(size) => (index, size),
        Stride::Computed(size) => (combine(cx, BinaryOp::Multiply, ptrdiff, index, size, loc), 1),
    };
    let scale = if op == BinaryOp::Add { scale } else { -scale };
    cx.node(ExprKind::Offset { pointer, index, scale }, cx.ty(pointer), loc)
}

/// The bytes, as a `ptrdiff_t`, that `index` elements of `pointer` take.
pub(in crate::front) fn byte_offset(
    cx: &mut Context,
    pointer: ExprId,
    index: ExprId,
    loc: Loc,
) -> ExprId {
    let ptrdiff = cx.types.ptrdiff_t();
    let index = convert::to(cx, index, ptrdiff);
    let size = match stride(cx, pointer, loc) {
        Stride::Fixed(1) => return index,
        Stride::Fixed(size) => cx.node(ExprKind::Constant(size as u64), ptrdiff, loc),
        Stride::Computed(size) => size,
    };
    combine(cx, BinaryOp::Multiply, ptrdiff, index, size, loc)
}

fn distance(cx: &mut Context, left: ExprId, right: ExprId, loc: Loc) -> ExprId {
    let ptrdiff = cx.types.ptrdiff_t();
    match stride(cx, left, loc) {
        Stride::Fixed(size) => {
            cx.node(ExprKind::Distance { left, right, scale: size as u32 }, ptrdiff, loc)
        }
        Stride::Computed(size) => {
            let bytes = cx.node(ExprKind::Distance { left, right, scale: 1 }, ptrdiff, loc);
            combine(cx, BinaryOp::Divide, ptrdiff, bytes, size, loc)
        }
    }
}

pub(in crate::front) fn compare(
    cx: &mut Context,
    op: CompareOp,
    left: ExprId,
    right: ExprId,
    loc: Loc,
) -> ExprId {
    let (left, right) = (convert::value(cx, left), convert::value(cx, right));
    let Some(ty) = comparison_type(cx, op, left, right, loc) else {
        return match (cx.kind_of(left), cx.kind_of(right)) {
            (Kind::Vector { .. }, _) | (_, Kind::Vector { .. }) => {
                vector::compare(cx, op, left, right, loc)
            }
            _ => invalid_operands(cx, left, right, loc),
        };
    };
    let (left, right) = (convert::to(cx, left, ty), convert::to(cx, right, ty));
    let signals = |bits| constant::is_signaling(&cx.types, bits, ty);
    let kind = match (cx.constant(left), cx.constant(right)) {
        (Some(a), Some(b)) if !(cx.settings.signaling_nans && (signals(a) || signals(b))) => {
            ExprKind::Constant(constant::compare(&cx.types, op, ty, a, b).into())
        }
        _ => ExprKind::Compare { op, left, right },
    };
    cx.node(kind, Type::INT, loc)
}

/// The type in which two scalar values are compared, if they can be.
fn comparison_type(
    cx: &mut Context,
    op: CompareOp,
    left: ExprId,
    right: ExprId,
    loc: Loc,
) -> Option<Type> {
    let (a, b) = (cx.ty(left), cx.ty(right));
    let is_equality = matches!(op, CompareOp::Equal | CompareOp::NotEqual);
    if !is_equality && pedantic::is_on(cx) && cx.types.pointee(a).or(cx.types.pointee(b)).is_some()
    {
        pedantic::ordering(cx, left, right, loc);
    }
    match (cx.types.kind(a), cx.types.kind(b)) {
        _ if cx.types.is_real(a) && cx.types.is_real(b) => Some(common_type(cx, left, right)),
        (Kind::Pointer(x), Kind::Pointer(y)) => {
            pedantic::pointer_pair(cx, left, right, loc);
            if !cx.types.is_void(x)
                && !cx.types.is_void(y)
                && !cx.types.compatible_unqualified(x, y)
            {
                warning!(
                    cx,
                    CompareDistinctPointerTypes,
                    loc,
                    "comparison of distinct pointer types ({} and {})",
                    cx.quote(a),
                    cx.quote(b)
                );
            }
            Some(a)
        }
        (Kind::Pointer(_) | Kind::NullPtr, _) if convert::is_null_pointer(cx, right) => {
            Some(Type::VOID_POINTER)
        }
        (_, Kind::Pointer(_) | Kind::NullPtr) if convert::is_null_pointer(cx, left) => {
            Some(Type::VOID_POINTER)
        }
        (Kind::Pointer(_), _) | (_, Kind::Pointer(_))
            if cx.types.is_integer(a) || cx.types.is_integer(b) =>
        {
            warning!(
                cx,
                IntConversion,
                loc,
                "comparison between a pointer and an integer ({} and {})",
                cx.quote(a),
                cx.quote(b)
            );
            Some(Type::VOID_POINTER)
        }
        _ if is_equality && cx.types.is_arithmetic(a) && cx.types.is_arithmetic(b) => {
            Some(common_type(cx, left, right))
        }
        _ => None,
    }
}
