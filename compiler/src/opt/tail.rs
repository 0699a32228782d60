//! Finds the calls after which the function only returns their results.

use crate::ir::{Function, Inst, Traits, Transfer};
use crate::target::Target;

pub(super) fn run(function: &mut Function, target: &Target) {
    // The callee may have been given a pointer into the frame.
    let needs_frame = Traits::DYNAMIC_STACK | Traits::INSPECTS_FRAME | Traits::VARIADIC;
    if function.traits.intersects(needs_frame) || function.slots.iter().any(|slot| slot.size > 0) {
        return;
    }
    for position in 0..function.insts.len() {
        let Inst::Call(id) = function.insts[position] else { continue };
        let mut after = function.insts[position + 1..].iter();
        let next = after.find(|inst| !matches!(inst, Inst::Label(_) | Inst::Line(_)));
        let Some(&Inst::Return(returned)) = next else { continue };
        let call = function.call(id);
        let results = function.transfers(call.results);
        let is_result = |it: &Transfer| {
            results.iter().any(|result| (result.place, result.value) == (it.place, it.value))
        };
        if function.can_jump_to(call, target)
            && results.iter().all(|it| it.ty != crate::ir::Type::F80)
            && function.transfers(returned).iter().all(is_result)
        {
            function.calls[id.index()].shape.is_tail = true;
        }
    }
}
