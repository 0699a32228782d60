//! Sizes, alignments and the placing of members, by the System V rules as gcc applies them.

use super::{BitField, Field, Kind, Length, RecordId, RecordKind, Type, Types};
use crate::source::{Loc, Name};
use crate::target::{Arch, Target, Trait};

/// A member as it is declared, before it has a place.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Member {
    pub(crate) name: Option<Name>,
    pub(crate) ty: Type,
    pub(crate) loc: Loc,
    pub(crate) width: Option<u8>,
    pub(crate) packed: bool,
    /// The alignment that `aligned` or `_Alignas` asks for, or 0.
    pub(crate) align: u32,
}

/// What attributes and `#pragma pack` say about a whole record.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Packing {
    pub(crate) packed: bool,
    /// The alignment that `aligned` asks for, or 0.
    pub(crate) align: u32,
    /// The limit that `#pragma pack` puts on each member's alignment.
    pub(crate) limit: Option<u32>,
    /// That of `-fpack-struct=`, the only one to reach a bit-field of width zero.
    pub(crate) general_limit: Option<u32>,
}

impl Packing {
    fn limited(self, align: u32) -> u32 {
        self.limit.map_or(align, |limit| align.min(limit))
    }
}

/// Where a member may start, and what it demands of the record.
struct Placement {
    bit: u128,
    align: u32,
}

impl Types {
    /// The largest size of an object, so that a difference of pointers can be represented.
    pub(crate) fn max_object_size(&self) -> u64 {
        u64::MAX >> (65 - 8 * u32::from(self.target.pointer_size))
    }

    /// Whether objects of type `ty` have a size, if only at run time.
    pub(crate) fn is_complete(&self, ty: Type) -> bool {
        match self.kind(ty) {
            Kind::Void | Kind::Function(_) => false,
            Kind::Record(id) => self.record(id).complete,
            Kind::Enum(id) => self.enumeration(id).complete,
            Kind::Array(id) => self.arrays[id.0 as usize].length != Length::Unknown,
            _ => true,
        }
    }

    /// The size in bytes. As in GNU C, `void` and functions have 1. A type that is incomplete or of
    /// variable size has 0.
    #[inline]
    pub(crate) fn size_of(&self, ty: Type) -> u64 {
        self.word_range(ty).map_or_else(|| self.size_by_kind(ty), |range| u64::from(range.bits / 8))
    }

    #[inline(never)]
    fn size_by_kind(&self, ty: Type) -> u64 {
        match self.kind(ty) {
            Kind::Error | Kind::Void | Kind::Function(_) | Kind::Bool => 1,
            Kind::Int(kind) => u64::from(self.int_range(kind).bits / 8),
            Kind::BitInt(integer) => integer.size().into(),
            Kind::Enum(id) => self.enumeration(id).range.size().into(),
            Kind::Float(kind) => self.format_of(kind).size().into(),
            Kind::Complex(part) => 2 * self.size_of(part),
            Kind::Pointer(_) | Kind::NullPtr => self.target.pointer_size.into(),
            Kind::Vector { element, lanes } => u64::from(lanes) * self.size_of(element),
            Kind::Record(id) => self.record(id).size,
            Kind::Array(id) => self.array_sizes[id.0 as usize],
        }
    }

    pub(crate) fn align_of(&self, ty: Type) -> u32 {
        let align = match self.alias(ty).and_then(|alias| alias.align) {
            Some(align) => align.get(),
            None => self.natural_align(ty),
        };
        if ty.is_atomic() && !self.is_array(ty) {
            let size = self.size_of(ty);
            if size.is_power_of_two() && size <= u64::from(Target::MAX_ALIGN) {
                return align.max(size as u32);
            }
        }
        align
    }

    /// Whether an attribute or `_Alignas` has aligned `ty`, or something in it.
    pub(crate) fn has_asked_align(&self, mut ty: Type) -> bool {
        while self.alias(ty).is_none_or(|alias| alias.align.is_none()) {
            match self.array(ty) {
                Some(array) => ty = array.element,
                None => return self.as_record(ty).is_some_and(|record| record.has_asked_align),
            }
        }
        true
    }

    /// The alignment without what a typedef's attribute changed, which conventions pass arguments by.
    pub(crate) fn natural_align(&self, ty: Type) -> u32 {
        match self.kind(ty) {
            Kind::Complex(part) => self.align_of(part),
            Kind::Record(id) => self.record(id).align,
            Kind::Array(id) => {
                self.align_of(self.arrays[id.0 as usize].element.with(ty.qualifiers()))
            }
            Kind::BitInt(integer) if self.target.has(Trait::CAPS_BIT_INT_ALIGN) => {
                integer.size().min(8)
            }
            Kind::Vector { .. } if self.target.has(Trait::CAPS_VECTOR_ALIGN) => {
                (self.size_of(ty) as u32).min(Target::MAX_ALIGN)
            }
            Kind::Function(_) if self.target.arch != Arch::X86_64 => 4,
            _ => self.size_of(ty) as u32,
        }
    }

    /// What the ABI promises of a variable beyond its type: on x86-64, arrays of 16 bytes or more
    /// are aligned for vector instructions (psABI 3.1.2).
    pub(crate) fn least_variable_align(&self, ty: Type) -> u32 {
        if self.target.has(Trait::ALIGNS_LARGE_ARRAYS)
            && self.is_array(ty)
            && self.size_of(ty) >= 16
        {
            16
        } else {
            1
        }
    }

    /// Places `members` and completes the record. Its size saturates, for the caller to check.
    pub(crate) fn define_record(&mut self, id: RecordId, members: &[Member], packing: Packing) {
        let kind = self.record(id).kind;
        let first = self.fields.len() as u32;
        let (mut end, mut member_align, mut has_const_member) = (0, 1, false);
        for member in members {
            let next = if kind == RecordKind::Struct { end } else { 0 };
            let (Placement { bit, align }, bits) = match member.width {
                Some(width) => {
                    (self.place_bit_field(member, width, next, packing), u128::from(width))
                }
                None => (
                    self.place_member(member, next, packing),
                    u128::from(self.size_of(member.ty)) * 8,
                ),
            };
            end = end.max(bit + bits);
            member_align = member_align.max(align);
            has_const_member |= self.has_const_part(member.ty);
            let Member { name, ty, loc, width, .. } = *member;
            let bits = width.map(|width| BitField { start: (bit % 8) as u8, width });
            self.fields.push(Field { name, ty, loc, offset: (bit / 8) as u64, align, bits });
        }
        let fields = first..self.fields.len() as u32;
        let is_asked = |member: &Member| {
            let is_outdone = member.width.is_none()
                && !(member.packed || packing.packed)
                && member.align < self.align_of(member.ty);
            (member.align != 0 && !is_outdone) || self.has_asked_align(member.ty)
        };
        let has_asked_align = packing.align != 0 || members.iter().any(is_asked);
        let is_open_ended = members
            .last()
            .is_some_and(|last| self.size_of(last.ty) == 0 || self.is_open_ended(last.ty));
        let record = self.record_mut(id);
        record.align = member_align.max(packing.align);
        record.size = u64::try_from(round_up(end, record.align) / 8).unwrap_or(u64::MAX);
        record.member_align = member_align;
        record.has_const_member = has_const_member;
        record.has_asked_align = has_asked_align;
        record.is_open_ended = is_open_ended;
        record.fields = fields;
        record.complete = true;
    }

    /// Whether `ty` is `const` or holds something that is.
    pub(crate) fn has_const_part(&self, mut ty: Type) -> bool {
        while let Some(array) = self.array(ty) {
            ty = array.element;
        }
        ty.is_const() || self.as_record(ty).is_some_and(|record| record.has_const_member)
    }

    /// Whether an initializer or an allocation may have made an object larger than its type.
    pub(crate) fn is_open_ended(&self, ty: Type) -> bool {
        self.as_record(ty).is_some_and(|record| record.is_open_ended)
    }

    /// The size of a static object, if its declared type settles that.
    pub(crate) fn size_of_static(&self, ty: Type) -> Option<u64> {
        let is_sized = !(self.is_void(ty) || self.is_function(ty) || self.is_open_ended(ty));
        Some(self.size_of(ty)).filter(|&size| is_sized && size != 0)
    }

    fn place_member(&self, member: &Member, next: u128, packing: Packing) -> Placement {
        let of_type = if member.packed || packing.packed { 1 } else { self.align_of(member.ty) };
        let align = packing.limited(of_type.max(member.align));
        Placement { bit: round_up(next, align), align }
    }

    fn place_bit_field(
        &self,
        member: &Member,
        width: u8,
        next: u128,
        packing: Packing,
    ) -> Placement {
        let of_type = self.align_of(member.ty);
        let aligns_record =
            member.name.is_some() || self.target.has(Trait::UNNAMED_BIT_FIELDS_ALIGN);
        if width == 0 {
            let align = of_type.max(member.align).min(packing.general_limit.unwrap_or(u32::MAX));
            return Placement {
                bit: round_up(next, align),
                align: if aligns_record { align } else { 1 },
            };
        }
        let packed = member.packed || packing.packed;
        let mut bit =
            if member.align == 0 { next } else { round_up(next, packing.limited(member.align)) };
        // One that fills an aligned integer exactly is placed and aligned as such an integer.
        let is_whole = width >= 8 && width.is_power_of_two() && next.is_multiple_of(width.into());
        let whole_align = if is_whole && !packed { u32::from(width / 8) } else { 1 };
        if !packed && !is_whole && packing.limit.is_none() {
            // It may span no more units of its type's alignment than the type itself does.
            let unit = u128::from(of_type) * 8;
            let spanned = (bit % unit + u128::from(width)).div_ceil(unit);
            if spanned > u128::from(self.size_of(member.ty)) * 8 / unit {
                bit = round_up(bit, of_type);
            }
        }
        let of_type = if packed && packing.limit.is_none() { 1 } else { of_type.max(whole_align) };
        Placement {
            bit,
            align: if aligns_record { packing.limited(of_type.max(member.align)) } else { 1 },
        }
    }
}

/// Rounds a bit offset up to an alignment in bytes, which is a power of two.
fn round_up(bit: u128, align: u32) -> u128 {
    let mask = u128::from(align) * 8 - 1;
    (bit + mask) & !mask
}
