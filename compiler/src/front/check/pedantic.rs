//! `-pedantic`: reports what GNU C or a later edition has, and the chosen edition of ISO C lacks.
//!
//! Each check costs a compilation that does not ask for it one test of a flag.

use super::{convert, linkage};
use crate::diagnostics::Warning;
use crate::front::ast::{Expr, ExprId, ExprKind, Id, Initializer, StoreKind};
use crate::front::constant::evaluate;
use crate::front::context::{Context, warning};
use crate::front::symbols::{Linkage, SymbolFlags, SymbolId};
use crate::front::types::{Field, Kind, Length, Member, Qualifiers, RecordKind, Type, Types};
use crate::source::{Loc, Standard, Token, TokenKind};

/// Whether `warning` is on, and `__extension__` is not.
#[inline]
pub(in crate::front) fn heeds(cx: &Context, warning: Warning) -> bool {
    cx.pp.diagnostics.is_enabled(warning) && !cx.in_extension
}

#[inline]
pub(in crate::front) fn is_on(cx: &Context) -> bool {
    heeds(cx, Warning::Pedantic)
}

/// Reports `what`, which no edition allows.
#[inline]
pub(in crate::front) fn extension(cx: &mut Context, loc: Loc, what: &str) {
    if is_on(cx) {
        cx.pp.disallow(Warning::Pedantic, None, loc, what);
    }
}

/// Reports `what` if the edition is older than `first`.
#[inline]
pub(in crate::front) fn since(cx: &mut Context, first: Standard, loc: Loc, what: &str) {
    if is_on(cx) {
        cx.pp.disallow(Warning::Pedantic, Some(first), loc, what);
    }
}

/// Reports `what`, which C89 lacks, and which `warning` bans from later editions too.
#[inline]
pub(in crate::front) fn banned(cx: &mut Context, warning: Warning, loc: Loc, what: &str) {
    let is_excused = || warning == Warning::Vla && cx.in_extension && !cx.at_least(Standard::C99);
    if cx.pp.diagnostics.is_enabled(warning) && !is_excused() {
        cx.pp.ban(warning, loc, what);
    }
}

/// Checks a keyword that not every edition has.
pub(in crate::front) fn keyword(cx: &mut Context, token: Token) {
    use TokenKind as Is;
    let first = match token.kind {
        Is::Bool | Is::Complex => Some(Standard::C99),
        Is::Atomic | Is::Alignas | Is::Noreturn | Is::Generic | Is::StaticAssert => {
            Some(Standard::C11)
        }
        Is::Alignof | Is::ThreadLocal if !cx.text(token.name()).starts_with("__") => {
            Some(Standard::C11)
        }
        Is::BitInt | Is::Float32 | Is::Float64 | Is::Float128 | Is::Float32x | Is::Float64x => {
            Some(Standard::C23)
        }
        Is::Int128 | Is::Label => None,
        _ => return,
    };
    if is_on(cx) {
        let what = format!("'{}'", cx.text(token.name()));
        cx.pp.disallow(Warning::Pedantic, first, token.loc, &what);
    }
}

/// Whether an integer whose value is known reads an object or an address (C11 6.6p6).
pub(in crate::front) fn is_folded(cx: &Context, expr: ExprId) -> bool {
    let mut waiting = vec![expr];
    while let Some(expr) = waiting.pop() {
        match cx.tree[expr].kind {
            // It may be a member of a `constexpr` object.
            ExprKind::Load(_) if cx.at_least(Standard::C23) => {}
            ExprKind::Load(_) | ExprKind::Address(_) | ExprKind::Distance { .. } => return true,
            ExprKind::Convert(operand) | ExprKind::Unary { operand, .. } => waiting.push(operand),
            ExprKind::Binary { left, right, .. } => waiting.extend([left, right]),
            _ => {}
        }
    }
    false
}

/// Checks a value that must be an integer constant expression.
#[inline]
pub(in crate::front) fn integer_constant(cx: &mut Context, expr: ExprId) {
    if is_on(cx) && is_folded(cx, expr) && evaluate::integer(cx, expr).is_some() {
        let what = "an object or an address in an integer constant expression";
        extension(cx, cx.tree[expr].span.0, what);
    }
}

/// Checks a step or a size that is measured in `ty`.
#[inline]
pub(in crate::front) fn sized(cx: &mut Context, ty: Type, loc: Loc) {
    if heeds(cx, Warning::PointerArith) && (cx.types.is_void(ty) || cx.types.is_function(ty)) {
        let what = format!("taking the size of {}, or arithmetic on a pointer to it", cx.quote(ty));
        cx.pp.disallow(Warning::PointerArith, None, loc, &what);
    }
}

/// Checks that the value `operand` may meet or become a pointer of type `other`.
#[inline]
pub(in crate::front) fn pointers(cx: &mut Context, operand: ExprId, other: Type, loc: Loc) {
    if is_on(cx)
        && let Some((a, b)) = cx.types.pointee(cx.ty(operand)).zip(cx.types.pointee(other))
        && cx.types.is_function(a) != cx.types.is_function(b)
        && !convert::is_null_pointer(cx, operand)
    {
        extension(cx, loc, "mixing pointers to functions and to objects");
    }
}

/// Checks the two operands of a comparison or of `?:`.
#[inline]
pub(super) fn pointer_pair(cx: &mut Context, left: ExprId, right: ExprId, loc: Loc) {
    if is_on(cx) && !convert::is_null_pointer(cx, right) {
        pointers(cx, left, cx.ty(right), loc);
    }
}

/// Checks the operands of `<` or its like, of which one is a pointer.
pub(super) fn ordering(cx: &mut Context, left: ExprId, right: ExprId, loc: Loc) {
    if convert::is_null_pointer(cx, left) || convert::is_null_pointer(cx, right) {
        extension(cx, loc, "ordering a pointer and a null pointer constant");
    } else if cx.types.pointee(cx.ty(left)).is_some_and(|it| cx.types.is_function(it)) {
        extension(cx, loc, "ordering pointers to functions");
    } else if let Some((a, b)) = cx.types.pointee(cx.ty(left)).zip(cx.types.pointee(cx.ty(right)))
        && cx.types.is_void(a) != cx.types.is_void(b)
    {
        extension(cx, loc, "ordering a pointer to 'void' and another pointer");
    }
}

/// Checks an implicit conversion between pointers to `source` and `target`.
#[inline]
pub(super) fn array_pointers(cx: &mut Context, source: Type, target: Type, loc: Loc) {
    let qualifiers = |ty: Type| ty.qualifiers() - Qualifiers::ATOMIC;
    if is_on(cx)
        && cx.types.is_array(source)
        && cx.types.is_array(target)
        && qualifiers(source) != qualifiers(target)
    {
        since(cx, Standard::C23, loc, "mixing pointers to arrays with different qualifiers");
    }
}

/// Checks a subscript after `array`.
pub(super) fn subscript(cx: &mut Context, array: ExprId, loc: Loc) {
    match cx.tree[convert::whole_object(cx, array)].kind {
        ExprKind::Local(local) if cx.tree[local].declared_register => {
            extension(cx, loc, "a subscript on a 'register' array")
        }
        kind if !kind.is_place() => {
            since(cx, Standard::C99, loc, "a subscript on an array that is no lvalue")
        }
        _ => {}
    }
}

/// Checks `(ty) operand`, of a value.
pub(in crate::front) fn cast(cx: &mut Context, operand: ExprId, ty: Type, loc: Loc) {
    match cx.types.kind(ty) {
        Kind::Record(_) => extension(cx, loc, "a cast to a structure or union"),
        _ => pointers(cx, operand, ty, loc),
    }
}

/// Whether `ty` ends in a flexible array member, or is a union with such a member.
fn is_flexible(types: &Types, ty: Type) -> bool {
    let fields = |ty| types.as_record(ty).map_or(&[][..], |record| types.fields(record));
    let is_open =
        |field: &Field| types.array(field.ty).is_some_and(|it| it.length == Length::Unknown);
    let ends_open = |ty| fields(ty).last().is_some_and(is_open);
    let is_union = types.as_record(ty).is_some_and(|record| record.kind == RecordKind::Union);
    ends_open(ty) || (is_union && fields(ty).iter().any(|field| ends_open(field.ty)))
}

pub(super) fn array(cx: &mut Context, element: Type, length: Length, loc: Loc) {
    if length == Length::Fixed(0) {
        extension(cx, loc, "an array of length 0");
    } else if is_flexible(&cx.types, element) {
        extension(cx, loc, "an array of structures with a flexible array member");
    }
}

/// Checks a member of a record of this `kind`.
pub(in crate::front) fn member(cx: &mut Context, kind: RecordKind, member: Member) {
    let Member { name, ty, loc, width, .. } = member;
    let is_int = [Type::INT, Type::UINT].iter().any(|&it| cx.types.kind(it) == cx.types.kind(ty));
    if width.is_some() && !is_int && !cx.types.is_bool(ty) {
        since(cx, Standard::C99, loc, "a bit-field of this type");
    } else if name.is_none() && width.is_none() {
        since(cx, Standard::C11, loc, "an anonymous structure or union");
    } else if cx.types.array(ty).is_some_and(|array| array.length == Length::Unknown) {
        since(cx, Standard::C99, loc, "a flexible array member");
    } else if cx.types.is_variably_modified(ty) {
        extension(cx, loc, "a member of variably modified type");
    }
    if kind == RecordKind::Struct && is_flexible(&cx.types, ty) {
        extension(cx, loc, "a structure with a flexible array member inside another");
    }
}

/// Checks the initializer of an automatic object of type `ty`.
pub(in crate::front) fn stores(cx: &mut Context, ty: Type, initializer: Id<Initializer>) {
    if cx.at_least(Standard::C99) || !matches!(cx.types.kind(ty), Kind::Array(_) | Kind::Record(_))
    {
        return;
    }
    let mut values = cx.tree[cx.tree[initializer].stores].iter().filter_map(|it| match it.kind {
        StoreKind::Value(value) | StoreKind::Bits { value, .. } => Some(value),
        _ => None,
    });
    let is_variable = |&value: &ExprId| {
        cx.types.vector(cx.ty(value)).is_none() && evaluate::value(cx, value).is_none()
    };
    if let Some(value) = values.find(is_variable) {
        let what = "an initializer in braces that is not constant";
        since(cx, Standard::C99, cx.tree[value].span.0, what);
    }
}

/// Notes where the body at hand uses something static, in case it stays an inline definition.
pub(super) fn inline_body(cx: &mut Context, function: SymbolId) {
    let is_static = |expr: &&Expr| {
        let ExprKind::Global(id) = expr.kind else { return false };
        let symbol = &cx.symbols[id];
        // Some of rcc's intrinsics are static functions, where gcc's are not.
        (symbol.linkage == Linkage::Internal && !cx.pp.sources.is_in_system_header(symbol.loc))
            || (symbol.linkage == Linkage::None && !cx.types.has_const_part(symbol.ty))
    };
    if cx.symbols[function].is(SymbolFlags::INLINE_ONLY)
        && let Some(expr) = cx.tree.all::<Expr>().iter().find(is_static)
    {
        cx.linker.static_in_inline.push((function, expr.loc));
    }
}

/// The checks that wait for the end of the unit (C11 6.7.4p3 and p7, 6.9.2p3).
pub(super) fn finish(cx: &mut Context) {
    for (function, loc) in std::mem::take(&mut cx.linker.static_in_inline) {
        if cx.symbols[function].is(SymbolFlags::INLINE_ONLY) {
            extension(cx, loc, "anything static in an inline function that is not static");
        }
    }
    for id in cx.symbols.ids() {
        let symbol = cx.symbols[id];
        if symbol.linkage == Linkage::External
            && symbol.is(SymbolFlags::INLINE)
            && !symbol.is(SymbolFlags::DEFINED)
            && cx.types.is_function(symbol.ty)
            && !linkage::has_gnu_inline_model(cx, &symbol)
        {
            extension(cx, symbol.loc, "an inline function that is declared but never defined");
        }
    }
}

/// Checks the definition of `main` (C11 5.1.2.2.1).
pub(super) fn main(cx: &mut Context, id: SymbolId) {
    let symbol = cx.symbols[id];
    let Some(signature) = cx.types.signature(symbol.ty) else { return };
    let is_int = |ty: Type| cx.types.compatible(ty.unqualified(), Type::INT);
    let demand = match *cx.types.parameters(signature) {
        _ if symbol.linkage != Linkage::External => "must not be static",
        _ if !is_int(signature.result) => "must return 'int'",
        [first, ..] if !is_int(first) => "must have an 'int' as its first parameter",
        [_] | [_, _, _, _, ..] => "takes two parameters or none",
        _ => return,
    };
    warning!(cx, Main, symbol.loc, "'main' {demand}");
}
