//! Vectors in registers: which types have one, and their operations in the terms of the target's packer.
//!
//! A function gives `None` where the processor has no better way than lane by lane.

use super::{Emitter, Repr, Typed, Value};
use crate::arch::x86::packed::{LaneKind, Packer, Shape};
use crate::front::ast::{BinaryOp, CompareOp, UnaryOp};
use crate::front::types::{FloatFormat, Integer, Kind, Type};
use crate::ir::{self, Access, Cond, Operand};
use crate::target::Arch;

impl Emitter<'_, '_> {
    pub(super) fn pack<T>(&mut self, emit: impl FnOnce(&mut Packer<'_>) -> T) -> T {
        let read_only = &mut |bytes: &[u8]| self.shared.read_only(self.cx.unit, bytes);
        emit(&mut Packer { ir: self.ir, features: self.features, read_only })
    }

    /// The register that holds a vector of type `ty`. One of 8 bytes travels like a `double`.
    pub(super) fn vector_register(&self, ty: Type) -> Option<ir::Type> {
        let (size, (element, count)) = (self.types.size_of(ty), self.lanes(ty));
        let register = self.part_shape(ty)?.register;
        match size {
            8 if count > 1 || self.types.is_integer(element) => Some(ir::Type::F64),
            _ => (size == register.size().into()).then_some(register),
        }
    }

    pub(crate) fn fills_register(&self, ty: Type) -> bool {
        self.shape(ty).is_some()
    }

    /// The shape of a vector that one register holds.
    pub(super) fn shape(&self, ty: Type) -> Option<Shape> {
        self.part_shape(ty)
            .filter(|shape| u64::from(shape.register.size()) == self.types.size_of(ty))
    }

    /// The shape of the widest register that is no wider than `ty`, or else of the narrowest.
    fn part_shape(&self, ty: Type) -> Option<Shape> {
        let Kind::Vector { element, .. } = self.types.kind(ty) else { return None };
        let kind = match self.repr(element) {
            _ if self.types.target.arch != Arch::X86_64 => return None,
            Repr::Integer(Integer { signed: true, .. }) => LaneKind::Signed,
            Repr::Integer(_) => LaneKind::Unsigned,
            Repr::Float(FloatFormat::Single | FloatFormat::Double) => LaneKind::Float,
            _ => return None,
        };
        let bits = 8 * self.types.size_of(element) as u32;
        Shape::within(self.types.size_of(ty), bits, kind, self.features)
    }

    /// Computes a vector of type `ty` from others of the same size, a register at a time.
    fn by_registers<const N: usize>(
        &mut self,
        ty: Type,
        operands: [Value; N],
        compute: &impl Fn(&mut Packer<'_>, Shape, [Operand; N]) -> Option<Operand>,
    ) -> Option<Value> {
        if let Some(shape) = self.shape(ty) {
            let operands = operands.map(Value::scalar);
            return self.pack(|it| it.by_halves(shape, operands, compute)).map(Value::from);
        }
        let size = self.types.size_of(ty);
        let shape = self.part_shape(ty).filter(|shape| size > shape.register.size().into())?;
        let result = self.temporary(ty);
        for offset in (0..size).step_by(shape.register.size() as usize) {
            let parts = operands.map(|operand| {
                let at = self.offset(operand.address(), offset);
                self.ir.load(shape.register, Access::Plain, at)
            });
            let part = self.pack(|it| it.by_halves(shape, parts, compute))?;
            let at = self.offset(result, offset);
            self.ir.store(shape.register, Access::Plain, at, part);
        }
        Some(Value::Memory(result))
    }

    pub(super) fn packed_unary(&mut self, op: UnaryOp, operand: Typed) -> Option<Value> {
        self.by_registers(operand.ty, [operand.value], &|it, shape, [vector]| match op {
            UnaryOp::Complement => it.complement(shape, vector),
            UnaryOp::Negate => it.negate(shape, vector),
        })
    }

    pub(super) fn packed_binary(
        &mut self,
        op: BinaryOp,
        ty: Type,
        operands: [Value; 2],
    ) -> Option<Value> {
        let op = match (op, self.part_shape(ty)?.kind) {
            (BinaryOp::Add, _) => ir::BinaryOp::Add,
            (BinaryOp::Subtract, _) => ir::BinaryOp::Sub,
            (BinaryOp::Multiply, _) => ir::BinaryOp::Mul,
            (BinaryOp::Divide, LaneKind::Float) => ir::BinaryOp::Div,
            (BinaryOp::Divide | BinaryOp::Remainder, _) => return None,
            (BinaryOp::And, _) => ir::BinaryOp::And,
            (BinaryOp::Or, _) => ir::BinaryOp::Or,
            (BinaryOp::Xor, _) => ir::BinaryOp::Xor,
            (BinaryOp::ShiftLeft, _) => ir::BinaryOp::Shl,
            (BinaryOp::ShiftRight, LaneKind::Signed) => ir::BinaryOp::Sar,
            (BinaryOp::ShiftRight, _) => ir::BinaryOp::Shr,
        };
        match self.last_splat {
            Some((splat, count)) if op.is_shift() && splat == operands[1] => {
                self.by_registers(ty, [operands[0]], &|it, shape, [vector]| {
                    it.shift_all(op, shape, vector, count.low())
                })
            }
            _ => self.by_registers(ty, operands, &|it, shape, both| it.binary(op, shape, both)),
        }
    }

    /// Compares two vectors of type `ty`.
    pub(super) fn packed_compare(
        &mut self,
        op: CompareOp,
        ty: Type,
        operands: [Value; 2],
    ) -> Option<Value> {
        let cond = match op {
            CompareOp::Equal => Cond::Eq,
            CompareOp::NotEqual => Cond::Ne,
            CompareOp::Less => Cond::Lt,
            CompareOp::LessEqual => Cond::Le,
            CompareOp::Greater => Cond::Gt,
            CompareOp::GreaterEqual => Cond::Ge,
        };
        self.by_registers(ty, operands, &|it, shape, both| it.compare(cond, shape, both))
    }

    /// `__builtin_convertvector`, where both vectors are in registers.
    pub(super) fn packed_convert(&mut self, ty: Type, source: Typed) -> Option<Value> {
        let (from, to) = (self.shape(source.ty)?, self.shape(ty)?);
        self.pack(|it| it.convert(from, to, source.value.scalar())).map(Value::from)
    }

    /// The lanes of `sources`, numbered one after another, that `indices` name.
    pub(super) fn packed_pick(
        &mut self,
        ty: Type,
        sources: &[Typed],
        indices: &[u64],
    ) -> Option<Value> {
        let (to, from) = (self.shape(ty)?, self.shape(sources[0].ty)?);
        let second = sources.last().filter(|it| self.shape(it.ty) == Some(from))?;
        let sources = [sources[0].value.scalar(), second.value.scalar()];
        let indices: Vec<usize> = indices.iter().map(|&index| index as usize).collect();
        self.pack(|it| it.pick(from, to, sources, &indices)).map(Value::from)
    }

    /// The lanes of one vector that the lanes of `mask` number.
    pub(super) fn packed_shuffle(&mut self, source: Typed, mask: Typed) -> Option<Value> {
        let shape = self.shape(source.ty)?;
        self.pack(|it| it.shuffle(shape, source.value.scalar(), mask.value.scalar()))
            .map(Value::from)
    }

    pub(super) fn extract_lane(&mut self, vector: Typed, index: usize) -> Option<Value> {
        let shape @ Shape { bits, kind, .. } = self.shape(vector.ty)?;
        let lane = self.pack(|it| it.extract_lane(shape, vector.value.scalar(), index))?.into();
        let signed = kind == LaneKind::Signed;
        Some(if bits < 32 { self.wrap(Integer { bits: bits as u8, signed }, lane) } else { lane })
    }

    /// A copy of `vector` that has `lane` at `index`.
    pub(crate) fn insert_lane(
        &mut self,
        vector: Typed,
        index: usize,
        lane: Operand,
    ) -> Option<Value> {
        let shape = self.shape(vector.ty)?;
        self.pack(|it| it.insert_lane(shape, vector.value.scalar(), index, lane)).map(Value::from)
    }
}
