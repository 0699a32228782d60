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
    Strcpy "strcpy", Stpcpy "stpcpy", Strncpy "strncpy", Stpncpy "stpncpy",
    Strcat "strcat", Strncat "strncat",
    Malloc "malloc", Calloc "calloc", Realloc "realloc", AlignedAlloc "aligned_alloc", Free "free",
    Strdup "strdup", Strndup "strndup",
    Printf "printf", Fprintf "fprintf", Vprintf "vprintf", Vfprintf "vfprintf",
    Sprintf "sprintf", Snprintf "snprintf",
    Puts "puts", Putchar "putchar", Fputs "fputs", Fputc "fputc", Fwrite "fwrite",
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
    pub(crate) const SUBSTITUTES: [Self; 17] = [
        Self::Memcpy,
        Self::Memmove,
        Self::Mempcpy,
        Self::Memset,
        Self::Memcmp,
        Self::Strlen,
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
        Self::Fwrite,
    ];
}
