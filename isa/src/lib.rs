//! A typed machine-code encoder, generated from instruction tables.

#![no_std]
#![forbid(unsafe_code)]
#![warn(missing_docs)]

extern crate alloc;

mod error;
mod label;
pub mod x86_64;

pub use error::{Error, ErrorKind};
pub use label::{Label, Labels, Relocation, Symbol};
