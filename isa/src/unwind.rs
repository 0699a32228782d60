//! Tells an unwinder how to leave a function's frame, in the format of `.eh_frame`.
//!
//! A [`Frame`] records at labels what the code has done to the stack, as `.cfi` directives do. The
//! canonical frame address, or CFA, is the stack pointer's value before the call.
//!
//! ```
//! use rcc_isa::x86_64::{Assembler, regs::*};
//! use rcc_isa::{Address, unwind::Frame};
//!
//! let mut asm = Assembler::new();
//! let end = asm.label();
//! let mut frame = Frame::x86_64(asm.here(), end);
//! asm.push(RBX);
//! frame.at(asm.here()).cfa(RSP, 16).saved(RBX, -16);
//! asm.pop(RBX);
//! frame.at(asm.here()).cfa(RSP, 8).restored(RBX);
//! asm.ret();
//! asm.bind(end);
//!
//! let layout = asm.finish(&mut Vec::new())?;
//! let table = frame.eh_frame(Address(0x1000), |label| layout.offset(label))?;
//! assert_eq!(table.len(), 68);
//! # Ok::<(), rcc_isa::Error>(())
//! ```

use alloc::vec::Vec;
use core::ops::Range;

use crate::{Address, Error, ErrorKind, Label, x86_64};

/// The operations of DWARF 5, section 7.24.
mod op {
    pub const NOP: u8 = 0x00;
    pub const ADVANCE_LOC4: u8 = 0x04;
    pub const RESTORE_EXTENDED: u8 = 0x06;
    pub const REMEMBER_STATE: u8 = 0x0a;
    pub const RESTORE_STATE: u8 = 0x0b;
    pub const DEF_CFA: u8 = 0x0c;
    pub const OFFSET_EXTENDED_SF: u8 = 0x11;
    /// Plus a distance below 64.
    pub const ADVANCE_LOC: u8 = 0x40;
}

/// Offsets of saved registers are written as multiples of this.
const DATA_ALIGNMENT: i32 = -4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Machine {
    X86_64,
    #[cfg(feature = "aarch64")]
    Aarch64,
}

impl Machine {
    /// The column of the return address, and the rules at a function's first instruction.
    fn entry(self) -> (u8, Vec<Rule>) {
        match self {
            Self::X86_64 => {
                let rip = Register { machine: self, number: 16 };
                (rip.number, [Rule::Cfa(x86_64::regs::RSP.into(), 8), Rule::Saved(rip, -8)].into())
            }
            #[cfg(feature = "aarch64")]
            Self::Aarch64 => {
                use crate::aarch64::regs::{LR, SP};
                (LR.number(), [Rule::Cfa(SP.into(), 0)].into())
            }
        }
    }
}

/// A register of either architecture, under the number that its ABI gives it in DWARF.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Register {
    machine: Machine,
    number: u8,
}

impl From<x86_64::Gpr64> for Register {
    fn from(register: x86_64::Gpr64) -> Self {
        let number = match register.number() {
            low @ 0..8 => [0, 2, 1, 3, 7, 6, 4, 5][usize::from(low)],
            high @ 8..16 => high,
            extended => 130 + (extended - 16),
        };
        Self { machine: Machine::X86_64, number }
    }
}

#[cfg(feature = "aarch64")]
mod aarch64_registers {
    use super::{Machine, Register};
    use crate::aarch64::{Fpr, Gpr, GprOrSp};

    impl From<GprOrSp> for Register {
        fn from(register: GprOrSp) -> Self {
            Self { machine: Machine::Aarch64, number: register.as_gpr().map_or(31, Gpr::number) }
        }
    }

    impl From<Gpr> for Register {
        fn from(register: Gpr) -> Self {
            GprOrSp::from(register).into()
        }
    }

    /// Its low 64 bits, which are those that a callee saves.
    impl From<Fpr> for Register {
        fn from(register: Fpr) -> Self {
            Self { machine: Machine::Aarch64, number: 64 + register.number() }
        }
    }
}

#[derive(Clone, Copy, Debug)]
enum Rule {
    At(Label),
    Cfa(Register, u32),
    Saved(Register, i32),
    Restored(Register),
    Remember,
    Recall,
}

/// The unwind rules of one function, in the order of its code.
#[derive(Clone, Debug)]
pub struct Frame {
    machine: Machine,
    start: Label,
    end: Label,
    rules: Vec<Rule>,
}

impl Frame {
    /// A function from `start` up to `end`, which begins as `call` leaves it: the CFA is `rsp + 8`.
    pub fn x86_64(start: Label, end: Label) -> Self {
        Self { machine: Machine::X86_64, start, end, rules: Vec::new() }
    }

    /// A function from `start` up to `end`, which begins as `bl` leaves it: the CFA is `sp`.
    #[cfg(feature = "aarch64")]
    pub fn aarch64(start: Label, end: Label) -> Self {
        Self { machine: Machine::Aarch64, start, end, rules: Vec::new() }
    }

    /// The next rules hold from `label` on. Bind it just after the instruction that they describe.
    pub fn at(&mut self, label: Label) -> &mut Self {
        self.with(Rule::At(label))
    }

    /// The CFA is `register + offset`.
    pub fn cfa(&mut self, register: impl Into<Register>, offset: u32) -> &mut Self {
        self.with(Rule::Cfa(register.into(), offset))
    }

    /// The caller's value of `register` lies at `CFA + offset`, which is a multiple of four.
    pub fn saved(&mut self, register: impl Into<Register>, offset: i32) -> &mut Self {
        self.with(Rule::Saved(register.into(), offset))
    }

    /// `register` holds the caller's value again.
    pub fn restored(&mut self, register: impl Into<Register>) -> &mut Self {
        self.with(Rule::Restored(register.into()))
    }

    /// Notes the present rules, as before an epilogue in the middle of the function.
    pub fn remember(&mut self) -> &mut Self {
        self.with(Rule::Remember)
    }

    /// Goes back to the rules that were last remembered.
    pub fn recall(&mut self) -> &mut Self {
        self.with(Rule::Recall)
    }

    fn with(&mut self, rule: Rule) -> &mut Self {
        self.rules.push(rule);
        self
    }

    /// The code that the frame covers, which is not empty.
    pub(crate) fn range(&self, offset: impl Fn(Label) -> Option<u32>) -> Result<Range<u32>, Error> {
        match offset(self.start).zip(offset(self.end)) {
            Some((start, end)) if start < end => Ok(start..end),
            Some((start, _)) => Err(Error::new(ErrorKind::InvalidFrame, start)),
            None => Err(Error::new(ErrorKind::InvalidLabel, 0)),
        }
    }

    /// A whole `.eh_frame` for code that runs at `base`: a CIE, an FDE and the zero that ends them.
    /// It holds absolute addresses, so it may lie at any multiple of eight.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::InvalidLabel`] for a label that `offset` does not know, and
    /// [`ErrorKind::InvalidFrame`] for an empty frame or a rule that cannot hold.
    pub fn eh_frame(
        &self,
        base: Address,
        offset: impl Fn(Label) -> Option<u32>,
    ) -> Result<Vec<u8>, Error> {
        let Range { start, end } = self.range(&offset)?;
        let offset = |label| offset(label).ok_or(Error::new(ErrorKind::InvalidLabel, start));
        let mut table =
            Table { bytes: Vec::new(), machine: self.machine, place: start, end, depth: 0 };
        let (return_address, entry_rules) = self.machine.entry();

        // The CIE's mark, its version, no augmentation, and the unit of distances in the code.
        let cie = table.open(0);
        table.bytes.extend([1, 0, 1]);
        table.signed(DATA_ALIGNMENT);
        table.bytes.push(return_address);
        table.close(cie, &entry_rules, offset)?;

        let fde = table.open(table.bytes.len() as u32 + 4);
        table.bytes.extend(base.0.wrapping_add(start.into()).to_le_bytes());
        table.bytes.extend(u64::from(end - start).to_le_bytes());
        table.close(fde, &self.rules, offset)?;
        table.bytes.extend([0; 4]);
        Ok(table.bytes)
    }
}

struct Table {
    bytes: Vec<u8>,
    machine: Machine,
    /// The offset in the code that the rules have reached.
    place: u32,
    end: u32,
    /// The number of remembered states.
    depth: u32,
}

impl Table {
    /// Starts a record, whose length is not known yet.
    fn open(&mut self, distance_to_cie: u32) -> usize {
        let record = self.bytes.len();
        self.bytes.extend([[0; 4], distance_to_cie.to_le_bytes()].as_flattened());
        record
    }

    fn close(
        &mut self,
        record: usize,
        rules: &[Rule],
        offset: impl Fn(Label) -> Result<u32, Error>,
    ) -> Result<(), Error> {
        for &rule in rules {
            match rule {
                Rule::At(label) => self.advance(offset(label)?)?,
                Rule::Cfa(register, offset) => {
                    self.name(op::DEF_CFA, register)?;
                    self.unsigned(offset);
                }
                Rule::Saved(register, offset) if offset % DATA_ALIGNMENT == 0 => {
                    self.name(op::OFFSET_EXTENDED_SF, register)?;
                    self.signed(offset / DATA_ALIGNMENT);
                }
                Rule::Saved(..) => return Err(self.fault()),
                Rule::Restored(register) => self.name(op::RESTORE_EXTENDED, register)?,
                Rule::Remember => {
                    self.depth += 1;
                    self.bytes.push(op::REMEMBER_STATE);
                }
                Rule::Recall => {
                    self.depth = self.depth.checked_sub(1).ok_or(self.fault())?;
                    self.bytes.push(op::RESTORE_STATE);
                }
            }
        }
        self.bytes.resize(self.bytes.len().next_multiple_of(8), op::NOP);
        let length = (self.bytes.len() - record - 4) as u32;
        self.bytes[record..][..4].copy_from_slice(&length.to_le_bytes());
        Ok(())
    }

    fn advance(&mut self, to: u32) -> Result<(), Error> {
        let from = core::mem::replace(&mut self.place, to);
        match to.checked_sub(from).filter(|_| to <= self.end).ok_or(self.fault())? {
            distance @ ..64 => self.bytes.push(op::ADVANCE_LOC | distance as u8),
            distance => {
                self.bytes.extend([op::ADVANCE_LOC4].into_iter().chain(distance.to_le_bytes()))
            }
        }
        Ok(())
    }

    /// Writes an operation whose first operand is a register.
    fn name(&mut self, operation: u8, register: Register) -> Result<(), Error> {
        if register.machine != self.machine {
            return Err(self.fault());
        }
        self.bytes.push(operation);
        self.unsigned(register.number.into());
        Ok(())
    }

    fn unsigned(&mut self, value: u32) {
        self.leb128(value.into(), 0..128);
    }

    fn signed(&mut self, value: i32) {
        self.leb128(value.into(), -64..64);
    }

    /// `last` holds the values that one byte can end the number with.
    fn leb128(&mut self, mut value: i64, last: Range<i64>) {
        while !last.contains(&value) {
            self.bytes.push(value as u8 | 0x80);
            value >>= 7;
        }
        self.bytes.push(value as u8 & 0x7f);
    }

    fn fault(&self) -> Error {
        Error::new(ErrorKind::InvalidFrame, self.place)
    }
}
