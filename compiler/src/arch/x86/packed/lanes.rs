//! Builds vectors from scalars and from halves, and takes them apart.

use super::{LaneKind, Packer, Shape, stems};
use crate::ir::Type::{self, V128, V512};
use crate::ir::{Access, BinaryOp, Operand};

impl Packer<'_> {
    pub(crate) fn vector_of_lanes(&mut self, shape: Shape, lanes: &[Operand]) -> Option<Operand> {
        let constant = |&lane| self.ir.constant_value(shape.lane_type(), lane);
        if let Some(constants) = lanes.iter().map(constant).collect::<Option<Vec<_>>>() {
            return Some(self.constant_vector(shape, |index| constants[index]));
        }
        if lanes.iter().all(|&lane| lane == lanes[0]) {
            return self.broadcast(shape, lanes[0]);
        }
        let Some(half) = shape.half() else { return self.interleave(shape, lanes) };
        let (low, high) = lanes.split_at(half.count());
        let low_half = self.vector_of_lanes(half, low)?;
        let high_half = if low == high { low_half } else { self.vector_of_lanes(half, high)? };
        self.join_halves(shape.register, [low_half, high_half])
    }

    /// The vector whose lanes have the bits that `lane` gives for their indices.
    pub(super) fn constant_vector(&mut self, shape: Shape, lane: impl Fn(usize) -> i64) -> Operand {
        let bytes_of = |index| lane(index).to_le_bytes().into_iter().take(shape.bits as usize / 8);
        let bytes: Vec<u8> = (0..shape.count()).flat_map(bytes_of).collect();
        if bytes.iter().all(|&byte| byte == 0) {
            return Operand::ZERO;
        }
        let symbol = (self.read_only)(&bytes);
        self.ir.load(shape.register, Access::Plain, symbol.into())
    }

    /// A vector that starts with `lanes`; the rest of it means nothing.
    fn interleave(&mut self, shape: Shape, lanes: &[Operand]) -> Option<Operand> {
        let (low, high) = lanes.split_at(lanes.len() / 2);
        let are_zero = |lanes: &[Operand]| lanes.iter().all(|&lane| lane == Operand::ZERO);
        if are_zero(lanes) {
            return Some(Operand::ZERO);
        }
        // Moving an integer in clears the other lanes.
        let fills_its_place = shape.kind != LaneKind::Float && shape.bits >= 32;
        if lanes.len() == 1 || fills_its_place && are_zero(&lanes[1..]) {
            return self.on_lanes(shape, stems::FROM_SCALAR, &lanes[..1]);
        }
        let halves = [self.interleave(shape, low)?, self.interleave(shape, high)?];
        self.on_lanes(shape.with_bits(shape.bits * low.len() as u32), stems::LOW_HALVES, &halves)
    }

    fn broadcast(&mut self, shape: Shape, scalar: Operand) -> Option<Operand> {
        if let Some(bits) = self.ir.constant_value(shape.lane_type(), scalar) {
            return Some(self.constant_vector(shape, |_| bits));
        }
        let mut first = self.interleave(Shape { register: V128, ..shape }, &[scalar])?;
        if let Some(all) = self.on_lanes(shape, stems::BROADCAST, &[first]) {
            return Some(all);
        }
        if let Some(half) = shape.half() {
            let half = self.broadcast(half, scalar)?;
            return self.join_halves(shape.register, [half; 2]);
        }
        for bits in [8, 16].into_iter().filter(|&bits| bits >= shape.bits) {
            first = self.on_lanes(shape.with_bits(bits), stems::LOW_HALVES, &[first; 2])?;
        }
        let order = self.immediate(if shape.bits == 64 { 0b01_00_01_00 } else { 0 });
        self.on_whole(V128, stems::SHUFFLE_DWORDS, &[first, order])
    }

    pub(super) fn join_halves(
        &mut self,
        register: Type,
        [low, high]: [Operand; 2],
    ) -> Option<Operand> {
        let low = self.on_whole(register, stems::FROM_HALF, &[low])?;
        self.on_whole(register, stems::INSERT_HALF, &[low, high, Operand::ONE])
    }

    /// The piece of type `part` that is at `index` in a `vector` of type `whole`.
    pub(super) fn part_of(
        &mut self,
        whole: Type,
        vector: Operand,
        part: Type,
        index: usize,
    ) -> Option<Operand> {
        let [first, other] = match part {
            _ if whole == part => return Some(vector),
            V128 => [stems::FIRST_128, stems::EXTRACT_128],
            _ => [stems::FIRST_256, stems::EXTRACT_256],
        };
        if index == 0 {
            return self.on_whole(whole, first, &[vector]);
        }
        let index = self.immediate(index);
        self.on_whole(whole, other, &[vector, index])
    }

    /// The bits above a lane that is narrower than an `I32` mean nothing.
    pub(crate) fn extract_lane(
        &mut self,
        shape: Shape,
        vector: Operand,
        index: usize,
    ) -> Option<Operand> {
        let narrow = Shape { register: V128, ..shape };
        let mut part = self.part_of(shape.register, vector, V128, index / narrow.count())?;
        let index = index % narrow.count();
        if index != 0 {
            let [place, bytes] =
                [index, index * shape.bits as usize / 8].map(|it| self.immediate(it));
            if let Some(lane) = self.on_lanes(narrow, stems::EXTRACT, &[part, place]) {
                return Some(lane);
            }
            part = self.on_whole(V128, stems::BYTES_RIGHT, &[part, bytes])?;
        }
        self.on_lanes(narrow, stems::TO_SCALAR, &[part])
    }

    /// A copy of `vector` that has `lane` at `index`.
    pub(crate) fn insert_lane(
        &mut self,
        shape: Shape,
        vector: Operand,
        index: usize,
        lane: Operand,
    ) -> Option<Operand> {
        let place = self.immediate(index);
        self.on_lanes(shape, stems::INSERT, &[vector, lane, place]).or_else(|| {
            let all = self.broadcast(shape, lane)?;
            self.blend(shape, [vector, all], |lane| lane == index)
        })
    }

    /// The lanes of `second` where `is_second` holds for their index, and elsewhere those of `first`.
    pub(super) fn blend(
        &mut self,
        shape: Shape,
        [first, second]: [Operand; 2],
        is_second: impl Fn(usize) -> bool,
    ) -> Option<Operand> {
        if shape.bits >= 32 && shape.register != V512 {
            let choice =
                self.immediate((0..shape.count()).map(|it| usize::from(is_second(it)) << it).sum());
            if let Some(blended) = self.on_lanes(shape, stems::BLEND, &[first, second, choice]) {
                return Some(blended);
            }
        }
        let mask = self.constant_vector(shape, |index| -i64::from(is_second(index)));
        let changes = self.logic(shape, BinaryOp::Xor, [first, second])?;
        let changes = self.logic(shape, BinaryOp::And, [changes, mask])?;
        self.logic(shape, BinaryOp::Xor, [changes, first])
    }
}
