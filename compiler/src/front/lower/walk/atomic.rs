//! Maps the arguments of the `__atomic` and `__sync` builtins onto the atomic operations.

use crate::front::builtins::{Atomic, Passing};
use crate::front::lower::emit::{Emitter, Order, Typed, Value};
use crate::front::types::{IntKind, Type};
use crate::ir::{self, Address, Inst, Operand};
use crate::source::Loc;

pub(super) fn expand(
    emit: &mut Emitter,
    operation: Atomic,
    arguments: &[Typed],
    loc: Loc,
) -> Value {
    // Where the order matters, it is the last argument.
    let order = Order::from_number(match arguments.last().map(|last| last.value) {
        Some(Value::Scalar(order)) => emit.ir.constant_value(ir::Type::I32, order),
        _ => None,
    });
    let byte = |value| Typed::scalar(Type::int(IntKind::UChar), value);
    match operation {
        Atomic::ThreadFence => emit.fence(order),
        Atomic::Synchronize => emit.fence(Order::Sequential),
        Atomic::SignalFence => emit.ir.push(Inst::Fence(ir::Ordering::Compiler)),
        Atomic::AlwaysLockFree | Atomic::IsLockFree => {
            return is_lock_free(emit, operation, arguments);
        }
        Atomic::TestAndSet => {
            let old = emit.atomic_exchange(arguments[0].value.scalar(), byte(Operand::ONE));
            return emit.convert(byte(old.scalar()), Type::BOOL);
        }
        Atomic::Clear => emit.atomic_store(arguments[0].value.scalar(), byte(Operand::ZERO), order),
        _ => match emit.types.pointee(arguments[0].ty).filter(|&ty| emit.types.is_complete(ty)) {
            Some(ty) => return access(emit, operation, ty.unqualified(), arguments, order),
            None => {
                emit.error(
                    loc,
                    "the first argument of an atomic operation must point to a complete type",
                );
                return Operand::ZERO.into();
            }
        },
    }
    Value::Void
}

/// An operation on the object of type `ty` that the first argument points to.
fn access(
    emit: &mut Emitter,
    operation: Atomic,
    ty: Type,
    arguments: &[Typed],
    order: Order,
) -> Value {
    let pointer = arguments[0].value.scalar();
    let pointee = |index: usize| Address::from(arguments[index].value.scalar());
    let take = |emit: &mut Emitter, index: usize, passing| match passing {
        Passing::ByValue => arguments[index].value.typed(ty),
        Passing::ByPointer => emit.load_at(pointee(index), ty).typed(ty),
    };
    let give = |emit: &mut Emitter, value: Value, index: usize, passing| match passing {
        Passing::ByValue => value,
        Passing::ByPointer => {
            emit.store_at(pointee(index), value.typed(ty));
            Value::Void
        }
    };
    match operation {
        Atomic::Load(passing) => {
            let value = emit.atomic_load(pointer, ty, order);
            give(emit, value, 1, passing)
        }
        Atomic::Store(passing) => {
            let value = take(emit, 1, passing);
            emit.atomic_store(pointer, value, order);
            Value::Void
        }
        Atomic::Release => {
            let zero = emit.constant(ty, 0);
            emit.atomic_store(pointer, zero.typed(ty), Order::AcquireRelease);
            Value::Void
        }
        Atomic::Exchange(passing) => {
            let new = take(emit, 1, passing);
            let old = emit.atomic_exchange(pointer, new);
            give(emit, old, 2, passing)
        }
        Atomic::CompareExchange(passing) => {
            let desired = take(emit, 2, passing);
            emit.compare_exchange(pointer, pointee(1), desired).into()
        }
        Atomic::SwapSucceeds | Atomic::SwapOld => {
            let expected = emit.spill(arguments[1]);
            let succeeded = emit.compare_exchange(pointer, expected, arguments[2]);
            if operation == Atomic::SwapOld { emit.load_at(expected, ty) } else { succeeded.into() }
        }
        Atomic::FetchOld(update) => emit.atomic_fetch(update, pointer, arguments[1])[0],
        Atomic::FetchNew(update) => emit.atomic_fetch(update, pointer, arguments[1])[1],
        _ => unreachable!("{operation:?} accesses no object of the argument's type"),
    }
}

fn is_lock_free(emit: &mut Emitter, operation: Atomic, arguments: &[Typed]) -> Value {
    // The parser has given the answers that a size and a type settle; inlining may reveal a size.
    let size = emit.ir.constant_value(emit.word, arguments[0].value.scalar());
    let pointee = emit.types.pointee(arguments[1].ty).filter(|&ty| emit.types.is_complete(ty));
    let is_aligned = |size: u64| match arguments[1].value {
        Value::Scalar(pointer)
            if let Some(address) = emit.ir.constant_value(emit.word, pointer) =>
        {
            (address as u64).is_multiple_of(size)
        }
        _ => u64::from(pointee.map_or(1, |ty| emit.types.align_of(ty))) >= size,
    };
    let is_certain =
        size.is_some_and(|size| emit.is_lock_free(size as u64) && is_aligned(size as u64));
    if is_certain || operation == Atomic::AlwaysLockFree {
        return emit.constant(Type::BOOL, is_certain.into());
    }
    let object = emit.convert(arguments[1], Type::VOID_POINTER).typed(Type::VOID_POINTER);
    emit.call_named("__atomic_is_lock_free", &[arguments[0], object], Type::BOOL)
}
