//! Settles the length of every stretch.
//!
//! Jumps start short. Each round goes through the code in order, and lengthens those that do not
//! reach. Which of several valid layouts comes out depends on how a round guesses at the places ahead
//! of it, so the guess is that of GNU as. Compilers' output settles in a few rounds.

use super::expression::{Region, Value};
use super::stream::{NEGATIVE_SIZE, Start, Stretch, StretchKind};
use super::symbols::Meaning;
use super::{Expr, Mark, Modifier, Program, StreamId};
use crate::asm::fault::Parsed;
use crate::object::{Binding, SymbolKind, Visibility};
use crate::source::Loc;

/// In this round every jump becomes long, which keeps the time linear.
const LAST_SHORT_ROUND: u32 = 48;
const MAX_ROUNDS: u32 = 64;
/// Keeps sums of lengths from overflowing. The exact limits are checked when the bytes are made.
const MAX_LENGTH: u64 = 1 << 36;

impl Program {
    /// Lays out an overlay from what it holds itself, and returns its length.
    pub(in crate::asm) fn seal(&mut self, overlay: StreamId) -> u64 {
        self.settle(&[overlay]);
        self.streams[overlay.index()].length()
    }

    /// Lays out all other streams. Returns every stream, in the order of the object.
    pub(super) fn lay_out(&mut self) -> Vec<StreamId> {
        let mut order: Vec<_> = (0..self.streams.len() as u32).map(StreamId).collect();
        order.sort_by_key(|id| {
            let stream = &self.streams[id.index()];
            (stream.section.index(), stream.start)
        });
        let is_open = |id: &StreamId| {
            let stream = &self.streams[id.index()];
            matches!(stream.start, Start::Subsection(_)) || stream.shifts.is_empty()
        };
        let open: Vec<_> = order.iter().copied().filter(is_open).collect();
        self.is_placed = true;
        self.settle(&open);
        order
    }

    fn settle(&mut self, streams: &[StreamId]) {
        let mut unsettled = None;
        self.assign_offsets(streams);
        streams.iter().for_each(|&id| self.lengthen_outward_jumps(id));
        for round in 0..MAX_ROUNDS {
            self.assign_offsets(streams);
            unsettled = streams.iter().filter_map(|&id| self.lengthen_jumps(id, round)).last();
            if unsettled.is_some() {
                self.assign_offsets(streams);
            }
            for &id in streams {
                for index in 0..self.streams[id.index()].stretches.len() {
                    if self.adjust(id, index, round) {
                        unsettled = Some(self.streams[id.index()].stretches[index].loc);
                    }
                }
            }
            if unsettled.is_none() {
                return;
            }
        }
        self.assign_offsets(streams);
        if let Some(loc) = unsettled {
            self.report(loc, "the size of this depends on itself".into());
        }
    }

    fn assign_offsets(&mut self, streams: &[StreamId]) {
        let mut previous = None;
        for id in streams {
            let stream = &mut self.streams[id.index()];
            if let Start::Subsection(_) = stream.start {
                stream.base = match previous {
                    Some((section, end)) if section == stream.section => end,
                    _ => self.object[stream.section].size(),
                };
            }
            let mut shift = 0;
            stream.shifts.clear();
            stream.shifts.push(shift);
            for stretch in &mut stream.stretches {
                let offset = stream.base + stretch.position + shift;
                match stretch.kind {
                    StretchKind::Align(padding) => stretch.length = padding.length_at(offset),
                    StretchKind::Origin { reach, .. } => {
                        stretch.length = reach.saturating_sub(offset)
                    }
                    _ => {}
                }
                shift += stretch.length;
                stream.shifts.push(shift);
            }
            let is_appended = matches!(stream.start, Start::Subsection(_));
            previous = is_appended.then(|| (stream.section, stream.base + stream.length()));
        }
    }

    fn lengthen_outward_jumps(&mut self, id: StreamId) {
        for index in 0..self.streams[id.index()].stretches.len() {
            if let StretchKind::Branch(branch, target) =
                self.streams[id.index()].stretches[index].kind
                && self.jump_target(id, target).is_none()
            {
                self.streams[id.index()].stretches[index].length = branch.long_length.into();
            }
        }
    }

    /// Goes through a stream once, moving each place as it gets there. Returns a jump that grew.
    fn lengthen_jumps(&mut self, id: StreamId, round: u32) -> Option<Loc> {
        let (mut grown, mut moved, mut next_alignment) = (None, 0i64, 0);
        for index in 0..self.streams[id.index()].stretches.len() {
            let stream = &self.streams[id.index()];
            let is_alignment = |it: &Stretch| matches!(it.kind, StretchKind::Align(_));
            if next_alignment <= index {
                next_alignment = index
                    + stream.stretches[index..].iter().take_while(|it| !is_alignment(it)).count();
            }
            let stretch = &stream.stretches[index];
            let offset = stream.base + stretch.position + stream.shifts[index];
            let length = match stretch.kind {
                StretchKind::Align(padding) => padding.length_at(offset),
                StretchKind::Origin { reach, .. } => reach.saturating_sub(offset),
                StretchKind::Branch(branch, target)
                    if stretch.length != branch.long_length.into() =>
                {
                    let reaches = self.jump_target(id, target).is_some_and(|(mark, place)| {
                        let end = offset + stretch.length;
                        let ahead =
                            mark.filter(|it| it.stream == id).map(|it| it.stretches as usize);
                        let guess = match ahead.filter(|&passed| passed > index) {
                            None => place,
                            Some(passed) if moved <= 0 || passed <= next_alignment => {
                                place.wrapping_add_signed(moved)
                            }
                            // An alignment on the way may take up all that the code has moved.
                            Some(_) => place.max(end),
                        };
                        i8::try_from(guess.wrapping_sub(end).cast_signed()).is_ok()
                    });
                    if reaches && round < LAST_SHORT_ROUND {
                        stretch.length
                    } else {
                        grown = Some(stretch.loc);
                        branch.long_length.into()
                    }
                }
                _ => stretch.length,
            };
            let stream = &mut self.streams[id.index()];
            stream.stretches[index].length = length;
            let shift = stream.shifts[index] + length;
            moved = shift
                .wrapping_sub(std::mem::replace(&mut stream.shifts[index + 1], shift))
                .cast_signed();
        }
        grown
    }

    /// Fits a stretch to the present offsets, and says whether it changed. A mistake in it is
    /// reported when its bytes are made.
    fn adjust(&mut self, id: StreamId, index: usize, round: u32) -> bool {
        let stretch = &self.streams[id.index()].stretches[index];
        let length = match stretch.kind {
            StretchKind::Align(_) | StretchKind::Branch(..) => return false,
            StretchKind::Fill { count, .. } => self.fill_length(count).unwrap_or(0),
            StretchKind::Leb128(signedness, value) => {
                let needed = self.constant(value).map_or(1, |it| signedness.leb128(it).len());
                // In the end it only grows, or two that depend on each other might never settle.
                if round < LAST_SHORT_ROUND {
                    needed as u64
                } else {
                    stretch.length.max(needed as u64)
                }
            }
            StretchKind::Origin { target, reach: before, byte } => {
                let reach = self.origin_offset(id, target).unwrap_or(0);
                let kind = StretchKind::Origin { target, reach, byte };
                self.streams[id.index()].stretches[index].kind = kind;
                return reach != before;
            }
        };
        std::mem::replace(&mut self.streams[id.index()].stretches[index].length, length) != length
    }

    /// The label, if any, and the offset in its own section that a jump is bound to. As in GNU as, that
    /// may be a global symbol, unless `@PLT` asks that a shared library's users may replace it.
    #[inline]
    pub(super) fn jump_target(
        &self,
        stream: StreamId,
        target: Expr,
    ) -> Option<(Option<Mark>, u64)> {
        let Ok(Value { plus: Some(symbol), minus: None, addend, alias }) = self.evaluate(target)
        else {
            return None;
        };
        let (region, offset) = self.locate(symbol)?;
        let mark =
            if let Meaning::Label(mark) = self.symbols[symbol].meaning { Some(mark) } else { None };
        let named = self.symbols[alias.unwrap_or(symbol)].listed.map(|it| &self.object[it]);
        let is_fixed = !self.is_indirect(symbol)
            && named.is_none_or(|it| {
                it.binding != Binding::Weak && it.kind != SymbolKind::IndirectFunction
            });
        let is_direct = target.modifier == Modifier::NONE
            || Some(target.modifier) == (self.machine.modifier)(b"PLT")
                && named.is_none_or(|it| {
                    it.binding == Binding::Local || it.visibility != Visibility::Default
                });
        let is_near =
            region == Region::Section(self.section_of(stream)) || region == Region::Stream(stream);
        (is_fixed && is_direct && is_near).then_some((mark, offset.wrapping_add_signed(addend)))
    }

    pub(super) fn fill_length(&self, count: Expr) -> Parsed<u64> {
        bounded(self.constant(count)?)
    }

    pub(super) fn origin_offset(&self, id: StreamId, target: Expr) -> Parsed<u64> {
        let value = self.evaluate(target)?;
        let own = Region::Section(self.section_of(id));
        let start = match (value.plus.map(|it| self.locate(it)), value.minus) {
            (None, None) => 0,
            (Some(Some((region, offset))), None) if region == own => offset,
            _ => return Err("the target of .org must lie in this section".into()),
        };
        bounded(value.addend.wrapping_add_unsigned(start))
    }
}

fn bounded(length: i64) -> Parsed<u64> {
    let length = u64::try_from(length).map_err(|_| NEGATIVE_SIZE)?;
    (length <= MAX_LENGTH).then_some(length).ok_or_else(|| "the size is too large".into())
}
