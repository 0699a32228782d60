//! Describes C types to the calling convention.

use std::cell::Cell;

use super::*;
use crate::abi::{Bank, Form, Layout, Member, Members, Placer};
use crate::front::types::{Field, Length, RecordKind};
use crate::target::Arch;

/// The bytes of a vector register that a variadic function saves.
const SAVED_VECTOR: u64 = 16;

/// How many parts of one type are looked at. Unions of unions can have exponentially many.
const MAX_STEPS: u32 = 1 << 18;

impl Emitter<'_, '_> {
    /// How a value of type `ty` crosses a call.
    pub(super) fn plan(&mut self, ty: Type, role: Role) -> Plan {
        self.plan_within(ty, role, self.features.vector_size())
    }

    /// How a named argument does, given the `later` ones if the function has no variable ones.
    ///
    /// On AArch64, gcc splits a vector of one binary128 number over two registers but counts only
    /// the first. Where another argument would destroy the second half, the standard's way is kept.
    pub(super) fn named_plan(
        &mut self,
        ty: Type,
        placer: &Placer,
        later: Option<impl Iterator<Item = Type>>,
    ) -> Plan {
        let plan = self.plan(ty, Role::Argument);
        let is_split = self.types.target.arch == Arch::Aarch64
            && matches!(self.types.vector(ty), Some((lane, 1)) if self.repr(lane) == Repr::Float(FloatFormat::Quad))
            && placer.used(Bank::Float) + 2
                <= self.convention.argument_registers(Bank::Float).len()
            && later.is_some_and(|mut later| {
                later.all(|ty| self.plan(ty, Role::Argument).demand(Bank::Float) == 0)
            });
        if is_split { plan.in_halves() } else { plan }
    }

    /// How a variable argument of type `ty` does.
    pub(super) fn unnamed_plan(&mut self, ty: Type) -> Plan {
        self.plan_within(ty, Role::Argument, SAVED_VECTOR)
    }

    /// `widest` is the size of the largest vector that travels in a register.
    fn plan_within(&mut self, ty: Type, role: Role, widest: u64) -> Plan {
        let key = if let Kind::Record(id) = self.types.kind(ty) {
            Some((id, role, widest))
        } else {
            None
        };
        if let Some(plan) = key.and_then(|key| self.shared.plans.get(&key)) {
            return plan.clone();
        }
        let layout = self.layout(as_passed(self.types, ty, role), widest);
        let plan = self.convention.classify(&layout, role);
        self.shared.plans.extend(key.map(|key| (key, plan.clone())));
        plan
    }

    pub(super) fn layout(&mut self, ty: Type, widest: u64) -> Layout {
        let describer = Describer { types: self.types, widest, steps_left: Cell::new(MAX_STEPS) };
        let layout = describer.layout(ty);
        if describer.steps_left.get() == 0 {
            self.error(self.loc, "a type has too many nested members to be passed or returned");
        }
        layout
    }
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

/// An argument that is a transparent union is passed as its first member is.
fn as_passed(types: &Types, ty: Type, role: Role) -> Type {
    let union = types.as_record(ty).filter(|record| record.transparent && role == Role::Argument);
    union.and_then(|union| types.fields(union).first()).map_or(ty, |first| first.ty)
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
