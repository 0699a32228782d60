//! Finds the fields of a table in its text. This knows RON, and nothing of any schema.

use std::iter::Peekable;
use std::ops::Range;
use std::sync::LazyLock;

use regex_lite::{Match, Regex};

pub(super) type Span = Range<usize>;

/// A string or a word; or brackets, with what they hold.
pub(super) struct Node {
    pub span: Span,
    pub entries: Option<Vec<Entry>>,
}

/// A field of a structure, an entry of a map, or an item of a list or tuple.
pub(super) struct Entry {
    /// With the comma that follows it.
    pub span: Span,
    pub key: Option<Span>,
    pub value: Node,
}

/// The outermost structure of a table that loads.
pub(super) fn parse(text: &str) -> Option<Node> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"//.*|/\*(?s:.*?)\*/|"(?:[^"\\]|\\(?s:.))*"|[\w.+-]+|\S"#)
            .expect("it is valid")
    });
    let tokens = TOKEN.find_iter(text).filter(|token| !token.as_str().starts_with('/'));
    node(&mut tokens.peekable())
}

fn node<'t>(tokens: &mut Peekable<impl Iterator<Item = Match<'t>>>) -> Option<Node> {
    let first = tokens.next()?;
    let is_group = matches!(first.as_str(), "(" | "[" | "{");
    if !is_group && tokens.next_if(|it| it.as_str() == "(").is_none() {
        return Some(Node { span: first.range(), entries: None });
    }
    let mut entries = Vec::new();
    loop {
        if let Some(last) = tokens.next_if(|it| matches!(it.as_str(), ")" | "]" | "}")) {
            return Some(Node { span: first.start()..last.end(), entries: Some(entries) });
        }
        let (mut key, mut value) = (None, node(tokens)?);
        let start = value.span.start;
        if tokens.next_if(|it| it.as_str() == ":").is_some() {
            (key, value) = (Some(value.span), node(tokens)?);
        }
        let end = tokens.next_if(|it| it.as_str() == ",").map_or(value.span.end, |it| it.end());
        entries.push(Entry { span: start..end, key, value });
    }
}
