//! Declaration specifiers (C11 6.7.1 to 6.7.5): the storage class, the type and its qualifiers.

use std::num::NonZeroU32;

use super::{Parsed, Parser, attribute, declarator, expression, tag};
use crate::diagnostics::Warning;
use crate::front::check::attributes::{self, Attributes};
use crate::front::check::declare::Storage;
use crate::front::check::{convert, derive, identifier, lint, pedantic};
use crate::front::context::{Context, error, reject, warning};
use crate::front::scopes::Entity;
use crate::front::symbols::SymbolFlags;
use crate::front::types::{FloatKind, IntKind, Kind, Qualifiers, Type};
use crate::source::{Loc, Standard, Token, TokenKind};
use crate::target::Signedness;

pub(super) struct Specifiers {
    pub(super) ty: Type,
    pub(super) source: TypeSource,
    pub(super) storage: Storage,
    /// These include the flags of `inline`, `_Noreturn`, `_Thread_local` and `constexpr`.
    pub(super) attributes: Attributes,
    pub(super) loc: Loc,
}

/// Where the type of a declaration comes from.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum TypeSource {
    /// Nowhere, which C89 takes for `int`.
    #[default]
    Missing,
    Keywords,
    /// A typedef name, `typeof` or `_Atomic(...)`.
    Named,
    Tag,
    /// The initializer; the specifiers' type has only the qualifiers to add.
    Inferred,
}

/// The words of a type, as they are collected.
#[derive(Default)]
struct Words {
    source: TypeSource,
    base: Option<Type>,
    bit_width: Option<i128>,
    sign: Option<Signedness>,
    shorts: u8,
    longs: u8,
    last_long: Loc,
    is_complex: bool,
    is_contradictory: bool,
    /// From an attribute in brackets after the words.
    align: Option<NonZeroU32>,
}

/// Whether `token` is a type specifier or qualifier, or anything else that declaration specifiers hold.
#[inline]
pub(super) fn starts_type(p: &Parser, token: Token) -> bool {
    match token.kind {
        TokenKind::Identifier => typedef_named(&p.cx, token).is_some(),
        kind => (TokenKind::Void as u8..=TokenKind::Noreturn as u8).contains(&(kind as u8)),
    }
}

#[inline]
fn typedef_named(cx: &Context, token: Token) -> Option<Type> {
    match cx.lookup(token.name())?.entity {
        Entity::Typedef(ty) => Some(ty),
        _ => None,
    }
}

/// Whether specifiers start here, if only with a misspelt type.
#[inline]
pub(super) fn starts_declaration(p: &mut Parser) -> bool {
    starts_type(p, p.token) || (p.at(TokenKind::Identifier) && at_unknown_type(p))
}

/// Whether the current identifier, which is no typedef name, is used as if it were one.
fn at_unknown_type(p: &mut Parser) -> bool {
    let is_declared =
        p.cx.lookup(p.token.name())
            .is_some_and(|binding| !matches!(binding.entity, Entity::Undeclared));
    !is_declared && matches!(p.peek().kind, TokenKind::Identifier | TokenKind::Star)
}

#[inline]
pub(super) fn qualifier(kind: TokenKind) -> Option<Qualifiers> {
    match kind {
        TokenKind::Const => Some(Qualifiers::CONST),
        TokenKind::Volatile => Some(Qualifiers::VOLATILE),
        TokenKind::Restrict => Some(Qualifiers::RESTRICT),
        TokenKind::Atomic => Some(Qualifiers::ATOMIC),
        _ => None,
    }
}

/// Reads specifiers, which follow the attributes `leading`.
pub(super) fn specifiers(p: &mut Parser, leading: Attributes) -> Parsed<Specifiers> {
    let mut specifiers = Specifiers {
        ty: Type::INT,
        source: TypeSource::Missing,
        storage: Storage::None,
        attributes: leading,
        loc: p.token.loc,
    };
    let (mut words, mut qualifiers) = (Words::default(), Qualifiers::empty());
    let is_pedantic = pedantic::is_on(&p.cx);
    loop {
        let token = p.token;
        if is_pedantic {
            check_edition(p, qualifiers);
        }
        match token.kind {
            TokenKind::Identifier if words.source != TypeSource::Missing => break,
            TokenKind::Identifier => match typedef_named(&p.cx, token) {
                Some(ty) => {
                    lint::use_of_name(&mut p.cx, token.name(), token.loc);
                    words.add_base(ty, TypeSource::Named)
                }
                None if at_unknown_type(p) => {
                    words.add_base(unknown_type(&mut p.cx, token), TypeSource::Named)
                }
                None => break,
            },
            _ if words.add_keyword(token) || add_storage(p, &mut specifiers, &mut words) => {}
            kind if let Some(qualifier) = qualifier(kind)
                .filter(|_| kind != TokenKind::Atomic || p.peek().kind != TokenKind::LParen) =>
            {
                qualifiers |= qualifier;
            }
            _ if longer_specifier(p, &mut specifiers, &mut words)? => continue,
            _ => break,
        }
        p.advance();
    }
    if words.source == TypeSource::Missing
        && specifiers.storage == Storage::Auto
        && p.cx.at_least(Standard::C23)
    {
        (words.source, specifiers.storage) = (TypeSource::Inferred, Storage::None);
    }
    let ty = words.resolve(&mut p.cx, specifiers.loc);
    if words.longs == 2 && pedantic::heeds(&p.cx, Warning::LongLong) {
        p.cx.pp.ban(Warning::LongLong, words.last_long, "'long long'");
    }
    if is_pedantic {
        words.check_edition(&mut p.cx, ty, qualifiers, specifiers.loc);
    }
    let ty = specifiers.attributes.take_vector_size(&mut p.cx, ty);
    let ty = specifiers.attributes.take_mode(&mut p.cx, ty);
    let ty = words.align.map_or(ty, |align| p.cx.types.alias_of(ty, None, Some(align)));
    (specifiers.ty, specifiers.source) =
        (qualified(&mut p.cx, ty, qualifiers, specifiers.loc), words.source);
    Ok(specifiers)
}

/// `-pedantic`, for a token that may be a specifier and follows `qualifiers`.
#[cold]
fn check_edition(p: &mut Parser, qualifiers: Qualifiers) {
    if qualifier(p.token.kind).is_some_and(|it| qualifiers.contains(it)) {
        p.since(Standard::C99, "repeating a qualifier");
    } else if starts_type(p, p.token) {
        pedantic::keyword(&mut p.cx, p.token);
    }
}

/// Warns that a declaration with a declarator has no type specifier.
#[inline]
pub(super) fn check_type_is_given(cx: &mut Context, specifiers: &Specifiers) {
    if specifiers.source == TypeSource::Missing && cx.at_least(Standard::C23) {
        error!(cx, specifiers.loc, "a type specifier is required");
    } else if specifiers.source == TypeSource::Missing {
        warning!(cx, ImplicitInt, specifiers.loc, "the type is missing, and defaults to 'int'");
    }
}

#[inline]
fn qualified(cx: &mut Context, ty: Type, qualifiers: Qualifiers, loc: Loc) -> Type {
    if qualifiers.intersects(Qualifiers::RESTRICT | Qualifiers::ATOMIC) {
        let kind = cx.types.kind(ty);
        if qualifiers.contains(Qualifiers::RESTRICT)
            && !matches!(kind, Kind::Pointer(_) | Kind::Array(_) | Kind::Error)
        {
            error!(cx, loc, "'restrict' applies to pointers, not to {}", cx.quote(ty));
        }
        if qualifiers.contains(Qualifiers::ATOMIC)
            && matches!(kind, Kind::Array(_) | Kind::Function(_))
        {
            error!(cx, loc, "'_Atomic' cannot be applied to {}", cx.quote(ty));
        }
    }
    if cx.types.is_function(ty) { ty } else { ty.with(qualifiers) }
}

#[cold]
fn unknown_type(cx: &mut Context, token: Token) -> Type {
    let name = token.name();
    if cx.lookup(name).is_none() {
        let typedefs = || {
            cx.scopes
                .all()
                .filter(|binding| matches!(binding.entity, Entity::Typedef(_)))
                .map(|binding| binding.name)
        };
        let hint = match cx.scopes.tag(name, &cx.pp.names).map(|binding| binding.entity) {
            Some(Entity::Tag(ty)) => format!("; did you mean {}?", cx.quote(ty)),
            _ => identifier::header_hint(cx, name).unwrap_or_else(|| cx.suggest(name, typedefs())),
        };
        error!(cx, token.loc, "unknown type name '{}'{hint}", cx.text(name));
        cx.bind(name, token.loc, Entity::Typedef(Type::ERROR));
    }
    Type::ERROR
}

/// Takes in the current token if it is a storage class or a function specifier.
#[inline]
fn add_storage(p: &mut Parser, specifiers: &mut Specifiers, words: &mut Words) -> bool {
    let (storage, flag) = match p.token.kind {
        TokenKind::Typedef => (Storage::Typedef, SymbolFlags::empty()),
        TokenKind::Extern => (Storage::Extern, SymbolFlags::empty()),
        TokenKind::Static => (Storage::Static, SymbolFlags::empty()),
        TokenKind::Auto => (Storage::Auto, SymbolFlags::empty()),
        TokenKind::Register => (Storage::Register, SymbolFlags::empty()),
        TokenKind::Inline => (Storage::None, SymbolFlags::INLINE),
        TokenKind::Noreturn => (Storage::None, SymbolFlags::NORETURN),
        TokenKind::ThreadLocal => (Storage::None, SymbolFlags::THREAD_LOCAL),
        TokenKind::Constexpr => (Storage::None, SymbolFlags::CONSTEXPR),
        TokenKind::Extension => return true,
        _ => return false,
    };
    specifiers.attributes.flags |= flag;
    match (specifiers.storage, storage) {
        (_, Storage::None) => {}
        (Storage::None, _) => specifiers.storage = storage,
        (Storage::Auto, other) | (other, Storage::Auto) if p.cx.at_least(Standard::C23) => {
            specifiers.storage = other;
            words.add_base(Type::INT, TypeSource::Inferred);
        }
        _ => _ = error!(p.cx, p.token.loc, "a declaration has only one storage class"),
    }
    true
}

/// Reads a specifier of several tokens, if one stands here.
fn longer_specifier(
    p: &mut Parser,
    specifiers: &mut Specifiers,
    words: &mut Words,
) -> Parsed<bool> {
    let Token { kind, loc, .. } = p.token;
    if kind == TokenKind::LBracket
        && words.source != TypeSource::Missing
        && attribute::at_attributes(p)
    {
        words.align = attribute::of_type(p, &mut specifiers.attributes)?;
        return Ok(true);
    }
    if attribute::at_attributes(p) {
        return attribute::attributes(p, &mut specifiers.attributes).map(|()| true);
    }
    match kind {
        TokenKind::Struct | TokenKind::Union => {
            words.add_base(p.nested(tag::record)?, TypeSource::Tag)
        }
        TokenKind::Enum => words.add_base(p.nested(tag::enumeration)?, TypeSource::Tag),
        TokenKind::Typeof => words.add_base(after_keyword(p, type_of)?, TypeSource::Named),
        TokenKind::TypeofUnqual => {
            words.add_base(after_keyword(p, type_of)?.unqualified(), TypeSource::Named)
        }
        TokenKind::Atomic => {
            let ty = after_keyword(p, declarator::type_name)?;
            if !ty.qualifiers().is_empty() {
                error!(
                    p.cx,
                    loc,
                    "'_Atomic' cannot be applied to the qualified type {}",
                    p.cx.quote(ty)
                );
            }
            words.add_base(qualified(&mut p.cx, ty, Qualifiers::ATOMIC, loc), TypeSource::Named);
        }
        TokenKind::BitInt => {
            words.bit_width =
                after_keyword(p, |p| expression::integer_constant(p, "the width of '_BitInt'"))?;
            words.add_base(Type::ERROR, TypeSource::Keywords);
        }
        TokenKind::Alignas => specifiers.attributes.add_alignas(after_keyword(p, alignment)?),
        TokenKind::Imaginary | TokenKind::Float16 | TokenKind::Decimal => {
            error!(p.cx, loc, "the type '{}' is not supported", p.cx.text(p.token.name()));
            words.add_base(Type::ERROR, TypeSource::Keywords);
            p.advance();
        }
        _ => return Ok(false),
    }
    Ok(true)
}

/// `keyword ( rule )`
fn after_keyword<'a, 'unit, T>(
    p: &mut Parser<'a, 'unit>,
    rule: impl FnOnce(&mut Parser<'a, 'unit>) -> Parsed<T>,
) -> Parsed<T> {
    p.advance();
    p.parenthesized(rule)
}

/// The operand of `typeof`, which is evaluated only if its type is variably modified.
fn type_of(p: &mut Parser) -> Parsed<Type> {
    if starts_type(p, p.token) {
        return declarator::type_name(p);
    }
    let (operand, cx) = (p.unevaluated(expression::expression)?, &mut p.cx);
    if convert::is_place(cx, operand) && convert::bit_field(cx, operand).is_some() {
        reject!(cx, cx.tree[operand].loc, [operand], "'typeof' is applied to a bit-field");
    }
    let ty = derive::nameable(cx, cx.ty(operand), cx.tree[operand].loc);
    if cx.types.is_variably_modified(ty) {
        let evaluated = convert::value(cx, operand);
        cx.pending_sizes.push(evaluated);
    }
    Ok(ty)
}

/// The operand of `_Alignas`.
fn alignment(p: &mut Parser) -> Parsed<u32> {
    let operand = if starts_type(p, p.token) {
        let (loc, ty) = (p.token.loc, declarator::unevaluated_type_name(p)?);
        expression::required_alignment(&mut p.cx, ty, loc)
    } else {
        expression::constant(p)?
    };
    Ok(attributes::alignment(&mut p.cx, operand).unwrap_or(0))
}

impl Words {
    #[inline]
    fn add_base(&mut self, ty: Type, source: TypeSource) {
        self.is_contradictory |= self.base.replace(ty).is_some();
        self.source = source;
    }

    /// Takes in a token if it is a type specifier of one token.
    #[inline]
    fn add_keyword(&mut self, Token { kind, loc, .. }: Token) -> bool {
        let base = match kind {
            TokenKind::Void => Type::VOID,
            TokenKind::Bool => Type::BOOL,
            TokenKind::Char => Type::CHAR,
            TokenKind::Int => Type::INT,
            TokenKind::Int128 => Type::int(IntKind::Int128),
            TokenKind::Float => Type::FLOAT,
            TokenKind::Double => Type::DOUBLE,
            TokenKind::Float32 => Type::float(FloatKind::Float32),
            TokenKind::Float64 => Type::float(FloatKind::Float64),
            TokenKind::Float128 => Type::float(FloatKind::Float128),
            TokenKind::Float32x => Type::float(FloatKind::Float32x),
            TokenKind::Float64x => Type::float(FloatKind::Float64x),
            TokenKind::AutoType => {
                self.add_base(Type::INT, TypeSource::Inferred);
                return true;
            }
            _ => return self.add_modifier(kind, loc),
        };
        self.add_base(base, TypeSource::Keywords);
        true
    }

    #[inline]
    fn add_modifier(&mut self, kind: TokenKind, loc: Loc) -> bool {
        match kind {
            TokenKind::Short => self.shorts = self.shorts.saturating_add(1),
            TokenKind::Long => (self.longs, self.last_long) = (self.longs.saturating_add(1), loc),
            TokenKind::Signed => {
                self.is_contradictory |= self.sign.replace(Signedness::Signed).is_some()
            }
            TokenKind::Unsigned => {
                self.is_contradictory |= self.sign.replace(Signedness::Unsigned).is_some()
            }
            TokenKind::Complex => {
                self.is_contradictory |= std::mem::replace(&mut self.is_complex, true)
            }
            _ => return false,
        }
        if self.source == TypeSource::Missing {
            self.source = TypeSource::Keywords;
        }
        true
    }

    /// The type that the words name (C11 6.7.2p2).
    #[inline]
    fn resolve(&self, cx: &mut Context, loc: Loc) -> Type {
        let is_modified = self.sign.is_some() || self.shorts != 0 || self.longs != 0;
        let real = match (self.base, self.bit_width) {
            _ if self.is_contradictory => None,
            (_, Some(width)) if self.shorts | self.longs == 0 => {
                Some(derive::bit_int(cx, width, self.sign.unwrap_or(Signedness::Signed), loc))
            }
            (None, _) if self.is_complex && !is_modified => Some(Type::DOUBLE),
            (base, _) if !is_modified => Some(base.unwrap_or(Type::INT)),
            (base, _) => self
                .modified(base.unwrap_or(Type::INT))
                .filter(|_| self.source == TypeSource::Keywords),
        };
        let is_available = match real.map(|ty| cx.types.kind(ty)) {
            Some(Kind::Int(IntKind::Int128 | IntKind::UInt128)) => cx.types.has_int128(),
            Some(Kind::Float(FloatKind::Float128 | FloatKind::Float64x)) => cx.types.has_float128(),
            _ => true,
        };
        match real {
            Some(ty) if !is_available => {
                error!(cx, loc, "this target has no type {}", cx.quote(ty))
            }
            Some(ty) if !self.is_complex || cx.types.is_error(ty) => return ty,
            Some(ty) if matches!(cx.types.kind(ty), Kind::Int(_) | Kind::Float(_)) => {
                return cx.types.complex_of(ty);
            }
            _ if self.base == Some(Type::ERROR) && self.bit_width.is_none() => return Type::ERROR,
            _ => error!(cx, loc, "these type specifiers cannot be combined"),
        };
        Type::ERROR
    }

    /// `-pedantic`, for words that name `ty` and come with `qualifiers`.
    #[cold]
    fn check_edition(&self, cx: &mut Context, ty: Type, qualifiers: Qualifiers, loc: Loc) {
        if self.is_complex && (self.base.is_none() || cx.types.is_integer(cx.types.real_part(ty))) {
            pedantic::extension(cx, loc, "'_Complex' without a floating type");
        } else if cx.types.is_function(ty) && !qualifiers.is_empty() {
            pedantic::extension(cx, loc, "a qualified function type");
        } else if ty.qualifiers().intersects(qualifiers) && !cx.types.is_array(ty) {
            pedantic::since(cx, Standard::C99, loc, "repeating a qualifier");
        }
    }

    /// `base` with its sign and length.
    fn modified(&self, base: Type) -> Option<Type> {
        let kind = match (base, self.shorts, self.longs) {
            (Type::DOUBLE, 0, 1) if self.sign.is_none() => return Some(Type::LONG_DOUBLE),
            (Type::CHAR, 0, 0) => IntKind::SChar,
            (Type::INT, 1, 0) => IntKind::Short,
            (Type::INT, 0, 0) => IntKind::Int,
            (Type::INT, 0, 1) => IntKind::Long,
            (Type::INT, 0, 2) => IntKind::LongLong,
            (_, 0, 0) if base == Type::int(IntKind::Int128) => IntKind::Int128,
            _ => return None,
        };
        Some(Type::int(if self.sign == Some(Signedness::Unsigned) {
            kind.unsigned()
        } else {
            kind
        }))
    }
}
