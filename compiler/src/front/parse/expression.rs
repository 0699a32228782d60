//! Expressions, from the comma down to the unary operators (C11 6.5.3 to 6.5.17).

use smallvec::SmallVec;

use super::{Parsed, Parser, declarator, initializer, postfix, specifier, statement};
use crate::diagnostics::Warning;
use crate::front::ast::{BinaryOp, CompareOp, ExprId, ExprKind, Part, UnaryOp, Update};
use crate::front::check::condition::{self, Logical};
use crate::front::check::{access, assign, body, convert, operator, pedantic, size};
use crate::front::constant::evaluate;
use crate::front::context::Context;
use crate::front::types::Type;
use crate::source::{Loc, Standard, Token, TokenKind};

/// The most arms in one chain of `?:`, which later stages may walk by recursion.
const MAX_CONDITIONAL_CHAIN: usize = 100_000;

pub(super) fn expression(p: &mut Parser) -> Parsed<ExprId> {
    let first = p.token.loc;
    let mut left = assignment(p)?;
    while p.at(TokenKind::Comma) {
        let loc = p.advance().loc;
        let right = assignment(p)?;
        let both = condition::comma(&mut p.cx, left, right, loc);
        left = p.spanning(first, both);
    }
    Ok(left)
}

pub(super) fn assignment(p: &mut Parser) -> Parsed<ExprId> {
    let first = p.token.loc;
    let place = conditional(p)?;
    let op = match p.token.kind {
        TokenKind::Assign => None,
        TokenKind::PlusAssign => Some(BinaryOp::Add),
        TokenKind::MinusAssign => Some(BinaryOp::Subtract),
        TokenKind::StarAssign => Some(BinaryOp::Multiply),
        TokenKind::SlashAssign => Some(BinaryOp::Divide),
        TokenKind::PercentAssign => Some(BinaryOp::Remainder),
        TokenKind::AmpAssign => Some(BinaryOp::And),
        TokenKind::PipeAssign => Some(BinaryOp::Or),
        TokenKind::CaretAssign => Some(BinaryOp::Xor),
        TokenKind::ShlAssign => Some(BinaryOp::ShiftLeft),
        TokenKind::ShrAssign => Some(BinaryOp::ShiftRight),
        _ => return Ok(place),
    };
    assignment_rest(p, op, place, first)
}

#[inline(never)]
fn assignment_rest(
    p: &mut Parser,
    op: Option<BinaryOp>,
    place: ExprId,
    first: Loc,
) -> Parsed<ExprId> {
    let loc = p.advance().loc;
    let operand = p.nested(assignment)?;
    let assigned = match op {
        None => assign::simple(&mut p.cx, place, operand, loc),
        Some(op) => assign::compound(&mut p.cx, op, place, operand, loc),
    };
    Ok(p.spanning(first, assigned))
}

/// The value of a conditional expression, which is what the grammar calls a constant expression.
pub(super) fn constant(p: &mut Parser) -> Parsed<ExprId> {
    let expr = conditional(p)?;
    let value = convert::value(&mut p.cx, expr);
    pedantic::integer_constant(&mut p.cx, value);
    Ok(value)
}

/// A constant, or GNU C's `first ... last`.
pub(super) fn constant_range(p: &mut Parser) -> Parsed<(ExprId, Option<ExprId>)> {
    let first = constant(p)?;
    if !p.at(TokenKind::Ellipsis) {
        return Ok((first, None));
    }
    p.extension("a range of values");
    p.advance();
    Ok((first, Some(constant(p)?)))
}

/// An integer constant expression that plays `role`; nothing if it is not one.
pub(super) fn integer_constant(p: &mut Parser, role: &str) -> Parsed<Option<i128>> {
    let value = constant(p)?;
    Ok(evaluate::required_integer(&mut p.cx, value, role))
}

#[inline]
fn conditional(p: &mut Parser) -> Parsed<ExprId> {
    let test = binary(p, 1)?;
    if p.at(TokenKind::Question) { conditional_chain(p, test) } else { Ok(test) }
}

/// `last ? a : b ? c : d`, read in a loop and built from its end.
#[inline(never)]
fn conditional_chain(p: &mut Parser, mut last: ExprId) -> Parsed<ExprId> {
    let (mut arms, outside) = (SmallVec::<[_; 4]>::new(), p.cx.unevaluated);
    while p.at(TokenKind::Question) {
        if arms.len() == MAX_CONDITIONAL_CHAIN {
            return Err(p.fail(
                p.token.loc,
                &format!("a chain of '?:' has more than {MAX_CONDITIONAL_CHAIN} arms"),
            ));
        }
        let (first, loc) = (p.cx.tree[last].span.0, p.advance().loc);
        let test = condition::scalar(&mut p.cx, last);
        let truth = condition::known(&p.cx, test);
        if p.at(TokenKind::Colon) {
            p.extension("'?:' without its middle");
        }
        let (test, then) = match truth {
            _ if p.at(TokenKind::Colon) => match evaluate::truth(&p.cx, test) {
                Some(true) => (p.cx.constant_node(1, Type::INT, loc), test),
                _ if convert::bit_field(&p.cx, test).is_some() => {
                    let promoted = convert::promote(&mut p.cx, test);
                    convert::reusable(&mut p.cx, promoted)
                }
                _ => convert::reusable(&mut p.cx, test),
            },
            Some(false) => (test, p.unevaluated(|p| p.nested(expression))?),
            _ => (test, p.nested(expression)?),
        };
        p.expect(TokenKind::Colon)?;
        arms.push((first, test, then, loc));
        p.cx.unevaluated += u32::from(truth == Some(true));
        last = binary(p, 1)?;
    }
    p.cx.unevaluated = outside;
    for (first, test, then, loc) in arms.into_iter().rev() {
        let chosen = condition::conditional(&mut p.cx, test, then, last, loc);
        last = p.spanning(first, chosen);
    }
    Ok(last)
}

#[derive(Clone, Copy)]
enum Infix {
    Arithmetic(BinaryOp),
    Compare(CompareOp),
    Logical(Logical),
}

/// A binary operator and its precedence.
#[inline]
fn infix(kind: TokenKind) -> Option<(u8, Infix)> {
    Some(match kind {
        TokenKind::PipePipe => (1, Infix::Logical(Logical::Or)),
        TokenKind::AmpAmp => (2, Infix::Logical(Logical::And)),
        TokenKind::Pipe => (3, Infix::Arithmetic(BinaryOp::Or)),
        TokenKind::Caret => (4, Infix::Arithmetic(BinaryOp::Xor)),
        TokenKind::Amp => (5, Infix::Arithmetic(BinaryOp::And)),
        TokenKind::EqEq => (6, Infix::Compare(CompareOp::Equal)),
        TokenKind::Ne => (6, Infix::Compare(CompareOp::NotEqual)),
        TokenKind::Lt => (7, Infix::Compare(CompareOp::Less)),
        TokenKind::Le => (7, Infix::Compare(CompareOp::LessEqual)),
        TokenKind::Gt => (7, Infix::Compare(CompareOp::Greater)),
        TokenKind::Ge => (7, Infix::Compare(CompareOp::GreaterEqual)),
        TokenKind::Shl => (8, Infix::Arithmetic(BinaryOp::ShiftLeft)),
        TokenKind::Shr => (8, Infix::Arithmetic(BinaryOp::ShiftRight)),
        TokenKind::Plus => (9, Infix::Arithmetic(BinaryOp::Add)),
        TokenKind::Minus => (9, Infix::Arithmetic(BinaryOp::Subtract)),
        TokenKind::Star => (10, Infix::Arithmetic(BinaryOp::Multiply)),
        TokenKind::Slash => (10, Infix::Arithmetic(BinaryOp::Divide)),
        TokenKind::Percent => (10, Infix::Arithmetic(BinaryOp::Remainder)),
        _ => return None,
    })
}

/// Operands joined by operators of at least the precedence `least`.
#[inline]
fn binary(p: &mut Parser, least: u8) -> Parsed<ExprId> {
    let left = cast(p)?;
    if infix(p.token.kind).is_some() { binary_rest(p, left, least) } else { Ok(left) }
}

#[inline(never)]
fn binary_rest(p: &mut Parser, mut left: ExprId, least: u8) -> Parsed<ExprId> {
    let first = p.cx.tree[left].span.0;
    while let Some((precedence, op)) =
        infix(p.token.kind).filter(|&(precedence, _)| precedence >= least)
    {
        let loc = p.advance().loc;
        let mut is_skipped = false;
        if let Infix::Logical(op) = op {
            left = condition::scalar(&mut p.cx, left);
            is_skipped = condition::known(&p.cx, left) == Some(op.decisive());
        }
        p.cx.unevaluated += u32::from(is_skipped);
        let right = binary(p, precedence + 1)?;
        p.cx.unevaluated -= u32::from(is_skipped);
        let both = match op {
            Infix::Arithmetic(op) => operator::binary(&mut p.cx, op, left, right, loc),
            Infix::Compare(op) => operator::compare(&mut p.cx, op, left, right, loc),
            Infix::Logical(op) => condition::logical(&mut p.cx, op, left, right, loc),
        };
        left = p.spanning(first, both);
    }
    Ok(left)
}

/// A cast expression, which includes the unary ones.
#[inline]
pub(super) fn cast(p: &mut Parser) -> Parsed<ExprId> {
    match p.token.kind {
        TokenKind::Identifier
        | TokenKind::Number
        | TokenKind::StringLiteral
        | TokenKind::CharLiteral => postfix::postfix(p),
        _ => prefixed(p),
    }
}

/// What a parenthesis at the start of an operand opens.
enum Group {
    /// A type name that no braces follow.
    Type(Type),
    /// An expression or compound literal, with the postfix operators after it.
    Operand(ExprId),
}

fn group(p: &mut Parser) -> Parsed<Group> {
    let (first, pending) = (p.advance().loc, p.cx.pending_sizes.len());
    let operand = if specifier::starts_type(p, p.token) {
        let (ty, storage) = p.until(TokenKind::RParen, declarator::literal_type_name)?;
        if !p.at(TokenKind::LBrace) {
            return Ok(Group::Type(declarator::without_storage(p, ty, storage, first)));
        }
        pedantic::since(&mut p.cx, Standard::C99, first, "a compound literal");
        initializer::compound_literal(p, ty, storage, pending, first)?
    } else if p.at(TokenKind::LBrace) {
        pedantic::extension(&mut p.cx, first, "a statement expression");
        p.until(TokenKind::RParen, statement::statement_expression)?
    } else {
        p.until(TokenKind::RParen, expression)?
    };
    let operand = p.spanning(first, operand);
    postfix::suffixes(p, operand).map(Group::Operand)
}

fn prefixed(p: &mut Parser) -> Parsed<ExprId> {
    let (loc, pending) = (p.token.loc, p.cx.pending_sizes.len());
    let expr = match p.token.kind {
        TokenKind::LParen => match group(p)? {
            Group::Operand(operand) => return Ok(operand),
            Group::Type(ty) => {
                let mut operand = p.nested(cast)?;
                if pedantic::is_on(&p.cx) {
                    operand = convert::value(&mut p.cx, operand);
                    pedantic::cast(&mut p.cx, operand, ty, loc);
                }
                let converted = convert::cast(&mut p.cx, operand, ty, loc);
                convert::after_pending_sizes(&mut p.cx, pending, converted)
            }
        },
        TokenKind::Sizeof | TokenKind::Alignof => p.nested(measure)?,
        TokenKind::AmpAmp => label_address(p)?,
        TokenKind::Amp
        | TokenKind::Star
        | TokenKind::Bang
        | TokenKind::Plus
        | TokenKind::Minus
        | TokenKind::Tilde
        | TokenKind::PlusPlus
        | TokenKind::MinusMinus
        | TokenKind::Real
        | TokenKind::Imag => unary(p)?,
        TokenKind::Extension => {
            let outer = std::mem::replace(&mut p.cx.in_extension, true);
            let operand = unary(p);
            p.cx.in_extension = outer;
            operand?
        }
        _ => return postfix::postfix(p),
    };
    Ok(p.spanning(loc, expr))
}

fn unary(p: &mut Parser) -> Parsed<ExprId> {
    let token = p.advance();
    let (operand, cx, loc) = (p.nested(cast)?, &mut p.cx, token.loc);
    Ok(match token.kind {
        TokenKind::Amp => access::address_of(cx, operand, loc),
        TokenKind::Star => access::dereference(cx, operand, loc),
        TokenKind::Bang => condition::not(cx, operand, loc),
        TokenKind::Plus => operator::unary(cx, None, operand, loc),
        TokenKind::Minus => operator::unary(cx, Some(UnaryOp::Negate), operand, loc),
        TokenKind::Tilde => operator::unary(cx, Some(UnaryOp::Complement), operand, loc),
        TokenKind::PlusPlus => assign::step(cx, BinaryOp::Add, Update::New, operand, loc),
        TokenKind::MinusMinus => assign::step(cx, BinaryOp::Subtract, Update::New, operand, loc),
        TokenKind::Real => access::part(cx, Part::Real, operand, loc),
        TokenKind::Imag => access::part(cx, Part::Imaginary, operand, loc),
        _ => operand,
    })
}

/// `sizeof` and `_Alignof`
fn measure(p: &mut Parser) -> Parsed<ExprId> {
    let (keyword, pending) = (p.advance(), p.cx.pending_sizes.len());
    let operand = p.unevaluated(|p| {
        if p.at(TokenKind::LParen) { group(p) } else { cast(p).map(Group::Operand) }
    })?;
    let (cx, loc) = (&mut p.cx, keyword.loc);
    if pedantic::is_on(cx) || pedantic::heeds(cx, Warning::PointerArith) {
        check_measure(cx, keyword, &operand);
    }
    let measured = match (keyword.kind, operand) {
        (TokenKind::Sizeof, Group::Type(ty)) => size::of_type(cx, ty, loc),
        (TokenKind::Sizeof, Group::Operand(operand)) => size::of_expression(cx, operand, loc),
        (_, Group::Type(ty)) if is_standard(cx, keyword) => required_alignment(cx, ty, loc),
        (_, Group::Type(ty)) => size::alignment_of_type(cx, ty, loc),
        (_, Group::Operand(operand)) => size::alignment_of_expression(cx, operand, loc),
    };
    if cx.constant(measured).is_some() {
        cx.pending_sizes.truncate(pending);
    }
    Ok(convert::after_pending_sizes(cx, pending, measured))
}

#[cold]
fn check_measure(cx: &mut Context, keyword: Token, operand: &Group) {
    pedantic::keyword(cx, keyword);
    let ty = match *operand {
        Group::Type(ty) => ty,
        Group::Operand(operand) if keyword.kind == TokenKind::Sizeof => cx.ty(operand),
        Group::Operand(_) if is_standard(cx, keyword) => {
            return pedantic::extension(cx, keyword.loc, "'_Alignof' on an expression");
        }
        Group::Operand(_) => return,
    };
    if is_standard(cx, keyword) || cx.types.is_void(ty) {
        pedantic::sized(cx, ty, keyword.loc);
    }
}

/// Whether a keyword is spelled as in ISO C, rather than in GNU C's way with two underscores.
pub(super) fn is_standard(cx: &Context, keyword: Token) -> bool {
    !cx.text(keyword.name()).starts_with("__")
}

/// `_Alignof (ty)`, which may be less than `__alignof__ (ty)`.
pub(super) fn required_alignment(cx: &mut Context, ty: Type, loc: Loc) -> ExprId {
    let checked = size::alignment_of_type(cx, ty, loc);
    cx.constant(checked).map_or(checked, |_| cx.size_node(cx.required_align(ty).into(), loc))
}

/// `&&label`
fn label_address(p: &mut Parser) -> Parsed<ExprId> {
    p.extension("the address of a label");
    let loc = p.advance().loc;
    if p.cx.body.function.is_none() {
        return Err(p.fail(loc, "the address of a label can be taken only inside a function"));
    }
    let (name, at) = p.identifier()?;
    let label = body::addressed_label(&mut p.cx, name, at);
    Ok(p.cx.node(ExprKind::LabelAddress(label), Type::VOID_POINTER, loc))
}
