//! What an instruction does beside its operands: the `flags` and `uses` of a row.

use super::operand::{Access, Kind, fixed_register, split_access};

/// Sets of flags, as their bits in `rflags`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Flags {
    pub read: u16,
    pub written: u16,
    pub undefined: u16,
}

const FLAG_BITS: [(char, u16); 8] =
    [('c', 0), ('p', 2), ('a', 4), ('z', 6), ('s', 7), ('i', 9), ('d', 10), ('o', 11)];

impl Flags {
    /// Reads a list such as `r:c, w:oszapc, u:a`.
    pub(super) fn parse(text: &str) -> Result<Self, String> {
        let mut flags = Self::default();
        for item in list(text) {
            let (effect, letters) = item.split_once(':').unwrap_or((item, ""));
            let set = match effect {
                "r" => &mut flags.read,
                "w" => &mut flags.written,
                "u" => &mut flags.undefined,
                _ => return Err(format!("`{item}` must start with `r:`, `w:` or `u:`")),
            };
            for letter in letters.chars() {
                let flag = FLAG_BITS.iter().find(|&&(name, _)| name == letter);
                *set |= 1 << flag.ok_or(format!("`{letter}` is none of the flags `oszapcdi`"))?.1;
            }
        }
        Ok(flags)
    }
}

/// The general registers used without being operands, one bit for each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Implicit {
    pub read: u16,
    pub written: u16,
}

impl Implicit {
    /// Reads a list such as `rw:rax, w:rdx`.
    pub(super) fn parse(text: &str) -> Result<Self, String> {
        let mut implicit = Self::default();
        for item in list(text) {
            let (access, name) = split_access(item)?;
            let bit = match fixed_register(name) {
                Some(Kind::Fixed(class, number)) if class.is_general() => 1 << number,
                _ => return Err(format!("`{name}` is not a general register")),
            };
            if matches!(access, Access::Read | Access::ReadWrite) {
                implicit.read |= bit;
            }
            if access.writes() {
                implicit.written |= bit;
            }
        }
        Ok(implicit)
    }
}

/// The items of a list with commas.
pub(super) fn list(text: &str) -> impl Iterator<Item = &str> {
    text.split(',').map(str::trim).filter(|item| !item.is_empty())
}
