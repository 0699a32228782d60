//! The functions of the C library that also answer to a `__builtin_` name.

use super::{Scalar, Signature};

pub(super) fn signature(name: &[u8]) -> Option<Signature> {
    let plain = strings(name).or_else(|| services(name)).or_else(|| fortified(name));
    plain.map(Signature::new).or_else(|| {
        Scalar::floating_stems(name)
            .find_map(|(stem, ty)| Some(Signature::of_family(mathematics(stem)?, ty)))
    })
}

fn strings(name: &[u8]) -> Option<&'static str> {
    Some(match name {
        b"memcpy" | b"memmove" | b"mempcpy" => "p:pPz",
        b"memset" => "p:piz",
        b"memcmp" | b"bcmp" => "i:PPz",
        b"memchr" => "p:Piz",
        b"bzero" => "v:pz",
        b"bcopy" => "v:Ppz",
        b"strlen" => "z:S",
        b"strnlen" => "z:Sz",
        b"strcpy" | b"stpcpy" | b"strcat" => "s:sS",
        b"strncpy" | b"stpncpy" | b"strncat" => "s:sSz",
        b"strcmp" | b"strcasecmp" => "i:SS",
        b"strncmp" | b"strncasecmp" => "i:SSz",
        b"strchr" | b"strrchr" | b"index" | b"rindex" => "s:Si",
        b"strstr" | b"strpbrk" => "s:SS",
        b"strspn" | b"strcspn" => "z:SS",
        b"strdup" => "s:S",
        b"strndup" => "s:Sz",
        b"iswalnum" | b"iswalpha" | b"iswblank" | b"iswcntrl" | b"iswdigit" | b"iswgraph" => "i:u",
        b"iswlower" | b"iswprint" | b"iswpunct" | b"iswspace" | b"iswupper" | b"iswxdigit" => "i:u",
        b"towlower" | b"towupper" => "u:u",
        b"strftime" => "z:szSP",
        b"gettext" => "s:S",
        b"dgettext" => "s:SS",
        b"dcgettext" => "s:SSi",
        b"isalnum" | b"isalpha" | b"isascii" | b"isblank" | b"iscntrl" | b"isdigit"
        | b"isgraph" | b"islower" => "i:i",
        b"isprint" | b"ispunct" | b"isspace" | b"isupper" | b"isxdigit" | b"tolower"
        | b"toupper" | b"toascii" => "i:i",
        _ => return None,
    })
}

fn services(name: &[u8]) -> Option<&'static str> {
    Some(match name {
        b"abort" => "v:",
        b"exit" | b"_exit" | b"_Exit" => "v:i",
        b"malloc" => "p:z",
        b"calloc" | b"aligned_alloc" => "p:zz",
        b"realloc" => "p:pz",
        b"posix_memalign" => "i:pzz",
        b"free" => "v:p",
        b"fork" => "i:",
        b"execl" | b"execlp" | b"execle" => "i:SS.",
        b"execv" | b"execvp" => "i:SP",
        b"execve" => "i:SPP",
        b"printf" | b"scanf" => "i:S.",
        b"fprintf" | b"fscanf" => "i:pS.",
        b"sprintf" => "i:sS.",
        b"snprintf" => "i:szS.",
        b"sscanf" => "i:SS.",
        b"vprintf" | b"vscanf" => "i:Sa",
        b"vfprintf" | b"vfscanf" => "i:pSa",
        b"vsprintf" => "i:sSa",
        b"vsnprintf" => "i:szSa",
        b"vsscanf" => "i:SSa",
        b"putchar" | b"putchar_unlocked" => "i:i",
        b"puts" => "i:S",
        b"putc" | b"fputc" | b"putc_unlocked" | b"fputc_unlocked" => "i:ip",
        b"fputs" | b"fputs_unlocked" => "i:Sp",
        b"fwrite" | b"fwrite_unlocked" => "z:Pzzp",
        _ => return None,
    })
}

/// The checking variants behind `_FORTIFY_SOURCE`, which also take the destination's size.
fn fortified(name: &[u8]) -> Option<&'static str> {
    Some(match name.strip_prefix(b"__")?.strip_suffix(b"_chk")? {
        b"memcpy" | b"memmove" | b"mempcpy" => "p:pPzz",
        b"memset" => "p:pizz",
        b"strcpy" | b"stpcpy" | b"strcat" => "s:sSz",
        b"strncpy" | b"stpncpy" | b"strncat" => "s:sSzz",
        b"sprintf" => "i:sizS.",
        b"snprintf" => "i:szizS.",
        b"vsprintf" => "i:sizSa",
        b"vsnprintf" => "i:szizSa",
        b"printf" => "i:iS.",
        b"fprintf" => "i:piS.",
        b"vprintf" => "i:iSa",
        b"vfprintf" => "i:piSa",
        _ => return None,
    })
}

/// The families of `<math.h>` and `<complex.h>`, by the name of their `double` member.
fn mathematics(stem: &[u8]) -> Option<&'static str> {
    Some(match stem {
        b"sin" | b"cos" | b"tan" | b"asin" | b"acos" | b"atan" => "x:x",
        b"sinh" | b"cosh" | b"tanh" | b"asinh" | b"acosh" | b"atanh" => "x:x",
        b"exp" | b"exp2" | b"exp10" | b"expm1" | b"log" | b"log2" | b"log10" | b"log1p"
        | b"logb" => "x:x",
        b"sqrt" | b"cbrt" | b"erf" | b"erfc" | b"lgamma" | b"tgamma" => "x:x",
        b"ceil" | b"floor" | b"trunc" | b"round" | b"roundeven" | b"rint" | b"nearbyint" => "x:x",
        b"atan2" | b"pow" | b"hypot" | b"fmod" | b"remainder" => "x:xx",
        b"fdim" | b"fmax" | b"fmin" | b"nextafter" => "x:xx",
        b"fma" => "x:xxx",
        b"j0" | b"j1" | b"y0" | b"y1" | b"gamma" | b"significand" => "x:x",
        b"jn" | b"yn" => "x:ix",
        b"drem" | b"scalb" => "x:xx",
        b"nexttoward" => "x:xD",
        b"ldexp" | b"scalbn" => "x:xi",
        b"scalbln" => "x:xl",
        b"frexp" => "x:xI",
        b"modf" => "x:xX",
        b"remquo" => "x:xxI",
        b"sincos" => "v:xXX",
        b"ilogb" => "i:x",
        b"lrint" | b"lround" => "l:x",
        b"llrint" | b"llround" => "L:x",
        b"cabs" | b"carg" => "x:c",
        b"csin" | b"ccos" | b"ctan" | b"casin" | b"cacos" | b"catan" => "c:c",
        b"csinh" | b"ccosh" | b"ctanh" | b"casinh" | b"cacosh" | b"catanh" => "c:c",
        b"cexp" | b"clog" | b"csqrt" | b"cproj" => "c:c",
        b"cpow" => "c:cc",
        _ => return None,
    })
}
