//! Corrects the headers of the output's sections and segments, which other tools rely on.

use ::object::read::elf::SectionHeader;

use super::image::Image;
use crate::link::elf_file::{LE, Sym};
use crate::object::elf;

pub(super) fn correct(image: &mut Image) {
    correct_sections(image);
    place_zeros(image);
    separate_zeros(image);
    separate_notes(image);
    name_abi(image);
}

fn correct_sections(image: &mut Image) {
    for section in &mut image.sections {
        let mut flags = section.sh_flags(LE).without(elf::SHF_GNU_RETAIN);
        if section.sh_entsize(LE) == 0 {
            flags.remove(elf::SHF_MERGE | elf::SHF_STRINGS);
        }
        if section.sh_type(LE) == elf::SHT_NULL {
            flags = elf::SectionFlags(0);
            section.sh_addr.set(LE, 0);
        }
        section.sh_flags.set(LE, flags);
    }
    // The gABI keeps the names that start with `.rel` for relocations.
    if let Some(padding) = image.find(b".relro_padding") {
        image.rename(padding, b".ro_padding\0");
    }
}

/// Offsets follow addresses, even where there is nothing in the file.
fn place_zeros(image: &mut Image) {
    for segment in &mut image.segments {
        let (kind, address) = (segment.p_type.get(LE), segment.p_vaddr.get(LE));
        let is_empty = segment.p_filesz.get(LE) == 0;
        if kind != elf::PT_TLS && !(kind == elf::PT_LOAD && is_empty) {
            continue;
        }
        let mut offset = segment.p_offset.get(LE);
        if is_empty {
            offset += address.wrapping_sub(offset) % segment.p_align.get(LE).max(1);
            segment.p_offset.set(LE, offset);
        }
        for section in &mut image.sections {
            let within = section.sh_addr(LE).wrapping_sub(address);
            if section.sh_type(LE) == elf::SHT_NOBITS
                && section.sh_flags(LE).contains(elf::SHF_TLS) == (kind == elf::PT_TLS)
                && within <= segment.p_memsz.get(LE)
            {
                section.sh_offset.set(LE, offset + within);
            }
        }
    }
}

/// Tools find a section's segment by its offset. The read-only part of the data ends in zeros, whose
/// offsets must not also be those at which `.bss` starts.
fn separate_zeros(image: &mut Image) -> Option<()> {
    let zeros = image.sections[image.find(b".bss")?];
    let mut loaded = image.segments.iter().filter(|it| it.p_type.get(LE) == elf::PT_LOAD);
    let home = *loaded.next_back().filter(|it| it.p_vaddr.get(LE) <= zeros.sh_addr(LE))?;
    let end = loaded.next_back().map(|it| it.p_offset.get(LE) + it.p_memsz.get(LE))?;
    let offsets = zeros.sh_offset(LE)..zeros.sh_offset(LE) + zeros.sh_size(LE);
    if offsets.start < end && end < offsets.end {
        let padding = (end - offsets.start).next_multiple_of(home.p_align.get(LE));
        image.pad_before(&home, padding);
    }
    Some(())
}

/// Notes are padded to their segment's alignment, which is 8 for the properties and 4 for the rest.
fn separate_notes(image: &mut Image) -> Option<()> {
    let properties = *image.segment(elf::PT_GNU_PROPERTY)?;
    let size = properties.p_filesz.get(LE);
    let position = image.segments.iter().position(|it| {
        it.p_type.get(LE) == elf::PT_NOTE
            && it.p_offset == properties.p_offset
            && it.p_filesz.get(LE) > size
    })?;
    let mut first = properties;
    first.p_type.set(LE, elf::PT_NOTE);
    image.insert_segment(position, first)?;
    let rest = &mut image.segments[position + 1];
    for start in [&mut rest.p_offset, &mut rest.p_vaddr, &mut rest.p_paddr] {
        start.set(LE, start.get(LE) + size);
    }
    for length in [&mut rest.p_filesz, &mut rest.p_memsz] {
        length.set(LE, length.get(LE) - size);
    }
    rest.p_align.set(LE, 4);
    Some(())
}

/// Only a file for GNU's ABI may have GNU's kinds of symbols.
fn name_abi(image: &mut Image) {
    let tables = [b".symtab", b".dynsym"].into_iter().filter_map(|name| image.find(name));
    let is_special =
        |it: &Sym| it.st_type() == elf::STT_GNU_IFUNC || it.st_bind() == elf::STB_GNU_UNIQUE;
    if tables.flat_map(|table| image.table::<Sym>(table)).any(is_special) {
        image.header.e_ident.os_abi = elf::ELFOSABI_GNU;
    }
}
