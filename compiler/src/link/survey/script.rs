//! Reads as much of GNU ld's scripts as the survey needs.

use crate::target::Arch;

/// A part of a script that stands in for a library, such as glibc's `libc.so`.
pub(super) enum Item {
    /// A path or a `-l` option.
    Input(&'static [u8]),
    Group(Vec<Item>),
    AsNeeded(Vec<Item>),
    Format(&'static [u8]),
}

/// How deep lists may nest.
const MAX_DEPTH: u32 = 8;

/// The name that `OUTPUT_FORMAT` gives to a processor's files.
pub(super) fn format_of(arch: Arch) -> &'static [u8] {
    if arch == Arch::Aarch64 { b"elf64-littleaarch64" } else { b"elf64-x86-64" }
}

/// Splits a script into names and marks, without its comments.
fn tokens(mut text: &'static [u8], marks: &[u8]) -> impl Iterator<Item = &'static [u8]> {
    let find = |text: &[u8], end: &[u8]| memchr::memmem::find(text, end);
    std::iter::from_fn(move || {
        loop {
            text = text.trim_ascii_start();
            let (token, length) = match text {
                [] => return None,
                [b'/', b'*', rest @ ..] => (None, find(rest, b"*/").map(|end| end + 4)),
                [b'#', ..] => (None, find(text, b"\n")),
                [b'"', rest @ ..] => {
                    let end = find(rest, b"\"");
                    (Some(&rest[..end.unwrap_or(rest.len())]), end.map(|end| end + 2))
                }
                [first, ..] if marks.contains(first) => (Some(&text[..1]), Some(1)),
                _ => {
                    let end =
                        text.iter().position(|it| it.is_ascii_whitespace() || marks.contains(it));
                    (Some(&text[..end.unwrap_or(text.len())]), end)
                }
            };
            text = &text[length.unwrap_or(text.len())..];
            if token.is_some() {
                return token;
            }
        }
    })
}

/// `None` for a script that does more than name files.
pub(super) fn library(text: &'static [u8]) -> Option<Vec<Item>> {
    let (mut tokens, mut items) = (tokens(text, b"(),;"), Vec::new());
    while let Some(command) = tokens.next() {
        match command {
            b";" => {}
            b"INPUT" => items.extend(list(&mut tokens, 0)?),
            b"GROUP" => items.push(Item::Group(list(&mut tokens, 0)?)),
            b"OUTPUT_FORMAT" => match list(&mut tokens, 0)?.first()? {
                Item::Input(format) => items.push(Item::Format(format)),
                _ => return None,
            },
            _ => return None,
        }
    }
    Some(items)
}

fn list(tokens: &mut impl Iterator<Item = &'static [u8]>, depth: u32) -> Option<Vec<Item>> {
    tokens.next().filter(|&token| token == b"(" && depth < MAX_DEPTH)?;
    let mut items = Vec::new();
    loop {
        match tokens.next()? {
            b")" => return Some(items),
            b"(" | b";" => return None,
            b"," => {}
            b"AS_NEEDED" => items.push(Item::AsNeeded(list(tokens, depth + 1)?)),
            name => items.push(Item::Input(name)),
        }
    }
}

/// The symbols that a script for `-T` wants from archives. `None` if it names inputs of its own.
pub(super) fn roots(text: &'static [u8]) -> Option<Vec<&'static [u8]>> {
    let (mut tokens, mut roots) = (tokens(text, b"(),;{}"), Vec::new());
    while let Some(token) = tokens.next() {
        match token {
            b"INPUT" | b"GROUP" | b"STARTUP" | b"INCLUDE" | b"SEARCH_DIR" => return None,
            b"ENTRY" | b"EXTERN" => {
                let names = tokens.by_ref().skip(1).take_while(|&token| token != b")");
                roots.extend(names.filter(|&name| name != b","));
            }
            _ => {}
        }
    }
    Some(roots)
}

/// The symbols that a version script exports by their exact names.
pub(super) fn exported(text: &'static [u8]) -> Vec<&'static [u8]> {
    let (mut names, mut depth, mut is_global, mut last) = (Vec::new(), 0, true, &b""[..]);
    for token in tokens(text, b":;{}") {
        match token {
            b"{" => (depth, is_global) = (depth + 1, is_global || depth == 0),
            b"}" => depth -= 1,
            b":" => is_global = last == b"global",
            b";" if depth == 1 && is_global && !last.iter().any(|it| b"*?[}".contains(it)) => {
                names.push(last);
            }
            _ => {}
        }
        last = token;
    }
    names
}
