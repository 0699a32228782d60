//! Integer and floating constants, from preprocessing numbers.

use crate::front::ast::{ExprId, ExprKind};
use crate::front::check::pedantic;
use crate::front::constant::{Bits, float};
use crate::front::context::{Context, reject, warning};
use crate::front::types::{FloatKind, IntKind, Integer, Type, Types};
use crate::source::{Standard, Token};

/// The constant that a number token spells.
#[inline]
pub(in crate::front) fn number(cx: &mut Context, token: Token) -> ExprId {
    match small_decimal(cx.pp.spelling(token)) {
        Some(value) => cx.node(ExprKind::Constant(value), Type::INT, token.loc),
        None => any_number(cx, token),
    }
}

/// Most constants are decimal, without a suffix, and too short to overflow an `int`.
#[inline]
fn small_decimal(text: &[u8]) -> Option<u64> {
    if text.len() > 9 || (text.len() > 1 && text[0] == b'0') {
        return None;
    }
    text.iter().try_fold(0, |value, &digit| {
        digit.is_ascii_digit().then(|| value * 10 + u64::from(digit - b'0'))
    })
}

fn any_number(cx: &mut Context, token: Token) -> ExprId {
    let standard = cx.options.dialect.standard;
    let text = String::from_utf8_lossy(cx.pp.spelling(token));
    let text = if text.contains('\'') { text.replace('\'', "").into() } else { text };
    let Number { bits, ty, imaginary, too_large } = match read(&mut cx.types, &text, standard) {
        Ok(number) => number,
        Err(message) => return reject!(cx, token.loc, [], "{message}"),
    };
    if too_large {
        warning!(cx, Overflow, token.loc, "constant is too large for its type, {}", cx.quote(ty));
    }
    if cx.pp.checks_numbers() && !cx.in_extension {
        cx.pp.check_number(token);
        if ty == Type::int(IntKind::Int128) && standard >= Standard::C99 {
            pedantic::extension(cx, token.loc, "a decimal constant that no signed type holds");
        }
    }
    let value = cx.constant_node(bits, ty, token.loc);
    if !imaginary {
        return value;
    }
    let (real, complex) = (cx.constant_node(0, ty, token.loc), cx.types.complex_of(ty));
    cx.node(ExprKind::MakeComplex { real, imaginary: value }, complex, token.loc)
}

struct Number {
    bits: Bits,
    ty: Type,
    imaginary: bool,
    too_large: bool,
}

fn read(types: &mut Types, text: &str, standard: Standard) -> Result<Number, String> {
    let (radix, start) = match text.as_bytes() {
        [b'0', b'x' | b'X', next, ..] if next.is_ascii_hexdigit() || *next == b'.' => (16, 2),
        [b'0', b'b' | b'B', b'0' | b'1', ..] => (2, 2),
        [b'0', ..] => (8, 0),
        _ => (10, 0),
    };
    let end = skip_digits(text, start, radix.max(10));
    match (radix, text.as_bytes().get(end)) {
        (8 | 10, Some(b'.' | b'e' | b'E')) => floating(types, text, end, 10),
        (16, Some(b'.' | b'p' | b'P')) => floating(types, text, end, 16),
        _ => integer(types, &text[start..end], radix, &text[end..], standard),
    }
}

fn skip_digits(text: &str, start: usize, radix: u32) -> usize {
    start + text.bytes().skip(start).take_while(|&byte| char::from(byte).is_digit(radix)).count()
}

/// Splits GNU C's `i` or `j` off either end of a suffix.
fn strip_imaginary(suffix: &str) -> (&str, bool) {
    const MARKS: [char; 4] = ['i', 'I', 'j', 'J'];
    suffix
        .strip_prefix(MARKS)
        .or_else(|| suffix.strip_suffix(MARKS))
        .map_or((suffix, false), |rest| (rest, true))
}

fn integer(
    types: &mut Types,
    digits: &str,
    radix: u32,
    suffix: &str,
    standard: Standard,
) -> Result<Number, String> {
    if let Some(digit) = digits.chars().find(|digit| !digit.is_digit(radix)) {
        return Err(format!(
            "invalid digit '{digit}' in {} constant",
            if radix == 8 { "octal" } else { "binary" }
        ));
    }
    let out_of_range = || "integer constant is too large for any integer type".to_owned();
    let bits = u128::from_str_radix(digits, radix).map_err(|_| out_of_range())?;
    let (rest, imaginary) = strip_imaginary(suffix);
    let length = rest.strip_prefix(['u', 'U']).or_else(|| rest.strip_suffix(['u', 'U']));
    let unsigned = length.is_some();
    let least = match length.unwrap_or(rest) {
        "" => IntKind::Int,
        "l" | "L" => IntKind::Long,
        "ll" | "LL" => IntKind::LongLong,
        "wb" | "WB" => {
            let width = (128 - bits.leading_zeros()).max(1) + u32::from(!unsigned);
            if width > types.max_bit_int_width() {
                return Err(out_of_range());
            }
            let ty = types.bit_int(Integer { bits: width as u8, signed: !unsigned });
            return Ok(Number { bits, ty, imaginary, too_large: false });
        }
        _ => return Err(format!("invalid suffix '{suffix}' on integer constant")),
    };
    let allows = |kind: IntKind| match types.int_range(kind).signed {
        true => !unsigned,
        false => unsigned || radix != 10 || (standard < Standard::C99 && kind > IntKind::UInt),
    };
    let value = i128::from(u64::try_from(bits).map_err(|_| out_of_range())?);
    let mut kinds = IntKind::ALL[least as usize..=IntKind::ULongLong as usize].iter().copied();
    let fitting = kinds.find(|&kind| allows(kind) && types.int_range(kind).holds(value));
    // gcc gives a decimal constant beyond `long long` the next signed type, where there is one.
    let widest = if types.has_int128() { IntKind::Int128 } else { IntKind::ULongLong };
    Ok(Number { bits, ty: Type::int(fitting.unwrap_or(widest)), imaginary, too_large: false })
}

fn floating(types: &Types, text: &str, mut end: usize, radix: u32) -> Result<Number, String> {
    if text[end..].starts_with('.') {
        end = skip_digits(text, end + 1, radix);
    }
    if text[end..].starts_with(if radix == 16 { ['p', 'P'] } else { ['e', 'E'] }) {
        let digits = end + 1 + usize::from(text[end + 1..].starts_with(['+', '-']));
        end = skip_digits(text, digits, 10);
        if end == digits {
            return Err("exponent has no digits".into());
        }
    } else if radix == 16 {
        return Err("hexadecimal floating constant requires an exponent".into());
    }
    let (suffix, imaginary) = strip_imaginary(&text[end..]);
    let kind = match suffix {
        "" | "d" | "D" => FloatKind::Double,
        "f" | "F" => FloatKind::Float,
        "l" | "L" | "w" | "W" => FloatKind::LongDouble,
        "f32" | "F32" => FloatKind::Float32,
        "f64" | "F64" => FloatKind::Float64,
        "f32x" | "F32x" => FloatKind::Float32x,
        "f64x" | "F64x" if types.has_float128() => FloatKind::Float64x,
        "f128" | "F128" | "q" | "Q" if types.has_float128() => FloatKind::Float128,
        _ => return Err(format!("invalid suffix '{}' on floating constant", &text[end..])),
    };
    let format = types.format_of(kind);
    let bits = float::parse(format, &text[..end]).ok_or("invalid floating constant")?;
    Ok(Number {
        bits,
        ty: Type::float(kind),
        imaginary,
        too_large: bits == float::infinity(format),
    })
}
