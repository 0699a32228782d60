//! Where the code and the variables of outlined functions have ended up, for debugging information.

use std::sync::Arc;

use super::frame::{Layout, SlotPlace};
use crate::ir::{self, Function, Outline, Site, SlotId};
use crate::object::{self, DwarfRegister, SectionId};
use crate::regalloc::Stay;

#[derive(Default)]
pub(crate) struct Map {
    /// In the order in which they were placed.
    pub(crate) functions: Vec<PlacedFunction>,
    /// The definitions that cannot lie in the section that the source names, each with the message.
    pub(crate) misplaced: Vec<(ir::SymbolId, String)>,
    /// The [`ir::CallShape::watch`] of each call in the object that has one.
    pub(crate) watched_calls: std::collections::BTreeSet<u32>,
    pub(super) symbols: Vec<Option<object::SymbolId>>,
}

impl Map {
    /// The object's symbol for one of the unit's, if the object has needed it.
    pub(crate) fn symbol(&self, symbol: ir::SymbolId) -> Option<object::SymbolId> {
        self.symbols[symbol.index()]
    }
}

pub(crate) struct PlacedFunction {
    pub(crate) section: SectionId,
    pub(crate) start: u64,
    pub(crate) size: u32,
    /// By ascending offset from the function's start.
    pub(crate) lines: Vec<(u32, Site)>,
    pub(crate) frame: Arc<DescribedFrame>,
}

pub(crate) struct DescribedFrame {
    pub(crate) outline: Outline,
    /// Within the function's body, the frame's lowest address is this register plus this offset.
    pub(crate) bottom: (DwarfRegister, i64),
    pub(crate) spill_start: u32,
    slots: Vec<Option<SlotPlace>>,
    /// By key, and then by offset.
    stays: Vec<Stay>,
}

impl DescribedFrame {
    /// Describes the frame of a function, if it has an outline.
    pub(super) fn new(
        function: &Function,
        layout: &Layout,
        bottom: (DwarfRegister, i64),
        stays: Vec<Stay>,
    ) -> Option<Self> {
        let outline = function.outline.as_deref()?.clone();
        let place =
            |(index, slot): (u32, &ir::Slot)| (slot.size != 0).then(|| layout.slot(SlotId(index)));
        let slots = (0..).zip(&function.slots).map(place).collect();
        Some(Self { outline, bottom, spill_start: layout.spill_start, slots, stays })
    }

    /// Where and when the parts of a variable of the outline can be found.
    pub(crate) fn stays_of(&self, variable: u32) -> &[Stay] {
        let rest = &self.stays[self.stays.partition_point(|it| it.part.variable < variable)..];
        &rest[..rest.partition_point(|it| it.part.variable == variable)]
    }

    /// Where a slot is, unless its contents have moved into registers.
    pub(crate) fn slot(&self, slot: SlotId) -> Option<SlotPlace> {
        self.slots[slot.index()]
    }
}
