//! What the functions of the C library do besides giving their results.
//!
//! The classes follow the library's manual rather than gcc's: `sin` may set `errno`, for one.

use super::Scalar;
use crate::ir::Promises;
use crate::target::Settings;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Conduct {
    /// It reads what its arguments point to.
    Scans,
    /// It also reads the locale or the rounding mode.
    Consults,
    /// It reads and writes what its arguments point to.
    Copies,
    /// The same, or else it ends the program.
    Checks,
    Allocates,
    /// Its result is exact, and depends on its arguments alone.
    Exact,
    /// Its result depends on the rounding mode too.
    Rounds,
    /// And it may set `errno`.
    Reports,
}

impl Conduct {
    /// That of the library's function `name`, if anything can be said of it.
    pub(crate) fn of(name: &[u8]) -> Option<Self> {
        Some(match name {
            b"memcmp" | b"bcmp" | b"memchr" | b"strlen" | b"strnlen" | b"strcmp" | b"strncmp"
            | b"strchr" | b"strrchr" | b"index" | b"rindex" | b"strstr" | b"strpbrk"
            | b"strspn" | b"strcspn" => Self::Scans,
            b"strcasecmp" | b"strncasecmp" | b"tolower" | b"toupper" | b"isalnum" | b"isalpha"
            | b"isblank" | b"iscntrl" | b"isdigit" | b"isgraph" | b"islower" | b"isprint"
            | b"ispunct" | b"isspace" | b"isupper" | b"isxdigit" => Self::Consults,
            b"memcpy" | b"memmove" | b"mempcpy" | b"memset" | b"bzero" | b"bcopy" | b"strcpy"
            | b"stpcpy" | b"strcat" | b"strncpy" | b"stpncpy" | b"strncat" => Self::Copies,
            b"malloc" | b"calloc" | b"aligned_alloc" | b"strdup" | b"strndup" => Self::Allocates,
            [b'_', b'_', unchecked @ .., b'_', b'c', b'h', b'k'] => {
                return (Self::of(unchecked) == Some(Self::Copies)).then_some(Self::Checks);
            }
            _ => return Scalar::floating_stems(name).find_map(|(stem, _)| Self::of_family(stem)),
        })
    }

    fn of_family(stem: &[u8]) -> Option<Self> {
        Some(match stem {
            b"ceil" | b"floor" | b"trunc" | b"round" | b"roundeven" | b"fmax" | b"fmin" => {
                Self::Exact
            }
            // Programs change the mode for these without asking for `-frounding-math`.
            b"rint" | b"nearbyint" | b"lrint" | b"llrint" => Self::Consults,
            b"atan" | b"tanh" | b"asinh" | b"cbrt" | b"erf" | b"fma" | b"lround" | b"llround" => {
                Self::Rounds
            }
            b"sin" | b"cos" | b"tan" | b"asin" | b"acos" | b"atan2" | b"sinh" | b"cosh"
            | b"acosh" | b"atanh" | b"exp" | b"exp2" | b"exp10" | b"expm1" | b"log" | b"log2"
            | b"log10" | b"log1p" | b"sqrt" | b"pow" | b"hypot" | b"erfc" | b"tgamma" | b"fmod"
            | b"remainder" | b"fdim" | b"ldexp" | b"scalbn" | b"nextafter" => Self::Reports,
            _ => return None,
        })
    }

    /// What a caller that is compiled with `settings` may rely on.
    pub(crate) fn promises(self, settings: &Settings) -> Promises {
        match self {
            Self::Scans | Self::Consults => Promises::PURE,
            Self::Copies => Promises::RETURNS,
            Self::Checks => Promises::empty(),
            Self::Allocates => Promises::RETURNS | Promises::ALLOCATES,
            Self::Reports if settings.sets_errno() => Promises::RETURNS,
            Self::Rounds | Self::Reports if settings.rounding_math => Promises::PURE,
            Self::Exact | Self::Rounds | Self::Reports => Promises::CONST,
        }
    }
}
