//! Debugging information in DWARF, which `gimli` encodes.
//!
//! It is written last, from the front end's declarations and the code generator's map of the object.
//! A variable that has a place in the frame keeps it for its whole scope, so its location is one
//! expression; a variable that the optimiser has moved into registers is described without one, and a
//! debugger calls it optimised out.

mod entries;
mod functions;
mod lines;
mod sections;
mod types;
mod variables;

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use gimli::constants as dw;
use gimli::write::{AttributeValue as Value, DwarfUnit, Range, RangeList};

use self::entries::Entries;

use crate::codegen::Map;
use crate::front::Program;
use crate::object::Object;
use crate::source::{Names, Sources};

/// What `-g` and its relatives ask for.
#[derive(Clone, Debug)]
pub(crate) struct Options {
    pub(crate) detail: Detail,
    /// 4 or 5.
    pub(crate) version: u16,
    /// `-fdebug-prefix-map=OLD=NEW`; the last that matches wins.
    pub(crate) prefix_map: Vec<(PathBuf, PathBuf)>,
}

impl Default for Options {
    fn default() -> Self {
        Self { detail: Detail::None, version: 5, prefix_map: Vec::new() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Detail {
    None,
    /// Lines and functions, which suffice for a backtrace.
    Lines,
    Full,
}

impl Options {
    /// A path as the object names it; DWARF has no way to write an empty one.
    fn shown(&self, path: &Path) -> Vec<u8> {
        let path = path.as_os_str().as_bytes();
        let replace = |(old, new): &(PathBuf, PathBuf)| {
            Some(
                [new.as_os_str().as_bytes(), path.strip_prefix(old.as_os_str().as_bytes())?]
                    .concat(),
            )
        };
        let mut shown =
            self.prefix_map.iter().rev().find_map(replace).unwrap_or_else(|| path.to_vec());
        shown.retain(|&byte| byte != 0);
        if shown.is_empty() { b".".to_vec() } else { shown }
    }
}

/// A compiled unit.
#[derive(Clone, Copy)]
pub(crate) struct Unit<'a> {
    pub(crate) options: &'a Options,
    /// The main file, as the command line names it.
    pub(crate) path: &'a Path,
    /// Where the file was preprocessed, if that was not here.
    pub(crate) directory: Option<&'a Path>,
    pub(crate) sources: &'a Sources,
    pub(crate) names: &'a Names,
    pub(crate) program: &'a Program,
    pub(crate) map: &'a Map,
}

/// Adds the sections that describe `unit` to its object. The result holds the memory of the
/// description, which is slow to free.
pub(crate) fn add(unit: Unit, object: &mut Object) -> gimli::write::Result<impl Sized + use<>> {
    let target = *object.target();
    let encoding = gimli::Encoding {
        format: gimli::Format::Dwarf32,
        version: unit.options.version,
        address_size: target.pointer_size,
    };
    let directory =
        unit.options.shown(unit.directory.unwrap_or(&std::env::current_dir().unwrap_or_default()));
    let name = unit.options.shown(unit.path);
    let mut dwarf = DwarfUnit::new(encoding);
    dwarf.unit.line_program = lines::new_program(encoding, target.arch, &directory, &name);
    let mut entries = Entries::new(unit, object, dwarf);

    let code = lines::add_rows(&mut entries);
    describe_unit(&mut entries, name, directory, code);
    for function in &unit.map.functions {
        functions::describe(&mut entries, function);
    }
    if unit.options.detail == Detail::Full {
        variables::describe_globals(&mut entries);
        types::describe_unused(&mut entries);
    }
    let mut dwarf = entries.dwarf;
    sections::write(&mut dwarf, object)?;
    Ok(dwarf)
}

fn describe_unit(entries: &mut Entries, name: Vec<u8>, directory: Vec<u8>, code: Vec<Range>) {
    let unit = &mut entries.dwarf.unit;
    let ranges = (!code.is_empty()).then(|| unit.ranges.add(RangeList(code)));
    let root = unit.get_mut(unit.root());
    root.set(dw::DW_AT_producer, Value::String(concat!("rcc ", env!("CARGO_PKG_VERSION")).into()));
    root.set(dw::DW_AT_language, Value::Language(dw::DW_LANG_C11));
    root.set(dw::DW_AT_name, Value::String(name));
    root.set(dw::DW_AT_comp_dir, Value::String(directory));
    root.set(dw::DW_AT_stmt_list, Value::LineProgramRef);
    if let Some(ranges) = ranges {
        root.set(dw::DW_AT_low_pc, Value::Address(gimli::write::Address::Constant(0)));
        root.set(dw::DW_AT_ranges, Value::RangeListRef(ranges));
    }
}
