//! Assignment (C11 6.5.16), increment and decrement, and the conversion "as if by assignment" that
//! initializers, arguments and results share with them.

use super::{convert, operator, pedantic, vector};
use crate::diagnostics::Warning;
use crate::front::ast::{BinaryOp, CompareOp, Expr, ExprId, ExprKind, Update};
use crate::front::constant;
use crate::front::constant::evaluate::{self, Value};
use crate::front::context::{Context, reject, warning};
use crate::front::types::{Kind, Qualifiers, Type, Types};
use crate::source::Loc;

/// Why a value is converted, for messages.
#[derive(Clone, Copy)]
pub(in crate::front) enum Purpose {
    Assign,
    Initialize,
    Pass,
    Return,
}

/// What is doubtful about a conversion that gcc nevertheless performs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::front) enum Doubt {
    DiscardsQualifiers,
    PointeeSign,
    IncompatiblePointers,
    IntegerToPointer,
    PointerToInteger,
}

/// The value of `operand`, converted to `ty` (C11 6.5.16.1).
#[inline]
pub(in crate::front) fn convert_for(
    cx: &mut Context,
    operand: ExprId,
    ty: Type,
    purpose: Purpose,
) -> ExprId {
    let operand = convert::value(cx, operand);
    if cx.ty(operand) == ty || cx.kind_of(operand) == cx.types.kind(ty) {
        operand
    } else {
        convert_different(cx, operand, ty, purpose)
    }
}

/// A value for a `constexpr` object, which the conversion must not change (C23 6.7.2p6).
pub(in crate::front) fn convert_exactly(cx: &mut Context, operand: ExprId, ty: Type) -> ExprId {
    let operand = convert::value(cx, operand);
    let (types, from) = (&cx.types, cx.ty(operand));
    let is_negative = |bits, ty| constant::compare(types, CompareOp::Less, ty, bits, 0);
    let is_exact = match evaluate::value(cx, operand) {
        Some(Value::Scalar(bits)) if types.pointee(ty).is_some() => bits == 0,
        Some(Value::Scalar(_)) if types.is_integer(ty) && !types.is_integer(from) => false,
        Some(Value::Scalar(bits)) => {
            constant::convert(types, bits, from, ty).is_none_or(|stored| {
                constant::convert(types, stored, ty, from) == Some(bits)
                    && is_negative(stored, ty) == is_negative(bits, from)
            })
        }
        Some(Value::Address { .. }) => false,
        _ => true,
    };
    if is_exact || types.is_error(ty) {
        return convert_for(cx, operand, ty, Purpose::Initialize);
    }
    let loc = cx.tree[operand].span.0;
    reject!(
        cx,
        loc,
        [operand],
        "a 'constexpr' object of type {} cannot hold exactly this value",
        cx.quote(ty)
    )
}

fn convert_different(cx: &mut Context, operand: ExprId, ty: Type, purpose: Purpose) -> ExprId {
    let Expr { ty: from, span: (loc, _), .. } = cx.tree[operand];
    let doubt = match (cx.types.kind(from), cx.types.kind(ty)) {
        (Kind::Pointer(source), Kind::Pointer(target)) => {
            if cx.types.is_void(source) || cx.types.is_void(target) {
                pedantic::pointers(cx, operand, ty, loc);
            }
            pedantic::array_pointers(cx, source, target, loc);
            pointer_doubt(&cx.types, source, target)
        }
        _ if cx.types.is_arithmetic(from) && cx.types.is_arithmetic(ty) => {
            warn_if_changed(cx, operand, ty);
            None
        }
        (Kind::Error, _) | (_, Kind::Error) => return cx.error_node(loc),
        (_, Kind::Pointer(_) | Kind::NullPtr) if convert::is_null_pointer(cx, operand) => None,
        (Kind::Pointer(_) | Kind::NullPtr, Kind::Bool) => None,
        (_, Kind::Pointer(_)) if cx.types.is_integer(from) => Some(Doubt::IntegerToPointer),
        (Kind::Pointer(_), _) if cx.types.is_integer(ty) => Some(Doubt::PointerToInteger),
        (Kind::Vector { .. }, Kind::Vector { .. }) if vector::converts_implicitly(cx, from, ty) => {
            return vector::cast(cx, operand, ty, loc);
        }
        _ => {
            return reject!(
                cx,
                loc,
                [operand],
                "incompatible types when {}",
                describe(cx, purpose, from, ty)
            );
        }
    };
    if let Some(doubt) = doubt {
        report(cx, doubt, operand, ty, purpose);
    }
    convert::to(cx, operand, ty)
}

/// What is wrong with using a pointer to `source` as a pointer to `target`.
pub(in crate::front) fn pointer_doubt(types: &Types, source: Type, target: Type) -> Option<Doubt> {
    if !types.is_void(source)
        && !types.is_void(target)
        && !types.compatible_unqualified(source, target)
    {
        return Some(match (types.kind(source), types.kind(target)) {
            (Kind::Int(a), Kind::Int(b)) if a.unsigned() == b.unsigned() => Doubt::PointeeSign,
            (Kind::Enum(_), Kind::Int(_)) | (Kind::Int(_), Kind::Enum(_))
                if types.size_of(source) == types.size_of(target) =>
            {
                Doubt::PointeeSign
            }
            _ => Doubt::IncompatiblePointers,
        })
        .map(|doubt| {
            if doubt == Doubt::PointeeSign && discards(source, target) {
                Doubt::DiscardsQualifiers
            } else {
                doubt
            }
        });
    }
    discards(source, target).then_some(Doubt::DiscardsQualifiers)
}

fn discards(source: Type, target: Type) -> bool {
    !(source.qualifiers() - target.qualifiers() - Qualifiers::ATOMIC).is_empty()
}

#[cold]
fn report(cx: &mut Context, doubt: Doubt, operand: ExprId, ty: Type, purpose: Purpose) {
    let (warning, consequence) = match doubt {
        Doubt::DiscardsQualifiers
            if cx.types.pointee(cx.ty(operand)).is_some_and(|it| cx.types.is_array(it)) =>
        {
            (Warning::DiscardedArrayQualifiers, "discards qualifiers")
        }
        Doubt::DiscardsQualifiers => (Warning::DiscardedQualifiers, "discards qualifiers"),
        Doubt::PointeeSign => {
            (Warning::PointerSign, "converts between pointers to integers of different sign")
        }
        Doubt::IncompatiblePointers => {
            (Warning::IncompatiblePointerTypes, "converts between incompatible pointer types")
        }
        Doubt::IntegerToPointer => {
            (Warning::IntConversion, "makes a pointer from an integer without a cast")
        }
        Doubt::PointerToInteger => {
            (Warning::IntConversion, "makes an integer from a pointer without a cast")
        }
    };
    if cx.pp.diagnostics.is_enabled(warning) {
        let (action, (first, last)) =
            (describe(cx, purpose, cx.ty(operand), ty), cx.tree[operand].span);
        cx.pp
            .diagnostics
            .warning(warning, first, format_args!("{action} {consequence}"))
            .range(first, last);
    }
}

fn describe(cx: &Context, purpose: Purpose, from: Type, to: Type) -> String {
    let (from, to) = (cx.quote(from), cx.quote(to));
    match purpose {
        Purpose::Assign => format!("assigning to {to} from {from}"),
        Purpose::Initialize => format!("initializing {to} with an expression of type {from}"),
        Purpose::Pass => format!("passing {from} to a parameter of type {to}"),
        Purpose::Return => format!("returning {from} from a function with result type {to}"),
    }
}

/// Warns of an integer constant that fits `ty` neither as a signed nor as an unsigned number.
fn warn_if_changed(cx: &mut Context, operand: ExprId, ty: Type) {
    let (Some(bits), Some(range)) = (cx.constant(operand), cx.types.integer(ty)) else { return };
    let Some(source) = cx.types.integer(cx.ty(operand)).filter(|source| source.bits > range.bits)
    else {
        return;
    };
    let as_signed = (bits as i128) << (128 - source.bits) >> (128 - source.bits);
    let fits = as_signed >> range.bits == 0 || as_signed >> (range.bits - 1) == -1;
    if !fits && !cx.types.is_bool(ty) && cx.unevaluated == 0 {
        let (value, (first, last)) = (bits as i128, cx.tree[operand].span);
        warning!(
            cx,
            Overflow,
            // The conversion is the user's, even if a system macro gives the value.
            cx.pp.sources.expansion_site(first),
            "conversion to {} changes the value from {value} to {}",
            cx.quote(ty),
            range.wrap(value)
        )
        .range(first, last);
    }
}

/// Whether `place` is a modifiable lvalue (C11 6.3.2.1p1); reports it if not.
#[inline]
pub(in crate::front) fn is_modifiable(cx: &mut Context, place: ExprId, loc: Loc) -> bool {
    let ty = cx.ty(place);
    let is_assignable = match cx.types.kind(ty) {
        Kind::Array(_) | Kind::Function(_) | Kind::Void | Kind::Error => false,
        Kind::Record(_) | Kind::Enum(_) => cx.types.is_complete(ty) && !cx.types.has_const_part(ty),
        _ => !ty.is_const(),
    };
    let is_valid = is_assignable && convert::is_lvalue(cx, place);
    if !is_valid {
        report_unmodifiable(cx, place, loc);
    }
    is_valid
}

#[cold]
fn report_unmodifiable(cx: &mut Context, place: ExprId, loc: Loc) {
    let (ty, quoted) = (cx.ty(place), cx.quote_type_of(place));
    let message = if !convert::is_lvalue(cx, place) {
        "expression is not assignable".into()
    } else if cx.types.is_array(ty) || !cx.types.is_complete(ty) {
        format!("a value of type {quoted} is not assignable")
    } else if ty.is_const() {
        format!("cannot assign to a read-only location of type {quoted}")
    } else {
        format!("cannot assign to {quoted}, which has a const member")
    };
    cx.reject(loc, &[place], message);
}

/// `place = operand`
pub(in crate::front) fn simple(
    cx: &mut Context,
    place: ExprId,
    operand: ExprId,
    loc: Loc,
) -> ExprId {
    if !is_modifiable(cx, place, loc) {
        return cx.error_node(loc);
    }
    let ty = cx.ty(place).unqualified();
    let value = convert_for(cx, operand, ty, Purpose::Assign);
    cx.node(ExprKind::Assign { place, value }, ty, loc)
}

/// `place op= operand`
pub(in crate::front) fn compound(
    cx: &mut Context,
    op: BinaryOp,
    place: ExprId,
    operand: ExprId,
    loc: Loc,
) -> ExprId {
    update(cx, op, Update::New, place, operand, loc)
}

/// `++` or `--`, as `op` says.
pub(in crate::front) fn step(
    cx: &mut Context,
    op: BinaryOp,
    yields: Update,
    place: ExprId,
    loc: Loc,
) -> ExprId {
    let ty = cx.ty(place);
    if !cx.types.is_scalar(ty) && !matches!(cx.types.kind(ty), Kind::Vector { .. }) {
        let verb = if op == BinaryOp::Add { "increment" } else { "decrement" };
        return reject!(cx, loc, [place], "cannot {verb} a value of type {}", cx.quote(ty));
    }
    if matches!(cx.types.kind(ty), Kind::Complex(_)) {
        pedantic::extension(cx, loc, "'++' or '--' on a complex number");
    }
    let one = cx.node(ExprKind::Constant(1), Type::INT, loc);
    update(cx, op, yields, place, one, loc)
}

/// Types `place op operand` as the plain operator would be, and keeps what that did to `operand`.
fn update(
    cx: &mut Context,
    op: BinaryOp,
    yields: Update,
    place: ExprId,
    operand: ExprId,
    loc: Loc,
) -> ExprId {
    if !is_modifiable(cx, place, loc) {
        return cx.error_node(loc);
    }
    let (ty, operand) = (cx.ty(place).unqualified(), convert::value(cx, operand));
    let old = cx.implicit(ExprKind::Load(place), ty, place);
    let (operand, operation) = match (op, cx.types.kind(ty)) {
        (BinaryOp::Add | BinaryOp::Subtract, Kind::Pointer(_))
            if cx.types.is_integer(cx.ty(operand)) =>
        {
            (operator::byte_offset(cx, old, operand, loc), ty)
        }
        _ => {
            let combined = operator::binary(cx, op, old, operand, loc);
            let stays_vector = matches!(cx.kind_of(combined), Kind::Vector { .. })
                == matches!(cx.types.kind(ty), Kind::Vector { .. });
            match cx.tree[combined].kind {
                ExprKind::Binary { right, .. } if stays_vector => (right, cx.ty(combined)),
                ExprKind::Error => return combined,
                _ => return operator::invalid_operands(cx, old, operand, loc),
            }
        }
    };
    cx.node(ExprKind::Update { op, yields, place, operand, operation }, ty, loc)
}
