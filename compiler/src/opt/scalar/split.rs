//! Moves structures, unions and arrays from slots into values.
//!
//! A slot qualifies if its address is used only for accesses at constant offsets. It is cut at the
//! edges of all loads and stores, and each piece becomes a variable. Copies and fills have no edges of
//! their own: they pass the pieces on from slot to slot, and then become loads and stores of those.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::analysis::Context;
use crate::ir::{Access, Area, Part, SlotId, Stored, Term, Type};
use crate::ssa::{Binding, Body, Builder, Node, Op, Stage, Value, Variable, Variables, chunks};

/// How many copies a slot's pieces are followed through.
const MAX_ROUNDS: usize = 8;

/// An access to a slot.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Mark {
    offset: u32,
    stored: Stored,
    /// It stores zero, which any pieces can hold.
    is_clearing: bool,
}

impl Mark {
    fn end(&self) -> u32 {
        self.offset + self.stored.size()
    }
}

#[derive(Clone, Copy)]
struct Piece {
    offset: u32,
    stored: Stored,
    variable: Variable,
}

#[derive(Clone, Default)]
struct Slot {
    qualifies: bool,
    marks: Vec<Mark>,
    /// In order. Bytes that are accessed in ways that do not go together have none, and stay in memory.
    pieces: Vec<Piece>,
}

impl Slot {
    /// The pieces that lie wholly within these bytes.
    fn within(&self, offset: u32, size: u32) -> &[Piece] {
        let rest = &self.pieces[self.pieces.partition_point(|it| it.offset < offset)..];
        &rest[..rest.partition_point(|it| it.offset + it.stored.size() <= offset + size)]
    }

    fn cut(&mut self, word: u32) {
        self.marks.sort_unstable_by_key(|it| {
            (
                it.offset,
                it.stored.size(),
                it.stored.ty() as u8,
                it.is_clearing,
                it.stored.extension().map(|it| it as u8),
            )
        });
        self.marks.dedup();
        self.pieces.clear();
        let mut rest = &self.marks[..];
        while let [first, ..] = rest {
            let mut end = first.end();
            let overlaps =
                |it: &&Mark| (it.offset < end).then(|| end = end.max(it.end())).is_some();
            let cluster;
            (cluster, rest) = rest.split_at(rest.iter().take_while(overlaps).count());
            cut_cluster(cluster, word, &mut self.pieces);
        }
    }
}

/// Adds the pieces for marks that overlap each other, unless one that has no bits would be cut.
fn cut_cluster(marks: &[Mark], word: u32, pieces: &mut Vec<Piece>) {
    let mut edges: SmallVec<[u32; 8]> = marks.iter().flat_map(|it| [it.offset, it.end()]).collect();
    edges.sort_unstable();
    edges.dedup();
    let (first, variable) = (pieces.len(), Variable(0));
    for pair in edges.windows(2) {
        let later = &marks[marks.partition_point(|it| it.offset < pair[0])..];
        let exact =
            later.iter().take_while(|it| it.offset == pair[0]).filter(|it| it.end() == pair[1]);
        match exact.max_by_key(|it| (!it.is_clearing, !it.stored.ty().is_integer())) {
            Some(mark) => pieces.push(Piece { offset: mark.offset, stored: mark.stored, variable }),
            None => pieces.extend(chunks(pair[0], pair[1], word).map(|(offset, stored)| Piece {
                offset,
                stored,
                variable,
            })),
        }
    }
    let is_served = |mark: &Mark| {
        let piece = pieces[first + pieces[first..].partition_point(|it| it.offset < mark.offset)];
        mark.stored.size() <= word
            || piece.stored == mark.stored
            || mark.is_clearing && pieces[first..].iter().all(|it| it.stored.ty() != Type::F80)
    };
    if !marks.iter().all(is_served) {
        pieces.truncate(first);
    }
}

/// The slot that `pointer` leads into, and the offset there.
#[inline]
fn slot_at(body: &Body, pointer: Value) -> Option<(SlotId, i64)> {
    let (base, offset) = body.base_and_offset(pointer);
    if let Op::Slot(slot) = body[base].op { Some((slot, offset)) } else { None }
}

struct Survey {
    slots: Vec<Slot>,
    /// The copies and fills that involve a slot.
    blocks: Vec<Value>,
}

impl Survey {
    fn of(body: &mut Body) -> Self {
        let is_open = |slot: &crate::ir::Slot| {
            matches!(slot.area, Area::Local { .. }) && (1..1 << 30).contains(&slot.size)
        };
        let slots =
            body.shell.slots.iter().map(|it| Slot { qualifies: is_open(it), ..Slot::default() });
        let mut survey = Self { slots: slots.collect(), blocks: Vec::new() };
        for &block in &body.flow().order {
            body[block].phis.iter().for_each(|&phi| survey.pin(body, body.args(phi)));
            body[block].values.iter().for_each(|&value| survey.note(body, value));
            if body[block].control != Value::NONE {
                survey.pin(body, &[body[block].control]);
            }
        }
        survey
    }

    #[inline]
    fn pin(&mut self, body: &Body, pointers: &[Value]) {
        for (slot, _) in pointers.iter().filter_map(|&pointer| slot_at(body, pointer)) {
            self.slots[slot.index()].qualifies = false;
        }
    }

    #[inline]
    fn note(&mut self, body: &Body, value: Value) {
        let (op, args) = (body[value].op, body.args(value));
        match op {
            Op::Load(stored, Access::Plain, offset) | Op::Store(stored, Access::Plain, offset) => {
                if let Some((slot, offset)) = self.check(body, args[0], offset, stored.size()) {
                    let is_clearing = args.get(1).is_some_and(|&it| body.bits(it) == Some(0));
                    self.slots[slot.index()].marks.push(Mark { offset, stored, is_clearing });
                }
                self.pin(body, &args[1..]);
            }
            Op::Copy(size) | Op::Fill(size) => {
                let (pointers, rest) = args.split_at(if op == Op::Copy(size) { 2 } else { 1 });
                if pointers.iter().filter_map(|&it| self.check(body, it, 0, size)).count() > 0 {
                    self.blocks.push(value);
                }
                self.pin(body, rest);
            }
            _ if slot_at(body, value).is_some() => {}
            _ => self.pin(body, args),
        }
    }

    /// Where an access is, if it lies within a slot that qualifies so far.
    fn check(
        &mut self,
        body: &Body,
        pointer: Value,
        offset: i32,
        size: u32,
    ) -> Option<(SlotId, u32)> {
        let (slot, start) = slot_at(body, pointer)?;
        let offset = u32::try_from(start.wrapping_add(offset.into())).ok();
        let offset = offset
            .filter(|&it| u64::from(it) + u64::from(size) <= body.shell.slots[slot.index()].size);
        self.slots[slot.index()].qualifies &= offset.is_some();
        Some((slot, offset?)).filter(|_| self.slots[slot.index()].qualifies)
    }

    fn place(&self, body: &Body, pointer: Value) -> Option<(usize, u32)> {
        let (slot, offset) = slot_at(body, pointer)?;
        self.slots[slot.index()].qualifies.then_some((slot.index(), offset as u32))
    }

    /// Returns the number of pieces.
    fn cut(&mut self, body: &Body) -> usize {
        let qualified = self.slots.iter_mut().filter(|slot| slot.qualifies);
        qualified.map(|slot| (slot.cut(body.word.size()), slot.pieces.len()).1).sum()
    }

    /// Gives both sides of each copy the same pieces.
    fn spread(&mut self, body: &Body) {
        let mut count = self.cut(body);
        for _ in 0..MAX_ROUNDS {
            for &copy in &self.blocks {
                let Node { op: Op::Copy(size), args: [to, from, _], .. } = body[copy] else {
                    continue;
                };
                let (Some(to), Some(from)) = (self.place(body, to), self.place(body, from)) else {
                    continue;
                };
                for ((source, start), (sink, shift)) in [(to, from), (from, to)] {
                    let mark = |it: &Piece| Mark {
                        offset: it.offset - start + shift,
                        stored: it.stored,
                        is_clearing: false,
                    };
                    let marks: SmallVec<[Mark; 8]> =
                        self.slots[source].within(start, size).iter().map(mark).collect();
                    self.slots[sink].marks.extend(marks);
                }
            }
            if std::mem::replace(&mut count, self.cut(body)) == count {
                break;
            }
        }
    }

    /// Turns a copy or a fill into loads and stores, if it involves a slot that qualifies.
    fn expand(&self, b: &mut Builder, value: Value) -> Option<()> {
        let Node { op: op @ (Op::Copy(size) | Op::Fill(size)), args: [to, source, _], .. } =
            b[value]
        else {
            return None;
        };
        let is_copy = op == Op::Copy(size);
        let (slot, start) = self.place(b, to).or(self.place(b, source).filter(|_| is_copy))?;
        let is_wide = b.word == Type::I64 && (is_copy || b.bits(source) == Some(0));
        let largest = if is_wide { 16 } else { b.word.size() };
        // The x87 would not copy a `long double` bit for bit.
        let suits = |it: &&Piece| {
            it.stored.ty() != Type::F80 && (is_copy || is_wide || b.has_bits(it.stored))
        };
        let (mut moves, mut done) = (Vec::new(), 0);
        for piece in self.slots[slot].within(start, size).iter().filter(suits) {
            moves.extend(
                chunks(done, piece.offset - start, largest)
                    .chain([(piece.offset - start, piece.stored)]),
            );
            done = piece.offset - start + piece.stored.size();
        }
        for (offset, stored) in moves.into_iter().chain(chunks(done, size, largest)) {
            let moved = match is_copy {
                true => {
                    b.make(Op::Load(stored, Access::Plain, offset as i32), stored.ty(), &[source])
                }
                false => b.repeat(source, stored).expect("the piece was chosen to suit the fill"),
            };
            b.make(Op::Store(stored, Access::Plain, offset as i32), Type::I32, &[to, moved]);
        }
        Some(())
    }

    /// The slot, the offset, the kind and the pieces of a load or store that is to go.
    #[inline]
    fn access(&self, body: &Body, value: Value) -> Option<(SlotId, u32, Stored, &[Piece])> {
        let (Op::Load(stored, _, offset) | Op::Store(stored, _, offset)) = body[value].op else {
            return None;
        };
        let (slot, start) = self.place(body, body[value].args[0])?;
        let offset = start.wrapping_add(offset as u32);
        let pieces = self.slots[slot].within(offset, stored.size());
        (!pieces.is_empty()).then_some((SlotId(slot as u32), offset, stored, pieces))
    }
}

pub(crate) fn run(body: &mut Body, cx: Context, stage: Stage) -> bool {
    if body.shell.slots.iter().all(|slot| slot.size == 0) {
        return false;
    }
    let mut survey = Survey::of(body);
    if !survey.slots.iter().any(|slot| slot.qualifies) || !cx.may_change() {
        return false;
    }
    if body.is_reentered() {
        return forward_constants(&mut Builder::new(body, cx, stage), survey);
    }
    let flow = body.flow();
    if !survey.blocks.is_empty() {
        survey.spread(body);
        let mut b = Builder::new(body, cx, stage);
        let mut homes = Vec::from_iter(survey.blocks.iter().map(|&value| b.home(value)));
        homes.dedup();
        for block in homes {
            b.rewrite(block, |b, value| survey.expand(b, value).unwrap_or_else(|| b.keep(value)));
        }
        survey = Survey::of(body);
    }
    let is_changed = survey.cut(body) > 0;
    if is_changed {
        promote(&mut Builder::new(body, cx, stage), &mut survey, Variables::new(flow));
    }
    for (slot, surveyed) in
        body.shell.slots.iter_mut().zip(&survey.slots).filter(|it| it.1.qualifies)
    {
        if surveyed
            .marks
            .iter()
            .all(|mark| !surveyed.within(mark.offset, mark.stored.size()).is_empty())
        {
            (slot.size, slot.align) = (0, 1);
        }
    }
    is_changed
}

/// Where variables have to stay in memory, one that is only ever given one constant need not be read.
fn forward_constants(b: &mut Builder, mut survey: Survey) -> bool {
    for &value in &survey.blocks {
        slot_at(b, b.args(value)[0]).inspect(|it| survey.slots[it.0.index()].qualifies = false);
    }
    survey.cut(b);
    let (flow, mut contents, mut is_changed) = (b.flow.clone(), FxHashMap::default(), false);
    for &value in flow.order.iter().flat_map(|&block| &b[block].values) {
        if let (Op::Store(..), Some((slot, _, stored, pieces))) =
            (b[value].op, survey.access(b, value))
        {
            let given = b[value].args[1];
            let content = (b[given].op.is_leaf() && pieces.len() == 1).then_some((given, stored));
            for piece in pieces {
                let known = contents.entry((slot, piece.offset)).or_insert(content);
                *known = content.filter(|_| content == *known);
            }
        }
    }
    for &block in &flow.order {
        b.rewrite(block, |b, value| {
            let known = match (b[value].op, survey.access(b, value)) {
                (Op::Load(..), Some((slot, offset, wanted, [_]))) => {
                    let content = contents.get(&(slot, offset)).copied().flatten();
                    content.and_then(|(given, stored)| b.extract(given, stored, 0, wanted))
                }
                _ => None,
            };
            is_changed |= known.is_some();
            match known {
                Some(known) => b.forward(value, known),
                None => b.keep(value),
            }
        });
    }
    is_changed
}

fn promote(b: &mut Builder, survey: &mut Survey, mut variables: Variables) {
    let (flow, mut parts) = (b.flow.clone(), Vec::new());
    let moves = |slot: SlotId| {
        survey.slots.get(slot.index()).is_some_and(|it| it.qualifies && !it.pieces.is_empty())
    };
    let described = b.shell.outline.as_mut().map(|it| it.vacate(moves)).unwrap_or_default();
    for (slot, surveyed) in (0..).map(SlotId).zip(&mut survey.slots).filter(|it| it.1.qualifies) {
        for piece in &mut surveyed.pieces {
            piece.variable = variables.declare(piece.stored.ty());
            let size = piece.stored.size() as u16;
            let known = described.get(&slot).zip(u16::try_from(piece.offset).ok());
            parts.push(known.map(|(&variable, offset)| Part { variable, offset, size }));
        }
    }
    let mut is_involved = vec![false; b.block_count()];
    for &block in &flow.order {
        for &value in &b[block].values {
            for piece in survey.access(b, value).map_or(&[][..], |it| it.3) {
                is_involved[block.index()] = true;
                match b[value].op {
                    Op::Load(..) => variables.note_read(piece.variable, block),
                    _ => variables.note_write(piece.variable, block),
                }
            }
        }
    }
    variables.place_merges(b);
    let mut bound = Vec::new();
    for &block in &flow.order {
        variables.enter(block);
        if !is_involved[block.index()] {
            continue;
        }
        b.rewrite(block, |b, value| {
            let Some((_, offset, stored, pieces)) = survey.access(b, value) else {
                return b.keep(value);
            };
            if let Op::Load(..) = b[value].op {
                let loaded = load(b, &mut variables, (offset, stored), pieces);
                return b.forward(value, loaded);
            }
            let whole = b.resolve(b[value].args[1]);
            for piece in pieces {
                let part = b.extract(whole, stored, piece.offset - offset, piece.stored);
                let part = part.expect("the slot was cut to suit each store");
                variables.write(piece.variable, part);
                let (position, term) = (b.position() as u32, Some(Term::of(part)));
                let known = parts[piece.variable.0 as usize];
                bound.extend(known.map(|part| Binding { position, part, term }));
            }
        });
        if !bound.is_empty() {
            b.bind_all(block, bound.drain(..));
        }
    }
    variables.finish(b, |variable| parts[variable.0 as usize]);
}

fn load(
    b: &mut Builder,
    variables: &mut Variables,
    (offset, stored): (u32, Stored),
    pieces: &[Piece],
) -> Value {
    let read = |it: &Piece| (it.offset - offset, it.stored, variables.read(b, it.variable));
    match pieces.iter().map(read).collect::<SmallVec<[_; 8]>>()[..] {
        [(_, held, value)] if held == stored => value,
        ref parts => b.compose(stored, parts),
    }
}
