//! The streams of a text that lies between compiled definitions, rather than after them all.

use rustc_hash::FxHashMap;

use super::stream::Start;
use super::{Program, StreamId};
use crate::object::{SectionId, elf};

#[derive(Default)]
pub(in crate::asm) struct Interlude {
    /// Where it starts in each section. While it is measured, it starts at 0 in all.
    offsets: Option<FxHashMap<SectionId, u64>>,
    streams: FxHashMap<SectionId, StreamId>,
}

impl Interlude {
    pub(in crate::asm) fn measuring() -> Self {
        Self::default()
    }

    pub(in crate::asm) fn filling(offsets: impl Iterator<Item = (SectionId, u64)>) -> Self {
        Self { offsets: Some(offsets.collect()), ..Self::default() }
    }

    pub(in crate::asm) fn into_streams(self) -> Vec<StreamId> {
        let mut streams = Vec::from_iter(self.streams.into_values());
        streams.sort();
        streams
    }
}

impl Program {
    /// The stream of the interlude at hand in `id`, if compiled definitions may lie in that section.
    pub(super) fn interlude_in(&mut self, id: SectionId) -> Option<StreamId> {
        let (interlude, section) = (self.interlude.as_ref()?, &self.object[id]);
        if let Some(&stream) = interlude.streams.get(&id) {
            return Some(stream);
        }
        let is_plain = section.kind.has(elf::SHF_ALLOC)
            && !section.kind.has(elf::SHF_MERGE)
            && section.group().is_none()
            && section.unique_number().is_none()
            && self.object.section_name(id) != b".eh_frame";
        let offset = match &interlude.offsets {
            Some(offsets) => *offsets.get(&id)?,
            None if is_plain => {
                self.object[id].align = 1;
                0
            }
            None => return None,
        };
        let stream = self.overlay(id, offset);
        self.interlude.as_mut()?.streams.insert(id, stream);
        Some(stream)
    }

    /// Where text that went to `stream` goes now.
    pub(in crate::asm) fn renewed(&mut self, stream: StreamId) -> StreamId {
        match self.streams[stream.index()].start {
            Start::Subsection(1..) => stream,
            _ => self.subsection(self.section_of(stream), 0),
        }
    }
}
