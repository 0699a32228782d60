//! What memory is known to hold at one point of a sweep, from the loads and stores before it.
//!
//! The list is short, so that time stays linear. At a join it keeps what all ways agree on, and what
//! a phi could merge; at the head of a loop it starts empty, and hoisting sees to the rest.

use std::ops::Range;

use smallvec::SmallVec;

use super::answers::Answers;
use crate::analysis::{Aliases, Facts, Location, Reach};
use crate::ir::{Access, Library, Stored};
use crate::ssa::{Block, Body, Builder, Node, Op, Value};

const MAX_ENTRIES: usize = 32;
const MAX_MERGED: usize = 4;
const MAX_MERGE_DEPTH: u8 = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Content {
    Loaded(Value),
    Stored(Value),
    /// An index into [`Available::merges`].
    Merged(u32),
    /// Each byte is this value's lowest.
    Filled(Value),
    /// The bytes of the constant object at this address.
    Copied(Value),
}

#[derive(Clone, Copy)]
struct Entry {
    at: Location,
    stored: Stored,
    content: Content,
}

/// A phi that is made when a load wants it.
struct Merge {
    block: Block,
    contents: SmallVec<[Content; MAX_MERGED]>,
    depth: u8,
    phi: Option<Value>,
}

pub(super) struct Available<'a> {
    aliases: Aliases<'a>,
    entries: Vec<Entry>,
    /// The entries at the end of each block that is done, within `kept`.
    at_end: Vec<Option<Range<u32>>>,
    kept: Vec<Entry>,
    /// Where in `kept` the entries lie, while they have not changed.
    source: Option<Range<u32>>,
    merges: Vec<Merge>,
    pub(super) answers: Answers,
}

impl<'a> Available<'a> {
    pub(super) fn new(aliases: Aliases<'a>, blocks: usize) -> Self {
        let (entries, kept, merges) = Default::default();
        let (at_end, answers) = (vec![None; blocks], Answers::new(blocks));
        Self { aliases, entries, at_end, kept, source: None, merges, answers }
    }

    pub(super) fn enter(&mut self, body: &Body, block: Block) {
        self.answers.enter(body, block);
        let Self { entries, at_end, kept, merges, source, .. } = self;
        let preds = &body[block].preds;
        let of = |pred: Block| {
            at_end[pred.index()].clone().map(|it| &kept[it.start as usize..it.end as usize])
        };
        entries.clear();
        *source = None;
        if body.is_reentered()
            || preds.iter().any(|pred| of(pred.block).is_none_or(<[_]>::is_empty))
        {
            return;
        }
        let Some((first, others)) = preds.split_first() else { return };
        entries.extend_from_slice(of(first.block).unwrap_or_default());
        if others.iter().all(|other| at_end[other.block.index()] == at_end[first.block.index()]) {
            return *source = at_end[first.block.index()].clone();
        }
        entries.retain_mut(|entry| {
            let mut contents = SmallVec::<[Content; MAX_MERGED]>::from_slice(&[entry.content]);
            for other in others {
                let mut candidates = of(other.block).unwrap_or_default().iter();
                match candidates.find(|it| it.at == entry.at && it.stored.ty() == entry.stored.ty())
                {
                    Some(it) if preds.len() <= MAX_MERGED => contents.push(it.content),
                    Some(it) if it.content == entry.content => {}
                    _ => return false,
                }
            }
            if contents.iter().all(|&content| content == entry.content) {
                return true;
            }
            let depth = contents.iter().fold(0, |depth, content| match *content {
                Content::Merged(index) => depth.max(merges[index as usize].depth),
                Content::Filled(_) | Content::Copied(_) => MAX_MERGE_DEPTH,
                _ => depth,
            });
            entry.content = Content::Merged(merges.len() as u32);
            merges.push(Merge { block, contents, depth: depth + 1, phi: None });
            depth < MAX_MERGE_DEPTH
        });
    }

    pub(super) fn leave(&mut self, block: Block) {
        self.answers.leave(block);
        self.at_end[block.index()] = self.source.take().or_else(|| {
            let start = self.kept.len() as u32;
            self.kept.extend_from_slice(&self.entries);
            Some(start..self.kept.len() as u32)
        });
    }

    /// Takes note of the next value of the block, and replaces it if it is a load of something known.
    #[inline]
    pub(super) fn pass(&mut self, b: &mut Builder, value: Value) {
        let Node { op, args: [pointer, operand, _], .. } = b[value];
        match op {
            Op::Load(stored, Access::Plain, offset) => {
                let at = self.aliases.locate(b, pointer, offset, stored.size());
                match self.find(b, &at, stored) {
                    Some(known) => b.forward(value, known),
                    None => self.add(Entry { at, stored, content: Content::Loaded(value) }),
                }
            }
            _ if op.has_effects() => {
                let written = self.aliases.writes(b, value);
                if !matches!(written, Reach::Nothing) {
                    self.answers.note_write();
                    self.forget(b, &written);
                }
                let entry = match (op, written) {
                    (Op::Store(stored, Access::Plain, _), Reach::At(at)) => {
                        Some(Entry { at, stored, content: Content::Stored(operand) })
                    }
                    _ => self.block_written(b, value),
                };
                entry.inspect(|&entry| self.add(entry));
            }
            _ => {}
        }
    }

    /// What a fill, or a copy of a constant, leaves behind. A large one is a call.
    fn block_written(&mut self, b: &Builder, value: Value) -> Option<Entry> {
        let (function, to, source, size) = match (b[value].op, b.args(value)) {
            (Op::Fill(size), &[to, byte]) => (Library::Memset, to, byte, size),
            (Op::Copy(size), &[to, from]) => (Library::Memcpy, to, from, size),
            (Op::Call(id), &[_, to, source, size]) => {
                (b.shell.call(id).shape.library?, to, source, b.bits(size)?.try_into().ok()?)
            }
            _ => return None,
        };
        let content = match function {
            Library::Memset => Content::Filled(source),
            Library::Memcpy => b.cx.contents(b, source).map(|_| Content::Copied(source))?,
            _ => return None,
        };
        Some(Entry { at: self.aliases.locate(b, to, 0, size), stored: Stored::U8, content })
    }

    fn forget(&mut self, body: &Body, written: &Reach) {
        let (count, rest) = (self.entries.len(), self.rest_of_fill(written));
        match written {
            Reach::Shared if body.is_reentered() => self.entries.clear(),
            _ => self.entries.retain(|entry| !self.aliases.touches(body, written, &entry.at)),
        }
        if self.entries.len() != count {
            self.source = None;
        }
        rest.into_iter().flatten().filter(|it| it.at.size > 0).for_each(|it| self.add(it));
    }

    /// The parts on both sides of a write into filled memory.
    #[inline]
    fn rest_of_fill(&self, written: &Reach) -> Option<[Entry; 2]> {
        let Reach::At(hole) = written else { return None };
        let is_around =
            |it: &&Entry| matches!(it.content, Content::Filled(_)) && it.at.covers(hole);
        let fill = *self.entries.iter().rfind(is_around)?;
        let part = |offset: i64, end: i64| Entry {
            at: Location { offset, size: (end - offset) as u32, ..fill.at },
            ..fill
        };
        Some([part(fill.at.offset, hole.offset), part(hole.end(), fill.at.end())])
    }

    fn add(&mut self, entry: Entry) {
        if self.entries.len() == MAX_ENTRIES {
            self.entries.remove(0);
        }
        self.entries.push(entry);
        self.source = None;
    }

    fn find(&mut self, b: &mut Builder, at: &Location, wanted: Stored) -> Option<Value> {
        // Part of a loaded value is cheaper to load again than to take out.
        let serves = |entry: &&Entry| {
            entry.at.covers(at)
                && (entry.at.size == at.size
                    || !matches!(entry.content, Content::Loaded(_) | Content::Merged(_)))
        };
        let entry = *self.entries.iter().rfind(serves).filter(|_| b.cx.may_change())?;
        let offset = i32::try_from(at.offset - entry.at.offset).ok()?;
        match entry.content {
            Content::Filled(byte) => b.repeat(byte, wanted),
            Content::Copied(from) => {
                Some(b.make(Op::Load(wanted, Access::Plain, offset), wanted.ty(), &[from]))
            }
            content => {
                let value = self.value_of(b, content);
                b.extract(value, entry.stored, offset as u32, wanted)
            }
        }
    }

    fn value_of(&mut self, b: &mut Builder, content: Content) -> Value {
        let index = match content {
            Content::Loaded(value) | Content::Stored(value) => return value,
            Content::Filled(_) | Content::Copied(_) => unreachable!("a block is never merged"),
            Content::Merged(index) => index as usize,
        };
        self.merges[index].phi.unwrap_or_else(|| {
            let Merge { block, ref contents, .. } = self.merges[index];
            let args = contents.clone().into_iter().map(|content| self.value_of(b, content));
            let args: SmallVec<[Value; MAX_MERGED]> = args.collect();
            let phi = b.body.new_phi(block, b.body[args[0]].ty, &args);
            if b[phi].ty.is_integer() {
                // What is known here of an argument need not hold on the way that it came by.
                let facts = args.iter().map(|&arg| Facts::estimate(b, arg, 0)).reduce(Facts::or);
                facts.inspect(|&facts| b.knowledge.define(phi, facts));
            }
            *self.merges[index].phi.insert(phi)
        })
    }
}
