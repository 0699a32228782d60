//! Matches operands, which may hold unknown values, with a form from the tables, and emits it.

use rcc_isa::ErrorKind;
use rcc_isa::x86_64::dynamic::{
    Address, Encoded, Instruction, Mnemonic, Modifiers, Operand, OperandKind, Part, Reg, RegClass,
};
use rcc_isa::x86_64::regs::DX;
use rcc_isa::x86_64::{Mem, Size};

use super::relocation::{self, BRANCH, RELAXABLE, RELAXABLE_WITH_REX, SIGNED};
use crate::asm::fault::{Fault, Parsed};
use crate::asm::program::{Branch, Expr, Field, Program};

const MAX_OPERANDS: usize = 4;
/// A distance that needs the long form of a branch.
const FAR: i64 = 1 << 20;

/// The size that is asked for a displacement or a branch's distance.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Width {
    #[default]
    Shortest,
    Narrow,
    Wide,
}

/// The operands of one instruction, destination first.
pub(in crate::asm) struct Request {
    operands: [Operand; MAX_OPERANDS],
    count: usize,
    pub(in crate::asm) modifiers: Modifiers,
    pub(super) width: Width,
    /// The values that are not known yet.
    displacement: Option<Expr>,
    immediate: Option<Expr>,
    target: Option<Expr>,
}

impl Default for Request {
    #[inline]
    fn default() -> Self {
        Self {
            operands: [Operand::UnknownImm; MAX_OPERANDS],
            count: 0,
            modifiers: Modifiers::default(),
            width: Width::Shortest,
            displacement: None,
            immediate: None,
            target: None,
        }
    }
}

/// Whether a bare expression is a place to go to, rather than an address or a number.
pub(super) fn is_branch(mnemonic: Mnemonic) -> bool {
    let is_distance = |kind| matches!(kind, OperandKind::Rel(_));
    mnemonic.forms().take(2).any(|form| form.operands().iter().any(|it| is_distance(it.kind)))
}

/// Whether the address is `(%dx)`, the old way to name the port of `in` and `out`.
#[inline]
pub(super) fn is_port(address: &Address, mnemonic: Mnemonic) -> bool {
    let is_port = |kind| kind == OperandKind::Fixed(RegClass::Gpr16, Reg::from(DX).number());
    *address == Address { base: Some(DX.into()), ..Address::default() }
        && mnemonic.forms().any(|form| form.operands().iter().any(|it| is_port(it.kind)))
}

impl Request {
    #[inline]
    fn push(&mut self, operand: Operand) -> Parsed<()> {
        *self.operands.get_mut(self.count).ok_or("there are too many operands")? = operand;
        self.count += 1;
        Ok(())
    }

    #[inline]
    pub(in crate::asm) fn register(&mut self, register: Reg) -> Parsed<()> {
        self.push(register.into())
    }

    #[inline]
    pub(in crate::asm) fn immediate(&mut self, value: Expr) -> Parsed<()> {
        match value.constant() {
            Some(constant) => self.push(constant.into()),
            None if self.immediate.replace(value).is_some() => {
                Err("only one immediate can be left to the linker".into())
            }
            None => self.push(Operand::UnknownImm),
        }
    }

    /// Memory of so many `bits`, or of the width that the other operands imply if that is zero.
    #[inline]
    pub(in crate::asm) fn memory(
        &mut self,
        mut address: Address,
        displacement: Expr,
        bits: u16,
    ) -> Parsed<()> {
        let constant = displacement.constant();
        address.displacement = constant.unwrap_or(0);
        if i32::try_from(address.displacement).is_err()
            && address == (Address { displacement: address.displacement, ..Address::default() })
        {
            return self.push(Operand::Absolute(address.displacement.cast_unsigned()));
        }
        let memory = Mem::try_from(address)?;
        if constant.is_none() {
            self.displacement = Some(displacement);
        }
        let is_open = constant.is_none() && !relocation::is_marker(displacement.modifier);
        let memory = match self.width {
            _ if is_open => memory.disp32(),
            Width::Wide => memory.disp32(),
            Width::Narrow => memory.disp8(),
            Width::Shortest => memory,
        };
        self.push(Operand::Mem(memory, bits))
    }

    /// The place that a branch goes to.
    pub(in crate::asm) fn target(&mut self, target: Expr) -> Parsed<()> {
        self.target = Some(target);
        self.push(Operand::Rel(0))
    }

    /// Turns AT&T's order into Intel's. Two immediates have the same order in both.
    #[inline]
    pub(in crate::asm) fn reverse(&mut self) {
        let operands = &mut self.operands[..self.count];
        if !matches!(operands, [Operand::Imm(_) | Operand::UnknownImm, Operand::Imm(_)]) {
            operands.reverse();
        }
    }

    #[inline]
    pub(in crate::asm) fn emit(&self, mnemonic: Mnemonic, program: &mut Program) -> Parsed<()> {
        let selected = mnemonic.select(&self.operands[..self.count], self.modifiers);
        let instruction = selected.as_ref().map_err(|&cause| mismatch(mnemonic, cause))?;
        let encoded = instruction.encode()?;
        if let Some(target) = self.target {
            return self.branch(mnemonic, encoded, target, program);
        }
        program.emit(encoded.bytes())?;
        if let Some(value) = self.displacement {
            fix_displacement(instruction, &encoded, value, program)?;
        }
        match self.immediate {
            Some(value) => fix_immediate(instruction, &encoded, value, program),
            None => Ok(()),
        }
    }

    /// Emits a branch whose shortest form is `short`.
    fn branch(
        &self,
        mnemonic: Mnemonic,
        short: Encoded,
        target: Expr,
        program: &mut Program,
    ) -> Parsed<()> {
        let long = mnemonic.select(&[Operand::Rel(FAR)], self.modifiers).and_then(|it| it.encode());
        let long = long.unwrap_or(short);
        let size = long.span(Part::Immediate).len();
        let field = Field { size: size as u8, is_relative: true, kind: BRANCH };
        let mut branch = Branch { short: [0; 2], long: [0; 6], long_length: 0, field };
        let opcode = &long.bytes()[..long.bytes().len() - size];
        if let Ok(short) = short.bytes().try_into()
            && size > 1
            && self.width != Width::Wide
        {
            branch.long[..opcode.len()].copy_from_slice(opcode);
            (branch.short, branch.long_length) = (short, long.bytes().len() as u8);
            return program.branch(branch, target);
        }
        program.emit(opcode)?;
        program.emit(&[0; 4][..size])?;
        program.fix(size, field, target.plus(-(size as i64)))
    }
}

fn fix_displacement(
    instruction: &Instruction,
    encoded: &Encoded,
    mut value: Expr,
    program: &mut Program,
) -> Parsed<()> {
    let length = encoded.bytes().len();
    if relocation::is_marker(value.modifier) {
        return program.fix(length, Field::data(0), value);
    }
    let base = instruction.operands().iter().find_map(|operand| match *operand {
        Operand::Mem(memory, _) => Address::from(memory).base.map(Reg::class),
        _ => None,
    });
    let span = Some(encoded.span(Part::Displacement)).filter(|span| !span.is_empty());
    let span = span.unwrap_or(encoded.span(Part::Immediate));
    let (back, mut field) = (length - span.start, Field::data(span.len() as u8));
    match base {
        Some(RegClass::Rip) => {
            field.is_relative = true;
            if value.addend == 0 && relocation::is_got(value.modifier) && is_relaxable(instruction)
            {
                let has_rex = !encoded.span(Part::Extension).is_empty();
                field.kind = if has_rex { RELAXABLE_WITH_REX } else { RELAXABLE };
            }
            value = value.plus(-(back as i64));
        }
        Some(RegClass::Gpr32) => {}
        _ if field.size == 4 => field.kind = SIGNED,
        _ => {}
    }
    program.fix(back, field, value)
}

/// Whether a linker can rewrite the instruction to do without the GOT (psABI, appendix B.2).
fn is_relaxable(instruction: &Instruction) -> bool {
    let form = instruction.form();
    let is_wide = matches!(form.size(), Some(Size::Dword | Size::Qword));
    match (form.name(), instruction.operands()) {
        ("call" | "jmp", _) => true,
        ("test", [Operand::Mem(..), Operand::Reg(_)] | [Operand::Reg(_), Operand::Mem(..)])
        | (
            "mov" | "adc" | "add" | "and" | "cmp" | "or" | "sbb" | "sub" | "xor",
            [Operand::Reg(_), Operand::Mem(..)],
        ) => is_wide,
        _ => false,
    }
}

fn fix_immediate(
    instruction: &Instruction,
    encoded: &Encoded,
    value: Expr,
    program: &mut Program,
) -> Parsed<()> {
    let mut pairs = instruction.form().operands().iter().zip(instruction.operands());
    let first = pairs.find(|(spec, _)| matches!(spec.kind, OperandKind::Imm(..)));
    let Some((spec, Operand::UnknownImm)) = first else {
        return Err("this immediate must be a number that is known here".into());
    };
    let OperandKind::Imm(bits, width) = spec.kind else { return Ok(()) };
    let kind = if bits < width { SIGNED } else { Field::PLAIN };
    let back = encoded.bytes().len() - encoded.span(Part::Immediate).start;
    program.fix(back, Field { kind, ..Field::data((bits / 8) as u8) }, value)
}

#[cold]
fn mismatch(mnemonic: Mnemonic, cause: ErrorKind) -> Fault {
    let forms = mnemonic.forms().map(|form| form.to_string()).collect();
    Fault::from(cause).with_forms("its forms, destination first, are:", forms)
}
