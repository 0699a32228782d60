//! The `-O1` passes, which rewrite one function's IR at a time.
//!
//! None builds SSA form: a variable is a register that is assigned many times, and each pass is a
//! sweep or two over the instruction list. The functions of a unit arrive in order, so a call is
//! inlined only if its callee was defined before.

mod constants;
mod counts;
mod dead;
mod flow;
mod inline;
mod markers;
mod promote;
mod select;
mod simplify;
mod tail;
mod webs;

use crate::ir::{Data, Function, SymbolId, Traits, verify};
use crate::target::{Target, Trait};

/// The passes' buffers, and the functions that are worth inlining.
pub(crate) struct Optimiser {
    target: Target,
    promoter: promote::Promoter,
    inliner: inline::Inliner,
    splitter: webs::Splitter,
    simplifier: simplify::Buffers,
    flow: flow::Buffers,
    counts: counts::Counts,
    constants: constants::Constants,
}

impl Optimiser {
    pub(crate) fn new(target: Target) -> Self {
        Self {
            target,
            promoter: promote::Promoter::new(target),
            inliner: Default::default(),
            splitter: Default::default(),
            simplifier: Default::default(),
            flow: Default::default(),
            counts: Default::default(),
            constants: Default::default(),
        }
    }

    pub(crate) fn note_data(&mut self, symbol: SymbolId, data: &Data) {
        self.constants.offer(symbol, data);
    }

    pub(crate) fn optimise(&mut self, symbol: SymbolId, function: &mut Function) {
        // After `longjmp`, a variable is only as its slot has it.
        if function.traits.contains(Traits::CALLS_RETURNS_TWICE) {
            return;
        }
        self.promoter.run(function);
        verify(function, "promotion");
        let has_inlined = self.inliner.run(function) || function.has_expansions;
        verify(function, "inlining");
        self.clean(function);
        // Inlining can turn the uses of a variable's address into plain accesses.
        if has_inlined && self.promoter.run(function) {
            verify(function, "promotion");
            self.clean(function);
        }
        if function.settings.inlines {
            self.inliner.offer(symbol, function);
        }
        if self.target.has(Trait::HAS_CONDITIONAL_MOVE) {
            select::run(function, &mut self.counts);
            verify(function, "selection");
        }
        if self.target.has(Trait::HAS_TAIL_CALLS) && function.settings.tail_calls {
            tail::run(function, &self.target);
        }
        flow::move_cold_code(function, &mut self.flow);
        verify(function, "layout");
    }

    fn clean(&mut self, function: &mut Function) {
        self.splitter.run(function, &mut self.counts);
        verify(function, "splitting");
        simplify::run(
            function,
            self.target,
            &self.constants,
            &mut self.counts,
            &mut self.simplifier,
        );
        verify(function, "simplification");
        dead::run(function, &mut self.counts);
        markers::run(function);
        flow::run(function, &self.counts, &mut self.flow);
        verify(function, "jump threading");
    }
}

/// Takes the `register` variables of an unoptimised function out of their slots, unless a debugger is
/// to find them there.
pub(crate) fn promote_register_variables(function: &mut Function, target: Target) {
    if function.traits.contains(Traits::REGISTER_VARIABLES)
        && !function.traits.contains(Traits::CALLS_RETURNS_TWICE)
        && function.outline.is_none()
    {
        promote::Promoter::new(target).run(function);
        verify(function, "promotion");
    }
}
