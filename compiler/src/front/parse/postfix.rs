//! Primary expressions and postfix operators (C11 6.5.1, 6.5.2).

use smallvec::SmallVec;

use super::cursor::MAX_NESTING;
use super::{Parsed, Parser, builtin, declarator, expression};
use crate::diagnostics::Warning;
use crate::front::ast::{BinaryOp, ExprId, ExprKind, Update};
use crate::front::check::{self, access, assign, call, convert, identifier, pedantic};
use crate::front::context::{Context, error, reject};
use crate::front::literal;
use crate::front::scopes::Entity;
use crate::front::symbols::SymbolFlags;
use crate::front::types::Type;
use crate::source::{Loc, Name, Token, TokenKind};

pub(super) fn postfix(p: &mut Parser) -> Parsed<ExprId> {
    let operand = match p.token.kind {
        TokenKind::Identifier => named(p)?,
        TokenKind::Number => {
            let token = p.advance();
            literal::number(&mut p.cx, token)
        }
        _ => rarer_primary(p)?,
    };
    suffixes(p, operand)
}

#[inline(never)]
fn rarer_primary(p: &mut Parser) -> Parsed<ExprId> {
    let token = p.token;
    let operand = match token.kind {
        TokenKind::StringLiteral => {
            let pieces = string_pieces(p)?;
            let string = literal::string(&mut p.cx, &pieces);
            return Ok(p.spanning(token.loc, string));
        }
        TokenKind::Generic => {
            pedantic::keyword(&mut p.cx, token);
            p.advance();
            let selected = p.parenthesized(generic_selection)?;
            return Ok(p.spanning(token.loc, selected));
        }
        TokenKind::CharLiteral => literal::character(&mut p.cx, token),
        TokenKind::True => p.cx.node(ExprKind::Constant(1), Type::BOOL, token.loc),
        TokenKind::False => p.cx.node(ExprKind::Constant(0), Type::BOOL, token.loc),
        TokenKind::Nullptr => p.cx.node(ExprKind::Constant(0), Type::NULLPTR, token.loc),
        _ => return Err(p.expected("an expression")),
    };
    p.advance();
    Ok(operand)
}

/// One or more adjacent string literals.
pub(super) fn string_pieces(p: &mut Parser) -> Parsed<SmallVec<[Token; 4]>> {
    let mut pieces = SmallVec::new();
    while p.at(TokenKind::StringLiteral) {
        pieces.push(p.advance());
    }
    if pieces.is_empty() { Err(p.expected("a string literal")) } else { Ok(pieces) }
}

#[inline]
fn named(p: &mut Parser) -> Parsed<ExprId> {
    let token = p.advance();
    let (name, loc) = (token.name(), token.loc);
    let Some(entity) = p.cx.lookup(name).map(|binding| binding.entity) else {
        return unbound(p, name, loc);
    };
    bound(p, name, entity, loc)
}

#[inline]
fn bound(p: &mut Parser, name: Name, entity: Entity, loc: Loc) -> Parsed<ExprId> {
    let operand = identifier::declared(&mut p.cx, name, entity, loc);
    match entity {
        Entity::Symbol(symbol)
            if p.cx.symbols[symbol].flags & (SymbolFlags::INTRINSIC | SymbolFlags::DEFINED)
                == SymbolFlags::INTRINSIC =>
        {
            match check::builtin::intrinsic_named(&p.cx, name) {
                Some((intrinsic, signature)) if p.at(TokenKind::LParen) => {
                    builtin::intrinsic_call(p, intrinsic, signature, loc)
                }
                _ => Ok(operand),
            }
        }
        _ => Ok(operand),
    }
}

/// A name without a declaration: built in, a function that a call declares, or a mistake.
#[inline(never)]
fn unbound(p: &mut Parser, name: Name, loc: Loc) -> Parsed<ExprId> {
    if let Some(builtin) = builtin::builtin(p, name, loc) {
        return builtin.map(|expr| p.spanning(loc, expr));
    }
    if let Some(function) = check::intrinsic::function(&mut p.cx, name, loc) {
        return Ok(function);
    }
    if !p.at(TokenKind::LParen) {
        return Ok(identifier::undeclared(&mut p.cx, name, loc));
    }
    if p.cx.text(name).starts_with("__builtin_") {
        p.cx.bind(name, loc, Entity::Undeclared);
        return Err(
            p.fail(loc, &format!("the built-in function '{}' is not supported", p.cx.text(name)))
        );
    }
    let symbol = identifier::declare_implicitly(&mut p.cx, name, loc);
    bound(p, name, Entity::Symbol(symbol), loc)
}

/// The postfix operators after `operand`.
#[inline]
pub(super) fn suffixes(p: &mut Parser, operand: ExprId) -> Parsed<ExprId> {
    if is_suffix(p.token.kind) { some_suffixes(p, operand) } else { Ok(operand) }
}

#[inline]
fn is_suffix(kind: TokenKind) -> bool {
    use TokenKind::{Arrow, Dot, LBracket, LParen, MinusMinus, PlusPlus};
    matches!(kind, Arrow | Dot | LBracket | LParen | PlusPlus | MinusMinus)
}

fn some_suffixes(p: &mut Parser, mut operand: ExprId) -> Parsed<ExprId> {
    let first = p.cx.tree[operand].span.0;
    for _ in p.depth..=MAX_NESTING {
        let Token { kind, loc, .. } = p.advance();
        let applied = match kind {
            TokenKind::Arrow => {
                p.identifier().map(|(name, loc)| access::arrow(&mut p.cx, operand, name, loc))?
            }
            TokenKind::Dot => {
                p.identifier().map(|(name, loc)| access::member(&mut p.cx, operand, name, loc))?
            }
            TokenKind::LBracket => {
                let index = p.until(TokenKind::RBracket, expression::expression)?;
                access::subscript(&mut p.cx, operand, index, loc)
            }
            TokenKind::LParen => {
                let call =
                    with_arguments(p, |cx, arguments| call::call(cx, operand, arguments, loc))?;
                if p.cx.pp.diagnostics.is_enabled(Warning::Nonnull) {
                    check::arguments::nonnull(&mut p.cx, call);
                }
                call
            }
            TokenKind::PlusPlus => {
                assign::step(&mut p.cx, BinaryOp::Add, Update::Old, operand, loc)
            }
            _ => assign::step(&mut p.cx, BinaryOp::Subtract, Update::Old, operand, loc),
        };
        operand = p.spanning(first, applied);
        if !is_suffix(p.token.kind) {
            return Ok(operand);
        }
    }
    Err(p.too_deep())
}

/// Reads the arguments after an opening parenthesis, and gives them to `apply`.
#[inline]
pub(super) fn with_arguments<T>(
    p: &mut Parser,
    apply: impl FnOnce(&mut Context, &mut [ExprId]) -> T,
) -> Parsed<T> {
    p.until(TokenKind::RParen, |p| with_argument_list(p, apply))
}

/// Reads arguments up to a closing parenthesis, and gives them to `apply`.
#[inline]
pub(super) fn with_argument_list<T>(
    p: &mut Parser,
    apply: impl FnOnce(&mut Context, &mut [ExprId]) -> T,
) -> Parsed<T> {
    let first = p.stacks.arguments.len();
    argument_list(p)?;
    let result = apply(&mut p.cx, &mut p.stacks.arguments[first..]);
    p.stacks.arguments.truncate(first);
    Ok(result)
}

fn argument_list(p: &mut Parser) -> Parsed<()> {
    let mut more = !p.at(TokenKind::RParen);
    while more {
        let argument = expression::assignment(p)?;
        p.stacks.arguments.push(argument);
        more = p.eat(TokenKind::Comma);
    }
    if p.at(TokenKind::RParen) { Ok(()) } else { Err(p.expected("',' or ')'")) }
}

/// What `_Generic` has in its parentheses (C11 6.5.1.1).
fn generic_selection(p: &mut Parser) -> Parsed<ExprId> {
    let control = p.unevaluated(expression::assignment)?;
    let control = convert::value(&mut p.cx, control);
    let exact = convert::type_of_width(&p.cx, control);
    let controlling = exact.unwrap_or(p.cx.ty(control).unqualified());
    let mut seen = SmallVec::<[Type; 16]>::new();
    let (mut matching, mut default) = (None, None);
    while p.eat(TokenKind::Comma) {
        let loc = p.token.loc;
        let ty = if p.eat(TokenKind::Default) { None } else { Some(declarator::type_name(p)?) };
        p.expect(TokenKind::Colon)?;
        if let Some(ty) =
            ty.filter(|&ty| !p.cx.types.is_complete(ty) || p.cx.types.is_variably_modified(ty))
        {
            error!(
                p.cx,
                loc,
                "an association of '_Generic' needs a complete type of constant size, not {}",
                p.cx.quote(ty)
            );
        }
        let is_match = ty.is_some_and(|ty| p.cx.types.compatible(ty, controlling));
        let arm = if is_match {
            expression::assignment(p)?
        } else {
            p.unevaluated(expression::assignment)?
        };
        let is_repeated = match ty {
            Some(ty) => {
                !p.cx.types.is_error(ty)
                    && seen.iter().any(|&earlier| p.cx.types.compatible(earlier, ty))
            }
            None => default.replace(arm).is_some(),
        };
        if is_repeated {
            error!(p.cx, loc, "this association of '_Generic' repeats an earlier one");
        }
        seen.extend(ty.filter(|&ty| !p.cx.types.is_error(ty)));
        matching = matching.or(is_match.then_some(arm));
    }
    let cx = &mut p.cx;
    // With gcc nothing but `default` matches such a bit-field.
    let selected = if exact.is_some() { matching.or(default) } else { default.or(matching) };
    let selected = selected.filter(|_| !cx.types.is_error(controlling));
    Ok(selected.unwrap_or_else(|| {
        reject!(
            cx,
            cx.tree[control].span.0,
            [control],
            "no association of '_Generic' matches {}",
            cx.quote(controlling)
        )
    }))
}
