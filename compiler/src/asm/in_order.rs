//! `-fno-toplevel-reorder`: assembles a file-scope `asm` between the definitions around it.
//!
//! Like a statement, it is read twice: to measure what it adds to each section, and to fill the room
//! that the code generator has left for that.

use super::Assembler;
use super::program::Interlude;
use crate::object::{SectionId, SectionKind};
use crate::source::Loc;

/// What a text adds to one section.
#[derive(Clone, Debug)]
pub(crate) struct Share {
    pub(crate) section: Box<[u8]>,
    pub(crate) kind: SectionKind,
    pub(crate) align: u64,
    pub(crate) length: u64,
}

/// Where a [`Share`] goes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Gap {
    pub(crate) section: SectionId,
    pub(crate) offset: u64,
    pub(crate) length: u64,
}

impl Assembler {
    /// A text with a mistake gets no room, and is reported when it is read again.
    pub(crate) fn measure_declaration(&mut self, text: &[u8]) -> Vec<Share> {
        self.program.forget_errors();
        let lengths = self.interlude(text, Loc::NONE, Interlude::measuring());
        let share = |(id, length): (SectionId, u64)| {
            let (object, section) = (&self.program.object, &self.program.object[id]);
            Share {
                section: object.section_name(id).into(),
                kind: section.kind,
                align: section.align,
                length,
            }
        };
        lengths.into_iter().filter(|_| self.program.error_count() == 0).map(share).collect()
    }

    pub(super) fn fill_gaps(&mut self, text: &[u8], loc: Loc, gaps: &[Gap]) {
        let offsets = gaps.iter().map(|gap| (gap.section, gap.offset));
        for (section, length) in self.interlude(text, loc, Interlude::filling(offsets)) {
            if gaps.iter().any(|gap| gap.section == section && gap.length != length) {
                self.program
                    .report(loc, "the size of this 'asm' depends on the compiled code".into());
            }
        }
    }

    /// Returns the length of the text's part in each section that has room for it.
    fn interlude(&mut self, text: &[u8], loc: Loc, interlude: Interlude) -> Vec<(SectionId, u64)> {
        self.program.interlude = Some(interlude);
        self.renew_streams();
        self.declaration(text, loc);
        let streams =
            self.program.interlude.take().map(Interlude::into_streams).unwrap_or_default();
        self.renew_streams();
        streams.into_iter().map(|it| (self.program.section_of(it), self.program.seal(it))).collect()
    }

    /// The sections that an earlier text has left open go on at their new places.
    fn renew_streams(&mut self) {
        for stream in self.resumed.iter_mut().chain(self.state.sections.remembered_mut()) {
            *stream = self.program.renewed(*stream);
        }
    }
}
