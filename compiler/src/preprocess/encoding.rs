//! Maps a file as it was saved to source characters (translation phase 1).
//!
//! The lexer takes the CR of a CRLF as white space and passes any byte in comments and literals, so
//! nearly every file stays as it is.

use std::io;

use super::{Language, Options};
use crate::source::{Sources, Standard};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Trigraphs {
    Kept,
    Replaced,
}

impl Trigraphs {
    pub(super) fn of(options: &Options) -> Self {
        let is_implied = !options.dialect.gnu && !options.dialect.at_least(Standard::C23);
        if (options.trigraphs || is_implied) && options.language != Language::Preprocessed {
            Self::Replaced
        } else {
            Self::Kept
        }
    }
}

/// Prepares the text from `start` on, and returns where it starts afterwards.
pub(super) fn normalize(
    sources: &mut Sources,
    mut start: u32,
    trigraphs: Trigraphs,
) -> io::Result<u32> {
    match sources.text()[start as usize..] {
        [0xef, 0xbb, 0xbf, ..] => start += 3,
        [0xff, 0xfe, ..]
        | [0xfe, 0xff, ..]
        | [0, 0, 0xfe, 0xff, ..]
        | [1..=0x7f, 0, 1..=0x7f, 0, ..]
        | [0, 1..=0x7f, 0, 1..=0x7f, ..] => {
            return Err(io::Error::other("the file is in UTF-16 or UTF-32; save it as UTF-8"));
        }
        _ => {}
    }
    let text = &sources.text()[start as usize..];
    if memchr::memchr_iter(b'\r', text).any(|at| is_lone_cr(&text[at..]))
        || (trigraphs == Trigraphs::Replaced && memchr::memmem::find(text, b"??").is_some())
    {
        let rewritten = rewrite(text, trigraphs);
        sources.truncate(start);
        sources.append(&rewritten);
    }
    Ok(start)
}

/// The characters of a file that is not read by the preprocessor, but is saved in the same ways.
pub(crate) fn source_text(contents: &[u8]) -> io::Result<Vec<u8>> {
    let mut sources = Sources::new();
    let start = sources.append(contents);
    let start = normalize(&mut sources, start, Trigraphs::Kept)?;
    Ok(sources.text()[start as usize..].to_vec())
}

fn is_lone_cr(text: &[u8]) -> bool {
    text.starts_with(b"\r") && !text.starts_with(b"\r\n")
}

fn rewrite(mut text: &[u8], trigraphs: Trigraphs) -> Vec<u8> {
    let mut rewritten = Vec::with_capacity(text.len());
    while let Some(&first) = text.first() {
        let trigraph = match *text {
            [b'?', b'?', third, ..] if trigraphs == Trigraphs::Replaced => {
                memchr::memchr(third, b"=(/)'<!>-")
            }
            _ => None,
        };
        let (byte, length) = match trigraph {
            Some(index) => (b"#[\\]^{|}~"[index], 3),
            None => (if is_lone_cr(text) { b'\n' } else { first }, 1),
        };
        rewritten.push(byte);
        text = &text[length..];
    }
    rewritten
}
