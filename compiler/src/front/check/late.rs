//! Aliases, constructors and the like, which are added when the unit ends.

use rustc_hash::FxHashSet;

use super::linkage::find;
use crate::front::context::{Context, error};
use crate::front::symbols::{SymbolFlags, SymbolId};
use crate::ir::Item;
use crate::source::{Loc, Name};

/// What waits for the end of the unit, when all definitions are known.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Late {
    Alias(Name),
    Indirect(Name),
    Version(Name),
    Constructor(Option<u16>),
    Destructor(Option<u16>),
}

pub(super) fn postpone(cx: &mut Context, id: SymbolId, late: Late, loc: Loc) {
    let is_definition = matches!(late, Late::Alias(_) | Late::Indirect(_));
    cx.symbols[id].flags |= if is_definition { SymbolFlags::DEFINED } else { SymbolFlags::KEEP };
    if let Late::Indirect(_) = late {
        cx.symbols.details_mut(id).is_indirect = true;
    }
    cx.linker.late.push((id, late, loc));
}

/// Marks the targets of aliases as used, so that their definitions are kept.
pub(in crate::front) fn use_alias_targets(cx: &mut Context) {
    for (_, late, _) in cx.linker.late.clone() {
        if let Late::Alias(target) | Late::Indirect(target) = late
            && let Some(id) = find(cx, target)
        {
            cx.symbols[id].flags |= SymbolFlags::USED | SymbolFlags::KEEP;
        }
    }
}

pub(super) fn add_items(cx: &mut Context) {
    let late = std::mem::take(&mut cx.linker.late);
    let link_name = |id: SymbolId| cx.symbols.details(id).link_name.unwrap_or(cx.symbols[id].name);
    let has_definition = |&id: &SymbolId| {
        cx.symbols[id].is(SymbolFlags::DEFINED) && !cx.symbols[id].is(SymbolFlags::INLINE_ONLY)
    };
    let defined: FxHashSet<_> = cx
        .symbols
        .ids()
        .take_while(|_| !late.is_empty())
        .filter(has_definition)
        .map(link_name)
        .collect();
    let mut started = FxHashSet::default();
    for (id, late, loc) in late {
        if let Late::Alias(target) | Late::Indirect(target) = late
            && !defined.contains(&target)
        {
            error!(
                cx,
                loc,
                "'{}' refers to '{}', which this file does not define",
                cx.text(cx.symbols[id].name),
                cx.text(target)
            );
        } else if cx.symbols[id].is(SymbolFlags::DEFINED) && started.insert((id, late)) {
            let symbol = cx.object_symbol(id);
            let mut named = |name| cx.unit.named_symbol(cx.pp.names.text(name).as_bytes());
            let item = match late {
                Late::Alias(target) => Item::Alias { symbol, target: named(target) },
                Late::Indirect(resolver) => Item::Indirect { symbol, resolver: named(resolver) },
                Late::Version(name) => Item::Alias { symbol: named(name), target: symbol },
                Late::Constructor(priority) => Item::Constructor { function: symbol, priority },
                Late::Destructor(priority) => Item::Destructor { function: symbol, priority },
            };
            cx.unit.add(item);
        }
    }
}
