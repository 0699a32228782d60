//! The last changes to an object's debugging information: moving it to a `.dwo` file, and compressing it.

use std::io::{self, Write};

use ::object::write::WritableBufferExt;
use flate2::write::ZlibEncoder;

use super::{Definition, Object, SectionId, elf};

impl Object {
    /// Moves the sections whose names end in `.dwo`, which have no relocations, to an object of their own.
    pub(crate) fn split_off(&mut self) -> Self {
        let mut split = Self::new(self.target);
        let mut new_ids = Vec::new();
        for section in std::mem::take(&mut self.sections) {
            let name = section.name.text(&self.names);
            if name.ends_with(b".dwo") {
                let id = split.section(name, section.kind);
                split[id].bytes = section.bytes;
                new_ids.push(None);
            } else {
                new_ids.push(Some(SectionId(self.sections.len() as u32)));
                self.sections.push(section);
            }
        }
        let renumber = |id: &mut SectionId| new_ids[id.index()].map(|new| *id = new).is_some();
        self.sections_by_name.retain(renumber);
        self.unwind_table.iter_mut().for_each(|table| _ = renumber(&mut table.section));
        for symbol in &mut self.symbols {
            if let Definition::InSection { section, .. } = &mut symbol.definition
                && !renumber(section)
            {
                symbol.definition = Definition::Undefined;
            }
        }
        split
    }

    /// Compresses each `.debug_` section that gets smaller for it (gABI, "Compressed Sections").
    pub(crate) fn compress_debugging(&mut self) -> io::Result<()> {
        let (endian, word) = (super::write::endianness(&self.target), self.target.pointer_size);
        for id in self.section_ids() {
            let is_debugging = self.section_name(id).starts_with(b".debug_");
            let section = &mut self[id];
            if !is_debugging || section.kind.has(elf::SHF_ALLOC) {
                continue;
            }
            section.fill_hole();
            let mut header = Vec::new();
            header.write_u32(endian, elf::ELFCOMPRESS_ZLIB);
            header.resize(word.into(), 0);
            for field in [section.size(), section.align] {
                match word {
                    8 => header.write_u64(endian, field),
                    _ => header.write_u32(endian, field as u32),
                }
            }
            let mut encoder = ZlibEncoder::new(header, flate2::Compression::fast());
            encoder.write_all(&section.bytes)?;
            let compressed = encoder.finish()?;
            if compressed.len() < section.bytes.len() {
                section.kind = section.kind.with_flags(elf::SHF_COMPRESSED);
                (section.bytes, section.align) = (compressed, word.into());
            }
        }
        Ok(())
    }
}
