//! Assembles the text of an `asm` statement into the middle of a compiled function.
//!
//! The text is read twice. The first time only measures it, so that the code generator can leave
//! room. If the function is kept, the second time fills that room in the finished object, where the
//! text sees every symbol and section, and where its mistakes count.

use super::gnu::{self, Embedding};
use super::{Assembler, Gap};
use crate::object::{Binding, CfaOp, Definition, DwarfRegister, SectionId, SectionKind, SymbolId};
use crate::source::Loc;

/// The largest alignment within a function.
const MAX_BOUNDARY: u64 = 1 << 12;
const MAX_LENGTH: u64 = 1 << 26;

/// A run of a statement's code. Each alignment directive starts a new one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Piece {
    /// What its address must be a multiple of.
    pub(crate) boundary: u32,
    pub(crate) length: u64,
}

/// What a `.cfi` directive in a statement says of its function's frame.
#[derive(Clone, Copy, Debug)]
pub(crate) enum FrameChange {
    Plain(CfaOp),
    /// Adds to the CFA's offset, which the statement does not know.
    MovesCfa(i32),
    /// The register is saved this far from the one that the CFA is found by.
    SavesAtCfaRegister(DwarfRegister, i32),
}

/// A change, after the number of its piece and its offset in that.
pub(crate) type PlacedChange = (usize, u32, FrameChange);

/// What a function must know of a statement.
#[derive(Default)]
pub(crate) struct Measured {
    pub(crate) pieces: Vec<Piece>,
    pub(crate) frame_changes: Vec<PlacedChange>,
}

/// Where a piece goes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Room {
    pub(crate) offset: u64,
    pub(crate) piece: Piece,
}

/// The text of an `asm` in a compiled unit.
pub(crate) struct Embedded {
    pub(crate) text: Vec<u8>,
    pub(crate) loc: Loc,
    /// The symbols that the text has names of its own for.
    pub(crate) names: Vec<(String, SymbolId)>,
    /// The room that a statement has in its function. An `asm` at file scope needs none.
    pub(crate) place: Option<(SectionId, Vec<Room>)>,
    /// The room that one at file scope has all the same, if it keeps its place among the definitions.
    pub(crate) gaps: Vec<Gap>,
}

impl Assembler {
    /// Adds the texts of a compiled unit to its object.
    pub(crate) fn embed_all(&mut self, texts: &[Embedded]) {
        // What C only declares, a text may define, and it is then global only if the text says so.
        for id in self.program.object.symbol_ids() {
            let symbol = &mut self.program.object[id];
            if (symbol.definition, symbol.binding) == (Definition::Undefined, Binding::Global) {
                symbol.binding = Binding::Local;
            }
        }
        for Embedded { text, loc, names, place, gaps } in texts {
            names.iter().for_each(|(name, symbol)| self.program.bind(name.as_bytes(), *symbol));
            match place {
                Some((section, rooms)) => self.statement(text, *loc, *section, rooms),
                None if gaps.is_empty() => self.declaration(text, *loc),
                None => self.fill_gaps(text, *loc, gaps),
            }
        }
    }

    /// An assembler that measures is never finished.
    pub(crate) fn measure(&mut self, text: &[u8]) -> Measured {
        self.program.forget_errors();
        let section = self.program.object.section(b".text", SectionKind::TEXT);
        let known = self.program.symbol_count();
        let measured = self.embed(text, Loc::NONE, section, Vec::new());
        // A function that is inlined is measured more often than it is kept.
        self.program.forget_labels(known);
        measured
    }

    /// Fills the room in `section` that was left for the statement at `loc`.
    fn statement(&mut self, text: &[u8], loc: Loc, section: SectionId, rooms: &[Room]) {
        let errors = self.program.error_count();
        let offsets = rooms.iter().rev().map(|room| room.offset).collect();
        let pieces = self.embed(text, loc, section, offsets).pieces;
        let fits = pieces.len() == rooms.len()
            && pieces.iter().zip(rooms).all(|(piece, room)| self.pad(*piece, section, room));
        if !fits && self.program.error_count() == errors {
            self.program
                .report(loc, "the size of this 'asm' depends on code that is left out".into());
        }
    }

    /// Fills what `piece` leaves of its room, and says whether it fits there.
    fn pad(&mut self, piece: Piece, section: SectionId, room: &Room) -> bool {
        let Some(spare) = room.piece.length.checked_sub(piece.length) else { return false };
        let mut padding = Vec::new();
        (self.program.machine.pad)(&mut padding, spare as usize);
        let end = (room.offset + piece.length) as usize;
        self.program.object[section].bytes[end..][..padding.len()].copy_from_slice(&padding);
        piece.boundary == room.piece.boundary
    }

    fn embed(&mut self, text: &[u8], loc: Loc, section: SectionId, offsets: Vec<u64>) -> Measured {
        let Self { program, state, .. } = self;
        let mut embedding = Embedding { section, offsets, pieces: Vec::new() };
        embedding.start_piece(1, program);
        state.sections.embedding = Some(embedding);
        program.enter_function();
        let errors = program.error_count();
        gnu::read_asm(text, loc, program, state);
        let pieces = state.sections.embedding.take().map(|it| it.pieces).unwrap_or_default();
        let has_strayed = pieces.last().is_some_and(|&(_, piece)| piece != program.current());
        if has_strayed && program.error_count() == errors {
            program
                .report(loc, "an 'asm' statement must end in the section of its function".into());
        }
        let seal = |&(boundary, stream): &(u64, _)| {
            if boundary > MAX_BOUNDARY {
                program.report(loc, "an alignment within a function is at most 4096".into());
            }
            let length = program.seal(stream);
            if length > MAX_LENGTH {
                program.report(loc, "the code of an 'asm' statement is at most 64 MiB".into());
            }
            Piece { boundary: boundary.min(MAX_BOUNDARY) as u32, length: length.min(MAX_LENGTH) }
        };
        let sealed = pieces.iter().map(seal).collect();
        let streams: Vec<_> = pieces.iter().map(|&(_, stream)| stream).collect();
        Measured { pieces: sealed, frame_changes: program.leave_function(&streams, loc) }
    }
}
