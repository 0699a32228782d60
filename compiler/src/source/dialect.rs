//! The language variants that `-std=` selects.

/// An edition of ISO C.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Standard {
    C89,
    C94,
    C99,
    C11,
    C17,
    C23,
}

/// An edition of C, with or without the GNU extensions that conflict with it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Dialect {
    pub(crate) standard: Standard,
    pub(crate) gnu: bool,
    /// `asm`, `typeof` and `inline` are keywords even if the edition lacks them.
    pub(crate) gnu_keywords: bool,
}

impl Default for Dialect {
    fn default() -> Self {
        Self { standard: Standard::C17, gnu: true, gnu_keywords: true }
    }
}

impl Dialect {
    /// Reads the value of `-std=`.
    pub(crate) fn from_name(name: &str) -> Option<Self> {
        let (gnu, edition) = match name.strip_prefix("gnu") {
            Some(edition) => (true, edition),
            None => (false, name.strip_prefix('c').unwrap_or(name)),
        };
        let standard = match (name.starts_with("iso"), edition) {
            (false, "89" | "90") | (true, "iso9899:1990") => Standard::C89,
            (true, "iso9899:199409") => Standard::C94,
            (false, "99" | "9x") | (true, "iso9899:1999" | "iso9899:199x") => Standard::C99,
            (false, "11" | "1x") | (true, "iso9899:2011") => Standard::C11,
            (false, "17" | "18") | (true, "iso9899:2017" | "iso9899:2018") => Standard::C17,
            (false, "23" | "2x") | (true, "iso9899:2024") => Standard::C23,
            _ => return None,
        };
        (edition != name || name.starts_with("iso")).then_some(Self {
            standard,
            gnu,
            gnu_keywords: gnu,
        })
    }

    pub(crate) fn at_least(self, standard: Standard) -> bool {
        self.standard >= standard
    }
}
