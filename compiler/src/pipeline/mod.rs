//! The optimiser's passes, in their order.
//!
//! A function goes through [`Passes::arrive`] while the rest of the unit is read. When that has ended,
//! [`unit`] takes the functions through [`Passes::combine`], callees first, and then through
//! [`Passes::finish`]. `-O1` leaves out what is marked `is_full`.

#[cfg(test)]
mod golden;
mod parallel;
pub(crate) mod unit;

use crate::analysis::Context;
use crate::ir::{self, Function, SymbolId, SymbolNames, Type};
use crate::opt::ipo::inline::{Inliner, Round};
use crate::opt::ipo::{Routine, Summary};
use crate::opt::loops::{self, hoist, induction, promote, rotate, unroll};
use crate::opt::scalar::{
    carry, choose, dead, lift, merge_bytes, object_size, propagate, regroup, simplify, sink, split,
    stores, tail, thread, tidy, unpair,
};
use crate::select::{self, legalise, pressure, schedule};
use crate::ssa::{self, Body, Op, Printer, Stage};
use crate::target::Optimize;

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
        self.clean(&mut body, Stage::Open);
        let mut summary = Summary::of(&mut body);
        summary.trace_addresses(&mut body, self.cx);
        Routine { symbol: self.symbol, body, summary, absorbed: 0 }
    }

    pub(crate) fn combine(&mut self, routine: &mut Routine, inliner: &Inliner) {
        let (cx, symbol) = (self.cx, self.symbol);
        let is_full = routine.body.shell.settings.optimize > Optimize::Quick;
        for round in [Round::All, Round::Uncovered, Round::Uncovered] {
            let has_inlined = inliner.run(routine, round);
            self.check("inlining", &mut routine.body);
            if !(has_inlined || round == Round::All && routine.summary.learns_from(cx)) {
                break;
            }
            if !is_full && routine.can_wait_for_folding() {
                self.run("tidying", &mut routine.body, tidy::run);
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
        let is_full = it.shell.settings.optimize > Optimize::Quick;
        let is_small = it.shell.settings.optimize == Optimize::Size;
        // A size may be what `__builtin_constant_p` asks about.
        if self.run("object sizes", it, |it| object_size::settle(it, cx))
            | self.run("propagating", it, |it| propagate::run(it, cx))
        {
            self.clean(it, Stage::Open);
        }
        if is_full {
            self.clean(it, Stage::Settled);
        }
        if is_full && self.run("threading", it, |it| thread::run(it, cx)) {
            self.clean(it, Stage::Settled);
        }
        let has_loops = loops::has_loops(it);
        if has_loops {
            self.reshape_loops(it, is_full);
        }
        if is_full {
            if self.run("unpairing", it, |it| unpair::run(it, cx)) {
                self.clean(it, Stage::Settled);
            }
            self.run("merging bytes", it, |it| merge_bytes::run(it, cx));
            if !is_small && self.run("regrouping", it, |it| regroup::run(it, cx)) {
                dead::run(it, cx);
            }
        }
        if has_loops && !is_small {
            self.lighten_loops(it, is_full);
        }
        if is_full && !is_small {
            self.run("carrying", it, |it| carry::run(it, cx));
        }
        if is_full {
            self.run("dead stores", it, |it| stores::run(it, cx));
            self.run("lifting", it, |it| lift::run(it, cx));
        }
        self.run("choosing", it, |it| {
            legalise::drop_assumptions(it) | choose::run(it, cx, Stage::Settled)
        });
        self.run("expanding blocks", it, |it| legalise::expand_blocks(it, cx) | tidy::run(it));
        // Each sweep may decide a branch that lets the next decide another, as often as there are branches.
        for _ in 0..if is_full { 3 } else { 1 } {
            if !self.run("simplifying", it, |it| simplify::run(it, cx, Stage::Late))
                || !self.run("tidying", it, tidy::run)
            {
                break;
            }
        }
        self.run("tail calls", it, |it| legalise::tail_calls(it, cx));
        if is_full {
            self.run("sinking", it, |it| sink::run(it, cx));
            self.run("ordering", it, |it| pressure::run(it, cx));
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

    fn reshape_loops(&mut self, it: &mut Body, is_full: bool) {
        let cx = self.cx;
        // A counter may be what an `asm` needs as a constant.
        let unrolls = is_full || it.shell.asms.iter().any(ir::Asm::needs_constants);
        let is_small = it.shell.settings.optimize == Optimize::Size;
        if !is_small && self.run("rotation", it, |it| rotate::run(it, cx)) && unrolls {
            self.clean(it, Stage::Settled);
        }
        // An outer loop becomes an inner one when that is unrolled.
        for _ in 0..3 * usize::from(unrolls) {
            if !self.run("unrolling", it, |it| unroll::run(it, cx)) {
                break;
            }
            self.clean(it, Stage::Settled);
        }
    }

    fn lighten_loops(&mut self, it: &mut Body, is_full: bool) {
        let cx = self.cx;
        self.run("hoisting", it, |it| hoist::run(it, cx));
        if is_full {
            self.run("promotion", it, |it| promote::run(it, cx));
            self.run("induction", it, |it| induction::run(it, cx));
        }
        self.run("tidying", it, tidy::run);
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

/// Whether a call that the source wants as a jump is none.
fn has_stranded_call(body: &mut Body) -> bool {
    let is_stranded = |shape: &ir::CallShape| shape.must_be_tail && !shape.is_tail;
    body.shell.calls.iter().any(|call| call.shape.must_be_tail)
        && body.flow().order.iter().flat_map(|&block| &body[block].values).any(|value| {
            matches!(body[*value].op, Op::Call(id) if is_stranded(&body.shell.call(id).shape))
        })
}
