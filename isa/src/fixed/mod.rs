//! What the architectures with 32-bit instructions share.
//!
//! An [`Assembler`] has a typed method for each instruction of its architecture. An
//! [`InstructionSet`] holds the same instructions as data, to decode, print and parse them.

mod assembler;
mod field;
mod instruction;
mod kind;
mod parse;
mod register;
mod set;

pub use assembler::{Architecture, Assembler, Target};
pub(crate) use field::{Field, Rule, Sum};
pub use instruction::{Instruction, OpenField};
pub(crate) use kind::Kind;
pub(crate) use register::register_type;
pub use set::InstructionSet;
pub(crate) use set::{ByteOrder, Form, Name, Run};

/// The bytes in an instruction.
pub const WIDTH: usize = 4;
