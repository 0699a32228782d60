//! Describes C types to the calling convention.

use std::cell::Cell;

use crate::abi::{Form, Layout, Member, Members};
use crate::front::types::{Field, FloatFormat, Kind, Length, RecordKind, Type, Types};

/// How many parts of one type are looked at. Unions of unions can have exponentially many.
const MAX_STEPS: u32 = 1 << 18;

/// The layout of `ty` where vectors of up to `widest` bytes travel in registers. If the type has too
/// many parts, the error holds a layout that leaves some out.
pub(super) fn layout(types: &Types, ty: Type, widest: u64) -> Result<Layout, Layout> {
    let describer = Describer { types, widest, steps_left: Cell::new(MAX_STEPS) };
    let layout = describer.layout(ty);
    if describer.steps_left.get() == 0 { Err(layout) } else { Ok(layout) }
}

/// For a type without unions, vectors and empty members, which cannot have too many parts.
pub(crate) fn plain_layout(types: &Types, ty: Type) -> Layout {
    Describer { types, widest: 0, steps_left: Cell::new(u32::MAX) }.layout(ty)
}

struct Describer<'a> {
    types: &'a Types,
    widest: u64,
    steps_left: Cell<u32>,
}

impl Describer<'_> {
    /// Whether another part may be looked at.
    fn step(&self) -> bool {
        self.steps_left.replace(self.steps_left.get().saturating_sub(1)) != 0
    }

    fn layout(&self, ty: Type) -> Layout {
        let Self { types, widest, .. } = *self;
        let size = types.size_of(ty);
        let form = match types.kind(ty) {
            _ if size > Layout::MAX_DESCRIBED || !self.step() => Form::Opaque,
            Kind::Float(kind) => match types.format_of(kind) {
                FloatFormat::X87 => Form::X87,
                FloatFormat::DoubleDouble => Form::DoubleDouble,
                FloatFormat::Single | FloatFormat::Double | FloatFormat::Quad => Form::Float,
            },
            Kind::Complex(part) => Form::Complex(Box::new(self.layout(part))),
            Kind::Vector { element, .. } if size <= widest => {
                Form::Vector(Box::new(self.layout(element)))
            }
            Kind::Vector { .. } => Form::Opaque,
            Kind::Record(id) => {
                let record = types.record(id);
                let list = types.fields(record).iter().map(|field| self.member(field)).collect();
                let bit_fields = types.fields(record).iter().filter(|field| field.bits.is_some());
                let align = bit_fields.map(|field| types.align_of(field.ty));
                let members = Members { list, align: align.fold(record.member_align, u32::max) };
                if record.kind == RecordKind::Union {
                    Form::Union(members)
                } else {
                    Form::Struct(members)
                }
            }
            _ => match types.array(ty) {
                Some(array) if array.length == Length::Unknown => Form::Flexible,
                Some(array) => Form::Array(Box::new(self.layout(array.element))),
                None => Form::Integer,
            },
        };
        Layout { size, align: types.natural_align(ty), form, is_blank: self.is_blank(ty) }
    }

    fn is_blank(&self, ty: Type) -> bool {
        let types = self.types;
        let is_padding = |field: &Field| field.name.is_none() && field.bits.is_some();
        match (types.as_record(ty), types.array(ty)) {
            _ if !self.step() => false,
            (Some(record), _) => types
                .fields(record)
                .iter()
                .all(|field| is_padding(field) || self.is_blank(field.ty)),
            (_, Some(array)) => array.length == Length::Fixed(0) || self.is_blank(array.element),
            _ => false,
        }
    }

    fn member(&self, field: &Field) -> Member {
        let layout = match field.bits {
            None => self.layout(field.ty),
            Some(bits) => {
                let size = (u64::from(bits.start) + u64::from(bits.width)).div_ceil(8);
                Layout { size, align: 1, form: Form::BitField, is_blank: field.name.is_none() }
            }
        };
        Member { offset: field.offset, layout }
    }
}
