//! All that one processor needs.

pub(crate) mod aarch64;
pub(crate) mod powerpc;
pub(crate) mod x86;
