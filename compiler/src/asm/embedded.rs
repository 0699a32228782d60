//! Assembles the text of an `asm` statement into the middle of a compiled function.
//!
//! The text is read twice. The first time only measures it, so that the code generator can leave
//! room. If the function is kept, the second time fills that room in the finished object, where the
//! text sees every symbol and section, and where its mistakes count.

use super::Assembler;
use super::gnu::{self, Embedding, Origin};
use crate::object::{SectionId, SectionKind};
use crate::source::Loc;

/// The largest alignment within a function.
const MAX_BOUNDARY: u64 = 1 << 12;

/// A run of a statement's code. Each alignment directive starts a new one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Piece {
    /// What its address must be a multiple of.
    pub(crate) boundary: u32,
    pub(crate) length: u64,
}

/// Where a piece goes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Room {
    pub(crate) offset: u64,
    pub(crate) piece: Piece,
}

impl Assembler {
    /// The pieces of a statement. An assembler that measures is never finished.
    pub(crate) fn measure(&mut self, text: &[u8]) -> Vec<Piece> {
        self.program.forget_errors();
        let section = self.program.object.section(b".text", SectionKind::TEXT);
        self.embed(text, Loc::NONE, section, Vec::new())
    }

    /// Fills the room in `section` that was left for the statement at `loc`.
    pub(crate) fn statement(&mut self, text: &[u8], loc: Loc, section: SectionId, rooms: &[Room]) {
        let errors = self.program.error_count();
        let offsets = rooms.iter().rev().map(|room| room.offset).collect();
        let pieces = self.embed(text, loc, section, offsets);
        let fits = pieces.into_iter().eq(rooms.iter().map(|room| room.piece));
        if !fits && self.program.error_count() == errors {
            self.program
                .report(loc, "the size of this 'asm' depends on code that is left out".into());
        }
    }

    fn embed(
        &mut self,
        text: &[u8],
        loc: Loc,
        section: SectionId,
        offsets: Vec<u64>,
    ) -> Vec<Piece> {
        let Self { program, state } = self;
        let mut embedding = Embedding { section, offsets, pieces: Vec::new() };
        embedding.start_piece(1, program);
        state.sections.embedding = Some(embedding);
        gnu::read(text, Origin::Indirect(loc), program, state);
        let pieces = state.sections.embedding.take().map(|it| it.pieces).unwrap_or_default();
        if pieces.last().is_some_and(|&(_, piece)| piece != program.current()) {
            program
                .report(loc, "an 'asm' statement must end in the section of its function".into());
        }
        let seal = |(boundary, stream): (u64, _)| {
            if boundary > MAX_BOUNDARY {
                program.report(loc, "an alignment within a function is at most 4096".into());
            }
            Piece { boundary: boundary.min(MAX_BOUNDARY) as u32, length: program.seal(stream) }
        };
        pieces.into_iter().map(seal).collect()
    }
}
