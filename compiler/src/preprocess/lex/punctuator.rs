//! Recognises punctuators (C23 6.4.7), by their grammar or by a table made from it.

use crate::source::TokenKind;

/// The longest punctuator that three bytes start with, and its length. Knows no digraphs.
pub(super) const fn longest(bytes: [u8; 3]) -> Option<(TokenKind, usize)> {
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

/// The bytes that matter in or right after a punctuator. Digits count as `0`, all others as a space.
const REPRESENTATIVES: &[u8] = b" 0\\()[]{},;?~:.-+*/%&|^!=<>#";

/// For each byte, the index of its representative.
static CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut class = 0;
    while class < REPRESENTATIVES.len() {
        classes[REPRESENTATIVES[class] as usize] = class as u8;
        class += 1;
    }
    let mut digit = b'1';
    while digit <= b'9' {
        classes[digit as usize] = classes[b'0' as usize];
        digit += 1;
    }
    classes
};

/// For each pair of classes, the punctuator that it settles and its length, or else a length of 0.
static PAIRS: [[(TokenKind, u8); 32]; 32] = {
    let mut pairs = [[(TokenKind::Eof, 0); 32]; 32];
    let mut index = 0;
    while index < REPRESENTATIVES.len().pow(2) {
        let (first, second) = (index / REPRESENTATIVES.len(), index % REPRESENTATIVES.len());
        let bytes = [REPRESENTATIVES[first], REPRESENTATIVES[second], b' '];
        let is_open = matches!(
            bytes,
            [b'#', ..] | [b'/', b'*' | b'/', _] | [b'<', b'<', _] | [b'>', b'>', _]
        ) || is_unusual(bytes);
        if let (false, Some((kind, length))) = (is_open, longest(bytes)) {
            pairs[first][second] = (kind, length as u8);
        }
        index += 1;
    }
    pairs
};

/// Whether the bytes may start a digraph, a number, `...` or a punctuator with a splice in it.
pub(super) const fn is_unusual(bytes: [u8; 3]) -> bool {
    matches!(
        bytes,
        [b'.', b'0'..=b'9', _] | [b'.', b'.', 0..=b'-' | b'/'..=0xff] | [b'<', b':' | b'%', _] | [b':', b'>', _] | [b'%', b':' | b'>', _]
            | [b'.' | b':' | b'-' | b'+' | b'*' | b'/' | b'%' | b'&' | b'|' | b'^' | b'!' | b'=' | b'<' | b'>' | b'#', b'\\', _] | [b'<', b'<', b'\\'] | [b'>', b'>', b'\\']
    )
}

/// The punctuator that two bytes settle whatever follows, and its length. `#` is left out.
#[inline(always)]
pub(super) fn settled_by(first: u8, second: u8) -> Option<(TokenKind, usize)> {
    let class = |byte: u8| usize::from(CLASSES[usize::from(byte)]) % 32;
    let (kind, length) = PAIRS[class(first)][class(second)];
    (length != 0).then_some((kind, length.into()))
}
