//! A program that is being assembled, in whatever syntax it is written.
//!
//! A parser appends bytes to the current [`Stream`] and defines symbols. What it cannot know yet, it
//! leaves as an [`Expr`]: in a fixup, if only some bytes depend on it, or in a stretch, if their
//! number does. [`Program::finish`] settles the stretches, completes the fixups or turns them into
//! relocations, and returns the object.

mod expression;
mod finish;
mod fixup;
mod frames;
mod interlude;
mod layout;
mod line_table;
mod lines;
mod pool;
mod stream;
mod symbols;

pub(super) use expression::{Expr, Modifier, Operator};
pub(super) use fixup::Field;
pub(super) use interlude::Interlude;
pub(super) use lines::{Row, RowFlags};
use rustc_hash::FxHashMap;
pub(super) use stream::{Branch, Mark, Padding, Signedness, StreamId};
pub(super) use symbols::Symbol;

use super::fault::{Error, Fault, Parsed};
use super::machine::Machine;
use crate::object::{Object, SectionId, SymbolId};
use crate::source::Loc;
use stream::{Start, Stream};

/// After this many errors the rest of the text is not read.
const MAX_ERRORS: usize = 100;
const MAX_WARNINGS: usize = 100;

pub(super) struct Program {
    pub(super) machine: &'static Machine,
    pub(super) object: Object,
    pub(super) options: super::Options,
    /// The statement at hand.
    pub(super) loc: Loc,
    pub(super) frames: frames::Frames,
    pub(super) lines: lines::Lines,
    /// The values of `.gnu_attribute`, by their tags.
    pub(super) conventions: std::collections::BTreeMap<u32, u32>,
    pub(super) interlude: Option<Interlude>,
    streams: Vec<Stream>,
    subsections: FxHashMap<(SectionId, u32), StreamId>,
    current: StreamId,
    symbols: symbols::Symbols,
    /// The undefined symbols of the object whose uses go to a name with a version.
    renamed: FxHashMap<SymbolId, SymbolId>,
    nodes: Vec<expression::Node>,
    pools: pool::Pools,
    /// Whether every stream has its place in its section.
    is_placed: bool,
    /// The bytes that directives have repeated, skipped or included.
    bulk: u64,
    errors: Vec<Error>,
    warnings: Vec<(Loc, String)>,
}

impl Program {
    /// A program that adds to `object`. It has no current stream until one is selected.
    pub(super) fn new(machine: &'static Machine, object: Object) -> Self {
        Self {
            machine,
            object,
            options: super::Options::default(),
            loc: Loc::NONE,
            frames: frames::Frames::default(),
            lines: lines::Lines::default(),
            conventions: Default::default(),
            interlude: None,
            streams: Vec::new(),
            subsections: FxHashMap::default(),
            current: StreamId(0),
            symbols: symbols::Symbols::default(),
            renamed: FxHashMap::default(),
            nodes: Vec::new(),
            pools: pool::Pools::new(),
            is_placed: false,
            bulk: 0,
            errors: Vec::new(),
            warnings: Vec::new(),
        }
    }

    /// The stream that goes at the end of `section`, after those of lower `subsection` numbers.
    pub(super) fn subsection(&mut self, section: SectionId, subsection: u32) -> StreamId {
        if subsection == 0
            && let Some(stream) = self.interlude_in(section)
        {
            return stream;
        }
        if let Some(&stream) = self.subsections.get(&(section, subsection)) {
            return stream;
        }
        let stream = self.add_stream(section, Start::Subsection(subsection));
        self.subsections.insert((section, subsection), stream);
        stream
    }

    /// A stream that fills room which `section` already has at `offset`.
    pub(super) fn overlay(&mut self, section: SectionId, offset: u64) -> StreamId {
        self.add_stream(section, Start::Overlay(offset))
    }

    fn add_stream(&mut self, section: SectionId, start: Start) -> StreamId {
        self.streams.push(Stream::new(section, &self.object[section], start));
        StreamId(self.streams.len() as u32 - 1)
    }

    pub(super) fn select(&mut self, stream: StreamId) {
        self.current = stream;
    }

    pub(super) fn current(&self) -> StreamId {
        self.current
    }

    pub(super) fn section_of(&self, stream: StreamId) -> SectionId {
        self.streams[stream.index()].section
    }

    pub(super) fn report(&mut self, loc: Loc, fault: Fault) {
        if !self.has_given_up() {
            self.errors.push(fault.located(loc));
        }
    }

    /// Warns about the statement at hand.
    #[cold]
    pub(super) fn warn(&mut self, message: impl Into<String>) {
        if self.warnings.len() < MAX_WARNINGS {
            self.warnings.push((self.loc, message.into()));
        }
    }

    pub(super) fn has_given_up(&self) -> bool {
        self.errors.len() >= MAX_ERRORS
    }

    pub(super) fn error_count(&self) -> usize {
        self.errors.len()
    }

    pub(super) fn forget_errors(&mut self) {
        self.errors.clear();
    }

    fn check<T>(&mut self, loc: Loc, outcome: Parsed<T>) -> Option<T> {
        outcome.map_err(|fault| self.report(loc, fault)).ok()
    }
}
