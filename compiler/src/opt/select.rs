//! Turns a branch that only chooses an integer into a conditional move.

use super::counts::Counts;
use crate::ir::{Cond, Function, Inst, Operand, Reg, Type};

#[derive(Clone, Copy)]
struct Test {
    cond: Cond,
    ty: Type,
    lhs: Operand,
    rhs: Operand,
}

impl Test {
    fn negated(self) -> Self {
        Self { cond: self.cond.negated(self.ty), ..self }
    }

    fn copy_if(self, dst: Reg, src: Operand) -> Inst {
        let Self { cond, ty, lhs, rhs } = self;
        Inst::CopyIf { cond, ty, dst, lhs, rhs, src }
    }

    fn compare(self, dst: Reg) -> Inst {
        let Self { cond, ty, lhs, rhs } = self;
        Inst::Compare { cond, ty, dst, lhs, rhs }
    }
}

pub(super) fn run(function: &mut Function, counts: &mut Counts) {
    let mut is_counted = false;
    for position in 0..function.insts.len() {
        let [Inst::Branch { cond, ty, lhs, rhs, target }, Inst::Copy { ty: chosen, dst, src }, ..] =
            function.insts[position..]
        else {
            continue;
        };
        if !ty.is_integer() || !chosen.is_integer() {
            continue;
        }
        if !std::mem::replace(&mut is_counted, true) {
            counts.count(function);
        }
        let test = Test { cond, ty, lhs, rhs };
        let (replacement, length) = match function.insts[position + 2..] {
            [Inst::Label(end), ..] if end == target => {
                ([test.negated().copy_if(dst, src), Inst::Nop], 2)
            }
            [
                Inst::Jump(join),
                Inst::Label(other),
                Inst::Copy { dst: same, src: otherwise, .. },
                Inst::Label(end),
                ..,
            ] if (other, same, end) == (target, dst, join)
                && counts.jumps_to(other) == 1
                && let Some(insts) = choose(test, (chosen, dst), otherwise, src) =>
            {
                (insts, 5)
            }
            _ => continue,
        };
        function.insts[position..position + length].fill(Inst::Nop);
        function.insts[position..position + 2].copy_from_slice(&replacement);
    }
    if is_counted {
        function.insts.retain(|inst| !matches!(inst, Inst::Nop));
    }
}

/// `dst = test ? yes : no`, unless the first instruction would change what the second reads.
fn choose(test: Test, (ty, dst): (Type, Reg), yes: Operand, no: Operand) -> Option<[Inst; 2]> {
    match (ty, yes, no) {
        (Type::I32, Operand::ONE, Operand::ZERO) => Some([test.compare(dst), Inst::Nop]),
        (Type::I32, Operand::ZERO, Operand::ONE) => Some([test.negated().compare(dst), Inst::Nop]),
        _ if [test.lhs, test.rhs, yes, no].contains(&dst.into()) => None,
        _ if yes.reg().is_none() => {
            Some([Inst::Copy { ty, dst, src: yes }, test.negated().copy_if(dst, no)])
        }
        _ => Some([Inst::Copy { ty, dst, src: no }, test.copy_if(dst, yes)]),
    }
}
