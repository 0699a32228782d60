//! The lexer's fast path, for tokens that are plain ASCII and hold no line splice.
//!
//! It gives up on anything else, without moving, and [`super::general`] starts over.

use super::{Cursor, Mode, skip, wide};
use crate::source::{Loc, Names, Token, TokenFlags, TokenKind};

/// The bytes after a word or number that may make it part of something longer.
static MAY_CONTINUE: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0;
    while byte < table.len() {
        table[byte] = matches!(byte as u8, b'\\' | b'$' | b'\'' | b'"' | 0x80..);
        byte += 1;
    }
    table
};

/// The longest punctuator that three bytes start with, and its length. Knows no digraphs.
#[inline(always)]
pub(super) fn punctuator(bytes: [u8; 3]) -> Option<(TokenKind, usize)> {
    use TokenKind::*;
    Some(match bytes {
        [b'(', ..] => (LParen, 1),
        [b')', ..] => (RParen, 1),
        [b'[', ..] => (LBracket, 1),
        [b']', ..] => (RBracket, 1),
        [b'{', ..] => (LBrace, 1),
        [b'}', ..] => (RBrace, 1),
        [b',', ..] => (Comma, 1),
        [b';', ..] => (Semicolon, 1),
        [b'?', ..] => (Question, 1),
        [b'~', ..] => (Tilde, 1),
        [b':', ..] => (Colon, 1),
        [b'.', b'.', b'.'] => (Ellipsis, 3),
        [b'.', ..] => (Dot, 1),
        [b'-', b'>', _] => (Arrow, 2),
        [b'-', b'-', _] => (MinusMinus, 2),
        [b'-', b'=', _] => (MinusAssign, 2),
        [b'-', ..] => (Minus, 1),
        [b'+', b'+', _] => (PlusPlus, 2),
        [b'+', b'=', _] => (PlusAssign, 2),
        [b'+', ..] => (Plus, 1),
        [b'*', b'=', _] => (StarAssign, 2),
        [b'*', ..] => (Star, 1),
        [b'/', b'=', _] => (SlashAssign, 2),
        [b'/', ..] => (Slash, 1),
        [b'%', b'=', _] => (PercentAssign, 2),
        [b'%', ..] => (Percent, 1),
        [b'&', b'&', _] => (AmpAmp, 2),
        [b'&', b'=', _] => (AmpAssign, 2),
        [b'&', ..] => (Amp, 1),
        [b'|', b'|', _] => (PipePipe, 2),
        [b'|', b'=', _] => (PipeAssign, 2),
        [b'|', ..] => (Pipe, 1),
        [b'^', b'=', _] => (CaretAssign, 2),
        [b'^', ..] => (Caret, 1),
        [b'!', b'=', _] => (Ne, 2),
        [b'!', ..] => (Bang, 1),
        [b'=', b'=', _] => (EqEq, 2),
        [b'=', ..] => (Assign, 1),
        [b'<', b'<', b'='] => (ShlAssign, 3),
        [b'<', b'<', _] => (Shl, 2),
        [b'<', b'=', _] => (Le, 2),
        [b'<', ..] => (Lt, 1),
        [b'>', b'>', b'='] => (ShrAssign, 3),
        [b'>', b'>', _] => (Shr, 2),
        [b'>', b'=', _] => (Ge, 2),
        [b'>', ..] => (Gt, 1),
        [b'#', b'#', _] => (HashHash, 2),
        [b'#', ..] => (Hash, 1),
        _ => return None,
    })
}

#[inline(always)]
pub(super) fn scan(cursor: &mut Cursor, text: &[u8], names: &mut Names) -> Option<Token> {
    let mut at = cursor.at;
    let mut flags =
        TokenFlags::from_bits_retain(u8::from(text[at] == b' ') * TokenFlags::SPACED.bits());
    at += usize::from(text[at] == b' ');
    loop {
        let window = wide::window(text, at);
        let mut token = Token { flags, ..Token::new(TokenKind::End, Loc::from_raw(at as u32)) };
        let end = match *window {
            [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => {
                let end = wide::skip_word(text, at);
                if MAY_CONTINUE[usize::from(text[end])] {
                    return None;
                }
                let name = names.intern_scanned(window, &text[at..end]);
                (token.kind, token.data) = (names.kind(name), name.raw());
                end
            }
            [b'\n', ..] if cursor.mode == Mode::Directive => at,
            [b'\n', ..] => {
                flags = TokenFlags::SPACED | TokenFlags::LINE_START;
                at = wide::skip_indent(text, at + 1);
                continue;
            }
            [b' ' | b'\t' | b'\r', ..] => {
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
            [b'.', b'.' | b'0'..=b'9', ..]
            | [b'<', b':' | b'%', ..]
            | [b':', b'>', ..]
            | [b'%', b':' | b'>', ..] => return None,
            [b'#', ..] if cursor.at == cursor.start => return None,
            [first, second, third, ..] => {
                let (kind, length) = punctuator([first, second, third])?;
                if window[length] == b'\\' {
                    return None;
                }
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
