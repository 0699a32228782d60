//! Fills the operands into the template of an `asm`.

use super::moves::Registers;
use super::{Host, label_name, symbol_name};
use crate::inline_asm::{Base, Dialect, Located};
use crate::ir::{Asm, AsmOperand, Fragment, Function, SymbolId, Type, Value};

pub(super) struct Writer<'a, H> {
    pub(super) host: &'a H,
    pub(super) function: &'a Function,
    pub(super) asm: &'a Asm,
    pub(super) registers: &'a Registers<'a>,
    pub(super) dialect: &'static Dialect,
    /// The symbols that the text has named so far.
    pub(super) symbols: Vec<SymbolId>,
}

impl<H: Host> Writer<'_, H> {
    pub(super) fn text(&mut self, unique: u32) -> Result<Vec<u8>, String> {
        let Asm { template, syntax, operands, clobbers, .. } = self.asm;
        if !clobbers.intersection(self.host.frame_registers()).is_empty() {
            return Err("this 'asm' changes a register that the function's frame needs".into());
        }
        let located: Result<Vec<_>, _> =
            (0..operands.len()).map(|index| self.locate(index)).collect();
        let (located, mut text) = (located?, Vec::new());
        for fragment in template.as_ref()? {
            match *fragment {
                Fragment::Text(ref run) => text.extend(run),
                Fragment::Unique => text.extend(unique.to_string().bytes()),
                Fragment::Operand { index, modifier } => {
                    let written = (self.dialect.print)(&located[index], modifier, *syntax)
                        .ok_or_else(|| {
                            format!(
                                "'%{}{index}' does not suit that operand of this 'asm'",
                                String::from_iter(modifier)
                            )
                        })?;
                    // A template may add to the displacement, as in `8+%0`, even if there is none.
                    if written.starts_with('(') && text.trim_ascii_end().ends_with(b"+") {
                        text.push(b'0');
                    }
                    text.extend(written.bytes());
                }
            }
        }
        Ok(syntax.enclose(&text))
    }

    fn locate(&mut self, index: usize) -> Result<Located, String> {
        let (operand, registers) = (&self.asm.operands[index], &self.registers.all);
        Ok(match *operand {
            _ if let Some(value) = self.registers.constant(operand) => Located::Integer(value),
            AsmOperand::Register { register, size }
            | AsmOperand::Constant { register: Some(register), size, .. } => {
                let reg = registers[register].reg;
                let is_pair = reg.is_general() && size > self.dialect.word_size;
                Located::Register {
                    reg,
                    second: is_pair.then(|| registers[register + 1].reg),
                    size,
                }
            }
            AsmOperand::Constant { input, .. } => match self.registers.input(input).symbol() {
                Some(symbol) => Located::Symbol(self.name(symbol)),
                None => {
                    return Err(format!(
                        "operand {index} of this 'asm' is no constant that suits its constraint"
                    ));
                }
            },
            AsmOperand::Fixed { reg, size } => Located::Register { reg, second: None, size },
            AsmOperand::Named(name) => Located::Named(name),
            AsmOperand::Symbol { input, offset } => {
                let symbol =
                    self.registers.input(input).symbol().expect("no pass replaces a symbol");
                let name = self.name(symbol);
                Located::Symbol(if offset == 0 { name } else { format!("{name}{offset:+}") })
            }
            AsmOperand::Memory { input, offset, size, register } => {
                let (base, start) = match register {
                    Some(register) => (Base::Register(registers[register].reg), 0),
                    None => self.address(input),
                };
                Located::Memory { base, offset: start + i64::from(offset), size }
            }
            AsmOperand::Label(label) => Located::Label(label_name(label)),
        })
    }

    /// An address that needs no register. One that does is not mentioned by the template.
    fn address(&mut self, input: usize) -> (Base, i64) {
        let operand = self.registers.input(input);
        match operand.value() {
            Value::Slot(slot) => {
                let (reg, offset) = self.host.slot_address(slot);
                (Base::Register(reg), offset)
            }
            Value::Symbol(symbol) => (Base::Symbol(self.name(symbol)), 0),
            _ => (Base::Zero, self.function.constant_value(Type::I64, operand).unwrap_or(0)),
        }
    }

    fn name(&mut self, symbol: SymbolId) -> String {
        self.symbols.push(symbol);
        symbol_name(self.symbols.len() - 1)
    }
}
