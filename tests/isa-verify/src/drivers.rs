//! Calls each of `rcc-isa`'s typed methods by number, for `isa-verify`.
//!
//! This compiles every method for every list of operand types. As a library it is built
//! once, and not for both that program and its tests.

/// The fingerprint of the tables that the methods come from.
pub const FINGERPRINT: &str = env!("TABLES_FINGERPRINT");

pub mod aarch64 {
    include!(concat!(env!("OUT_DIR"), "/aarch64_driver.rs"));
}

pub mod powerpc {
    include!(concat!(env!("OUT_DIR"), "/powerpc_driver.rs"));
}

pub mod x86_64 {
    include!(concat!(env!("OUT_DIR"), "/x86_64_driver.rs"));
}
