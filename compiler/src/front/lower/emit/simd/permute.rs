//! Shuffles of the lanes of one or two registers.

use super::*;

/// Most shuffles stay within blocks of this many bytes.
const BLOCK: usize = 16;

impl Emitter<'_, '_> {
    /// The lanes of `sources`, numbered one after another, that `indices` name.
    pub(in super::super) fn packed_pick(
        &mut self,
        ty: Type,
        sources: &[Typed],
        indices: &[u64],
    ) -> Option<Value> {
        let (to, from) = (self.shape(ty)?, self.shape(sources[0].ty)?);
        let second = sources.last().filter(|it| self.shape(it.ty) == Some(from))?;
        let sources = [sources[0].value.scalar(), second.value.scalar()];
        let indices: Vec<usize> = indices.iter().map(|&index| index as usize).collect();
        let (first, count) = (indices[0], from.count());
        let is_run =
            first % to.count() == 0 && indices.iter().copied().eq(first..first + to.count());
        let picked = if is_run && to.half() == Some(from) {
            self.join_halves(to.register, sources)
        } else if is_run && to.count() <= count {
            self.part_of(
                from.register,
                sources[first / count],
                to.register,
                first % count / to.count(),
            )
        } else if to == from {
            self.pick_from_two(to, sources, &indices)
        } else {
            None
        };
        picked.map(Value::from)
    }

    fn pick_from_two(
        &mut self,
        shape: Shape,
        sources: [Operand; 2],
        indices: &[usize],
    ) -> Option<Operand> {
        let (count, block) = (shape.count(), 8 * BLOCK / shape.bits as usize);
        let within: Vec<_> = indices.iter().map(|index| index % count).collect();
        if indices.iter().all(|index| index / count == indices[0] / count) {
            return self.permute(shape, sources[indices[0] / count], &within);
        }
        for (verb, start) in [("unpacklo", 0), ("unpackhi", block / 2)] {
            let unpacked =
                |lane| lane % 2 * count + lane / block * block + start + lane % block / 2;
            if indices.iter().copied().eq((0..count).map(unpacked)) {
                return self.on_lanes(shape, verb, &sources);
            }
        }
        // The lanes that the other source gives stay where they are, so that a blend needs no shuffle.
        let mut side = |side: usize| {
            let pick =
                |lane: usize| if indices[lane] / count == side { within[lane] } else { lane };
            self.permute(shape, sources[side], &(0..count).map(pick).collect::<Vec<_>>())
        };
        let sides = [side(0)?, side(1)?];
        self.blend(shape, sides, |lane| indices[lane] >= count)
    }

    fn permute(&mut self, shape: Shape, vector: Operand, indices: &[usize]) -> Option<Operand> {
        if indices.iter().copied().eq(0..indices.len()) {
            return Some(vector);
        }
        let in_units = |bits: u32| -> Vec<usize> {
            let units = (shape.bits / bits) as usize;
            indices.iter().flat_map(|index| index * units..(index + 1) * units).collect()
        };
        if shape.bits >= 32 && shape.register == V128 {
            let order =
                self.immediate(in_units(32).iter().rfold(0, |order, index| order << 2 | index));
            return self.instruction(V128, "shuffle_epi32", &[vector, order]);
        }
        if shape.bits >= 32 {
            let words = in_units(32);
            let order = self.constant_vector(shape.with_bits(32), |lane| words[lane] as i64);
            return self.instruction(shape.register, "permutexvar_epi32", &[order, vector]);
        }
        let bytes = in_units(8);
        if bytes.iter().enumerate().any(|(to, from)| to / BLOCK != from / BLOCK) {
            return None;
        }
        let order = self.constant_vector(shape.with_bits(8), |lane| bytes[lane] as i64);
        self.instruction(shape.register, "shuffle_epi8", &[vector, order])
    }

    /// The lanes of one vector that the lanes of `mask` number.
    pub(in super::super) fn packed_shuffle(&mut self, source: Typed, mask: Typed) -> Option<Value> {
        let (shape, vector) = (self.shape(source.ty)?, source.value.scalar());
        let (mask, integers) = (mask.value.scalar(), Shape { kind: LaneKind::Signed, ..shape });
        let shuffled = match (shape.register, shape.bits) {
            (V128, 8) => {
                let mask = self.logic_with(shape, "and", mask, BLOCK as i64 - 1)?;
                self.instruction(V128, "shuffle_epi8", &[vector, mask])
            }
            (V128, 32) => self.instruction(V128, "permutevar_ps", &[vector, mask]),
            _ => self.on_lanes(integers, "permutexvar", &[mask, vector]),
        };
        shuffled.map(Value::from)
    }
}
