//! The headers that belong to the compiler rather than to the C library. They lie in the executable.

macro_rules! headers {
    ($($name:literal,)*) => {
        &[$(($name, include_str!(concat!("../../include/", $name))),)*]
    };
}

/// rcc's own headers, each with its name.
pub(crate) const HEADERS: &[(&str, &str)] = headers![
    "cet.h",
    "cpuid.h",
    "float.h",
    "iso646.h",
    "limits.h",
    "stdalign.h",
    "stdarg.h",
    "stdatomic.h",
    "stdbool.h",
    "stdckdint.h",
    "stddef.h",
    "stdint.h",
    "stdnoreturn.h",
    "unwind.h",
];
