//! The headers that belong to the compiler rather than to the C library. They lie in the executable.

macro_rules! headers {
    ($($name:literal,)* x86: $($file:literal $(| $alias:literal)*,)*) => {
        &[
            $(($name, include_str!(concat!("../../include/", $name))),)*
            $(
                ($file, include_str!(concat!("../../include/x86/", $file))),
                $(($alias, concat!("#include <", $file, ">\n")),)*
            )*
        ]
    };
}

/// rcc's own headers, each with its name. One after a `|` only includes the first.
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
    x86:
    "rcc_intrinsics.h" | "popcntintrin.h",
    "mm_malloc.h",
    "mmintrin.h",
    "xmmintrin.h",
    "emmintrin.h" | "wmmintrin.h" | "shaintrin.h",
    "pmmintrin.h",
    "tmmintrin.h",
    "smmintrin.h" | "nmmintrin.h",
    "avxintrin.h" | "avx2intrin.h" | "fmaintrin.h" | "f16cintrin.h",
    "avx512fintrin.h" | "avx512vlintrin.h" | "avx512bwintrin.h" | "avx512dqintrin.h",
    "x86gprintrin.h" | "bmiintrin.h" | "bmi2intrin.h" | "lzcntintrin.h" | "adxintrin.h",
    "immintrin.h" | "x86intrin.h",
];
