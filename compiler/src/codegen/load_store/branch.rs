//! Switches, and conditional branches that cannot reach their targets.
//!
//! A function is first emitted with every branch in its short form. Only if one of them then falls
//! short is it emitted again, with the first attempt as a guide to the distances.

use rcc_isa::fixed::{Assembler, Target, WIDTH};

use super::{Callee, Emitter, Isa, Memory, Reference, Scratch, Select, Source};
use crate::codegen::switch::{Dispatcher, dispatch};
use crate::ir::{BinaryOp, Cond, Conversion, Label, Operand, PhysReg, SwitchId, Type};

/// When a conditional branch is to be taken.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Sense {
    IfTrue,
    IfFalse,
}

impl Sense {
    /// The condition for which the branch is taken, given the test's.
    #[inline]
    pub(crate) fn apply(self, cond: Cond, ty: Type) -> Cond {
        if self == Self::IfTrue { cond } else { cond.negated(ty) }
    }
}

/// The failed first attempt at a function.
pub(super) struct Draft {
    /// Where each label was.
    offsets: Vec<u32>,
    /// The bytes that the second attempt has added so far.
    growth: u32,
}

impl Draft {
    pub(super) fn of<A: Isa>(asm: &Assembler<A>, labels: &[rcc_isa::Label]) -> Self {
        Self { offsets: labels.iter().map(|&it| asm.offset(it).unwrap_or(0)).collect(), growth: 0 }
    }
}

impl<A: Isa> Emitter<'_, A>
where
    Self: Select,
{
    /// Goes to `target` if a test holds. `emit` adds the one instruction that branches on the test,
    /// which reaches less than `reach` bytes either way.
    #[inline]
    pub(crate) fn branch_within(
        &mut self,
        reach: u32,
        target: Label,
        emit: impl FnOnce(&mut Assembler<A>, Sense, Target),
    ) {
        let (position, label) = (self.asm.position(), self.label(target));
        // At worst every instruction on the way becomes two.
        let is_far = |draft: &&mut Draft| {
            draft.offsets[target.index()].abs_diff(position - draft.growth) >= reach / 2
        };
        let Some(draft) = self.notes.draft.as_mut().filter(is_far) else {
            return emit(self.asm, Sense::IfTrue, label.into());
        };
        draft.growth += WIDTH as u32;
        emit(self.asm, Sense::IfFalse, Target::Distance(2 * WIDTH as i64));
        self.jump(target);
    }

    pub(super) fn switch(&mut self, ty: Type, value: Operand, switch: SwitchId, position: usize) {
        let (value, switch) = (self.input(ty, value, Scratch::First), self.function.switch(switch));
        let function = self.function;
        let default = self.notes.dead_ends.default_of(function, switch, position);
        let mut value = SwitchValue { emitter: self, ty, value };
        dispatch(&mut value, &function.settings, &switch.cases, default);
    }

    /// Widens an `I32` to an address, in place.
    fn widen(&mut self, op: Conversion, reg: PhysReg) {
        if A::WORD != Type::I32 {
            self.convert(op, Type::I32, A::WORD, reg, reg);
        }
    }
}

/// Keeps the index in the second scratch register.
struct SwitchValue<'a, 'b, A: Isa> {
    emitter: &'a mut Emitter<'b, A>,
    ty: Type,
    value: PhysReg,
}

impl<'b, A: Isa> Dispatcher for SwitchValue<'_, 'b, A>
where
    Emitter<'b, A>: Select,
{
    const SET_BITS: u32 = if matches!(A::WORD, Type::I64) { 64 } else { 32 };

    fn new_label(&mut self) -> Label {
        self.emitter.new_label()
    }

    fn place(&mut self, label: Label) {
        self.emitter.place(label);
    }

    fn jump(&mut self, target: Label) {
        self.emitter.jump(target);
    }

    fn branch(&mut self, cond: Cond, constant: i64, target: Label) {
        self.emitter.branch(cond, self.ty, self.value, Source::Constant(constant), target);
    }

    fn index(&mut self, low: i64, count: i64, outside: Option<Label>) {
        let (Self { emitter, ty, value }, [_, index]) = (self, A::SCRATCH[0]);
        // Where a register has an upper half, this clears it.
        emitter.binary(BinaryOp::Sub, *ty, index, *value, Source::Constant(low));
        if let Some(outside) = outside {
            emitter.branch(Cond::UGe, *ty, index, Source::Constant(count), outside);
        }
    }

    fn branch_in_set(&mut self, set: u64, target: Label) {
        let (emitter, [bits, index]) = (&mut *self.emitter, A::SCRATCH[0]);
        emitter.constant(A::WORD, bits, set as i64);
        emitter.binary(BinaryOp::Shr, A::WORD, bits, bits, Source::Reg(index));
        emitter.binary(BinaryOp::And, Type::I32, bits, bits, Source::Constant(1));
        emitter.branch(Cond::Ne, Type::I32, bits, Source::Constant(0), target);
    }

    fn table(&mut self, targets: &[Label]) {
        const ENTRY_SHIFT: u8 = size_of::<i32>().ilog2() as u8;
        let (emitter, [table, index]) = (&mut *self.emitter, A::SCRATCH[0]);
        let offset = emitter.annex().jump_table(targets);
        emitter.near_address(table, Reference::to_constant(offset));
        let entry = Memory { index: Some((index, ENTRY_SHIFT)), ..Memory::at(table, 0) };
        emitter.read(Type::I32.into(), index, entry);
        emitter.widen(Conversion::SignExtend32, index);
        emitter.binary(BinaryOp::Add, A::WORD, index, table, Source::Reg(index));
        emitter.jump_to(Callee::At(index));
    }
}
