//! An object that goes into the link.

use std::path::Path;

use ::object::read::elf::{FileHeader, SectionHeader, Sym as _, SymbolTable};
use ::object::{Pod, U32, U64};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::symbols::SymbolId;
use crate::link::elf_file::{self, Header, LE, Rela, Section, Sym};
use crate::link::fault::{Fault, Outcome};
use crate::object::elf;
use crate::target::Arch;

/// Where an object comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    User,
    StartFile,
    /// A member of the C library or of libgcc.
    SystemArchive,
}

pub(in crate::link) struct ObjectFile {
    pub(in crate::link) name: String,
    pub(in crate::link) data: &'static [u8],
    pub(in crate::link) patches: Vec<Patch>,
    pub(super) origin: Origin,
    /// By their numbers.
    pub(super) parts: Vec<Part>,
    pub(super) symbols: SymbolTable<'static, Header>,
    /// For each symbol that is not local, its entry in the link's table.
    pub(super) ids: Vec<Option<SymbolId>>,
}

/// A section of an object.
#[derive(Clone, Copy)]
pub(super) struct Part {
    pub(super) name: &'static [u8],
    pub(super) header: &'static Section,
    pub(super) data: &'static [u8],
    pub(super) relocations: &'static [Rela],
}

/// Bytes that the embedded linker sees in place of some of an input's, or after them.
#[derive(Clone)]
pub(in crate::link) struct Patch {
    offset: usize,
    bytes: SmallVec<[u8; 8]>,
}

impl Origin {
    /// Of a file, or of the members of one.
    pub(super) fn of(path: &Path) -> Self {
        match path.file_name().unwrap_or_default().as_encoded_bytes() {
            b"crt1.o" | b"Scrt1.o" | b"rcrt1.o" | b"crti.o" | b"crtn.o" => Self::StartFile,
            b"libc.a" | b"libc_nonshared.a" | b"libgcc.a" | b"libgcc_eh.a" => Self::SystemArchive,
            name if name.starts_with(b"libm-2.") && name.ends_with(b".a") => Self::SystemArchive,
            _ => Self::User,
        }
    }
}

impl Patch {
    pub(in crate::link) fn apply(&self, file: &mut Vec<u8>) {
        file.resize(file.len().max(self.offset + self.bytes.len()), 0);
        file[self.offset..][..self.bytes.len()].copy_from_slice(&self.bytes);
    }
}

impl Part {
    pub(super) fn has(&self, flag: elf::SectionFlags) -> bool {
        self.header.sh_flags(LE).contains(flag)
    }

    pub(super) fn size(&self) -> u64 {
        self.header.sh_size(LE)
    }

    pub(super) fn align(&self) -> u64 {
        self.header.sh_addralign(LE).max(1)
    }
}

impl ObjectFile {
    pub(super) fn parse(
        name: String,
        data: &'static [u8],
        origin: Origin,
        arch: Arch,
    ) -> Outcome<Self> {
        let Some((parts, symbols)) = read_tables(data, arch) else {
            return Err(Fault::Suspect(format!(
                "'{name}' is damaged, or no object for this target"
            )));
        };
        Ok(Self { name, data, patches: Vec::new(), origin, parts, symbols, ids: Vec::new() })
    }

    pub(super) fn is_from_toolchain(&self) -> bool {
        self.origin != Origin::User
    }

    pub(super) fn name_of(&self, symbol: &Sym) -> &'static [u8] {
        self.symbols.symbol_name(LE, symbol).unwrap_or_default()
    }

    /// The symbols that are not local.
    pub(super) fn globals(&self) -> impl Iterator<Item = (SymbolId, &'static Sym)> {
        let pairs = self.ids.iter().zip(self.symbols.symbols());
        pairs.filter_map(|(&id, symbol)| Some((id?, symbol)))
    }

    /// The variables to which the object gives a value, which a common symbol elsewhere would take.
    pub(super) fn initialized(&self) -> FxHashSet<&'static [u8]> {
        let variables = self.symbols.iter().filter(|symbol| {
            symbol.st_bind() == elf::STB_GLOBAL
                && !matches!(symbol.st_type(), elf::STT_FUNC | elf::STT_GNU_IFUNC)
                && !(symbol.is_undefined(LE) || symbol.is_common(LE))
        });
        variables.map(|symbol| self.name_of(symbol)).collect()
    }

    /// Has the embedded linker see `value` in a `field` that lies within this object.
    pub(in crate::link) fn patch<T: Pod>(&mut self, field: &'static T, value: T) {
        let offset = std::ptr::from_ref(field).addr() - self.data.as_ptr().addr();
        self.patches.push(Patch { offset, bytes: ::object::bytes_of(&value).into() });
    }

    /// Has constants go where the dynamic loader may complete them. That takes a new table of names.
    pub(super) fn let_loader_write(&mut self, part: &Part) -> Option<()> {
        let number = Header::parse(self.data).ok()?.shstrndx(LE, self.data).ok()?;
        let table = *self.parts.get(number as usize)?;
        let (offset, bytes) = (self.data.len(), [table.data, b".data.rel.ro\0"].concat());
        self.patch(&table.header.sh_offset, U64::new(LE, offset as u64));
        self.patch(&table.header.sh_size, U64::new(LE, bytes.len() as u64));
        self.patch(&part.header.sh_name, U32::new(LE, table.data.len() as u32));
        self.patch(&part.header.sh_flags, U64::new(LE, elf::SHF_ALLOC | elf::SHF_WRITE));
        if !self.patches.iter().any(|patch| patch.offset == offset) {
            self.patches.push(Patch { offset, bytes: bytes.into() });
        }
        Some(())
    }

    pub(super) fn set_align(&mut self, part: &Part, align: u64) {
        if part.align() != align {
            self.patch(&part.header.sh_addralign, U64::new(LE, align));
        }
    }
}

fn read_tables(
    data: &'static [u8],
    arch: Arch,
) -> Option<(Vec<Part>, SymbolTable<'static, Header>)> {
    let header = elf_file::header(data, arch).filter(|header| header.e_type(LE) == elf::ET_REL)?;
    let sections = header.sections(LE, data).ok()?;
    let mut parts = Vec::with_capacity(sections.len());
    for header in sections.iter() {
        let (name, data) = (sections.section_name(LE, header).ok()?, header.data(LE, data).ok()?);
        let part = Part { name, header, data, relocations: &[] };
        parts.push(Some(part).filter(|part| part.align().is_power_of_two())?);
    }
    for section in sections.iter() {
        if let Some((relocations, _)) = section.rela(LE, data).ok()? {
            parts.get_mut(section.sh_info(LE) as usize)?.relocations = relocations;
        }
    }
    let symbols = sections.symbols(LE, data, elf::SHT_SYMTAB).ok()?;
    let has_home = |number: u16| number >= elf::SHN_LORESERVE || usize::from(number) < parts.len();
    symbols.iter().all(|symbol| has_home(symbol.st_shndx(LE).0)).then_some((parts, symbols))
}
