//! The tree of entries as it is being built, and the attributes that many kinds of entry share.

use gimli::constants::{self as dw, DwAt, DwTag};
use gimli::write::{Address, AttributeValue as Value, DwarfUnit, UnitEntryId};
use rustc_hash::FxHashMap;

use super::Unit;
use super::lines::Files;
use super::sections;
use super::types::DescribedTypes;
use crate::front::symbols::SymbolId;
use crate::object::{Object, SectionId};
use crate::source::{Loc, Name};

pub(super) struct Entries<'a> {
    pub(super) unit: Unit<'a>,
    pub(super) object: &'a Object,
    pub(super) dwarf: DwarfUnit,
    pub(super) files: Files<'a>,

    pub(super) types: DescribedTypes,
    /// For each function that was inlined, the entry that its copies refer to.
    pub(super) inlined: FxHashMap<SymbolId, UnitEntryId>,
}

impl<'a> Entries<'a> {
    pub(super) fn new(unit: Unit<'a>, object: &'a Object, dwarf: DwarfUnit) -> Self {
        Self {
            unit,
            object,
            dwarf,
            files: Files::default(),
            types: DescribedTypes::default(),
            inlined: FxHashMap::default(),
        }
    }

    pub(super) fn add(&mut self, parent: UnitEntryId, tag: DwTag) -> UnitEntryId {
        // Room for the usual attributes, so that their vector is allocated once.
        let attributes = match tag {
            dw::DW_TAG_subprogram => 10,
            dw::DW_TAG_lexical_block | dw::DW_TAG_pointer_type => 2,
            _ => 3,
        };
        let entry = self.dwarf.unit.add(parent, tag);
        self.dwarf.unit.get_mut(entry).reserve(attributes);
        entry
    }

    pub(super) fn add_to_unit(&mut self, tag: DwTag) -> UnitEntryId {
        self.add(self.dwarf.unit.root(), tag)
    }

    pub(super) fn set(&mut self, entry: UnitEntryId, attribute: DwAt, value: Value) {
        self.dwarf.unit.get_mut(entry).set(attribute, value);
    }

    pub(super) fn set_flag(&mut self, entry: UnitEntryId, attribute: DwAt) {
        self.set(entry, attribute, Value::FlagPresent);
    }

    /// Names are written in place, which spares the object a relocation for each.
    pub(super) fn set_name(&mut self, entry: UnitEntryId, name: Option<Name>) {
        if let Some(name) = name {
            self.set(entry, dw::DW_AT_name, Value::String(self.unit.names.text(name).into()));
        }
    }

    /// Says where something is declared.
    pub(super) fn set_place(&mut self, entry: UnitEntryId, loc: Loc) {
        self.set_file_and_line(entry, [dw::DW_AT_decl_file, dw::DW_AT_decl_line], loc);
    }

    pub(super) fn set_file_and_line(
        &mut self,
        entry: UnitEntryId,
        [file, line]: [DwAt; 2],
        loc: Loc,
    ) {
        if let Some(place) = self.files.locate(&self.unit, &mut self.dwarf.unit.line_program, loc) {
            self.set(entry, file, Value::FileIndex(Some(place.file)));
            self.set(entry, line, Value::Udata(place.line.into()));
        }
    }

    pub(super) fn address(&self, section: SectionId, offset: u64) -> Address {
        sections::address(self.object[section].start(), offset)
    }
}
