//! The embedded linker's output, open for changes that move nothing which is loaded.

use ::object::Pod;
use ::object::read::elf::{FileHeader, SectionHeader};

use crate::link::elf_file::{Dyn, Header, LE, Section, Segment, Sym};
use crate::link::fault::{Fault, Outcome};
use crate::object::elf;

/// What comes before the ID in its note: three words, and "GNU".
const NOTE_HEADER_SIZE: usize = 16;

pub(super) struct Image {
    bytes: Vec<u8>,
    /// Copies of the headers, which are written back at the end.
    pub(super) header: Header,
    pub(super) sections: Vec<Section>,
    pub(super) segments: Vec<Segment>,
    section_names: usize,
}

impl Image {
    pub(super) fn new(bytes: Vec<u8>) -> Outcome<Self> {
        let read = |data: &[u8]| {
            let header = *Header::parse(data)?;
            let sections = header.section_headers(LE, data)?.to_vec();
            let segments = header.program_headers(LE, data)?.to_vec();
            ::object::Result::Ok((header, sections, segments, header.shstrndx(LE, data)? as usize))
        };
        let (header, sections, segments, section_names) = read(&bytes)
            .map_err(|error| Fault::Beyond(format!("the output cannot be read: {error}")))?;
        Ok(Self { bytes, header, sections, segments, section_names })
    }

    pub(super) fn into_bytes(mut self) -> Vec<u8> {
        self.write_headers();
        self.bytes
    }

    fn write_headers(&mut self) {
        for (offset, table) in [
            (0, ::object::bytes_of(&self.header)),
            (self.header.e_shoff(LE), ::object::bytes_of_slice(&self.sections)),
            (self.header.e_phoff(LE), ::object::bytes_of_slice(&self.segments)),
        ] {
            self.bytes[offset as usize..][..table.len()].copy_from_slice(table);
        }
    }

    /// Fills in an ID of zeros with a hash of the whole file.
    pub(super) fn set_build_id(&mut self, size: usize) {
        self.write_headers();
        let hash = blake3::hash(&self.bytes);
        let note = self.find(b".note.gnu.build-id").map(|note| self.table_mut::<u8>(note));
        if let Some(id) =
            note.and_then(|note| note.get_mut(NOTE_HEADER_SIZE..NOTE_HEADER_SIZE + size))
        {
            id.copy_from_slice(&hash.as_bytes()[..size]);
        }
    }

    /// The number of the section with this name.
    pub(super) fn find(&self, name: &[u8]) -> Option<usize> {
        self.sections.iter().position(|it| self.string(self.section_names, it.sh_name(LE)) == name)
    }

    /// The new name is no longer than the old, and is terminated if it is shorter.
    pub(super) fn rename(&mut self, section: usize, name: &[u8]) {
        let offset = self.sections[section].sh_name(LE) as usize;
        self.table_mut(self.section_names)[offset..][..name.len()].copy_from_slice(name);
    }

    pub(super) fn segment(&self, kind: elf::ProgramType) -> Option<&Segment> {
        self.segments.iter().find(|segment| segment.p_type.get(LE) == kind)
    }

    /// The section headers make way, from behind those of the segments to the end of the file.
    pub(super) fn insert_segment(&mut self, position: usize, segment: Segment) -> Option<()> {
        let end = self.header.e_phoff(LE) as usize + size_of_val(&*self.segments);
        let size = size_of_val(&*self.sections);
        self.bytes
            .get_mut(end..end + size)
            .filter(|_| self.header.e_shoff(LE) == end as u64)?
            .fill(0);
        let offset = self.bytes.len().next_multiple_of(size_of::<u64>());
        self.bytes.resize(offset + size, 0);
        self.header.e_shoff.set(LE, offset as u64);
        self.segments.insert(position, segment);
        self.header.e_phnum.set(LE, self.segments.len() as u16);
        let size = size_of_val(&*self.segments) as u64;
        for table in self.segments.iter_mut().filter(|it| it.p_type.get(LE) == elf::PT_PHDR) {
            table.p_filesz.set(LE, size);
            table.p_memsz.set(LE, size);
        }
        Some(())
    }

    /// Moves the last loaded segment, and all that follows it, further into the file.
    pub(super) fn pad_before(&mut self, last: &Segment, padding: u64) {
        let (offset, address) = (last.p_offset.get(LE), last.p_vaddr.get(LE));
        self.bytes.splice(offset as usize..offset as usize, vec![0; padding as usize]);
        let is_later = |it: &&mut Section| {
            it.sh_offset(LE) >= offset && (it.sh_addr(LE) >= address || it.sh_addr(LE) == 0)
        };
        let sections = self.sections.iter_mut().filter(is_later).map(|it| &mut it.sh_offset);
        let segments = self.segments.iter_mut().filter(|it| it.p_vaddr.get(LE) >= address);
        for start in sections.chain(segments.map(|it| &mut it.p_offset)) {
            start.set(LE, start.get(LE) + padding);
        }
    }

    /// Removes the last sections, from this one on.
    pub(super) fn truncate(&mut self, first: usize) {
        (first..self.sections.len()).for_each(|section| self.table_mut::<u8>(section).fill(0));
        self.sections.truncate(first);
        self.header.e_shnum.set(LE, first as u16);
    }

    pub(super) fn address(&self, section: usize) -> u64 {
        self.sections[section].sh_addr(LE)
    }

    fn range(&self, section: usize) -> std::ops::Range<usize> {
        let (offset, size) = self.sections[section].file_range(LE).unwrap_or_default();
        offset as usize..(offset + size) as usize
    }

    pub(super) fn table<T: Pod>(&self, section: usize) -> &[T] {
        ::object::slice_from_all_bytes(&self.bytes[self.range(section)]).unwrap_or_default()
    }

    pub(super) fn table_mut<T: Pod>(&mut self, section: usize) -> &mut [T] {
        let range = self.range(section);
        ::object::slice_from_all_bytes_mut(&mut self.bytes[range]).unwrap_or_default()
    }

    /// Replaces a section's contents with some that are no longer.
    pub(super) fn shrink_to<T: Pod>(&mut self, section: usize, contents: &[T]) -> Option<()> {
        let (room, contents) = (self.table_mut::<u8>(section), ::object::bytes_of_slice(contents));
        room.fill(0);
        room.get_mut(..contents.len())?.copy_from_slice(contents);
        self.sections[section].sh_size.set(LE, contents.len() as u64);
        Some(())
    }

    /// Writes to an address that has contents in the file.
    pub(super) fn write(&mut self, address: u64, bytes: &[u8]) -> Option<()> {
        let offset = self.segments.iter().find_map(|segment| {
            let within = address.checked_sub(segment.p_vaddr.get(LE))?;
            let is_there =
                segment.p_type.get(LE) == elf::PT_LOAD && within < segment.p_filesz.get(LE);
            is_there.then(|| (segment.p_offset.get(LE) + within) as usize)
        })?;
        self.bytes.get_mut(offset..offset + bytes.len())?.copy_from_slice(bytes);
        Some(())
    }

    fn string(&self, table: usize, offset: u32) -> &[u8] {
        let rest = self.table::<u8>(table).get(offset as usize..).unwrap_or_default();
        &rest[..memchr::memchr(0, rest).unwrap_or(0)]
    }

    /// The name of an entry in the symbol table with this number.
    pub(super) fn symbol_name(&self, table: usize, entry: &Sym) -> &[u8] {
        self.string(self.sections[table].sh_link(LE) as usize, entry.st_name.get(LE))
    }

    pub(super) fn dynamic_value(&self, tag: elf::DynamicTag) -> Option<u64> {
        let entries = self.table::<Dyn>(self.find(b".dynamic")?);
        entries.iter().find(|entry| entry.d_tag.get(LE) == tag).map(|entry| entry.d_val.get(LE))
    }

    /// Changes, adds or removes a dynamic entry. The section has room for one of each kind.
    pub(super) fn set_dynamic(&mut self, tag: elf::DynamicTag, value: Option<u64>) -> Option<()> {
        let room = self.table_mut::<Dyn>(self.find(b".dynamic")?);
        let pairs = room.iter().map(|entry| (entry.d_tag.get(LE), entry.d_val.get(LE)));
        let mut entries =
            Vec::from_iter(pairs.filter(|&(other, _)| other != tag && other != elf::DT_NULL));
        entries.extend(value.map(|value| (tag, value)));
        (entries.len() < room.len()).then(|| entries.resize(room.len(), (elf::DT_NULL, 0)))?;
        for (entry, (tag, value)) in room.iter_mut().zip(entries) {
            entry.d_tag.set(LE, tag);
            entry.d_val.set(LE, value);
        }
        Some(())
    }
}
