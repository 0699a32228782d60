//! `-g3`: each `#define` and `#undef`, within the files that hold them (DWARF 5, 6.3).
//!
//! The older `.debug_macinfo` has the same four operations, and no header.

use gimli::constants as dw;
use gimli::leb128::write::Leb128;

use super::entries::Entries;
use crate::object::Object;
use crate::object::dwarf::{Table, Value};
use crate::source::{FileId, Loc};

/// The operations. Their files are added to the line table.
pub(super) fn encode(entries: &mut Entries) -> Vec<u8> {
    let sources = entries.unit.sources;
    let start_of = |file| Loc::from_raw(sources.range(file).start);
    let line_of = |loc| sources.position(loc).map_or(0, |position| position.line);
    let (mut bytes, mut open) = (Vec::new(), Vec::<FileId>::new());
    for change in entries.unit.macros {
        let Some(file) = sources.file_of(change.loc) else { continue };
        // What the compiler and the command line define comes first, on line 0 of no file.
        let is_predefined = open.is_empty()
            && file != FileId::MAIN
            && sources.path(file).as_os_str().as_encoded_bytes().starts_with(b"<");
        if !is_predefined && open.last() != Some(&file) {
            let includer = |&file: &FileId| {
                (file != FileId::MAIN)
                    .then(|| sources.file_of(sources.included_at(file)).unwrap_or(FileId::MAIN))
            };
            let mut chain: Vec<_> = std::iter::successors(Some(file), includer).collect();
            chain.reverse();
            let shared = open.iter().zip(&chain).take_while(|(left, right)| left == right).count();
            bytes.extend(open.drain(shared..).map(|_| dw::DW_MACRO_end_file.0));
            for &file in &chain[shared..] {
                let place = entries.files.locate(&entries.unit, &mut entries.lines, start_of(file));
                let number = place.map_or(0, |place| entries.files.number(place.file));
                bytes.push(dw::DW_MACRO_start_file.0);
                bytes.extend(Leb128::unsigned(line_of(sources.included_at(file)).into()).bytes());
                bytes.extend(Leb128::unsigned(number).bytes());
                open.push(file);
            }
        }
        bytes.push(if change.is_definition { dw::DW_MACRO_define.0 } else { dw::DW_MACRO_undef.0 });
        let line = if is_predefined { 0 } else { line_of(change.loc) };
        bytes.extend(Leb128::unsigned(line.into()).bytes());
        bytes.extend(change.text.iter().filter(|&&byte| byte != 0).chain(&[0]));
    }
    // A debugger ties the predefined macros to the main file, so that must be there.
    if open.is_empty() {
        let place = entries.files.locate(&entries.unit, &mut entries.lines, start_of(FileId::MAIN));
        bytes.extend([dw::DW_MACRO_start_file.0, 0]);
        bytes.extend(
            Leb128::unsigned(place.map_or(0, |place| entries.files.number(place.file))).bytes(),
        );
        open.push(FileId::MAIN);
    }
    bytes.extend(open.iter().map(|_| dw::DW_MACRO_end_file.0).chain([0]));
    bytes
}

/// Writes the section, ahead of the line table. In a `.dwo` file, the table is the skeleton's.
pub(super) fn write(operations: &[u8], version: u16, is_split: bool, object: &mut Object) {
    const HAS_LINE_TABLE: u8 = 2;
    let lines =
        if is_split { Value::Number(4, 0) } else { Table::open(object, ".debug_line").place() };
    let name = if version >= 5 { ".debug_macro" } else { ".debug_macinfo" };
    let mut table = Table::open(object, &[name, if is_split { ".dwo" } else { "" }].concat());
    if version >= 5 {
        table.integer(2, version.into());
        table.bytes(&[HAS_LINE_TABLE]);
        table.value(lines);
    }
    table.bytes(operations);
}
