//! Other ways to write an instruction than the tables have. They are tried once those have failed.

use rcc_isa::x86_64::dynamic::{Mnemonic, Operand, OperandKind, Reg, RegClass, Syntax};

use super::request::{Request, Wish};
use super::{code, prefix};
use crate::asm::fault::Parsed;
use crate::asm::gnu::Parser;

/// The instructions whose implied registers may be written, of which `rax` holds an address.
const WITH_IMPLIED_ADDRESS: &str = "monitor monitorx clzero vmrun vmload vmsave invlpga invlpgb \
    psmash pvalidate rmpadjust rmpquery rmpupdate";
/// Those that imply only numbers.
const WITH_IMPLIED_NUMBERS: &str = "mwait mwaitx skinit tpause umwait";

/// The mnemonic that `name` is the start or a variant of, if it is none itself: GNU's `xcrypt-ecb`,
/// or `mov.s`, which asks for the other of two encodings.
pub(super) fn mnemonic(
    p: &mut Parser,
    name: &[u8],
    syntax: Syntax,
    request: &mut Request,
) -> Option<Mnemonic> {
    if let Some(plain) = name.strip_suffix(b".s") {
        request.wish = Wish::Reversed;
        return Mnemonic::find(plain, syntax);
    }
    let mut ahead = p.text;
    let has_hyphen = matches!(name, b"xcrypt" | b"xstore") && ahead.eat(b'-');
    let joined = has_hyphen.then(|| [name, ahead.word()].concat());
    let found = Mnemonic::find(&joined?, syntax)?;
    p.text = ahead;
    Some(found)
}

/// Rewrites the operands that `mnemonic` has refused, and gives the mnemonic to try them with.
#[cold]
pub(super) fn operands(
    name: &[u8],
    mnemonic: Mnemonic,
    syntax: Syntax,
    request: &mut Request,
) -> Parsed<Option<Mnemonic>> {
    let name = name.to_ascii_lowercase();
    let is_among = |names: &str| names.split_whitespace().any(|it| it.as_bytes() == name);
    if is_among(WITH_IMPLIED_ADDRESS) || is_among(WITH_IMPLIED_NUMBERS) {
        let first = drop_implied(mnemonic, syntax, request);
        if let Some(address) = first.filter(|_| is_among(WITH_IMPLIED_ADDRESS)) {
            size_address(address, request)?;
        }
        return Ok(first.map(|_| mnemonic));
    }
    let is_flags = |it: &Operand| matches!(it, Operand::Reg(it) if it.class() == RegClass::Dfv);
    let takes_flags = mnemonic.forms().flat_map(|form| form.operands().last());
    if takes_flags.take(1).any(|it| it.kind == OperandKind::Reg(RegClass::Dfv))
        && !request.operands().iter().any(is_flags)
    {
        request.default_flags(0)?;
        return Ok(Some(mnemonic));
    }
    let is_far = matches!(request.operands(), [_, _] | [Operand::Mem(_, 48 | 80)]);
    let is_near_name = name.starts_with(b"jmp") || name.starts_with(b"call");
    Ok(Mnemonic::find(&[b"l", &*name].concat(), syntax).filter(|_| is_far && is_near_name))
}

/// Takes away the registers that the instruction uses anyway, and gives the first of them. They
/// follow any real operand, in either syntax.
fn drop_implied(mnemonic: Mnemonic, syntax: Syntax, request: &mut Request) -> Option<Reg> {
    let form = mnemonic.forms_in(request.modifiers.mode).next()?;
    let mut unnamed = form.effects().registers_read | form.effects().registers_written;
    if syntax == Syntax::Att {
        request.reverse();
    }
    let (_, implied) = request.operands().split_at_checked(form.operands().len())?;
    let mut first = None;
    for operand in implied {
        let Operand::Reg(register) = *operand else { return None };
        let is_lowest = unnamed.trailing_zeros() == register.number().into();
        let bit = 1u16.checked_shl(register.number().into()).filter(|bit| unnamed & bit != 0)?;
        if code::address_size(register.class()).is_none()
            || first.is_none() && form.operands().is_empty() && !is_lowest
        {
            return None;
        }
        unnamed &= !bit;
        first.get_or_insert(register);
    }
    request.truncate(form.operands().len());
    first
}

/// The width of the register that holds an address is that of the address.
fn size_address(register: Reg, request: &mut Request) -> Parsed<()> {
    let mode = request.modifiers.mode;
    match code::address_size(register.class()) {
        Some(size) if size == mode.address_size() => Ok(()),
        Some(size) if size == code::other_address_size(mode) => prefix::address_size(request),
        _ => Err(format!("{register} cannot hold an address in this mode").into()),
    }
}
