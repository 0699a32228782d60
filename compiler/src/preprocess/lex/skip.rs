//! Passes over text that yields no tokens: line splices, comments and the rest of a line.

use super::wide;

pub(super) const fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\r' | 0x0b | 0x0c)
}

/// The offset after the line splices at `at`. Like gcc, it allows blanks after the backslash.
#[inline]
pub(super) fn splices(text: &[u8], mut at: usize) -> usize {
    while text[at] == b'\\' {
        let blanks = text[at + 1..].iter().take_while(|&&byte| is_blank(byte)).count();
        if text[at + 1 + blanks] != b'\n' {
            break;
        }
        at += blanks + 2;
    }
    at
}

/// The offset of the backslash that splices away the newline at `at`, if there is one.
#[inline]
fn splice_ending_at(text: &[u8], at: usize) -> Option<usize> {
    let last = text[..at].iter().rposition(|&byte| !is_blank(byte))?;
    (text[at] == b'\n' && text[last] == b'\\').then_some(last)
}

/// The offset after the `*/` that closes a comment whose text starts at `start`.
#[inline]
pub(super) fn block_comment(text: &[u8], start: usize, end: usize) -> Option<usize> {
    let mut at = start;
    while at < end {
        let slash = wide::find_slash(text, at);
        let mut before = slash - 1;
        while text[before] == b'\n'
            && let Some(backslash) = splice_ending_at(text, before)
        {
            before = backslash - 1;
        }
        at = slash + 1;
        if text[before] == b'*' && text[slash] == b'/' && before >= start {
            return Some(at);
        }
    }
    None
}

/// The offset of the newline that ends a `//` comment, or `end`.
pub(super) fn line_comment(text: &[u8], mut at: usize, end: usize) -> usize {
    while at < end {
        at = wide::find(text, at, [b'\n', 0]);
        if text[at] == b'\n' && splice_ending_at(text, at).is_none() {
            return at;
        }
        at += 1;
    }
    end
}

/// The offset after a literal whose quote is at `start`, or else that of the end of its line.
pub(super) fn literal(text: &[u8], start: usize, end: usize) -> Result<usize, usize> {
    let mut at = start + 1;
    while at < end {
        at = wide::find(text, at, [text[start], b'\\', b'\n', 0]);
        match text[at] {
            b'\n' => return Err(at),
            0 => at += 1,
            b'\\' => match splices(text, at) {
                after if after != at => at = after,
                _ => {
                    at = splices(text, at + 1);
                    at += usize::from(text[at] != b'\n');
                }
            },
            _ => return Ok(at + 1),
        }
    }
    Err(end)
}

/// The offset of the newline that ends the logical line, or `end`.
///
/// The error is the offset of a comment that is never closed.
#[inline]
pub(super) fn line(text: &[u8], at: usize, end: usize) -> Result<usize, usize> {
    let (code_end, comment) = code_of_line(text, at, end)?;
    Ok(comment.map_or(code_end, |second| line_comment(text, second + 1, end)))
}

/// Like [`line`], but stops at a `//` comment, and then also gives the offset of its second slash.
#[inline]
pub(super) fn code_of_line(
    text: &[u8],
    mut at: usize,
    end: usize,
) -> Result<(usize, Option<usize>), usize> {
    while at < end {
        at = wide::find(text, at, [b'\n', b'/', b'"', b'\'', b'\\', 0]);
        at = match text[at] {
            b'\n' => return Ok((at, None)),
            b'/' => {
                let second = splices(text, at + 1);
                match text[second] {
                    b'*' => block_comment(text, second + 1, end).ok_or(at)?,
                    b'/' => return Ok((at, Some(second))),
                    _ => second,
                }
            }
            b'\\' => splices(text, at).max(at + 1),
            0 => at + 1,
            _ => literal(text, at, end).unwrap_or_else(|line_end| line_end),
        };
    }
    Ok((end, None))
}
