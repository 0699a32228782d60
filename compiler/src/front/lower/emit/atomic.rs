//! Atomic operations on objects of any type.
//!
//! An object of 1, 2, 4 or, on a 64-bit target, 8 bytes is handled as an integer of that size by the
//! processor. Any other goes through libatomic, as with gcc, so that both agree on its lock.

use super::memory::stored_of_size;
use super::{Emitter, Repr, Test, Typed, Value, integer};
use crate::front::ast::{BinaryOp, UnaryOp};
use crate::front::builtins::Update;
use crate::front::types::{Integer, Kind, Type};
use crate::ir::{self, Access, Address, AtomicOp, Cond, Inst, Operand, Ordering, Stored};
use crate::target::Trait;

/// `__ATOMIC_SEQ_CST`.
const SEQ_CST: i64 = 5;

/// A `memory_order`, as far as code generation tells them apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Order {
    Relaxed,
    AcquireRelease,
    Sequential,
}

impl Order {
    /// The order with this number; the strongest if it is not known.
    pub(crate) fn from_number(number: Option<i64>) -> Self {
        match number {
            Some(0) => Self::Relaxed,
            Some(1..SEQ_CST) => Self::AcquireRelease,
            _ => Self::Sequential,
        }
    }
}

impl Emitter<'_, '_> {
    pub(crate) fn is_lock_free(&self, size: u64) -> bool {
        size.is_power_of_two() && size <= self.word.size().into()
    }

    /// How the processor accesses an atomic object of type `ty`, if it can.
    fn atomic_access(&self, ty: Type) -> Option<Stored> {
        let size = self.types.size_of(ty);
        match self.plain_integer(ty) {
            Some(integer) => Some(integer::stored(integer)),
            None => self.is_lock_free(size).then(|| stored_of_size(size)),
        }
    }

    /// The range of a type whose values are the same in a register as after a load.
    fn plain_integer(&self, ty: Type) -> Option<Integer> {
        match (self.repr(ty), self.types.kind(ty)) {
            (_, Kind::BitInt(_)) => None,
            (Repr::Integer(integer), _) => Some(integer),
            _ => None,
        }
    }

    fn bits_of(&mut self, source: Typed, stored: Stored) -> Operand {
        if self.plain_integer(source.ty).is_some() {
            return source.value.scalar();
        }
        let address = self.in_memory(source);
        self.ir.load(stored, Access::Plain, address)
    }

    fn value_of(&mut self, bits: Operand, stored: Stored, ty: Type) -> Value {
        if self.plain_integer(ty).is_some() {
            return bits.into();
        }
        let address = self.temporary(ty);
        self.ir.store(stored, Access::Plain, address, bits);
        self.load_at(address, ty)
    }

    pub(crate) fn fence(&mut self, order: Order) {
        match order {
            Order::Relaxed => {}
            Order::AcquireRelease => self.ir.push(Inst::Fence(Ordering::AcquireRelease)),
            Order::Sequential => self.ir.push(Inst::Fence(Ordering::Sequential)),
        }
    }

    pub(crate) fn atomic_load(&mut self, pointer: Operand, ty: Type, order: Order) -> Value {
        let Some(stored) = self.atomic_access(ty) else {
            let result = self.temporary(ty);
            self.call_libatomic("__atomic_load", ty, pointer, &[result], 1);
            return self.load_at(result, ty);
        };
        if order == Order::Sequential && !self.types.target.has(Trait::STORES_KEEP_ORDER) {
            self.fence(order);
        }
        let bits = self.ir.load(stored, Access::Volatile, pointer.into());
        if order != Order::Relaxed {
            self.fence(Order::AcquireRelease);
        }
        self.value_of(bits, stored, ty)
    }

    pub(crate) fn atomic_store(&mut self, pointer: Operand, source: Typed, order: Order) {
        let Some(stored) = self.atomic_access(source.ty) else {
            let value = self.in_memory(source);
            self.call_libatomic("__atomic_store", source.ty, pointer, &[value], 1);
            return;
        };
        let bits = self.bits_of(source, stored);
        if order == Order::Sequential {
            self.ir.atomic(AtomicOp::Exchange, stored, pointer, bits, Operand::ZERO);
        } else {
            self.fence(order);
            self.ir.store(stored, Access::Volatile, pointer.into(), bits);
        }
    }

    pub(crate) fn atomic_exchange(&mut self, pointer: Operand, source: Typed) -> Value {
        let Some(stored) = self.atomic_access(source.ty) else {
            let (value, result) = (self.in_memory(source), self.temporary(source.ty));
            self.call_libatomic("__atomic_exchange", source.ty, pointer, &[value, result], 1);
            return self.load_at(result, source.ty);
        };
        let bits = self.bits_of(source, stored);
        let old = self.ir.atomic(AtomicOp::Exchange, stored, pointer, bits, Operand::ZERO);
        self.value_of(old, stored, source.ty)
    }

    /// Stores `desired` if the object equals the one at `expected`, and else copies it there. Gives
    /// whether it stored, as an `int`.
    pub(crate) fn compare_exchange(
        &mut self,
        pointer: Operand,
        expected: Address,
        desired: Typed,
    ) -> Operand {
        let Some(stored) = self.atomic_access(desired.ty) else {
            let value = self.in_memory(desired);
            return self.call_libatomic(
                "__atomic_compare_exchange",
                desired.ty,
                pointer,
                &[expected, value],
                2,
            );
        };
        let (new, guess) =
            (self.bits_of(desired, stored), self.ir.load(stored, Access::Plain, expected));
        let old = self.ir.atomic(AtomicOp::CompareExchange, stored, pointer, new, guess);
        let (succeeded, end) =
            (self.ir.compare(Cond::Eq, stored.ty(), old, guess), self.ir.new_label());
        // After a success another thread may own `expected`, so not even the same value may be written.
        self.branch(Test::nonzero(ir::Type::I32, succeeded), end);
        self.ir.store(stored, Access::Plain, expected, old);
        self.ir.join(end);
        succeeded
    }

    /// Applies one of the `__atomic_fetch` operations, and gives the old and the new value.
    pub(crate) fn atomic_fetch(
        &mut self,
        update: Update,
        pointer: Operand,
        operand: Typed,
    ) -> [Value; 2] {
        let op = match update {
            Update::Add => BinaryOp::Add,
            Update::Sub => BinaryOp::Subtract,
            Update::And | Update::Nand => BinaryOp::And,
            Update::Or => BinaryOp::Or,
            Update::Xor => BinaryOp::Xor,
        };
        if update != Update::Nand {
            return self.atomic_update(pointer, operand.ty, op, operand.ty, operand);
        }
        self.retry(pointer, operand.ty, operand, |emit, old, operand| {
            let both = emit.binary(op, old.ty, old, operand);
            emit.unary(UnaryOp::Complement, both.typed(old.ty))
        })
    }

    /// `*pointer op= operand`, computed in the type `operation`. Gives the old and the new value.
    pub(crate) fn atomic_update(
        &mut self,
        pointer: Operand,
        ty: Type,
        op: BinaryOp,
        operation: Type,
        operand: Typed,
    ) -> [Value; 2] {
        let compute = |emit: &mut Self, old, operand| emit.updated(old, op, operation, operand);
        let (Some(integer), Some(_), BinaryOp::Add | BinaryOp::Subtract, false) =
            (self.plain_integer(ty), self.plain_integer(operation), op, self.is_bool(ty))
        else {
            return self.retry(pointer, ty, operand, compute);
        };
        let mut amount = self.convert_integer(operand.value, self.integer(operand.ty), integer);
        if op == BinaryOp::Subtract {
            amount = self.integer_unary(UnaryOp::Negate, integer, amount);
        }
        let old = self.ir.atomic(
            AtomicOp::Add,
            integer::stored(integer),
            pointer,
            amount.scalar(),
            Operand::ZERO,
        );
        [old.into(), compute(self, Typed::scalar(ty, old), operand)]
    }

    /// What `old op= operand` stores.
    pub(crate) fn updated(
        &mut self,
        old: Typed,
        op: BinaryOp,
        operation: Type,
        operand: Typed,
    ) -> Value {
        let result = self.operate(old, op, operation, operand);
        self.convert(result, old.ty)
    }

    /// What `old op= operand` computes, before it is converted back.
    #[inline]
    pub(crate) fn operate(
        &mut self,
        old: Typed,
        op: BinaryOp,
        operation: Type,
        operand: Typed,
    ) -> Typed {
        let left = self.convert(old, operation).typed(operation);
        self.binary(op, operation, left, operand).typed(operation)
    }

    /// Replaces the object by what `compute` makes of it and `operand`, again and again until no
    /// other thread has come between. Gives the old and the new value.
    fn retry(
        &mut self,
        pointer: Operand,
        ty: Type,
        operand: Typed,
        compute: impl FnOnce(&mut Self, Typed, Typed) -> Value,
    ) -> [Value; 2] {
        let first = self.atomic_load(pointer, ty, Order::Relaxed);
        // No register survives a jump backwards.
        let (expected, kept_operand, kept_pointer) =
            (self.spill(first.typed(ty)), self.spill(operand), self.keep_word(pointer));
        let again = self.ir.new_label();
        if self.ir.is_reachable() {
            self.ir.place(again);
        }
        let (old, right) = (self.load_at(expected, ty), self.load_at(kept_operand, operand.ty));
        let new = compute(self, old.typed(ty), right.typed(operand.ty));
        let pointer = self.load_word(kept_pointer);
        let succeeded = self.compare_exchange(pointer, expected, new.typed(ty));
        self.branch(Test::nonzero(ir::Type::I32, succeeded).negated(), again);
        [old, new]
    }

    /// Calls one of libatomic's functions for any size, which take their values by address.
    fn call_libatomic(
        &mut self,
        name: &str,
        ty: Type,
        pointer: Operand,
        values: &[Address],
        orders: usize,
    ) -> Operand {
        let size = self.ir.constant(self.word, self.types.size_of(ty) as i64);
        let mut arguments = vec![
            Typed::scalar(self.types.size_t(), size),
            Typed::scalar(Type::VOID_POINTER, pointer),
        ];
        arguments.extend(
            values
                .iter()
                .map(|&value| Typed::scalar(Type::VOID_POINTER, self.ir.address_of(value))),
        );
        let order = Typed::scalar(Type::INT, self.ir.constant(ir::Type::I32, SEQ_CST));
        arguments.extend(std::iter::repeat_n(order, orders));
        self.call_named(name, &arguments, Type::BOOL).scalar()
    }
}
