//! The files that `.include` and `.incbin` read.
//!
//! The sources are borrowed while they are assembled, so an included text gets provisional
//! locations, beyond any that the sources can hold. It joins them only if a message points into it.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use super::fault::{Fault, Parsed, quoted};
use crate::source::{FileKind, Loc, Sources};
use crate::{output, preprocess};

const MAX_FILE: u64 = 1 << 30;
const FIRST_PROVISIONAL: u32 = 1 << 30;

#[derive(Default)]
pub(super) struct Included {
    /// Where files are looked for, after the working directory.
    pub(super) directories: Vec<PathBuf>,
    /// Every file that was read.
    pub(super) paths: Vec<PathBuf>,
    texts: Vec<Text>,
}

/// One inclusion of a text.
struct Text {
    path: Arc<Path>,
    bytes: Arc<[u8]>,
    directive: Loc,
    provisional_start: u32,
    /// Its offset in the sources, once it is there.
    start: Option<u32>,
}

impl Included {
    /// The contents of the file called `name`.
    pub(super) fn bytes(&mut self, name: &[u8]) -> Parsed<Vec<u8>> {
        let path = Path::new(OsStr::from_bytes(name));
        let mut candidates = self.directories.iter().map(|directory| directory.join(path));
        let found = if path.exists() { None } else { candidates.find(|it| it.exists()) };
        let path = self.paths.push_mut(found.unwrap_or_else(|| path.into()));
        read_limited(path).map_err(unreadable(name))
    }

    /// The text that `directive` includes, and the location of its first byte.
    pub(super) fn text(&mut self, name: &[u8], directive: Loc) -> Parsed<(Arc<[u8]>, Loc)> {
        let text = preprocess::source_text(&self.bytes(name)?);
        let bytes: Arc<[u8]> = text.map_err(unreadable(name))?.into();
        let end = |text: &Text| text.provisional_start + text.bytes.len() as u32 + 1;
        let provisional_start = self.texts.last().map_or(FIRST_PROVISIONAL, end);
        let path = self.paths[self.paths.len() - 1].as_path().into();
        self.texts.push(Text {
            path,
            bytes: bytes.clone(),
            directive,
            provisional_start,
            start: None,
        });
        Ok((bytes, Loc::from_raw(provisional_start)))
    }

    /// The location in `sources` for `loc`, which may be provisional.
    pub(super) fn locate(&mut self, loc: Loc, sources: &mut Sources) -> Loc {
        let passed = self.texts.partition_point(|text| text.provisional_start <= loc.raw());
        let Some(index) = passed.checked_sub(1).filter(|_| !loc.is_expanded()) else { return loc };
        let directive = self.locate(self.texts[index].directive, sources);
        let text = &mut self.texts[index];
        let start = *text.start.get_or_insert_with(|| {
            let start = sources.append(&text.bytes);
            sources.add_file(start, text.path.clone(), FileKind::User, directive);
            start
        });
        Loc::from_raw(start + (loc.raw() - text.provisional_start))
    }
}

fn unreadable(name: &[u8]) -> impl Fn(io::Error) -> Fault {
    move |error| format!("cannot read {}: {}", quoted(name), output::cause(&error)).into()
}

fn read_limited(path: &Path) -> io::Result<Vec<u8>> {
    let metadata = path.metadata()?;
    if !metadata.is_file() || metadata.len() > MAX_FILE {
        return Err(io::Error::other("it is not a plain file of at most 1 GiB"));
    }
    fs::read(path)
}
