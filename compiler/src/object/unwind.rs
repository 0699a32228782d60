//! Builds `.eh_frame`, the table that says how to find a function's caller (DWARF 5, section 6.4,
//! with the changes of the Linux Standard Base).
//!
//! Every function has an entry, so each is encoded straight into the section. They all share one
//! common entry, which describes the frame as the call instruction leaves it.

use std::ops::Range;

use ::object::write::WritableBufferExt;
use ::object::{Endian as _, Endianness};
use gimli::constants as dw;
use gimli::leb128::write::Leb128;

use super::write::endianness;
use super::{Object, Relocation, SectionId, SectionKind, elf};
use crate::target::Arch;

/// A register, by its number in the target's DWARF mapping.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct DwarfRegister(pub(crate) u16);

/// A change to the description of a frame. The CFA is the stack pointer's value before the call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CfaOp {
    /// The CFA is now the register plus the offset.
    DefCfa(DwarfRegister, u32),
    DefCfaRegister(DwarfRegister),
    DefCfaOffset(u32),
    /// The register is saved at the CFA plus the offset, a multiple of the pointer size.
    Offset(DwarfRegister, i32),
    /// The first register is saved in the second.
    Register(DwarfRegister, DwarfRegister),
    /// The register is where it was on entry.
    Restore(DwarfRegister),
    RememberState,
    RestoreState,
    /// One byte of an operation that is already encoded.
    Escape(u8),
}

/// The object's `.eh_frame` section, and where its common entry lies.
#[derive(Clone, Copy)]
pub(super) struct UnwindTable {
    section: SectionId,
    common_entry: usize,
}

/// How a target's frames are described.
struct Convention {
    /// The unit of code offsets.
    code_unit: u32,
    return_address: u8,
    on_entry: &'static [CfaOp],
    pc_relative: elf::RelocationType,
}

fn convention(arch: Arch) -> &'static Convention {
    match arch {
        Arch::X86_64 => &Convention {
            code_unit: 1,
            return_address: 16,
            on_entry: &[CfaOp::DefCfa(DwarfRegister(7), 8), CfaOp::Offset(DwarfRegister(16), -8)],
            pc_relative: elf::R_X86_64_PC32,
        },
        Arch::Aarch64 => &Convention {
            code_unit: 4,
            return_address: 30,
            on_entry: &[CfaOp::DefCfa(DwarfRegister(31), 0)],
            pc_relative: elf::R_AARCH64_PREL32,
        },
        Arch::PowerPc => &Convention {
            code_unit: 4,
            return_address: 65,
            on_entry: &[CfaOp::DefCfa(DwarfRegister(1), 0)],
            pc_relative: elf::R_PPC_REL32,
        },
    }
}

impl Object {
    /// Describes the frames of the function at `code` in `section`.
    ///
    /// Each operation takes effect at its offset from the function's start, in ascending order.
    pub(crate) fn add_unwind_info(
        &mut self,
        section: SectionId,
        code: Range<u64>,
        operations: &[(u32, CfaOp)],
    ) {
        let table = self.unwind_table.unwrap_or_else(|| self.start_unwind_table());
        let convention = convention(self.target.arch);
        let mut entry = Entry::begin(self, table.section);
        entry.word((entry.bytes.len() - table.common_entry) as u32);
        let address_field = entry.bytes.len() as u64;
        entry.word(0);
        entry.word((code.end - code.start) as u32);
        let augmentation_size = 0;
        entry.unsigned(augmentation_size);
        let mut reached = 0;
        for &(offset, operation) in operations {
            entry.advance((offset - reached) / convention.code_unit);
            entry.operation(operation);
            reached = offset;
        }
        entry.end();
        let relocation = Relocation {
            offset: address_field,
            symbol: self[section].start(),
            kind: convention.pc_relative,
            addend: code.start as i64,
        };
        self[table.section].relocations.push(relocation);
    }

    fn start_unwind_table(&mut self) -> UnwindTable {
        const COMMON_ENTRY_ID: u32 = 0;
        const VERSION: u8 = 1;
        let convention = convention(self.target.arch);
        let section = self.section(b".eh_frame", SectionKind::READ_ONLY);
        let align = self.target.pointer_size.into();
        let table = UnwindTable { section, common_entry: self[section].align_to(align) as usize };
        let mut entry = Entry::begin(self, section);
        entry.word(COMMON_ENTRY_ID);
        entry.bytes.push(VERSION);
        entry.bytes.extend_from_slice(b"zR\0");
        entry.unsigned(convention.code_unit);
        entry.signed(-i32::from(entry.pointer_size));
        entry.bytes.push(convention.return_address);
        let augmentation = [dw::DW_EH_PE_pcrel.0 | dw::DW_EH_PE_sdata4.0];
        entry.unsigned(augmentation.len() as u32);
        entry.bytes.extend_from_slice(&augmentation);
        convention.on_entry.iter().for_each(|&operation| entry.operation(operation));
        entry.end();
        self.unwind_table = Some(table);
        table
    }
}

/// An entry that is being appended to the section.
struct Entry<'a> {
    bytes: &'a mut Vec<u8>,
    start: usize,
    endian: Endianness,
    pointer_size: u8,
}

impl<'a> Entry<'a> {
    const LENGTH_SIZE: usize = 4;
    /// An operand below this shares a byte with its operation.
    const INLINE_OPERANDS: u32 = 1 << 6;

    fn begin(object: &'a mut Object, section: SectionId) -> Self {
        let (endian, pointer_size) = (endianness(&object.target), object.target.pointer_size);
        let bytes = &mut object[section].bytes;
        let start = bytes.len();
        bytes.extend_from_slice(&[0; Self::LENGTH_SIZE]);
        Self { bytes, start, endian, pointer_size }
    }

    fn end(self) {
        let end = self.bytes.len().next_multiple_of(self.pointer_size.into());
        self.bytes.resize(end, dw::DW_CFA_nop.0);
        let length = self.endian.write_u32((end - self.start - Self::LENGTH_SIZE) as u32);
        self.bytes[self.start..][..Self::LENGTH_SIZE].copy_from_slice(&length);
    }

    fn word(&mut self, value: u32) {
        self.bytes.write_u32(self.endian, value);
    }

    fn unsigned(&mut self, value: u32) {
        self.bytes.extend(Leb128::unsigned(value.into()).bytes().iter());
    }

    fn signed(&mut self, value: i32) {
        self.bytes.extend(Leb128::signed(value.into()).bytes().iter());
    }

    fn instruction(&mut self, code: dw::DwCfa, operands: &[u32]) {
        self.bytes.push(code.0);
        operands.iter().for_each(|&operand| self.unsigned(operand));
    }

    fn advance(&mut self, units: u32) {
        if units == 0 {
            return;
        }
        if units < Self::INLINE_OPERANDS {
            self.bytes.push(dw::DW_CFA_advance_loc.0 | units as u8);
        } else if let Ok(units) = u8::try_from(units) {
            self.bytes.extend([dw::DW_CFA_advance_loc1.0, units]);
        } else if let Ok(units) = u16::try_from(units) {
            self.bytes.push(dw::DW_CFA_advance_loc2.0);
            self.bytes.write_u16(self.endian, units);
        } else {
            self.bytes.push(dw::DW_CFA_advance_loc4.0);
            self.word(units);
        }
    }

    fn operation(&mut self, operation: CfaOp) {
        let number = |register: DwarfRegister| u32::from(register.0);
        match operation {
            CfaOp::DefCfa(base, offset) => {
                self.instruction(dw::DW_CFA_def_cfa, &[number(base), offset]);
            }
            CfaOp::DefCfaRegister(base) => {
                self.instruction(dw::DW_CFA_def_cfa_register, &[number(base)]);
            }
            CfaOp::DefCfaOffset(offset) => self.instruction(dw::DW_CFA_def_cfa_offset, &[offset]),
            CfaOp::Offset(register, offset) => self.saved_at(number(register), offset),
            CfaOp::Register(register, holder) => {
                self.instruction(dw::DW_CFA_register, &[number(register), number(holder)]);
            }
            CfaOp::Restore(register) if number(register) < Self::INLINE_OPERANDS => {
                self.bytes.push(dw::DW_CFA_restore.0 | register.0 as u8);
            }
            CfaOp::Restore(register) => {
                self.instruction(dw::DW_CFA_restore_extended, &[number(register)]);
            }
            CfaOp::RememberState => self.instruction(dw::DW_CFA_remember_state, &[]),
            CfaOp::RestoreState => self.instruction(dw::DW_CFA_restore_state, &[]),
            CfaOp::Escape(byte) => self.bytes.push(byte),
        }
    }

    fn saved_at(&mut self, register: u32, offset: i32) {
        let slots_below = -offset / i32::from(self.pointer_size);
        if register < Self::INLINE_OPERANDS && slots_below >= 0 {
            self.bytes.push(dw::DW_CFA_offset.0 | register as u8);
            self.unsigned(slots_below as u32);
        } else {
            self.instruction(dw::DW_CFA_offset_extended_sf, &[register]);
            self.signed(slots_below);
        }
    }
}
