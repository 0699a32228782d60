//! Operations on vectors: one lane at a time, unless [`super::simd`] has a better way.

use super::{Emitter, Typed, Value};
use crate::front::ast::{BinaryOp, CompareOp, UnaryOp};
use crate::front::types::{Kind, Type};
use crate::ir;

impl Emitter<'_, '_> {
    /// The element type and the number of lanes. A scalar is its own element.
    pub(super) fn lanes(&self, ty: Type) -> (Type, u64) {
        match self.types.kind(ty) {
            Kind::Vector { element, lanes } => (element, lanes.into()),
            _ => (ty, 1),
        }
    }

    /// One lane of a vector. A scalar stands for itself in every lane.
    pub(crate) fn lane(&mut self, operand: Typed, index: u64) -> Typed {
        let Kind::Vector { element, .. } = self.types.kind(operand.ty) else { return operand };
        if let Some(lane) = self.extract_lane(operand, index as usize) {
            return lane.typed(element);
        }
        let whole = self.in_memory(operand);
        let at = self.offset(whole, index * self.types.size_of(element));
        self.load_at(at, element).typed(element)
    }

    /// A vector of type `ty` whose lanes `compute` gives, from the element type and the index.
    pub(crate) fn build_vector(
        &mut self,
        ty: Type,
        mut compute: impl FnMut(&mut Self, Type, u64) -> Value,
    ) -> Value {
        let (element, lanes) = self.lanes(ty);
        if let Some(shape) = self.shape(ty) {
            let lanes: Vec<_> =
                (0..lanes).map(|index| compute(self, element, index).scalar()).collect();
            let vector = self.pack(|it| it.vector_of_lanes(shape, &lanes));
            return vector.expect("SSE2 can build any vector").into();
        }
        let address = self.temporary(ty);
        for index in 0..lanes {
            let value = compute(self, element, index);
            let at = self.offset(address, index * self.types.size_of(element));
            self.store_at(at, value.typed(element));
        }
        self.load_at(address, ty)
    }

    pub(super) fn splat(&mut self, scalar: Typed, ty: Type) -> Value {
        let vector = self.build_vector(ty, |_, _, _| scalar.value);
        self.last_splat = Some((vector, scalar.value));
        vector
    }

    pub(super) fn vector_unary(&mut self, op: UnaryOp, operand: Typed) -> Value {
        if let Some(packed) = self.packed_unary(op, operand) {
            return packed;
        }
        self.build_vector(operand.ty, |emit, _, index| {
            let lane = emit.lane(operand, index);
            emit.unary(op, lane)
        })
    }

    pub(super) fn vector_binary(
        &mut self,
        op: BinaryOp,
        ty: Type,
        left: Typed,
        right: Typed,
    ) -> Value {
        if let Some(packed) = self.packed_binary(op, ty, [left.value, right.value]) {
            return packed;
        }
        self.build_vector(ty, |emit, element, index| {
            let (left, right) = (emit.lane(left, index), emit.lane(right, index));
            emit.binary(op, element, left, right)
        })
    }

    /// A vector of type `ty` with -1 in each lane where the comparison holds, and 0 elsewhere.
    pub(crate) fn vector_compare(
        &mut self,
        op: CompareOp,
        ty: Type,
        left: Typed,
        right: Typed,
    ) -> Value {
        if let Some(packed) = self.packed_compare(op, left.ty, [left.value, right.value]) {
            return packed;
        }
        self.build_vector(ty, |emit, element, index| {
            let (left, right) = (emit.lane(left, index), emit.lane(right, index));
            let test = emit.compare(op, left.ty, left.value, right.value);
            let holds = emit.materialize(test);
            let mask = emit.ir.unary(ir::UnaryOp::Neg, ir::Type::I32, holds);
            emit.convert(Typed::scalar(Type::INT, mask), element)
        })
    }

    /// The bits of a value as another type of the same size.
    pub(crate) fn reinterpret(&mut self, from: Typed, to: Type) -> Value {
        match (self.repr(from.ty).register(), self.repr(to).register()) {
            (Some(source), Some(target)) if source == target => from.value,
            (Some(source), Some(target)) if source.size() == 8 && target.size() == 8 => {
                self.ir.convert(ir::Conversion::Bitcast, source, target, from.value.scalar()).into()
            }
            _ => {
                let address = self.in_memory(from);
                self.load_at(address, to)
            }
        }
    }
}
