//! Declarations (C11 6.7), at file scope and in blocks.

use super::declarator::{self, Declarator, ParameterList, Position};
use super::specifier::{self, Specifiers, TypeSource};
use super::{Parsed, Parser, asm, attribute, definition, expression, initializer, postfix};
use crate::front::ast::ExprId;
use crate::front::check::attributes::Attributes;
use crate::front::check::declare::{self, Declaration};
use crate::front::check::{body, convert, derive, pedantic, prototypes};
use crate::front::context::{error, reject, warning};
use crate::front::literal;
use crate::front::scopes::Entity;
use crate::front::types::{Type, Types};
use crate::source::{Name, Standard, TokenKind};

/// Whatever may stand at file scope.
pub(super) fn external(p: &mut Parser) -> Parsed<()> {
    p.eat_extensions();
    let kind = p.token.kind;
    match kind {
        TokenKind::Semicolon => {
            p.extension("an extra ';' outside a function");
            p.expect(TokenKind::Semicolon)
        }
        TokenKind::StaticAssert => static_assertion(p),
        TokenKind::Asm => asm::file_scope(p),
        TokenKind::Identifier | TokenKind::Star | TokenKind::LParen => {
            declaration(p, Attributes::default(), Position::External)
        }
        _ if specifier::starts_type(p, p.token) || attribute::at_attributes(p) => {
            declaration(p, Attributes::default(), Position::External)
        }
        TokenKind::RBrace => {
            let loc = p.advance().loc;
            error!(p.cx, loc, "this '}}' closes nothing");
            Ok(())
        }
        _ => Err(p.expected("a declaration")),
    }
}

/// `_Static_assert(condition, message);`
pub(super) fn static_assertion(p: &mut Parser) -> Parsed<()> {
    pedantic::keyword(&mut p.cx, p.token);
    let loc = p.advance().loc;
    let (value, message) = p.parenthesized(|p| {
        let value = expression::integer_constant(p, "the condition of a static assertion")?;
        Ok((value, if p.eat(TokenKind::Comma) { Some(postfix::string_pieces(p)?) } else { None }))
    })?;
    if message.is_none() {
        pedantic::since(&mut p.cx, Standard::C23, loc, "a static assertion without a message");
    }
    if value == Some(0) {
        let message = message.map(|pieces| {
            format!(": {}", String::from_utf8_lossy(&literal::narrow_string(&mut p.cx, &pieces)))
        });
        error!(p.cx, loc, "static assertion failed{}", message.unwrap_or_default());
    }
    p.expect(TokenKind::Semicolon)
}

/// A declaration after its `leading` attributes; at file scope, it may turn out to define a function.
pub(super) fn declaration(p: &mut Parser, leading: Attributes, position: Position) -> Parsed<()> {
    let (start, pending) = (p.cx.body.start(p.token.loc), p.cx.pending_sizes.len());
    let specifiers = specifier::specifiers(p, leading)?;
    body::flush_sizes(&mut p.cx, pending, start);
    let has_specifiers = specifiers.loc != p.token.loc || specifiers.source != TypeSource::Missing;
    if p.at(TokenKind::Semicolon) {
        if p.cx.types.as_record(specifiers.ty).is_some_and(|record| record.tag.is_none())
            && specifiers.source == TypeSource::Tag
        {
            p.extension("a structure or union that declares neither a tag nor an object");
        }
        if !matches!(specifiers.source, TypeSource::Tag | TypeSource::Missing) {
            warning!(p.cx, EmptyDeclaration, specifiers.loc, "this declaration declares nothing");
        }
        return p.expect(TokenKind::Semicolon);
    }
    let mut declarator = declarator::declarator(p, &specifiers, position)?;
    specifier::check_type_is_given(&mut p.cx, &specifiers);
    if let Some(parameters) = definition::starts_here(p, &declarator) {
        return definition::function(p, complete(&specifiers, declarator), parameters);
    }
    if !has_specifiers && !p.cx.at_least(Standard::C99) {
        pedantic::extension(&mut p.cx, specifiers.loc, "a declaration without any specifier");
    }
    loop {
        if position == Position::External {
            if declarator.parameter_list == Some(ParameterList::Identifiers) {
                prototypes::empty_list(&mut p.cx, declarator.loc);
            }
            if declarator.parameter_list == Some(ParameterList::Identifiers)
                && let Some(&first) = p.cx.tree.parameters.first()
            {
                warning!(
                    p.cx,
                    NonConforming,
                    p.cx.tree[first].loc,
                    "this names no type, and only a definition may list parameters without types"
                );
            }
            p.cx.pending_sizes.clear();
            p.cx.tree.parameters.clear();
        } else if p.at(TokenKind::LBrace) && p.cx.types.is_function(declarator.ty) {
            p.cx.bind(declarator.name.unwrap_or(Name::EMPTY), declarator.loc, Entity::Undeclared);
            return Err(p.fail(
                declarator.loc,
                "nested functions are not supported; is a '}' missing before this?",
            ));
        }
        body::flush_sizes(&mut p.cx, pending, start);
        init_declarator(p, &specifiers, complete(&specifiers, declarator))?;
        if !p.eat(TokenKind::Comma) {
            return p.expect(TokenKind::Semicolon);
        }
        declarator = declarator::declarator(p, &specifiers, position)?;
    }
}

#[inline]
fn complete(specifiers: &Specifiers, declarator: Declarator) -> Declaration {
    let Declarator { name, loc, ty, attributes, asm_label, .. } = declarator;
    Declaration {
        name: name.unwrap_or(Name::EMPTY),
        loc,
        ty,
        storage: specifiers.storage,
        attributes,
        asm_label,
        is_definition: false,
    }
}

/// Declares a name, and reads its initializer if it has one.
#[inline]
fn init_declarator(
    p: &mut Parser,
    specifiers: &Specifiers,
    mut declaration: Declaration,
) -> Parsed<()> {
    declaration.is_definition = p.eat(TokenKind::Assign);
    let start = p.cx.body.start(declaration.loc);
    let inferred = if specifiers.source == TypeSource::Inferred {
        Some(infer(p, specifiers, &mut declaration)?)
    } else {
        None
    };
    let declared = declare::declare(&mut p.cx, &mut declaration);
    if declaration.is_definition {
        initializer::initialize(p, declared, inferred, start)?;
    }
    if let Some(function) = declaration.attributes.rare.and_then(|rare| rare.cleanup) {
        declare::add_cleanup(&mut p.cx, declared, function, start);
    }
    Ok(())
}

/// Reads the initializer of `auto` or `__auto_type`, which gives the declaration its type.
fn infer(p: &mut Parser, specifiers: &Specifiers, declaration: &mut Declaration) -> Parsed<ExprId> {
    if !declaration.is_definition {
        p.cx.bind(declaration.name, declaration.loc, Entity::Undeclared);
        return Err(p.fail(declaration.loc, "inferring a type takes an initializer"));
    }
    let value = expression::assignment(p)?;
    let value = convert::value(&mut p.cx, value);
    let given = p.cx.ty(value).unqualified();
    let given = derive::nameable(&mut p.cx, given, declaration.loc);
    declaration.ty = matching(&mut p.cx.types, specifiers.ty, declaration.ty, given)
        .unwrap_or_else(|| {
            reject!(
                p.cx,
                declaration.loc,
                [value],
                "this declarator cannot infer its type from {}",
                p.cx.quote(given)
            );
            Type::ERROR
        });
    Ok(value)
}

/// `given` with the qualifiers of `pattern`, which is `base` under any number of pointers.
fn matching(types: &mut Types, base: Type, pattern: Type, given: Type) -> Option<Type> {
    if pattern == base {
        return Some(given.with(base.qualifiers()));
    }
    let pointee = matching(types, base, types.pointee(pattern)?, types.pointee(given)?)?;
    Some(types.pointer_to(pointee).with(pattern.qualifiers() | given.qualifiers()))
}
