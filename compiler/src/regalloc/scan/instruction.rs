//! Gives one instruction its operands and the registers for its results.

use smallvec::SmallVec;

use super::super::flow::ends_block;
use super::super::mentions::{Backing, DEAD, Extent, Kind, Mention, Role, Step};
use super::super::wrap::Zone;
use super::choice::{Request, only};
use super::{Action, Edit, Occasion, Scanner};
use crate::ir::{Function, Index, Inst, Operand, PhysReg, Reg, RegSet, Span};

/// The registers of the operands, by what a result may do with them.
#[derive(Default)]
struct Operands {
    all: RegSet,
    overwritten: RegSet,
    replaceable: RegSet,
    apart: RegSet,
    /// An operand is in no register.
    lacks_one: bool,
}

/// When a result can be stored.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Afterwards {
    At(u32),
    /// Control goes several ways at once.
    OnEdges,
    /// Control does not come back.
    Never,
}

impl Scanner<'_> {
    pub(super) fn parameters(&mut self) {
        let step = *self.cx.mentions.step(self.step);
        let names = self.write_all(&step, &Operands::default(), Afterwards::At(self.position));
        rename_received(self.cx.function, self.cx.function.parameters, &names);
    }

    pub(super) fn instruction(&mut self) {
        let step = *self.cx.mentions.step(self.step);
        let mut inst = self.cx.function.insts[self.position as usize];
        let result = self.cx.mentions.writes(self.step).next().map(|it| *self.cx.mentions.at(it));
        if let Some(result) = result.filter(|it| self.is_needless(it, &inst)) {
            (step.first_read..step.first_write).for_each(|index| self.pass_read(index));
            self.pass(&result);
            self.cx.function.insts[self.position as usize] = Inst::Nop;
            return;
        }
        let to_memory = result.filter(|it| self.goes_to_memory(it, &step, &inst));
        let mut operands = self.operands(&step);
        if operands.lacks_one || !operands.all.intersection(step.scratch).is_empty() {
            self.load_all(&step, &operands, to_memory.map(|it| it.value));
            operands = self.operands(&step);
        }
        let held =
            result.filter(|_| step.kind == Kind::InPlace).and_then(|it| self.status(it.value).reg);
        self.name_reads(&step, &mut inst);
        if !step.clobbers.is_empty() {
            self.cx.allocation.written = self.cx.allocation.written.union(step.clobbers);
            for reg in self.occupied.intersection(step.clobbers).iter() {
                self.displace(reg, step.clobbers.union(operands.all));
            }
        }
        let next = Afterwards::At(self.position + 1);
        match (inst.dst_mut(), result) {
            (_, None) => {}
            (Some(dst), Some(result)) if to_memory.is_some() => {
                self.pass(&result);
                *dst = self.in_memory(result.value);
            }
            (Some(dst), Some(result)) => {
                let forbidden = held.map_or(step.scratch, |it| RegSet::ALL.without(it));
                *dst = self.write(&result, &step, &operands, forbidden, next);
                self.release_if_dead(&result);
            }
            (None, _) => self.write_several(&mut inst, &step, &operands),
        }
        self.cx.function.insts[self.position as usize] = inst;
    }

    /// Whether nothing reads the result, or it is a constant that had better be made where it is read.
    #[inline]
    fn is_needless(&self, result: &Mention, inst: &Inst) -> bool {
        if result.until == DEAD {
            return inst.is_pure();
        }
        matches!(self.backing(result.value), Backing::Recipe(_))
            && !result.role.contains(Role::PLANNED)
            && (result.until == self.span.end
                || self.cx.mentions.has_call_between(self.step, result.until))
    }

    /// Whether the result would only pass through a register on its way to memory, and need not.
    #[inline]
    fn goes_to_memory(&self, result: &Mention, step: &Step, inst: &Inst) -> bool {
        if result.until != self.span.end
            || result.role & (Role::IN_MEMORY | Role::PLANNED) != Role::IN_MEMORY
            || step.kind != Kind::Plain
            || self.zone != Zone::Framed
        {
            return false;
        }
        match *inst {
            Inst::Copy { src, .. } => src.reg().is_none_or(|src| {
                let read = self.cx.mentions.at(step.first_read);
                src != result.value && self.status(src).reg.is_some() && read.until != DEAD
            }),
            _ => self.status(result.value).reg.is_none(),
        }
    }

    /// Loads the operands that cannot stay in memory, or that are worth a register.
    #[inline(never)]
    fn load_all(&mut self, step: &Step, operands: &Operands, updated: Option<Reg>) {
        let reads = step.first_read..step.first_write;
        operands
            .all
            .intersection(step.scratch)
            .iter()
            .for_each(|reg| self.displace(reg, step.scratch));
        // Only a constant that no operand can be is sure to be in a register for a call.
        let must_stay = |it: &Self, value: Reg| {
            step.kind != Kind::Transfers || matches!(it.backing(value), Backing::Recipe(_))
        };
        let mut may_use_memory = updated.is_none();
        // The last operand is the one that most instructions can take from memory.
        for index in reads.clone().rev() {
            let read = *self.cx.mentions.at(index);
            if self.status(read.value).reg.is_some()
                || Some(read.value) == updated
                || self.class(read.value).is_empty()
            {
                continue;
            }
            let can_stay_out = self.can_stay_out(&read);
            if can_stay_out && step.kind == Kind::Transfers {
                continue;
            }
            let values = reads.clone().map(|index| self.cx.mentions.at(index).value);
            let locked =
                values.filter(|&it| must_stay(self, it)).map(|it| only(self.status(it).reg));
            let forbidden = locked.fold(step.scratch, RegSet::union);
            if can_stay_out && may_use_memory && !self.is_worth_loading(&read, forbidden) {
                may_use_memory = false;
                continue;
            }
            let reg = self.choose(&Request {
                value: read.value,
                from: self.step - 1,
                to: read.last,
                forbidden,
                guarded: forbidden,
                favourites: [only(read.wish), only(read.hint), RegSet::EMPTY],
            });
            self.bring(read.value, reg);
        }
    }

    #[inline]
    fn operands(&self, step: &Step) -> Operands {
        let mut operands = Operands::default();
        for read in &self.cx.mentions.all[step.first_read as usize..step.first_write as usize] {
            let reg = only(self.status(read.value).reg);
            let if_it = |role: Role| if read.role.contains(role) { reg } else { RegSet::EMPTY };
            operands.all = operands.all.union(reg);
            operands.lacks_one |= reg.is_empty();
            operands.overwritten = operands.overwritten.union(if_it(Role::OVERWRITTEN));
            operands.replaceable = operands.replaceable.union(if_it(Role::REPLACEABLE));
            operands.apart = operands.apart.union(if_it(Role::APART));
        }
        operands
    }

    /// Whether the instruction can read the value while that is in no register.
    fn can_stay_out(&self, read: &Mention) -> bool {
        match self.backing(read.value) {
            Backing::Recipe(_) => {
                read.role.contains(Role::CONSTANT) && self.constant(read.value).is_some()
            }
            _ => read.role.contains(Role::IN_MEMORY),
        }
    }

    fn constant(&self, value: Reg) -> Option<Operand> {
        let Backing::Recipe(recipe) = self.backing(value) else { return None };
        let Inst::Copy { src, .. } = self.cx.mentions.recipes[recipe as usize] else { return None };
        Some(src)
    }

    fn is_worth_loading(&self, read: &Mention, forbidden: RegSet) -> bool {
        let planned = self.status(read.value).planned;
        if read.until == DEAD {
            return false;
        }
        if self.cx.mentions.has_call_between(self.step, read.until) {
            return planned.is_some_and(|it| !self.cx.registers.volatile.contains(it));
        }
        (read.until < self.span.end || planned.is_some())
            && self.deserves_register(self.class(read.value).minus(forbidden), read.until)
    }

    /// Names the operands for where they are, and frees the registers of those that die.
    #[inline]
    fn name_reads(&mut self, step: &Step, inst: &mut Inst) {
        let mut changes = SmallVec::<[(Reg, Operand); 4]>::new();
        for index in step.first_read..step.first_write {
            let value = self.cx.mentions.at(index).value;
            let name = match self.status(value).reg {
                Some(reg) => self.in_register(value, reg).into(),
                None => self.constant(value).unwrap_or_else(|| self.in_memory(value).into()),
            };
            self.pass_read(index);
            if name != value.into() {
                changes.push((value, name));
            }
        }
        if !changes.is_empty() {
            changes.sort_unstable_by_key(|it| it.0);
            rename_inputs(self.cx.function, inst, |value| {
                changes
                    .binary_search_by_key(&value, |it| it.0)
                    .map_or(value.into(), |at| changes[at].1)
            });
        }
    }

    fn in_memory(&mut self, value: Reg) -> Reg {
        self.need_frame();
        let backing = self.backing(value);
        self.cx.names.in_memory(self.cx.function, self.cx.allocation, value, backing)
    }

    #[inline]
    fn in_register(&mut self, value: Reg, reg: PhysReg) -> Reg {
        self.cx.names.in_register(self.cx.function, self.cx.allocation, value, reg)
    }

    #[inline]
    fn pass_read(&mut self, index: u32) {
        let read = *self.cx.mentions.at(index);
        let status = self.status_mut(read.value);
        (status.until, status.cursor) = (read.until, read.next);
        self.release_if_dead(&read);
    }

    #[inline]
    fn release_if_dead(&mut self, mention: &Mention) {
        if mention.until == DEAD {
            self.release(mention.value);
        }
    }

    /// Starts a new life of the result's value, as yet in no register.
    #[inline]
    fn pass(&mut self, result: &Mention) {
        self.release(result.value);
        let status = self.status_mut(result.value);
        (status.until, status.cursor) = (result.until, result.next);
        status.planned = result.hint.filter(|_| result.role.contains(Role::PLANNED));
    }

    fn write_several(&mut self, inst: &mut Inst, step: &Step, operands: &Operands) {
        let afterwards = match *inst {
            Inst::Call(id) if self.cx.function.call(id).shape.is_tail => Afterwards::Never,
            _ if ends_block(self.cx.function, inst) => Afterwards::OnEdges,
            _ => Afterwards::At(self.position + 1),
        };
        let names = self.write_all(step, operands, afterwards);
        match inst {
            Inst::MulWide { low, high, .. } => [*low, *high] = [names[0], names[1]],
            _ => rename_received(self.cx.function, self.cx.function.transfers_of(inst).1, &names),
        }
    }

    fn write_all(
        &mut self,
        step: &Step,
        operands: &Operands,
        afterwards: Afterwards,
    ) -> SmallVec<[Reg; 8]> {
        let (writes, first_edit) = (self.cx.mentions.writes(self.step), self.it.edits.len());
        let mut forbidden = step.scratch;
        let mut names = SmallVec::new();
        let wishes = writes.clone().map(|it| only(self.cx.mentions.at(it).wish));
        let claimed = self.claimed;
        self.claimed = wishes.fold(claimed, RegSet::union);
        for index in writes.clone() {
            let result = *self.cx.mentions.at(index);
            names.push(self.write(&result, step, operands, forbidden, afterwards));
            forbidden = forbidden.union(only(self.status(result.value).reg));
        }
        self.claimed = claimed;
        writes.for_each(|index| self.release_if_dead(&{ *self.cx.mentions.at(index) }));
        // Room for a later result is made before the instruction, an earlier one is stored after it.
        self.it.edits[first_edit..].sort_by_key(|edit| edit.position);
        names
    }

    /// Finds the result a place, and returns its name there.
    #[inline]
    fn write(
        &mut self,
        result: &Mention,
        step: &Step,
        operands: &Operands,
        forbidden: RegSet,
        afterwards: Afterwards,
    ) -> Reg {
        let value = result.value;
        let info = self.cx.mentions.values[value.index()];
        self.pass(result);
        let is_transfer = step.kind == Kind::Transfers;
        let is_discarded = result.until == DEAD && result.role.contains(Role::DISCARDABLE);
        if is_discarded || matches!(info.backing, Backing::Incoming(_)) {
            return self.cx.names.nowhere(self.cx.function, self.cx.allocation, value);
        }
        let forbidden = forbidden.union(operands.apart).union(only(step.counter));
        let request = Request {
            value,
            from: self.step,
            to: result.last,
            forbidden,
            guarded: operands.all.union(step.clobbers),
            favourites: [
                operands.overwritten.union(only(result.wish)),
                only(result.hint),
                operands.replaceable,
            ],
        };
        let reg = match (info.extent, afterwards) {
            (Extent::Unknown, Afterwards::OnEdges) => None,
            _ if is_transfer && self.is_passed_on(result, forbidden) => result.wish,
            _ if is_transfer => self.choose_free(&request, self.allowed(value).minus(forbidden)),
            _ if self.class(value).is_empty() => None,
            _ => Some(self.choose(&request)),
        };
        let Some(reg) = reg else { return self.in_memory(value) };
        let is_stored = info.backing == Backing::Cell && result.until != DEAD;
        self.take(value, reg, !is_stored || info.extent == Extent::Unknown);
        if is_stored {
            self.note_early_store(value, reg, info.extent, afterwards);
        }
        self.in_register(value, reg)
    }

    /// Whether the next call wants the result where it arrives. It then goes to its planned register only
    /// at that call, which saves the move back.
    fn is_passed_on(&self, result: &Mention, forbidden: RegSet) -> bool {
        const LOOKED_AT: usize = 4;
        let mentions = &*self.cx.mentions;
        let is_open = |it: PhysReg| {
            self.allowed(result.value).minus(self.occupied).minus(forbidden).contains(it)
        };
        let reads = std::iter::successors(Some(result), |it| {
            (it.until != DEAD && it.until < self.span.end).then(|| mentions.at(it.next))
        });
        let mut reads = reads
            .skip(1)
            .take(LOOKED_AT)
            .take_while(|it| !mentions.has_call_between(self.step, it.step));
        result.role.contains(Role::PLANNED)
            && result.wish.is_some_and(is_open)
            && reads
                .any(|it| it.wish == result.wish && mentions.step(it.step).kind == Kind::Transfers)
    }

    #[inline]
    fn note_early_store(
        &mut self,
        value: Reg,
        reg: PhysReg,
        extent: Extent,
        afterwards: Afterwards,
    ) {
        let mut cost = f32::INFINITY;
        match (afterwards, extent) {
            (Afterwards::Never, _) => return,
            (Afterwards::At(position), Extent::Unknown) => {
                self.it.edits.push(Edit {
                    position,
                    value,
                    action: Action::Store(reg, Occasion::Always),
                });
                self.need_frame();
            }
            (Afterwards::At(position), Extent::AcrossBlocks) if self.zone == Zone::Framed => {
                self.it.edits.push(Edit {
                    position,
                    value,
                    action: Action::Store(reg, Occasion::Written),
                });
                cost = self.frequency;
            }
            _ => {}
        }
        self.status_mut(value).stores[Occasion::Written as usize] += cost;
    }
}

/// Replaces each register that `inst` reads, apart from one that it also writes.
fn rename_inputs(function: &mut Function, inst: &mut Inst, name_of: impl Fn(Reg) -> Operand) {
    let rename = |operand: &mut Operand| *operand = operand.reg().map_or(*operand, &name_of);
    inst.for_each_operand_mut(rename);
    if let Some(address) = inst.address_mut() {
        rename(&mut address.base);
        address.index = address.index.map(|index| {
            Index::new(name_of(index.reg()).reg().expect("an index is loaded"), index.shift())
        });
    }
    if let Inst::Call(id) = *inst {
        rename(&mut function.calls[id.index()].callee);
    }
    let inputs = function.transfers_of(inst).0.range();
    function.transfers[inputs].iter_mut().for_each(|input| rename(&mut input.value));
}

fn rename_received(function: &mut Function, transfers: Span, names: &[Reg]) {
    let received =
        function.transfers[transfers.range()].iter_mut().filter(|it| it.value.reg().is_some());
    received.zip(names).for_each(|(transfer, &name)| transfer.value = name.into());
}
