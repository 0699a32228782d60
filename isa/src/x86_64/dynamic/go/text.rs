//! Prints an instruction as Go's assembler reads it.

use core::fmt::{self, Display, Formatter, Write};

use super::{Slot, slots};
use crate::x86_64::Rounding;
use crate::x86_64::dynamic::decode::surplus;
use crate::x86_64::dynamic::{
    Address, Instruction, Operand, OperandKind, OperandSpec, Prefix, Reg, RegClass, data, entry,
    name_at,
};
use crate::x86_64::memory::traits;

/// In the table of names, a form that Go lacks.
const MISSING: usize = 0xFFFF;

/// An instruction ready to be displayed in Go's syntax.
#[derive(Clone, Copy, Debug)]
pub struct Text<'a> {
    instruction: &'a Instruction,
    address: Option<&'a str>,
    immediate: Option<&'a str>,
}

impl<'a> Text<'a> {
    /// The text of `instruction`, or `None` if Go can write it only as `BYTE`s: it lacks the form,
    /// APX, 32-bit addresses, a segment beside a register, `notrack` and needless prefixes.
    ///
    /// Go has no numbers for a branch's target and for an address relative to `rip`. Unless they
    /// are replaced, they are written `.+7` and `16(IP)`, which are for reading only.
    pub fn new(instruction: &'a Instruction) -> Option<Self> {
        let text = Self { instruction, address: None, immediate: None };
        let is_writable = |operand: &Operand| match *operand {
            Operand::Mem(memory, _) => {
                let Address { segment, base, index, .. } = memory.into();
                !memory.has(traits::ADDRESS32) && segment.and(base.or(index)).is_none()
            }
            _ => true,
        };
        let needed = instruction.encode_shortest().ok()?;
        let is_plain = surplus(instruction.spelling.prefixes(), needed.prefixes()).next().is_none()
            && instruction.modifiers.prefix != Some(Prefix::Notrack)
            && instruction.features().all(|feature| feature != "apxf");
        (text.column(0) != MISSING && is_plain && instruction.operands().iter().all(is_writable))
            .then_some(text)
    }

    /// Writes `operand`, such as `table<>+8(SB)` or `x+0(FP)`, in place of the whole address.
    pub fn address(self, operand: &'a str) -> Self {
        Self { address: Some(operand), ..self }
    }

    /// Writes `expression` in place of the immediate, after its `$`, or of the branch's target.
    pub fn immediate(self, expression: &'a str) -> Self {
        Self { immediate: Some(expression), ..self }
    }

    /// The offset of the form's name, or its slots.
    fn column(&self, column: usize) -> usize {
        entry(&data::GO_FORMS, 2 * usize::from(self.instruction.form.0) + column)
    }

    fn mnemonic(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let modifiers = &self.instruction.modifiers;
        f.write_str(match modifiers.prefix {
            None => "",
            Some(Prefix::Lock) => "LOCK; ",
            Some(Prefix::Repne) => "REPN; ",
            Some(_) => "REP; ",
        })?;
        upper_case(name_at(self.column(0)), f)?;
        f.write_str(match modifiers.rounding {
            Some(Rounding::Nearest) => ".RN_SAE",
            Some(Rounding::Down) => ".RD_SAE",
            Some(Rounding::Up) => ".RU_SAE",
            Some(Rounding::Zero) => ".RZ_SAE",
            None if modifiers.sae => ".SAE",
            None if modifiers.broadcast.is_some() => ".BCST",
            None => "",
        })?;
        f.write_str(if modifiers.zeroing { ".Z" } else { "" })
    }

    fn operand(&self, spec: &OperandSpec, operand: Operand, f: &mut Formatter<'_>) -> fmt::Result {
        match (operand, self.immediate) {
            (Operand::Reg(it), _) => register(it, f),
            (Operand::Mem(memory, _), _) => match self.address {
                Some(text) => write!(f, "{}{text}", if spec.is_indirect { "*" } else { "" }),
                None => address(&memory.into(), f),
            },
            (Operand::Rel(_), Some(target)) => f.write_str(target),
            (Operand::Rel(distance), None) => {
                let length = self.instruction.encode().map_or(0, |it| it.bytes().len());
                write!(f, ".{:+}", distance + length as i64)
            }
            (Operand::Absolute(address), _) => address.fmt(f),
            (_, Some(expression)) => write!(f, "${expression}"),
            (Operand::Imm(value), None) => write!(f, "${value}"),
            (Operand::UnknownImm, None) => f.write_str("$0"),
        }
    }
}

impl Display for Text<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.mnemonic(f)?;
        let (specs, slots) = (self.instruction.form.operands(), slots(self.column(1)));
        let count = slots.clone().count();
        for (step, slot) in slots.enumerate() {
            f.write_str(if step == 0 { " " } else { ", " })?;
            if let Some(mask) = self.instruction.modifiers.mask.filter(|_| step + 1 == count) {
                write!(f, "K{}, ", mask.number())?;
            }
            match slot {
                Slot::Operand(index) | Slot::Signed(index) => {
                    let operand = match (specs[index].kind, self.instruction.operands[index], slot)
                    {
                        (OperandKind::Imm(8, 8), Operand::Imm(value), Slot::Signed(_)) => {
                            Operand::Imm((value as i8).into())
                        }
                        (OperandKind::Imm(8, 8), Operand::Imm(value), _) => {
                            Operand::Imm(value & 0xFF)
                        }
                        (_, other, _) => other,
                    };
                    self.operand(&specs[index], operand, f)?;
                }
                Slot::Implied(it) => register(it, f)?,
            }
        }
        Ok(())
    }
}

fn upper_case(text: &str, f: &mut Formatter<'_>) -> fmt::Result {
    text.chars().try_for_each(|c| f.write_char(c.to_ascii_uppercase()))
}

fn register(register: Reg, f: &mut Formatter<'_>) -> fmt::Result {
    let Reg { class, code } = register;
    let stem =
        |class, f: &mut Formatter<'_>| upper_case(&alloc::format!("{}", Reg { class, code }), f);
    match (class, code) {
        (RegClass::Gpr8, 4..8) => stem(RegClass::Gpr16, f).and_then(|()| f.write_char('B')),
        (RegClass::Gpr16 | RegClass::Gpr32 | RegClass::Gpr64, 0..8) => stem(RegClass::Gpr16, f),
        (RegClass::Gpr16 | RegClass::Gpr32, _) => stem(RegClass::Gpr64, f),
        (RegClass::St, _) => write!(f, "F{code}"),
        (RegClass::Mmx | RegClass::Xmm | RegClass::Ymm | RegClass::Zmm, _) => {
            upper_case(&class.notation()[..1], f).and_then(|()| code.fmt(f))
        }
        (RegClass::Rip, _) => f.write_str("IP"),
        _ => stem(class, f),
    }
}

fn address(address: &Address, f: &mut Formatter<'_>) -> fmt::Result {
    let base = address.base.or(address.segment);
    if address.displacement != 0 || address.base.is_none() {
        address.displacement.fmt(f)?;
    }
    if let Some(base) = base {
        f.write_char('(')?;
        register(base, f)?;
        f.write_char(')')?;
    }
    let Some(index) = address.index else { return Ok(()) };
    f.write_char('(')?;
    register(index, f)?;
    write!(f, "*{})", address.scale)
}
