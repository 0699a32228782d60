//! Checks, in builds with debug assertions, that optimised code changes a scratch register only where
//! the allocator has been told so. It goes by the bytes, not by what the selector meant to emit.

use rcc_isa::x86_64::dynamic::{self, Access, Operand, RegClass};

use super::machine::{MACHINE, SCRATCH};
use crate::ir::{Function, Inst, PhysReg, RegSet};
use crate::regalloc::Allocation;

/// Each of `runs` is an offset in `text`, and the position of the first instruction that is emitted there.
pub(super) fn check(
    function: &Function,
    allocation: &Allocation,
    text: &[u8],
    runs: &[(u32, usize)],
) {
    let end = [(text.len() as u32, function.insts.len())];
    for (&(start, first), &(end, next)) in runs.iter().zip(runs[1..].iter().chain(&end)) {
        let insts = &function.insts[first..next];
        let mut allowed = RegSet::EMPTY;
        for inst in insts {
            allowed = allowed.union((MACHINE.needs)(function, inst).scratch);
            allowed = allowed.union((MACHINE.constraints)(function, inst).clobbers);
            function.for_each_def(inst, |reg| {
                allowed = allocation.register_of(reg.into()).map_or(allowed, |it| allowed.with(it));
            });
        }
        // The room for an `asm` is still empty.
        if !matches!(insts, [Inst::Asm(_)]) {
            let stray =
                written(&text[start as usize..end as usize]).intersection(SCRATCH).minus(allowed);
            assert!(stray.is_empty(), "{insts:?} change {:?}", Vec::from_iter(stray.iter()));
        }
    }
}

/// The registers that `code` names as destinations.
fn written(mut code: &[u8]) -> RegSet {
    let mut all = RegSet::EMPTY;
    while let Ok((instruction, encoded)) = dynamic::decode(code) {
        code = &code[encoded.bytes().len()..];
        for (spec, operand) in instruction.form().operands().iter().zip(instruction.operands()) {
            if let (Access::Write | Access::ReadWrite, Operand::Reg(reg)) = (spec.access, operand) {
                all = all.with(match reg.class() {
                    RegClass::Xmm | RegClass::Ymm | RegClass::Zmm => PhysReg::float(reg.number()),
                    _ => PhysReg::general(reg.number()),
                });
            }
        }
    }
    all
}
