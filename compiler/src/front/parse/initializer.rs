//! The syntax of initializers (C11 6.7.9) and compound literals (6.5.2.5).

use super::{Parsed, Parser, expression};
use crate::front::ast::{Expr, ExprId, ExprKind, Id, Initializer, LocalId, Stmt, StmtKind};
use crate::front::check::assign::{self, Purpose};
use crate::front::check::body::{self, Start};
use crate::front::check::declare::{self, Declared, Storage};
use crate::front::check::{builtin, convert};
use crate::front::context::error;
use crate::front::initializer::{self, Builder, Image, Sink, Stores};
use crate::front::symbols::{Linkage, Symbol, SymbolFlags, SymbolId};
use crate::front::types::Type;
use crate::source::{Loc, Name, TokenKind};

/// Reads the initializer of what was just declared, unless it was `read` already to infer the type.
pub(super) fn initialize(
    p: &mut Parser,
    declared: Declared,
    read: Option<ExprId>,
    start: Start,
) -> Parsed<()> {
    match declared {
        Declared::Local(local) => automatic(p, local, read, start),
        Declared::Static(symbol) => static_object(p, symbol, read),
        Declared::Nothing => fill(p, &mut Builder::new(Type::ERROR, Stores::default()), read),
    }
}

fn automatic(p: &mut Parser, local: LocalId, read: Option<ExprId>, start: Start) -> Parsed<()> {
    let ty = p.cx.tree[local].ty;
    let kind = if p.cx.types.has_variable_size(ty) {
        if !(p.at(TokenKind::LBrace) && p.peek().kind == TokenKind::RBrace) {
            return Err(
                p.fail(start.loc, "an array of variable length can be initialized only with '{}'")
            );
        }
        p.advance();
        p.advance();
        StmtKind::Expr(builtin::clear_array(&mut p.cx, local, start.loc))
    } else if p.cx.types.is_array(ty) || (read.is_none() && p.at(TokenKind::LBrace)) {
        StmtKind::Initialize { local, initializer: stores(p, local, start.loc)? }
    } else {
        let value = read.map_or_else(|| expression::assignment(p), Ok)?;
        StmtKind::Assign {
            local,
            value: assign::convert_for(&mut p.cx, value, ty.unqualified(), Purpose::Initialize),
        }
    };
    body::add(&mut p.cx, kind, start);
    Ok(())
}

/// Reads an initializer into stores, and completes the type of `local`.
fn stores(p: &mut Parser, local: LocalId, loc: Loc) -> Parsed<Id<Initializer>> {
    let mut builder = Builder::new(p.cx.tree[local].ty, Stores::default());
    fill(p, &mut builder, None)?;
    let (ty, stores) = builder.finish(&mut p.cx);
    p.cx.tree[local].ty = ty;
    Ok(stores.finish(&mut p.cx, ty, loc))
}

fn static_object(p: &mut Parser, symbol: SymbolId, read: Option<ExprId>) -> Parsed<()> {
    let Symbol { name, mut ty, loc, .. } = p.cx.symbols[symbol];
    if !p.cx.types.is_complete(ty) && !p.cx.types.is_array(ty) {
        declare::report_incomplete(&mut p.cx, name, ty, loc);
        ty = Type::ERROR;
    }
    p.cx.symbols[symbol].flags |= SymbolFlags::DEFINED;
    let mut builder = Builder::new(ty, Image::default());
    builder.is_exact = p.cx.symbols[symbol].is(SymbolFlags::CONSTEXPR);
    fill(p, &mut builder, read)?;
    let (ty, image) = builder.finish(&mut p.cx);
    p.cx.symbols[symbol].ty = ty;
    initializer::define(&mut p.cx, symbol, image);
    Ok(())
}

/// The braces after `(ty)`. The sizes from index `pending` on are those of `ty`.
pub(super) fn compound_literal(
    p: &mut Parser,
    mut ty: Type,
    storage: Storage,
    pending: usize,
    loc: Loc,
) -> Parsed<ExprId> {
    if p.cx.types.has_variable_size(ty) || (!p.cx.types.is_complete(ty) && !p.cx.types.is_array(ty))
    {
        error!(p.cx, loc, "a compound literal cannot have type {}", p.cx.quote(ty));
        ty = Type::ERROR;
    }
    let literal = if storage == Storage::Static {
        let symbol = p.cx.symbols.add(Symbol::new(Name::EMPTY, ty, loc, Linkage::None));
        p.cx.symbols[symbol].flags |= SymbolFlags::USED;
        static_object(p, symbol, None)?;
        p.cx.node(ExprKind::Global(symbol), p.cx.symbols[symbol].ty, loc)
    } else {
        let local = p.cx.temporary(ty, loc);
        let initializer = stores(p, local, loc)?;
        p.cx.node(ExprKind::CompoundLiteral { local, initializer }, p.cx.tree[local].ty, loc)
    };
    if p.cx.pending_sizes.len() == pending {
        return Ok(literal);
    }
    let (ty, cx) = (p.cx.ty(literal), &mut p.cx);
    let address = convert::address(cx, literal, ty);
    let address = convert::after_pending_sizes(cx, pending, address);
    Ok(cx.node(ExprKind::Deref(address), ty, loc))
}

fn fill<S: Sink>(p: &mut Parser, builder: &mut Builder<S>, read: Option<ExprId>) -> Parsed<()> {
    match read {
        Some(value) => builder.value(&mut p.cx, value),
        None => item(p, builder)?,
    }
    Ok(())
}

/// An expression, or a list in braces.
fn item<S: Sink>(p: &mut Parser, builder: &mut Builder<S>) -> Parsed<()> {
    if p.at(TokenKind::LBrace) {
        let loc = p.advance().loc;
        builder.open_brace(&mut p.cx, loc);
        p.until(TokenKind::RBrace, |p| list(p, builder))?;
        builder.close_brace(&mut p.cx, loc);
        return Ok(());
    }
    let (exprs, statements) = (p.cx.tree.all::<Expr>().len(), p.cx.tree.all::<Stmt>().len());
    let value = expression::assignment(p)?;
    builder.value(&mut p.cx, value);
    // A table of millions of elements then needs no more memory than its bytes.
    if S::IS_STATIC && p.cx.tree.all::<Stmt>().len() == statements {
        p.cx.tree.truncate::<Expr>(exprs);
    }
    Ok(())
}

fn list<S: Sink>(p: &mut Parser, builder: &mut Builder<S>) -> Parsed<()> {
    while !p.at(TokenKind::RBrace) {
        if p.at(TokenKind::Identifier) && p.peek().kind == TokenKind::Colon {
            // GNU C's old spelling of `.name =`.
            let (name, loc) = p.identifier()?;
            builder.designate_member(&mut p.cx, name, loc);
            p.advance();
        } else if matches!(p.token.kind, TokenKind::Dot | TokenKind::LBracket) {
            designators(p, builder)?;
            p.eat(TokenKind::Assign);
        }
        item(p, builder)?;
        if !p.eat(TokenKind::Comma) {
            break;
        }
    }
    Ok(())
}

fn designators<S: Sink>(p: &mut Parser, builder: &mut Builder<S>) -> Parsed<()> {
    loop {
        if p.eat(TokenKind::Dot) {
            let (name, loc) = p.identifier()?;
            builder.designate_member(&mut p.cx, name, loc);
        } else if p.eat(TokenKind::LBracket) {
            let loc = p.token.loc;
            let (first, last) = p.until(TokenKind::RBracket, expression::constant_range)?;
            builder.designate_elements(&mut p.cx, first, last, loc);
        } else {
            return Ok(());
        }
    }
}
