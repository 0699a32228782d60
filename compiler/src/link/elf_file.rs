//! The kind of ELF file that the embedded linker reads and writes, and the mapping of inputs.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use ::object::LittleEndian;
use ::object::read::elf::FileHeader;
use memmap2::Mmap;

use crate::object::elf;
use crate::target::Arch;

pub(super) const LE: LittleEndian = LittleEndian;

pub(super) type Header = elf::FileHeader64<LittleEndian>;
pub(super) type Section = elf::SectionHeader64<LittleEndian>;
pub(super) type Segment = elf::ProgramHeader64<LittleEndian>;
pub(super) type Sym = elf::Sym64<LittleEndian>;
pub(super) type Rela = elf::Rela64<LittleEndian>;
pub(super) type Dyn = elf::Dyn64<LittleEndian>;

/// Below this size, reading a file costs less than mapping it.
const SMALL_FILE: u64 = 32 << 10;

/// The contents of a file, which stay in memory for as long as rcc runs.
pub(super) fn contents(path: &Path) -> io::Result<&'static [u8]> {
    let mut file = File::open(path)?;
    let size = file.metadata()?.len();
    if size < SMALL_FILE {
        let mut bytes = Vec::with_capacity(size as usize + 1);
        file.read_to_end(&mut bytes)?;
        return Ok(bytes.leak());
    }
    // SAFETY: as for any linker, the inputs do not change during a link.
    Ok(Box::leak(Box::new(unsafe { Mmap::map(&file) }?)))
}

/// The file's header, if it is an ELF file for this processor.
pub(super) fn header(data: &[u8], arch: Arch) -> Option<&Header> {
    let machine = if arch == Arch::Aarch64 { elf::EM_AARCH64 } else { elf::EM_X86_64 };
    let header = Header::parse(data).ok()?;
    (header.is_little_endian() && header.e_machine(LE) == machine).then_some(header)
}
