//! Function definitions (C11 6.9.1).
//!
//! System headers define many inline functions that a program never calls. The body of such a function
//! is only saved as tokens, and is read if and when something uses it, under the pragmas that were in
//! force where it stands.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::declarator::{self, Declarator, ParameterList, Position};
use super::{Parsed, Parser, specifier, statement};
use crate::front::ast::Local;
use crate::front::check::attributes::Attributes;
use crate::front::check::declare::Declaration;
use crate::front::check::{function, pedantic};
use crate::front::context::{error, warning};
use crate::front::emit;
use crate::front::lower::Measuring;
use crate::front::scopes::Entity;
use crate::front::symbols::{SymbolFlags, SymbolId};
use crate::ir::Visibility;
use crate::source::{Loc, Name, Standard, Token, TokenKind};

/// The definitions that wait for a first use.
#[derive(Default)]
pub(super) struct SkippedBodies {
    tokens: Vec<Token>,
    parameters: Vec<Local>,
    /// For each function, where its tokens and its parameters lie.
    functions: FxHashMap<SymbolId, (Range<usize>, Range<usize>, PragmaState)>,
}

/// What pragmas say about the declarations in a body.
#[derive(Clone, Copy)]
struct PragmaState {
    pack: Option<u32>,
    visibility: Option<Visibility>,
}

impl PragmaState {
    fn of(p: &Parser) -> Self {
        Self { pack: p.pack, visibility: p.cx.linker.visibility }
    }

    fn restore(self, p: &mut Parser) {
        (p.pack, p.cx.linker.visibility) = (self.pack, self.visibility);
    }
}

/// How the function lists its parameters, if a definition follows `declarator`.
#[inline]
pub(super) fn starts_here(p: &Parser, declarator: &Declarator) -> Option<ParameterList> {
    let declares_parameters =
        || !p.cx.tree.parameters.is_empty() && specifier::starts_type(p, p.token);
    declarator.parameter_list.filter(|&list| {
        p.at(TokenKind::LBrace) || (list == ParameterList::Identifiers && declares_parameters())
    })
}

pub(super) fn function(
    p: &mut Parser,
    mut declaration: Declaration,
    list: ParameterList,
) -> Parsed<()> {
    declaration.is_definition = true;
    let symbol = function::define(&mut p.cx, &declaration);
    if may_skip(p, symbol, list) && skip_body(p, symbol) { Ok(()) } else { body(p, symbol, list) }
}

/// Clears away what the last external declaration has left.
#[inline]
pub(super) fn forget_tree(p: &mut Parser) {
    p.cx.tree.clear();
    p.cx.body.clear();
}

fn body(p: &mut Parser, symbol: SymbolId, list: ParameterList) -> Parsed<()> {
    let loc = p.token.loc;
    if pedantic::is_on(&p.cx)
        && let Some(&unnamed) =
            p.cx.tree.parameters.iter().find(|&&it| p.cx.tree[it].name.is_none())
    {
        let loc = p.cx.tree[unnamed].loc;
        pedantic::since(
            &mut p.cx,
            Standard::C23,
            loc,
            "a parameter without a name in a definition",
        );
    }
    let block = function::begin(&mut p.cx, symbol, &p.parameter_scope, loc);
    let declared =
        if list == ParameterList::Identifiers { old_style_parameters(p, symbol) } else { Ok(()) };
    let opened = declared.and_then(|()| p.expect(TokenKind::LBrace));
    if opened.is_ok() {
        function::enter(&mut p.cx, loc);
        statement::block_items(p);
    }
    function::end(&mut p.cx, symbol, block, p.token.loc);
    opened?;
    p.expect(TokenKind::RBrace)?;
    // Lowering may inline the functions that this one has used for the first time.
    if !p.cx.linker.wanted.is_empty() {
        let tree = std::mem::take(&mut p.cx.tree);
        read_wanted_bodies(p);
        p.cx.tree = tree;
    }
    p.emitter.function(&mut p.cx, symbol);
    Ok(())
}

fn old_style_parameters(p: &mut Parser, symbol: SymbolId) -> Parsed<()> {
    let mut declared = FxHashSet::default();
    while specifier::starts_type(p, p.token) {
        let specifiers = specifier::specifiers(p, Attributes::default())?;
        declarator::check_parameter_specifiers(p, &specifiers);
        loop {
            let Declarator { name, loc, ty, .. } =
                declarator::declarator(p, &specifiers, Position::Inner)?;
            let name = name.unwrap_or(Name::EMPTY);
            if !declared.insert(name) {
                error!(p.cx, loc, "redefinition of the parameter '{}'", p.cx.text(name));
            }
            function::declare_old_style_parameter(&mut p.cx, name, ty, loc);
            if !p.eat(TokenKind::Comma) {
                break;
            }
        }
        p.expect(TokenKind::Semicolon)?;
    }
    for &(name, loc, _) in p.parameter_scope.iter().filter(|it| !declared.contains(&it.0)) {
        if p.cx.at_least(Standard::C99) {
            warning!(p.cx, ImplicitInt, loc, "the type of '{}' defaults to 'int'", p.cx.text(name));
        }
    }
    function::receive_old_style(&mut p.cx, symbol);
    Ok(())
}

/// Only a function whose parameter list has declared nothing but plain parameters can be resumed.
fn may_skip(p: &Parser, symbol: SymbolId, list: ParameterList) -> bool {
    let cx = &p.cx;
    !emit::needs_code(cx, symbol)
        && !cx.symbols[symbol].is(SymbolFlags::USED)
        && list == ParameterList::Prototype
        && cx.pending_sizes.is_empty()
        && p.ahead.is_empty()
        && p.parameter_scope.iter().all(|(.., entity)| matches!(entity, Entity::Local(_)))
        && cx.pp.sources.is_in_system_header(p.token.loc)
}

/// Returns whether it did. A body with a pragma or a mistake in it is left to be read at once.
fn skip_body(p: &mut Parser, symbol: SymbolId) -> bool {
    let (first_token, first_parameter) = (p.skipped.tokens.len(), p.skipped.parameters.len());
    p.skipped.tokens.push(p.token);
    let mut depth = 1_usize;
    while depth > 0 {
        let token = p.cx.pp.next();
        match token.kind {
            TokenKind::LBrace => depth += 1,
            TokenKind::RBrace => depth -= 1,
            TokenKind::Pragma | TokenKind::Stray | TokenKind::Eof => {
                p.cx.pp.put_back(token);
                p.ahead.extend(p.skipped.tokens.drain(first_token..).skip(1).rev());
                return false;
            }
            _ => {}
        }
        p.skipped.tokens.push(token);
    }
    if p.cx.options.settings.optimizes() {
        foresee_measuring(p, first_token);
    }
    let (pragmas, skipped) = (PragmaState::of(p), &mut p.skipped);
    skipped.parameters.extend(p.cx.tree.parameters.iter().map(|&local| p.cx.tree[local]));
    skipped.functions.insert(
        symbol,
        (first_token..skipped.tokens.len(), first_parameter..skipped.parameters.len(), pragmas),
    );
    p.cx.symbols[symbol].flags |= SymbolFlags::DEFERRED;
    p.advance();
    true
}

/// The checks of `_FORTIFY_SOURCE` lie in skipped bodies, and need the help of code before their first use.
fn foresee_measuring(p: &mut Parser, first_token: usize) {
    for (name, measuring) in [
        ("__builtin_object_size", Measuring::Statically),
        ("__builtin_dynamic_object_size", Measuring::AtRunTime),
    ] {
        let name = p.cx.pp.names.intern(name);
        let is_builtin =
            |token: &Token| token.kind == TokenKind::Identifier && token.name() == name;
        if p.cx.measuring < measuring && p.skipped.tokens[first_token..].iter().any(is_builtin) {
            p.cx.measuring = measuring;
        }
    }
}

fn read_wanted_bodies(p: &mut Parser) {
    while let Some(symbol) = p.cx.linker.wanted.pop() {
        let flags = p.cx.symbols[symbol].flags;
        let may_be_inlined =
            p.cx.options.settings.optimizes() || flags.contains(SymbolFlags::ALWAYS_INLINE);
        if flags.contains(SymbolFlags::DEFERRED)
            && (may_be_inlined || !flags.contains(SymbolFlags::INLINE_ONLY))
        {
            read_skipped_body(p, symbol);
        }
    }
}

/// At the end of the unit, reads the skipped bodies that later declarations have made necessary.
pub(super) fn read_remaining_bodies(p: &mut Parser) {
    let cx = &mut p.cx;
    let needed: Vec<_> = cx
        .symbols
        .ids()
        .filter(|&id| cx.symbols[id].is(SymbolFlags::DEFERRED) && emit::needs_code(cx, id))
        .collect();
    cx.linker.wanted.extend(needed);
    read_wanted_bodies(p);
}

fn read_skipped_body(p: &mut Parser, symbol: SymbolId) {
    let Some((tokens, parameters, pragmas)) = p.skipped.functions.remove(&symbol) else { return };
    p.cx.symbols[symbol].flags -= SymbolFlags::DEFERRED;
    forget_tree(p);
    p.parameter_scope.clear();
    for &parameter in &p.skipped.parameters[parameters] {
        let local = p.cx.tree.add(parameter);
        p.cx.tree.parameters.push(local);
        p.parameter_scope
            .extend(parameter.name.map(|name| (name, parameter.loc, Entity::Local(local))));
    }
    let (token, previous, ahead) = (p.token, p.previous, p.ahead.len());
    let outer_pragmas = PragmaState::of(p);
    pragmas.restore(p);
    p.ahead.push(Token::new(TokenKind::Eof, Loc::NONE));
    p.ahead.extend(p.skipped.tokens[tokens].iter().rev());
    p.advance();
    // A syntax error has been reported, and the position is restored either way.
    _ = p.nested(|p| body(p, symbol, ParameterList::Prototype));
    p.ahead.truncate(ahead);
    outer_pragmas.restore(p);
    (p.token, p.previous) = (token, previous);
}
