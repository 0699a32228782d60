//! Cuts the text of Go assembly into tokens.

use std::ops::Range;

use crate::source::Loc;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Name,
    Number,
    String,
    Character,
    /// An ASCII sign. `<<` and `>>` are two tokens each.
    Sign(u8),
    Newline,
    /// What can start no token. It is an error only if a statement comes to it.
    Stray,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token {
    pub(super) kind: Kind,
    /// How many macros and files lie around it.
    pub(super) depth: u8,
    pub(super) loc: Loc,
    /// Where it is spelled, in the text of all files.
    pub(super) start: u32,
    pub(super) end: u32,
}

impl Token {
    pub(super) fn spelling(self, text: &[u8]) -> &[u8] {
        &text[self.start as usize..self.end as usize]
    }

    pub(super) fn is(self, sign: u8) -> bool {
        self.kind == Kind::Sign(sign)
    }

    pub(super) fn ends_statement(self) -> bool {
        self.kind == Kind::Newline || self.is(b';')
    }
}

/// The tokens of a file, which lies at `range` in the text of all files and ends with a newline.
pub(super) fn tokens(text: &[u8], range: Range<u32>) -> Vec<Token> {
    let (mut tokens, mut start) = (Vec::new(), range.start);
    while start < range.end {
        let (kind, length) = scan(&text[start as usize..range.end as usize]);
        let end = start + length as u32;
        tokens.extend(kind.map(|kind| Token {
            kind,
            depth: 0,
            loc: Loc::from_raw(start),
            start,
            end,
        }));
        start = end;
    }
    tokens
}

/// The kind and length of what `text` starts with. Spaces and comments have no kind.
fn scan(text: &[u8]) -> (Option<Kind>, usize) {
    let line_length = || memchr::memchr(b'\n', text).unwrap_or(text.len());
    match *text {
        [b'\n', ..] => (Some(Kind::Newline), 1),
        [b' ' | b'\t' | b'\r' | b'\x0c', ..] => (None, 1),
        [b'/', b'/', ..] => (None, line_length()),
        [b'/', b'*', ref rest @ ..] => match memchr::memmem::find(rest, b"*/") {
            Some(length) => (None, length + 4),
            None => (Some(Kind::Stray), text.len() - 1),
        },
        [quote @ (b'"' | b'\''), ..] => match quoted_length(text) {
            Some(length) => {
                (Some(if quote == b'"' { Kind::String } else { Kind::Character }), length)
            }
            None => (Some(Kind::Stray), line_length()),
        },
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => (Some(Kind::Number), number_length(text)),
        [b'a'..=b'z' | b'A'..=b'Z' | b'_' | 0x80.., ..] => {
            let is_part =
                |byte: &&u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | 0x80..);
            let word = &text[..text.iter().take_while(is_part).count()];
            let is_letter = |it: char| it.is_alphanumeric() || matches!(it, '_' | '·' | '∕');
            let is_name = str::from_utf8(word).is_ok_and(|word| word.chars().all(is_letter));
            (Some(if is_name { Kind::Name } else { Kind::Stray }), word.len())
        }
        [sign, ..] if sign.is_ascii_punctuation() => (Some(Kind::Sign(sign)), 1),
        _ => (Some(Kind::Stray), 1),
    }
}

fn quoted_length(text: &[u8]) -> Option<usize> {
    let mut length = 1;
    loop {
        match text[length..] {
            [b'\\', escaped, ..] if escaped != b'\n' => length += 2,
            [] | [b'\n', ..] => return None,
            [byte, ..] if byte == text[0] => return Some(length + 1),
            _ => length += 1,
        }
    }
}

fn number_length(text: &[u8]) -> usize {
    let is_hexadecimal = matches!(text, [b'0', b'x' | b'X', ..]);
    let continues = |pair: &&[u8]| match **pair {
        [b'e' | b'E', b'+' | b'-'] => !is_hexadecimal,
        [.., byte] => byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.'),
        [] => false,
    };
    1 + text.windows(2).take_while(continues).count()
}

/// What is wrong with a [`Kind::Stray`].
pub(super) fn complaint(spelling: &[u8]) -> String {
    match (spelling, str::from_utf8(spelling)) {
        ([b'/', ..], _) => "this comment has no end".into(),
        ([quote @ (b'"' | b'\''), ..], _) => {
            format!("missing terminating {} character", char::from(*quote))
        }
        (_, Ok(text)) => format!("'{}' is not a name", text.escape_default()),
        (_, Err(_)) => "this name is not in UTF-8; save the file as UTF-8".into(),
    }
}
