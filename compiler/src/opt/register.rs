//! Takes the `register` variables of an unoptimised function out of their slots, as gcc does, unless a
//! debugger is to find them there.

use crate::ir::{Access, Function, Inst, Stored, Traits, Type};
use crate::ssa::whole_slots;

pub(crate) fn run(function: &mut Function) {
    if !function.traits.contains(Traits::REGISTER_VARIABLES) || function.outline.is_some() {
        return;
    }
    let mut variables = Vec::new();
    for (index, stored) in whole_slots(function).into_iter().enumerate() {
        let stored = stored.filter(|_| function.slots[index].is_register);
        variables.push(stored.map(|stored| (function.new_reg(stored.ty()), stored)));
        if stored.is_some() {
            (function.slots[index].size, function.slots[index].align) = (0, 1);
        }
    }
    let variable = |address: crate::ir::Address| variables[address.base.slot()?.index()];
    for inst in &mut function.insts {
        *inst = match *inst {
            Inst::Load { access: Access::Plain, dst, address, .. }
                if let Some((reg, stored)) = variable(address) =>
            {
                Inst::Copy { ty: stored.ty(), dst, src: reg.into() }
            }
            Inst::Store { src, address, .. } if let Some((dst, stored)) = variable(address) => {
                assignment(dst, stored, src)
            }
            other => other,
        };
    }
}

fn assignment(dst: crate::ir::Reg, stored: Stored, src: crate::ir::Operand) -> Inst {
    match stored.extension() {
        Some(op) => Inst::Convert { op, from: Type::I32, to: Type::I32, dst, src },
        None => Inst::Copy { ty: stored.ty(), dst, src },
    }
}
