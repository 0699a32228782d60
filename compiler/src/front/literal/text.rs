//! Character constants and string literals. Narrow text keeps the source's bytes; wide text is read
//! as UTF-8 and stored as UTF-16 or UTF-32.

use smallvec::SmallVec;

use crate::diagnostics::Warning;
use crate::front::ast::{ExprId, ExprKind};
use crate::front::check::pedantic;
use crate::front::constant::Bits;
use crate::front::context::{Context, error, reject, warning};
use crate::front::initializer::decode;
use crate::front::types::{IntKind, Length, Qualifiers, Type};
use crate::source::{Standard, Token};
use crate::target::Endian;

pub(in crate::front) type Bytes = SmallVec<[u8; 128]>;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Prefix {
    None,
    Utf8,
    Utf16,
    Utf32,
    Wide,
}

impl Prefix {
    /// A literal's prefix, and the text between its quotes.
    fn split(spelling: &[u8]) -> (Self, &[u8]) {
        let (prefix, quoted) = match spelling {
            [b'u', b'8', rest @ ..] => (Self::Utf8, rest),
            [b'u', rest @ ..] => (Self::Utf16, rest),
            [b'U', rest @ ..] => (Self::Utf32, rest),
            [b'L', rest @ ..] => (Self::Wide, rest),
            _ => (Self::None, spelling),
        };
        (prefix, &quoted[1..quoted.len() - 1])
    }

    fn character_type(self, cx: &Context) -> Type {
        match self {
            Self::Utf8 if cx.at_least(Standard::C23) => Type::int(IntKind::UChar),
            Self::None | Self::Utf8 => Type::CHAR,
            Self::Utf16 => Type::int(IntKind::UShort),
            Self::Utf32 => Type::UINT,
            Self::Wide => cx.types.wchar_t(),
        }
    }
}

/// The array that adjacent string literals make.
pub(in crate::front) fn string(cx: &mut Context, pieces: &[Token]) -> ExprId {
    let mut prefix = Prefix::None;
    for &piece in pieces {
        match Prefix::split(cx.pp.spelling(piece)).0 {
            Prefix::None => {}
            other if prefix == Prefix::None || prefix == other => prefix = other,
            _ => {
                return reject!(
                    cx,
                    piece.loc,
                    [],
                    "string literals with different prefixes cannot be joined"
                );
            }
        }
    }
    let mut element = prefix.character_type(cx);
    let mut encoder = Encoder::new(cx, element);
    pieces.iter().for_each(|&piece| encoder.literal(cx, piece));
    if pedantic::heeds(cx, Warning::OverlengthStrings) {
        let most = if cx.at_least(Standard::C99) { 4095 } else { 509 };
        if encoder.bytes.len() / encoder.unit_size > most {
            let what = format!("relying on a string of more than {most} characters");
            cx.pp.disallow(Warning::OverlengthStrings, None, pieces[0].loc, &what);
        }
    }
    if cx.pp.diagnostics.has_const_strings() {
        element = element.with(Qualifiers::CONST);
    }
    encoder.unit(0);
    let ty =
        cx.types.array_of(element, Length::Fixed((encoder.bytes.len() / encoder.unit_size) as u64));
    let bytes = cx.tree.add_list(&encoder.bytes);
    cx.node(ExprKind::String(bytes), ty, pieces[0].loc)
}

/// The bytes, without a terminator, of string literals that are text for the compiler itself.
pub(in crate::front) fn narrow_string(cx: &mut Context, pieces: &[Token]) -> Bytes {
    let mut encoder = Encoder::new(cx, Type::CHAR);
    pieces.iter().for_each(|&piece| encoder.literal(cx, piece));
    encoder.bytes
}

pub(in crate::front) fn character(cx: &mut Context, token: Token) -> ExprId {
    let prefix = Prefix::split(cx.pp.spelling(token)).0;
    let element = prefix.character_type(cx);
    let mut encoder = Encoder::new(cx, element);
    encoder.literal(cx, token);
    let Some(last) = encoder.bytes.rchunks(encoder.unit_size).next() else {
        return reject!(cx, token.loc, [], "empty character constant");
    };
    let (bits, read_as) = match prefix {
        _ if encoder.bytes.len() == encoder.unit_size => (decode(last, encoder.endian), element),
        Prefix::None => {
            warning!(cx, Multichar, token.loc, "multi-character character constant");
            (encoder.bytes.iter().fold(0, |value, &byte| value << 8 | Bits::from(byte)), Type::INT)
        }
        Prefix::Wide => {
            warning!(
                cx,
                Multichar,
                token.loc,
                "all but the last character of this wide constant are ignored"
            );
            (decode(last, encoder.endian), element)
        }
        _ => return reject!(cx, token.loc, [], "character constant is too long for its type"),
    };
    let value = cx.types.integer(read_as).map_or(0, |range| range.wrap(bits as i128));
    cx.constant_node(
        value as Bits,
        if prefix == Prefix::None { Type::INT } else { element },
        token.loc,
    )
}

/// What is wrong with a literal.
enum Flaw {
    UnknownEscape(char),
    GnuEscape(char),
    EscapeOutOfRange,
    Invalid(&'static str),
}

/// Turns the text of literals into code units in the target's byte order.
struct Encoder {
    bytes: Bytes,
    unit_size: usize,
    endian: Endian,
    flaw: Option<Flaw>,
}

impl Encoder {
    fn new(cx: &Context, element: Type) -> Self {
        Self {
            bytes: Bytes::new(),
            unit_size: cx.types.size_of(element) as usize,
            endian: cx.types.target.endian,
            flaw: None,
        }
    }

    fn literal(&mut self, cx: &mut Context, token: Token) {
        let mut rest = Prefix::split(cx.pp.spelling(token)).1;
        while let Some(backslash) = memchr::memchr(b'\\', rest) {
            self.plain(&rest[..backslash]);
            rest = self.escape(&rest[backslash + 1..]);
        }
        self.plain(rest);
        let loc = token.loc;
        match self.flaw.take() {
            Some(Flaw::UnknownEscape(letter)) => {
                warning!(cx, UnknownEscape, loc, "unknown escape sequence '\\{letter}'");
            }
            Some(Flaw::EscapeOutOfRange) => {
                warning!(cx, Overflow, loc, "escape sequence is out of range").breach(true);
            }
            Some(Flaw::GnuEscape(letter)) => {
                pedantic::extension(cx, loc, &format!("the escape sequence '\\{letter}'"))
            }
            Some(Flaw::Invalid(message)) => _ = error!(cx, loc, "{message}"),
            None => {}
        }
    }

    fn plain(&mut self, text: &[u8]) {
        if self.unit_size == 1 {
            return self.bytes.extend_from_slice(text);
        }
        match str::from_utf8(text) {
            Ok(text) => text.chars().for_each(|character| self.character(character)),
            Err(_) => self.invalid("a wide literal must be saved as UTF-8, and this one is not"),
        }
    }

    /// Encodes the escape sequence that `text` starts with, after its backslash, and returns the rest.
    fn escape<'text>(&mut self, text: &'text [u8]) -> &'text [u8] {
        let Some((&letter, rest)) = text.split_first() else { return text };
        let unit = match letter {
            b'0'..=b'7' => return self.numeric_escape(text, 8, 3),
            b'x' => return self.numeric_escape(rest, 16, usize::MAX),
            b'u' => return self.universal_name(rest, 4),
            b'U' => return self.universal_name(rest, 8),
            b'a' => 7,
            b'b' => 8,
            b't' => b'\t',
            b'n' => b'\n',
            b'v' => 11,
            b'f' => 12,
            b'r' => b'\r',
            b'e' | b'E' => 27,
            b'\\' | b'\'' | b'"' | b'?' | b'(' | b'[' | b'{' | b'%' => letter,
            _ => {
                self.note(Flaw::UnknownEscape(letter.into()));
                return text;
            }
        };
        if matches!(letter, b'e' | b'E' | b'(' | b'[' | b'{' | b'%') {
            self.note(Flaw::GnuEscape(letter.into()));
        }
        self.unit(unit.into());
        rest
    }

    fn numeric_escape<'text>(&mut self, text: &'text [u8], radix: u32, most: usize) -> &'text [u8] {
        let (value, length) = leading_digits(text, radix, most);
        if length == 0 {
            self.invalid("'\\x' is not followed by a hexadecimal digit");
        } else if value >> (8 * self.unit_size) != 0 {
            self.note(Flaw::EscapeOutOfRange);
        }
        self.unit(value as u32);
        &text[length..]
    }

    fn universal_name<'text>(&mut self, text: &'text [u8], digits: usize) -> &'text [u8] {
        let (value, length) = leading_digits(text, 16, digits);
        match char::from_u32(value as u32) {
            _ if length < digits => self.invalid("incomplete universal character name"),
            Some(character) => self.character(character),
            None => self.invalid("universal character name does not name a character"),
        }
        &text[length..]
    }

    /// Keeps the first flaw that matters without `-pedantic`.
    fn note(&mut self, flaw: Flaw) {
        if matches!(self.flaw, None | Some(Flaw::GnuEscape(_))) {
            self.flaw = Some(flaw);
        }
    }

    /// Notes an error, with a unit in its place so that no second one follows.
    fn invalid(&mut self, message: &'static str) {
        self.flaw = Some(Flaw::Invalid(message));
        self.unit(0);
    }

    fn character(&mut self, character: char) {
        match self.unit_size {
            1 => self.bytes.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes()),
            2 => {
                character.encode_utf16(&mut [0; 2]).iter().for_each(|&unit| self.unit(unit.into()))
            }
            _ => self.unit(character.into()),
        }
    }

    fn unit(&mut self, unit: u32) {
        match self.endian {
            _ if self.unit_size == 1 => self.bytes.push(unit as u8),
            Endian::Little => self.bytes.extend_from_slice(&unit.to_le_bytes()[..self.unit_size]),
            Endian::Big => self.bytes.extend_from_slice(&unit.to_be_bytes()[4 - self.unit_size..]),
        }
    }
}

/// The value and the number of up to `most` digits at the start of `text`.
fn leading_digits(text: &[u8], radix: u32, most: usize) -> (u64, usize) {
    let digits = text.iter().take(most).map_while(|&byte| char::from(byte).to_digit(radix));
    digits.fold((0, 0), |(value, length): (u64, usize), digit| {
        (value.wrapping_mul(radix.into()) + u64::from(digit), length + 1)
    })
}
