//! The architectures whose instructions are 32 bits wide.
//!
//! The tables match the text of the operands, and leave at most one expression open. Which
//! relocation completes it depends on the instruction's field and on an [`Operator`] such as
//! `:lo12:` or `@ha`.

pub(super) mod aarch64;
mod extensions;
pub(super) mod powerpc;

use rcc_isa::ErrorKind;
use rcc_isa::fixed::{Instruction, InstructionSet, WIDTH};

use super::fault::{Fault, Parsed, quoted};
use super::gnu::Parser;
use super::program::{Expr, Field, Modifier, Program};
use crate::object::elf::RelocationType;

/// A relocation operator. A modifier's code is its index in the architecture's list, whose first
/// entry serves for an expression that has none.
pub(super) struct Operator {
    pub(super) name: &'static str,
    pub(super) relocations: &'static [(Field, RelocationType)],
    /// The lowest bit of the value that it takes.
    shift: u8,
    /// What it makes of a number, if it does not need a symbol.
    select: Option<fn(i64) -> i64>,
    is_thread_local: bool,
}

impl Operator {
    const fn new(name: &'static str, relocations: &'static [(Field, RelocationType)]) -> Self {
        Self { name, relocations, shift: 0, select: None, is_thread_local: false }
    }

    const fn shifted(self, shift: u8) -> Self {
        Self { shift, ..self }
    }

    const fn selecting(self, select: fn(i64) -> i64) -> Self {
        Self { select: Some(select), ..self }
    }

    const fn thread_local(self) -> Self {
        Self { is_thread_local: true, ..self }
    }

    fn modifier(operators: &[Self], name: &[u8]) -> Option<Modifier> {
        let mut named = operators.iter().zip(0..).skip(1);
        let (found, code) = named.find(|(it, _)| name.eq_ignore_ascii_case(it.name.as_bytes()))?;
        Some(Modifier { code, is_thread_local: found.is_thread_local })
    }

    fn relocation(&self, field: Field) -> Option<RelocationType> {
        self.relocations.iter().find(|it| it.0 == field).map(|it| it.1)
    }

    fn apply(&self, value: i64) -> Parsed<i64> {
        let select = self.select.ok_or_else(|| format!("'{}' needs a symbol", self.name))?;
        Ok(select(value >> self.shift))
    }
}

/// A field within an instruction.
const fn absolute(kind: u8) -> Field {
    Field { size: WIDTH as u8, is_relative: false, kind }
}

/// A field that counts from its instruction's address.
const fn relative(kind: u8) -> Field {
    Field { is_relative: true, ..absolute(kind) }
}

/// No field: the relocation tells the linker what the next instruction is for.
const MARK: Field = Field::data(0);

/// Gives the value of an operand's text.
type Reader = fn(&mut Parser, &[u8]) -> Parsed<Expr>;

/// Finds the form for `operands` and emits it. Returns it with the expression for its open field,
/// if that is not known yet.
fn emit(
    p: &mut Parser,
    set: &'static InstructionSet,
    (mnemonic, operands): (&[u8], &[u8]),
    read: Reader,
) -> Parsed<Option<(Instruction, Expr)>> {
    let mut unknown = None;
    let parsed = set.parse(mnemonic, operands, |text| {
        let value = read(p, text).ok()?;
        if value.constant().is_none() {
            unknown = Some((text, value));
        }
        value.constant()
    });
    let (instruction, open) = parsed.map_err(|cause| mismatch(set, (mnemonic, operands), cause))?;
    let open = match (open, unknown) {
        (None, _) => None,
        (Some(text), Some((known, value))) if text == known => Some(value),
        (Some(text), _) => Some(read(p, text)?),
    };
    p.program.require_alignment(WIDTH as u64);
    p.program.emit(&instruction.bytes())?;
    if let Some(allowed) = p.state.features {
        extensions::admit(allowed, &instruction)?;
    }
    Ok(open.map(|value| (instruction, value)))
}

/// The value of `text`. Nearly all are short decimal numbers, which need no parser.
#[inline]
fn value(p: &mut Parser, text: &[u8], expression: fn(&mut Parser) -> Parsed<Expr>) -> Parsed<Expr> {
    const MOST_DIGITS: usize = 18;
    let add =
        |sum: i64, byte: &u8| byte.is_ascii_digit().then(|| 10 * sum + i64::from(byte - b'0'));
    let decimal = |digits: &[u8]| match digits {
        [b'0'] | [b'1'..=b'9', ..] if digits.len() <= MOST_DIGITS => digits.iter().try_fold(0, add),
        _ => None,
    };
    let number = match text {
        [b'-', digits @ ..] => decimal(digits).map(|number| -number),
        _ => decimal(text),
    };
    number.map_or_else(|| p.fragment(text, expression), |number| Ok(number.into()))
}

#[cold]
fn mismatch(
    set: &'static InstructionSet,
    (mnemonic, operands): (&[u8], &[u8]),
    cause: ErrorKind,
) -> Fault {
    /// A longer list is cut down to the forms whose first operand starts as the text's does.
    const MANY: usize = 24;
    let mut forms: Vec<_> = set.patterns(mnemonic).map(|form| form.to_string()).collect();
    let initial =
        |text: &[u8]| text.iter().find(|byte| !b" {[".contains(byte)).map(u8::to_ascii_lowercase);
    let is_alike = |form: &String| initial(&form.as_bytes()[mnemonic.len()..]) == initial(operands);
    match mnemonic {
        [] => "expected an instruction".into(),
        _ if forms.is_empty() => format!("unknown instruction {}", quoted(mnemonic)).into(),
        _ if forms.len() > MANY && forms.iter().any(is_alike) => {
            forms.retain(is_alike);
            Fault::from(cause).with_forms("the forms that begin like it are:", forms)
        }
        _ => Fault::from(cause).with_forms("its forms are:", forms),
    }
}

/// Writes `value` into the open field of the instruction in `bytes`.
fn fill(set: &'static InstructionSet, value: i64, bytes: &mut [u8]) -> Parsed<()> {
    let instruction = bytes.first_chunk().and_then(|&word| set.decode_open(word));
    let instruction = instruction.ok_or("this operator belongs in an instruction")?;
    bytes.copy_from_slice(&instruction.filled(value)?.bytes());
    Ok(())
}

/// Zeros up to an instruction's boundary, and then `nop`s.
fn pad(set: &'static InstructionSet, bytes: &mut Vec<u8>, count: usize) {
    let nop = set.parse(b"nop", b"", |_| None).map_or([0; WIDTH], |(nop, _)| nop.bytes());
    bytes.resize(bytes.len() + count % WIDTH, 0);
    bytes.extend(nop.repeat(count / WIDTH));
}

/// The number in a register's name, after `prefix`.
fn numbered(name: &[u8], prefix: &str) -> Option<u16> {
    let digits = str::from_utf8(name).ok()?.strip_prefix(prefix)?;
    digits.parse().ok().filter(|&number| number < 32)
}

/// Marks the instruction that was just emitted.
fn mark_previous(program: &mut Program, value: Expr) -> Parsed<()> {
    program.fix(WIDTH, MARK, value)
}
