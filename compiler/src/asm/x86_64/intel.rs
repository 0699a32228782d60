//! Operands in Intel's syntax. An address is a sum of registers and expressions, any part of which
//! may be in brackets: `dword ptr [rax + 4*rcx + 8]`, `table[0+rax*8]`, `8[rsp]`.

use rcc_isa::x86_64::dynamic::{Address, Mnemonic, Operand, Reg, RegClass};
use rcc_isa::x86_64::regs::{ESP, RSP};

use super::request::Wish;
use super::{Request, att, decorations};
use crate::asm::fault::Parsed;
use crate::asm::gnu::{Parser, Precedence};
use crate::asm::program::{Expr, Operator};

const WIDTHS: [(&str, u16); 12] = [
    ("byte", 8),
    ("word", 16),
    ("dword", 32),
    ("fword", 48),
    ("qword", 64),
    ("mmword", 64),
    ("tbyte", 80),
    ("xword", 80),
    ("oword", 128),
    ("xmmword", 128),
    ("ymmword", 256),
    ("zmmword", 512),
];

/// What has been read of one operand.
#[derive(Default)]
struct Sum {
    address: Address,
    rest: Expr,
    bits: u16,
    is_broadcast: bool,
    has_brackets: bool,
    open_brackets: u32,
}

/// The operand of a branch may make it a far one, and so change the mnemonic.
pub(super) fn operands(
    p: &mut Parser,
    name: &[u8],
    mnemonic: &mut Mnemonic,
    request: &mut Request,
) -> Parsed<()> {
    let far =
        |request: &Request| att::default_size(&[b"l", name].concat().to_ascii_lowercase(), request);
    let mut ahead = p.text;
    if ahead.eat_word("far")
        && (ahead.eat_word("ptr") || ahead.peek() == b'[')
        && let Some(far) = far(request)
    {
        (p.text, *mnemonic) = (ahead, far);
    }
    p.list(|p| {
        if p.text.peek() != b'{' {
            operand(p, *mnemonic, request)?;
        }
        decorations(p, request)
    })?;
    if p.state.code.has_far_dwords()
        && request.wish == Wish::None
        && matches!(request.operands(), [Operand::Mem(_, 32)])
    {
        *mnemonic = far(request).unwrap_or(*mnemonic);
    }
    Ok(())
}

fn operand(p: &mut Parser, mnemonic: Mnemonic, request: &mut Request) -> Parsed<()> {
    let start = p.text;
    match register(p)? {
        Some(register) if p.text.peek() != b':' => return request.register(register),
        _ => p.text = start,
    }
    if p.text.eat_word("offset") {
        if p.text.eat_word("flat") {
            p.text.expect(b':')?;
        }
        return request.immediate(p.expression()?);
    }
    let mut ahead = p.text;
    let is_short = ahead.eat_word("short") && !ahead.at_end() && request.is_branch(mnemonic);
    if is_short {
        p.text = ahead;
    }
    let sum = sum(p)?;
    let is_bare = !sum.has_brackets && sum.bits == 0 && sum.address == Address::default();
    if is_bare && p.text.eat(b':') {
        request.immediate(sum.rest)?;
        return request.immediate(p.expression()?);
    }
    if is_short || is_bare && request.is_branch(mnemonic) {
        return request.target(sum.rest);
    }
    if is_bare && !sum.rest.is_address() {
        return request.immediate(sum.rest);
    }
    // Without brackets or a segment, `dword ptr 8` is a number that gives the operation its size.
    let is_number =
        !sum.has_brackets && sum.address == Address::default() && sum.rest.constant().is_some();
    if is_number && !request.is_branch(mnemonic) {
        return request.sized_immediate(sum.rest, sum.bits);
    }
    if sum.is_broadcast {
        request.modifiers.broadcast = Some(0);
    }
    request.memory(sum.address, sum.rest, sum.bits)
}

fn register(p: &mut Parser) -> Parsed<Option<Reg>> {
    p.text.eat(b'%');
    super::register(p)
}

fn sum(p: &mut Parser) -> Parsed<Sum> {
    let (mut sum, mut sign) = (Sum::default(), Operator::Add);
    loop {
        while p.text.eat(b'[') {
            (sum.has_brackets, sum.open_brackets) = (true, sum.open_brackets + 1);
        }
        if width(p, &mut sum) || segment(p, &mut sum)? {
            continue;
        }
        term(p, sign, &mut sum)?;
        while sum.open_brackets > 0 && p.text.eat(b']') {
            sum.open_brackets -= 1;
        }
        sign = match p.text.peek() {
            b'[' => Operator::Add,
            _ if p.text.eat(b'+') => Operator::Add,
            _ if p.text.eat(b'-') => Operator::Subtract,
            _ if sum.open_brackets > 0 => return Err(p.text.expected("']'")),
            _ => return Ok(sum),
        };
    }
}

/// `dword ptr`, `qword bcst` or the like, if that is next.
fn width(p: &mut Parser, sum: &mut Sum) -> bool {
    let mut ahead = p.text;
    let word = ahead.word();
    let found = WIDTHS.iter().find(|(name, _)| word.eq_ignore_ascii_case(name.as_bytes()));
    let Some(&(_, bits)) = found else { return false };
    let is_broadcast = ahead.eat_word("bcst");
    if !is_broadcast && !ahead.eat_word("ptr") {
        return false;
    }
    (p.text, sum.bits, sum.is_broadcast) = (ahead, bits, is_broadcast);
    true
}

fn segment(p: &mut Parser, sum: &mut Sum) -> Parsed<bool> {
    let start = p.text;
    let segment = register(p)?.filter(|it| it.class() == RegClass::Segment && p.text.eat(b':'));
    match segment {
        Some(_) => sum.address.segment = segment,
        None => p.text = start,
    }
    Ok(segment.is_some())
}

/// A product, of which one factor may be a register.
fn term(p: &mut Parser, sign: Operator, sum: &mut Sum) -> Parsed<()> {
    let (mut found, mut product) = (None, None);
    loop {
        match register(p)? {
            Some(_) if found.is_some() || sign == Operator::Subtract => {
                return Err("a register can only be added, and multiplied by a number".into());
            }
            Some(register) => found = Some(register),
            None => {
                let factor = p.factor()?;
                let multiply = |left| p.program.combine(left, Operator::Multiply, factor);
                product = Some(product.map_or(Ok(factor), multiply)?);
            }
        }
        if !p.text.eat(b'*') {
            break;
        }
    }
    let Some(register) = found else {
        let value = p.operations(product.unwrap_or_default(), Precedence::Sum)?;
        sum.rest = p.program.combine(sum.rest, sign, value)?;
        return Ok(());
    };
    let scale = product.map(|scale| p.program.constant(scale)).transpose()?;
    add_register(&mut sum.address, register, scale)
}

/// The first register without a scale is the base. The stack pointer cannot be an index.
fn add_register(address: &mut Address, register: Reg, scale: Option<i64>) -> Parsed<()> {
    let is_vector = matches!(register.class(), RegClass::Xmm | RegClass::Ymm | RegClass::Zmm);
    match (scale, address.base, address.index) {
        (None, None, _) if !is_vector => address.base = Some(register),
        (None, _, None) if register == RSP.into() || register == ESP.into() => {
            address.index = address.base.replace(register);
        }
        (_, _, None) => {
            address.index = Some(register);
            address.scale = scale.unwrap_or(1).try_into().unwrap_or(0);
        }
        _ => return Err("an address has at most one base and one index".into()),
    }
    Ok(())
}
