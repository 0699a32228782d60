//! Operands in AT&T's syntax: `%reg`, `$value` and `segment:displacement(base, index, scale)`.

use rcc_isa::x86_64::Mode;
use rcc_isa::x86_64::dynamic::{Address, Form, Mnemonic, Reg, Syntax};

use super::request::Wish;
use super::{Request, aliased, decorations, request};
use crate::asm::fault::Parsed;
use crate::asm::gnu::{Cursor, Parser};
use crate::asm::program::Expr;

pub(super) fn operands(p: &mut Parser, mnemonic: Mnemonic, request: &mut Request) -> Parsed<()> {
    p.list(|p| {
        operand(p, mnemonic, request)?;
        decorations(p, request)
    })?;
    let mode = request.modifiers.mode;
    if mode == Mode::Bits64 || !mnemonic.forms_in(mode).any(Form::keeps_order) {
        request.reverse();
    }
    Ok(())
}

/// The mnemonic with a suffix that assemblers take `name` for when nothing else tells its size.
#[inline]
pub(super) fn default_size(name: &[u8], request: &Request) -> Option<Mnemonic> {
    let has_default = matches!(name, b"bt" | b"bts" | b"btr" | b"btc" | b"lcall" | b"ljmp");
    if !has_default || !request.has_no_register() {
        return None;
    }
    let is_word = (request.modifiers.mode == Mode::Bits16) != (request.wish == Wish::OtherSize);
    Mnemonic::find(&[name, if is_word { b"w" } else { b"l" }].concat(), Syntax::Att)
}

#[inline]
fn operand(p: &mut Parser, mnemonic: Mnemonic, request: &mut Request) -> Parsed<()> {
    let is_indirect = p.text.eat(b'*');
    let mut address = Address::default();
    match p.text.peek() {
        b'{' => return Ok(()),
        b'$' => {
            p.text.advance(1);
            return request.immediate(p.expression()?);
        }
        first if first == b'%' || alias_at(p, p.text).is_some() => {
            let register = register(p)?;
            if !p.text.eat(b':') {
                return request.register(register);
            }
            address.segment = Some(register);
        }
        _ => {}
    }
    let displacement = if starts_registers(p) { Expr::default() } else { p.expression()? };
    if p.text.eat(b'(') {
        registers(p, &mut address)?;
        if request::is_port(&address, mnemonic) && displacement.constant() == Some(0) {
            return address.base.map_or(Ok(()), |port| request.register(port));
        }
    } else if !is_indirect && address.segment.is_none() {
        if request.is_branch(mnemonic) {
            return request.target(displacement);
        } else if request.is_indirect_branch(mnemonic) {
            return Err(
                "write '*' to jump through memory, or no suffix to jump to this place".into()
            );
        }
    }
    request.memory(address, displacement, 0)
}

/// The register that the word at `text` stands for. Such a name needs no `%`.
#[inline]
fn alias_at(p: &Parser, text: Cursor) -> Option<Reg> {
    if p.state.register_aliases.is_empty() { None } else { aliased(p, text.peek_word()) }
}

#[inline]
fn register(p: &mut Parser) -> Parsed<Reg> {
    if let Some(register) = alias_at(p, p.text) {
        p.text.word();
        return Ok(register);
    }
    p.text.expect(b'%')?;
    super::register(p)?.ok_or_else(|| p.text.expected("a register"))
}

/// Tells `(%rax)` and `(,%rax,2)` from a displacement in parentheses.
#[inline]
fn starts_registers(p: &Parser) -> bool {
    let mut ahead = p.text;
    ahead.eat(b'(') && (matches!(ahead.peek(), b'%' | b',') || alias_at(p, ahead).is_some())
}

#[inline]
fn registers(p: &mut Parser, address: &mut Address) -> Parsed<()> {
    if p.text.peek() != b',' {
        address.base = Some(register(p)?);
    }
    if p.text.eat(b',') {
        address.index = Some(register(p)?);
        if p.text.eat(b',') && p.text.peek() != b')' {
            address.scale = p.constant()?;
        }
    }
    p.text.expect(b')')
}
