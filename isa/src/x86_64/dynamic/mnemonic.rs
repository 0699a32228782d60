//! Finds the forms of a mnemonic, and the one among them that an assembler would choose.

use super::form::{Field, Form};
use super::instruction::{Hint, Instruction, MAX_OPERANDS, Modifiers, may_take};
use super::operand::{Operand, Reg};
use super::{data, entry, name_at};
use crate::ErrorKind;
use crate::x86_64::Mode;

/// A dialect of assembly.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    /// The GNU assembler's default: source first, with suffixes.
    Att,
    /// That of the processor manuals: destination first.
    Intel,
}

/// A name for some forms in one syntax.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mnemonic {
    /// Its range in the generated list of candidates.
    start: u16,
    end: u16,
}

/// In the list of candidates, the absence of an immediate that the mnemonic itself gives.
const NO_SHORTHAND: usize = 0xFFFF;

impl Mnemonic {
    /// Looks `name` up, in either case. Beside each form's own name this knows its other
    /// spellings: `sal`, `jz`, `cmpltps`, and in AT&T's syntax the names with and without suffix.
    pub fn find(name: &[u8], syntax: Syntax) -> Option<Self> {
        let slots: &[u8] = match syntax {
            Syntax::Att => &data::ATT_SLOTS,
            Syntax::Intel => &data::INTEL_SLOTS,
        };
        Self::find_in(slots, name)
    }

    #[inline]
    pub(super) fn find_in(slots: &[u8], name: &[u8]) -> Option<Self> {
        let mask = slots.len() / 2 - 1;
        let mut slot = hash(name) as usize;
        loop {
            // A slot holds an index plus one into pairs of a name and the start of its candidates.
            let index = 2 * entry(slots, slot & mask).checked_sub(1)?;
            if name_at(entry(&data::MNEMONICS, index)).as_bytes().eq_ignore_ascii_case(name) {
                let bound = |at| entry(&data::MNEMONICS, index + at) as u16;
                return Some(Self { start: bound(1), end: bound(3) });
            }
            slot += 1;
        }
    }

    /// Its forms in 64-bit mode, the preferred ones first.
    pub fn forms(self) -> impl Iterator<Item = Form> + Clone {
        self.forms_in(Mode::Bits64)
    }

    /// Its forms in `mode`, the preferred ones first.
    pub fn forms_in(self, mode: Mode) -> impl Iterator<Item = Form> + Clone {
        self.candidates().map(|(form, _)| form).filter(move |form| form.is_in(mode))
    }

    #[inline]
    pub(super) fn candidates(self) -> impl Iterator<Item = (Form, usize)> + Clone {
        let column = |index: u16, at| entry(&data::CANDIDATES, 2 * usize::from(index) + at);
        (self.start..self.end).map(move |index| (Form(column(index, 0) as u16), column(index, 1)))
    }

    /// The shortest form that takes `operands`, which are in Intel's order in either syntax.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::AmbiguousSize`] if the width of memory is open, [`ErrorKind::NoSuchForm`] if
    /// no form has operands of these kinds, or else what is wrong with their values.
    pub fn select(
        self,
        operands: &[Operand],
        modifiers: Modifiers,
    ) -> Result<Instruction, ErrorKind> {
        // A form whose size is not the mode's own is meant only by a name that has no other, so
        // that `ret` has no prefix in any mode.
        let is_foreign =
            |form: Form| form.traits().is_native && form.has_size_prefix(modifiers.mode);
        let (mut own, mut foreign) = (ErrorKind::NoSuchForm, Err(ErrorKind::NoSuchForm));
        let mut candidates = self.candidates().filter(|&(form, _)| may_take(form, operands));
        while let Some(candidate) = candidates.next() {
            match fit(candidate, operands, modifiers) {
                Err(ErrorKind::NoSuchForm) => {}
                Err(ErrorKind::WrongMode) if foreign != Err(ErrorKind::NoSuchForm) => {}
                outcome @ Err(ErrorKind::WrongMode) => foreign = outcome,
                outcome if is_foreign(candidate.0) => foreign = foreign.or(outcome),
                Err(exact) => own = exact,
                Ok(first) if is_shorter_reversed(&first) => {}
                Ok(first) if !leaves_width_open(&first, operands) => return Ok(first),
                Ok(first) => {
                    let width = first.form.memory_bits();
                    let mut others = candidates.filter(|(form, _)| form.memory_bits() != width);
                    let is_ambiguous = others.any(|it| fit(it, operands, modifiers).is_ok());
                    return if is_ambiguous { Err(ErrorKind::AmbiguousSize) } else { Ok(first) };
                }
            }
        }
        if own == ErrorKind::NoSuchForm { foreign } else { Err(own) }
    }
}

#[inline]
fn fit(
    (form, shorthand): (Form, usize),
    operands: &[Operand],
    modifiers: Modifiers,
) -> Result<Instruction, ErrorKind> {
    if shorthand == NO_SHORTHAND {
        return Instruction::new(form, operands, modifiers);
    }
    let mut completed = [Operand::Imm(shorthand as i64); MAX_OPERANDS];
    let completed = completed.get_mut(..=operands.len()).ok_or(ErrorKind::NoSuchForm)?;
    completed[..operands.len()].copy_from_slice(operands);
    Instruction::new(form, completed, modifiers)
}

fn is_shorter_reversed(instruction: &Instruction) -> bool {
    let is_within = |field, codes: core::ops::Range<u8>| matches!(instruction.operand_in(field), Some(Operand::Reg(Reg { code, .. })) if codes.contains(&code));
    instruction.form.traits().is_reversible
        && instruction.modifiers.hint != Some(Hint::Vex3)
        && is_within(Field::Reg, 0..8)
        && is_within(Field::Rm, 8..16)
}

fn leaves_width_open(instruction: &Instruction, given: &[Operand]) -> bool {
    let has_memory = instruction.operands.iter().any(|it| matches!(it, Operand::Mem(..)));
    let has_width = given.iter().any(|it| matches!(it, Operand::Mem(_, 1..)));
    let is_open = !has_width || instruction.modifiers.broadcast.is_some();
    has_memory && is_open && !instruction.form.traits().is_default
}

/// FNV-1a of the name in lower case, as the generator computes it.
#[inline]
fn hash(name: &[u8]) -> u32 {
    name.iter()
        .fold(0x811C_9DC5, |hash, byte| (hash ^ u32::from(byte | 0x20)).wrapping_mul(0x0100_0193))
}
