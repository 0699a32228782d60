//! Writes a section of data as `DATA` and `GLOBL` statements.

use std::fmt::Write;

use super::parts::Parts;
use crate::diagnostics::{Diagnostics, Warning};
use crate::object::{SectionId, elf};
use crate::source::Loc;

/// Go's linker aligns a symbol to the largest power of two that its size reaches, up to this.
const MAX_ALIGN: u64 = 32;
const WORD: usize = 8;

/// `loc` is a place that refers to the section.
pub(super) fn translate(
    parts: &mut Parts,
    id: SectionId,
    loc: Loc,
    diagnostics: &mut Diagnostics,
) -> String {
    let (section, name) = (&parts.unit.object[id], parts.section_name(id, loc));
    if let Some(variable) = parts.variable_in(id).filter(|_| section.align > MAX_ALIGN) {
        let variable = parts.c_name(variable);
        diagnostics.warning(
            Warning::Attributes,
            loc,
            format_args!("Go aligns '{variable}' to {MAX_ALIGN} bytes only"),
        );
    }
    let mut relocations: Vec<_> = section.relocations.iter().collect();
    relocations.sort_by_key(|relocation| relocation.offset);
    let (mut text, mut offset) = (String::from("\n"), 0);
    for relocation in relocations {
        write_numbers(&mut text, &name, &section.bytes[..relocation.offset as usize], offset);
        let address = match relocation.kind {
            elf::R_X86_64_64 => parts.memory(relocation.symbol, relocation.addend, loc),
            _ => Err("Go assembly cannot hold the distance between two symbols".into()),
        };
        match address {
            Ok(address) => {
                _ = writeln!(text, "DATA {name}+{}(SB)/{WORD}, ${address}", relocation.offset)
            }
            Err(message) => _ = diagnostics.error(loc, message),
        }
        offset = relocation.offset as usize + WORD;
    }
    write_numbers(&mut text, &name, &section.bytes, offset);
    let is_constant = !section.kind.has(elf::SHF_WRITE)
        || parts.unit.object.section_name(id).starts_with(b".data.rel.ro");
    let (flags, size) = (
        if is_constant { "RODATA|NOPTR" } else { "NOPTR" },
        section.size().max(section.align.min(MAX_ALIGN)),
    );
    text + &format!("GLOBL {name}(SB), {flags}, ${size}\n")
}

/// Writes the bytes from `offset` on. Zeros need no statement.
fn write_numbers(text: &mut String, name: &str, bytes: &[u8], mut offset: usize) {
    while let Some(power) = bytes.len().saturating_sub(offset).min(WORD).checked_ilog2() {
        let width = 1 << power;
        let value =
            bytes[offset..][..width].iter().rfold(0, |value, &byte| value << 8 | u64::from(byte));
        if value != 0 {
            _ = writeln!(
                text,
                "DATA {name}+{offset}(SB)/{width}, ${value:#0digits$x}",
                digits = 2 + 2 * width
            );
        }
        offset += width;
    }
}
