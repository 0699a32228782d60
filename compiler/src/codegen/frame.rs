//! Lays out the part of a stack frame that is the same on every target.
//!
//! From the lowest address up: outgoing arguments, the spill area, then the slots. Saved registers
//! and the linkage that the ABI asks for are the target's business.

use crate::ir::{Area, Exposure, Function, Place, SlotId, Traits, refill};

/// The largest frame, which keeps every offset into it within 32 bits.
const MAX_SIZE: u64 = 1 << 30;

/// Which end of the slots gets the variables declared first, and so the shortest offsets.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Growth {
    /// For slots that are addressed from the stack pointer.
    Upwards,
    /// For slots that are addressed from a frame pointer above them.
    Downwards,
}

/// Where a slot is.
#[derive(Clone, Copy)]
pub(crate) enum SlotPlace {
    /// This far above the frame's lowest address.
    Local(u32),
    /// This far above the stack pointer as the caller had it.
    Incoming(u32),
}

#[derive(Default)]
pub(crate) struct Layout {
    slots: Vec<SlotPlace>,
    /// For each slot, how far those reach that are placed so far and may be alive with it.
    reaches: Vec<u64>,
    /// The bytes for outgoing arguments, a multiple of `align`.
    pub(crate) outgoing_size: u32,
    pub(crate) spill_start: u32,
    /// A multiple of the slots' alignment.
    pub(crate) size: u32,
}

/// The alignment that the frame's lowest address needs, which is at least 16.
pub(crate) fn alignment(function: &Function) -> u32 {
    let wide = function.has_wide_vectors().then(|| function.regs.iter().map(|ty| ty.size()).max());
    alignment_without_spills(function).max(wide.flatten().unwrap_or(0))
}

pub(crate) fn alignment_without_spills(function: &Function) -> u32 {
    let slots = function.slots.iter().map(|slot| slot.align);
    slots.chain(function.calls.iter().map(|call| call.shape.stack_align)).fold(16, u32::max)
}

impl Layout {
    pub(crate) fn compute(
        &mut self,
        function: &Function,
        spill_size: u32,
        growth: Growth,
    ) -> Result<(), String> {
        let align = u64::from(alignment(function));
        let outgoing = function.calls.iter().map(|call| call.shape.stack_size).max().unwrap_or(0);
        let spill_start = u64::from(outgoing).next_multiple_of(align);
        let slots_start = spill_start + u64::from(spill_size);
        let size = match growth {
            Growth::Upwards => self.stack_slots(function, slots_start, growth),
            Growth::Downwards => slots_start + self.stack_slots(function, 0, growth),
        };
        let size = size.next_multiple_of(if growth == Growth::Upwards { 8 } else { align });
        let incoming = function.transfers(function.parameters).iter().map(|it| match it.place {
            Place::Stack(offset) => offset.into(),
            _ => 0,
        });
        if incoming.fold(size, u64::max) >= MAX_SIZE {
            return Err(format!("the stack frame is larger than the limit of {MAX_SIZE} bytes"));
        }
        if growth == Growth::Downwards {
            for place in &mut self.slots {
                if let SlotPlace::Local(offset) = place {
                    *offset = size as u32 - *offset;
                }
            }
        }
        self.outgoing_size = spill_start as u32;
        self.spill_start = spill_start as u32;
        self.size = size as u32;
        Ok(())
    }

    /// Places the slots, and returns how far they reach. Downwards, a slot's place is for now its depth.
    fn stack_slots(&mut self, function: &Function, start: u64, growth: Growth) -> u64 {
        use Exposure::{Addressed, Array, Buffer, Canary, SmallBuffer};
        refill(&mut self.slots, function.slots.len(), SlotPlace::Local(0));
        refill(&mut self.reaches, function.slots.len(), 0);
        if !function.traits.contains(Traits::GUARDS_STACK) {
            return self.stack_layer(function, start, growth, None);
        }
        let layers = [Canary, Buffer, SmallBuffer, Array, Addressed, Exposure::None];
        layers.iter().fold(start, |start, &it| self.stack_layer(function, start, growth, Some(it)))
    }

    /// Puts each slot of the `layer`, or each at all, past those below it.
    fn stack_layer(
        &mut self,
        function: &Function,
        start: u64,
        growth: Growth,
        layer: Option<Exposure>,
    ) -> u64 {
        let mut reach = start;
        for (index, slot) in function.slots.iter().enumerate() {
            let floor = match slot.area {
                Area::Local { below } => below.map_or(start, |below| self.reaches[below.index()]),
                Area::Incoming(offset) => {
                    self.slots[index] = SlotPlace::Incoming(offset);
                    continue;
                }
            };
            if layer.is_some_and(|layer| layer != slot.exposure) {
                self.reaches[index] = floor;
                continue;
            }
            let (size, align) = (slot.size.min(MAX_SIZE), u64::from(slot.align.max(1)));
            let (place, end) = match growth {
                Growth::Upwards => (floor.next_multiple_of(align), size),
                Growth::Downwards => ((floor + size).next_multiple_of(align), 0),
            };
            self.slots[index] = SlotPlace::Local(place.min(MAX_SIZE) as u32);
            self.reaches[index] = place + end;
            reach = reach.max(place + end);
        }
        reach
    }

    #[inline]
    pub(crate) fn slot(&self, slot: SlotId) -> SlotPlace {
        self.slots[slot.index()]
    }
}
