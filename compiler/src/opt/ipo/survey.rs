//! Who refers to what in a unit, and what follows from that.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::Routine;
use super::summary::Uses;
use crate::analysis::Known;
use crate::ir::{Binding, DataKind, Function, Inst, Item, Retention, Symbol, SymbolId, Traits};
use crate::ssa::{Block, Node, Op};
use crate::target::Steps;

#[derive(Clone, Default)]
struct Entry {
    /// The index of the routine that defines it, or that it is a label of.
    routine: Option<usize>,
    /// What its definition refers to, if that is no routine.
    referents: Vec<SymbolId>,
    uses: Uses,
    calls: u32,
    has_alias: bool,
    /// Nothing that the survey cannot see refers to it.
    is_internal: bool,
}

pub(crate) struct Survey {
    entries: Vec<Entry>,
    roots: Vec<SymbolId>,
}

impl Survey {
    /// The `others` are the unit's remaining items. Unless that `is_whole`, some have been left out.
    pub(crate) fn of(
        routines: &[Option<Routine>],
        others: &[&Item],
        symbols: &[Symbol],
        is_whole: bool,
    ) -> Self {
        let entry = |it: &Symbol| Entry {
            is_internal: is_whole
                && it.binding == Binding::Local
                && it.retention == Retention::IfReferenced,
            ..Entry::default()
        };
        let is_root = |it: &Symbol| it.retention == Retention::Always || !is_whole;
        let roots = (0..).zip(symbols).filter(|it| is_root(it.1)).map(|it| SymbolId(it.0));
        let mut survey =
            Self { entries: symbols.iter().map(entry).collect(), roots: roots.collect() };
        others.iter().for_each(|item| survey.note_item(item));
        for (index, routine) in routines.iter().enumerate() {
            let Some(Routine { symbol, body, .. }) = routine else { continue };
            let labels = body.shell.addressed_labels.iter().filter_map(|it| it.1);
            labels.chain([*symbol]).for_each(|it| survey.entries[it.index()].routine = Some(index));
        }
        for index in survey.needed(routines) {
            let Some(Routine { summary, .. }) = &routines[index] else { continue };
            summary.calls.iter().for_each(|call| survey.entries[call.0.index()].calls += 1);
            summary
                .uses
                .iter()
                .for_each(|&(symbol, uses)| survey.entries[symbol.index()].uses |= uses);
        }
        survey
    }

    fn note_item(&mut self, item: &Item) {
        let (owner, referents) = match *item {
            Item::Function { symbol, ref body, .. } => (Some(symbol), referents_of(body)),
            Item::Data { symbol, ref data, .. } => {
                (Some(symbol), data.references.iter().map(|it| it.symbol).collect())
            }
            Item::Alias { symbol, target } | Item::Indirect { symbol, resolver: target } => {
                [symbol, target].iter().for_each(|it| self.entries[it.index()].has_alias = true);
                (Some(symbol), vec![target])
            }
            Item::Constructor { function, .. } | Item::Destructor { function, .. } => {
                (None, vec![function])
            }
            Item::Common { .. } | Item::Assembly { .. } => return,
        };
        referents.iter().for_each(|it| self.entries[it.index()].uses = Uses::all());
        match owner {
            Some(owner) => self.entries[owner.index()].referents.extend(referents),
            None => self.roots.extend(referents),
        }
    }

    /// The indices of the routines that the object may need, each after those that it refers to,
    /// unless they refer to each other.
    pub(crate) fn needed(&self, routines: &[Option<Routine>]) -> Vec<usize> {
        let (mut is_seen, mut is_listed) =
            (vec![false; self.entries.len()], vec![false; routines.len()]);
        let mut needed = Vec::new();
        // A routine's index lies below its symbols, and comes up when they are done.
        let mut work: Vec<Result<SymbolId, usize>> =
            self.roots.iter().rev().copied().map(Ok).collect();
        while let Some(next) = work.pop() {
            match next {
                Err(index) => needed.push(index),
                Ok(symbol) if std::mem::replace(&mut is_seen[symbol.index()], true) => {}
                Ok(symbol) => {
                    let entry = &self.entries[symbol.index()];
                    if let Some(index) =
                        entry.routine.filter(|&it| !std::mem::replace(&mut is_listed[it], true))
                    {
                        work.push(Err(index));
                        work.extend(
                            routines[index].iter().flat_map(|it| it.summary.symbols()).map(Ok),
                        );
                    }
                    work.extend(entry.referents.iter().copied().map(Ok));
                }
            }
        }
        needed
    }

    /// The needed routines in groups, so that a routine's callees are in the groups before its own.
    pub(crate) fn waves(&self, routines: &[Option<Routine>]) -> Vec<Vec<usize>> {
        let (mut depths, mut waves) = (vec![None; routines.len()], Vec::<Vec<usize>>::new());
        // Where routines refer to each other, what is likelier to be inlined comes first.
        let order = [Traits::empty(), Traits::INLINE_HINT, Traits::ALWAYS_INLINE]
            .into_iter()
            .fold(self.needed(routines), |order, traits| {
                self.callees_first(routines, &order, traits)
            });
        // A table stands for the functions in it, whose calls may turn out to be direct.
        let mut of_tables = vec![None; self.entries.len()];
        for index in order {
            let own = |symbol| depths[self.routine_of(symbol)?];
            let depth_of = |symbol: SymbolId| {
                let referents = self.entries[symbol.index()].referents.iter();
                own(symbol).or_else(|| {
                    *of_tables[symbol.index()]
                        .get_or_insert_with(|| referents.filter_map(|&it| own(it)).max())
                })
            };
            let callees = routines[index].iter().flat_map(|it| it.summary.symbols());
            let below = callees.filter_map(depth_of).max();
            let depth = below.map_or(0, |depth: usize| depth + 1);
            depths[index] = Some(depth);
            waves.resize_with(waves.len().max(depth + 1), Vec::new);
            waves[depth].push(index);
        }
        waves
    }

    /// The same `order`, but with the callees that have these `traits` moved before their callers.
    fn callees_first(
        &self,
        routines: &[Option<Routine>],
        order: &[usize],
        traits: Traits,
    ) -> Vec<usize> {
        let has_traits = |&index: &usize| {
            routines[index].as_ref().is_some_and(|it| it.body.shell.traits.contains(traits))
        };
        let (mut is_seen, mut sorted) = (vec![false; routines.len()], Vec::new());
        // An `Err` comes up when the routine's callees are done.
        let mut work = Vec::from_iter(order.iter().rev().copied().map(Ok));
        while let Some(next) = work.pop() {
            match next {
                Err(index) => sorted.push(index),
                Ok(index) if std::mem::replace(&mut is_seen[index], true) => {}
                Ok(index) => {
                    let calls = routines[index].iter().flat_map(|it| &it.summary.calls);
                    work.push(Err(index));
                    work.extend(
                        calls.filter_map(|it| self.routine_of(it.0)).filter(has_traits).map(Ok),
                    );
                }
            }
        }
        sorted
    }

    #[inline]
    pub(crate) fn routine_of(&self, symbol: SymbolId) -> Option<usize> {
        self.entries[symbol.index()].routine
    }

    /// How many calls there are of a function that nothing else refers to.
    pub(super) fn all_calls(&self, symbol: SymbolId) -> Option<u32> {
        let entry = &self.entries[symbol.index()];
        (entry.is_internal && entry.uses.is_empty()).then_some(entry.calls)
    }

    /// The functions whose only use is one call in `routine`.
    pub(crate) fn own_callees(&self, routine: &Routine) -> FxHashSet<SymbolId> {
        let callees = routine.summary.calls.iter().map(|call| call.0);
        callees.filter(|&callee| self.all_calls(callee) == Some(1)).collect()
    }

    /// What is known of each symbol, apart from what functions promise.
    pub(crate) fn known(&self, others: &[&Item], symbols: &[Symbol]) -> Vec<Known> {
        let known = self.entries.iter().zip(symbols).map(|(entry, symbol)| Known {
            is_distinct: !entry.has_alias && symbol.binding != Binding::Weak,
            is_local: symbol.binding == Binding::Local,
            declared_size: symbol.size,
            without_newline: symbol.without_newline,
            ..Known::default()
        });
        let mut known: Vec<_> = known.collect();
        for item in others {
            let Item::Data { symbol, placement, data } = item else { continue };
            let (entry, known) = (&self.entries[symbol.index()], &mut known[symbol.index()]);
            known.is_private = entry.is_internal
                && !entry.uses.contains(Uses::ESCAPES)
                && placement.section.is_none()
                && data.kind != DataKind::ThreadLocal;
            known.size = (symbols[symbol.index()].binding != Binding::Weak).then_some(data.size);
            let is_fixed =
                data.is_settled || known.is_private && !entry.uses.contains(Uses::WRITTEN);
            known.contents = (is_fixed && !entry.uses.is_empty()).then(|| Arc::new(data.clone()));
        }
        known
    }

    /// Replaces each parameter for which all calls pass the same constant.
    pub(crate) fn propagate_arguments(&self, routines: &mut [Option<Routine>]) {
        let mut passed: Vec<Option<Vec<Option<Node>>>> = vec![None; routines.len()];
        for caller in self.needed(routines).into_iter().filter_map(|index| routines[index].as_ref())
        {
            for &(symbol, call) in
                caller.summary.calls.iter().filter(|it| self.all_calls(it.0).is_some())
            {
                let Some((index, Some(callee))) =
                    self.routine_of(symbol).map(|it| (it, &routines[it]))
                else {
                    continue;
                };
                let (body, shell) = (&caller.body, &callee.body.shell);
                let (arguments, parameters) =
                    (body.transfers_of(body[call].op).0, shell.transfers(shell.parameters));
                let constant = |(index, parameter): (usize, &crate::ir::Transfer)| {
                    arguments
                        .get(index)
                        .filter(|it| (it.place, it.ty) == (parameter.place, parameter.ty))?;
                    Some(body[body.args(call)[1 + index]])
                        .filter(|it| matches!(it.op, Op::Constant | Op::Symbol(_)))
                };
                let constants = parameters.iter().enumerate().map(constant);
                match &mut passed[index] {
                    Some(all) => all
                        .iter_mut()
                        .zip(constants)
                        .filter(|it| *it.0 != it.1)
                        .for_each(|it| *it.0 = None),
                    none => *none = Some(constants.collect()),
                }
            }
        }
        for (routine, constants) in routines.iter_mut().zip(passed) {
            let (Some(Routine { body, summary, .. }), Some(constants)) = (routine, constants)
            else {
                continue;
            };
            if !body.shell.traits.contains(Traits::FINAL)
                || !body.shell.settings.allows(Steps::ARGUMENTS)
            {
                continue;
            }
            for value in body[Block::ENTRY].values.clone() {
                if let Op::Parameter(index) = body[value].op
                    && let Some(node) = constants[index as usize]
                {
                    let constant = body.leaf(node);
                    body.forward(value, constant);
                    summary.has_new_constants = true;
                    if let Op::Symbol(symbol) = node.op {
                        summary.uses.push((symbol, Uses::all()));
                    }
                }
            }
            body.settle();
        }
    }
}

fn referents_of(function: &Function) -> Vec<SymbolId> {
    let mut symbols = Vec::new();
    for inst in &function.insts {
        function.for_each_input(inst, |operand| symbols.extend(operand.symbol()));
        if let Inst::SymbolAddress { symbol, .. } = *inst {
            symbols.push(symbol);
        }
    }
    symbols
}
