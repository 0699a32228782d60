//! Settles which registers the operands of an `asm` are in, and takes the inputs there.
//!
//! An operand stays in its home if its constraint admits that and no other operand is in the way.
//! No value that outlives the statement has the home of an output, so that is safe to write.

use crate::codegen::transfer::Mover;
use crate::inline_asm::constraint::Choices;
use crate::ir::{Asm, AsmOperand, AsmRegister, Function, Operand, PhysReg, Place, Transfer};
use crate::regalloc::Allocation;

pub(super) struct Registers<'a> {
    function: &'a Function,
    asm: &'a Asm,
    /// Those of the statement, less the inputs that the text holds by itself.
    pub(super) all: Vec<AsmRegister>,
}

impl<'a> Registers<'a> {
    pub(super) fn choose(function: &'a Function, allocation: &Allocation, asm: &'a Asm) -> Self {
        let mut it = Self { function, asm, all: asm.registers.clone() };
        for operand in &asm.operands {
            match *operand {
                AsmOperand::Constant { register: Some(register), .. }
                    if it.constant(operand).is_some() =>
                {
                    it.all[register].input = None;
                }
                _ => {}
            }
        }
        let (inputs, outputs) = (function.transfers(asm.inputs), function.transfers(asm.outputs));
        // An operand that moves makes way for another, which a second round finds.
        for index in (0..it.all.len()).chain(0..it.all.len()) {
            let AsmRegister { allowed, input, output, .. } = it.all[index];
            let transfer = output.map(|it| outputs[it]).or(input.map(|it| inputs[it]));
            let is_taken = |home| {
                it.all
                    .iter()
                    .any(|other| other.reg == home && other.input.or(other.output).is_some())
            };
            if let Some(home) = transfer.and_then(|transfer| allocation.register_of(transfer.value))
                && allowed.contains(home)
                && !is_taken(home)
            {
                it.all[index].reg = home;
            }
        }
        it
    }

    pub(super) fn input(&self, index: usize) -> Operand {
        self.function.transfers(self.asm.inputs)[index].value
    }

    /// The operand's value, if it is a constant that its constraint admits.
    pub(super) fn constant(&self, operand: &AsmOperand) -> Option<i64> {
        let AsmOperand::Constant { input, ref admits, size, .. } = *operand else { return None };
        let Transfer { ty, value, .. } = self.function.transfers(self.asm.inputs)[input];
        Choices::admitted(admits, self.function.constant_value(ty, value)?, size)
    }

    pub(super) fn inputs(&self) -> Vec<Transfer> {
        self.placed(self.function.transfers(self.asm.inputs), |it| it.input)
    }

    pub(super) fn outputs(&self) -> Vec<Transfer> {
        self.placed(self.function.transfers(self.asm.outputs), |it| it.output)
    }

    fn placed(
        &self,
        transfers: &[Transfer],
        index: fn(&AsmRegister) -> Option<usize>,
    ) -> Vec<Transfer> {
        let in_registers = self
            .all
            .iter()
            .filter_map(|it| Some(Transfer { place: Place::Reg(it.reg), ..transfers[index(it)?] }));
        in_registers
            .chain(transfers.iter().copied().filter(|it| matches!(it.place, Place::X87(_))))
            .collect()
    }
}

/// An input, with the register that it goes to and the one that it is in.
type Move = (Transfer, PhysReg, PhysReg);

/// Unlike the arguments of a call, an input may go to a scratch register. So cycles of moves, which
/// need one, come first.
pub(super) fn send<M: Mover>(
    mover: &mut M,
    function: &Function,
    allocation: &Allocation,
    inputs: &[Transfer],
) {
    let (mut moves, mut loads) = (Vec::<Move>::new(), Vec::new());
    for &input in inputs.iter().rev() {
        match (input.place, allocation.register_of(input.value)) {
            (Place::Reg(dst), Some(src)) => moves.extend((dst != src).then_some((input, dst, src))),
            (Place::Reg(dst), None) => loads.push((input, dst)),
            _ => mover.send_indirectly(&input),
        }
    }
    let mut chains = Vec::new();
    while let Some(ready) = moves.iter().position(|it| moves.iter().all(|other| other.2 != it.1)) {
        chains.push(moves.swap_remove(ready));
    }
    for (_, _, src) in &mut chains {
        *src = moves.iter().find(|it| it.2 == *src).map_or(*src, |it| it.1);
    }
    // Those may read more of a register than the cycle itself does.
    for (input, ..) in &mut moves {
        input.ty = input.value.reg().map_or(input.ty, |reg| function.regs[reg.index()]);
    }
    while let Some((first, last, mut freed)) = moves.pop() {
        let scratch = M::SCRATCH[usize::from(!freed.is_general())];
        mover.move_register(first.ty, scratch, freed);
        while let Some(next) = moves.iter().position(|it| it.1 == freed) {
            let (input, dst, src) = moves.swap_remove(next);
            mover.move_register(input.ty, dst, src);
            freed = src;
        }
        mover.move_register(first.ty, last, scratch);
    }
    chains.into_iter().for_each(|(input, dst, src)| mover.move_register(input.ty, dst, src));
    loads.into_iter().for_each(|(input, dst)| mover.load_operand(input.ty, dst, input.value));
}
