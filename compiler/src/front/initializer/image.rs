//! The contents of a static object: sparse bytes, and the addresses that the linker fills in.

use std::collections::BTreeMap;

use crate::front::constant::Bits;
use crate::front::constant::evaluate::{Base, Value};
use crate::front::types::{BitField, Integer, Kind, Type, Types};
use crate::ir::{Data, DataKind, Reference};
use crate::target::Endian;

const PAGE: u64 = 4096;

/// The number that at most 16 bytes spell.
pub(in crate::front) fn decode(bytes: &[u8], endian: Endian) -> Bits {
    let append = |value: Bits, &byte: &u8| value << 8 | Bits::from(byte);
    match endian {
        Endian::Little => bytes.iter().rev().fold(0, append),
        Endian::Big => bytes.iter().fold(0, append),
    }
}

/// For each bit of a field from the least significant on: its byte and its mask there.
fn bit_positions(bits: BitField, endian: Endian) -> impl Iterator<Item = (usize, u8)> {
    let (start, width) = (usize::from(bits.start), usize::from(bits.width));
    (0..width).map(move |bit| match endian {
        Endian::Little => ((start + bit) / 8, 1 << ((start + bit) % 8)),
        Endian::Big => ((start + width - 1 - bit) / 8, 0x80 >> ((start + width - 1 - bit) % 8)),
    })
}

#[derive(Clone, Default)]
pub(in crate::front) struct Image {
    /// By offset, each page as far as it has been written. What no page holds is zero.
    pages: BTreeMap<u64, Vec<u8>>,
    references: BTreeMap<u64, Reference>,
    end: u64,
}

impl Image {
    /// The most bytes that one range may fill with something other than zeros.
    pub(super) const MOST_REPEATED: u64 = 1 << 28;
    /// The most addresses, or parts with gaps between them, that one range may write.
    pub(super) const MOST_SCATTERED: u64 = 1 << 22;

    /// The end of the furthest write.
    pub(super) fn end(&self) -> u64 {
        self.end
    }

    pub(super) fn into_data(self, kind: DataKind, size: u64) -> Data {
        Data {
            kind,
            size,
            chunks: self.pages.into_iter().collect(),
            references: self.references.into_values().collect(),
            is_settled: false,
        }
    }

    pub(in crate::front) fn clear(&mut self, offset: u64, size: u64) {
        let end = offset.saturating_add(size);
        if offset < self.end {
            for (&start, page) in self.pages.range_mut(offset - offset % PAGE..end) {
                let within =
                    |position: u64| position.saturating_sub(start).min(page.len() as u64) as usize;
                let range = within(offset)..within(end);
                page[range].fill(0);
            }
            self.references.extract_if(offset..end, |_, _| true).for_each(drop);
        }
        self.end = self.end.max(end);
    }

    pub(super) fn write(&mut self, mut offset: u64, mut bytes: &[u8]) {
        self.clear(offset, bytes.len() as u64);
        while !bytes.is_empty() {
            let within = (offset % PAGE) as usize;
            let (piece, rest) = bytes.split_at(bytes.len().min(PAGE as usize - within));
            if piece.iter().any(|&byte| byte != 0) {
                let page = self
                    .pages
                    .entry(offset - within as u64)
                    .or_insert_with(|| Vec::with_capacity(64));
                page.resize(page.len().max(within + piece.len()), 0);
                page[within..][..piece.len()].copy_from_slice(piece);
            }
            (offset, bytes) = (offset + piece.len() as u64, rest);
        }
    }

    fn read(&self, offset: u64, bytes: &mut [u8]) {
        for (position, byte) in (offset..).zip(bytes) {
            let page = self.pages.get(&(position - position % PAGE));
            *byte =
                page.and_then(|page| page.get((position % PAGE) as usize)).copied().unwrap_or(0);
        }
    }

    /// A double-double keeps its larger part in the low half of its bits and first in memory, so 16
    /// bytes are two words on a big-endian target, which has no other scalar of that size.
    pub(super) fn write_scalar(&mut self, offset: u64, size: u64, value: Bits, endian: Endian) {
        match endian {
            Endian::Little => self.write(offset, &value.to_le_bytes()[..size as usize]),
            Endian::Big if size == 16 => self.write(offset, &value.rotate_left(64).to_be_bytes()),
            Endian::Big => self.write(offset, &value.to_be_bytes()[16 - size as usize..]),
        }
    }

    pub(in crate::front) fn write_lanes(
        &mut self,
        types: &Types,
        offset: u64,
        element: Type,
        lanes: &[Bits],
    ) {
        let size = types.size_of(element);
        for (index, &lane) in (0..).zip(lanes) {
            self.write_scalar(offset + index * size, size, lane, types.target.endian);
        }
    }

    fn read_scalar(&self, offset: u64, size: u64, endian: Endian) -> Bits {
        let bytes = &mut [0; 16][..size as usize];
        self.read(offset, bytes);
        decode(bytes, endian).rotate_left(if endian == Endian::Big && size == 16 { 64 } else { 0 })
    }

    pub(super) fn write_bits(&mut self, offset: u64, bits: BitField, value: Bits, endian: Endian) {
        let bytes = &mut [0; 17][..usize::from(bits.start + bits.width).div_ceil(8)];
        self.read(offset, bytes);
        for (bit, (byte, mask)) in bit_positions(bits, endian).enumerate() {
            bytes[byte] =
                if value >> bit & 1 == 1 { bytes[byte] | mask } else { bytes[byte] & !mask };
        }
        self.write(offset, bytes);
    }

    fn read_bits(&self, offset: u64, bits: BitField, endian: Endian) -> Bits {
        let mut bytes = [0; 17];
        self.read(offset, &mut bytes);
        bit_positions(bits, endian)
            .enumerate()
            .map(|(bit, (byte, mask))| Bits::from(bytes[byte] & mask != 0) << bit)
            .sum()
    }

    pub(super) fn refer(&mut self, reference: Reference) {
        self.clear(reference.offset, reference.size.into());
        self.references.insert(reference.offset, reference);
    }

    /// The scalar of type `ty` at `offset`.
    pub(in crate::front) fn value_at(
        &self,
        types: &Types,
        offset: u64,
        ty: Type,
        bits: Option<BitField>,
    ) -> Option<Value> {
        let (size, endian, word) =
            (types.size_of(ty), types.target.endian, u64::from(types.target.pointer_size));
        if let Some((&at, reference)) =
            self.references.range(offset.saturating_sub(word - 1)..offset + size).next()
        {
            let is_whole_address = at == offset
                && size == word
                && reference.minus.is_none()
                && types.integer_or_address(ty).is_some();
            return is_whole_address.then_some(Value::Address {
                base: Base::Object(reference.symbol),
                offset: reference.addend,
            });
        }
        let read = |offset, ty| {
            let (range, size) = (types.integer_or_address(ty), types.size_of(ty));
            let raw = bits.map_or_else(
                || self.read_scalar(offset, size, endian),
                |bits| self.read_bits(offset, bits, endian),
            );
            let range =
                range.map(|range| bits.map_or(range, |bits| Integer { bits: bits.width, ..range }));
            range.map_or(raw, |range| range.wrap(raw as i128) as Bits)
        };
        match types.kind(ty) {
            Kind::Complex(part) => {
                Some(Value::Complex(read(offset, part), read(offset + size / 2, part)))
            }
            _ => types.is_scalar(ty).then(|| Value::Scalar(read(offset, ty))),
        }
    }

    /// The `size` bytes from `offset` on, as an image of their own.
    pub(super) fn extract(&self, offset: u64, size: u64) -> Self {
        let (mut part, end) = (Self::default(), offset.saturating_add(size));
        for (&start, page) in self.pages.range(offset - offset % PAGE..end) {
            let within =
                |position: u64| position.saturating_sub(start).min(page.len() as u64) as usize;
            part.write(start.saturating_sub(offset), &page[within(offset)..within(end)]);
        }
        for reference in self.references.range(offset..end).map(|(_, reference)| reference) {
            part.refer(Reference { offset: reference.offset - offset, ..*reference });
        }
        part
    }

    /// Replaces the `size` bytes from `offset` on with `part`.
    pub(super) fn paste(&mut self, offset: u64, size: u64, part: &Self) {
        self.clear(offset, size);
        for (start, page) in &part.pages {
            self.write(offset + start, page);
        }
        for reference in part.references.values() {
            self.refer(Reference { offset: offset + reference.offset, ..*reference });
        }
    }

    /// Copies `size` bytes to `copies` later places, unless that is beyond the limits.
    pub(super) fn repeat(&mut self, offset: u64, size: u64, stride: u64, copies: u64) -> bool {
        let part = self.extract(offset, size);
        let is_zero = part.pages.is_empty() && part.references.is_empty();
        if is_zero && (size == stride || self.end <= offset + stride) {
            self.clear(offset + stride, (copies - 1) * stride + size);
            return true;
        }
        let places =
            copies.saturating_mul(part.references.len() as u64 + u64::from(size != stride));
        if copies * stride > Self::MOST_REPEATED || places > Self::MOST_SCATTERED {
            return false;
        }
        // Many small neighbours are copied a page's worth at a time.
        let group = if size == stride { PAGE.div_ceil(size).min(copies) } else { 1 };
        (1..=group).for_each(|copy| self.paste(offset + copy * stride, size, &part));
        for first in (group + 1..=copies).step_by(group as usize) {
            let size = (group.min(copies + 1 - first) - 1) * stride + size;
            self.paste(offset + first * stride, size, &self.extract(offset, size));
        }
        true
    }
}
