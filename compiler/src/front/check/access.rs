//! The operators that designate objects: `*`, `&`, subscripts, members and the parts of a complex number.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{convert, lint, operator, pedantic};
use crate::front::ast::{BinaryOp, ExprId, ExprKind, Part};
use crate::front::context::{Context, reject};
use crate::front::types::{FieldId, Kind, Qualifiers, RecordId, Type, Types};
use crate::source::{Loc, Name};

/// The members that lead to a named one, through anonymous records.
pub(in crate::front) type MemberPath = SmallVec<[FieldId; 4]>;

/// Finds members by name: by scanning in small records, and by hashing in large ones.
#[derive(Default)]
pub(in crate::front) struct MemberIndex {
    /// For a large record and a name, the member that has the name or holds it anonymously.
    large: FxHashMap<(RecordId, Name), FieldId>,
}

impl MemberIndex {
    const MOST_SCANNED: usize = 32;

    /// Prepares look-ups in a record that was just completed.
    pub(in crate::front) fn add(&mut self, types: &Types, id: RecordId) {
        let fields = types.record(id).field_ids();
        if fields.len() > Self::MOST_SCANNED {
            for field in fields {
                for_each_name(types, field, &mut |name, _| {
                    self.large.insert((id, name), field);
                });
            }
        }
    }

    /// The member of a record that is called `name` or anonymously holds one that is.
    #[inline]
    fn find(&self, types: &Types, id: RecordId, name: Name) -> Option<FieldId> {
        let record = types.record(id);
        if record.field_ids().len() > Self::MOST_SCANNED {
            return self.large.get(&(id, name)).copied();
        }
        let position = types.fields(record).iter().position(|field| match field.name {
            Some(own) => own == name,
            None => matches!(types.kind(field.ty), Kind::Record(inner) if self.find(types, inner, name).is_some()),
        });
        Some(record.field_at(position?))
    }

    pub(in crate::front) fn path(
        &self,
        types: &Types,
        mut ty: Type,
        name: Name,
    ) -> Option<MemberPath> {
        let mut path = MemberPath::new();
        loop {
            let Kind::Record(id) = types.kind(ty) else { return None };
            let field = self.find(types, id, name)?;
            path.push(field);
            if types.field(field).name.is_some() {
                return Some(path);
            }
            ty = types.field(field).ty;
        }
    }
}

/// Visits the name of a member or, if it is an anonymous record, all the names in it.
pub(in crate::front) fn for_each_name(
    types: &Types,
    id: FieldId,
    visit: &mut dyn FnMut(Name, Loc),
) {
    let field = types.field(id);
    match (field.name, types.as_record(field.ty)) {
        (Some(name), _) => visit(name, field.loc),
        (None, Some(record)) => {
            record.field_ids().for_each(|inner| for_each_name(types, inner, visit))
        }
        (None, None) => {}
    }
}

/// Says why the type `ty` has no member `name`.
#[cold]
pub(in crate::front) fn missing_member(cx: &Context, ty: Type, name: Name) -> String {
    let quoted = cx.quote(ty.unqualified());
    match cx.types.as_record(ty) {
        Some(record) if record.complete => {
            let mut names = Vec::new();
            record
                .field_ids()
                .for_each(|field| for_each_name(&cx.types, field, &mut |name, _| names.push(name)));
            format!(
                "no member named '{}' in {quoted}{}",
                cx.text(name),
                cx.suggest(name, names.into_iter())
            )
        }
        Some(_) => format!("member access into the incomplete type {quoted}"),
        None if cx
            .types
            .pointee(ty)
            .is_some_and(|pointee| cx.types.as_record(pointee).is_some()) =>
        {
            format!("{quoted} is a pointer; did you mean to use '->'?")
        }
        None => format!("{quoted} is not a structure or union"),
    }
}

/// `base.name`
pub(in crate::front) fn member(cx: &mut Context, mut base: ExprId, name: Name, loc: Loc) -> ExprId {
    loop {
        let ty = cx.ty(base);
        let found = if let Kind::Record(id) = cx.types.kind(ty) {
            cx.members.find(&cx.types, id, name)
        } else {
            None
        };
        let Some(id) = found else {
            return reject!(cx, loc, [base], "{}", missing_member(cx, ty, name));
        };
        let field = *cx.types.field(id);
        base = cx.node(
            ExprKind::Member { base, field: id },
            field.ty.with(ty.qualifiers() - Qualifiers::ATOMIC),
            loc,
        );
        if field.name.is_some() {
            lint::use_of(cx, name, field.loc, loc);
            return base;
        }
    }
}

/// `pointer->name`
pub(in crate::front) fn arrow(cx: &mut Context, pointer: ExprId, name: Name, loc: Loc) -> ExprId {
    let pointer = convert::value(cx, pointer);
    let Kind::Pointer(pointee) = cx.kind_of(pointer) else {
        let hint = if matches!(cx.kind_of(pointer), Kind::Record(_)) {
            "; did you mean to use '.'?"
        } else {
            ""
        };
        return reject!(cx, loc, [pointer], "{} is not a pointer{hint}", cx.quote_type_of(pointer));
    };
    let base = cx.implicit(ExprKind::Deref(pointer), pointee, pointer);
    member(cx, base, name, loc)
}

/// `*pointer`
pub(in crate::front) fn dereference(cx: &mut Context, pointer: ExprId, loc: Loc) -> ExprId {
    let pointer = convert::value(cx, pointer);
    match cx.kind_of(pointer) {
        Kind::Pointer(pointee) => cx.node(ExprKind::Deref(pointer), pointee, loc),
        _ => reject!(
            cx,
            loc,
            [pointer],
            "indirection requires a pointer, but this has type {}",
            cx.quote_type_of(pointer)
        ),
    }
}

/// `base[index]`
pub(in crate::front) fn subscript(
    cx: &mut Context,
    base: ExprId,
    index: ExprId,
    loc: Loc,
) -> ExprId {
    if pedantic::is_on(cx) && cx.types.is_array(cx.ty(base)) {
        pedantic::subscript(cx, base, loc);
    }
    let base = match cx.kind_of(base) {
        Kind::Vector { element, .. } => {
            let place =
                if convert::is_place(cx, base) { base } else { convert::materialize(cx, base) };
            convert::address(cx, place, element.with(cx.ty(base).qualifiers()))
        }
        _ => convert::value(cx, base),
    };
    let index = convert::value(cx, index);
    let (pointer, index) = match (cx.kind_of(base), cx.kind_of(index)) {
        (Kind::Pointer(_), _) => (base, index),
        (_, Kind::Pointer(_)) => (index, base),
        _ => {
            return reject!(
                cx,
                loc,
                [base, index],
                "subscripted value of type {} is not an array or pointer",
                cx.quote_type_of(base)
            );
        }
    };
    if !cx.types.is_integer(cx.ty(index)) {
        return reject!(
            cx,
            loc,
            [index],
            "array subscript of type {} is not an integer",
            cx.quote_type_of(index)
        );
    }
    let element = operator::offset(cx, BinaryOp::Add, pointer, index, loc);
    let place = dereference(cx, element, loc);
    // The arithmetic has reported an incomplete record.
    if cx.types.as_record(cx.ty(place)).is_some_and(|record| !record.complete) {
        cx.error_node(loc)
    } else {
        place
    }
}

/// `&place`
pub(in crate::front) fn address_of(cx: &mut Context, place: ExprId, loc: Loc) -> ExprId {
    if !convert::is_lvalue(cx, place) {
        return reject!(
            cx,
            loc,
            [place],
            "cannot take the address of a value of type {}",
            cx.quote_type_of(place)
        );
    }
    if convert::bit_field(cx, place).is_some() {
        return reject!(cx, loc, [place], "cannot take the address of a bit-field");
    }
    if matches!(cx.tree[convert::whole_object(cx, place)].kind, ExprKind::Local(local) if cx.tree[local].declared_register)
    {
        return reject!(cx, loc, [place], "cannot take the address of a register variable");
    }
    convert::address(cx, place, cx.ty(place))
}

/// `__real__ operand` or `__imag__ operand`
pub(in crate::front) fn part(cx: &mut Context, part: Part, operand: ExprId, loc: Loc) -> ExprId {
    let ty = cx.ty(operand);
    match (cx.types.kind(ty), part) {
        (Kind::Complex(of), _) => cx.node(
            ExprKind::Part { part, complex: operand },
            of.with(ty.qualifiers() - Qualifiers::ATOMIC),
            loc,
        ),
        _ if !cx.types.is_real(ty) => {
            reject!(cx, loc, [operand], "{} has no real and imaginary parts", cx.quote(ty))
        }
        (_, Part::Real) => operand,
        (_, Part::Imaginary) => {
            let (left, right) =
                (convert::value(cx, operand), cx.constant_node(0, ty.unqualified(), loc));
            if cx.constant(left).is_some() {
                right
            } else {
                cx.node(ExprKind::Comma { left, right }, ty.unqualified(), loc)
            }
        }
    }
}
