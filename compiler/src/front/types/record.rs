//! Structures, unions and enumerations: the types that have a tag and are completed by a body.

use std::ops::Range;

use super::{Integer, Kind, Type, Types};
use crate::source::{Loc, Name};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct RecordId(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RecordKind {
    Struct,
    Union,
}

/// A structure or union.
#[derive(Clone, Debug)]
pub(crate) struct Record {
    pub(crate) kind: RecordKind,
    pub(crate) tag: Option<Name>,
    pub(crate) loc: Loc,
    /// Its definition has begun.
    pub(crate) has_body: bool,
    pub(crate) complete: bool,
    /// A union that is passed as its first member is.
    pub(crate) transparent: bool,
    /// Some member, however deep, is `const`.
    pub(crate) has_const_member: bool,
    /// It ends, however deep, in a member of no size, such as a flexible array.
    pub(crate) is_open_ended: bool,
    /// An attribute or `_Alignas` has aligned it, or something in it.
    pub(super) has_asked_align: bool,
    pub(crate) size: u64,
    pub(crate) align: u32,
    /// The largest alignment among the members, which AAPCS64 passes the record by.
    pub(crate) member_align: u32,
    pub(super) fields: Range<u32>,
}

impl Record {
    /// The members in order of declaration, unnamed bit-fields included.
    pub(crate) fn field_ids(
        &self,
    ) -> impl DoubleEndedIterator<Item = FieldId> + ExactSizeIterator + use<> {
        self.fields.clone().map(FieldId)
    }

    pub(crate) fn field_at(&self, position: usize) -> FieldId {
        FieldId(self.fields.start + position as u32)
    }

    pub(crate) fn position_of(&self, field: FieldId) -> usize {
        (field.0 - self.fields.start) as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct FieldId(u32);

/// A member of a record, at its place.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Field {
    /// Absent for padding bit-fields and anonymous records.
    pub(crate) name: Option<Name>,
    pub(crate) ty: Type,
    pub(crate) loc: Loc,
    /// For a bit-field, the offset of the byte that holds its first bit.
    pub(crate) offset: u64,
    pub(crate) align: u32,
    pub(crate) bits: Option<BitField>,
}

/// The bits that a bit-field occupies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct BitField {
    /// The bits of its first byte that come before it, 0 to 7. They are the byte's low bits on a
    /// little-endian target and its high bits on a big-endian one.
    pub(crate) start: u8,
    pub(crate) width: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct EnumId(u32);

#[derive(Clone, Debug)]
pub(crate) struct Enum {
    pub(crate) tag: Option<Name>,
    pub(crate) loc: Loc,
    /// Its size is known: it has a body or a fixed underlying type.
    pub(crate) complete: bool,
    pub(crate) ty: Type,
    pub(crate) underlying: Type,
    pub(super) range: Integer,
    enumerators: Range<u32>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Enumerator {
    pub(crate) name: Name,
    /// The value's low 64 bits.
    pub(crate) value: u64,
}

impl Types {
    /// A new, incomplete record.
    pub(crate) fn declare_record(
        &mut self,
        kind: RecordKind,
        tag: Option<Name>,
        loc: Loc,
    ) -> (RecordId, Type) {
        self.records.push(Record {
            kind,
            tag,
            loc,
            complete: false,
            has_body: false,
            transparent: false,
            has_const_member: false,
            is_open_ended: false,
            has_asked_align: false,
            size: 0,
            align: 1,
            member_align: 1,
            fields: 0..0,
        });
        let id = RecordId(self.records.len() as u32 - 1);
        (id, self.add(Kind::Record(id)))
    }

    pub(crate) fn record(&self, id: RecordId) -> &Record {
        &self.records[id.0 as usize]
    }

    pub(crate) fn record_mut(&mut self, id: RecordId) -> &mut Record {
        &mut self.records[id.0 as usize]
    }

    /// The record that `ty` is.
    pub(crate) fn as_record(&self, ty: Type) -> Option<&Record> {
        match self.kind(ty) {
            Kind::Record(id) => Some(self.record(id)),
            _ => None,
        }
    }

    pub(crate) fn fields(&self, record: &Record) -> &[Field] {
        &self.fields[record.fields.start as usize..record.fields.end as usize]
    }

    pub(crate) fn field(&self, id: FieldId) -> &Field {
        &self.fields[id.0 as usize]
    }

    /// A new, incomplete enumeration.
    pub(crate) fn declare_enum(&mut self, tag: Option<Name>, loc: Loc) -> Type {
        let range = Integer { bits: 32, signed: false };
        let ty = self.add(Kind::Enum(EnumId(self.enums.len() as u32)));
        self.enums.push(Enum {
            ty,
            tag,
            loc,
            complete: false,
            underlying: Type::UINT,
            range,
            enumerators: 0..0,
        });
        ty
    }

    /// Completes an enumeration as the integer type `underlying`.
    pub(crate) fn define_enum(&mut self, id: EnumId, underlying: Type, enumerators: &[Enumerator]) {
        let first = self.enumerators.len() as u32;
        self.enumerators.extend_from_slice(enumerators);
        let range = self.integer(underlying);
        let enumeration = &mut self.enums[id.0 as usize];
        enumeration.complete = true;
        enumeration.underlying = underlying;
        enumeration.range = range.unwrap_or(enumeration.range);
        enumeration.enumerators = first..self.enumerators.len() as u32;
    }

    pub(crate) fn enumeration(&self, id: EnumId) -> &Enum {
        &self.enums[id.0 as usize]
    }

    pub(crate) fn enumerations(&self) -> impl Iterator<Item = &Enum> {
        self.enums.iter()
    }

    pub(crate) fn enumerators(&self, id: EnumId) -> &[Enumerator] {
        let range = &self.enumeration(id).enumerators;
        &self.enumerators[range.start as usize..range.end as usize]
    }
}
