//! What stands before a mnemonic: prefixes such as `lock` and `addr32`, and hints such as `{vex3}`.

use rcc_isa::ErrorKind;
use rcc_isa::x86_64::Mode;
use rcc_isa::x86_64::dynamic::{
    Encoded, Hint, Instruction, Mnemonic, Modifiers, Part, Prefix, Syntax,
};

use super::request::{Request, Width, Wish};
use crate::asm::fault::Parsed;
use crate::asm::gnu::Parser;
use crate::asm::program::Program;

/// An instruction has at most 15 bytes.
const MAX_PREFIXES: usize = 14;

/// The prefixes that are taken as they are written, whatever the instruction.
#[derive(Default)]
pub(super) struct Written {
    bytes: [u8; MAX_PREFIXES],
    count: u8,
    /// A bit for each that may be left out if the instruction has it anyway.
    shared: u16,
    /// The one that changes the size of operands, or zero.
    operand_size: u8,
    /// Whether one of them changes the size of addresses.
    pub(super) sizes_address: bool,
}

impl Written {
    /// Whether `instruction` has the operand size that one of them gives.
    pub(super) fn is_size_of(&self, instruction: &Instruction) -> bool {
        let has_it = |it: Encoded| it.bytes()[it.span(Part::Prefixes)].contains(&self.operand_size);
        instruction.encode().is_ok_and(has_it)
    }

    /// Emits those that must precede `encoded`.
    #[inline]
    pub(super) fn emit(&self, encoded: &Encoded, program: &mut Program) -> Parsed<()> {
        for (index, byte) in self.bytes[..self.count.into()].iter().enumerate() {
            let is_there = encoded.bytes()[encoded.span(Part::Prefixes)].contains(byte);
            if !is_there || self.shared >> index & 1 == 0 {
                program.emit(&[*byte])?;
            }
        }
        Ok(())
    }
}

/// Handles `name` if it is a prefix of the instruction that follows.
pub(super) fn word(name: &[u8], request: &mut Request) -> Parsed<bool> {
    let mut buffer = [0; 8];
    let Some(lower) = buffer.get_mut(..name.len()) else { return Ok(false) };
    lower.copy_from_slice(name);
    lower.make_ascii_lowercase();
    match &*lower {
        b"lock" => request.modifiers.prefix = Some(Prefix::Lock),
        b"notrack" => request.modifiers.prefix = Some(Prefix::Notrack),
        // PadLock's instructions have it in their opcode.
        b"rep" => _ = add_shared(lower, request)?,
        b"addr16" | b"addr32" => {
            request.prefixes.sizes_address = true;
            add_shared(lower, request)?;
        }
        // In 64-bit code it pads a `nop`, or a sequence that the linker rewrites.
        b"data16" | b"data32" if request.modifiers.mode != Mode::Bits64 => {
            request.wish = Wish::OtherSize;
            request.prefixes.operand_size = add_shared(lower, request)?;
        }
        // These two are objdump's spellings.
        b"bnd" => _ = add(b"repne", request)?,
        b"rex.w" => _ = add(b"rex64", request)?,
        b"repe" | b"repz" | b"repne" | b"repnz" | b"data16" | b"data32" | b"rex64"
        | b"xacquire" | b"xrelease" | b"cs" | b"ds" | b"es" | b"fs" | b"gs" | b"ss" => {
            add(lower, request)?;
        }
        _ => return Ok(false),
    }
    Ok(true)
}

/// Gives the instruction the size of address that is not the mode's own.
pub(super) fn address_size(request: &mut Request) -> Parsed<()> {
    let name = if request.modifiers.mode == Mode::Bits32 { b"addr16" } else { b"addr32" };
    if request.prefixes.sizes_address { Ok(()) } else { word(name, request).map(drop) }
}

/// Gives an instruction of 16-bit mode the operand size of 32 bits.
pub(super) fn wide_operands(request: &mut Request) -> Parsed<()> {
    if request.wish == Wish::OtherSize { Ok(()) } else { word(b"data32", request).map(drop) }
}

fn add_shared(name: &[u8], request: &mut Request) -> Parsed<u8> {
    request.prefixes.shared |= 1 << request.prefixes.count;
    add(name, request)
}

/// Gives the byte that it has added.
fn add(name: &[u8], request: &mut Request) -> Parsed<u8> {
    let mut modifiers = Modifiers::default();
    modifiers.mode = request.modifiers.mode;
    let alone = Mnemonic::find(name, Syntax::Att).ok_or(ErrorKind::InvalidPrefix)?;
    let byte = alone.select(&[], modifiers)?.encode()?.bytes()[0];
    let Written { bytes, count, .. } = &mut request.prefixes;
    *bytes.get_mut(usize::from(*count)).ok_or("there are too many prefixes")? = byte;
    *count += 1;
    Ok(byte)
}

/// `{vex}`, `{disp32}` or the like.
pub(super) fn hint(p: &mut Parser, request: &mut Request) -> Parsed<()> {
    p.text.expect(b'{')?;
    let start = p.text;
    let is_16_bit = request.modifiers.mode == Mode::Bits16;
    match &*p.text.word().to_ascii_lowercase() {
        b"vex" | b"vex2" => request.modifiers.hint = Some(Hint::Vex),
        b"vex3" => request.modifiers.hint = Some(Hint::Vex3),
        b"evex" => request.modifiers.hint = Some(Hint::Evex),
        b"rex2" => request.modifiers.hint = Some(Hint::Rex2),
        b"nf" => request.modifiers.keep_flags = true,
        b"disp8" => request.width = Width::Narrow,
        b"disp16" if is_16_bit => request.width = Width::Wide,
        b"disp32" if !is_16_bit => request.width = Width::Wide,
        _ => {
            let wide = if is_16_bit { "disp16" } else { "disp32" };
            return Err(start.expected(&format!("vex, vex3, evex, rex2, nf, disp8 or {wide}")));
        }
    }
    p.text.expect(b'}')
}
