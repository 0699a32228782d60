//! Decides when each function's tree is lowered.
//!
//! Most are lowered as soon as they are read. An `always_inline` function is kept for lowering to
//! expand, and so is any other inline function, since most are never called; these get code of their
//! own only if something needs it. For the optimiser to inline, that code comes before its first caller's.
//! A function that may call an `always_inline` one whose definition is still to come waits for that.

use rustc_hash::{FxHashMap, FxHashSet};

use super::ast::Function;
use super::check::{intrinsic, linkage, settings};
use super::context::Context;
use super::lower::{self, Lowerer, Measuring};
use super::symbols::{Linkage, SymbolFlags, SymbolId};
use crate::ir::Item;
use crate::target::{Optimize, Settings, Target};

type Trees = FxHashMap<SymbolId, Function>;

pub(super) struct Emitter {
    lowerer: Lowerer,
    always_inline: Trees,
    /// Each with its position in `waiting`.
    other_inline: FxHashMap<SymbolId, (usize, Function)>,
    /// The kept functions that have no code yet, in order of definition.
    waiting: Vec<SymbolId>,
    /// The functions that were read while an `always_inline` one was in use but not yet defined.
    postponed: Vec<(SymbolId, Function)>,
    /// How many of the newly referenced symbols [`Self::add_referenced`] has looked at.
    references_seen: usize,
}

/// Whether a function with a body needs code in this unit, as far as is known.
pub(super) fn needs_code(cx: &Context, id: SymbolId) -> bool {
    let symbol = &cx.symbols[id];
    match symbol.linkage {
        Linkage::External => !symbol.is(SymbolFlags::INLINE_ONLY),
        _ => {
            symbol.is(SymbolFlags::KEEP)
                || !symbol.is(SymbolFlags::INLINE | SymbolFlags::ALWAYS_INLINE)
                || cx.symbols.has_object_symbol(id)
        }
    }
}

impl Emitter {
    pub(super) fn new(target: Target) -> Self {
        Self {
            lowerer: Lowerer::new(target),
            always_inline: Trees::default(),
            other_inline: FxHashMap::default(),
            waiting: Vec::new(),
            postponed: Vec::new(),
            references_seen: 0,
        }
    }

    /// Takes the definition of `id`, which is the context's tree.
    pub(super) fn function(&mut self, cx: &mut Context, id: SymbolId) {
        if cx.pp.diagnostics.has_errors() || cx.options.syntax_only {
            return;
        }
        // An earlier GNU `extern inline` body gives way to this one.
        self.always_inline.remove(&id);
        self.other_inline.remove(&id);
        if cx.types.has_vectors
            && cx.symbols[id].is(SymbolFlags::INLINE)
            && intrinsic::depends_on_caller(cx, id)
        {
            cx.symbols[id].flags |= SymbolFlags::NEEDS_CALLER;
        }
        if cx.symbols[id].is(SymbolFlags::ALWAYS_INLINE | SymbolFlags::NEEDS_CALLER) {
            self.always_inline.insert(id, cx.tree.clone());
        } else if !needs_code(cx, id) {
            self.other_inline.insert(id, (self.waiting.len(), cx.tree.clone()));
        } else if is_awaiting(cx) {
            return self.postponed.push((id, cx.tree.clone()));
        } else {
            self.add_postponed(cx);
            let tree = std::mem::take(&mut cx.tree);
            self.add(cx, id, &tree);
            cx.tree = tree;
            return;
        }
        self.waiting.push(id);
    }

    fn add(&mut self, cx: &mut Context, id: SymbolId, tree: &Function) {
        let body = lower_function(&mut self.lowerer, cx, &self.always_inline, id, tree);
        self.add_referenced(cx);
        add_function(cx, id, body);
    }

    fn add_postponed(&mut self, cx: &mut Context) {
        for (id, tree) in std::mem::take(&mut self.postponed) {
            self.add(cx, id, &tree);
        }
    }

    /// With optimisation, adds the kept functions that code has come to refer to, in order of definition.
    fn add_referenced(&mut self, cx: &mut Context) {
        let mut bodies = Vec::new();
        while cx.options.settings.optimizes()
            && let Some(&id) = cx.symbols.newly_referenced.get(self.references_seen)
        {
            self.references_seen += 1;
            if let Some((position, tree)) = self.other_inline.remove(&id) {
                let body = lower_function(&mut self.lowerer, cx, &self.always_inline, id, &tree);
                bodies.push((position, id, body));
            }
        }
        bodies.sort_by_key(|&(position, ..)| position);
        bodies.into_iter().for_each(|(_, id, body)| add_function(cx, id, body));
    }

    pub(super) fn finish(&mut self, cx: &mut Context) {
        if cx.pp.diagnostics.has_errors() || cx.options.syntax_only {
            return;
        }
        self.add_postponed(cx);
        self.add_referenced(cx);
        let mut lowered = FxHashSet::default();
        let referenced = std::mem::take(&mut cx.symbols.newly_referenced).into_iter();
        self.waiting.extend(referenced.filter(|&id| cx.symbols[id].is(SymbolFlags::INSTRUCTION)));
        while let Some(id) = cx.symbols.newly_referenced.pop().or_else(|| self.waiting.pop()) {
            let other = self.other_inline.get(&id).map(|(_, tree)| tree);
            if let Some(tree) = self.always_inline.get(&id).or(other)
                && needs_code(cx, id)
                && lowered.insert(id)
            {
                let body = lower_function(&mut self.lowerer, cx, &self.always_inline, id, tree);
                add_function(cx, id, body);
            } else if cx.symbols[id].is(SymbolFlags::INSTRUCTION) {
                // Something has taken its address.
                let body = self.lowerer.instruction(id, lowering_context(cx, &self.always_inline));
                cx.symbols[id].linkage = Linkage::Internal;
                cx.symbols[id].flags |= SymbolFlags::DEFINED;
                linkage::settle(cx, id);
                add_function(cx, id, body);
            }
        }
        self.lowerer.finish(lowering_context(cx, &self.always_inline), super::compile);
    }
}

/// Whether an `always_inline` function that is in use still lacks its definition.
fn is_awaiting(cx: &mut Context) -> bool {
    while cx.linker.awaited.pop_if(|id| cx.symbols[*id].is(SymbolFlags::DEFINED)).is_some() {}
    !cx.linker.awaited.is_empty()
}

fn lower_function(
    lowerer: &mut Lowerer,
    cx: &mut Context,
    inline_bodies: &Trees,
    id: SymbolId,
    tree: &Function,
) -> crate::ir::Function {
    linkage::settle(cx, id);
    let mut settings = settings::of(cx, id);
    if !tree.tail_calls.is_empty() && !settings.optimizes() {
        // Only the optimiser makes tail calls.
        settings = Settings {
            optimize: Optimize::Quick,
            inlines: false,
            tail_calls: false,
            keep_frame_pointer: true,
            ..settings
        };
    }
    let measuring = if settings.optimizes() { cx.measuring } else { Measuring::Never };
    lowerer.function(
        id,
        tree,
        lower::Context { settings, measuring, ..lowering_context(cx, inline_bodies) },
    )
}

fn add_function(cx: &mut Context, id: SymbolId, body: crate::ir::Function) {
    let (symbol, body) = (cx.object_symbol(id), Box::new(body));
    if !cx.pp.diagnostics.has_errors() {
        cx.unit.add(Item::Function { symbol, placement: linkage::placement(cx, id), body });
    }
}

fn lowering_context<'a, 'unit>(
    cx: &'a mut Context<'_, 'unit>,
    inline_bodies: &'a Trees,
) -> lower::Context<'a, 'unit> {
    lower::Context {
        types: &cx.types,
        symbols: &mut cx.symbols,
        subjects: &mut cx.subjects,
        names: &cx.pp.names,
        diagnostics: &mut cx.pp.diagnostics,
        unit: cx.unit,
        options: cx.options,
        settings: cx.options.settings,
        measuring: Measuring::Never,
        inline_bodies,
        constant_objects: &cx.constant_objects,
    }
}
