//! The types that the attributes `vector_size` and `mode` make.

use crate::front::context::{Context, error};
use crate::front::types::{FloatFormat, FloatKind, Kind, Type};
use crate::source::Loc;

pub(super) fn vector(cx: &mut Context, element: Type, size: i128, loc: Loc) -> Type {
    let element_size = i128::from(cx.types.size_of(element));
    let is_element =
        matches!(cx.types.kind(element), Kind::Int(_) | Kind::Enum(_) | Kind::Float(_));
    match is_element.then(|| u16::try_from(size / element_size)) {
        Some(Ok(lanes)) if lanes.is_power_of_two() && size % element_size == 0 => {
            cx.types.vector_of(element, lanes)
        }
        _ if cx.types.is_error(element) => element,
        _ => {
            error!(
                cx,
                loc,
                "{size} bytes of {} make no vector: it takes a power of two of numbers, at most 32768",
                cx.quote(element)
            );
            Type::ERROR
        }
    }
}

/// The type like `ty` that has one of gcc's machine modes.
pub(super) fn with_mode(cx: &mut Context, ty: Type, mode: &str, loc: Loc) -> Option<Type> {
    if let Some(rest) = mode.strip_prefix('V') {
        let (lanes, element) = rest.split_at(rest.find(|letter: char| !letter.is_ascii_digit())?);
        let element = with_mode(cx, ty, element, loc)?;
        return Some(vector(
            cx,
            element,
            i128::from(lanes.parse::<u16>().ok()?) * i128::from(cx.types.size_of(element)),
            loc,
        ));
    }
    let size = match mode {
        "QI" | "byte" => 1,
        "HI" => 2,
        "SI" => 4,
        "DI" => 8,
        "TI" if cx.types.has_int128() => 16,
        "word" | "pointer" | "unwind_word" | "libgcc_cmp_return" | "libgcc_shift_count" => {
            cx.types.target.pointer_size.into()
        }
        _ => return with_floating_mode(cx, ty, mode),
    };
    if cx.types.pointee(ty).is_some() {
        return (cx.types.size_of(ty) == size).then_some(ty);
    }
    let kind = cx.types.int_of_size(size)?;
    Some(Type::int(if cx.types.integer(ty)?.signed { kind } else { kind.unsigned() }))
}

fn with_floating_mode(cx: &mut Context, ty: Type, mode: &str) -> Option<Type> {
    let is_x87 = cx.types.format_of(FloatKind::LongDouble) == FloatFormat::X87;
    let (precision, class) = mode.split_at_checked(1)?;
    let part = Type::float(match precision {
        "S" => FloatKind::Float,
        "D" => FloatKind::Double,
        "X" if is_x87 => FloatKind::LongDouble,
        "T" if is_x87 => FloatKind::Float128,
        "T" => FloatKind::LongDouble,
        _ => return None,
    });
    match (class, cx.types.kind(ty)) {
        ("F", Kind::Float(_)) => Some(part),
        ("C", Kind::Complex(_)) => Some(cx.types.complex_of(part)),
        _ => None,
    }
}
