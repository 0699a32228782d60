//! The registers by name. A [`Size`](super::Size) or the like says how much of one is meant.

use super::{Fpr, Gpr, GprOrSp, GprOrZero};

macro_rules! numbered {
    ($type:ident, $number:expr;) => {};
    ($type:ident, $number:expr; $name:ident $($rest:ident)*) => {
        #[doc = concat!("The register ", stringify!($name), ".")]
        pub const $name: $type = $type($number);
        numbered!($type, $name.0 + 1; $($rest)*);
    };
}

numbered!(Gpr, 0; X0 X1 X2 X3 X4 X5 X6 X7 X8 X9 X10 X11 X12 X13 X14 X15
    X16 X17 X18 X19 X20 X21 X22 X23 X24 X25 X26 X27 X28 X29 X30);
numbered!(Fpr, 0; V0 V1 V2 V3 V4 V5 V6 V7 V8 V9 V10 V11 V12 V13 V14 V15
    V16 V17 V18 V19 V20 V21 V22 V23 V24 V25 V26 V27 V28 V29 V30 V31);

/// The frame pointer.
pub const FP: Gpr = X29;
/// The link register.
pub const LR: Gpr = X30;
/// The stack pointer.
pub const SP: GprOrSp = GprOrSp::SP;
/// The zero register.
pub const XZR: GprOrZero = GprOrZero::ZERO;
