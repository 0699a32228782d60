//! The text of the tables, and errors that point into it.
//!
//! Rows borrow their strings from the text, so a string's address tells its line and column.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, fs, io};

/// A place in a table.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Location {
    pub path: Arc<Path>,
    /// Counted from one; zero stands for the whole file.
    pub line: usize,
    pub column: usize,
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            0 => write!(f, "{}", self.path.display()),
            line => write!(f, "{}:{line}:{}", self.path.display(), self.column),
        }
    }
}

/// The mistakes in a set of tables, displayed one to a line as `file:line:column: error: cause`.
#[derive(Default)]
pub struct Errors(Vec<(Location, String)>);

impl Errors {
    pub(crate) fn in_file(path: &Path, error: &io::Error) -> Self {
        Self(vec![(Location { path: path.into(), line: 0, column: 0 }, error.to_string())])
    }

    /// Adds an error, unless the place has one: a folded row would repeat it for each member.
    pub(crate) fn add(&mut self, at: Location, message: String) {
        if !self.0.iter().any(|(other, _)| *other == at) {
            self.0.push((at, message));
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn or<T>(mut self, value: T) -> Result<T, Self> {
        self.0.sort();
        if self.0.is_empty() { Ok(value) } else { Err(self) }
    }
}

impl fmt::Display for Errors {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines = self.0.iter().map(|(at, message)| format!("{at}: error: {message}"));
        f.write_str(&lines.collect::<Vec<_>>().join("\n"))
    }
}

/// The same as `Display`, which is what a build script's `main` then prints.
impl fmt::Debug for Errors {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n{self}")
    }
}

impl std::error::Error for Errors {}

/// A mistake in one string of a table.
pub(crate) struct Fault<'a> {
    pub text: &'a str,
    pub message: String,
}

/// Attaches the string at fault to a message.
pub(crate) trait Blame<T> {
    fn blame(self, text: &str) -> Result<T, Fault<'_>>;
}

impl<T> Blame<T> for Result<T, String> {
    fn blame(self, text: &str) -> Result<T, Fault<'_>> {
        self.map_err(|message| Fault { text, message })
    }
}

pub(crate) struct Source {
    pub path: Arc<Path>,
    pub text: String,
    line_starts: Vec<usize>,
}

impl Source {
    fn read(path: &Path) -> Result<Self, Errors> {
        let bytes = fs::read(path).map_err(|error| Errors::in_file(path, &error))?;
        let text = String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').to_owned();
        let later_lines = text.match_indices('\n').map(|(offset, _)| offset + 1);
        let line_starts = std::iter::once(0).chain(later_lines).collect();
        Ok(Self { path: path.into(), text, line_starts })
    }

    fn locate(&self, piece: &str) -> Option<Location> {
        let offset = piece.as_ptr().addr().checked_sub(self.text.as_ptr().addr())?;
        let before = self.text.get(..offset)?;
        let line = self.line_starts.partition_point(|&start| start <= offset);
        let column = before[self.line_starts[line - 1]..].chars().count() + 1;
        Some(Location { path: self.path.clone(), line, column })
    }
}

pub(crate) struct Sources(pub Vec<Source>);

impl Sources {
    pub(crate) fn read(paths: &[impl AsRef<Path>]) -> Result<Self, Errors> {
        let mut sources = Vec::new();
        for path in paths.iter().map(AsRef::as_ref) {
            for file in tables_at(path).map_err(|error| Errors::in_file(path, &error))? {
                sources.push(Source::read(&file)?);
            }
        }
        Ok(Self(sources))
    }

    pub(crate) fn fingerprint(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.0.iter().for_each(|source| source.text.hash(&mut hasher));
        hasher.finish()
    }

    /// Where `piece`, which is borrowed from one of the files, stands.
    pub(crate) fn locate(&self, piece: &str) -> Location {
        let found = self.0.iter().find_map(|source| source.locate(piece));
        found.expect("the strings of a table are borrowed from its text")
    }

    pub(crate) fn report(&self, errors: &mut Errors, fault: Fault<'_>) {
        errors.add(self.locate(fault.text), fault.message);
    }
}

fn tables_at(path: &Path) -> io::Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let entries = fs::read_dir(path)?.map(|entry| entry.map(|entry| entry.path()));
    let mut files = entries.collect::<io::Result<Vec<_>>>()?;
    files.retain(|file| file.extension().is_some_and(|extension| extension == "ron"));
    files.sort();
    if files.is_empty() {
        return Err(io::Error::other("the folder has no .ron files"));
    }
    Ok(files)
}
