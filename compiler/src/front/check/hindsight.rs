//! Declarations that change a symbol after code or data has been made from it.
//!
//! gcc reads a whole unit before it compiles any of it, so `weak`, `section` or an `asm` label may
//! follow a definition or a use. rcc compiles as it reads. When that has gone wrong, the unit is
//! translated once more, and each such symbol has from its first declaration what it had at the end.

use rustc_hash::FxHashMap;

use super::settings;
use crate::front::context::Context;
use crate::front::symbols::{Details, Marks, SymbolFlags, SymbolId};
use crate::ir::Visibility;
use crate::source::{Name, Names};
use crate::target::{Features, RelocationModel, Settings};

/// The flags that decide how a symbol is reached or called.
const FOR_USES: SymbolFlags = SymbolFlags::WEAK
    .union(SymbolFlags::ALWAYS_INLINE)
    .union(SymbolFlags::RETURNS_TWICE)
    .union(SymbolFlags::STATIC_TLS);
/// The flags that decide how a function is compiled.
const FOR_DEFINITION: SymbolFlags =
    SymbolFlags::NOINLINE.union(SymbolFlags::NO_STACK_PROTECTOR).union(SymbolFlags::REALIGNS_STACK);

/// What the symbols that were changed too late came to be.
#[derive(Default)]
pub(crate) struct Hindsight(FxHashMap<Name, Outcome>);

#[derive(Clone, Copy)]
struct Outcome {
    flags: SymbolFlags,
    visibility: Option<Visibility>,
    details: Details,
    settings: Option<Settings>,
}

impl Hindsight {
    pub(in crate::front) fn of(cx: &Context) -> Self {
        let outcome = |&id: &SymbolId| {
            let (symbol, details) = (cx.symbols[id], cx.symbols.details(id));
            let flags = symbol.flags & (FOR_USES | FOR_DEFINITION);
            // The rest would change how the earlier text is checked, and not only its code.
            let details = Details {
                link_name: details.link_name,
                section: details.section,
                align: details.align,
                features: details.features,
                call_error: details.call_error,
                call_warning: details.call_warning,
                marks: details.marks
                    & (Marks::NO_PLT | Marks::STACK_PROTECT | Marks::OPAQUE | Marks::OWN),
                ..Details::default()
            };
            let settings = cx.overrides.functions.get(&id).copied();
            (symbol.name, Outcome { flags, visibility: symbol.visibility, details, settings })
        };
        Self(cx.linker.revised.iter().map(outcome).collect())
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The same for another translation, which has names of its own.
    pub(crate) fn carried(self, from: &Names, to: &mut Names) -> Self {
        let mut carry = |name| to.intern(from.text(name));
        let carried = self.0.into_iter().map(|(name, mut outcome)| {
            for text in outcome.details.texts_mut() {
                *text = text.map(&mut carry);
            }
            (carry(name), outcome)
        });
        Self(carried.collect())
    }
}

/// Gives a new symbol what the earlier translation has found out about it.
#[inline]
pub(super) fn foresee(cx: &mut Context, id: SymbolId) {
    if let Some(&outcome) = cx.linker.hindsight.0.get(&cx.symbols[id].name) {
        cx.symbols[id].flags |= outcome.flags;
        cx.symbols[id].visibility = outcome.visibility;
        *cx.symbols.details_mut(id) = outcome.details;
        cx.overrides.functions.extend(outcome.settings.map(|settings| (id, settings)));
    }
}

/// What the uses of a symbol so far, and its definition, have taken for granted.
#[derive(PartialEq)]
struct Premises {
    flags: SymbolFlags,
    of_uses: ([Option<Name>; 3], Marks),
    of_definition: Option<(Option<Name>, u32, Option<Features>, Settings)>,
}

/// Applies a later declaration or pragma, and notes whether it comes too late.
#[inline]
pub(super) fn revise(cx: &mut Context, id: SymbolId, change: impl FnOnce(&mut Context)) {
    let old = cx.symbols[id];
    let is_used = old.is(SymbolFlags::USED) || cx.symbols.has_object_symbol(id);
    let is_defined = is_used && old.is(SymbolFlags::DEFINED) && !old.is(SymbolFlags::INLINE_ONLY);
    let premises = |cx: &Context| {
        let (flags, details) = (cx.symbols[id].flags, cx.symbols.details(id));
        let mask = if is_defined { FOR_USES | FOR_DEFINITION } else { FOR_USES };
        Premises {
            flags: flags & mask,
            of_uses: (
                [details.link_name, details.call_error, details.call_warning],
                details.marks
                    & if is_defined { Marks::NO_PLT | Marks::OPAQUE } else { Marks::NO_PLT },
            ),
            of_definition: is_defined
                .then(|| (details.section, details.align, details.features, settings::of(cx, id))),
        }
    };
    let before = is_used.then(|| (premises(cx), is_private(cx, id)));
    change(cx);
    if let Some((before, was_private)) = before
        && (before != premises(cx) || (was_private && !is_private(cx, id)))
    {
        cx.linker.revised.push(id);
    }
}

/// Whether it is only by being hidden that a symbol is sure to lie in this module.
fn is_private(cx: &Context, id: SymbolId) -> bool {
    let symbol = &cx.symbols[id];
    let visibility = symbol.visibility.unwrap_or(cx.options.visibility);
    cx.options.relocation_model == RelocationModel::Pic
        && symbol.is(SymbolFlags::DEFINED | SymbolFlags::TENTATIVE)
        && matches!(visibility, Visibility::Hidden | Visibility::Internal)
}
