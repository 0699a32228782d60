//! Identifiers in expressions (C11 6.5.1), and what follows from the first use of a symbol.

use super::{builtin, library, linkage, lint, pedantic};
use crate::diagnostics::Warning;
use crate::front::ast::{ExprId, ExprKind};
use crate::front::builtins;
use crate::front::constant::Bits;
use crate::front::context::{Context, error, reject, warning};
use crate::front::scopes::Entity;
use crate::front::symbols::{Linkage, SymbolFlags, SymbolId};
use crate::front::types::{Arity, Length, Qualifiers, Type};
use crate::source::{Loc, Name, Standard};

/// The expression for a name that is bound to `entity`.
#[inline]
pub(in crate::front) fn declared(cx: &mut Context, name: Name, entity: Entity, loc: Loc) -> ExprId {
    match entity {
        Entity::Local(local) => {
            cx.tree[local].reads += 1;
            cx.local_node(local, loc)
        }
        Entity::Symbol(symbol) => global(cx, symbol, loc),
        Entity::Enumerator { value, ty } => {
            lint::use_of_name(cx, name, loc);
            let is_signed = cx.types.integer(ty).is_some_and(|range| range.signed);
            cx.constant_node(if is_signed { value as i64 as Bits } else { value.into() }, ty, loc)
        }
        Entity::Typedef(_) | Entity::Tag(_) => {
            reject!(cx, loc, [], "expected an expression, but '{}' is a type", cx.text(name))
        }
        Entity::Undeclared => cx.error_node(loc),
    }
}

pub(in crate::front) fn global(cx: &mut Context, symbol: SymbolId, loc: Loc) -> ExprId {
    let flags = cx.symbols[symbol].flags;
    if !flags.contains(SymbolFlags::USED) {
        first_use(cx, symbol);
    }
    if flags.intersects(SymbolFlags::DEPRECATED | SymbolFlags::UNAVAILABLE) {
        report_discouraged(cx, symbol, loc);
    }
    cx.node(ExprKind::Global(symbol), cx.symbols[symbol].ty, loc)
}

#[cold]
fn report_discouraged(cx: &mut Context, symbol: SymbolId, loc: Loc) {
    let symbol = cx.symbols[symbol];
    let diagnostic = if symbol.is(SymbolFlags::UNAVAILABLE) {
        error!(cx, loc, "'{}' is unavailable", cx.text(symbol.name))
    } else if cx
        .body
        .function
        .is_some_and(|function| cx.symbols[function].is(SymbolFlags::DEPRECATED))
    {
        return;
    } else {
        warning!(cx, DeprecatedDeclarations, loc, "'{}' is deprecated", cx.text(symbol.name))
    };
    diagnostic.note(symbol.loc, "declared here");
}

/// Looks at a function's name only now, so that prototypes that nothing uses cost nothing.
fn first_use(cx: &mut Context, id: SymbolId) {
    let symbol = cx.symbols[id];
    let mut flags = SymbolFlags::USED;
    if symbol.linkage == Linkage::External && cx.types.is_function(symbol.ty) {
        let name = cx.text(symbol.name);
        flags.set(SymbolFlags::RETURNS_TWICE, returns_twice(name));
        if cx.options.is_builtin(name) {
            flags.set(SymbolFlags::NORETURN, builtins::is_noreturn(name.as_bytes()));
            flags.set(SymbolFlags::INTRINSIC, builtin::declares_intrinsic(cx, id));
        } else if name.starts_with("__") {
            flags.set(SymbolFlags::INTRINSIC, builtin::declares_intrinsic(cx, id));
        }
        if cx.options.settings.optimizes() || cx.settings.optimizes() {
            library::recognise(cx, id);
        }
    }
    if symbol.is(SymbolFlags::ALWAYS_INLINE) && !symbol.is(SymbolFlags::DEFINED) {
        cx.linker.awaited.push(id);
    }
    cx.symbols[id].flags |= flags;
    if symbol.is(SymbolFlags::DEFERRED) {
        cx.linker.wanted.push(id);
    }
}

/// The functions that gcc knows by name to return more than once.
fn returns_twice(name: &str) -> bool {
    matches!(
        name.trim_start_matches('_'),
        "setjmp" | "sigsetjmp" | "savectx" | "vfork" | "getcontext"
    )
}

/// The expression for a name that nothing declares and that is not called.
pub(in crate::front) fn undeclared(cx: &mut Context, name: Name, loc: Loc) -> ExprId {
    if matches!(cx.text(name), "__func__" | "__FUNCTION__" | "__PRETTY_FUNCTION__") {
        match cx.text(name) {
            "__func__" if cx.body.function.is_none() => {
                pedantic::extension(cx, loc, "'__func__' outside a function")
            }
            "__func__" => pedantic::since(cx, Standard::C99, loc, "'__func__'"),
            _ => pedantic::extension(cx, loc, "this name for '__func__'"),
        }
        return function_name(cx, loc);
    }
    let candidates = cx.scopes.all().filter(|binding| {
        matches!(binding.entity, Entity::Local(_) | Entity::Symbol(_) | Entity::Enumerator { .. })
    });
    let hint = header_hint(cx, name)
        .unwrap_or_else(|| cx.suggest(name, candidates.map(|binding| binding.name)));
    cx.bind(name, loc, Entity::Undeclared);
    reject!(cx, loc, [], "use of undeclared identifier '{}'{hint}", cx.text(name))
}

/// The end of a message that names the header of a name that everyone uses.
pub(in crate::front) fn header_hint(cx: &Context, name: Name) -> Option<String> {
    let header = match cx.text(name) {
        "NULL" | "size_t" | "ptrdiff_t" | "wchar_t" | "offsetof" => "stddef",
        "bool" | "true" | "false" => "stdbool",
        "FILE" | "EOF" | "stdin" | "stdout" | "stderr" | "printf" | "fprintf" | "snprintf"
        | "puts" => "stdio",
        "malloc" | "calloc" | "realloc" | "free" | "exit" | "abort" => "stdlib",
        "memcpy" | "memset" | "memcmp" | "strlen" | "strcmp" | "strcpy" => "string",
        "va_list" | "va_start" | "va_end" => "stdarg",
        "errno" => "errno",
        "assert" => "assert",
        text => {
            let width = text.trim_start_matches('u').strip_prefix("int")?;
            matches!(width, "8_t" | "16_t" | "32_t" | "64_t" | "ptr_t").then_some("stdint")?
        }
    };
    Some(format!("; it is declared in <{header}.h>"))
}

/// `__func__`
pub(in crate::front) fn function_name(cx: &mut Context, loc: Loc) -> ExprId {
    let name = cx.body.function.map_or(Name::EMPTY, |function| cx.symbols[function].name);
    let text = cx.text(name).as_bytes().to_vec();
    constant_string(cx, text, loc)
}

/// An array of `const char` that holds `text`.
pub(in crate::front) fn constant_string(cx: &mut Context, mut text: Vec<u8>, loc: Loc) -> ExprId {
    text.push(0);
    let ty =
        cx.types.array_of(Type::CHAR.with(Qualifiers::CONST), Length::Fixed(text.len() as u64));
    let bytes = cx.tree.add_list(&text);
    cx.node(ExprKind::String(bytes), ty, loc)
}

/// Declares a function by calling it (C90 6.3.2.2). One from the C library gets its true prototype.
pub(in crate::front) fn declare_implicitly(cx: &mut Context, name: Name, loc: Loc) -> SymbolId {
    if cx.pp.diagnostics.is_enabled(Warning::ImplicitFunctionDeclaration)
        || cx.at_least(Standard::C23)
    {
        let functions = cx.scopes.all().filter(|binding| matches!(binding.entity, Entity::Symbol(id) if cx.types.is_function(cx.symbols[id].ty)));
        let hint = header_hint(cx, name)
            .unwrap_or_else(|| cx.suggest(name, functions.map(|binding| binding.name)));
        if cx.at_least(Standard::C23) {
            error!(cx, loc, "call to undeclared function '{}'{hint}", cx.text(name));
        } else {
            warning!(
                cx,
                ImplicitFunctionDeclaration,
                loc,
                "implicit declaration of function '{}'{hint}",
                cx.text(name)
            );
        }
    }
    let symbol = linkage::find(cx, name).unwrap_or_else(|| {
        let ty = match builtins::library_signature(cx.text(name).as_bytes()) {
            Some(signature) if cx.options.is_builtin(cx.text(name)) => {
                builtin::function_type(cx, signature)
            }
            _ => cx.types.function(Type::INT, [], Arity::Unspecified),
        };
        let symbol = linkage::add(cx, name, ty, loc, Linkage::External);
        cx.symbols[symbol].flags |= SymbolFlags::IMPLICIT;
        symbol
    });
    cx.bind(name, loc, Entity::Symbol(symbol));
    symbol
}
