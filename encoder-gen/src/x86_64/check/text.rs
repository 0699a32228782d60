//! Writes a case in AT&T syntax. No opcode or prefix of the row has a part in the text.

use std::fmt::Write;

use super::case::{Address, AddressBase, Case, HIGH_BYTE, Standing, Value};
use crate::x86_64::{Class, Embedded, Field, Form, Kind, Operand, Space};

const ROUNDINGS: [&str; 4] = ["{rn-sae}", "{rd-sae}", "{ru-sae}", "{rz-sae}"];

/// What must start the case's line, unless it is for 64-bit mode. It lasts for the lines after it.
pub fn directive(case: &Case) -> &'static str {
    ["", ".code32; ", ".code16; "][case.mode as usize]
}

/// The instruction, with its mode and a hint if they are needed, and a jump's label and padding.
pub fn line(form: &Form, case: &Case, out: &mut String) {
    out.push_str(directive(case));
    if let Value::Behind(gap) = case.values[0] {
        let _ = write!(out, "1: .skip {gap}; ");
    }
    out.push_str(hint(form, case));
    instruction(form, case, out);
    if let Value::Ahead(gap) = case.values[0] {
        let _ = write!(out, "; .skip {gap}; 1:");
    }
}

pub fn hint(form: &Form, case: &Case) -> &'static str {
    if case.standing == Standing::NeedsEvexHint {
        "{evex} "
    } else if case.standing == Standing::NeedsVexHint {
        "{vex} "
    } else if tempts_a_swap(form, case) {
        "{vex3} "
    } else {
        ""
    }
}

/// llvm-mc exchanges commutative sources if that shortens the VEX prefix. That changes which NaN
/// survives, so the encoder does not, and has three bytes there in any case.
fn tempts_a_swap(form: &Form, case: &Case) -> bool {
    let sources = matches!(case.values[1..3], [Value::Reg(_, 0..8), Value::Reg(_, 8..)]);
    let is_move =
        form.is_reversible || form.operands.first().is_some_and(|it| it.field == Field::Rm);
    sources && form.encoding.space == Space::Vex && form.encoding.map == 1 && !is_move
}

/// The suffix for a vector length goes only with plain memory, which does not show it.
pub fn mnemonic<'a>(form: &'a Form, case: &Case) -> &'a str {
    let has_length = matches!(form.att.strip_prefix(&form.name), Some("x" | "y" | "z"));
    if has_length && (case.address().is_none() || case.broadcasts) { &form.name } else { &form.att }
}

pub fn instruction(form: &Form, case: &Case, out: &mut String) {
    if let Some(prefix) = case.prefix {
        out.extend([prefix.name(), " "]);
    }
    out.extend([if form.keeps_flags { "{nf} " } else { "" }, mnemonic(form, case)]);
    if form.operands.iter().any(|operand| matches!(operand.kind, Kind::Indirect(..))) {
        return;
    }
    let mut count = form.operands.len();
    if let Some(&Value::Reg(Class::Dfv, flags)) = case.values[..count].last() {
        out.extend([" ", &Class::Dfv.register_name(flags)]);
        count -= 1;
    }
    let is_reversed = !form.keeps_order();
    let mut embedded = match case.embedded {
        Embedded::None => None,
        Embedded::Rounding => Some(ROUNDINGS[usize::from(case.rounding)]),
        Embedded::Sae => Some("{sae}"),
    };
    let positions = (0..count).map(|step| if is_reversed { count - 1 - step } else { step });
    for (step, position) in positions.filter(|&it| case.values[it] != Value::None).enumerate() {
        let value = case.values[position];
        out.push_str(if step == 0 { " " } else { ", " });
        if matches!(value, Value::Reg(class, _) if class.is_vector()) {
            out.extend(embedded.take().into_iter().flat_map(|text| [text, ", "]));
        }
        operand(form, &form.operands[position], case, value, out);
    }
    if case.mask != 0 {
        let _ = write!(out, " {{%k{}}}{}", case.mask, if case.zeroes { " {z}" } else { "" });
    }
}

fn operand(form: &Form, operand: &Operand, case: &Case, value: Value, out: &mut String) {
    if operand.is_indirect {
        out.push('*');
    }
    let _ = match value {
        Value::Reg(class, number) => register(class, number, out),
        Value::Mem(memory) => address(&memory, out),
        Value::Imm(value) => write!(out, "${value}"),
        Value::Absolute(address) => write!(out, "{}", address.cast_signed()),
        Value::Ahead(_) => write!(out, "1f"),
        Value::Behind(_) => write!(out, "1b"),
        Value::Symbol => write!(out, "outside"),
        Value::None => Ok(()),
    };
    if let Some(bits) = operand.kind.memory().filter(|_| case.broadcasts) {
        let _ = write!(out, "{{1to{}}}", bits / form.encoding.element_bits());
    }
}

fn register(class: Class, number: u8, out: &mut String) -> std::fmt::Result {
    match number.checked_sub(HIGH_BYTE + 4) {
        Some(high) => write!(out, "%{}", ["ah", "ch", "dh", "bh"][usize::from(high)]),
        None if class == Class::St => write!(out, "%st({number})"),
        None => write!(out, "%{}", class.register_name(number)),
    }
}

fn address(address: &Address, out: &mut String) -> std::fmt::Result {
    let general = Class::general(address.bits).unwrap_or(Class::Gpr64);
    if let Some(segment) = address.segment {
        register(Class::Segment, segment, out)?;
        out.push(':');
    }
    if !address.has_registers() {
        let unsigned = if address.bits < 64 { (1 << address.bits) - 1 } else { -1 };
        return write!(out, "{}", i64::from(address.displacement) & unsigned);
    }
    if address.displacement != 0 {
        write!(out, "{}", address.displacement)?;
    }
    out.push('(');
    match address.base {
        AddressBase::None => {}
        AddressBase::Rip => out.push_str("%rip"),
        AddressBase::Reg(number) => register(general, number, out)?,
    }
    if let Some((class, number)) = address.index {
        out.push(',');
        register(if class.is_general() { general } else { class }, number, out)?;
        if address.bits > 16 {
            write!(out, ",{}", address.scale)?;
        }
    }
    out.write_char(')')
}
