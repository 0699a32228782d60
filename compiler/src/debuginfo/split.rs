//! `-gsplit-dwarf`: the entries go into sections for a `.dwo` file, which no linker sees, and the
//! object keeps a skeleton, the line table and the addresses (DWARF 5, 3.1.2, 3.1.3 and appendix F).
//! Earlier versions have the same as an extension of GNU's.
//!
//! `gimli` cannot write the forms that index an address. They are encoded like plain numbers, so the
//! entries hold numbers, and the abbreviations are given the right forms afterwards.

use std::hash::BuildHasher;
use std::ops::Range;

use gimli::constants::{self as dw, DwAt, DwForm};
use gimli::leb128::write::Leb128;
use gimli::write::AttributeValue;
use rustc_hash::FxBuildHasher;

use super::Options;
use crate::object::dwarf::{self, Extent, LoneUnit, OFFSET_SIZE, Table, Value};
use crate::object::{Object, SectionId, SymbolId};
use crate::target::Endian;

/// What the entries of a split unit refer to by number.
pub(super) struct Pools {
    version: u16,
    addresses: Vec<(SymbolId, u64)>,
    lists: Vec<Vec<Extent>>,
    /// The lists in the encoding of version 5.
    encoded_lists: Vec<u8>,
    /// Their size in that of the earlier versions, in addresses.
    list_words: u32,
    /// The location lists, encoded.
    locations: Vec<u8>,
}

const ID_SIZE: usize = 8;
/// The length, the version, two sizes and a count.
const LISTS_HEADER_SIZE: u32 = 12;

impl Pools {
    pub(super) fn new(version: u16) -> Self {
        let (addresses, lists, encoded_lists) = (Vec::new(), Vec::new(), Vec::new());
        Self { version, addresses, lists, encoded_lists, list_words: 0, locations: Vec::new() }
    }

    pub(super) fn address(&mut self, symbol: SymbolId, offset: u64) -> u64 {
        self.addresses.push((symbol, offset));
        self.addresses.len() as u64 - 1
    }

    /// An expression that yields the address of `symbol`, or its offset if it is thread-local.
    pub(super) fn location(&mut self, symbol: SymbolId, is_thread_local: bool) -> Vec<u8> {
        let operation = match (self.version >= 5, is_thread_local) {
            (true, false) => dw::DW_OP_addrx,
            (false, false) => dw::DW_OP_GNU_addr_index,
            // gdb 13 lacks the standard `DW_OP_constx`.
            (_, true) => dw::DW_OP_GNU_const_index,
        };
        let index = Leb128::unsigned(self.address(symbol, 0));
        [&[operation.0], index.bytes()].concat()
    }

    /// Adds a location list, whose offsets count from `start` in `section`.
    pub(super) fn locations<'a>(
        &mut self,
        object: &Object,
        (section, start): (SectionId, u64),
        list: impl Iterator<Item = (Range<u32>, &'a [u8])>,
    ) -> AttributeValue {
        let (symbol, is_big) = (object[section].start(), object.target().endian == Endian::Big);
        let offset =
            self.locations.len() as u32 + if self.version >= 5 { LISTS_HEADER_SIZE } else { 0 };
        // In a `.dwo` file, gdb 13 misplaces the pairs that count from a base address.
        for (code, operations) in list {
            let first = self.address(symbol, start + u64::from(code.start));
            let (covered, size) = (code.end - code.start, operations.len() as u16);
            self.locations.push(dw::DW_LLE_startx_length.0);
            self.locations.extend(Leb128::unsigned(first).bytes());
            // GNU's entry has the code of the standard one, but lengths of fixed sizes.
            match (self.version >= 5, is_big) {
                (true, _) => [covered, size.into()].into_iter().for_each(|length| {
                    self.locations.extend(Leb128::unsigned(length.into()).bytes())
                }),
                (_, true) => self
                    .locations
                    .extend(covered.to_be_bytes().into_iter().chain(size.to_be_bytes())),
                _ => self
                    .locations
                    .extend(covered.to_le_bytes().into_iter().chain(size.to_le_bytes())),
            }
            self.locations.extend(operations);
        }
        self.locations.push(dw::DW_LLE_end_of_list.0);
        AttributeValue::Data4(offset)
    }

    pub(super) fn ranges(&mut self, object: &Object, list: Vec<Extent>) -> AttributeValue {
        if self.version < 5 {
            let offset = self.list_words * u32::from(object.target().pointer_size);
            self.list_words += 2 * (list.len() as u32 + 1);
            self.lists.push(list);
            return AttributeValue::Data4(offset);
        }
        let offset = LISTS_HEADER_SIZE + self.encoded_lists.len() as u32;
        for (section, range) in list {
            let start = self.address(object[section].start(), range.start);
            self.encoded_lists.push(dw::DW_RLE_startx_length.0);
            self.encoded_lists.extend(Leb128::unsigned(start).bytes());
            self.encoded_lists.extend(Leb128::unsigned(range.end - range.start).bytes());
        }
        self.encoded_lists.push(dw::DW_RLE_end_of_list.0);
        AttributeValue::Data4(offset)
    }
}

/// The attribute that the root entry of a split unit starts with. It makes room for the unit's id.
pub(super) const ID: (DwAt, AttributeValue) = (dw::DW_AT_GNU_dwo_id, AttributeValue::Data8(0));

/// What `gimli` has made of a split unit, and what its skeleton says.
pub(super) struct Parts<'a> {
    pub(super) entries: Vec<u8>,
    pub(super) abbreviations: &'a [u8],
    pub(super) line_table: Value<'static>,
    pub(super) directory: &'a [u8],
    pub(super) file_name: &'a [u8],
    pub(super) code: &'a [Extent],
}

pub(super) fn write(options: &Options, pools: Pools, mut parts: Parts, object: &mut Object) {
    let version = options.version;
    let id = FxBuildHasher.hash_one((&parts.entries, parts.directory, parts.file_name));
    place_id(&mut parts.entries, version, id, object);
    Table::open(object, ".debug_info.dwo").bytes(&parts.entries);
    respell(parts.abbreviations, version, &mut Table::open(object, ".debug_abbrev.dwo"));

    let mut attributes = vec![
        (dw::DW_AT_stmt_list, parts.line_table),
        (dw::DW_AT_comp_dir, Value::Text(parts.directory)),
    ];
    let add_addresses = |table: &mut Table| {
        let start = table.place();
        pools.addresses.iter().for_each(|&(symbol, offset)| table.address(symbol, offset));
        start
    };
    let mut table = Table::open(object, ".debug_addr");
    if version >= 5 {
        let addresses = table.measured(version, |table| {
            table.address_sizes();
            add_addresses(table)
        });
        let name = Value::Text(parts.file_name);
        attributes.extend([(dw::DW_AT_dwo_name, name), (dw::DW_AT_addr_base, addresses)]);
        let lists = [
            (".debug_rnglists.dwo", &pools.encoded_lists),
            (".debug_loclists.dwo", &pools.locations),
        ];
        for (name, encoded) in lists.into_iter().filter(|it| !it.1.is_empty()) {
            Table::open(object, name).measured(version, |table| {
                table.address_sizes();
                let indexed_lists = 0;
                table.integer(OFFSET_SIZE, indexed_lists);
                table.bytes(encoded);
            });
        }
    } else {
        attributes.extend([
            (dw::DW_AT_GNU_dwo_name, Value::Text(parts.file_name)),
            (dw::DW_AT_GNU_dwo_id, Value::Number(ID_SIZE as u8, id)),
            (dw::DW_AT_GNU_addr_base, add_addresses(&mut table)),
        ]);
        if !pools.locations.is_empty() {
            Table::open(object, ".debug_loc.dwo").bytes(&pools.locations);
        }
        if !pools.lists.is_empty() {
            let mut table = Table::open(object, ".debug_ranges");
            attributes.push((dw::DW_AT_GNU_ranges_base, table.place()));
            pools.lists.into_iter().for_each(|list| table.range_pairs(list.into_iter()));
        }
    }
    let split_id = (version >= 5).then_some(id);
    LoneUnit { version, split_id, attributes, code: parts.code }.write(object);
}

/// Fills the room that [`ID`] has made after the root's code. In version 5 the id belongs to the
/// header, so it changes places with that code, and no other entry moves.
fn place_id(entries: &mut [u8], version: u16, id: u64, object: &Object) {
    const UNIT_TYPE: usize = 6;
    let header_size = if version >= 5 { 12 } else { 11 };
    let is_big = object.target().endian == Endian::Big;
    let code_and_id = &mut entries[header_size..][..1 + ID_SIZE];
    code_and_id[1..].copy_from_slice(&if is_big { id.to_be_bytes() } else { id.to_le_bytes() });
    if version >= 5 {
        code_and_id.rotate_left(1);
        entries[UNIT_TYPE] = dw::DW_UT_split_compile.0;
    }
}

/// Copies the abbreviations, giving each attribute the form that its bytes have in a split unit.
fn respell(abbreviations: &[u8], version: u16, table: &mut Table) {
    let mut rest = gimli::EndianSlice::new(abbreviations, gimli::LittleEndian);
    let mut next = || gimli::leb128::read::unsigned(&mut rest).unwrap_or(0);
    let index = if version >= 5 { dw::DW_FORM_addrx } else { dw::DW_FORM_GNU_addr_index };
    while let code @ 1.. = next() {
        let (tag, has_children) = (next(), next());
        [code, tag, has_children].into_iter().for_each(|number| table.unsigned(number));
        while let (name @ DwAt(1..), form) = (DwAt(next() as u16), DwForm(next() as u16)) {
            let form = match name {
                dw::DW_AT_GNU_dwo_id if version >= 5 => continue,
                dw::DW_AT_low_pc => index,
                dw::DW_AT_high_pc if version < 4 => index,
                dw::DW_AT_ranges => dwarf::offset_form(version),
                dw::DW_AT_location if form == dw::DW_FORM_data4 => dwarf::offset_form(version),
                _ => form,
            };
            table.unsigned(name.0.into());
            table.unsigned(form.0.into());
        }
        table.bytes(&[0; 2]);
    }
    table.bytes(&[0]);
}
