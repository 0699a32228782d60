//! The text of all files of one translation unit, and the way from a [`Loc`] back into them.
//!
//! All text lies in one buffer, so that a location is an offset and a spelling is a slice. A file
//! that is included twice lies there twice, which gives each inclusion its own locations. Lines
//! are counted only when somebody asks.

use std::cell::{Cell, RefCell};
use std::fs;
use std::io::{self, Read};
use std::ops::Range;
use std::os::fd::AsRawFd;
use std::path::Path;
use std::sync::Arc;

use super::location::Expansions;
use super::{Expansion, Loc, Name};

/// One inclusion of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct FileId(u32);

impl FileId {
    /// The file that was read first.
    pub(crate) const MAIN: Self = Self(0);
}

/// Whether warnings about a file are wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum FileKind {
    User,
    System,
}

/// A location as people read it, with `#line` taken into account.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Position<'a> {
    pub(crate) file: FileId,
    pub(crate) path: &'a Path,
    pub(crate) kind: FileKind,
    pub(crate) line: u32,
    /// Counts bytes from 1.
    pub(crate) column: u32,
}

/// The effect of a `#line` directive on the text from `start` on.
pub(crate) struct LineMarker {
    pub(crate) start: Loc,
    pub(crate) line: u32,
    pub(crate) path: Arc<Path>,
    pub(crate) kind: FileKind,
}

struct File {
    text: Range<u32>,
    path: Arc<Path>,
    kind: FileKind,
    included_at: Loc,
    markers: Vec<LineMarker>,
    /// The line at the start of each block of the text, as far as anybody has asked.
    blocks: RefCell<Vec<Line>>,
    /// The last offset that was asked for, and its line. Debugging information mostly asks in order.
    latest: Cell<Option<(u32, Line)>>,
}

/// The lines of a file are counted in blocks of this many bytes.
const BLOCK: u32 = 1024;

#[derive(Clone, Copy)]
struct Line {
    index: u32,
    start: u32,
}

impl Line {
    /// The line that is reached by reading `range`, which starts on this line.
    fn after(self, all_text: &[u8], range: Range<u32>) -> Self {
        let text = &all_text[range.start as usize..range.end as usize];
        memchr::memrchr(b'\n', text).map_or(self, |last| Self {
            index: self.index + memchr::memchr_iter(b'\n', text).count() as u32,
            start: range.start + last as u32 + 1,
        })
    }
}

impl File {
    fn line_of(&self, all_text: &[u8], offset: u32) -> Line {
        let (from, line) = match self.latest.get() {
            Some((from, line)) if offset.wrapping_sub(from) < BLOCK => (from, line),
            Some((from, line)) if (line.start..from).contains(&offset) => return line,
            _ => self.block_before(all_text, offset),
        };
        let line = line.after(all_text, from..offset);
        self.latest.set(Some((offset, line)));
        line
    }

    /// The start of the block that holds `offset`, and the line there.
    fn block_before(&self, all_text: &[u8], offset: u32) -> (u32, Line) {
        let (mut blocks, wanted) = (self.blocks.borrow_mut(), (offset - self.text.start) / BLOCK);
        let start_of = |block: u32| self.text.start + block * BLOCK;
        for block in blocks.len() as u32..=wanted {
            let line = match blocks.last() {
                Some(previous) => previous.after(all_text, start_of(block - 1)..start_of(block)),
                None => Line { index: 0, start: self.text.start },
            };
            blocks.push(line);
        }
        (start_of(wanted), blocks[wanted as usize])
    }

    fn marker_at(&self, loc: Loc) -> Option<&LineMarker> {
        let passed = self.markers.partition_point(|marker| marker.start.raw() <= loc.raw());
        self.markers[..passed].last()
    }
}

fn too_large() -> io::Error {
    io::Error::other("a translation unit is limited to 512 MiB of text")
}

/// The files and macro expansions of one translation unit.
pub(crate) struct Sources {
    text: Vec<u8>,
    files: Vec<File>,
    expansions: Expansions,
}

impl Sources {
    /// The zero bytes that follow every file, so that a scanner may read ahead in wide chunks.
    pub(crate) const PADDING: usize = 32;
    /// The most text that a translation unit may hold.
    pub(crate) const MAX_TEXT: usize = 1 << 29;

    pub(crate) fn new() -> Self {
        // Untouched pages cost nothing, whereas growing from a small buffer copies it.
        let mut text = Vec::with_capacity(1 << 20);
        text.extend_from_slice(&[0; Self::PADDING]);
        Self { text, files: Vec::new(), expansions: Expansions::new() }
    }

    /// All text, which the raw value of an unexpanded [`Loc`] indexes.
    #[inline]
    pub(crate) fn text(&self) -> &[u8] {
        &self.text
    }

    /// Appends text that lies in no file, such as a pasted token, and returns its offset.
    pub(crate) fn append(&mut self, text: &[u8]) -> u32 {
        let start = self.text.len() as u32;
        self.text.extend_from_slice(text);
        start
    }

    /// Appends a copy of a file's text and returns its offset.
    pub(crate) fn append_copy(&mut self, file: FileId) -> io::Result<u32> {
        let (start, range) = (self.text.len() as u32, self.range(file));
        if self.text.len() + range.len() > Self::MAX_TEXT {
            return Err(too_large());
        }
        self.text.extend_from_within(range.start as usize..range.end as usize);
        Ok(start)
    }

    /// Appends what `reader` holds, about `size` bytes, and returns its offset.
    pub(crate) fn append_from(&mut self, reader: impl Read, size: u64) -> io::Result<u32> {
        let start = self.text.len();
        let room = Self::MAX_TEXT.saturating_sub(start) as u64;
        if size >= room {
            return Err(too_large());
        }
        self.text.reserve(size as usize + 2 * Self::PADDING);
        let outcome = match reader.take(room).read_to_end(&mut self.text) {
            Ok(read) if read as u64 == room => Err(too_large()),
            outcome => outcome.map(|_| start as u32),
        };
        outcome.inspect_err(|_| self.text.truncate(start))
    }

    /// Like [`Self::append_from`], but as a rule with one system call.
    pub(crate) fn append_file(&mut self, file: &fs::File, size: u64) -> io::Result<u32> {
        let start = self.text.len();
        if size == 0 || size >= Self::MAX_TEXT.saturating_sub(start) as u64 {
            return self.append_from(file, size);
        }
        self.text.reserve(size as usize + 2 * Self::PADDING);
        let room = self.text.spare_capacity_mut();
        // SAFETY: the kernel writes only within `room`, and the length covers only what it wrote.
        unsafe {
            let read = libc::read(file.as_raw_fd(), room.as_mut_ptr().cast(), size as usize + 1);
            self.text.set_len(start + read.max(0) as usize);
        }
        if (self.text.len() - start) as u64 != size {
            self.append_from(file, 0)?;
        }
        Ok(start as u32)
    }

    /// Drops the text from `start` on, which is not part of a file yet.
    pub(crate) fn truncate(&mut self, start: u32) {
        self.text.truncate(start as usize);
    }

    /// Makes a file of the text from `start` on, and gives it a last newline if it has none.
    pub(crate) fn add_file(
        &mut self,
        start: u32,
        path: Arc<Path>,
        kind: FileKind,
        included_at: Loc,
    ) -> FileId {
        if self.text[start as usize..].last() != Some(&b'\n') {
            self.text.push(b'\n');
        }
        self.files.push(File {
            text: start..self.text.len() as u32,
            path,
            kind,
            included_at,
            markers: Vec::new(),
            blocks: RefCell::default(),
            latest: Cell::new(None),
        });
        self.text.extend_from_slice(&[0; Self::PADDING]);
        FileId(self.files.len() as u32 - 1)
    }

    /// Renumbers the rest of a file. Markers arrive in the order of the text.
    pub(crate) fn add_line_marker(&mut self, file: FileId, marker: LineMarker) {
        self.files[file.0 as usize].markers.push(marker);
    }

    /// Records where a macro's body is spelled, and returns a key for [`Self::add_expansion`].
    pub(crate) fn add_macro_body(&mut self, name: Name, tokens: impl Iterator<Item = Loc>) -> u32 {
        self.expansions.add_body(name, tokens)
    }

    /// Gives consecutive locations to the `tokens` of a body, unless there are too few left.
    #[inline]
    pub(crate) fn add_expansion(&mut self, body: u32, tokens: u32, call: Loc) -> Option<Loc> {
        self.expansions.add_call(body, tokens, call)
    }

    pub(crate) fn file_count(&self) -> usize {
        self.files.len()
    }

    /// The offsets of a file's text.
    pub(crate) fn range(&self, file: FileId) -> Range<u32> {
        self.files[file.0 as usize].text.clone()
    }

    /// The path by which a file was opened.
    pub(crate) fn path(&self, file: FileId) -> &Arc<Path> {
        &self.files[file.0 as usize].path
    }

    /// The `#include` that brought a file in, or [`Loc::NONE`].
    pub(crate) fn included_at(&self, file: FileId) -> Loc {
        self.files[file.0 as usize].included_at
    }

    /// The macros through which a token came, from the innermost outwards.
    pub(crate) fn macro_trace(&self, loc: Loc) -> impl Iterator<Item = Expansion> {
        std::iter::successors(self.expansions.find(loc), |inner| self.expansions.find(inner.call))
    }

    /// The place in a file at which a token entered the stream: that of its outermost macro.
    pub(crate) fn expansion_site(&self, loc: Loc) -> Loc {
        self.macro_trace(loc).last().map_or(loc, |outermost| outermost.call)
    }

    /// The place in a file at which a token is spelled.
    pub(crate) fn spelling_site(&self, loc: Loc) -> Loc {
        self.expansions.find(loc).map_or(loc, |innermost| innermost.definition)
    }

    /// The file of a token's expansion site; `None` for [`Loc::NONE`].
    pub(crate) fn file_of(&self, loc: Loc) -> Option<FileId> {
        let offset = self.expansion_site(loc).raw();
        if self.files.first().is_some_and(|main| main.text.contains(&offset)) {
            return Some(FileId::MAIN);
        }
        let passed = self.files.partition_point(|file| file.text.start <= offset);
        Some(FileId(passed.checked_sub(1)? as u32))
    }

    /// Whether a token's expansion site lies in the file that was read first: the main file.
    pub(crate) fn is_in_first_file(&self, loc: Loc) -> bool {
        self.file_of(loc) == Some(FileId::MAIN)
    }

    /// Whether a token's expansion site lies in a system header. Counts no lines.
    pub(crate) fn is_in_system_header(&self, loc: Loc) -> bool {
        let loc = self.expansion_site(loc);
        self.file_of(loc).is_some_and(|file| {
            let file = &self.files[file.0 as usize];
            file.marker_at(loc).map_or(file.kind, |marker| marker.kind) == FileKind::System
        })
    }

    /// The file, line and column of a token's expansion site; `None` for [`Loc::NONE`].
    pub(crate) fn position(&self, loc: Loc) -> Option<Position<'_>> {
        let loc = self.expansion_site(loc);
        let id = self.file_of(loc)?;
        let file = &self.files[id.0 as usize];
        let Line { index, start: line_start } = file.line_of(&self.text, loc.raw());
        let (path, kind, line) = match file.marker_at(loc) {
            None => (&file.path, file.kind, index + 1),
            Some(marker) => {
                let lines_since = index - file.line_of(&self.text, marker.start.raw()).index;
                (&marker.path, marker.kind, marker.line.wrapping_add(lines_since))
            }
        };
        Some(Position { file: id, path, kind, line, column: loc.raw() - line_start + 1 })
    }
}
