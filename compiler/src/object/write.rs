//! Writes an [`Object`] as an ELF file of its target's class and byte order.
//!
//! Sizes are worked out first, so the file is streamed in one pass and no section is copied.

use std::io::{self, Write};

use ::object::Endianness;
use ::object::write::elf::{Encoder, FileHeader, FileHeaderLayout, Rel, SectionHeader, Sym};
use ::object::write::{CountingBuffer, StreamingBuffer, WritableBuffer, WritableBufferExt};
use rustc_hash::FxHashMap;

use super::symbol_table::{self, SymbolTable};
use super::{Binding, Definition, Object, SectionId, SectionKind, SymbolId, SymbolKind, elf};
use crate::target::{Arch, Endian, Target};

/// Without this section, linkers assume that the object needs an executable stack.
const STACK_NOTE: &[u8] = b".note.GNU-stack";

/// The largest alignment worth padding the file for. Linkers align sections as they copy them.
const MAX_FILE_ALIGN: u64 = 16;

const GROUP_WORD: u64 = 4;

impl Object {
    /// Writes the ELF file, in many small pieces.
    pub(crate) fn write(&mut self, output: impl Write) -> io::Result<()> {
        self.close_unwind_table();
        self.section(STACK_NOTE, SectionKind::UNLOADED);
        let mut output = CountingBuffer::new(StreamingBuffer::new(output));
        Layout::new(self).write(&mut output)?;
        output.into_inner().result()
    }
}

/// What one section of the file holds.
#[derive(Clone, Copy)]
enum Content {
    Group(usize),
    Section(SectionId),
    Relocations(SectionId),
    Symbols,
    SymbolNames,
    /// The section numbers of symbols, for a file in which some do not fit in 16 bits.
    LargeSectionNumbers,
    SectionNames,
}

struct Group {
    signature: SymbolId,
    members: Vec<SectionId>,
}

/// The file's sections. Groups come first, then the object's sections, then their relocations.
struct Layout<'a> {
    object: &'a Object,
    encoder: Encoder<Endianness>,
    symbols: SymbolTable,
    groups: Vec<Group>,
    /// For each of the object's sections, the number of its relocation section, if it has one.
    relocation_numbers: Vec<Option<u32>>,
    symbols_number: u32,
    contents: Vec<(Content, SectionHeader)>,
    section_names: Vec<u8>,
    end: u64,
}

impl<'a> Layout<'a> {
    fn new(object: &'a Object) -> Self {
        let groups = groups(object);
        let mut count = (1 + groups.len() + object.sections.len()) as u32;
        let mut next_number = || {
            count += 1;
            count - 1
        };
        let relocation_numbers = (object.sections.iter())
            .map(|section| (!section.relocations.is_empty()).then(&mut next_number))
            .collect();
        let encoder = encoder(&object.target);
        let mut layout = Self {
            object,
            encoder,
            symbols: SymbolTable::new(object),
            groups,
            relocation_numbers,
            symbols_number: next_number(),
            contents: Vec::with_capacity(count as usize + 2),
            section_names: vec![0],
            end: encoder.file_header_size(),
        };
        layout.place_all();
        layout
    }

    fn place_all(&mut self) {
        let object = self.object;
        for group in 0..self.groups.len() {
            self.place(Content::Group(group), &[b".group"]);
        }
        for id in object.section_ids() {
            self.place(Content::Section(id), &[object.section_name(id)]);
        }
        for id in object.section_ids().filter(|&id| !object[id].relocations.is_empty()) {
            self.place(Content::Relocations(id), &[b".rela", object.section_name(id)]);
        }
        self.place(Content::Symbols, &[b".symtab"]);
        self.place(Content::SymbolNames, &[b".strtab"]);
        if self.symbols_number >= elf::SHN_LORESERVE.into() {
            self.place(Content::LargeSectionNumbers, &[b".symtab_shndx"]);
        }
        self.place(Content::SectionNames, &[b".shstrtab"]);
    }

    fn place(&mut self, content: Content, name_parts: &[&[u8]]) {
        let sh_name = self.section_names.len() as u32;
        name_parts.iter().for_each(|part| self.section_names.extend_from_slice(part));
        self.section_names.push(0);
        let header = self.header(content);
        let sh_offset = self.end.next_multiple_of(header.sh_addralign.min(MAX_FILE_ALIGN));
        self.end = sh_offset + if header.sh_type == elf::SHT_NOBITS { 0 } else { header.sh_size };
        self.contents.push((content, SectionHeader { sh_name, sh_offset, ..header }));
    }

    fn section_number(&self, id: SectionId) -> u32 {
        (1 + self.groups.len() + id.index()) as u32
    }

    fn member_numbers(&self, group: &Group) -> impl Iterator<Item = u32> {
        let numbers =
            |&id: &SectionId| [Some(self.section_number(id)), self.relocation_numbers[id.index()]];
        group.members.iter().flat_map(numbers).flatten()
    }

    fn group_flag(&self, id: SectionId) -> elf::SectionFlags {
        self.object[id].group().map_or(elf::SectionFlags(0), |_| elf::SHF_GROUP)
    }

    fn header(&self, content: Content) -> SectionHeader {
        let (object, encoder) = (self.object, self.encoder);
        let symbol_count = 1 + self.symbols.entries.len() as u64;
        match content {
            Content::Group(index) => SectionHeader {
                sh_link: self.symbols_number,
                sh_info: self.symbols.index_of(self.groups[index].signature),
                sh_size: GROUP_WORD * (1 + self.member_numbers(&self.groups[index]).count() as u64),
                ..encoder.comdat_section_header()
            },
            Content::Section(id) => SectionHeader {
                sh_type: object[id].kind.sh_type,
                sh_flags: object[id].kind.flags | self.group_flag(id),
                sh_size: object[id].size(),
                sh_addralign: object[id].align,
                sh_entsize: match object[id].kind {
                    kind if kind.is_array() => encoder.address_size(),
                    kind => kind.entry_size.into(),
                },
                ..SectionHeader::default()
            },
            Content::Relocations(id) => SectionHeader {
                sh_flags: elf::SHF_INFO_LINK | self.group_flag(id),
                sh_link: self.symbols_number,
                sh_info: self.section_number(id),
                sh_size: object[id].relocations.len() as u64 * encoder.rel_size(true),
                ..encoder.relocation_section_header(true)
            },
            Content::Symbols => SectionHeader {
                sh_size: symbol_count * encoder.sym_size(),
                ..encoder.symtab_section_header(self.symbols_number + 1, self.symbols.first_global)
            },
            Content::SymbolNames => SectionHeader {
                sh_size: symbol_count + self.symbol_names().map(<[u8]>::len).sum::<usize>() as u64,
                ..encoder.strtab_section_header()
            },
            Content::LargeSectionNumbers => SectionHeader {
                sh_size: symbol_count * size_of::<u32>() as u64,
                ..encoder.symtab_shndx_section_header(self.symbols_number)
            },
            Content::SectionNames => SectionHeader {
                sh_size: self.section_names.len() as u64,
                ..encoder.strtab_section_header()
            },
        }
    }

    fn symbol_names(&self) -> impl Iterator<Item = &[u8]> {
        self.symbols.entries.iter().map(|&id| self.symbol_name(id))
    }

    /// The embedded linker takes a symbol without a name for its section's, so only that has none.
    fn symbol_name(&self, id: SymbolId) -> &[u8] {
        match self.object.symbol_name(id) {
            [] if symbol_type(self.object, id) != elf::STT_SECTION => b".L",
            name => name,
        }
    }

    fn write(&self, output: &mut CountingBuffer<impl WritableBuffer>) -> io::Result<()> {
        let header = FileHeader {
            os_abi: self.os_abi(),
            e_type: elf::ET_REL,
            e_machine: machine(self.object.target.arch),
            ..FileHeader::default()
        };
        let layout = FileHeaderLayout {
            e_shoff: self.end.next_multiple_of(self.encoder.address_size()),
            section_num: 1 + self.contents.len() as u32,
            shstrtab_index: self.contents.len() as u32,
            ..FileHeaderLayout::default()
        };
        if !self.encoder.is_64() && u32::try_from(layout.e_shoff).is_err() {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        self.encoder.file_header(output, &header, &layout).map_err(io::Error::other)?;
        for (content, header) in &self.contents {
            output.resize(header.sh_offset);
            self.write_content(*content, output);
        }
        output.resize(layout.e_shoff);
        self.encoder.null_section_header(output, &layout);
        for (_, header) in &self.contents {
            self.encoder.section_header(output, header);
        }
        Ok(())
    }

    /// Indirect functions and retained sections have a meaning only under GNU's ABI.
    fn os_abi(&self) -> elf::OsAbi {
        let Object { symbols, sections, .. } = self.object;
        let is_gnu = symbols.iter().any(|symbol| symbol.kind == SymbolKind::IndirectFunction)
            || sections.iter().any(|section| section.kind.has(elf::SHF_GNU_RETAIN));
        if is_gnu { elf::ELFOSABI_GNU } else { elf::ELFOSABI_NONE }
    }

    fn write_content(&self, content: Content, output: &mut impl WritableBuffer) {
        let endian = self.encoder.endian();
        match content {
            Content::Group(index) => {
                output.write_u32(endian, elf::GRP_COMDAT);
                for number in self.member_numbers(&self.groups[index]) {
                    output.write_u32(endian, number);
                }
            }
            // The hole that a section may end with is written as the gap before the next one.
            Content::Section(id) => output.write_bytes(&self.object[id].bytes),
            Content::Relocations(id) => self.write_relocations(id, output),
            Content::Symbols => self.write_symbols(output),
            Content::SymbolNames => {
                output.write_bytes(&[0]);
                for name in self.symbol_names() {
                    output.write_bytes(name);
                    output.write_bytes(&[0]);
                }
            }
            Content::LargeSectionNumbers => {
                output.write_u32(endian, 0u32);
                for &id in &self.symbols.entries {
                    let number = self.symbol(id, 0).section;
                    let large = number.filter(|&number| number >= elf::SHN_LORESERVE.into());
                    output.write_u32(endian, large.unwrap_or(0));
                }
            }
            Content::SectionNames => output.write_bytes(&self.section_names),
        }
    }

    fn write_relocations(&self, id: SectionId, output: &mut impl WritableBuffer) {
        for relocation in &self.object[id].relocations {
            let relocation = symbol_table::restated(self.object, relocation);
            let entry = Rel {
                r_offset: relocation.offset,
                r_sym: self.symbols.index_of(relocation.symbol),
                r_type: relocation.kind,
                r_addend: relocation.addend,
            };
            self.encoder.relocation(output, true, &entry);
        }
    }

    fn write_symbols(&self, output: &mut impl WritableBuffer) {
        self.encoder.null_symbol(output);
        let mut name_offset = 1;
        for &id in &self.symbols.entries {
            let name_len = self.symbol_name(id).len() as u32;
            let st_name = if name_len == 0 { 0 } else { name_offset };
            self.encoder.symbol(output, &self.symbol(id, st_name));
            name_offset += name_len + 1;
        }
    }

    fn symbol(&self, id: SymbolId, st_name: u32) -> Sym {
        let symbol = &self.object[id];
        let (section, st_shndx, st_value) = match symbol.definition {
            Definition::Undefined => (None, elf::SHN_UNDEF, 0),
            Definition::InSection { section, offset } => {
                (Some(self.section_number(section)), elf::SHN_UNDEF, offset)
            }
            Definition::Absolute(value) => (None, elf::SHN_ABS, value),
            Definition::Common { align } => (None, elf::SHN_COMMON, align.into()),
        };
        let binding = match symbol_table::binding(self.object, id) {
            Binding::Local => elf::STB_LOCAL,
            Binding::Global => elf::STB_GLOBAL,
            Binding::Weak => elf::STB_WEAK,
        };
        let st_info = elf::SymbolInfo::new(binding, symbol_type(self.object, id));
        let st_other = elf::SymbolOther(symbol.visibility as u8);
        Sym { section, st_name, st_info, st_other, st_shndx, st_value, st_size: symbol.size }
    }
}

fn symbol_type(object: &Object, id: SymbolId) -> elf::SymbolType {
    if let Definition::InSection { section, .. } = object[id].definition {
        if object[section].start() == id {
            return elf::STT_SECTION;
        }
        if object[section].kind.has(elf::SHF_TLS) {
            return elf::STT_TLS;
        }
    }
    match object[id].kind {
        SymbolKind::Unknown => elf::STT_NOTYPE,
        SymbolKind::Function => elf::STT_FUNC,
        SymbolKind::Data => elf::STT_OBJECT,
        SymbolKind::ThreadLocal => elf::STT_TLS,
        SymbolKind::IndirectFunction => elf::STT_GNU_IFUNC,
        SymbolKind::File => elf::STT_FILE,
    }
}

fn groups(object: &Object) -> Vec<Group> {
    let mut groups: Vec<Group> = Vec::new();
    let mut positions = FxHashMap::default();
    for id in object.section_ids() {
        let Some(signature) = object[id].group() else {
            continue;
        };
        let position = *positions.entry(signature).or_insert_with(|| {
            groups.push(Group { signature, members: Vec::new() });
            groups.len() - 1
        });
        groups[position].members.push(id);
    }
    groups
}

fn machine(arch: Arch) -> elf::Machine {
    match arch {
        Arch::X86_64 => elf::EM_X86_64,
        Arch::Aarch64 => elf::EM_AARCH64,
        Arch::PowerPc => elf::EM_PPC,
    }
}

pub(super) fn endianness(target: &Target) -> Endianness {
    match target.endian {
        Endian::Little => Endianness::Little,
        Endian::Big => Endianness::Big,
    }
}

fn encoder(target: &Target) -> Encoder<Endianness> {
    Encoder::new(endianness(target), target.pointer_size == 8, machine(target.arch))
}
