//! Sections: their kinds, contents and relocations.

use super::{Name, SymbolId, elf};

/// A section of an [`Object`](super::Object).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct SectionId(pub(super) u32);

impl SectionId {
    /// The section's position among its object's sections.
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

/// What a section holds and how it is loaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct SectionKind {
    pub(crate) sh_type: elf::SectionType,
    pub(crate) flags: elf::SectionFlags,
    /// The size of one element, where the linker merges equal ones; otherwise zero.
    pub(crate) entry_size: u32,
}

impl SectionKind {
    /// A section that is not loaded, such as debugging information.
    pub(crate) const UNLOADED: Self =
        Self { sh_type: elf::SHT_PROGBITS, flags: elf::SectionFlags(0), entry_size: 0 };
    pub(crate) const READ_ONLY: Self = Self::UNLOADED.with_flags(elf::SHF_ALLOC);
    pub(crate) const TEXT: Self = Self::READ_ONLY.with_flags(elf::SHF_EXECINSTR);
    pub(crate) const DATA: Self = Self::READ_ONLY.with_flags(elf::SHF_WRITE);
    pub(crate) const BSS: Self = Self::DATA.with_type(elf::SHT_NOBITS);
    pub(crate) const THREAD_DATA: Self = Self::DATA.with_flags(elf::SHF_TLS);
    pub(crate) const THREAD_BSS: Self = Self::BSS.with_flags(elf::SHF_TLS);

    pub(crate) const fn with_flags(self, more: elf::SectionFlags) -> Self {
        Self { flags: elf::SectionFlags(self.flags.0 | more.0), ..self }
    }

    pub(crate) const fn with_type(self, sh_type: elf::SectionType) -> Self {
        Self { sh_type, ..self }
    }

    /// The same kind, holding terminated strings that the linker may merge.
    pub(crate) const fn strings(self, character_size: u32) -> Self {
        let merged = self.with_flags(elf::SHF_MERGE).with_flags(elf::SHF_STRINGS);
        Self { entry_size: character_size, ..merged }
    }

    pub(crate) const fn has(self, flag: elf::SectionFlags) -> bool {
        self.flags.0 & flag.0 != 0
    }

    /// Whether the section is all zeros and takes no room in the file.
    pub(crate) fn is_zero_filled(self) -> bool {
        self.sh_type == elf::SHT_NOBITS
    }
}

/// A place in a section that the linker completes from a symbol's address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Relocation {
    pub(crate) offset: u64,
    pub(crate) symbol: SymbolId,
    pub(crate) kind: elf::RelocationType,
    pub(crate) addend: i64,
}

/// What tells apart the sections of one name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Identity {
    /// The signature of its COMDAT group.
    pub(crate) group: Option<SymbolId>,
    /// The number after `unique`.
    pub(crate) number: Option<u32>,
    /// Whether it has the flag that keeps it in the program though nothing refers to it.
    pub(crate) is_retained: bool,
}

/// One section's contents.
pub(crate) struct Section {
    pub(super) name: Name,
    pub(super) identity: Identity,
    start: SymbolId,
    pub(crate) kind: SectionKind,
    /// A power of two.
    pub(crate) align: u64,
    /// The contents, which stay empty in a zero-filled section.
    pub(crate) bytes: Vec<u8>,
    /// The size of a zero-filled section; in another, that of the hole at its end.
    zeros: u64,
    pub(crate) relocations: Vec<Relocation>,
}

impl Section {
    pub(super) fn new(name: Name, kind: SectionKind, identity: Identity, start: SymbolId) -> Self {
        let (bytes, relocations) = (Vec::new(), Vec::new());
        Self { name, identity, start, kind, align: 1, bytes, zeros: 0, relocations }
    }

    /// The anonymous symbol at the section's first byte.
    pub(crate) fn start(&self) -> SymbolId {
        self.start
    }

    /// The signature of its COMDAT group.
    pub(crate) fn group(&self) -> Option<SymbolId> {
        self.identity.group
    }

    pub(crate) fn unique_number(&self) -> Option<u32> {
        self.identity.number
    }

    pub(crate) fn size(&self) -> u64 {
        self.bytes.len() as u64 + self.zeros
    }

    /// Pads with zeros to a multiple of `align`, a power of two, and returns the new size.
    pub(crate) fn align_to(&mut self, align: u64) -> u64 {
        self.align = self.align.max(align);
        self.append_zeros(self.size().wrapping_neg() & (align - 1));
        self.size()
    }

    /// Appends `count` zero bytes to a section of any kind.
    pub(crate) fn append_zeros(&mut self, count: u64) {
        if self.kind.is_zero_filled() {
            self.zeros += count;
        } else {
            let count = count + std::mem::take(&mut self.zeros);
            self.bytes.resize(self.bytes.len() + count as usize, 0);
        }
    }

    /// Appends zeros at a multiple of `align`, and returns their offset. They take no memory until
    /// something else follows them.
    pub(crate) fn append_hole(&mut self, count: u64, align: u64) -> u64 {
        self.align = self.align.max(align);
        let offset = self.size().next_multiple_of(align);
        self.zeros += offset - self.size() + count;
        offset
    }

    /// Makes [`Self::bytes`] whole.
    pub(crate) fn fill_hole(&mut self) {
        self.append_zeros(0);
    }

    /// Appends `bytes` at a multiple of `align`, and returns their offset.
    pub(crate) fn append(&mut self, bytes: &[u8], align: u64) -> u64 {
        debug_assert!(!self.kind.is_zero_filled());
        let offset = self.align_to(align);
        self.bytes.extend_from_slice(bytes);
        offset
    }
}
