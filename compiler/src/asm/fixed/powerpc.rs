//! PowerPC's suffixes, directives and relocations (Power Architecture 32-bit ABI Supplement, 4.13).

use std::borrow::Cow;

use rcc_isa::fixed::{Instruction, WIDTH};
use rcc_isa::powerpc::INSTRUCTIONS;

use super::{MARK, Operator, mark_previous, numbered, relative};
use crate::asm::fault::Parsed;
use crate::asm::gnu::Parser;
use crate::asm::machine::Machine;
use crate::asm::program::{Expr, Field, Modifier};
use crate::object::DwarfRegister;
use crate::object::elf::{self, RelocationType};
use crate::target::Endian;

pub(in crate::asm) static MACHINE: Machine = Machine {
    has_hash_comments: true,
    word_like: b"%[",
    word_size: 2,
    aligns_by_power: true,
    instruction,
    directive,
    dwarf_register,
    assigned_register: |_| None,
    modifier: |name| Operator::modifier(&OPERATORS, name),
    pad,
    patch,
    relocation,
};

const JUMP: Field = relative(1);
const CONDITIONAL: Field = relative(2);
/// The second half of an instruction.
const HALF: Field = Field::data(2);
const SIGNED_HALF: Field = Field { kind: 3, ..HALF };
const HALF_DISTANCE: Field = Field::distance(2);
const WORD: Field = Field::data(4);

#[rustfmt::skip]
pub(in crate::asm) const OPERATORS: [Operator; 35] = {
    use elf::*;
    const fn low(value: i64) -> i64 { value as i16 as i64 }
    // Makes up for the sign of the low half, which is added to it.
    const fn high_adjusted(value: i64) -> i64 { low(value.wrapping_add(0x8000) >> 16) }
    [
        Operator::new("", &[
            (JUMP, R_PPC_REL24), (CONDITIONAL, R_PPC_REL14), (HALF, R_PPC_ADDR16),
            (HALF_DISTANCE, R_PPC_REL16), (WORD, R_PPC_ADDR32), (Field::distance(4), R_PPC_REL32),
        ]).selecting(|value| value),
        Operator::new("l", &[(HALF, R_PPC_ADDR16_LO), (HALF_DISTANCE, R_PPC_REL16_LO)]).selecting(low),
        Operator::new("h", &[(HALF, R_PPC_ADDR16_HI), (HALF_DISTANCE, R_PPC_REL16_HI)]).shifted(16).selecting(low),
        Operator::new("ha", &[(HALF, R_PPC_ADDR16_HA), (HALF_DISTANCE, R_PPC_REL16_HA)]).selecting(high_adjusted),
        Operator::new("plt", &[(JUMP, R_PPC_PLTREL24)]),
        Operator::new("local", &[(JUMP, R_PPC_LOCAL24PC)]),
        Operator::new("sdarel", &[(HALF, R_PPC_SDAREL16)]),
        Operator::new("got", &[(HALF, R_PPC_GOT16)]),
        Operator::new("got@l", &[(HALF, R_PPC_GOT16_LO)]),
        Operator::new("got@h", &[(HALF, R_PPC_GOT16_HI)]),
        Operator::new("got@ha", &[(HALF, R_PPC_GOT16_HA)]),
        Operator::new("tls", &[(MARK, R_PPC_TLS)]).thread_local(),
        Operator::new("tlsgd", &[(MARK, R_PPC_TLSGD)]).thread_local(),
        Operator::new("tlsld", &[(MARK, R_PPC_TLSLD)]).thread_local(),
        Operator::new("dtpmod", &[(WORD, R_PPC_DTPMOD32)]).thread_local(),
        Operator::new("tprel", &[(HALF, R_PPC_TPREL16), (WORD, R_PPC_TPREL32)]).thread_local(),
        Operator::new("tprel@l", &[(HALF, R_PPC_TPREL16_LO)]).thread_local(),
        Operator::new("tprel@h", &[(HALF, R_PPC_TPREL16_HI)]).thread_local(),
        Operator::new("tprel@ha", &[(HALF, R_PPC_TPREL16_HA)]).thread_local(),
        Operator::new("dtprel", &[(HALF, R_PPC_DTPREL16), (WORD, R_PPC_DTPREL32)]).thread_local(),
        Operator::new("dtprel@l", &[(HALF, R_PPC_DTPREL16_LO)]).thread_local(),
        Operator::new("dtprel@h", &[(HALF, R_PPC_DTPREL16_HI)]).thread_local(),
        Operator::new("dtprel@ha", &[(HALF, R_PPC_DTPREL16_HA)]).thread_local(),
        Operator::new("got@tprel", &[(HALF, R_PPC_GOT_TPREL16)]).thread_local(),
        Operator::new("got@tprel@l", &[(HALF, R_PPC_GOT_TPREL16_LO)]).thread_local(),
        Operator::new("got@tprel@ha", &[(HALF, R_PPC_GOT_TPREL16_HA)]).thread_local(),
        Operator::new("got@dtprel", &[(HALF, R_PPC_GOT_DTPREL16)]).thread_local(),
        Operator::new("got@dtprel@l", &[(HALF, R_PPC_GOT_DTPREL16_LO)]).thread_local(),
        Operator::new("got@dtprel@ha", &[(HALF, R_PPC_GOT_DTPREL16_HA)]).thread_local(),
        Operator::new("got@tlsgd", &[(HALF, R_PPC_GOT_TLSGD16)]).thread_local(),
        Operator::new("got@tlsgd@l", &[(HALF, R_PPC_GOT_TLSGD16_LO)]).thread_local(),
        Operator::new("got@tlsgd@ha", &[(HALF, R_PPC_GOT_TLSGD16_HA)]).thread_local(),
        Operator::new("got@tlsld", &[(HALF, R_PPC_GOT_TLSLD16)]).thread_local(),
        Operator::new("got@tlsld@l", &[(HALF, R_PPC_GOT_TLSLD16_LO)]).thread_local(),
        Operator::new("got@tlsld@ha", &[(HALF, R_PPC_GOT_TLSLD16_HA)]).thread_local(),
    ]
};

/// What does not start at an instruction's boundary cannot be run into.
fn pad(bytes: &mut Vec<u8>, count: usize) {
    if count.is_multiple_of(WIDTH) {
        super::pad(&INSTRUCTIONS, bytes, count);
    } else {
        bytes.resize(bytes.len() + count, 0);
    }
}

fn operator(modifier: Modifier) -> &'static Operator {
    &OPERATORS[usize::from(modifier.code)]
}

fn relocation(field: Field, modifier: Modifier) -> Option<RelocationType> {
    let kind = if field.size == HALF.size { Field::PLAIN } else { field.kind };
    operator(modifier).relocation(Field { kind, ..field })
}

fn patch(field: Field, modifier: Modifier, value: i64, bytes: &mut [u8]) -> Parsed<()> {
    let value = operator(modifier).apply(value)?;
    match field {
        JUMP | CONDITIONAL => super::fill(&INSTRUCTIONS, value, bytes),
        SIGNED_HALF if i16::try_from(value).is_err() => {
            Err(format!("the value {value} does not fit in 16 bits with a sign").into())
        }
        _ => field.write(Endian::Big, value, bytes),
    }
}

fn instruction(p: &mut Parser, word: &[u8]) -> Parsed<()> {
    let mut mnemonic = Cow::from(word);
    if let prediction @ (b'+' | b'-') = p.text.peek()
        && p.text.is_within_word()
    {
        mnemonic.to_mut().push(prediction);
        p.text.advance(1);
    }
    let mut operands = p.operands();
    let mark = take_mark(&mut operands).map(|text| p.fragment(&text, expression)).transpose()?;
    let read = |p: &mut Parser, text: &[u8]| super::value(p, text, expression);
    let open = super::emit(p, &INSTRUCTIONS, (&mnemonic, &operands), read)?;
    mark.map_or(Ok(()), |mark| mark_previous(p.program, mark))?;
    let Some((instruction, value)) = open else { return Ok(()) };
    let field = field(&instruction);
    p.program.fix(field.size.into(), field, value)
}

/// Any expression, or a bit of the condition register in the form `4*cr7+eq`.
fn expression(p: &mut Parser) -> Parsed<Expr> {
    let mut ahead = p.text;
    if ahead.peek() == b'4'
        && ahead.word() == b"4"
        && ahead.eat(b'*')
        && let Some(field) = numbered(ahead.word(), "cr")
        && ahead.eat(b'+')
        && let Some(bit) = ["lt", "gt", "eq", "so"].iter().position(|it| ahead.eat_word(it))
    {
        p.text = ahead;
        return Ok((4 * i64::from(field) + bit as i64).into());
    }
    p.expression()
}

/// Removes what marks a step in reaching a thread-local: the `(x@tlsgd)` after a call's target,
/// or the operand `x@tls`, which stands for the thread pointer.
fn take_mark(operands: &mut Cow<[u8]>) -> Option<Vec<u8>> {
    const THREAD_POINTER: &[u8] = b"2";
    if !operands.contains(&b'@') {
        return None;
    }
    if operands.ends_with(b"@tls") {
        let start = memchr::memrchr(b',', operands)? + 1;
        return Some(operands.to_mut().splice(start.., THREAD_POINTER.iter().copied()).collect());
    }
    let close = memchr::memchr(b')', operands)?;
    let open = memchr::memrchr(b'(', &operands[..close])?;
    let inner = &operands[open + 1..close];
    let is_mark = (inner.ends_with(b"@tlsgd") || inner.ends_with(b"@tlsld")) && open > 0;
    is_mark.then(|| operands.to_mut().drain(open..=close).collect())
}

fn field(instruction: &Instruction) -> Field {
    match instruction.open_field().map(|open| open.bits) {
        Some(24) => JUMP,
        Some(14) => CONDITIONAL,
        _ if instruction.filled(i64::from(i16::MAX) + 1).is_err() => SIGNED_HALF,
        _ => HALF,
    }
}

fn directive(p: &mut Parser, name: &[u8]) -> Option<Parsed<()>> {
    Some(match name {
        b"llong" => p.integers(2 * WIDTH as u8),
        b"gnu_attribute" => p.gnu_attribute(),
        // Every instruction of the tables is always known.
        b"machine" => p.ignore_statement(),
        _ => return None,
    })
}

/// The numbers that gcc uses in `.eh_frame`.
fn dwarf_register(name: &[u8]) -> Option<DwarfRegister> {
    let after = |first: u16, prefix| numbered(name, prefix).map(|number| first + number);
    Some(DwarfRegister(match name {
        b"lr" => 65,
        b"ctr" => 66,
        _ => after(0, "r").or(after(32, "f")).or(after(68, "cr")).or(after(77, "v"))?,
    }))
}
