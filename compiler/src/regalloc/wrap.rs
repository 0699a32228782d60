//! Finds the blocks that can run before the prologue, so that a quick way out never builds a frame.
//!
//! Once a frame is built it stays until the function returns.

use super::flow::{Edge, Flow};
use super::mentions::{Backing, Mentions};
use crate::ir::{Function, Inst, Place, Reach, Reg, Traits, Transfer, Type, refill};
use crate::target::{Optimize, Steps};

/// Each edge on which the frame is built has a copy of the prologue.
const MAX_PROLOGUES: usize = 3;
/// The share of calls that must get by without a frame.
const MIN_SHARE: f32 = 0.1;
/// The most instructions of a block that is copied to return without a frame.
const MAX_EXIT: u32 = 6;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Zone {
    /// It runs before the prologue.
    Bare,
    /// It returns, needs no frame, and is reached both with one and without. The latter get a copy.
    Exit,
    Framed,
}

#[derive(Default)]
pub(super) struct Wrap {
    /// The selector can put the prologue anywhere.
    pub(super) is_possible: bool,
    /// The blocks that are not [`Zone::Framed`], in the order of the scan.
    pub(super) frameless: Vec<u32>,
    /// One of them has turned out to need the frame, which is therefore built at the start.
    pub(super) is_refuted: bool,
    zones: Vec<Zone>,
}

impl Wrap {
    #[inline]
    pub(super) fn zone(&self, block: u32) -> Zone {
        self.zones[block as usize]
    }

    #[inline]
    pub(super) fn builds_frame(&self, edge: &Edge) -> bool {
        self.zone(edge.from) == Zone::Bare && self.zone(edge.to) == Zone::Framed
    }

    pub(super) fn prologue_frequency(&self, flow: &Flow) -> f32 {
        if self.frameless.is_empty() {
            1.0
        } else {
            self.prologues(flow).map(|it| it.frequency).sum()
        }
    }

    /// The edges on which the frame is built.
    fn prologues<'a>(&'a self, flow: &'a Flow) -> impl Iterator<Item = &'a Edge> {
        let edges = self.frameless.iter().flat_map(|&block| flow.edges_from(block));
        edges.filter(|edge| self.builds_frame(edge))
    }

    pub(super) fn find(
        &mut self,
        function: &Function,
        flow: &Flow,
        mentions: &Mentions,
        is_crowded: impl Fn(u32) -> bool,
    ) {
        self.reset(flow);
        let needs_frame =
            |block: u32| uses_frame(function, flow, mentions, block) || is_crowded(block);
        let is_wanted = function.settings.optimize != Optimize::Size
            && function.settings.allows(Steps::SHRINK_WRAPPING);
        if !self.is_possible || !is_wanted || !may_be_wrapped(function) || needs_frame(0) {
            return;
        }
        self.spread(function, flow, needs_frame);
        let share = self.trim(function, flow);
        let prologues = self.prologues(flow).count();
        let is_closed = |&block: &u32| {
            self.zone(block) == Zone::Exit
                || flow.edges_to(block).all(|it| self.zone(it.from) == Zone::Bare)
        };
        if share < MIN_SHARE
            || !(1..=MAX_PROLOGUES).contains(&prologues)
            || !self.frameless.iter().all(is_closed)
        {
            self.reset(flow);
        }
    }

    /// Has the frame built at the start.
    pub(super) fn reset(&mut self, flow: &Flow) {
        refill(&mut self.zones, flow.blocks.len(), Zone::Framed);
        self.frameless.clear();
        self.is_refuted = false;
    }

    /// Finds the blocks that no block which needs the frame leads to.
    fn spread(&mut self, function: &Function, flow: &Flow, needs_frame: impl Fn(u32) -> bool) {
        let mut rank = flow.block(0).rank as usize;
        while let Some(block) = flow.order.get(rank) {
            let blocks = flow
                .loop_headed_by(*block)
                .map_or(std::slice::from_ref(block), |it| flow.blocks_of(it));
            rank += blocks.len();
            let sources = flow.edges_to(*block).filter(|edge| !flow.leads_back(edge));
            let is_bare = |edge: &Edge| self.zone(edge.from) == Zone::Bare;
            let size = flow.block(*block).end - flow.block(*block).body;
            let zone = match *block == 0 || sources.clone().any(is_bare) {
                true if sources.clone().all(is_bare) => Zone::Bare,
                true if returns(function, flow, *block) && size <= MAX_EXIT => Zone::Exit,
                _ => continue,
            };
            if !blocks.iter().any(|&block| needs_frame(block)) {
                blocks.iter().for_each(|&block| self.zones[block as usize] = zone);
                self.frameless.extend(blocks);
            }
        }
    }

    /// Drops the blocks that are sure to need the frame later. Returns the share of calls that do not.
    fn trim(&mut self, function: &Function, flow: &Flow) -> f32 {
        let old = std::mem::replace(&mut self.zones, vec![Zone::Framed; flow.blocks.len()]);
        let mut waiting = self.frameless.clone();
        waiting.retain(|&block| returns(function, flow, block));
        let mut share = 0.0;
        while let Some(block) = waiting.pop() {
            if std::mem::replace(&mut self.zones[block as usize], old[block as usize])
                != Zone::Framed
            {
                continue;
            }
            for edge in flow.edges_to(block).filter(|edge| old[edge.from as usize] == Zone::Bare) {
                waiting.push(edge.from);
                share += edge.frequency * f32::from(flow.outgoing(block).is_empty());
            }
        }
        self.frameless.retain(|&block| self.zones[block as usize] != Zone::Framed);
        share
    }
}

fn may_be_wrapped(function: &Function) -> bool {
    let framing = Traits::VARIADIC
        | Traits::CALLS_RETURNS_TWICE
        | Traits::DYNAMIC_STACK
        | Traits::INSPECTS_FRAME
        | Traits::GUARDS_STACK
        | Traits::SAVES_ALL;
    // The loop that probes the stack needs registers.
    function.settings.optimizes()
        && !function.settings.hardening.stack_probes
        && !function.traits.intersects(framing)
        && function.addressed_labels.is_empty()
}

fn returns(function: &Function, flow: &Flow, block: u32) -> bool {
    let block = flow.block(block);
    matches!(function.insts[block.body as usize..block.end as usize], [.., Inst::Return(_)])
}

fn uses_frame(function: &Function, flow: &Flow, mentions: &Mentions, index: u32) -> bool {
    let is_backed = |reg: Reg| matches!(mentions.values[reg.index()].backing, Backing::Incoming(_));
    let is_in_register = |it: &Transfer| matches!(it.place, Place::Reg(_));
    if index == 0 {
        let mut parameters = function.transfers(function.parameters).iter();
        if !parameters.all(|it| is_in_register(it) || it.value.reg().is_none_or(is_backed)) {
            return true;
        }
    }
    let block = flow.block(index);
    function.insts[block.body as usize..block.end as usize].iter().any(|inst| {
        let mut is_needed = match *inst {
            Inst::Call(id) => {
                let call = function.call(id);
                !call.shape.is_tail
                    || !function.transfers(call.arguments).iter().all(is_in_register)
            }
            Inst::Return(results) => !function.transfers(results).iter().all(is_in_register),
            Inst::SymbolAddress { reach, .. } => reach == Reach::TlsGeneralDynamic,
            Inst::Convert { from, to, .. } => [from, to].contains(&Type::F80),
            Inst::Asm(_)
            | Inst::Special { .. }
            | Inst::KeepFrame { .. }
            | Inst::LongJump { .. } => true,
            _ => false,
        };
        function.for_each_input(inst, |it| {
            is_needed |= it.slot().is_some() || it.reg().is_some_and(is_backed)
        });
        is_needed
    })
}
