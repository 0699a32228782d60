//! Orders a block's values so that fewer are alive at once.
//!
//! A load, and a value that is read once, waits until it is needed, unless that keeps more of its
//! operands alive than the one value that it saves. Where registers still run out, a load is made
//! again rather than spilled.

use smallvec::SmallVec;

use crate::analysis::{Aliases, Context, Location};
use crate::ir::{Access, BinaryOp, Stored};
use crate::ssa::{Block, Body, Op, Value};
use crate::target::Trait;

/// A shorter block has nothing to gain.
const MIN_VALUES: usize = 8;
/// Limits that keep time and the stack linear.
const MAX_DEPTH: u8 = 16;
const MAX_LOADS: usize = 48;
/// The values of one bank that fit in registers, on a target whose instructions can read memory.
const ROOM: u32 = 13;
/// Reads that are closer than this share a load.
const MIN_GAP: u32 = 8;

/// A value within the block at hand.
#[derive(Clone, Copy, Default)]
struct Life {
    /// How often the block reads it, and the positions of the first and the last read.
    reads: u32,
    first: u32,
    last: u32,
    /// While it waits: the height of the waiting values under it, and how many lives they prolong.
    depth: u8,
    prolongs: u8,
}

struct Orderer<'a> {
    body: &'a mut Body,
    aliases: Aliases<'a>,
    uses: Vec<u32>,
    lives: Vec<Life>,
    /// The values that have a life.
    seen: Vec<Value>,
    order: Vec<Value>,
}

pub(crate) fn run(body: &mut Body, cx: Context) -> bool {
    let flow = body.flow();
    let is_long = |&block: &Block| body[block].values.len() >= MIN_VALUES;
    let blocks = Vec::from_iter(flow.order.iter().copied().filter(is_long));
    if blocks.is_empty() || body.is_reentered() {
        return false;
    }
    let (aliases, uses) = (Aliases::of(body, cx, &flow.order), body.count_uses(&flow.order));
    let (lives, seen, order) = (vec![Life::default(); uses.len()], Vec::new(), Vec::new());
    let mut it = Orderer { body, aliases, uses, lives, seen, order };
    for block in blocks.into_iter().filter(|_| cx.may_change()) {
        it.defer(block);
        if cx.target.has(Trait::RICH_ADDRESSES) && it.order.len() > 2 * ROOM as usize {
            it.reload(block);
        }
    }
    true
}

impl Orderer<'_> {
    fn measure(&mut self, values: &[Value]) {
        self.seen.drain(..).for_each(|it| self.lives[it.index()] = Life::default());
        for (position, &value) in (0..).zip(values) {
            for &arg in self.body.args(value).iter().filter(|&&it| !self.body[it].op.is_leaf()) {
                let life = &mut self.lives[arg.index()];
                if life.reads == 0 {
                    life.first = position;
                    self.seen.push(arg);
                }
                (life.reads, life.last) = (life.reads + 1, position);
            }
        }
    }

    /// The last position at which `value` is alive anyway.
    fn end(&self, value: Value) -> u32 {
        let life = self.lives[value.index()];
        if life.reads < self.uses[value.index()] { u32::MAX } else { life.last }
    }

    fn plain_load(&mut self, value: Value) -> Option<Location> {
        let Op::Load(stored, Access::Plain, offset) = self.body[value].op else { return None };
        Some(self.aliases.locate(self.body, self.body[value].args[0], offset, stored.size()))
    }

    fn defer(&mut self, block: Block) {
        let values = self.body[block].values.clone();
        self.measure(&values);
        self.order.clear();
        let (mut loads, mut flushed) = (Vec::<(Value, Location)>::new(), 0);
        for (position, &value) in values.iter().enumerate() {
            if let Some((depth, prolongs)) = self.may_wait(value) {
                let life = &mut self.lives[value.index()];
                (life.depth, life.prolongs) = (depth, prolongs);
                loads.extend(self.plain_load(value).map(|at| (value, at)));
                if loads.len() > MAX_LOADS {
                    self.release(loads.remove(0).0);
                }
                continue;
            }
            match self.body[value].op {
                op if !op.has_effects() => {}
                Op::Store(..) | Op::Load(..) | Op::Prefetch => {
                    let written = self.aliases.writes(self.body, value);
                    loads.retain(|&(load, at)| {
                        if !self.aliases.outlasts(self.body, &at, &written) {
                            self.release(load);
                        }
                        self.lives[load.index()].depth > 0
                    });
                }
                _ => {
                    values[flushed..position].iter().for_each(|&it| self.release(it));
                    flushed = position;
                }
            }
            self.place(value);
        }
        values[flushed..].iter().for_each(|&it| self.release(it));
        self.body.replace_values(block, &self.order);
    }

    fn may_wait(&self, value: Value) -> Option<(u8, u8)> {
        let (body, life) = (&*self.body, self.lives[value.index()]);
        let node = &body[value];
        let suits = match node.op {
            Op::Load(_, access, _) => access == Access::Plain,
            // These may be halves of what one instruction computes.
            Op::Compare(_) | Op::Binary(BinaryOp::MulHigh | BinaryOp::UMulHigh) => false,
            Op::Binary(op) if op.is_division() => false,
            _ => body.is_movable(node) && self.uses[value.index()] == 1,
        };
        if !suits || life.reads == 0 {
            return None;
        }
        let (mut depth, mut prolongs) = (1, 0);
        for &arg in node.operands().iter().filter(|&&it| !body[it].op.is_leaf()) {
            let under = self.lives[arg.index()];
            let is_read_before = under.first < life.first && under.reads > 1;
            depth = depth.max(under.depth + 1);
            prolongs += match body[arg].op {
                Op::Compare(_) => 2,
                _ if under.depth > 0 && !is_read_before => under.prolongs,
                _ => u8::from(self.end(arg) < life.first),
            };
        }
        (depth <= MAX_DEPTH && prolongs <= 1).then_some((depth, prolongs))
    }

    fn release(&mut self, value: Value) {
        if std::mem::take(&mut self.lives[value.index()].depth) > 0 {
            self.place(value);
        }
    }

    /// The taller operand goes first, so that less is alive while it is computed.
    fn place(&mut self, value: Value) {
        let waiting = self.body.args(value).iter().filter(|it| self.lives[it.index()].depth > 0);
        let mut waiting: SmallVec<[Value; 4]> = waiting.copied().collect();
        waiting.sort_by_key(|it| MAX_DEPTH - self.lives[it.index()].depth);
        waiting.into_iter().for_each(|it| self.release(it));
        self.order.push(value);
    }

    /// For each bank, how many positions before each have more values alive than fit.
    fn crowds(&self, block: Block, values: &[Value]) -> Vec<[u32; 2]> {
        let bank = |value: Value| usize::from(!self.body[value].ty.is_integer());
        let mut changes = vec![[0_i32; 2]; values.len() + 1];
        let earlier = self
            .seen
            .iter()
            .filter(|&&it| self.body.home(it) != block || self.body[it].op == Op::Phi);
        let own = values.iter().enumerate().filter(|it| self.uses[it.1.index()] > 0);
        for (start, &value) in earlier.map(|it| (0, it)).chain(own) {
            changes[start][bank(value)] += 1;
            changes[values.len().min(self.end(value) as usize)][bank(value)] -= 1;
        }
        let (mut alive, mut crowded) = ([0; 2], [0; 2]);
        Vec::from_iter(changes.into_iter().map(|change| {
            for bank in 0..2 {
                alive[bank] += change[bank];
                crowded[bank] += u32::from(alive[bank] > ROOM as i32);
            }
            crowded
        }))
    }

    fn reload(&mut self, block: Block) {
        struct Source {
            load: Value,
            at: Option<Location>,
            /// The latest copy, and where that was last read.
            copy: Value,
            read: u32,
        }
        let values = std::mem::take(&mut self.order);
        self.measure(&values);
        let crowds = self.crowds(block, &values);
        if crowds.last() == Some(&[0; 2]) {
            return;
        }
        let mut sources = Vec::<Source>::new();
        for (position, &value) in (0..).zip(&values) {
            for index in 0..self.body.args(value).len() {
                let arg = self.body.args(value)[index];
                let Some(source) = sources.iter_mut().find(|it| it.load == arg) else { continue };
                let bank = usize::from(!self.body[arg].ty.is_integer());
                if source.at.is_some()
                    && position - source.read >= MIN_GAP
                    && crowds[position as usize][bank] > crowds[source.read as usize][bank]
                {
                    self.body.site = self.body.site_of(value);
                    source.copy = self.body.add(block, self.body[arg]);
                    self.order.push(source.copy);
                }
                (self.body.args_mut(value)[index], source.read) = (source.copy, position);
            }
            self.order.push(value);
            sources.retain(|it| self.lives[it.load.index()].last > position);
            if self.body[value].op.has_effects() {
                let written = self.aliases.writes(self.body, value);
                for source in &mut sources {
                    source.at.take_if(|at| !self.aliases.outlasts(self.body, at, &written));
                }
            } else if matches!(self.body[value].op, Op::Load(Stored::Whole(_), ..))
                && self.lives[value.index()].reads > 1
                && self.end(value) != u32::MAX
                && sources.len() < MAX_LOADS
                && self.is_shared_base(self.body[value].args[0])
            {
                let at = self.plain_load(value);
                sources.push(Source { load: value, at, copy: value, read: position });
            }
        }
        self.body.replace_values(block, &self.order);
    }

    /// Whether keeping `pointer` alive spares more registers than the one that it takes.
    fn is_shared_base(&self, pointer: Value) -> bool {
        self.body[pointer].op.is_leaf()
            || self.uses.get(pointer.index()).is_some_and(|&uses| uses > 2)
    }
}
