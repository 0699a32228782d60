//! Calls into the C library that something cheaper can stand in for.

use super::{Emitter, Repr, Typed, Value};
use crate::front::types::{FloatFormat, Type};
use crate::ir::{self, Access, Cond, Inst, Operand};
use crate::target::Trait;

impl Emitter<'_, '_> {
    /// The result of the library's function `name`, if it takes no call to that function.
    #[inline]
    pub(crate) fn library_call(
        &mut self,
        name: &str,
        arguments: &[Typed],
        result: Type,
    ) -> Option<Value> {
        if self.cx.options.no_builtin || self.cx.options.not_builtin.iter().any(|it| it == name) {
            return None;
        }
        match (name, arguments) {
            ("memcpy" | "memmove" | "memset", &[to, source, size]) => {
                self.small_block(name, [to, source, size], result)
            }
            ("sqrt" | "sqrtf", &[operand]) if self.cx.options.is_builtin(name) => {
                self.square_root(name, operand, result)
            }
            _ => None,
        }
    }

    fn is_word(&self, ty: Type) -> bool {
        self.repr(ty) == Repr::Integer(self.unsigned_word())
    }

    fn constant_size(&self, size: Typed) -> Option<u64> {
        let value = self
            .is_word(size.ty)
            .then(|| self.ir.constant_value(self.word, size.value.scalar()))?;
        value.map(|value| ir::fold::unsigned(self.word, value))
    }

    fn small_block(
        &mut self,
        name: &str,
        [to, source, size]: [Typed; 3],
        result: Type,
    ) -> Option<Value> {
        let size = self.constant_size(size).filter(|&size| self.is_unrolled(size))?;
        let (Value::Scalar(source_word), true) =
            (source.value, self.is_word(to.ty) && self.is_word(result))
        else {
            return None;
        };
        // One load and one store cannot be upset by an overlap.
        let is_single = size.is_power_of_two() && size <= self.word.size().into();
        let target = to.value.scalar().into();
        match name {
            "memset" if source_word == Operand::ZERO => self.zero_bytes(target, size),
            "memcpy" | "memmove" if self.is_word(source.ty) && (name == "memcpy" || is_single) => {
                self.copy_bytes(target, source_word.into(), size, Access::Plain);
            }
            _ => return None,
        }
        Some(to.value)
    }

    /// The instruction, and the function only for the `errno` that goes with a NaN.
    fn square_root(&mut self, name: &str, operand: Typed, result: Type) -> Option<Value> {
        let format = if name == "sqrt" { FloatFormat::Double } else { FloatFormat::Single };
        let has_type = [operand.ty, result].iter().all(|&ty| self.repr(ty) == Repr::Float(format));
        let is_wanted = self.cx.settings.optimizes() || !self.cx.settings.sets_errno();
        if !has_type || !is_wanted || !self.types.target.has(Trait::HAS_SQUARE_ROOT) {
            return None;
        }
        let root = self.float_unary(ir::UnaryOp::Sqrt, format, operand.value);
        if !self.cx.settings.sets_errno() {
            return Some(root);
        }
        let end = self.ir.new_label();
        let is_number = self.float_compare(Cond::Eq, format, root, root);
        self.branch(is_number, end);
        self.ir.push(Inst::Cold);
        self.call_named(name, &[operand], result);
        self.ir.join(end);
        Some(root)
    }
}
