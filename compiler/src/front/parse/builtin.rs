//! The built-in functions: those with a syntax of their own, and the calls of the others.

use super::{Parsed, Parser, declarator, expression, postfix};
use crate::front::ast::{ExprId, ExprKind};
use crate::front::builtins::{self, Builtin, Entry, Scalar, Signature, Special};
use crate::front::check::{self, access, call, convert, identifier, shuffle, type_generic};
use crate::front::constant::evaluate::{self, Value};
use crate::front::constant::{Bits, float};
use crate::front::context::{Context, reject, warning};
use crate::front::types::{FloatFormat, Kind, Type};
use crate::source::{Loc, Name, TokenKind};

/// The expression that starts with `name`, which has been read, if that is built in.
pub(super) fn builtin(p: &mut Parser, name: Name, loc: Loc) -> Option<Parsed<ExprId>> {
    Some(match builtins::lookup(p.cx.text(name).as_bytes())? {
        Entry::Intrinsic { builtin, signature } => intrinsic_call(p, builtin, signature, loc),
        Entry::Special(special) => p.parenthesized(|p| special_form(p, special, loc)),
        Entry::Library { name, signature } => {
            let name = String::from_utf8_lossy(name).into_owned();
            library_call(p, &name, signature, loc)
        }
    })
}

pub(super) fn intrinsic_call(
    p: &mut Parser,
    builtin: Builtin,
    signature: Signature,
    loc: Loc,
) -> Parsed<ExprId> {
    if builtin == Builtin::Alloca {
        warning!(p.cx, Alloca, p.cx.pp.sources.expansion_site(loc), "use of 'alloca'");
    }
    p.expect(TokenKind::LParen)?;
    let call = postfix::with_arguments(p, |cx, arguments| {
        check::builtin::intrinsic(cx, builtin, signature, arguments, loc)
    })?;
    Ok(p.spanning(loc, call))
}

fn library_call(p: &mut Parser, name: &str, signature: Signature, loc: Loc) -> Parsed<ExprId> {
    let name = p.cx.pp.names.intern(name);
    let function = check::builtin::library_function(&mut p.cx, name, signature, loc);
    if !p.eat(TokenKind::LParen) {
        return Ok(function);
    }
    postfix::with_arguments(p, |cx, arguments| call::call(cx, function, arguments, loc))
}

/// What a special form has in its parentheses.
fn special_form(p: &mut Parser, special: Special, loc: Loc) -> Parsed<ExprId> {
    Ok(match special {
        Special::VaArg => va_arg(p, loc)?,
        Special::Offsetof => offsetof(p, loc)?,
        Special::TypesCompatible => {
            let left = declarator::unevaluated_type_name(p)?;
            p.expect(TokenKind::Comma)?;
            let right = declarator::unevaluated_type_name(p)?;
            p.cx.constant_node(
                p.cx.types.compatible_unqualified(left, right).into(),
                Type::INT,
                loc,
            )
        }
        Special::ChooseExpr => choose_expr(p, loc)?,
        Special::ClassifyType => {
            let operand = p.unevaluated(expression::assignment)?;
            p.cx.constant_node(
                check::builtin::type_class(&p.cx, p.cx.ty(operand)).into(),
                Type::INT,
                loc,
            )
        }
        Special::Complex => complex(p, loc)?,
        Special::TypeGeneric => {
            postfix::with_argument_list(p, |cx, operands| type_generic::call(cx, operands, loc))?
        }
        Special::Shuffle => {
            postfix::with_argument_list(p, |cx, operands| shuffle::by_mask(cx, operands, loc))?
        }
        Special::ShuffleVector => {
            postfix::with_argument_list(p, |cx, operands| shuffle::by_indices(cx, operands, loc))?
        }
        Special::ConvertVector => {
            let operand = expression::assignment(p)?;
            p.expect(TokenKind::Comma)?;
            let ty = declarator::unevaluated_type_name(p)?;
            shuffle::convert_lanes(&mut p.cx, operand, ty, loc)
        }
        Special::Line => {
            let sources = &p.cx.pp.sources;
            let line =
                sources.position(sources.expansion_site(loc)).map_or(0, |position| position.line);
            p.cx.constant_node(line.into(), Type::INT, loc)
        }
        Special::File => {
            let sources = &p.cx.pp.sources;
            let path = sources
                .position(sources.expansion_site(loc))
                .map(|position| p.cx.pp.remap(position.path).into_os_string().into_encoded_bytes());
            let string = identifier::constant_string(&mut p.cx, path.unwrap_or_default(), loc);
            convert::value(&mut p.cx, string)
        }
        Special::Function => {
            let string = identifier::function_name(&mut p.cx, loc);
            convert::value(&mut p.cx, string)
        }
        Special::Infinity(scalar) => floating(&mut p.cx, scalar, loc, float::infinity),
        Special::QuietNan(scalar) => {
            let payload = nan_payload(p)?;
            floating(&mut p.cx, scalar, loc, |format| float::quiet_nan(format, payload))
        }
        Special::SignalingNan(scalar) => {
            let payload = nan_payload(p)?;
            floating(&mut p.cx, scalar, loc, |format| float::signaling_nan(format, payload))
        }
    })
}

fn floating(
    cx: &mut Context,
    scalar: Scalar,
    loc: Loc,
    make: impl FnOnce(FloatFormat) -> Bits,
) -> ExprId {
    let ty = check::builtin::scalar_type(cx, scalar);
    cx.constant_node(cx.types.float_format(ty).map_or(0, make), ty, loc)
}

/// The number in the string that `__builtin_nan` takes, unless it is empty.
fn nan_payload(p: &mut Parser) -> Parsed<Option<u128>> {
    let string = expression::constant(p)?;
    let text =
        check::builtin::literal_text(&p.cx, string).and_then(|bytes| str::from_utf8(bytes).ok());
    let payload = text.map(|text| text.trim_end_matches('\0')).map(|text| {
        match text.strip_prefix("0x").or(text.strip_prefix("0X")).or(text.strip_prefix("0X")) {
            _ if text.is_empty() => Ok(None),
            Some(digits) => u128::from_str_radix(digits, 16).map(Some),
            None => {
                u128::from_str_radix(text, if text.starts_with('0') { 8 } else { 10 }).map(Some)
            }
        }
    });
    payload.and_then(Result::ok).ok_or_else(|| {
        p.fail(
            p.previous,
            "the payload of a NaN must be a string literal that holds a number or nothing",
        )
    })
}

fn va_arg(p: &mut Parser, loc: Loc) -> Parsed<ExprId> {
    let list = expression::assignment(p)?;
    p.expect(TokenKind::Comma)?;
    let pending = p.cx.pending_sizes.len();
    let (ty, cx) = (declarator::type_name(p)?.unqualified(), &mut p.cx);
    let list = check::builtin::va_list_address(cx, list);
    if !cx.types.is_complete(ty) || cx.types.is_array(ty) {
        return Ok(reject!(cx, loc, [], "'va_arg' cannot read a value of type {}", cx.quote(ty)));
    }
    // A narrow type is undefined here, but the argument that was meant has been promoted.
    let passed = if cx.types.is_arithmetic(ty) { cx.types.promoted_argument(ty) } else { ty };
    let argument = cx.node(ExprKind::VaArg(list), passed, loc);
    let argument = if passed == ty { argument } else { convert::exactly_to(cx, argument, ty) };
    Ok(convert::after_pending_sizes(cx, pending, argument))
}

/// The address of the member in an object at address 0, which may depend on run-time indices.
fn offsetof(p: &mut Parser, loc: Loc) -> Parsed<ExprId> {
    let ty = declarator::unevaluated_type_name(p)?;
    p.expect(TokenKind::Comma)?;
    let null = p.cx.node(ExprKind::Constant(0), Type::VOID_POINTER, loc);
    let object = p.cx.node(ExprKind::Deref(null), ty, loc);
    let (name, at) = p.identifier()?;
    let member = access::member(&mut p.cx, object, name, at);
    let (member, cx) = (postfix::suffixes(p, member)?, &mut p.cx);
    let address = access::address_of(cx, member, loc);
    Ok(match evaluate::value(cx, address) {
        Some(Value::Scalar(offset)) => cx.size_node(offset as u64, loc),
        _ => convert::exactly_to(cx, address, cx.types.size_t()),
    })
}

fn choose_expr(p: &mut Parser, loc: Loc) -> Parsed<ExprId> {
    let selector = expression::constant(p)?;
    let role = "the condition of '__builtin_choose_expr'";
    let truth = evaluate::required_integer(&mut p.cx, selector, role).map(|value| value != 0);
    let mut chosen = None;
    for arm in [Some(true), Some(false)] {
        p.expect(TokenKind::Comma)?;
        if truth == arm {
            chosen = Some(expression::assignment(p)?);
        } else {
            p.unevaluated(expression::assignment)?;
        }
    }
    Ok(chosen.unwrap_or_else(|| p.cx.error_node(loc)))
}

fn complex(p: &mut Parser, loc: Loc) -> Parsed<ExprId> {
    let real = expression::assignment(p)?;
    p.expect(TokenKind::Comma)?;
    let (imaginary, cx) = (expression::assignment(p)?, &mut p.cx);
    let (real, imaginary) = (convert::value(cx, real), convert::value(cx, imaginary));
    if !matches!(cx.kind_of(real), Kind::Float(_)) || cx.kind_of(real) != cx.kind_of(imaginary) {
        return Ok(reject!(
            cx,
            loc,
            [real, imaginary],
            "the parts of a complex number must have one real floating type"
        ));
    }
    let ty = cx.types.complex_of(cx.ty(real));
    Ok(cx.node(ExprKind::MakeComplex { real, imaginary }, ty, loc))
}
