//! `__builtin_tgmath(functions..., arguments...)`, which calls the member of a family of mathematical
//! functions that suits the arguments (C11 7.25).

use super::{call as calls, convert};
use crate::front::ast::ExprId;
use crate::front::context::{Context, reject};
use crate::front::types::{Kind, Type, Types};
use crate::source::Loc;

pub(in crate::front) fn call(cx: &mut Context, operands: &mut [ExprId], loc: Loc) -> ExprId {
    operands.iter_mut().for_each(|operand| *operand = convert::value(cx, *operand));
    let types: Vec<_> = operands.iter().map(|&operand| cx.ty(operand)).collect();
    if types.iter().any(|&ty| cx.types.is_error(ty)) {
        return cx.error_node(loc);
    }
    match choose(&cx.types, &types) {
        Some((function, first_argument)) => {
            calls::call(cx, operands[function], &mut operands[first_argument..], loc)
        }
        None => {
            reject!(cx, loc, [], "no function of this type-generic macro takes these arguments")
        }
    }
}

/// The positions, among the operands, of the function to call and of its first argument.
fn choose(types: &Types, operands: &[Type]) -> Option<(usize, usize)> {
    let parameters =
        |&pointer: &Type| Some(types.parameters(types.signature(types.pointee(pointer)?)?));
    let count = parameters(operands.first()?)?.len();
    let (functions, arguments) = operands.split_at(operands.len().checked_sub(count)?);
    let family: Vec<_> = functions
        .iter()
        .map(|function| parameters(function).filter(|list| list.len() == count))
        .collect::<Option<_>>()?;
    let varies =
        |&index: &usize| family.iter().any(|list| !types.compatible(list[index], family[0][index]));
    let generic: Vec<_> = (0..count).filter(varies).collect();

    let is_complex = |ty| matches!(types.kind(ty), Kind::Complex(_));
    let floating =
        |ty| if types.is_integer(types.real_part(ty)) { Type::DOUBLE } else { types.real_part(ty) };
    let needs_complex = generic.iter().any(|&index| is_complex(arguments[index]));
    let real = generic
        .iter()
        .map(|&index| floating(arguments[index]))
        .reduce(|a, b| types.common_real(a, b))?;

    let candidates = || {
        let deciding = family.iter().map(|list| list[generic[0]]).enumerate();
        deciding.filter(|&(_, ty)| is_complex(ty) || !needs_complex)
    };
    let exact = candidates()
        .filter(|&(_, ty)| types.compatible(types.real_part(ty), real))
        .min_by_key(|&(_, ty)| is_complex(ty));
    // The functions that round to a narrower type exist only for the wider ones.
    let is_wide_enough =
        |&(_, ty): &(usize, Type)| types.compatible(types.common_real(ty, real), ty);
    let (function, _) = exact.or_else(|| candidates().find(is_wide_enough))?;
    Some((function, functions.len()))
}
