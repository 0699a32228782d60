//! Vectors in the x86-64's registers.
//!
//! Everything here is written in terms of the intrinsics of the tables. A function gives `None`
//! where the processor's features lack one, and the caller goes on with another way, in the end
//! lane by lane. What an abandoned attempt has emitted is pure, and so is dropped.

mod intrinsic;
mod lanes;
mod operator;
mod permute;

use rcc_isa::x86_64::dynamic::intrinsic::Intrinsic;
use smallvec::SmallVec;

use super::*;
use crate::ir::Type::{V128, V256, V512};
use crate::target::{Arch, Features};

/// A vector that fills a register of 16 bytes or more.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Shape {
    register: ir::Type,
    /// The width of a lane.
    bits: u32,
    kind: LaneKind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum LaneKind {
    Signed,
    Unsigned,
    Float,
}

impl Shape {
    fn count(self) -> usize {
        (self.register.bits() / self.bits) as usize
    }

    /// The type of a lane in a register of its own.
    fn lane_type(self) -> ir::Type {
        match (self.kind, self.bits) {
            (LaneKind::Float, 32) => ir::Type::F32,
            (LaneKind::Float, _) => ir::Type::F64,
            (_, 64) => ir::Type::I64,
            _ => ir::Type::I32,
        }
    }

    fn with_bits(self, bits: u32) -> Self {
        Self { bits, ..self }
    }

    fn half(self) -> Option<Self> {
        let register = match self.register {
            V512 => V256,
            V256 => V128,
            _ => return None,
        };
        Some(Self { register, ..self })
    }

    /// How the name of an intrinsic ends that does not care about signs.
    fn suffix(self) -> &'static str {
        match (self.kind, self.bits) {
            (LaneKind::Float, 32) => "ps",
            (LaneKind::Float, _) => "pd",
            (_, 8) => "epi8",
            (_, 16) => "epi16",
            (_, 32) => "epi32",
            _ => "epi64",
        }
    }
}

fn register_of_size(size: u64) -> Option<ir::Type> {
    [V128, V256, V512].into_iter().find(|register| u64::from(register.size()) == size)
}

impl Emitter<'_, '_> {
    /// The register that holds a vector of type `ty`. One of 8 bytes travels like a `double`.
    pub(super) fn vector_register(&self, ty: Type) -> Option<ir::Type> {
        let (size, (_, count)) = (self.types.size_of(ty), self.lanes(ty));
        self.part_shape(ty)?;
        match size {
            8 if count > 1 || self.types.is_integer(self.lanes(ty).0) => Some(ir::Type::F64),
            _ => register_of_size(size).filter(|_| size <= self.features.vector_size()),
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
        let register =
            register_of_size(self.types.size_of(ty).clamp(16, self.features.vector_size()))?;
        Some(Shape { register, bits: 8 * self.types.size_of(element) as u32, kind })
    }

    /// The result of the intrinsic `stem` for vectors of type `register`.
    fn instruction(
        &mut self,
        register: ir::Type,
        stem: &str,
        arguments: &[Operand],
    ) -> Option<Operand> {
        let prefix = match register {
            V512 => "_mm512_",
            V256 => "_mm256_",
            _ => "_mm_",
        };
        self.named_instruction(&[prefix, stem].concat(), arguments)
    }

    /// Like [`Self::instruction`], with the shape's suffix after `verb`.
    fn on_lanes(&mut self, shape: Shape, verb: &str, arguments: &[Operand]) -> Option<Operand> {
        self.instruction(shape.register, &[verb, "_", shape.suffix()].concat(), arguments)
    }

    fn named_instruction(&mut self, name: &str, arguments: &[Operand]) -> Option<Operand> {
        let intrinsic = Intrinsic::find(name)?;
        let is_allowed = self.features.contains(Features::needed_by(intrinsic));
        is_allowed.then(|| self.machine_operation(intrinsic, arguments).ok())?
    }

    fn immediate(&mut self, value: usize) -> Operand {
        self.ir.constant(ir::Type::I32, value as i64)
    }

    /// Computes a vector of type `ty` from others of the same size, a register at a time.
    fn by_registers<const N: usize>(
        &mut self,
        ty: Type,
        operands: [Value; N],
        compute: &impl Fn(&mut Self, Shape, [Operand; N]) -> Option<Operand>,
    ) -> Option<Value> {
        if let Some(shape) = self.shape(ty) {
            return self.by_halves(shape, operands.map(Value::scalar), compute).map(Value::from);
        }
        let size = self.types.size_of(ty);
        let shape = self.part_shape(ty).filter(|_| size > 16)?;
        let result = self.temporary(ty);
        for offset in (0..size).step_by(shape.register.size() as usize) {
            let parts = operands.map(|operand| {
                let at = self.offset(operand.address(), offset);
                self.ir.load(shape.register, Access::Plain, at)
            });
            let (part, at) = (self.by_halves(shape, parts, compute)?, self.offset(result, offset));
            self.ir.store(shape.register, Access::Plain, at, part);
        }
        Some(Value::Memory(result))
    }

    /// Some operations come only in narrower vectors, as those on integers do in the first AVX.
    fn by_halves<const N: usize>(
        &mut self,
        shape: Shape,
        operands: [Operand; N],
        compute: &impl Fn(&mut Self, Shape, [Operand; N]) -> Option<Operand>,
    ) -> Option<Operand> {
        compute(self, shape, operands).or_else(|| {
            let half = shape.half()?;
            let mut compute_half = |index| {
                let mut parts = operands;
                for part in &mut parts {
                    *part = self.part_of(shape.register, *part, half.register, index)?;
                }
                self.by_halves(half, parts, compute)
            };
            let halves = [compute_half(0)?, compute_half(1)?];
            self.join_halves(shape.register, halves)
        })
    }
}
