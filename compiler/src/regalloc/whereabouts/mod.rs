//! Finds, for a debugger, where the variables of an optimised function are at each address.
//!
//! It runs the finished code on symbols. A note gives a variable the value that some place holds; from
//! there on the variable is wherever that value is copied to, until the last copy is overwritten. Where
//! paths meet, a variable stays in a place that holds it on all of them. So this asks nothing of the
//! allocator, and what it cannot prove comes out as unknown.

mod places;
mod record;
mod scopes;
mod state;

use std::ops::Range;

use self::places::Places;
use self::scopes::Time;
use self::state::{Classes, Content, State};
use super::flow::Flow;
use super::{Allocation, Registers};
use crate::ir::{Address, Base, Conversion, Framing, Function, Holder, Inst, Note, Operand, Part};
use crate::ir::{Outline, Reg, RegSet, Term, Type, Value, VariableStorage};
use crate::object::DwarfRegister;

/// If the blocks have not come to agree after this many sweeps, nothing is known where paths meet.
const MAX_SWEEPS: usize = 32;

/// What the selector has made of the instructions.
#[derive(Default)]
pub(crate) struct Offsets {
    /// For each run that was emitted as one: its offset in the code, and its first position.
    pub(crate) runs: Vec<(u32, u32)>,
    /// Where several returns come together.
    pub(crate) shared_epilogue: Option<u32>,
}

/// A place, with the type of what it holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Location {
    Register(DwarfRegister, Type),
    /// At this offset in the spill area.
    Spill(u32, Type),
    /// This far above the stack pointer as the caller had it.
    Incoming(u32, Type),
}

/// What a part of a variable is while some code runs.
pub(crate) struct Stay {
    pub(crate) part: Part,
    pub(crate) code: Range<u32>,
    /// None if all that is known is that the variable's slot lacks the value.
    pub(crate) term: Option<Term<Location>>,
}

impl Stay {
    /// Those with the same key do not overlap.
    pub(crate) fn key(&self) -> (Part, bool) {
        (self.part, self.term.is_none())
    }
}

/// The stays come by key, and then by offset.
pub(super) fn find(
    registers: &Registers,
    function: &Function,
    allocation: &Allocation,
    text: &[u8],
    offsets: &Offsets,
) -> Vec<Stay> {
    let mut is_named = None;
    for note in &function.notes {
        if let Note::Bind(_, term) | Note::BindIfTaken(_, term) = note.1 {
            let is_named = is_named.get_or_insert_with(|| vec![false; function.regs.len()]);
            if let Some(Holder::Current(reg) | Holder::Awaited(reg)) =
                term.and_then(|it| it.value())
            {
                is_named[reg.index()] = true;
            }
        }
    }
    let Some((is_named, outline)) = is_named.zip(function.outline.as_ref()) else {
        return Vec::new();
    };
    let mut flow = Flow::default();
    flow.build(function);
    let is_computed = |&block: &u32| ends_in_computed_jump(function, &flow, block);
    let tracer = Tracer {
        registers,
        function,
        outline,
        allocation,
        text,
        offsets,
        flow: &flow,
        places: Places::new(registers, function, allocation),
        expiries: scopes::expiries(function, outline, &flow),
        is_named,
        first_computed: (0..flow.blocks.len() as u32).find(is_computed),
        classes: Classes::default(),
        spare: Vec::new(),
        stays: None,
    };
    let mut stays = tracer.run();
    stays.sort_unstable_by_key(|stay| (stay.key(), stay.code.start));
    stays.dedup_by(|later, kept| {
        let continues =
            (kept.part, kept.code.end, kept.term) == (later.part, later.code.start, later.term);
        continues.then(|| kept.code.end = later.code.end).is_some()
    });
    stays
}

fn ends_in_computed_jump(function: &Function, flow: &Flow, block: u32) -> bool {
    let block = flow.block(block);
    matches!(
        function.insts[block.start as usize..block.end as usize],
        [.., Inst::IndirectJump { .. }]
    )
}

struct Tracer<'a> {
    registers: &'a Registers,
    function: &'a Function,
    outline: &'a Outline,
    allocation: &'a Allocation,
    text: &'a [u8],
    offsets: &'a Offsets,
    flow: &'a Flow,
    places: Places<'a>,
    expiries: Vec<Time>,
    /// Whether any note mentions each virtual register.
    is_named: Vec<bool>,
    /// Its edges stand for those of all computed jumps.
    first_computed: Option<u32>,
    classes: Classes,
    spare: Vec<State>,
    /// Only in the last sweep.
    stays: Option<Vec<Stay>>,
}

/// What is known at the start of each block, and after any computed jump.
struct Starts {
    states: Vec<Option<State>>,
    is_due: Vec<bool>,
    computed: Option<State>,
    /// Earlier sweeps have found all that is known where paths meet.
    has_settled: bool,
}

/// The flow between blocks.
impl Tracer<'_> {
    fn run(mut self) -> Vec<Stay> {
        let (count, places) = (self.flow.blocks.len(), self.places.count());
        let is_due = Vec::from_iter((0..count as u32).map(|it| self.flow.incoming(it).is_empty()));
        let states = is_due.iter().map(|is_root| is_root.then(|| State::unknown(places))).collect();
        let mut starts = Starts { states, is_due, computed: None, has_settled: false };
        let has_loops = self.flow.edges.iter().any(|edge| self.flow.leads_back(edge));
        let is_cyclic = has_loops || self.first_computed.is_some();
        let mut needs_sweep = is_cyclic;
        for _ in 0..MAX_SWEEPS {
            needs_sweep = needs_sweep && self.sweep(&mut starts);
        }
        for block in (0..count as u32).filter(|&it| needs_sweep && self.is_join(it)) {
            starts.states[block as usize] = Some(State::unknown(places));
        }
        starts.is_due.fill(true);
        starts.has_settled = is_cyclic;
        self.stays = Some(Vec::new());
        self.sweep(&mut starts);
        self.stays.unwrap_or_default()
    }

    fn is_join(&self, block: u32) -> bool {
        !matches!(*self.flow.incoming(block), [only] if Some(self.flow.edges[only as usize].from) != self.first_computed)
    }

    /// Returns whether some block has to be looked at again.
    fn sweep(&mut self, starts: &mut Starts) -> bool {
        let flow = self.flow;
        for &block in &flow.order {
            let (is_due, state) =
                (&mut starts.is_due[block as usize], &mut starts.states[block as usize]);
            let state = match std::mem::take(is_due) {
                true if self.is_join(block) && self.stays.is_none() => {
                    state.as_ref().map(|it| it.copy(&mut self.spare))
                }
                true => state.take(),
                false => None,
            };
            let Some(mut state) = state else { continue };
            let if_taken = self.block(block, &mut state);
            let mut source = block;
            if ends_in_computed_jump(self.function, flow, block) {
                let is_changed = self.stays.is_none() && self.meet(&mut starts.computed, state);
                let Some(all) = starts.computed.as_ref().filter(|_| is_changed) else { continue };
                source = self.first_computed.unwrap_or(block);
                state = all.copy(&mut self.spare);
            }
            for edge in flow.edges_from(source) {
                if starts.has_settled && self.is_join(edge.to) {
                    continue;
                }
                let mut state = state.copy(&mut self.spare);
                match edge.falls {
                    true => self.bind_at(&mut state, flow.block(block).end),
                    false => if_taken.iter().for_each(|it| self.bind(&mut state, it.0, it.1)),
                }
                let known = &mut starts.states[edge.to as usize];
                starts.is_due[edge.to as usize] |= self.meet(known, state);
            }
            self.spare.push(state);
        }
        starts.is_due.contains(&true)
    }

    fn meet(&mut self, known: &mut Option<State>, arriving: State) -> bool {
        let Some(known) = known else { return known.replace(arriving).is_none() };
        let is_changed = known.meet(&mut self.classes, &arriving);
        self.spare.push(arriving);
        is_changed
    }
}

/// The instructions of a block.
impl<'a> Tracer<'a> {
    /// Returns the bindings for the case that its branch is taken.
    fn block(&mut self, index: u32, state: &mut State) -> Vec<(Part, Option<Term<Holder>>)> {
        let (function, block, runs) = (self.function, self.flow.block(index), &self.offsets.runs);
        if index == 0 {
            self.enter(state);
        }
        let earlier = function.notes.partition_point(|note| note.0 <= block.start);
        let (mut notes, mut if_taken) = (function.notes[earlier..].iter().peekable(), Vec::new());
        // Those at the start have been bound on the way here.
        if_taken.extend(self.notes_at(block.start).filter_map(conditional));
        let mut run = runs.partition_point(|run| run.1 <= block.start).saturating_sub(1);
        for position in block.start..block.end {
            let mut has_bound = position == block.start;
            while let Some(note) = notes.next_if(|note| note.0 <= position) {
                if_taken.extend(conditional(&note.1));
                if let Note::Bind(part, term) = note.1 {
                    self.bind(state, part, term);
                    has_bound = true;
                }
            }
            if has_bound {
                let expiry = |part: Part| self.expiries[part.variable as usize];
                state.entries.retain(|it| expiry(it.part) >= (block.rank, position));
                state.stale.retain(|it| expiry(it.0) >= (block.rank, position));
            }
            run += usize::from(runs.get(run + 1).is_some_and(|next| next.1 == position));
            let (end, next) = (runs.get(run + 1).copied())
                .unwrap_or((self.text.len() as u32, function.insts.len() as u32));
            let insts = &function.insts[position as usize..next as usize];
            if runs[run].1 == position && runs[run].0 < end && self.stays.is_some() {
                self.record_run(state, runs[run].0..end, insts);
            }
            self.step(state, &insts[0], &insts[1..]);
        }
        state.drop_lost();
        if_taken
    }

    fn notes_at(&self, position: u32) -> impl Iterator<Item = &'a Note> + use<'a> {
        let notes = &self.function.notes;
        let rest = notes[notes.partition_point(|note| note.0 < position)..].iter();
        rest.take_while(move |note| note.0 == position).map(|note| &note.1)
    }

    fn bind(&mut self, state: &mut State, part: Part, term: Option<Term<Holder>>) {
        match self.outline.variables[part.variable as usize].storage {
            VariableStorage::Slot(_) => state.bind_in_slot(&mut self.classes, part, term),
            _ => state.bind(&mut self.classes, part, term),
        }
    }

    fn bind_at(&mut self, state: &mut State, position: u32) {
        for note in self.notes_at(position) {
            if let Note::Bind(part, term) = *note {
                self.bind(state, part, term);
            }
        }
    }

    /// The prologue, and the moves that take the parameters to their homes.
    fn enter(&mut self, state: &mut State) {
        let (function, mut moves) = (self.function, Vec::new());
        for parameter in function.transfers(function.parameters) {
            let Some(reg) = parameter.value.reg() else { continue };
            let name = Some(self.allocation.origin(reg));
            let content = Content::fresh(&mut self.classes, parameter.ty).named(name);
            let (from, to) = (self.places.of_parameter(parameter.place), self.places.home_of(reg));
            from.inspect(|&from| state.contents[from] = content);
            moves.extend(to.filter(|_| to != from).map(|to| (to, content)));
        }
        self.bind_at(state, 0);
        let scratch = Vec::from_iter(self.places.among(self.registers.machine.scratch));
        if let (Some(&(end @ 1.., _)), Some(_)) = (self.offsets.runs.first(), &self.stays) {
            let changed =
                Vec::from_iter(moves.iter().map(|it| it.0).chain(scratch.iter().copied()));
            self.record(state, 0..end, &changed, || 1);
        }
        moves.into_iter().for_each(|(to, content)| state.contents[to] = content);
        state.has_frame = !function.starts_without_frame();
    }

    /// The registers that `inst` may change besides its results.
    fn clobbers(&self, inst: &Inst) -> RegSet {
        let (function, machine) = (self.function, self.registers.machine);
        let own = (machine.constraints)(function, inst)
            .clobbers
            .union((machine.needs)(function, inst).scratch);
        match *inst {
            Inst::Call(id) if function.call(id).shape.returns_twice => RegSet::ALL,
            Inst::Call(_) => own.union(self.registers.volatile),
            Inst::RecoverFrame => RegSet::ALL,
            Inst::Frame(Framing::Build) => machine.scratch,
            _ => own,
        }
    }

    /// `fused` are the later instructions of the same run.
    fn step(&mut self, state: &mut State, inst: &Inst, fused: &[Inst]) {
        let (function, allocation) = (self.function, self.allocation);
        let copied = self.result_of(state, inst);
        self.places.among(self.clobbers(inst)).for_each(|it| state.contents[it] = Content::UNKNOWN);
        if let Inst::Frame(framing) = *inst {
            state.has_frame = framing != Framing::Absent;
        }
        function.for_each_def(inst, |reg| {
            let (name, ty) = (allocation.origin(reg), function.regs[reg.index()]);
            // What only passes from one instruction of a run to another need not get to its home.
            let mut is_elided = false;
            for reader in fused.iter().filter(|_| allocation.is_used_once(reg)) {
                function.for_each_use(reader, |read| is_elided |= read == reg);
            }
            let is_named = self.is_named[name.index()];
            let content = match copied {
                _ if is_elided => Content::UNKNOWN,
                Some(content) => content.named(is_named.then_some(name)),
                None if is_named => Content::fresh(&mut self.classes, ty).named(Some(name)),
                None => Content::UNKNOWN,
            };
            let is_own = |src: Reg| allocation.origin(src) == name;
            if is_named && !matches!(inst, Inst::Copy { src, .. } if src.reg().is_some_and(is_own))
            {
                state.redefine(name, content);
            }
            self.places.home_of(reg).inspect(|&place| state.contents[place] = content);
        });
    }

    /// The result of `inst`, if that is a value which may be elsewhere too.
    fn result_of(&mut self, state: &mut State, inst: &Inst) -> Option<Content> {
        let (ty, src, offset) = match *inst {
            Inst::Copy { ty, src, .. } => (ty, src, 0),
            Inst::AddressOf { ty, address: Address { base, index: None, offset }, .. }
                if base.reg().is_none() =>
            {
                (ty, base, offset.into())
            }
            Inst::Convert {
                op: Conversion::ZeroExtend32 | Conversion::SignExtend32, src, ..
            } => {
                return Some(state.widen(&mut self.classes, self.places.home_of(src.reg()?)?));
            }
            _ => return None,
        };
        match src.reg() {
            Some(src) => Some(state.read(&mut self.classes, self.places.home_of(src)?, ty).cut(ty)),
            None if ty.size() > 8 => None,
            None => {
                let (base, bits) = fixed(self.function, ty, src)?;
                let term = Term { base, extension: None, addend: bits.wrapping_add(offset) };
                Some(Content::fixed(&mut self.classes, term, ty))
            }
        }
    }
}

fn conditional(note: &Note) -> Option<(Part, Option<Term<Holder>>)> {
    if let Note::BindIfTaken(part, term) = *note { Some((part, term)) } else { None }
}

fn fixed(function: &Function, ty: Type, operand: Operand) -> Option<(Base<()>, i64)> {
    match operand.value() {
        Value::Slot(slot) => Some((Base::Slot(slot), 0)),
        Value::Symbol(symbol) => Some((Base::Symbol(symbol), 0)),
        _ => Some((Base::Zero, function.constant_value(ty, operand)?)),
    }
}
