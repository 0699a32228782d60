//! The syntax of initializers (C11 6.7.9) and compound literals (6.5.2.5).

use super::{Parsed, Parser, expression};
use crate::front::ast::{Expr, ExprId, ExprKind, Id, Initializer, LocalId, Stmt, StmtKind};
use crate::front::check::assign::{self, Purpose};
use crate::front::check::body::{self, Start};
use crate::front::check::declare::{self, Declared, Storage};
use crate::front::check::{builtin, convert, pedantic};
use crate::front::context::{error, warning};
use crate::front::initializer::{self, Builder, Image, Sink, Stores};
use crate::front::symbols::{Linkage, Symbol, SymbolFlags, SymbolId};
use crate::front::types::{Kind, Length, Type, Types};
use crate::source::{Loc, Name, Standard, TokenKind};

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
        p.since(Standard::C23, "empty braces as an initializer");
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
    let choices = builder.take_choices();
    let (ty, stores) = builder.finish(&mut p.cx);
    p.cx.tree[local].ty = ty;
    let initializer = stores.finish(&mut p.cx, ty, loc);
    if p.cx.tree[local].name.is_none() {
        p.cx.tree[initializer].choices = initializer::remember(&mut p.cx, choices);
    }
    if pedantic::is_on(&p.cx) {
        pedantic::stores(&mut p.cx, ty, initializer);
    }
    Ok(initializer)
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
        let whole = builder.braced_type();
        builder.open_brace(&mut p.cx, loc);
        if p.at(TokenKind::RBrace) {
            pedantic::since(&mut p.cx, Standard::C23, loc, "empty braces as an initializer");
        }
        p.until(TokenKind::RBrace, |p| list(p, builder, whole))?;
        builder.close_brace(&mut p.cx, loc);
        return Ok(());
    }
    let (exprs, statements) = (p.cx.tree.all::<Expr>().len(), p.cx.tree.all::<Stmt>().len());
    let value = expression::assignment(p)?;
    if S::IS_STATIC
        && pedantic::is_on(&p.cx)
        && matches!(p.cx.tree[value].kind, ExprKind::CompoundLiteral { .. })
        && !p.cx.types.is_array(p.cx.ty(value))
    {
        let loc = p.cx.tree[value].loc;
        pedantic::extension(&mut p.cx, loc, "the value of a compound literal as a constant");
    }
    builder.value(&mut p.cx, value);
    // A table of millions of elements then needs no more memory than its bytes.
    if S::IS_STATIC && p.cx.tree.all::<Stmt>().len() == statements {
        p.cx.tree.truncate::<Expr>(exprs);
    }
    Ok(())
}

/// Checks that `ty`, which is `whole` or a part of it, may have the list that starts here. Returns
/// whether the attribute `designated_init` applies to it.
#[cold]
fn check_braces(p: &mut Parser, ty: Type, whole: Type) -> bool {
    if ty != whole && p.cx.types.array(ty).is_some_and(|array| array.length == Length::Unknown) {
        p.extension("initializing a flexible array member");
    }
    matches!(p.cx.types.kind(ty), Kind::Record(id) if p.cx.designated_records.contains(&id))
}

fn is_flat(types: &Types, record: Type) -> bool {
    types
        .as_record(record)
        .is_some_and(|it| types.fields(it).iter().all(|field| types.is_scalar(field.ty)))
}

fn list<S: Sink>(p: &mut Parser, builder: &mut Builder<S>, whole: Type) -> Parsed<()> {
    let is_watched = !p.cx.designated_records.is_empty() || pedantic::is_on(&p.cx);
    let mut needs_designators = is_watched && check_braces(p, builder.braced_type(), whole);
    while !p.at(TokenKind::RBrace) {
        if p.at(TokenKind::Identifier) && p.peek().kind == TokenKind::Colon {
            p.extension("a designator with ':'");
            let (name, loc) = p.identifier()?;
            builder.designate_member(&mut p.cx, name, loc);
            p.advance();
        } else if matches!(p.token.kind, TokenKind::Dot | TokenKind::LBracket) {
            p.since(Standard::C99, "a designator");
            designators(p, builder)?;
            if !p.eat(TokenKind::Assign) {
                p.extension("a designator without '='");
            }
        } else if needs_designators {
            warning!(
                p.cx,
                DesignatedInit,
                p.token.loc,
                "this structure's members must be initialized by name"
            );
        }
        let is_braced = p.at(TokenKind::LBrace);
        item(p, builder)?;
        // The next value may be for the rest of a member whose braces are left out.
        needs_designators =
            needs_designators && (is_braced || is_flat(&p.cx.types, builder.braced_type()));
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
