//! Prints an instruction in AT&T's or Intel's syntax, as llvm-mc and the GNU assembler read it.

use core::fmt::{self, Display, Formatter};

use super::decode::surplus;
use super::encode::is_rex;
use super::form::{Field, OperandKind, OperandSpec};
use super::instruction::Instruction;
use super::mnemonic::{Mnemonic, Syntax};
use super::operand::{Address, Operand, Reg, RegClass};
use crate::x86_64::writer::{ADDRESS_SIZE_PREFIX, OPERAND_SIZE_PREFIX, SEGMENT_PREFIXES};
use crate::x86_64::{Mode, Rounding, Segment};

/// An instruction ready to be displayed.
#[derive(Clone, Copy, Debug)]
pub struct Text<'a> {
    instruction: &'a Instruction,
    syntax: Syntax,
    displacement: Option<&'a str>,
    immediate: Option<&'a str>,
}

impl Instruction {
    /// Its text. A branch's target is written from the start of the instruction, as in `.+7`.
    pub fn text(&self, syntax: Syntax) -> Text<'_> {
        Text { instruction: self, syntax, displacement: None, immediate: None }
    }
}

impl<'a> Text<'a> {
    /// Its mnemonic. AT&T's suffix for a vector length stands only where no operand shows that length.
    pub fn mnemonic(&self) -> &'static str {
        let Instruction { form, modifiers, .. } = *self.instruction;
        let has_length = matches!(form.att_name().strip_prefix(form.name()), Some("x" | "y" | "z"));
        let has_memory =
            self.instruction.operands().iter().any(|it| matches!(it, Operand::Mem(..)));
        let shows_length = has_length && (!has_memory || modifiers.broadcast.is_some());
        if self.syntax == Syntax::Att && !shows_length { form.att_name() } else { form.name() }
    }

    /// Writes `expression` in place of the displacement of the address.
    pub fn displacement(self, expression: &'a str) -> Self {
        Self { displacement: Some(expression), ..self }
    }

    /// Writes `expression` in place of the immediate, the branch's target or the 64-bit address.
    pub fn immediate(self, expression: &'a str) -> Self {
        Self { immediate: Some(expression), ..self }
    }

    /// Needless prefixes are statements of their own, since assemblers refuse most of them
    /// before an instruction.
    fn prefixes(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (given, modifiers) = (self.instruction.spelling.prefixes(), self.instruction.modifiers);
        if !given.is_empty()
            && let Ok(needed) = self.instruction.encode_shortest()
        {
            for prefix in surplus(given, needed.prefixes()) {
                lone_prefix(prefix, modifiers.mode, f)?;
                f.write_str("; ")?;
            }
        }
        if self.instruction.operands().iter().any(|it| hides_its_size(it, modifiers.mode)) {
            lone_prefix(ADDRESS_SIZE_PREFIX, modifiers.mode, f)?;
            f.write_str(" ")?;
        }
        if self.hides_operand_size() {
            lone_prefix(OPERAND_SIZE_PREFIX, modifiers.mode, f)?;
            f.write_str(" ")?;
        }
        f.write_str(if modifiers.keep_flags { "{nf} " } else { "" })?;
        let Some(prefix) = modifiers.prefix else { return Ok(()) };
        let names = "lock rep repe repne notrack";
        write!(f, "{} ", names.split(' ').nth(prefix as usize).unwrap_or_default())
    }

    /// Whether the text would mean the mode's own size, though the instruction has the other.
    fn hides_operand_size(&self) -> bool {
        let Instruction { form, modifiers, .. } = *self.instruction;
        let name = if self.syntax == Syntax::Att { form.att_name() } else { form.name() };
        let select = |it: Mnemonic| it.select(self.instruction.operands(), modifiers).ok();
        let meant = || Mnemonic::find(name.as_bytes(), self.syntax).and_then(select);
        form.traits().is_native
            && form.has_size_prefix(modifiers.mode)
            && !meant().is_some_and(|it| it.form.has_size_prefix(modifiers.mode))
    }

    fn embedded(&self) -> Option<&'static str> {
        match self.instruction.modifiers.rounding {
            Some(Rounding::Nearest) => Some("{rn-sae}"),
            Some(Rounding::Down) => Some("{rd-sae}"),
            Some(Rounding::Up) => Some("{ru-sae}"),
            Some(Rounding::Zero) => Some("{rz-sae}"),
            None => self.instruction.modifiers.sae.then_some("{sae}"),
        }
    }

    fn sigil(&self, att: &'static str) -> &'static str {
        if self.syntax == Syntax::Att { att } else { "" }
    }

    fn operand(&self, spec: &OperandSpec, operand: Operand, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(self.sigil(if spec.is_indirect { "*" } else { "" }))?;
        let expression = self.immediate.filter(|_| spec.field == Field::Immediate);
        let number = |value: i64, f: &mut Formatter<'_>| match expression {
            Some(expression) => f.write_str(expression),
            None => value.fmt(f),
        };
        match operand {
            Operand::Reg(register) => write!(f, "{}{register}", self.sigil("%")),
            Operand::Mem(memory, bits) => {
                match self.syntax {
                    Syntax::Att => self.att_address(&memory.into(), f)?,
                    Syntax::Intel => {
                        intel_address(&memory.into(), self.displacement, self.width(spec, bits), f)?
                    }
                }
                let count = self.instruction.modifiers.broadcast;
                count.map_or(Ok(()), |count| write!(f, "{{1to{count}}}"))
            }
            Operand::Imm(_) | Operand::UnknownImm => {
                let intel = if expression.is_some() { "offset " } else { "" };
                f.write_str(if self.syntax == Syntax::Att { "$" } else { intel })?;
                number(if let Operand::Imm(value) = operand { value } else { 0 }, f)
            }
            Operand::Rel(_) if expression.is_some() => number(0, f),
            Operand::Rel(distance) => {
                let length = self.instruction.encode().map_or(0, |it| it.bytes().len());
                write!(f, ".{:+}", distance + length as i64)
            }
            Operand::Absolute(address) if self.syntax == Syntax::Att => {
                number(address.cast_signed(), f)
            }
            Operand::Absolute(address) => {
                write!(f, "{}[", width_name(spec.kind.memory_bits().unwrap_or(0)))?;
                number(address.cast_signed(), f)?;
                f.write_str("]")
            }
        }
    }

    /// Assemblers disagree on the width of a gather's operand, and all do without one.
    fn width(&self, spec: &OperandSpec, bits: u16) -> &'static str {
        if matches!(spec.kind, OperandKind::Vsib(..)) { "" } else { width_name(bits) }
    }

    fn att_address(&self, address: &Address, f: &mut Formatter<'_>) -> fmt::Result {
        address.segment.map_or(Ok(()), |segment| write!(f, "%{segment}:"))?;
        let has_registers = address.base.or(address.index).is_some();
        match self.displacement {
            Some(expression) => f.write_str(expression)?,
            None if address.displacement != 0 || !has_registers => address.displacement.fmt(f)?,
            None => {}
        }
        if !has_registers {
            return Ok(());
        }
        f.write_str("(")?;
        address.base.map_or(Ok(()), |base| write!(f, "%{base}"))?;
        match address.index {
            Some(index) if index.class == RegClass::Gpr16 => write!(f, ",%{index}")?,
            Some(index) => write!(f, ",%{index},{}", address.scale)?,
            None => {}
        }
        f.write_str(")")
    }

    fn mask(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let modifiers = &self.instruction.modifiers;
        let Some(mask) = modifiers.mask else { return Ok(()) };
        let zeroing = if modifiers.zeroing { " {z}" } else { "" };
        write!(f, " {{{}{}}}{zeroing}", self.sigil("%"), Reg::from(mask))
    }
}

impl Display for Text<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (form, operands) = (self.instruction.form, self.instruction.operands());
        let is_att = self.syntax == Syntax::Att;
        self.prefixes(f)?;
        f.write_str(self.mnemonic())?;
        let mut specs = form.operands();
        // The default flags of `ccmp` stand before the operands in both syntaxes, without a comma.
        if let Some(Operand::Reg(flags @ Reg { class: RegClass::Dfv, .. })) = operands.last() {
            write!(f, " {flags}")?;
            specs = &specs[..specs.len() - 1];
        }
        if specs.iter().any(|spec| matches!(spec.kind, OperandKind::Indirect(..))) {
            return Ok(());
        }
        let is_vector = |it: &Operand| matches!(it, Operand::Reg(it) if it.class.is_vector());
        let last_vector = operands.iter().rposition(is_vector);
        let is_reversed = is_att && !form.keeps_order();
        for step in 0..specs.len() {
            let index = if is_reversed { specs.len() - 1 - step } else { step };
            let embedded = self.embedded().filter(|_| last_vector == Some(index));
            f.write_str(if step == 0 { " " } else { ", " })?;
            embedded.filter(|_| is_att).map_or(Ok(()), |text| write!(f, "{text}, "))?;
            self.operand(&specs[index], operands[index], f)?;
            if index == 0 {
                self.mask(f)?;
            }
            embedded.filter(|_| !is_att).map_or(Ok(()), |text| write!(f, ", {text}"))?;
        }
        Ok(())
    }
}

pub(in crate::x86_64) fn intel_address(
    address: &Address,
    expression: Option<&str>,
    width: &str,
    f: &mut Formatter<'_>,
) -> fmt::Result {
    f.write_str(width)?;
    address.segment.map_or(Ok(()), |segment| write!(f, "{segment}:"))?;
    f.write_str("[")?;
    let mut plus = "";
    if let Some(base) = address.base {
        base.fmt(f)?;
        plus = " + ";
    }
    if let Some(index) = address.index {
        match index.class {
            RegClass::Gpr16 => write!(f, "{plus}{index}")?,
            _ => write!(f, "{plus}{}*{index}", address.scale)?,
        }
        plus = " + ";
    }
    match (expression, address.displacement) {
        (Some(expression), _) => write!(f, "{plus}{expression}]"),
        (None, 0) if !plus.is_empty() => f.write_str("]"),
        (None, value @ ..0) if !plus.is_empty() => write!(f, " - {}]", -value),
        (None, value) => write!(f, "{plus}{value}]"),
    }
}

pub(in crate::x86_64) fn width_name(bits: u16) -> &'static str {
    match bits {
        8 => "byte ptr ",
        16 => "word ptr ",
        32 => "dword ptr ",
        48 => "fword ptr ",
        64 => "qword ptr ",
        80 => "tbyte ptr ",
        128 => "xmmword ptr ",
        256 => "ymmword ptr ",
        512 => "zmmword ptr ",
        _ => "",
    }
}

/// Whether it is an address of another size than the mode's, with no register to show that.
fn hides_its_size(operand: &Operand, mode: Mode) -> bool {
    let Operand::Mem(memory, _) = operand else { return false };
    let Address { base, index, .. } = Address::from(*memory);
    base.is_none()
        && index.is_none_or(|it| it.class.is_vector())
        && memory.address_size() != mode.address_size()
}

fn lone_prefix(byte: u8, mode: Mode, f: &mut Formatter<'_>) -> fmt::Result {
    if let Some(segment) = SEGMENT_PREFIXES.iter().position(|&it| it == byte) {
        return Reg::from(Segment(segment as u8)).fmt(f);
    }
    match byte {
        OPERAND_SIZE_PREFIX => write!(f, "data{}", 8 * mode.other_operand_size().bytes()),
        ADDRESS_SIZE_PREFIX => write!(f, "addr{}", 8 * mode.other_address_size().bytes()),
        0xF0 => f.write_str("lock"),
        0xF2 => f.write_str("repne"),
        0x48 => f.write_str("rex64"),
        _ if is_rex(byte) => write!(f, ".byte {byte:#x}"),
        _ => f.write_str("rep"),
    }
}
