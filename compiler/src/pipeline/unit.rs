//! Keeps a unit's optimised functions until it has ended, and then takes them all through the passes.

use super::{Dump, Passes, parallel};
use crate::analysis::{Context, Fuel, Known};
use crate::codegen::Options;
use crate::ir::{Function, Item, Library, Retention, Symbol, SymbolId, SymbolNames};
use crate::opt::ipo::inline::Inliner;
use crate::opt::ipo::{Routine, Survey, promises};

/// The instructions that are worth starting a thread for.
const WORTH_A_THREAD: usize = 500;

pub(crate) struct Optimiser<'a> {
    options: &'a Options,
    fuel: Fuel,
    substitutes: Vec<(Library, SymbolId)>,
    routines: Vec<Option<Routine>>,
    /// The dumps so far.
    text: String,
}

/// A function's code. It has none if the object does not need it.
pub(crate) type Finished = Option<Result<Function, &'static str>>;

impl<'a> Optimiser<'a> {
    pub(crate) fn new(options: &'a Options) -> Self {
        Self {
            options,
            fuel: Fuel::new(options.change_limit),
            substitutes: Vec::new(),
            routines: Vec::new(),
            text: String::new(),
        }
    }

    pub(crate) fn add(&mut self, symbol: SymbolId, function: Function, names: &SymbolNames) {
        let mut passes = self.passes(symbol, &[], names);
        let (routine, text) = (passes.arrive(function), passes.text);
        self.routines.push(Some(routine));
        self.text += &text;
    }

    fn passes<'b>(
        &'b self,
        symbol: SymbolId,
        known: &'b [Known],
        names: &'b SymbolNames,
    ) -> Passes<'b> {
        let dump = match (self.options.print_ssa, self.options.dump_passes) {
            (false, _) => Dump::Nothing,
            (true, false) => Dump::Final,
            (true, true) => Dump::EveryPass,
        };
        let cx = Context {
            target: &self.options.target,
            known,
            substitutes: &self.substitutes,
            fuel: &self.fuel,
        };
        Passes { cx, symbol, names, dump, text: String::new() }
    }

    fn is_shared<'b>(&self, routines: impl Iterator<Item = &'b Routine>) -> bool {
        let size: usize = routines.map(|routine| routine.summary.size).sum();
        self.options.second_thread && self.options.change_limit.is_none() && size >= WORTH_A_THREAD
    }

    /// Inlines and infers across the unit, whose `others` items are no optimised functions.
    pub(crate) fn combine(
        &mut self,
        others: &[&Item],
        symbols: &[Symbol],
        names: &SymbolNames,
    ) -> Vec<Known> {
        let substitute =
            |(index, symbol): (u32, &Symbol)| Some((symbol.substitute?, SymbolId(index)));
        self.substitutes.extend((0..).zip(symbols).filter_map(substitute));
        let mut waiting = std::mem::take(&mut self.routines);
        let survey = Survey::of(&waiting, others, symbols, self.options.optimizes);
        let mut known = survey.known(others, symbols);
        if self.options.change_limit.is_none_or(|limit| limit > 0) {
            survey.propagate_arguments(&mut waiting);
        }
        let mut done: Vec<Option<Routine>> = waiting.iter().map(|_| None).collect();
        for wave in survey.waves(&waiting) {
            let jobs = Vec::from_iter(
                wave.into_iter().filter_map(|index| Some((index, waiting[index].take()?))),
            );
            let (is_shared, mut results) =
                (self.is_shared(jobs.iter().map(|job| &job.1)), Vec::new());
            let work = |(index, mut routine): (usize, Routine)| {
                let mut passes = self.passes(routine.symbol, &known, names);
                let mut spent = survey.own_callees(&routine);
                passes.combine(
                    &mut routine,
                    &Inliner { cx: passes.cx, survey: &survey, done: &done },
                );
                routine.summary.symbols().for_each(|symbol| _ = spent.remove(&symbol));
                (index, promises::of(&mut routine.body, passes.cx), routine, spent, passes.text)
            };
            parallel::in_order(jobs, is_shared, work, |result| results.push(result));
            for (index, promises, routine, spent, text) in results {
                // A chain of inlined calls would otherwise keep a copy of its tail at each link.
                for callee in spent.into_iter().filter_map(|it| survey.routine_of(it)) {
                    done[callee].take_if(|it| it.body.shell.addressed_labels.is_empty());
                }
                known[routine.symbol.index()].promises = promises;
                done[index] = Some(routine);
                self.text += &text;
            }
        }
        self.routines = done.iter().map(|_| None).collect();
        for index in survey.needed(&done) {
            self.routines[index] = done[index]
                .take()
                .filter(|it| symbols[it.symbol.index()].retention != Retention::Never);
        }
        known
    }

    /// Hands each function that was added to `emit`, in that order. Returns the dumps.
    pub(crate) fn finish(
        mut self,
        known: &[Known],
        names: &SymbolNames,
        mut emit: impl FnMut(Finished),
    ) -> String {
        let (jobs, mut text) = (std::mem::take(&mut self.routines), std::mem::take(&mut self.text));
        let is_shared = self.is_shared(jobs.iter().flatten());
        let work = |job: Option<Routine>| {
            let mut passes = self.passes(job.as_ref()?.symbol, known, names);
            Some((passes.finish(job?.body), passes.text))
        };
        parallel::in_order(jobs, is_shared, work, |done| {
            let (function, dump) = done.unzip();
            text += &dump.unwrap_or_default();
            emit(function);
        });
        text
    }
}
