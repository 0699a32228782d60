//! Writes plain bytes as the directives that show them best: zeros, strings or numbers.

use std::io::{self, Write};
use std::ops::Range;

use crate::object::{Object, SectionId};
use crate::target::Endian;

/// Fewer zeros than this are written as numbers, and fewer characters too, unless they are all.
const SHORTEST_RUN: usize = 8;
const BYTES_PER_LINE: usize = 16;
const CHARACTERS_PER_LINE: usize = 72;

/// The directive for integers of `size` bytes.
pub(super) fn directive(size: usize) -> &'static str {
    match size {
        1 => ".byte",
        2 => ".short",
        4 => ".long",
        _ => ".quad",
    }
}

pub(super) fn write(
    object: &Object,
    id: SectionId,
    range: Range<u64>,
    out: &mut impl Write,
) -> io::Result<()> {
    let section = &object[id];
    let stored = section.bytes.len() as u64;
    if range.end > stored {
        if range.start < stored {
            write(object, id, range.start..stored, out)?;
        }
        return writeln!(out, "\t.zero\t{}", range.end - range.start.max(stored));
    }
    let (mut offset, end) = (range.start as usize, range.end as usize);
    while offset < end {
        let rest = &section.bytes[offset..end];
        let zeros = rest.iter().take_while(|&&byte| byte == 0).count();
        let characters =
            rest.iter().take(CHARACTERS_PER_LINE).take_while(|&&byte| is_text(byte)).count();
        let is_string =
            rest.get(characters) == Some(&0) && rest.len() == characters + 1 && characters > 0;
        offset += if zeros >= SHORTEST_RUN.min(rest.len()) {
            writeln!(out, "\t.zero\t{zeros}").map(|()| zeros)?
        } else if characters >= SHORTEST_RUN || is_string {
            let is_ended = rest.get(characters) == Some(&0);
            writeln!(
                out,
                "\t.{}\t{}",
                if is_ended { "string" } else { "ascii" },
                quoted(&rest[..characters])
            )?;
            characters + usize::from(is_ended)
        } else {
            let size = if section.align >= 4 && offset % 4 == 0 && rest.len() >= 4 { 4 } else { 1 };
            let length = rest.len().min(BYTES_PER_LINE) / size * size;
            let numbers = rest[..length]
                .chunks(size)
                .map(|it| number(it, object.target().endian).to_string());
            writeln!(out, "\t{}\t{}", directive(size), numbers.collect::<Vec<_>>().join(", "))?;
            length
        };
    }
    Ok(())
}

fn is_text(byte: u8) -> bool {
    matches!(byte, b' '..=b'~' | b'\n' | b'\t')
}

fn number(bytes: &[u8], endian: Endian) -> u32 {
    let append = |value: u32, &byte: &u8| value << 8 | u32::from(byte);
    match endian {
        Endian::Little => bytes.iter().rfold(0, append),
        Endian::Big => bytes.iter().fold(0, append),
    }
}

/// A string as assemblers read it. Their `\x` would swallow the digits that follow.
pub(super) fn quoted(bytes: &[u8]) -> String {
    let escaped = |&byte: &u8| match byte {
        b'\'' => "'".into(),
        _ if is_text(byte) => byte.escape_ascii().to_string(),
        _ => format!("\\{byte:03o}"),
    };
    format!("\"{}\"", bytes.iter().map(escaped).collect::<String>())
}
