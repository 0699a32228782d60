//! What is wrong with a piece of assembly.

use crate::source::Loc;

/// A mistake in the statement at hand. It is boxed to keep the parser's results small.
#[derive(Debug)]
pub(crate) struct Fault(Box<Details>);

#[derive(Debug)]
struct Details {
    message: String,
    notes: Vec<String>,
    /// Where in the text the mistake lies, if not at the statement's start.
    position: Option<usize>,
}

pub(crate) type Parsed<T> = Result<T, Fault>;

/// A mistake with its place.
#[derive(Debug)]
pub(crate) struct Error {
    pub(crate) loc: Loc,
    pub(crate) message: String,
    pub(crate) notes: Vec<String>,
}

impl Fault {
    pub(super) fn at(mut self, position: usize) -> Self {
        self.0.position = Some(position);
        self
    }

    pub(super) fn without_position(mut self) -> Self {
        self.0.position = None;
        self
    }

    pub(super) fn with_note(mut self, note: String) -> Self {
        self.0.notes.push(note);
        self
    }

    /// Adds the forms that a mnemonic has, under a `heading`.
    pub(super) fn with_forms(mut self, heading: &str, forms: Vec<String>) -> Self {
        self.0.notes.push(heading.to_owned());
        let mut seen = rustc_hash::FxHashSet::default();
        let distinct = forms.iter().filter(|&form| seen.insert(form));
        self.0.notes.extend(distinct.map(|form| format!("  {form}")));
        self
    }

    pub(super) fn position(&self) -> Option<usize> {
        self.0.position
    }

    pub(super) fn located(self, loc: Loc) -> Error {
        Error { loc, message: self.0.message, notes: self.0.notes }
    }
}

impl From<String> for Fault {
    #[cold]
    fn from(message: String) -> Self {
        Self(Box::new(Details { message, notes: Vec::new(), position: None }))
    }
}

impl From<&str> for Fault {
    #[cold]
    fn from(message: &str) -> Self {
        message.to_owned().into()
    }
}

impl From<rcc_isa::ErrorKind> for Fault {
    #[cold]
    fn from(kind: rcc_isa::ErrorKind) -> Self {
        kind.to_string().into()
    }
}

/// A name from the source, in quotes, for a message.
pub(super) fn quoted(name: &[u8]) -> String {
    format!("'{}'", String::from_utf8_lossy(name))
}
