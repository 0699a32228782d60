//! Writes the small tables of DWARF that `gimli` has no writer for, straight into an object: a unit
//! that is one entry, and lists of address ranges.

use std::ops::Range;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use gimli::constants::{self as dw, DwAt, DwForm};
use gimli::leb128::write::Leb128;

use super::{Object, Relocation, SectionId, SectionKind, SymbolId, elf};
use crate::target::{Arch, Endian};

/// The bytes of a length or an offset in the 32-bit format.
pub(crate) const OFFSET_SIZE: u8 = 4;

pub(crate) const PRODUCER: &str = concat!("rcc ", env!("CARGO_PKG_VERSION"));

/// A run of code.
pub(crate) type Extent = (SectionId, Range<u64>);

/// `-fdebug-prefix-map=OLD=NEW`; the last that matches wins.
#[derive(Clone, Debug, Default)]
pub(crate) struct PrefixMap(pub(crate) Vec<(PathBuf, PathBuf)>);

impl PrefixMap {
    /// A path as the object names it; DWARF has no way to write an empty one.
    pub(crate) fn shown(&self, path: &[u8]) -> Vec<u8> {
        let replace = |(old, new): &(PathBuf, PathBuf)| {
            let rest = path.strip_prefix(old.as_os_str().as_bytes())?;
            Some([new.as_os_str().as_bytes(), rest].concat())
        };
        let mut shown = self.0.iter().rev().find_map(replace).unwrap_or_else(|| path.to_vec());
        shown.retain(|&byte| byte != 0);
        if shown.is_empty() { b".".to_vec() } else { shown }
    }
}

/// The end of a section of debugging information.
pub(crate) struct Table<'a> {
    object: &'a mut Object,
    pub(crate) section: SectionId,
}

impl<'a> Table<'a> {
    /// A section for a `.dwo` file is kept out of programs, should it stay in the object.
    pub(crate) fn open(object: &'a mut Object, name: &str) -> Self {
        let excluded = SectionKind::UNLOADED.with_flags(elf::SHF_EXCLUDE);
        let kind = if name.ends_with(".dwo") { excluded } else { SectionKind::UNLOADED };
        Self { section: object.section(name.as_bytes(), kind), object }
    }

    /// Where the next byte goes.
    pub(crate) fn place(&self) -> Value<'static> {
        Value::Offset(self.section, self.position())
    }

    pub(crate) fn position(&self) -> u64 {
        self.object[self.section].size()
    }

    pub(crate) fn bytes(&mut self, bytes: &[u8]) {
        self.object[self.section].bytes.extend_from_slice(bytes);
    }

    pub(crate) fn string(&mut self, text: &[u8]) {
        self.bytes(text);
        self.bytes(&[0]);
    }

    pub(crate) fn unsigned(&mut self, value: u64) {
        self.bytes(Leb128::unsigned(value).bytes());
    }

    pub(crate) fn integer(&mut self, size: u8, value: u64) {
        let size = usize::from(size);
        match self.object.target.endian {
            Endian::Little => self.bytes(&value.to_le_bytes()[..size]),
            Endian::Big => self.bytes(&value.to_be_bytes()[size_of::<u64>() - size..]),
        }
    }

    pub(crate) fn word(&mut self, value: u64) {
        self.integer(self.object.target.pointer_size, value);
    }

    pub(crate) fn address(&mut self, symbol: SymbolId, addend: u64) {
        self.relocated(self.object.target.pointer_size, symbol, addend);
    }

    fn code_address(&mut self, section: SectionId, offset: u64) {
        self.address(self.object[section].start(), offset);
    }

    fn relocated(&mut self, size: u8, symbol: SymbolId, addend: u64) {
        let relocation = relocation(self.object, self.position(), size, symbol, addend);
        self.object[self.section].relocations.push(relocation);
        self.integer(size, 0);
    }

    pub(crate) fn value(&mut self, value: Value) {
        match value {
            Value::Text(text) => self.string(text),
            Value::Number(size, number) => self.integer(size, number),
            Value::Address(section, offset) => self.code_address(section, offset),
            Value::Null => self.word(0),
            Value::Offset(section, offset) => {
                self.relocated(OFFSET_SIZE, self.object[section].start(), offset);
            }
        }
    }

    /// Writes a length, the version, and what `fill` adds.
    pub(crate) fn measured<T>(&mut self, version: u16, fill: impl FnOnce(&mut Self) -> T) -> T {
        let start = self.position() as usize;
        self.integer(OFFSET_SIZE, 0);
        self.integer(2, version.into());
        let result = fill(self);
        let length = (self.position() as usize - start) as u32 - u32::from(OFFSET_SIZE);
        let is_big = self.object.target.endian == Endian::Big;
        let bytes = if is_big { length.to_be_bytes() } else { length.to_le_bytes() };
        self.object[self.section].bytes[start..][..bytes.len()].copy_from_slice(&bytes);
        result
    }

    /// The sizes of an address and of a segment's selector, as several headers have them.
    pub(crate) fn address_sizes(&mut self) {
        self.bytes(&[self.object.target.pointer_size, 0]);
    }

    /// A list of `.debug_ranges`, whose addresses count from zero.
    pub(crate) fn range_pairs(&mut self, code: impl Iterator<Item = Extent>) {
        for (section, range) in code {
            self.code_address(section, range.start);
            self.code_address(section, range.end);
        }
        self.word(0);
        self.word(0);
    }
}

/// The relocation that writes the address of `symbol` into `size` bytes, which may be unaligned.
/// The address of a thread-local variable is its offset in its module's block.
pub(crate) fn relocation(
    object: &Object,
    offset: u64,
    size: u8,
    symbol: SymbolId,
    addend: u64,
) -> Relocation {
    /// PowerPC's relocation counts from this far into the block.
    const BLOCK_BIAS: u64 = 0x8000;
    let is_thread_local = object[symbol].kind == super::SymbolKind::ThreadLocal;
    let (kind, bias) = match (object.target.arch, size) {
        (Arch::X86_64, _) if is_thread_local => (elf::R_X86_64_DTPOFF64, 0),
        (Arch::X86_64, 8) => (elf::R_X86_64_64, 0),
        (Arch::X86_64, _) => (elf::R_X86_64_32, 0),
        (Arch::Aarch64, 8) => (elf::R_AARCH64_ABS64, 0),
        (Arch::Aarch64, _) => (elf::R_AARCH64_ABS32, 0),
        (Arch::PowerPc, _) if is_thread_local => (elf::R_PPC_DTPREL32, BLOCK_BIAS),
        (Arch::PowerPc, _) => (elf::R_PPC_ADDR32, 0),
    };
    Relocation { offset, symbol, kind, addend: addend.wrapping_add(bias).cast_signed() }
}

/// The value of an attribute.
#[derive(Clone, Copy)]
pub(crate) enum Value<'a> {
    Text(&'a [u8]),
    /// Of 2, 4 or 8 bytes.
    Number(u8, u64),
    Address(SectionId, u64),
    /// The address zero.
    Null,
    /// A place in another section of debugging information.
    Offset(SectionId, u64),
}

impl Value<'_> {
    fn form(self, version: u16) -> DwForm {
        match self {
            Self::Text(_) => dw::DW_FORM_string,
            Self::Number(2, _) => dw::DW_FORM_data2,
            Self::Number(4, _) => dw::DW_FORM_data4,
            Self::Number(..) => dw::DW_FORM_data8,
            Self::Address(..) | Self::Null => dw::DW_FORM_addr,
            Self::Offset(..) => offset_form(version),
        }
    }
}

pub(crate) fn offset_form(version: u16) -> DwForm {
    if version >= 4 { dw::DW_FORM_sec_offset } else { dw::DW_FORM_data4 }
}

/// A unit of one entry: that of an assembly file, or the skeleton of one in a `.dwo` file.
pub(crate) struct LoneUnit<'a> {
    pub(crate) version: u16,
    /// What the header of a skeleton shares with its unit's, from version 5 on.
    pub(crate) split_id: Option<u64>,
    pub(crate) attributes: Vec<(DwAt, Value<'a>)>,
    pub(crate) code: &'a [Extent],
}

impl LoneUnit<'_> {
    pub(crate) fn write(mut self, object: &mut Object) {
        const CODE: u8 = 1;
        self.describe_code(object);
        let Self { version, split_id, attributes, code } = self;
        let (tag, unit_type) = match split_id {
            Some(_) => (dw::DW_TAG_skeleton_unit, dw::DW_UT_skeleton),
            None => (dw::DW_TAG_compile_unit, dw::DW_UT_compile),
        };
        let address_size = object.target.pointer_size;
        let mut table = Table::open(object, ".debug_abbrev");
        let abbreviations = table.place();
        table.bytes(&[CODE, tag.0 as u8, dw::DW_CHILDREN_no.0]);
        for (name, value) in &attributes {
            table.unsigned(name.0.into());
            table.unsigned(value.form(version).0.into());
        }
        table.bytes(&[0; 3]);
        let mut table = Table::open(object, ".debug_info");
        let unit = table.place();
        table.measured(version, |table| {
            if version >= 5 {
                table.bytes(&[unit_type.0, address_size]);
                table.value(abbreviations);
                split_id.into_iter().for_each(|id| table.integer(8, id));
            } else {
                table.value(abbreviations);
                table.bytes(&[address_size]);
            }
            table.bytes(&[CODE]);
            attributes.iter().for_each(|&(_, value)| table.value(value));
        });
        add_address_index(object, unit, code);
    }

    fn describe_code(&mut self, object: &mut Object) {
        let list = match self.code {
            [] => return,
            // The lists of a unit in a `.dwo` file count from its skeleton's lowest address.
            [(section, range)] if self.attributes.iter().all(|it| it.0 != dw::DW_AT_GNU_dwo_id) => {
                return self.attributes.extend([
                    (dw::DW_AT_low_pc, Value::Address(*section, range.start)),
                    (dw::DW_AT_high_pc, Value::Address(*section, range.end)),
                ]);
            }
            code if self.version >= 5 => {
                Table::open(object, ".debug_rnglists").measured(5, |table| {
                    table.address_sizes();
                    let indexed_lists = 0;
                    table.integer(OFFSET_SIZE, indexed_lists);
                    let list = table.place();
                    for (section, range) in code {
                        table.bytes(&[dw::DW_RLE_start_length.0]);
                        table.code_address(*section, range.start);
                        table.unsigned(range.end - range.start);
                    }
                    table.bytes(&[dw::DW_RLE_end_of_list.0]);
                    list
                })
            }
            code => {
                let mut table = Table::open(object, ".debug_ranges");
                let list = table.place();
                table.range_pairs(code.iter().cloned());
                list
            }
        };
        self.attributes.extend([(dw::DW_AT_low_pc, Value::Null), (dw::DW_AT_ranges, list)]);
    }
}

/// Writes `.debug_aranges`, without which elfutils finds no unit for an address.
pub(crate) fn add_address_index(object: &mut Object, unit: Value, code: &[Extent]) {
    const VERSION: u16 = 2;
    Table::open(object, ".debug_aranges").measured(VERSION, |table| {
        table.value(unit);
        table.address_sizes();
        // Pads the header to the size of two addresses, or a multiple of it.
        table.bytes(&[0; 4]);
        for (section, range) in code {
            table.code_address(*section, range.start);
            table.word(range.end - range.start);
        }
        table.word(0);
        table.word(0);
    });
}
