//! Calls into the C library that gcc takes as constants, where their results are exact.

use rustc_apfloat::Round;

use super::builtin::literal_text;
use super::{convert, linkage, operator};
use crate::front::ast::{BinaryOp, ExprId, ExprKind};
use crate::front::constant::{self, Bits, float};
use crate::front::context::Context;
use crate::front::symbols::SymbolId;
use crate::front::types::{FloatFormat, Type};
use crate::source::Loc;

/// The value, of type `ty`, that `function` gives for these arguments.
#[inline]
pub(super) fn result(
    cx: &mut Context,
    function: SymbolId,
    arguments: &[ExprId],
    ty: Type,
    loc: Loc,
) -> Option<ExprId> {
    match cx.tree[*arguments.first()?].kind {
        ExprKind::Load(_) => None,
        _ if cx.types.is_integer(ty) => {
            Some(cx.constant_node(text_query(cx, function, arguments)? as Bits, ty, loc))
        }
        _ if cx.types.pointee(ty).is_some() => {
            let index = cx.size_node(search(cx, function, arguments)? as u64, loc);
            let found = operator::offset(cx, BinaryOp::Add, arguments[0], index, loc);
            Some(convert::exactly_to(cx, found, ty))
        }
        _ => Some(cx.constant_node(mathematics(cx, function, arguments, ty)?, ty, loc)),
    }
}

fn name<'a>(cx: &'a Context, function: SymbolId) -> &'a str {
    cx.text(cx.symbols[function].name)
}

/// A string literal up to its first zero, which is included.
fn string<'a>(cx: &'a Context, pointer: ExprId) -> Option<&'a [u8]> {
    let text = literal_text(cx, pointer)?;
    Some(&text[..=memchr::memchr(0, text)?])
}

fn text_query(cx: &Context, function: SymbolId, arguments: &[ExprId]) -> Option<i128> {
    let count = |argument| usize::try_from(cx.constant(argument)?).ok();
    let answer = match (name(cx, function), arguments) {
        ("strlen", &[text]) => string(cx, text)?.len() as i128 - 1,
        ("strcmp", &[a, b]) => string(cx, a)?.cmp(string(cx, b)?) as i128,
        ("strncmp", &[a, b, most]) => {
            let start = |text| Some(string(cx, text)?.iter().take(count(most)?));
            start(a)?.cmp(start(b)?) as i128
        }
        ("memcmp", &[a, b, size]) => {
            let start = |text| literal_text(cx, text)?.get(..count(size)?);
            start(a)?.cmp(start(b)?) as i128
        }
        _ => return None,
    };
    let answer =
        cx.types.integer(cx.types.signature(cx.symbols[function].ty)?.result)?.wrap(answer);
    linkage::is_from_library(cx, function).then_some(answer)
}

/// Where in its first argument a function finds a character.
fn search(cx: &Context, function: SymbolId, arguments: &[ExprId]) -> Option<usize> {
    let &[text, character] = arguments else { return None };
    let find = match name(cx, function) {
        "strchr" => memchr::memchr,
        "strrchr" => memchr::memrchr,
        _ => return None,
    };
    let is_narrow = cx.types.size_of(cx.types.pointee(cx.ty(text))?) == 1;
    find(cx.constant(character)? as u8, string(cx, text)?)
        .filter(|_| is_narrow && linkage::is_from_library(cx, function))
}

fn mathematics(cx: &Context, function: SymbolId, arguments: &[ExprId], ty: Type) -> Option<Bits> {
    let format = cx.types.float_format(ty)?;
    let operand =
        cx.constant(arguments[0]).filter(|_| cx.types.compatible(cx.ty(arguments[0]), ty))?;
    if constant::is_signaling(&cx.types, operand, ty) {
        return None;
    }
    let stem = match format {
        FloatFormat::Single => name(cx, function).strip_suffix('f')?,
        FloatFormat::Double => name(cx, function),
        FloatFormat::X87 | FloatFormat::Quad => name(cx, function).strip_suffix('l')?,
        FloatFormat::DoubleDouble => return None,
    };
    let value = match (stem, &arguments[1..]) {
        ("floor", []) => float::to_integral(format, operand, Round::TowardNegative),
        ("ceil", []) => float::to_integral(format, operand, Round::TowardPositive),
        ("trunc", []) => float::to_integral(format, operand, Round::TowardZero),
        ("round", []) => float::to_integral(format, operand, Round::NearestTiesToAway),
        ("sqrt", []) => float::square_root(format, operand).filter(|&root| {
            !cx.settings.rounding_math || float::is_square(format, operand, root)
        })?,
        ("ldexp" | "scalbn", &[exponent]) if cx.types.compatible(cx.ty(exponent), Type::INT) => {
            float::scaled(format, operand, cx.constant(exponent)? as i32)?
        }
        _ => return None,
    };
    linkage::is_from_library(cx, function).then_some(value)
}
