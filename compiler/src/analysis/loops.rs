//! The natural loops and their nesting. A cycle with several entries is no loop.

use std::ops::Range;

use super::Flow;
use crate::ssa::{Block, Body, Edge};

/// Inner loops have lower numbers than the loops around them.
pub(crate) type LoopId = usize;

#[derive(Clone, Debug)]
pub(crate) struct Loop {
    pub(crate) header: Block,
    pub(crate) parent: Option<LoopId>,
    /// How many levels of loops it holds.
    pub(crate) height: u32,
    /// Its part of [`Loops::sequence`].
    pub(crate) span: Range<usize>,
}

#[derive(Debug, Default)]
pub(crate) struct Loops {
    pub(crate) all: Vec<Loop>,
    /// The blocks in the flow's order, but with those of each loop together.
    pub(crate) sequence: Vec<Block>,
    /// Each block's innermost loop, and its index in the sequence.
    places: Vec<(Option<u32>, u32)>,
}

impl Loops {
    pub(crate) fn of(body: &Body, flow: &Flow) -> Self {
        let mut loops =
            Self { places: vec![(None, u32::MAX); body.block_count()], ..Self::default() };
        let (mut work, mut outermost) = (Vec::new(), Vec::new());
        for &header in flow.order.iter().rev() {
            let preds = body[header].preds.iter().map(|pred| pred.block);
            work.extend(preds.filter(|&pred| flow.dominates(header, pred)));
            if !work.is_empty() {
                loops.collect(body, header, &mut work, &mut outermost);
            }
        }
        loops.arrange(flow);
        loops
    }

    /// Walks back from the latches in `work`. Until the loops are arranged, a span ends at its length.
    fn collect(
        &mut self,
        body: &Body,
        header: Block,
        work: &mut Vec<Block>,
        outermost: &mut Vec<LoopId>,
    ) {
        let id = self.all.len();
        self.all.push(Loop { header, parent: None, height: 0, span: 0..1 });
        outermost.push(id);
        self.places[header.index()].0 = Some(id as u32);
        while let Some(mut block) = work.pop() {
            if let Some(mut inner) = self.innermost(block) {
                while outermost[inner] != inner {
                    outermost[inner] = outermost[outermost[inner]];
                    inner = outermost[inner];
                }
                if inner == id {
                    continue;
                }
                (outermost[inner], self.all[inner].parent) = (id, Some(id));
                self.all[id].height = self.all[id].height.max(self.all[inner].height + 1);
                self.all[id].span.end += self.all[inner].span.end;
                block = self.all[inner].header;
            } else {
                self.places[block.index()].0 = Some(id as u32);
                self.all[id].span.end += 1;
            }
            work.extend(body[block].preds.iter().map(|pred| pred.block));
        }
    }

    fn arrange(&mut self, flow: &Flow) {
        self.sequence = flow.order.clone();
        // The next free index within each loop, and last that outside all loops.
        let mut next = vec![0; self.all.len() + 1];
        for &block in &flow.order {
            let inner = self.innermost(block);
            if let Some(id) = inner.filter(|&id| self.all[id].header == block) {
                let (parent, length) =
                    (self.all[id].parent.unwrap_or(self.all.len()), self.all[id].span.end);
                self.all[id].span = next[parent]..next[parent] + length;
                next[id] = next[parent];
                next[parent] += length;
            }
            let index = &mut next[inner.unwrap_or(self.all.len())];
            self.sequence[*index] = block;
            self.places[block.index()].1 = *index as u32;
            *index += 1;
        }
    }

    #[inline]
    pub(crate) fn innermost(&self, block: Block) -> Option<LoopId> {
        Some(self.places.get(block.index())?.0? as LoopId)
    }

    /// The block's index in the sequence.
    #[inline]
    pub(crate) fn position(&self, block: Block) -> usize {
        self.places[block.index()].1 as usize
    }

    /// A block that is younger than this analysis lies in no loop.
    #[inline]
    pub(crate) fn contains(&self, id: LoopId, block: Block) -> bool {
        self.places
            .get(block.index())
            .is_some_and(|it| self.all[id].span.contains(&(it.1 as usize)))
    }

    /// The header first. Those of inner loops are included.
    pub(crate) fn blocks(&self, id: LoopId) -> &[Block] {
        &self.sequence[self.all[id].span.clone()]
    }

    pub(crate) fn headed_by(&self, block: Block) -> Option<LoopId> {
        self.innermost(block).filter(|&id| self.all[id].header == block)
    }

    /// The edges out of the loop, as they leave their blocks.
    pub(crate) fn exits<'a>(
        &'a self,
        body: &'a Body,
        id: LoopId,
    ) -> impl Iterator<Item = Edge> + 'a {
        self.blocks(id).iter().flat_map(move |&block| {
            let outward =
                (0..).zip(&body[block].succs).filter(move |it| !self.contains(id, it.1.block));
            outward.map(move |(index, _)| Edge { block, index })
        })
    }
}
