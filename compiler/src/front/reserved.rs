//! Which edition of ISO C takes the name of each library function that rcc knows.
//!
//! Under a strict `-std=`, any other name is the program's to use.

use super::builtins::{Code, Scalar, library_signature};
use crate::source::Standard;

/// The first edition with the function `name`. The answer holds only for the names that are built in.
pub(super) fn since(name: &str) -> Option<Standard> {
    let stem = name.strip_suffix(['f', 'l']).unwrap_or(name);
    Some(match name {
        _ if is_outside(name) || is_outside(stem) || has_interchange_suffix(name) => return None,
        "strdup" | "strndup" => Standard::C23,
        _ if matches!(stem, "exp10" | "roundeven") => Standard::C23,
        "aligned_alloc" => Standard::C11,
        "iswblank" | "isblank" | "_Exit" | "snprintf" | "vsnprintf" => Standard::C99,
        "vscanf" | "vfscanf" | "vsscanf" | "llabs" | "imaxabs" => Standard::C99,
        _ if name.starts_with("isw") || name.starts_with("tow") => Standard::C94,
        "sin" | "cos" | "tan" | "asin" | "acos" | "atan" | "atan2" | "sinh" | "cosh" | "tanh" => {
            Standard::C89
        }
        "exp" | "log" | "log10" | "pow" | "sqrt" | "ceil" | "floor" | "fabs" => Standard::C89,
        "fmod" | "ldexp" | "frexp" | "modf" | "abs" | "labs" => Standard::C89,
        _ if is_mathematical(name) => Standard::C99,
        _ => Standard::C89,
    })
}

/// Whether `name` is a function, or a family of them, that only POSIX or glibc has.
fn is_outside(name: &str) -> bool {
    const NAMES: &str = "alloca bcmp bcopy bzero index rindex mempcpy stpcpy stpncpy strnlen \
        strcasecmp strncasecmp isascii toascii gettext dgettext dcgettext posix_memalign _exit fork \
        j0 j1 jn y0 y1 yn gamma drem scalb significand sincos";
    name.starts_with("exec") || name.ends_with("_unlocked") || NAMES.split(' ').any(|it| it == name)
}

fn has_interchange_suffix(name: &str) -> bool {
    ["f32", "f64", "f128", "f32x", "f64x", "q"].iter().any(|suffix| name.ends_with(suffix))
}

fn is_mathematical(name: &str) -> bool {
    use Scalar::{Double, Float, LongDouble};
    let is_floating =
        |code| matches!(code, Code::Complex(_) | Code::Scalar(Float | Double | LongDouble));
    library_signature(name.as_bytes()).is_some_and(|it| it.parameters().any(is_floating))
}
