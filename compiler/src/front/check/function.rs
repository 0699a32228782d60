//! Function definitions (C11 6.9.1): their symbol, their parameters and their end.

use super::body::{self, OpenBlock};
use super::declare::{Declaration, Storage};
use super::{
    convert, derive, fallthrough, library, linkage, lint, pedantic, prototypes, reachability,
    settings,
};
use crate::diagnostics::Warning;
use crate::front::ast::{Local, StmtKind, Switch};
use crate::front::context::{Context, error, warning};
use crate::front::scopes::Entity;
use crate::front::symbols::{SymbolFlags, SymbolId};
use crate::front::types::{Arity, Calling, Type};
use crate::source::{Loc, Name};

/// Declares the function whose body follows.
pub(in crate::front) fn define(cx: &mut Context, declaration: &Declaration) -> SymbolId {
    if matches!(declaration.storage, Storage::Typedef | Storage::Auto | Storage::Register) {
        error!(cx, declaration.loc, "a function definition cannot have this storage class");
    }
    prototypes::definition(cx, declaration);
    let id = linkage::declare(cx, declaration);
    if cx.pp.diagnostics.is_enabled(Warning::Main)
        && cx.text(declaration.name) == "main"
        && !cx.options.no_builtin
    {
        pedantic::main(cx, id);
    }
    let symbol = &mut cx.symbols[id];
    if symbol.is(SymbolFlags::DEFINED) {
        // A real definition replaces a GNU `extern inline` one.
        symbol.flags -=
            (SymbolFlags::ALWAYS_INLINE | SymbolFlags::INLINE) - declaration.attributes.flags;
    }
    symbol.flags = (symbol.flags | SymbolFlags::DEFINED) - SymbolFlags::DEFERRED;
    symbol.loc = declaration.loc;
    if symbol.is(SymbolFlags::USED) && !symbol.is(SymbolFlags::INLINE_ONLY) {
        library::disown(cx, id);
    }
    settings::inherit_features(cx, id);
    if cx.types.signature(declaration.ty).is_some_and(|it| it.calling == Calling::GoAbi0) {
        error!(
            cx,
            declaration.loc, "a 'go_abi0' function must be defined in Go assembly, not in C"
        );
    }
    if let Some(result) = cx.types.signature(declaration.ty).map(|signature| signature.result)
        && !cx.types.is_void(result)
        && !cx.types.is_complete(result)
    {
        error!(
            cx,
            declaration.loc,
            "the function's result has the incomplete type {}",
            cx.quote(result)
        );
    }
    id
}

/// Opens the outermost block of `function`, with what its parameter list has `bound` in scope again.
pub(in crate::front) fn begin(
    cx: &mut Context,
    function: SymbolId,
    bound: &[(Name, Loc, Entity)],
    loc: Loc,
) -> OpenBlock {
    cx.body.function = Some(function);
    cx.settings = settings::of(cx, function);
    let block = body::open_block(cx, loc);
    for &(name, loc, entity) in bound {
        cx.bind(name, loc, entity);
    }
    block
}

/// Gives a parameter of an old-style definition the type that its declaration names.
pub(in crate::front) fn declare_old_style_parameter(
    cx: &mut Context,
    name: Name,
    ty: Type,
    loc: Loc,
) {
    match cx.scopes.ordinary_in_innermost(name, &cx.pp.names).map(|binding| binding.entity) {
        Some(Entity::Local(local)) => cx.tree[local].ty = derive::parameter_type(cx, ty),
        _ => _ = error!(cx, loc, "'{}' is not one of the function's parameters", cx.text(name)),
    }
}

/// Makes the parameters of an old-style definition arrive as callers pass them: promoted, or as an
/// earlier prototype says. Each that differs is converted into a local.
pub(in crate::front) fn receive_old_style(cx: &mut Context, function: SymbolId) {
    let (ty, loc) = (cx.symbols[function].ty, cx.symbols[function].loc);
    let prototype =
        cx.types.signature(ty).filter(|signature| signature.arity != Arity::Unspecified);
    if prototype
        .is_some_and(|prototype| cx.types.parameters(prototype).len() != cx.tree.parameters.len())
    {
        error!(cx, loc, "the number of parameters does not match the prototype {}", cx.quote(ty));
        return;
    }
    for index in 0..cx.tree.parameters.len() {
        let local = cx.tree.parameters[index];
        let (declared, loc) = (cx.tree[local].ty.unqualified(), cx.tree[local].loc);
        let promoted = cx.types.promoted_argument(declared);
        let passed = prototype.map_or(promoted, |prototype| cx.types.parameters(prototype)[index]);
        if cx.types.compatible(passed, declared) {
            continue;
        }
        if !cx.types.compatible(passed, promoted) {
            error!(
                cx,
                loc,
                "parameter has type {}, but the prototype says {}",
                cx.quote(declared),
                cx.quote(passed)
            );
        }
        cx.tree.parameters[index] = cx.tree.add(Local::new(None, passed, loc));
        cx.body.add_local(local);
        let incoming = convert::load_local(cx, cx.tree.parameters[index], loc);
        let (value, start) = (convert::to(cx, incoming, declared), cx.body.start(loc));
        body::add(cx, StmtKind::Assign { local, value }, start);
    }
    if let (None, Some(signature)) = (prototype, cx.types.signature(ty)) {
        let passed = cx.tree.parameters.iter().map(|&local| cx.tree[local].ty.unqualified());
        let implied = cx.types.function(signature.result, passed, Arity::Fixed);
        cx.symbols.details_mut(function).old_style = Some(implied);
    }
}

/// Checks the parameters, and evaluates the lengths in their types.
pub(in crate::front) fn enter(cx: &mut Context, loc: Loc) {
    for index in 0..cx.tree.parameters.len() {
        let parameter = cx.tree.parameters[index];
        let Local { ty, loc, .. } = cx.tree[parameter];
        if !cx.types.is_complete(ty) {
            error!(cx, loc, "parameter has the incomplete type {}", cx.quote(ty));
            cx.tree[parameter].ty = Type::ERROR;
        }
    }
    body::flush_sizes(cx, 0, cx.body.start(loc));
}

/// Closes the outermost block at the brace `end`.
pub(in crate::front) fn end(cx: &mut Context, function: SymbolId, block: OpenBlock, end: Loc) {
    let (symbol, result) = (cx.symbols[function], body::result_type(cx));
    if cx.text(symbol.name) == "main" && cx.types.is_integer(result) {
        let (zero, start) = (cx.constant_node(0, result, end), cx.body.start(end));
        body::add(cx, StmtKind::Return(Some(zero)), start);
    }
    let statement = body::close_block(cx, block);
    (cx.tree.body, cx.tree.end) = (Some(statement), end);
    body::finish(cx);
    cx.settings = cx.options.settings;
    lint::unused_parameters(cx);
    if pedantic::is_on(cx) {
        pedantic::inline_body(cx, function);
    }
    if cx.pp.diagnostics.is_enabled(Warning::ImplicitFallthrough)
        && !cx.tree.all::<Switch>().is_empty()
        && !cx.pp.diagnostics.has_errors()
    {
        fallthrough::check(cx, statement);
    }
    let looks_for_return =
        cx.pp.diagnostics.is_enabled(Warning::ReturnType) && !cx.pp.diagnostics.has_errors();
    if looks_for_return && !cx.types.is_void(result) && reachability::completes(cx, statement) {
        warning!(
            cx,
            ReturnType,
            end,
            "control reaches the end of '{}', which returns {}",
            cx.text(symbol.name),
            cx.quote(result)
        );
    }
}
