//! Declarators and type names (C11 6.7.6, 6.7.7).
//!
//! A declarator is read into a list of derivations, from its name outwards, which are then applied to
//! the specifiers' type from the last to the first.

use std::num::NonZeroU32;

use super::cursor::MAX_NESTING;
use super::specifier::{self, Specifiers, TypeSource};
use super::{Parsed, Parser, asm, attribute, expression};
use crate::front::ast::LocalId;
use crate::front::check::attributes::Attributes;
use crate::front::check::declare::{self, Storage};
use crate::front::check::{derive, pedantic, prototypes};
use crate::front::context::error;
use crate::front::symbols::SymbolFlags;
use crate::front::types::{Arity, Length, Qualifiers, Type, Types};
use crate::source::{Loc, Name, Standard, Token, TokenKind};

/// Where a declarator stands, which decides whether it has a name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Position {
    /// At file scope, where it may begin a function's definition.
    External,
    /// In a block or a record.
    Inner,
    Parameter,
    TypeName,
}

#[derive(Clone, Copy)]
pub(super) enum Derivation {
    Pointer(Qualifiers),
    /// An attribute in the middle of a declarator aligns the type so far.
    Aligned(NonZeroU32),
    /// A wrong length is missing.
    Array(Option<Length>, Loc),
    /// Its parameters' types lie on their stack from `first` on.
    Function {
        first: u32,
        arity: Arity,
        loc: Loc,
    },
}

/// How the function that a declarator at file scope declares lists its parameters.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ParameterList {
    Prototype,
    Identifiers,
}

pub(super) struct Declarator {
    pub(super) name: Option<Name>,
    pub(super) loc: Loc,
    pub(super) ty: Type,
    /// Its own and the specifiers'.
    pub(super) attributes: Attributes,
    pub(super) asm_label: Option<Name>,
    /// If there is one, the parameters are the tree's, and [`Parser::parameter_scope`] has their names.
    pub(super) parameter_list: Option<ParameterList>,
    /// Those in the brackets of an array parameter.
    array_qualifiers: Qualifiers,
    position: Position,
    first_derivation: usize,
}

pub(super) fn declarator(
    p: &mut Parser,
    specifiers: &Specifiers,
    position: Position,
) -> Parsed<Declarator> {
    let mut declarator = Declarator {
        name: None,
        loc: p.token.loc,
        ty: specifiers.ty,
        attributes: specifiers.attributes.clone(),
        asm_label: None,
        parameter_list: None,
        array_qualifiers: Qualifiers::empty(),
        position,
        first_derivation: p.stacks.derivations.len(),
    };
    derivations(p, &mut declarator)?;
    if p.at(TokenKind::Asm) {
        declarator.asm_label = Some(asm::label(p)?);
    }
    attribute::attributes(p, &mut declarator.attributes)?;
    let mut ty = declarator.attributes.take_vector_size(&mut p.cx, specifiers.ty);
    while p.stacks.derivations.len() > declarator.first_derivation
        && let Some(derivation) = p.stacks.derivations.pop()
    {
        ty = derive_type(p, ty, derivation);
    }
    ty = declarator.attributes.take_convention(&mut p.cx, ty);
    declarator.ty = declarator.attributes.take_mode(&mut p.cx, ty);
    if declarator.attributes.flags.contains(SymbolFlags::NORETURN)
        && let Some(function) = p.cx.types.pointee(ty)
    {
        p.cx.noreturn_types.insert(function);
    }
    Ok(declarator)
}

#[inline]
fn derive_type(p: &mut Parser, ty: Type, derivation: Derivation) -> Type {
    let cx = &mut p.cx;
    match derivation {
        Derivation::Pointer(_) if cx.types.is_error(ty) => ty,
        Derivation::Pointer(qualifiers) => {
            if qualifiers.contains(Qualifiers::RESTRICT) && cx.types.is_function(ty) {
                error!(cx, p.previous, "'restrict' cannot qualify a pointer to a function");
            }
            cx.types.pointer_to(ty).with(qualifiers)
        }
        Derivation::Aligned(_) if cx.types.is_function(ty) => ty,
        Derivation::Aligned(align) => cx.types.alias_of(ty, None, Some(align)),
        Derivation::Array(length, loc) => {
            length.map_or(Type::ERROR, |length| derive::array(cx, ty, length, loc))
        }
        Derivation::Function { first, arity, loc } => {
            let result = derive::result_type(cx, ty, loc);
            cx.types.function(result, p.stacks.parameter_types.drain(first as usize..), arity)
        }
    }
}

fn derivations(p: &mut Parser, declarator: &mut Declarator) -> Parsed<()> {
    attribute::attributes(p, &mut declarator.attributes)?;
    match p.token.kind {
        TokenKind::Star => {
            p.advance();
            let (qualifiers, align) = qualifiers(p, &mut declarator.attributes)?;
            p.nested(|p| derivations(p, declarator))?;
            if let Some(align) = align {
                p.stacks.derivations.push(Derivation::Aligned(align));
            }
            p.stacks.derivations.push(Derivation::Pointer(qualifiers));
            return Ok(());
        }
        TokenKind::Identifier if declarator.position != Position::TypeName => {
            let token = p.advance();
            (declarator.name, declarator.loc) = (Some(token.name()), token.loc);
        }
        TokenKind::LParen => group_or_parameters(p, declarator)?,
        _ if matches!(declarator.position, Position::External | Position::Inner) => {
            return Err(p.expected("an identifier or '('"));
        }
        _ => {}
    }
    suffixes(p, declarator)
}

/// The qualifiers after a `*`, and the alignment that attributes among them give to the pointer.
#[inline]
fn qualifiers(
    p: &mut Parser,
    attributes: &mut Attributes,
) -> Parsed<(Qualifiers, Option<NonZeroU32>)> {
    let (mut qualifiers, mut align) = (Qualifiers::empty(), None);
    loop {
        align = align.or(attribute::of_type(p, attributes)?);
        let Some(qualifier) = specifier::qualifier(p.token.kind) else {
            return Ok((qualifiers, align));
        };
        if qualifiers.contains(qualifier) {
            p.since(Standard::C99, "repeating a qualifier");
        } else if qualifier == Qualifiers::ATOMIC {
            pedantic::keyword(&mut p.cx, p.token);
        }
        qualifiers |= qualifier;
        p.advance();
    }
}

/// A parenthesis before the name, which in an abstract declarator may instead open a parameter list.
fn group_or_parameters(p: &mut Parser, declarator: &mut Declarator) -> Parsed<()> {
    let loc = p.advance().loc;
    p.until(TokenKind::RParen, |p| {
        let align = attribute::of_type(p, &mut declarator.attributes)?;
        let may_be_abstract =
            matches!(declarator.position, Position::Parameter | Position::TypeName);
        let starts_parameters = matches!(p.token.kind, TokenKind::RParen | TokenKind::Ellipsis)
            || specifier::starts_type(p, p.token);
        if may_be_abstract && starts_parameters {
            return function(p, declarator, loc);
        }
        derivations(p, declarator)?;
        p.stacks.derivations.extend(align.map(Derivation::Aligned));
        Ok(())
    })
}

#[inline]
fn suffixes(p: &mut Parser, declarator: &mut Declarator) -> Parsed<()> {
    loop {
        let Token { kind, loc, .. } = p.token;
        match kind {
            TokenKind::LBracket if attribute::at_attributes(p) => {
                attribute::attributes(p, &mut declarator.attributes)?
            }
            TokenKind::LBracket | TokenKind::LParen
                if p.stacks.derivations.len() - declarator.first_derivation
                    > MAX_NESTING as usize =>
            {
                return Err(p.too_deep());
            }
            TokenKind::LBracket => {
                p.advance();
                let length = p.until(TokenKind::RBracket, |p| array_length(p, declarator))?;
                if p.at(TokenKind::LBracket) {
                    let align = attribute::of_type(p, &mut declarator.attributes)?;
                    p.stacks.derivations.extend(align.map(Derivation::Aligned));
                }
                p.stacks.derivations.push(Derivation::Array(length, loc));
            }
            TokenKind::LParen => {
                p.advance();
                p.until(TokenKind::RParen, |p| function(p, declarator, loc))?;
            }
            _ => return Ok(()),
        }
    }
}

/// What stands between an array's brackets.
fn array_length(p: &mut Parser, declarator: &mut Declarator) -> Parsed<Option<Length>> {
    let (loc, mut has_static) = (p.token.loc, p.eat(TokenKind::Static));
    let (qualifiers, _) = qualifiers(p, &mut Attributes::default())?;
    has_static |= p.eat(TokenKind::Static);
    let is_parameter = declarator.position == Position::Parameter;
    if (has_static || !qualifiers.is_empty())
        && !(is_parameter && p.stacks.derivations.len() == declarator.first_derivation)
    {
        error!(
            p.cx,
            loc, "'static' and qualifiers belong only in the first brackets of a parameter"
        );
    }
    if has_static || !qualifiers.is_empty() {
        pedantic::since(&mut p.cx, Standard::C99, loc, "'static' or a qualifier in brackets");
    }
    declarator.array_qualifiers |= qualifiers;
    if p.at(TokenKind::RBracket) {
        return Ok(Some(Length::Unknown));
    }
    if p.at(TokenKind::Star) && is_parameter && p.peek().kind == TokenKind::RBracket {
        p.since(Standard::C99, "'[*]'");
        p.advance();
        return Ok(Some(Length::Unspecified));
    }
    let length = expression::assignment(p)?;
    Ok(derive::array_length(&mut p.cx, length))
}

/// What stands between a function's parentheses.
fn function(p: &mut Parser, declarator: &mut Declarator, loc: Loc) -> Parsed<()> {
    let may_be_defined = declarator.position == Position::External
        && p.stacks.derivations.len() == declarator.first_derivation;
    let (first, depth, pending) =
        (p.stacks.parameter_types.len(), p.cx.scopes.depth(), p.cx.pending_sizes.len());
    let locals = p.cx.tree.parameters.len();
    p.cx.scopes.enter();
    let lists_identifiers = p.at(TokenKind::Identifier)
        && !specifier::starts_type(p, p.token)
        && matches!(p.peek().kind, TokenKind::Comma | TokenKind::RParen);
    let arity = match p.token.kind {
        TokenKind::RParen if p.cx.at_least(Standard::C23) => Arity::Fixed,
        TokenKind::RParen => Arity::Unspecified,
        _ if lists_identifiers => identifier_list(p)?,
        _ => parameter_list(p)?,
    };
    if p.stacks.parameter_types.len() - first > Types::MAX_PARAMETERS {
        return Err(
            p.fail(loc, &format!("a function has at most {} parameters", Types::MAX_PARAMETERS))
        );
    }
    if may_be_defined {
        declarator.parameter_list = Some(if arity == Arity::Unspecified {
            ParameterList::Identifiers
        } else {
            ParameterList::Prototype
        });
        p.parameter_scope.clear();
        p.parameter_scope.extend(
            p.cx.scopes
                .innermost()
                .iter()
                .map(|binding| (binding.name, binding.loc, binding.entity)),
        );
    } else {
        if arity == Arity::Unspecified {
            prototypes::empty_list(&mut p.cx, loc);
        }
        p.cx.tree.parameters.truncate(locals);
        p.cx.pending_sizes.truncate(pending);
    }
    p.cx.leave_scopes_to(depth);
    p.stacks.derivations.push(Derivation::Function { first: first as u32, arity, loc });
    Ok(())
}

fn identifier_list(p: &mut Parser) -> Parsed<Arity> {
    loop {
        let (name, loc) = p.identifier()?;
        let local = declare::parameter(&mut p.cx, Some(name), Type::INT, Qualifiers::empty(), loc);
        p.cx.tree.parameters.push(local);
        if !p.eat(TokenKind::Comma) {
            return Ok(Arity::Unspecified);
        }
    }
}

fn parameter_list(p: &mut Parser) -> Parsed<Arity> {
    let first = p.stacks.parameter_types.len();
    loop {
        if p.eat(TokenKind::Ellipsis) {
            if p.stacks.parameter_types.len() == first && !p.cx.at_least(Standard::C23) {
                error!(p.cx, p.previous, "before C23, a named parameter must come before '...'");
            }
            return Ok(Arity::Variadic);
        }
        let specifiers = specifier::specifiers(p, Attributes::default())?;
        if p.cx.types.is_void(specifiers.ty)
            && p.at(TokenKind::RParen)
            && p.stacks.parameter_types.len() == first
        {
            if !specifiers.ty.qualifiers().is_empty() || specifiers.storage != Storage::None {
                error!(p.cx, specifiers.loc, "'void' as the only parameter cannot be qualified");
            }
            return Ok(Arity::Fixed);
        }
        let local = parameter(p, &specifiers)?;
        p.cx.tree.parameters.push(local);
        p.stacks.parameter_types.push(p.cx.tree[local].ty.without(!Qualifiers::ATOMIC));
        if !p.eat(TokenKind::Comma) {
            return Ok(Arity::Fixed);
        }
    }
}

#[inline]
fn parameter(p: &mut Parser, specifiers: &Specifiers) -> Parsed<LocalId> {
    if specifiers.source == TypeSource::Missing && specifiers.loc == p.token.loc {
        return Err(p.expected("the type of a parameter"));
    }
    check_parameter_specifiers(p, specifiers);
    specifier::check_type_is_given(&mut p.cx, specifiers);
    let Declarator { name, loc, ty, attributes, array_qualifiers, .. } =
        declarator(p, specifiers, Position::Parameter)?;
    if attributes.align != 0 {
        error!(p.cx, loc, "a parameter cannot be given an alignment");
    }
    let local = declare::parameter(&mut p.cx, name, ty, array_qualifiers, loc);
    p.cx.tree[local].may_be_unused = attributes.flags.contains(SymbolFlags::MAYBE_UNUSED);
    Ok(local)
}

#[inline]
pub(super) fn check_parameter_specifiers(p: &mut Parser, specifiers: &Specifiers) {
    if !matches!(specifiers.storage, Storage::None | Storage::Register)
        || specifiers
            .attributes
            .flags
            .intersects(SymbolFlags::THREAD_LOCAL | SymbolFlags::CONSTEXPR)
        || specifiers.source == TypeSource::Inferred
    {
        error!(p.cx, specifiers.loc, "a parameter can have no storage class but 'register'");
    }
}

/// A type name that may, as in C23's compound literals, have a storage class.
pub(super) fn literal_type_name(p: &mut Parser) -> Parsed<(Type, Storage)> {
    if !specifier::starts_declaration(p) {
        return Err(p.expected("a type"));
    }
    let specifiers = specifier::specifiers(p, Attributes::default())?;
    specifier::check_type_is_given(&mut p.cx, &specifiers);
    let Declarator { ty, attributes, .. } = declarator(p, &specifiers, Position::TypeName)?;
    let ty = NonZeroU32::new(attributes.type_align().max(attributes.alignas().unwrap_or(0)))
        .map_or(ty, |align| p.cx.types.alias_of(ty, None, Some(align)));
    let is_constexpr = attributes.flags.contains(SymbolFlags::CONSTEXPR);
    Ok(if is_constexpr {
        (ty.with(Qualifiers::CONST), Storage::Static)
    } else {
        (ty, specifiers.storage)
    })
}

pub(super) fn without_storage(p: &mut Parser, ty: Type, storage: Storage, loc: Loc) -> Type {
    if storage != Storage::None {
        error!(p.cx, loc, "a type name cannot have a storage class");
    }
    ty
}

pub(super) fn type_name(p: &mut Parser) -> Parsed<Type> {
    let loc = p.token.loc;
    let (ty, storage) = literal_type_name(p)?;
    Ok(without_storage(p, ty, storage, loc))
}

/// A type name whose variable lengths are never evaluated.
pub(super) fn unevaluated_type_name(p: &mut Parser) -> Parsed<Type> {
    let pending = p.cx.pending_sizes.len();
    let ty = type_name(p)?;
    p.cx.pending_sizes.truncate(pending);
    Ok(ty)
}
