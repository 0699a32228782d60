//! Tells the assembler where in the object the text of each `asm` goes.

use super::Placer;
use crate::asm::{Embedded, Gap, Room, Share};
use crate::codegen::Error;
use crate::codegen::asm::{Statement, label_name, symbol_name};
use crate::object::{SectionId, elf};
use crate::source::Loc;

impl Placer<'_> {
    /// Returns its index among the embedded texts.
    pub(super) fn declaration(&mut self, text: &[u8], loc: Loc) -> usize {
        let (names, gaps) = Default::default();
        self.embedded.push(Embedded { text: text.to_vec(), loc, names, place: None, gaps });
        self.embedded.len() - 1
    }

    /// Leaves room here for a part of the file-scope text at `index`.
    pub(super) fn leave_gap(&mut self, index: usize, share: &Share) {
        let &Share { kind, align, length, .. } = share;
        let id = self.object.section(&share.section, kind);
        let section = &mut self.object[id];
        if section.kind.has(elf::SHF_EXECINSTR) && !section.kind.is_zero_filled() {
            let start = section.size().next_multiple_of(align.max(1));
            section.bytes.resize(start as usize, self.unit.machine.code_filler);
        }
        let offset = section.align_to(align.max(1));
        section.append_zeros(length);
        self.embedded[index].gaps.push(Gap { section: id, offset, length });
    }

    /// The statement's function begins at `start` in `section`.
    pub(super) fn statement(&mut self, statement: &Statement<u32>, section: SectionId, start: u64) {
        let Statement { text, loc, rooms, symbols, labels, .. } = statement;
        let text = match text.clone() {
            Ok(text) => text,
            Err(message) => return self.errors.push(Error { loc: *loc, message }),
        };
        let mut names = Vec::new();
        for (index, &symbol) in symbols.iter().enumerate() {
            names.push((symbol_name(index), self.symbol(symbol)));
        }
        for (index, &offset) in labels.iter().enumerate() {
            names.push((label_name(index), self.object.label(section, start + u64::from(offset))));
        }
        let rooms =
            rooms.iter().map(|&(offset, piece)| Room { offset: start + u64::from(offset), piece });
        self.embedded.push(Embedded {
            text,
            loc: *loc,
            names,
            place: Some((section, rooms.collect())),
            gaps: Vec::new(),
        });
    }
}
