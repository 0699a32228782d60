//! The line table: which file, line and column each run of code comes from.

use std::path::Path;

use gimli::write::{FileId, LineProgram, LineString};
use gimli::{Encoding, LineEncoding};
use rustc_hash::FxHashMap;

use super::Unit;
use super::entries::Entries;
use crate::codegen::PlacedFunction;
use crate::front::program::Subject;
use crate::ir::Site;
use crate::object::dwarf::Extent;
use crate::source::Loc;
use crate::target::Arch;

#[derive(Clone, Copy)]
pub(super) struct Place {
    pub(super) file: FileId,
    pub(super) line: u32,
    column: u32,
}

/// The files that the line table has so far.
pub(super) struct Files<'a> {
    ids: FxHashMap<&'a Path, FileId>,
    /// What each is called in the table.
    numbers: FxHashMap<FileId, u64>,
    first_number: u64,
    /// Neighbouring look-ups are mostly for one file, which then need not be hashed.
    last: Option<(&'a Path, FileId)>,
}

impl<'a> Files<'a> {
    pub(super) fn of(program: &LineProgram) -> Self {
        let first_number = u64::from(program.encoding().version < 5);
        let numbers = program.files().map(|(file, ..)| file).zip(first_number..).collect();
        Self { ids: FxHashMap::default(), numbers, first_number, last: None }
    }

    pub(super) fn are_in_use(&self) -> bool {
        self.last.is_some()
    }

    pub(super) fn number(&self, file: FileId) -> u64 {
        self.numbers[&file]
    }

    pub(super) fn locate(
        &mut self,
        unit: &Unit<'a>,
        program: &mut LineProgram,
        loc: Loc,
    ) -> Option<Place> {
        let position = unit.sources.position(loc)?;
        let file = match self.last {
            Some((path, file)) if std::ptr::eq(path, position.path) => file,
            _ => *self.ids.entry(position.path).or_insert_with(|| {
                let name = LineString::String(unit.options.shown(position.path));
                let file = program.add_file(name, program.default_directory(), None);
                let next = self.first_number + self.numbers.len() as u64;
                self.numbers.entry(file).or_insert(next);
                file
            }),
        };
        self.last = Some((position.path, file));
        let column = if unit.options.has_columns { position.column } else { 0 };
        Some(Place { file, line: position.line, column })
    }
}

pub(super) fn new_program(
    encoding: Encoding,
    arch: Arch,
    directory: &[u8],
    name: &[u8],
) -> LineProgram {
    let minimum_instruction_length = if arch == Arch::X86_64 { 1 } else { 4 };
    let (directory, name) = (LineString::String(directory.into()), LineString::String(name.into()));
    LineProgram::new(
        encoding,
        LineEncoding { minimum_instruction_length, ..LineEncoding::default() },
        directory,
        None,
        name,
        None,
    )
}

/// Adds a sequence of rows for each run of functions in one section, and returns the runs.
pub(super) fn add_rows(entries: &mut Entries) -> Vec<Extent> {
    let runs = entries.unit.map.functions.chunk_by(|a, b| a.section == b.section);
    let add_run = |run: &[PlacedFunction]| {
        let (first, last) = (&run[0], &run[run.len() - 1]);
        let (begin, length) = (
            entries.address(first.section, first.start),
            last.start + u64::from(last.size) - first.start,
        );
        entries.lines.begin_sequence(Some(begin));
        run.iter()
            .for_each(|function| add_function(entries, function, function.start - first.start));
        entries.lines.end_sequence(length);
        (length != 0).then_some((first.section, first.start..first.start + length))
    };
    runs.filter_map(add_run).collect()
}

/// The prologue belongs to the function's name. A line gets a new row only where another one ends,
/// or where the next inlined copy of it starts.
fn add_function(entries: &mut Entries, function: &PlacedFunction, start: u64) {
    let Entries { unit, lines: program, files, .. } = entries;
    let subject = function.frame.outline.scopes[0].function;
    let name = subject.and_then(|subject| match unit.program.subjects[subject] {
        Subject::Symbol(symbol) => {
            Some((0, Site { loc: unit.program.symbols[symbol].loc, ..Site::default() }))
        }
        _ => None,
    });
    let (mut previous, mut rows) = (None, 0);
    let is_optimised = function.frame.outline.exit.is_none();
    let body = super::functions::runs(function).map(|(range, site)| (range.start, site));
    for (offset, site) in name.filter(|_| function.size != 0).into_iter().chain(body) {
        let Some(Place { file, line, column }) = files.locate(unit, program, site.loc) else {
            continue;
        };
        let (prologue_end, scope) = (rows == 1, is_optimised.then_some(site.scope));
        let key = Some((file, line, scope, site.is_displaced));
        if std::mem::replace(&mut previous, key) != key || prologue_end {
            let row = program.row();
            (row.address_offset, row.prologue_end) = (start + u64::from(offset), prologue_end);
            (row.file, row.line, row.column) = (file, line.into(), column.into());
            row.is_statement = !site.is_displaced || prologue_end;
            program.generate_row();
            rows += 1;
        }
    }
}
