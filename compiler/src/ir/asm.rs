//! An `asm` statement, whose constraints lowering has solved.
//!
//! To a pass it is a call that may read and write any memory: all that it reads and writes is in
//! [`Function::transfers`](super::Function::transfers). Each operand has a register set aside for
//! it, which the code generator leaves unused if the operand's home will do.

use super::{Label, PhysReg, RegSet, Span};
use crate::source::Loc;

#[derive(Clone, Debug)]
pub(crate) struct Asm {
    /// An error is a message that counts only if the function is kept, since unused inline
    /// functions may have any `asm`.
    pub(crate) template: Result<Vec<Fragment>, String>,
    pub(crate) syntax: Syntax,
    pub(crate) operands: Vec<AsmOperand>,
    pub(crate) registers: Vec<AsmRegister>,
    pub(crate) inputs: Span,
    /// These are set on the way to a label too.
    pub(crate) outputs: Span,
    /// Where an `asm goto` may jump to. It may also fall through.
    pub(crate) labels: Vec<Label>,
    /// Every register that keeps no value across it, those set aside for operands included.
    pub(crate) clobbers: RegSet,
    pub(crate) loc: Loc,
}

impl Asm {
    /// Whether some operand has to be a constant.
    pub(crate) fn needs_constants(&self) -> bool {
        self.operands.iter().any(|it| it.constant_input().is_some())
    }

    /// The template without its references to operands.
    pub(crate) fn text(&self) -> impl Iterator<Item = u8> {
        let runs = self.template.iter().flatten().map(|fragment| match fragment {
            Fragment::Text(text) => text.as_slice(),
            Fragment::Operand { .. } => b"%",
            Fragment::Unique => b"0",
        });
        runs.flatten().copied()
    }
}

/// The notation of x86 assembly. The other targets have only the first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Syntax {
    #[default]
    Gnu,
    Intel,
}

impl Syntax {
    /// The same assembly, for an assembler that starts and has to end in its usual notation.
    pub(crate) fn enclose(self, text: &[u8]) -> Vec<u8> {
        match self {
            Self::Gnu => text.to_vec(),
            Self::Intel => [b".intel_syntax noprefix\n", text, b"\n.att_syntax"].concat(),
        }
    }
}

/// A part of a template.
#[derive(Clone, Debug)]
pub(crate) enum Fragment {
    Text(Vec<u8>),
    /// One of [`Asm::operands`], with the letter that says how to write it.
    Operand {
        index: usize,
        modifier: Option<char>,
    },
    /// A number that no other copy of any statement has.
    Unique,
}

/// Says whether a constraint admits an integer.
pub(crate) type Admits = fn(i64) -> bool;

/// What a reference in the template stands for.
///
/// An `input` counts within [`Asm::inputs`], and a `register` within [`Asm::registers`].
#[derive(Clone, Debug)]
pub(crate) enum AsmOperand {
    /// A value of `size` bytes. One of two words continues in the next register.
    Register { register: usize, size: u8 },
    /// A register that the template fills and empties itself.
    Fixed { reg: PhysReg, size: u8 },
    /// Something that the code generator never keeps values in, such as a mask register.
    Named(&'static str),
    /// The input's value if that has become an admitted constant by now, else the `register`.
    Constant { input: usize, admits: Vec<Admits>, size: u8, register: Option<usize> },
    /// The address of the input's symbol, as a constant.
    Symbol { input: usize, offset: i32 },
    /// The `size` bytes at the input's address, which is in `register` unless it is in the text.
    Memory { input: usize, offset: i32, size: u64, register: Option<usize> },
    /// One of [`Asm::labels`].
    Label(usize),
}

impl AsmOperand {
    /// The input that has to be a constant.
    pub(crate) fn constant_input(&self) -> Option<usize> {
        if let Self::Constant { input, register: None, .. } = *self { Some(input) } else { None }
    }
}

/// A register that carries an input into the statement, an output out of it, or both.
#[derive(Clone, Copy, Debug)]
pub(crate) struct AsmRegister {
    /// The one that is set aside.
    pub(crate) reg: PhysReg,
    /// Those that would do as well.
    pub(crate) allowed: RegSet,
    pub(crate) input: Option<usize>,
    pub(crate) output: Option<usize>,
}
