//! The assembler.
//!
//! [`gnu`] reads text into a [`program`], which lays it out and makes the object. Neither knows an
//! instruction: each architecture supplies a [`machine`], built on the tables in `isa/`.

mod embedded;
mod fault;
mod fixed;
mod gnu;
pub(crate) mod go;
mod included;
mod machine;
mod program;
mod spelling;
mod x86_64;

use std::path::PathBuf;

pub(crate) use embedded::{Embedded, Piece, Room};
pub(crate) use gnu::is_word_byte;
pub(crate) use spelling::{Spelling, spelling};

use crate::diagnostics::{Diagnostics, Warning};
use crate::object::{Object, SectionKind};
use crate::source::{Loc, Sources};
use fault::Error;
use gnu::Origin;
use included::Included;
use machine::Machine;
use program::Program;

/// Adds assembly in the GNU syntax to an object.
pub(crate) struct Assembler {
    program: Program,
    state: gnu::State,
}

/// What an [`Assembler`] has made.
pub(crate) struct Assembled {
    /// Incomplete if there are errors.
    pub(crate) object: Object,
    errors: Vec<Error>,
    warnings: Vec<(Loc, String)>,
    included: Included,
}

impl Assembled {
    pub(crate) fn has_errors(&self) -> bool {
        !self.errors.is_empty()
    }

    pub(crate) fn has_warnings(&self) -> bool {
        !self.warnings.is_empty()
    }

    /// Reports the messages. The files that they lie in are added to `sources`.
    pub(crate) fn report(&mut self, sources: &mut Sources, diagnostics: &mut Diagnostics) {
        for (loc, message) in self.warnings.drain(..) {
            diagnostics.warning(Warning::Cpp, self.included.locate(loc, sources), message);
        }
        for Error { loc, message, notes } in self.errors.drain(..) {
            let error = diagnostics.error(self.included.locate(loc, sources), message);
            notes.iter().for_each(|note| _ = error.note(Loc::NONE, note));
        }
    }

    /// The files that `.include` and `.incbin` have read.
    pub(crate) fn included_paths(&self) -> &[PathBuf] {
        &self.included.paths
    }
}

impl Assembler {
    /// `.include` and `.incbin` search `include_dirs`.
    pub(crate) fn new(object: Object, include_dirs: &[PathBuf]) -> Self {
        let mut state = gnu::State::default();
        state.included.directories = include_dirs.to_vec();
        Self { program: Program::new(Machine::of(object.target().arch), object), state }
    }

    /// Reads a file of the sources, whose first byte is at `start`.
    pub(crate) fn file(&mut self, text: &[u8], start: Loc) {
        self.in_text_section(text, Origin::File(start));
    }

    /// Reads the text of the `asm` at `loc`, outside any function.
    pub(crate) fn declaration(&mut self, text: &[u8], loc: Loc) {
        self.in_text_section(text, Origin::Indirect(loc));
    }

    fn in_text_section(&mut self, text: &[u8], origin: Origin) {
        let section = self.program.object.section(b".text", SectionKind::TEXT);
        let stream = self.program.subsection(section, 0);
        self.program.select(stream);
        gnu::read(text, origin, &mut self.program, &mut self.state);
    }

    pub(crate) fn finish(self) -> Assembled {
        let (object, errors) = self.program.finish();
        Assembled { object, errors, warnings: self.state.warnings, included: self.state.included }
    }
}
