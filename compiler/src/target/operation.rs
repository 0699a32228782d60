//! What an x86-64 `Inst::Machine` stands for, which lowering and the code generator agree on.

use rcc_isa::x86_64::dynamic::Form;
use rcc_isa::x86_64::dynamic::intrinsic::Intrinsic;

use super::Features;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Operation {
    /// Its operands are the intrinsic's [`inputs`](Intrinsic::inputs).
    Plain(Intrinsic),
    /// The same, with exceptions suppressed. If the form rounds, the immediate is the mode.
    Embedded(Intrinsic),
    /// Makes an integer the write mask of the operation that follows.
    SetMask,
}

impl Operation {
    const EMBEDDED: u16 = 1 << 14;
    const SET_MASK: u16 = Self::EMBEDDED - 1;

    pub(crate) fn number(self) -> u16 {
        match self {
            Self::Plain(intrinsic) => intrinsic.number(),
            Self::Embedded(intrinsic) => intrinsic.number() | Self::EMBEDDED,
            Self::SetMask => Self::SET_MASK,
        }
    }

    pub(crate) fn numbered(number: u16) -> Self {
        match Intrinsic::numbered(number & !Self::EMBEDDED) {
            Some(intrinsic) if number & Self::EMBEDDED == 0 => Self::Plain(intrinsic),
            Some(intrinsic) => Self::Embedded(intrinsic),
            None => Self::SetMask,
        }
    }
}

/// Whether the intrinsic only copies: it is a cast, or loads or stores a whole vector.
pub(crate) fn is_copy(intrinsic: Intrinsic) -> bool {
    let name = intrinsic.form().name().trim_start_matches('v');
    intrinsic.mask().is_none()
        && ["movap", "movup", "movdqa", "movdqu"].iter().any(|stem| name.starts_with(stem))
}

/// Whether the intrinsic's two inputs may change places. Those of float arithmetic may not, since
/// their order decides which NaN survives.
pub(crate) fn commutes(intrinsic: Intrinsic) -> bool {
    const STEMS: &str =
        "padd pmull pmulh pmuldq pmuludq pavg pmin pmax pcmpeq por pxor andp orp xorp";
    let name = intrinsic.form().name().trim_start_matches('v');
    intrinsic.mask().is_none()
        && (matches!(name, "pand" | "pandd" | "pandq")
            || STEMS.split(' ').any(|stem| name.starts_with(stem)))
}

impl Features {
    /// What a function must have to call `intrinsic`.
    pub(crate) fn needed_by(intrinsic: Intrinsic) -> Self {
        intrinsic.form().features().filter_map(Self::named).collect()
    }

    /// Code with AVX avoids the legacy forms, since mixing the two is slow.
    pub(crate) fn form_of(self, intrinsic: Intrinsic) -> Form {
        if self.contains(Self::AVX) { intrinsic.avx_form() } else { intrinsic.form() }
    }
}
