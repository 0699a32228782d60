//! All that the assembler knows about an architecture.

use super::fault::Parsed;
use super::gnu::Parser;
use super::program::{Field, Modifier};
use super::{fixed, x86_64};
use crate::object::DwarfRegister;
use crate::object::elf::RelocationType;
use crate::target::Arch;

pub(super) struct Machine {
    /// Whether `#` starts a comment in the middle of a statement. `//` always does.
    pub(super) has_hash_comments: bool,
    /// The bytes that count as part of a word where GNU as decides which blanks matter.
    pub(super) word_like: &'static [u8],
    /// The bytes of a `.word`.
    pub(super) word_size: u8,
    /// Whether the operand of `.align` is a logarithm.
    pub(super) aligns_by_power: bool,
    /// Reads the operands of the instruction with this mnemonic, and emits it.
    pub(super) instruction: fn(&mut Parser, &[u8]) -> Parsed<()>,
    /// Carries out a directive of the architecture's own, named without its dot.
    pub(super) directive: fn(&mut Parser, &[u8]) -> Option<Parsed<()>>,
    /// The register of this name, without `%`, in `.cfi` directives.
    pub(super) dwarf_register: fn(&[u8]) -> Option<DwarfRegister>,
    /// Reads the rest of an assignment if it is a register, and gives that register's own name.
    pub(super) assigned_register: fn(&mut Parser) -> Option<Box<[u8]>>,
    /// The meaning of the suffix in `symbol@suffix`.
    pub(super) modifier: fn(&[u8]) -> Option<Modifier>,
    /// Appends this many bytes of instructions that do nothing.
    pub(super) pad: fn(&mut Vec<u8>, usize),
    /// Writes a value into a field's bytes, unless the field is [`Field::PLAIN`] and the modifier
    /// [`Modifier::NONE`].
    pub(super) patch: fn(Field, Modifier, i64, &mut [u8]) -> Parsed<()>,
    /// The relocation with which the linker completes a field.
    pub(super) relocation: fn(Field, Modifier) -> Option<RelocationType>,
}

impl Machine {
    pub(super) fn of(arch: Arch) -> &'static Self {
        match arch {
            Arch::X86_64 => &x86_64::MACHINE,
            Arch::Aarch64 => &fixed::aarch64::MACHINE,
            Arch::PowerPc => &fixed::powerpc::MACHINE,
        }
    }
}
