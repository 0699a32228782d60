//! The lexer's fast paths, for tokens that are plain ASCII and hold no line splice.
//!
//! Each gives up on what it cannot read, without moving, and the next starts over: first
//! [`scan_common`], then [`scan`], then [`super::general`].

use super::{Cursor, Mode, punctuator, skip, wide};
use crate::source::{Loc, Names, Token, TokenFlags, TokenKind};

/// A table that says for each byte whether it matches a pattern.
macro_rules! byte_set {
    ($pattern:pat) => {{
        let mut table = [false; 256];
        let mut byte = 0;
        while byte < table.len() {
            table[byte] = matches!(byte as u8, $pattern);
            byte += 1;
        }
        table
    }};
}

static STARTS_WORD: [bool; 256] = byte_set!(b'a'..=b'z' | b'A'..=b'Z' | b'_');

/// The bytes after a word or number that may make it part of something longer.
static MAY_CONTINUE: [bool; 256] = byte_set!(b'\\' | b'$' | b'\'' | b'"' | 0x80..);

/// Reads the commonest tokens: a short known word or a plain punctuator, after a space or an indent.
///
/// It calls nothing, so its caller need not save registers.
#[inline(always)]
pub(super) fn scan_common(cursor: &mut Cursor, text: &[u8], names: &Names) -> Option<Token> {
    let mut at = cursor.at;
    let first = *text.get(at)?;
    let mut flags =
        TokenFlags::from_bits_retain(u8::from(first == b' ') * TokenFlags::SPACED.bits());
    at += usize::from(first == b' ');
    if first == b'\n' {
        if cursor.mode == Mode::Directive {
            return Some(Token::new(TokenKind::End, cursor.loc()));
        }
        flags = TokenFlags::SPACED | TokenFlags::LINE_START;
        at += 1 + wide::indent_length(text.get(at + 1..)?.first_chunk()?);
    }
    let window = text.get(at..)?.first_chunk()?;
    let (kind, data, length) = if STARTS_WORD[usize::from(window[0])] {
        let length = wide::word_length(window);
        if MAY_CONTINUE[usize::from(*window.get(length)?)] {
            return None;
        }
        let (name, kind) = names.find_short(window, length)?;
        (kind, name.raw(), length)
    } else {
        let (kind, length) = punctuator::settled_by(window[0], window[1])?;
        (kind, 0, length)
    };
    cursor.at = at + length;
    Some(Token { kind, flags, length: 0, data, loc: Loc::from_raw(at as u32) })
}

/// Reads any plain token, after any white space.
#[inline(always)]
pub(super) fn scan(cursor: &mut Cursor, text: &[u8], names: &mut Names) -> Option<Token> {
    let (mut at, mut flags) = (cursor.at, TokenFlags::empty());
    loop {
        let window = wide::window(text, at);
        let mut token = Token { flags, ..Token::new(TokenKind::End, Loc::from_raw(at as u32)) };
        let end = match *window {
            [b' ', ..] => {
                flags |= TokenFlags::SPACED;
                at += wide::indent_length(window);
                continue;
            }
            [first, ..] if STARTS_WORD[usize::from(first)] => {
                let end = wide::skip_word(text, at);
                if MAY_CONTINUE[usize::from(text[end])] {
                    return None;
                }
                let name = names.intern_ascii(&text[at..], end - at);
                (token.kind, token.data) = (names.kind(name), name.raw());
                end
            }
            [b'\n', ..] if cursor.mode == Mode::Directive => at,
            [b'\n', ..] => {
                flags = TokenFlags::SPACED | TokenFlags::LINE_START;
                at += 1;
                continue;
            }
            [b'\t' | b'\r', ..] => {
                flags |= TokenFlags::SPACED;
                at = wide::skip_indent(text, at + 1);
                continue;
            }
            [b'/', b'*' | b'/', ..] => {
                flags |= TokenFlags::SPACED;
                at = comment(cursor, text, at)?;
                continue;
            }
            [b'\\', b'\n', ..] => {
                at += 2;
                continue;
            }
            [b'0'..=b'9', ..] => literal(&mut token, TokenKind::Number, number(text, at)?)?,
            [b'"', ..] => literal(&mut token, TokenKind::StringLiteral, quoted(text, at)?)?,
            [b'\'', ..] => literal(&mut token, TokenKind::CharLiteral, quoted(text, at)?)?,
            [b'#', ..] if cursor.at == cursor.start && !flags.contains(TokenFlags::LINE_START) => {
                return None;
            }
            [first, second, third, ..] => {
                let bytes = [first, second, third];
                let (kind, length) =
                    punctuator::longest(bytes).filter(|_| !punctuator::is_unusual(bytes))?;
                token.kind = kind;
                at + length
            }
        };
        cursor.at = end;
        return Some(token);
    }
}

#[inline(never)]
fn comment(cursor: &Cursor, text: &[u8], at: usize) -> Option<usize> {
    match text[at + 1] {
        _ if cursor.mode == Mode::Comments => None,
        b'*' => skip::block_comment(text, at + 2, cursor.end),
        _ => (text[at + 2] != b'*').then(|| skip::line_comment(text, at + 2, cursor.end)),
    }
}

#[inline(always)]
fn literal(token: &mut Token, kind: TokenKind, end: usize) -> Option<usize> {
    token.kind = kind;
    token.data = token.loc.raw();
    token.length =
        u16::try_from(end - token.data as usize).ok().filter(|&length| length != u16::MAX)?;
    Some(end)
}

#[inline(always)]
fn number(text: &[u8], mut at: usize) -> Option<usize> {
    loop {
        at = wide::skip_word(text, at);
        match text[at] {
            b'.' => at += 1,
            b'+' | b'-' if matches!(text[at - 1], b'e' | b'E' | b'p' | b'P') => at += 1,
            next => return (!MAY_CONTINUE[usize::from(next)]).then_some(at),
        }
    }
}

#[inline(never)]
fn quoted(text: &[u8], start: usize) -> Option<usize> {
    let mut at = start + 1;
    loop {
        at = wide::find(text, at, [text[start], b'\\', b'\n', 0]);
        match text[at] {
            b'\\' if text[at + 1].is_ascii_graphic() => at += 2,
            byte => return (byte == text[start]).then_some(at + 1),
        }
    }
}
