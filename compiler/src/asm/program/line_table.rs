//! Encodes `.debug_line` (DWARF 5, section 6.2).
//!
//! The source fixes the numbers of the files, and its `.debug_info` refers to them, so they are
//! written exactly as given, equal ones included.

use gimli::constants as dw;

use super::lines::Sequence;
use super::{Mark, Row, RowFlags, Signedness};
use crate::target::Endian;

const LINE_BASE: i8 = -5;
const LINE_RANGE: u8 = 14;
/// The number of operands of each standard operation.
const STANDARD_OPERANDS: [u8; 12] = [0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1];
const FIRST_SPECIAL: u8 = STANDARD_OPERANDS.len() as u8 + 1;

pub(super) struct Encoder {
    pub(super) bytes: Vec<u8>,
    pub(super) endian: Endian,
}

impl Encoder {
    /// `files` starts with number 0, which only version 5 has.
    pub(super) fn header(
        &mut self,
        version: u16,
        directory: &[u8],
        files: &[Vec<u8>],
        pointer_size: u8,
    ) {
        let is_version_5 = version >= 5;
        self.open_length();
        let is_big = self.endian == Endian::Big;
        self.bytes.extend(if is_big { version.to_be_bytes() } else { version.to_le_bytes() });
        if is_version_5 {
            let segment_size = 0;
            self.bytes.extend([pointer_size, segment_size]);
        }
        let length = self.open_length();
        let (instruction_unit, operations_per_instruction, starts_as_statement) = (1, 1, 1);
        self.bytes.push(instruction_unit);
        self.bytes.extend((version >= 4).then_some(operations_per_instruction));
        self.bytes.push(starts_as_statement);
        self.bytes.extend([LINE_BASE.cast_unsigned(), LINE_RANGE, FIRST_SPECIAL]);
        self.bytes.extend(STANDARD_OPERANDS);
        let names = files.iter().map(Vec::as_slice);
        if is_version_5 {
            self.paths([directory].into_iter());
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

    pub(super) fn sequence(&mut self, sequence: &Sequence, offset_of: impl Fn(Mark) -> u64) {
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

    pub(super) fn extended(&mut self, operation: dw::DwLne, operand: &[u8]) {
        self.bytes.extend([0, 1 + operand.len() as u8, operation.0]);
        self.bytes.extend(operand);
    }

    /// Leaves room for the length of what follows.
    fn open_length(&mut self) -> usize {
        self.bytes.extend([0; 4]);
        self.bytes.len() - 4
    }

    pub(super) fn close_length(&mut self, field: usize) {
        let length = (self.bytes.len() - field - 4) as u32;
        let is_big = self.endian == Endian::Big;
        let bytes = if is_big { length.to_be_bytes() } else { length.to_le_bytes() };
        self.bytes[field..][..4].copy_from_slice(&bytes);
    }
}
