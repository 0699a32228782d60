//! The GNU assembler's syntax: statements, directives and macros.
//!
//! There are no tokens: a [`Parser`] reads the text once, and adds each statement to the
//! [`Program`]. The expansion of a macro is a new text with a parser of its own. Instructions are
//! the business of the architecture's [`Machine`](super::machine::Machine).

mod arguments;
mod blocks;
mod cursor;
mod data;
mod debug;
mod expression;
mod float;
mod macros;
mod sections;
mod symbols;

use std::borrow::Cow;

pub(super) use cursor::Cursor;
pub(crate) use cursor::is_word_byte;
pub(super) use expression::Precedence;
pub(super) use sections::Embedding;

use super::fault::{Fault, Parsed, quoted};
use super::included::Included;
use super::program::Program;
use crate::source::Loc;

/// Where the mistakes in a text are reported.
#[derive(Clone, Copy)]
pub(super) enum Origin {
    /// Each byte has a location, and this is the first.
    File(Loc),
    /// The text is not in the sources, and all of it stands for this place.
    Indirect(Loc),
}

impl Origin {
    #[inline]
    fn loc(self, position: usize) -> Loc {
        match self {
            Self::File(start) => Loc::from_raw(start.raw() + position as u32),
            Self::Indirect(loc) => loc,
        }
    }
}

/// What lasts from one text to the next.
#[derive(Default)]
pub(super) struct State {
    /// Whether an architecture with two syntaxes is in its second one.
    pub(super) is_other_syntax: bool,
    /// The mode of an x86.
    pub(super) code: super::x86_64::Code,
    /// The names that stand for registers.
    pub(super) register_aliases: rustc_hash::FxHashMap<Box<[u8]>, Box<[u8]>>,
    /// What the processor has, once a directive has said so.
    pub(super) features: Option<rcc_isa::fixed::Features>,
    pub(super) included: Included,
    pub(super) sections: sections::Sections,
    numbered: symbols::NumberedLabels,
    /// The symbols that `.local` names.
    locals: rustc_hash::FxHashSet<Box<[u8]>>,
    /// The texts that `.eqv` has given names to.
    formulas: rustc_hash::FxHashMap<Box<[u8]>, std::sync::Arc<[u8]>>,
    macros: macros::Macros,
    /// How many texts are being read, one within another.
    depth: u32,
    /// The bytes of text that macros, repetitions and `.include` have added.
    expanded: u64,
    leaving: Option<Leaving>,
}

/// Why the rest of a text is not read.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Leaving {
    /// The innermost macro or repetition.
    Expansion,
    Everything,
}

pub(super) struct Parser<'t, 'p> {
    pub(super) text: Cursor<'t>,
    pub(super) program: &'p mut Program,
    pub(super) state: &'p mut State,
    origin: Origin,
    /// The places of the `.if`s whose `.endif` is yet to come.
    conditions: Vec<Loc>,
    /// How deep the expression at hand is nested.
    nesting: u32,
}

/// Adds the statements of `text` to `program`.
pub(super) fn read(text: &[u8], origin: Origin, program: &mut Program, state: &mut State) {
    Parser::new(text, origin, program, state).statements();
}

/// Reads the text of the `asm` at `loc`.
pub(super) fn read_asm(text: &[u8], loc: Loc, program: &mut Program, state: &mut State) {
    read(text, Origin::Indirect(loc), program, state);
    // What one statement says of the processor does not bind another.
    state.features = None;
    if std::mem::take(&mut state.code) != Default::default() {
        program.report(loc, "an 'asm' must end in .code64, as rcc compiles only that".into());
    }
}

impl<'t, 'p> Parser<'t, 'p> {
    fn new(text: &'t [u8], origin: Origin, program: &'p mut Program, state: &'p mut State) -> Self {
        let text = Cursor::new(text, program.machine);
        Self { text, program, state, origin, conditions: Vec::new(), nesting: 0 }
    }

    fn statements(&mut self) {
        while self.state.leaving.is_none() && self.text.next_statement() {
            let start = self.text;
            self.program.loc = self.origin.loc(start.position);
            if let Err(fault) = self.statement() {
                self.recover(fault, start);
            }
        }
        if let (Some(&loc), None) = (self.conditions.first(), self.state.leaving) {
            self.program.report(loc, "this .if has no .endif".into());
        }
    }

    #[cold]
    fn recover(&mut self, mut fault: Fault, start: Cursor) {
        let position = fault.position().unwrap_or(start.position);
        if let Origin::Indirect(_) = self.origin {
            let mut end = start;
            end.skip_statement();
            let statement = start.rest().get(..end.position - start.position).unwrap_or_default();
            fault = fault.with_note(format!("in the statement {}", quoted(statement.trim_ascii())));
        }
        self.program.report(self.origin.loc(position.min(self.text.text.len() - 1)), fault);
        if self.program.has_given_up() {
            self.state.leaving = Some(Leaving::Everything);
        }
        self.text.skip_statement();
    }

    /// A label is a statement of its own, which needs nothing to end it.
    #[inline]
    fn statement(&mut self) -> Parsed<()> {
        let quoted_name;
        let name = if self.text.peek() == b'"' {
            quoted_name = self.text.string()?;
            &quoted_name
        } else {
            self.text.word()
        };
        match (name, self.text.peek()) {
            ([_, ..], b':') => return self.label(name),
            ([_, ..], b'=') => self.assignment(name)?,
            ([b'.', directive @ ..], _) if let Some(outcome) = self.directive(directive) => {
                outcome?
            }
            _ if let Some(definition) = self.state.macros.find(name) => self.call(&definition)?,
            ([b'.', ..], _) => return Err(format!("unknown directive {}", quoted(name)).into()),
            _ => {
                let start = self.program.here();
                (self.program.machine.instruction)(self, name)?;
                self.program.note_instruction(start);
            }
        }
        self.expect_end()
    }

    #[inline]
    fn expect_end(&self) -> Parsed<()> {
        if self.text.at_end() {
            Ok(())
        } else {
            Err(self.text.expected("the end of the statement"))
        }
    }

    fn directive(&mut self, name: &[u8]) -> Option<Parsed<()>> {
        let outcome = match name.strip_prefix(b"cfi_") {
            Some(name) => self.frame_directive(name),
            None => (self.line_directive(name))
                .or_else(|| self.data_directive(name))
                .or_else(|| self.section_directive(name))
                .or_else(|| self.symbol_directive(name))
                .or_else(|| self.block_directive(name))
                .or_else(|| (self.program.machine.directive)(self, name)),
        };
        outcome.or_else(|| {
            let is_upper = name.iter().any(u8::is_ascii_uppercase);
            is_upper.then(|| self.directive(&name.to_ascii_lowercase()))?
        })
    }

    pub(super) fn ignore_statement(&mut self) -> Parsed<()> {
        self.text.skip_statement();
        Ok(())
    }

    /// The rest of the statement, without comments.
    pub(super) fn operands(&mut self) -> Cow<'t, [u8]> {
        let text = self.rest_of_statement();
        if !text.contains(&b'/') {
            return text.into();
        }
        let (mut cursor, mut plain) = (Cursor::new(text, self.program.machine), Vec::new());
        while let [byte, ..] = *cursor.rest() {
            let position = cursor.position;
            cursor.advance(1);
            plain.push(byte);
            plain.extend((cursor.position > position + 1 && !cursor.at_end()).then_some(b' '));
        }
        plain.into()
    }

    /// Lets `read` parse all of `text`, which is cut out of the statement at hand.
    pub(super) fn fragment<T>(
        &mut self,
        text: &[u8],
        read: impl FnOnce(&mut Parser) -> Parsed<T>,
    ) -> Parsed<T> {
        let mut inner = Parser::new(text.trim_ascii_start(), self.origin, self.program, self.state);
        let outcome = read(&mut inner).and_then(|value| inner.expect_end().map(|()| value));
        outcome.map_err(Fault::without_position)
    }

    /// Reads one or more things, with commas between them.
    pub(super) fn list(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<()>) -> Parsed<()> {
        item(self)?;
        while self.text.eat(b',') {
            item(self)?;
        }
        Ok(())
    }

    /// A comma and an operand, either of which may be left out.
    fn optional<T>(&mut self, operand: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<Option<T>> {
        let is_there = self.text.eat(b',') && !self.text.at_end() && self.text.peek() != b',';
        is_there.then(|| operand(self)).transpose()
    }
}
