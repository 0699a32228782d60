//! Statements and blocks (C11 6.8). Each rule adds its statement to the open block.

use smallvec::SmallVec;

use super::declarator::Position;
use super::{Parsed, Parser, asm, attribute, declaration, expression, specifier};
use crate::diagnostics::Warning;
use crate::front::ast::{ExprId, ExprKind, LabelId, StmtId, StmtKind};
use crate::front::check::attributes::Attributes;
use crate::front::check::body::{self, Start};
use crate::front::check::{condition, convert, declare, lint, pedantic, size};
use crate::front::context::reject;
use crate::front::symbols::SymbolFlags;
use crate::front::types::Type;
use crate::ir::Promises;
use crate::source::{Loc, Standard, TokenKind};

/// What a block item turned out to be.
#[derive(Clone, Copy)]
enum Item {
    Expression(ExprId),
    /// Any other statement.
    Statement,
    /// A declaration, a mistake or nothing.
    Other,
}

/// Reads up to the closing brace of a block. If the last item is an expression, it is returned
/// instead of being checked for a useless value.
fn items(p: &mut Parser) -> Item {
    let (checkpoint, mut last) = (p.checkpoint(), Item::Other);
    while !matches!(p.token.kind, TokenKind::RBrace | TokenKind::Eof) {
        discard(p, last);
        last = block_item(p, last).unwrap_or_else(|_| {
            p.recover(checkpoint);
            Item::Other
        });
        p.cx.in_extension = checkpoint.in_extension;
    }
    last
}

#[inline]
fn discard(p: &mut Parser, item: Item) {
    if let Item::Expression(value) = item {
        lint::discarded(&mut p.cx, value);
    }
}

/// Reads up to the closing brace of a block.
pub(super) fn block_items(p: &mut Parser) {
    let last = items(p);
    discard(p, last);
}

fn compound(p: &mut Parser) -> Parsed<()> {
    let loc = p.advance().loc;
    let block = body::open_block(&mut p.cx, loc);
    block_items(p);
    let statement = body::close_block(&mut p.cx, block);
    p.cx.body.push(statement);
    p.expect(TokenKind::RBrace)
}

/// The braces of `({ ... })`.
pub(super) fn statement_expression(p: &mut Parser) -> Parsed<ExprId> {
    let loc = p.token.loc;
    if p.cx.body.function.is_none() {
        return Err(p.fail(loc, "a statement expression is allowed only inside a function"));
    }
    p.advance();
    let block = body::open_block(&mut p.cx, loc);
    p.cx.body.raise_barrier(loc, "a statement expression");
    let value =
        if let Item::Expression(value) = items(p) { p.cx.body.pop().map(|_| value) } else { None };
    let block = body::close_block(&mut p.cx, block);
    if let Some(ty) = value.map(|value| p.cx.ty(value)) {
        size::keep_lengths(&mut p.cx, block, ty);
    }
    p.expect(TokenKind::RBrace)?;
    let is_empty = matches!(p.cx.tree[block].kind, StmtKind::Block { statements, scope: None } if statements.is_empty());
    Ok(match value {
        Some(value) if is_empty && p.cx.constant(value).is_some() => value,
        _ => p.cx.node(
            ExprKind::Statements { block, value },
            value.map_or(Type::VOID, |value| p.cx.ty(value)),
            loc,
        ),
    })
}

fn block_item(p: &mut Parser, last: Item) -> Parsed<Item> {
    let mut attributes = Attributes::default();
    let (label, kind) = (prefixes(p, &mut attributes)?, p.token.kind);
    match kind {
        _ if attributes.rare.as_ref().is_some_and(|rare| rare.must_tail.is_some()) => {
            return attributed(p, &attributes);
        }
        TokenKind::RBrace => {
            label.inspect(|&loc| {
                pedantic::since(&mut p.cx, Standard::C23, loc, "a label at the end of a block")
            });
        }
        TokenKind::StaticAssert => declaration::static_assertion(p)?,
        TokenKind::Label => local_labels(p)?,
        _ if specifier::starts_declaration(p) => {
            if let Some(loc) = label {
                pedantic::since(&mut p.cx, Standard::C23, loc, "a label before a declaration");
            } else if !matches!(last, Item::Other) {
                let what = "a declaration after a statement";
                pedantic::banned(&mut p.cx, Warning::DeclarationAfterStatement, p.token.loc, what);
            }
            declaration::declaration(p, attributes, Position::Inner)?
        }
        TokenKind::Semicolon if attributes.rare.is_some() => null_statement(p, &attributes),
        _ => return unlabeled(p),
    }
    Ok(Item::Other)
}

/// The semicolon after `attributes`, of which `fallthrough` means something.
fn null_statement(p: &mut Parser, attributes: &Attributes) {
    use TokenKind::{Break, Colon, Continue, For, Identifier, If, Return, While};
    p.advance();
    if let Some(loc) = attributes.rare.as_ref().and_then(|rare| rare.fallthrough) {
        let is_misplaced = match p.token.kind {
            Identifier => !specifier::starts_type(p, p.token) && p.peek().kind != Colon,
            kind => matches!(kind, Break | Continue | For | If | Return | While),
        };
        body::fallthrough(&mut p.cx, loc, is_misplaced);
    }
}

/// Reads the labels and attributes before a statement or declaration, and gives the last label's place.
#[inline]
fn prefixes(p: &mut Parser, attributes: &mut Attributes) -> Parsed<Option<Loc>> {
    let mut label = None;
    loop {
        let (kind, loc) = (p.token.kind, p.token.loc);
        match kind {
            TokenKind::Identifier if p.peek().kind == TokenKind::Colon => {
                named_label(p, attributes)?
            }
            TokenKind::Case => {
                p.advance();
                let (low, high) = expression::constant_range(p)?;
                body::case(&mut p.cx, low, high, loc);
                p.expect(TokenKind::Colon)?;
            }
            TokenKind::Default => {
                p.advance();
                body::default(&mut p.cx, loc);
                p.expect(TokenKind::Colon)?;
            }
            TokenKind::Extension => {
                p.eat_extensions();
                continue;
            }
            _ if attribute::at_attributes(p) => {
                attribute::attributes(p, attributes)?;
                continue;
            }
            _ => return Ok(label),
        }
        label = Some(loc);
    }
}

fn named_label(p: &mut Parser, attributes: &mut Attributes) -> Parsed<()> {
    let (name, loc) = p.identifier()?;
    p.advance();
    let label = body::define_label(&mut p.cx, name, loc);
    attribute::attributes(p, attributes)?;
    p.cx.tree[label].used |= attributes.flags.contains(SymbolFlags::MAYBE_UNUSED);
    p.cx.tree[label].is_cold = std::mem::take(&mut attributes.promises).contains(Promises::COLD);
    Ok(())
}

/// `__label__ a, b;`
fn local_labels(p: &mut Parser) -> Parsed<()> {
    pedantic::keyword(&mut p.cx, p.token);
    loop {
        p.advance();
        let (name, loc) = p.identifier()?;
        body::declare_local_label(&mut p.cx, name, loc);
        if !p.at(TokenKind::Comma) {
            return p.expect(TokenKind::Semicolon);
        }
    }
}

/// The statement that another one governs, with its labels.
fn substatement(p: &mut Parser) -> Parsed<StmtId> {
    let start = p.cx.body.start(p.token.loc);
    let mut attributes = Attributes::default();
    prefixes(p, &mut attributes)?;
    if p.at(TokenKind::Semicolon) {
        null_statement(p, &attributes);
    } else {
        let item = attributed(p, &attributes)?;
        discard(p, item);
    }
    Ok(body::take_since(&mut p.cx, start))
}

/// The statement after `attributes`, of which `musttail` means something.
#[inline]
fn attributed(p: &mut Parser, attributes: &Attributes) -> Parsed<Item> {
    let Some(loc) = attributes.rare.as_ref().and_then(|rare| rare.must_tail) else {
        return unlabeled(p);
    };
    if !p.at(TokenKind::Return) {
        return Err(p.fail(loc, "'musttail' applies only to a 'return' statement"));
    }
    let item = unlabeled(p)?;
    body::insist_on_tail_call(&mut p.cx, loc);
    Ok(item)
}

fn unlabeled(p: &mut Parser) -> Parsed<Item> {
    let start = p.cx.body.start(p.token.loc);
    match p.token.kind {
        TokenKind::LBrace => p.nested(compound)?,
        TokenKind::If => in_own_scope(p, if_chain, start)?,
        TokenKind::Switch => in_own_scope(p, switch, start)?,
        TokenKind::While => in_own_scope(p, while_loop, start)?,
        TokenKind::Do => in_own_scope(p, do_loop, start)?,
        TokenKind::For => p.nested(for_loop)?,
        TokenKind::Goto | TokenKind::Break | TokenKind::Continue | TokenKind::Return => {
            jump(p, start)?
        }
        TokenKind::Asm => asm::statement(p, start)?,
        TokenKind::Semicolon => _ = p.advance(),
        _ => {
            let value = expression::expression(p)?;
            let value = convert::value(&mut p.cx, value);
            body::add(&mut p.cx, StmtKind::Expr(value), start);
            return p.expect(TokenKind::Semicolon).map(|()| Item::Expression(value));
        }
    }
    Ok(Item::Statement)
}

/// Since C99, a tag or enumerator that a selection or loop declares ends with it (C11 6.8.4p3).
#[inline]
fn in_own_scope(
    p: &mut Parser,
    rule: fn(&mut Parser, Start) -> Parsed<()>,
    start: Start,
) -> Parsed<()> {
    let depth = p.cx.scopes.depth();
    if p.cx.at_least(Standard::C99) {
        p.cx.scopes.enter();
    }
    p.advance();
    p.nested(|p| rule(p, start))?;
    p.cx.leave_scopes_to(depth);
    Ok(())
}

/// `( expression )`. After a syntax error within the parentheses, the statement is still read.
fn controlling_expression(p: &mut Parser) -> Parsed<ExprId> {
    p.expect(TokenKind::LParen)?;
    let (loc, checkpoint) = (p.token.loc, p.checkpoint());
    match expression::expression(p).and_then(|expr| p.expect(TokenKind::RParen).map(|()| expr)) {
        Err(_) if p.at(TokenKind::LBrace) || p.skip_past(TokenKind::RParen) => {
            p.restore(checkpoint);
            Ok(p.cx.error_node(loc))
        }
        result => result,
    }
}

fn test(p: &mut Parser, expr: ExprId) -> ExprId {
    lint::assignment_as_condition(&mut p.cx, expr);
    condition::scalar(&mut p.cx, expr)
}

/// `if ... else if ... else`, read in a loop and built from its end.
fn if_chain(p: &mut Parser, mut start: Start) -> Parsed<()> {
    let mut arms = SmallVec::<[_; 4]>::new();
    let mut last = loop {
        let condition = controlling_expression(p)?;
        let condition = test(p, condition);
        arms.push((condition, substatement(p)?, start));
        if !p.eat(TokenKind::Else) {
            break None;
        }
        start = p.cx.body.start(p.token.loc);
        if !p.eat(TokenKind::If) {
            break Some(substatement(p)?);
        }
    };
    for &(condition, then, start) in arms.iter().rev() {
        last = Some(body::statement(
            &mut p.cx,
            StmtKind::If { condition, then, otherwise: last },
            start,
        ));
    }
    last.into_iter().for_each(|statement| p.cx.body.push(statement));
    Ok(())
}

fn switch(p: &mut Parser, start: Start) -> Parsed<()> {
    let value = controlling_expression(p)?;
    let outside = p.cx.body.targets;
    body::open_switch(&mut p.cx, value, start.loc);
    let statement = substatement(p);
    body::close_switch(&mut p.cx, statement.ok(), outside, start);
    statement.map(drop)
}

/// A loop's body, and the labels that `continue` and `break` in it jump to.
fn loop_body(p: &mut Parser, start: Start) -> Parsed<(StmtId, LabelId, LabelId)> {
    let outside = p.cx.body.targets;
    let (next, end) =
        (body::unnamed_label(&mut p.cx, start.loc), body::unnamed_label(&mut p.cx, start.loc));
    (p.cx.body.targets.continue_to, p.cx.body.targets.break_to) = (Some(next), Some(end));
    let statement = substatement(p);
    (p.cx.body.targets.continue_to, p.cx.body.targets.break_to) =
        (outside.continue_to, outside.break_to);
    Ok((statement?, next, end))
}

fn while_loop(p: &mut Parser, start: Start) -> Parsed<()> {
    let condition = controlling_expression(p)?;
    let condition = Some(test(p, condition));
    let (body, next, end) = loop_body(p, start)?;
    body::add(&mut p.cx, StmtKind::While { condition, step: None, body, next, end }, start);
    Ok(())
}

fn do_loop(p: &mut Parser, start: Start) -> Parsed<()> {
    let (body, next, end) = loop_body(p, start)?;
    p.expect(TokenKind::While)?;
    let condition = controlling_expression(p)?;
    let condition = test(p, condition);
    body::add(&mut p.cx, StmtKind::DoWhile { body, condition, next, end }, start);
    p.expect(TokenKind::Semicolon)
}

/// A block that holds the first clause and the loop.
fn for_loop(p: &mut Parser) -> Parsed<()> {
    let loc = p.advance().loc;
    p.expect(TokenKind::LParen)?;
    let (block, start) = (body::open_block(&mut p.cx, loc), p.cx.body.start(loc));
    let clauses = for_clauses(p)
        .inspect_err(|_| while !p.skip_past(TokenKind::RParen) && p.eat(TokenKind::Semicolon) {});
    let read = clauses.and_then(|(condition, step)| {
        let (body, next, end) = loop_body(p, start)?;
        body::add(&mut p.cx, StmtKind::While { condition, step, body, next, end }, start);
        Ok(())
    });
    let statement = body::close_block(&mut p.cx, block);
    p.cx.body.push(statement);
    read
}

/// Adds the first clause of a `for` to the open block, and gives the other two.
fn for_clauses(p: &mut Parser) -> Parsed<(Option<ExprId>, Option<ExprId>)> {
    p.eat_extensions();
    if specifier::starts_declaration(p) || attribute::at_attributes(p) {
        p.since(Standard::C99, "a declaration in a 'for'");
        declaration::declaration(p, Attributes::default(), Position::Inner)?;
        declare::check_loop_declares_locals(&mut p.cx);
    } else {
        let start = p.cx.body.start(p.token.loc);
        if let Some(first) = optional_value(p, TokenKind::Semicolon)? {
            body::add(&mut p.cx, StmtKind::Expr(first), start);
        }
    }
    let condition = optional_value(p, TokenKind::Semicolon)?.map(|condition| test(p, condition));
    Ok((condition, optional_value(p, TokenKind::RParen)?))
}

/// The value of an expression, if one stands before `end`, which is read too.
fn optional_value(p: &mut Parser, end: TokenKind) -> Parsed<Option<ExprId>> {
    let expr = if p.at(end) { None } else { Some(expression::expression(p)?) };
    p.expect(end)?;
    Ok(expr.map(|expr| convert::value(&mut p.cx, expr)))
}

fn jump(p: &mut Parser, start: Start) -> Parsed<()> {
    let targets = p.cx.body.targets;
    match p.advance().kind {
        TokenKind::Break => {
            body::leave(&mut p.cx, targets.break_to, "'break' is not in a loop or switch", start)
        }
        TokenKind::Continue => {
            body::leave(&mut p.cx, targets.continue_to, "'continue' is not in a loop", start)
        }
        TokenKind::Return => {
            return optional_value(p, TokenKind::Semicolon)
                .map(|value| body::return_value(&mut p.cx, value, start));
        }
        _ if p.eat(TokenKind::Star) => {
            pedantic::extension(&mut p.cx, start.loc, "a computed 'goto'");
            let (target, cx) = (expression::expression(p)?, &mut p.cx);
            let target = convert::value(cx, target);
            if cx.types.pointee(cx.ty(target)).is_none() {
                reject!(
                    cx,
                    cx.tree[target].span.0,
                    [target],
                    "a computed 'goto' needs a pointer, but this has type {}",
                    cx.quote_type_of(target)
                );
            }
            body::add(cx, StmtKind::ComputedGoto(target), start);
        }
        _ => {
            let (name, loc) = p.identifier()?;
            let label = body::jump_target(&mut p.cx, name, loc);
            body::add(&mut p.cx, StmtKind::Goto(label), start);
        }
    }
    p.expect(TokenKind::Semicolon)
}
