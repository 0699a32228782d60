//! Rearranges and converts the lanes of vectors, one at a time unless [`super::simd`] has a way.

use super::{Emitter, Typed, Value};
use crate::front::types::Type;
use crate::ir::{self, Address};

impl Emitter<'_, '_> {
    /// The lanes of `sources` that the lanes of `mask` number. The sources have the type `ty`.
    pub(crate) fn vector_shuffle(&mut self, ty: Type, sources: &[Typed], mask: Typed) -> Value {
        if let [source] = *sources
            && let Some(packed) = self.packed_shuffle(source, mask)
        {
            return packed;
        }
        let (size, (element, lanes)) = (self.types.size_of(ty), self.lanes(ty));
        let count = sources.len() as u64;
        let table: Address = self.ir.new_slot(count * size, self.types.align_of(ty)).into();
        for (position, &source) in (0..).zip(sources) {
            let at = self.offset(table, position * size);
            self.store_at(at, source);
        }
        let last = (count * lanes - 1) as i64;
        self.build_vector(ty, |emit, _, lane| {
            let index = emit.lane(mask, lane);
            let index = emit.convert(index, emit.types.size_t()).scalar();
            let index = emit.ir.binary_constant(ir::BinaryOp::And, emit.word, index, last);
            let at = emit.ir.index_address(table, index, emit.types.size_of(element) as i64);
            emit.load_at(at, element)
        })
    }

    /// The lanes of `sources`, numbered one after another, that `indices` name.
    pub(crate) fn vector_pick(&mut self, ty: Type, sources: &[Typed], indices: &[u64]) -> Value {
        if let Some(packed) = self.packed_pick(ty, sources, indices) {
            return packed;
        }
        let (_, first_count) = self.lanes(sources[0].ty);
        self.build_vector(ty, |emit, _, lane| {
            let index = indices[lane as usize];
            match index.checked_sub(first_count) {
                Some(index) => emit.lane(sources[1], index).value,
                None => emit.lane(sources[0], index).value,
            }
        })
    }

    pub(crate) fn vector_convert(&mut self, ty: Type, source: Typed) -> Value {
        if let Some(packed) = self.packed_convert(ty, source) {
            return packed;
        }
        self.build_vector(ty, |emit, element, index| {
            let lane = emit.lane(source, index);
            emit.convert(lane, element)
        })
    }
}
