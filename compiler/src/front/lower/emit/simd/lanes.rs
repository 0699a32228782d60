//! Builds vectors from scalars and from halves, and takes them apart.

use super::*;

impl Emitter<'_, '_> {
    pub(in super::super) fn vector_of_lanes(
        &mut self,
        shape: Shape,
        lanes: &[Operand],
    ) -> Option<Operand> {
        let constant = |&lane| self.ir.constant_value(shape.lane_type(), lane);
        if let Some(constants) = lanes.iter().map(constant).collect::<Option<Vec<_>>>() {
            return Some(self.constant_vector(shape, |index| constants[index]));
        }
        if lanes.iter().all(|&lane| lane == lanes[0]) {
            return self.broadcast(shape, lanes[0]);
        }
        let Some(half) = shape.half() else { return self.interleave(shape, lanes) };
        let (low, high) = lanes.split_at(half.count());
        let halves = [self.vector_of_lanes(half, low)?, self.vector_of_lanes(half, high)?];
        self.join_halves(shape.register, halves)
    }

    /// The vector whose lanes have the bits that `lane` gives for their indices.
    pub(super) fn constant_vector(&mut self, shape: Shape, lane: impl Fn(usize) -> i64) -> Operand {
        let bytes_of = |index| lane(index).to_le_bytes().into_iter().take(shape.bits as usize / 8);
        let bytes: Vec<u8> = (0..shape.count()).flat_map(bytes_of).collect();
        if bytes.iter().all(|&byte| byte == 0) {
            return Operand::ZERO;
        }
        let symbol = self.read_only(&bytes);
        self.ir.load(shape.register, Access::Plain, symbol.into())
    }

    /// A vector that starts with `lanes`; the rest of it means nothing.
    fn interleave(&mut self, shape: Shape, lanes: &[Operand]) -> Option<Operand> {
        if lanes.iter().all(|&lane| lane == Operand::ZERO) {
            return Some(Operand::ZERO);
        }
        if lanes.len() == 1 {
            let name = match shape.lane_type() {
                ir::Type::F32 => "__rcc_from_float",
                ir::Type::F64 => "__rcc_from_double",
                ir::Type::I32 => "_mm_cvtsi32_si128",
                _ => "_mm_cvtsi64_si128",
            };
            return self.named_instruction(name, lanes);
        }
        let (low, high) = lanes.split_at(lanes.len() / 2);
        let halves = [self.interleave(shape, low)?, self.interleave(shape, high)?];
        self.on_lanes(shape.with_bits(shape.bits * low.len() as u32), "unpacklo", &halves)
    }

    pub(super) fn broadcast(&mut self, shape: Shape, scalar: Operand) -> Option<Operand> {
        if let Some(bits) = self.ir.constant_value(shape.lane_type(), scalar) {
            return Some(self.constant_vector(shape, |_| bits));
        }
        let mut first = self.interleave(Shape { register: V128, ..shape }, &[scalar])?;
        let letter = ["b", "w", "d", "q"][shape.bits.ilog2() as usize - 3];
        let stem = format!("broadcast{letter}_epi{}", shape.bits);
        if let Some(all) = self.instruction(shape.register, &stem, &[first]) {
            return Some(all);
        }
        if let Some(half) = shape.half() {
            let half = self.broadcast(half, scalar)?;
            return self.join_halves(shape.register, [half; 2]);
        }
        for bits in [8, 16].into_iter().filter(|&bits| bits >= shape.bits) {
            first = self.on_lanes(shape.with_bits(bits), "unpacklo", &[first; 2])?;
        }
        let order = self.immediate(if shape.bits == 64 { 0b01_00_01_00 } else { 0 });
        self.instruction(V128, "shuffle_epi32", &[first, order])
    }

    pub(super) fn join_halves(
        &mut self,
        register: ir::Type,
        [low, high]: [Operand; 2],
    ) -> Option<Operand> {
        let (cast, insert) = match register {
            V512 => ("castsi256_si512", "inserti64x4"),
            _ => ("castsi128_si256", "insertf128_si256"),
        };
        let low = self.instruction(register, cast, &[low])?;
        self.instruction(register, insert, &[low, high, Operand::ONE])
    }

    /// The piece of type `part` that is at `index` in a `vector` of type `whole`.
    pub(super) fn part_of(
        &mut self,
        whole: ir::Type,
        vector: Operand,
        part: ir::Type,
        index: usize,
    ) -> Option<Operand> {
        let stem = match (whole, part) {
            _ if whole == part => return Some(vector),
            _ if index == 0 => {
                return self.instruction(
                    whole,
                    &format!("castsi{}_si{}", whole.bits(), part.bits()),
                    &[vector],
                );
            }
            (V256, _) => "extractf128_si256",
            (_, V256) => "extracti64x4_epi64",
            _ => "extracti32x4_epi32",
        };
        let index = self.immediate(index);
        self.instruction(whole, stem, &[vector, index])
    }

    pub(in super::super) fn extract_lane(
        &mut self,
        shape: Shape,
        vector: Operand,
        index: usize,
    ) -> Option<Value> {
        let narrow = Shape { register: V128, ..shape };
        let part = self.part_of(shape.register, vector, V128, index / narrow.count())?;
        let index = index % narrow.count();
        let lane = self.extract_from_narrow(narrow, part, index)?.into();
        let signed = shape.kind == LaneKind::Signed;
        Some(if shape.bits < 32 {
            self.wrap(Integer { bits: shape.bits as u8, signed }, lane)
        } else {
            lane
        })
    }

    fn extract_from_narrow(
        &mut self,
        shape: Shape,
        mut vector: Operand,
        index: usize,
    ) -> Option<Operand> {
        if index != 0 {
            let [place, bytes] =
                [index, index * shape.bits as usize / 8].map(|it| self.immediate(it));
            // `_mm_extract_ps` gives an integer.
            if shape.kind != LaneKind::Float
                && let Some(lane) = self.on_lanes(shape, "extract", &[vector, place])
            {
                return Some(lane);
            }
            vector = self.instruction(V128, "srli_si128", &[vector, bytes])?;
        }
        let stem = match shape.lane_type() {
            ir::Type::F32 => "cvtss_f32",
            ir::Type::F64 => "cvtsd_f64",
            ir::Type::I32 => "cvtsi128_si32",
            _ => "cvtsi128_si64",
        };
        self.instruction(V128, stem, &[vector])
    }

    /// A copy of `vector` that has `lane` at `index`.
    pub(crate) fn insert_lane(
        &mut self,
        vector: Typed,
        index: usize,
        lane: Operand,
    ) -> Option<Value> {
        let (shape, vector) = (self.shape(vector.ty)?, vector.value.scalar());
        let place = self.immediate(index);
        if shape.kind != LaneKind::Float
            && let Some(inserted) = self.on_lanes(shape, "insert", &[vector, lane, place])
        {
            return Some(inserted.into());
        }
        let all = self.broadcast(shape, lane)?;
        self.blend(shape, [vector, all], |lane| lane == index).map(Value::from)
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
            let floats = Shape { kind: LaneKind::Float, ..shape };
            if let Some(blended) = self.on_lanes(floats, "blend", &[first, second, choice]) {
                return Some(blended);
            }
        }
        let mask = self.constant_vector(shape, |index| -i64::from(is_second(index)));
        let changes = self.logic(shape, "xor", [first, second])?;
        let changes = self.logic(shape, "and", [changes, mask])?;
        self.logic(shape, "xor", [changes, first])
    }
}
