//! rcc, a fast C compiler with gcc's command line and ABI.
//!
//! The command line is the interface: [`run`] is the whole program, and a [`Session`] carries out one
//! command within another program.

mod abi;
mod arch;
mod asm;
mod codegen;
mod debuginfo;
mod diagnostics;
mod disassemble;
mod driver;
mod front;
mod go_package;
mod inline_asm;
mod ir;
mod link;
mod object;
mod opt;
mod output;
mod preprocess;
mod regalloc;
mod session;
mod source;
mod target;

pub use driver::{Failure, Heap, run};
pub use session::Session;
