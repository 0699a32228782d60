//! Describes C types to the calling convention.

use super::*;
use crate::abi::{Form, Layout, Member, Members};
use crate::front::types::{Field, Length, RecordKind};

/// The bytes of a vector register that a variadic function saves.
const SAVED_VECTOR: u64 = 16;

impl Emitter<'_, '_> {
    /// How a value of type `ty` crosses a call.
    pub(super) fn plan(&mut self, ty: Type, role: Role) -> Plan {
        self.plan_within(ty, role, self.features.vector_size())
    }

    /// How a variable argument of type `ty` does.
    pub(super) fn unnamed_plan(&mut self, ty: Type) -> Plan {
        self.plan_within(ty, Role::Argument, SAVED_VECTOR)
    }

    /// `widest` is the size of the largest vector that travels in a register.
    fn plan_within(&mut self, ty: Type, role: Role, widest: u64) -> Plan {
        let passed = || layout(self.types, as_passed(self.types, ty, role), widest);
        let classify = || self.convention.classify(&passed(), role);
        match self.types.kind(ty) {
            Kind::Record(id) => {
                self.shared.plans.entry((id, role, widest)).or_insert_with(classify).clone()
            }
            _ => classify(),
        }
    }
}

/// An argument that is a transparent union is passed as its first member is.
fn as_passed(types: &Types, ty: Type, role: Role) -> Type {
    let union = types.as_record(ty).filter(|record| record.transparent && role == Role::Argument);
    union.and_then(|union| types.fields(union).first()).map_or(ty, |first| first.ty)
}

pub(super) fn layout(types: &Types, ty: Type, widest: u64) -> Layout {
    let size = types.size_of(ty);
    let form = match types.kind(ty) {
        _ if size > Layout::MAX_DESCRIBED => Form::Opaque,
        Kind::Float(kind) => match types.format_of(kind) {
            FloatFormat::X87 => Form::X87,
            FloatFormat::DoubleDouble => Form::DoubleDouble,
            FloatFormat::Single | FloatFormat::Double | FloatFormat::Quad => Form::Float,
        },
        Kind::Complex(part) => Form::Complex(Box::new(layout(types, part, widest))),
        Kind::Vector { .. } if size <= widest => Form::Vector,
        Kind::Vector { .. } => Form::Opaque,
        Kind::Record(id) => {
            let record = types.record(id);
            let list =
                types.fields(record).iter().map(|field| member(types, field, widest)).collect();
            let members = Members { list, align: record.member_align };
            if record.kind == RecordKind::Union {
                Form::Union(members)
            } else {
                Form::Struct(members)
            }
        }
        _ => match types.array(ty) {
            Some(array) if array.length == Length::Unknown => Form::Flexible,
            Some(array) => Form::Array(Box::new(layout(types, array.element, widest))),
            None => Form::Integer,
        },
    };
    Layout { size, align: types.natural_align(ty), form, is_blank: is_blank(types, ty) }
}

fn is_blank(types: &Types, ty: Type) -> bool {
    let is_padding = |field: &Field| field.name.is_none() && field.bits.is_some();
    match (types.as_record(ty), types.array(ty)) {
        (Some(record), _) => {
            types.fields(record).iter().all(|field| is_padding(field) || is_blank(types, field.ty))
        }
        (_, Some(array)) => array.length == Length::Fixed(0) || is_blank(types, array.element),
        _ => false,
    }
}

fn member(types: &Types, field: &Field, widest: u64) -> Member {
    let layout = match field.bits {
        None => layout(types, field.ty, widest),
        Some(bits) => {
            let size = (u64::from(bits.start) + u64::from(bits.width)).div_ceil(8);
            Layout { size, align: 1, form: Form::BitField, is_blank: field.name.is_none() }
        }
    };
    Member { offset: field.offset, layout }
}
