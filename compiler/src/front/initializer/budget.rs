//! Bounds the static data of a unit, since the object file is put together in memory.

use crate::front::context::{Context, error};
use crate::ir::{self, Data, DataKind, Item, Placement};
use crate::source::Loc;

/// The most bytes that take room in the file. Code could not reach more on x86-64 either.
const MAX_STORED: u64 = 1 << 31;

/// The sizes of the objects so far, with their padding.
#[derive(Default)]
pub(in crate::front) struct Budget {
    stored: u64,
    total: u64,
}

/// Adds an object to the unit, or reports that there is no room for it.
pub(super) fn add(
    cx: &mut Context,
    symbol: ir::SymbolId,
    placement: Placement,
    data: Data,
    loc: Loc,
) {
    let is_blank = data.chunks.is_empty() && data.references.is_empty();
    let takes_no_room = is_blank
        && data.kind != DataKind::ReadOnly
        && placement
            .section
            .as_ref()
            .is_none_or(|name| name.starts_with(b".bss.") || **name == *b".bss");
    let size = data.size.saturating_add(placement.align.into());
    let total = cx.budget.total.saturating_add(size);
    let stored = cx.budget.stored.saturating_add(if takes_no_room { 0 } else { size });
    let most = cx.types.max_object_size();
    if stored > MAX_STORED {
        error!(
            cx,
            loc,
            "the static objects that are const or not all zeros take more than {MAX_STORED} bytes"
        );
    } else if total > most {
        error!(cx, loc, "the static objects take more than {most} bytes");
    } else {
        cx.budget = Budget { stored, total };
        cx.unit.add(Item::Data { symbol, placement, data });
    }
}
