//! What an `Inst::Machine` stands for, which [`packed`](super::packed) and the emitter agree on.

use rcc_isa::x86_64::dynamic::intrinsic::{CType, Intrinsic};

use crate::ir::Type;
use crate::target::Features;

#[derive(Clone, Copy, Debug)]
pub(super) enum Operation {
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

    pub(super) fn number(self) -> u16 {
        match self {
            Self::Plain(intrinsic) => intrinsic.number(),
            Self::Embedded(intrinsic) => intrinsic.number() | Self::EMBEDDED,
            Self::SetMask => Self::SET_MASK,
        }
    }

    pub(super) fn numbered(number: u16) -> Self {
        match Intrinsic::numbered(number & !Self::EMBEDDED) {
            Some(intrinsic) if number & Self::EMBEDDED == 0 => Self::Plain(intrinsic),
            Some(intrinsic) => Self::Embedded(intrinsic),
            None => Self::SetMask,
        }
    }
}

/// What a function must have to call `intrinsic`.
pub(crate) fn needed_by(intrinsic: Intrinsic) -> Features {
    intrinsic.form().features().filter_map(Features::named).collect()
}

/// The type that holds a parameter or the result of an intrinsic.
pub(super) fn type_of(ty: CType) -> Type {
    match ty {
        CType::Signed(64) | CType::Unsigned(64) | CType::Pointer => Type::I64,
        CType::Float(32) => Type::F32,
        CType::Float(_) | CType::Vector(_, 64) => Type::F64,
        CType::Vector(_, 128) => Type::V128,
        CType::Vector(_, 256) => Type::V256,
        CType::Vector(..) => Type::V512,
        _ => Type::I32,
    }
}
