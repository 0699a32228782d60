//! Comparisons, and what is done with their outcome: jumps, booleans and conditional moves.

use rcc_isa::x86_64::{Cond as Flag, Gpr, Mem, RegMem, Size};

use super::Emitter;
use super::machine::{ADDRESS, FLOAT_VALUE, VALUE, size};
use super::operand::{Source, in_constants};
use crate::codegen::switch::{Dispatcher, dispatch};
use crate::ir::{Cond, Label, Operand, Reg, Switch, Type};

/// The state of the flags in which a comparison holds.
#[derive(Clone, Copy)]
pub(super) enum Outcome {
    Single(Flag),
    /// Unordered floats set the zero flag too, and the parity flag tells them from equal ones.
    FloatsEqual,
    FloatsDiffer,
}

/// The flag for `cond` after comparing integers. The unsigned ones also serve floats.
pub(super) fn flag(cond: Cond) -> Flag {
    match cond {
        Cond::Eq => Flag::E,
        Cond::Ne => Flag::Ne,
        Cond::Lt => Flag::L,
        Cond::Le => Flag::Le,
        Cond::Gt => Flag::G,
        Cond::Ge => Flag::Ge,
        Cond::ULt => Flag::B,
        Cond::ULe => Flag::Be,
        Cond::UGt => Flag::A,
        Cond::UGe => Flag::Ae,
        _ => unreachable!("{cond:?} has the flag of its plain form"),
    }
}

impl Emitter<'_> {
    #[inline]
    pub(super) fn compare(&mut self, cond: Cond, ty: Type, lhs: Operand, rhs: Operand) -> Outcome {
        if ty.is_integer() {
            Outcome::Single(self.compare_integers(cond, ty, lhs, rhs))
        } else {
            self.compare_floats(cond, ty, lhs, rhs)
        }
    }

    pub(super) fn compare_integers(
        &mut self,
        cond: Cond,
        ty: Type,
        lhs: Operand,
        rhs: Operand,
    ) -> Flag {
        let (cond, lhs, rhs) =
            if lhs.is_constant() { (cond.swapped(), rhs, lhs) } else { (cond, lhs, rhs) };
        let left = self.reg_mem(ty, lhs, VALUE);
        let scratch = if left == RegMem::Reg(VALUE) { ADDRESS } else { VALUE };
        let right = self.source(ty, rhs, scratch);
        let size = size(ty);
        match (left, right) {
            (RegMem::Reg(left), Source::Imm(0)) => self.asm.sized(size).test(left, left),
            (_, Source::Imm(right)) => self.asm.sized(size).cmp(left, right),
            (_, Source::Reg(right)) => self.asm.sized(size).cmp(left, right),
            (_, Source::Mem(right)) => {
                let left = self.in_register(ty, lhs, VALUE);
                self.asm.sized(size).cmp(left, right);
            }
        }
        flag(cond)
    }

    fn compare_floats(&mut self, cond: Cond, ty: Type, lhs: Operand, rhs: Operand) -> Outcome {
        // Unordered operands count as "below", so each ordering has a direction that suits it.
        let (plain, raises) = cond.split();
        let outcome = match plain {
            Cond::Lt | Cond::Le | Cond::UGt | Cond::UGe => {
                return self.compare_floats(cond.swapped(), ty, rhs, lhs);
            }
            Cond::Eq => Outcome::FloatsEqual,
            Cond::Ne => Outcome::FloatsDiffer,
            Cond::Gt => Outcome::Single(Flag::A),
            Cond::Ge => Outcome::Single(Flag::Ae),
            _ => Outcome::Single(flag(plain)),
        };
        if ty == Type::F80 {
            self.x87_compare(raises, lhs, rhs);
        } else {
            let left = self.in_float_register(ty, lhs, FLOAT_VALUE);
            let right = self.float_source(ty, rhs);
            self.compare_scalars(raises, ty, left, right);
        }
        outcome
    }

    #[inline]
    pub(super) fn jump_on(&mut self, outcome: Outcome, target: Label) {
        let target = self.label(target);
        match outcome {
            Outcome::Single(flag) => self.asm.j(flag, target),
            Outcome::FloatsDiffer => {
                self.asm.j(Flag::Ne, target);
                self.asm.j(Flag::P, target);
            }
            Outcome::FloatsEqual => {
                let unordered = self.asm.label();
                self.asm.j(Flag::P, unordered);
                self.asm.j(Flag::E, target);
                self.asm.bind(unordered);
            }
        }
    }

    pub(super) fn set_from(&mut self, outcome: Outcome, dst: Reg) {
        let target = self.target(dst);
        match outcome {
            Outcome::Single(flag) => self.asm.set(flag, target.byte()),
            Outcome::FloatsEqual => {
                self.asm.set(Flag::E, target.byte());
                self.asm.set(Flag::Np, ADDRESS.byte());
                self.asm.sized(Size::Byte).and(target, ADDRESS);
            }
            Outcome::FloatsDiffer => {
                self.asm.set(Flag::Ne, target.byte());
                self.asm.set(Flag::P, ADDRESS.byte());
                self.asm.sized(Size::Byte).or(target, ADDRESS);
            }
        }
        self.asm.sized(Size::Dword).movzx(target, target.byte());
        self.commit(dst, target);
    }

    pub(super) fn copy_if(&mut self, flag: Flag, dst: Reg, src: Operand) {
        let ty = self.function.regs[dst.index()];
        let target = self.in_register(ty, dst.into(), VALUE);
        let src = self.reg_mem(ty, src, ADDRESS);
        self.asm.sized(size(ty)).cmov(flag, target, src);
        self.commit(dst, target);
    }

    pub(super) fn switch(&mut self, ty: Type, value: Operand, switch: &Switch) {
        let value = self.in_register(ty, value, VALUE);
        dispatch(&mut SwitchValue { emitter: self, ty, value }, switch);
    }
}

struct SwitchValue<'a, 'b> {
    emitter: &'a mut Emitter<'b>,
    ty: Type,
    value: Gpr,
}

impl Dispatcher for SwitchValue<'_, '_> {
    fn new_label(&mut self) -> Label {
        self.emitter.new_label()
    }

    fn place(&mut self, label: Label) {
        self.emitter.asm.bind(self.emitter.label(label));
    }

    fn jump(&mut self, target: Label) {
        self.emitter.asm.jmp(self.emitter.label(target));
    }

    fn branch(&mut self, cond: Cond, constant: i64, target: Label) {
        let Self { emitter, ty, value } = self;
        if i32::try_from(constant).is_ok() {
            emitter.asm.sized(size(*ty)).cmp(*value, constant);
        } else {
            emitter.load_constant(*ty, ADDRESS, constant);
            emitter.asm.sized(size(*ty)).cmp(*value, ADDRESS);
        }
        emitter.jump_on(Outcome::Single(flag(cond)), target);
    }

    fn has_tables(&self) -> bool {
        self.emitter.function.settings.jump_tables
    }

    fn table(&mut self, low: i64, targets: &[Label], default: Label) {
        let Self { emitter, ty, value } = self;
        let (size, bias) = (size(*ty), low.wrapping_neg());
        if i32::try_from(bias).is_ok() {
            emitter.asm.sized(size).lea(ADDRESS, Mem::at(*value, bias));
        } else {
            emitter.load_constant(*ty, ADDRESS, bias);
            emitter.asm.sized(size).add(ADDRESS, *value);
        }
        emitter.asm.sized(size).cmp(ADDRESS, targets.len() as i64);
        emitter.jump_on(Outcome::Single(Flag::Ae), default);
        let table = in_constants(emitter.annex.jump_table(targets));
        emitter.asm.lea(VALUE.qword(), table);
        emitter.asm.movsxd(ADDRESS.qword(), Mem::at(VALUE, 0).index(ADDRESS, 4).dword());
        emitter.asm.add(ADDRESS.qword(), VALUE.qword());
        emitter.jump_by_table(ADDRESS);
    }
}
