//! Calls of the intrinsics that the instruction tables name.

use rcc_isa::x86_64::dynamic::intrinsic::{CType, Intrinsic, Kin};
use rcc_isa::x86_64::dynamic::{Embedded, OperandKind, Space};

use super::super::operation::{Operation, type_of};
use super::{LaneKind, Packer, Shape, stems};
use crate::ir::Type::{self, V128};
use crate::ir::{Access, MachineOp, Operand};

/// `_MM_FROUND_CUR_DIRECTION` and `_MM_FROUND_NO_EXC`.
const CURRENT_ROUNDING: i64 = 4;
const NO_EXCEPTIONS: i64 = 8;

/// The place of an argument that is not what it must be, and what that is.
pub(crate) struct Unfit(pub(crate) usize, pub(crate) &'static str);

impl Packer<'_> {
    /// The function must have the features that `intrinsic` needs.
    pub(crate) fn call(
        &mut self,
        intrinsic: Intrinsic,
        arguments: &[Operand],
    ) -> Result<Operand, Unfit> {
        let (operation, immediate) = match self.constant_arguments(intrinsic, arguments) {
            Ok(settled) => settled,
            Err(unfit) => return self.shift_by_variable(intrinsic, arguments).ok_or(unfit),
        };
        let input =
            |index: Option<u8>| index.map_or(Operand::ZERO, |it| arguments[usize::from(it)]);
        let mut operands = intrinsic.inputs().map(input);
        if let Some(copy) = self.plain_copy(intrinsic, operands) {
            return Ok(copy);
        }
        let (ty, number) = (type_of(intrinsic.result()), operation.number());
        // A masked operation counts as having effects, so that it stays after the one that sets its mask.
        let op = if intrinsic.is_pure() && intrinsic.mask().is_none() {
            MachineOp::pure(number)
        } else {
            MachineOp::with_effects(number)
        };
        let Some(mask) = intrinsic.mask().map(|(index, _)| input(Some(index))) else {
            return Ok(self.ir.machine(ty, op, immediate, operands));
        };
        if intrinsic.form().space() == Space::Vex {
            // A gather with a vector for a mask has one input too many, so a blend keeps the old lanes.
            let old = std::mem::replace(&mut operands[0], mask);
            let gathered = self.ir.machine(ty, op, immediate, operands);
            return Ok(self
                .blend_gathered(intrinsic, [old, gathered, mask])
                .expect("AVX2 has blends"));
        }
        let set_mask = MachineOp::with_effects(Operation::SetMask.number());
        self.ir.machine(Type::I32, set_mask, 0, [mask, Operand::ZERO, Operand::ZERO]);
        Ok(self.ir.machine(ty, op, immediate, operands))
    }

    /// A shift such as `_mm_slli_epi32` takes any count, as `_mm_sll_epi32` does.
    fn shift_by_variable(
        &mut self,
        intrinsic: Intrinsic,
        arguments: &[Operand],
    ) -> Option<Operand> {
        let (Kin::Counts(twin), (&count, others)) = (intrinsic.kin()?, arguments.split_last()?)
        else {
            return None;
        };
        let count =
            self.on_lanes(lanes_of(32, LaneKind::Unsigned), stems::FROM_SCALAR, &[count])?;
        self.call(twin, &[others, &[count]].concat()).ok()
    }

    fn blend_gathered(&mut self, gather: Intrinsic, operands: [Operand; 3]) -> Option<Operand> {
        let register = type_of(gather.result());
        let OperandKind::Vsib(_, bits) = gather.form().operands()[1].kind else { return None };
        let blend = if bits == 32 { stems::BLEND_SINGLES_BY } else { stems::BLEND_DOUBLES_BY };
        let blended = self.on_whole(register, blend, &operands)?;
        // Two indices fill only half of the result.
        if gather.kin() == Some(Kin::Halves) {
            return self.on_whole(V128, stems::CLEAR_HIGH_HALF, &[blended]);
        }
        Some(blended)
    }

    /// The operation and its immediate, which the constant arguments settle.
    fn constant_arguments(
        &self,
        intrinsic: Intrinsic,
        arguments: &[Operand],
    ) -> Result<(Operation, u8), Unfit> {
        let form = intrinsic.form();
        let is_scale =
            form.operands().iter().any(|spec| matches!(spec.kind, OperandKind::Vsib(..)));
        let (mut operation, mut immediate) = (Operation::Plain(intrinsic), intrinsic.immediate());
        for (index, (parameter, &argument)) in
            intrinsic.parameters().iter().zip(arguments).enumerate()
        {
            let unfit = |expected| Err(Unfit(index, expected));
            match (parameter, self.ir.constant_value(Type::I32, argument)) {
                (CType::Immediate, Some(scale @ (1 | 2 | 4 | 8))) if is_scale => {
                    immediate = Some(scale as u8);
                }
                (CType::Immediate, _) if is_scale => return unfit("the constant 1, 2, 4 or 8"),
                (CType::Immediate, Some(value @ -128..=255)) => {
                    let value = value as u8;
                    immediate = Some(immediate.map_or(value, |first| first | value << 2));
                }
                (CType::Immediate, _) => return unfit("a constant of 8 bits"),
                (CType::Rounding, Some(CURRENT_ROUNDING)) => {}
                (CType::Rounding, mode) => {
                    operation = Operation::Embedded(intrinsic);
                    match (form.embedded(), mode.map(|mode| mode ^ NO_EXCEPTIONS)) {
                        (Embedded::Rounding, Some(mode @ 0..4)) => immediate = Some(mode as u8),
                        (Embedded::Sae, Some(0 | CURRENT_ROUNDING)) => {}
                        _ => return unfit("_MM_FROUND_CUR_DIRECTION, or have _MM_FROUND_NO_EXC"),
                    }
                }
                _ => {}
            }
        }
        Ok((operation, immediate.unwrap_or(0)))
    }

    /// Loads, stores and casts are the IR's own, so that the optimiser understands them.
    fn plain_copy(
        &mut self,
        intrinsic: Intrinsic,
        [first, second, _]: [Operand; 3],
    ) -> Option<Operand> {
        let result = type_of(intrinsic.result());
        match (intrinsic.kin()?, intrinsic.parameters()) {
            (Kin::Copies, [CType::Pointer]) => {
                Some(self.ir.load(result, Access::Plain, first.into()))
            }
            (Kin::Copies, &[CType::Pointer, stored]) => {
                self.ir.store(type_of(stored), Access::Plain, first.into(), second);
                Some(Operand::ZERO)
            }
            (Kin::Copies, &[source]) if type_of(source) == result || first == Operand::ZERO => {
                Some(first)
            }
            (Kin::Low, [CType::Pointer]) => {
                let shape = lanes_of(memory_bits(intrinsic)?, LaneKind::Unsigned);
                let lane = self.ir.load(shape.lane_type(), Access::Plain, first.into());
                self.on_lanes(shape, stems::FROM_SCALAR, &[lane])
            }
            (Kin::Low, [CType::Pointer, _]) => {
                let shape = lanes_of(memory_bits(intrinsic)?, LaneKind::Float);
                let lane = self.on_lanes(shape, stems::TO_SCALAR, &[second])?;
                self.ir.store(shape.lane_type(), Access::Plain, first.into(), lane);
                Some(Operand::ZERO)
            }
            _ => None,
        }
    }
}

fn lanes_of(bits: u32, kind: LaneKind) -> Shape {
    Shape { register: V128, bits, kind }
}

fn memory_bits(intrinsic: Intrinsic) -> Option<u32> {
    intrinsic.form().operands().iter().find_map(|spec| match spec.kind {
        OperandKind::Mem(bits) | OperandKind::RegMem(_, bits) => Some(bits.into()),
        _ => None,
    })
}
