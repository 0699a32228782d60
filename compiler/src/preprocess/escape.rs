//! Escape sequences, for the few literals that directives look into.

/// Reads the escape sequence after a backslash, and gives its value.
fn escape(rest: &mut &[u8]) -> u32 {
    let (radix, most) = match rest.first() {
        Some(b'0'..=b'7') => (8, 3),
        Some(b'x') => (16, usize::MAX),
        Some(b'u') => (16, 4),
        Some(b'U') => (16, 8),
        _ => {
            let letter = rest.split_off_first().copied().unwrap_or(b'\\');
            let named = b"abefnrtv".iter().position(|&name| name == letter);
            return named.map_or(letter, |index| b"\x07\x08\x1b\x0c\n\r\t\x0b"[index]).into();
        }
    };
    *rest = &rest[usize::from(radix == 16)..];
    let digits = rest.iter().take(most).map_while(|&byte| char::from(byte).to_digit(radix));
    let (value, length) = digits
        .fold((0_u32, 0), |(value, length), digit| (value.wrapping_mul(radix) | digit, length + 1));
    *rest = &rest[length..];
    value
}

/// The bytes that the contents of a literal without a prefix stand for.
pub(crate) fn bytes(mut contents: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(contents.len());
    while let Some(&byte) = contents.split_off_first() {
        match (byte, contents.first()) {
            (b'\\', Some(b'u' | b'U')) => {
                let character =
                    char::from_u32(escape(&mut contents)).unwrap_or(char::REPLACEMENT_CHARACTER);
                bytes.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
            }
            (b'\\', _) => bytes.push(escape(&mut contents) as u8),
            _ => bytes.push(byte),
        }
    }
    bytes
}

/// The characters that the contents of a literal with a prefix stand for.
pub(super) fn characters(mut contents: &[u8]) -> Vec<u32> {
    let mut characters = Vec::new();
    while !contents.is_empty() {
        let (plain, rest) =
            contents.split_at(memchr::memchr(b'\\', contents).unwrap_or(contents.len()));
        characters.extend(String::from_utf8_lossy(plain).chars().map(u32::from));
        contents = rest;
        if contents.split_off_first().is_some() {
            characters.push(escape(&mut contents));
        }
    }
    characters
}

/// The text between the quotes of a string literal.
pub(super) fn contents(literal: &[u8]) -> &[u8] {
    &literal[memchr::memchr(b'"', literal).map_or(0, |quote| quote + 1)..literal.len() - 1]
}
