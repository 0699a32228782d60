//! The warnings, each asked for by name, about functions that lack a prototype.

use super::declare::{Declaration, Storage};
use super::linkage;
use crate::diagnostics::Warning;
use crate::front::builtins;
use crate::front::context::{Context, warning};
use crate::front::symbols::{Linkage, SymbolFlags};
use crate::front::types::{Arity, Type};
use crate::source::Loc;

/// Warns of `()` in a declarator that begins no definition.
pub(in crate::front) fn empty_list(cx: &mut Context, loc: Loc) {
    warning!(cx, StrictPrototypes, loc, "this function declaration is no prototype");
}

/// Checks a function's definition, before it is declared.
#[inline]
pub(super) fn definition(cx: &mut Context, declaration: &Declaration) {
    use Warning::{MissingDeclarations, MissingPrototypes, OldStyleDefinition, StrictPrototypes};
    let warnings = [StrictPrototypes, MissingPrototypes, MissingDeclarations, OldStyleDefinition];
    if warnings.iter().any(|&warning| cx.pp.diagnostics.is_enabled(warning)) {
        check_definition(cx, declaration);
    }
}

fn check_definition(cx: &mut Context, declaration: &Declaration) {
    let Declaration { name, loc, ty, storage, .. } = *declaration;
    let is_prototype =
        |ty: Type| cx.types.signature(ty).is_some_and(|it| it.arity != Arity::Unspecified);
    let earlier = linkage::find(cx, name).map(|id| cx.symbols[id]);
    let text = cx.text(name);
    let is_builtin =
        cx.options.is_builtin(text) && builtins::library_signature(text.as_bytes()).is_some();
    let had_prototype = is_builtin || earlier.is_some_and(|symbol| is_prototype(symbol.ty));
    let is_exported = storage != Storage::Static
        && text != "main"
        && !declaration.has(SymbolFlags::INLINE)
        && earlier.is_none_or(|it| it.linkage == Linkage::External);
    let is_old_style = !is_prototype(ty);
    if is_old_style && !had_prototype && cx.pp.diagnostics.is_enabled(Warning::StrictPrototypes) {
        empty_list(cx, loc);
    } else if is_exported
        && !had_prototype
        && cx.pp.diagnostics.is_enabled(Warning::MissingPrototypes)
    {
        warning!(cx, MissingPrototypes, loc, "no earlier prototype for '{}'", cx.text(name));
    } else if is_exported && !is_builtin && earlier.is_none() {
        warning!(cx, MissingDeclarations, loc, "no earlier declaration of '{}'", cx.text(name));
    }
    if is_old_style {
        warning!(cx, OldStyleDefinition, loc, "'{}' has an old-style definition", cx.text(name));
    }
}
