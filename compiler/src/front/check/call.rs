//! Function calls (C11 6.5.2.2).

use super::assign::{self, Purpose};
use super::{convert, format, known_call};
use crate::diagnostics::Warning;
use crate::front::ast::{ExprId, ExprKind};
use crate::front::context::{Context, reject};
use crate::front::symbols::SymbolId;
use crate::front::types::{Arity, Kind, Record, Type};
use crate::source::Loc;

/// The function that the value `callee` names outright.
pub(in crate::front) fn direct_callee(cx: &Context, callee: ExprId) -> Option<SymbolId> {
    let ExprKind::Address(place) = cx.tree[callee].kind else { return None };
    if let ExprKind::Global(symbol) = cx.tree[place].kind { Some(symbol) } else { None }
}

/// `callee(arguments)`. The arguments are converted where they lie.
pub(in crate::front) fn call(
    cx: &mut Context,
    callee: ExprId,
    arguments: &mut [ExprId],
    loc: Loc,
) -> ExprId {
    let callee = convert::value(cx, callee);
    let Some(signature) =
        cx.types.pointee(cx.ty(callee)).and_then(|function| cx.types.signature(function))
    else {
        return reject!(
            cx,
            loc,
            [callee],
            "called object of type {} is not a function",
            cx.quote_type_of(callee)
        );
    };
    let named = cx.types.parameters(signature).len();
    if arguments.len() < named || (arguments.len() > named && signature.arity == Arity::Fixed) {
        return wrong_count(
            cx,
            direct_callee(cx, callee),
            (named, signature.arity),
            arguments,
            loc,
        );
    }
    for (index, argument) in arguments.iter_mut().enumerate() {
        *argument = match cx.types.parameters(signature).get(index) {
            Some(&parameter) => named_argument(cx, *argument, parameter),
            None => unnamed_argument(cx, *argument),
        };
    }
    let result = signature.result.unqualified();
    if let Some(function) = direct_callee(cx, callee) {
        if cx.pp.diagnostics.is_enabled(Warning::Format) {
            format::check(cx, function, arguments);
        }
        if let Some(constant) = known_call::result(cx, function, arguments, result, loc) {
            return constant;
        }
    }
    if !cx.types.is_void(result) && !cx.types.is_complete(result) {
        return reject!(
            cx,
            loc,
            [callee],
            "the called function returns the incomplete type {}",
            cx.quote(result)
        );
    }
    let arguments = cx.tree.add_list(arguments);
    cx.node(ExprKind::Call { callee, arguments }, result, loc)
}

#[cold]
pub(in crate::front) fn wrong_count(
    cx: &mut Context,
    function: Option<SymbolId>,
    (named, arity): (usize, Arity),
    arguments: &[ExprId],
    loc: Loc,
) -> ExprId {
    let (given, bound) = (arguments.len(), if arity == Arity::Variadic { "at least " } else { "" });
    let (amount, at) =
        arguments.get(named).map_or(("few", loc), |&extra| ("many", cx.tree[extra].span.0));
    let declared = function.map(|function| cx.symbols[function].loc);
    let diagnostic = cx.pp.diagnostics.error(
        at,
        format_args!("too {amount} arguments in call: expected {bound}{named}, have {given}"),
    );
    if let Some(declared) = declared {
        diagnostic.note(declared, "declared here");
    }
    cx.error_node(loc)
}

#[inline]
fn named_argument(cx: &mut Context, argument: ExprId, parameter: Type) -> ExprId {
    let Kind::Record(id) = cx.types.kind(parameter) else {
        return assign::convert_for(cx, argument, parameter, Purpose::Pass);
    };
    let (argument, record) = (convert::value(cx, argument), cx.types.record(id));
    if record.transparent
        && let Some(first) = cx.types.fields(record).first().map(|field| field.ty)
    {
        if cx.kind_of(argument) == Kind::Record(id) {
            let whole = ExprKind::Member { base: argument, field: record.field_at(0) };
            let member = cx.implicit(whole, first, argument);
            return convert::value(cx, member);
        }
        if let Some(member) = transparent_member(cx, record, argument) {
            let argument = assign::convert_for(cx, argument, member, Purpose::Pass);
            return convert::to(cx, argument, first);
        }
    }
    assign::convert_for(cx, argument, parameter, Purpose::Pass)
}

/// The type of the member of a transparent union that takes `argument`.
fn transparent_member(cx: &Context, record: &Record, argument: ExprId) -> Option<Type> {
    let from = cx.ty(argument);
    let takes = |member: &Type| match (cx.types.kind(from), cx.types.kind(*member)) {
        (_, Kind::Pointer(_)) if convert::is_null_pointer(cx, argument) => true,
        (Kind::Pointer(source), Kind::Pointer(target)) => {
            cx.types.is_void(source)
                || cx.types.is_void(target)
                || cx.types.compatible_unqualified(source, target)
        }
        _ => cx.types.compatible(from, member.unqualified()),
    };
    cx.types.fields(record).iter().map(|field| field.ty).find(takes)
}

/// An argument that no parameter describes.
pub(in crate::front) fn unnamed_argument(cx: &mut Context, argument: ExprId) -> ExprId {
    let argument = convert::value(cx, argument);
    if cx.kind_of(argument) == Kind::Void {
        return reject!(
            cx,
            cx.tree[argument].span.0,
            [argument],
            "an argument cannot have type 'void'"
        );
    }
    convert::promote_argument(cx, argument)
}
