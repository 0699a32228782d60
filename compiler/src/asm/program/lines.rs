//! The rows of the line table: those of `.file` and `.loc`, or else with `-g` the file's own lines.
//!
//! A debugger finds the table through a unit in `.debug_info`, so a file that has none gets one.

use std::collections::BTreeMap;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;

use gimli::constants as dw;
use rustc_hash::FxHashMap;

use super::line_table::Encoder;
use super::{Mark, Program, StreamId};
use crate::asm::fault::Parsed;
use crate::object::dwarf::{self, Extent, LoneUnit, Table, Value};
use crate::object::elf;
use crate::source::Loc;

const MAX_FILES: u32 = 1 << 16;
/// What GNU as writes unless it is told otherwise.
const USUAL_VERSION: u16 = 3;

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
    /// Whether a whole file is being read, rather than the `asm` texts of a compiled unit.
    is_file: bool,
    /// Where each instruction starts and is written, while the file's own lines are wanted.
    instructions: Option<Vec<(Mark, Loc)>>,
    /// Whether the rows come from `.loc`.
    has_given_rows: bool,
    /// What a row inherits from the one before.
    pub(in crate::asm) lasting_flags: RowFlags,
}

#[derive(Default)]
pub(super) struct Sequence {
    pub(super) rows: Vec<(Mark, Row)>,
    pub(super) end: Option<Mark>,
    /// The view of a further row at the last one's address.
    next_view: u32,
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
        self.instructions = None;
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

    pub(in crate::asm) fn has_instructions(&self) -> bool {
        self.instructions.as_ref().is_some_and(|it| !it.is_empty())
    }

    pub(in crate::asm) fn take_instructions(&mut self) -> Vec<(Mark, Loc)> {
        self.instructions.take().unwrap_or_default()
    }

    /// Adds a row for each instruction that is on another line than the one before it.
    pub(in crate::asm) fn add_own_rows<'a>(
        &mut self,
        places: impl Iterator<Item = (Mark, &'a Path, u32)>,
    ) {
        let mut numbers = FxHashMap::default();
        for (mark, path, line) in places {
            let file = *numbers.entry(path).or_insert_with(|| {
                self.files.resize(self.files.len().max(1), None);
                self.files.push(Some(path.as_os_str().as_bytes().to_vec()));
                self.files.len() as u32 - 1
            });
            let rows = &mut self.sequences.entry(mark.stream).or_default().rows;
            if rows.last().is_none_or(|(_, last)| (last.file, last.line) != (file, line)) {
                rows.push((mark, Row { file, line, ..Row::default() }));
            }
        }
    }
}

impl Program {
    pub(in crate::asm) fn start_file(&mut self) {
        self.lines.is_file = true;
        self.lines.instructions = self.options.dwarf_version.map(|_| Vec::new());
    }

    /// Records that the statement at hand, from `start` on, is an instruction.
    #[inline]
    pub(in crate::asm) fn note_instruction(&mut self, start: Mark) {
        if self.lines.instructions.is_some()
            && start != self.here()
            && self.object[self.section_of(start.stream)].kind.has(elf::SHF_EXECINSTR)
            && let Some(instructions) = &mut self.lines.instructions
        {
            instructions.push((start, self.loc));
        }
    }

    /// Adds a row at the current position, and returns its view: how many rows are there already.
    pub(in crate::asm) fn add_row(&mut self, row: Row) -> Parsed<u32> {
        if !matches!(self.lines.files.get(row.file as usize), Some(Some(_))) {
            return Err(format!("no .file has the number {}", row.file).into());
        }
        self.lines.has_given_rows = true;
        let here = self.here();
        let sequence = self.lines.sequences.entry(self.current).or_default();
        let is_same_place = sequence.rows.last().is_some_and(|(mark, _)| *mark == here);
        let view = if is_same_place { sequence.next_view } else { 0 };
        sequence.next_view = view + 1;
        sequence.rows.push((here, row));
        Ok(view)
    }

    pub(in crate::asm) fn restart_views(&mut self) {
        if let Some(sequence) = self.lines.sequences.get_mut(&self.current) {
            sequence.next_view = 0;
        }
    }

    pub(super) fn close_line_sequences(&mut self) {
        for stream in Vec::from_iter(self.lines.sequences.keys().copied()) {
            self.select(stream);
            let end = self.here();
            self.lines.sequences.entry(stream).or_default().end = Some(end);
        }
    }

    /// A source that fills `.debug_line` itself and has no `.loc` gets no second table.
    pub(super) fn write_lines(&mut self) {
        let mut lines = std::mem::take(&mut self.lines);
        if lines.files.is_empty() {
            return;
        }
        let table = Table::open(&mut self.object, ".debug_line");
        let (section, start) = (table.section, table.position());
        if start != 0 && !lines.has_given_rows {
            return;
        }
        let asked = self.options.dwarf_version.unwrap_or(USUAL_VERSION);
        let version = if lines.files[0].is_some() { 5 } else { asked };
        if lines.files[0].is_none() {
            lines.files[0] = lines.files.get(1).cloned().flatten();
        }
        if lines.directory.is_empty() {
            lines.directory =
                std::env::current_dir().unwrap_or_default().into_os_string().into_vec();
        }
        let shown = |path: &[u8]| self.options.prefix_map.shown(path);
        let directory = shown(&lines.directory);
        let files: Vec<_> =
            lines.files.iter().map(|it| shown(it.as_deref().unwrap_or(b"?"))).collect();

        let target = *self.object.target();
        let mut encoder = Encoder { bytes: Vec::new(), endian: target.endian };
        encoder.header(version, &directory, &files, target.pointer_size);
        let mut code = Vec::new();
        for (&stream, sequence) in &lines.sequences {
            let (text, first) = (self.section_of(stream), self.offset(sequence.rows[0].0));
            code.push((text, first..sequence.end.map_or(first, |end| self.offset(end))));
            encoder.extended(dw::DW_LNE_set_address, &[0; 8][..target.pointer_size.into()]);
            let offset = start + (encoder.bytes.len() - usize::from(target.pointer_size)) as u64;
            let symbol = self.object[text].start();
            let relocation =
                dwarf::relocation(&self.object, offset, target.pointer_size, symbol, first);
            self.object[section].relocations.push(relocation);
            encoder.sequence(sequence, |mark| self.offset(mark));
        }
        encoder.close_length(0);
        self.object[section].bytes.extend(encoder.bytes);
        code.retain(|(_, range)| !range.is_empty());
        if lines.is_file && !code.is_empty() {
            self.write_unit(version, Value::Offset(section, start), [&directory, &files[0]], &code);
        }
    }

    fn write_unit(
        &mut self,
        version: u16,
        lines: Value,
        [directory, name]: [&[u8]; 2],
        code: &[Extent],
    ) {
        if Table::open(&mut self.object, ".debug_info").position() != 0 {
            return;
        }
        let attributes = vec![
            (dw::DW_AT_stmt_list, lines),
            (dw::DW_AT_name, Value::Text(name)),
            (dw::DW_AT_comp_dir, Value::Text(directory)),
            (dw::DW_AT_producer, Value::Text(dwarf::PRODUCER.as_bytes())),
            // Every assembler uses this code, whatever its processor.
            (dw::DW_AT_language, Value::Number(2, dw::DW_LANG_Mips_Assembler.0.into())),
        ];
        LoneUnit { version, split_id: None, attributes, code }.write(&mut self.object);
    }
}
