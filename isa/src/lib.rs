//! A typed machine-code encoder, generated from instruction tables.

#![no_std]
#![forbid(unsafe_code)]
#![warn(missing_docs)]

extern crate alloc;

#[cfg(feature = "aarch64")]
pub mod aarch64;
mod error;
#[cfg(any(feature = "aarch64", feature = "powerpc"))]
pub mod fixed;
mod label;
#[cfg(feature = "powerpc")]
pub mod powerpc;
pub mod x86_64;

pub use error::{Error, ErrorKind};
pub use label::{Label, Labels, Relocation, Symbol};
