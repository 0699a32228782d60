//! Finds where a virtual register holds a value that will be read.
//!
//! Each instruction has two points: `2·position`, during which only the values that outlive it are
//! alive, and the one after, from which its results are. So a result may share a machine register
//! with an operand that dies there.

use std::ops::Range;

use super::{Machine, for_each_wish, tied_operand};
use crate::ir::{Function, Graph, Inst, PhysReg, Reg, refill};

/// A place where a register is read or written.
#[derive(Clone, Copy)]
pub(super) struct Mention {
    position: u32,
    pub(super) block: u32,
    is_def: bool,
    pub(super) wish: Wish,
    /// The index of the register's previous mention.
    previous: Option<u32>,
}

/// The home that would save a move at a mention.
#[derive(Clone, Copy)]
pub(super) enum Wish {
    None,
    Fixed(PhysReg),
    Like(Reg),
}

#[derive(Default)]
pub(super) struct Lifetimes {
    mentions: Vec<Mention>,
    last_mention: Vec<Option<u32>>,
    /// For each block, the last register that was found to have each property.
    marks: Vec<Marks>,
    waiting: Vec<u32>,
}

#[derive(Clone, Copy)]
struct Marks {
    is_mentioned: Reg,
    is_defined: Reg,
    is_live_in: Reg,
    is_live_out: Reg,
}

impl Lifetimes {
    /// Records where each register is mentioned.
    pub(super) fn collect(&mut self, machine: &Machine, function: &Function, graph: &Graph) {
        self.mentions.clear();
        refill(&mut self.last_mention, function.regs.len(), None);
        let none = Reg(u32::MAX);
        let unmarked =
            Marks { is_mentioned: none, is_defined: none, is_live_in: none, is_live_out: none };
        refill(&mut self.marks, graph.blocks.len(), unmarked);

        function.received(function.parameters).for_each(|reg| self.add(reg, (0, 0), true));
        for_each_wish(function, function.parameters, |reg, it| self.wish(reg, Wish::Fixed(it)));
        for (block, positions) in (0..).zip(&graph.blocks) {
            for position in positions.start.max(1)..positions.end {
                self.add_inst(
                    machine,
                    function,
                    &function.insts[position as usize - 1],
                    (position, block),
                );
            }
        }
    }

    #[inline]
    fn add_inst(&mut self, machine: &Machine, function: &Function, inst: &Inst, at: (u32, u32)) {
        function.for_each_use(inst, |reg| self.add(reg, at, false));
        let Some(dst) = inst.dst() else {
            let (inputs, outputs) = function.transfers_of(inst);
            for_each_wish(function, inputs, |reg, it| self.wish(reg, Wish::Fixed(it)));
            function.received(outputs).for_each(|reg| self.add(reg, at, true));
            return for_each_wish(function, outputs, |reg, it| self.wish(reg, Wish::Fixed(it)));
        };
        let constraints = (machine.constraints)(function, inst);
        let tied = tied_operand(inst);
        tied.inspect(|&reg| self.wish(reg, Wish::Like(dst)));
        if let Some((operand, wish)) = constraints.operand_wish {
            operand.reg().inspect(|&reg| self.wish(reg, Wish::Fixed(wish)));
        }
        self.add(dst, at, true);
        self.wish(
            dst,
            constraints.result_wish.map(Wish::Fixed).or(tied.map(Wish::Like)).unwrap_or(Wish::None),
        );
    }

    #[inline]
    fn add(&mut self, reg: Reg, (position, block): (u32, u32), is_def: bool) {
        let previous = self.last_mention[reg.index()].replace(self.mentions.len() as u32);
        self.mentions.push(Mention { position, block, is_def, wish: Wish::None, previous });
    }

    /// Gives the latest mention of `reg` a wish.
    fn wish(&mut self, reg: Reg, wish: Wish) {
        if let Some(last) = self.last_mention[reg.index()] {
            self.mentions[last as usize].wish = wish;
        }
    }

    /// The mentions of `reg`, last first.
    pub(super) fn mentions(&self, reg: Reg) -> impl Iterator<Item = &Mention> + Clone {
        mentions_from(&self.mentions, self.last_mention[reg.index()])
    }

    /// The instructions from the first mention of `reg` to its last.
    pub(super) fn extent(&self, reg: Reg) -> u32 {
        let mut positions = self.mentions(reg).map(|mention| mention.position);
        positions.next().map_or(0, |last| last - positions.last().unwrap_or(last))
    }

    pub(super) fn use_count(&self, reg: Reg) -> u32 {
        self.mentions(reg).filter(|mention| !mention.is_def).count() as u32
    }

    /// Replaces `ranges` with the points at which `reg` is alive, in no order. The marks that it
    /// leaves in the blocks would mislead a second search for the same register.
    pub(super) fn find_ranges(&mut self, graph: &Graph, reg: Reg, ranges: &mut Vec<Range<u32>>) {
        ranges.clear();
        let mentions = mentions_from(&self.mentions, self.last_mention[reg.index()]);
        let points = |block: u32| {
            let positions = &graph.blocks[block as usize];
            2 * positions.start..2 * positions.end
        };
        // A block whose first mention reads the register needs it from its predecessors.
        let mut rest = mentions.clone().peekable();
        while let Some(mention) = rest.next() {
            let marks = &mut self.marks[mention.block as usize];
            marks.is_mentioned = reg;
            if mention.is_def {
                marks.is_defined = reg;
            } else if rest.peek().is_none_or(|earlier| earlier.block != mention.block) {
                marks.is_live_in = reg;
                self.waiting.push(mention.block);
            }
        }
        while let Some(block) = self.waiting.pop() {
            for &predecessor in graph.predecessors(block) {
                let marks = &mut self.marks[predecessor as usize];
                if std::mem::replace(&mut marks.is_live_out, reg) == reg {
                    continue;
                }
                if marks.is_mentioned != reg {
                    add_range(ranges, points(predecessor));
                }
                if marks.is_defined != reg && std::mem::replace(&mut marks.is_live_in, reg) != reg {
                    self.waiting.push(predecessor);
                }
            }
        }
        let mut rest = mentions.peekable();
        while let Some(&&Mention { block, .. }) = rest.peek() {
            let mut end =
                (self.marks[block as usize].is_live_out == reg).then(|| points(block).end);
            while let Some(mention) = rest.next_if(|mention| mention.block == block) {
                let point = 2 * mention.position;
                if mention.is_def {
                    add_range(ranges, point + 1..end.take().unwrap_or(point + 2));
                } else {
                    end = end.or(Some(point));
                }
            }
            end.inspect(|&end| add_range(ranges, points(block).start..end));
        }
    }
}

fn mentions_from(all: &[Mention], last: Option<u32>) -> impl Iterator<Item = &Mention> + Clone {
    let at = |index: Option<u32>| index.map(|index| &all[index as usize]);
    std::iter::successors(at(last), move |mention| at(mention.previous))
}

/// The search mostly runs backwards, so a new range often ends where the last one starts.
fn add_range(ranges: &mut Vec<Range<u32>>, new: Range<u32>) {
    match ranges.last_mut() {
        Some(last) if last.start == new.end => last.start = new.start,
        _ => ranges.push(new),
    }
}
