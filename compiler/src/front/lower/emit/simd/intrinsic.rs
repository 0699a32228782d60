//! Calls of the intrinsics that the instruction tables name.

use rcc_isa::x86_64::dynamic::intrinsic::CType;
use rcc_isa::x86_64::dynamic::{Embedded, OperandKind, Space};

use super::*;
use crate::front::symbols::SymbolId;
use crate::ir::MachineOp;
use crate::target::{Operation, is_copy};

/// `_MM_FROUND_CUR_DIRECTION` and `_MM_FROUND_NO_EXC`.
const CURRENT_ROUNDING: i64 = 4;
const NO_EXCEPTIONS: i64 = 8;

/// The place of an argument that is not what it must be, and what that is.
pub(super) struct Unfit(usize, &'static str);

impl Emitter<'_, '_> {
    /// Reports an error unless this function has the features that `callee` needs.
    pub(crate) fn require(&mut self, needed: Features, callee: &str, loc: Loc) -> bool {
        if self.features.contains(needed) {
            return true;
        }
        let missing: Vec<_> = needed.missing_from(self.features).collect();
        let (options, list) = (missing.join(" -m"), missing.join(","));
        let advice = format!("use -m{options} or __attribute__((target(\"{list}\")))");
        self.error(loc, format_args!("'{callee}' needs a processor feature that is off; {advice}"));
        false
    }

    /// The call of the intrinsic `name`, whose result has the type `ty`.
    pub(crate) fn intrinsic(
        &mut self,
        name: &str,
        arguments: &[Typed],
        ty: Type,
        loc: Loc,
    ) -> Value {
        let intrinsic = Intrinsic::find(name).expect("the symbol was declared from the tables");
        if !self.require(Features::needed_by(intrinsic), name, loc) {
            return self.new_merged(ty);
        }
        let arguments: SmallVec<[_; 6]> = arguments.iter().map(|it| it.value.scalar()).collect();
        let result = self
            .machine_operation(intrinsic, &arguments)
            .or_else(|unfit| self.shift_by_variable(intrinsic, &arguments).ok_or(unfit));
        match (result, self.repr(ty)) {
            (Err(Unfit(index, expected)), _) => {
                self.error(
                    loc,
                    format_args!("argument {} of '{name}' must be {expected}", index + 1),
                );
                self.new_merged(ty)
            }
            (_, Repr::Void) => Value::Void,
            (Ok(result), Repr::Integer(integer)) => self.wrap(integer, result.into()),
            (Ok(result), _) => result.into(),
        }
    }

    /// A function that does nothing but call the intrinsic `id`.
    pub(crate) fn intrinsic_function(mut self, id: SymbolId) -> ir::Function {
        let (symbol, types) = (self.cx.symbols[id], self.types);
        let name = self.cx.names.text(symbol.name);
        let signature = types.signature(symbol.ty).expect("an intrinsic is a function");
        self.features = Intrinsic::find(name)
            .map(Features::needed_by)
            .into_iter()
            .chain([self.features])
            .collect();
        let mut receive = |&ty: &Type| {
            let (Storage::Direct(slot) | Storage::Indirect(slot)) =
                self.parameter(ty, types.align_of(ty), None::<std::iter::Empty<_>>);
            self.load_at(slot.into(), ty).typed(ty)
        };
        let arguments: Vec<_> = types.parameters(signature).iter().map(&mut receive).collect();
        self.end_parameters();
        let result = self.intrinsic(name, &arguments, signature.result, symbol.loc);
        self.return_value(result.typed(signature.result));
        self.ir.finish(ir::Traits::empty(), self.features, symbol.loc)
    }

    /// A shift such as `_mm_slli_epi32` takes any count, as `_mm_sll_epi32` does.
    fn shift_by_variable(
        &mut self,
        intrinsic: Intrinsic,
        arguments: &[Operand],
    ) -> Option<Operand> {
        let name = intrinsic.name().replace("li_", "l_").replace("ai_", "a_");
        let (&count, others) = arguments.split_last().filter(|_| name != intrinsic.name())?;
        let count = self.instruction(V128, "cvtsi32_si128", &[count])?;
        self.named_instruction(&name, &[others, &[count]].concat())
    }

    pub(super) fn machine_operation(
        &mut self,
        intrinsic: Intrinsic,
        arguments: &[Operand],
    ) -> Result<Operand, Unfit> {
        let (operation, immediate) = self.constant_arguments(intrinsic, arguments)?;
        let input =
            |index: Option<u8>| index.map_or(Operand::ZERO, |it| arguments[usize::from(it)]);
        let mut operands = intrinsic.inputs().map(input);
        if let Some(copy) = self.plain_copy(intrinsic, operands) {
            return Ok(copy);
        }
        let (ty, number) = (ir::Type::of_intrinsic(intrinsic.result()), operation.number());
        let op = if is_pure(intrinsic) {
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
        self.ir.machine(ir::Type::I32, set_mask, 0, [mask, Operand::ZERO, Operand::ZERO]);
        Ok(self.ir.machine(ty, op, immediate, operands))
    }

    fn blend_gathered(&mut self, gather: Intrinsic, operands: [Operand; 3]) -> Option<Operand> {
        let register = ir::Type::of_intrinsic(gather.result());
        let OperandKind::Vsib(_, bits) = gather.form().operands()[1].kind else { return None };
        let shape = Shape { register, bits: bits.into(), kind: LaneKind::Float };
        let blended = self.on_lanes(shape, "blendv", &operands)?;
        // Two indices fill only half of the result.
        if bits == 32 && gather.name().starts_with("_mm_mask_i64") {
            return self.instruction(V128, "move_epi64", &[blended]);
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
            match (parameter, self.ir.constant_value(ir::Type::I32, argument)) {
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
        let result = ir::Type::of_intrinsic(intrinsic.result());
        match *intrinsic.parameters() {
            _ if !is_copy(intrinsic) => None,
            [CType::Pointer] => Some(self.ir.load(result, Access::Plain, first.into())),
            [CType::Pointer, stored] => {
                self.ir.store(ir::Type::of_intrinsic(stored), Access::Plain, first.into(), second);
                Some(Operand::ZERO)
            }
            [source] if ir::Type::of_intrinsic(source) == result || first == Operand::ZERO => {
                Some(first)
            }
            _ => None,
        }
    }
}

/// A masked operation counts as having effects, so that it stays beside the one that sets its mask.
fn is_pure(intrinsic: Intrinsic) -> bool {
    intrinsic.result() != CType::Void
        && intrinsic.mask().is_none()
        && !intrinsic.form().operands().is_empty()
        && !intrinsic.parameters().contains(&CType::Pointer)
}
