//! The file of a program at a fixed address, which is built by appending to one segment after another.

use ::object::LittleEndian;
use ::object::write::elf::{Encoder, FileHeader, FileHeaderLayout, ProgramHeader};
use gimli::constants as dw;

use super::WORD;
use crate::object::elf;

pub(super) const PAGE: u64 = 4096;
/// The address of the file's first byte.
const BASE: u64 = 4 << 20;
/// Zero-filled data lies apart, so that its addresses are known before the file's size is.
const ZEROS: u64 = 256 << 20;
/// Room for the file's header and those of all segments.
const HEADERS_SIZE: usize = 1024;

pub(super) fn encoder() -> Encoder<LittleEndian> {
    Encoder::new(LittleEndian, true, elf::EM_X86_64)
}

pub(super) struct Image {
    bytes: Vec<u8>,
    segments: Vec<ProgramHeader>,
    /// The address at which the open segment starts.
    segment_start: u64,
    zeros_end: u64,
}

fn segment(
    p_type: elf::ProgramType,
    p_flags: elf::ProgramFlags,
    address: u64,
    size: u64,
) -> ProgramHeader {
    let p_align = if p_type == elf::PT_LOAD { PAGE } else { 1 };
    ProgramHeader {
        p_type,
        p_flags,
        p_offset: address - BASE,
        p_vaddr: address,
        p_paddr: address,
        p_filesz: size,
        p_memsz: size,
        p_align,
    }
}

impl Image {
    pub(super) fn new(dynamic_loader: &str) -> Self {
        let mut image = Self {
            bytes: vec![0; HEADERS_SIZE],
            segments: Vec::new(),
            segment_start: BASE,
            zeros_end: ZEROS,
        };
        image.append_announced(elf::PT_INTERP, &[dynamic_loader.as_bytes(), b"\0"].concat());
        image
    }

    /// Returns the address of the bytes.
    pub(super) fn append(&mut self, bytes: &[u8], align: u64) -> u64 {
        let offset = self.bytes.len().next_multiple_of(align as usize);
        self.bytes.resize(offset, 0);
        self.bytes.extend_from_slice(bytes);
        BASE + offset as u64
    }

    /// Appends something that has a header of its own.
    pub(super) fn append_announced(&mut self, kind: elf::ProgramType, bytes: &[u8]) {
        let address = self.append(bytes, WORD);
        self.segments.push(segment(kind, elf::PF_R, address, bytes.len() as u64));
    }

    /// Adds an `.eh_frame_hdr` without its index, so that an unwinder searches the table itself.
    pub(super) fn announce_unwind_table(&mut self, table: u64) {
        const VERSION: u8 = 1;
        let header = [VERSION, dw::DW_EH_PE_udata8.0, dw::DW_EH_PE_omit.0, dw::DW_EH_PE_omit.0];
        self.append_announced(elf::PT_GNU_EH_FRAME, &[&header[..], &table.to_le_bytes()].concat());
    }

    pub(super) fn reserve_zeros(&mut self, size: u64, align: u64) -> u64 {
        let address = self.zeros_end.next_multiple_of(align);
        self.zeros_end = address + size;
        address
    }

    /// Has what the open segment holds so far become read-only when it has been relocated.
    pub(super) fn protect_after_loading(&mut self) {
        let size = self.append(&[], PAGE) - self.segment_start;
        self.segments.push(segment(elf::PT_GNU_RELRO, elf::PF_R, self.segment_start, size));
    }

    pub(super) fn end_segment(&mut self, access: elf::ProgramFlags) {
        let end = self.append(&[], PAGE);
        self.segments.push(segment(
            elf::PT_LOAD,
            access,
            self.segment_start,
            end - self.segment_start,
        ));
        self.segment_start = end;
    }

    pub(super) fn patch(&mut self, address: u64, bytes: &[u8]) {
        self.bytes[(address - BASE) as usize..][..bytes.len()].copy_from_slice(bytes);
    }

    /// The file, unless it is too large.
    pub(super) fn finish(mut self, entry: u64) -> Option<Vec<u8>> {
        let (encoder, writable) = (encoder(), elf::PF_R | elf::PF_W);
        let zeros = segment(elf::PT_LOAD, writable, ZEROS, self.zeros_end - ZEROS + 1);
        self.segments.push(ProgramHeader { p_offset: 0, p_filesz: 0, ..zeros });
        self.segments.push(segment(elf::PT_GNU_STACK, writable, BASE, 0));
        let layout = FileHeaderLayout {
            e_phoff: encoder.file_header_size(),
            segment_num: self.segments.len() as u32,
            ..FileHeaderLayout::default()
        };
        let header = FileHeader {
            e_type: elf::ET_EXEC,
            e_machine: elf::EM_X86_64,
            e_entry: entry,
            ..FileHeader::default()
        };
        let mut headers = Vec::new();
        encoder.file_header(&mut headers, &header, &layout).ok()?;
        self.segments.iter().for_each(|segment| encoder.program_header(&mut headers, segment));
        self.patch(BASE, &headers);
        (self.segment_start <= ZEROS).then_some(self.bytes)
    }
}
