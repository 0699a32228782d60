//! Reads the `register` variables of an unoptimised function from registers, as gcc does. Each
//! assignment still goes to the slot too, where a debugger looks.

use crate::ir::{Access, Function, Inst, Stored, Traits, Type};
use crate::ssa::whole_slots;

pub(crate) fn run(function: &mut Function) {
    if !function.traits.contains(Traits::REGISTER_VARIABLES) {
        return;
    }
    let mut variables = Vec::new();
    for (index, stored) in whole_slots(function).into_iter().enumerate() {
        let stored = stored.filter(|_| function.slots[index].is_register);
        variables.push(stored.map(|stored| (function.new_reg(stored.ty()), stored)));
    }
    let variable = |address: crate::ir::Address| variables[address.base.slot()?.index()];
    function.expand(|function, _, inst| match inst {
        Inst::Load { access: Access::Plain, dst, address, .. }
            if let Some((reg, stored)) = variable(address) =>
        {
            function.insts.push(Inst::Copy { ty: stored.ty(), dst, src: reg.into() })
        }
        Inst::Store { stored, access, src, address }
            if let Some((dst, held)) = variable(address) =>
        {
            let store = Inst::Store { stored, access, src: dst.into(), address };
            function.insts.extend([assignment(dst, held, src), store])
        }
        other => function.insts.push(other),
    });
}

fn assignment(dst: crate::ir::Reg, stored: Stored, src: crate::ir::Operand) -> Inst {
    match stored.extension() {
        Some(op) => Inst::Convert { op, from: Type::I32, to: Type::I32, dst, src },
        None => Inst::Copy { ty: stored.ty(), dst, src },
    }
}
