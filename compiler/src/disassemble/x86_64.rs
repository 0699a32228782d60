//! Writes x86-64 instructions with names in the place of addresses.

use rcc_isa::x86_64::dynamic::{self, Address, Encoded, Hint, Instruction, Mnemonic};
use rcc_isa::x86_64::dynamic::{Operand, OperandKind, Part, RegClass, Space, Syntax, go};
use rcc_isa::x86_64::{Mem, Mode};

use super::{Decoded, Fidelity, Link, Names, Notation, Site, hexadecimal};
use crate::asm::spelling;
use crate::object::elf;
use crate::target::Arch;

/// A near jump within this distance might be made short, if others across it were.
const ALMOST_SHORT: u64 = 192;
const FIRST_XOP_MAP: u8 = 8;

pub(super) struct Decoder(pub(super) Mode);

/// The expressions for an instruction's two fields that can hold an address.
#[derive(Default)]
struct Expressions {
    displacement: Option<String>,
    immediate: Option<String>,
    is_from_rip: bool,
    /// It is a near jump that an assembler might make short.
    could_shrink: bool,
}

impl super::Decoder for Decoder {
    fn decode(&mut self, site: Site, names: &mut dyn Names) -> Option<Decoded> {
        let (instruction, encoded) = dynamic::decode_in(self.0, site.bytes).ok()?;
        let expressions = expressions(&instruction, &encoded, site, names)?;
        if site.notation == Notation::Go {
            let text = in_go(&instruction, &encoded, &expressions);
            return Some(Decoded { length: encoded.bytes().len(), text, is_padding: false });
        }
        let syntax = if site.notation == Notation::Intel { Syntax::Intel } else { Syntax::Att };
        let mut text = instruction.text(syntax);
        text = expressions.displacement.as_deref().map_or(text, |it| text.displacement(it));
        text = expressions.immediate.as_deref().map_or(text, |it| text.immediate(it));
        let name = text.mnemonic();
        let text = text.to_string().replacen(&format!("{name} "), &format!("{name}\t"), 1);
        let is_symbolic = expressions.displacement.is_some() || expressions.immediate.is_some();
        // The text has each needless prefix as a statement of its own, which the GNU assembler warns of.
        let (needless, own_bytes) = encoded
            .bytes()
            .split_at_checked(instruction.text(syntax).to_string().matches("; ").count())?;
        let text = match text.rsplit_once("; ").filter(|_| site.fidelity != Fidelity::Reading) {
            Some((_, rest)) => format!("{}; {rest}", as_data(needless)),
            None => text,
        };
        let text = match (site.fidelity, hint(&instruction, &encoded, own_bytes)) {
            (Fidelity::Layout, _) if expressions.could_shrink => format!("{{disp32}} {text}"),
            (Fidelity::Layout, Some(Some(Hint::Vex3))) => format!("{{vex3}} {text}"),
            (Fidelity::Layout, None) if !is_symbolic => {
                format!("{}  # {}", as_data(encoded.bytes()), text.replace('\t', " "))
            }
            (_, Some(Some(Hint::Vex))) => format!("{{vex}} {text}"),
            (_, Some(Some(Hint::Evex))) => format!("{{evex}} {text}"),
            (_, Some(Some(Hint::Rex2))) => format!("{{rex2}} {text}"),
            _ => text,
        };
        Some(Decoded {
            length: encoded.bytes().len(),
            text,
            is_padding: instruction.form().name() == "nop",
        })
    }

    fn fields(&self, bytes: &[u8]) -> Vec<(String, String)> {
        let Ok((instruction, encoded)) = dynamic::decode_in(self.0, bytes) else {
            return Vec::new();
        };
        let extension = match (instruction.form().space(), &bytes[encoded.span(Part::Extension)]) {
            (Space::Legacy, [_, _]) => "REX2",
            (Space::Legacy, _) => "REX",
            (Space::Vex, [_, map, _]) if map & 31 >= FIRST_XOP_MAP => "XOP",
            (Space::Vex, _) => "VEX",
            _ => "EVEX",
        };
        let is_relative = instruction.operands().iter().any(|it| matches!(it, Operand::Rel(_)));
        let parts = [
            (Part::Prefixes, "prefix"),
            (Part::Extension, extension),
            (Part::Opcode, "opcode"),
            (Part::ModRm, "ModR/M"),
            (Part::Sib, "SIB"),
            (Part::Displacement, "displacement"),
            (Part::Immediate, if is_relative { "distance" } else { "immediate" }),
        ];
        let field = |(part, name): (Part, &str)| {
            (name.into(), hexadecimal(&bytes[encoded.span(part)], "", " "))
        };
        parts.into_iter().filter(|&(part, _)| !encoded.span(part).is_empty()).map(field).collect()
    }

    fn alignment(&self) -> usize {
        1
    }
}

fn expressions(
    instruction: &Instruction,
    encoded: &Encoded,
    site: Site,
    names: &mut dyn Names,
) -> Option<Expressions> {
    let (length, mut found) = (encoded.bytes().len(), Expressions::default());
    let (mut jump, mut from_rip) = (None, None);
    for operand in instruction.operands() {
        match *operand {
            Operand::Rel(distance) => jump = Some(distance),
            Operand::Mem(memory, _) => {
                let Address { base, displacement, .. } = memory.into();
                from_rip = base
                    .filter(|it| it.class() == RegClass::Rip)
                    .map(|_| displacement)
                    .or(from_rip);
            }
            _ => {}
        }
    }
    // Outside 64-bit mode, an address that follows the opcode is ordinary memory.
    let mut pairs = instruction.form().operands().iter().zip(instruction.operands());
    let has_narrow_offset = pairs
        .any(|(spec, it)| matches!((spec.kind, it), (OperandKind::Moffs(_), Operand::Mem(..))));
    let mut is_near = false;
    for link in site.links(length) {
        let start = (link.address - site.address) as usize;
        let (part, expression, distance) = match encoded.span(Part::Displacement).contains(&start) {
            true => (Part::Displacement, &mut found.displacement, from_rip),
            false if has_narrow_offset => (Part::Immediate, &mut found.displacement, None),
            false => (Part::Immediate, &mut found.immediate, jump),
        };
        let spelling = spelling(Arch::X86_64, link.kind)?;
        let fits = encoded.span(part) == (start..start + usize::from(spelling.size))
            && (spelling.is_relative || distance.is_none());
        let bias = if distance.is_some() { (length - start) as i64 } else { 0 };
        let mut target = fits.then(|| names.symbol(link.symbol, link.addend.wrapping_add(bias)))?;
        is_near = target.is_near;
        *expression = Some(match spelling.operator {
            "" if spelling.is_relative && distance.is_none() => {
                target.addend -= start as i64;
                format!("{}-.", target.with_suffix(""))
            }
            _ if is_plain_branch(link, jump) && target.is_local => target.with_suffix(""),
            operator => target.with_operator(Arch::X86_64, operator),
        });
    }
    let mut place =
        |distance: i64| names.place((site.address + length as u64).wrapping_add_signed(distance));
    if let (Some(distance), None) = (jump, &found.immediate) {
        is_near = distance.unsigned_abs() < ALMOST_SHORT;
        found.immediate = Some(place(distance));
    }
    found.displacement = found.displacement.take().or_else(|| from_rip.map(place));
    found.is_from_rip = from_rip.is_some();
    let has_short_form = jump.is_some() && instruction.form().name().starts_with('j');
    found.could_shrink = is_near && has_short_form && encoded.span(Part::Immediate).len() > 1;
    Some(found)
}

/// Go writes `(SB)` after a symbol, and what it has no name for as bytes.
fn in_go(instruction: &Instruction, encoded: &Encoded, expressions: &Expressions) -> String {
    let Some(mut text) = go::Text::new(instruction) else {
        return format!("{} // {}", go_bytes(encoded.bytes()), instruction.text(Syntax::Att));
    };
    let symbolic = |expression: &String| format!("{}(SB)", expression.replace("@PLT", ""));
    let address =
        expressions.displacement.as_ref().filter(|_| expressions.is_from_rip).map(symbolic);
    let immediate = expressions.immediate.as_ref().map(symbolic);
    text = address.as_deref().map_or(text, |it| text.address(it));
    immediate.as_deref().map_or(text, |it| text.immediate(it)).to_string()
}

/// The bytes as statements of Go's assembler.
pub(crate) fn go_bytes(bytes: &[u8]) -> String {
    hexadecimal(bytes, "BYTE $0x", "; ")
}

fn as_data(bytes: &[u8]) -> String {
    format!(".byte\t{}", hexadecimal(bytes, "0x", ", "))
}

fn is_plain_branch(link: &Link, jump: Option<i64>) -> bool {
    jump.is_some() && link.kind == elf::R_X86_64_PLT32
}

/// The hint, or none, with which every assembler makes `own_bytes` of the instruction's text.
fn hint(instruction: &Instruction, encoded: &Encoded, own_bytes: &[u8]) -> Option<Option<Hint>> {
    let mnemonic = Mnemonic::find(instruction.form().att_name().as_bytes(), Syntax::Att)?;
    let as_read = |&operand| match operand {
        Operand::Mem(memory, bits) => {
            Mem::try_from(Address::from(memory)).ok().map(|it| Operand::Mem(it, bits))
        }
        other => Some(other),
    };
    let operands = instruction.operands().iter().map(as_read).collect::<Option<Vec<_>>>()?;
    let chosen = |hint| {
        let mut modifiers = instruction.modifiers();
        modifiers.hint = hint;
        mnemonic.select(&operands, modifiers).ok()
    };
    let is_faithful = |hint| {
        chosen(hint).and_then(|it| it.encode().ok()).is_some_and(|it| it.bytes() == own_bytes)
    };
    let hints: &[_] = match (instruction.form().space(), encoded.span(Part::Extension).len()) {
        // To get the shorter prefix, llvm-mc turns moves and commutative operations around, and
        // the GNU assembler does not.
        (Space::Vex, 2)
            if chosen(Some(Hint::Vex3)).is_some_and(|it| it.form() != instruction.form()) =>
        {
            &[]
        }
        (Space::Vex, 3) if is_extended(operands.last()) || is_extended(operands.get(2)) => {
            &[Some(Hint::Vex3)]
        }
        _ => &[None, Some(Hint::Vex), Some(Hint::Vex3), Some(Hint::Evex), Some(Hint::Rex2)],
    };
    hints.iter().copied().find(|&hint| is_faithful(hint))
}

fn is_extended(operand: Option<&Operand>) -> bool {
    matches!(operand, Some(Operand::Reg(reg)) if reg.number() >= 8)
}
