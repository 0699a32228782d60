//! The functions of the C library whose calls the optimiser looks into.

macro_rules! functions {
    ($($function:ident $name:literal,)*) => {
        /// A function with the prototype and the meaning that the C library gives it.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(crate) enum Library {
            $($function,)*
        }

        impl Library {
            pub(crate) fn named(name: &str) -> Option<Self> {
                match name {
                    $($name => Some(Self::$function),)*
                    _ => None,
                }
            }

            pub(crate) fn name(self) -> &'static str {
                match self {
                    $(Self::$function => $name,)*
                }
            }
        }
    };
}

functions! {
    Memcpy "memcpy", Memmove "memmove", Mempcpy "mempcpy", Memset "memset",
    Memcmp "memcmp", Memchr "memchr",
    Strlen "strlen", Strnlen "strnlen", Strcmp "strcmp", Strncmp "strncmp",
    Strchr "strchr", Strrchr "strrchr",
    Strstr "strstr", Strpbrk "strpbrk", Strspn "strspn", Strcspn "strcspn",
    Strcpy "strcpy", Stpcpy "stpcpy", Strncpy "strncpy", Stpncpy "stpncpy",
    Strcat "strcat", Strncat "strncat",
    Malloc "malloc", Calloc "calloc", Realloc "realloc", AlignedAlloc "aligned_alloc",
    Printf "printf", Fprintf "fprintf", Vprintf "vprintf", Vfprintf "vfprintf",
    Sprintf "sprintf",
    Puts "puts", Putchar "putchar", Fputs "fputs", Fputc "fputc",
    Pow "pow", Powf "powf",
    MemcpyChk "__memcpy_chk", MemmoveChk "__memmove_chk", MempcpyChk "__mempcpy_chk",
    MemsetChk "__memset_chk",
    StrcpyChk "__strcpy_chk", StpcpyChk "__stpcpy_chk", StrncpyChk "__strncpy_chk",
    StpncpyChk "__stpncpy_chk", StrcatChk "__strcat_chk", StrncatChk "__strncat_chk",
    PrintfChk "__printf_chk", FprintfChk "__fprintf_chk", VprintfChk "__vprintf_chk",
    VfprintfChk "__vfprintf_chk",
}

impl Library {
    /// Those that optimised code may call although the source does not.
    pub(crate) const SUBSTITUTES: [Self; 14] = [
        Self::Memcpy,
        Self::Memmove,
        Self::Mempcpy,
        Self::Memset,
        Self::Strcpy,
        Self::Stpcpy,
        Self::Strncpy,
        Self::Stpncpy,
        Self::Strcat,
        Self::Strncat,
        Self::Puts,
        Self::Putchar,
        Self::Fputs,
        Self::Fputc,
    ];

    /// For a function of `_FORTIFY_SOURCE` whose last argument is the room at its first, the one
    /// that does the same without that.
    pub(crate) fn unchecked(self) -> Option<Self> {
        Some(match self {
            Self::MemcpyChk => Self::Memcpy,
            Self::MemmoveChk => Self::Memmove,
            Self::MempcpyChk => Self::Mempcpy,
            Self::MemsetChk => Self::Memset,
            Self::StrcpyChk => Self::Strcpy,
            Self::StpcpyChk => Self::Stpcpy,
            Self::StrncpyChk => Self::Strncpy,
            Self::StpncpyChk => Self::Stpncpy,
            Self::StrcatChk => Self::Strcat,
            Self::StrncatChk => Self::Strncat,
            _ => return None,
        })
    }

    /// Whether its result is its first argument.
    pub(crate) fn returns_destination(self) -> bool {
        use Library::{Memcpy, Memmove, Memset, Strcat, Strcpy, Strncat, Strncpy};
        let plain = self.unchecked().unwrap_or(self);
        matches!(plain, Memcpy | Memmove | Memset | Strcpy | Strncpy | Strcat | Strncat)
    }

    /// Whether it is `printf`, or a relative that writes to a stream too.
    pub(crate) fn is_formatted_output(self) -> bool {
        matches!(self, Self::Printf | Self::Fprintf | Self::Vprintf | Self::Vfprintf)
            || matches!(self, Self::PrintfChk | Self::FprintfChk)
            || matches!(self, Self::VprintfChk | Self::VfprintfChk)
    }

    /// Whether this substitute writes to a stream, rather than to memory.
    pub(crate) fn is_output(self) -> bool {
        matches!(self, Self::Puts | Self::Putchar | Self::Fputs | Self::Fputc)
    }
}
