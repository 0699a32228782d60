//! Cuts the template of an extended `asm` into text and references to operands.

use super::Dialect;
use crate::ir::{Fragment, Syntax};

/// `names` has an entry for each operand, in the order of their numbers.
pub(crate) fn parse(
    mut text: &[u8],
    names: &[Option<&str>],
    dialect: &Dialect,
    syntax: Syntax,
) -> Result<Vec<Fragment>, String> {
    let mut fragments = Vec::new();
    // The number of the choice at hand, within braces.
    let mut choice = None;
    while let [first, rest @ ..] = text {
        let (fragment, length) = match (first, rest) {
            (b'{' | b'|' | b'}', _)
                if dialect.has_choices && (*first == b'{') == choice.is_none() =>
            {
                choice = (*first != b'}').then(|| choice.map_or(0, |number| number + 1));
                text = rest;
                continue;
            }
            (b'%', [escaped @ (b'%' | b'{' | b'|' | b'}'), ..]) => {
                (Fragment::Text(vec![*escaped]), 2)
            }
            (b'%', [b'=', ..]) => (Fragment::Unique, 2),
            (b'%', _) => operand(rest, names).map(|(fragment, length)| (fragment, length + 1))?,
            _ => {
                let length = 1 + rest.iter().take_while(|byte| !b"%{|}".contains(byte)).count();
                (Fragment::Text(text[..length].to_vec()), length)
            }
        };
        if choice.is_none_or(|number| number == syntax as usize) {
            fragments.push(fragment);
        }
        text = &text[length..];
    }
    match choice {
        None => Ok(fragments),
        Some(_) => Err("a '{' in the template has no '}'; write '%{' for the brace itself".into()),
    }
}

/// What follows a `%`.
fn operand(text: &[u8], names: &[Option<&str>]) -> Result<(Fragment, usize), String> {
    let modifier = text.first().copied().filter(u8::is_ascii_alphabetic).map(char::from);
    let start = usize::from(modifier.is_some());
    let shown = |length: usize| text[..length.min(text.len())].escape_ascii().to_string();
    match reference(&text[start..], names) {
        Some((index, length)) if index < names.len() => {
            Ok((Fragment::Operand { index, modifier }, start + length))
        }
        Some((_, length)) => {
            Err(format!("'%{}' in the template names no operand", shown(start + length)))
        }
        None => Err(format!(
            "'%{}' in the template is no reference to an operand; write '%%' for a '%'",
            shown(text.iter().take_while(|byte| byte.is_ascii_alphanumeric()).count().max(1))
        )),
    }
}

/// Reads `3` or `[name]`, and returns the operand's number and the length of the text. The number
/// is too large if there is no such operand.
pub(super) fn reference(text: &[u8], names: &[Option<&str>]) -> Option<(usize, usize)> {
    if let [b'[', rest @ ..] = text {
        let name = &rest[..memchr::memchr(b']', rest)?];
        let index = names.iter().position(|it| it.map(str::as_bytes) == Some(name));
        return Some((index.unwrap_or(usize::MAX), name.len() + 2));
    }
    let length = text.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let index = String::from_utf8_lossy(&text[..length]).parse().unwrap_or(usize::MAX);
    (length > 0).then_some((index, length))
}
