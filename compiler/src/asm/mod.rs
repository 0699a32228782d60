//! The assembler.
//!
//! [`gnu`] reads text into a [`program`], which lays it out and makes the object. Neither knows an
//! instruction: each architecture supplies a [`machine`], built on the tables in `isa/`.

mod embedded;
mod fault;
mod fixed;
mod gnu;
pub(crate) mod go;
mod in_order;
mod included;
mod machine;
mod program;
mod spelling;
mod x86_64;

use std::path::PathBuf;

pub(crate) use embedded::{Embedded, FrameChange, Measured, Piece, PlacedChange, Room};
pub(crate) use gnu::is_word_byte;
pub(crate) use in_order::{Gap, Share};
pub(crate) use spelling::{Spelling, spelling};

use crate::diagnostics::{Diagnostics, Level};
use crate::object::dwarf::PrefixMap;
use crate::object::{Object, SectionKind, elf};
use crate::source::{Loc, Sources};
use fault::Error;
use gnu::Origin;
use included::Included;
use machine::Machine;
use program::Program;

/// What `-Wa,`, `-w` and `-g` ask of the assembler.
#[derive(Clone, Debug, Default)]
pub(crate) struct Options {
    /// What becomes of a warning, if not the usual.
    pub(crate) warnings: Option<Level>,
    /// Overrides what the text says about the stack.
    pub(crate) executable_stack: Option<bool>,
    /// Whether linkers are denied the relocations that let them replace a load from the GOT.
    pub(crate) keeps_got_loads: bool,
    /// The version of DWARF in which a file's own lines are described, if they are.
    pub(crate) dwarf_version: Option<u16>,
    pub(crate) prefix_map: PrefixMap,
}

impl Options {
    /// Applies those that concern compiled code too.
    pub(crate) fn apply_to(&self, object: &mut Object) {
        if let Some(is_executable) = self.executable_stack {
            let note = object.section(b".note.GNU-stack", SectionKind::UNLOADED);
            object[note].kind.flags =
                if is_executable { elf::SHF_EXECINSTR } else { elf::SectionFlags(0) };
        }
        if self.keeps_got_loads && object.target().arch == crate::target::Arch::X86_64 {
            for section in object.section_ids() {
                for relocation in &mut object[section].relocations {
                    if matches!(
                        relocation.kind,
                        elf::R_X86_64_GOTPCRELX | elf::R_X86_64_REX_GOTPCRELX
                    ) {
                        relocation.kind = elf::R_X86_64_GOTPCREL;
                    }
                }
            }
        }
    }
}

/// Adds assembly in the GNU syntax to an object.
pub(crate) struct Assembler {
    program: Program,
    state: gnu::State,
    /// Where the last text outside any function ended, and the next one goes on.
    resumed: Option<program::StreamId>,
}

/// What an [`Assembler`] has made.
pub(crate) struct Assembled {
    /// Incomplete if there are errors.
    pub(crate) object: Object,
    errors: Vec<Error>,
    warnings: Vec<(Loc, String)>,
    warning_level: Level,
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
            let loc = self.included.locate(loc, sources);
            match self.warning_level {
                Level::Ignored => {}
                Level::Warning => diagnostics.caution(loc, message),
                Level::Error => _ = diagnostics.error(loc, format!("{message} [--fatal-warnings]")),
            }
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
        Self {
            program: Program::new(Machine::of(object.target().arch), object),
            state,
            resumed: None,
        }
    }

    pub(crate) fn with_options(mut self, options: &Options) -> Self {
        self.program.options = options.clone();
        self
    }

    /// Reads a file of the sources, whose first byte is at `start`.
    pub(crate) fn file(&mut self, text: &[u8], start: Loc) {
        self.program.start_file();
        self.outside_functions(text, Origin::File(start));
    }

    /// Reads the text of the `asm` at `loc`, outside any function.
    pub(crate) fn declaration(&mut self, text: &[u8], loc: Loc) {
        self.outside_functions(text, Origin::Indirect(loc));
    }

    fn outside_functions(&mut self, text: &[u8], origin: Origin) {
        let section = self.program.object.section(b".text", SectionKind::TEXT);
        let stream = self.resumed.unwrap_or_else(|| self.program.subsection(section, 0));
        self.program.select(stream);
        match origin {
            Origin::Indirect(loc) => gnu::read_asm(text, loc, &mut self.program, &mut self.state),
            _ => gnu::read(text, origin, &mut self.program, &mut self.state),
        }
        self.resumed = Some(self.program.current());
    }

    /// Whether [`Self::describe_lines`] has anything to do.
    pub(crate) fn has_own_lines(&self) -> bool {
        self.program.lines.has_instructions()
    }

    /// Gives each instruction of the file the line that it stands on.
    pub(crate) fn describe_lines(&mut self, sources: &mut Sources) {
        let instructions = self.program.lines.take_instructions();
        let included = &mut self.state.included;
        let locs: Vec<_> = instructions.iter().map(|it| included.locate(it.1, sources)).collect();
        let places = instructions.iter().zip(locs).filter_map(|(&(mark, _), loc)| {
            sources.position(loc).map(|position| (mark, position.path, position.line))
        });
        self.program.lines.add_own_rows(places);
    }

    pub(crate) fn finish(self) -> Assembled {
        let warning_level = self.program.options.warnings.unwrap_or(Level::Warning);
        let (object, errors, warnings) = self.program.finish();
        Assembled { object, errors, warnings, warning_level, included: self.state.included }
    }
}
