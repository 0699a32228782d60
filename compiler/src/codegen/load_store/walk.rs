//! Goes through a function's instructions, and hands each to the target with its operands loaded.

use super::Scratch::{First, Second};
use super::{Arrival, Callee, Emitter, Isa, Reference, Select, Source};
use crate::codegen::{asm, transfer};
use crate::ir::{BinaryOp, Cond, Conversion, Framing, Inst, Label, Operand, PhysReg, Reg, Type};
use crate::regalloc::Home;

impl<A: Isa> Emitter<'_, A>
where
    Self: Select,
{
    pub(super) fn walk(&mut self) {
        let function = self.function;
        if self.function.settings.hardening.branch_targets {
            self.find_marked_labels();
            self.mark_branch_target(Arrival::Call);
        }
        self.notes.has_frame = self.frame.shape.is_some() && !function.starts_without_frame();
        if self.notes.has_frame {
            self.prologue();
        }
        let parameters = function.transfers(function.parameters);
        transfer::receive(self, self.allocation, parameters, transfer::Side::Callee);
        let epilogue = function.last_return().map(|position| (position, self.new_label()));
        let mut position = 0;
        while let rest @ [inst, ..] = &function.insts[position..] {
            if self.annex().needs_mark(function, position) {
                let here = self.mark();
                self.annex().note_run(function, position, here);
            }
            position += if self.allocation.is_needless(inst) {
                1
            } else {
                self.fuse(rest).unwrap_or_else(|| {
                    self.inst(inst, position, epilogue);
                    1
                })
            };
        }
    }

    /// `epilogue` is the position of the return whose epilogue all share, and a label for that.
    #[inline]
    fn inst(&mut self, inst: &Inst, position: usize, epilogue: Option<(usize, Label)>) {
        match *inst {
            Inst::Frequency(_) | Inst::AlignLoop | Inst::Nop | Inst::Cold | Inst::Unreachable => {}
            Inst::Frame(framing) => self.change_frame(framing),
            Inst::Asm(id) => {
                asm::statement(self, self.function, self.allocation, self.function.asm(id))
            }
            Inst::Label(label) => {
                self.place(label);
                if self.notes.marked_labels.contains(&label) {
                    self.mark_branch_target(Arrival::Jump);
                }
            }
            Inst::Copy { ty, dst, src } => self.assign(ty, dst, src),
            Inst::Unary { op, ty, dst, src } => {
                let src = self.input(ty, src, First);
                self.define(dst, |it, dst| it.unary(op, ty, dst, src));
            }
            Inst::Binary { op, ty, dst, lhs, rhs } => self.operate(op, ty, dst, lhs, rhs),
            Inst::Convert { op, from, to, dst, src } => {
                let src = self.input(from, src, First);
                self.define(dst, |it, dst| it.convert(op, from, to, dst, src));
            }
            Inst::Compare { cond, ty, dst, lhs, rhs } => {
                let (cond, lhs, rhs) = self.comparands(cond, ty, lhs, rhs);
                self.define(dst, |it, dst| it.compare(cond, ty, dst, lhs, rhs));
            }
            Inst::CopyIf { cond, ty, dst, lhs, rhs, src } => {
                let skip = self.new_label();
                self.branch_on(cond.negated(ty), ty, lhs, rhs, skip);
                self.assign(self.function.regs[dst.index()], dst, src);
                self.place(skip);
            }
            Inst::Machine { .. } => unreachable!("machine operations are the target's to fuse"),
            Inst::Funnel { ty, count, dst, high, low } => {
                let (high, low) = (self.input(ty, high, First), self.input(ty, low, Second));
                self.define(dst, |it, dst| it.funnel(ty, count, dst, high, low));
            }
            Inst::Carry { op, half, ty, dst, lhs, rhs } => {
                let (lhs, rhs) = self.operands(op, ty, lhs, rhs);
                self.define(dst, |it, dst| it.carry((op, half), ty, dst, lhs, rhs));
            }
            Inst::AddressOf { ty, dst, address } => {
                let (memory, to) = (self.address(address), self.function.regs[dst.index()]);
                self.define(dst, |it, dst| {
                    it.address_of(dst, memory);
                    if ty != to {
                        it.convert(Conversion::ZeroExtend32, ty, to, dst, dst);
                    }
                });
            }
            Inst::SymbolAddress { reach, dst, symbol } => {
                self.define(dst, |it, dst| it.symbol_address(reach, dst, symbol));
            }
            Inst::LabelAddress { dst, label } => {
                self.define(dst, |it, dst| it.near_address(dst, Reference::to_label(label)));
            }
            Inst::Load { stored, dst, address, .. } => {
                let memory = self.address(address);
                self.define(dst, |it, dst| it.read(stored, dst, memory));
            }
            Inst::Store { stored, src, address, .. } => {
                let memory = self.address(address);
                self.store(stored, src, memory);
            }
            Inst::Atomic { op, stored, dst, pointer, value, expected } => {
                self.define(dst, |it, dst| it.atomic(op, stored, dst, [pointer, value, expected]));
            }
            Inst::Fence(ordering) => self.fence(ordering),
            Inst::Prefetch { address } => {
                let memory = self.address(address);
                self.prefetch(memory);
            }
            Inst::Alloca { dst, size, align } => {
                let size = self.input(A::WORD, size, First);
                self.define(dst, |it, dst| it.alloca(dst, size, align));
            }
            Inst::Special { which, dst } => self.define(dst, |it, dst| it.special(which, dst)),
            Inst::SetStack { src } => {
                let src = self.input(A::WORD, src, First);
                self.set_stack(src);
            }
            Inst::KeepFrame { buffer } => {
                let buffer = self.input(A::WORD, buffer, First);
                self.keep_frame(buffer);
            }
            Inst::LongJump { buffer } => {
                let scratch = A::SCRATCH[0][0];
                self.load(A::WORD, scratch, buffer);
                self.long_jump(scratch);
            }
            Inst::RecoverFrame => self.recover_frame(),
            Inst::Call(id) => self.make_call(self.function.call(id), position),
            Inst::Branch { cond, ty, lhs, rhs, target } => {
                self.branch_on(cond, ty, lhs, rhs, target)
            }
            Inst::Jump(target) => self.jump(target),
            Inst::Switch { ty, value, switch } => self.switch(ty, value, switch, position),
            Inst::IndirectJump { target } => {
                let target = self.input(A::WORD, target, First);
                self.jump_to(Callee::At(target));
            }
            Inst::Return(results) => {
                if self.function.returns_at(position) {
                    self.return_with(results, position, epilogue);
                }
            }
            Inst::MulWide { .. } => {
                unreachable!("the target's traits rule out {inst:?}")
            }
            Inst::CopyBytes { .. }
            | Inst::FillBytes { .. }
            | Inst::IsConstant { .. }
            | Inst::ObjectSize { .. }
            | Inst::Extent { .. } => unreachable!("the optimiser leaves no {inst:?}"),
            Inst::Trap => self.trap(),
        }
    }

    fn change_frame(&mut self, framing: Framing) {
        if self.frame.shape.is_none() {
            return;
        }
        let (here, start) = (self.mark(), self.annex().unwind.len());
        self.notes.has_frame = framing != Framing::Absent;
        match framing {
            Framing::Absent => self.annex().lose_frame(here),
            Framing::Present => self.annex().regain_frame(here),
            Framing::Build => {
                self.prologue();
                self.annex().prologue = start..self.annex().unwind.len();
            }
        }
    }

    /// A jump through a switch's table is checked like any other.
    fn find_marked_labels(&mut self) {
        let (function, marked) = (self.function, &mut self.notes.marked_labels);
        *marked = self.function.settings.hardening.marked_labels(function);
        for inst in function.insts.iter().filter(|inst| matches!(inst, Inst::Switch { .. })) {
            function.for_each_target(inst, |label| marked.extend([label]));
        }
    }

    fn assign(&mut self, ty: Type, dst: Reg, src: Operand) {
        match self.allocation.home(dst) {
            home if src.reg().is_some_and(|src| self.allocation.home(src) == home) => {}
            Home::Reg(home) => self.load(ty, home, src),
            Home::Spill(offset) => self.store(ty.into(), src, self.spill(offset)),
            Home::Nowhere | Home::Slot(..) => {}
        }
    }

    fn operate(&mut self, op: BinaryOp, ty: Type, dst: Reg, lhs: Operand, rhs: Operand) {
        let (lhs, rhs) = self.operands(op, ty, lhs, rhs);
        self.define(dst, |it, dst| it.binary(op, ty, dst, lhs, rhs));
    }

    #[inline]
    fn operands(
        &mut self,
        op: BinaryOp,
        ty: Type,
        lhs: Operand,
        rhs: Operand,
    ) -> (PhysReg, Source) {
        let (lhs, rhs) = if op.commutes() && lhs.is_constant() { (rhs, lhs) } else { (lhs, rhs) };
        let lhs = self.input(ty, lhs, First);
        let rhs = match self.source(if op.is_shift() { Type::I32 } else { ty }, rhs) {
            Source::Constant(count) if op.is_shift() => {
                Source::Constant(count & i64::from(ty.bits() - 1))
            }
            other => other,
        };
        (lhs, rhs)
    }

    fn branch_on(&mut self, cond: Cond, ty: Type, lhs: Operand, rhs: Operand, target: Label) {
        let (cond, lhs, rhs) = self.comparands(cond, ty, lhs, rhs);
        self.branch(cond, ty, lhs, rhs, target);
    }
}
