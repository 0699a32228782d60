//! Shows the source line of a message, with its place and ranges underlined.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::source::{Loc, Position, Sources};

/// How much of a very long line is looked at, on each side of the place.
const REACH: usize = 400;

/// The length of the token that `text` starts with. An estimate serves for an underline.
fn token_length(text: &[u8]) -> usize {
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..);
    let word = text
        .iter()
        .take_while(|byte| is_word(byte) || (**byte == b'.' && text[0].is_ascii_digit()))
        .count();
    match text[word..] {
        [quote @ (b'"' | b'\''), ref rest @ ..] => {
            let mut is_escaped = false;
            let closing = rest.iter().position(|&byte| {
                let closes = byte == quote && !is_escaped;
                is_escaped = byte == b'\\' && !is_escaped;
                closes
            });
            closing.map_or(text.len(), |closing| word + closing + 2)
        }
        _ if word > 0 => word,
        [b'<', b'<', b'=', ..] | [b'>', b'>', b'=', ..] | [b'.', b'.', b'.', ..] => 3,
        [b'-', b'>', ..] => 2,
        [first, b'=', ..] if b"+-*/%&|^<>=!".contains(&first) => 2,
        [first, second, ..] if first == second && b"+-&|<>#".contains(&first) => 2,
        _ => text.len().min(1),
    }
}

pub(super) struct Excerpt<'a> {
    line: &'a [u8],
    /// The offset of `line` in the text of all files.
    start: usize,
    number: u32,
    place: usize,
}

impl<'a> Excerpt<'a> {
    /// `loc` lies in a file, at `position`.
    pub(super) fn new(sources: &'a Sources, loc: Loc, position: Position) -> Self {
        let place = (position.column as usize - 1).min(REACH);
        let start = loc.raw() as usize - place;
        let rest = &sources.text()[start..];
        let length = rest.iter().take(place + REACH).take_while(|&&byte| byte != b'\n').count();
        let line = rest[..length].strip_suffix(b"\r").unwrap_or(&rest[..length]);
        Self { line, start, number: position.line, place: place.min(line.len()) }
    }

    /// The part of the line that the tokens from `first` to `last` cover, if they touch it.
    fn covered(&self, first: Loc, last: Loc) -> Option<Range<usize>> {
        let (first, last) = (
            (first.raw() as usize).checked_sub(self.start)?,
            (last.raw() as usize).checked_sub(self.start)?,
        );
        let end = self.line.get(last..).map_or(self.line.len(), |rest| last + token_length(rest));
        (first < end).then_some(first..end)
    }

    /// `ranges` hold places in files.
    pub(super) fn render(&self, ranges: impl Iterator<Item = (Loc, Loc)>, level: Level) -> String {
        let shown = |range: Range<usize>| {
            let length = |end: usize| String::from_utf8_lossy(&self.line[..end]).len();
            length(range.start)..length(range.end)
        };
        let source = String::from_utf8_lossy(self.line);
        let aligned = |range: Range<usize>| {
            source.floor_char_boundary(range.start)..source.ceil_char_boundary(range.end)
        };
        let place = self.place..self.place + token_length(&self.line[self.place..]);
        let mut annotations = vec![AnnotationKind::Primary.span(aligned(shown(place.clone())))];
        for range in ranges.filter_map(|(first, last)| self.covered(first, last)) {
            let sides =
                [range.start..range.end.min(place.start), range.start.max(place.end)..range.end];
            annotations.extend(
                sides
                    .into_iter()
                    .filter(|side| !side.is_empty())
                    .map(|side| AnnotationKind::Context.span(aligned(shown(side)))),
            );
        }
        let snippet = Snippet::source(source.as_ref())
            .line_start(self.number as usize)
            .fold(false)
            .annotations(annotations);
        let rendered = Renderer::styled().render(&[Group::with_level(level).element(snippet)]);
        // The renderer frames the excerpt with empty lines.
        let is_frame = |line: &&str| anstream::adapter::strip_str(line).to_string().trim() == "|";
        rendered
            .lines()
            .filter(|line| !is_frame(line))
            .flat_map(|line| ["   ", line, "\n"])
            .collect()
    }
}
