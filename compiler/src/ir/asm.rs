//! An `asm` statement, whose constraints lowering has solved.
//!
//! To a pass it is a call that may read and write any memory: all that it reads and writes is in
//! [`Function::transfers`](super::Function::transfers), in the machine registers that it names.

use super::{Label, PhysReg, RegSet, Span};
use crate::source::Loc;

#[derive(Clone, Debug)]
pub(crate) struct Asm {
    /// The text, in which `%` starts a reference to an operand by its number. An error is a message
    /// that counts only if the function is kept, since unused inline functions may have any `asm`.
    pub(crate) template: Result<Box<[u8]>, Box<str>>,
    pub(crate) operands: Box<[AsmOperand]>,
    pub(crate) inputs: Span,
    /// These are set on the way to a label too.
    pub(crate) outputs: Span,
    /// Where an `asm goto` may jump to. It may also fall through.
    pub(crate) labels: Box<[Label]>,
    /// Every register that keeps no value across it, those of its operands included.
    pub(crate) clobbers: RegSet,
    pub(crate) loc: Loc,
}

/// What a reference in the template stands for. `input` counts within [`Asm::inputs`].
#[derive(Clone, Copy, Debug)]
pub(crate) enum AsmOperand {
    /// A register that holds a value of `size` bytes.
    Register {
        reg: PhysReg,
        size: u8,
    },
    /// A register of the x87's stack.
    X87(u8),
    Constant(i64),
    /// The address of the input's symbol, as a constant.
    Symbol {
        input: u32,
        offset: i32,
    },
    /// The `size` bytes at the address that the input holds.
    Memory {
        input: u32,
        offset: i32,
        size: u8,
    },
    /// One of [`Asm::labels`].
    Label(u32),
}
