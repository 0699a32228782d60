//! A typed machine-code encoder, generated from instruction tables.
//!
//! Every mnemonic is a method, a wrong register class or width does not compile, and whatever else
//! is wrong comes back as an [`Error`]. The crate needs `alloc` but not `std`.
//!
//! ```
//! use rcc_isa::x86_64::{Assembler, Cond, Mem, regs::*};
//!
//! // Sums the `rsi` 32-bit integers at `rdi`.
//! let mut asm = Assembler::new();
//! asm.xor(EAX, EAX);
//! let again = asm.here();
//! asm.add(EAX, Mem::at(RDI, -4).index(RSI, 4));
//! asm.dec(RSI);
//! asm.j(Cond::Ne, again);
//! asm.ret();
//!
//! let mut code = Vec::new();
//! asm.finish(&mut code)?;
//! assert_eq!(code, [0x31, 0xC0, 0x03, 0x44, 0xB7, 0xFC, 0x48, 0xFF, 0xCE, 0x75, 0xF7, 0xC3]);
//! # Ok::<(), rcc_isa::Error>(())
//! ```
//!
//! The Cargo features `avx` and `avx512` add the methods for those instructions.
//! [`x86_64::dynamic`] matches, decodes and prints all of them without either. The feature
//! `executable` adds a module of that name, with memory that finished code runs in.

#![no_std]
#![cfg_attr(not(feature = "executable"), forbid(unsafe_code))]
#![deny(unsafe_code)]
#![warn(missing_docs)]

extern crate alloc;
#[cfg(feature = "executable")]
extern crate std;

#[cfg(feature = "aarch64")]
pub mod aarch64;
mod error;
#[cfg(all(feature = "executable", unix))]
pub mod executable;
#[cfg(any(feature = "aarch64", feature = "powerpc"))]
pub mod fixed;
mod integer;
mod label;
mod patch;
mod pool;
#[cfg(feature = "powerpc")]
pub mod powerpc;
pub mod unwind;
pub mod x86_64;

pub use error::{Error, ErrorKind};
pub use integer::Integer;
pub use label::{Address, Label, Labels, Relocation, Symbol};
pub use patch::PatchPoint;
