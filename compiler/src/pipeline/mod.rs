//! The optimiser's passes, in their order.
//!
//! A function goes through [`Passes::arrive`] while the rest of the unit is read. When that has ended,
//! [`unit`] takes the functions through [`Passes::combine`], callees first, and then through
//! [`Passes::finish`]. `-O1` has [`Passes::quick_passes`] in place of [`Passes::all_passes`].

#[cfg(test)]
mod golden;
mod parallel;
pub(crate) mod unit;

use crate::analysis::Context;
use crate::ir::{self, Function, SymbolId, SymbolNames, Type};
use crate::opt::ipo::inline::{Inliner, Round};
use crate::opt::ipo::{Routine, Summary};
use crate::opt::loops::{hoist, induction, promote, rotate, unroll};
use crate::opt::scalar::{
    choose, dead, forward, lift, merge_bytes, object_size, propagate, regroup, simplify, sink,
    split, stores, tabulate, tail, thread, tidy, unpair,
};
use crate::select::{self, legalise, pressure, schedule};
use crate::ssa::{self, Body, Op, Printer, Stage};
use crate::target::{Optimize, Steps};

/// What is printed of a function's SSA form.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Dump {
    Nothing,
    Final,
    EveryPass,
}

/// Runs passes on one function.
pub(crate) struct Passes<'a> {
    pub(crate) cx: Context<'a>,
    pub(crate) symbol: SymbolId,
    pub(crate) names: &'a SymbolNames,
    pub(crate) dump: Dump,
    pub(crate) text: String,
}

impl Passes<'_> {
    pub(crate) fn arrive(&mut self, function: Function) -> Routine {
        let word = if self.cx.target.pointer_size == 8 { Type::I64 } else { Type::I32 };
        let mut body = ssa::build(function, word);
        self.check("construction", &mut body);
        let is_quick = body.shell.settings.optimize == Optimize::Quick;
        let summary = if is_quick { Summary::of(&mut body) } else { Summary::default() };
        let mut routine = Routine { symbol: self.symbol, body, summary, absorbed: 0 };
        if !routine.can_wait_for_folding() {
            self.clean(&mut routine.body, Stage::Open);
            routine.summary = Summary::of(&mut routine.body);
        } else if routine.body.shell.calls.iter().any(prints) {
            // The one sweep must be able to see that nothing reads such a call's result.
            dead::run(&mut routine.body, self.cx);
            routine.summary = Summary::of(&mut routine.body);
        }
        routine.summary.trace_addresses(&mut routine.body, self.cx);
        routine
    }

    pub(crate) fn combine(&mut self, routine: &mut Routine, inliner: &Inliner) {
        let (cx, symbol) = (self.cx, self.symbol);
        for round in [Round::All, Round::Uncovered, Round::Uncovered] {
            let has_inlined = inliner.run(routine, round);
            self.check("inlining", &mut routine.body);
            if routine.can_wait_for_folding()
                || !(has_inlined || round == Round::All && routine.summary.learns_from(cx))
            {
                break;
            }
            self.clean(&mut routine.body, Stage::Open);
        }
        let body = &mut routine.body;
        if routine.summary.calls_itself(symbol) {
            self.run("tail recursion", body, |body| tail::close_loops(body, cx, symbol));
        }
        routine.summary = Summary::of(body);
        body.prune_outline();
    }

    /// An error is a message about the function.
    pub(crate) fn finish(&mut self, mut body: Body) -> Result<Function, &'static str> {
        let (cx, it) = (self.cx, &mut body);
        // A size may be what `__builtin_constant_p` asks about.
        if self.run("object sizes", it, |it| object_size::settle(it, cx))
            | self.run("propagating", it, |it| propagate::run(it, cx))
        {
            self.clean(it, Stage::Open);
        }
        self.clean(it, Stage::Settled);
        match it.shell.settings.optimize {
            Optimize::Quick => self.quick_passes(it),
            level => self.all_passes(it, level),
        }
        self.run("scheduling", it, |it| {
            legalise::name_operands(it);
            schedule::run(it);
            legalise::widen_phis(it, cx);
            dead::run(it, cx);
            true
        });
        self.print(Dump::Final, "all passes", it);
        if has_stranded_call(it) {
            return Err("a 'musttail' call in this function cannot be made as a jump");
        }
        let function = select::run(body, cx);
        ir::verify(&function, "selection");
        Ok(function)
    }

    fn quick_passes(&mut self, it: &mut Body) {
        // A counter may be what an `asm` needs as a constant.
        if it.shell.asms.iter().any(ir::Asm::needs_constants) {
            self.reshape_loops(it, Optimize::Quick);
        }
        self.flatten(it);
        let cx = self.cx;
        self.run("tail calls", it, |it| legalise::tail_calls(it, cx));
    }

    fn all_passes(&mut self, it: &mut Body, level: Optimize) {
        let (cx, is_for_speed) = (self.cx, level != Optimize::Size);
        if self.step(Steps::THREADING, "threading", it, |it| thread::run(it, cx)) {
            self.clean(it, Stage::Settled);
        }
        self.reshape_loops(it, level);
        if self.run("unpairing", it, |it| unpair::run(it, cx)) {
            self.clean(it, Stage::Settled);
        }
        self.run("merging bytes", it, |it| merge_bytes::run(it, cx));
        if is_for_speed {
            if self.run("regrouping", it, |it| regroup::run(it, cx)) {
                dead::run(it, cx);
            }
            self.step(Steps::HOISTING, "hoisting", it, |it| hoist::run(it, cx));
            self.step(Steps::HOISTING, "promotion", it, |it| promote::run(it, cx));
            self.run("induction", it, |it| induction::run(it, cx));
            self.run("forwarding", it, |it| forward::run(it, cx));
        }
        self.run("tidying", it, tidy::run);
        self.step(Steps::DEAD_STORES, "dead stores", it, |it| stores::run(it, cx));
        self.run("lifting", it, |it| lift::run(it, cx));
        self.run("tabulating", it, |it| tabulate::run(it, cx));
        self.flatten(it);
        // Each sweep may decide a branch that lets the next decide another, as often as there are branches.
        for _ in 0..3 {
            if !self.run("simplifying", it, |it| simplify::run(it, cx, Stage::Late))
                || !self.run("tidying", it, tidy::run)
            {
                break;
            }
        }
        self.run("tail calls", it, |it| legalise::tail_calls(it, cx));
        self.run("sinking", it, |it| sink::run(it, cx));
        self.run("ordering", it, |it| pressure::run(it, cx));
    }

    fn reshape_loops(&mut self, it: &mut Body, level: Optimize) {
        let cx = self.cx;
        if level != Optimize::Size && self.run("rotation", it, |it| rotate::run(it, cx)) {
            self.clean(it, Stage::Settled);
        }
        // An outer loop becomes an inner one when that is unrolled.
        for _ in 0..3 {
            if !self.step(Steps::UNROLLING, "unrolling", it, |it| unroll::run(it, cx)) {
                break;
            }
            self.clean(it, Stage::Settled);
        }
    }

    /// Takes away small branches, and the operations on blocks of memory.
    fn flatten(&mut self, it: &mut Body) {
        let cx = self.cx;
        let has_chosen = self.run("choosing", it, |it| {
            let may_choose = it.shell.settings.allows(Steps::CHOOSING);
            legalise::drop_assumptions(it) | (may_choose && choose::run(it, cx, Stage::Settled))
        });
        self.run("expanding blocks", it, |it| legalise::expand_blocks(it, cx));
        if has_chosen {
            self.run("tidying", it, tidy::run);
        }
    }

    /// The passes that every other one leaves work for.
    fn clean(&mut self, body: &mut Body, stage: Stage) {
        /// Each round of splitting may uncover the address of another variable.
        const MAX_ROUNDS: usize = 4;
        let cx = self.cx;
        self.run("tidying", body, tidy::run);
        for round in 1..=MAX_ROUNDS {
            let has_decided = self.run("simplifying", body, |it| simplify::run(it, cx, stage));
            if has_decided {
                self.run("tidying", body, tidy::run);
            }
            if round == MAX_ROUNDS || !self.run("splitting", body, |it| split::run(it, cx, stage)) {
                break;
            }
        }
    }

    fn run(&mut self, name: &str, body: &mut Body, pass: impl FnOnce(&mut Body) -> bool) -> bool {
        let is_changed = pass(body);
        self.check(name, body);
        is_changed
    }

    /// Runs a pass unless an option declines it.
    fn step(
        &mut self,
        step: Steps,
        name: &str,
        body: &mut Body,
        pass: impl FnOnce(&mut Body) -> bool,
    ) -> bool {
        body.shell.settings.allows(step) && self.run(name, body, pass)
    }

    fn check(&mut self, pass: &str, body: &mut Body) {
        body.settle();
        self.print(Dump::EveryPass, pass, body);
        ssa::verify(body, pass);
    }

    fn print(&mut self, level: Dump, pass: &str, body: &Body) {
        if self.dump >= level {
            self.text += &format!(
                "; after {pass}\n{}",
                Printer { symbol: self.symbol, body, names: self.names }
            );
        }
    }
}

fn prints(call: &ir::Call) -> bool {
    call.shape.library.is_some_and(ir::Library::is_formatted_output)
}

/// Whether a call that the source wants as a jump is none.
fn has_stranded_call(body: &mut Body) -> bool {
    let is_stranded = |shape: &ir::CallShape| shape.must_be_tail && !shape.is_tail;
    body.shell.calls.iter().any(|call| call.shape.must_be_tail)
        && body.flow().order.iter().flat_map(|&block| &body[block].values).any(|value| {
            matches!(body[*value].op, Op::Call(id) if is_stranded(&body.shell.call(id).shape))
        })
}
