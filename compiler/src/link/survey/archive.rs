//! An archive, whose members are found through its index.

use std::path::{Path, PathBuf};

use ::object::read::archive::{ArchiveFile, ArchiveMember, ArchiveOffset};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::object_file::{ObjectFile, Origin};
use super::search;
use crate::link::elf_file;
use crate::link::fault::{Fault, Outcome};
use crate::link::{path_from, shown};
use crate::target::Arch;

pub(super) struct Archive {
    pub(super) path: PathBuf,
    data: &'static [u8],
    file: ArchiveFile<'static>,
    /// For each name, its places in the index. `None` if there is no index.
    index: Option<FxHashMap<&'static [u8], SmallVec<[Entry; 1]>>>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Entry {
    pub(super) position: usize,
    /// The member's offset in the archive.
    pub(super) member: u64,
}

fn damaged(path: &Path) -> impl Fn(::object::Error) -> Fault {
    move |error| Fault::Suspect(format!("cannot read the archive '{}': {error}", path.display()))
}

impl Archive {
    pub(super) fn parse(path: &Path, data: &'static [u8]) -> Outcome<Self> {
        let file = ArchiveFile::parse(data).map_err(damaged(path))?;
        let mut archive = Self { path: path.to_owned(), data, file, index: None };
        let Some(symbols) = file.symbols().map_err(damaged(path))? else { return Ok(archive) };
        let index = archive.index.insert(FxHashMap::default());
        index.reserve(symbols.size_hint().0);
        for (position, symbol) in symbols.enumerate() {
            let symbol = symbol.map_err(damaged(path))?;
            let entry = Entry { position, member: symbol.offset().0 };
            index
                .entry(super::symbols::without_default_version(symbol.name()))
                .or_default()
                .push(entry);
        }
        Ok(archive)
    }

    /// GNU ld judges an archive by its first member.
    pub(super) fn is_for(&self, arch: Arch) -> bool {
        let first = self.file.members().next().and_then(|member| member.ok()?.data(self.data).ok());
        first.is_none_or(|data| !search::is_elf(data) || elf_file::header(data, arch).is_some())
    }

    pub(super) fn check_index(&self) -> Outcome {
        if self.index.is_some() || self.file.members().next().is_none() {
            return Ok(());
        }
        let name = self.path.display();
        Err(Fault::Suspect(format!("the archive '{name}' has no index; run ranlib on it")))
    }

    pub(super) fn name_count(&self) -> usize {
        self.index.as_ref().map_or(0, FxHashMap::len)
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &'static [u8]> {
        self.index.iter().flat_map(|index| index.keys().copied())
    }

    pub(super) fn entries(&self, name: &[u8]) -> &[Entry] {
        self.index.as_ref().and_then(|index| index.get(name)).map_or(&[], |entries| entries)
    }

    pub(super) fn member(&self, offset: u64, arch: Arch) -> Outcome<ObjectFile> {
        self.read(self.file.member(ArchiveOffset(offset)).map_err(damaged(&self.path))?, arch)
    }

    pub(super) fn members(&self, arch: Arch) -> impl Iterator<Item = Outcome<ObjectFile>> {
        self.file.members().map(move |member| self.read(member.map_err(damaged(&self.path))?, arch))
    }

    fn read(&self, member: ArchiveMember<'static>, arch: Arch) -> Outcome<ObjectFile> {
        let data = if member.is_thin() {
            search::contents(&self.path.with_file_name(path_from(member.name())))?
        } else {
            member.data(self.data).map_err(damaged(&self.path))?
        };
        let name = format!("{}({})", self.path.display(), shown(member.name()));
        ObjectFile::parse(name, data, Origin::of(&self.path), arch)
    }
}
