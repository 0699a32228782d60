//! The policy for optimised code, in which a value moves between registers and memory as it goes.
//!
//! `docs/internals/allocator.md` describes the passes, which run here in their order.

use super::check::Checker;
use super::flow::Flow;
use super::lives::Lives;
use super::mentions::{Backing, Extent, Mentions};
use super::names::Names;
use super::pairs::Partners;
use super::plan::{Plan, Planner};
use super::rewrite::{self, Rewriter};
use super::scan::{self, Scan};
use super::wrap::Wrap;
use super::{Allocation, Registers, tails};
use crate::ir::{Function, Reg, verify};
use crate::target::{Optimize, Steps};

#[derive(Default)]
pub(super) struct Buffers {
    flow: Flow,
    mentions: Mentions,
    lives: Lives,
    partners: Partners,
    plan: Plan,
    pub(super) wrap: Wrap,
    scan: Scan,
    names: Names,
    rewriting: rewrite::Buffers,
}

pub(super) fn allocate(
    registers: &Registers,
    function: &mut Function,
    buffers: &mut Buffers,
    allocation: &mut Allocation,
) {
    let Buffers { flow, mentions, lives, partners, plan, wrap, scan, names, rewriting } = buffers;
    rewrite::gather_computed_jumps(function, registers.machine.word);
    allocation.reset(function);
    allocation.uses_scratch = true;
    flow.build(function);
    mentions.collect(registers, function, flow);
    lives.find(flow, mentions);
    partners.collect(function, |reg| mentions.values[reg.index()].reads > 0);
    Planner { registers, function, flow, mentions, partners, lives, plan }.run(wrap);
    names.reset(mentions, allocation);
    let context = scan::Context {
        registers,
        function,
        flow,
        mentions,
        lives,
        partners,
        plan,
        wrap,
        names,
        allocation,
    };
    scan::run(context, scan);
    if wrap.is_refuted {
        wrap.reset(flow);
    }
    let (buffers, has_frame) = (rewriting, true);
    Rewriter { function, flow, mentions, scan, wrap, names, allocation, buffers, has_frame }.run();
    names.assign_cells(function, mentions, lives, allocation);

    if cfg!(debug_assertions) {
        verify(function, "allocation");
        let all = (0..).map(Reg).zip(&mentions.values);
        let unknown = all.filter(|it| it.1.extent == Extent::Unknown).map(|it| it.0);
        let unwritten = lives.entering(0).map(|it| it.value).chain(unknown);
        let is_constant =
            &|it: Reg| matches!(mentions.values[it.index()].backing, Backing::Recipe(_));
        Checker { registers, function, allocation, is_constant }
            .run(unwritten.filter_map(|it| Some((it, names.cell_of(allocation, it)?))));
    }
    if function.settings.optimize == Optimize::Size
        && function.settings.allows(Steps::SHARING_TAILS)
    {
        tails::merge(function, allocation);
    }
}
