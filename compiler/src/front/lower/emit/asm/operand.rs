//! Moves the operands of an `asm` between their C objects and the places that were found for them.

use super::{AsmResult, AsmSource, Detour, Draft};
use crate::front::lower::emit::memory::stored_of_size;
use crate::front::lower::emit::{Emitter, Repr, Typed, Value};
use crate::front::types::Type;
use crate::inline_asm::constraint::{Choices, Role};
use crate::inline_asm::solve::{Far, Request, Way};
use crate::ir::{self, Access, AsmOperand, Operand, PhysReg, Stored, Transfer};

impl Draft {
    /// An operand that may be in several registers is given its place by the code generator.
    fn place_in(&self, register: Option<usize>) -> ir::Place {
        let only = register.map(|it| self.registers[it]).filter(|it| it.allowed.len() == 1);
        only.map_or(ir::Place::InText, |it| ir::Place::Reg(it.reg))
    }

    fn add_input(&mut self, ty: ir::Type, value: Operand, register: Option<usize>) -> usize {
        let input = self.inputs.len();
        self.inputs.push(Transfer { ty, place: self.place_in(register), value });
        if let Some(register) = register {
            self.registers[register].input = Some(input);
        }
        input
    }

    fn add_output(&mut self, ty: ir::Type, value: Operand, register: usize) {
        self.registers[register].output = Some(self.outputs.len());
        self.outputs.push(Transfer { ty, place: self.place_in(Some(register)), value });
    }
}

impl Emitter<'_, '_> {
    /// Adds the transfers of the next operand.
    pub(super) fn asm_operand(
        &mut self,
        sources: &[AsmSource],
        request: &Request,
        choices: &Choices,
        way: Way,
        draft: &mut Draft,
    ) -> Result<AsmOperand, String> {
        let operand = draft.operands.len();
        let (source, role, size) = (sources[operand], request.constraint.role, request.size as u8);
        Ok(match (way, source) {
            (Way::Register(register), _) => {
                let source =
                    choices.tie.map_or(source, |output| self.cut_to(sources[output], source));
                self.through_registers(source, role, register, draft);
                AsmOperand::Register { register, size: self.types.size_of(source.ty()) as u8 }
            }
            (Way::Bridged(register, bridge, far), _) => {
                self.through_registers(source, role, register, draft);
                let text = bridge.enter.filter(|_| role == Role::Input).unwrap_or(bridge.leave);
                draft.detours.push(Detour { operand, role, text, register, size });
                match far {
                    Far::Named(name) => AsmOperand::Named(name),
                    Far::Register(reg) => AsmOperand::Fixed { reg, size },
                }
            }
            (Way::Constant(register), _) => {
                let value = self.source_value(source);
                let ty = self.repr(value.ty).register().unwrap_or(self.word);
                let input = draft.add_input(ty, value.value.low(), register);
                AsmOperand::Constant { input, admits: choices.integers.clone(), size, register }
            }
            (Way::Symbol, AsmSource::Value(_, Some((symbol, offset)))) => AsmOperand::Symbol {
                input: draft.add_input(self.word, symbol.into(), None),
                offset,
            },
            (Way::Symbol, _) => unreachable!("only the address of a symbol is known as one"),
            (Way::Memory(_), _) if let Some(output) = choices.tie => {
                self.fill_output(sources[output], source);
                draft.operands[output].clone()
            }
            (Way::Memory(register), _) => self.memory_operand(source, register, draft),
            (Way::Stack(depth), _) => self.x87_operand(source, role, choices, depth, draft)?,
            (Way::StackPointer, _) => AsmOperand::Fixed { reg: self.dialect().stack_pointer, size },
        })
    }

    pub(super) fn source_value(&mut self, source: AsmSource) -> Typed {
        match source {
            AsmSource::Place(place) => self.load(place).typed(source.ty()),
            AsmSource::Value(value, _) => value,
        }
    }

    /// An integer of two words that is tied to an output of one gives it its low word.
    fn cut_to(&mut self, output: AsmSource, input: AsmSource) -> AsmSource {
        let is_word = self.types.size_of(output.ty()) <= self.word.size().into();
        if !is_word || !matches!(self.repr(input.ty()), Repr::Wide(_)) {
            return input;
        }
        let low = self.source_value(input).value.low();
        AsmSource::Value(Typed::scalar(self.types.size_t(), low), None)
    }

    /// Gives an output in memory the value of the input that is tied to it.
    fn fill_output(&mut self, output: AsmSource, input: AsmSource) {
        match (output, input) {
            (AsmSource::Place(to), AsmSource::Place(from)) if to.address == from.address => {}
            (AsmSource::Place(to), _) => {
                let value = self.source_value(input);
                self.store_at(to.address, value);
            }
            (AsmSource::Value(..), _) => unreachable!("an output is a place"),
        }
    }

    fn memory_operand(
        &mut self,
        source: AsmSource,
        register: Option<usize>,
        draft: &mut Draft,
    ) -> AsmOperand {
        let mut address = match source {
            AsmSource::Place(place) => place.address,
            AsmSource::Value(value, _) => self.in_memory(value),
        };
        if address.index.is_some() || !self.dialect().has_rich_addresses {
            address = self.ir.address_of(address).into();
        }
        let input = draft.add_input(self.word, address.base, register);
        AsmOperand::Memory {
            input,
            offset: address.offset,
            size: self.types.size_of(source.ty()),
            register,
        }
    }

    /// The accesses that take a value of type `ty` to registers like `reg`.
    fn register_pieces(&self, ty: Type, reg: PhysReg) -> Vec<Stored> {
        let size = self.types.size_of(ty);
        let float = match size {
            _ if reg.is_general() && size > self.word.size().into() => {
                return vec![self.word.into(); 2];
            }
            _ if reg.is_general() => return vec![stored_of_size(size)],
            4 => ir::Type::F32,
            8 => ir::Type::F64,
            16 => ir::Type::V128,
            32 => ir::Type::V256,
            _ => ir::Type::V512,
        };
        vec![float.into()]
    }

    /// Whether a value of type `ty` is held just as these pieces are.
    fn is_held_as(&self, ty: Type, pieces: impl Iterator<Item = Stored>) -> bool {
        pieces.map(Stored::ty).eq(self.repr(ty).register())
    }

    fn through_registers(
        &mut self,
        source: AsmSource,
        role: Role,
        first: usize,
        draft: &mut Draft,
    ) {
        let pieces = self.register_pieces(source.ty(), draft.registers[first].reg);
        if let (AsmSource::Place(place), Role::Output | Role::Update) = (source, role) {
            let mut result = AsmResult { place, pieces: Vec::new() };
            for (register, stored) in (first..).zip(pieces) {
                let value = self.ir.new_reg(stored.ty()).into();
                draft.add_output(stored.ty(), value, register);
                result.pieces.push((stored, value));
            }
            return draft.results.push(result);
        }
        let value = self.source_value(source);
        if let Value::Scalar(operand) = value.value
            && self.is_held_as(value.ty, pieces.iter().copied())
        {
            draft.add_input(pieces[0].ty(), operand, Some(first));
            return;
        }
        let mut address = self.in_memory(value);
        for (register, stored) in (first..).zip(pieces) {
            let piece = self.ir.load(stored, Access::Plain, address);
            draft.add_input(stored.ty(), piece, Some(register));
            address = self.offset(address, stored.size().into());
        }
    }

    pub(crate) fn store_asm_results(&mut self, results: &[AsmResult]) {
        for AsmResult { place, pieces } in results {
            let ty = place.ty.unqualified();
            let value = match pieces[..] {
                [(Stored::Whole(ir::Type::F80), value)] => {
                    self.convert(Typed::scalar(Type::LONG_DOUBLE, value), ty)
                }
                [(stored, value)] if self.is_held_as(ty, [stored].into_iter()) => value.into(),
                _ => {
                    let start = self.temporary(ty);
                    let mut address = start;
                    for &(stored, value) in pieces {
                        self.ir.store(stored, Access::Plain, address, value);
                        address = self.offset(address, stored.size().into());
                    }
                    self.load_at(start, ty)
                }
            };
            self.store(*place, value);
        }
    }
}
