//! The built-in functions that rearrange or convert the lanes of vectors.

use super::{convert, vector};
use crate::front::ast::{ExprId, ExprKind};
use crate::front::builtins::Builtin;
use crate::front::constant::{self, evaluate};
use crate::front::context::{Context, reject};
use crate::front::types::Type;
use crate::source::Loc;

/// `__builtin_shuffle(a, mask)` or `__builtin_shuffle(a, b, mask)`
pub(in crate::front) fn by_mask(cx: &mut Context, operands: &mut [ExprId], loc: Loc) -> ExprId {
    operands.iter_mut().for_each(|operand| *operand = convert::value(cx, *operand));
    let (&mut [first @ second, mask] | &mut [first, second, mask]) = operands else {
        return reject!(cx, loc, [], "'__builtin_shuffle' takes one or two vectors and a mask");
    };
    let ty = cx.ty(first);
    let Some((element, lanes)) =
        cx.types.vector(ty).filter(|_| vector::converts_implicitly(cx, cx.ty(second), ty))
    else {
        return reject!(cx, loc, [first, second], "only vectors of one type can be shuffled");
    };
    let suits = |(index, count): (Type, u16)| {
        count == lanes
            && cx.types.is_integer(index)
            && cx.types.size_of(index) == cx.types.size_of(element)
    };
    if !cx.types.vector(cx.ty(mask)).is_some_and(suits) {
        let (at, ty) = (cx.tree[mask].span.0, cx.quote(ty));
        return reject!(
            cx,
            at,
            [mask],
            "the mask must have integer lanes as many and as wide as those of {ty}"
        );
    }
    let sources = &operands[..operands.len() - 1];
    match constant::vector::lanes(cx, mask) {
        Some(indices) => {
            let count = sources.len() * usize::from(lanes);
            pick(cx, sources, indices.iter().map(|&index| index as usize % count), ty, loc)
        }
        None => node(cx, Builtin::Shuffle, operands, ty, loc),
    }
}

/// `__builtin_shufflevector(a, b, indices...)`
pub(in crate::front) fn by_indices(cx: &mut Context, operands: &mut [ExprId], loc: Loc) -> ExprId {
    operands.iter_mut().for_each(|operand| *operand = convert::value(cx, *operand));
    let &mut [first, second, ref written @ ..] = operands else {
        return reject!(cx, loc, [], "'__builtin_shufflevector' takes two vectors and indices");
    };
    let shapes = cx.types.vector(cx.ty(first)).zip(cx.types.vector(cx.ty(second)));
    let Some(((element, m), (_, n))) = shapes.filter(|&((a, _), (b, _))| cx.types.compatible(a, b))
    else {
        return reject!(
            cx,
            loc,
            [first, second],
            "only vectors of one element type can be shuffled"
        );
    };
    let Some(lanes) = u16::try_from(written.len()).ok().filter(|lanes| lanes.is_power_of_two())
    else {
        return reject!(cx, loc, [], "the number of indices must be a power of two");
    };
    let (count, mut indices) = (i128::from(m) + i128::from(n), Vec::new());
    for &expr in written {
        // -1 asks for no lane in particular.
        let Some(index) = evaluate::integer(cx, expr).filter(|index| (-1..count).contains(index))
        else {
            let at = cx.tree[expr].span.0;
            return reject!(cx, at, [expr], "an index must be a constant from -1 to {}", count - 1);
        };
        indices.push(index.max(0) as usize);
    }
    let ty = if lanes == m { cx.ty(first) } else { cx.types.vector_of(element, lanes) };
    pick(cx, &[first, second], indices.into_iter(), ty, loc)
}

/// `__builtin_convertvector(operand, ty)`
pub(in crate::front) fn convert_lanes(
    cx: &mut Context,
    operand: ExprId,
    ty: Type,
    loc: Loc,
) -> ExprId {
    let operand = convert::value(cx, operand);
    match cx.types.vector(cx.ty(operand)).zip(cx.types.vector(ty)) {
        Some(((_, m), (_, n))) if m == n => {
            node(cx, Builtin::ConvertLanes, &[operand], ty.unqualified(), loc)
        }
        _ if cx.types.is_error(ty) => cx.error_node(loc),
        _ => {
            let (from, to) = (cx.quote_type_of(operand), cx.quote(ty));
            reject!(cx, loc, [operand], "{from} and {to} are not vectors with equally many lanes")
        }
    }
}

fn pick(
    cx: &mut Context,
    sources: &[ExprId],
    indices: impl Iterator<Item = usize>,
    ty: Type,
    loc: Loc,
) -> ExprId {
    let mut operands = sources.to_vec();
    operands.extend(indices.map(|index| cx.node(ExprKind::Constant(index as u64), Type::INT, loc)));
    node(cx, Builtin::PickLanes { sources: sources.len() as u8 }, &operands, ty, loc)
}

fn node(cx: &mut Context, builtin: Builtin, operands: &[ExprId], ty: Type, loc: Loc) -> ExprId {
    let arguments = cx.tree.add_list(operands);
    cx.node(ExprKind::Builtin { builtin, arguments }, ty, loc)
}
