//! The specifiers of structures, unions and enumerations (C11 6.7.2.1 to 6.7.2.3).

use super::declarator::{self, Position};
use super::specifier::{self, Specifiers, TypeSource};
use super::{Parsed, Parser, attribute, declaration, expression};
use crate::front::check::attributes::Attributes;
use crate::front::check::declare::Storage;
use crate::front::check::tag::{self, Enumerators, TagKind, TagUse};
use crate::front::check::{lint, pedantic};
use crate::front::context::{error, warning};
use crate::front::symbols::SymbolFlags;
use crate::front::types::{Kind, RecordKind, Type};
use crate::source::{Loc, Name, Standard, TokenKind};

/// The keyword, the attributes after it, and the tag with its place.
fn head(p: &mut Parser) -> Parsed<(Attributes, Option<Name>, Loc)> {
    let (keyword, mut attributes) = (p.advance().loc, Attributes::default());
    attribute::attributes(p, &mut attributes)?;
    match p.token.kind {
        TokenKind::Identifier => p.identifier().map(|(name, loc)| (attributes, Some(name), loc)),
        TokenKind::LBrace | TokenKind::Colon => Ok((attributes, None, keyword)),
        _ => Err(p.expected("a tag or '{'")),
    }
}

pub(super) fn record(p: &mut Parser) -> Parsed<Type> {
    let kind = if p.at(TokenKind::Struct) { RecordKind::Struct } else { RecordKind::Union };
    let is_standard = p.peek().kind == TokenKind::LBracket;
    let (mut attributes, name, loc) = head(p)?;
    let usage = match p.token.kind {
        TokenKind::LBrace => TagUse::Definition,
        TokenKind::Semicolon => TagUse::Declaration,
        _ => TagUse::Reference,
    };
    let ty = tag::resolve(&mut p.cx, TagKind::Record(kind), name, usage, loc);
    let id = match (usage, p.cx.types.kind(ty)) {
        (TagUse::Definition, Kind::Record(id)) => id,
        // Only attributes in brackets count for a record that is defined later.
        (TagUse::Declaration, Kind::Record(id)) if is_standard && attributes.type_align() != 0 => {
            p.forward_alignments.insert(id, attributes.type_align());
            return Ok(ty);
        }
        _ => return Ok(ty),
    };
    if let Some(align) = p.forward_alignments.remove(&id).filter(|_| attributes.type_align() == 0) {
        attributes.add_aligned(align);
    }
    let record = p.cx.types.record_mut(id);
    (record.has_body, record.loc) = (true, loc);
    p.advance();
    let first = p.stacks.members.len();
    while !matches!(p.token.kind, TokenKind::RBrace | TokenKind::Eof) {
        let (checkpoint, known) = (p.checkpoint(), p.stacks.members.len());
        if member_declaration(p).is_err() {
            p.recover(checkpoint);
        } else if pedantic::is_on(&p.cx) {
            p.stacks.members[known..].iter().for_each(|&it| pedantic::member(&mut p.cx, kind, it));
        }
        p.cx.in_extension = checkpoint.in_extension;
    }
    let pack = p.pack;
    p.expect(TokenKind::RBrace)?;
    attribute::after_body(p, &mut attributes)?;
    tag::define_record(&mut p.cx, (id, ty), &p.stacks.members[first..], &attributes, pack);
    p.stacks.members.truncate(first);
    end_of_definition(p, ty);
    Ok(ty)
}

/// A type specifier right after a definition means that its semicolon was forgotten; this supplies it.
fn end_of_definition(p: &mut Parser, ty: Type) {
    if (TokenKind::Void as u8..=TokenKind::Enum as u8).contains(&(p.token.kind as u8)) {
        error!(p.cx, p.previous, "expected ';' after the definition of {}", p.cx.quote(ty));
        p.ahead.push(p.token);
        p.token.kind = TokenKind::Semicolon;
    }
}

fn member_declaration(p: &mut Parser) -> Parsed<()> {
    p.eat_extensions();
    match p.token.kind {
        TokenKind::Semicolon => {
            p.extension("an extra ';' among members");
            return p.expect(TokenKind::Semicolon);
        }
        TokenKind::StaticAssert => return declaration::static_assertion(p),
        _ => {}
    }
    let specifiers = specifier::specifiers(p, Attributes::default())?;
    if specifiers.source == TypeSource::Missing && specifiers.loc == p.token.loc {
        return Err(p.expected("the type of a member"));
    }
    let misplaced = SymbolFlags::INLINE | SymbolFlags::THREAD_LOCAL | SymbolFlags::CONSTEXPR;
    if specifiers.storage != Storage::None
        || specifiers.source == TypeSource::Inferred
        || specifiers.attributes.flags.intersects(misplaced)
    {
        error!(p.cx, specifiers.loc, "a member cannot have a storage class or be 'inline'");
    }
    if p.at(TokenKind::Semicolon) {
        anonymous_member(p, &specifiers);
    } else {
        specifier::check_type_is_given(&mut p.cx, &specifiers);
        member_declarator(p, &specifiers)?;
        while p.eat(TokenKind::Comma) {
            member_declarator(p, &specifiers)?;
        }
    }
    if p.at(TokenKind::RBrace) {
        p.extension("a last member without its ';'");
        return Ok(());
    }
    p.expect(TokenKind::Semicolon)
}

fn anonymous_member(p: &mut Parser, specifiers: &Specifiers) {
    let Specifiers { ty, loc, .. } = *specifiers;
    match p.cx.types.as_record(ty) {
        Some(record)
            if p.cx.options.ms_extensions
                || (specifiers.source == TypeSource::Tag && record.tag.is_none()) =>
        {
            // With no declarator to belong to, attributes among the specifiers are lost, as in gcc.
            let alignas = specifiers.attributes.only_alignas();
            let member = tag::member(&mut p.cx, None, ty, None, &alignas, loc);
            p.stacks.members.push(member);
        }
        _ => _ = warning!(p.cx, EmptyDeclaration, loc, "this declaration declares no member"),
    }
}

fn member_declarator(p: &mut Parser, specifiers: &Specifiers) -> Parsed<()> {
    let position = if p.at(TokenKind::Colon) { Position::TypeName } else { Position::Inner };
    let mut declarator = declarator::declarator(p, specifiers, position)?;
    let width = if p.eat(TokenKind::Colon) { Some(expression::constant(p)?) } else { None };
    attribute::attributes(p, &mut declarator.attributes)?;
    let ty = declarator.attributes.take_mode(&mut p.cx, declarator.ty);
    let member =
        tag::member(&mut p.cx, declarator.name, ty, width, &declarator.attributes, declarator.loc);
    p.stacks.members.push(member);
    Ok(())
}

pub(super) fn enumeration(p: &mut Parser) -> Parsed<Type> {
    let (mut attributes, name, loc) = head(p)?;
    let has_underlying = p.at(TokenKind::Colon) && {
        let next = p.peek();
        specifier::starts_type(p, next) && p.eat(TokenKind::Colon)
    };
    let underlying = if has_underlying {
        p.since(Standard::C23, "an underlying type for an enumeration");
        Some(specifier::specifiers(p, Attributes::default())?.ty)
    } else {
        None
    };
    let usage = match p.token.kind {
        TokenKind::LBrace => TagUse::Definition,
        _ if has_underlying => TagUse::Declaration,
        _ => TagUse::Reference,
    };
    let ty = tag::resolve(&mut p.cx, TagKind::Enum, name, usage, loc);
    let Kind::Enum(id) = p.cx.types.kind(ty) else { return Ok(ty) };
    if let Some(underlying) = underlying {
        tag::fix_underlying(&mut p.cx, id, underlying, loc);
    }
    if p.eat(TokenKind::LBrace) {
        let mut enumerators = Enumerators::new(&p.cx, id, ty);
        let listed = p.until(TokenKind::RBrace, |p| enumerator_list(p, &mut enumerators));
        let listed = listed.and_then(|()| attribute::after_body(p, &mut attributes));
        enumerators.finish(&mut p.cx, &mut attributes);
        listed?;
        end_of_definition(p, ty);
    }
    Ok(ty)
}

fn enumerator_list(p: &mut Parser, enumerators: &mut Enumerators) -> Parsed<()> {
    loop {
        let (name, loc) = p.identifier()?;
        let mut attributes = Attributes::default();
        attribute::attributes(p, &mut attributes)?;
        lint::note_deprecated(&mut p.cx, &attributes, loc);
        let value = if p.eat(TokenKind::Assign) { Some(expression::constant(p)?) } else { None };
        enumerators.add(&mut p.cx, name, value, loc);
        if p.at(TokenKind::Identifier) {
            error!(p.cx, p.previous, "expected ',' after this enumerator");
        } else if !p.eat(TokenKind::Comma) {
            return Ok(());
        } else if p.at(TokenKind::RBrace) {
            pedantic::since(
                &mut p.cx,
                Standard::C99,
                p.previous,
                "a comma after the last enumerator",
            );
            return Ok(());
        }
    }
}
