//! Tags (C11 6.7.2.3), the members of records (6.7.2.1) and the constants of enumerations (6.7.2.2).

use rustc_hash::FxHashMap;

use super::attributes::Attributes;
use super::{access, alignment, declare, lint, pedantic};
use crate::front::ast::ExprId;
use crate::front::constant::evaluate;
use crate::front::context::{Context, error, reject, warning};
use crate::front::scopes::Entity;
use crate::front::types::{
    EnumId, Enumerator, IntKind, Kind, Length, Member, Packing, RecordId, RecordKind, Type,
};
use crate::source::{Loc, Name, Standard};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::front) enum TagKind {
    Record(RecordKind),
    Enum,
}

/// How a tag is used.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::front) enum TagUse {
    Reference,
    /// `struct tag;`, or an enumeration with its underlying type.
    Declaration,
    Definition,
}

/// The type that a tag names, declared if need be. For a definition it is one that has no body yet.
pub(in crate::front) fn resolve(
    cx: &mut Context,
    kind: TagKind,
    tag: Option<Name>,
    usage: TagUse,
    loc: Loc,
) -> Type {
    let Some(name) = tag else { return new_type(cx, kind, None, loc) };
    let binding = match usage {
        TagUse::Reference => cx.scopes.tag(name, &cx.pp.names),
        _ => cx.scopes.tag_in_innermost(name, &cx.pp.names),
    };
    if let Some((Entity::Tag(ty), previous)) = binding.map(|binding| (binding.entity, binding.loc))
    {
        let (existing, has_body) = match cx.types.kind(ty) {
            Kind::Record(id) => {
                (TagKind::Record(cx.types.record(id).kind), cx.types.record(id).has_body)
            }
            Kind::Enum(id) => (TagKind::Enum, !cx.types.enumerators(id).is_empty()),
            _ => return ty,
        };
        if existing != kind {
            error!(cx, loc, "'{}' was declared as a different kind of tag", cx.text(name))
                .note(previous, "it is declared here");
        } else if usage == TagUse::Definition && has_body {
            error!(cx, loc, "redefinition of {}", cx.quote(ty))
                .note(previous, "previous declaration is here");
        } else {
            return ty;
        }
        return if usage == TagUse::Definition {
            new_type(cx, kind, tag, loc)
        } else {
            Type::ERROR
        };
    }
    let ty = new_type(cx, kind, tag, loc);
    if kind == TagKind::Enum && usage == TagUse::Reference {
        pedantic::extension(cx, loc, "naming an enumeration before its definition");
    }
    if cx.body.function.is_none() && !cx.scopes.at_file_scope() {
        warning!(
            cx,
            Visibility,
            loc,
            "{} is declared in a parameter list, and is not visible outside it",
            cx.quote(ty)
        );
    }
    cx.bind(name, loc, Entity::Tag(ty));
    ty
}

fn new_type(cx: &mut Context, kind: TagKind, tag: Option<Name>, loc: Loc) -> Type {
    match kind {
        TagKind::Record(kind) => cx.types.declare_record(kind, tag, loc).1,
        TagKind::Enum => cx.types.declare_enum(tag, loc),
    }
}

/// Checks one member's declaration; a wrong one gets the error type.
pub(in crate::front) fn member(
    cx: &mut Context,
    name: Option<Name>,
    ty: Type,
    width: Option<ExprId>,
    attributes: &Attributes,
    loc: Loc,
) -> Member {
    let mut member =
        Member { name, ty, loc, width: None, packed: attributes.packed, align: attributes.align };
    lint::note_deprecated(cx, attributes, loc);
    if attributes.rare.as_ref().is_some_and(|rare| rare.wanted_align != 0) {
        member.ty = cx.types.alias_of(ty, None, None);
        alignment::note_wanted(cx, member.ty, attributes);
    }
    let problem = match width {
        _ if cx.types.is_error(ty) => None,
        _ if cx.types.is_function(ty) => Some("a member cannot be a function".into()),
        _ if !cx.types.is_complete(ty) && !cx.types.is_array(ty) => {
            Some(format!("member has the incomplete type {}", cx.quote(ty)))
        }
        _ if cx.types.has_variable_size(ty) => {
            Some("a member of variable size is not supported".into())
        }
        Some(_) if attributes.alignas().is_some() => {
            Some("'_Alignas' cannot apply to a bit-field".into())
        }
        _ if attributes.lower_alignment_of(cx, ty) => {
            Some("'_Alignas' cannot align a member less strictly than its type".into())
        }
        Some(width) => bit_field_width(cx, &member, width).map(|width| member.width = width).err(),
        None => None,
    };
    if let Some(problem) = problem {
        error!(cx, loc, "{problem}");
        member.ty = Type::ERROR;
    }
    member
}

fn bit_field_width(cx: &mut Context, member: &Member, width: ExprId) -> Result<Option<u8>, String> {
    let Some(range) = cx.types.integer(member.ty).filter(|_| !member.ty.is_atomic()) else {
        return Err(format!("a bit-field cannot have type {}", cx.quote(member.ty)));
    };
    match evaluate::required_integer(cx, width, "bit-field width") {
        Some(..0) => Err("bit-field has a negative width".into()),
        Some(0) if member.name.is_some() => Err("a named bit-field cannot have zero width".into()),
        Some(width) if width > range.bits.into() => {
            Err(format!("a width of {width} bits exceeds that of {}", cx.quote(member.ty)))
        }
        width => Ok(width.map(|width| width as u8)),
    }
}

/// Completes a record. `limit` comes from `#pragma pack`.
pub(in crate::front) fn define_record(
    cx: &mut Context,
    (id, ty): (RecordId, Type),
    members: &[Member],
    attributes: &Attributes,
    limit: Option<u32>,
) {
    let (kind, loc) = (cx.types.record(id).kind, cx.types.record(id).loc);
    for (index, member) in members.iter().enumerate() {
        let is_flexible =
            cx.types.array(member.ty).is_some_and(|array| array.length == Length::Unknown);
        if is_flexible && (kind == RecordKind::Union || members.len() == 1) {
            error!(
                cx,
                member.loc, "a flexible array member must follow another member of a structure"
            );
        } else if is_flexible && index + 1 != members.len() {
            error!(cx, member.loc, "a flexible array member must come last");
        }
    }
    let (pack_all, general_limit) = (cx.options.pack_all, cx.options.pack_struct);
    let packing = Packing {
        packed: attributes.packed || pack_all,
        align: attributes.type_align(),
        // Like gcc's, -fpack-struct overrides the pragma.
        limit: limit.filter(|_| !pack_all).or(general_limit).filter(|&bytes| bytes != 0),
        general_limit,
    };
    cx.types.define_record(id, members, packing);
    cx.members.add(&cx.types, id);
    report_duplicates(cx, id, members);
    if cx.types.record(id).size > cx.types.max_object_size() {
        error!(
            cx,
            loc,
            "type is too large: an object has at most {} bytes",
            cx.types.max_object_size()
        );
    }
    if attributes.rare.as_ref().is_some_and(|rare| rare.designated_init) {
        cx.designated_records.insert(id);
    }
    alignment::check_members(cx, id);
    alignment::note_wanted(cx, ty, attributes);
    if pedantic::is_on(cx) && members.iter().all(|it| it.name.is_none() && it.width.is_some()) {
        pedantic::extension(cx, loc, "a structure or union without a named member");
    }
    if attributes.transparent {
        make_transparent(cx, id, loc);
    }
}

fn report_duplicates(cx: &mut Context, id: RecordId, members: &[Member]) {
    const MOST_COMPARED: usize = 24;
    let is_distinct = |(index, member): (usize, &Member)| {
        (member.name.is_some() || member.width.is_some())
            && members[..index].iter().all(|earlier| earlier.name != member.name)
    };
    if members.len() <= MOST_COMPARED && members.iter().enumerate().all(is_distinct) {
        return;
    }
    let mut seen = FxHashMap::default();
    for field in cx.types.record(id).field_ids() {
        access::for_each_name(&cx.types, field, &mut |name, loc| {
            if let Some(previous) = seen.insert(name, loc) {
                error!(cx, loc, "duplicate member '{}'", cx.pp.names.text(name))
                    .note(previous, "previous declaration is here");
            }
        });
    }
}

pub(in crate::front) fn make_transparent(cx: &mut Context, id: RecordId, loc: Loc) {
    let record = cx.types.record(id);
    let passes_like_first = |first: Type| {
        cx.types.size_of(first) == record.size && cx.types.float_format(first).is_none()
    };
    if record.kind == RecordKind::Union
        && cx.types.fields(record).first().is_some_and(|first| passes_like_first(first.ty))
    {
        cx.types.record_mut(id).transparent = true;
    } else {
        warning!(cx, Attributes, loc, "this type cannot be made a transparent union");
    }
}

/// The constants of an enumeration whose body is being read.
pub(in crate::front) struct Enumerators {
    id: EnumId,
    ty: Type,
    /// The underlying type, if the source fixes it.
    fixed: Option<Type>,
    constants: Vec<Enumerator>,
    next: i128,
    least: i128,
    greatest: i128,
}

impl Enumerators {
    pub(in crate::front) fn new(cx: &Context, id: EnumId, ty: Type) -> Self {
        let enumeration = cx.types.enumeration(id);
        let fixed = enumeration.complete.then_some(enumeration.underlying);
        Self { id, ty, fixed, constants: Vec::new(), next: 0, least: 0, greatest: 0 }
    }

    pub(in crate::front) fn add(
        &mut self,
        cx: &mut Context,
        name: Name,
        given: Option<ExprId>,
        loc: Loc,
    ) {
        let mut value = given
            .and_then(|expr| evaluate::required_integer(cx, expr, "enumerator value"))
            .unwrap_or(self.next);
        let holds = |ty: &Type| {
            cx.types.integer(*ty).is_some_and(|range| range.holds(value) && range.bits <= 64)
        };
        let own = given.map_or(Type::INT, |expr| cx.types.promoted(cx.ty(expr)));
        let ty = match self.fixed {
            Some(_) => Some(self.ty).filter(holds),
            None => [
                Type::INT,
                own,
                Type::LONG,
                Type::int(IntKind::LongLong),
                Type::int(IntKind::ULongLong),
            ]
            .into_iter()
            .find(holds),
        };
        if ty != Some(Type::INT) && self.fixed.is_none() {
            pedantic::since(cx, Standard::C23, loc, "an enumerator outside the range of 'int'");
        }
        if ty.is_none() {
            reject!(cx, loc, [], "the value {value} is out of range for the enumeration");
            value = 0;
        }
        if declare::is_new_name(cx, name, loc) {
            cx.bind(
                name,
                loc,
                Entity::Enumerator { value: value as u64, ty: ty.unwrap_or(Type::INT) },
            );
        }
        self.constants.push(Enumerator { name, value: value as u64 });
        (self.next, self.least, self.greatest) =
            (value + 1, self.least.min(value), self.greatest.max(value));
    }

    /// Chooses the underlying type as gcc does: unsigned unless a value is negative, and no narrower
    /// than `int` unless the enumeration is packed.
    pub(in crate::front) fn finish(self, cx: &mut Context, attributes: &mut Attributes) {
        let is_late = attributes.rare.as_ref().is_some_and(|rare| rare.is_packed_late);
        let narrowest = if (attributes.packed && !is_late) || cx.options.short_enums {
            IntKind::SChar
        } else {
            IntKind::Int
        };
        let holds_all = |kind: IntKind| {
            [self.least, self.greatest].iter().all(|&value| cx.types.int_range(kind).holds(value))
        };
        let mut candidates =
            IntKind::ALL[narrowest as usize..=IntKind::ULongLong as usize].iter().copied();
        let chosen = candidates
            .find(|&kind| cx.types.int_range(kind).signed == (self.least < 0) && holds_all(kind));
        let fits_int = holds_all(IntKind::Int);
        if chosen.is_none() {
            error!(
                cx,
                cx.types.enumeration(self.id).loc,
                "no integer type holds all values of the enumeration"
            );
        }
        let underlying = attributes
            .take_mode(cx, self.fixed.unwrap_or(Type::int(chosen.unwrap_or(IntKind::LongLong))));
        cx.types.define_enum(self.id, underlying, &self.constants);
        for &Enumerator { name, value } in self.constants.iter().filter(|_| !fits_int) {
            let is_int = matches!(
                cx.lookup(name).map(|binding| binding.entity),
                Some(Entity::Enumerator { ty: Type::INT, .. })
            );
            if !is_int || cx.at_least(Standard::C23) {
                cx.scopes.rebind(name, Entity::Enumerator { value, ty: self.ty }, &cx.pp.names);
            }
        }
    }
}

/// `enum tag : underlying`
pub(in crate::front) fn fix_underlying(cx: &mut Context, id: EnumId, underlying: Type, loc: Loc) {
    let enumeration = cx.types.enumeration(id);
    match cx.types.kind(underlying) {
        Kind::Error => {}
        _ if enumeration.complete
            && cx.types.compatible(enumeration.underlying, underlying.unqualified()) => {}
        _ if enumeration.complete => {
            _ = error!(cx, loc, "the enumeration was declared with another underlying type")
        }
        Kind::Int(_) | Kind::Bool => cx.types.define_enum(id, underlying.unqualified(), &[]),
        _ => {
            _ = error!(
                cx,
                loc,
                "{} cannot be the underlying type of an enumeration",
                cx.quote(underlying)
            )
        }
    }
}
