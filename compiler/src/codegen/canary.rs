//! `-fstack-protector`: a secret word above a function's locals, checked before it returns or
//! jumps to another.
//!
//! It is added last, so it guards the buffers that inlining has brought in, and costs nothing in a
//! function whose exposed variables have all become registers.

use crate::ir::{
    Access, Address, Area, Call, CallId, CallShape, Canary, Cond, Exposure, Function, Inst, Note,
    Operand, Reach, Secret, Slot, SlotId, Span, Special, Traits, Type, verify,
};
use crate::target::{StackProtector, Target};

#[inline]
pub(super) fn add(function: &mut Function, target: Target) {
    if let Some(canary) = function.canary.filter(|_| is_at_risk(function)) {
        let word = if target.pointer_size == 8 { Type::I64 } else { Type::I32 };
        insert(function, canary, word);
        verify(function, "the stack protector");
    }
}

fn is_at_risk(function: &Function) -> bool {
    let least = match function.settings.stack_protector {
        StackProtector::Off | StackProtector::Explicit => return false,
        StackProtector::Buffers => Exposure::Buffer,
        StackProtector::Strong => Exposure::Addressed,
        StackProtector::All => return true,
    };
    function.traits.contains(Traits::DYNAMIC_STACK)
        || function.slots.iter().any(|slot| slot.size > 0 && slot.exposure >= least)
}

struct Guard<'a> {
    function: &'a mut Function,
    canary: Canary,
    word: Type,
}

fn insert(function: &mut Function, canary: Canary, word: Type) {
    let (ty, access) = (word, Access::Volatile);
    let address = Guard { function, canary, word }.new_slot().into();
    let (smashed, mut body) = (function.new_label(), 0);
    let (mut returns, mut has_jumped) = (false, false);
    function.expand(|function, position, inst| {
        let mut guard = Guard { function, canary, word };
        if position == 0 {
            let src = guard.secret();
            guard.function.insts.push(Inst::Store { stored: ty.into(), access, src, address });
            body = guard.function.insts.len() as u32;
        }
        let jumps = matches!(inst, Inst::Call(id) if guard.function.call(id).shape.is_tail);
        if jumps || matches!(inst, Inst::Return(_)) && !has_jumped {
            let (lhs, rhs) = (guard.load(address), guard.secret());
            guard.function.insts.push(Inst::Branch {
                cond: Cond::Ne,
                ty,
                lhs,
                rhs,
                target: smashed,
            });
            returns = true;
        }
        function.insts.push(inst);
        has_jumped = jumps;
    });
    // Storing the canary is part of the prologue.
    let first_lines = function.notes.iter_mut().take_while(|note| note.0 == 0);
    first_lines.filter(|note| matches!(note.1, Note::Line(_))).for_each(|note| note.0 = body);
    function.notes.sort_by_key(|note| note.0);
    function.traits |= Traits::GUARDS_STACK;
    if returns {
        let call = Inst::Call(Guard { function, canary, word }.failure());
        function.insts.extend([Inst::Label(smashed), call, Inst::Unreachable]);
    }
}

impl Guard<'_> {
    fn new_slot(&mut self) -> SlotId {
        self.function.slots.push(Slot {
            size: self.word.size().into(),
            align: self.word.size(),
            area: Area::Local { below: None },
            is_register: false,
            exposure: Exposure::Canary,
        });
        SlotId(self.function.slots.len() as u32 - 1)
    }

    fn secret(&mut self) -> Operand {
        let dst = self.function.new_reg(self.word);
        let (inst, offset) = match self.canary.secret {
            Secret::OfThread(offset) => {
                (Inst::Special { which: Special::ThreadPointer, dst }, offset)
            }
            Secret::Global(symbol) => (Inst::SymbolAddress { reach: Reach::Got, dst, symbol }, 0),
        };
        self.function.insts.push(inst);
        self.load(Address::at(dst, offset))
    }

    fn load(&mut self, address: Address) -> Operand {
        let (stored, dst) = (self.word.into(), self.function.new_reg(self.word));
        self.function.insts.push(Inst::Load { stored, access: Access::Volatile, dst, address });
        dst.into()
    }

    fn failure(&mut self) -> CallId {
        let shape =
            CallShape { avoids_plt: !self.function.settings.uses_plt, ..Default::default() };
        let (arguments, results) = <(Span, Span)>::default();
        let callee = self.canary.failure.into();
        self.function.calls.push(Call { callee, arguments, results, shape });
        CallId(self.function.calls.len() as u32 - 1)
    }
}
