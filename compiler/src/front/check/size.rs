//! `sizeof` and `_Alignof` (C11 6.5.3.4).

use super::convert;
use crate::front::ast::{BinaryOp, ExprId, ExprKind, StmtId, StmtKind};
use crate::front::context::{Context, reject};
use crate::front::types::{Array, Kind, Length, Type};
use crate::source::Loc;

/// The size of a complete type, computed at run time if it is variable.
pub(in crate::front) fn of_complete(cx: &mut Context, ty: Type, loc: Loc) -> ExprId {
    let Some(Array { element, length }) =
        cx.types.array(ty).filter(|_| cx.types.has_variable_size(ty))
    else {
        return cx.size_node(cx.types.size_of(ty), loc);
    };
    let left = match length {
        Length::Fixed(length) => cx.size_node(length, loc),
        Length::Variable(local) => convert::load_local(cx, local, loc),
        Length::Unknown | Length::Unspecified => {
            return reject!(cx, loc, [], "the length of {} is not known here", cx.quote(ty));
        }
    };
    let right = of_complete(cx, element, loc);
    cx.node(ExprKind::Binary { op: BinaryOp::Multiply, left, right }, cx.types.size_t(), loc)
}

/// Hands the lengths within `ty` from the closed `block` to the open one, since a value of that
/// type outlives the block.
pub(in crate::front) fn keep_lengths(cx: &mut Context, block: StmtId, ty: Type) {
    let StmtKind::Block { scope: Some(scope), .. } = cx.tree[block].kind else { return };
    let types = &cx.types;
    let inner = |&ty: &Type| {
        let element = || Some(types.array(ty)?.element);
        types.pointee(ty).or_else(element).or_else(|| Some(types.signature(ty)?.result))
    };
    let lengths: Vec<_> = std::iter::successors(Some(ty), inner)
        .filter_map(|ty| match types.array(ty)?.length {
            Length::Variable(local) => Some(local),
            _ => None,
        })
        .collect();
    if !lengths.is_empty() {
        let locals = cx.tree[cx.tree[scope].locals].iter();
        let (kept, own): (Vec<_>, Vec<_>) = locals.partition(|local| lengths.contains(local));
        cx.tree[scope].locals = cx.tree.add_list(&own);
        kept.into_iter().for_each(|local| cx.body.add_local(local));
    }
}

/// Whether `operator` applies to `ty`; reports it if not.
fn is_measurable(cx: &mut Context, ty: Type, operator: &str, loc: Loc) -> bool {
    match cx.types.kind(ty) {
        Kind::Error => false,
        Kind::Record(_) | Kind::Enum(_) | Kind::Array(_) if !cx.types.is_complete(ty) => {
            reject!(cx, loc, [], "'{operator}' is applied to the incomplete type {}", cx.quote(ty));
            false
        }
        _ => true,
    }
}

pub(in crate::front) fn of_type(cx: &mut Context, ty: Type, loc: Loc) -> ExprId {
    if is_measurable(cx, ty, "sizeof", loc) { of_complete(cx, ty, loc) } else { cx.error_node(loc) }
}

pub(in crate::front) fn of_expression(cx: &mut Context, operand: ExprId, loc: Loc) -> ExprId {
    if convert::is_place(cx, operand) && convert::bit_field(cx, operand).is_some() {
        return reject!(cx, loc, [operand], "'sizeof' is applied to a bit-field");
    }
    if let Some(bits) = convert::bit_field(cx, operand) {
        return cx.size_node(u64::from(bits.width).div_ceil(8).next_power_of_two(), loc);
    }
    let size = of_type(cx, cx.ty(operand), loc);
    if !cx.types.has_variable_size(cx.ty(operand)) {
        return size;
    }
    let left = convert::value(cx, operand);
    cx.node(ExprKind::Comma { left, right: size }, cx.ty(size), loc)
}

pub(in crate::front) fn alignment_of_type(cx: &mut Context, ty: Type, loc: Loc) -> ExprId {
    if cx.types.is_array(ty) || is_measurable(cx, ty, "_Alignof", loc) {
        cx.size_node(cx.types.align_of(ty).into(), loc)
    } else {
        cx.error_node(loc)
    }
}

/// GNU C gives a variable or member the alignment that it was declared with.
pub(in crate::front) fn alignment_of_expression(
    cx: &mut Context,
    operand: ExprId,
    loc: Loc,
) -> ExprId {
    let declared = match cx.tree[operand].kind {
        ExprKind::Local(local) => cx.tree[local].align,
        ExprKind::Global(symbol) => cx.symbols.details(symbol).align,
        ExprKind::Member { field, .. } => cx.types.field(field).align,
        _ => 0,
    };
    if declared == 0 {
        alignment_of_type(cx, cx.ty(operand), loc)
    } else {
        cx.size_node(declared.into(), loc)
    }
}
