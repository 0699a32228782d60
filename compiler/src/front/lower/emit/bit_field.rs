//! Reads and writes bit-fields, in either byte order.
//!
//! Only the bytes that a field reaches into are touched, because a neighbouring byte may be another
//! member, which another thread may write, or lie beyond a packed structure. A volatile field
//! may be a device's register, and is moved with the width of its type where neither is the case.

use std::ops::Range;

use super::memory::{chunks, stored_of_size};
use super::{Emitter, Place, Value, integer, pair};
use crate::front::types::{BitField, Field, FieldId, Integer, Record, RecordKind, Type};
use crate::ir::{self, Address, BinaryOp as Op, Builder, Operand};
use crate::target::{Arch, Endian};

/// The bits of a field, or of one word of a wide one, counted from the field's first byte.
#[derive(Clone, Copy)]
struct Run {
    start: u64,
    width: u64,
}

/// The part of a run that one access covers.
struct Fragment {
    offset: u64,
    size: u64,
    width: u8,
    /// The position of its least significant bit in what the access moves, and in the run's value.
    in_unit: i64,
    in_value: i64,
}

impl Run {
    /// The accesses cover the first `container` bytes, or else just those that the run reaches into.
    fn fragments(
        self,
        container: Option<u64>,
        word: ir::Type,
        endian: Endian,
    ) -> impl Iterator<Item = Fragment> {
        let end = self.start + self.width;
        let (first, last) = container.map_or((self.start / 8, end.div_ceil(8)), |size| (0, size));
        chunks(last - first, word.size().into()).map(move |(offset, size)| {
            let offset = first + offset;
            let (unit_start, unit_end) = (8 * offset, 8 * (offset + size));
            let (from, to) = (self.start.max(unit_start), end.min(unit_end));
            let (in_unit, in_value) = match endian {
                Endian::Little => (from - unit_start, from - self.start),
                Endian::Big => (unit_end - to, end - to),
            };
            Fragment {
                offset,
                size,
                width: (to - from) as u8,
                in_unit: in_unit as i64,
                in_value: in_value as i64,
            }
        })
    }

    /// The run of the value's low word, and that of the rest if there is any.
    fn split(bits: BitField, word: ir::Type, endian: Endian) -> (Self, Option<Self>) {
        let (start, width, word) =
            (u64::from(bits.start), u64::from(bits.width), u64::from(word.bits()));
        if width <= word {
            return (Self { start, width }, None);
        }
        let (low, high) = if endian == Endian::Little {
            (start, start + word)
        } else {
            (start + width - word, start)
        };
        (Self { start: low, width: word }, Some(Self { start: high, width: width - word }))
    }
}

impl Emitter<'_, '_> {
    /// Whether even a volatile field that is a whole byte or two is moved within its container.
    fn has_strict_volatile_bit_fields(&self) -> bool {
        self.cx
            .settings
            .strict_volatile_bit_fields
            .unwrap_or(self.types.target.arch == Arch::Aarch64)
    }

    /// The volatile member `id` of the record at `address`, if it is a bit-field that is moved
    /// within its container (AAPCS64 8.1.8.5).
    #[cold]
    pub(crate) fn in_container(
        &mut self,
        address: Address,
        whole: Type,
        id: FieldId,
        ty: Type,
    ) -> Option<Place> {
        let (field, record, size) =
            (self.types.field(id), self.types.as_record(whole)?, self.types.size_of(ty));
        let (bits, first) = (field.bits?, field.offset - field.offset % size);
        let (start, width) =
            (8 * (field.offset - first) + u64::from(bits.start), bits.width.into());
        let is_whole_unit = matches!(width, 8 | 16 | 32) && start.is_multiple_of(width);
        let fits = size <= self.word.size().min(self.types.align_of(whole)).into()
            && start + width <= 8 * size
            && first + size <= record.size;
        let is_alone = !self.is_shared(record, id, first..first + size);
        (fits && is_alone && (!is_whole_unit || self.has_strict_volatile_bit_fields())).then(|| {
            let bits = Some(BitField { start: start as u8, ..bits });
            Place { address: self.offset(address, first), ty, bits, is_in_container: true }
        })
    }

    /// Whether the `bytes` around the bit-field `id` hold more than its own memory location, which any
    /// other member ends, and any field of no width (C11 3.14).
    fn is_shared(&self, record: &Record, id: FieldId, bytes: Range<u64>) -> bool {
        const WIDEST_FIELD: u64 = 16;
        let ends_location = |it: &&Field| it.bits.is_none_or(|bits| bits.width == 0);
        let end_of = |it: &Field| it.offset + it.bits.map_or(self.types.size_of(it.ty), |_| 0);
        let (before, after) = self.types.fields(record).split_at(record.position_of(id));
        let is_near = |it: &&Field| it.offset + WIDEST_FIELD > bytes.start || ends_location(it);
        let earlier = before.iter().rev().take_while(is_near).find(ends_location);
        let later = after.iter().take_while(|it| it.offset < bytes.end).find(ends_location);
        record.kind == RecordKind::Struct
            && (earlier.is_some_and(|it| end_of(it) > bytes.start) || later.is_some())
    }

    fn container(&self, place: Place) -> Option<u64> {
        place.is_in_container.then(|| self.types.size_of(place.ty))
    }

    pub(super) fn load_bit_field(&mut self, place: Place, bits: BitField) -> Value {
        let declared = self.integer(place.ty);
        let field = Integer { bits: bits.width, ..declared };
        let value = match Run::split(bits, self.word, self.endian()) {
            (run, None) => self.load_run(place, run, field).into(),
            (low, Some(high)) => {
                let upper = Integer { bits: high.width as u8, ..field };
                let (low, high) = (
                    self.load_run(place, low, self.unsigned_word()),
                    self.load_run(place, high, upper),
                );
                let high = integer::widen(self.ir, upper, self.word, high);
                pair::join(self.ir, low, high)
            }
        };
        self.convert_integer(value, field, declared)
    }

    /// The value of `run`, which has the range `range`.
    fn load_run(&mut self, place: Place, run: Run, range: Integer) -> Operand {
        let ty = integer::container(range);
        run.fragments(self.container(place), self.word, self.endian()).fold(
            Operand::ZERO,
            |whole, fragment| {
                let (stored, at) =
                    (stored_of_size(fragment.size), self.offset(place.address, fragment.offset));
                let unit = self.ir.load(stored, place.access(), at);
                let top = fragment.in_value + i64::from(fragment.width);
                let part = Integer {
                    bits: fragment.width,
                    signed: range.signed && top == i64::from(range.bits),
                };
                let value = extract(self.ir, stored, unit, fragment.in_unit, part);
                let value = if stored.ty() == ty {
                    value
                } else {
                    integer::widen(self.ir, part, ty, value)
                };
                let value = self.ir.binary_constant(Op::Shl, ty, value, fragment.in_value);
                self.ir.binary(Op::Or, ty, whole, value)
            },
        )
    }

    pub(super) fn store_bit_field(&mut self, place: Place, bits: BitField, value: Value) {
        let (low, high) = Run::split(bits, self.word, self.endian());
        self.store_run(place, low, value.low());
        if let Some(high) = high {
            self.store_run(place, high, value.pair().high);
        }
    }

    fn store_run(&mut self, place: Place, run: Run, value: Operand) {
        let range = Integer { bits: run.width as u8, signed: false };
        for fragment in run.fragments(self.container(place), self.word, self.endian()) {
            let (stored, at) =
                (stored_of_size(fragment.size), self.offset(place.address, fragment.offset));
            let ty = stored.ty();
            let mut unit = self.ir.binary_constant(
                Op::Shr,
                integer::container(range),
                value,
                fragment.in_value,
            );
            if u32::from(fragment.width) < 8 * stored.size() {
                let part = Integer { bits: fragment.width, signed: false };
                let new = integer::extend(self.ir, ty, part, unit);
                let new = self.ir.binary_constant(Op::Shl, ty, new, fragment.in_unit);
                let old = self.ir.load(stored, place.access(), at);
                let kept = self.ir.binary_constant(
                    Op::And,
                    ty,
                    old,
                    !(!(-1 << fragment.width) << fragment.in_unit),
                );
                unit = self.ir.binary(Op::Or, ty, kept, new);
            }
            self.ir.store(stored, place.access(), at, unit);
        }
    }
}

/// The integer `part` that lies `position` bits up in a loaded `unit`.
fn extract(
    ir: &mut Builder,
    stored: ir::Stored,
    unit: Operand,
    position: i64,
    part: Integer,
) -> Operand {
    let (ty, top) = (stored.ty(), position + i64::from(part.bits));
    if part.signed {
        let raised = ir.binary_constant(Op::Shl, ty, unit, i64::from(ty.bits()) - top);
        return ir.binary_constant(
            Op::Sar,
            ty,
            raised,
            i64::from(ty.bits()) - i64::from(part.bits),
        );
    }
    let lowered = ir.binary_constant(Op::Shr, ty, unit, position);
    if top == 8 * i64::from(stored.size()) {
        lowered
    } else {
        integer::extend(ir, ty, part, lowered)
    }
}
