//! The syntax of operands. What the pseudo-registers stand for is left to their users.

use rcc_isa::x86_64::dynamic::{Reg, go};

use super::cursor::Cursor;
use super::lex::Kind;
use super::mistake_at;
use crate::asm::fault::{Fault, Parsed, quoted};
use crate::source::Loc;

/// The name before `(SB)`, as it is written.
#[derive(Clone, Copy)]
pub(super) struct Global<'t> {
    pub(super) name: &'t [u8],
    /// Whether `<>` confines it to the file.
    pub(super) is_local: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Base<'t> {
    None,
    Register(Reg),
    /// `name(SB)`
    Static(Global<'t>),
    /// `name(FP)`: the first argument.
    Arguments,
    /// `name(SP)`: the end of the local variables.
    Locals,
    /// `(PC)`: this instruction, with an offset that counts instructions.
    Counter,
}

#[derive(Clone, Copy)]
pub(super) struct Place<'t> {
    pub(super) offset: i64,
    pub(super) base: Base<'t>,
    /// A register and its scale.
    pub(super) index: Option<(Reg, u8)>,
}

pub(super) enum Operand<'t> {
    Register(Reg),
    Memory(Place<'t>),
    /// `*` before memory, which then holds a branch's target.
    Indirect(Place<'t>),
    Label(&'t [u8]),
    Integer(i64),
    Float(f64),
    String(Vec<u8>),
    /// `$` before memory.
    Address(Place<'t>),
}

/// The operands up to the end of the statement, each with its place.
pub(super) fn list<'t>(cursor: &mut Cursor<'t>) -> Parsed<Vec<(Loc, Operand<'t>)>> {
    let mut operands = Vec::new();
    while !cursor.at_end() {
        if !operands.is_empty() {
            cursor.expect(b',')?;
        }
        let next = (cursor.loc(), operand(cursor)?);
        // `SHLQ $1, AX:DX` is an older way to write `SHLQ $1, DX, AX`.
        if cursor.eat(b':') {
            operands.push((cursor.loc(), Operand::Register(register(cursor)?)));
        }
        operands.push(next);
    }
    Ok(operands)
}

pub(super) fn operand<'t>(cursor: &mut Cursor<'t>) -> Parsed<Operand<'t>> {
    if cursor.eat(b'$') {
        return constant(cursor);
    }
    let is_indirect = cursor.eat(b'*');
    let (loc, mut ahead) = (cursor.loc(), *cursor);
    if let Some(name) = ahead.take(Kind::Name)
        && !matches!(ahead.kind_at(0), Some(Kind::Sign(b'+' | b'-' | b'(' | b'<')))
    {
        *cursor = ahead;
        return match go::register(name) {
            Some(register) => Ok(Operand::Register(register)),
            None if is_indirect || matches!(name, b"g" | b"TLS") => Err(not_a_register(name, loc)),
            None => Ok(Operand::Label(name)),
        };
    }
    place(cursor).map(if is_indirect { Operand::Indirect } else { Operand::Memory })
}

fn constant<'t>(cursor: &mut Cursor<'t>) -> Parsed<Operand<'t>> {
    if let Some(bytes) = cursor.string() {
        return Ok(Operand::String(bytes));
    }
    if let Some(value) = cursor.float()? {
        return Ok(Operand::Float(value));
    }
    Ok(match place(cursor)? {
        Place { offset, base: Base::None, index: None } => Operand::Integer(offset),
        place => Operand::Address(place),
    })
}

/// `[name] [offset] [(base)] [(index*scale)]`
fn place<'t>(cursor: &mut Cursor<'t>) -> Parsed<Place<'t>> {
    let start = cursor.loc();
    let name = cursor.take(Kind::Name).map(|name| global(name, cursor)).transpose()?;
    let has_offset = match (name, cursor.kind_at(0), cursor.kind_at(1)) {
        (Some(_), next, _) => matches!(next, Some(Kind::Sign(b'+' | b'-'))),
        (None, Some(Kind::Sign(b'(')), Some(Kind::Name)) => false,
        (None, ..) => true,
    };
    let offset = if has_offset { cursor.integer()? } else { 0 };
    let has_base = cursor.kind_at(2) != Some(Kind::Sign(b'*')) && cursor.eat(b'(');
    let base = match name {
        _ if has_base => base(name, start, cursor)?,
        Some(name) => return Err(misplaced(name, start)),
        None => Base::None,
    };
    let index = cursor.eat(b'(').then(|| index(cursor)).transpose()?;
    Ok(Place { offset, base, index })
}

fn global<'t>(name: &'t [u8], cursor: &mut Cursor<'t>) -> Parsed<Global<'t>> {
    if !cursor.eat(b'<') {
        return Ok(Global { name, is_local: false });
    }
    let loc = cursor.loc();
    let is_local = match cursor.take(Kind::Name) {
        None => true,
        Some(b"ABI0") => false,
        Some(b"ABIInternal") => return Err(mistake_at(loc, needs_runtime("<ABIInternal>"))),
        Some(_) => return Err(mistake_at(loc, "expected '<>' or '<ABI0>'")),
    };
    cursor.expect(b'>').map(|()| Global { name, is_local })
}

/// What stands in the first parentheses, given the name at `start`.
fn base<'t>(name: Option<Global<'t>>, start: Loc, cursor: &mut Cursor<'t>) -> Parsed<Base<'t>> {
    let (loc, word) = (cursor.loc(), cursor.name("a register")?);
    let base = match (word, name) {
        (b"SB", Some(name)) => Base::Static(name),
        (_, Some(Global { is_local: true, .. })) => {
            return Err(mistake_at(start, "'<>' goes only with (SB)"));
        }
        (b"FP", Some(_)) => Base::Arguments,
        (b"SP", Some(_)) => Base::Locals,
        (_, Some(name)) => return Err(misplaced(name, start)),
        (b"SB", None) => return Err(mistake_at(start, "(SB) needs the name of a symbol")),
        (b"FP", None) => return Err(mistake_at(start, "(FP) needs a name, as in x+8(FP)")),
        (b"PC", None) => Base::Counter,
        (_, None) => Base::Register(go::register(word).ok_or_else(|| not_a_register(word, loc))?),
    };
    cursor.expect(b')').map(|()| base)
}

fn index(cursor: &mut Cursor) -> Parsed<(Reg, u8)> {
    let register = register(cursor)?;
    cursor.expect(b'*')?;
    let loc = cursor.loc();
    let scale = u8::try_from(cursor.integer()?).ok().filter(|scale| matches!(scale, 1 | 2 | 4 | 8));
    let scale = scale.ok_or_else(|| mistake_at(loc, rcc_isa::ErrorKind::InvalidScale))?;
    cursor.expect(b')').map(|()| (register, scale))
}

fn register(cursor: &mut Cursor) -> Parsed<Reg> {
    let (loc, name) = (cursor.loc(), cursor.name("a register")?);
    go::register(name).ok_or_else(|| not_a_register(name, loc))
}

pub(super) fn not_a_register(name: &[u8], loc: Loc) -> Fault {
    match name {
        b"g" | b"TLS" => mistake_at(loc, needs_runtime(&quoted(name))),
        _ => mistake_at(loc, format!("{} is neither a register nor a macro", quoted(name))),
    }
}

fn misplaced(Global { name, .. }: Global, loc: Loc) -> Fault {
    mistake_at(
        loc,
        format!("{} is not a macro, and any other name needs (SB), (FP) or (SP)", quoted(name)),
    )
}

pub(super) fn needs_runtime(what: &str) -> String {
    format!("{what} needs the Go runtime, which a C program does not have")
}
