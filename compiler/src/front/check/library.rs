//! Decides which functions are the C library's, for the optimiser to rely on.

use super::{builtin, linkage};
use crate::front::builtins::{self, Conduct};
use crate::front::context::Context;
use crate::front::symbols::{Linkage, Marks, SymbolFlags, SymbolId};
use crate::front::types::{Arity, Type};
use crate::ir::Library;

/// Notes what is known of a function by its name.
pub(super) fn recognise(cx: &mut Context, id: SymbolId) {
    let name = cx.text(cx.symbols[id].name);
    let (conduct, library) = (Conduct::of(name.as_bytes()), Library::named(name));
    if (conduct.is_some() || library.is_some()) && is_genuine(cx, id) {
        use Library::{Printf, PrintfChk, Vprintf, VprintfChk};
        cx.linker.prints |= matches!(library, Some(Printf | PrintfChk | Vprintf | VprintfChk));
        let details = cx.symbols.details_mut(id);
        (details.conduct, details.library) = (conduct, library);
    }
}

/// Takes that back from a function that the unit turns out to define.
pub(super) fn disown(cx: &mut Context, id: SymbolId) {
    let details = cx.symbols.details(id);
    let is_known = details.conduct.is_some() || details.library.is_some();
    if is_known && !is_reserved(cx.text(cx.symbols[id].name)) {
        let details = cx.symbols.details_mut(id);
        (details.conduct, details.library) = (None, None);
        details.marks |= Marks::OWN;
        cx.linker.revised.push(id);
    }
}

/// Whoever defines `__printf_chk` or one of its relatives is the library.
fn is_reserved(name: &str) -> bool {
    name.starts_with("__") && name.ends_with("printf_chk")
}

fn is_genuine(cx: &mut Context, id: SymbolId) -> bool {
    let (symbol, marks) = (cx.symbols[id], cx.symbols.details(id).marks);
    if marks.contains(Marks::SPELLED_BUILTIN) {
        return true;
    }
    let name = cx.text(symbol.name);
    let is_own = marks.contains(Marks::OWN)
        || symbol.is(SymbolFlags::DEFINED) && !symbol.is(SymbolFlags::INLINE_ONLY);
    let is_own = is_own && !is_reserved(name);
    let signature = builtins::library_signature(name.as_bytes())
        .filter(|_| symbol.linkage == Linkage::External && !is_own && cx.options.is_builtin(name));
    signature.is_some_and(|signature| {
        let expected = builtin::function_type(cx, signature);
        is_called_alike(cx, symbol.ty, expected)
    })
}

/// Whether two prototypes differ at most in what their pointers point to.
fn is_called_alike(cx: &Context, declared: Type, expected: Type) -> bool {
    let types = &cx.types;
    let is_alike = |(&a, &b): (&Type, &Type)| {
        types.pointee(a).and(types.pointee(b)).is_some() || types.compatible_unqualified(a, b)
    };
    types.signature(declared).zip(types.signature(expected)).is_some_and(|(a, b)| {
        let parameters = (types.parameters(a), types.parameters(b));
        (a.arity, a.calling) == (b.arity, b.calling)
            && a.arity != Arity::Unspecified
            && parameters.0.len() == parameters.1.len()
            && parameters.0.iter().zip(parameters.1).chain([(&a.result, &b.result)]).all(is_alike)
    })
}

/// Tells the unit which functions the optimiser may call in place of others.
pub(super) fn offer_substitutes(cx: &mut Context) {
    if cx.linker.prints {
        cx.symbols.add_literals_without_newlines(cx.unit);
    }
    for function in Library::SUBSTITUTES {
        let name = cx.pp.names.intern(function.name());
        let symbol = match linkage::find(cx, name) {
            Some(id) if is_genuine(cx, id) && !cx.symbols[id].is(SymbolFlags::WEAK) => {
                linkage::settle(cx, id)
            }
            None if cx.options.is_builtin(function.name()) => {
                cx.unit.named_symbol(function.name().as_bytes())
            }
            _ => continue,
        };
        cx.unit.symbol_mut(symbol).substitute = Some(function);
    }
}
