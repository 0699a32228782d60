//! Checks, in debug builds, that a function's IR is well formed.

use super::{BinaryOp, Function, Inst, Operand, Place, Type, Value};

/// Panics if `function` is malformed, which is a fault in `pass`.
pub(crate) fn verify(function: &Function, pass: &str) {
    if !cfg!(debug_assertions) {
        return;
    }
    let mut is_placed = vec![false; function.label_count as usize];
    for inst in &function.insts {
        if let Inst::Label(label) = inst {
            let was_placed = std::mem::replace(&mut is_placed[label.index()], true);
            assert!(!was_placed, "after {pass}, {label:?} is placed twice");
        }
    }
    let last = function.insts.iter().rfind(|inst| **inst != Inst::Nop);
    assert!(
        last.is_some_and(|inst| !inst.falls_through()),
        "after {pass}, control falls off the end"
    );
    let mut has_computed_jump = false;
    for inst in &function.insts {
        // All computed jumps have the same targets.
        let is_repeated = matches!(inst, Inst::IndirectJump { .. })
            && std::mem::replace(&mut has_computed_jump, true);
        function.for_each_target(if is_repeated { &Inst::Nop } else { inst }, |label| {
            assert!(is_placed[label.index()], "after {pass}, {inst:?} has no target");
        });
        assert!(is_well_typed(function, inst), "after {pass}, {inst:?} is ill-typed");
    }
}

fn is_well_typed(function: &Function, inst: &Inst) -> bool {
    let reads = |ty: Type, operand: Operand| match operand.value() {
        Value::Reg(reg) => {
            function.regs[reg.index()] == ty
                || (ty, function.regs[reg.index()]) == (Type::I32, Type::I64)
        }
        Value::Small(value) => ty != Type::F80 && (value == 0 || !ty.is_vector()),
        Value::Large(_) => ty.size() <= 8,
        Value::Slot(_) | Value::Symbol(_) => ty.is_integer(),
    };
    let writes = |ty: Type| inst.dst().is_none_or(|dst| reads(ty, dst.into()));
    let (inputs, outputs) = function.transfers_of(inst);
    let mut transfers = function.transfers(inputs).iter().chain(function.transfers(outputs));
    match *inst {
        Inst::Copy { ty, src, .. } | Inst::Unary { ty, src, .. } => reads(ty, src) && writes(ty),
        Inst::Binary { op: BinaryOp::PairSingles, lhs, rhs, .. } => {
            reads(Type::F32, lhs) && reads(Type::F32, rhs) && writes(Type::F64)
        }
        Inst::Binary { op, ty, lhs, rhs, .. } => {
            reads(ty, lhs) && reads(if op.is_shift() { Type::I32 } else { ty }, rhs) && writes(ty)
        }
        Inst::Convert { from, to, src, .. } => reads(from, src) && writes(to),
        Inst::Compare { ty, lhs, rhs, .. } | Inst::Branch { ty, lhs, rhs, .. } => {
            reads(ty, lhs) && reads(ty, rhs) && writes(Type::I32)
        }
        Inst::CopyIf { ty, dst, lhs, rhs, src, .. } => {
            reads(ty, lhs) && reads(ty, rhs) && reads(function.regs[dst.index()], src)
        }
        Inst::Load { stored, address, .. } => writes(stored.ty()) && reads(Type::I32, address.base),
        Inst::Store { stored, src, address, .. } => {
            reads(stored.ty(), src) && reads(Type::I32, address.base)
        }
        Inst::Switch { ty, value, .. } => reads(ty, value),
        _ => transfers.all(|transfer| match transfer.place {
            Place::StackBytes { .. } => reads(Type::I32, transfer.value),
            Place::Reg(reg) if reg.is_general() != transfer.ty.is_integer() => false,
            _ => reads(transfer.ty, transfer.value),
        }),
    }
}
