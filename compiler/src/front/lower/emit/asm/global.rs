//! Global register variables.
//!
//! They are lowered like any external variable, so that other code pays nothing for them. Their
//! loads and stores then become empty `asm` statements that read or write the register.

use crate::front::lower::emit::Emitter;
use crate::inline_asm::constraint::Role;
use crate::ir::{
    self, Address, AsmRegister, Function, Inst, Operand, PhysReg, RegSet, Special, Stored, Traits,
    Transfer,
};

impl Emitter<'_, '_> {
    #[cold]
    pub(crate) fn use_global_registers(&mut self, function: &mut Function) {
        let (variables, stack_pointer) =
            (self.cx.symbols.registers.clone(), self.dialect().stack_pointer);
        let register = |operand: Operand| {
            variables.iter().find(|it| operand.symbol() == Some(it.0)).map(|it| it.1)
        };
        let whole =
            |address: Address| register(address.base).filter(|_| address == address.base.into());
        function.reserved = self.cx.symbols.reserved_registers().without(stack_pointer);
        let mut is_misused = false;
        for position in 0..function.insts.len() {
            let inst = match function.insts[position] {
                Inst::Load { dst, address, .. } if whole(address) == Some(stack_pointer) => {
                    function.traits |= Traits::DYNAMIC_STACK;
                    Inst::Special { which: Special::StackPointer, dst }
                }
                Inst::Load { stored: Stored::Whole(ty), dst, address, .. }
                    if let Some(reg) = whole(address) =>
                {
                    access(function, reg, Role::Output, ty, dst.into())
                }
                Inst::Store { stored: Stored::Whole(ty), src, address, .. }
                    if let Some(reg) = whole(address).filter(|&it| it != stack_pointer) =>
                {
                    access(function, reg, Role::Input, ty, src)
                }
                other => other,
            };
            function.for_each_input(&inst, |operand| is_misused |= register(operand).is_some());
            function.insts[position] = inst;
        }
        if is_misused {
            self.error(function.loc, "this function takes the address of a global register variable, or sets the stack pointer");
        }
    }
}

fn access(function: &mut Function, reg: PhysReg, role: Role, ty: ir::Type, value: Operand) -> Inst {
    let transfers = function.add_transfers(&[Transfer { ty, place: ir::Place::InText, value }]);
    let (input, output) = if role == Role::Input { (Some(0), None) } else { (None, Some(0)) };
    function.asms.push(ir::Asm {
        template: Ok(Vec::new()),
        syntax: ir::Syntax::Gnu,
        operands: Vec::new(),
        registers: vec![AsmRegister { reg, allowed: RegSet::EMPTY, input, output }],
        inputs: input.map(|_| transfers).unwrap_or_default(),
        outputs: output.map(|_| transfers).unwrap_or_default(),
        labels: Vec::new(),
        clobbers: RegSet::EMPTY,
        loc: function.loc,
    });
    Inst::Asm(ir::AsmId(function.asms.len() as u32 - 1))
}
