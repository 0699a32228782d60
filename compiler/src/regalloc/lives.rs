//! Finds where each value is alive that outlasts its block or a call.
//!
//! Each value is followed back from its readers, so the work is the size of the result. When that
//! would not stay linear, as in generated code with thousands of variables, the least used values
//! are not followed at all.

use std::ops::Range;

use super::flow::{Flow, NONE};
use super::mentions::{DEAD, Extent, Mentions, Role};
use crate::ir::{PhysReg, Reg, refill};

/// The edges that may be followed for each step and edge of the function.
const EFFORT: usize = 24;
/// The same, once a huge function has had a million.
const LATER_EFFORT: usize = 5;
/// What each mention costs a value that is in memory, beside the loads and stores that it needs.
const PER_MENTION: f32 = 0.125;

/// A stretch of one block in which a value is alive and does not change.
#[derive(Clone, Copy)]
pub(super) struct Segment {
    pub(super) value: Reg,
    pub(super) block: u32,
    /// It is alive after the step `start`, and up to the step `end`.
    pub(super) start: u32,
    pub(super) end: u32,
    /// The mention that writes it. Without one, it comes from another block.
    pub(super) write: u32,
    /// What reading it costs here if it has no register of its own, in loads.
    pub(super) demand: f32,
    /// The loads that it needs here in a register that the calls destroy, if there are any.
    pub(super) reloads: f32,
    pub(super) is_live_out: bool,
    pub(super) planned: Option<PhysReg>,
}

/// Where a value would save a move.
#[derive(Clone, Copy)]
pub(super) enum Liking {
    Fixed(PhysReg),
    Like(Reg),
}

#[derive(Clone, Copy)]
struct Affinity {
    block: u32,
    liking: Liking,
    next: u32,
}

/// For a block, the last value that was found to have each property.
#[derive(Clone, Copy)]
struct Marks {
    is_mentioned: Reg,
    is_written: Reg,
    is_live_in: Reg,
    is_live_out: Reg,
}

#[derive(Default)]
pub(super) struct Lives {
    /// Sorted by block.
    pub(super) segments: Vec<Segment>,
    unsorted: Vec<Segment>,
    /// For each value, steps between which lies all of its life.
    pub(super) bounds: Vec<(u32, u32)>,
    /// Where each block's run of `segments` starts.
    first_in_block: Vec<u32>,
    affinities: Vec<Affinity>,
    first_affinity: Vec<u32>,
    marks: Vec<Marks>,
    waiting: Vec<u32>,
    lasting: Vec<Reg>,
}

impl Lives {
    pub(super) fn find(&mut self, flow: &Flow, mentions: &mut Mentions) {
        let none = Reg(NONE);
        let unmarked =
            Marks { is_mentioned: none, is_written: none, is_live_in: none, is_live_out: none };
        refill(&mut self.marks, flow.blocks.len(), unmarked);
        refill(&mut self.first_in_block, flow.blocks.len() + 1, 0);
        refill(&mut self.first_affinity, mentions.values.len(), NONE);
        refill(&mut self.bounds, mentions.values.len(), (NONE, 0));
        self.unsorted.clear();
        self.affinities.clear();

        let mut lasting = std::mem::take(&mut self.lasting);
        lasting.clear();
        let all = (0..).map(Reg).zip(&mentions.values);
        lasting.extend(all.filter(|it| it.1.extent != Extent::Local).map(|it| it.0));
        let size = mentions.steps.len() + flow.edges.len();
        let mut effort = (EFFORT * size).min(LATER_EFFORT * size + (1 << 20));
        if lasting.len() * flow.edges.len() > 2 * effort {
            lasting.sort_by_cached_key(|&value| std::cmp::Reverse(merit(flow, mentions, value)));
        } else {
            effort = usize::MAX;
        }
        for &value in &lasting {
            if mentions.values[value.index()].extent == Extent::AcrossBlocks {
                if effort == 0 {
                    self.give_up(mentions, value);
                    continue;
                }
                effort = effort.saturating_sub(self.follow(flow, mentions, value));
            }
            self.cut(mentions, value);
        }
        lasting.iter().for_each(|&value| self.find_affinities(mentions, value));
        self.lasting = lasting;
        self.sort();
    }

    /// Until now, `first_in_block` has counted each block's segments.
    fn sort(&mut self) {
        let mut end = 0;
        for count in &mut self.first_in_block {
            end += *count;
            *count = end;
        }
        self.segments.clone_from(&self.unsorted);
        for segment in &self.unsorted {
            let first = &mut self.first_in_block[segment.block as usize];
            *first -= 1;
            self.segments[*first as usize] = *segment;
        }
    }

    /// The indices of the segments of `block`.
    #[inline]
    pub(super) fn indices(&self, block: u32) -> Range<usize> {
        self.first_in_block[block as usize] as usize
            ..self.first_in_block[block as usize + 1] as usize
    }

    #[inline]
    pub(super) fn in_block(&self, block: u32) -> &[Segment] {
        &self.segments[self.indices(block)]
    }

    /// The segments of the values that come into `block`.
    #[inline]
    pub(super) fn entering(&self, block: u32) -> impl Iterator<Item = &Segment> {
        self.in_block(block).iter().filter(|it| it.write == NONE)
    }

    /// Each liking of `value`, with the block in which it would save the move.
    #[inline]
    pub(super) fn likings(&self, value: Reg) -> impl Iterator<Item = (u32, Liking)> {
        let at = |index: u32| self.affinities.get(index as usize);
        std::iter::successors(at(self.first_affinity[value.index()]), move |it| at(it.next))
            .map(|it| (it.block, it.liking))
    }

    /// Marks the blocks that `value` enters and leaves, and returns how many edges that took.
    fn follow(&mut self, flow: &Flow, mentions: &Mentions, value: Reg) -> usize {
        for mention in mentions.of(value).map(|it| mentions.at(it)) {
            let block = mentions.step(mention.step).block;
            let marks = &mut self.marks[block as usize];
            if mention.role.contains(Role::WRITES) {
                marks.is_written = value;
            } else if marks.is_mentioned != value {
                marks.is_live_in = value;
                self.waiting.push(block);
            }
            marks.is_mentioned = value;
        }
        let mut work = 0;
        while let Some(block) = self.waiting.pop() {
            for edge in flow.edges_to(block) {
                work += 1;
                let marks = &mut self.marks[edge.from as usize];
                if std::mem::replace(&mut marks.is_live_out, value) == value {
                    continue;
                }
                let is_mentioned = marks.is_mentioned == value;
                if marks.is_written != value && marks.is_live_in != value {
                    marks.is_live_in = value;
                    self.waiting.push(edge.from);
                }
                if !is_mentioned {
                    let segment = passing(mentions, value, edge.from);
                    self.finish(mentions, segment, segment.start, true);
                }
            }
        }
        work
    }

    /// Makes the segments of the blocks that mention `value`.
    fn cut(&mut self, mentions: &mut Mentions, value: Reg) {
        let mut index = mentions.values[value.index()].first;
        while index != NONE {
            let mut mention = *mentions.at(index);
            let block = mentions.step(mention.step).block;
            let mut segment = passing(mentions, value, block);
            let block_end = segment.end;
            if mention.role.contains(Role::WRITES) {
                (segment.start, segment.write) = (mention.step, index);
            } else {
                segment.demand = 1.0;
                segment.reloads = mentions.has_call_between(segment.start, mention.step).into();
            }
            while mention.until != DEAD {
                let reload =
                    f32::from(mentions.has_call_between(mention.settled() - 1, mention.until));
                segment.demand += PER_MENTION + reload;
                segment.reloads += reload;
                index = mention.next;
                mention = *mentions.at(index);
            }
            let is_last =
                mentions.all.get(mention.next as usize).is_none_or(|it| it.step >= block_end);
            let is_live_out = is_last && self.marks[block as usize].is_live_out == value;
            if is_live_out {
                mentions.all[index as usize].until = block_end;
            }
            let last = mention.settled() - 1;
            self.finish(mentions, segment, last, is_live_out);
            index = mention.next;
        }
    }

    /// Adds a segment that is last known to be in a register just after the step `last`.
    #[inline]
    fn finish(&mut self, mentions: &Mentions, mut segment: Segment, last: u32, is_live_out: bool) {
        /// The next block may well have a call too, and then one load does for both.
        const LAST_RELOAD: f32 = 0.75;
        if !is_live_out {
            segment.end = last + 1;
        } else if mentions.has_call_between(last, segment.end) {
            segment.reloads += LAST_RELOAD;
        }
        let bounds = &mut self.bounds[segment.value.index()];
        *bounds = (bounds.0.min(segment.start), bounds.1.max(segment.end));
        self.first_in_block[segment.block as usize] += 1;
        self.unsorted.push(Segment { is_live_out, ..segment });
    }

    fn give_up(&mut self, mentions: &mut Mentions, value: Reg) {
        mentions.values[value.index()].extent = Extent::Unknown;
        self.bounds[value.index()] = (0, NONE);
        let mut index = mentions.values[value.index()].first;
        while let Some(&mention) = mentions.all.get(index as usize) {
            let end = mentions.span(mentions.step(mention.step).block).end;
            if mentions.all.get(mention.next as usize).is_none_or(|next| next.step >= end) {
                mentions.all[index as usize].until = end;
            }
            index = mention.next;
        }
    }

    fn find_affinities(&mut self, mentions: &Mentions, value: Reg) {
        for index in mentions.of(value) {
            let mention = mentions.at(index);
            let block = mentions.step(mention.step).block;
            let liking = mention.wish.map(Liking::Fixed).or_else(|| heir(mentions, index));
            match liking {
                Some(Liking::Like(other)) if other == value => {}
                Some(Liking::Like(other)) => {
                    self.like(value, block, Liking::Like(other));
                    self.like(other, block, Liking::Like(value));
                }
                Some(fixed) => self.like(value, block, fixed),
                None => {}
            }
        }
    }

    fn like(&mut self, value: Reg, block: u32, liking: Liking) {
        let first = &mut self.first_affinity[value.index()];
        let next = std::mem::replace(first, self.affinities.len() as u32);
        self.affinities.push(Affinity { block, liking, next });
    }
}

/// The segment of a value that only passes through `block`.
#[inline]
fn passing(mentions: &Mentions, value: Reg, block: u32) -> Segment {
    let steps = mentions.span(block);
    Segment {
        value,
        block,
        start: steps.start,
        end: steps.end,
        write: NONE,
        demand: 0.0,
        reloads: 0.0,
        is_live_out: true,
        planned: None,
    }
}

/// Grows with how much a value is used, and falls with how far apart its mentions are.
fn merit(flow: &Flow, mentions: &Mentions, value: Reg) -> u32 {
    let steps = || mentions.of(value).map(|it| mentions.at(it).step);
    let weight: f32 = steps().map(|step| flow.block(mentions.step(step).block).frequency).sum();
    let length = steps().last().unwrap_or(0) - steps().next().unwrap_or(0);
    // Positive floats are ordered as their bits are.
    (weight / (length as f32 + 1.0).sqrt()).to_bits()
}

/// What a value that dies at `mention` turns into, through temporaries that overwrite one another.
fn heir(mentions: &Mentions, mut mention: u32) -> Option<Liking> {
    const LONGEST_CHAIN: usize = 12;
    for _ in 0..LONGEST_CHAIN {
        let it = mentions.at(mention);
        mention = match (it.until, it.wish) {
            (DEAD, Some(wish)) => return Some(Liking::Fixed(wish)),
            (DEAD, _) if it.role.contains(Role::OVERWRITTEN) => mentions.writes(it.step).next()?,
            _ if it.until == DEAD || mentions.values[it.value.index()].extent != Extent::Local => {
                return None;
            }
            _ => it.next,
        };
        let value = mentions.at(mention).value;
        if mentions.values[value.index()].extent != Extent::Local {
            return Some(Liking::Like(value));
        }
    }
    None
}
