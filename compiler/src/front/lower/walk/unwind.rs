//! `-fexceptions`: a variable's cleanup also runs when an exception or a thread's cancellation passes.
//!
//! Each such variable has a landing pad, which the calls in its scope name. The pad runs the cleanup
//! and then resumes unwinding, by a call that names the pad of the variable before it.

use super::Walker;
use crate::front::ast::ExprId;
use crate::front::lower::emit::Typed;
use crate::front::types::Type;
use crate::ir::{self, Inst};

impl Walker<'_, '_> {
    pub(super) fn landing_pad(&mut self, cleanup: ExprId) -> ir::Label {
        let (word, mark) = (self.emit.word, self.emit.ir.mark_slots());
        let (pad, after) = (self.emit.ir.new_label(), self.emit.ir.new_label());
        let slot = self.emit.ir.new_slot(word.size().into(), word.size());
        self.emit.ir.jump(after);
        let exception = self.emit.ir.land(pad);
        self.emit.ir.store(word, ir::Access::Plain, slot.into(), exception);
        self.effects(cleanup);

        let exception = Typed::scalar(Type::VOID_POINTER, self.emit.load_word(slot));
        let shape = ir::CallShape { landing: self.landing(), ..Default::default() };
        self.emit.call_shaped("_Unwind_Resume", shape, &[exception], Type::VOID);
        self.emit.ir.push(Inst::Unreachable);
        self.emit.ir.join(after);
        self.emit.ir.release_slots(mark);
        pad
    }
}
