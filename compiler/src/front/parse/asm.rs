//! GNU C's `asm`: as a statement, at file scope, and as the label of a declaration.

use super::{Parsed, Parser, expression, postfix};
use crate::front::ast::{Asm, AsmOperand, ExprId, LabelId, List, Node, StmtKind};
use crate::front::check::body::{self, Start};
use crate::front::check::convert;
use crate::front::context::{Context, reject};
use crate::front::literal;
use crate::ir::Item;
use crate::source::{Name, TokenKind};

fn text(p: &mut Parser) -> Parsed<literal::Bytes> {
    let pieces = postfix::string_pieces(p)?;
    Ok(literal::narrow_string(&mut p.cx, &pieces))
}

fn string(p: &mut Parser) -> Parsed<List<u8>> {
    let text = text(p)?;
    Ok(p.cx.tree.add_list(&text))
}

/// `asm("name")` after a declarator. A leading `*` says that the name is to be taken as it is.
pub(super) fn label(p: &mut Parser) -> Parsed<Name> {
    p.advance();
    let text = p.parenthesized(text)?;
    Ok(p.cx.pp.names.intern(&String::from_utf8_lossy(text.strip_prefix(b"*").unwrap_or(&text))))
}

pub(super) fn file_scope(p: &mut Parser) -> Parsed<()> {
    let loc = p.advance().loc;
    let mut whole = p.parenthesized(text)?;
    let position = (p.cx.settings.reorders == Some(false)).then_some(p.cx.linker.object_count);
    // Texts that follow each other may be one function, which must not be cut into several places.
    while position.is_some() && p.at(TokenKind::Semicolon) && p.peek().kind == TokenKind::Asm {
        p.advance();
        p.advance();
        whole.push(b'\n');
        whole.extend(p.parenthesized(text)?);
    }
    let text = p.cx.options.asm_syntax.enclose(&whole).into();
    p.cx.unit.add(Item::Assembly { text, loc, position });
    p.expect(TokenKind::Semicolon)
}

/// No statement is ever moved or dropped, so its qualifiers make no difference.
pub(super) fn statement(p: &mut Parser, start: Start) -> Parsed<()> {
    p.advance();
    while matches!(p.token.kind, TokenKind::Volatile | TokenKind::Inline | TokenKind::Goto) {
        p.advance();
    }
    let asm = p.parenthesized(|p| {
        let (template, extended) = (string(p)?, p.at(TokenKind::Colon));
        let outputs = section(p, |p| operand(p, output))?;
        let inputs = section(p, |p| operand(p, convert::value))?;
        let (clobbers, labels) = (section(p, string)?, section(p, jump_target)?);
        Ok(Asm { template, extended, outputs, inputs, clobbers, labels })
    })?;
    let asm = p.cx.tree.add(asm);
    body::add(&mut p.cx, StmtKind::Asm(asm), start);
    p.expect(TokenKind::Semicolon)
}

/// A colon and the list after it, if they are there.
fn section<T: Node + Copy>(
    p: &mut Parser,
    item: impl Fn(&mut Parser) -> Parsed<T>,
) -> Parsed<List<T>> {
    let mut items = Vec::new();
    let mut more =
        p.eat(TokenKind::Colon) && !matches!(p.token.kind, TokenKind::Colon | TokenKind::RParen);
    while more {
        items.push(item(p)?);
        more = p.eat(TokenKind::Comma);
    }
    Ok(p.cx.tree.add_list(&items))
}

/// `[name] "constraint" (expression)`
fn operand(p: &mut Parser, check: fn(&mut Context, ExprId) -> ExprId) -> Parsed<AsmOperand> {
    let name = if p.eat(TokenKind::LBracket) {
        Some(p.until(TokenKind::RBracket, Parser::identifier)?.0)
    } else {
        None
    };
    let constraint = string(p)?;
    let expr = p.parenthesized(expression::expression)?;
    Ok(AsmOperand { name, constraint, expr: check(&mut p.cx, expr) })
}

fn output(cx: &mut Context, place: ExprId) -> ExprId {
    let wanted = match cx.ty(place) {
        _ if !convert::is_lvalue(cx, place) => "an lvalue",
        ty if ty.is_const() => "modifiable",
        _ => return place,
    };
    reject!(cx, cx.tree[place].span.0, [place], "the output of an 'asm' must be {wanted}")
}

fn jump_target(p: &mut Parser) -> Parsed<LabelId> {
    let (name, loc) = p.identifier()?;
    Ok(body::jump_target(&mut p.cx, name, loc))
}
