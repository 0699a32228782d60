//! x86 instructions in AT&T's and Intel's syntax.
//!
//! [`att`] and [`intel`] read operands into a [`Request`], which finds their form in the tables and
//! emits it. The decorations of AVX-512 and APX, which they share, are read here.

mod att;
mod code;
mod intel;
mod open;
mod prefix;
pub(super) mod relocation;
mod request;
mod respell;

pub(super) use code::Code;
use rcc_isa::x86_64::dynamic::{Mnemonic, Modifiers, Operand, Part, Reg, RegClass, Syntax};
use rcc_isa::x86_64::{Kreg, Rounding, pad_with_nops};
pub(super) use request::Request;

use super::fault::{Fault, Parsed, quoted};
use super::gnu::Parser;
use super::machine::Machine;
use super::program::Field;
use crate::object::DwarfRegister;
use crate::target::Endian;

pub(super) static MACHINE: Machine = Machine {
    has_hash_comments: true,
    word_like: b"*%-([{}",
    word_size: 2,
    aligns_by_power: false,
    instruction,
    directive,
    dwarf_register,
    assigned_register,
    modifier: relocation::modifier,
    pad,
    patch: relocation::patch,
    relocation: relocation::relocation,
};

fn instruction(p: &mut Parser, first_word: &[u8]) -> Parsed<()> {
    let syntax = if p.state.is_other_syntax { Syntax::Intel } else { Syntax::Att };
    let (mut request, mut name) = (Request::default(), first_word);
    request.modifiers.mode = p.state.code.mode;
    loop {
        match name {
            [] if p.text.peek() == b'{' => prefix::hint(p, &mut request)?,
            [] => return Err(p.text.expected("an instruction")),
            _ if p.text.peek().is_ascii_alphabetic() && prefix::word(name, &mut request)? => {}
            _ => break,
        }
        name = p.text.word();
    }
    let mut mnemonic = match Mnemonic::find(name, syntax) {
        Some(mnemonic) if name != b"xstore" => mnemonic,
        found => respell::mnemonic(p, name, syntax, &mut request)
            .or(found)
            .ok_or_else(|| unknown(name, syntax))?,
    };
    if !p.text.at_end() {
        let flags = if p.text.peek() == b'{' { default_flags(p)? } else { None };
        match syntax {
            Syntax::Att => att::operands(p, mnemonic, &mut request)?,
            Syntax::Intel => intel::operands(p, name, &mut mnemonic, &mut request)?,
        }
        flags.map_or(Ok(()), |flags| request.default_flags(flags))?;
    }
    if p.state.code.widens(name) && !request.has_sized_operand() {
        prefix::wide_operands(&mut request)?;
    }
    if request.has_segment_register || matches!(name, b"sldt" | b"sldtq" | b"str" | b"strq") {
        let plain = name.strip_suffix(b"q").unwrap_or(name);
        if let Some(narrow) = Mnemonic::find(plain, syntax).filter(|_| request.narrow_registers()) {
            return request.emit(narrow, p.program);
        }
    }
    if syntax == Syntax::Att {
        mnemonic = att::default_size(name, &request).unwrap_or(mnemonic);
    }
    request.emit(mnemonic, p.program).or_else(|fault| {
        let other = respell::operands(name, mnemonic, syntax, &mut request)?;
        request.emit(other.ok_or(fault)?, p.program)
    })
}

#[cold]
fn unknown(name: &[u8], syntax: Syntax) -> Fault {
    let typed = String::from_utf8_lossy(name).to_lowercase();
    let names = rcc_isa::x86_64::dynamic::Form::all()
        .map(|form| if syntax == Syntax::Att { form.att_name() } else { form.name() });
    let mut near = names.filter(|known| known.len().abs_diff(typed.len()) <= 1);
    match near.find(|known| typed.len() > 3 && strsim::damerau_levenshtein(known, &typed) == 1) {
        Some(known) => format!("unknown instruction {}; did you mean '{known}'?", quoted(name)),
        None => format!("unknown instruction {}", quoted(name)),
    }
    .into()
}

/// The bits of `{dfv=of,cf}`, if that is next. It precedes the operands without a comma.
fn default_flags(p: &mut Parser) -> Parsed<Option<u8>> {
    const FLAGS: [&str; 4] = ["cf", "zf", "sf", "of"];
    let mut ahead = p.text;
    if !(ahead.eat(b'{') && ahead.eat_word("dfv")) {
        return Ok(None);
    }
    p.text = ahead;
    p.text.expect(b'=')?;
    let mut flags = 0;
    while !p.text.eat(b'}') {
        if flags != 0 {
            p.text.expect(b',')?;
        }
        let bit = FLAGS.iter().position(|name| p.text.eat_word(name));
        flags |= 1 << bit.ok_or_else(|| p.text.expected("of, sf, zf or cf"))?;
    }
    Ok(Some(flags))
}

/// Any masks, broadcasts and rounding modes in braces.
#[inline]
fn decorations(p: &mut Parser, request: &mut Request) -> Parsed<()> {
    while p.text.eat(b'{') {
        decoration(p, request)?;
    }
    Ok(())
}

fn decoration(p: &mut Parser, request: &mut Request) -> Parsed<()> {
    let (start, modifiers) = (p.text, &mut request.modifiers);
    p.text.eat(b'%');
    let word = p.text.word().to_ascii_lowercase();
    let has_sae = p.text.eat(b'-') && p.text.eat_word("sae");
    let count = |digits: &[u8]| str::from_utf8(digits).ok()?.parse().ok().filter(|&it| it > 0);
    match (&word[..], Reg::named(&word)) {
        (b"z", _) => modifiers.zeroing = true,
        (b"sae", _) => modifiers.sae = true,
        (b"rn", _) if has_sae => modifiers.rounding = Some(Rounding::Nearest),
        (b"rd", _) if has_sae => modifiers.rounding = Some(Rounding::Down),
        (b"ru", _) if has_sae => modifiers.rounding = Some(Rounding::Up),
        (b"rz", _) if has_sae => modifiers.rounding = Some(Rounding::Zero),
        ([b'1', b't', b'o', digits @ ..], _) if count(digits).is_some() => {
            modifiers.broadcast = count(digits);
        }
        (_, Some(mask)) if mask.class() == RegClass::Kreg => {
            modifiers.mask = Some(Kreg::ALL[usize::from(mask.number())]);
        }
        _ => return Err(start.expected("a mask, a broadcast or a rounding mode")),
    }
    p.text.expect(b'}')
}

/// The register whose name comes next, if it is one. `st` may have its number in parentheses.
#[inline]
fn register(p: &mut Parser) -> Parsed<Option<Reg>> {
    let name = p.text.peek_word();
    let Some(register) = Reg::named(name).or_else(|| aliased(p, name)) else { return Ok(None) };
    p.text.advance(name.len());
    if register.class() != RegClass::St || !p.text.eat(b'(') {
        return Ok(Some(register));
    }
    let register = Reg::new(RegClass::St, p.constant()?).ok_or("the x87 has eight registers")?;
    p.text.expect(b')').map(|()| Some(register))
}

/// The register that was assigned to `name`.
#[inline]
fn aliased(p: &Parser, name: &[u8]) -> Option<Reg> {
    Reg::named(p.state.register_aliases.get(name)?)
}

fn assigned_register(p: &mut Parser) -> Option<Box<[u8]>> {
    let mut ahead = p.text;
    let is_own_name = ahead.eat(b'%') || p.state.is_other_syntax;
    let word = ahead.word();
    let own = (is_own_name && Reg::named(word).is_some()).then(|| word.into());
    let name = own.or_else(|| p.state.register_aliases.get(word).cloned());
    name.filter(|_| ahead.at_end()).inspect(|_| p.text = ahead)
}

fn directive(p: &mut Parser, name: &[u8]) -> Option<Parsed<()>> {
    if let Some(code) = Code::of_directive(name) {
        p.state.code = code;
        return Some(Ok(()));
    }
    match name {
        b"intel_syntax" | b"att_syntax" => {}
        b"nops" => return Some(nops(p)),
        // Every instruction of the tables is always known.
        b"arch" => return Some(p.ignore_statement()),
        _ => return None,
    }
    p.state.is_other_syntax = name == b"intel_syntax";
    // Intel's syntax takes registers with or without `%`, but AT&T's needs it.
    _ = p.text.eat_word("prefix") || (p.state.is_other_syntax && p.text.eat_word("noprefix"));
    Some(Ok(()))
}

/// Fills as GNU as does: with `nop`s of a length that no processor is slow to decode, and a jump
/// over a long run of them.
fn pad(bytes: &mut Vec<u8>, count: usize) {
    const LONGEST: usize = 11;
    const MOST_EXECUTED: usize = 7;
    let end = bytes.len() + count;
    if count / LONGEST > MOST_EXECUTED {
        bytes.extend(jump_over(count).into_iter().flatten());
    }
    while bytes.len() < end {
        pad_with_nops(bytes, LONGEST.min(end - bytes.len()));
    }
}

/// A jump to `distance` bytes from its own start.
fn jump_over(distance: usize) -> Option<Vec<u8>> {
    let jump = Mnemonic::find(b"jmp", Syntax::Att)?;
    [0, i32::MAX].into_iter().find_map(|reach| {
        let form = jump.select(&[Operand::Rel(reach.into())], Modifiers::default()).ok()?;
        let encoded = form.encode().ok()?;
        let (mut bytes, span) = (encoded.bytes().to_vec(), encoded.span(Part::Immediate));
        let rest = (distance - bytes.len()) as i64;
        Field::distance(span.len() as u8).write(Endian::Little, rest, &mut bytes[span]).ok()?;
        Some(bytes)
    })
}

fn nops(p: &mut Parser) -> Parsed<()> {
    let mut bytes = Vec::new();
    let count = p.constant::<u16>()?;
    let (length, times) = if p.state.code.has_long_nops() { (count, 1) } else { (1, count) };
    pad(&mut bytes, length.into());
    p.program.repeat(&bytes, times.into())
}

/// psABI 3.6.2.
fn dwarf_register(name: &[u8]) -> Option<DwarfRegister> {
    const GENERAL: [u16; 8] = [0, 2, 1, 3, 7, 6, 4, 5];
    let register = Reg::named(name)?;
    let number = u16::from(register.number());
    Some(DwarfRegister(match register.class() {
        RegClass::Gpr64 if number >= 16 => 130 + (number - 16),
        RegClass::Gpr64 => GENERAL.get(usize::from(number)).copied().unwrap_or(number),
        RegClass::Rip => 16,
        RegClass::Xmm if number < 16 => 17 + number,
        RegClass::Xmm => 67 + (number - 16),
        RegClass::St => 33 + number,
        RegClass::Mmx => 41 + number,
        RegClass::Segment => 50 + number,
        _ => return None,
    }))
}
