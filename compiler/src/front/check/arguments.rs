//! What the attributes `nonnull` and `sentinel` demand of a call's arguments.

use super::{call, convert, linkage};
use crate::front::ast::{ExprId, ExprKind};
use crate::front::context::{Context, warning};
use crate::front::symbols::SymbolId;
use crate::front::types::Arity;

/// Warns of a null pointer constant that `call`, if it is one, passes where `nonnull` forbids it.
pub(in crate::front) fn nonnull(cx: &mut Context, call: ExprId) {
    let ExprKind::Call { callee, arguments } = cx.tree[call].kind else { return };
    let Some(function) = call::direct_callee(cx, callee).map(|id| cx.symbols[id]) else { return };
    for position in (1..=arguments.len()).take_while(|_| function.nonnull.is_any()) {
        let argument = cx.tree[arguments][position - 1];
        if function.nonnull.covers(position)
            && cx.types.pointee(cx.ty(argument)).is_some()
            && cx.constant(argument) == Some(0)
        {
            let (loc, name) = (cx.tree[call].loc, function.name);
            warning!(
                cx,
                Nonnull,
                loc,
                "argument {position} of '{}' must not be null",
                cx.text(name)
            );
        }
    }
}

/// Warns if the variable arguments of `function` lack the null pointer that marks their end.
pub(super) fn sentinel(cx: &mut Context, function: SymbolId, arguments: &[ExprId]) {
    let symbol = cx.symbols[function];
    let Some(signature) = cx.types.signature(symbol.ty).filter(|it| it.arity == Arity::Variadic)
    else {
        return;
    };
    let by_name = match cx.text(symbol.name) {
        "execl" | "execlp" => Some(0),
        "execle" => Some(1),
        _ => None,
    };
    let by_name = by_name.filter(|_| linkage::is_from_library(cx, function));
    let Some(after) = cx.symbols.details(function).sentinel.or(by_name) else { return };
    let variable = &arguments[cx.types.parameters(signature).len()..];
    let is_end = |&argument: &ExprId| {
        let is_pointer = !cx.types.is_integer(cx.ty(argument));
        let kind = cx.tree[argument].kind;
        // gcc's optimiser may know the value of a constant.
        matches!(kind, ExprKind::Builtin { .. })
            || matches!(kind, ExprKind::Load(place) if is_pointer && cx.ty(place).is_const())
            || is_pointer
                && (cx.constant(argument) == Some(0) || convert::is_null_pointer(cx, argument))
    };
    if let Some(&last) = arguments.last()
        && !variable.iter().nth_back(after.into()).is_some_and(is_end)
    {
        let loc = cx.tree[last].span.0;
        warning!(
            cx,
            Format,
            loc,
            "this call of '{}' lacks its sentinel, a null pointer",
            cx.text(symbol.name)
        );
    }
}
