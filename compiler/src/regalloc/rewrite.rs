//! Puts the function together again, with the scan's edits among its instructions.
//!
//! Code for an edge goes before the jump or after the branch that the edge belongs to. Any other edge
//! gets a *detour*: a new block just before its target if nothing runs into that, or else at the end.

use rustc_hash::FxHashMap;

use super::Allocation;
use super::flow::{Edge, Flow};
use super::mentions::{Backing, DEAD, Mentions};
use super::names::Names;
use super::scan::{Action, Edit, Scan};
use super::wrap::{Wrap, Zone};
use crate::ir::{Framing, Function, Inst, Label, Note, ONCE, Type, refill};

#[derive(Default)]
pub(super) struct Buffers {
    old: Vec<Inst>,
    old_notes: Vec<(u32, Note)>,
    /// The label of each edge's detour, until that is placed.
    detours: Vec<Option<Label>>,
}

pub(super) struct Rewriter<'a> {
    pub(super) function: &'a mut Function,
    pub(super) flow: &'a Flow,
    pub(super) mentions: &'a Mentions,
    pub(super) scan: &'a Scan,
    pub(super) wrap: &'a Wrap,
    pub(super) names: &'a mut Names,
    pub(super) allocation: &'a mut Allocation,
    pub(super) buffers: &'a mut Buffers,
    /// Whether the last instruction runs with a frame.
    pub(super) has_frame: bool,
}

impl Rewriter<'_> {
    pub(super) fn run(&mut self) {
        let flow = self.flow;
        std::mem::swap(&mut self.function.insts, &mut self.buffers.old);
        self.function.insts.clear();
        self.buffers.old_notes = std::mem::take(&mut self.function.notes);
        self.copy_notes(0);
        let addresses = self.make_detours();
        self.assume(self.wrap.zone(0));
        for block in 0..flow.blocks.len() as u32 {
            if self.function.insts.last().is_some_and(|last| !last.falls_through()) {
                let edges = flow.incoming(block).iter().map(|&edge| edge as usize);
                let waiting = edges.filter(|&edge| self.buffers.detours[edge].is_some());
                let hottest = waiting.max_by_key(|&edge| flow.edges[edge].frequency.to_bits());
                hottest.inspect(|&edge| self.detour(edge, Some(block)));
            }
            self.block(block);
        }
        (0..flow.edges.len()).for_each(|edge| self.detour(edge, None));
        if !addresses.is_empty() {
            let Function { insts, addressed_labels, .. } = &mut *self.function;
            let in_code = insts.iter_mut().filter_map(|inst| match inst {
                Inst::LabelAddress { label, .. } => Some(label),
                _ => None,
            });
            for label in in_code.chain(addressed_labels.iter_mut().map(|it| &mut it.0)) {
                *label = *addresses.get(label).unwrap_or(label);
            }
        }
    }

    /// Leads the edges that need it to new labels. Returns those that replace addressed ones.
    fn make_detours(&mut self) -> FxHashMap<Label, Label> {
        let flow = self.flow;
        refill(&mut self.buffers.detours, flow.edges.len(), None);
        let (mut addresses, mut labels) = <(FxHashMap<_, _>, FxHashMap<_, _>)>::default();
        for (index, block) in (0..).zip(&flow.blocks).filter(|it| it.1.body < it.1.end) {
            let mut last = self.buffers.old[block.end as usize - 1];
            if matches!(last, Inst::Jump(_)) {
                continue;
            }
            for edge in flow.outgoing(index).filter(|&edge| !flow.edges[edge].falls) {
                let it = &flow.edges[edge];
                if self.scan.edits_on(edge).next().is_some()
                    || self.builds_on(it)
                    || self.returns_on(it)
                {
                    let label = self.function.new_label();
                    self.buffers.detours[edge] = Some(label);
                    labels.extend(flow.block(it.to).label.map(|old| (old, label)));
                }
            }
            if labels.is_empty() {
                continue;
            }
            let labels = std::mem::take(&mut labels);
            let retarget = |label: &mut Label| *label = *labels.get(label).unwrap_or(label);
            match &mut last {
                Inst::Branch { target, .. } => retarget(target),
                Inst::Switch { switch, .. } => {
                    self.function.switches[switch.index()].targets_mut().for_each(retarget)
                }
                Inst::Asm(id) => {
                    self.function.asms[id.index()].labels.iter_mut().for_each(retarget)
                }
                _ => addresses.extend(&labels),
            }
            self.buffers.old[block.end as usize - 1] = last;
        }
        addresses
    }

    /// Whether the prologue goes on `edge`, since its target has other ways in.
    fn builds_on(&self, edge: &Edge) -> bool {
        self.wrap.builds_frame(edge) && self.flow.incoming(edge.to).len() > 1
    }

    fn returns_on(&self, edge: &Edge) -> bool {
        self.wrap.zone(edge.from) == Zone::Bare && self.wrap.zone(edge.to) == Zone::Exit
    }

    fn block(&mut self, index: u32) {
        let (flow, block) = (self.flow, self.flow.block(index));
        for position in block.start..block.body {
            self.push(self.buffers.old[position as usize]);
            self.copy_notes(position + 1);
        }
        match flow.incoming(index) {
            &[edge] if self.wrap.builds_frame(&flow.edges[edge as usize]) => {
                self.assume(Zone::Bare);
                self.build_frame();
            }
            _ => self.assume(self.wrap.zone(index)),
        }
        self.body(index);
        let last = self.buffers.old[block.body as usize..block.end as usize].last();
        let is_jump = matches!(last, Some(Inst::Jump(_)));
        if let Some(edge) =
            flow.outgoing(index).next().filter(|&it| is_jump || flow.edges[it].falls)
        {
            self.follow(edge, (!is_jump).then_some(index + 1));
        }
    }

    /// The instructions of a block and its edits, without a jump at the end.
    fn body(&mut self, index: u32) {
        let (scan, block) = (self.scan, self.flow.block(index));
        let mut edits = scan.edits_in(index).peekable();
        for position in block.body..block.end {
            while let Some(edit) = edits.next_if(|edit| edit.position <= position) {
                self.edit(edit);
            }
            match self.buffers.old[position as usize] {
                Inst::Nop | Inst::Jump(_) => {}
                inst => self.push(inst),
            }
            self.copy_notes(position + 1);
        }
        edits.for_each(|edit| self.edit(edit));
    }

    fn copy_of(&mut self, index: u32) {
        let block = self.flow.block(index);
        (block.start..block.body).for_each(|marker| self.copy_notes(marker + 1));
        self.body(index);
    }

    fn detour(&mut self, edge: usize, next: Option<u32>) {
        if let Some(label) = self.buffers.detours[edge].take() {
            let Edge { from, frequency, .. } = self.flow.edges[edge];
            self.push(Inst::Label(label));
            self.repeat_last_line(from);
            if next.is_none() {
                self.push(Inst::Frequency((frequency * ONCE as f32) as u32));
            }
            self.assume(self.wrap.zone(from));
            self.follow(edge, next);
        }
    }

    /// Takes control along an edge. `next` is the block that comes after this code.
    fn follow(&mut self, index: usize, next: Option<u32>) {
        let (scan, edge) = (self.scan, &self.flow.edges[index]);
        if self.builds_on(edge) {
            self.build_frame();
        }
        scan.edits_on(index).for_each(|edit| self.edit(edit));
        let target = self.flow.block(edge.to);
        let code = &self.buffers.old[target.body as usize..target.end as usize];
        match *code {
            _ if self.returns_on(edge) => self.copy_of(edge.to),
            _ if next == Some(edge.to) => {}
            // Each copy of a computed jump is predicted by itself.
            [Inst::IndirectJump { target }] => {
                let step = self.mentions.span(edge.to).start + 1;
                let lives_on =
                    self.mentions.reads(step).any(|it| self.mentions.at(it).until != DEAD);
                if let Some(reg) = target.reg().filter(|_| lives_on) {
                    self.allocation.use_counts[reg.index()] = u32::MAX;
                }
                self.copy_of(edge.to)
            }
            _ => self.push(Inst::Jump(target.label.expect("a jump has a label"))),
        }
    }

    fn edit(&mut self, &Edit { value, action, .. }: &Edit) {
        let Self { function, names, allocation, .. } = self;
        let (ty, backing) =
            (function.regs[value.index()], self.mentions.values[value.index()].backing);
        let mut name = |reg| match reg {
            Some(reg) => names.in_register(function, allocation, value, reg),
            None => names.in_memory(function, allocation, value, backing),
        };
        let (from, to) = match (action, backing) {
            (Action::Load(to), Backing::Recipe(recipe)) => {
                let mut inst = self.mentions.recipes[recipe as usize];
                *inst.dst_mut().expect("a recipe has a result") = name(Some(to));
                return self.push(inst);
            }
            (Action::Load(to), _) => (None, Some(to)),
            (Action::Store(from, _), _) => (Some(from), None),
            (Action::Move { from, to }, _) => (Some(from), Some(to)),
        };
        let copy = Inst::Copy { ty, src: name(from).into(), dst: name(to) };
        self.push(copy);
    }

    /// Tells the selector whether the code that follows has a frame.
    fn assume(&mut self, zone: Zone) {
        let has_frame = zone != Zone::Bare;
        if std::mem::replace(&mut self.has_frame, has_frame) != has_frame {
            self.push(Inst::Frame(if has_frame { Framing::Present } else { Framing::Absent }));
        }
    }

    fn build_frame(&mut self) {
        self.has_frame = true;
        self.push(Inst::Frame(Framing::Build));
    }

    #[inline]
    fn push(&mut self, inst: Inst) {
        self.function.insts.push(inst);
    }

    /// Adds the notes that the old `position` had.
    #[inline]
    fn copy_notes(&mut self, position: u32) {
        let old = &self.buffers.old_notes;
        let rest = old[old.partition_point(|note| note.0 < position)..].iter();
        rest.take_while(|note| note.0 == position).for_each(|note| self.function.note(note.1));
    }

    /// Lets the code that follows count as the end of `block`.
    fn repeat_last_line(&mut self, block: u32) {
        let (old, end) = (&self.buffers.old_notes, self.flow.block(block).end);
        let mut before = old[..old.partition_point(|note| note.0 < end)].iter().rev();
        if let Some(&(_, Note::Line(site))) = before.find(|note| matches!(note.1, Note::Line(_))) {
            self.function.note(Note::Line(site.displaced()));
        }
    }
}

/// Leads all computed jumps through one. The edges are then few, and can be given code.
pub(super) fn gather_computed_jumps(function: &mut Function, ty: Type) {
    let jumps = function.insts.iter().filter(|inst| matches!(inst, Inst::IndirectJump { .. }));
    if function.addressed_labels.is_empty() || jumps.count() < 2 {
        return;
    }
    let (dst, label) = (function.new_reg(ty), function.new_label());
    function.expand(|function, _, inst| match inst {
        Inst::IndirectJump { target: src } => {
            function.insts.extend([Inst::Copy { ty, dst, src }, Inst::Jump(label)])
        }
        _ => function.insts.push(inst),
    });
    function.insts.extend([Inst::Label(label), Inst::IndirectJump { target: dst.into() }]);
}
