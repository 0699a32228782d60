//! Debugging information in DWARF, which `gimli` encodes.
//!
//! It is written last, from the front end's declarations and the code generator's map of the object.
//! A variable that has a place in the frame keeps it for its whole scope, so its location is one
//! expression; one that the optimiser has moved out of it gets a list.

mod entries;
mod functions;
mod lines;
mod locations;
mod macros;
mod sections;
mod split;
mod types;
mod variables;

use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use gimli::constants as dw;
use gimli::write::{Address, AttributeValue as Value};

use self::entries::Entries;

use crate::codegen::Map;
use crate::front::Program;
use crate::object::Object;
use crate::object::dwarf::{self, Extent, PrefixMap, Table};
use crate::preprocess::MacroChange;
use crate::source::{Names, Sources};

/// What `-g` and its relatives ask for.
#[derive(Clone, Debug)]
pub(crate) struct Options {
    pub(crate) detail: Detail,
    /// From 2 to 5.
    pub(crate) version: u16,
    /// Whether to leave out what later versions have added, which old readers would skip.
    pub(crate) is_strict: bool,
    pub(crate) is_split: bool,
    pub(crate) is_compressed: bool,
    pub(crate) has_columns: bool,
    pub(crate) prefix_map: PrefixMap,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            detail: Detail::None,
            version: 5,
            is_strict: false,
            is_split: false,
            is_compressed: false,
            has_columns: true,
            prefix_map: PrefixMap::default(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Detail {
    None,
    /// Lines and functions, which suffice for a backtrace.
    Lines,
    Full,
    Macros,
}

impl Options {
    fn shown(&self, path: &Path) -> Vec<u8> {
        self.prefix_map.shown(path.as_os_str().as_bytes())
    }

    /// Whether something that came with `version` may be written.
    fn allows(&self, version: u16) -> bool {
        version <= self.version || !self.is_strict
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
    /// The `.dwo` file, if the description is split.
    pub(crate) split_path: Option<&'a Path>,
    pub(crate) macros: &'a [MacroChange],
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
    let lines = lines::new_program(encoding, target.arch, &directory, &name);
    let mut entries = Entries::new(unit, object, lines);

    let code = lines::add_rows(&mut entries);
    describe_unit(&mut entries, name, &directory, &code);
    for function in &unit.map.functions {
        functions::describe(&mut entries, function);
    }
    if unit.options.detail >= Detail::Full {
        variables::describe_globals(&mut entries);
        types::describe_unused(&mut entries);
    }
    // Without anything else to place, there is no line table to name the files of macros.
    let has_macros = unit.options.detail == Detail::Macros && entries.files.are_in_use();
    let macros = has_macros.then(|| describe_macros(&mut entries));
    let Entries { mut dwarf, lines, pools, .. } = entries;
    if let Some(operations) = macros {
        macros::write(&operations, encoding.version, pools.is_some(), object);
    }
    let mut encoded = sections::new(&target);
    let Some((pools, path)) = pools.zip(unit.split_path) else {
        dwarf.unit.line_program = lines;
        dwarf.write(&mut encoded)?;
        let start = Table::open(object, ".debug_info").place();
        sections::add(&mut encoded, object);
        dwarf::add_address_index(object, start, &code);
        return Ok(dwarf);
    };
    dwarf.write(&mut encoded)?;
    let mut kept = sections::new(&target);
    lines.write(&mut kept.debug_line, encoding, &mut dwarf.line_strings, &mut dwarf.strings)?;
    let line_table = Table::open(object, ".debug_line").place();
    sections::add(&mut kept, object);
    let parts = split::Parts {
        entries: encoded.debug_info.bytes.take(),
        abbreviations: encoded.debug_abbrev.bytes.slice(),
        line_table,
        directory: &directory,
        file_name: &unit.options.shown(path),
        code: &code,
    };
    split::write(unit.options, pools, parts, object);
    Ok(dwarf)
}

fn describe_macros(entries: &mut Entries) -> Vec<u8> {
    let (attribute, value) = match entries.unit.options.version {
        5.. => (dw::DW_AT_macros, Value::DebugMacroRef(gimli::DebugMacroOffset(0))),
        _ => (dw::DW_AT_macro_info, Value::DebugMacinfoRef(gimli::DebugMacinfoOffset(0))),
    };
    entries.set(entries.dwarf.unit.root(), attribute, value);
    macros::encode(entries)
}

fn describe_unit(entries: &mut Entries, name: Vec<u8>, directory: &[u8], code: &[Extent]) {
    let (root, options) = (entries.dwarf.unit.root(), entries.unit.options);
    if entries.pools.is_some() {
        entries.set(root, split::ID.0, split::ID.1);
    }
    let language = match options.version {
        5.. => dw::DW_LANG_C11,
        _ if options.allows(3) => dw::DW_LANG_C99,
        _ => dw::DW_LANG_C89,
    };
    entries.set(root, dw::DW_AT_producer, Value::String(dwarf::PRODUCER.into()));
    entries.set(root, dw::DW_AT_language, Value::Language(language));
    entries.set(root, dw::DW_AT_name, Value::String(name));
    entries.set(root, dw::DW_AT_comp_dir, Value::String(directory.into()));
    // A skeleton says where the code of a split unit is. Without lists, only the index can.
    match code {
        _ if entries.pools.is_some() => {}
        [(section, range)] if !options.allows(3) => {
            entries.set_range(root, *section, range.clone())
        }
        [_, ..] if options.allows(3) => {
            entries.set(root, dw::DW_AT_low_pc, Value::Address(Address::Constant(0)));
            entries.set_ranges(root, code.to_vec());
        }
        _ => {}
    }
}
