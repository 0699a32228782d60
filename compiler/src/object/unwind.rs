//! Builds `.eh_frame`, the table that says how to find a function's caller (DWARF 5, section 6.4,
//! with the changes of the Linux Standard Base), and `.debug_frame`, which is the same without them.
//!
//! Every function has an entry, so each is encoded straight into the section. Those of one
//! [`FrameStyle`] share a common entry, which describes the frame as the call instruction leaves it.

use std::ops::Range;

use ::object::write::WritableBufferExt;
use ::object::{Endian as _, Endianness};
use gimli::constants as dw;
use gimli::leb128::write::Leb128;
use rustc_hash::FxHashMap;

use super::dwarf::{self, OFFSET_SIZE};
use super::write::endianness;
use super::{Object, Relocation, Section, SectionId, SectionKind, SymbolId, elf};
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

/// The address of a symbol, in one of the `DW_EH_PE` encodings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct EncodedPointer {
    pub(crate) encoding: u8,
    pub(crate) size: u8,
    pub(crate) kind: elf::RelocationType,
    pub(crate) symbol: SymbolId,
}

/// Who a description of frames is for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum FrameTable {
    /// `.eh_frame`, which is loaded. Debuggers read it too.
    #[default]
    Unwinder,
    /// `.debug_frame`.
    Debugger,
}

/// What frames must have in common to share an entry. The default is that of a C function.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct FrameStyle {
    pub(crate) table: FrameTable,
    /// Whether the description starts from nothing, rather than from the state after a call.
    pub(crate) is_bare: bool,
    pub(crate) is_signal_frame: bool,
    /// Overrides the target's register for it.
    pub(crate) return_address: Option<u8>,
    /// The routine that handles exceptions.
    pub(crate) personality: Option<EncodedPointer>,
}

/// A style, and the encoding of its personality routine's data.
type CommonKey = (FrameStyle, Option<u8>);

/// The object's `.eh_frame` section, and where its entries lie.
pub(super) struct UnwindTable {
    pub(super) section: SectionId,
    common_entries: FxHashMap<CommonKey, usize>,
    last_entry: Range<usize>,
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
        self.add_styled_unwind_info(section, code, operations, FrameStyle::default(), None);
    }

    /// Like [`Self::add_unwind_info`], with `handler_data` for the style's personality routine.
    pub(crate) fn add_styled_unwind_info(
        &mut self,
        section: SectionId,
        code: Range<u64>,
        operations: &[(u32, CfaOp)],
        style: FrameStyle,
        handler_data: Option<EncodedPointer>,
    ) {
        if style.table == FrameTable::Debugger {
            return self.add_debugger_frame(section, code, operations, style);
        }
        let mut table = self.unwind_table.take().unwrap_or_else(|| self.start_unwind_table());
        let key = (style, handler_data.map(|data| data.encoding));
        let common_entry = *(table.common_entries.entry(key))
            .or_insert_with(|| self.add_common_entry(table.section, key));
        let (convention, symbol) = (convention(self.target.arch), self[section].start());
        let mut entry = Entry::begin(self, table.section);
        entry.word((entry.bytes.len() - common_entry) as u32);
        entry.address(size_of::<u32>() as u8, convention.pc_relative, symbol, code.start as i64);
        entry.word((code.end - code.start) as u32);
        entry.unsigned(handler_data.map_or(0, |data| data.size.into()));
        if let Some(data) = handler_data {
            entry.address(data.size, data.kind, data.symbol, 0);
        }
        entry.operations(operations, convention);
        table.last_entry = entry.end(Entry::LENGTH_SIZE);
        self.unwind_table = Some(table);
    }

    fn add_debugger_frame(
        &mut self,
        section: SectionId,
        code: Range<u64>,
        operations: &[(u32, CfaOp)],
        style: FrameStyle,
    ) {
        let (table, word) =
            (self.section(b".debug_frame", SectionKind::UNLOADED), self.target.pointer_size);
        self[table].align_to(word.into());
        let key = (FrameStyle { personality: None, ..style }, None);
        let known = self.debugger_frames.get(&key.0).copied();
        let common_entry = known.unwrap_or_else(|| self.add_common_entry(table, key));
        self.debugger_frames.insert(key.0, common_entry);
        let fields = [(OFFSET_SIZE, table, common_entry as u64), (word, section, code.start)].map(
            |(size, target, offset)| {
                (size, dwarf::relocation(self, 0, size, self[target].start(), offset))
            },
        );
        let convention = convention(self.target.arch);
        let mut entry = Entry::begin(self, table);
        for (size, Relocation { kind, symbol, addend, .. }) in fields {
            entry.address(size, kind, symbol, addend);
        }
        match word {
            8 => entry.bytes.write_u64(entry.endian, code.end - code.start),
            _ => entry.word((code.end - code.start) as u32),
        }
        entry.operations(operations, convention);
        entry.end(word.into());
    }

    /// The unwind table, and the offset in it of the entry that the frames of C functions share.
    pub(crate) fn plain_unwind_entry(&self) -> Option<(SectionId, usize)> {
        let table = self.unwind_table.as_ref()?;
        Some((table.section, *table.common_entries.get(&CommonKey::default())?))
    }

    /// The CFA's distance from the stack pointer at a function's first instruction.
    pub(crate) fn cfa_offset_on_entry(&self) -> u32 {
        match convention(self.target.arch).on_entry {
            [CfaOp::DefCfa(_, offset), ..] => *offset,
            _ => 0,
        }
    }

    fn start_unwind_table(&mut self) -> UnwindTable {
        let section = self.section(b".eh_frame", SectionKind::READ_ONLY);
        self[section].align_to(Entry::LENGTH_SIZE as u64);
        self[section].align = self[section].align.max(self.target.pointer_size.into());
        UnwindTable { section, common_entries: FxHashMap::default(), last_entry: 0..0 }
    }

    /// Stretches the last entry to the section's alignment: a gap of zeros would end the table.
    pub(super) fn close_unwind_table(&mut self) {
        if let Some(UnwindTable { section, last_entry, .. }) = self.unwind_table.take()
            && last_entry.end == self[section].bytes.len()
        {
            let align = self.target.pointer_size.into();
            Entry::at(self, section, last_entry.start).end(align);
        }
    }

    /// Returns the entry's offset.
    fn add_common_entry(&mut self, section: SectionId, (style, data_encoding): CommonKey) -> usize {
        const VERSION: u8 = 1;
        let convention = convention(self.target.arch);
        let is_loaded = style.table == FrameTable::Unwinder;
        let mut entry = Entry::begin(self, section);
        let common_entry_id = if is_loaded { 0 } else { u32::MAX };
        entry.word(common_entry_id);
        entry.bytes.push(VERSION);
        if is_loaded {
            entry.bytes.push(b'z');
            entry.bytes.extend(style.personality.map(|_| b'P'));
            entry.bytes.extend(data_encoding.map(|_| b'L'));
            entry.bytes.push(b'R');
        }
        entry.bytes.extend(if style.is_signal_frame { &b"S\0"[..] } else { b"\0" });
        entry.unsigned(convention.code_unit);
        entry.signed(-i32::from(entry.pointer_size));
        entry.bytes.push(style.return_address.unwrap_or(convention.return_address));
        if is_loaded {
            let personality_size =
                style.personality.map_or(0, |routine| 1 + u32::from(routine.size));
            entry.unsigned(personality_size + u32::from(data_encoding.is_some()) + 1);
            if let Some(routine) = style.personality {
                entry.bytes.push(routine.encoding);
                entry.address(routine.size, routine.kind, routine.symbol, 0);
            }
            entry.bytes.extend(data_encoding);
            entry.bytes.push(dw::DW_EH_PE_pcrel.0 | dw::DW_EH_PE_sdata4.0);
        }
        if !style.is_bare {
            convention.on_entry.iter().for_each(|&operation| entry.operation(operation));
        }
        let align = if is_loaded { Entry::LENGTH_SIZE } else { entry.pointer_size.into() };
        entry.end(align).start
    }
}

/// An entry that is being appended to the section.
struct Entry<'a> {
    bytes: &'a mut Vec<u8>,
    relocations: &'a mut Vec<Relocation>,
    start: usize,
    endian: Endianness,
    pointer_size: u8,
}

impl<'a> Entry<'a> {
    const LENGTH_SIZE: usize = 4;
    /// An operand below this shares a byte with its operation.
    const INLINE_OPERANDS: u32 = 1 << 6;

    fn begin(object: &'a mut Object, section: SectionId) -> Self {
        let start = object[section].bytes.len();
        object[section].bytes.extend_from_slice(&[0; Self::LENGTH_SIZE]);
        Self::at(object, section, start)
    }

    fn at(object: &'a mut Object, section: SectionId, start: usize) -> Self {
        let (endian, pointer_size) = (endianness(&object.target), object.target.pointer_size);
        let Section { bytes, relocations, .. } = &mut object[section];
        Self { bytes, relocations, start, endian, pointer_size }
    }

    /// Pads to a multiple of `align`, and returns where the entry lies.
    fn end(self, align: usize) -> Range<usize> {
        let end = self.bytes.len().next_multiple_of(align);
        self.bytes.resize(end, dw::DW_CFA_nop.0);
        let length = self.endian.write_u32((end - self.start - Self::LENGTH_SIZE) as u32);
        self.bytes[self.start..][..Self::LENGTH_SIZE].copy_from_slice(&length);
        self.start..end
    }

    fn address(&mut self, size: u8, kind: elf::RelocationType, symbol: SymbolId, addend: i64) {
        self.relocations.push(Relocation { offset: self.bytes.len() as u64, symbol, kind, addend });
        self.bytes.resize(self.bytes.len() + usize::from(size), 0);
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

    fn operations(&mut self, operations: &[(u32, CfaOp)], convention: &Convention) {
        let mut reached = 0;
        for &(offset, operation) in operations {
            self.advance((offset - reached) / convention.code_unit);
            self.operation(operation);
            reached = offset;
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
        } else if let Ok(slots_below) = u32::try_from(slots_below) {
            self.instruction(dw::DW_CFA_offset_extended, &[register, slots_below]);
        } else {
            self.instruction(dw::DW_CFA_offset_extended_sf, &[register]);
            self.signed(slots_below);
        }
    }
}
