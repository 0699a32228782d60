//! Builds `.debug_line` from `.file` and `.loc` (DWARF 5, section 6.2).
//!
//! The source fixes the numbers of the files, and its `.debug_info` refers to them, so they are
//! written exactly as given, equal ones included. A file 0 calls for version 5; otherwise it is 4.

use std::collections::BTreeMap;

use gimli::constants as dw;

use super::{Field, Mark, Program, Signedness, StreamId};
use crate::asm::fault::Parsed;
use crate::object::{Relocation, SectionKind};
use crate::target::Endian;

const MAX_FILES: u32 = 1 << 16;
const LINE_BASE: i8 = -5;
const LINE_RANGE: u8 = 14;
/// The number of operands of each standard operation.
const STANDARD_OPERANDS: [u8; 12] = [0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1];
const FIRST_SPECIAL: u8 = STANDARD_OPERANDS.len() as u8 + 1;

bitflags::bitflags! {
    #[derive(Clone, Copy, Default)]
    pub(in crate::asm) struct RowFlags: u8 {
        const NOT_STATEMENT = 1;
        const BASIC_BLOCK = 1 << 1;
        const PROLOGUE_END = 1 << 2;
        const EPILOGUE_BEGIN = 1 << 3;
    }
}

/// The place in the source that the following code comes from.
#[derive(Clone, Copy, Default)]
pub(in crate::asm) struct Row {
    pub(in crate::asm) file: u32,
    pub(in crate::asm) line: u32,
    pub(in crate::asm) column: u32,
    pub(in crate::asm) discriminator: u32,
    pub(in crate::asm) flags: RowFlags,
}

#[derive(Default)]
pub(in crate::asm) struct Lines {
    /// The compiler's working directory, and each file's path from there.
    directory: Vec<u8>,
    files: Vec<Option<Vec<u8>>>,
    sequences: BTreeMap<StreamId, Sequence>,
    /// What a row inherits from the one before.
    pub(in crate::asm) lasting_flags: RowFlags,
}

#[derive(Default)]
struct Sequence {
    rows: Vec<(Mark, Row)>,
    end: Option<Mark>,
    /// How many rows before the last one have its address.
    view: u32,
}

impl Lines {
    pub(in crate::asm) fn add_file(
        &mut self,
        number: u32,
        directory: &[u8],
        name: &[u8],
    ) -> Parsed<()> {
        if number >= MAX_FILES {
            return Err(format!("a file's number must be below {MAX_FILES}").into());
        }
        if number == 0 {
            self.directory = directory.to_vec();
        }
        let is_complete =
            directory.is_empty() || directory == self.directory || name.starts_with(b"/");
        self.files.resize(self.files.len().max(number as usize + 1), None);
        self.files[number as usize] =
            Some(if is_complete { name.to_vec() } else { [directory, b"/", name].concat() });
        Ok(())
    }
}

impl Program {
    /// Adds a row at the current position, and returns its view: how many rows are there already.
    pub(in crate::asm) fn add_row(&mut self, row: Row) -> Parsed<u32> {
        if !matches!(self.lines.files.get(row.file as usize), Some(Some(_))) {
            return Err(format!("no .file has the number {}", row.file).into());
        }
        let here = self.here();
        let sequence = self.lines.sequences.entry(self.current).or_default();
        let is_same_place = sequence.rows.last().is_some_and(|(mark, _)| *mark == here);
        sequence.view = if is_same_place { sequence.view + 1 } else { 0 };
        sequence.rows.push((here, row));
        Ok(sequence.view)
    }

    pub(super) fn close_line_sequences(&mut self) {
        for stream in Vec::from_iter(self.lines.sequences.keys().copied()) {
            self.select(stream);
            let end = self.here();
            self.lines.sequences.entry(stream).or_default().end = Some(end);
        }
    }

    /// A source that fills `.debug_line` itself and has no rows gets no second table.
    pub(super) fn write_lines(&mut self) {
        let lines = std::mem::take(&mut self.lines);
        if lines.files.is_empty() {
            return;
        }
        let section = self.object.section(b".debug_line", SectionKind::UNLOADED);
        let (target, start) = (*self.object.target(), self.object[section].size());
        if start != 0 && lines.sequences.is_empty() {
            return;
        }
        let mut table = Table { bytes: Vec::new(), endian: target.endian };
        table.header(&lines, target.pointer_size);
        let kind =
            (self.machine.relocation)(Field::data(target.pointer_size), super::Modifier::NONE);
        for (&stream, sequence) in &lines.sequences {
            let symbol = self.object[self.section_of(stream)].start();
            let addend = self.offset(sequence.rows[0].0).cast_signed();
            table.extended(dw::DW_LNE_set_address, &[0; 8][..target.pointer_size.into()]);
            let offset = start + (table.bytes.len() - usize::from(target.pointer_size)) as u64;
            let relocation = kind.map(|kind| Relocation { offset, symbol, kind, addend });
            self.object[section].relocations.extend(relocation);
            table.sequence(sequence, |mark| self.offset(mark));
        }
        table.close_length(0);
        self.object[section].bytes.extend(table.bytes);
    }
}

struct Table {
    bytes: Vec<u8>,
    endian: Endian,
}

impl Table {
    fn header(&mut self, lines: &Lines, pointer_size: u8) {
        let is_version_5 = lines.files[0].is_some();
        self.open_length();
        let version: u16 = if is_version_5 { 5 } else { 4 };
        let is_big = self.endian == Endian::Big;
        self.bytes.extend(if is_big { version.to_be_bytes() } else { version.to_le_bytes() });
        if is_version_5 {
            let segment_size = 0;
            self.bytes.extend([pointer_size, segment_size]);
        }
        let length = self.open_length();
        let (instruction_unit, operations_per_instruction, starts_as_statement) = (1, 1, 1);
        self.bytes.extend([instruction_unit, operations_per_instruction, starts_as_statement]);
        self.bytes.extend([LINE_BASE.cast_unsigned(), LINE_RANGE, FIRST_SPECIAL]);
        self.bytes.extend(STANDARD_OPERANDS);
        let names = lines.files.iter().map(|name| match name.as_deref() {
            None | Some([]) => &b"?"[..],
            Some(name) => name,
        });
        if is_version_5 {
            self.paths([&lines.directory[..]].into_iter());
            self.paths(names);
        } else {
            // No directories; each name is followed by a directory, a time and a size of zero.
            self.bytes.push(0);
            names.skip(1).for_each(|name| self.bytes.extend(name.iter().chain(&[0; 4])));
            self.bytes.push(0);
        }
        self.close_length(length);
    }

    /// A list whose entries have one column, the path.
    fn paths<'a>(&mut self, paths: impl ExactSizeIterator<Item = &'a [u8]>) {
        self.bytes.extend([1, dw::DW_LNCT_path.0 as u8, dw::DW_FORM_string.0 as u8]);
        self.bytes.extend(Signedness::Unsigned.leb128(paths.len() as i64).bytes());
        paths.for_each(|path| self.bytes.extend(path.iter().chain(&[0])));
    }

    fn sequence(&mut self, sequence: &Sequence, offset_of: impl Fn(Mark) -> u64) {
        let mut previous = Row { file: 1, line: 1, ..Row::default() };
        let mut address = offset_of(sequence.rows[0].0);
        for &(mark, row) in &sequence.rows {
            self.set_registers(previous, row);
            let lines = i64::from(row.line) - i64::from(previous.line);
            self.advance(offset_of(mark) - address, lines);
            (previous, address) = (row, offset_of(mark));
        }
        let rest = sequence.end.map_or(address, offset_of) - address;
        self.standard(dw::DW_LNS_advance_pc, Signedness::Unsigned, rest.cast_signed());
        self.extended(dw::DW_LNE_end_sequence, &[]);
    }

    fn set_registers(&mut self, previous: Row, row: Row) {
        if row.file != previous.file {
            self.standard(dw::DW_LNS_set_file, Signedness::Unsigned, row.file.into());
        }
        if row.column != previous.column {
            self.standard(dw::DW_LNS_set_column, Signedness::Unsigned, row.column.into());
        }
        if row.discriminator != 0 {
            let value = Signedness::Unsigned.leb128(row.discriminator.into());
            self.extended(dw::DW_LNE_set_discriminator, value.bytes());
        }
        let changes = row.flags ^ (previous.flags & RowFlags::NOT_STATEMENT);
        let operations = [
            (RowFlags::NOT_STATEMENT, dw::DW_LNS_negate_stmt),
            (RowFlags::BASIC_BLOCK, dw::DW_LNS_set_basic_block),
            (RowFlags::PROLOGUE_END, dw::DW_LNS_set_prologue_end),
            (RowFlags::EPILOGUE_BEGIN, dw::DW_LNS_set_epilogue_begin),
        ];
        let wanted = operations.into_iter().filter(|(flag, _)| changes.contains(*flag));
        self.bytes.extend(wanted.map(|(_, operation)| operation.0));
    }

    /// Moves on and adds a row, with one special operation where that reaches.
    fn advance(&mut self, bytes: u64, mut lines: i64) {
        let base = i64::from(LINE_BASE);
        if !(base..base + i64::from(LINE_RANGE)).contains(&lines) {
            self.standard(dw::DW_LNS_advance_line, Signedness::Signed, std::mem::take(&mut lines));
        }
        let standing = FIRST_SPECIAL + (lines - base) as u8;
        let special = u8::try_from(u64::from(standing) + bytes * u64::from(LINE_RANGE));
        if special.is_err() {
            self.standard(dw::DW_LNS_advance_pc, Signedness::Unsigned, bytes.cast_signed());
        }
        self.bytes.push(special.unwrap_or(standing));
    }

    fn standard(&mut self, operation: dw::DwLns, signedness: Signedness, operand: i64) {
        self.bytes.push(operation.0);
        self.bytes.extend(signedness.leb128(operand).bytes());
    }

    fn extended(&mut self, operation: dw::DwLne, operand: &[u8]) {
        self.bytes.extend([0, 1 + operand.len() as u8, operation.0]);
        self.bytes.extend(operand);
    }

    /// Leaves room for the length of what follows.
    fn open_length(&mut self) -> usize {
        self.bytes.extend([0; 4]);
        self.bytes.len() - 4
    }

    fn close_length(&mut self, field: usize) {
        let length = (self.bytes.len() - field - 4) as u32;
        let is_big = self.endian == Endian::Big;
        let bytes = if is_big { length.to_be_bytes() } else { length.to_le_bytes() };
        self.bytes[field..][..4].copy_from_slice(&bytes);
    }
}
