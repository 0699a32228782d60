//! Tells the assembler where in the object the text of each `asm` goes.

use super::Placer;
use crate::asm::{Embedded, Room};
use crate::codegen::Error;
use crate::codegen::asm::{Statement, label_name, symbol_name};
use crate::object::SectionId;
use crate::source::Loc;

impl Placer<'_> {
    pub(super) fn declaration(&mut self, text: &[u8], loc: Loc) {
        self.embedded.push(Embedded { text: text.to_vec(), loc, names: Vec::new(), place: None });
    }

    /// The statement's function begins at `start` in `section`.
    pub(super) fn statement(&mut self, statement: &Statement<u32>, section: SectionId, start: u64) {
        let Statement { text, loc, rooms, symbols, labels } = statement;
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
        });
    }
}
