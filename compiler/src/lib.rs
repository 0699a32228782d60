//! rcc, a fast C compiler with gcc's command line and ABI.
//!
//! The command line is the interface: [`run`] is the whole program, and a [`Session`] carries out one
//! command within another program.

mod abi;
mod analysis;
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
mod pipeline;
mod preprocess;
mod regalloc;
mod select;
mod session;
mod source;
mod ssa;
mod target;

pub use driver::{Failure, Heap, run};
pub use session::Session;
