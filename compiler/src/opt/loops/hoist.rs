//! Moves what is the same in every turn of a loop to before it.

use super::Nest;
use crate::analysis::{Aliases, Context, Frequencies, Location, LoopId, Reach};
use crate::ir::{Access, Promises};
use crate::opt::scalar::answers;
use crate::ssa::{Block, Body, Op, Value};

/// Loops that hold more levels are left alone, so that time stays linear.
const MAX_HEIGHT: u32 = 6;
const MAX_WRITES: usize = 64;

pub(crate) fn run(body: &mut Body, cx: Context) -> bool {
    let Some(nest) = Nest::of(body) else { return false };
    let frequencies = Frequencies::of(body, &cx, &nest.flow, &nest.loops);
    let mut aliases = Aliases::of(body, cx, &nest.flow.order);
    let mut is_changed = false;
    for id in nest.up_to(MAX_HEIGHT) {
        let Some((entry, latch)) = nest.ways(body, id) else { continue };
        let writes = writes_of(body, &mut aliases, nest.loops.blocks(id));
        let mut certainty = Certainty::new(body, &nest, id, latch.block);
        for &block in nest.loops.blocks(id) {
            let is_own = nest.loops.innermost(block) == Some(id);
            let pays = frequencies.of_block(block) > 1.2 * frequencies.of_block(entry.block);
            let hoisted = body[entry.block].values.len();
            certainty.enter(body, &nest, block);
            for index in 0..body[block].values.len() * usize::from(is_own) {
                let value = body[block].values[index];
                let is_certain = certainty.passes(body, cx, value);
                if !pays
                    || body.args(value).iter().any(|&arg| nest.loops.contains(id, body.home(arg)))
                {
                    continue;
                }
                let node = &body[value];
                let may_move = match node.op {
                    Op::Load(stored, Access::Plain, offset) => {
                        let at = aliases.locate(body, node.args[0], offset, stored.size());
                        (is_certain || exists(body, cx, &at))
                            && is_kept(body, &aliases, writes.as_deref(), &at)
                    }
                    Op::Call(_) => match answers::repeatable(body, cx, value) {
                        Some(true) => is_certain && writes.as_ref().is_some_and(Vec::is_empty),
                        Some(false) => is_certain,
                        None => false,
                    },
                    // It follows its call.
                    Op::Result(_) => true,
                    Op::Machine(..) => body.is_movable(node) && is_certain,
                    _ if body.computes_floats(node) && !body.shell.settings.keeps_float_flags() => {
                        body.is_movable(node)
                    }
                    _ => body.is_movable(node) && (is_certain || body.is_harmless(node)),
                };
                if may_move && (matches!(node.op, Op::Result(_)) || cx.may_change()) {
                    body.displace(value, entry.block);
                    body[entry.block].values.push(value);
                }
            }
            if body[entry.block].values.len() > hoisted {
                body.retain(block, |body, value| body.home(value) == block);
                is_changed = true;
            }
        }
    }
    is_changed
}

/// All that `blocks` may change, unless the list is too long.
fn writes_of(body: &Body, aliases: &mut Aliases, blocks: &[Block]) -> Option<Vec<Reach>> {
    let mut writes = Vec::new();
    for &value in blocks.iter().flat_map(|&block| &body[block].values) {
        match aliases.writes(body, value) {
            Reach::Nothing => {}
            _ if writes.len() == MAX_WRITES => return None,
            Reach::Shared if matches!(writes.first(), Some(Reach::Shared)) => {}
            Reach::Shared => writes.insert(0, Reach::Shared),
            other => writes.push(other),
        }
    }
    Some(writes)
}

fn is_kept(body: &Body, aliases: &Aliases, writes: Option<&[Reach]>, at: &Location) -> bool {
    aliases.is_fixed(body, at)
        || writes.is_some_and(|all| !all.iter().any(|it| aliases.touches(body, it, at)))
}

/// Whether `at` can be read at any time.
fn exists(body: &Body, cx: Context, at: &Location) -> bool {
    let size = match body[at.base].op {
        Op::Slot(slot) => Some(body.shell.slots[slot.index()].size),
        Op::Symbol(symbol) => cx.of(symbol).and_then(|known| known.size),
        _ => None,
    };
    size.is_some_and(|size| at.offset >= 0 && at.end() as u64 <= size)
}

/// Goes through a loop's blocks in order, and tells which values are sure to run once it is entered.
pub(super) struct Certainty {
    id: LoopId,
    /// The blocks from which a turn ends, one way or the other.
    ends: Vec<Block>,
    is_on_every_way: bool,
    /// Something has been passed that may never finish.
    may_stall: bool,
}

impl Certainty {
    pub(super) fn new(body: &Body, nest: &Nest, id: LoopId, latch: Block) -> Self {
        let ends = nest.loops.exits(body, id).map(|exit| exit.block).chain([latch]).collect();
        Self { id, ends, is_on_every_way: true, may_stall: false }
    }

    pub(super) fn enter(&mut self, body: &Body, nest: &Nest, block: Block) {
        let position = nest.loops.position(block);
        let closes_cycle = |pred: Block| {
            nest.loops.contains(self.id, pred) && nest.loops.position(pred) >= position
        };
        self.may_stall |= block != nest.header(self.id)
            && body[block].preds.iter().any(|it| closes_cycle(it.block));
        self.is_on_every_way =
            !self.may_stall && self.ends.iter().all(|&end| nest.flow.dominates(block, end));
    }

    #[inline]
    pub(super) fn passes(&mut self, body: &Body, cx: Context, value: Value) -> bool {
        self.may_stall |= match body[value].op {
            Op::Call(_) => !cx.promises(body, value).contains(Promises::RETURNS),
            op => matches!(
                op,
                Op::Asm(_) | Op::Load(_, Access::Volatile, _) | Op::Store(_, Access::Volatile, _)
            ),
        };
        self.is_on_every_way && !self.may_stall
    }
}
