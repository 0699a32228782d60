//! Locations: 32 bits that name a byte of source text, or a token of one macro expansion.
//!
//! The lower half of the range is an offset into the text of all files. In the upper half, each
//! expansion takes one number for every token of the macro's body. The tokens of an argument keep
//! the location that they had before.

use super::Name;

/// Where a token came from. [`super::Sources`] works out the file, line and column.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Loc(u32);

impl Loc {
    /// No place in any file.
    pub(crate) const NONE: Self = Self(0);
    pub(super) const FIRST_EXPANDED: u32 = 1 << 31;

    pub(crate) const fn from_raw(raw: u32) -> Self {
        Self(raw)
    }

    /// For a location in a file, the offset of its byte in [`super::Sources::text`].
    pub(crate) const fn raw(self) -> u32 {
        self.0
    }

    /// Whether the token comes from the body of a macro.
    pub(crate) const fn is_expanded(self) -> bool {
        self.0 >= Self::FIRST_EXPANDED
    }
}

/// One step of a macro trace.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Expansion {
    pub(crate) name: Name,
    /// Where the token stands in the macro's definition.
    pub(crate) definition: Loc,
    /// The macro's name where it was used, which may lie in another expansion.
    pub(crate) call: Loc,
}

/// The record of every macro expansion.
pub(super) struct Expansions {
    calls: Vec<Call>,
    /// For each macro that was expanded: its name, then the location of each token of its body.
    bodies: Vec<u32>,
    next: u32,
}

struct Call {
    first: u32,
    body: u32,
    at: Loc,
}

impl Expansions {
    pub(super) const fn new() -> Self {
        Self { calls: Vec::new(), bodies: Vec::new(), next: Loc::FIRST_EXPANDED }
    }

    pub(super) fn add_body(&mut self, name: Name, tokens: impl Iterator<Item = Loc>) -> u32 {
        let body = self.bodies.len() as u32;
        self.bodies.push(name.raw());
        self.bodies.extend(tokens.map(Loc::raw));
        body
    }

    #[inline]
    pub(super) fn add_call(&mut self, body: u32, tokens: u32, at: Loc) -> Option<Loc> {
        let first = self.next;
        self.next = first.checked_add(tokens)?;
        self.calls.push(Call { first, body, at });
        Some(Loc(first))
    }

    pub(super) fn find(&self, loc: Loc) -> Option<Expansion> {
        if !loc.is_expanded() {
            return None;
        }
        let call = &self.calls[self.calls.partition_point(|call| call.first <= loc.0) - 1];
        let body = &self.bodies[call.body as usize..];
        let definition = Loc(body[1 + (loc.0 - call.first) as usize]);
        Some(Expansion { name: Name::from_raw(body[0]), definition, call: call.at })
    }
}
