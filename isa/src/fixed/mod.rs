//! What the architectures with 32-bit instructions share.
//!
//! An [`Assembler`] has a typed method for each instruction of its architecture. An
//! [`InstructionSet`] holds the same instructions as data, to decode, print and parse them.

mod assembler;
mod decode;
mod distance;
mod features;
mod field;
mod instruction;
mod kind;
mod link;
mod names;
mod parse;
mod print;
mod register;
mod set;
mod split;
mod syntax;
mod typed;

pub use assembler::{Architecture, Assembler, Target};
pub use features::Features;
pub(crate) use field::{Field, Rule, Sum};
pub use instruction::{Instruction, OpenField};
pub(crate) use kind::Kind;
#[cfg(feature = "aarch64")]
pub(crate) use link::{Item, gap};
pub(crate) use register::{display_register, register_type};
pub use set::InstructionSet;

/// The bytes in an instruction.
pub const WIDTH: usize = 4;
