//! The intermediate representation: flat lists of instructions that know nothing of C.
//!
//! A [`Function`] computes in virtual registers and keeps its variables in stack slots. It has no
//! blocks and no phis: control flows through labels, and a register may be assigned on several
//! paths. Calling conventions are already applied, so a call names the machine registers and stack
//! offsets of its arguments. A [`Unit`] collects functions, data and symbols, and hands them on in
//! batches that borrow nothing, so that another thread can generate their code.

mod asm;
mod builder;
pub(crate) mod fold;
mod function;
mod inst;
mod library;
mod operand;
mod outline;
mod print;
mod unit;
mod verify;

pub(crate) use asm::*;
pub(crate) use builder::Builder;
pub(crate) use function::*;
pub(crate) use inst::*;
pub(crate) use library::Library;
pub(crate) use operand::*;
pub(crate) use outline::*;
pub(crate) use print::Printer;
pub(crate) use unit::*;
pub(crate) use verify::verify;

/// Readies a pass's buffer for the next function, keeping its memory.
pub(crate) fn refill<T: Clone>(buffer: &mut Vec<T>, len: usize, value: T) {
    buffer.clear();
    buffer.resize(len, value);
}
