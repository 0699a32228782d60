//! Lists where each value is read and written, with all that the target asks of it there.
//!
//! A *step* is an instruction, or the start of a block. Steps are numbered in the order of
//! [`Flow::order`], and each has its mentions: first the values that it reads, each once, and then
//! those that it writes. The later passes work on these, and hardly look at an instruction.

use std::ops::Range;

use super::flow::{Flow, NONE};
use super::{Machine, Needs, Registers, bank_of, tied_operand};
use crate::ir::{Area, Exposure, Function, Inst, PhysReg, Place, Reach, Reg, RegSet};
use crate::ir::{Slot, SlotId, Span, Type, refill};

/// The [`Mention::until`] of a value that is not read again.
pub(super) const DEAD: u32 = 0;

bitflags::bitflags! {
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub(super) struct Role: u8 {
        const WRITES = 1;
        /// The operand may stay in memory, or the result may go there.
        const IN_MEMORY = 1 << 1;
        /// The operand may be any constant.
        const CONSTANT = 1 << 2;
        /// It costs a move unless the result gets the operand's register.
        const OVERWRITTEN = 1 << 3;
        /// The result may as well get the operand's register.
        const REPLACEABLE = 1 << 4;
        /// The result must not get the operand's register.
        const APART = 1 << 5;
        /// The result's hint comes from the plan.
        const PLANNED = 1 << 6;
        /// The result needs no place if nothing reads it.
        const DISCARDABLE = 1 << 7;
    }
}

#[derive(Clone, Copy)]
pub(super) struct Mention {
    pub(super) value: Reg,
    pub(super) step: u32,
    /// The value's next mention, in whatever block.
    pub(super) next: u32,
    /// The next step that reads what the value is now, or the block's end if only other blocks do.
    pub(super) until: u32,
    /// The last such step. Like the hint, it is known only while the block is scanned.
    pub(super) last: u32,
    pub(super) role: Role,
    /// The register that saves a move here.
    pub(super) wish: Option<PhysReg>,
    /// The register that saves a move later.
    pub(super) hint: Option<PhysReg>,
}

impl Mention {
    /// The first step that the value has to outlast, if it lives on.
    #[inline]
    pub(super) fn settled(&self) -> u32 {
        self.step + u32::from(self.role.contains(Role::WRITES))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Plain,
    /// Its result is also an operand, and stays in the same register.
    InPlace,
    /// Its operands and results are transfers, of which any number may be in memory.
    Transfers,
}

#[derive(Clone, Copy)]
pub(super) struct Step {
    /// The registers that keep no value across it.
    pub(super) clobbers: RegSet,
    /// Those of them that can hold no operand or result either.
    pub(super) scratch: RegSet,
    /// The one that can hold an operand, but no result.
    pub(super) counter: Option<PhysReg>,
    pub(super) first_read: u32,
    pub(super) first_write: u32,
    /// The number of calls before it.
    pub(super) calls: u32,
    pub(super) block: u32,
    pub(super) kind: Kind,
}

/// How far a value has to last.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Extent {
    Local,
    AcrossCalls,
    AcrossBlocks,
    /// Following it would take too long. Between blocks it is in memory, and counts as alive.
    Unknown,
}

/// Where a value comes from when it is in no register.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Backing {
    /// A cell of the spill area.
    Cell,
    /// The place that the caller has put it in.
    Incoming(SlotId),
    /// This one of [`Mentions::recipes`] makes it again.
    Recipe(u32),
}

#[derive(Clone, Copy)]
pub(super) struct Value {
    pub(super) first: u32,
    pub(super) last: u32,
    pub(super) reads: u32,
    /// The last step that writes it.
    pub(super) last_write: u32,
    pub(super) extent: Extent,
    pub(super) backing: Backing,
    needs_cell: bool,
}

#[derive(Default)]
pub(super) struct Mentions {
    pub(super) all: Vec<Mention>,
    /// With one more at the end.
    pub(super) steps: Vec<Step>,
    pub(super) values: Vec<Value>,
    /// The steps of each block.
    pub(super) spans: Vec<Range<u32>>,
    pub(super) recipes: Vec<Inst>,
}

impl Mentions {
    pub(super) fn collect(&mut self, registers: &Registers, function: &mut Function, flow: &Flow) {
        self.all.clear();
        self.steps.clear();
        self.recipes.clear();
        let unseen = Value {
            first: NONE,
            last: NONE,
            reads: 0,
            last_write: NONE,
            extent: Extent::Local,
            backing: Backing::Cell,
            needs_cell: false,
        };
        refill(&mut self.values, function.regs.len(), unseen);
        refill(&mut self.spans, flow.blocks.len(), 0..0);
        let (machine, volatile) = (registers.machine, registers.volatile);
        let mut pass = Pass { machine, volatile, function, it: self, block: 0, start: 0, calls: 0 };
        for &index in &flow.order {
            let block = flow.block(index);
            (pass.block, pass.start) = (index, pass.it.steps.len() as u32);
            pass.begin(Kind::Transfers, RegSet::EMPTY, RegSet::EMPTY);
            if index == 0 {
                pass.parameters();
            }
            let insts = &pass.function.insts[block.body as usize..block.end as usize];
            insts.iter().for_each(|inst| pass.inst(inst));
            pass.it.spans[index as usize] = pass.start..pass.it.steps.len() as u32;
        }
        pass.begin(Kind::Plain, RegSet::EMPTY, RegSet::EMPTY);
        self.find_incoming(function);
    }

    #[inline]
    pub(super) fn at(&self, mention: u32) -> &Mention {
        &self.all[mention as usize]
    }

    #[inline]
    pub(super) fn step(&self, step: u32) -> &Step {
        &self.steps[step as usize]
    }

    #[inline]
    pub(super) fn span(&self, block: u32) -> Range<u32> {
        self.spans[block as usize].clone()
    }

    #[inline]
    pub(super) fn reads(&self, step: u32) -> Range<u32> {
        self.step(step).first_read..self.step(step).first_write
    }

    #[inline]
    pub(super) fn writes(&self, step: u32) -> Range<u32> {
        self.step(step).first_write..self.step(step + 1).first_read
    }

    /// The index of each mention of `value`, in order.
    #[inline]
    pub(super) fn of(&self, value: Reg) -> impl Iterator<Item = u32> {
        let known = |mention: u32| (mention != NONE).then_some(mention);
        std::iter::successors(known(self.values[value.index()].first), move |&it| {
            known(self.at(it).next)
        })
    }

    /// Whether a call comes between two steps.
    #[inline]
    pub(super) fn has_call_between(&self, after: u32, before: u32) -> bool {
        self.step(before).calls > self.step(after + 1).calls
    }

    /// Leaves on the stack the parameters that come there and never change.
    fn find_incoming(&mut self, function: &mut Function) {
        // A tail call's arguments take their place.
        if function.calls.iter().any(|call| call.shape.is_tail && call.shape.stack_size > 0) {
            return;
        }
        for index in function.parameters.range() {
            let transfer = function.transfers[index];
            if let (Place::Stack(offset), Some(reg)) = (transfer.place, transfer.value.reg())
                && !self.values[reg.index()].needs_cell
                && function.regs[reg.index()] == transfer.ty
                && !transfer.ty.is_vector()
                && bank_of(transfer.ty).is_some()
            {
                let slot = SlotId(function.slots.len() as u32);
                self.values[reg.index()].backing = Backing::Incoming(slot);
                function.slots.push(Slot {
                    size: transfer.ty.size().into(),
                    align: 1,
                    area: Area::Incoming(offset),
                    is_register: false,
                    exposure: Exposure::None,
                });
            }
        }
    }
}

struct Pass<'a> {
    machine: &'a Machine,
    volatile: RegSet,
    function: &'a Function,
    it: &'a mut Mentions,
    block: u32,
    /// The block's first step.
    start: u32,
    calls: u32,
}

impl Pass<'_> {
    #[inline]
    fn begin(&mut self, kind: Kind, clobbers: RegSet, scratch: RegSet) {
        let first = self.it.all.len() as u32;
        self.it.steps.push(Step {
            clobbers: clobbers.union(scratch),
            scratch,
            counter: None,
            first_read: first,
            first_write: first,
            calls: self.calls,
            block: self.block,
            kind,
        });
    }

    fn parameters(&mut self) {
        self.it.steps[self.start as usize].scratch = self.machine.scratch;
        self.receive(self.function.parameters);
    }

    #[inline]
    fn inst(&mut self, inst: &Inst) {
        let function = self.function;
        let needs = (self.machine.needs)(function, inst);
        let constraints = (self.machine.constraints)(function, inst);
        let (kind, clobbers) = match inst {
            Inst::Call(_) | Inst::Asm(_) | Inst::Return(_) => {
                return self.transfer(inst, constraints.clobbers, needs.scratch);
            }
            Inst::CopyIf { .. } => (Kind::InPlace, constraints.clobbers),
            Inst::RecoverFrame => (Kind::Plain, RegSet::ALL),
            _ => (Kind::Plain, constraints.clobbers),
        };
        self.begin(kind, clobbers, needs.scratch);
        self.it.steps.last_mut().expect("a step has begun").counter = needs.counter;
        let tied = tied_operand(inst);
        function.for_each_use(inst, |reg| {
            let mut role = role_of(reg, &needs, inst, function.regs[reg.index()]);
            role.set(Role::REPLACEABLE, tied == Some(reg));
            let wish = constraints.operand_wish.filter(|wish| wish.0 == reg.into());
            self.read(reg, role, wish.map(|wish| wish.1));
        });
        let is_copy = matches!(inst, Inst::Copy { src, .. } if src.reg().is_some());
        let mut role = Role::empty();
        role.set(Role::IN_MEMORY, needs.writes_memory || is_copy);
        role.set(Role::DISCARDABLE, needs.discards_result);
        let mut wishes = [constraints.result_wish, needs.second_result_wish].into_iter();
        function.for_each_def(inst, |reg| self.write(reg, role, wishes.next().flatten()));
        if let Some(dst) = inst.dst().filter(|_| is_recipe(inst))
            && !self.it.values[dst.index()].needs_cell
            && bank_of(function.regs[dst.index()]).is_some()
        {
            self.it.values[dst.index()].backing = Backing::Recipe(self.it.recipes.len() as u32);
            self.it.recipes.push(*inst);
        }
    }

    fn transfer(&mut self, inst: &Inst, clobbers: RegSet, scratch: RegSet) {
        let function = self.function;
        let (inputs, outputs) = function.transfers_of(inst);
        if let Inst::Call(id) = *inst {
            self.begin(Kind::Transfers, clobbers.union(self.volatile), scratch);
            self.calls += 1;
            function.call(id).callee.reg().inspect(|&reg| self.read(reg, Role::IN_MEMORY, None));
        } else {
            self.begin(Kind::Transfers, clobbers, scratch);
        }
        for input in function.transfers(inputs) {
            let Some(reg) = input.value.reg() else { continue };
            let wish = register_at(input.place);
            self.read(reg, Role::IN_MEMORY | Role::CONSTANT, wish);
            // There may be more of these than registers to make them in.
            if wish.is_none() || matches!(inst, Inst::Asm(_)) {
                self.insist_on_cell(reg);
            }
        }
        self.receive(outputs);
    }

    fn receive(&mut self, transfers: Span) {
        for transfer in self.function.transfers(transfers) {
            if let Some(reg) = transfer.value.reg() {
                self.write(reg, Role::IN_MEMORY | Role::DISCARDABLE, register_at(transfer.place));
            }
        }
    }

    fn insist_on_cell(&mut self, reg: Reg) {
        let value = &mut self.it.values[reg.index()];
        (value.needs_cell, value.backing) = (true, Backing::Cell);
    }

    #[inline]
    fn read(&mut self, reg: Reg, role: Role, wish: Option<PhysReg>) {
        let Mentions { all, steps, values, .. } = &mut *self.it;
        let (step, value) = (steps.len() as u32 - 1, &mut values[reg.index()]);
        value.reads += 1;
        match all.get_mut(value.last as usize).filter(|it| it.step >= self.start) {
            Some(previous) if previous.step == step => {
                if steps[step as usize].kind != Kind::Transfers {
                    previous.role -= Role::IN_MEMORY | Role::CONSTANT;
                }
                return;
            }
            Some(previous) => {
                previous.until = step;
                if steps[previous.settled() as usize].calls < steps[step as usize].calls {
                    value.extent = value.extent.max(Extent::AcrossCalls);
                }
            }
            None => value.extent = Extent::AcrossBlocks,
        }
        steps[step as usize].first_write += 1;
        self.add(reg, role, wish);
    }

    #[inline]
    fn write(&mut self, reg: Reg, role: Role, wish: Option<PhysReg>) {
        let step = self.it.steps.len() as u32 - 1;
        if std::mem::replace(&mut self.it.values[reg.index()].last_write, step) != NONE {
            self.insist_on_cell(reg);
        }
        self.add(reg, role | Role::WRITES, wish);
    }

    #[inline]
    fn add(&mut self, reg: Reg, role: Role, wish: Option<PhysReg>) {
        let Mentions { all, steps, values, .. } = &mut *self.it;
        let (index, step, value) =
            (all.len() as u32, steps.len() as u32 - 1, &mut values[reg.index()]);
        *all.get_mut(value.last as usize).map_or(&mut value.first, |it| &mut it.next) = index;
        value.last = index;
        let (next, until, last) = (NONE, DEAD, DEAD);
        all.push(Mention { value: reg, step, next, until, last, role, wish, hint: None });
    }
}

#[inline]
fn role_of(reg: Reg, needs: &Needs, inst: &Inst, ty: Type) -> Role {
    let (reg, mut role) = (Some(reg), Role::empty());
    if let Inst::Copy { .. } = inst {
        return Role::IN_MEMORY | Role::CONSTANT | Role::OVERWRITTEN;
    }
    if needs.reads_memory.contains(&reg) {
        // A float constant lies in memory anyway.
        role = Role::IN_MEMORY;
        role.set(Role::CONSTANT, matches!(ty, Type::F32 | Type::F64) && needs.takes_float_constant);
    }
    role.set(Role::OVERWRITTEN, needs.overwrites.contains(&reg));
    role.set(Role::APART, needs.apart.contains(&reg));
    role
}

fn register_at(place: Place) -> Option<PhysReg> {
    if let Place::Reg(reg) = place { Some(reg) } else { None }
}

/// Whether `inst` gives the same result anywhere, and costs no more than a load.
#[inline]
fn is_recipe(inst: &Inst) -> bool {
    match inst {
        Inst::Copy { src, .. } => src.reg().is_none(),
        Inst::AddressOf { address, .. } => address.base.reg().is_none() && address.index.is_none(),
        Inst::SymbolAddress { reach, .. } => *reach == Reach::Got,
        _ => matches!(inst, Inst::LabelAddress { .. }),
    }
}
