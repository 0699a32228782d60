//! Shuffles of the lanes of one or two registers.

use super::{LaneKind, Packer, Shape, stems};
use crate::ir::Type::V128;
use crate::ir::{BinaryOp, Operand};

/// Most shuffles stay within blocks of this many bytes.
const BLOCK: usize = 16;

/// The same choice of lanes, in units of `bits`, if lanes that share a unit move together.
fn in_units(shape: Shape, indices: &[usize], bits: u32) -> Option<Vec<usize>> {
    let (split, joined) = ((shape.bits / bits) as usize, (bits / shape.bits) as usize);
    if split > 0 {
        return Some(indices.iter().flat_map(|index| index * split..(index + 1) * split).collect());
    }
    let unit = |run: &[usize]| {
        let first = run[0] / joined * joined;
        run.iter().copied().eq(first..first + joined).then_some(first / joined)
    };
    indices.chunks(joined).map(unit).collect()
}

/// The choice that every block makes among its own units of `bits`, if all make the same. Those of a
/// second source are numbered after the first one's block.
fn in_each_block(shape: Shape, indices: &[usize], bits: u32) -> Option<Vec<usize>> {
    let (units, block) = (in_units(shape, indices, bits)?, 8 * BLOCK / bits as usize);
    let count = units.len();
    let is_like_first = |(at, &unit): (usize, &usize)| {
        units[at % block] % count < block && unit == units[at % block] + at / block * block
    };
    let pattern = units[..block].iter().map(|unit| unit / count * block + unit % count);
    units.iter().enumerate().all(is_like_first).then(|| pattern.collect())
}

impl Packer<'_> {
    /// The lanes of `sources`, numbered one after another, that `indices` name.
    pub(crate) fn pick(
        &mut self,
        from: Shape,
        to: Shape,
        sources: [Operand; 2],
        indices: &[usize],
    ) -> Option<Operand> {
        let (first, count) = (indices[0], from.count());
        let is_run =
            first % to.count() == 0 && indices.iter().copied().eq(first..first + to.count());
        if is_run && to.half() == Some(from) {
            self.join_halves(to.register, sources)
        } else if is_run && to.count() <= count {
            let (source, part) = (sources[first / count], first % count / to.count());
            self.part_of(from.register, source, to.register, part)
        } else if to == from {
            self.pick_from_two(to, sources, indices)
        } else {
            None
        }
    }

    fn pick_from_two(
        &mut self,
        shape: Shape,
        sources: [Operand; 2],
        indices: &[usize],
    ) -> Option<Operand> {
        let count = shape.count();
        let within: Vec<_> = indices.iter().map(|index| index % count).collect();
        if indices.iter().all(|index| index / count == indices[0] / count) {
            return self.permute(shape, sources[indices[0] / count], &within);
        }
        let exchanged: Vec<_> = indices.iter().map(|index| (index + count) % (2 * count)).collect();
        let at_once = (self.mix(shape, sources, indices))
            .or_else(|| self.mix(shape, [sources[1], sources[0]], &exchanged));
        at_once.or_else(|| {
            // The lanes that the other source gives stay where they are, so that a blend needs no shuffle.
            let mut side = |side: usize| {
                let pick =
                    |lane: usize| if indices[lane] / count == side { within[lane] } else { lane };
                self.permute(shape, sources[side], &(0..count).map(pick).collect::<Vec<_>>())
            };
            let sides = [side(0)?, side(1)?];
            self.blend(shape, sides, |lane| indices[lane] >= count)
        })
    }

    /// The one instruction that takes these lanes from two sources, if there is one.
    fn mix(
        &mut self,
        shape: Shape,
        [first, second]: [Operand; 2],
        indices: &[usize],
    ) -> Option<Operand> {
        for bits in [8, 16, 32, 64].into_iter().filter(|&bits| bits >= shape.bits) {
            let Some(pattern) = in_each_block(shape, indices, bits) else { break };
            let block = pattern.len();
            for (stems, start) in [(stems::LOW_HALVES, 0), (stems::HIGH_HALVES, block / 2)] {
                if pattern.iter().copied().eq((0..block).map(|at| at % 2 * block + start + at / 2))
                {
                    return self.on_lanes(shape.with_bits(bits), stems, &[first, second]);
                }
            }
        }
        if let Some(&[a @ 0..4, b @ 0..4, c @ 4..8, d @ 4..8]) =
            in_each_block(shape, indices, 32).as_deref()
        {
            let order = self.order_of_four(&[a, b, c, d]);
            return self.on_whole(shape.register, stems::SHUFFLE_TWO, &[first, second, order]);
        }
        let bytes = in_each_block(shape, indices, 8)?;
        let is_run = bytes.iter().copied().eq(bytes[0]..bytes[0] + BLOCK);
        let start = self.immediate(is_run.then_some(bytes[0])?);
        self.on_whole(shape.register, stems::ALIGN, &[second, first, start])
    }

    /// The immediate that has two bits for each of four indices.
    fn order_of_four(&mut self, indices: &[usize]) -> Operand {
        self.immediate(indices.iter().rfold(0, |order, index| (order << 2) | (index % 4)))
    }

    fn permute(&mut self, shape: Shape, vector: Operand, indices: &[usize]) -> Option<Operand> {
        if indices.iter().copied().eq(0..indices.len()) {
            return Some(vector);
        }
        if let Some(dwords) = in_each_block(shape, indices, 32) {
            let order = self.order_of_four(&dwords);
            return (self.on_whole(shape.register, stems::SHUFFLE_DWORDS, &[vector, order]))
                .or_else(|| {
                    self.on_whole(shape.register, stems::SHUFFLE_TWO, &[vector, vector, order])
                });
        }
        let by_table = |it: &mut Self, bits: u32| {
            let (units, shape) = (in_units(shape, indices, bits)?, shape.with_bits(bits));
            let order = it.constant_vector(shape, |lane| units[lane] as i64);
            it.on_lanes(shape, stems::PERMUTE, &[order, vector])
        };
        (by_table(self, 32))
            .or_else(|| self.permute_bytes(shape, vector, indices))
            .or_else(|| self.permute_words(shape, vector, indices))
            .or_else(|| by_table(self, shape.bits))
    }

    fn permute_bytes(
        &mut self,
        shape: Shape,
        vector: Operand,
        indices: &[usize],
    ) -> Option<Operand> {
        let bytes = in_units(shape, indices, 8)?;
        if bytes.iter().enumerate().any(|(to, from)| to / BLOCK != from / BLOCK) {
            return None;
        }
        let order = self.constant_vector(shape.with_bits(8), |lane| bytes[lane] as i64);
        self.on_whole(shape.register, stems::SHUFFLE_BYTES, &[vector, order])
    }

    /// Words that stay within their half of a block.
    fn permute_words(
        &mut self,
        shape: Shape,
        vector: Operand,
        indices: &[usize],
    ) -> Option<Operand> {
        let words = in_each_block(shape, indices, 16)?;
        if words.iter().enumerate().any(|(to, from)| to / 4 != from / 4) {
            return None;
        }
        let [low, high] = [&words[..4], &words[4..]].map(|half| self.order_of_four(half));
        let vector = self.on_whole(shape.register, stems::SHUFFLE_LOW_WORDS, &[vector, low])?;
        self.on_whole(shape.register, stems::SHUFFLE_HIGH_WORDS, &[vector, high])
    }

    /// The lanes of `vector` that the lanes of `mask` number.
    pub(crate) fn shuffle(
        &mut self,
        shape: Shape,
        vector: Operand,
        mask: Operand,
    ) -> Option<Operand> {
        match (shape.register, shape.bits) {
            (V128, 8) => {
                let mask = self.logic_with(shape, BinaryOp::And, mask, BLOCK as i64 - 1)?;
                self.on_whole(V128, stems::SHUFFLE_BYTES, &[vector, mask])
            }
            (V128, 32) => self.on_whole(V128, stems::PERMUTE_SINGLES, &[vector, mask]),
            _ => self.on_lanes(shape.with_kind(LaneKind::Signed), stems::PERMUTE, &[mask, vector]),
        }
    }
}
