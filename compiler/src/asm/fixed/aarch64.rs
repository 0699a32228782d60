//! AArch64's operators, directives and relocations (ELF for the Arm 64-bit Architecture, 5.7).

use std::borrow::Cow;

use rcc_isa::aarch64::INSTRUCTIONS;
use rcc_isa::fixed::{Instruction, WIDTH};

use super::{MARK, Operator, absolute, extensions, numbered, relative};
use crate::asm::fault::{Parsed, quoted};
use crate::asm::gnu::{Parser, is_word_byte};
use crate::asm::machine::Machine;
use crate::asm::program::{Expr, Field, Modifier};
use crate::object::{DwarfRegister, elf};

pub(in crate::asm) static MACHINE: Machine = Machine {
    has_hash_comments: false,
    word_like: b"",
    word_size: 4,
    aligns_by_power: true,
    instruction,
    directive,
    dwarf_register,
    assigned_register: |_| None,
    modifier: |_| None,
    pad: |bytes, count| super::pad(&INSTRUCTIONS, bytes, count),
    patch: |_, modifier, value, bytes| {
        super::fill(&INSTRUCTIONS, operator(modifier).apply(value)?, bytes)
    },
    relocation: |field, modifier| operator(modifier).relocation(field),
};

const CALL: Field = relative(1);
const JUMP: Field = relative(2);
const CONDITIONAL: Field = relative(3);
const TEST: Field = relative(4);
const LITERAL: Field = relative(5);
const ADDRESS: Field = relative(6);
/// The distance between pages is known only to the linker.
const PAGE: Field = absolute(7);
const SUM: Field = absolute(8);
const QUARTER: Field = absolute(9);
/// The offsets of accesses of 1, 2, 4, 8 and 16 bytes.
const ACCESS: [Field; 5] = [absolute(10), absolute(11), absolute(12), absolute(13), absolute(14)];

#[rustfmt::skip]
pub(in crate::asm) const OPERATORS: [Operator; 29] = {
    use elf::*;
    const fn quarter(value: i64) -> i64 { value & 0xFFFF }
    const fn whole(value: i64) -> i64 { value }
    [
        Operator::new("", &[
            (CALL, R_AARCH64_CALL26), (JUMP, R_AARCH64_JUMP26), (CONDITIONAL, R_AARCH64_CONDBR19),
            (TEST, R_AARCH64_TSTBR14), (LITERAL, R_AARCH64_LD_PREL_LO19),
            (ADDRESS, R_AARCH64_ADR_PREL_LO21), (PAGE, R_AARCH64_ADR_PREL_PG_HI21),
            (Field::data(2), R_AARCH64_ABS16), (Field::distance(2), R_AARCH64_PREL16),
            (Field::data(4), R_AARCH64_ABS32), (Field::distance(4), R_AARCH64_PREL32),
            (Field::data(8), R_AARCH64_ABS64), (Field::distance(8), R_AARCH64_PREL64),
        ]).selecting(whole),
        Operator::new("pg_hi21", &[(PAGE, R_AARCH64_ADR_PREL_PG_HI21)]),
        Operator::new("lo12", &[
            (SUM, R_AARCH64_ADD_ABS_LO12_NC), (ACCESS[0], R_AARCH64_LDST8_ABS_LO12_NC),
            (ACCESS[1], R_AARCH64_LDST16_ABS_LO12_NC), (ACCESS[2], R_AARCH64_LDST32_ABS_LO12_NC),
            (ACCESS[3], R_AARCH64_LDST64_ABS_LO12_NC), (ACCESS[4], R_AARCH64_LDST128_ABS_LO12_NC),
        ]).selecting(|value| value & 0xFFF),
        Operator::new("got", &[(PAGE, R_AARCH64_ADR_GOT_PAGE), (LITERAL, R_AARCH64_GOT_LD_PREL19)]),
        Operator::new("got_lo12", &[(ACCESS[3], R_AARCH64_LD64_GOT_LO12_NC)]),
        Operator::new("gotpage_lo15", &[(ACCESS[3], R_AARCH64_LD64_GOTPAGE_LO15)]),
        Operator::new("abs_g0", &[(QUARTER, R_AARCH64_MOVW_UABS_G0)]).selecting(whole),
        Operator::new("abs_g1", &[(QUARTER, R_AARCH64_MOVW_UABS_G1)]).shifted(16).selecting(whole),
        Operator::new("abs_g2", &[(QUARTER, R_AARCH64_MOVW_UABS_G2)]).shifted(32).selecting(whole),
        Operator::new("abs_g3", &[(QUARTER, R_AARCH64_MOVW_UABS_G3)]).shifted(48).selecting(quarter),
        Operator::new("abs_g0_nc", &[(QUARTER, R_AARCH64_MOVW_UABS_G0_NC)]).selecting(quarter),
        Operator::new("abs_g1_nc", &[(QUARTER, R_AARCH64_MOVW_UABS_G1_NC)]).shifted(16).selecting(quarter),
        Operator::new("abs_g2_nc", &[(QUARTER, R_AARCH64_MOVW_UABS_G2_NC)]).shifted(32).selecting(quarter),
        Operator::new("tprel_hi12", &[(SUM, R_AARCH64_TLSLE_ADD_TPREL_HI12)]).shifted(12).thread_local(),
        Operator::new("tprel_lo12", &[(SUM, R_AARCH64_TLSLE_ADD_TPREL_LO12)]).thread_local(),
        Operator::new("tprel_lo12_nc", &[
            (SUM, R_AARCH64_TLSLE_ADD_TPREL_LO12_NC), (ACCESS[0], R_AARCH64_TLSLE_LDST8_TPREL_LO12_NC),
            (ACCESS[1], R_AARCH64_TLSLE_LDST16_TPREL_LO12_NC),
            (ACCESS[2], R_AARCH64_TLSLE_LDST32_TPREL_LO12_NC),
            (ACCESS[3], R_AARCH64_TLSLE_LDST64_TPREL_LO12_NC),
        ]).thread_local(),
        Operator::new("tprel_g0_nc", &[(QUARTER, R_AARCH64_TLSLE_MOVW_TPREL_G0_NC)]).thread_local(),
        Operator::new("tprel_g1", &[(QUARTER, R_AARCH64_TLSLE_MOVW_TPREL_G1)]).shifted(16).thread_local(),
        Operator::new("tprel_g1_nc", &[(QUARTER, R_AARCH64_TLSLE_MOVW_TPREL_G1_NC)]).shifted(16).thread_local(),
        Operator::new("tprel_g2", &[(QUARTER, R_AARCH64_TLSLE_MOVW_TPREL_G2)]).shifted(32).thread_local(),
        Operator::new("dtprel_hi12", &[(SUM, R_AARCH64_TLSLD_ADD_DTPREL_HI12)]).shifted(12).thread_local(),
        Operator::new("dtprel_lo12_nc", &[(SUM, R_AARCH64_TLSLD_ADD_DTPREL_LO12_NC)]).thread_local(),
        Operator::new("gottprel", &[
            (PAGE, R_AARCH64_TLSIE_ADR_GOTTPREL_PAGE21), (LITERAL, R_AARCH64_TLSIE_LD_GOTTPREL_PREL19),
        ]).thread_local(),
        Operator::new("gottprel_lo12", &[(ACCESS[3], R_AARCH64_TLSIE_LD64_GOTTPREL_LO12_NC)]).thread_local(),
        Operator::new("tlsgd", &[(PAGE, R_AARCH64_TLSGD_ADR_PAGE21)]).thread_local(),
        Operator::new("tlsgd_lo12", &[(SUM, R_AARCH64_TLSGD_ADD_LO12_NC)]).thread_local(),
        Operator::new("tlsdesc", &[(PAGE, R_AARCH64_TLSDESC_ADR_PAGE21)]).thread_local(),
        Operator::new("tlsdesc_lo12", &[
            (SUM, R_AARCH64_TLSDESC_ADD_LO12), (ACCESS[3], R_AARCH64_TLSDESC_LD64_LO12),
        ]).thread_local(),
        Operator::new("tlsdesccall", &[(MARK, R_AARCH64_TLSDESC_CALL)]).thread_local(),
    ]
};

fn operator(modifier: Modifier) -> &'static Operator {
    &OPERATORS[usize::from(modifier.code)]
}

fn instruction(p: &mut Parser, mnemonic: &[u8]) -> Parsed<()> {
    if p.text.peek() == b'.' && p.text.eat_word(".req") {
        let name = p.text.name()?;
        let register = replace_aliases(p, name);
        let known = p.state.register_aliases.entry(mnemonic.into()).or_insert((*register).into());
        if !known.eq_ignore_ascii_case(&register) {
            p.program.warn(format!("{} keeps its register until .unreq", quoted(mnemonic)));
        }
        return Ok(());
    }
    p.program.align_after_data(WIDTH as u64)?;
    let operands = p.operands();
    let mut operands = replace_aliases(p, operands);
    if let Some((register, value)) = literal_load(mnemonic, &operands) {
        return load_from_pool(p, register, value);
    }
    let mut mnemonic = mnemonic;
    // Writing a register's low half clears the rest, and GNU as prefers that to the tables' `ubfx`.
    if mnemonic.eq_ignore_ascii_case(b"uxtw") && matches!(operands.first(), Some(b'x' | b'X')) {
        (mnemonic, operands.to_mut()[0]) = (b"mov", b'w');
    }
    if let Some(shift) = implied_shift(&operands) {
        operands.to_mut().extend(format!(", lsl #{shift}").bytes());
    }
    let read = if mnemonic.eq_ignore_ascii_case(b"adrp") { page } else { operand };
    match super::emit(p, &INSTRUCTIONS, (mnemonic, &operands), read)? {
        Some((instruction, value)) => p.program.fix(WIDTH, field(&instruction), value),
        None => Ok(()),
    }
}

fn operand(p: &mut Parser, text: &[u8]) -> Parsed<Expr> {
    super::value(p, text, expression)
}

/// `[:operator:]expression`
fn expression(p: &mut Parser) -> Parsed<Expr> {
    if !p.text.eat(b':') {
        return p.expression();
    }
    let name = p.text.word();
    let unknown = || format!("unknown relocation operator {}", quoted(name));
    let modifier = Operator::modifier(&OPERATORS, name).ok_or_else(unknown)?;
    p.text.expect(b':')?;
    Ok(p.expression()?.with_modifier(modifier))
}

/// The operand of `adrp`. A number is an address, whose distance only the linker knows.
fn page(p: &mut Parser, text: &[u8]) -> Parsed<Expr> {
    let value = operand(p, text)?;
    Ok(value.constant().map_or(value, |address| p.program.absolute(address)))
}

/// The shift that an operator such as `:abs_g1:` stands for, unless it is written out.
fn implied_shift(operands: &[u8]) -> Option<u8> {
    let mut parts = operands.split(|&byte| byte == b':').skip(1);
    let modifier = Operator::modifier(&OPERATORS, parts.next()?)?;
    let is_last_operand = !parts.next()?.contains(&b',');
    Some(operator(modifier).shift).filter(|&shift| shift > 0 && is_last_operand)
}

fn field(instruction: &Instruction) -> Field {
    let (bits, shift) = instruction.open_field().map_or((0, 0), |open| (open.bits, open.shift));
    match (bits, instruction.mnemonic()) {
        (26, "bl") => CALL,
        (26, _) => JUMP,
        (21, "adrp") => PAGE,
        (21, _) => ADDRESS,
        (19, "ldr" | "ldrsw" | "prfm") => LITERAL,
        (19, _) => CONDITIONAL,
        (16, _) => QUARTER,
        (14, _) => TEST,
        (_, "add" | "sub") => SUM,
        _ => ACCESS[usize::from(shift)],
    }
}

/// Replaces the names that `.req` has given to registers.
fn replace_aliases<'t>(p: &Parser, operands: Cow<'t, [u8]>) -> Cow<'t, [u8]> {
    let aliases = &p.state.register_aliases;
    if aliases.is_empty() {
        return operands;
    }
    let is_plain = |byte: u8| is_word_byte(byte) && byte != b'.';
    let words = operands.chunk_by(|&left, &right| is_plain(left) && is_plain(right));
    words.flat_map(|word| aliases.get(word).map_or(word, |it| it)).copied().collect()
}

/// The two sides of `ldr register, =value`.
fn literal_load<'t>(mnemonic: &[u8], operands: &'t [u8]) -> Option<(&'t [u8], &'t [u8])> {
    let operands = Some(operands).filter(|_| mnemonic.eq_ignore_ascii_case(b"ldr"))?;
    let (register, rest) = operands.split_at(memchr::memchr(b',', operands)? + 1);
    Some((register, rest.trim_ascii_start().strip_prefix(b"=")?))
}

/// `register` has its comma.
fn load_from_pool(p: &mut Parser, register: &[u8], value: &[u8]) -> Parsed<()> {
    let size = match register[0].to_ascii_lowercase() {
        b'w' | b's' => 4,
        b'q' => 16,
        _ => 8,
    };
    let value = p.fragment(value, |p| p.expression())?;
    let literal = p.program.literal(size, value);
    super::emit(p, &INSTRUCTIONS, (b"ldr", &[register, b"0"].concat()), operand)?;
    p.program.fix(WIDTH, LITERAL, literal)
}

fn directive(p: &mut Parser, name: &[u8]) -> Option<Parsed<()>> {
    Some(match name {
        b"xword" | b"dword" => p.integers(8),
        b"inst" => {
            p.program.require_alignment(WIDTH as u64);
            p.program.align_after_data(WIDTH as u64).and_then(|()| p.integers(WIDTH as u8))
        }
        b"unreq" => p.text.name().map(|name| drop(p.state.register_aliases.remove(&*name))),
        b"tlsdesccall" => {
            let modifier = Operator::modifier(&OPERATORS, name)?;
            p.expression().and_then(|it| p.program.fix(0, MARK, it.with_modifier(modifier)))
        }
        b"ltorg" | b"pool" => p.emit_pools(),
        b"arch" => extensions::arch(p),
        b"arch_extension" => extensions::arch_extension(p),
        b"cpu" => extensions::cpu(p),
        _ => return None,
    })
}

/// DWARF for the Arm 64-bit Architecture, 4.1.
fn dwarf_register(name: &[u8]) -> Option<DwarfRegister> {
    const FIRST_VECTOR: u16 = 64;
    let among = |prefixes: &[&str]| prefixes.iter().find_map(|prefix| numbered(name, prefix));
    Some(DwarfRegister(match name {
        b"fp" => 29,
        b"lr" => 30,
        b"sp" | b"wsp" => 31,
        _ => among(&["x", "w"]).or_else(|| Some(FIRST_VECTOR + among(&["v", "q", "d", "s"])?))?,
    }))
}
