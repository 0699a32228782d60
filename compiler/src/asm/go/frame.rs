//! The stack frame of a `TEXT`: its prologue and epilogue, and what `FP` and `SP` come to.
//!
//! From the top: the arguments, the return address, the caller's `BP` if it is saved, the local
//! variables, and whatever the function has pushed.

use rcc_isa::x86_64::regs::{RBP, RSP};
use rcc_isa::x86_64::{Assembler, Mem};

use super::globals::Flags;
use crate::asm::fault::Parsed;
use crate::asm::program::Program;
use crate::object::{CfaOp, DwarfRegister};

const WORD: i64 = 8;
const MAX_SIZE: i64 = 1 << 30;
/// psABI 3.6.2.
const DWARF_RBP: DwarfRegister = DwarfRegister(6);

#[derive(Default)]
pub(super) struct Frame {
    locals: i64,
    saves_base: bool,
    /// Like Go's assembler, this follows the text and not the jumps.
    pushed: i64,
}

/// Whether a function has a `CALL`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Calls {
    None,
    Some,
}

impl Frame {
    pub(super) fn new(size: i64, flags: Flags, calls: Calls) -> Result<Self, &'static str> {
        if size % WORD != 0 || !(-WORD..=MAX_SIZE).contains(&size) {
            return Err("the size of a frame is a multiple of 8, up to 1 GiB");
        }
        let has_frame = size > 0 || calls == Calls::Some && !flags.contains(Flags::NOSPLIT);
        Ok(Self {
            locals: size.max(0),
            saves_base: has_frame && !flags.contains(Flags::NOFRAME),
            pushed: 0,
        })
    }

    fn size(&self) -> i64 {
        self.locals + if self.saves_base { WORD } else { 0 }
    }

    /// The distance from the stack pointer to `name+0(FP)`.
    pub(super) fn arguments(&self) -> i64 {
        self.pushed + self.size() + WORD
    }

    /// The distance from the stack pointer to `name+0(SP)`.
    pub(super) fn end_of_locals(&self) -> i64 {
        self.pushed + self.locals
    }

    pub(super) fn enter(&self, program: &mut Program) -> Parsed<()> {
        if self.size() > 0 {
            emit(program, |asm| asm.sub(RSP, self.size()))?;
            self.describe_depth(program)?;
        }
        if self.saves_base {
            emit(program, |asm| asm.mov(Mem::at(RSP, self.locals), RBP))?;
            program.describe_frame(CfaOp::Offset(DWARF_RBP, -2 * WORD as i32))?;
            emit(program, |asm| asm.lea(RBP, Mem::at(RSP, self.locals)))?;
        }
        Ok(())
    }

    /// Takes the frame down for the instruction that `exit` emits.
    pub(super) fn leave(
        &self,
        program: &mut Program,
        exit: impl FnOnce(&mut Program) -> Parsed<()>,
    ) -> Parsed<()> {
        if self.pushed != 0 {
            return Err("what was pushed before this RET is not what was popped".into());
        }
        if self.size() == 0 {
            return exit(program);
        }
        program.describe_frame(CfaOp::RememberState)?;
        if self.saves_base {
            emit(program, |asm| asm.mov(RBP, Mem::at(RSP, self.locals)))?;
            program.describe_frame(CfaOp::Restore(DWARF_RBP))?;
        }
        emit(program, |asm| asm.add(RSP, self.size()))?;
        program.describe_frame(CfaOp::DefCfaOffset(WORD as u32))?;
        exit(program)?;
        program.describe_frame(CfaOp::RestoreState)
    }

    /// `ADJSP`
    pub(super) fn adjust(&mut self, bytes: i64, program: &mut Program) -> Parsed<()> {
        match bytes {
            0 => return Ok(()),
            1..=MAX_SIZE => emit(program, |asm| asm.sub(RSP, bytes))?,
            _ if (-MAX_SIZE..0).contains(&bytes) => emit(program, |asm| asm.add(RSP, -bytes))?,
            _ => return Err("the stack pointer can move by 1 GiB at most".into()),
        }
        self.note_push(bytes, program)
    }

    /// Records that the last instruction has moved the stack pointer down.
    pub(super) fn note_push(&mut self, bytes: i64, program: &mut Program) -> Parsed<()> {
        self.pushed += bytes;
        self.describe_depth(program)
    }

    /// A function that pops its own return address has no depth that could be described.
    fn describe_depth(&self, program: &mut Program) -> Parsed<()> {
        u32::try_from(self.arguments())
            .map_or(Ok(()), |depth| program.describe_frame(CfaOp::DefCfaOffset(depth)))
    }
}

/// Emits instructions through the typed encoder.
pub(super) fn emit(program: &mut Program, write: impl FnOnce(&mut Assembler)) -> Parsed<()> {
    let (mut asm, mut bytes) = (Assembler::new(), Vec::new());
    write(&mut asm);
    asm.finish(&mut bytes).map_err(|error| error.kind())?;
    program.emit(&bytes)
}
