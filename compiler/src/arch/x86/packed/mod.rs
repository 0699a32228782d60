//! Chooses the instructions for operations on vectors.
//!
//! Everything here is written in terms of the intrinsics of the tables, which [`stems`] lists. A
//! function gives `None` where the processor's features lack one, and the caller goes on with another
//! way, in the end lane by lane. What an abandoned attempt has emitted is pure, and so is dropped.

mod call;
mod lanes;
mod operator;
mod permute;
mod stems;

use rcc_isa::x86_64::dynamic::intrinsic::Intrinsic;

pub(crate) use self::call::Unfit;
use self::stems::{ByLane, ByWidth};
use super::operation::needed_by;
use crate::ir::Type::{self, V128, V256, V512};
use crate::ir::{Builder, Operand, SymbolId};
use crate::target::Features;

/// Appends operations on vectors to a function.
pub(crate) struct Packer<'a> {
    pub(crate) ir: &'a mut Builder,
    pub(crate) features: Features,
    /// Gives read-only data with these bytes.
    pub(crate) read_only: &'a mut dyn FnMut(&[u8]) -> SymbolId,
}

/// A vector that fills a register of 16 bytes or more.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Shape {
    pub(crate) register: Type,
    /// The width of a lane.
    pub(crate) bits: u32,
    pub(crate) kind: LaneKind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum LaneKind {
    Signed,
    Unsigned,
    Float,
}

impl Shape {
    /// The widest register that a vector of `size` bytes fills, or else the narrowest.
    pub(crate) fn within(size: u64, bits: u32, kind: LaneKind, features: Features) -> Option<Self> {
        let size = size.clamp(V128.size().into(), features.vector_size());
        let register = [V128, V256, V512].into_iter().find(|it| u64::from(it.size()) == size)?;
        Some(Self { register, bits, kind })
    }

    fn count(self) -> usize {
        (self.register.bits() / self.bits) as usize
    }

    /// The type of a lane in a register of its own.
    fn lane_type(self) -> Type {
        match (self.kind, self.bits) {
            (LaneKind::Float, 32) => Type::F32,
            (LaneKind::Float, _) => Type::F64,
            (_, 64) => Type::I64,
            _ => Type::I32,
        }
    }

    fn with_bits(self, bits: u32) -> Self {
        Self { bits, ..self }
    }

    fn with_kind(self, kind: LaneKind) -> Self {
        Self { kind, ..self }
    }

    fn half(self) -> Option<Self> {
        let register = match self.register {
            V512 => V256,
            V256 => V128,
            _ => return None,
        };
        Some(Self { register, ..self })
    }
}

/// The intrinsic that the tables make of `stem` for vectors of type `register`.
fn of_stem(register: Type, stem: &str) -> Option<Intrinsic> {
    let prefix = match register {
        _ if stem.starts_with('_') => "",
        V512 => "_mm512_",
        V256 => "_mm256_",
        _ => "_mm_",
    };
    Intrinsic::find(&[prefix, stem].concat())
}

impl Packer<'_> {
    fn instruction(
        &mut self,
        register: Type,
        stem: &str,
        arguments: &[Operand],
    ) -> Option<Operand> {
        let intrinsic = of_stem(register, stem)?;
        let is_allowed = self.features.contains(needed_by(intrinsic));
        is_allowed.then(|| self.call(intrinsic, arguments).ok())?
    }

    fn on_lanes(&mut self, shape: Shape, stems: ByLane, arguments: &[Operand]) -> Option<Operand> {
        self.instruction(shape.register, stems.of(shape)?, arguments)
    }

    fn on_whole(
        &mut self,
        register: Type,
        stems: ByWidth,
        arguments: &[Operand],
    ) -> Option<Operand> {
        self.instruction(register, stems.of(register)?, arguments)
    }

    fn immediate(&mut self, value: usize) -> Operand {
        self.ir.constant(Type::I32, value as i64)
    }

    /// Some operations come only in narrower vectors, as those on integers do in the first AVX.
    pub(crate) fn by_halves<const N: usize>(
        &mut self,
        shape: Shape,
        operands: [Operand; N],
        compute: &impl Fn(&mut Packer<'_>, Shape, [Operand; N]) -> Option<Operand>,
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
