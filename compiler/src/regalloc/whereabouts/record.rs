//! Chooses a place for each variable while a run of instructions executes, and notes that as a stay.

use std::ops::Range;

use smallvec::SmallVec;

use super::state::State;
use super::{Stay, Tracer};
use crate::ir::{Base, Holder, Inst};

impl Tracer<'_> {
    pub(super) fn record_run(&mut self, state: &mut State, code: Range<u32>, insts: &[Inst]) {
        let (function, text, size) =
            (self.function, self.text, self.registers.machine.instruction_size);
        let is_tail = matches!(insts[0], Inst::Call(id) if function.call(id).shape.is_tail);
        if is_tail || matches!(insts[0], Inst::Return(_)) {
            // An epilogue changes all places, and other returns may come to it with other values.
            let own = code.start + u32::from(self.offsets.shared_epilogue != Some(code.start));
            self.record(state, code.start..own, &[], || 1);
            let mut rest = State { stale: state.stale.clone(), ..State::unknown(0) };
            return self.record(&mut rest, own..code.end, &[], || 1);
        }
        let mut changed = SmallVec::<[usize; 32]>::new();
        for inst in insts {
            changed.extend(self.places.among(self.clobbers(inst)));
            function.for_each_def(inst, |reg| changed.extend(self.places.home_of(reg)));
        }
        // A caller's frame is shown as it is at the last byte of its call. An `asm` has no bytes yet.
        let is_opaque =
            matches!(insts[0], Inst::Call(_) | Inst::Asm(_) | Inst::SymbolAddress { .. });
        let bytes = &text[code.start as usize..code.end as usize];
        let is_single = || !is_opaque && size(bytes) == Some(bytes.len());
        self.record(state, code, &changed, || if is_single() { bytes.len() as u32 } else { 1 });
    }

    /// Within `code`, the `changed` places keep their contents only for as many bytes as are `safe`.
    pub(super) fn record(
        &mut self,
        state: &mut State,
        code: Range<u32>,
        changed: &[usize],
        safe: impl Fn() -> u32,
    ) {
        let (Some(stays), false) = (&mut self.stays, code.is_empty()) else { return };
        let contents = &state.contents;
        state.entries.retain_mut(|entry| {
            let mut end = code.end;
            let term = match entry.term.base {
                Base::Value(Holder::Awaited(_)) => return true,
                Base::Slot(_) if !state.has_frame => return true,
                _ => entry.term.and_then(|_| {
                    let place =
                        entry.find(contents, |place| !changed.contains(&place)).or_else(|| {
                            entry.find(contents, |_| true).inspect(|_| end = code.start + safe())
                        })?;
                    Some(self.places.location(place, contents[place].ty))
                }),
            };
            if term.is_some() {
                add(stays, &mut entry.stay, Stay { part: entry.part, code: code.start..end, term });
            }
            term.is_some()
        });
        for (part, last) in &mut state.stale {
            add(stays, last, Stay { part: *part, code: code.clone(), term: None });
        }
    }
}

/// Adds `stay`, or lengthens the `last` one if it goes on from that.
fn add(stays: &mut Vec<Stay>, last: &mut usize, stay: Stay) {
    match stays.get_mut(*last) {
        Some(it) if (it.part, it.code.end, it.term) == (stay.part, stay.code.start, stay.term) => {
            it.code.end = stay.code.end
        }
        _ => {
            *last = stays.len();
            stays.push(stay);
        }
    }
}
