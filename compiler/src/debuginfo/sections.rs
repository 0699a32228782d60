//! Encodes the description, and puts it into the object with its relocations.

use gimli::RunTimeEndian;
use gimli::write::{
    self, Address, DwarfUnit, EndianVec, RelocateWriter, RelocationTarget, Sections,
};

use crate::object::{Object, Relocation, SectionId, SectionKind, SymbolId, elf};
use crate::target::{Arch, Endian};

/// An address that the linker works out.
pub(super) fn address(symbol: SymbolId, offset: u64) -> Address {
    Address::Symbol { symbol: symbol.index(), addend: offset as i64 }
}

#[derive(Clone)]
struct Encoded {
    bytes: EndianVec<RunTimeEndian>,
    relocations: Vec<write::Relocation>,
}

impl RelocateWriter for Encoded {
    type Writer = EndianVec<RunTimeEndian>;

    fn writer(&self) -> &Self::Writer {
        &self.bytes
    }

    fn writer_mut(&mut self) -> &mut Self::Writer {
        &mut self.bytes
    }

    fn relocate(&mut self, relocation: write::Relocation) {
        self.relocations.push(relocation);
    }
}

pub(super) fn write(dwarf: &mut DwarfUnit, object: &mut Object) -> write::Result<()> {
    let target = *object.target();
    let endian =
        if target.endian == Endian::Little { RunTimeEndian::Little } else { RunTimeEndian::Big };
    let mut sections =
        Sections::new(Encoded { bytes: EndianVec::new(endian), relocations: Vec::new() });
    dwarf.write(&mut sections)?;
    let symbols: Vec<_> = object.symbol_ids().collect();
    sections.for_each_mut(|id, encoded| {
        if encoded.bytes.slice().is_empty() {
            return Ok(());
        }
        let section = section_for(object, id);
        let start = object[section].append(encoded.bytes.slice(), 1);
        for relocation in &encoded.relocations {
            let kind = absolute(target.arch, relocation.size);
            let symbol = match relocation.target {
                RelocationTarget::Symbol(index) => symbols[index],
                RelocationTarget::Section(other) => {
                    let other = section_for(object, other);
                    object[other].start()
                }
            };
            let offset = start + relocation.offset as u64;
            object[section].relocations.push(Relocation {
                offset,
                symbol,
                kind,
                addend: relocation.addend,
            });
        }
        Ok(())
    })
}

fn section_for(object: &mut Object, id: gimli::SectionId) -> SectionId {
    object.section(id.name().as_bytes(), SectionKind::UNLOADED)
}

/// The relocation that writes an address into `size` bytes, which may be unaligned.
fn absolute(arch: Arch, size: u8) -> elf::RelocationType {
    match (arch, size) {
        (Arch::X86_64, 8) => elf::R_X86_64_64,
        (Arch::X86_64, _) => elf::R_X86_64_32,
        (Arch::Aarch64, 8) => elf::R_AARCH64_ABS64,
        (Arch::Aarch64, _) => elf::R_AARCH64_ABS32,
        (Arch::PowerPc, _) => elf::R_PPC_ADDR32,
    }
}
