//! What a compiler may do with a row's intrinsics: the `kin` of a row, which `docs/tables.md` explains.

/// One word of `kin`. The order is that of `rcc_isa::x86_64::dynamic::intrinsic::Kin`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Kin {
    #[default]
    None,
    Commutes,
    Copies,
    Low,
    Volatile,
    Counts,
    /// With the mnemonic of the twin.
    Accumulates(String),
    Halves,
}

impl Kin {
    /// What an item `[mnemonic,…:]word[=mnemonic]` says of the form that has these names, if anything.
    pub fn parse(item: &str, names: [&str; 2]) -> Result<Option<Self>, String> {
        let (mnemonics, word) = item.split_once(':').unwrap_or((names[0], item));
        let kin = match word {
            "-" => return Ok(None),
            "commutes" => Self::Commutes,
            "copies" => Self::Copies,
            "halves" => Self::Halves,
            "low" => Self::Low,
            "volatile" => Self::Volatile,
            "counts" => Self::Counts,
            _ => {
                let known = "`commutes`, `copies`, `low`, `volatile`, `counts`, `halves` and `accumulates=`";
                let twin = word.strip_prefix("accumulates=");
                Self::Accumulates(twin.ok_or(format!("`{word}` is none of {known}"))?.into())
            }
        };
        Ok(mnemonics.split(',').any(|it| names.contains(&it)).then_some(kin))
    }

    pub(super) fn number(&self) -> usize {
        match self {
            Self::None => 0,
            Self::Commutes => 1,
            Self::Copies => 2,
            Self::Low => 3,
            Self::Volatile => 4,
            Self::Counts => 5,
            Self::Accumulates(_) => 6,
            Self::Halves => 7,
        }
    }
}
