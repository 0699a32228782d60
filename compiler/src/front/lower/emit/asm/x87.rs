//! The operands of an `asm` that are on the x87's stack.
//!
//! The statement pops the inputs that are tied to an output or clobbered, and pushes its outputs.
//! The other inputs stay below those, and are dropped afterwards.

use super::{AsmResult, AsmSource, Draft};
use crate::front::lower::emit::{Emitter, Repr};
use crate::front::types::Type;
use crate::inline_asm::constraint::{Choices, Role};
use crate::ir::{self, AsmOperand, Operand, Transfer};

const NAMES: [&str; 8] = ["st", "st(1)", "st(2)", "st(3)", "st(4)", "st(5)", "st(6)", "st(7)"];

/// The values before and after the statement, by depth.
#[derive(Default)]
pub(super) struct Stack {
    inputs: [Option<Operand>; NAMES.len()],
    outputs: [Option<Operand>; NAMES.len()],
    /// The depths of the inputs that are tied.
    replaced: Vec<u8>,
}

impl Emitter<'_, '_> {
    pub(super) fn x87_operand(
        &mut self,
        source: AsmSource,
        role: Role,
        choices: &Choices,
        depth: u8,
        draft: &mut Draft,
    ) -> Result<AsmOperand, String> {
        if !matches!(self.repr(source.ty()), Repr::Float(_)) {
            return Err("only a floating number can be on the x87's stack".into());
        }
        let (values, value) = match (source, role) {
            (AsmSource::Place(place), Role::Output | Role::Update) => {
                let value = self.ir.new_reg(ir::Type::F80).into();
                draft
                    .results
                    .push(AsmResult { place, pieces: vec![(ir::Type::F80.into(), value)] });
                (&mut draft.x87.outputs, value)
            }
            _ => {
                let value = self.source_value(source);
                draft.x87.replaced.extend(choices.tie.map(|_| depth));
                (&mut draft.x87.inputs, self.convert(value, Type::LONG_DOUBLE).scalar())
            }
        };
        let free = values.get_mut(usize::from(depth)).filter(|it| it.is_none());
        *free.ok_or("two operands of this 'asm' need the same register of the x87")? = Some(value);
        Ok(AsmOperand::Named(NAMES[usize::from(depth)]))
    }

    pub(super) fn add_x87_transfers(
        &mut self,
        clobbered: &[u8],
        draft: &mut Draft,
    ) -> Result<(), String> {
        let Stack { inputs, outputs, replaced } = &draft.x87;
        let height = |values: &[Option<Operand>]| {
            values.iter().rposition(Option::is_some).map_or(0, |it| it + 1)
        };
        let transfer =
            |depth, value| Transfer { ty: ir::Type::F80, place: ir::Place::X87(depth), value };
        let mut left: Vec<_> = outputs.iter().map_while(|&it| it).collect();
        if left.len() < height(outputs) {
            return Err("an output in 'st(1)' needs one in 'st' too".into());
        }
        for (depth, input) in (0..).zip(&inputs[..height(inputs)]) {
            let value = input.unwrap_or_else(|| self.constant(Type::LONG_DOUBLE, 0).scalar());
            draft.inputs.push(transfer(depth, value));
            if input.is_none() || !(replaced.contains(&depth) || clobbered.contains(&depth)) {
                left.push(self.ir.new_reg(ir::Type::F80).into());
            }
        }
        draft.outputs.extend((0..).zip(left).map(|(depth, value)| transfer(depth, value)));
        Ok(())
    }
}
