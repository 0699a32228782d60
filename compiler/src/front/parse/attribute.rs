//! The two spellings of attributes: GNU C's `__attribute__((...))` and C23's `[[...]]`.

use std::num::NonZeroU32;

use super::{Parsed, Parser, postfix};
use crate::front::check::attribute_names::{Attribute, bare};
use crate::front::check::attributes::{Attributes, Written};
use crate::front::check::{convert, pedantic};
use crate::front::context::{error, warning};
use crate::front::symbols::SymbolFlags;
use crate::source::{Standard, Token, TokenKind};

/// Whether attributes start here.
#[inline]
pub(super) fn at_attributes(p: &mut Parser) -> bool {
    p.at(TokenKind::Attribute)
        || (p.at(TokenKind::LBracket) && p.peek().kind == TokenKind::LBracket)
}

/// Adds whatever attributes stand here to `into`.
#[inline]
pub(super) fn attributes(p: &mut Parser, into: &mut Attributes) -> Parsed<()> {
    if at_attributes(p) { run(p, into) } else { Ok(()) }
}

/// gcc applies the runs of attributes in a declaration from the last to the first.
fn run(p: &mut Parser, into: &mut Attributes) -> Parsed<()> {
    let earlier = into.take_type_align();
    while at_attributes(p) {
        specifier(p, into)?;
    }
    if earlier.is_some() {
        into.set_type_align(earlier);
    }
    Ok(())
}

/// Adds the GNU attributes after a closing brace to those of the type that it ends.
pub(super) fn after_body(p: &mut Parser, into: &mut Attributes) -> Parsed<()> {
    while p.at(TokenKind::Attribute) {
        specifier(p, into)?;
    }
    Ok(())
}

/// Reads attributes that belong to the type so far rather than to what is declared, and gives the
/// alignment that they ask for. `packed` means nothing there, nor does `noreturn` before a pointer.
#[inline]
pub(super) fn of_type(p: &mut Parser, into: &mut Attributes) -> Parsed<Option<NonZeroU32>> {
    if !at_attributes(p) {
        return Ok(None);
    }
    let (flags, packed, align, outer) =
        (into.flags, into.packed, into.align, into.take_type_align());
    let promises = into.promises;
    run(p, into)?;
    if p.at(TokenKind::Star) {
        into.promises = promises;
        into.flags -= SymbolFlags::NORETURN - flags;
    }
    let own = into.type_align();
    (into.packed, into.align) = (packed, align);
    into.set_type_align(outer);
    Ok(NonZeroU32::new(own))
}

fn specifier(p: &mut Parser, into: &mut Attributes) -> Parsed<()> {
    if p.advance().kind == TokenKind::Attribute {
        return p.parenthesized(|p| p.parenthesized(|p| list(p, into, gnu_name)));
    }
    pedantic::since(&mut p.cx, Standard::C23, p.previous, "an attribute in brackets");
    p.advance();
    p.until(TokenKind::RBracket, |p| p.until(TokenKind::RBracket, |p| list(p, into, standard_name)))
}

fn list(
    p: &mut Parser,
    into: &mut Attributes,
    name: fn(&mut Parser) -> Parsed<(Token, Attribute)>,
) -> Parsed<()> {
    loop {
        if p.token.kind.is_word() {
            let (token, attribute) = name(p)?;
            attribute_after_name(p, into, token, attribute)?;
        }
        if !p.eat(TokenKind::Comma) {
            return Ok(());
        }
    }
}

fn gnu_name(p: &mut Parser) -> Parsed<(Token, Attribute)> {
    if !p.token.kind.is_word() {
        return Err(p.expected("the name of an attribute"));
    }
    let token = p.advance();
    let known = p.attribute_names.entry(token.name());
    Ok((token, *known.or_insert_with(|| Attribute::gnu(bare(p.cx.text(token.name()))))))
}

fn standard_name(p: &mut Parser) -> Parsed<(Token, Attribute)> {
    let first = p.advance();
    if !p.eat(TokenKind::Colon) {
        return Ok((first, Attribute::standard(bare(p.cx.text(first.name()))).0));
    }
    p.expect(TokenKind::Colon)?;
    let (token, attribute) = gnu_name(p)?;
    let (scope, name) = (bare(p.cx.text(first.name())), bare(p.cx.text(token.name())));
    Ok(match scope {
        "gnu" => (token, attribute),
        "clang" if attribute == Attribute::MustTail => (token, attribute),
        _ if p.cx.pp.diagnostics.ignores_attribute(scope, name) => (token, Attribute::Hint),
        _ => (token, Attribute::Unknown),
    })
}

/// Reads the plain digits among the arguments of `nonnull`. Every header has hundreds of these, and
/// they serve only a warning, so no expression is built.
fn nonnull_positions(p: &mut Parser, into: &mut Attributes) {
    into.nonnull.0 |= u16::from(p.at(TokenKind::RParen));
    while p.at(TokenKind::Number) {
        let number = p.advance();
        if let [digit @ b'1'..=b'9'] = *p.cx.pp.spelling(number)
            && (p.eat(TokenKind::Comma) || p.at(TokenKind::RParen))
        {
            into.nonnull.0 |= 1 << (digit - b'0');
        }
    }
}

fn attribute_after_name(
    p: &mut Parser,
    into: &mut Attributes,
    token: Token,
    attribute: Attribute,
) -> Parsed<()> {
    let (name, loc, has_arguments) = (token.name(), token.loc, p.eat(TokenKind::LParen));
    match attribute {
        Attribute::Hint => {}
        Attribute::Flag(flag) => into.flags |= flag,
        Attribute::Promise(_) if has_arguments => {}
        Attribute::Promise(promises) => into.promises |= promises,
        Attribute::Nonnull if has_arguments => nonnull_positions(p, into),
        Attribute::Nonnull => into.nonnull.0 |= 1,
        // Only a definition has a use for it, and the C library's headers are full of declarations.
        Attribute::Access
            if p.cx.pp.sources.is_in_system_header(p.cx.pp.sources.expansion_site(loc)) => {}
        Attribute::OnlyInLibraries if p.cx.pp.sources.is_in_system_header(loc) => {}
        Attribute::OnlyInLibraries | Attribute::Refused => {
            _ = error!(p.cx, loc, "the attribute '{}' is not supported", bare(p.cx.text(name)))
        }
        Attribute::Unknown => {
            _ = warning!(
                p.cx,
                Attributes,
                loc,
                "the unknown attribute '{}' is ignored",
                bare(p.cx.text(name))
            )
        }
        _ if !has_arguments => {
            _ = into.add(&mut p.cx, &Written { attribute, name, loc, word: None, arguments: &[] })
        }
        _ => {
            let word =
                (attribute.takes_word() && p.token.kind.is_word()).then(|| p.advance().name());
            if word.is_some() {
                p.eat(TokenKind::Comma);
            }
            return postfix::with_arguments(p, |cx, arguments| {
                arguments.iter_mut().for_each(|argument| *argument = convert::value(cx, *argument));
                into.add(cx, &Written { attribute, name, loc, word, arguments });
            });
        }
    }
    if has_arguments && !p.skip_past(TokenKind::RParen) { Err(p.expected("')'")) } else { Ok(()) }
}
