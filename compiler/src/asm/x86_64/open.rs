//! The fields of instructions whose values are left to the layout or the linker.

use rcc_isa::x86_64::dynamic::{
    Address, Encoded, Instruction, Operand, OperandKind, Part, Reg, RegClass, Space,
};
use rcc_isa::x86_64::{Mode, Size};

use super::relocation::{
    self, AFTER_EVEX, AFTER_REX2, BRANCH, RELAXABLE, RELAXABLE_WITH_REX, SIGNED, WRAPPING,
};
use crate::asm::fault::Parsed;
use crate::asm::program::{Branch, Expr, Field, Program};

/// Emits a branch: `short` if that is allowed and reaches, and otherwise `long`.
pub(super) fn branch(
    short: Option<&Encoded>,
    long: &Encoded,
    target: Expr,
    mode: Mode,
    program: &mut Program,
) -> Parsed<()> {
    let size = long.span(Part::Immediate).len();
    let kind = match mode {
        Mode::Bits64 if target.constant().is_none() => BRANCH,
        Mode::Bits16 | Mode::Bits32 if size > 1 => WRAPPING,
        _ => Field::PLAIN,
    };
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
            let can_relax = value.addend == 0
                && relocation::is_got(value.modifier)
                && is_relaxable(instruction);
            field.kind = match (instruction.form().space(), encoded.span(Part::Extension).len()) {
                (Space::Legacy, 0) if can_relax => RELAXABLE,
                (Space::Legacy, 1) if can_relax => RELAXABLE_WITH_REX,
                (Space::Legacy, 2) if value.modifier.is_thread_local => AFTER_REX2,
                (Space::Evex, _) if value.modifier.is_thread_local => AFTER_EVEX,
                _ => field.kind,
            };
            value = value.plus(-(back as i64));
        }
        // An address that is cut to 32 bits or less may use all of them.
        Some(RegClass::Gpr32) => {}
        _ if instruction.modifiers().mode != Mode::Bits64 => {}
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

/// Leaves the unknown immediates of the instruction that was just emitted to get `values`.
pub(super) fn immediates(
    instruction: &Instruction,
    encoded: &Encoded,
    values: &mut impl Iterator<Item = Expr>,
    program: &mut Program,
) -> Parsed<()> {
    let pairs = instruction.form().operands().iter().zip(instruction.operands());
    let immediates = pairs.filter_map(|(spec, operand)| match spec.kind {
        OperandKind::Imm(bits, width) => Some((bits, width, *operand)),
        _ => None,
    });
    let is_far = matches!(instruction.form().name(), "lcall" | "ljmp");
    for (index, (bits, width, operand)) in immediates.enumerate() {
        let Some(value) = (operand == Operand::UnknownImm).then(|| values.next()).flatten() else {
            continue;
        };
        let (span, size) = (encoded.span(Part::Immediate), (bits / 8) as u8);
        // The selector of a far branch is written first, and comes last.
        let start = match (is_far, index) {
            (true, 0) => span.end - usize::from(size),
            (true, _) | (false, 0) if size > 0 => span.start,
            _ => return Err("this immediate must be a number that is known here".into()),
        };
        // The GOT's bare name stands for its distance from the instruction.
        let value = if program.is_offset_table(value) { value.plus(start as i64) } else { value };
        let kind = if bits < width { SIGNED } else { Field::PLAIN };
        program.fix(encoded.bytes().len() - start, Field { kind, ..Field::data(size) }, value)?;
    }
    Ok(())
}
