//! Finds the functions that ask for the sizes of objects, themselves or through what they inline.

use super::{call, settings};
use crate::front::ast::{Asm, Expr, ExprKind, Local};
use crate::front::builtins::Builtin;
use crate::front::context::Context;
use crate::front::symbols::{Linkage, Marks, SymbolFlags, SymbolId};

/// The most expressions in a function that is inlined for the sake of its checks.
const MAX_WRAPPER_SIZE: usize = 60;

/// The most bytes that its locals and values in memory add to the frame of each caller.
const MAX_WRAPPER_FRAME: u64 = 128;

/// Marks `function`, whose tree is the context's. The calls for which `is_expanded` holds are inlined.
pub(in crate::front) fn mark(
    cx: &mut Context,
    function: SymbolId,
    is_expanded: impl Fn(SymbolId) -> bool,
) {
    let all = Marks::MEASURES | Marks::MEASURES_AT_RUN_TIME;
    let marks_of = |expr: &Expr| match expr.kind {
        ExprKind::Builtin { builtin: Builtin::ObjectSize, .. } => Marks::MEASURES,
        ExprKind::Builtin { builtin: Builtin::DynamicObjectSize, .. } => all,
        ExprKind::Call { callee, .. } => (call::direct_callee(cx, callee))
            .filter(|&callee| is_expanded(callee))
            .map_or(Marks::empty(), |callee| cx.symbols.details(callee).marks & all),
        _ => Marks::empty(),
    };
    let mut marks: Marks = cx.tree.all::<Expr>().iter().map(marks_of).collect();
    marks.set(Marks::WRAPS_CHECK, !marks.is_empty() && is_wrapper(cx, function));
    let details = cx.symbols.details_mut(function);
    details.marks = (details.marks - all - Marks::WRAPS_CHECK) | marks;
}

/// Whether a function takes a pointer, and is small and plain enough to run in its caller's frame.
fn is_wrapper(cx: &Context, function: SymbolId) -> bool {
    let (symbol, settings) = (cx.symbols[function], settings::of(cx, function));
    let is_plain = |expr: &Expr| match expr.kind {
        ExprKind::Builtin { builtin, .. } => {
            use Builtin::{ConstantP, DynamicObjectSize, Expect, ObjectSize};
            matches!(builtin, ObjectSize | DynamicObjectSize | ConstantP | Expect)
        }
        ExprKind::Global(used) => !cx.symbols[used].is(SymbolFlags::RETURNS_TWICE),
        _ => true,
    };
    let locals = cx.tree.all::<Local>().iter().map(|local| local.ty);
    let is_copy = |expr: &&Expr| !expr.kind.is_place() && !cx.types.is_scalar(expr.ty);
    let copies = cx.tree.all::<Expr>().iter().filter(is_copy).map(|expr| expr.ty);
    let frame =
        locals.chain(copies).fold(0, |frame: u64, ty| match cx.types.has_variable_size(ty) {
            true => u64::MAX,
            false => frame.saturating_add(cx.types.size_of(ty)),
        });
    let is_final = symbol.is(SymbolFlags::INLINE)
        || symbol.linkage == Linkage::Internal && settings.inlines_unasked;
    settings == cx.options.settings
        && settings.optimizes()
        && is_final
        && !symbol.is(SymbolFlags::NOINLINE | SymbolFlags::WEAK | SymbolFlags::REALIGNS_STACK)
        && cx.tree.all::<Expr>().len() <= MAX_WRAPPER_SIZE
        && !symbol.is(SymbolFlags::ALWAYS_INLINE | SymbolFlags::NEEDS_CALLER)
        && frame <= MAX_WRAPPER_FRAME
        && cx.tree.all::<Asm>().is_empty()
        && cx.tree.all::<Expr>().iter().all(is_plain)
        && cx.tree.parameters.iter().any(|&local| cx.types.pointee(cx.tree[local].ty).is_some())
}
