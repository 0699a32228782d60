//! Warnings about valid code that probably does not do what was meant.

use super::attributes::Attributes;
use super::{call, convert};
use crate::diagnostics::Warning;
use crate::front::ast::{ExprId, ExprKind, List, Local, LocalId};

use crate::front::context::{Context, warning};
use crate::front::symbols::{Linkage, SymbolFlags, SymbolId};

use crate::source::{Loc, Name};

pub(super) fn unused_variables(cx: &mut Context, locals: List<LocalId>) {
    let diagnostics = &cx.pp.diagnostics;
    let is_wanted = diagnostics.is_enabled(Warning::UnusedVariable)
        || diagnostics.is_enabled(Warning::UnusedButSetVariable);
    if !is_wanted || diagnostics.has_errors() {
        return;
    }
    for index in 0..locals.len() {
        let local = cx.tree[cx.tree[locals][index]];
        let Local { name: Some(name), loc, reads: 0, may_be_unused: false, .. } = local else {
            continue;
        };
        if !local.is_assigned {
            warning!(cx, UnusedVariable, loc, "unused variable '{}'", cx.text(name));
        } else if !local.ty.is_volatile() && !local.ty.is_atomic() {
            warning!(
                cx,
                UnusedButSetVariable,
                loc,
                "variable '{}' is set but never used",
                cx.text(name)
            );
        }
    }
}

pub(super) fn unused_parameters(cx: &mut Context) {
    if cx.pp.diagnostics.is_enabled(Warning::UnusedParameter) && !cx.pp.diagnostics.has_errors() {
        for index in 0..cx.tree.parameters.len() {
            if let Local {
                name: Some(name),
                loc,
                reads: 0,
                is_assigned: false,
                may_be_unused: false,
                ..
            } = cx.tree[cx.tree.parameters[index]]
            {
                warning!(cx, UnusedParameter, loc, "unused parameter '{}'", cx.text(name));
            }
        }
    }
}

/// Warns of a static function or variable that nothing in the unit names.
pub(super) fn unused_symbol(cx: &mut Context, id: SymbolId) {
    let symbol = cx.symbols[id];
    let excused =
        SymbolFlags::USED | SymbolFlags::KEEP | SymbolFlags::MAYBE_UNUSED | SymbolFlags::INLINE;
    if symbol.linkage == Linkage::External || symbol.is(excused) || cx.pp.diagnostics.has_errors() {
        return;
    }
    if cx.types.is_function(symbol.ty) {
        warning!(cx, UnusedFunction, symbol.loc, "unused function '{}'", cx.text(symbol.name));
    } else if !symbol.ty.is_const() && !symbol.ty.is_volatile() {
        warning!(cx, UnusedVariable, symbol.loc, "unused variable '{}'", cx.text(symbol.name));
    }
}

/// Warns of a static function that is called but has no body.
pub(super) fn undefined_symbol(cx: &mut Context, id: SymbolId) {
    let symbol = cx.symbols[id];
    if symbol.linkage == Linkage::Internal && cx.symbols.has_object_symbol(id) {
        warning!(
            cx,
            UndefinedInternal,
            symbol.loc,
            "'{}' is static and used, but never defined",
            cx.text(symbol.name)
        );
    }
}

/// Warns of a value that is thrown away although computing it was all that the expression did, or
/// although its function forbids that.
pub(in crate::front) fn discarded(cx: &mut Context, value: ExprId) {
    let expr = cx.tree[value];
    match expr.kind {
        ExprKind::Call { callee, .. } => {
            let function = call::direct_callee(cx, callee).map(|function| cx.symbols[function]);
            if let Some(function) = function.filter(|function| {
                function.is(SymbolFlags::WARN_UNUSED_RESULT) && !cx.types.is_void(expr.ty)
            }) {
                warning!(
                    cx,
                    UnusedResult,
                    expr.span.0,
                    "the result of '{}' must be used",
                    cx.text(function.name)
                );
            }
        }
        ExprKind::Assign { place, .. } if let ExprKind::Local(local) = cx.tree[place].kind => {
            let local = &mut cx.tree[local];
            (local.reads, local.is_assigned) = (local.reads.saturating_sub(1), true);
        }
        ExprKind::Load(place) if cx.ty(place).is_volatile() => {}
        ExprKind::Load(_)
        | ExprKind::Binary { .. }
        | ExprKind::Compare { .. }
        | ExprKind::Unary { .. }
        | ExprKind::Offset { .. }
            if !expr.loc.is_expanded() && !expr.span.0.is_expanded() =>
        {
            warning!(cx, UnusedValue, expr.loc, "the value of this expression is not used")
                .range(expr.span.0, expr.span.1);
        }
        _ => {}
    }
}

/// Warns of a result that points into the frame which the function is leaving.
#[inline]
pub(super) fn returned(cx: &mut Context, value: ExprId) {
    let ExprKind::Address(place) = cx.tree[value].kind else { return };
    if let ExprKind::Local(local) = cx.tree[convert::whole_object(cx, place)].kind
        && let Some(name) = cx.tree[local].name
    {
        let (first, last) = cx.tree[value].span;
        warning!(
            cx,
            ReturnLocalAddress,
            first,
            "the address of the local variable '{}' is returned",
            cx.text(name)
        )
        .range(first, last);
    }
}

/// Remembers whether the typedef, member or enumerator that is declared at `loc` is deprecated.
#[inline]
pub(in crate::front) fn note_deprecated(cx: &mut Context, attributes: &Attributes, loc: Loc) {
    if attributes.flags.contains(SymbolFlags::DEPRECATED) {
        cx.deprecated.insert(loc);
    }
}

/// Warns if the typedef or enumerator `name` is deprecated.
#[inline]
pub(in crate::front) fn use_of_name(cx: &mut Context, name: Name, loc: Loc) {
    if !cx.deprecated.is_empty()
        && let Some(declared) = cx.lookup(name).map(|binding| binding.loc)
    {
        use_of(cx, name, declared, loc);
    }
}

/// Warns if the `name` that was `declared` there is deprecated.
#[inline]
pub(super) fn use_of(cx: &mut Context, name: Name, declared: Loc, loc: Loc) {
    if cx.deprecated.contains(&declared) {
        warning!(cx, DeprecatedDeclarations, loc, "'{}' is deprecated", cx.text(name))
            .note(declared, "declared here");
    }
}

/// Warns of `if (a = b)`; a second pair of parentheses says that it is meant.
#[inline]
pub(in crate::front) fn assignment_as_condition(cx: &mut Context, condition: ExprId) {
    let expr = cx.tree[condition];
    if matches!(expr.kind, ExprKind::Assign { place, .. } if cx.tree[place].span.0 == expr.span.0) {
        warning!(
            cx,
            Parentheses,
            expr.loc,
            "assignment used as a condition; add parentheses, or use '=='"
        )
        .range(expr.span.0, expr.span.1);
    }
}
