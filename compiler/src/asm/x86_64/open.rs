//! The fields of instructions whose values are left to the layout or the linker.

use rcc_isa::x86_64::Size;
use rcc_isa::x86_64::dynamic::{
    Address, Encoded, Instruction, Operand, OperandKind, Part, Reg, RegClass,
};

use super::relocation::{self, BRANCH, RELAXABLE, RELAXABLE_WITH_REX, SIGNED};
use crate::asm::fault::Parsed;
use crate::asm::program::{Branch, Expr, Field, Program};

/// Emits a branch: `short` if that is allowed and reaches, and otherwise `long`.
pub(super) fn branch(
    short: Option<&Encoded>,
    long: &Encoded,
    target: Expr,
    program: &mut Program,
) -> Parsed<()> {
    let size = long.span(Part::Immediate).len();
    let kind = if target.constant().is_some() { Field::PLAIN } else { BRANCH };
    let field = Field { kind, ..Field::distance(size as u8) };
    let opcode = &long.bytes()[..long.bytes().len() - size];
    if size > 1
        && let Some(Ok(short)) = short.map(|short| short.bytes().try_into())
    {
        let long_length = long.bytes().len() as u8;
        let mut branch = Branch { short, long: [0; 6], long_length, field };
        branch.long[..opcode.len()].copy_from_slice(opcode);
        return program.branch(branch, target);
    }
    program.emit(opcode)?;
    program.emit(&[0; 4][..size])?;
    program.fix(size, field, target.plus(-(size as i64)))
}

/// Leaves the address of the instruction that was just emitted to get `value`.
pub(super) fn displacement(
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
        // An address that is cut to 32 bits may use all of them.
        Some(RegClass::Gpr32) => {}
        _ if super::request::wraps_around(instruction.form()) => {}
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

/// Leaves the immediate of the instruction that was just emitted to get `value`.
pub(super) fn immediate(
    instruction: &Instruction,
    encoded: &Encoded,
    value: Expr,
    program: &mut Program,
) -> Parsed<()> {
    let start = encoded.span(Part::Immediate).start;
    let back = encoded.bytes().len() - start;
    // The GOT's bare name stands for its distance from the instruction.
    let value = if program.is_offset_table(value) { value.plus(start as i64) } else { value };
    program.fix(back, immediate_field(instruction)?, value)
}

fn immediate_field(instruction: &Instruction) -> Parsed<Field> {
    let mut pairs = instruction.form().operands().iter().zip(instruction.operands());
    let first = pairs.find(|(spec, _)| matches!(spec.kind, OperandKind::Imm(..)));
    let Some((OperandKind::Imm(bits, width), Operand::UnknownImm)) =
        first.map(|it| (it.0.kind, it.1))
    else {
        return Err("this immediate must be a number that is known here".into());
    };
    let kind = if bits < width { SIGNED } else { Field::PLAIN };
    Ok(Field { kind, ..Field::data((bits / 8) as u8) })
}
