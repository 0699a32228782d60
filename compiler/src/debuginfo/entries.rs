//! The tree of entries as it is being built, and the attributes that many kinds of entry share.

use std::ops::Range;

use gimli::constants::{self as dw, DwAt, DwTag};
use gimli::write::{
    self, Address, AttributeValue as Value, DwarfUnit, LineProgram, RangeList, UnitEntryId,
};
use rustc_hash::FxHashMap;

use super::Unit;
use super::lines::Files;
use super::sections;
use super::split::Pools;
use super::types::DescribedTypes;
use crate::front::symbols::SymbolId;
use crate::object::dwarf::Extent;
use crate::object::{Object, SectionId};
use crate::source::{Loc, Name};

pub(super) struct Entries<'a> {
    pub(super) unit: Unit<'a>,
    pub(super) object: &'a Object,
    pub(super) dwarf: DwarfUnit,
    pub(super) lines: LineProgram,
    pub(super) files: Files<'a>,
    /// Only a split unit has these.
    pub(super) pools: Option<Pools>,
    pub(super) types: DescribedTypes,
    /// For each function that was inlined, the entry that its copies refer to.
    pub(super) inlined: FxHashMap<SymbolId, UnitEntryId>,
}

impl<'a> Entries<'a> {
    pub(super) fn new(unit: Unit<'a>, object: &'a Object, lines: LineProgram) -> Self {
        Self {
            unit,
            object,
            dwarf: DwarfUnit::new(lines.encoding()),
            files: Files::of(&lines),
            lines,
            pools: unit.split_path.map(|_| Pools::new(unit.options.version)),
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
        if let Some(place) = self.files.locate(&self.unit, &mut self.lines, loc) {
            // `gimli` would put the line table beside the entries that name its files.
            let value = match self.pools {
                Some(_) => Value::Udata(self.files.number(place.file)),
                None => Value::FileIndex(Some(place.file)),
            };
            self.set(entry, file, value);
            self.set(entry, line, Value::Udata(place.line.into()));
        }
    }

    pub(super) fn set_range(&mut self, entry: UnitEntryId, section: SectionId, range: Range<u64>) {
        let start = self.address_value(section, range.start);
        self.set(entry, dw::DW_AT_low_pc, start);
        let end = match self.unit.options.version {
            4.. => Value::Udata(range.end - range.start),
            _ => self.address_value(section, range.end),
        };
        self.set(entry, dw::DW_AT_high_pc, end);
    }

    pub(super) fn set_ranges(&mut self, entry: UnitEntryId, code: Vec<Extent>) {
        let value = match &mut self.pools {
            Some(pools) => pools.ranges(self.object, code),
            None => {
                let list = RangeList(self.range_list(&code));
                Value::RangeListRef(self.dwarf.unit.ranges.add(list))
            }
        };
        self.set(entry, dw::DW_AT_ranges, value);
    }

    /// The runs in one section share a base, which takes one relocation.
    fn range_list(&self, code: &[Extent]) -> Vec<write::Range> {
        let mut list = Vec::new();
        for runs in code.chunk_by(|left, right| left.0 == right.0) {
            let (section, base) =
                (runs[0].0, runs.iter().fold(u64::MAX, |base, run| base.min(run.1.start)));
            list.push(write::Range::BaseAddress { address: self.address(section, base) });
            list.extend(runs.iter().map(|(_, range)| write::Range::OffsetPair {
                begin: range.start - base,
                end: range.end - base,
            }));
        }
        list
    }

    fn address_value(&mut self, section: SectionId, offset: u64) -> Value {
        match &mut self.pools {
            Some(pools) => Value::Udata(pools.address(self.object[section].start(), offset)),
            None => Value::Address(self.address(section, offset)),
        }
    }

    pub(super) fn address(&self, section: SectionId, offset: u64) -> Address {
        sections::address(self.object[section].start(), offset)
    }
}
