//! The headers that were found, and the stack of files being read.
//!
//! No path is opened twice. A header with an include guard or `#pragma once` is passed over
//! without a system call, and any other is copied from its first reading.

use std::ffi::OsStr;
use std::fs::File;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::encoding::{self, Trigraphs};
use super::lex::Cursor;
use super::search::{Delimiter, Directory, HeaderName, Search, SearchPath};
use super::{HEADERS, Options};
use crate::source::{FileId, FileKind, Loc, Name, Names, Sources};

/// The device and inode of a file.
type Identity = (u64, u64);

enum Contents {
    Open(File, u64),
    Embedded(&'static str),
    Read(FileId),
    /// Only its existence was of interest so far.
    Closed,
}

struct Header {
    path: Arc<Path>,
    contents: Contents,
    /// `None` for text that is not on a disk.
    identity: Option<Identity>,
    /// The macro that, once defined, makes the whole file empty.
    guard: Option<Name>,
    is_dependency: bool,
}

/// One inclusion of a header.
#[derive(Clone, Copy)]
pub(super) struct OpenFile {
    pub(super) id: FileId,
    pub(super) header: usize,
    kind: FileKind,
    /// Where `#include_next` goes on.
    next_directory: Option<usize>,
}

/// A header as one search found it.
struct Found {
    header: usize,
    kind: FileKind,
    next_directory: Option<usize>,
}

struct Frame {
    file: OpenFile,
    /// Where the includer goes on; empty if the end of the file is the end of input.
    outer: Cursor,
    outer_conditionals: usize,
    /// The macro of a conditional that opened the file, and the offset after its `#endif`.
    guard: Option<(Name, usize)>,
}

pub(super) struct Files {
    search_path: SearchPath,
    trigraphs: Trigraphs,
    headers: Vec<Header>,
    /// Every path that was tried, with its header if it has one.
    tried: FxHashMap<Box<[u8]>, Option<usize>>,
    once: FxHashSet<Identity>,
    /// The texts that came from files without a size, such as pipes, which cannot be read again.
    piped: FxHashMap<Identity, Vec<u8>>,
    dependencies: Vec<(Arc<Path>, FileKind)>,
    stack: Vec<Frame>,
    path_buffer: Vec<u8>,
}

fn open(path: &Path) -> io::Result<(Contents, Identity)> {
    let file = File::open(path)?;
    let metadata = file.metadata()?;
    if metadata.is_dir() {
        return Err(io::ErrorKind::IsADirectory.into());
    }
    Ok((Contents::Open(file, metadata.len()), (metadata.dev(), metadata.ino())))
}

fn not_found() -> io::Error {
    io::Error::from_raw_os_error(libc::ENOENT)
}

impl Files {
    pub(super) fn new(search_path: SearchPath, options: &Options) -> Self {
        Self {
            search_path,
            trigraphs: Trigraphs::of(options),
            headers: Vec::new(),
            tried: FxHashMap::default(),
            once: FxHashSet::default(),
            piped: FxHashMap::default(),
            dependencies: Vec::new(),
            stack: Vec::new(),
            path_buffer: Vec::new(),
        }
    }

    /// Reads the main file; the path `-` stands for standard input.
    pub(super) fn read_main(&mut self, path: &Path, sources: &mut Sources) -> io::Result<OpenFile> {
        if path == "-" {
            let start = sources.append_from(io::stdin().lock(), 0)?;
            return self.add_main_text("<stdin>", start, sources);
        }
        let (contents, identity) = open(path)?;
        let header = self.add_header(path.into(), contents, Some(identity));
        self.read(&Found { header, kind: FileKind::User, next_directory: None }, Loc::NONE, sources)
    }

    /// Takes the main file from an `earlier` reading, since a pipe cannot be read twice.
    pub(super) fn copy_main(
        &mut self,
        earlier: &Self,
        text: &[u8],
        sources: &mut Sources,
    ) -> OpenFile {
        self.piped = earlier.piped.clone();
        let Header { ref path, identity, .. } = earlier.headers[0];
        let start = sources.append(text);
        let id = sources.add_file(start, path.clone(), FileKind::User, Loc::NONE);
        let header = self.add_header(path.clone(), Contents::Read(id), identity);
        self.add_dependency(&Found { header, kind: FileKind::User, next_directory: None });
        OpenFile { id, header, kind: FileKind::User, next_directory: None }
    }

    /// Makes the main file of the text from `start` on.
    pub(super) fn add_main_text(
        &mut self,
        name: &str,
        start: u32,
        sources: &mut Sources,
    ) -> io::Result<OpenFile> {
        let start = encoding::normalize(sources, start, self.trigraphs)?;
        Ok(self.add_generated(name, start, FileKind::User, Loc::NONE, sources))
    }

    /// Makes a file of the text from `start` on, which is on no disk.
    pub(super) fn add_generated(
        &mut self,
        name: &str,
        start: u32,
        kind: FileKind,
        included_at: Loc,
        sources: &mut Sources,
    ) -> OpenFile {
        let path: Arc<Path> = Path::new(name).into();
        let id = sources.add_file(start, path.clone(), kind, included_at);
        OpenFile {
            id,
            header: self.add_header(path, Contents::Read(id), None),
            kind,
            next_directory: None,
        }
    }

    fn add_header(
        &mut self,
        path: Arc<Path>,
        contents: Contents,
        identity: Option<Identity>,
    ) -> usize {
        self.headers.push(Header { path, contents, identity, guard: None, is_dependency: false });
        self.headers.len() - 1
    }

    /// Finds and reads a header. Gives `None` if it would come to nothing.
    pub(super) fn include(
        &mut self,
        name: &HeaderName,
        search: Search,
        sources: &mut Sources,
        names: &Names,
    ) -> io::Result<Option<OpenFile>> {
        let found = self.find(name, search)?;
        let header = &self.headers[found.header];
        let is_guarded = header.guard.is_some_and(|guard| names[guard].macro_id != 0);
        if is_guarded || header.identity.is_some_and(|identity| self.once.contains(&identity)) {
            self.close(found.header);
            return Ok(None);
        }
        self.read(&found, name.loc, sources).map(Some)
    }

    pub(super) fn exists(&mut self, name: &HeaderName, search: Search) -> bool {
        self.find(name, search).map(|found| self.close(found.header)).is_ok()
    }

    /// Opens the file that `#embed` names.
    pub(super) fn open_resource(&mut self, name: &HeaderName) -> io::Result<File> {
        let found = self.find(name, Search::FromStart)?;
        self.close(found.header);
        self.add_dependency(&found);
        File::open(&self.headers[found.header].path)
    }

    fn close(&mut self, header: usize) {
        let contents = &mut self.headers[header].contents;
        if matches!(contents, Contents::Open(..)) {
            *contents = Contents::Closed;
        }
    }

    fn find(&mut self, name: &HeaderName, search: Search) -> io::Result<Found> {
        let includer = self.stack.last().map(|frame| frame.file);
        let includer_kind = self.current_kind();
        let resumed = includer
            .and_then(|file| file.next_directory)
            .filter(|_| search == Search::AfterCurrent);
        let is_absolute = name.name.starts_with(b"/");
        if is_absolute || (resumed.is_none() && name.delimiter != Delimiter::Angles) {
            self.path_buffer.clear();
            if let (Some(includer), Delimiter::Quotes, false) =
                (includer, name.delimiter, is_absolute)
            {
                let path = self.headers[includer.header].path.as_os_str().as_bytes();
                self.path_buffer.extend_from_slice(
                    &path[..memchr::memrchr(b'/', path).map_or(0, |slash| slash + 1)],
                );
            }
            match self.try_path(&name.name)? {
                Some(header) => {
                    return Ok(Found {
                        header,
                        kind: includer_kind,
                        next_directory: (!is_absolute).then_some(0),
                    });
                }
                None if is_absolute => return Err(not_found()),
                None => {}
            }
        }
        let first = resumed.unwrap_or(if name.delimiter == Delimiter::Angles {
            self.search_path.first_angled
        } else {
            0
        });
        for index in first..self.search_path.directories.len() {
            if let Some((header, kind)) = self.try_directory(index, &name.name)? {
                return Ok(Found {
                    header,
                    kind: kind.max(includer_kind),
                    next_directory: Some(index + 1),
                });
            }
        }
        Err(not_found())
    }

    fn try_directory(
        &mut self,
        index: usize,
        name: &[u8],
    ) -> io::Result<Option<(usize, FileKind)>> {
        let Directory::OnDisk(directory, kind) = &self.search_path.directories[index] else {
            return Ok(self.try_embedded(name).map(|header| (header, FileKind::System)));
        };
        let (directory, kind) = (directory.as_os_str().as_bytes(), *kind);
        self.path_buffer.clear();
        self.path_buffer.extend_from_slice(directory);
        self.path_buffer.extend(directory.last().filter(|&&last| last != b'/').map(|_| b'/'));
        Ok(self.try_path(name)?.map(|header| (header, kind)))
    }

    fn try_embedded(&mut self, name: &[u8]) -> Option<usize> {
        let (_, text) = HEADERS.iter().find(|header| header.0.as_bytes() == name)?;
        // Tools such as ccache know that a name in angle brackets is not on a disk.
        let path = [b"<rcc/", name, b">"].concat();
        if let Some(&known) = self.tried.get(path.as_slice()) {
            return known;
        }
        let header = self.add_header(
            Path::new(OsStr::from_bytes(&path)).into(),
            Contents::Embedded(text),
            None,
        );
        self.tried.insert(path.into(), Some(header));
        Some(header)
    }

    /// Looks for `name` in the directory that the path buffer holds.
    fn try_path(&mut self, name: &[u8]) -> io::Result<Option<usize>> {
        use io::ErrorKind::{IsADirectory, NotADirectory, NotFound};
        self.path_buffer.extend_from_slice(name);
        if let Some(&known) = self.tried.get(self.path_buffer.as_slice()) {
            return Ok(known);
        }
        let path = Path::new(OsStr::from_bytes(&self.path_buffer));
        let header = match open(path) {
            Ok((contents, identity)) => {
                Some(self.add_header(path.into(), contents, Some(identity)))
            }
            Err(error) if matches!(error.kind(), NotFound | NotADirectory | IsADirectory) => None,
            Err(error) => return Err(error),
        };
        self.tried.insert(self.path_buffer.as_slice().into(), header);
        Ok(header)
    }

    fn read(
        &mut self,
        found: &Found,
        included_at: Loc,
        sources: &mut Sources,
    ) -> io::Result<OpenFile> {
        let header = &mut self.headers[found.header];
        if let Contents::Closed = header.contents {
            header.contents = open(&header.path)?.0;
        }
        let start = match header.contents {
            Contents::Open(..)
                if let Some(text) = header.identity.and_then(|it| self.piped.get(&it)) =>
            {
                sources.append(text)
            }
            Contents::Open(ref file, size) => {
                let start = sources.append_file(file, size)?;
                let start = encoding::normalize(sources, start, self.trigraphs)?;
                if let (0, Some(identity)) = (size, header.identity) {
                    self.piped.insert(identity, sources.text()[start as usize..].to_vec());
                }
                start
            }
            Contents::Embedded(text) => sources.append(text.as_bytes()),
            Contents::Read(first) => sources.append_copy(first)?,
            Contents::Closed => unreachable!("the file was opened above"),
        };
        let id = sources.add_file(start, header.path.clone(), found.kind, included_at);
        header.contents = Contents::Read(id);
        self.add_dependency(found);
        Ok(OpenFile {
            id,
            header: found.header,
            kind: found.kind,
            next_directory: found.next_directory,
        })
    }

    fn add_dependency(&mut self, found: &Found) {
        let header = &mut self.headers[found.header];
        if header.identity.is_some() && !std::mem::replace(&mut header.is_dependency, true) {
            self.dependencies.push((header.path.clone(), found.kind));
        }
    }

    /// Lists a header that does not exist yet as a dependency.
    pub(super) fn add_missing(&mut self, name: &HeaderName) {
        let kind = if name.delimiter == Delimiter::Angles {
            FileKind::System
        } else {
            self.current_kind()
        };
        if !self.dependencies.iter().any(|known| *known.0 == *name.path()) {
            self.dependencies.push((name.path().into(), kind));
        }
    }

    /// What to add to the message about a header that cannot be read.
    pub(super) fn advice(&self, name: &HeaderName) -> &'static str {
        const FROM_LIBC: [&str; 8] = [
            "assert.h",
            "errno.h",
            "features.h",
            "math.h",
            "stdio.h",
            "stdlib.h",
            "string.h",
            "unistd.h",
        ];
        let uses_system = self.search_path.directories.contains(&Directory::Embedded);
        if uses_system && FROM_LIBC.iter().any(|known| known.as_bytes() == name.name) {
            "; install the C library's development files (libc6-dev on Debian)"
        } else if matches!(&name.name[..], b"textflag.h" | b"funcdata.h") {
            "; Go's headers need -I \"$(go env GOROOT)/pkg/include\""
        } else if name.name == b"go_asm.h" {
            "; 'rcc --emit=go-asm-h' writes it from a C header"
        } else {
            ""
        }
    }

    pub(super) fn dependencies(&self) -> impl Iterator<Item = (&Path, FileKind)> {
        self.dependencies.iter().map(|(path, kind)| (&**path, *kind))
    }

    pub(super) fn push(&mut self, file: OpenFile, outer: Cursor, outer_conditionals: usize) {
        self.stack.push(Frame { file, outer, outer_conditionals, guard: None });
    }

    /// Leaves a file whose last token ends at `end`, unless that is the end of input.
    pub(super) fn pop(&mut self, end: usize) -> Option<Cursor> {
        let frame = self.stack.pop_if(|frame| frame.outer.end != 0)?;
        self.headers[frame.file.header].guard =
            frame.guard.filter(|guard| guard.1 == end).map(|guard| guard.0);
        Some(frame.outer)
    }

    /// Makes the end of the current file the end of input, and says where its includer goes on.
    pub(super) fn seal(&mut self) -> Cursor {
        self.stack.last_mut().map(|frame| std::mem::take(&mut frame.outer)).unwrap_or_default()
    }

    /// Leaves a sealed file.
    pub(super) fn unseal(&mut self) {
        self.stack.truncate(1);
    }

    pub(super) fn close_guard(&mut self, name: Name, end: usize) {
        if let Some(frame) = self.stack.last_mut() {
            frame.guard = Some((name, end));
        }
    }

    pub(super) fn mark_once(&mut self, header: usize) {
        self.once.extend(self.headers[header].identity);
    }

    pub(super) fn mark_current_once(&mut self) {
        if let Some(frame) = self.stack.last() {
            self.mark_once(frame.file.header);
        }
    }

    /// How many files are open; the main file is the first.
    pub(super) fn depth(&self) -> usize {
        self.stack.len()
    }

    pub(super) fn main_path(&self) -> &Path {
        self.stack.first().map_or(Path::new(""), |frame| &self.headers[frame.file.header].path)
    }

    /// How many conditionals were open when the current file was entered.
    pub(super) fn outer_conditionals(&self) -> usize {
        self.stack.last().map_or(0, |frame| frame.outer_conditionals)
    }

    #[inline]
    pub(super) fn current_kind(&self) -> FileKind {
        self.stack.last().map_or(FileKind::User, |frame| frame.file.kind)
    }

    pub(super) fn set_current_kind(&mut self, kind: FileKind) {
        if let Some(frame) = self.stack.last_mut() {
            frame.file.kind = kind;
        }
    }
}
