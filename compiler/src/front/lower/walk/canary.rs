//! `-fstack-protector`: a secret word above a function's locals, checked before it returns.
//!
//! The word and the failure routine are those of the C library, as with gcc.

use super::*;
use crate::front::StackProtector;
use crate::front::types::Types;
use crate::ir::{Access, Cond, Special};
use crate::target::Arch;

/// The size from which an array of characters counts as a buffer.
const LEAST_BUFFER: u64 = 8;

impl Walker<'_, '_> {
    /// Sets the canary, if the function gets one. Its slot must be the first, which lies highest.
    pub(super) fn set_canary(&mut self, symbol: SymbolId) {
        let level = self.emit.cx.options.stack_protector;
        if level == StackProtector::Off
            || self.emit.cx.symbols[symbol].is(SymbolFlags::NO_STACK_PROTECTOR)
            || !self.is_at_risk(level)
        {
            return;
        }
        let word = self.emit.word;
        let (slot, secret) =
            (self.emit.ir.new_slot(word.size().into(), word.size()), self.secret());
        self.emit.ir.store(word, Access::Volatile, slot.into(), secret);
        self.canary = Some(slot);
    }

    pub(super) fn check_canary(&mut self) {
        let Some(slot) = self.canary else { return };
        let (word, intact) = (self.emit.word, self.emit.ir.new_label());
        let (found, secret) =
            (self.emit.ir.load(word, Access::Volatile, slot.into()), self.secret());
        self.emit.ir.branch(Cond::Eq, word, found, secret, intact);
        self.emit.call_named("__stack_chk_fail", &[], Type::VOID);
        self.emit.ir.push(Inst::Unreachable);
        self.emit.ir.join(intact);
    }

    fn secret(&mut self) -> Operand {
        let address = match self.emit.types.target.arch {
            Arch::X86_64 => Address::at(self.emit.ir.special(Special::ThreadPointer), 0x28),
            Arch::PowerPc => Address::at(self.emit.ir.special(Special::ThreadPointer), -0x7008),
            Arch::Aarch64 => {
                let guard = self.emit.cx.unit.named_symbol(b"__stack_chk_guard");
                self.emit.ir.symbol_address(guard, ir::Reach::Got).into()
            }
        };
        self.emit.ir.load(self.emit.word, Access::Volatile, address)
    }

    fn is_at_risk(&self, level: StackProtector) -> bool {
        let is_exposed = |local: &ast::Local| {
            (level == StackProtector::Strong && local.address_taken)
                || holds_buffer(self.emit.types, local.ty, level)
        };
        level == StackProtector::All
            || self.tree.all::<ast::Local>().iter().any(is_exposed)
            || uses(self.tree, Builtin::Alloca)
            || uses(self.tree, Builtin::AllocaWithAlign)
    }
}

fn holds_buffer(types: &Types, ty: Type, level: StackProtector) -> bool {
    if let Some(record) = types.as_record(ty) {
        return types.fields(record).iter().any(|field| holds_buffer(types, field.ty, level));
    }
    types.array(ty).is_some_and(|array| {
        level == StackProtector::Strong
            || types.has_variable_size(ty)
            || (types.size_of(array.element) == 1 && types.size_of(ty) >= LEAST_BUFFER)
            || holds_buffer(types, array.element, level)
    })
}
