//! Conversions (C11 6.3) and casts (6.5.4).

use super::vector;
use crate::front::ast::{Expr, ExprId, ExprKind, Initializer, LocalId, Store, StoreKind};
use crate::front::constant::{self, evaluate};
use crate::front::context::{Context, reject, warning};
use crate::front::initializer::{self, Choices};
use crate::front::symbols::SymbolFlags;
use crate::front::types::{BitField, IntKind, Integer, Kind, RecordKind, Type};
use crate::source::Loc;

/// Whether `expr` designates an object or function, if only a temporary one.
#[inline]
pub(in crate::front) fn is_place(cx: &Context, expr: ExprId) -> bool {
    match cx.tree[expr].kind {
        ExprKind::Part { complex, .. } => is_place(cx, complex),
        kind => kind.is_place(),
    }
}

/// The place or value that `expr` is a member or part of, or `expr` itself.
#[inline]
pub(in crate::front) fn whole_object(cx: &Context, mut expr: ExprId) -> ExprId {
    while let ExprKind::Member { base, .. } | ExprKind::Part { complex: base, .. } =
        cx.tree[expr].kind
    {
        expr = base;
    }
    expr
}

pub(in crate::front) fn is_lvalue(cx: &Context, expr: ExprId) -> bool {
    cx.tree[whole_object(cx, expr)].kind.is_place()
}

/// The value of an expression: places are loaded, and arrays and functions decay (C11 6.3.2.1).
#[inline]
pub(in crate::front) fn value(cx: &mut Context, expr: ExprId) -> ExprId {
    if is_place(cx, expr) { value_of_place(cx, expr) } else { expr }
}

#[inline(never)]
fn value_of_place(cx: &mut Context, place: ExprId) -> ExprId {
    let ty = cx.ty(place);
    if cx.types.word_range(ty).is_some() && !ty.is_const() {
        return cx.implicit(ExprKind::Load(place), ty.unqualified(), place);
    }
    value_of_other_place(cx, place)
}

#[inline(never)]
fn value_of_other_place(cx: &mut Context, place: ExprId) -> ExprId {
    let Expr { kind, ty, loc, .. } = cx.tree[place];
    match (cx.types.kind(ty), kind) {
        (Kind::Array(_) | Kind::Function(_), _) => {
            let pointee = cx.types.array(ty).map_or(ty, |array| array.element);
            address(cx, place, pointee)
        }
        (Kind::Void, _) => {
            let pointer = address(cx, place, ty);
            cx.implicit(ExprKind::Convert(pointer), Type::VOID, place)
        }
        (Kind::Record(_) | Kind::Enum(_), _) if !cx.types.is_complete(ty) => {
            reject!(cx, loc, [place], "use of a value of incomplete type {}", cx.quote(ty))
        }
        (_, ExprKind::Global(symbol))
            if ty.is_const() && cx.symbols[symbol].is(SymbolFlags::CONSTEXPR) =>
        {
            let load = cx.implicit(ExprKind::Load(place), ty.unqualified(), place);
            if let Some(evaluate::Value::Scalar(bits)) = evaluate::value(cx, load) {
                cx.tree[load].kind = cx.constant_kind(bits, ty);
            }
            load
        }
        _ => cx.implicit(ExprKind::Load(place), ty.unqualified(), place),
    }
}

/// The address of `place`, as a pointer to `pointee`.
pub(in crate::front) fn address(cx: &mut Context, place: ExprId, pointee: Type) -> ExprId {
    if let ExprKind::Local(local) | ExprKind::CompoundLiteral { local, .. } =
        cx.tree[whole_object(cx, place)].kind
    {
        cx.tree[local].address_taken = true;
    }
    let pointer = cx.types.pointer_to(pointee);
    cx.implicit(ExprKind::Address(place), pointer, place)
}

/// The bit-field that `expr` designates or whose value it has.
#[inline]
pub(in crate::front) fn bit_field(cx: &Context, mut expr: ExprId) -> Option<BitField> {
    loop {
        expr = match cx.tree[expr].kind {
            ExprKind::Member { field, .. } => return cx.types.field(field).bits,
            ExprKind::Load(place)
            | ExprKind::Assign { place, .. }
            | ExprKind::Update { place, .. } => place,
            ExprKind::Comma { right, .. } | ExprKind::Statements { value: Some(right), .. } => {
                right
            }
            _ => return None,
        };
    }
}

/// The type of a value. To gcc a bit-field's has the field's width, so there may be no such type.
pub(in crate::front) fn type_of_width(cx: &Context, value: ExprId) -> Option<Type> {
    let declared = cx.ty(value).unqualified();
    let (Some(bits), Some(range)) = (bit_field(cx, value), cx.types.integer(declared)) else {
        return Some(declared);
    };
    let kinds = match range.signed {
        _ if range.bits == bits.width || matches!(cx.types.kind(declared), Kind::BitInt(_)) => {
            return Some(declared);
        }
        true => [IntKind::Int, IntKind::SChar, IntKind::Short, IntKind::Long],
        false => [IntKind::UInt, IntKind::UChar, IntKind::UShort, IntKind::ULong],
    };
    kinds.into_iter().find(|&kind| cx.types.int_range(kind).bits == bits.width).map(Type::int)
}

/// The type that the integer promotions give `expr`.
#[inline]
pub(in crate::front) fn promoted_type(cx: &mut Context, expr: ExprId) -> Type {
    match bit_field(cx, expr) {
        None => cx.types.promoted(cx.ty(expr).unqualified()),
        Some(bits) => promoted_bit_field(cx, cx.ty(expr).unqualified(), bits.width),
    }
}

/// As in gcc, the width decides, and arithmetic on a field wider than `int` wraps at that width.
fn promoted_bit_field(cx: &mut Context, declared: Type, width: u8) -> Type {
    match cx.types.integer(declared) {
        Some(_) if matches!(cx.types.kind(declared), Kind::BitInt(_)) => declared,
        Some(range) if width < 32 || (width == 32 && range.signed) => Type::INT,
        Some(_) if width == 32 => Type::UINT,
        Some(range) if width < range.bits => cx.types.bit_int(Integer { bits: width, ..range }),
        _ => cx.types.promoted(declared),
    }
}

pub(in crate::front) fn promote(cx: &mut Context, operand: ExprId) -> ExprId {
    let ty = promoted_type(cx, operand);
    to(cx, operand, ty)
}

/// The default argument promotions of a value.
pub(in crate::front) fn promote_argument(cx: &mut Context, operand: ExprId) -> ExprId {
    let ty = match promoted_type(cx, operand) {
        ty if matches!(cx.types.kind(ty), Kind::BitInt(_)) => cx.ty(operand),
        ty => cx.types.promoted_argument(ty),
    };
    to(cx, operand, ty)
}

/// Converts a value implicitly. The caller has checked that it can be.
#[inline]
pub(in crate::front) fn to(cx: &mut Context, operand: ExprId, ty: Type) -> ExprId {
    if cx.ty(operand) == ty { operand } else { to_another(cx, operand, ty) }
}

fn to_another(cx: &mut Context, operand: ExprId, ty: Type) -> ExprId {
    match (cx.kind_of(operand), cx.types.kind(ty)) {
        (Kind::Pointer(_), Kind::Pointer(_)) => operand,
        (from, to) if from == to => operand,
        (Kind::Vector { .. }, Kind::Vector { .. }) => {
            cx.implicit(ExprKind::Reinterpret(operand), ty, operand)
        }
        _ => exactly_to(cx, operand, ty),
    }
}

/// Converts a value so that the result has the very type `ty`, and is no bit-field.
pub(in crate::front) fn exactly_to(cx: &mut Context, operand: ExprId, ty: Type) -> ExprId {
    let (from, ty) = (cx.ty(operand), ty.unqualified());
    if let Some(bits) =
        cx.constant(operand).and_then(|bits| constant::convert(&cx.types, bits, from, ty))
        && !is_left_for_run_time(cx, operand, ty)
    {
        let kind = cx.constant_kind(bits, ty);
        let node = &mut cx.tree[operand];
        (node.kind, node.ty) = (kind, ty);
        return operand;
    }
    if cx.types.is_error(from) {
        operand
    } else {
        cx.implicit(ExprKind::Convert(operand), ty, operand)
    }
}

/// Whether converting the constant `operand` depends on the floating environment, or changes it,
/// in a way that the program has asked to see.
#[inline]
fn is_left_for_run_time(cx: &Context, operand: ExprId, to: Type) -> bool {
    let (types, from) = (&cx.types, cx.ty(operand));
    let is_observed = |bits| {
        let changes_format = types.float_format(from) != types.float_format(to);
        (cx.settings.rounding_math && !constant::is_exact(types, bits, from, to))
            || (cx.settings.signaling_nans
                && changes_format
                && constant::is_signaling(types, bits, from))
    };
    (cx.settings.rounding_math || cx.settings.signaling_nans)
        && cx.constant(operand).is_some_and(is_observed)
}

/// Whether a value is a null pointer constant (C11 6.3.2.3p3).
pub(in crate::front) fn is_null_pointer(cx: &Context, operand: ExprId) -> bool {
    match cx.kind_of(operand) {
        Kind::NullPtr => true,
        Kind::Float(_) => false,
        Kind::Pointer(pointee)
            if !cx.types.is_void(pointee) || !pointee.qualifiers().is_empty() =>
        {
            false
        }
        _ => cx.constant(operand) == Some(0),
    }
}

/// `(ty) operand`
pub(in crate::front) fn cast(cx: &mut Context, operand: ExprId, ty: Type, loc: Loc) -> ExprId {
    let operand = value(cx, operand);
    let (from, ty) = (cx.ty(operand), ty.unqualified());
    if cx.options.debug {
        cx.cast_types.push(ty);
    }
    let is_valid = match (cx.types.kind(from), cx.types.kind(ty)) {
        (Kind::Error, _) | (_, Kind::Error) => return cx.error_node(loc),
        (_, Kind::Void) | (Kind::Pointer(_) | Kind::NullPtr, Kind::Pointer(_) | Kind::Bool) => true,
        (Kind::Record(a), Kind::Record(b)) if a == b => return operand,
        (_, Kind::Record(_)) => return to_union(cx, operand, ty, loc),
        (Kind::Vector { .. }, _) | (_, Kind::Vector { .. }) => {
            return vector::cast(cx, operand, ty, loc);
        }
        (_, Kind::NullPtr) => is_null_pointer(cx, operand),
        (_, Kind::Enum(_)) if !cx.types.is_complete(ty) => false,
        (Kind::Pointer(_), _) | (_, Kind::Pointer(_)) => {
            is_integer_and_pointer(cx, operand, ty, loc)
        }
        _ => cx.types.is_arithmetic(from) && cx.types.is_arithmetic(ty),
    };
    if !is_valid {
        return reject!(cx, loc, [operand], "cannot cast {} to {}", cx.quote(from), cx.quote(ty));
    }
    exactly_to(cx, operand, ty)
}

/// For a cast with a pointer on one side: whether an integer is on the other.
fn is_integer_and_pointer(cx: &mut Context, operand: ExprId, ty: Type, loc: Loc) -> bool {
    let from = cx.ty(operand);
    if !cx.types.is_integer(from) && !cx.types.is_integer(ty) {
        return false;
    }
    if cx.types.size_of(from) != cx.types.size_of(ty) && cx.constant(operand).is_none() {
        if cx.types.is_integer(ty) {
            warning!(
                cx,
                PointerToIntCast,
                loc,
                "cast from {} to {}, an integer of different size",
                cx.quote(from),
                cx.quote(ty)
            );
        } else {
            warning!(
                cx,
                IntToPointerCast,
                loc,
                "cast to {} from {}, an integer of different size",
                cx.quote(ty),
                cx.quote(from)
            );
        }
    }
    true
}

/// GNU C's cast from the type of one of a union's members.
fn to_union(cx: &mut Context, operand: ExprId, ty: Type, loc: Loc) -> ExprId {
    let from = cx.ty(operand);
    let union = cx.types.as_record(ty).filter(|record| record.kind == RecordKind::Union);
    let fields = union.map_or(&[][..], |record| cx.types.fields(record));
    let member = fields.iter().position(|field| cx.types.compatible(field.ty.unqualified(), from));
    let store = match member.map(|member| fields[member].bits) {
        None => {
            return reject!(
                cx,
                loc,
                [operand],
                "cannot cast {} to {}",
                cx.quote(from),
                cx.quote(ty)
            );
        }
        Some(Some(bits)) => StoreKind::Bits { value: operand, bits },
        Some(None) => StoreKind::Value(operand),
    };
    let choices = match (cx.types.kind(ty), member) {
        (Kind::Record(id), Some(member @ 1..)) => {
            initializer::remember(cx, Choices::of_union(id, member as u64))
        }
        _ => None,
    };
    let stores = [StoreKind::Zero { size: cx.types.size_of(ty) }, store];
    let place = literal(cx, ty, &stores, choices, loc);
    value(cx, place)
}

/// A temporary that `stores` initialize from its start, as a place.
fn literal(
    cx: &mut Context,
    ty: Type,
    stores: &[StoreKind],
    choices: Option<u32>,
    loc: Loc,
) -> ExprId {
    let stores: Vec<_> = stores.iter().map(|&kind| Store { offset: 0, kind }).collect();
    let stores = cx.tree.add_list(&stores);
    let (local, initializer) =
        (cx.temporary(ty, loc), cx.tree.add(Initializer { stores, choices }));
    cx.node(ExprKind::CompoundLiteral { local, initializer }, ty, loc)
}

/// A place that holds the value `operand`.
pub(in crate::front) fn materialize(cx: &mut Context, operand: ExprId) -> ExprId {
    literal(cx, cx.ty(operand), &[StoreKind::Value(operand)], None, cx.tree[operand].loc)
}

/// Two expressions with the value of `operand`: one that evaluates it, and one for later uses.
pub(in crate::front) fn reusable(cx: &mut Context, operand: ExprId) -> (ExprId, ExprId) {
    let Expr { ty, loc, .. } = cx.tree[operand];
    if let Some(evaluate::Value::Scalar(bits)) = evaluate::value(cx, operand) {
        return (cx.constant_node(bits, ty, loc), cx.constant_node(bits, ty, loc));
    }
    let local = cx.temporary(ty, loc);
    (assign_local(cx, local, operand), load_local(cx, local, loc))
}

pub(in crate::front) fn assign_local(cx: &mut Context, local: LocalId, value: ExprId) -> ExprId {
    let place = cx.local_node(local, cx.tree[value].loc);
    cx.implicit(ExprKind::Assign { place, value }, cx.ty(place), value)
}

pub(in crate::front) fn load_local(cx: &mut Context, local: LocalId, loc: Loc) -> ExprId {
    let place = cx.local_node(local, loc);
    cx.node(ExprKind::Load(place), cx.ty(place).unqualified(), loc)
}

/// `operand`, a value, after the pending sizes from index `first` on.
#[inline]
pub(in crate::front) fn after_pending_sizes(
    cx: &mut Context,
    first: usize,
    mut operand: ExprId,
) -> ExprId {
    while cx.pending_sizes.len() > first
        && let Some(left) = cx.pending_sizes.pop()
    {
        operand = cx.implicit(ExprKind::Comma { left, right: operand }, cx.ty(operand), operand);
    }
    operand
}
