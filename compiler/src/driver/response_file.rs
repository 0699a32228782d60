//! Replaces each argument `@FILE` by the words in that file.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;

use super::Failure;

/// Stops files that name each other.
const MAX_FILES: usize = 2000;

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// The arguments that are still to be read.
pub(crate) struct Arguments {
    /// In reverse order.
    pending: Vec<OsString>,
    files_read: usize,
}

impl Arguments {
    pub(crate) fn new(words: impl DoubleEndedIterator<Item = OsString>) -> Self {
        Self { pending: words.rev().collect(), files_read: 0 }
    }

    /// The next argument that is not a response file.
    pub(super) fn next(&mut self) -> Result<Option<OsString>, Failure> {
        while let Some(word) = self.pending.pop() {
            let [b'@', name @ ..] = word.as_bytes() else { return Ok(Some(word)) };
            let path = Path::new(OsStr::from_bytes(name));
            // As with gcc, the word is an ordinary one if there is no such file.
            if !path.exists() {
                return Ok(Some(word));
            }
            self.files_read += 1;
            if self.files_read > MAX_FILES {
                return Err(format!(
                    "more than {MAX_FILES} response files; does '{}' name itself?",
                    path.display()
                )
                .into());
            }
            self.insert(&std::fs::read(path).map_err(Failure::reading(path))?);
        }
        Ok(None)
    }

    /// Makes the words of `text` the next arguments.
    pub(super) fn insert(&mut self, text: &[u8]) {
        let text = text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text);
        self.pending.extend(words_of(text).into_iter().rev());
    }

    /// The remaining arguments, untouched.
    pub(super) fn take_rest(&mut self) -> Vec<OsString> {
        self.pending.drain(..).rev().collect()
    }
}

/// Splits at white space outside quotes. Unlike in a shell, a backslash escapes in any quotes, and
/// nothing starts a comment.
fn words_of(text: &[u8]) -> Vec<OsString> {
    let mut words = Vec::new();
    let mut word: Option<Vec<u8>> = None;
    let mut quote = None;
    let mut bytes = text.iter().copied();
    while let Some(byte) = bytes.next() {
        if quote.is_none() && byte.is_ascii_whitespace() {
            words.extend(word.take());
            continue;
        }
        let word = word.get_or_insert_default();
        match byte {
            b'\\' => word.extend(bytes.next()),
            b'"' | b'\'' if quote.is_none() => quote = Some(byte),
            _ if quote == Some(byte) => quote = None,
            _ => word.push(byte),
        }
    }
    words.into_iter().chain(word).map(OsString::from_vec).collect()
}
